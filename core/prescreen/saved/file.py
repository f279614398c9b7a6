"""A model's file: a skops archive, with one more member that says how to read data for it."""

from __future__ import annotations

import io
import json
import pkgutil
import sys
import warnings
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from prescreen.archives import DAMAGE, check_zip
from prescreen.errors import DataError, PluginError, listing
from prescreen.pipeline.fitted import Fitted
from prescreen.registry import Registry

FORMAT_VERSION = 1
HEADER = "prescreen.json"
_COPY_AGAIN = "Copy it again from a run's models/ folder."
_DAMAGE = (*DAMAGE, KeyError)


@cache
def _skops() -> Any:
    """Importing skops walks all of scikit-learn, whose adapters would load torch and Dask."""
    adapters = {f"sklearn.externals.array_api_compat.{name}" for name in ("torch", "dask", "cupy")}
    hidden = adapters - set(sys.modules)
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return import_module("skops.io")
    finally:
        for name in hidden:
            del sys.modules[name]


def serialise(fitted: Fitted) -> bytes:
    return bytes(_skops().dumps(fitted, compression=zipfile.ZIP_DEFLATED, compresslevel=1))


def with_header(archive: bytes, header: dict[str, Any]) -> bytes:
    stream = io.BytesIO(archive)
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as members:
        members.writestr(HEADER, json.dumps({"format_version": FORMAT_VERSION, **header}))
    return stream.getvalue()


def read_header(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            check_zip(file, place=path)
        with zipfile.ZipFile(path) as members:
            header: dict[str, Any] = json.loads(members.read(HEADER))
        version = header["format_version"]
    except _DAMAGE as error:
        raise _damaged(path, error) from None
    if version > FORMAT_VERSION:
        raise DataError(
            f"This model has format {version}, from a newer prescreen.", "Upgrade.", place=path
        )
    return header


def deserialise(path: Path, registry: Registry, versions: Mapping[str, str]) -> Fitted:
    """Runs no code from the file, and builds only the types that are trusted."""
    declared = {name for e in registry.entries for name in getattr(e.cls, "trusted_types", ())}
    declared.add(f"{Fitted.__module__}.{Fitted.__name__}")
    try:
        needed = _skops().get_untrusted_types(file=path)
        foreign = [name for name in needed if name not in declared and not _is_sklearn(name)]
        if foreign and all(name.startswith("sklearn.") for name in foreign):
            raise ImportError(f"this scikit-learn has no class {foreign[0]}")
        if foreign:
            raise PluginError(
                f"The model holds types that no installed plugin declares: {listing(foreign)}.",
                "Install the plugin that made it, which must list them in `trusted_types`.",
                place=path,
            )
        with warnings.catch_warnings(action="ignore"):
            # scikit-learn warns of any other version; the probe rows tell whether it matters.
            fitted: Fitted = _skops().load(path, trusted=needed)
    except (*_DAMAGE, ImportError, AttributeError, TypeError) as error:
        raise _damaged(path, error, versions_to_install(versions)) from None
    return fitted


def versions_to_install(versions: Mapping[str, str]) -> str:
    """The remedy for a model that other versions of the libraries cannot run."""
    changed = {
        name: version
        for name, version in versions.items()
        if version not in (found.version for found in metadata.distributions(name=name))
    }
    pins = " ".join(f"{name}=={version}" for name, version in changed.items())
    return f"Install {pins}, or run the study again." if pins else _COPY_AGAIN


def _is_sklearn(name: str) -> bool:
    """A class that scikit-learn defines, and not just something that it imports."""
    if not name.startswith("sklearn."):
        return False
    found = pkgutil.resolve_name(name)
    return isinstance(found, type) and found.__module__.startswith("sklearn.")


def _damaged(path: Path, error: Exception, remedy: str = _COPY_AGAIN) -> DataError:
    return DataError(f"This is not a readable prescreen model ({error}).", remedy, place=path)
