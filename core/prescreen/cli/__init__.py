"""The command line."""

import io
import sys

import typer

from prescreen.cli import check, clinic, init, plugins, run

app = typer.Typer(
    help="Honest model comparisons for depression and anxiety prescreening.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables could hold people's answers.
    pretty_exceptions_enable=False,
)
app.command()(run.demo)
app.command()(init.init)
app.command()(check.check)
app.command()(run.run)
app.command()(clinic.predict)
app.command()(clinic.form)
app.command()(clinic.card)
app.command()(plugins.plugins)
app.command()(plugins.schema)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows console's code page lacks many letters.
            stream.reconfigure(errors="replace")
    app(prog_name="prescreen")
