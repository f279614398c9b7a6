"""Iterative floating elimination of questions."""

import prescreen
from prescreen_ifea.selector import IFEA


@prescreen.hookimpl
def prescreen_selectors() -> list[type[prescreen.Selector]]:
    return [IFEA]
