"""A run folder and models of format 1, from synthetic data. Every release must open them whole."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import form_page

FIXTURES = Path(__file__).parents[1] / "fixtures"
PEOPLE = pd.read_csv(FIXTURES / "format-1-people.csv")
MODELS = sorted(path.stem for path in FIXTURES.glob("format-1/models/*/*.skops"))


@pytest.fixture(scope="module")
def run():
    return prescreen.load_run(FIXTURES / "format-1")


def test_the_folder_opens_whole(run):
    assert run.info["format_version"] == 1
    assert len(MODELS) == 9
    assert set(run.metrics["model"]) == set(run.folds["model"]) == set(MODELS)
    assert all((run.folder / name).exists() for name in run.info["files"])


@pytest.mark.parametrize("name", MODELS)
def test_each_model_gives_the_risks_that_it_was_scored_on(run, name):
    model, held = run.model(name), run.predictions.query("model == @name")
    risks = model.risks_regardless(model.read(PEOPLE).codes)
    np.testing.assert_allclose(risks[held["row"]], held["risk"], atol=1e-5)
    listed = prescreen.rank(model, PEOPLE, capacity=9, unvalidated=True).table
    assert (listed["interview"] == "yes").sum() == 9


def test_a_model_still_makes_its_form(run, tmp_path):
    assert form_page(run.model("logistic"), tmp_path, unvalidated=True).count("<label") == 5
