"""Reads one of CDC's codebook pages."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lxml.html

from prescreen import DataError

AGAIN = "Replace it with CDC's file, or remove it and set `download: true`."
_REFUSAL = re.compile(
    r"(sp )?refused?|(don\W?t|do not) know(\W+not sure)?|blank but applicable", re.IGNORECASE
)
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


@dataclass(frozen=True)
class Variable:
    """What the page says of one variable."""

    label: str
    answers: Mapping[float, str]
    refusals: tuple[float, ...]
    span: tuple[float, float] | None
    """Its range of values, if it is a quantity."""
    is_text: bool
    rows: int
    """The number of rows that CDC counted; 0 where the page gives none."""


def read_page(file: Path) -> dict[str, Variable]:
    """The page's variables, named in capitals as in the data files."""
    content = file.read_bytes()
    if b"</html>" not in content.lower():
        raise DataError("This codebook page is empty, cut off or not HTML.", AGAIN, place=file)
    root = lxml.html.document_fromstring(content)
    described = re.search(r"Data File:\s*(\w+)", " ".join(root.xpath("//h4/text()")))
    if described and described[1].upper() != file.stem.upper():
        raise DataError(f"This is the codebook page of {described[1]}.", AGAIN, place=file)
    blocks = root.xpath("//dl[dt[starts-with(normalize-space(), 'Variable Name')]]")
    if not blocks:
        raise DataError("This page describes no variable, so it is no codebook.", AGAIN, place=file)
    return dict(map(_variable, blocks))


def _variable(block: Any) -> tuple[str, Variable]:
    facts = {_text(term).rstrip(": "): _text(term.getnext()) for term in block.iter("dt")}
    rows = [[_text(cell) for cell in row] for row in block.xpath("../table//tr[td[4]]")]
    coded = {_number(code): label for code, label, *_ in rows if _NUMBER.fullmatch(code)}
    others = [(code, label) for code, label, *_ in rows if not _NUMBER.fullmatch(code)]
    spans = [code.split(" to ") for code, label in others if label.lower() == "range of values"]
    return facts["Variable Name"].upper(), Variable(
        label=facts.get("SAS Label", ""),
        answers={c: _tidy(label) for c, label in coded.items() if not _REFUSAL.fullmatch(label)},
        refusals=tuple(code for code, label in coded.items() if _REFUSAL.fullmatch(label)),
        span=(float(spans[0][0]), float(spans[-1][-1])) if spans else None,
        is_text=not spans and any(label.lower() != "missing" for _, label in others),
        rows=int(rows[-1][3]) if rows and rows[-1][3].isdigit() else 0,
    )


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def _number(code: str) -> float:
    return float(code) if "." in code else int(code)


def _tidy(answer: str) -> str:
    """Drop the interviewer's script (`Fair, or`, `{I've/He's} been`), which varies by cycle."""
    answer = re.sub(r"\{([^{}/]*)[^{}]*\}", r"\1", answer)
    answer = re.sub(r"(,? or)?[,;.? ]*$", "", answer).replace("’", "'")
    return answer[:1].upper() + answer[1:]
