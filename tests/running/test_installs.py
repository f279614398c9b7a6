"""An awkward machine gets a result or a remedy, never a traceback."""

import os
import subprocess
import sys

import prescreen
from helpers import CASE, survey


def test_a_console_that_lacks_a_letter_still_prints(tmp_path):
    survey().rename(columns={"x": "睡眠"}).to_csv(tmp_path / "survey.csv", index=False)
    (tmp_path / "study.yaml").write_text(str({**CASE, "data": "survey.csv", "models": ["lda"]}))
    for name in ("check", "run"):
        command = [sys.executable, "-m", "prescreen", name, tmp_path / "study.yaml"]
        env = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run(command, env=env, capture_output=True)
        assert (done.returncode, done.stderr.strip()) == (0, b"")


def test_a_missing_openmp_gets_its_remedy(tmp_path):
    class Boosted(prescreen.Model):
        name = "boosted"

        def build(self, context):
            raise OSError("dlopen(lib_lightgbm.dylib): Library not loaded: @rpath/libomp.dylib")

    spec = {**CASE, "models": ["boosted", "lda"]}
    run = prescreen.run(spec, data=survey(), plugins=[Boosted], out=tmp_path, jobs=1)
    assert "brew install libomp" in run.failures[0]


def test_code_compiles_where_no_cache_can_be_written(monkeypatch):
    from numba.core import caching

    def unwritable(self):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", unwritable)
    assert prescreen.compiled(lambda x: 2 * x)(21) == 42
