"""Commands that print what a book holds."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.book.story import Status
from curator.cli.output import Book, Format, FormatOption, notify, print_rows
from curator.formats.tables import VOTE_COLUMNS
from curator.project import (
    UNCONVERGED,
    Project,
    advice_for,
    findings,
    rows,
    save_profile,
    taste_with,
    verdict_of,
)


def paragraphs(
    book: Book,
    needs_candidates: Annotated[
        bool, typer.Option("--needs-candidates", help="Only those marked as needing new candidates.")
    ] = False,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List the paragraphs, with how many candidates each has."""
    with Project.open(book) as project:
        found = project.paragraphs(Status.NEEDS_CANDIDATES if needs_candidates else None)
    print_rows(rows.PARAGRAPH_COLUMNS, found, format_)


def rank(
    book: Book,
    paragraph: Annotated[int | None, typer.Option(metavar="N", help="Only this paragraph.")] = None,
    prior: Annotated[Literal["learned", "flat"] | None, typer.Option(help="Default: the book's.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List each paragraph's candidates, best first."""
    with Project.open(book) as project:
        found = project.rank(paragraph, prior)
        if not found:
            notify(f"{f'Paragraph {paragraph}' if paragraph else 'The book'} has no candidates yet.")
        columns, categories = list(rows.RANK_COLUMNS), project.book.categories
    if format_ is not Format.JSON:
        # Flat formats give each category a column. One named like a figure gets a prefix.
        titles = [f"scores.{name}" if name in columns else name for name in categories]
        for row in found:
            row.update(zip(titles, row["scores"].values(), strict=True))
        place = (
            columns.index("scores") if format_ is Format.CSV else len(columns)
        )  # the eye wants figures first
        columns[place:place] = titles
        columns.remove("scores")
    if format_ is Format.TABLE and found:
        columns = [column for column in columns if any(row[column] is not None for row in found)]
    print_rows(columns, found, format_)


def weights(
    book: Book,
    learner: Annotated[
        Literal["default", "classic"] | None, typer.Option(help="Default: the book's.")
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save a taste profile.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """Show the learned weights with their 95% intervals."""
    with Project.open(book) as project:
        if save:
            save_profile(project.book, save, learner)
        print_rows(rows.WEIGHT_COLUMNS, project.weights(learner), format_)
        if not taste_with(project.book, learner).converged:
            notify(UNCONVERGED)


def evaluate(
    book: Book,
    test_chapter: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Test on this chapter and train on the rest. Repeatable."),
    ] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """Measure the learner on paragraphs that its fit did not see."""
    with Project.open(book) as project:
        evaluation = project.evaluate(test_chapter or None)
        found = rows.quality_rows(evaluation)
        print_rows(list(found[0]), found, format_)
        notify(verdict_of(evaluation))
        if not test_chapter:
            notify(*advice_for(project.book) or ())


def votes(book: Book, format_: FormatOption = Format.TABLE) -> None:
    """Print the votes table, which `import --votes` reads as CSV."""
    with Project.open(book) as project:
        cast = rows.vote_rows(project.refresh(check_whole=True), with_cleared=format_ is Format.CSV)
    print_rows(VOTE_COLUMNS, cast, format_)


def doctor(format_: FormatOption = Format.TABLE) -> None:
    """Report versions, the device, installed models and where the log is."""
    print_rows(
        ("item", "value"), [{"item": item, "value": value} for item, value in findings().items()], format_
    )
