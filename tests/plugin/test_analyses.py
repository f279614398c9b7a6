"""What an analysis or a metric can and cannot do to a run."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import CASE, metric, survey

SPEC = {**CASE, "models": ["lda"], "validation": {"folds": 2}, "reports": []}


def component(base, **body):
    return type("Own", (base,), {"name": "own", "__module__": __name__, **body})


def run_with(cls, folder, frame=None):
    key = "metrics" if cls.kind == "metric" else "analyses"
    frame = survey() if frame is None else frame
    return prescreen.run(SPEC | {key: "own"}, data=frame, plugins=[cls], out=folder, jobs=1)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return prescreen.run(SPEC, data=survey(), out=tmp_path_factory.mktemp("plain"), jobs=1)


def one_look(*conditions):
    return lambda self, task, checked: [prescreen.Step(conditions=conditions)]


def rival(name, extra=0):
    return lambda self, cohort, split: {
        name: {side: np.ones(len(rows) + extra) for side, rows in split.held_out.items()}
    }


def scoring_clean(self, fit, step, context):
    for split, rows in fit.held_out.items():
        fit.score(split, prescreen.CLEAN, rows.truth)


FAULTS = {
    "no model has": component(prescreen.Analysis, rivals=rival("lda")),
    "each held-out row": component(prescreen.Analysis, rivals=rival("other", 1)),
    "cannot be scored": component(prescreen.Analysis, steps=one_look(), look=scoring_clean),
    "never scored": component(prescreen.Analysis, steps=one_look("odd")),
    "division by zero": component(prescreen.Metric, value=lambda *given: 1 / 0),
    "read-only": component(prescreen.Metric, value=lambda self, truth, risk, *rest: risk.sort()),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named_and_moves_no_honest_figure(plain, tmp_path, words):
    run = run_with(FAULTS[words], tmp_path)
    assert words in run.failures[0]
    assert run.metrics.query("metric != 'own'").reset_index(drop=True).equals(plain.metrics)
    assert run.model("lda").cut == plain.model("lda").cut


def test_what_a_refit_caches_belongs_to_its_own_fold(tmp_path):
    def training_rows(self, rows, task, step, context):
        assert (context.cached("people", lambda: rows.people) == rows.people).all()
        return rows

    def steps(self, task, checked):
        return prescreen.Step(refit=True)

    run = run_with(
        component(prescreen.Analysis, steps=steps, training_rows=training_rows), tmp_path
    )
    assert (run.failures, run.info["tasks"]["fitted"]) == ([], 6)


def test_its_tables_sentences_and_errors_are_cleared(tmp_path):
    def fail(self, view):
        raise ValueError("no rule for 'Lighthouse keeper'")

    table = pd.DataFrame({"job": ["Lighthouse keeper", "clerk"], "x": [[1], [2]]}).set_index("job")
    body = {"tables": lambda self, run: {"jobs": table}, "summary": fail}
    frame = survey().assign(job=["Lighthouse keeper"] * 2 + ["clerk", "nurse"] * 149)
    run = run_with(component(prescreen.Analysis, **body), tmp_path, frame)
    assert pd.read_csv(tmp_path / "tables/jobs.csv")["job"].tolist() == ["(a rare answer)", "clerk"]
    assert "no rule for" in run.failures[0]
    assert "Lighthouse" not in (tmp_path / "run.json").read_text()


def test_a_metric_with_a_built_in_name_or_no_value_is_refused(tmp_path):
    with pytest.raises(prescreen.InputError, match="Define `value`"):
        run_with(component(prescreen.Metric), tmp_path)
    brier = component(prescreen.Metric, name="brier")
    with pytest.raises(prescreen.SpecError, match="built-in name"):
        prescreen.check(SPEC | {"metrics": "brier"}, data=survey(), plugins=[brier])


PACKAGES = {
    "asking": """
class Asking(prescreen.Analysis):
    name, always = "asking", True
    def steps(self, task, checked):
        return [prescreen.Step(conditions=("flat",))]
    def look(self, fit, step, context):
        for split, rows in fit.held_out.items():
            fit.score(split, "flat", [context.metric("fixed")([1], [1])] * len(rows))
prescreen_analyses = prescreen.hookimpl(lambda: [Asking])
""",
    "fixed": """
class Fixed(prescreen.Metric):
    name = "fixed"
    def value(self, *given):
        return VALUE
prescreen_metrics = prescreen.hookimpl(lambda: [Fixed])
""",
}


def test_a_component_that_a_task_finds_by_name_counts_among_its_code(tmp_path):
    survey().to_csv(tmp_path / "survey.csv", index=False)
    (tmp_path / "study.yaml").write_text(str(SPEC | {"data": "survey.csv"}))
    for value in ("0", "1.0"):
        for name, source in PACKAGES.items():
            (info := tmp_path / f"{name}-1.dist-info").mkdir(exist_ok=True)
            (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
            (info / "entry_points.txt").write_text(f"[prescreen]\n{name} = {name}\n")
            (tmp_path / f"{name}.py").write_text(
                f"import prescreen\n{source}".replace("VALUE", value)
            )
        command = [sys.executable, "-m", "prescreen", "run", tmp_path / "study.yaml", "--jobs=1"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
        metrics = prescreen.load_run(tmp_path / "runs/study").metrics
        assert metric(metrics, "sensitivity", condition="flat")["value"] == float(value)
