"""Fills in the HTML pages, always with the user's text escaped."""

from __future__ import annotations

import jinja2


def render_page(package: str, name: str, /, **values: object) -> str:
    """`name` is a template in that package's folder."""
    loader = jinja2.PackageLoader(package, ".")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return templates.get_template(name).render(**values)
