"""What several test files need."""

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import prescreen
from prescreen import Data
from prescreen.api import plan_study
from prescreen.cohort.build import build_cohorts
from prescreen.plugin.registry import Registry
from prescreen.running.execute import execute
from prescreen.scoring.evaluate import Evaluation
from prescreen.spec.document import Document
from prescreen.spec.load import load_study


def study_of(spec, plugins=()):
    return load_study(Document({"data": "demo", "models": ["logistic"], **spec}), Registry(plugins))


def data_of(spec, frame=None):
    """All that is read for a spec: `.roles`, `.notes`, `.cohorts` and `.source.sheet`."""
    data = frame if frame is None or isinstance(frame, Data) else Data(frame)
    return build_cohorts(study_of(spec), Registry(), data)


def cohort_of(spec, frame=None):
    """The first outcome's cohort: `.sample.counts`, `.questions`, `.predictors`."""
    return next(iter(data_of(spec, frame).cohorts.values()))


def cli(*args):
    """Run a command in this process. The result has `.exit_code` and `.output`."""
    from prescreen.cli import make_app

    return CliRunner().invoke(make_app(), [str(arg) for arg in args], catch_exceptions=False)


def survey(rows=300, seed=0, signal=1.5):
    """A synthetic table whose `case` follows `x` and `colour`."""
    rng = np.random.default_rng(seed)
    x, colour = rng.normal(size=rows), rng.choice(["red", "green", "blue"], rows)
    case = signal * (x + (colour == "red")) + rng.logistic(size=rows) > 1.5
    return pd.DataFrame(
        {"x": x, "colour": colour, "noise": rng.normal(size=rows), "case": case.astype(int)}
    )


def phq_survey(rows=400, seed=0):
    """A synthetic table with the PHQ-9's items, `q1` to `q9`."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    distress = 0.7 * x + rng.normal(size=rows)
    items = {
        f"q{n}": np.digitize(distress + rng.normal(size=rows), [0, 1, 2]) for n in range(1, 10)
    }
    return pd.DataFrame({"x": x, "sex": rng.choice(["f", "m"], rows), **items})


CASE = {"outcomes": {"case": {"column": "case", "positive": 1}}}
PHQ = {"outcomes": {"depression": {"instrument": "phq9", "items": ["q?"]}}}


def plan_of(spec, frame=None, plugins=()):
    """Check a study on a frame, by default with the outcome `case` and one logistic model."""
    return plan_study({**CASE, "models": ["logistic"], **spec}, frame, plugins)


def fit_all(spec, frame, folder, plugins=(), jobs=1):
    """A study's plan, task results and evaluation, without the time that a report takes."""
    plan = plan_of(spec, frame, plugins)
    results = execute(plan, folder, jobs, show=False)
    failures = [failure for result in results.values() for failure in result.failures]
    assert not failures, failures[0].traceback
    return plan, results, Evaluation.of(plan, results)


def form_page(model, tmp_path, **options):
    prescreen.export(model, "form", tmp_path / "form.html", **options)
    return (tmp_path / "form.html").read_text()


def metric(metrics, name="auc", **where):
    """The one row of `metrics.csv` with these keys, by default an honest and clean one."""
    keys = {"protocol": "honest", "condition": "clean", "subgroup": "all", "weighting": "none"}
    for column, value in {**keys, "metric": name, **where}.items():
        metrics = metrics[metrics[column] == value]
    assert len(metrics) == 1, metrics
    return metrics.iloc[0]
