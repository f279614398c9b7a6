"""What several test files need."""

from typer.testing import CliRunner

from prescreen import Data
from prescreen.cohort.build import build_cohorts
from prescreen.registry import Registry
from prescreen.spec.document import Document
from prescreen.spec.load import load_study


def study_of(spec, plugins=()):
    return load_study(Document({"data": "demo", "models": ["logistic"], **spec}), Registry(plugins))


def data_of(spec, frame=None):
    """All that is read for a spec: `.roles`, `.notes`, `.cohorts` and `.source.sheet`."""
    data = frame if frame is None or isinstance(frame, Data) else Data(frame)
    return build_cohorts(study_of(spec), Registry(), data)


def cohort_of(spec, frame=None):
    """The first outcome's cohort: `.sample.counts`, `.questions`, `.predictors`."""
    return next(iter(data_of(spec, frame).cohorts.values()))


def cli(*args):
    """Run a command in this process. The result has `.exit_code` and `.output`."""
    from prescreen.cli import app

    return CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)
