"""The one-dimensional convolutional network of the response-error paper."""

from typing import Literal

from pydantic import Field

import prescreen
from prescreen_torch import Convolution, Dense, Dropout, Layer, MaxPool, NetworkModel, ReLU


class CNN(NetworkModel):
    """A convolutional network that slides along the questions, in the order of their columns."""

    name = "cnn"
    prepare = {"encode": "ordinal", "impute": "mean"}
    space = {
        "filters": [16, 32, 64],
        "dense_units": [25, 50, 100],
        "learning_rate": {"low": 1e-4, "high": 3e-3, "log": True},
    }

    filters: int = Field(64, ge=1, description="Filters in each convolution.")
    kernel_size: int = Field(3, ge=1, description="Neighbouring columns that a filter sees.")
    pool_size: int = Field(
        2, ge=1, description="Neighbouring outputs of which the largest is kept."
    )
    dropout: float = Field(0.5, ge=0, lt=1, description="The rate of dropout after each pooling.")
    dense_units: int = Field(50, ge=1, description="Units in the last hidden layer.")
    convolutions: int = Field(1, ge=1, description="Blocks of convolution, pooling and dropout.")
    padding: Literal["valid", "same"] = Field("valid", description="`same` pads with zeros.")

    def hidden_layers(self) -> list[Layer]:
        # Pooling before ReLU gives the same outputs as after it, for less work.
        block = [
            Convolution(self.filters, self.kernel_size, self.padding),
            MaxPool(self.pool_size, keep_rest=True),
            ReLU(),
            Dropout(self.dropout),
        ]
        return [*block * self.convolutions, Dense(self.dense_units), ReLU()]


@prescreen.hookimpl
def prescreen_models() -> list[type[prescreen.Model]]:
    return [CNN]
