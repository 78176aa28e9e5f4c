"""Commands that make, open, fill and export a book."""

import dataclasses
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from curator.book.errors import CuratorError, DamagedBook
from curator.book.languages import name_of
from curator.cli.output import Book, Format, FormatOption, confirming, notify, print_rows, progress_shown
from curator.formats.names import MatchRule
from curator.formats.tables import UnnamedScores
from curator.project import (
    Project,
    WhoseVotes,
    changed_file_notices,
    check_book,
    commands,
    demo_book,
    find_backup,
    known_reviewer,
    left_out_summary,
    read_profile,
    rows,
    rule_of,
    story_notices,
    story_summary,
    version_notices,
)


def _file(help_text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="FILE", help=help_text)


Manifest = Annotated[Path | None, _file("A CSV of paragraph, filename and optionally picked.")]
Pattern = Annotated[
    str | None, typer.Option(help='Where names hold the number, such as "scene_{paragraph}_*".')
]
Offset = Annotated[int | None, typer.Option(help="Add this to the numbers found: 1 if they count from 0.")]
Numbering = Annotated[
    Literal["auto", "story", "chapter"] | None,
    typer.Option(help="Whether numbers start again in each chapter."),
]
Language = Annotated[str | None, typer.Option(help="The story's, such as de or pt-BR. The book keeps it.")]
BLOCK_COLUMNS = ("block", "role", "paragraph", "reason", "text")
Taste = Annotated[Path | None, _file("A taste profile to start from.")]


def open_window(book: Annotated[Path | None, typer.Argument(metavar="[BOOK]")] = None) -> None:
    """Open the window. The word `open` may be left out."""
    from curator.ui.app import run_window

    raise typer.Exit(run_window(book))


def demo(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="Where to keep it.")] = None,
    no_window: Annotated[bool, typer.Option("--no-window", help="Only create it.")] = False,
) -> None:
    """Create and open the sample book, and print its path."""
    path = demo_book(folder)
    print(path, flush=True)
    if not no_window:
        open_window(path)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _scan(project: Project) -> list[str]:
    with progress_shown() as progress:
        return project.import_images(progress=progress)


def _story_notices(project: Project) -> list[str]:
    return [*story_notices(project.book.story), *_where_to_look(project)]


def _where_to_look(project: Project) -> list[str]:
    advice = (
        "`curator check BOOK --blocks` lists all of the text, and `curator import BOOK --role` "
        "changes its use."
    )
    return [advice] if left_out_summary(project.book.story) else []


def _roles(given: list[str]) -> dict[int, str]:
    roles: dict[int, str] = {}
    for each in given:
        if not (match := re.fullmatch(r"(\d{1,6})(?:-(\d{1,6}))?=(.+)", each.strip())):
            raise typer.BadParameter(f"--role takes a block and a role, such as 12=chapter; not “{each}”.")
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        roles |= dict.fromkeys(range(first, last + 1), match[3])
    return roles


def new(
    book: Book,
    story: Annotated[Path, _file("Text, Markdown, HTML, EPUB, DOCX, ODT or RTF.")],
    images: Annotated[Path, typer.Option(metavar="DIR", help="The folder of candidates.")],
    manifest: Manifest = None,
    rubric: Annotated[str | None, typer.Option(metavar="NAME|FILE", help="A preset or a TOML file.")] = None,
    pattern: Pattern = None,
    offset: Offset = None,
    numbering: Numbering = None,
    taste: Taste = None,
    language: Language = None,
) -> None:
    """Make a book from a story and a folder of images."""
    rule = MatchRule(**_given(pattern=pattern, offset=offset, numbering=numbering))
    profile = read_profile(taste) if taste else None
    with Project.create(
        book, story, images, manifest=manifest, rubric=rubric, rule=rule, profile=profile, language=language
    ) as made:
        notify(f"Created {book}: {story_summary(made.book.story)}.", *_story_notices(made))
        notify(
            *_scan(made) or ["The folder has no images yet; they will be taken in as they are saved there."]
        )
        made.store_taste()


def import_(
    book: Book,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder, new or known.")] = None,
    scores: Annotated[Path | None, _file("Scores as CSV or JSON Lines.")] = None,
    votes: Annotated[Path | None, _file("A votes table, or a friend's answer.")] = None,
    story: Annotated[Path | None, _file("The edited story. Picks stay with their paragraphs.")] = None,
    role: Annotated[
        list[str] | None,
        typer.Option(metavar="N=ROLE", help="What a block of the story is: 12=chapter, 3-5=left-out."),
    ] = None,
    language: Language = None,
    taste: Taste = None,
    categories: Annotated[
        str | None, typer.Option(help="What a score_array holds: names between commas, or 'rubric'.")
    ] = None,
    manifest: Manifest = None,
    pattern: Pattern = None,
    offset: Offset = None,
    numbering: Numbering = None,
    reviewer: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose the answer is, or the new votes under the owner's name."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead where Curator would ask first.")] = False,
) -> None:
    """Bring images, scores, votes, an edited story or a taste profile into a book."""
    changes = _given(pattern=pattern, offset=offset, numbering=numbering)
    if not images and (manifest or changes):
        raise typer.BadParameter("--manifest, --pattern, --offset and --numbering go with --images.")
    if categories and not scores:
        raise typer.BadParameter("--categories goes with --scores.")
    if reviewer and not votes:
        raise typer.BadParameter("--reviewer goes with --votes.")
    sources = sum(source is not None for source in (images, scores, votes, story, role or None, taste))
    if sources > 1 or (not sources and language is None):
        raise typer.BadParameter("give one of --images, --scores, --votes, --story, --role and --taste.")
    with Project.open(book) as project:
        if language is not None:
            project.set_title_page(language=language)
            notify(f"The story's language is {name_of(project.book.title_page['language']) or 'not set'}.")
        if images:
            rule = dataclasses.replace(rule_of(project.book, images), **changes)
            notices = project.add_folder(images, manifest=manifest, rule=rule)
            notify(*notices + _scan(project) or ["No new images."])
        elif scores:
            notify(*confirming(lambda confirmed: _import_scores(project, scores, categories, confirmed), yes))
        elif votes:
            notify(*confirming(lambda confirmed: _import_votes(project, votes, reviewer, confirmed), yes))
        elif story:
            notify(
                *confirming(lambda confirmed: project.reload_story(story, confirmed=confirmed), yes),
                *_where_to_look(project),
            )
        elif role:
            notify(*project.set_block_roles(_roles(role)))
        elif taste:
            project.submit(commands.start_from(read_profile(taste)))
            notify(f"Learning now starts from {taste.name}.")
        project.store_taste()


def _import_votes(project: Project, path: Path, reviewer: str | None, confirmed: bool) -> list[str]:
    try:
        return project.import_votes(path, reviewer=reviewer, confirmed=confirmed)
    except WhoseVotes as error:
        advice = f"Add --reviewer with the guest's name or, for the owner's own, with {project.book.owner}"
        raise CuratorError(f"{error}\n{advice}.") from error


def _import_scores(project: Project, path: Path, categories: str | None, confirmed: bool) -> list[str]:
    rubric = [category.name for category in project.book.settings.rubric.categories]
    names = [name.strip() for name in categories.split(",")] if categories else None
    try:
        return project.import_scores(path, rubric if categories == "rubric" else names, confirmed=confirmed)
    except UnnamedScores as error:
        advice = "Name them in order with --categories 'First,Second,…'"
        if error.count == len(rubric):
            advice += f", or confirm with --categories rubric that they are {', '.join(rubric)}"
        raise CuratorError(f"{error}\n{advice}.") from error


def reviewers(
    book: Book,
    owner: Annotated[str | None, typer.Option(help="Whose picks illustrate the book.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(help="A guest whose votes should train the taste.")
    ] = None,
    exclude: Annotated[list[str] | None, typer.Option(help="A guest whose votes no longer should.")] = None,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List who has voted, or change the owner and the included guests."""
    with Project.open(book) as project:
        before = project.book
        if owner or include or exclude:
            if before.owner is None:
                raise CuratorError("Nobody has voted yet. Whoever votes first becomes the owner.")
            excluded = {known_reviewer(before, name) for name in exclude or ()}
            included = {*before.settings.included_guests, *(include or ())} - excluded
            project.submit(commands.set_roles(owner or before.owner, included))
            project.store_taste()
        print_rows(rows.REVIEWER_COLUMNS, rows.reviewer_rows(project.book), format_)


def check(
    book: Book,
    restore: Annotated[bool, typer.Option("--restore", help="Put back the newest good backup.")] = False,
    blocks: Annotated[
        bool, typer.Option("--blocks", help="List all of the story's text, and what was made of each piece.")
    ] = False,
    format_: FormatOption = Format.TABLE,
) -> None:
    """Read all of a book to see whether it is whole, and offer a backup if it is not."""
    try:
        check_book(book.resolve())
    except DamagedBook as damage:
        if (offer := find_backup(damage.path)) is None:
            raise CuratorError(f"{damage}\nThere is no backup of it on this computer.") from damage
        if not restore:
            raise CuratorError(f"{damage}\n{offer.text}\nAdd --restore to put it back.") from damage
        notify(str(damage), offer.text, *offer.restore())
    else:
        notify(f"{book} is whole.")
    with Project.open(book) as project:
        notify(*version_notices(project.book), *changed_file_notices(project.book))
        if blocks:
            print_rows(BLOCK_COLUMNS, project.blocks(), format_)
