"""Option types that several models share."""

from typing import Annotated, Literal

from pydantic import Field

Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Mix = Annotated[float, Field(ge=0, le=1)]
ClassWeight = Literal["balanced"] | None
MaxFeatures = Literal["sqrt", "log2"] | Count | Share | None

UNSCALED = {"scale": "none"}


def log_range(low: float, high: float) -> dict[str, float]:
    return {"low": low, "high": high, "log": True}
