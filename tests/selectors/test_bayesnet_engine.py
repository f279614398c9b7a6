import gzip
from importlib.resources import files
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from prescreen_bayesnet.engine.blankets import grow, shrink
from prescreen_bayesnet.engine.bootstrap import networks, resample
from prescreen_bayesnet.engine.chi_square import p_value
from prescreen_bayesnet.engine.counting import new_ledger, reset
from prescreen_bayesnet.engine.iamb import iamb
from prescreen_bayesnet.engine.independence import condense, g_test, weigh
from prescreen_bayesnet.engine.orientation import Collider, orient
from prescreen_bayesnet.engine.packed import pack
from prescreen_bayesnet.engine.scan import error_bound, scan
from prescreen_bayesnet.engine.strata import divide, one_group

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning:pgmpy")


def tangled(rows, sizes, seed=0):
    """Each node copies one of the earlier ones in part."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(sizes, size=(rows, len(sizes)))
    for node in range(1, len(sizes)):
        copied = rng.random(rows) < rng.uniform(0.1, 0.7)
        codes[copied, node] = codes[copied, rng.integers(node)] % sizes[node]
    return codes


def scipy_test(codes, sizes, x, y, given):
    statistic = 0.0
    strata = np.unique(codes[:, given], axis=0, return_inverse=True)[1]
    for stratum in range(strata.max() + 1):
        table = stats.contingency.crosstab(*codes[strata == stratum][:, [x, y]].T).count
        statistic += stats.chi2_contingency(table, False, "log-likelihood").statistic
    df = (sizes[x] - 1) * (sizes[y] - 1) * np.prod(sizes[given], dtype=float)
    return statistic, df, stats.chi2.sf(statistic, df)


def plain_blanket(sample, order, target):
    """IAMB as the textbook has it, one exact test at a time."""

    def p(node, given):
        return g_test(sample, target, node, np.array(given, dtype=int))[2]

    blanket = []
    while rest := [node for node in order if node not in (target, *blanket)]:
        values = np.array([p(node, blanket) for node in rest])
        if values.min() > 0.05:
            break
        blanket.append(rest[np.argmax(values <= values.min() * (1 + 1e-8))])
    for node in list(blanket):
        if p(node, [other for other in blanket if other != node]) > 0.05 and node != blanket[-1]:
            blanket.remove(node)
    return blanket


def learn(codes, weights=None):
    weights = np.ones(len(codes), int) if weights is None else weights
    return set(iamb(pack(codes), weights, np.arange(codes.shape[1]), 0.05))


@pytest.mark.parametrize("df", [1, 2, 7, 100, 12_345, 4e6])
def test_p_values_are_scipys(df):
    for p in (1 - 1e-9, 0.9, 0.5, 0.3, 0.05, 1e-10, 1e-300):
        statistic = stats.chi2.isf(p, df)
        assert p_value(statistic, float(df)) == pytest.approx(stats.chi2.sf(statistic, df), 1e-7, 0)
    assert p_value(0.0, float(df)) == 1
    assert p_value(2000 + 2.0 * df, float(df)) == 0


@pytest.mark.parametrize("given", [[], [2], [2, 3], [2, 3, 4, 5, 6]])
def test_g_squared_on_weights_is_scipys_on_copies(given):
    codes = tangled(400, [3, 4, 2, 5, 30, 7, 9])
    packed, weights = pack(codes), np.random.default_rng(1).poisson(1, len(codes))
    sample = weigh(packed.codes, packed.sizes, weights)
    expected = scipy_test(codes.repeat(weights, axis=0), packed.sizes, 0, 1, given)
    assert g_test(sample, 0, 1, np.array(given, dtype=int)) == pytest.approx(expected)
    table = condense(sample, np.array([0, 1, *given]))
    assert g_test(table, 0, 1, np.arange(2, 2 + len(given))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rows", "sizes", "mean_weight"),
    [
        (50, [2, 3, 2, 4, 5], 1),
        (3000, [2, 3, 5, 4, 30, 2, 256, 70], 1),
        (3000, [4, 2, 2, 9, 200, 30], 150),
        (140_000, [2, 30, 40, 3, 2, 3], 1),
    ],
    ids=["few rows", "many lanes", "heavy rows", "more rows and groups than the counters hold"],
)
def test_a_scan_is_within_its_error_of_the_exact_tests(rows, sizes, mean_weight):
    packed = pack(tangled(rows, sizes))
    weights = np.random.default_rng(1).poisson(mean_weight, rows)
    sample, strata = weigh(packed.codes, packed.sizes, weights), one_group(weights)
    ledger = new_ledger(packed, strata)
    reset(ledger)
    for node in range(len(sizes) - 1):
        strata = divide(strata, packed, node, node == 0)
        exact = [g_test(sample, 0, y, np.arange(1, node + 1))[0] for y in range(len(sizes))]
        assert abs(scan(packed, strata, ledger) - exact).max() < error_bound(weights.sum())


@pytest.mark.parametrize(("seed", "rows"), [(0, 40), (1, 300), (2, 3000), (3, 20_000)])
def test_blankets_are_those_of_plain_iamb(seed, rows):
    codes = tangled(rows, [2, 3, 2, 6, 2, 4, 2, 2, 12, 3, 2], seed)
    # A copy ties with its original, and a constant has no degrees of freedom.
    packed = pack(np.column_stack([codes, codes[:, 1], np.zeros(rows, int)]))
    weights, order = resample(np.arange(rows), len(packed.sizes), seed, 0)
    sample, strata = weigh(packed.codes, packed.sizes, weights), one_group(weights)
    ledger = new_ledger(packed, strata)
    for target in order:
        nodes = grow(packed, sample, strata, ledger, order, target, 0.05)
        assert list(nodes[shrink(sample, nodes, 0.05)]) == plain_blanket(sample, order, target)


def test_weights_give_the_network_of_copies():
    codes = tangled(2000, [2, 3, 2, 4, 2, 3, 2, 2])
    weights, _ = resample(np.arange(len(codes)), 8, 0, 0)
    assert learn(codes, weights) == learn(codes.repeat(weights, axis=0)) != set()


def known_network(name):
    from pgmpy.readwrite import BIFReader

    text = gzip.decompress((files("pgmpy") / f"utils/example_models/{name}.bif.gz").read_bytes())
    model = BIFReader(string=text.decode()).get_model()
    names = list(model.nodes)
    table = model.simulate(20_000, seed=0, show_progress=False)[names]
    arcs = {(names.index(x), names.index(y)) for x, y in model.edges}
    return table.apply(lambda column: pd.factorize(column)[0]).to_numpy(), arcs


@pytest.mark.parametrize(("name", "least"), [("asia", 0.5), ("alarm", 0.65), ("insurance", 0.45)])
def test_known_networks_are_recovered(name, least):
    # IAMB, bnlearn's too, misses edges at deterministic nodes and where blankets are large.
    codes, arcs = known_network(name)
    true, found = ({frozenset(arc) for arc in each} for each in (arcs, learn(codes)))
    assert len(found & true) >= least * len(true)
    assert len(found & true) >= 0.85 * len(found)


def test_a_collider_and_what_follows_from_it_are_directed():
    rng = np.random.default_rng(0)
    a, b, alone = rng.integers(2, size=(3, 5000))
    c = rng.random(5000) < 0.1 + 0.4 * a + 0.4 * b
    d = c ^ (rng.random(5000) < 0.2)
    twin = alone ^ (rng.random(5000) < 0.2)
    arcs = learn(np.column_stack([a, b, c, d, alone, twin]))
    assert arcs == {(0, 2), (1, 2), (2, 3), (4, 5), (5, 4)}


def v_structures(dag):
    pairs = ((x, n, y) for n in dag for x, y in combinations(sorted(dag.pred[n]), 2))
    return {(x, n, y) for x, n, y in pairs if not (dag.has_edge(x, y) or dag.has_edge(y, x))}


@pytest.mark.parametrize("seed", range(30))
def test_orientation_gives_the_union_of_all_equivalent_graphs(seed):
    skeleton = nx.gnm_random_graph(5, 7, seed)
    order = np.random.default_rng(seed).permutation(5)
    wanted = v_structures(nx.DiGraph(sorted(e, key=order.item) for e in skeleton.edges))
    expected = set()
    for flips in range(2**7):
        dag = nx.DiGraph(e[:: -1 if flips >> i & 1 else 1] for i, e in enumerate(skeleton.edges))
        if v_structures(dag) == wanted and nx.is_directed_acyclic_graph(dag):
            expected |= set(dag.edges)
    colliders = [Collider(*each, 0.0) for each in wanted]
    assert set(orient(nx.to_dict_of_lists(skeleton), colliders)) == expected


def test_the_first_of_two_contradicting_colliders_wins():
    path = {0: [1], 1: [0, 2], 2: [1, 3], 3: [2]}
    arcs = orient(path, [Collider(0, 1, 2, 0.001), Collider(1, 2, 3, 0.01)])
    assert set(arcs) == {(0, 1), (2, 1), (2, 3), (3, 2)}


def test_the_bootstrap_does_not_depend_on_the_threads():
    packed = pack(tangled(500, [2, 3, 2, 4, 2, 3, 2, 2]))
    one, three = (list(networks(packed, np.arange(500), 0.05, 20, 7, n)) for n in (1, 3))
    assert one == three
    assert len({frozenset(arcs) for arcs in one}) > 1


def test_a_resample_keeps_people_whole():
    weights, _ = resample(np.arange(100).repeat(3), 4, 0, 0)
    assert weights.sum() == 300
    assert (weights.reshape(100, 3) == weights[::3, None]).all()
