"""The default model: a small calibrated ensemble."""

import prescreen
from prescreen_auto.model import Auto


@prescreen.hookimpl
def prescreen_models() -> list[type[prescreen.Model]]:
    return [Auto]
