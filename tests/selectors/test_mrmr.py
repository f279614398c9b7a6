import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from prescreen.testing import check, make_context, make_rows
from prescreen_mrmr import MRMR


def survey():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(5000, 4))
    values = hidden @ rng.normal(size=(4, 9)) + rng.normal(size=(5000, 9))
    answers = pd.DataFrame(np.array(["a", "b", "c"])[np.digitize(values, [-1, 1])]).add_prefix("q")
    answers.loc[hidden[:, 0] > 1, "q1"] = None
    return answers.assign(q2=values[:, 2]), (hidden.sum(axis=1) > 1).astype(int)


@pytest.mark.parametrize(
    ("combine", "against"), [("difference", np.subtract), ("quotient", np.divide)]
)
def test_follows_the_definition(combine, against, tmp_path):
    answers, truth = survey()
    cut = answers.assign(q2=pd.qcut(answers["q2"], 5))
    coded = {name: pd.factorize(column)[0] for name, column in cut.items()}
    relevance = {name: mutual_info_score(truth, codes) for name, codes in coded.items()}
    order = [max(relevance, key=relevance.get)]

    def merit(name):
        shared = [mutual_info_score(coded[name], coded[taken]) for taken in order]
        return against(relevance[name], np.mean(shared))

    while len(order) < 6:
        order.append(max((name for name in coded if name not in order), key=merit))
    found = MRMR(k=6, combine=combine).select(make_rows(answers, truth), make_context(tmp_path))
    assert found.questions == order


def test_passes_over_a_copy_and_leaves_a_constant_until_last(tmp_path):
    rows = make_rows()
    rows = make_rows(rows.answers.assign(again=rows.answers["stress"], same=1.0), rows.truth)
    found = MRMR(k=99).select(rows, make_context(tmp_path)).questions
    assert (found[0], found[-1], len(found)) == ("stress", "same", 7)
    assert found[1] != "again"


def test_keeps_the_contract():
    check(MRMR, k=2)
