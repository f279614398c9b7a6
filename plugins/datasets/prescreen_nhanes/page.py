"""Reads one of CDC's codebook pages."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

import lxml.etree
import lxml.html

from prescreen import DataError, limits

AGAIN = "Replace it with CDC's file, or remove it and set `download: true`."
_REFUSAL = re.compile(
    r"(sp )?refused?|(don\W?t|do not) know(\W+not sure)?|blank but applicable", re.IGNORECASE
)
_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")


@dataclass(frozen=True)
class Variable:
    """What the page says of one variable."""

    label: str
    answers: Mapping[float, str]
    refusals: tuple[float | str, ...]
    span: tuple[float, float] | None
    """Its range of values, if it is a quantity."""
    is_text: bool
    rows: int
    """The number of rows that CDC counted; 0 where the page gives none."""
    letters: Mapping[str, str]
    """For text: the label of each code, such as D for Day. Free text has none."""
    sources: frozenset[str] = frozenset()
    """The variables that the page says it was derived from."""


def read_page(file: Path) -> dict[str, Variable]:
    """The page's variables, named in capitals as in the data files."""
    root = _root(file)
    described = re.search(r"Data File:\s*(\w+)", " ".join(root.xpath("//h4/text()")))
    if described and described[1].upper() != file.stem.upper():
        raise DataError(f"This is the codebook page of {described[1]}.", AGAIN, place=file)
    blocks = root.xpath("//dl[dt[starts-with(normalize-space(), 'Variable Name')]]")
    if not blocks:
        raise DataError("This page describes no variable, so it is no codebook.", AGAIN, place=file)
    variables = dict(_variable(block, file) for block in blocks)
    for name, sources in _derivations(root, variables).items():
        variables[name] = replace(variables[name], sources=frozenset(sources))
    return variables


def _derivations(root: Any, names: Collection[str]) -> dict[str, set[str]]:
    """A derived variable has a D for the Q in its name, and its paragraph names its questions."""
    sources: dict[str, set[str]] = {}
    for paragraph in root.xpath("//p | //li[not(a)] | //dl"):
        derived = None
        for sentence in re.split(r"(?<=\.) (?=[A-Z])", _text(paragraph)):
            named = [word for word in re.findall(r"[A-Z][A-Z0-9_]{4,}", sentence) if word in names]
            derived = next((name for name in named if name[2] == "D"), derived)
            if derived:
                sources.setdefault(derived, set()).update(n for n in named if n[2] != "D")
    return sources


def _root(file: Path) -> Any:
    limits.DOCUMENT_BYTES.check(file.stat().st_size, place=file)
    content = file.read_bytes()
    if b"</html>" in content.lower():
        with suppress(lxml.etree.ParserError):
            return lxml.html.document_fromstring(content)
    raise DataError("This codebook page is empty, cut off or not HTML.", AGAIN, place=file)


def _variable(block: Any, file: Path) -> tuple[str, Variable]:
    pairs = pairwise(block.iterchildren("dt", "dd"))
    facts = {
        _text(term).rstrip(": "): _text(fact)
        for term, fact in pairs
        if (term.tag, fact.tag) == ("dt", "dd")
    }
    place = f"{file}, line {block.sourceline}"
    if not facts.get("Variable Name"):
        raise DataError("This variable has no name.", AGAIN, place=place)
    rows = _rows(block)
    coded = {_number(code): label for code, label, *_ in rows if _NUMBER.fullmatch(code)}
    others = [(code, label) for code, label, *_ in rows if not _NUMBER.fullmatch(code)]
    spans = [code.split(" to ") for code, label in others if label.lower() == "range of values"]
    is_text = not spans and any(label.lower() != "missing" for _, label in others)
    labels: dict[float | str, str] = dict([*coded.items(), *others])
    return facts["Variable Name"].upper(), Variable(
        label=facts.get("SAS Label", ""),
        answers={c: _tidy(label) for c, label in coded.items() if not _REFUSAL.fullmatch(label)},
        refusals=tuple(code for code, label in labels.items() if _REFUSAL.fullmatch(label)),
        span=_span(spans[0][0], spans[-1][-1], place) if spans else None,
        is_text=is_text,
        letters=_letters(rows) if is_text else {},
        rows=int(rows[-1][3]) if rows and re.fullmatch(r"[0-9]{1,15}", rows[-1][3]) else 0,
    )


def _letters(rows: list[list[str]]) -> dict[str, str]:
    pairs = [(code, label) for code, label, *_ in rows if label.lower() != "missing"]
    if any(label.lower() == "value was recorded" for _, label in pairs):
        return {}
    return {code: _tidy(label) for code, label in pairs if not _REFUSAL.fullmatch(label)}


def _rows(block: Any) -> list[list[str]]:
    """The rows of codes that follow a variable's facts, up to the next variable."""
    tables = takewhile(lambda element: element.tag == "table", block.itersiblings("table", "dl"))
    rows = (row for table in tables for row in table.xpath(".//tr[td[4]]"))
    return [[_text(cell) for cell in row.iterchildren("td")] for row in rows]


def _span(low: str, high: str, place: str) -> tuple[float, float]:
    try:
        return float(low), float(high)
    except ValueError:
        cause = f"A range of values runs from {low[:20]!r} to {high[:20]!r}, which are not numbers."
        raise DataError(cause, AGAIN, place=place) from None


def _text(element: Any) -> str:
    return " ".join("".join(element.itertext()).split())


def _number(code: str) -> float:
    return float(code) if "." in code else int(code)


def _tidy(answer: str) -> str:
    """Drop the interviewer's script (`Fair, or`, `{I've/He's} been`), which varies by cycle."""
    answer = re.sub(r"\{([^{}/]*+)[^{}]*\}", r"\1", answer)
    answer = re.sub(r",? or$", "", answer.rstrip(",;.? ")).replace("’", "'")
    return answer[:1].upper() + answer[1:]
