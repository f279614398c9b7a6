"""How often the headline claims too much, and whether risks after `select` come true.

python benchmarks/claims.py [verdicts] [selection]
"""

import itertools
import sys
import tempfile
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

import prescreen

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from contests import contest
from synthetic import wide_cohort

STUDIES = 400


def studies(*arguments, **options):
    calls = (delayed(contest)(seed, *arguments, **options) for seed in range(2000, 2000 + STUDIES))
    return np.mean(Parallel(-1)(calls), axis=0)


def verdicts():
    print("| models | split | false better | false beats chance | AUC less true | covered |")
    print("| --- " * 6 + "|")
    rows = []
    for count, by_folds in itertools.product((2, 10, 20), (True, False)):
        signal, noise = (studies([auc] * count, by_folds) for auc in (0.65, 0.5))
        rows.append([signal[0], noise[0], noise[1], signal[2], noise[2], signal[3], noise[3]])
        print(f"| {count} | {'5 folds' if by_folds else 'holdout'} |", _cells(rows[-1]), flush=True)
    print("| all | both |", _cells(np.mean(rows, axis=0)))
    found = studies([0.8, 0.75], True, people=1000, share=0.2, alike=0.8)[0]
    print(f"\nA real gap of 0.05 between like models, five folds, 200 cases: found in {found:.0%}")


def _cells(row):
    """Pairs are with a signal, then on noise."""
    return "{:.1%}, {:.1%} | {:.1%} | {:+.3f}, {:+.3f} | {:.1%}, {:.1%} |".format(*row)


def top_tenth(model, seed):
    spec = {
        "outcomes": {"case": {"column": "case", "positive": 1}},
        "models": [{"use": model, "select": "top_k"}],
        "validation": {"folds": 2},
    }
    with tempfile.TemporaryDirectory() as folder:
        run = prescreen.run(spec, data=wide_cohort(seed, 300), out=folder, jobs=1, progress=False)
        fresh = wide_cohort([seed, 1], 5000)
        risks = run.model(model).predict(fresh)
    top = risks.nlargest(500).index
    return risks[top].mean(), fresh["case"][top].mean()


def selection():
    for model in ("auto", "logistic"):
        found = Parallel(-1)(delayed(top_tenth)(model, seed) for seed in range(1000, 1050))
        risk, share = np.mean(found, axis=0)
        print(
            f"{model} after top_k, top tenth: mean risk {risk:.3f}, cases {share:.3f}", flush=True
        )


if __name__ == "__main__":
    for part in sys.argv[1:] or ["verdicts", "selection"]:
        {"verdicts": verdicts, "selection": selection}[part]()
