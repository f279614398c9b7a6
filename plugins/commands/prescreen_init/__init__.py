"""`prescreen init`: a first spec for a data file."""

from collections.abc import Callable

import prescreen


@prescreen.hookimpl
def prescreen_commands() -> list[Callable[..., None]]:
    from prescreen_init.command import init

    return [init]
