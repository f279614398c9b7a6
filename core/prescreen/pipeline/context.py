"""What a component may ask of the run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from prescreen.components import Component, Kind
from prescreen.hashing import key_of, seed_of
from prescreen.metrics.measure import Metric
from prescreen.registry import Registry
from prescreen.spec.metric_ref import MetricRef
from prescreen.spec.refs import REFS, Ref, components_in, validate
from prescreen.spec.stages import ModelSpec
from prescreen.store import Store

if TYPE_CHECKING:
    from prescreen.pipeline.fitted import Fitted
    from prescreen.pipeline.rows import Rows

T = TypeVar("T")


def _silent(done: float, total: float, what: str = "") -> None:
    """Report how far a long computation has come, such as `progress(40, 1000, "bootstrap")`."""


@dataclass(frozen=True)
class Context:
    """Belongs to one stage on one set of training rows."""

    registry: Registry
    store: Store
    seed: int = 0
    threads: int = 1
    sensitivity: float = 0.8
    """The study's `screening.sensitivity`."""
    progress: Callable[..., None] = _silent
    scope: str = ""
    code: str = ""
    min_people: int = 5
    """The study's `privacy.min_people`."""
    inner: bool = False
    """Whether this work serves an inner fold, where a costly selector may cut corners."""

    def on(self, rows: Rows, stage: str, component: Component | None = None) -> Context:
        """The context of a stage on these rows, with its own seed and its own cache."""
        # What a component cached is stale once its code, or that of one it names, has changed.
        code = self.code
        if component is not None:
            code = self.registry.fingerprint([component, *components_in(component, self.registry)])
        seed = seed_of(rows.seed, stage)
        scope = key_of(rows.key, seed, rows.preparation, rows.balancing, rows.inner_folds)
        return replace(
            self, seed=seed, scope=key_of(scope, self.sensitivity, self.inner), code=code
        )

    def metric(self, name: str | MetricRef) -> Metric:
        if isinstance(name, MetricRef):
            return Metric(name.use, self.sensitivity, name.weights)
        return Metric(name, self.sensitivity)

    def component(self, kind: Kind, spec: Any) -> Any:
        """Another component, written as in a spec."""
        ref = spec if isinstance(spec, Ref) else validate(REFS[kind], spec, self.registry)
        return ref.build(self.registry)

    def fit(self, spec: Any, rows: Rows) -> Fitted:
        """Fit a model, written like an entry of `models`, with its stages.

        It balances as `rows` do, unless it has a `balance` of its own.
        """
        from prescreen.pipeline.fit import fit

        written = spec.model_dump(exclude_unset=True) if isinstance(spec, Ref) else spec
        model = validate(ModelSpec, written, self.registry)
        return fit(
            model.model_copy(update={"balance": model.balance or rows.balancing}), rows, self
        )

    def cached(self, key: object, compute: Callable[[], T]) -> T:
        """Compute a storable value once for these rows, across models and workers.

        `key` names the work and holds every option that it depends on.
        """
        value: T = self.store.once(key_of(self.scope, self.code, key), compute)
        return value
