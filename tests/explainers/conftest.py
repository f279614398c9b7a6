import numpy as np
import pandas as pd
import pytest

from prescreen.testing import make_context, make_rows


@pytest.fixture
def context(tmp_path):
    return make_context(tmp_path)


@pytest.fixture(scope="session")
def survey():
    """Training and held-out rows with interactions, gaps, and questions of several answers."""

    def make(extra=0, training=240, held_out=5):
        rng, count = np.random.default_rng(0), training + held_out
        stress, job = rng.integers(0, 4, count), rng.choice(list("abcde"), count)
        sleep, alone = rng.normal(7, 1, count).round(1), rng.random(count) < 0.4
        answers = pd.DataFrame(
            {
                "stress": pd.Categorical.from_codes(stress, ["no", "low", "mid", "high"], True),
                "job": np.where(rng.random(count) < 0.1, None, job),
                "sleep": np.where(rng.random(count) < 0.1, np.nan, sleep),
                "alone": np.where(alone, "yes", "no"),
                **{f"extra{n}": rng.choice(list("xyz"), count) for n in range(extra)},
            }
        )
        score = stress * (1 + alone) + 2 * np.isin(job, ["b", "d"]) - (sleep - 7)
        rows = make_rows(answers, (score + rng.logistic(0, 0.7, count) > 3).astype(int))
        return rows.take(slice(training)), rows.take(slice(training, None))

    return make


@pytest.fixture
def explain(context):
    def call(name, model, rows, training, /, **options):
        explainer = context.component("explainer", {"use": name, "with": options})
        return explainer.explain(model, rows.held_out_from(training.keep(model.names)), context)

    return call
