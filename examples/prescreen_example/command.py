"""A command."""

from pathlib import Path

import prescreen
from prescreen.toolkit.console import say


def answers(folder: Path) -> None:
    """Print the answers of a finished run again."""
    for outcome, sentences in prescreen.load_run(folder).info["answers"].items():
        say(f"{outcome}: {' '.join(sentences)}")
