"""Simulated studies of several models whose true AUCs are known."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from prescreen.cohort.cohort import Sample
from prescreen.fitting.splits import make_splits
from prescreen.metrics.scored import Scored
from prescreen.scoring.comparison import Comparison
from prescreen.scoring.estimates import estimates
from prescreen.scoring.resampling import of_people
from prescreen.spec.study import Validation

QUESTIONS = 3


class Verdict(NamedTuple):
    better: bool
    beats_chance: bool
    error: float
    covered: bool


def contest(seed, aucs, by_folds, people=500, share=0.25, alike=0.0):
    """Each model has its own questions, and at best the AUC given. `alike` correlates them."""
    rng = np.random.default_rng([seed, len(aucs), by_folds])
    truth = (rng.random(people) < share).astype(np.int8)
    shifts = ndtri(aucs) * np.sqrt(2 / QUESTIONS)
    own, shared = (rng.normal(size=(n, people, QUESTIONS)) for n in (len(aucs), 1))
    answers = np.sqrt(1 - alike) * own + np.sqrt(alike) * shared
    answers += shifts[:, None, None] * truth[:, None]
    rows = np.arange(people)
    validation = Validation(folds=5) if by_folds else Validation(holdout=0.3)
    splits = make_splits(Sample(answers[0], truth, rows, rows), validation, seed)
    scoring = [split for split in splits if split.held_out]
    held = [next(iter(split.held_out.values())) for split in scoring]
    places, resampling = np.concatenate(held), of_people(rows, seed)
    fold = np.repeat(np.arange(len(held)), [len(own) for own in held])

    def weights(x, train):
        return np.linalg.lstsq(x[train] - x[train].mean(axis=0), truth[train])[0]

    def auc(x):
        risk = np.concatenate(
            [x[h] @ weights(x, s.train) for s, h in zip(scoring, held, strict=True)]
        )
        scored = replace(Scored.plain(truth[places], risk, risk > 0), fold=fold)
        return estimates(resampling.weighed(scored, places), resampling, 0.8, len(held), ["auc"])

    found = {str(n): auc(x)["auc"] for n, x in enumerate(answers)}
    comparison, best = Comparison(found), max(found, key=lambda name: found[name].value)
    final = weights(answers[int(best)], splits[-1].train)
    true = ndtr(shifts[int(best)] * final.sum() / np.sqrt(2 * final @ final))
    value, low, high = comparison.picked()
    return Verdict(
        any(comparison.is_better(best, other) for other in found if other != best),
        any(map(comparison.beats_chance, found)),
        value - true,
        low <= true <= high,
    )
