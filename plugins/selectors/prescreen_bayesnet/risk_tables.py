"""The risk for each combination of the blanket's answers, in the questions' own words."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd

import prescreen

_ENOUGH_PEOPLE, _FEW_PEOPLE = 30, 5
_COLUMNS = (
    "`risk` is the network's; `people` and `cases` count the training rows with those answers. "
    "With few people behind it, a risk rests on the network's assumptions. Cases among fewer "
    f"than {_FEW_PEOPLE} people are not given."
)


def risk_tables(results: prescreen.Results) -> Iterator[prescreen.Table]:
    found = results.final["risks"]
    joint, counts = found["joint"].reshape(-1, 2), found["counts"].reshape(-1, 2)
    headers = _headers(results, list(found["answers"]))
    table = pd.MultiIndex.from_product(found["answers"].values(), names=headers).to_frame(
        index=False
    )
    table = table.assign(
        risk=joint[:, 1] / joint.sum(axis=1), people=counts.sum(axis=1), cases=counts[:, 1]
    )
    common = table[table["people"] >= _ENOUGH_PEOPLE].sort_values("risk", kind="stable")
    if len(common) > 1:
        yield prescreen.Table(
            "Answers with the lowest and the highest risk",
            _side_by_side(common.iloc[0], common.iloc[-1], headers),
            f"Of the combinations that {_ENOUGH_PEOPLE} people or more gave.",
        )
    caption = f"The commonest combinations come first. {_COLUMNS}"
    if unlisted := results.final["blanket"][len(headers) :]:
        caption += f" To keep the table in bounds, it averages over {', '.join(unlisted)}."
    table = table.sort_values("people", ascending=False, kind="stable", ignore_index=True)
    table["cases"] = (
        table["cases"].astype("Int64").mask(table["people"].between(1, _FEW_PEOPLE - 1))
    )
    yield prescreen.Table("Risk by the blanket's answers", table, caption, shown=15)


def _headers(results: prescreen.Results, names: list[str]) -> list[str]:
    """Each question's name and wording, never the same as another column's."""
    labels = [results.questions[name].label for name in names]
    headers = [n if label == n else f"{n}: {label}" for n, label in zip(names, labels, strict=True)]
    return [f"{h} (answer)" if h in ("risk", "people", "cases") else h for h in headers]


def _side_by_side(lowest: pd.Series, highest: pd.Series, headers: list[str]) -> pd.DataFrame:
    def column(row: pd.Series) -> list[str]:
        return [*row[headers], f"{row['risk']:.3f}", f"{row['people']:,}", f"{row['cases']:,}"]

    lines = [*headers, "risk", "people", "cases"]
    return pd.DataFrame({"question": lines, "lowest": column(lowest), "highest": column(highest)})
