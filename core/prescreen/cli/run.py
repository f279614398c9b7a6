"""`prescreen run` and `prescreen demo`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import prescreen
from prescreen.cli.shared import (
    DataPath,
    Settings,
    StudyFile,
    overrides_of,
    refusing_bad_input,
    say,
    show_table,
)

if TYPE_CHECKING:
    from prescreen.results.run import Run

Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use; by default, all.")]
DEMO = Path(__file__).with_name("demo.yaml")


def run(
    study: StudyFile,
    out: Annotated[Path | None, typer.Option(help="By default, runs/NAME beside the spec.")] = None,
    data: DataPath = None,
    settings: Settings = None,
    jobs: Jobs = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler.")
    ] = None,
) -> None:
    """Run a study, and write its report, tables and models."""
    try:
        with refusing_bad_input():
            done = prescreen.run(
                study,
                data=data,
                out=out,
                jobs=jobs,
                cluster=cluster,
                overrides=overrides_of(settings),
            )
    except KeyboardInterrupt:
        typer.echo("Stopped. Finished tasks are kept: the same command resumes.", err=True)
        raise typer.Exit(130) from None
    _summarise(done)
    for failure in done.failures:
        typer.echo(f"{typer.style('Failed:', fg='red', bold=True)} {failure}", err=True)
    raise typer.Exit(1 if done.failures else 0)


def demo(
    out: Annotated[Path, typer.Option(help="The run's folder.")] = Path("runs/demo"),
    jobs: Jobs = None,
) -> None:
    """Run a full study on the built-in synthetic cohort."""
    run(DEMO, out=out, jobs=jobs)


def _summarise(done: Run) -> None:
    aucs = done.metrics.query(
        "metric == 'auc' and protocol == 'honest' and condition == 'clean' "
        "and subgroup == 'all' and weighting == 'none'"
    ).sort_values(["split", "value"], ascending=[True, False])
    for outcome, answer in done.info["answers"].items():
        rows = [
            (row.model, row.split, f"{row.value:.3f}", f"{row.low:.3f} to {row.high:.3f}")
            for row in aucs[aucs["outcome"] == outcome].itertuples()
        ]
        show_table(outcome, ["Model", "Split", "AUC", "95% interval"], rows)
        say("\n" + " ".join(answer))
    say(f"\nReport: {done.report}", "bold")
