"""The one training loop, for every network. Importing this package imports no torch."""

from prescreen_torch.layers import (
    AveragePool,
    BatchNorm,
    Convolution,
    Dense,
    Dropout,
    Layer,
    MaxPool,
    ReLU,
)
from prescreen_torch.model import NetworkModel

__all__ = [
    "AveragePool",
    "BatchNorm",
    "Convolution",
    "Dense",
    "Dropout",
    "Layer",
    "MaxPool",
    "NetworkModel",
    "ReLU",
]
