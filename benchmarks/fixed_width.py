"""The `pns` fixed-width reader against pandas.read_fwf, on IBGE's sample repeated to full size.

    python benchmarks/fixed_width.py DATA/pns/fixed-width [--records 290000]

Each reader runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import itertools
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from speeds import record

from prescreen.cohort.source import load_data
from prescreen.plugin.registry import Registry
from prescreen_pns import files
from prescreen_pns.fixed_width import Records
from prescreen_pns.layout import read_layout


def with_pandas(data: Path, sample: Path) -> pd.DataFrame:
    places = [(field.start, field.end) for field in read_layout(files.layout_of(sample, None))]
    return pd.read_fwf(data, colspecs=places, header=None, na_values=["."])


def with_ours(data: Path, sample: Path) -> pd.DataFrame:
    layout = read_layout(files.layout_of(sample, None))
    return Records(data, layout).read(layout)


def as_dataset(data: Path, sample: Path) -> pd.DataFrame:
    layout = files.layout_of(sample, None)
    dictionary = files.dictionary_of(sample, None, required=True)
    options = {"path": data, "layout": layout, "dictionary": dictionary}
    return load_data({"use": "pns", "with": options}, Registry(), "study").table


READERS = {
    "pandas.read_fwf": with_pandas,
    "prescreen, every record": with_ours,
    "prescreen, the `pns` dataset": as_dataset,
}


def measure(name: str, data: Path, sample: Path) -> tuple[float, float, int, list[float]]:
    """Seconds, peak gigabytes, rows, and each column's sum."""
    start = time.perf_counter()
    table = READERS[name](data, sample)
    seconds = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    return seconds, peak, len(table), [cells.astype(float).sum() for _, cells in table.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a sample with its layout and dictionary")
    parser.add_argument("--records", type=int, default=290_000)
    arguments = parser.parse_args()
    [sample] = files.data_files(arguments.folder.absolute())
    lines = [line + b"\r\n" for line in sample.read_bytes().splitlines()]
    results = []
    print("| reader | rows | seconds | times as fast | peak GB |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "PNS.txt")
        with data.open("wb") as file:
            file.writelines(itertools.islice(itertools.cycle(lines), arguments.records))
        for name in READERS:
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                results.append(pool.submit(measure, name, data, sample).result())
            seconds, peak, rows, _ = results[-1]
            speed = results[0][0] / seconds
            print(f"| {name} | {rows:,} | {seconds:.1f} | {speed:.0f} | {peak:.2f} |", flush=True)
    np.testing.assert_allclose(results[1][3], results[0][3], rtol=1e-12)
    print("\nBoth readers give the same sum in every column.")
    work = f"Reading {arguments.records:,} fixed-width PNS records"
    record(work, "pandas.read_fwf", results[0][0], results[1][0])


if __name__ == "__main__":
    main()
