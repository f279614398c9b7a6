"""The `bayesnet` selector's IAMB against bnlearn's: tests, networks and CPU time on one core.

    micromamba create -y -p "$PWD/benchmarks/.envs/bnlearn" -c conda-forge r-bnlearn
    python benchmarks/bayesnet.py [DATA]

DATA holds `nhanes` and `pns/2019-extract`; without it, only the known networks are run. Both
programs get the rows as they are, and then the same resamples with the same order of columns.
"""

import argparse
import gzip
import subprocess
import tempfile
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
from speeds import record

import prescreen
from prescreen.cohort.build import build_cohorts
from prescreen.plugin.registry import Registry
from prescreen.spec.document import Document
from prescreen.spec.load import load_study
from prescreen_bayesnet.engine.bootstrap import resample
from prescreen_bayesnet.engine.iamb import iamb
from prescreen_bayesnet.engine.independence import g_test, weigh
from prescreen_bayesnet.engine.jit import Array
from prescreen_bayesnet.engine.packed import Packed, pack
from prescreen_bayesnet.nodes import nodes_of

HERE = Path(__file__).absolute().parent
RESAMPLES = {"asia": 20, "alarm": 20, "insurance": 20, "nhanes": 5, "pns": 2}
HEADER = (
    "| data | rows by nodes | largest gap in G² | in p | networks | edges | differ | "
    "point differently | bnlearn, s | prescreen, s | times as fast |"
)

Arcs = set[tuple[int, int]]
Run = tuple[Array, Array]


def known_network(name: str) -> tuple[Array, list[str]]:
    import prescreen_bayesnet.pgm  # noqa: F401  (imports pgmpy quietly)

    # isort: split
    from pgmpy.readwrite import BIFReader

    text = gzip.decompress((files("pgmpy") / f"utils/example_models/{name}.bif.gz").read_bytes())
    model = BIFReader(string=text.decode()).get_model()
    table = model.simulate(20_000, seed=0, show_progress=False)[list(model.nodes)]
    return table.apply(lambda column: pd.factorize(column)[0]).to_numpy(), list(table)


def survey(name: str, folder: Path) -> tuple[Array, list[str]]:
    """As the selector prepares it: all of one NHANES cycle, or 70% of PNS."""
    options = {
        "nhanes": {"path": str(folder / "nhanes"), "cycle": "2015-2016"},
        "pns": {"path": str(folder / "pns/2019-extract")},
    }[name]
    spec = Document({"data": {"use": name, "with": options}, "models": ["logistic"]})
    [cohort] = build_cohorts(load_study(spec, Registry()), Registry(), None).cohorts.values()
    sample, real = cohort.sample, np.ones(len(cohort.sample), bool)
    rows = prescreen.Rows(cohort.questions, sample.codes, sample.truth, sample.people, real, "", 0)
    if name == "pns":
        rows = rows.take(np.random.default_rng(0).permutation(len(rows))[: len(rows) * 7 // 10])
    nodes = nodes_of(rows.keep(cohort.predictors), max_missing=0.2, max_values=30)
    return nodes.codes, [*nodes.names, cohort.outcome]


def ask_bnlearn(
    rscript: Path, packed: Packed, tests: list[Array], runs: list[Run]
) -> tuple[Array, list[Arcs], Array]:
    """Its statistic, df and p-value for each test, and its arcs and seconds for each run."""
    weights, orders = zip(*runs, strict=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pd.DataFrame(packed.codes.T).add_prefix("n").to_csv(folder / "data.csv", index=False)
        for stem, lines in {"tests": tests, "weights": weights, "orders": orders}.items():
            (folder / f"{stem}.txt").write_text(
                "".join(" ".join(map(str, n)) + "\n" for n in lines)
            )
        subprocess.run([rscript, HERE / "bayesnet.R", folder], check=True)
        ends = [[*map(int, n.split())] for n in (folder / "arcs.out").read_text().splitlines()]
        arcs = [set(zip(line[::2], line[1::2], strict=True)) for line in ends]
        return np.loadtxt(folder / "tests.out"), arcs, np.loadtxt(folder / "seconds.out")


def learn(packed: Packed, run: Run) -> tuple[Arcs, float]:
    start = time.process_time()
    return set(iamb(packed, *run, 0.05)), time.process_time() - start


def gaps(packed: Packed, tests: list[Array], theirs: Array) -> tuple[float, float]:
    sample = weigh(packed.codes, packed.sizes, np.ones(packed.codes.shape[1], int))
    ours = np.array([g_test(sample, test[0], test[1], test[2:]) for test in tests])
    np.testing.assert_array_equal(ours[:, 1], theirs[:, 1])
    statistic, _, p_value = abs(ours - theirs).max(axis=0)
    return statistic, p_value


def skeleton(arcs: Arcs) -> Arcs:
    return {(min(arc), max(arc)) for arc in arcs}


def differences(ours: list[Arcs], theirs: list[Arcs]) -> Iterator[tuple[int, int, int, str]]:
    """The run, the edge's ends, and who alone has it (or "direction")."""
    for run, (own, other) in enumerate(zip(ours, theirs, strict=True)):
        for edge in sorted(skeleton(own ^ other)):
            alone = "bnlearn" if edge not in skeleton(own) else "prescreen"
            yield run, *edge, "direction" if edge in skeleton(own) & skeleton(other) else alone


def compare(name: str, codes: Array, names: list[str], arguments: argparse.Namespace) -> list[str]:
    """Print one line of the table, and return a line for each edge that differs."""
    packed, (rows, nodes), rng = pack(codes), codes.shape, np.random.default_rng(0)
    tests = [rng.choice(nodes, 2 + test % 5, replace=False) for test in range(200)]
    runs = [(np.ones(rows, int), np.arange(nodes))]
    runs += [
        resample(np.arange(rows), nodes, 0, n)
        for n in range(arguments.resamples or RESAMPLES[name])
    ]
    results, theirs, their_seconds = ask_bnlearn(arguments.rscript, packed, tests, runs)
    ours, seconds = zip(*(learn(packed, run) for run in runs), strict=True)
    found = list(differences(list(ours), theirs))
    turned = sum(kind == "direction" for *_, kind in found)
    # The first run warms both up; the times are those of a bootstrap replicate.
    slow, fast = np.mean(their_seconds[1:]), np.mean(seconds[1:])
    cells = [name, f"{rows:,} by {nodes}", *(f"{gap:.0e}" for gap in gaps(packed, tests, results))]
    cells += [len(runs), sum(len(skeleton(arcs)) for arcs in theirs), len(found) - turned, turned]
    cells += [f"{slow:.3g}", f"{fast:.3g}", f"{slow / fast:.0f}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    record(f"One IAMB replicate, {name} ({rows:,} by {nodes})", "bnlearn", slow, fast)
    return [f"{name}, network {n}: {names[x]} - {names[y]}: {kind}" for n, x, y, kind in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", choices=RESAMPLES, default=list(RESAMPLES))
    parser.add_argument("--resamples", type=int, help="of each dataset")
    parser.add_argument("--rscript", type=Path, default=HERE / ".envs/bnlearn/bin/Rscript")
    arguments = parser.parse_args()
    if not arguments.rscript.exists():
        parser.error(f"{arguments.rscript} does not exist. Install r-bnlearn: see --help.")
    print(HEADER, "| --- " * (HEADER.count("|") - 1) + "|", sep="\n")
    differing = []
    for name in arguments.only:
        if name not in ("nhanes", "pns"):
            differing += compare(name, *known_network(name), arguments)
        elif arguments.data:
            differing += compare(name, *survey(name, arguments.data.absolute()), arguments)
    print("", *differing or ["Every edge and direction agrees."], sep="\n")


if __name__ == "__main__":
    main()
