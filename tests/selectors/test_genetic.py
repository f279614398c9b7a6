from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from prescreen.testing import check, make_context, make_rows
from prescreen_genetic import Genetic


def planted(count):
    """Only the first four questions bear on the outcome."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, count))
    truth = values[:, :4].sum(axis=1) + rng.logistic(size=600) > 1
    return make_rows(pd.DataFrame(values).add_prefix("q"), truth.astype(int))


@pytest.mark.parametrize("k", [1, 6, "best"])
def test_finds_the_set_that_trying_them_all_finds(k, tmp_path):
    rows, context, selector = planted(11), make_context(tmp_path), Genetic(k=k)
    sizes = range(1, 12) if k == "best" else [k]
    every = [[rows.names[p] for p in some] for n in sizes for some in combinations(range(11), n)]
    losses = selector.criterion(rows, context).of(np.array([np.isin(rows.names, s) for s in every]))
    assert selector.select(rows, context).questions == every[losses.argmin()]


def test_finds_four_questions_among_sixty(tmp_path):
    found = Genetic(k=4).select(planted(60), make_context(tmp_path))
    assert found.questions == ["q0", "q1", "q2", "q3"]


def test_keeps_all_of_too_few_questions(tmp_path):
    rows = make_rows()
    assert Genetic(k=62).select(rows, make_context(tmp_path)).questions == rows.names


def test_keeps_the_contract():
    check(Genetic, k=2, model="lda", metric="auc", folds=2, population=4, generations=1)
