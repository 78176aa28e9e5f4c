"""Finding the versions of winners during a scan, and using those that have overwritten them."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path

from curator.book.progress import Progress
from curator.images.decode import UnreadableImage
from curator.images.facts import ImageFacts, read_facts
from curator.project.draft import OWNER
from curator.project.edits.versions import use_versions
from curator.project.ingest.kinship import Kinship, Winners
from curator.project.ingest.references import keep_references, unreferenced
from curator.project.ingest.retouches import Retouches
from curator.project.writer import Writer
from curator.storage import candidates, files


class VersionFinder:
    """It serves one scan, and outlasts its restarts."""

    def __init__(self, writer: Writer, pool: Executor) -> None:
        self._writer, self._pool = writer, pool
        self._winners: Winners | None = None
        self._found: dict[tuple[int, str], Kinship] = {}  # by paragraph and content id
        self._suspected: set[Path] = set()

    def prepare(self, arrivals: int, progress: Progress) -> None:
        """Call it once the scan has noted which files are gone."""
        book = self._writer.book
        new = [] if book.db.cannot_save else unreferenced(book)
        keep_references(self._writer, new, progress)
        overwritten = {each.path for each in new if each.replaced}
        self._winners = Winners(book, arrivals) if book.picks and (arrivals or overwritten) else None
        for path in overwritten:  # perhaps before they were picked, so that the file is not a new one
            with suppress(UnreadableImage):
                self.find([(path, read_facts(path))])

    def find(self, read: Sequence[tuple[Path, ImageFacts | str]]) -> dict[str, list[Kinship]]:
        """By content id."""
        if not (winners := self._winners):
            return {}
        images = [(path, facts) for path, facts in read if isinstance(facts, ImageFacts)]
        suspected = [
            (*file, some) for file, some in zip(images, winners.suspects(images), strict=True) if some
        ]
        self._suspected.update(path for path, *_ in suspected)
        found = defaultdict(list)
        for kinships in self._pool.map(lambda each: list(winners.kinships(*each)), suspected):
            for each in kinships:
                key = each.swap.candidate.paragraph, each.swap.content_id
                found[each.swap.content_id].append(each)
                self._found[key] = each if each.overwrites else self._found.get(key, each)
        return found

    def keep_winners(self) -> Retouches:
        """It is the owner's step, so that it can be undone."""
        if not self._suspected:
            return Retouches()
        book, found = self._writer.book, self._found.values()
        swaps = [
            each.swap
            for each in found
            # Where files have only exchanged names, the winner is still to be had.
            if each.overwrites
            and not (each.is_stranger and files.is_present(book.db, each.swap.candidate.shown))
        ]
        kept = self._writer.submit(use_versions(swaps, "Keep a retouched winner"), OWNER) if swaps else []
        keep_references(self._writer, [each.after for each in kept])  # for the next save
        book, beside = self._writer.book, defaultdict(list)
        ids = files.images_by_content(book.db, (each.swap.content_id for each in found))
        for swap in (each.swap for each in found if not each.overwrites and each.swap.content_id in ids):
            beside[swap.candidate.paragraph].append(ids[swap.content_id])
        winners = candidates.read_chosen(book.db, book.folder_paths, book.picks)
        return Retouches(
            {each.paragraph: book.by_id[each.paragraph].number for each in winners},
            kept,
            candidates.read_chosen(book.db, book.folder_paths, beside),
            [each for each in winners if each.replaced and each.path in self._suspected],
        )
