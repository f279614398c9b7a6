"""Daily wearable records, summarised over the days before each questionnaire."""

import prescreen
from prescreen_wearable.dataset import Wearable


@prescreen.hookimpl
def prescreen_datasets() -> list[type[prescreen.Dataset]]:
    return [Wearable]
