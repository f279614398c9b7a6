"""Synthetic cohorts of many shapes, for the tests and benchmarks that count false alarms."""

import numpy as np
import pandas as pd
from scipy.special import expit

SHAPES = ("narrow", "wide", "sorted", "skips", "coded skips", "places", "counts", "dropouts")


def graded(rng, trait, count, steps=5):
    """Answers from 0 that rise with a trait, each by its own amount."""
    loose = rng.uniform(0, 1.2, count) * trait[:, None] + rng.normal(size=(len(trait), count))
    return np.digitize(loose - rng.uniform(0, 1, count), np.linspace(-1.2, 1.2, steps - 1))


def sound_cohort(seed):
    """One row a person, no leak and no refusal code. The outcome is `case`."""
    rng, shape = np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]
    rows = int(rng.choice([40, 80, 200] if shape == "wide" else [100, 300, 1000, 3000]))
    count = {"narrow": rng.integers(1, 4), "wide": rng.choice([100, 400, 1500])}.get(shape, 10)
    trait = rng.normal(size=rows)
    frame = pd.DataFrame(graded(rng, trait, count, rng.integers(2, 8))).add_prefix("q")
    frame["age"], frame["sex"] = rng.integers(18, 91, rows), rng.choice(["F", "M"], rows)
    risk = expit(rng.uniform(0, 2) * trait - rng.uniform(0.3, 2))
    frame["case"] = (rng.random(rows) < risk) | (np.arange(rows) < 6)
    return _SHAPERS.get(shape, lambda frame, *_: frame)(frame, rng, trait).astype({"case": int})


def _sorted(frame, rng, trait):
    frame["region"], frame["pulse"] = (
        rng.choice(list("abcd"), len(frame)),
        _bell(rng, 80, 12, frame),
    )
    frame["cholesterol"], frame["reason"] = _bell(rng, 200, 40, frame), _skewed(rng, 60, frame)
    keys = rng.choice(["age", "region", "sex", "pulse", "cholesterol", "case"], 2, replace=False)
    return frame.sort_values(list(keys), ignore_index=True)


def _skips(frame, rng, trait, unasked=np.nan):
    for gate in range(3):
        asked = rng.random(len(frame)) < expit(rng.uniform(-1, 1) * trait - rng.uniform(-1, 2))
        frame[f"gate{gate}"] = np.where(asked, "Yes", "No")
        for n, answers in enumerate(graded(rng, trait, rng.integers(1, 8), 4).T):
            frame[f"gate{gate}_{n}"] = np.where(asked, answers + 1, unasked)
    return frame


def _places(frame, rng, trait):
    country = _skewed(rng, int(rng.choice([25, 60])), frame)
    frame["origin"], frame["iso"] = [f"Land {chr(65 + c % 26)}{c}x" for c in country], country + 300
    frame["tongue"] = np.array(list("uvwxyz"))[country * 7 % 6]
    frame["main"] = [f"F{code}" for code in rng.integers(10, 50, len(frame))]
    return frame


def _counts(frame, rng, trait):
    rows = len(frame)
    frame["visits"] = rng.poisson(np.exp(0.4 * trait + rng.uniform(-1, 1)))
    frame["drinks"] = rng.negative_binomial(1, rng.uniform(0.05, 0.4), rows)
    frame["spent"] = rng.lognormal(rng.uniform(1, 4), 1, rows).round()
    frame["active_days"] = rng.choice([0, 1, 2, 3, 4, 5, 7], rows)
    frame["shift"] = rng.normal(rng.uniform(0, 3), rng.uniform(1, 4), rows).round()
    return frame


def _dropouts(frame, rng, trait):
    last = rng.integers(1, 25, (len(frame), 1))
    asked = frame.filter(like="q")
    return frame.assign(**asked.where(np.arange(asked.shape[1]) < last))


def _bell(rng, mean, spread, frame):
    return rng.normal(mean, spread, len(frame)).round()


def _skewed(rng, count, frame):
    shares = 1 / np.arange(1, count + 1)
    return rng.choice(count, len(frame), p=shares / shares.sum())


_SHAPERS = {
    "sorted": _sorted,
    "skips": _skips,
    "coded skips": lambda *given: _skips(*given, unasked=0),
    "places": _places,
    "counts": _counts,
    "dropouts": _dropouts,
}


def entered_twice(seed, rows=400):
    """No signal, and a fifth of the people entered again: exactly, or a year older with a slip."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(10, 31))
    frame = pd.DataFrame(graded(rng, rng.normal(size=rows), count)).add_prefix("q")
    frame["age"], frame["case"] = rng.integers(18, 80, rows), rng.binomial(1, 0.3, rows)
    again = frame[: rows // 5].copy()
    if seed % 2:
        again["age"] += 1
        for row in again.index[::2]:
            again.iloc[row, rng.integers(count)] = rng.integers(5)
    return pd.concat([frame, again]).sample(frac=1, random_state=seed, ignore_index=True)


def wide_cohort(seed, rows):
    """200 questions, of which five say a little about `case`."""
    rng = np.random.default_rng(seed)
    answers = rng.normal(size=(rows, 200))
    case = 0.35 * answers[:, :5].sum(axis=1) + rng.logistic(size=rows) > 1.6
    return pd.DataFrame(answers).add_prefix("q").assign(case=case.astype(int))
