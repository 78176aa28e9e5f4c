"""The winners' versions, for reports and notices."""

from typing import Any

from curator.book.candidate import Candidate
from curator.book.wording import counted, listed
from curator.images.embedded import Embedded
from curator.images.facts import holds
from curator.project.snapshot import Snapshot
from curator.storage import candidates, library

VERSION_COLUMNS = ("paragraph", "filename", "kind", "in_use", "present", "width", "height", "path")


def made_with(book: Snapshot, image: Candidate) -> Embedded:
    """Its original's prompt and seed, since editors drop them and upscalers write their own."""
    found = (library.read_prompt(book.db, each) for each in (image.source, image.shown, image.image))
    return next((each for each in found if each.prompt or each.seed), Embedded())


def family_of(book: Snapshot, winner: Candidate) -> list[Candidate]:
    """Its original, and then the files that are or could be used in its place, each as itself."""
    found = candidates.as_found(book.db, book.folder_paths, winner.paragraph)
    others = [
        each
        for each in found
        if each.image == winner.version
        or (each.active and each.image != winner.image and each.version_of in (winner.image, winner.source))
    ]
    return [next(each for each in found if each.image == winner.image), *others]


def _winners(book: Snapshot) -> list[tuple[int, Candidate]]:
    found = candidates.read_chosen(book.db, book.folder_paths, book.picks)
    numbered = ((book.by_id[each.paragraph].number, each) for each in found)
    return sorted((each for each in numbered if each[0]), key=lambda each: each[0])


def version_rows(book: Snapshot, paragraph: int | None = None) -> list[dict[str, Any]]:
    """Each winner's original and versions."""
    rows = []
    for number, winner in (each for each in _winners(book) if paragraph in (None, each[0])):
        for each in family_of(book, winner):
            kind = (
                "original" if each.image == winner.image else "version" if each.version_of else "replacement"
            )
            facts = each.image == winner.shown, each.present, each.width, each.height, str(each.path)
            made = made_with(book, each._replace(version=0))
            row = dict(zip(VERSION_COLUMNS, (number, each.filename, kind, *facts), strict=True))
            rows.append(row | {"prompt": made.prompt, "seed": made.seed})
    return rows


def version_notices(book: Snapshot) -> list[str]:
    used = [
        (f"paragraph {number}", f"{each.name}, {each.width} × {each.height}")
        for number, each in _winners(book)
        if each.version
    ]
    return [f"Using a retouched version of {counted(len(used), 'winner')}:", *listed(used)] if used else []


def changed_file_notices(book: Snapshot) -> list[str]:
    """It reads every winner's file."""
    lost = [(f"paragraph {n}", str(e.path)) for n, e in _winners(book) if not holds(e.path, e.content_id)]
    heading = f"Missing or changed: the file of {counted(len(lost), 'winner')}. An import looks for versions."
    return [heading, *listed(lost)] if lost else []
