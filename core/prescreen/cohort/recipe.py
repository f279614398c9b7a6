"""How a table becomes a model's answers, as plain data that a saved model holds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from prescreen.cohort.align import aligned, same_columns
from prescreen.cohort.cells import Rules
from prescreen.cohort.inference import labelled_refusals
from prescreen.cohort.sheet import Sheet
from prescreen.errors import DataError, Problems, listing
from prescreen.plugin.data import Data, Entry
from prescreen.plugin.questions import OTHER, Question, shown
from prescreen.spec.columns import Columns
from prescreen.spec.fields import Answer


class Record(BaseModel):
    """Frozen plain data that is written to JSON and read back."""

    model_config = ConfigDict(frozen=True, protected_namespaces=(), ser_json_inf_nan="constants")


class ColumnRecipe(Record):
    """How one column's cells are read."""

    answers: dict[str, str] = {}
    """The label of each code, for a file that has none."""
    missing: list[str] = []
    recode: dict[str, Answer | None] = {}
    hidden: dict[str, Answer | None] = {}
    """As `recode`, for rare answers, which are named by a digest."""
    valid: tuple[float | None, float | None] | None = None
    exact: list[str] = []
    codes: list[float | str] = []
    """The study's own code for each of the question's levels."""
    blank: int | None = None
    """The level that a blank is, where the study's file wrote NA for each."""
    wording: list[str] = []
    """Each level as a form offers it."""

    @classmethod
    def of(cls, sheet: Sheet, name: str) -> ColumnRecipe:
        """How a study read the column, rare answers and all."""
        rules = sheet.reading(name).rules
        recode: dict[str, Any] = {shown(old): new for old, new in rules.recode.items()}
        return cls(
            missing=[shown(code) for code in rules.missing],
            recode=recode,
            valid=rules.valid,
            exact=sorted(rules.exact),
            codes=list(sheet[name].codes),
        )

    def coded(
        self, question: Question, sheet: Sheet, header: str
    ) -> tuple[NDArray[np.float64], list[str]]:
        """Another table's column in the question's coding, and the answers that it does not know.

        A sheet that infers keeps what its own cells show, beside these rules.
        """
        rules = self.rules(question)
        if sheet.infers:
            own = sheet.rules[header]
            missing, recode = [*own.missing, *rules.missing], {**rules.recode, **own.recode}
            rules = replace(own, missing=missing, recode=recode)
        sheet.reread(header, rules)
        return aligned(question, tuple(self.codes), sheet, header)

    def rules(self, question: Question) -> Rules:
        kind: Any = "number" if question.is_number else "category"
        recode: dict[object, object] = dict(self.recode.items())
        return Rules(
            "", kind, self.missing, recode, (), self.valid, frozenset(self.exact), self.hidden
        )


@dataclass(frozen=True)
class Answers:
    """People's answers in a model's coding, and what was odd about them."""

    sheet: Sheet
    codes: NDArray[np.float64]
    """A row for each of the table's, and a column for each question."""
    given: NDArray[np.bool_]
    """Which of them hold an answer. NA is none, even where the model knows it as one."""
    notes: list[str]


class Recipe(Record):
    """A study's way to read its questions: names, labels, missing codes, recodes and ranges."""

    dataset: dict[str, Any] | None = None
    """The study's dataset without its files, if it reads any."""
    roles: dict[str, Any] = {}
    """The study's `id`, `time` and `carry`."""
    where: dict[str, Any] = {}
    columns: dict[str, ColumnRecipe] = {}

    def sheet(self, data: Data) -> Sheet:
        """The table under the study's roles, which outrank the file's."""
        own = {role: data.columns[role] for role in ("id", "time") if role in data.columns}
        roles = Columns.model_validate(self.roles)
        return Sheet(replace(data, columns=own), roles, Problems(), strict=False, infers=False)

    def read(self, data: Data, questions: Sequence[Question]) -> Answers:
        """Unseen answers and impossible values count as missing."""
        headers = self._headers(data, [question.name for question in questions])
        sheet = self.sheet(self._labelled(data, headers))
        codes, notes = np.empty((len(sheet), len(questions)), order="F"), list(data.notes)
        if self.roles.get("carry") and sheet.visits is None:
            notes.append(
                "Without the study's id and time columns, no fact is carried to later visits."
            )
        for place, question in enumerate(questions):
            codes[:, place] = self._coded(question, sheet, headers[question.name], notes)
        blanks = np.array([self.columns[question.name].blank for question in questions], float)
        return Answers(sheet, codes, np.isfinite(codes) & (codes != blanks), notes)

    def _headers(self, data: Data, names: list[str]) -> dict[str, str]:
        headers = same_columns(names, self.sheet(data))
        if absent := [name for name in names if name not in headers]:
            raise DataError(
                f"The model needs {listing(absent, 30)}, which the data lacks.",
                "Add these columns, even if some cells stay empty.",
                place=data.source,
            )
        return headers

    def _labelled(self, data: Data, headers: Mapping[str, str]) -> Data:
        codebook = {shown(name): entry for name, entry in data.codebook.items()}
        for name, header in headers.items():
            entry, own = codebook.get(header, Entry()), self.columns[name]
            # Among answers, a refusal that the study did not know is an unseen one.
            missing = [*entry.missing, *([] if own.codes else labelled_refusals(entry))]
            codebook[header] = Entry(
                answers=entry.answers or dict(own.answers.items()), missing=missing
            )
        return replace(data, codebook=codebook)

    def _coded(
        self, question: Question, sheet: Sheet, header: str, notes: list[str]
    ) -> NDArray[np.float64]:
        own = self.columns[question.name]
        codes, unseen = own.coded(question, sheet, header)
        blank = np.isnan(sheet[header].values)
        notes += sheet[header].notes
        if unseen and not question.is_number:
            pooled = question.levels[-1:] == (OTHER,)
            rows = np.isin(
                sheet[header].values, np.array([*map(sheet[header].find, unseen)], float)
            )
            notes.append(
                f"{header!r} has answers that the study rarely or never saw "
                f"({listing(unseen, 3)}), "
                f"counted as {'other answers' if pooled else 'missing'}. Rows: {rows.sum():,}."
            )
            codes[rows] = len(question.levels) - 1 if pooled else np.nan
        if own.blank is not None:
            codes[blank] = own.blank
        return codes
