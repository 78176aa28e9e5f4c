"""The `curator` command: its subcommands, and how it ends."""

import io
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from curator import __version__
from curator.cli import books, reports, scoring
from curator.cli.output import notify
from curator.project.log import explain, start_logging

COMMANDS: dict[str, Callable[..., None]] = {
    "open": books.open_window,
    "demo": books.demo,
    "new": books.new,
    "import": books.import_,
    "score": scoring.score,
    "paragraphs": reports.paragraphs,
    "rank": reports.rank,
    "weights": reports.weights,
    "evaluate": reports.evaluate,
    "votes": reports.votes,
    "reviewers": books.reviewers,
    "export": books.export,
    "models": scoring.models,
    "doctor": reports.doctor,
}


def _print_version(asked: bool) -> None:
    if asked:
        print(f"curator {__version__}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Choose a book's illustrations among generated images. `curator [BOOK]` opens the window."""


def _names_a_book(word: str) -> bool:
    """Anything else in a command's place is a mistyped command."""
    return word not in COMMANDS and (Path(word).suffix.lower() == ".curator" or Path(word).is_file())


def run(arguments: list[str]) -> int:
    start_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a redirected report must hold any story, on Windows too
    app = typer.Typer(
        callback=_overview,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name)(command)
    try:
        app(["open", *arguments] if not arguments or _names_a_book(arguments[0]) else arguments, "curator")
    except SystemExit as ending:
        return int(ending.code or 0)
    except BrokenPipeError:  # as in `curator rank BOOK | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        notify(f"Error: {explain(error)}")
        return 1
    return 0
