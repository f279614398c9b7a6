"""A metric as a spec names it: `auc`, or `{use: composite, with: {auc: 1, kappa: 1}}`."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_serializer, model_validator

from prescreen.components import Options
from prescreen.errors import suggest
from prescreen.spec.metrics import COMPOSITE_WEIGHTS, TUNABLE


def _known(name: str) -> str:
    if name not in TUNABLE:
        raise ValueError(f"No metric is named {name!r}. {suggest(name, TUNABLE)}")
    return name


MetricName = Annotated[str, AfterValidator(_known)]


class Weights(Options):
    """What the AUC and kappa count for in `composite`."""

    auc: float = Field(COMPOSITE_WEIGHTS[0], ge=0, allow_inf_nan=False)
    kappa: float = Field(COMPOSITE_WEIGHTS[1], ge=0, allow_inf_nan=False)


class MetricRef(Options):
    """The type of an option that names a metric. `context.metric` takes it."""

    use: MetricName
    options: Weights = Field(default_factory=Weights, alias="with")

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {"use": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _weights_serve(self) -> Self:
        if self.use != "composite" and self.options.model_fields_set:
            raise ValueError(f"The metric {self.use} has no options. Drop `with`.")
        if not any(self.weights):
            raise ValueError("Both weights are 0, so all would score alike. Raise one.")
        return self

    @model_serializer
    def _written(self) -> Any:
        if self.weights == COMPOSITE_WEIGHTS:
            return self.use
        return {"use": self.use, "with": self.options.model_dump()}

    @property
    def weights(self) -> tuple[float, float]:
        return self.options.auc, self.options.kappa

    def __str__(self) -> str:
        if self.weights == COMPOSITE_WEIGHTS:
            return self.use
        return "{} ({:g} AUC + {:g} kappa)".format(self.use, *self.weights)
