"""Recording what a scan has found. `scanned` is the snapshot that the scan began with."""

from collections.abc import Mapping
from pathlib import Path

from curator.images.embedded import Embedded
from curator.images.facts import ImageFacts
from curator.images.scan import FoundFile
from curator.project.draft import Draft, command
from curator.project.edits.versions import link
from curator.project.ingest.destinations import SENT_HERE
from curator.project.ingest.kinship import Kinship
from curator.project.ingest.match import BookPlacer, Place
from curator.project.ingest.report import ScanReport
from curator.project.snapshot import Snapshot
from curator.storage import candidates, files, library
from curator.storage.files import Folder, KnownFile

Fresh = tuple[FoundFile, KnownFile | None]  # a file to read, and its record if it is only to be refreshed


class Overtaken(Exception):
    """The story or a folder's rule changed during the scan."""


def _check(draft: Draft, scanned: Snapshot) -> None:
    if draft.book.layout != scanned.layout:
        raise Overtaken


@command("")
def record_losses(
    draft: Draft,
    scanned: Snapshot,
    gone: list[int],
    replaced: list[int],
    confirmed: list[tuple[int, int, int]],
) -> None:
    _check(draft, scanned)
    files.set_state(draft.db, gone, "missing")
    files.set_state(draft.db, replaced, "replaced")
    files.confirm(draft.db, confirmed)


@command("")
def store_files(
    draft: Draft,
    scanned: Snapshot,
    folder: Folder,
    placer: BookPlacer,
    read: list[tuple[FoundFile, KnownFile | None, ImageFacts | str]],
    kinships: Mapping[str, list[Kinship]],
) -> ScanReport:
    """`kinships` are by content id."""
    _check(draft, scanned)
    db, report = draft.db, ScanReport()
    draft.configure(import_unfinished=True)
    for found, record, fact in read:
        stamp = (found.size, found.mtime_ns)
        image = None if isinstance(fact, str) else files.write_image(db, fact)
        if image and not isinstance(fact, str):
            library.write_prompt(db, image, Embedded(fact.prompt, fact.seed))
        if record and image:
            files.confirm(db, [(*stamp, record.id)])
        elif record or files.is_recorded(db, folder.id, found.name, image):
            continue  # another program may be importing the same folder
        elif isinstance(fact, str):
            files.add_file(db, folder.id, found.name, stamp, None, None, fact)
        elif image:
            place = placer.place(found.name, fact.prompt)
            file = files.add_file(db, folder.id, found.name, stamp, image, place.numbered, place.note)
            if (kin := kinships.get(fact.content_id)) and not candidates.paragraphs_of(db, image):
                _stack(draft, image, file, place, kin)
            else:
                _assign(draft, image, file, place, placer, report)
    return report


@command("")
def store_prompts(draft: Draft, scanned: Snapshot, read: list[tuple[int, Embedded]]) -> None:
    _check(draft, scanned)
    for image, found in read:
        library.write_prompt(draft.db, image, found)


def _stack(draft: Draft, image: int, file: int, place: Place, kinships: list[Kinship]) -> None:
    """Put a version beside its winner, as well as where its name belongs."""
    named = () if place.how == SENT_HERE else place.paragraphs
    for (winner, *_), overwrites, _ in kinships:
        link(draft, image, winner)
        others = candidates.paragraphs_of(draft.db, winner.shown) if overwrites else named
        for paragraph in {winner.paragraph, *others}:
            candidates.match(draft.db, paragraph, image, file)


def _assign(
    draft: Draft, image: int, file: int, place: Place, placer: BookPlacer, report: ScanReport
) -> None:
    db = draft.db
    if lost := files.lost_names(db, image):
        report.moved += 1
        # A renamed file keeps its paragraph, unless another number or the manifest says otherwise.
        says_more = place.numbered or place.how == "manifest"
        had = [(numbered,) if numbered else placer.place(name).paragraphs for name, numbered in lost.items()]
        same_number = place.written and any(placer.place(name).written == place.written for name in lost)
        if same_number and any(lost.values()):
            files.set_match(db, file, next(filter(None, lost.values())), "")
        if not says_more or same_number or (place.paragraphs in had and not place.past_winner):
            return
        if place.numbered and not place.past_winner:
            for paragraph in {each for paragraphs in had for each in paragraphs}:
                candidates.unmatch(db, paragraph, image)
    before = set(candidates.paragraphs_of(db, image))
    for paragraph in place.paragraphs:
        candidates.match(db, paragraph, image, file)
    if set(candidates.paragraphs_of(db, image)) - before:
        report.placed[place.how] += 1
    elif not lost and before:
        report.repeated += 1
    elif not lost:
        report.unplaced[place.note or "taken out of its paragraph"] += 1


@command("")
def follow_moves(draft: Draft, offline: list[Path]) -> list[Path]:
    """Returns the folders that are still missed. One whose files have all turned up elsewhere is dropped."""
    files.follow_moves(draft.db)
    missing = (each for each in draft.book.folders if each.path in offline)
    return [each.path for each in missing if not files.forget_if_empty(draft.db, each.id)]
