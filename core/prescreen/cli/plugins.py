"""`prescreen plugins` and `prescreen schema`."""

from __future__ import annotations

import inspect
import json
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from prescreen.cli.shared import refusing_bad_input, say, show_table
from prescreen.components import BASES
from prescreen.errors import PluginError, suggest
from prescreen.registry import Registered, Registry


def plugins(
    name: Annotated[str | None, typer.Argument(help="A component, to see its options.")] = None,
) -> None:
    """List the installed components, or show one component's options."""
    registry = Registry()
    if name is None:
        _list(registry)
        return
    with refusing_bad_input():
        kinds = [kind for kind in BASES if name in registry.names(kind)]
        if not kinds:
            names = [entry.cls.name for entry in registry.entries]
            raise PluginError(f"No component is named {name!r}.", suggest(name, names))
        for kind in kinds:
            _describe(registry.find(kind, name))


def schema() -> None:
    """Print the JSON Schema of a study, for editors."""
    from prescreen.spec.schema import study_schema

    typer.echo(json.dumps(study_schema(Registry()), indent=2))


def _help(entry: Registered) -> str:
    return inspect.cleandoc(entry.cls.__doc__ or "")


def _list(registry: Registry) -> None:
    # Plain lines: laying out a table would take longer than finding the plugins.
    width = max((len(entry.cls.name) for entry in registry.entries), default=0)
    for kind in BASES:
        typer.secho(f"{kind.capitalize()}{'' if kind == 'noise' else 's'}", bold=True)
        for entry in sorted(registry.entries, key=lambda entry: entry.cls.name):
            if entry.cls.kind == kind:
                origin = "" if entry.package == "prescreen" else f" [{entry.package}]"
                summary = " ".join(_help(entry).partition("\n\n")[0].split())
                typer.echo(f"  {entry.cls.name:<{width}}  {summary}{origin}")
    for plugin, reason in registry.broken.items():
        typer.secho(f"Broken plugin {plugin}: {reason}", fg="red")


def _describe(entry: Registered) -> None:
    say(f"{entry.cls.name}: {entry.cls.kind}, from {entry.package} {entry.version}", "bold")
    say(_help(entry))
    rows = [
        (field.alias or option, _type(field.annotation), _default(field), field.description or "")
        for option, field in entry.cls.model_fields.items()
    ]
    if rows:
        show_table("Options", ["Name", "Type", "Default", "Meaning"], rows)
    if space := getattr(entry.cls, "space", None):
        say(f"\nTuning space: {json.dumps(space)}")


def _type(annotation: Any) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(parts[0])
    if origin is Literal:
        return " | ".join(map(str, parts))
    if origin in (Union, UnionType):
        return " | ".join(map(_type, parts))
    if origin is not None:
        return f"{origin.__name__} of {', '.join(_type(part) for part in parts if part is not ...)}"
    return "null" if annotation is NoneType else getattr(annotation, "__name__", str(annotation))


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    return json.dumps(field.get_default(call_default_factory=True), default=str)
