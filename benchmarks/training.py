"""The training loop against a textbook PyTorch loop: the same network, rows and batches.

    python benchmarks/training.py [DATA/unsa/students.csv] [--epochs 3] [--device cpu]

With the file, the rows are one training fold of studies/unsa-noise.yaml after SMOTE; without it,
random rows of that shape. Each loop has one thread and one epoch to warm up. On the CPU the
figures are CPU seconds.
"""

import argparse
import statistics
import time
from pathlib import Path

import numpy as np
import torch
from epoch_cap import first_fold
from speeds import record
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from prescreen_cnn import CNN
from prescreen_torch import Dense
from prescreen_torch.loop import Settings, Training

BATCH, RATE = 16, 5e-4


def table_of(path: Path | None) -> tuple[np.ndarray, np.ndarray]:
    if path is None:
        rng = np.random.default_rng(0)
        table = rng.normal(size=(6580, 56))
        return table, (table[:, :4].sum(axis=1) + rng.logistic(size=len(table)) > 0).astype(int)
    return first_fold(path)[0].balance()[:2]


def textbook(table: np.ndarray, truth: np.ndarray, device: str, *, loader: bool):
    x = torch.tensor(table, dtype=torch.float32)[:, None].contiguous()
    y = torch.tensor(truth, dtype=torch.float32)[:, None]
    network = nn.Sequential(
        *(nn.Conv1d(1, 64, 3), nn.ReLU(), nn.MaxPool1d(2), nn.Dropout(0.5), nn.Flatten()),
        *(nn.Linear((x.shape[2] - 2) // 2 * 64, 50), nn.ReLU(), nn.Linear(50, 1)),
    ).to(device)
    optimiser, loss = torch.optim.Adam(network.parameters(), RATE), nn.BCEWithLogitsLoss()

    def batches():
        if loader:
            return DataLoader(TensorDataset(x, y), BATCH, shuffle=True)
        return ((x[places], y[places]) for places in torch.randperm(len(x)).split(BATCH))

    def epoch() -> None:
        for inputs, targets in batches():
            optimiser.zero_grad()
            loss(network(inputs.to(device)), targets.to(device)).backward()
            optimiser.step()

    return epoch


def ours(table: np.ndarray, truth: np.ndarray, device: str):
    layers = [*CNN().hidden_layers(), Dense(1)]
    return Training(layers, (table, truth, None), Settings(BATCH, RATE, 0.0, device, 0)).epoch


def seconds(epoch, device: str) -> float:
    clock = time.process_time if device == "cpu" else time.perf_counter
    started = clock()
    epoch()
    if device == "cuda":
        torch.cuda.synchronize()
    return clock() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    args = parser.parse_args()
    table, truth = table_of(args.data)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    loops = {
        "textbook": textbook(table, truth, args.device, loader=True),
        "textbook, no DataLoader": textbook(table, truth, args.device, loader=False),
        "prescreen_torch": ours(table, truth, args.device),
    }
    # The loops take turns, so that a busy machine slows them alike.
    rounds = [[seconds(e, args.device) for e in loops.values()] for _ in range(args.epochs + 1)]
    medians = [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
    print(f"{len(table):,} rows of {table.shape[1]} columns, torch {torch.__version__}")
    for name, median in zip(loops, medians, strict=True):
        print(f"{name:<25} {median:6.3f} s an epoch {medians[0] / median:5.1f}x")
    if args.data and args.device == "cpu":
        record("One epoch of `cnn` on UNSA", "a textbook PyTorch loop", medians[0], medians[-1])


if __name__ == "__main__":
    main()
