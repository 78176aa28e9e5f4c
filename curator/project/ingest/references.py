"""Keeping a small copy of each winner in the book, by which its versions are known once its file is gone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from curator.book.candidate import Candidate
from curator.book.progress import Progress, no_progress
from curator.images.versions import Fingerprint, read_reference
from curator.project.draft import CURATOR, Draft, command
from curator.project.snapshot import Snapshot
from curator.project.writer import Writer
from curator.storage import candidates, files, versions

BATCH, _THREADS = 48, 4


def unreferenced(book: Snapshot) -> list[Candidate]:
    """The winners that lack a reference. One whose file is gone is listed only until it has been tried."""
    in_use, tried = versions.read_in_use(book.db), versions.read_referenced(book.db)
    lacking = {
        paragraph: [each for each in images if not tried.get(in_use.get((paragraph, each), each))]
        for paragraph, images in book.picks.items()
    }
    found = candidates.read_chosen(book.db, book.folder_paths, lacking)
    return [each for each in found if each.present or each.shown not in tried]


def keep_references(writer: Writer, winners: Sequence[Candidate], progress: Progress = no_progress) -> None:
    if writer.book.db.cannot_save:
        return
    with ThreadPoolExecutor(_THREADS, "curator-references") as pool:
        for start in range(0, len(winners), BATCH):
            progress("Remembering the winners", start, len(winners))
            paths = {each.content_id: each.path for each in winners[start : start + BATCH]}
            made = dict(zip(paths, pool.map(read_reference, paths.values(), paths), strict=True))
            writer.submit(_store(made), CURATOR)


@command("")
def _store(draft: Draft, references: dict[str, bytes | None]) -> None:
    for content_id, image in files.images_by_content(draft.db, references).items():
        versions.write_reference(draft.db, image, references[content_id])


def fingerprint_of(book: Snapshot, candidate: Candidate) -> Fingerprint:
    kept = versions.read_references(book.db, [candidate.shown]).get(candidate.shown)
    return Fingerprint(candidate.signature, kept or read_reference(candidate.path, candidate.content_id))
