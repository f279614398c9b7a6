import json
from pathlib import Path

import jsonschema
import pytest

from helpers import cli, study_of
from prescreen.plugin.registry import Registry
from prescreen.spec.document import Document, parse, read_document, to_yaml
from prescreen.spec.load import load_study

ROOT = Path(__file__).parents[2]
SPECS = [ROOT / "plugins/datasets/prescreen_demo/demo.yaml", *sorted(ROOT.glob("studies/*.yaml"))]


def names(study):
    return [model.name for model in study.models]


def test_yaml_is_version_1_2():
    assert parse("[no, 1e-4, Yes]", "spec").value == ["no", 0.0001, "Yes"]


def test_the_default_models():
    assert names(load_study(Document({"data": "demo"}), Registry())) == ["logistic", "auto"]


def test_a_models_stage_replaces_the_default_and_null_drops_it():
    defaults = {"balance": "smote", "prepare": {"bins": 4}, "threshold": "youden"}
    own = {"use": "knn", "balance": None, "prepare": {"scale": "minmax"}}
    first, second = study_of({"defaults": defaults, "models": ["logistic", own]}).models
    assert (first.balance.use, first.prepare.bins, first.threshold) == ("smote", 4, "youden")
    assert (second.balance, second.prepare.bins, second.threshold) == (None, None, "youden")


def test_a_models_own_preparation_lies_under_the_specs():
    (model,) = study_of({"models": [{"use": "xgboost", "prepare": {"impute": "none"}}]}).models
    assert (model.prepare.scale, model.prepare.impute.use) == ("none", "none")


def test_vary_crosses_a_mapping_and_steps_through_a_list():
    vary = {"select.with.k": [5, 15], "balance": [None, "smote"]}
    model = {"name": "m", "use": "knn", "select": "top_k"}
    crossed = study_of({"models": [{**model, "vary": vary}]})
    assert names(crossed) == [
        "m[k=5,balance=none]",
        "m[k=5,balance=smote]",
        "m[k=15,balance=none]",
        "m[k=15,balance=smote]",
    ]
    assert [m.select.options["k"] for m in crossed.models] == [5, 5, 15, 15]
    stepped = study_of({"models": [{**model, "vary": [{k: v} for k, v in vary.items()]}]})
    assert names(stepped) == ["m[k=5]", "m[k=15]", "m[balance=none]", "m[balance=smote]"]


def test_the_default_space_leaves_fixed_options_alone():
    model = {"use": "knn", "with": {"weights": "distance"}, "tune": "bayes"}
    assert list(study_of({"models": [model]}).models[0].tune.space) == ["n_neighbors"]


def test_set_reaches_through_short_forms():
    spec = {"data": "demo", "models": ["knn", {"name": "lr", "use": "logistic"}]}
    settings = {"models.0.with.p": 1, "models.lr.with.C": 2, "data.with.people": 99, "seed": 4}
    study = load_study(Document(spec), Registry(), settings)
    assert (study.models[0].options["p"], study.models[1].options["C"]) == (1, 2)
    assert (study.data.options["people"], study.seed) == (99, 4)


def test_paths_are_beside_the_spec_and_external_follows_data(tmp_path):
    spec = {"data": "a.csv", "validation": {"external": {"with": {"sheet": "later"}}}}
    document = Document(spec, folder=tmp_path)
    assert load_study(document, Registry()).data.options["path"] == str(tmp_path / "a.csv")
    moved = load_study(document, Registry(), path=Path("b.xlsx")).validation.external.options
    assert (moved["path"], moved["sheet"]) == (str(Path("b.xlsx").absolute()), "later")


@pytest.mark.parametrize(
    ("given", "folds"),
    [
        ({}, 5),
        ({"holdout": 0.3}, None),
        ({"holdout": 0.3, "folds": 3}, 3),
        ({"external": "demo"}, 5),
    ],
)
def test_folds_are_the_default_unless_rows_are_held_out_another_way(given, folds):
    assert study_of({"validation": given}).validation.folds == folds


@pytest.fixture(scope="module")
def schema():
    return json.loads(cli("schema").output)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.name)
def test_shipped_specs_fit_the_schema_and_read_back_the_same(path, schema):
    document = read_document(path)
    jsonschema.validate(document.value, schema)
    filled = to_yaml(load_study(document, Registry()).model_dump())
    jsonschema.validate(parse(filled, "filled").value, schema)
    assert to_yaml(load_study(parse(filled, "filled"), Registry()).model_dump()) == filled


@pytest.mark.parametrize("model", ["logistc", {"use": "knn", "with": {"k": 1}}])
def test_the_schema_knows_names_and_options(model, schema):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"data": "demo", "models": [model]}, schema)
