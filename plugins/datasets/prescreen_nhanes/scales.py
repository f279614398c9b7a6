"""Tells a graded question from its answers' wording. The scales are model-labelled."""

import re
from collections.abc import Sequence
from itertools import pairwise

# Each step is a pattern for how an answer begins.
_SCALES = (
    ("poor", "fair", "good", "very good", "excellent"),
    ("not at all", "several days", "more than half", "nearly every"),
    ("not at all", "only a little", "somewhat", "very", "greatly|extremely"),
    (
        "never",
        "rarely|seldom|hardly ever|less than half",
        "sometimes|occasionally|about half",
        "often|fairly often|frequently|usually|most of the time|not always",
        "very often|almost always",
        "always",
    ),
    ("never", "less than once a month|a few times a year", "monthly|a few times a month",
     "weekly|a few times a week", "daily|every day"),
    ("less than", "9-11", "high school", "some college", "college"),
    (r"\w+ full", r"\w+ marginal", r"\w+ low", r"\w+ very low"),
)  # fmt: skip


def is_graded(answers: Sequence[str]) -> bool:
    """Whether three or more answers rise, or fall, in the order given."""
    if len(answers) < 3:
        return False
    steps = ([_step(answer, scale) for answer in answers] for scale in _SCALES)
    return _rise([_amount(a) for a in answers]) or any(_rise(s) or _rise(s[::-1]) for s in steps)


def _step(answer: str, scale: Sequence[str]) -> float | None:
    return next((i for i, step in enumerate(scale) if re.match(step, answer.lower())), None)


def _amount(answer: str) -> float | None:
    """The amount at which a band such as `$5,000 to $9,999` starts."""
    if re.match(r"(none|never|no one|less than|under)\b", answer.lower()):
        return -1
    start = re.match(r"\$? ?(\d[\d,]*)", answer)
    return float(start[1].replace(",", "")) if start else None


def _rise(steps: Sequence[float | None]) -> bool:
    return all(a is not None and b is not None and a < b for a, b in pairwise(steps))
