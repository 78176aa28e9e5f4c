"""Commands that finish a book: its alt text, and the export."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from curator.book.publication import CoverTitle
from curator.cli.books import Language
from curator.cli.output import (
    Book,
    Format,
    FormatOption,
    advising_replace,
    notify,
    print_rows,
    progress_shown,
)
from curator.cli.scoring import Mmproj, Model, Servers, get_ready, spec_named
from curator.project import ALT_TEXT_COLUMNS, Project, undescribed


def _kept(help_text: str, metavar: str = "TEXT") -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=f"{help_text} Kept in the book.")


def _lines(given: list[str] | None) -> str | None:
    return None if given is None else "\n".join(given)


def export(
    book: Book,
    out: Annotated[
        Path, typer.Argument(metavar="OUT", help="OUT.epub, OUT.pdf, OUT.docx, OUT.html, or a folder.")
    ],
    draft: Annotated[bool, typer.Option("--draft", help="Let top-ranked images stand in, marked.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace an earlier export.")] = False,
    title: Annotated[str | None, _kept("For the title page.")] = None,
    author: Annotated[str | None, _kept("For the title page.", "NAME")] = None,
    illustrator: Annotated[str | None, _kept("For the title page.", "NAME")] = None,
    publisher: Annotated[str | None, _kept("For the title page.", "NAME")] = None,
    language: Language = None,
    isbn: Annotated[
        str | None, _kept("The e-book's if OUT is an EPUB, else the printed book's.", "NUMBER")
    ] = None,
    copyright: Annotated[list[str] | None, _kept("A line of the copyright page; repeatable.")] = None,
    dedication: Annotated[list[str] | None, _kept("A line of the dedication; repeatable.")] = None,
    cover: Annotated[str | None, _kept('A file, or an image of the book; "" for none.', "FILENAME")] = None,
    cover_title: Annotated[
        CoverTitle | None, typer.Option(help="Where the title is set on the cover. Kept in the book.")
    ] = None,
    trim: Annotated[
        str | None, typer.Option(metavar="SIZE", help="A PDF's or DOCX's page: 6x9, 148x210mm, A5.")
    ] = None,
    bleed: Annotated[bool | None, typer.Option(help="Make a PDF's pages larger, to be cut.")] = None,
    pictures: Annotated[
        Literal["in-line", "full-page", "full-bleed"] | None,
        typer.Option(help="How a PDF places the pictures that have no placement of their own."),
    ] = None,
) -> None:
    """Write the illustrated book, or a folder of the winners and tables."""
    is_ebook = out.suffix.lower() == ".epub"
    with Project.open(book) as project, progress_shown() as progress, advising_replace(out):
        notices = project.export(
            out,
            draft=draft,
            replace=replace,
            progress=progress,
            title=title,
            author=author,
            language=language,
            illustrator=illustrator,
            publisher=publisher,
            print_isbn=None if is_ebook else isbn,
            ebook_isbn=isbn if is_ebook else None,
            copyright=_lines(copyright),
            dedication=_lines(dedication),
            cover=cover,
            cover_title=cover_title,
            trim=trim,
            bleed=bleed,
            placement=pictures,
        )
    notify(*notices)


def alt_text(
    book: Book,
    draft: Annotated[bool, typer.Option("--draft", help="Have the model describe those with none.")] = False,
    again: Annotated[bool, typer.Option("--again", help="With --draft: replace earlier drafts too.")] = False,
    model: Model = None,
    mmproj: Mmproj = None,
    server: Servers = None,
    paragraph: Annotated[int | None, typer.Option(metavar="N", help="Only this paragraph's winners.")] = None,
    text: Annotated[
        str | None, typer.Option(help="Your own alt text, for the winner of --paragraph.")
    ] = None,
    filename: Annotated[str | None, typer.Option(help="Which winner, if it has several.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Mark the drafts as reviewed.")] = False,
    format_: FormatOption = Format.TABLE,
) -> None:
    """List the winners' alt text, have it drafted, or review it."""
    if not draft and (again or model or mmproj or server):
        raise typer.BadParameter("--again, --model, --mmproj and --server go with --draft.")
    if draft and (accept or text is not None or paragraph is not None):
        raise typer.BadParameter("--draft is for all winners, and comes before a review.")
    if text is not None and (paragraph is None or accept):
        raise typer.BadParameter("--text goes with --paragraph, and without --accept.")
    with Project.open(book) as project:
        if draft:
            spec = spec_named(project.book, model, mmproj, server or [])
            with progress_shown() as progress:
                if not spec.servers and undescribed(project.book, again=again):
                    get_ready(spec, progress)
                notices = project.draft_alt_texts(spec, progress, again=again)
            notify(*notices)
        elif accept:
            project.accept_alt_texts(paragraph)
        elif paragraph is not None and text is not None:
            project.set_alt_text(paragraph, text, filename)
        print_rows(ALT_TEXT_COLUMNS, project.alt_texts(paragraph), format_)
