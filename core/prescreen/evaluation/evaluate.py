"""Every estimate of a study: by line, subgroup and weighting."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prescreen.cohort.cohort import Cohort, Sample
from prescreen.evaluation.estimates import Estimate, estimates
from prescreen.evaluation.held import Held, Line
from prescreen.evaluation.prevalence import prevalence
from prescreen.evaluation.resampling import Resampling, of_design, of_people
from prescreen.hashing import seed_of
from prescreen.metrics.measure import measure
from prescreen.runner.task import CLEAN, HONEST
from prescreen.spec.study import Study
from prescreen.splits import people_by_class

EVERYONE = "all"
PLAIN, SURVEY = "none", "survey"

Cell = tuple[Line, str, str]


def subgroups_of(sample: Sample, least: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    for column in sample.subgroups:
        for value in np.unique(column.values[np.isfinite(column.values)]):
            members = column.values == value
            if len(np.unique(sample.people[members])) >= least:
                yield f"{column.name}={column.text(value)}", members


@dataclass
class Evaluation:
    study: Study
    cohorts: Mapping[str, Cohort]
    held: Mapping[Line, Held]
    _resamplings: dict[tuple[int, str], Resampling] = field(default_factory=dict)

    def sample(self, outcome: str, split: str) -> Sample:
        cohort = self.cohorts[outcome]
        return cohort.external if split == "external" and cohort.external else cohort.sample

    def __getitem__(self, line: Line) -> Mapping[str, Estimate]:
        return self.cells[line, EVERYONE, PLAIN]

    @cached_property
    def cells(self) -> dict[Cell, dict[str, Estimate]]:
        return {cell: found for line in self.held for cell, found in self._cells(line)}

    def _resampling(self, outcome: str, sample: Sample, weighting: str) -> Resampling:
        """One for all models of a sample, so that their differences are paired."""
        if (key := (id(sample), weighting)) not in self._resamplings:
            seed, design = seed_of(self.study.seed, outcome), sample.design
            survey = design is not None and weighting == SURVEY
            found = of_design(design, seed) if design and survey else of_people(sample.people, seed)
            self._resamplings[key] = found
        return self._resamplings[key]

    def _cells(self, line: Line) -> Iterator[tuple[Cell, dict[str, Estimate]]]:
        held, sample = self.held[line], self.sample(line.outcome, line.split)
        sensitivity, folds = self.study.screening.sensitivity, int(held.scored.fold.max()) + 1
        if held.made_up:
            # Each repeat holds the same number of rows, and only that number matters to the error.
            rows = np.arange(len(held.scored)) % np.count_nonzero(held.scored.repeat == 0)
            own = of_people(rows, seed_of(self.study.seed, line.outcome))
            scored = own.weighed(held.scored, np.arange(len(rows)))
            yield (line, EVERYONE, PLAIN), estimates(scored, own, sensitivity, folds)
            return
        groups = {EVERYONE: np.ones(len(sample), dtype=bool)}
        if (line.protocol, line.condition) == (HONEST, CLEAN):
            groups |= dict(subgroups_of(sample, self.study.privacy.min_people))
        for weighting in (PLAIN, SURVEY) if sample.design else (PLAIN,):
            resampling = self._resampling(line.outcome, sample, weighting)
            scored = resampling.weighed(held.scored, held.places)
            for name, members in groups.items():
                if len(part := scored[members[held.places]]):
                    yield (line, name, weighting), estimates(part, resampling, sensitivity, folds)

    def prevalence(self, outcome: str, sample: Sample, weighting: str) -> Estimate:
        design = sample.design if weighting == SURVEY else None
        return prevalence(sample, self._resampling(outcome, sample, weighting), design)

    def _too_few(self, sample: Sample, places: NDArray[np.intp]) -> bool:
        """Whether figures of these rows would be those of a few cases, or a few non-cases."""
        counts = people_by_class(sample.truth[places], sample.people[places])
        return any(0 < count < self.study.privacy.min_people for count in counts)

    @cached_property
    def _small_groups(self) -> dict[tuple[str, str], set[str]]:
        found = {}
        for line, held in self.held.items():
            if line[3:] == (HONEST, CLEAN) and (line.outcome, line.split) not in found:
                sample = self.sample(line.outcome, line.split)
                found[line.outcome, line.split] = {
                    name
                    for name, members in subgroups_of(sample, 1)
                    if self._too_few(sample, held.places[members[held.places]])
                }
        return found

    def _is_shown(self, line: Line, subgroup: str, metric: str) -> bool:
        """The other groups' prevalences would give a small one's cases."""
        small = self._small_groups[line.outcome, line.split] if subgroup != EVERYONE else set()
        beside = any(name.partition("=")[0] == subgroup.partition("=")[0] for name in small)
        return subgroup not in small and not (beside and metric == "prevalence")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        rows = [
            (*line, subgroup, weighting, name, *estimate.interval)
            for (line, subgroup, weighting), found in self.cells.items()
            for name, estimate in found.items()
            if self._is_shown(line, subgroup, name)
        ]
        columns = [*Line._fields, "subgroup", "weighting", "metric", "value", "low", "high"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def folds(self) -> pd.DataFrame:
        rows = []
        for line, held in self.held.items():
            for (repeat, fold), seconds in held.seconds.items():
                own = (held.scored.repeat == repeat) & (held.scored.fold == fold)
                part, sample = held.scored[own], self.sample(line.outcome, line.split)
                hidden = part.at_site.any() and self._too_few(sample, held.places[own])
                found = measure(part, self.study.screening.sensitivity)
                values = {name: np.nan if hidden else value[0] for name, value in found.items()}
                rows += [
                    (*line, repeat, fold, *pair)
                    for pair in (values | {"fit_seconds": seconds}).items()
                ]
        return pd.DataFrame(rows, columns=[*Line._fields, "repeat", "fold", "metric", "value"])

    def predictions(self) -> pd.DataFrame:
        columns = [*Line._fields, "repeat", "fold", "row", "truth", "risk", "flagged"]
        frames = []
        for line, held in self.held.items():
            scored, rows = held.scored, self.sample(line.outcome, line.split).rows
            row = held.places if held.made_up else rows[held.places]
            values = (scored.repeat, scored.fold, row, scored.truth.astype(np.int8), scored.risk)
            frames.append(
                pd.DataFrame(dict(zip(columns, (*line, *values, scored.flagged), strict=True)))
            )
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)
