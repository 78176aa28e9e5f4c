"""What a book is published with: its names, front pages and cover."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.languages import checked_tag
from curator.book.publication import CoverTitle, checked_isbn
from curator.formats.export import CoverPicture
from curator.project.draft import Draft, command
from curator.project.library.catalogue import catalogue_of
from curator.project.snapshot import Snapshot
from curator.project.views.illustrations import winners_of
from curator.project.views.library_rows import example_named
from curator.storage import files

Changes = Mapping[str, Any]  # of the title page's keys and the fields of Publication
NO_COVER: Changes = {"cover_image": "", "cover_file": None, "cover_crop": None}
_OF_THE_STORY = ("title", "author", "language")
_CHECKS: Mapping[str, Callable[[str], str]] = {
    "language": checked_tag,
    "print_isbn": checked_isbn,
    "ebook_isbn": checked_isbn,
}


class Details(TypedDict, total=False):
    """None leaves one as it is, and an empty text clears it."""

    illustrator: str | None
    publisher: str | None
    print_isbn: str | None
    ebook_isbn: str | None
    copyright: str | None
    dedication: str | None
    cover: str | PathLike[str] | None  # the filename of one of the book's images, or any file
    cover_title: str | None


def checked_changes(book: Snapshot, **given: Any) -> Changes:
    """Takes Details, and also the fields of NO_COVER, in which the window has its choice of cover."""
    changes = {name: given.pop(name) for name in NO_COVER if name in given}
    if unknown := given.keys() - {*_OF_THE_STORY, *Details.__annotations__}:
        raise TypeError(f"A book has no detail named {min(unknown)!r}.")
    cover, place = given.pop("cover", None), given.pop("cover_title", None)
    changes |= {name: _CHECKS.get(name, str.strip)(text) for name, text in given.items() if text is not None}
    if place is not None:
        changes["cover_title"] = CoverTitle.named(place)
    if cover is not None:
        changes |= _cover_named(book, cover) if cover else NO_COVER
    if changes.keys() & {"print_isbn", "ebook_isbn"}:
        with_details(book, changes).settings.publication.isbns()
    return changes


def _cover_named(book: Snapshot, name: str | PathLike[str]) -> Changes:
    if Path(name).is_file():
        return cover_from_file(book, Path(name))
    winners = [each.candidate for each in winners_of(book) if each.candidate.filename == name]
    try:
        is_plain = len({each.image for each in winners}) == 1
        image = winners[0] if is_plain else example_named(book, catalogue_of(book), str(name)).image
    except CuratorError as error:
        raise CuratorError(f"There is no file {name} for the cover. {error}") from error
    return cover_from_image(book, image)


def cover_from_image(book: Snapshot, image: Candidate) -> Changes:
    """By its content, which outlasts a new name, and means the same in every copy of the book."""
    return {**NO_COVER, "cover_image": files.content_ids(book.db, [image.image])[image.image]}


def cover_from_file(book: Snapshot, path: Path) -> Changes:
    CoverPicture(0, path).load(64)  # so that a file that is no picture is refused now
    return {**NO_COVER, "cover_file": tuple(files.location_of(book.db, path))}


def _new_settings(book: Snapshot, changes: Changes) -> dict[str, Any]:
    """An empty title is ignored. What agrees with the story's file is left to follow that."""
    typed = {
        name: text for name, text in changes.items() if name in _OF_THE_STORY and (text or name != "title")
    }
    new = {name: text for name, text in typed.items() if text != book.title_page[name]}
    rest = {name: value for name, value in changes.items() if name not in _OF_THE_STORY}
    return {
        "title_page": {**book.settings.title_page, **new},
        "publication": replace(book.settings.publication, **rest),
    }


def with_details(book: Snapshot, changes: Changes) -> Snapshot:
    """As it would be with them: a book that cannot be written can still be exported."""
    return replace(book, settings=replace(book.settings, **_new_settings(book, changes)))


@command("Change the book’s details", undoable=False)
def set_details(draft: Draft, changes: Changes) -> None:
    draft.configure(**_new_settings(draft.book, changes))
