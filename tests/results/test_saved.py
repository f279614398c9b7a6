import json
import zipfile

import numpy as np
import pytest
import skops.io

import prescreen
from helpers import CASE, survey
from prescreen.results.saved.file import MANIFEST

LABELS = {1: "red", 2: "green", 3: "blue", 9: "Refused"}
CODED = survey().assign(colour=lambda f: f["colour"].map({v: k for k, v in LABELS.items()}))


class Labelled(prescreen.Dataset):
    """The synthetic survey, with coded colours."""

    name = "labelled"

    def load(self, request):
        return prescreen.Data(CODED, {"colour": prescreen.Entry(answers=LABELS, missing=[9])})


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    columns = {"missing": {"x": -99}, "valid": {"noise": [-9, 9]}}
    spec = {**CASE, "data": "labelled", "models": ["logistic"], "columns": columns}
    run = prescreen.run(spec, out=tmp_path_factory.mktemp("run"), jobs=1, plugins=[Labelled])
    return run.folder / "models/case/logistic.skops"


def test_new_data_may_have_codes_or_labels_in_any_order_and_case(path):
    model = prescreen.load_model(path)
    shuffled = survey()[["noise", "colour", "x"]].rename(columns=str.upper)
    shuffled["COLOUR"] = shuffled["COLOUR"].str.title()
    assert model.predict(shuffled).equals(model.predict(CODED))
    assert model.predict(CODED[7:8]).to_dict() == pytest.approx({7: model.predict(CODED)[7]})


def test_refusals_impossible_values_and_unseen_answers_count_as_missing(path):
    model = prescreen.load_model(path)
    for name, odd in (("x", -99), ("noise", 50), ("colour", "Refused"), ("colour", "mauve")):
        found, blank = (model.read(survey(2).assign(**{name: v})).codes for v in (odd, np.nan))
        np.testing.assert_equal(found, blank)
        assert np.isnan(found).sum() == 2


def test_a_missing_column_is_named(path):
    with pytest.raises(prescreen.DataError, match="needs 'colour'"):
        prescreen.load_model(path).predict(survey().drop(columns="colour"))


def altered(path, out, change=lambda saved: saved, **manifest):
    """A copy of a model's file with other contents, or other keys in its manifest."""
    with zipfile.ZipFile(path) as members:
        header = json.loads(members.read(MANIFEST))
    saved = skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path))
    skops.io.dump(change(saved) or saved, out)
    with zipfile.ZipFile(out, "a") as members:
        members.writestr(MANIFEST, json.dumps(header | manifest))
    return out


def test_damaged_newer_and_untrusted_files_are_refused_by_name(path, tmp_path):
    file = tmp_path / "odd.skops"
    file.write_bytes(path.read_bytes()[:500])
    with pytest.raises(prescreen.DataError, match=r"odd\.skops.*not a readable"):
        prescreen.load_model(file)
    with pytest.raises(prescreen.DataError, match="newer prescreen"):
        prescreen.load_model(altered(path, file, format_version=99))
    with pytest.raises(prescreen.PluginError, match=r"zipfile\.is_zipfile"):
        prescreen.load_model(altered(path, file, lambda _: [zipfile.is_zipfile]))


def test_a_missing_plugin_and_a_model_that_now_answers_differently_are_refused(path, tmp_path):
    def shift(saved):
        saved["fitted"]["estimator"].intercept += 0.01

    file = tmp_path / "m.skops"
    with pytest.raises(prescreen.PluginError, match=r"'gone'.*Install its-package 2"):
        prescreen.load_model(altered(path, file, plugins={"gone": "its-package 2"}))
    with pytest.raises(prescreen.DataError, match=r"no longer gives.*Install scikit-learn==0\.1"):
        prescreen.load_model(altered(path, file, shift, versions={"scikit-learn": "0.1"}))


@pytest.mark.parametrize(
    ("field", "index"), [("left_child", 10**6), ("right_child", 0), ("feature", 500)]
)
def test_a_tree_whose_indices_lead_outside_it_is_refused(tmp_path, field, index):
    def bend(saved):
        tree = saved["fitted"]["estimator"].estimators_[1].tree_
        state = tree.__getstate__()
        nodes = state["nodes"].copy()
        nodes[field][0] = index
        tree.__setstate__(state | {"nodes": nodes})

    forest = {"use": "random_forest", "with": {"n_estimators": 2}}
    spec = {**CASE, "models": [forest], "validation": {"holdout": 0.3}}
    run = prescreen.run(spec, data=survey(), out=tmp_path / "run", jobs=1)
    bent = altered(run.folder / "models/case/random_forest.skops", tmp_path / "m.skops", bend)
    with pytest.raises(prescreen.DataError, match="indices lead outside"):
        prescreen.load_model(bent)
