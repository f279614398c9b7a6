"""Turns one variable's cells into a column that a model can use, with its codebook entry."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prescreen import DataError, Entry
from prescreen_nhanes.page import AGAIN, Variable
from prescreen_nhanes.scales import is_graded

_BLANK = ("", ".", "NA")
_CLOCK = r"(\d\d?):(\d\d)"


@dataclass(frozen=True)
class Column:
    """Cells indexed by SEQN, and what they mean."""

    cells: pd.Series
    entry: Entry


def decode(cells: pd.Series, variable: Variable, place: object) -> Column:
    entry = Entry(label=variable.label, missing=variable.refusals)
    if variable.is_text:
        return _text(cells, entry, variable.letters)
    cells = numbers(cells, place)
    # CDC lists a quantity's values one by one when there are few: `3` is "3", `7` is "7 or more".
    if variable.span or all(re.match(rf"{c}(?![\d.,])", a) for c, a in variable.answers.items()):
        special = _off_scale(variable)
        return Column(cells.replace(special) if special else cells, replace(entry, type="number"))
    graded = is_graded(list(variable.answers.values()))
    entry = replace(entry, answers=dict(variable.answers.items()))
    return Column(cells, replace(entry, type="ordinal" if graded else "category"))


def numbers(cells: pd.Series, place: object) -> pd.Series:
    """The cells as floats. Each distinct text is read once."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    places, texts = pd.factorize(cells)
    try:
        values = [np.nan if str(text).strip() in _BLANK else float(text) for text in texts.tolist()]
    except ValueError as error:
        cause = f"The column {cells.name} should hold numbers ({error})."
        raise DataError(cause, AGAIN, place=place) from error
    return pd.Series(np.array([*values, np.nan])[places], index=cells.index)


def _off_scale(variable: Variable) -> dict[float, float]:
    """The quantity behind each code that is not one, such as 666 for "Less than 1 year"."""
    low, high = variable.span or (-np.inf, np.inf)
    special = {}
    for code, answer in variable.answers.items():
        answer = answer.lower().replace(",", "")
        named = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", answer)]
        if code == 0:
            if low > 0 and variable.label.startswith("Age") and not named:
                special[code] = np.nan  # "Never smoked" is no age
        elif not any(abs(number - code) <= 1 for number in named) and (
            re.fullmatch(r"(\d)\1+", str(code)) or not low - 1 <= code <= high + 1
        ):
            special[code] = _quantity(answer)
    return special


def _quantity(answer: str) -> float:
    if answer.startswith("less than"):
        return 0
    if above := re.match(r"more than \$?(\d+)", answer):
        return float(above[1]) + 1
    from_ = re.match(r"\$?(\d++).* (or|and) (more|over|older)", answer)
    return float(from_[1]) if from_ else np.nan


def _text(cells: pd.Series, entry: Entry, letters: Mapping[str, str]) -> Column:
    """Letter codes are answers, and clock times become hours. Other text stays text."""
    texts = cells.astype("str").str.strip()
    texts = texts.mask(texts.isin(_BLANK))
    if letters:
        return Column(texts, replace(entry, type="category", answers=dict(letters.items())))
    if not texts.str.fullmatch(_CLOCK).any():
        return Column(texts, replace(entry, type="text"))
    clock = texts.str.extract(_CLOCK).astype(float)
    hours = clock[0] + clock[1] / 60
    # Bedtimes straddle midnight, so they are counted from noon.
    since, shift = ("noon", 12) if "sleep time" in entry.label.lower() else ("midnight", 0)
    label = f"{entry.label} (hours after {since})"
    return Column((hours + shift) % 24, replace(entry, label=label, type="number"))


def tick_boxes(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Each box of a "tick all that apply" question (HIQ031A, HIQ031B, ...) as No or Yes.

    CDC leaves an unticked box blank. It means No for whoever ticked another box.
    """
    questions = defaultdict(list)
    for name, column in columns.items():
        if len(column.entry.answers) == 1 and (box := re.fullmatch(r"(\D+\d+)[A-Z]{1,2}", name)):
            questions[box[1]].append(name)
    filled = {}
    for boxes in (names for names in questions.values() if len(names) > 1):
        ticks = {name: next(iter(columns[name].entry.answers)) for name in boxes}
        answered = np.any([columns[n].cells.to_numpy() == tick for n, tick in ticks.items()], 0)
        for name, tick in ticks.items():
            cells, entry = columns[name].cells, columns[name].entry
            entry = replace(entry, answers={0: "No", tick: "Yes"})
            filled[name] = Column(cells.mask(answered & cells.isna(), 0), entry)
    return filled
