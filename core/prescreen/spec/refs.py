"""A component as a spec names it: `name`, or `{use: name, with: {options}}`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from prescreen.components import Component, Kind, Options
from prescreen.errors import InputError, Problem, SpecError
from prescreen.registry import Registry
from prescreen.spec.messages import problems_of

T = TypeVar("T", bound=BaseModel)


class Ref(Options):
    """A component's name and options. After validation, every default is filled in."""

    model_config = ConfigDict(serialize_by_alias=True)
    kind: ClassVar[Kind]

    use: str
    options: dict[str, Any] = Field(default={}, alias="with", validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {"use": value} if isinstance(value, str) else value

    @field_validator("use")
    @classmethod
    def _installed(cls, name: str, info: ValidationInfo) -> str:
        if info.context:
            try:
                info.context["registry"].find(cls.kind, name)
            except InputError as error:
                raise ValueError(error) from None
        return name

    @field_validator("options")
    @classmethod
    def _filled(cls, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if not info.context or "use" not in info.data:
            return options
        component = info.context["registry"].find(cls.kind, info.data["use"]).cls
        try:
            return dict(validate(component, options, **info.context).model_dump(mode="json"))
        except InputError as error:
            raise ValueError(error) from None

    def build(self, registry: Registry) -> Any:
        """The component itself."""
        return validate(registry.find(self.kind, self.use).cls, self.options, registry)


class DatasetRef(Ref):
    kind = "dataset"

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        return dataset_mapping(value)


class NoiseRef(Ref):
    """The type of an option that names a noise component."""

    kind = "noise"


class SelectorRef(Ref):
    """The type of an option that names a selector."""

    kind = "selector"


class ModelRef(Ref):
    """The type of an option that names a model."""

    kind = "model"


class ExplainerRef(Ref):
    """The type of an option that names an explainer."""

    kind = "explainer"


REFS: Mapping[Kind, type[Ref]] = {
    ref.kind: ref for ref in (DatasetRef, NoiseRef, SelectorRef, ModelRef, ExplainerRef)
}


def dataset_mapping(value: Any) -> Any:
    """Spell out a dataset's short forms: a bare word is a name, anything else a table's path."""
    if isinstance(value, str) and value.isidentifier():
        return {"use": value}
    if isinstance(value, str | Path):
        return {"use": "table", "with": {"path": str(value)}}
    return value


def validate(cls: type[T], value: Any, registry: Registry, folder: Path = Path()) -> T:
    """Check a value against a class, resolving the components and paths in it."""
    try:
        return cls.model_validate(value, context={"registry": registry, "folder": folder})
    except ValidationError as error:
        problems: list[Problem] = problems_of(error, cls, value)
        raise SpecError.of(problems) from None


def components_in(value: Any, registry: Registry) -> Iterator[Component]:
    """Every component that a part of a spec names, nested ones included."""
    if isinstance(value, Ref):
        component = value.build(registry)
        yield component
        yield from components_in(component, registry)
    if isinstance(value, BaseModel):
        value = [field for _, field in value]
    if isinstance(value, list | tuple):
        for item in value:
            yield from components_in(item, registry)
