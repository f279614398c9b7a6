"""Assembles the page, and the files of its tables and figures."""

from __future__ import annotations

import base64
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

from prescreen.exhibits import Attachment, Exhibit, Figure, Note, Table
from prescreen.filenames import FileNames, slug
from prescreen.report.answer import answer
from prescreen.report.audit import audit_files, audit_section
from prescreen.report.cohort import cohort_section
from prescreen.report.columns import column_table
from prescreen.report.groups import groups_section
from prescreen.report.methods import methods_paragraph, validation_words
from prescreen.report.models import component_exhibits, stage_exhibits
from prescreen.report.noise import noise_section
from prescreen.report.performance import clinic_section, discrimination_section
from prescreen.report.plots import to_svg
from prescreen.report.ranking import ranking_section
from prescreen.report.short_forms import short_forms_section
from prescreen.report.shortcuts import shortcuts_section
from prescreen.report.tables import shown_columns
from prescreen.report.tripod import checklist
from prescreen.report.variants import variants_section
from prescreen.report.view import OutcomeView, StudyView
from prescreen.report.visits import rival_section
from prescreen.spreadsheet import to_csv
from prescreen.templates import render_page

_SECTIONS: dict[str, Callable[[OutcomeView], Iterable[Exhibit]]] = {
    "Cohort": cohort_section,
    "Ranking": ranking_section,
    "The last score alone": rival_section,
    "Short forms": short_forms_section,
    "Variants": variants_section,
    "Discrimination": discrimination_section,
    "Use in a clinic": clinic_section,
    "Groups": groups_section,
    "Audit of the explanations": audit_section,
    "Misreported answers": noise_section,
    "Leaky shortcuts": shortcuts_section,
}


@dataclass
class _Page:
    view: StudyView
    files: dict[str, bytes] = field(default_factory=dict)
    sections: dict[tuple[str, str], list[dict[str, Any]]] = field(default_factory=dict)
    names: FileNames = field(default_factory=FileNames)
    shown: dict[tuple[str, bytes], str] = field(default_factory=dict)
    numbers: Counter[str] = field(default_factory=Counter)

    def add(
        self, part: str, title: str, prefix: str, make: Callable[[], Iterable[Exhibit]]
    ) -> None:
        """A section that cannot be drawn is a failure, and costs the run nothing else."""
        try:
            for exhibit in make():
                block = self._block(exhibit, prefix)
                self.sections.setdefault((part, title), []).append(block)
        except Exception as error:
            failure = {
                "task": f"the exhibits of {title}",
                "cause": f"{type(error).__name__}: {error}",
            }
            self.view.failed_exhibits.append(failure | {"traceback": traceback.format_exc()})

    def _block(self, exhibit: Exhibit, prefix: str) -> dict[str, Any]:
        exhibit = self.view.disclosure.cleared(exhibit)
        kind = type(exhibit).__name__
        block: dict[str, Any] = {"kind": kind, "exhibit": exhibit}
        if isinstance(exhibit, Note):
            return block
        name = self.names.new(slug(prefix, exhibit.title))
        if isinstance(exhibit, Figure):
            path, content = f"figures/{name}.svg", to_svg(exhibit)
            block["image"] = base64.b64encode(content).decode()
        elif isinstance(exhibit, Attachment):
            path, content = f"tables/{name}.{slug(exhibit.suffix)}", exhibit.text.encode()
        else:
            path, content = f"tables/{name}.csv", to_csv(exhibit.frame)
            block["columns"] = shown_columns(exhibit)
        if kind == "Figure" and (earlier := self.shown.get((exhibit.title, content))):
            return {"kind": "Note", "exhibit": Note(exhibit.title, f"The same as {earlier}.")}
        self.files[path] = content
        self.numbers[kind] += 1
        self.shown[exhibit.title, content] = f"{kind} {self.numbers[kind]}"
        return block | {"path": path, "number": self.numbers[kind]}


def _about_the_run(view: StudyView) -> list[Exhibit]:
    caption = "Items are paraphrased from Collins et al., BMJ 2024;385:e078378."
    return [
        Note("Methods", methods_paragraph(view)),
        Table("TRIPOD+AI checklist", checklist(view), caption, shown=100),
        Table(
            "Columns", column_table(view.plan.data), "Missing is a share of the kept rows.", 40, 2
        ),
    ]


def render(view: StudyView) -> dict[str, bytes]:
    page, plan = _Page(view), view.plan
    for outcome in view.outcomes:
        for title, section in _SECTIONS.items():
            page.add(outcome.name, title, outcome.name, partial(section, outcome))
        for model in plan.study.models:
            add = partial(
                page.add, outcome.name, f"Model: {model.name}", f"{outcome.name} {model.name}"
            )
            add(partial(stage_exhibits, outcome, model))
            for make in component_exhibits(outcome, model):
                add(make)
    page.add("", "For the paper", "", partial(_about_the_run, view))
    clear = view.disclosure.text
    html = render_page(
        "prescreen.report",
        "page.html",
        title=plan.study.title,
        validation=validation_words(plan.study.validation),
        today=date.today().isoformat(),
        answers=[
            (o.name, o.cohort.sample.counts, list(map(clear, answer(o)))) for o in view.outcomes
        ],
        allowed=plan.findings.allowed,
        failures=[{k: clear(failure[k]) for k in ("task", "cause")} for failure in view.failures],
        sections=page.sections,
        versions=plan.versions,
    )
    return page.files | audit_files(view) | {"report.html": html.encode()}
