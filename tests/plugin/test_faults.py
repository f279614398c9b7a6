"""A plugin's fault gives the right result, or an error in the run itself."""

import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression

import prescreen
from helpers import CASE, fit_all, metric, plan_of, survey
from prescreen import testing


def model_of(estimator, **traits):
    body = {"name": "own", "__doc__": "A stranger's.", "build": lambda self, context: estimator()}
    return type("Own", (prescreen.Model,), {**body, "__module__": __name__, **traits})


def noise_of(change):
    class Own(prescreen.Noise):
        """A stranger's."""

        name = "own"

        def apply(self, rows, rate, rng):
            return change(rows.answers)

    return Own


def test_noise_that_reorders_rows_is_put_back_by_their_index(tmp_path):
    noise = noise_of(lambda answers: answers[::-1])
    _, _, evaluation = fit_all({"noise": ["own"]}, survey(), tmp_path, [noise])
    noisy = metric(evaluation.metrics, condition="own:test:0.1")
    assert noisy["value"] == metric(evaluation.metrics)["value"]


def test_noise_that_also_loses_the_index_is_refused():
    noise = noise_of(lambda answers: answers[::-1].reset_index(drop=True))
    with pytest.raises(prescreen.InputError, match="another order"):
        plan_of({"noise": ["own"]}, survey(), [noise])
    with pytest.raises(AssertionError, match="changes answers"):
        testing.check(noise)


class Backwards(BaseEstimator):
    def fit(self, X, y):
        self.inner_, self.classes_ = LogisticRegression().fit(X, y), np.array([1, 0])
        return self

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)[:, ::-1]


def test_classes_in_another_order_give_the_same_risks(tmp_path):
    rows = testing.make_rows()
    one, other = (
        testing.make_context(tmp_path, [model_of(estimator)]).fit("own", rows).risk(rows)
        for estimator in (Backwards, LogisticRegression)
    )
    np.testing.assert_allclose(one, other)


class Unbalanced(Backwards):
    def fit(self, X, y, rows):
        return super().fit(X, y)


def test_balance_is_never_skipped_in_silence(tmp_path):
    context = testing.make_context(tmp_path, [model_of(Unbalanced)])
    with pytest.raises(prescreen.PluginError, match="never calls"):
        context.fit({"use": "own", "balance": "oversample"}, testing.make_rows())


def test_a_model_that_would_not_load_is_not_saved(tmp_path):
    spec = {**CASE, "models": ["own"]}
    run = prescreen.run(spec, data=survey(), plugins=[model_of(Backwards)], out=tmp_path, jobs=1)
    assert "trusted_types" in run.failures[0]
    assert not list(tmp_path.glob("models/*/*"))
    assert metric(run.metrics)["value"] > 0.7


def test_a_flipped_bit_in_a_stored_task_is_fitted_again(tmp_path):
    spec = {**CASE, "models": ["lda"]}
    first = prescreen.run(spec, data=survey(), out=tmp_path, jobs=1)
    for path in tmp_path.glob(".prescreen/tasks/*"):
        content = bytearray(path.read_bytes())
        content[len(content) // 2] ^= 0x40
        path.write_bytes(content)
    again = prescreen.run(spec, data=survey(), out=tmp_path, jobs=1)
    assert again.info["tasks"] == {"fitted": 6, "reused": 0}
    assert again.metrics.equals(first.metrics)


PLUGIN = """
import prescreen

class Helped(prescreen.Selector):
    name = "helped"

    def select(self, rows, context):
        from its_helper import KEPT

        return KEPT

@prescreen.hookimpl
def prescreen_selectors():
    return [Helped]
"""


def test_editing_a_plugins_helper_module_redoes_its_tasks(tmp_path):
    (info := tmp_path / "helped-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: helped\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[prescreen]\nhelped = helped\n")
    (tmp_path / "helped.py").write_text(PLUGIN)
    survey().to_csv(tmp_path / "survey.csv", index=False)
    spec = {**CASE, "data": "survey.csv", "models": [{"use": "lda", "select": "helped"}]}
    (tmp_path / "study.yaml").write_text(str(spec))
    for kept in (["x"], ["colour"]):
        (tmp_path / "its_helper.py").write_text(f"KEPT = {kept}")
        command = [sys.executable, "-m", "prescreen", "run", tmp_path / "study.yaml", "--jobs=1"]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": str(tmp_path)}, check=True)
        assert prescreen.load_run(tmp_path / "runs/study").model("lda").questions == kept
