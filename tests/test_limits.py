"""Input past a limit is refused before it is built, and the manual states each limit."""

import bz2
import gzip
import io
import json
import lzma
import re
import subprocess
import sys
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from helpers import CASE, fit_all, plan_of, study_of, survey
from prescreen import DataError, InputError, SpecError, archives, limits

MEGABYTE = b"0" * 10**6
DEMO = "data: {use: demo, with: {people: 300}}\n"
HUNDRED = list(range(1, 101))
GRID = {
    "search": "grid",
    "space": dict.fromkeys(["n_estimators", "max_depth", "min_samples_leaf"], HUNDRED),
}
FOREST = {"use": "random_forest", "tune": GRID}
TRIALS = {"trials": 10**9, "space": {"C": {"low": 1, "high": 2}}}
NOISE = "noise: {use: response_error, repeats: 1000000000, when: %s}"


def aliases(first, next_one):
    lines = (f"a{n}: &a{n} " + next_one % ", ".join([f"*a{n - 1}"] * 9) for n in range(1, 30))
    return "\n".join([f"a0: &a0 {first}", *lines])


# Each spec, and the words of its refusal.
SPECS = {
    "aliases": (aliases("[x, x]", "[%s]"), limits.SPEC_VALUES.what),
    "merges": (aliases("{x: 1}", "{<<: [%s]}"), limits.SPEC_VALUES.what),
    "long_alias": (aliases("x" * 10_000, "[%s]"), limits.SPEC_BYTES.what),
    "recursive": ("models: &a [*a]", "inside its own anchor"),
    "recursive_merge": ("where: &a {<<: *a}", "inside its own anchor"),
    "deep": ("where: " + "[" * 100_000, limits.SPEC_DEPTH.what),
    "long": ("#" * 3_000_000, limits.SPEC_BYTES.what),
    "digits": (DEMO + "seed: 0x" + "f" * 9000, limits.DIGITS.what),
    "vary": (
        DEMO + f"models: [{{use: lda, vary: {dict.fromkeys('abcdefg', HUNDRED)}}}]",
        limits.MODELS.what,
    ),
    "wide_variants": (
        DEMO + f"models: [{{use: lda, questions: {HUNDRED * 20}, vary: {{a: {HUNDRED}}}}}]",
        limits.SPEC_VALUES.what,
    ),
    "repeats": (DEMO + "validation: {repeats: 1000000000}", limits.TASKS.what),
    "refits": (DEMO + NOISE % "train", limits.TASKS.what),
    "draws": (DEMO + NOISE % "test", limits.NOISY_COPIES.what),
    "trials": (DEMO + f"models: [{{use: logistic, tune: {TRIALS}}}]", limits.FITS.what),
    "grid": (DEMO + f"models: [{FOREST}]", limits.FITS.what),
    "inner_grid": (
        DEMO + f"defaults: {{select: {{use: top_k, with: {{by: shap, model: [{FOREST}]}}}}}}",
        limits.FITS.what,
    ),
    "splits": (
        "data: {use: demo, with: {people: 20000}}\nvalidation: {repeats: 10000}",
        limits.SPLIT_ROWS.what,
    ),
}


def zip_bomb(name, claimed=None):
    """A member of 4 GB, made by repeating one deflated block, and which may claim to be less."""
    deflate = zlib.compressobj(wbits=-15)
    block = deflate.compress(MEGABYTE) + deflate.flush(zlib.Z_FULL_FLUSH)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, block * 4000 + deflate.flush())
        # Only the directory's copy of these is read.
        member = archive.getinfo(name)
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, claimed or 4 * 10**9
    return stream.getvalue()


def far_apart_cells():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(stream)
    return stream.getvalue()


def as_parquet(column, groups=1):
    table, stream = pa.table({"x": column}), io.BytesIO()
    with parquet.ParquetWriter(
        stream, table.schema, store_schema=False, compression="zstd"
    ) as writer:
        for _ in range(groups):
            writer.write_table(table)
    return stream.getvalue()


def files():
    """Each file's content, and the words of its refusal."""
    expands, sheet = limits.EXPANSION.what, "xl/worksheets/sheet1.xml"
    zstd = pa.compress(MEGABYTE, "zstd", asbytes=True)
    repeated = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    return {
        "bomb.csv.gz": (gzip.compress(MEGABYTE) * 5000, expands),
        "bomb.csv.bz2": (bz2.compress(MEGABYTE) * 5000, expands),
        "bomb.csv.xz": (lzma.compress(MEGABYTE, preset=0) * 5000, expands),
        "bomb.csv.zst": (zstd * 5000, expands),
        "bomb.zip": (zip_bomb("a.csv"), expands),
        "lying.zip": (zip_bomb("a.csv", 100), expands),
        "bomb.xlsx": (zip_bomb(sheet), expands),
        "lying.xlsx": (zip_bomb("[Content_Types].xml", 100), expands),
        "bomb.skops": (zip_bomb("prescreen.json"), expands),
        "lying.skops": (zip_bomb("schema.json", 100), expands),
        "layers.gz": (
            gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a,b")))),
            limits.LAYERS.what,
        ),
        "sparse.xlsx": (far_apart_cells(), limits.SHEET_CELLS.what),
        "long.parquet": (as_parquet(pa.nulls(10**6, pa.int8()), 11), limits.ROWS.what),
        "repeated.parquet": (as_parquet(repeated), expands),
        "long.csv.gz": (gzip.compress(b"1,2\n" * 10**5) * 101, limits.ROWS.what),
        "wide.csv": (b"a," * 10**6 + b"\n1,2", limits.COLUMNS.what),
        "cells.csv": (
            ",".join(f"q{n}" for n in range(2000)).encode() + b"\n" * 600_000,
            limits.CELLS.what,
        ),
    }


CAPPED = """
import json, os, resource, sys
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ARROW_DEFAULT_MEMORY_POOL="system")
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
from typer.testing import CliRunner
from prescreen.cli import make_app
results = [CliRunner().invoke(make_app(), command) for command in json.load(sys.stdin)]
print(json.dumps([(r.exit_code, r.output[:1000] or repr(r.exception)) for r in results]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to RLIMIT_AS")
def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    cases = {}
    for name, (text, words) in SPECS.items():
        (tmp_path / f"{name}.yaml").write_text(text)
        cases[f"{name}.yaml"] = ["check", f"{name}.yaml"], words
    (tmp_path / "study.yaml").write_text(json.dumps(CASE))
    for name, (content, words) in files().items():
        (tmp_path / name).write_bytes(content)
        check, predict = (
            ["check", "study.yaml", "--data", name],
            ["predict", name, "wide.csv", "--out", "list.csv"],
        )
        cases[name] = predict if name.endswith(".skops") else check, words
    commands = json.dumps([command for command, _ in cases.values()])
    output = subprocess.check_output(
        [sys.executable, "-c", CAPPED], input=commands, cwd=tmp_path, text=True
    )
    wrong = {
        name: (status, said)
        for (name, (_, words)), (status, said) in zip(
            cases.items(), json.loads(output), strict=True
        )
        if status != 2 or name not in said or words not in said
    }
    assert not wrong


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[1] / "docs/limits.md").read_text()
    assert sorted(re.findall(r"^\| `(\w+)` \| ([\d,]+) \| (.+) \|$", manual, re.M)) == sorted(
        (name, f"{limit.most:,}", limit.what)
        for name, limit in vars(limits).items()
        if isinstance(limit, limits.Limit)
    )


def test_what_users_bring_is_well_within_the_limits():
    for rows, columns in [(1_000_000, 200), (50_000, 2_000), (300_000, 1_100)]:
        limits.check_table(2 * rows, columns)
        limits.check_table(rows, 2 * columns)
    limits.check_unpacked(450_000_000, 5_000_000)


def test_check_counts_the_fits_that_then_run(tmp_path, monkeypatch):
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA

    calls, fit = [], LDA.fit
    monkeypatch.setattr(LDA, "fit", lambda *given: calls.append(1) or fit(*given))
    spec = {
        "validation": {"folds": 2, "holdout": 0.3},
        "models": ["lda", {"name": "tuned", "use": "lda", "tune": "grid"}],
        "defaults": {"balance": "oversample"},
        "noise": {"use": "response_error", "when": ["train", "both"], "repeats": 2},
        "shortcuts": ["tune_on_test"],
    }
    plan, _, _ = fit_all(spec, survey(), tmp_path)
    assert sum(plan.checked.fits.values()) == len(calls)


@pytest.mark.parametrize("rows", [2_001, 30_000])
def test_a_forced_category_has_a_limit_unless_it_is_no_predictor(rows):
    columns = {"types": {"x": "category"}}
    with pytest.raises(DataError, match=f"column 'x': .*{limits.ANSWERS.what}"):
        plan_of({"columns": columns}, survey(rows))
    plan_of({"columns": columns | {"exclude": "x"}}, survey(rows))


def test_a_data_frame_has_the_same_limits(monkeypatch):
    monkeypatch.setattr(limits, "ROWS", replace(limits.ROWS, most=299))
    with pytest.raises(DataError, match="the data frame: There are over 299 rows"):
        plan_of({}, survey(300))


def test_a_mapping_that_holds_itself_is_refused():
    where = {}
    where["age"] = where
    with pytest.raises(SpecError, match=limits.SPEC_DEPTH.what):
        study_of({"where": where})


def test_an_archive_too_large_to_hold_unmeasured_comes_out_whole(monkeypatch):
    monkeypatch.setattr(archives, "_HELD_UNMEASURED", 1_500_000)
    packed = gzip.compress(MEGABYTE) * 3
    assert archives.unpack(packed, gzip.open, len(packed)) == MEGABYTE * 3


@pytest.mark.parametrize("key", ["columns", "screening"])
def test_a_spec_full_of_mistakes_is_not_checked_to_its_end(key):
    names = [f"unknown{n}" for n in range(40_000)]
    spec = {"columns": {"exclude": names}, "screening": dict.fromkeys(names, 1)}
    with pytest.raises(InputError) as caught:
        plan_of({key: spec[key]}, survey())
    assert 100 < len(caught.value.problems) < 1000
