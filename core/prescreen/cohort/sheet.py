"""A loaded table under the spec's `columns`: names resolved, and columns read on demand."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen import limits
from prescreen.cohort.cells import BLANKS, Rules
from prescreen.cohort.column import Column, shown
from prescreen.cohort.reading import read_column
from prescreen.cohort.visits import Visits
from prescreen.data import Data, Entry
from prescreen.errors import DataError, Problems, listing
from prescreen.questions import match
from prescreen.spec.columns import Columns

SINGLE_ROLES = ("id", "time", "weight", "stratum", "cluster")
_LISTS = ("include", "exclude", "restore", "allow", "subgroups", "replicate_weights", "carry")
_RULES = {"types": "type", "labels": "label"} | {
    key: key for key in ("missing", "recode", "order", "valid")
}


class Sheet:
    """The spec's names must match something if `strict`; the dataset's defaults need not."""

    def __init__(
        self, data: Data, spec: Columns, problems: Problems, *, strict: bool = True
    ) -> None:
        self.data = data
        self.names = _headers(data)
        self._places = {name: place for place, name in enumerate(self.names)}
        self._codebook = {shown(name): entry for name, entry in data.codebook.items()}
        self._read: dict[str, Column] = {}
        self._filled: dict[str, Column] = {}
        self.domains: dict[str, list[str]] = {}
        self.roles: dict[str, str] = {}
        self.lists: dict[str, list[str]] = {role: [] for role in _LISTS}
        self.rules = dict.fromkeys(self.names, Rules())
        for name in self.names:
            if domain := self.entry(name).domain:
                self.domains.setdefault(domain, []).append(name)
        defaults = Columns.model_validate(data.columns)
        self.replicate_scale = spec.replicate_scale or defaults.replicate_scale
        self._take(defaults, problems, strict=False)
        self.default_excluded, self.lists["exclude"] = self.lists["exclude"], []
        self._take(spec, problems, strict=strict)
        if strict and spec.carry and not {"id", "time"} <= set(self.roles):
            problems.add(
                "Facts are carried to the same person's later visits.",
                "Name both columns, as in `columns: {id: patient, time: date}`.",
                key=("columns", "carry"),
            )

    def __len__(self) -> int:
        return len(self.data.table)

    def __getitem__(self, name: str) -> Column:
        if name not in self._filled:
            self._filled[name] = self._carried(self._recorded(name))
        return self._filled[name]

    @cached_property
    def people(self) -> NDArray[np.intp]:
        """A number for each row's person. A row with no id is a person of its own."""
        own = np.arange(len(self))
        if "id" not in self.roles:
            return own
        ids = self[self.roles["id"]].values
        # Numbered as they first appear, so that how ids are spelled moves no split.
        return np.asarray(pd.factorize(np.where(np.isnan(ids), -1 - own, ids))[0])

    @cached_property
    def visits(self) -> Visits | None:
        if not {"id", "time"} <= set(self.roles):
            return None
        return Visits.of(self._recorded(self.roles["id"]), self._recorded(self.roles["time"]))

    def _carried(self, column: Column) -> Column:
        if column.name not in self.lists["carry"] or self.visits is None:
            return column
        return replace(column, values=self.visits.carried(column.values))

    def _recorded(self, name: str) -> Column:
        if name not in self._read:
            rules = self.rules[name]
            if name == self.roles.get("id"):
                rules = replace(rules, type="text", missing=[*rules.missing, *BLANKS])
            self._read[name] = read_column(name, self.cells(name), self.entry(name), rules)
        return self._read[name]

    def as_answers(self, name: str) -> Column:
        """The column with each distinct cell as an answer of its own, whatever its type."""
        rules = replace(self.rules[name], type="category", valid=None)
        column = read_column(name, self.cells(name), self.entry(name), rules)
        if self.rules[name].valid is not None:
            invalid = np.isnan(self._recorded(name).values)
            column = replace(column, values=np.where(invalid, np.nan, column.values))
        return self._carried(column)

    def as_numbers(self, name: str) -> Column:
        rules = replace(self.rules[name], type="number")
        return self._carried(read_column(name, self.cells(name), self.entry(name), rules))

    def cells(self, name: str) -> pd.Series:
        return self.data.table.iloc[:, self._places[name]]

    def entry(self, name: str) -> Entry:
        entry = self._codebook.get(name, Entry())
        kind = self.cells(name).dtype
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered and not entry.answers:
            return replace(entry, type="ordinal", answers={a: shown(a) for a in kind.categories})
        return entry

    def match(self, patterns: Iterable[str], *, strict: bool = True) -> list[str]:
        return match(patterns, self.names, self.domains, strict=strict)

    def one(self, pattern: str) -> str:
        names = self.match([pattern])
        if len(names) > 1:
            raise DataError(f"{pattern!r} matches {listing(names)}.", "Name one column.")
        return names[0]

    def place(self, row: int) -> str:
        """Where to find a row in the user's file."""
        if self.data.first_line is None:
            return f"{self.data.source or 'the data'}, row {row + 1}"
        return f"{self.data.source}, line {self.data.table.index[row] + self.data.first_line}"

    def _take(self, columns: Columns, problems: Problems, *, strict: bool) -> None:
        def each(patterns: list[str], *key: str) -> list[str]:
            found = []
            for pattern in patterns:
                with problems.at("columns", *key):
                    found += self.match([pattern], strict=strict)
            return found

        for domain, patterns in columns.domains.items():
            members = each(patterns, "domains", domain)
            self.domains[domain] = list(dict.fromkeys([*self.domains.get(domain, []), *members]))
        for role in SINGLE_ROLES:
            pattern = getattr(columns, role)
            if pattern is not None and each([pattern], role):
                with problems.at("columns", role):
                    self.roles[role] = self.one(pattern)
        for role, names in self.lists.items():
            self.lists[role] = list(dict.fromkeys([*names, *each(getattr(columns, role), role)]))
        for key, rule in _RULES.items():
            for pattern, value in getattr(columns, key).items():
                self._add_rule(each([pattern], key, pattern), rule, value)

    def _add_rule(self, names: list[str], rule: str, value: Any) -> None:
        # A glob of refusal codes is not meant for patient 99, or for a weight of 7.
        spared = {*self.roles.values(), *self.lists["replicate_weights"]} if names[1:] else set()
        for name in set(names) - spared:
            own: Any = [*self.rules[name].missing, *value] if rule == "missing" else value
            self.rules[name] = replace(self.rules[name], **{rule: own})


def _headers(data: Data) -> list[str]:
    limits.check_table(len(data.table), len(data.table.columns), place=data.source)
    names = [shown(name) or f"column {place + 1}" for place, name in enumerate(data.table.columns)]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(
            f"Two columns are named {listing(twice)}.", "Rename one.", place=data.source
        )
    if data.table.empty:
        raise DataError("The table has no rows.", "Check the file.", place=data.source)
    return names
