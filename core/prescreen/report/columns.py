"""Each column's role, type and missing share."""

from __future__ import annotations

import numpy as np
import pandas as pd

from prescreen.cohort.build import StudyData
from prescreen.exhibits import Statistic
from prescreen.privacy import people_by_group


def column_table(data: StudyData) -> pd.DataFrame:
    sheet = data.source.sheet
    rows = np.unique(np.concatenate([cohort.sample.rows for cohort in data.cohorts.values()]))
    found = []
    for name, role in data.roles.items():
        column = sheet[name]
        label = column.label if column.label != name else ""
        blank = np.isnan(column.values[rows])
        behind = min(
            count for count in people_by_group(blank, data.source.people[rows], 2) if count
        )
        found.append((name, role, column.type, Statistic(float(blank.mean()), behind), label))
    table = pd.DataFrame(found, columns=["Column", "Role", "Type", "Missing", "Label"])
    return table if table["Label"].any() else table.drop(columns="Label")
