"""Ensembles of any registered models: stacking, the paper's DESGM, and voting."""

import prescreen
from prescreen_stacking.models import DESGM, Stacking, Voting


@prescreen.hookimpl
def prescreen_models() -> list[type[prescreen.Model]]:
    return [Stacking, DESGM, Voting]
