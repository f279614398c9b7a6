"""Noise in the outcome."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import PHQ, fit_all, metric, phq_survey, study_of
from prescreen.testing import make_context, make_rows


@pytest.mark.parametrize(
    ("among", "rates"), [("everyone", [0.2, 0.2]), ("cases", [0, 0.2]), ("non_cases", [0.2, 0])]
)
def test_it_flips_at_its_rate_and_moves_scores_across_the_cutoff(tmp_path, among, rates):
    score = np.random.default_rng(0).poisson(8, 5000).astype(float)
    rows = replace(make_rows(pd.DataFrame({"x": np.arange(5000) % 7}), score >= 10), score=score)
    noise = prescreen.NoiseRef(**{"use": "misdiagnosis", "with": {"among": among}})
    noisy = make_context(tmp_path).perturbed(rows, noise, 0.2, training=True)
    flipped = noisy.truth != rows.truth
    assert [flipped[rows.truth == n].mean() for n in (0, 1)] == pytest.approx(rates, abs=0.03)
    np.testing.assert_array_equal(noisy.score >= 10, noisy.truth)
    np.testing.assert_array_equal(noisy.score[~flipped], score[~flipped])
    np.testing.assert_array_equal(noisy.codes, rows.codes)
    assert np.corrcoef(noisy.score[flipped], score[flipped])[0, 1] < -0.7
    assert (make_context(tmp_path).perturbed(rows, noise, 0.2).truth == rows.truth).all()


def test_held_out_outcomes_stay_true_and_the_model_suffers(tmp_path):
    spec = {**PHQ, "models": ["knn"], "noise": {"use": "misdiagnosis", "rates": [0.4]}}
    _, _, evaluation = fit_all(spec, phq_survey(800), tmp_path)
    truth = evaluation.predictions().pivot(index="row", columns="condition", values="truth")
    assert truth["clean"].equals(truth["misdiagnosis:train:0.4"])
    noisy = metric(evaluation.metrics, condition="misdiagnosis:train:0.4")
    assert noisy["value"] < metric(evaluation.metrics)["value"] - 0.05


@pytest.mark.parametrize("when", ["test", "both"])
def test_it_never_strikes_held_out_rows(when):
    with pytest.raises(prescreen.SpecError, match="only training rows"):
        study_of({"noise": {"use": "misdiagnosis", "when": when}})
