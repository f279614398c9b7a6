"""The `wearable` dataset on synthetic person-days, against pandas' rolling windows.

    python benchmarks/windows.py [--days 5000000] [--csv]

Each person has 500 days of four measures, in shuffled rows, and a questionnaire every 30 days.
Times are CPU seconds, and include reading the files.
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry

DAYS_EACH = 500
MEASURES = ["steps", "sleep", "pulse", "calls"]
ALL_FIVE = ["mean", "spread", "trend", "weekend", "days"]


def write(folder: Path, count: int, csv: bool) -> None:
    rng = np.random.default_rng(0)
    person, day = np.divmod(rng.permutation(count), DAYS_EACH)
    ids = [f"P{number}" for number in range(person.max() + 1)]
    daily = pd.DataFrame(
        {"id": pd.Categorical.from_codes(person, ids), "date": np.datetime64("2021-01-01") + day}
    )
    asked = daily[(day % 30 == 0) & (day > 0)]
    asked.assign(phq9=rng.integers(0, 28, len(asked))).to_parquet(folder / "questionnaires.parquet")
    for name, typical in zip(MEASURES, (600, 7, 70, 3), strict=True):
        values = rng.gamma(9, typical / 9, count).round(1)
        daily[name] = np.where(rng.random(count) < 0.05, np.nan, values)
    daily.to_parquet(folder / "daily.parquet")
    if csv:
        table = pa.table(daily.astype({"date": "date32[pyarrow]"}))
        pyarrow.csv.write_csv(table, folder / "daily.csv")


def ours(folder: Path, file: str, summaries: list[str]) -> pd.DataFrame:
    options = {"daily": file, "questionnaires": "questionnaires.parquet", "summaries": summaries}
    spec = {"use": "wearable", "with": {"path": folder, "min_days": 0, **options}}
    table = load_data(spec, Registry(), "study").table
    return table[[f"{name}.mean" for name in MEASURES]]


def with_pandas(folder: Path) -> pd.DataFrame:
    daily = pd.read_parquet(folder / "daily.parquet").groupby(["id", "date"]).mean()
    means = daily.reset_index("id").groupby("id")[MEASURES].rolling("30D", closed="left").mean()
    asked = pd.read_parquet(folder / "questionnaires.parquet")
    return asked.join(means, on=["id", "date"])[MEASURES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=5_000_000)
    parser.add_argument("--csv", action="store_true", help="also read the days from a CSV file")
    arguments = parser.parse_args()
    ways = {
        "prescreen, Parquet, means": lambda f: ours(f, "daily.parquet", ["mean"]),
        "prescreen, Parquet, all five summaries": lambda f: ours(f, "daily.parquet", ALL_FIVE),
        "pandas, Parquet, means": with_pandas,
    }
    if arguments.csv:
        ways["prescreen, CSV, all five summaries"] = lambda f: ours(f, "daily.csv", ALL_FIVE)
    found = []
    print("| method | windows | CPU seconds |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        write(Path(name), arguments.days, arguments.csv)
        for title, way in ways.items():
            start = time.process_time()
            found.append(way(Path(name)))
            print(
                f"| {title} | {len(found[-1]):,} | {time.process_time() - start:.1f} |", flush=True
            )
    for means in found[1:]:
        np.testing.assert_allclose(means, found[0], rtol=1e-9)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    print(f"\nAll give the same means. Peak memory of the whole benchmark: {peak / 1e9:.1f} GB.")


if __name__ == "__main__":
    main()
