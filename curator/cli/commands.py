"""The table of commands, and the parsing of a command line."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from curator import __version__
from curator.cli import books, exporting, friends, generate, library, reports, retouch, scoring

COMMANDS: dict[str, Callable[..., None]] = {
    "open": books.open_window,
    "demo": books.demo,
    "new": books.new,
    "import": books.import_,
    "score": scoring.score,
    "paragraphs": reports.paragraphs,
    "rank": reports.rank,
    "search": library.search,
    "suggest": library.suggest,
    "generate": generate.generate,
    "weights": reports.weights,
    "evaluate": reports.evaluate,
    "votes": reports.votes,
    "reviewers": books.reviewers,
    "export": exporting.export,
    "alt-text": exporting.alt_text,
    "ballot": friends.ballot,
    "friends": friends.friends,
    "retouch": retouch.retouch,
    "check": books.check,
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


def dispatch(arguments: list[str]) -> None:
    """Ends with SystemExit."""
    app = typer.Typer(
        callback=_overview,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    if arguments[0] not in COMMANDS and Path(arguments[0]).is_file():  # a book with another suffix
        arguments = ["open", *arguments]
    for name in [arguments[0]] if arguments[0] in COMMANDS else COMMANDS:  # each takes a while to set up
        app.command(name)(COMMANDS[name])
    app(arguments, "curator")
