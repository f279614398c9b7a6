"""How CDC names a cycle and its files."""

import re
from dataclasses import dataclass
from typing import Self

_FIRST_YEAR = 1999  # letter A; each later cycle takes the next letter
_STARTS = range(2005, 2039, 2)  # the PHQ-9 came in 2005; from U on, a letter is part of a name


@dataclass(frozen=True, order=True)
class Cycle:
    """One release of the survey. The pandemic made two irregular: 2017-2020 and 2021-2023."""

    start: int
    end: int

    @classmethod
    def starting(cls, year: int) -> Self:
        return cls(year, 2023 if year == 2021 else year + 1)

    @classmethod
    def named(cls, name: str) -> Self:
        years = [int(year) for year in re.findall(r"\d+", name)]
        if years and years[0] in _STARTS and years[0] != 2019:
            cycle = cls(2017, 2020) if years == [2017, 2020] else cls.starting(years[0])
            if years[1:] in ([], [cycle.end], [cycle.end % 100]):
                return cycle
        raise ValueError(
            f"{name!r} is no NHANES cycle with a PHQ-9. Write one from 2005-2006 on, "
            "such as 2015-2016, 2017-2020 or 2021-2023."
        )

    @classmethod
    def split(cls, stem: str) -> tuple[Self, str] | None:
        """The cycle and table of a file named like `DPQ_I` or `P_DPQ`."""
        if match := re.fullmatch(r"P_(\w+)", stem):
            return cls(2017, 2020), match[1]
        if match := re.fullmatch(r"(\w+)_([A-Z])", stem):
            start = _FIRST_YEAR + 2 * (ord(match[2]) - ord("A"))
            return (cls.starting(start), match[1]) if start in _STARTS else None
        return None

    @property
    def name(self) -> str:
        return f"{self.start}-{self.end}"

    @property
    def is_prepandemic(self) -> bool:
        """Whether it is 2017 to March 2020, which takes in the people of 2017-2018."""
        return self.end == 2020

    @property
    def years(self) -> float:
        """The years of sampling that NCHS counts when it pools weights."""
        return 3.2 if self.is_prepandemic else 2.0

    def stem(self, table: str) -> str:
        letter = chr(ord("A") + (self.start - _FIRST_YEAR) // 2)
        return f"P_{table}" if self.is_prepandemic else f"{table}_{letter}"
