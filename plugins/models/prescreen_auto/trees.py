"""The boosted trees and the forest, both grown by LightGBM."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from prescreen_auto.folds import Floats, Folds, Index

Settings = dict[str, Any]

STEP = 10
MOST_ROUNDS = 1000
FOREST = 120
# Column-wise histograms give the same trees on any number of threads.
COMMON = {
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "metric": "none",
    "max_bin": 63,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
}


@dataclass
class Trees:
    """LightGBM's own model text, which later versions still read."""

    text: str
    floor: float | None = None
    """For a forest, which gives shares of cases: how far to keep those from 0 and 1."""

    def __str__(self) -> str:
        return f"{self.text.count('Tree=')} trees"

    def log_odds(self, prepared: NDArray[Any], threads: int) -> Floats:
        return _log_odds(_parsed(self.text), prepared, self.floor, num_threads=threads)


@lru_cache(maxsize=8)
def _parsed(text: str) -> Any:
    return lightgbm.Booster(model_str=text)


def _log_odds(booster: Any, prepared: NDArray[Any], floor: float | None, **options: int) -> Floats:
    scores = booster.predict(prepared, raw_score=floor is None, **options)
    if floor is not None:
        scores = logit(floor + (1 - 2 * floor) * np.clip(scores, 0, 1))
    return np.asarray(scores, dtype=float)


def _text(booster: Any) -> str:
    """Without the training options, which hold the number of threads."""
    return "".join(booster.model_to_string().partition("end of trees\n")[:2])


class Grower:
    """Bins each training set once for both members.

    Each method gives the member fitted on all rows, and its log-odds for the validation rows.
    """

    def __init__(self, folds: Folds, seed: int, threads: int) -> None:
        self.folds, self.threads = folds, threads
        self.common = COMMON | {"seed": seed, "num_threads": threads}
        self.whole = self._binned(None)
        self.parts = [(self._binned(a), folds.rows.prepared[b]) for a, b in folds.splits]

    def boosted(self, settings: Settings) -> tuple[Trees, Floats]:
        rounds, scores = self.folds.best(self._boosting(settings), patience=3)
        # All the rows bear a few more rounds than a fold's do.
        return Trees(_text(self._grown(self.whole, settings, rounds + rounds // 10))), scores

    def forest(self, settings: Settings) -> tuple[Trees, Floats]:
        share = float(self.whole.get_label().mean())
        floor = min(share, 1 - share) / 20
        scores = [
            _log_odds(
                self._grown(data, settings, FOREST // 3), held, floor, num_threads=self.threads
            )
            for data, held in self.parts
        ]
        return Trees(_text(self._grown(self.whole, settings, FOREST)), floor), np.concatenate(
            scores
        )

    def _binned(self, places: Index | None) -> Any:
        prepared, truth, weights = self.folds.rows.balance(places)
        return lightgbm.Dataset(prepared, truth, weight=weights, params=self.common).construct()

    def _grown(self, data: Any, settings: Settings, rounds: int) -> Any:
        booster = lightgbm.Booster(self.common | settings, data)
        for _ in range(rounds):
            booster.update()
        return booster

    def _boosting(self, settings: Settings) -> Iterator[tuple[int, Floats]]:
        """All folds in step, so that they stop together on their pooled loss."""
        boosters = [(self._grown(data, settings, 0), held) for data, held in self.parts]
        scores = np.zeros(len(self.folds.truth))
        for rounds in range(STEP, MOST_ROUNDS + 1, STEP):
            scores = scores + np.concatenate([self._advance(*pair) for pair in boosters])
            yield rounds, scores

    def _advance(self, booster: Any, held: NDArray[Any]) -> Floats:
        """Boost some more, and give what that adds to the validation rows' log-odds."""
        start = booster.current_iteration()
        for _ in range(STEP):
            booster.update()
        if booster.current_iteration() == start:
            return np.zeros(len(held))
        return _log_odds(booster, held, None, start_iteration=start, num_threads=self.threads)
