"""Time and peak memory of each command and of the Python API, on synthetic tables of each size.

python benchmarks/scale.py [ROWSxCOLUMNS ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

SIZES = ["500x20", "50000x20", "500000x20", "500x2000", "50000x2000"]
SPEC = """\
data: table.csv
columns: {id: id}
outcomes: {case: {column: case, positive: 1}}
models: [logistic]
"""
MODEL = "runs/study/models/case/logistic.skops"
IN_PYTHON = (
    "import pandas, prescreen\n"
    "prescreen.run('study.yaml', data=pandas.read_csv('table.csv'), out='python')"
)
COMMANDS = {
    "init": ["-m", "prescreen", "init", "table.csv", "--out", "first.yaml"],
    "check": ["-m", "prescreen", "check", "study.yaml"],
    "run": ["-m", "prescreen", "run", "study.yaml"],
    "Python": ["-c", IN_PYTHON],
    "predict": [
        "-m",
        "prescreen",
        "predict",
        MODEL,
        "table.csv",
        "--out",
        "list.csv",
        "--no-reasons",
    ],
}


def write_table(path: Path, rows: int, columns: int) -> None:
    """A quarter each of measures, counts, yes-or-no answers and five-point answers; 5% blank."""
    rng, table, odds = np.random.default_rng(0), {}, np.full(rows, -2.5)
    table["id"] = np.char.add("P", rng.permutation(rows).astype(str))
    words = np.array(["never", "rarely", "sometimes", "often", "always"])
    for n in range(columns):
        hidden = rng.normal(size=rows)
        odds += hidden * (0.5 if n < 8 else 0)
        cells = [
            lambda x: (25 + 4 * x).round(2),
            lambda x: np.exp(1 + x / 2).astype(int),
            lambda x: np.where(x > 0.5, "yes", "no"),
            lambda x: words[np.digitize(x, [-1, 0, 0.7, 1.5])],
        ][n % 4](hidden)
        table[f"q{n}"] = pa.array(cells, mask=rng.random(rows) < 0.05)
    table["case"] = (odds + rng.logistic(size=rows) > 0).astype(int)
    csv.write_csv(pa.table(table), path)


def write_table_apart(path: Path, rows: int, columns: int) -> None:
    """In a process of its own, as a command's peak memory starts at its parent's."""
    code = f"import scale; scale.write_table({str(path)!r}, {rows}, {columns})"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parent, check=True)


def measure(arguments: list[str], folder: str | Path) -> str:
    """Wall time, and the peak memory of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    unit = 1 if sys.platform == "darwin" else 1024
    seconds, peak = time.perf_counter() - start, usage.ru_maxrss * unit / 1e9
    return "failed" if status else f"{seconds:.1f} s, {peak:.1f} GB"


def main() -> None:
    print("| rows | columns | " + " | ".join(COMMANDS) + " |\n" + "| --- " * 7 + "|")
    for size in sys.argv[1:] or SIZES:
        rows, columns = map(int, size.split("x"))
        with tempfile.TemporaryDirectory() as folder:
            write_table_apart(Path(folder, "table.csv"), rows, columns)
            Path(folder, "study.yaml").write_text(SPEC)
            cells = " | ".join(measure(arguments, folder) for arguments in COMMANDS.values())
        print(f"| {rows:,} | {columns:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
