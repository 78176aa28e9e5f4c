"""Commands that find images, and paragraphs for them."""

from typing import Annotated

import typer

from curator.cli.output import Book, Format, FormatOption, notify, print_rows, progress_shown
from curator.project import Project, library_rows


def search(
    book: Book,
    text: Annotated[
        str, typer.Argument(metavar="[TEXT]", help="What it shows, or words of its prompt or name.")
    ] = "",
    like: Annotated[str | None, typer.Option(metavar="FILENAME", help="Find more like this image.")] = None,
    limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="At most this many.")
    ] = library_rows.DEFAULT_LIMIT,
    format_: FormatOption = Format.TABLE,
) -> None:
    """Find images, best first."""
    with Project.open(book) as project:
        found = project.search(text, like=like, limit=limit)
        notify(library_rows.unindexed_notice(project.book, project.encoder if text.strip() else None))
    if format_ is not Format.JSON:
        found = [row | {"paragraphs": " ".join(map(str, row["paragraphs"]))} for row in found]
    print_rows(library_rows.SEARCH_COLUMNS, found, format_)


def suggest(book: Book, format_: FormatOption = Format.TABLE) -> None:
    """Suggest five paragraphs for each image that has none. Nothing is placed."""
    with Project.open(book) as project:
        with progress_shown() as progress:
            found = project.suggest(progress)
        notify(library_rows.suggesting_notice(project.book))
    print_rows(library_rows.SUGGEST_COLUMNS, found, format_)
