import numpy as np
import pandas as pd
import pytest

import prescreen
from helpers import CASE, cohort_of, survey
from prescreen.running.protocols import rows_of
from prescreen.testing import make_rows
from prescreen_em import normal as em
from prescreen_em.normal import Normal

MEAN = np.array([1.0, -2.0, 10.0, 0.0])
COVARIANCE = np.array(
    [[1, 0.7, 1.0, -0.4], [0.7, 1, 0.6, 0], [1.0, 0.6, 4, 0.5], [-0.4, 0, 0.5, 1]]
)


def missing_at_random(count):
    """The first column is always there, and decides how often the others are not."""
    rng = np.random.default_rng(0)
    table = rng.multivariate_normal(MEAN, COVARIANCE, count)
    table[:, 1:][rng.random((count, 3)) < np.where(table[:, :1] > 1, 0.7, 0.1)] = np.nan
    return table


def moments(normal):
    covariance = np.linalg.inv(normal.precision) * np.outer(normal.spread, normal.spread)
    return normal.centre + normal.mean * normal.spread, covariance


def test_recovers_a_known_mean_and_covariance():
    table = missing_at_random(20_000)
    mean, covariance = moments(Normal.learn(table))
    assert np.abs(np.nanmean(table, axis=0) - MEAN).max() > 0.3
    np.testing.assert_allclose(mean, MEAN, atol=0.04)
    np.testing.assert_allclose(covariance, COVARIANCE, atol=0.03, rtol=0.03)


@pytest.mark.parametrize("batch", [4, 10**6])
def test_fills_in_the_textbook_conditional_mean(batch, monkeypatch):
    monkeypatch.setattr(em, "_BATCH_CELLS", batch)
    table = missing_at_random(200)
    table[0] = np.nan
    normal, filled = Normal.learn(table), table.copy()
    normal.fill(filled)
    mean, covariance = moments(normal)
    for row, found in zip(table, filled, strict=True):
        known = ~np.isnan(row)
        slopes = np.linalg.solve(covariance[known][:, known], (row - mean)[known])
        expected = (mean + covariance[:, known] @ slopes).clip(normal.low, normal.high)
        np.testing.assert_allclose(found, np.where(known, row, expected), atol=1e-9)


def test_copes_with_collinear_and_constant_columns_and_few_rows():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(30, 1))
    whole = np.hstack([base * np.arange(1, 41), np.full((30, 1), 7.0)])
    blank = rng.random(whole.shape) < 0.2
    table = np.where(blank, np.nan, whole)
    plain = np.where(blank, np.nanmean(table, axis=0), table)
    Normal.learn(table).fill(table)
    assert (table[:, -1] == 7).all()
    assert np.abs(table - whole).sum() < 0.3 * np.abs(plain - whole).sum()


@pytest.mark.parametrize("options", [{}, {"encode": "ordinal"}, {"bins": 3, "scale": "minmax"}])
def test_changes_only_the_missing_answers_and_learns_from_training_rows_alone(options):
    rows = make_rows().prepared_with(impute="em", **options)
    new = make_rows(seed=1).held_out_from(rows)
    complete = ~np.isnan(new.codes).any(axis=1)
    plain = new.held_out_from(rows.prepared_with(impute="mean")).prepared
    np.testing.assert_array_equal(new.prepared[complete], plain[complete])
    assert np.isfinite(new.prepared).all()
    assert not np.allclose(new.prepared, plain)
    np.testing.assert_allclose(new.take(~complete).prepared, new.prepared[~complete], atol=1e-12)


def test_an_answer_is_inferred_from_one_that_goes_with_it():
    colour = np.tile(["red", "green", "blue"], 100)
    answers = pd.DataFrame({"colour": colour, "again": np.where(np.arange(300) < 9, None, colour)})
    rows = make_rows(answers, np.arange(300) % 2).prepared_with(impute="em")
    np.testing.assert_allclose(rows.prepared[:9, 3:], rows.prepared[:9, :3], atol=0.05)


def test_a_saved_model_imputes_alike(tmp_path):
    frame = survey().assign(x=lambda f: f["x"].mask(f["noise"] > 1))
    spec = {"models": [{"use": "lda", "prepare": {"impute": "em"}}], "validation": {"holdout": 0.3}}
    run = prescreen.run(CASE | spec, data=frame, out=tmp_path, jobs=1)
    held = run.predictions
    np.testing.assert_allclose(run.model("lda").predict(frame)[held["row"]], held["risk"])


def test_beats_the_mean_on_masked_nhanes_cells(real_data):
    data = {"use": "nhanes", "with": {"path": real_data / "nhanes", "cycle": "2015-2016"}}
    cohort = cohort_of({"data": data})
    rows = rows_of(cohort, cohort.sample, np.arange(len(cohort.sample)), 0).keep(cohort.predictors)
    rows = rows.keep(np.array(rows.names)[np.isnan(rows.codes).mean(axis=0) <= 0.4].tolist())
    whole = rows.prepared_with(impute="none", encode="ordinal").prepared
    masked = (np.random.default_rng(0).random(whole.shape) < 0.05) & ~np.isnan(whole)
    table = np.where(masked, np.nan, whole)
    plain = np.where(masked, np.nanmean(table, axis=0), table)
    Normal.learn(table).fill(table)
    ours, mean = (np.sqrt(np.mean((found - whole)[masked] ** 2)) for found in (table, plain))
    print(f"{whole.shape[1]} questions, error in standard deviations: {ours:.3f}, mean {mean:.3f}")
    assert ours < 0.85 * mean
