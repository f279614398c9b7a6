"""The layers and the loop, against torch's own modules and optimiser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

torch = pytest.importorskip("torch")

from torch import nn  # noqa: E402

from prescreen_cnn import CNN  # noqa: E402
from prescreen_torch import (  # noqa: E402
    AveragePool,
    BatchNorm,
    Convolution,
    Dense,
    Dropout,
    MaxPool,
    ReLU,
)
from prescreen_torch.learning import Learning  # noqa: E402
from prescreen_torch.loop import Settings, Training, batch_sizes  # noqa: E402
from prescreen_torch.predicting import outputs  # noqa: E402


class PositionsFirst(nn.Module):
    def forward(self, x):
        return x.transpose(1, 2).flatten(1)


def paper():
    theirs = [nn.Conv1d(1, 64, 3), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True), PositionsFirst()]
    theirs += [nn.Linear(5 * 64, 50), nn.ReLU(), nn.Linear(50, 1)]
    return [*CNN(dropout=0).hidden_layers(), Dense(1)], theirs


def deep():
    ours = [Convolution(4, 3, "same"), ReLU(), BatchNorm(), MaxPool(3), Convolution(5, 2)]
    theirs = [nn.Conv1d(1, 4, 3, padding=1), nn.ReLU(), nn.BatchNorm1d(4), nn.MaxPool1d(3)]
    theirs += [nn.Conv1d(4, 5, 2), nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(5, 1)]
    return [*ours, AveragePool(), Dense(1)], theirs


def copy_weights(arrays, modules):
    weighted = [m for m in modules if isinstance(m, nn.Conv1d | nn.Linear | nn.BatchNorm1d)]
    for module, (weight, bias, *_) in zip(weighted, filter(None, arrays), strict=True):
        module.weight.data = torch.tensor(weight.T.reshape(module.weight.shape).copy())
        module.bias.data = torch.tensor(bias)


@pytest.mark.parametrize("network", [paper, deep])
def test_it_learns_what_a_textbook_loop_learns(network):
    rng = np.random.default_rng(0)
    table, truth, weight = rng.normal(size=(40, 11)), rng.integers(0, 2, 40), rng.random(40) + 0.5
    layers, modules = network()
    ours = Training(layers, (table, truth, weight), Settings(16, 0.003, 0.01, "cpu", 0))
    copy_weights(ours.arrays(), modules)
    theirs, before = nn.Sequential(*modules), outputs(layers, ours.arrays(), table)
    optimiser = torch.optim.Adam(theirs.parameters(), 0.003, weight_decay=0.01)
    x, y, w = (torch.tensor(a, dtype=torch.float32)[:, None] for a in (table, truth, weight))
    ours.rng, order = np.random.default_rng(1), np.random.default_rng(1)
    for _ in range(4):
        ours.epoch()
        for batch in torch.tensor(order.permutation(40)).split(16):
            optimiser.zero_grad()
            nn.BCEWithLogitsLoss(w[batch])(theirs(x[batch]), y[batch]).backward()
            optimiser.step()
    after = outputs(layers, ours.arrays(), table)
    assert abs(after - before).max() > 0.05
    np.testing.assert_allclose(after, theirs.eval()(x).detach(), atol=2e-4)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_keeps_each_unit_independently_and_the_mean_as_it_was(rate):
    mode = Learning(np.random.default_rng(0))
    masks = np.array([Dropout(rate)(torch.ones(4, 10), [], mode).numpy() for _ in range(2000)])
    masks = masks.reshape(2000, -1)
    np.testing.assert_allclose(np.unique(masks), [0, 1 / (1 - rate)], rtol=1e-6)
    np.testing.assert_allclose((masks == 0).mean(axis=0), rate, atol=0.04)
    assert abs(np.corrcoef(masks.T) - np.eye(40)).max() < 0.12
    assert abs(np.corrcoef(masks[:-1].ravel(), masks[1:].ravel())[0, 1]) < 0.02


@given(st.integers(1, 300), st.integers(1, 70))
def test_batches_hold_every_row_and_leave_none_alone(rows, size):
    sizes = batch_sizes(rows, size)
    assert sum(sizes) == rows
    assert max(sizes) <= size + 1
    assert min(sizes) >= min(2, rows, size)


@pytest.mark.parametrize(("rows", "size"), [(17, 16), (5, 1)])
def test_a_row_on_its_own_is_learned_from_with_batch_normalisation(rows, size):
    table, truth = np.random.default_rng(0).normal(size=(rows, 3)), np.arange(rows) % 2
    layers, learned = [Dense(4), BatchNorm(), ReLU(), Dense(1)], []
    for row in (None, *range(rows)):
        changed = np.where(np.arange(rows) == row, 1 - truth, truth)
        training = Training(layers, (table, changed, None), Settings(size, 0.01, 0, "cpu", 0))
        training.epoch()
        training.epoch()
        learned.append(outputs(layers, training.arrays(), table))
    assert np.isfinite(learned).all()
    assert not any(np.array_equal(learned[0], other) for other in learned[1:])


def test_training_leaves_torch_as_it_found_it():
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    rows = np.ones((8, 2)), np.arange(8) % 2, None
    with torch.no_grad():
        Training([Dropout(0.5), Dense(1)], rows, Settings(4, 0.01, 0, "cpu", 0)).epoch()
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), state)
    assert np.array([1e-30], np.float32) * np.float32(1e-10) > 0
