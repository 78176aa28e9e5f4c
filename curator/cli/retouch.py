"""The command that lists the winners' versions, and puts one in use."""

from pathlib import Path
from typing import Annotated

import typer

from curator.book.errors import CuratorError
from curator.cli.output import Book, Format, FormatOption, notify, print_rows, progress_shown
from curator.project import VERSION_COLUMNS, Project


def retouch(
    book: Book,
    paragraph: Annotated[int | None, typer.Option(metavar="N", help="Only this paragraph.")] = None,
    use: Annotated[
        str | None, typer.Option(metavar="FILENAME", help="Use this version of the winner.")
    ] = None,
    file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Replace the winner with any picture.")
    ] = None,
    original: Annotated[
        bool, typer.Option("--original", help="Go back to the picture that was picked.")
    ] = False,
    winner: Annotated[
        str | None, typer.Option(metavar="FILENAME", help="Which, if there are several.")
    ] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List the winners' versions, or change which one is used."""
    changes = bool(use) + bool(file) + original
    if changes > 1 or (changes and paragraph is None):
        raise CuratorError("Give --paragraph N with one of --use, --file and --original.")
    with Project.open(book) as project:
        if not project.is_read_only:
            with progress_shown() as progress:
                notify(*project.scanner.scan(progress).retouches.lines())
        if paragraph is not None and use:
            notify(*project.use_version(paragraph, use))
        elif paragraph is not None and file:
            notify(*project.replace_with_file(paragraph, file, winner=winner))
        elif paragraph is not None and original:
            notify(*project.use_original(paragraph, winner=winner))
        print_rows(VERSION_COLUMNS, project.versions(paragraph), format_)
