"""A short model as one page that asks its questions, and sends nothing anywhere."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from pydantic import Field

import prescreen

_MARKS = (b"<title>Prescreening: ", b'<form autocomplete="off">')


class Form(prescreen.Exporter):
    """One offline page that asks a short model's questions, and shows the risk."""

    name = "form"
    suffixes = (".html", ".htm")

    alerts: bool = Field(
        True, description="Ask about self-harm, and the `always_interview` questions."
    )

    def export(self, model: prescreen.SavedModel) -> bytes:
        from prescreen_form.page import form_page

        return form_page(model, alerts=self.alerts).encode()

    def recognises(self, path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(8000)
        return all(mark in start for mark in _MARKS)


@prescreen.hookimpl
def prescreen_exporters() -> list[type[prescreen.Exporter]]:
    return [Form]


@prescreen.hookimpl
def prescreen_commands() -> list[Callable[..., None]]:
    from prescreen_form.command import form

    return [form]
