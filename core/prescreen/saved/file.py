"""A model's file: a skops archive, with one more member that says how to read data for it."""

from __future__ import annotations

import io
import json
import pkgutil
import sys
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

import numpy as np

from prescreen.archives import DAMAGE, check_zip
from prescreen.errors import DataError, PluginError, listing, remedy_for
from prescreen.pipeline.distribution import made_up
from prescreen.pipeline.fitted import Fitted
from prescreen.pipeline.state import fields_of, state_of
from prescreen.registry import Registry
from prescreen.saved import migrate
from prescreen.saved.manifest import Manifest
from prescreen.saved.trees import check_trees

FORMAT_VERSION = 2
MANIFEST = "prescreen.json"

_PROBES = 24
# Single precision differs this much between processors.
_SAME_RISK = 1e-5
_COPY_AGAIN = "Copy it again from a run's models/ folder."
_DAMAGE = (*DAMAGE, LookupError, ImportError, AttributeError, TypeError)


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


def serialise(fitted: Fitted, registry: Registry) -> bytes:
    """The model as plain data and its estimator, with made-up rows by which to check it.

    It is read back at once, so that no run saves what will not load.
    """
    probes = made_up(fitted.distributions, _PROBES, np.random.default_rng(0))
    contents = {"fitted": state_of(fitted), "probes": probes, "risks": fitted.risk(probes)}
    archive = bytes(_skops().dumps(contents, compression=zipfile.ZIP_DEFLATED, compresslevel=1))
    try:
        _checked(*_contents(_loaded(archive, registry)))
    except _DAMAGE as error:
        remedy = "Give the model a `portable` form, made of types that can be imported."
        raise PluginError(f"The saved model would not load ({error}).", remedy) from error
    return archive


def with_manifest(archive: bytes, manifest: Manifest) -> bytes:
    stream = io.BytesIO(archive)
    header = {"format_version": FORMAT_VERSION, **manifest.model_dump(mode="json", by_alias=True)}
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as members:
        members.writestr(MANIFEST, json.dumps(header))
    return stream.getvalue()


def read_manifest(path: Path) -> Manifest:
    with _reading(path):
        header = _header(path)
        return migrate.manifest_of(header) if header["format_version"] == 1 else Manifest(**header)


def read_fitted(path: Path, registry: Registry) -> Fitted:
    """Runs no code from the file, and builds only the types that are trusted."""
    with _reading(path):
        header, archive = _header(path), path.read_bytes()
    with _reading(path, header["versions"]):
        if header["format_version"] == 1:
            return _checked(*migrate.contents_of(_loaded(_migrated(archive), registry), header))
        return _checked(*_contents(_loaded(archive, registry)))


def _header(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        check_zip(file, place=path)
    with zipfile.ZipFile(path) as members:
        header: dict[str, Any] = json.loads(members.read(MANIFEST))
    if (version := header["format_version"]) > FORMAT_VERSION:
        raise DataError(
            f"This model has format {version}, from a newer prescreen.", "Upgrade.", place=path
        )
    return header


def _migrated(archive: bytes) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, migrate.schema_of(content) if name == "schema.json" else content)
    return stream.getvalue()


def _loaded(archive: bytes, registry: Registry) -> Any:
    declared = {name for e in registry.entries for name in getattr(e.cls, "trusted_types", ())}
    declared.add(f"{Fitted.__module__}.{Fitted.__name__}")
    needed = _skops().get_untrusted_types(data=archive)
    foreign = [name for name in needed if name not in declared and not _is_sklearn(name)]
    if foreign and all(name.startswith("sklearn.") for name in foreign):
        raise ImportError(f"this scikit-learn has no class {foreign[0]}")
    if foreign:
        raise PluginError(
            f"The model holds types that no installed plugin declares: {listing(foreign)}.",
            "Install the plugin that made it, which must list them in `trusted_types`.",
        )
    with warnings.catch_warnings(action="ignore"):
        # scikit-learn warns of any other version; the probe rows tell whether it matters.
        return _skops().loads(archive, trusted=needed)


def _contents(saved: Mapping[str, Any]) -> tuple[Fitted, Any, Any]:
    return Fitted(**fields_of(saved["fitted"])), saved["probes"], saved["risks"]


def _checked(fitted: Fitted, probes: Any, risks: Any) -> Fitted:
    check_trees(fitted.estimator, len(fitted.preparer.features))
    try:
        same = np.allclose(fitted.risk(probes), risks, rtol=0, atol=_SAME_RISK)
    except Exception as error:
        # Another version's estimator can fail in any way.
        raise ValueError(f"it fails on its own test rows: {error}") from error
    if not same:
        raise ValueError("it no longer gives the risks that it did")
    return fitted


@contextmanager
def _reading(path: Path, versions: Mapping[str, str] | None = None) -> Iterator[None]:
    try:
        yield
    except PluginError as error:
        raise PluginError(error.problems[0].cause, error.problems[0].remedy, place=path) from None
    except _DAMAGE as error:
        remedy = remedy_for(error) or _to_install(versions or {})
        cause = f"This is not a readable prescreen model ({' '.join(str(error).split())[:300]})."
        raise DataError(cause, remedy, place=path) from None


def _to_install(versions: Mapping[str, str]) -> str:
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
