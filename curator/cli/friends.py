"""Commands that ask friends for their choices, and list them."""

from pathlib import Path
from typing import Annotated

import typer

from curator.cli.output import (
    Book,
    Format,
    FormatOption,
    advising_replace,
    notify,
    print_rows,
    progress_shown,
)
from curator.project import FRIEND_COLUMNS, USUAL_CANDIDATES, Project


def ballot(
    book: Book,
    out: Annotated[Path, typer.Argument(metavar="OUT.html", help="The page to send to friends.")],
    chapter: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Only this chapter; repeatable.")
    ] = None,
    paragraph: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Only this paragraph; repeatable.")
    ] = None,
    candidates: Annotated[
        int, typer.Option(metavar="N", help="How many pictures to show for each.")
    ] = USUAL_CANDIDATES,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an earlier ballot.")] = False,
) -> None:
    """Write one page on which a friend votes. `import --votes` reads the answer."""
    with Project.open(book) as project, progress_shown() as progress, advising_replace(out):
        notices = project.write_ballot(
            out,
            chapters=chapter or (),
            paragraphs=paragraph or (),
            candidates=candidates,
            replace=replace,
            progress=progress,
        )
    notify(*notices)


def friends(book: Book, format_: FormatOption = Format.TABLE) -> None:
    """List what each guest chose and said, and whether that agrees with the owner."""
    with Project.open(book) as project:
        print_rows(FRIEND_COLUMNS, project.friends(), format_)
