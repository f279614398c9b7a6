"""`ifea` against mlxtend's floating backward selector, from 110 NHANES questions to 62.

    python benchmarks/ifea.py DATA/nhanes [--steps 4] [--metric auc]

Both get the same prepared columns, folds, metric and discriminant, and one thread. mlxtend runs
its first `steps` steps (48 is all of them). Its other fits are counted on the path that both take,
and charged at the rate that it reaches on 62 questions, its quickest: the total is a lower bound.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from speeds import record
from threadpoolctl import threadpool_limits

from prescreen.api import plan_study
from prescreen.running.protocols import rows_of
from prescreen.testing import make_context
from prescreen_ifea.search import eliminate

START, STOP = 110, 62
SCORING = {"log_loss": "neg_log_loss", "auc": "roc_auc", "accuracy": "accuracy"}


class RidgeCovariance:
    def __init__(self, ridge):
        self.ridge = ridge

    def fit(self, X):
        self.covariance_ = np.cov(X.T, bias=True) + self.ridge * np.eye(X.shape[1])


class Counted:
    """A criterion that counts the sets that it is asked about."""

    def __init__(self, criterion):
        self.criterion, self.of, self.merits = criterion, criterion.of, criterion.merits
        self.sets = 1

    def around(self, kept, candidates):
        self.sets += len(candidates)
        return self.criterion.around(kept, candidates)


def best_filled(folder):
    data = {"use": "nhanes", "with": {"path": folder, "cycle": "2015-2016"}}
    cohort = plan_study({"data": data, "models": ["lda"]}).data.cohorts["depression"]
    rows = rows_of(cohort, cohort.sample, np.arange(len(cohort.sample)), 0).keep(cohort.predictors)
    places = np.argsort(np.isnan(rows.codes).sum(axis=0), kind="stable")[:START]
    rows = rows.keep([rows.names[place] for place in sorted(places)])
    return rows.prepared_with(impute="em", encode="ordinal")


def timed(work):
    start = time.process_time()
    return work(), time.process_time() - start


def with_mlxtend(rows, selector, columns, k):
    covariance = RidgeCovariance(selector.ridge)
    search = SequentialFeatureSelector(
        LinearDiscriminantAnalysis(solver="lsqr", covariance_estimator=covariance),
        k_features=k,
        forward=False,
        floating=True,
        scoring=SCORING[selector.metric.use],
        cv=rows.inner_splits(selector.folds),
    )
    return sorted(search.fit(rows.prepared[:, columns], rows.truth).k_feature_idx_)


def compare(rows, context, steps, metric):
    selector = context.component("selector", {"use": "ifea", "with": {"k": STOP, "metric": metric}})

    def walk(fewest):
        counted = Counted(selector.criterion(rows, context))
        path = eliminate(counted, START, fewest, True, context.progress)
        return path["stops"][fewest], counted.sets * selector.folds

    print(f"{len(rows):,} people, {rows.prepared.shape[1]} columns, {metric}\n")
    (early, early_fits), ((kept, fits), ours) = walk(START - steps), timed(lambda: walk(STOP))
    _, whole = timed(lambda: selector.select(rows, context))
    same, first = timed(lambda: with_mlxtend(rows, selector, slice(None), START - steps))
    _, small = timed(lambda: with_mlxtend(rows, selector, kept, STOP - 1))
    theirs = first + (fits - early_fits) * small / ((STOP + 1) * selector.folds)
    print("| search | fits replaced or made | CPU seconds | times as fast |\n" + "| --- " * 4 + "|")
    print(f"| mlxtend, first {steps} steps, timed | {early_fits:,} | {first:.1f} | |")
    print(f"| mlxtend, {START} to {STOP}, at least | {fits:,} | {theirs:.0f} | 1 |")
    print(f"| ifea, {START} to {STOP} | {fits:,} | {ours:.2f} | {theirs / ours:,.0f} |")
    print(f"| ifea, whole path, as a study runs it | | {whole:.2f} | {theirs / whole:,.0f} |")
    assert same == early, f"After {steps} steps they differ in {set(same) ^ set(early)}."
    print(f"\nAfter {steps} steps both keep the same questions.")
    record("Floating elimination, 110 to 62 NHANES questions", "mlxtend", theirs, ours)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the NHANES tables")
    parser.add_argument("--steps", type=int, default=4, choices=range(1, 49), metavar="1..48")
    parser.add_argument("--metric", default="log_loss", choices=SCORING)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        rows = best_filled(arguments.folder.absolute())
        compare(rows, make_context(folder), arguments.steps, arguments.metric)


if __name__ == "__main__":
    main()
