import pytest

from helpers import cli, study_of
from prescreen import SpecError

WRONG = """\
data: demo
sed: 3
validation: {folds: one}
defaults:
  threshold: yuden
models:
  - logistc
  - use: knn
    with: {n_neighbours: 3}
  - use: logistic
    select: {use: top_k, with: {k: 0}}
    prepare: {scael: minmax}
  - use: xgboost
    vary: {with.max_depth: [2, -1]}
    tune: {space: {max_dept: [1, 2]}}
outcomes:
  mood: {instrument: phq10, items: [a]}
explain: [{use: permutation, models: [kn]}]
"""


def test_every_error_comes_at_once_with_its_line_and_the_nearest_name(tmp_path):
    (tmp_path / "study.yaml").write_text(WRONG)
    result = cli("check", tmp_path / "study.yaml")
    assert result.exit_code == 2
    errors = result.output.splitlines()
    expected = [
        (2, "'seed'"),
        (3, "whole number"),
        (5, "'youden'"),
        (7, "'logistic'"),
        (9, "'n_neighbors'"),
        (11, "greater than or equal to 1"),
        (12, "'scale'"),
        (14, "-1"),
        (15, "'max_depth'"),
        (17, "'phq9'"),
        (18, "'knn'"),
    ]
    assert len(errors) == len(expected), result.output
    for error, (line, words) in zip(errors, expected, strict=True):
        assert f"study.yaml, line {line}:" in error
        assert words in error


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "YAML mapping"),
        ("data: [demo\n", "not valid YAML"),
        ("data: demo\ndata: demo\n", "duplicate key"),
        ("title: x\n", "data: This is required"),
        ("data: demo\nmodels: [knn, knn]\n", "Two models are named 'knn'"),
        ("data: demo\nmodels: []\n", "at least 1"),
        ("data: demo\nmodels: [{name: x}]\n", "use: This is required"),
        ("data: demo\nmodels: [{use: knn, vary: {with.p: 2}}]\n", "Give a list"),
        ("data: demo\nvalidation: {holdout: 0.3, after: 2021-01-01}\n", "Keep one"),
        ("data: demo\nmodels: [knn]\nshortcuts: [select_before_split]\n", "No model has the stage"),
        ("data: demo\noutcomes: {a: {column: sex}}\n", "`positive` or `cutoff`"),
        ("data: nowhere.csv\noutcomes: {a: {column: a, positive: 1}}\n", "nowhere.csv"),
        ("data: demo\nmodels: [{use: knn, questions: [agee]}]\n", "line 2"),
        ("data: demo\nmodels: [{use: knn, questions: [phq1]}]\n", "item of depression"),
    ],
)
def test_bad_specs_are_refused_with_a_cause(tmp_path, text, words):
    (tmp_path / "study.yaml").write_text(text)
    result = cli("run", tmp_path / "study.yaml")
    assert result.exit_code == 2
    assert words in result.output
    assert not (tmp_path / "runs").exists()


def test_an_alias_bomb_is_refused(tmp_path):
    lines = ["a0: &a0 [x, x, x, x, x, x, x, x, x]"]
    lines += [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    (tmp_path / "study.yaml").write_text("\n".join(lines))
    assert "fewer aliases" in cli("check", tmp_path / "study.yaml").output


def test_an_unknown_name_far_from_any_known_suggests_a_package():
    with pytest.raises(SpecError, match="install that package"):
        study_of({"models": ["qqqqzzzz"]})
