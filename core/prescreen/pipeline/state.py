"""A fitted model as plain data and back. The keys written here are part of the saved format."""

from __future__ import annotations

from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from prescreen.pipeline.distribution import Distribution
from prescreen.pipeline.em import Normal
from prescreen.pipeline.pooling import Pool
from prescreen.pipeline.prepare import Encoder, Feature, Preparer
from prescreen.questions import Question

if TYPE_CHECKING:
    from prescreen.pipeline.fitted import Fitted


def state_of(fitted: Fitted) -> dict[str, Any]:
    """Lists, dicts and arrays, and the estimator in the form in which it is saved."""
    preparer = fitted.preparer
    encoders = [vars(e) | {"features": [list(f) for f in e.features]} for e in preparer.encoders]
    return {
        "questions": [asdict(question) for question in fitted.questions],
        "encoders": encoders,
        "dtype": preparer.dtype,
        "normal": preparer.normal and vars(preparer.normal),
        "estimator": fitted.portable(fitted.estimator) if fitted.portable else fitted.estimator,
        "calibration": fitted.calibration,
        "threshold": fitted.threshold,
        "pools": [vars(pool) for pool in fitted.pools],
        "distributions": [
            vars(own) | {"related": list(own.related.items())} for own in fitted.distributions
        ],
    }


def fields_of(state: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `Fitted`, from its state."""
    encoders = tuple(
        Encoder(**saved | {"features": tuple(Feature(*f) for f in saved["features"])})
        for saved in state["encoders"]
    )
    normal = Normal(**state["normal"]) if state.get("normal") else None
    distributions = [
        Distribution(**saved | {"related": dict(saved["related"])})
        for saved in state.get("distributions", ())
    ]
    return {name: state[name] for name in ("estimator", "calibration", "threshold")} | {
        "questions": tuple(Question(**question) for question in state["questions"]),
        "preparer": Preparer(encoders, state["dtype"], normal),
        "pools": tuple(Pool(**saved) for saved in state.get("pools", ())),
        "describe": partial(tuple, distributions),
    }


def without_rare_answers(fitted: Fitted) -> Fitted:
    """The same model, for codes that count only the answers that are left after pooling."""
    questions, encoders = list(fitted.questions), list(fitted.preparer.encoders)
    pools, distributions = list(fitted.pools), list(fitted.distributions)
    for place, pool in enumerate(fitted.pools):
        if pool.slots is None:
            continue
        kept = np.unique(pool.slots[np.isfinite(pool.slots)]).astype(np.intp)
        question, slots, own = questions[place], encoders[place].slots, distributions[place]
        questions[place] = replace(question, levels=tuple(question.levels[n] for n in kept))
        if slots is not None:
            encoders[place] = replace(encoders[place], slots=slots[[*kept, -1]])
        pools[place] = Pool(fill=None if pool.fill is None else float(kept.searchsorted(pool.fill)))
        values = kept.searchsorted(own.values).astype(float)
        distributions[place] = replace(own, edges=values[:-1], values=values)
    return replace(
        fitted,
        questions=tuple(questions),
        preparer=replace(fitted.preparer, encoders=tuple(encoders)),
        pools=tuple(pools),
        describe=partial(tuple, distributions),
    )
