"""`auto` against tuned logistic, random forest and LightGBM, on the same splits.

    PRESCREEN_DATA=DATA python benchmarks/auto_peers.py [STUDY ...] [--jobs N] [--out DIR]

The studies are nhanes, nhanes-external, pns and unsa; by default, all.
"""

import argparse
import os
import tempfile
from pathlib import Path

import prescreen

METRICS = ["auc", "calibration_slope", "interviews_saved"]


def studies() -> dict[str, dict]:
    """The data and validation of each study. Depression is the outcome of all."""
    folder = os.environ.get("PRESCREEN_DATA")
    if not folder:
        raise SystemExit("Set PRESCREEN_DATA to the folder that holds nhanes, pns and unsa.")

    def data(use: str, path: str, **options: str) -> dict:
        return {"use": use, "with": {"path": str(Path(folder, path).absolute()), **options}}

    nhanes = data("nhanes", "nhanes", cycle="2015-2016")
    later = {"folds": None, "external": {"with": {"cycle": "2017-2018"}}}
    return {
        "nhanes": {"data": nhanes},
        "nhanes-external": {"data": nhanes, "validation": later},
        "pns": {"data": data("pns", "pns/2019-extract"), "validation": {"holdout": 0.3}},
        "unsa": {
            "data": data("unsa", "unsa"),
            "outcomes": {"depression": {"column": "Depressive symptoms", "positive": "yes"}},
        },
    }


def peers(large: bool) -> list[dict]:
    """Grid searches on three inner folds; for a large cohort, fewer candidates on two."""

    def tuned(use: str, options: dict, **space: list) -> dict:
        tune = {"search": "grid", "folds": 2 if large else 3, "space": space}
        return {"use": use, "with": options, "tune": tune}

    forest = {"n_estimators": 200}
    if large:
        return [
            tuned("logistic", {}, C=[0.003, 0.01, 0.03]),
            tuned("random_forest", forest, min_samples_leaf=[5, 20]),
            tuned("lightgbm", {"n_estimators": 500}, num_leaves=[8, 15, 31]),
        ]
    return [
        tuned("logistic", {}, C=[0.001, 0.003, 0.01, 0.03, 0.1, 0.3]),
        tuned("random_forest", forest, min_samples_leaf=[3, 10], max_features=["sqrt", 0.06]),
        tuned("lightgbm", {}, num_leaves=[4, 8, 15], learning_rate=[0.02, 0.05]),
    ]


def report(name: str, run: prescreen.Run) -> None:
    if run.failures:
        raise SystemExit("\n".join(run.failures))
    plain = run.metrics.query("outcome == 'depression' & subgroup == 'all' & weighting == 'none'")
    table = plain.pivot(index="model", columns="metric", values="value")[METRICS]
    lead = table["auc"]["auto"] - table["auc"].drop("auto").max()
    for model, (auc, slope, saved) in table.iterrows():
        ahead = f"{lead:+.4f}" if model == "auto" else ""
        print(f"| {name} | {model} | {auc:.4f} | {ahead} | {slope:.2f} | {saved:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--out", type=Path, help="keep the runs in this folder")
    arguments, known = parser.parse_args(), studies()
    if unknown := set(arguments.studies) - set(known):
        parser.error(f"no study is named {', '.join(unknown)}")
    print("| study | model | AUC | over the best peer | calibration slope | interviews saved |")
    print("| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.studies or known:
            spec = known[name] | {"models": ["auto", *peers(large=name == "pns")]}
            out = Path(arguments.out or folder, name)
            report(name, prescreen.run(spec, out=out, jobs=arguments.jobs, progress=False))


if __name__ == "__main__":
    main()
