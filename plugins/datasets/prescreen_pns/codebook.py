"""Turns what a dictionary says of a column into its codebook entry."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from prescreen import Entry
from prescreen_pns.dictionary import Variable
from prescreen_pns.roles import IGNORED, ITEMS, domain_of

_NO_ANSWER = re.compile(r"ignorado|erro|não (informado|aplicável)|recus(a|ou-se a responder)")
_DONT_KNOW = re.compile(r"(não (sabe|sei|lembra|respondeu)( informar)?\W*)+")

# How the first and the last answer of a graded question read. The scales are model-labelled.
_SCALES = (
    ("muito bo[am]", "muito ruim"),
    ("muito alto", "muito baixo"),
    ("nenhum dia", "quase todos"),
    ("não limita", "muito intensamente"),
    ("sem instrução", "superior completo"),
    ("não, nenhuma dificuldade|não consegue", "sim, não consegue|não tem dificuldade"),
    ("mais de uma vez por semana", "nenhuma vez"),
    ("nenhum|até |menos de |uma vez", "mais de |.* ou mais"),
    (r"(até|menos de) \d+ (ano|mes)", "nunca"),
)

_OCCUPATION = "E01201"
_OCCUPATIONS = (
    "Forças armadas, policiais e bombeiros",
    "Diretores e gerentes",
    "Profissionais das ciências e intelectuais",
    "Técnicos de nível médio",
    "Apoio administrativo",
    "Serviços e comércio",
    "Agropecuária, florestas e pesca",
    "Operários e artesãos",
    "Operadores de máquinas e montadores",
    "Ocupações elementares",
)


def describe(
    table: pd.DataFrame, dictionary: Mapping[str, Variable]
) -> tuple[pd.DataFrame, dict[str, Entry]]:
    """The table, with occupations in their major groups, and its codebook."""
    codebook, grouped = {}, {}
    for name, cells in table.items():
        variable = dictionary.get(name) or Variable(name)
        entry = _entry(variable, cells)
        if variable.origin == _OCCUPATION:
            grouped[name], entry = _major_groups(numbers(cells), entry)
        if name in ITEMS:
            entry = replace(entry, missing=[IGNORED])
        is_copy = variable.origin != name and variable.origin in table
        domain = domain_of(name, variable.origin, variable.label, is_copy=is_copy)
        codebook[name] = replace(entry, domain=domain)
    return table.assign(**grouped), codebook


def numbers(cells: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float)
    return pd.to_numeric(cells.astype(object), errors="coerce")


def _entry(variable: Variable, cells: pd.Series) -> Entry:
    if not variable.label:
        return Entry()
    given = {c: a for c, a in variable.answers.items() if not _NO_ANSWER.fullmatch(a.lower())}
    if variable.top is not None or len(given) < 2:
        return Entry(variable.label, "number", missing=_off_scale(variable, numbers(cells)))
    known = {c: a for c, a in given.items() if not _DONT_KNOW.fullmatch(a.lower())}
    # "Do you know your weight?" has "I don't know" as one of its two real answers.
    answers = known if len(known) > 1 else given
    return Entry(
        variable.label,
        "ordinal" if _is_graded([answer.lower() for answer in answers.values()]) else "category",
        answers={code: answer.rstrip(". ") or str(code) for code, answer in answers.items()},
        missing=[code for code in variable.answers if code not in answers],
    )


def _off_scale(variable: Variable, cells: pd.Series) -> list[int]:
    """A quantity's labelled codes above its range. IBGE also calls 9 "ignored" in hours to 24."""
    top = variable.top or cells[~cells.isin(list(variable.answers))].max()
    return [code for code in variable.answers if code > 0 and not code < top]


def _is_graded(answers: list[str]) -> bool:
    ends = (re.match(first, answers[0]) and re.match(last, answers[-1]) for first, last in _SCALES)
    return len(answers) > 2 and any(ends)


def _major_groups(codes: pd.Series, entry: Entry) -> tuple[pd.Series, Entry]:
    """Over 400 occupations are too many to be answers. A code's first digit is its group."""
    groups = codes.mask(codes.isin(entry.missing)) // 1000
    return groups, Entry(entry.label, "category", dict(enumerate(_OCCUPATIONS)))
