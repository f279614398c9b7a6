"""How often the AUC's 95% interval covers the AUC on a large fresh sample, and what it costs.

python benchmarks/intervals.py [--studies 600]
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from prescreen.api import plan_study
from prescreen.cohort.cohort import Sample
from prescreen.fitting.splits import make_splits
from prescreen.metrics.measure import Scorer
from prescreen.metrics.scored import Scored
from prescreen.running.execute import execute
from prescreen.scoring.estimates import estimates
from prescreen.scoring.evaluate import Evaluation
from prescreen.scoring.held_out import gather
from prescreen.scoring.resampling import of_people
from prescreen.spec.study import Validation

WEIGHTS = np.array([0.8, 0.5, 0.4, 0.3, 0, 0, 0, 0])


def draw(people: int, visits: int, signal: float, rng: np.random.Generator) -> Sample:
    """Synthetic rows. A person's visits share most of their answers and a hidden tendency."""
    person = np.repeat(np.arange(people), visits)
    answers = 0.8 * rng.normal(size=(people, 8))[person] + 0.6 * rng.normal(size=(len(person), 8))
    odds = signal * answers @ WEIGHTS + rng.normal(0, 1.5, people)[person] - 1.8
    truth = (odds + rng.logistic(size=len(person)) > 0).astype(np.int8)
    return Sample(answers, truth, person, np.arange(len(person)))


def fitted(sample: Sample, rows: np.ndarray) -> np.ndarray:
    return LogisticRegression().fit(sample.codes[rows], sample.truth[rows]).coef_[0]


def interval(sample: Sample, parts: list[tuple[np.ndarray, np.ndarray]], seed: int):
    places = np.concatenate([rows for rows, _ in parts])
    risk = np.concatenate([sample.codes[rows] @ weights for rows, weights in parts])
    fold = np.repeat(np.arange(len(parts)), [len(rows) for rows, _ in parts])
    scored = replace(Scored.plain(sample.truth[places], risk, risk > 0), fold=fold)
    people = of_people(sample.people, seed)
    return estimates(people.weighed(scored, places), people, 0.8, len(parts), ["auc"])[
        "auc"
    ].interval


def covered(people: int, visits: int, signal: float, fresh: Sample, seed: int) -> list[bool]:
    rng = np.random.default_rng([seed, visits, int(signal)])
    sample, external = (draw(people, visits, signal, rng) for _ in range(2))
    (split,) = make_splits(sample, Validation(holdout=0.3), seed)
    *folds, final = make_splits(sample, Validation(folds=5), seed)
    developed, whole = fitted(sample, split.train), fitted(sample, final.train)
    found = [
        (developed, interval(sample, [(split.held_out["holdout"], developed)], seed)),
        (whole, interval(external, [(external.rows, whole)], seed)),
        (
            whole,
            interval(sample, [(f.held_out["cv"], fitted(sample, f.train)) for f in folds], seed),
        ),
    ]
    return [
        low <= Scorer("auc")(fresh.truth, fresh.codes @ w) <= high for w, (_, low, high) in found
    ]


def seconds_for_intervals() -> float:
    model = {"use": "logistic", "vary": {"with.C": [2.0**-n for n in range(10)]}}
    plan = plan_study({"data": {"use": "demo", "with": {"people": 5100}}, "models": [model]})
    with tempfile.TemporaryDirectory() as folder:
        held = gather(plan, execute(plan, Path(folder), 1, show=False))
    start = time.perf_counter()
    assert len(Evaluation(plan.study, plan.data.cohorts, held).metrics)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=600)
    studies = parser.parse_args().studies
    print(f"Every metric's interval, ten models, 5,000 rows: {seconds_for_intervals():.2f} s\n")
    print("| cohort | signal | holdout | external | 5 folds |\n" + "| --- " * 5 + "|")
    for people, visits in ((500, 1), (150, 4)) if studies else ():
        for signal in (1, 0):
            fresh = draw(40_000, 1, signal, np.random.default_rng(signal))
            found = [covered(people, visits, signal, fresh, seed) for seed in range(studies)]
            shares = " | ".join(f"{share:.1%}" for share in np.mean(found, axis=0))
            cohort = f"{people} people, {visits} row{'s' * (visits > 1)} each"
            print(f"| {cohort} | {'yes' if signal else 'none'} | {shares} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
