"""`prescreen demo`."""

from pathlib import Path
from typing import Annotated

import typer

from prescreen.toolkit.console import Jobs


def demo(
    out: Annotated[Path, typer.Option(help="The run's folder.")] = Path("runs/demo"),
    jobs: Jobs = None,
) -> None:
    """Run a full study on the built-in synthetic cohort."""
    from prescreen.cli import main

    study = Path(__file__).with_name("demo.yaml")
    main(["run", str(study), f"--out={out}", *([f"--jobs={jobs}"] if jobs else [])])
