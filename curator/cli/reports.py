"""Commands that print what a book holds."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.book.story import Status
from curator.cli.output import Book, Format, FormatOption, notify, print_rows
from curator.formats.tables import VOTE_COLUMNS
from curator.project import Project, tables
from curator.project.profiles import save_profile
from curator.project.quality import verdict_of


def paragraphs(
    book: Book,
    needs_candidates: Annotated[
        bool, typer.Option("--needs-candidates", help="Only those marked as needing new candidates.")
    ] = False,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List the paragraphs, with how many candidates each has."""
    with Project.open(book) as project:
        rows = project.paragraphs(Status.NEEDS_CANDIDATES if needs_candidates else None)
    print_rows(tables.PARAGRAPH_COLUMNS, rows, format_)


def rank(
    book: Book,
    paragraph: Annotated[int | None, typer.Option(metavar="N", help="Only this paragraph.")] = None,
    prior: Annotated[Literal["learned", "flat"] | None, typer.Option(help="Default: the book's.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List each paragraph's candidates, best first."""
    with Project.open(book) as project:
        rows = project.rank(paragraph, prior)
        if not rows:
            notify(f"{f'Paragraph {paragraph}' if paragraph else 'The book'} has no candidates yet.")
        columns, categories = list(tables.RANK_COLUMNS), project.book.categories
    if format_ is not Format.JSON:
        # Flat formats give each category a column. One named like a figure gets a prefix.
        titles = [f"scores.{name}" if name in columns else name for name in categories]
        for row in rows:
            row.update(zip(titles, row["scores"].values(), strict=True))
        place = (
            columns.index("scores") if format_ is Format.CSV else len(columns)
        )  # the eye wants figures first
        columns[place:place] = titles
        columns.remove("scores")
    if format_ is Format.TABLE and rows:
        columns = [column for column in columns if any(row[column] is not None for row in rows)]
    print_rows(columns, rows, format_)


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
            save_profile(project.book, project.learning.fit_with(learner), save)
        print_rows(tables.WEIGHT_COLUMNS, project.weights(learner), format_)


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
        rows = tables.quality_rows(evaluation)
        print_rows(list(rows[0]), rows, format_)
        notify(verdict_of(evaluation))
        if not test_chapter:
            notify(*project.quality.advice() or ())


def votes(book: Book, format_: FormatOption = Format.TABLE) -> None:
    """Print the votes table, which `import --votes` reads as CSV."""
    with Project.open(book) as project:
        print_rows(VOTE_COLUMNS, list(tables.vote_rows(project.book)), format_)


def doctor(format_: FormatOption = Format.TABLE) -> None:
    """Report versions, the device, installed models and where the log is."""
    from curator.project.doctor import findings

    print_rows(
        ("item", "value"), [{"item": item, "value": value} for item, value in findings().items()], format_
    )
