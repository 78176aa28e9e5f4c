"""The finished book, from the owner's picks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.progress import Progress
from curator.book.wording import counted, listed
from curator.formats.export import BOOK_SUFFIXES, export_book
from curator.formats.tables import VOTE_COLUMNS
from curator.images.facts import holds
from curator.project.publishing.cover import LostCover, cover_picture
from curator.project.publishing.details import Changes, with_details
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_of
from curator.project.views import rows
from curator.project.views.alt_text import alt_text_notice
from curator.project.views.illustrations import Chosen, illustrations_of, unpicked_notice, unplaced_notices
from curator.project.views.print_layout import pictures_of


def _lost(chosen: list[Chosen]) -> list[Chosen]:
    return [each for each in chosen if not holds(each.candidate.path, each.candidate.content_id)]


def _has_lost_cover(book: Snapshot) -> bool:
    try:
        cover_picture(book)
    except LostCover:
        return True
    return False


def _check_printing(out: Path, printing: Mapping[str, object]) -> None:
    heeded = {".pdf": printing.keys(), ".docx": {"trim"}}.get(out.suffix.lower(), ())
    for name, value in printing.items():
        if value is not None and name not in heeded:
            raise CuratorError(f"The {name} is a setting for print, and {out.name} is no PDF.")


def _check_target(book: Snapshot, out: Path) -> None:
    if any(out.resolve() in (path, *path.parents) for path in (book.db.path, book.story_file)):
        raise CuratorError(f"Exporting to {out} would overwrite this book's own files. Choose another name.")
    is_inside = any(out.resolve().is_relative_to(each.path) for each in book.folders)
    if is_inside and out.suffix.lower() not in BOOK_SUFFIXES:
        raise CuratorError(f"{out} lies in the image folder, where the winners would be imported again.")


def _tables(book: Snapshot) -> dict[str, tuple[Sequence[str], Iterator[rows.Row]]]:
    """Only a folder has them, so no row is worked out until it is read."""
    ranked = cache(lambda: rows.rank_rows(book, book.paragraphs, taste_of(book)))

    def later(make: Callable[[], list[rows.Row]]) -> Iterator[rows.Row]:
        yield from make()

    return {
        "scores": (("paragraph", "filename", *book.categories), later(lambda: rows.score_rows(ranked()))),
        "composites": ([column for column in rows.RANK_COLUMNS if column != "scores"], later(ranked)),
        "votes": (VOTE_COLUMNS, later(lambda: rows.vote_rows(book))),
        "weights": (rows.WEIGHT_COLUMNS, later(lambda: rows.weight_rows(book))),
    }


def export(
    book: Snapshot,
    rescan: Callable[[], Snapshot],
    out: Path,
    changes: Changes,
    printing: Mapping[str, object],
    *,
    draft: bool,
    replacing: bool,
    progress: Progress,
) -> list[str]:
    """`changes` are to the book's details, and `printing` to its print settings."""
    _check_target(book, out)
    _check_printing(out, printing)
    book = with_details(book, changes)
    chosen = illustrations_of(book, draft=draft)
    if _lost(chosen) or _has_lost_cover(book):  # perhaps only renamed
        book = with_details(rescan(), changes)
        chosen = illustrations_of(book, draft=draft)
        if lost := _lost(chosen):
            places = [(f"paragraph {each.paragraph.number}", str(each.candidate.path)) for each in lost]
            count = counted(len(lost), "picture")
            problem = f"{count} cannot be exported: the file is missing or has been overwritten."
            raise CuratorError("\n".join([problem, *listed(places, len(places))]))
    pictures = pictures_of(book, chosen)
    notices = export_book(
        book.story,
        pictures,
        out,
        publication=book.settings.publication,
        cover=cover_picture(book),
        printing=book.settings.printing.changed(**printing),
        tables=_tables(book),
        replace=replacing,
        progress=progress,
    )
    if out.suffix.lower() in BOOK_SUFFIXES:
        notices.append(alt_text_notice([each.alt_source for each in pictures if not each.stand_in]))
    stand_ins = sum(each.stand_in for each in chosen)
    summary = counted(len(chosen) - stand_ins, "pick")
    if stand_ins:
        summary += f" and {counted(stand_ins, 'stand-in')}"
    lines = [f"Exported {summary} to {out}.", unpicked_notice(book), *notices, *unplaced_notices(book)]
    return [line for line in lines if line]
