"""Field types that several parts of the spec share."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _as_off(value: Any) -> Any:
    return None if value == "none" or value is False else value


OneOrMore = BeforeValidator(_as_list)
CanBeOff = BeforeValidator(_as_off)

Answer = bool | int | float | str
Answers = Annotated[list[Answer], OneOrMore]
Names = Annotated[list[str], OneOrMore]
Share = Annotated[float, Field(gt=0, lt=1)]
Rate = Annotated[float, Field(ge=0, le=1)]
