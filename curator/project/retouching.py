"""Putting a version, or any file, in a winner's place at the user's wish.

Files are read and compared first, so that the writer is held up only for the change itself.
"""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from curator.book.atomic import unused_name, written_atomically
from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.images.decode import UnreadableImage
from curator.images.embedded import Embedded
from curator.images.facts import ImageFacts, holds, read_facts
from curator.images.scan import is_listed
from curator.images.versions import Fingerprint, read_reference, recognise
from curator.project.draft import OWNER, Draft, command
from curator.project.edits.versions import Swap, use_versions
from curator.project.ingest.destinations import add_own_folder
from curator.project.ingest.folders import containing
from curator.project.ingest.references import fingerprint_of, keep_references, unreferenced
from curator.project.ingest.tables import TableReader
from curator.project.snapshot import Snapshot
from curator.project.views.versions import family_of
from curator.project.writer import Writer
from curator.storage import candidates, files, library


def _winners(book: Snapshot, paragraph: int) -> list[Candidate]:
    if not (picks := book.picks.get(paragraph)):
        raise CuratorError(f"Paragraph {book.by_id[paragraph].number} has no pick yet.")
    return candidates.read_chosen(book.db, book.folder_paths, {paragraph: picks})


def candidate_named(book: Snapshot, number: int, filename: str) -> Candidate:
    paragraph = book.numbered(number).id
    image = TableReader(book).image(paragraph, number, filename, as_found=True)
    return next(e for e in candidates.as_found(book.db, book.folder_paths, paragraph) if e.image == image)


def winner_named(book: Snapshot, number: int, filename: str | None) -> Candidate:
    """The name is needed only where the paragraph has several."""
    winners = _winners(book, book.numbered(number).id)
    image = TableReader(book).image(winners[0].paragraph, number, filename) if filename else None
    if len(named := [each for each in winners if image in (None, each.image)]) != 1:
        options = " or ".join(each.name for each in winners)
        raise CuratorError(f"Name one of the winners of paragraph {number}: {options}.")
    return named[0]


def use_stacked(writer: Writer, versions: Sequence[Candidate]) -> list[str]:
    """Use each in place of the winner that it is a version of, or whose file it has overwritten."""
    book = writer.refresh()
    newest = {swap.candidate.key: swap for each in versions if (swap := _swap_for(book, each))}
    return _carry_out(writer, list(newest.values()), "Use this version")


def _read(path: Path) -> tuple[ImageFacts, Fingerprint]:
    try:
        facts = read_facts(path)
    except UnreadableImage as reason:
        raise CuratorError(f"Cannot use {path}: {reason}.") from reason
    return facts, Fingerprint(facts.signature, read_reference(path, facts.content_id))


def _swap_for(book: Snapshot, version: Candidate) -> Swap | None:
    winners = _winners(book, version.paragraph)
    if any(each.content_id == version.content_id for each in winners):
        return None
    facts, later = _read(version.path)
    if facts.content_id != version.content_id:
        raise CuratorError(f"{version.path} has changed since Curator read it.")
    swaps = [Swap(each, version.content_id, recognise(fingerprint_of(book, each), later)) for each in winners]
    for swap in swaps:
        if swap.frame or version.image in (each.image for each in family_of(book, swap.candidate)):
            return swap
    for swap in swaps:
        if swap.candidate.path == version.path:
            return swap
    raise CuratorError(
        f"{version.name} does not look like a version of the winner. "
        "Pick it instead, or replace the winner with that file."
    )


def use_original(writer: Writer, winner: Candidate) -> list[str]:
    book = writer.refresh()
    original = family_of(book, winner)[0]._replace(version=0)
    frame = recognise(fingerprint_of(book, winner), fingerprint_of(book, original))
    return _carry_out(writer, [Swap(winner, original.content_id, frame)], "Go back to the original")


def replace_with_file(writer: Writer, winner: Candidate, path: Path) -> list[str]:
    """A file from outside the book's folders is copied to a folder beside the book."""
    book, path = writer.refresh(), path.resolve()
    facts, later = _read(path)
    known = files.images_by_content(book.db, [facts.content_id]).get(facts.content_id, 0)
    if known != winner.image and known in book.picks.get(winner.paragraph, ()):
        raise CuratorError(f"{path.name} is a winner of this paragraph already.")
    swap, notices = Swap(winner, facts.content_id, recognise(fingerprint_of(book, winner), later)), []
    if not ((source := book.source_of(known)) and holds(source[1], facts.content_id)):
        folder = containing(book, path)
        if not (folder and is_listed(path.relative_to(folder.path))):
            path = _copy_in(book, path)
            notices.append(f"Copied it to {path.parent}.")
        writer.submit(_take_in(path, facts), OWNER)
    return _carry_out(writer, [swap], "Replace with a file") + notices


def _copy_in(book: Snapshot, path: Path) -> Path:
    if reason := book.db.cannot_save:
        raise CuratorError(f"Nothing was saved: {reason}.")
    name = path.name if is_listed(Path(path.name)) else "replacement"
    target = unused_name(book.db.home / f"{book.db.path.stem} versions" / name)
    try:
        target.parent.mkdir(exist_ok=True)
        with written_atomically(target) as draft:
            shutil.copyfile(path, draft)
    except OSError as error:
        raise CuratorError(f"Cannot copy {path.name} to {target.parent}: {error.strerror}.") from error
    return target


@command("Add a file", undoable=False)
def _take_in(draft: Draft, path: Path, facts: ImageFacts) -> None:
    """Without a scan, which would place it by its name."""
    db, status = draft.db, path.stat()
    if not (folder := containing(draft.book, path)):
        add_own_folder(draft, path.parent)
        folder = files.read_folders(db)[-1]
    name, image = path.relative_to(folder.path).as_posix(), files.write_image(db, facts)
    library.write_prompt(db, image, Embedded(facts.prompt, facts.seed))
    if not files.is_recorded(db, folder.id, name, image):
        earlier = files.read_files(db, folder.id).get(name)
        files.set_state(db, [earlier.id] if earlier else [], "replaced")
        files.add_file(db, folder.id, name, (status.st_size, status.st_mtime_ns), image, None, "")
    files.follow_moves(db)


def _carry_out(writer: Writer, swaps: list[Swap], label: str) -> list[str]:
    notices = []
    for _, now, _, caveat in writer.submit(use_versions(swaps, label), OWNER):
        used = now.name if now.version else f"the original, {now.name}"
        notices.append(f"Paragraph {writer.book.by_id[now.paragraph].number} now uses {used}.")
        gone = "" if now.present else "Its file is gone: put it back, or pick another picture."
        notices += filter(None, [gone, caveat])
    remember_winners(writer)
    return notices or ["That file is in use already."]


def remember_winners(writer: Writer, most: int | None = None) -> None:
    """So that their versions can be recognised. Those whose files are gone are left to the next scan."""
    with suppress(CuratorError):  # what the user asked for is saved, and the next scan tries again
        keep_references(writer, [each for each in unreferenced(writer.book) if each.present][:most])
