"""Honest model comparisons for depression and anxiety prescreening."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prescreen import archives, limits
from prescreen.components import (
    Attributions,
    Dataset,
    Explainer,
    Model,
    Noise,
    Selection,
    Selector,
)
from prescreen.data import Data, Entry, Request
from prescreen.errors import DataError, InputError, PluginError, PrescreenError, RunError, SpecError
from prescreen.exhibits import Attachment, Exhibit, Figure, Note, Results, Statistic, Table
from prescreen.hooks import hookimpl
from prescreen.pipeline.subsets.selector import SubsetSelector
from prescreen.questions import Question
from prescreen.spec.metric_ref import MetricRef
from prescreen.spec.refs import ExplainerRef, ModelRef, NoiseRef, SelectorRef
from prescreen.spec.stages import ModelSpec

if TYPE_CHECKING:
    from prescreen.api import run
    from prescreen.clinic.interviews import InterviewList, rank
    from prescreen.explaining.digest import Digest
    from prescreen.explaining.parts import Parts
    from prescreen.explaining.subjects import Subjects
    from prescreen.jit import compiled
    from prescreen.pipeline.context import Context
    from prescreen.pipeline.fitted import Fitted
    from prescreen.pipeline.rows import Rows
    from prescreen.pipeline.subsets.criterion import Criterion
    from prescreen.privacy import people_by_group
    from prescreen.results.run import Run, load_run
    from prescreen.saved.model import SavedModel, load_model

__all__ = [
    "Attachment",
    "Attributions",
    "Context",
    "Criterion",
    "Data",
    "DataError",
    "Dataset",
    "Digest",
    "Entry",
    "Exhibit",
    "Explainer",
    "ExplainerRef",
    "Figure",
    "Fitted",
    "InputError",
    "InterviewList",
    "MetricRef",
    "Model",
    "ModelRef",
    "ModelSpec",
    "Noise",
    "NoiseRef",
    "Note",
    "Parts",
    "PluginError",
    "PrescreenError",
    "Question",
    "Request",
    "Results",
    "Rows",
    "Run",
    "RunError",
    "SavedModel",
    "Selection",
    "Selector",
    "SelectorRef",
    "SpecError",
    "Statistic",
    "Subjects",
    "SubsetSelector",
    "Table",
    "archives",
    "compiled",
    "hookimpl",
    "limits",
    "load_model",
    "load_run",
    "people_by_group",
    "rank",
    "run",
]

# These bring numpy and pandas, which listing plugins and reading a spec can do without.
_DEFERRED = {
    "run": "api",
    "compiled": "jit",
    "people_by_group": "privacy",
    "rank": "clinic.interviews",
    "InterviewList": "clinic.interviews",
    "Digest": "explaining.digest",
    "Parts": "explaining.parts",
    "Subjects": "explaining.subjects",
    "Context": "pipeline.context",
    "Criterion": "pipeline.subsets.criterion",
    "Fitted": "pipeline.fitted",
    "Rows": "pipeline.rows",
    "Run": "results.run",
    "load_run": "results.run",
    "SavedModel": "saved.model",
    "load_model": "saved.model",
}


def __getattr__(name: str) -> Any:
    if name not in _DEFERRED:
        raise AttributeError(f"module 'prescreen' has no attribute {name!r}")
    return getattr(import_module(f"prescreen.{_DEFERRED[name]}"), name)
