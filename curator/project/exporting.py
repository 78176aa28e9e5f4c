"""The finished book, from the owner's picks."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from curator.book.errors import CuratorError
from curator.book.progress import Progress
from curator.formats.export import BOOK_SUFFIXES, Illustration, export_book
from curator.formats.tables import VOTE_COLUMNS
from curator.project import tables
from curator.project.illustrating import Plate
from curator.project.reports import counted
from curator.project.scanning import holds
from curator.storage import files

if TYPE_CHECKING:
    from collections.abc import Iterator

    from curator.project.project import Project


def _lost(plates: list[Plate]) -> list[Plate]:
    return [plate for plate in plates if not holds(plate.candidate.path, plate.candidate.content_id)]


def export(project: "Project", out: Path, *, draft: bool, replace: bool, progress: Progress) -> list[str]:
    if any(out.resolve() in (path, *path.parents) for path in (project.path, project.story_editing.source)):
        raise CuratorError(f"Exporting to {out} would overwrite this book's own files. Choose another name.")
    inside = [
        each.path for each in files.read_folders(project.book.db) if out.resolve().is_relative_to(each.path)
    ]
    if inside and out.suffix.lower() not in BOOK_SUFFIXES:
        raise CuratorError(f"{out} lies in the image folder, where the winners would be imported again.")
    plates = project.illustrating.plates(draft=draft)
    if _lost(plates):  # perhaps only renamed
        project.scanner.scan(progress)
        plates = project.illustrating.plates(draft=draft)
        if lost := _lost(plates):
            first = lost[0]
            raise CuratorError(
                f"{counted(len(lost), 'picture')} cannot be exported: the file is missing or has been "
                f"overwritten. The first is {first.candidate.path}, for paragraph {first.paragraph.number}."
            )
    illustrations = [
        Illustration(
            p.paragraph.number,
            p.candidate.path,
            p.candidate.alt or p.default_alt,
            p.candidate.crop,
            p.stand_in,
        )
        for p in plates
    ]
    ranked = cache(project.rank)

    def later(name: str) -> "Iterator[tables.Row]":
        """Only a folder has tables, so no row is worked out until it is read."""
        if name == "weights":
            yield from project.weights()
        else:
            yield from tables.score_rows(ranked()) if name == "scores" else ranked()

    rows = {
        "scores": (("paragraph", "filename", *project.book.categories), later("scores")),
        "composites": ([column for column in tables.RANK_COLUMNS if column != "scores"], later("composites")),
        "votes": (VOTE_COLUMNS, tables.vote_rows(project.book)),
        "weights": (tables.WEIGHT_COLUMNS, later("weights")),
    }
    export_book(project.book.story, illustrations, out, tables=rows, replace=replace, progress=progress)
    stand_ins = sum(plate.stand_in for plate in plates)
    summary = f"Exported {counted(len(plates) - stand_ins, 'pick')}"
    summary += f" and {counted(stand_ins, 'stand-in')}" * bool(stand_ins) + f" to {out}."
    notices = [summary, project.illustrating.unpicked_notice(), *project.story_editing.unplaced_notices()]
    return [notice for notice in notices if notice]
