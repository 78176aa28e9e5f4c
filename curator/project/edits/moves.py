"""Giving images to paragraphs, with what the owner has said of them."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from curator.book.ballot import OWN_NAME, Kind
from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.story import Status
from curator.project.draft import Draft, command
from curator.project.edits.candidates import admit, bring_version, mark, mark_paragraph
from curator.project.edits.printing import carry_plate
from curator.project.edits.votes import cast, pick, replace_ballot
from curator.project.snapshot import Snapshot
from curator.storage import ballots, candidates


@command("Copy")
def copy(draft: Draft, images: Sequence[Candidate], paragraph: int) -> int:
    copied = 0
    for each in images:
        if admit(draft, paragraph, [each.image], as_they_are=True):
            copied += 1
            if each.version:
                bring_version(draft, paragraph, each.image, each.version)
    return copied


@command("Place")
def place(draft: Draft, paragraphs: Mapping[int, int]) -> None:
    """Give each image its paragraph, unless it has got one meanwhile."""
    for image, paragraph in paragraphs.items():
        if not any(draft.book.by_id[each].number for each in candidates.paragraphs_of(draft.db, image)):
            admit(draft, paragraph, [image])


@command("Move")
def move(draft: Draft, images: Sequence[Candidate], paragraph: int | None) -> int:
    """To another paragraph, or with None out to the Unassigned tray. Returns how many moved.

    A pick stays one, beside any that the paragraph has, and a picture takes its versions along.
    """
    book, moving, picks = draft.book, defaultdict[int, set[int]](set), set[int]()
    for each in images:
        if each.paragraph != (paragraph or 0):
            moving[each.paragraph].add(each.image)
    for each in candidates.read_chosen(draft.db, book.folder_paths, moving):
        if not paragraph and each.image in book.picks.get(each.paragraph, ()):
            raise CuratorError(f"{each.filename} is its paragraph's pick. Clear the pick first.")
        mark(draft, each.paragraph, each.image, placed=False)
        if each.version:
            mark(draft, each.paragraph, each.version, placed=False)
        if paragraph:
            _carry(draft, each, paragraph)
    for each in _spare_versions(book, moving):
        mark(draft, each.paragraph, each.image, placed=False)
        if paragraph:
            _carry(draft, each, paragraph)
    for source, leaving in moving.items():
        if (winners := set(book.picks.get(source, ()))) & leaving:
            picks |= winners & leaving
            replace_ballot(draft, source, Kind.PICK, winners - leaving, ())
    if paragraph:
        admit(draft, paragraph, moving.get(0, ()))
        if picks:
            pick(paragraph, {*picks, *book.picks.get(paragraph, ())}, ()).run(draft)
    return sum(map(len, moving.values()))


def _spare_versions(book: Snapshot, images: Mapping[int, set[int]]) -> Iterator[Candidate]:
    """Those that are stacked with these images, by paragraph."""
    for paragraph, some in images.items():
        picks = book.picks.get(paragraph, ())
        for each in candidates.read(book.db, book.folder_paths, paragraph):
            if each.active and each.version_of in some and each.image not in (*some, *picks):
                yield each


@command("Place pick")
def attach(draft: Draft, unplaced: int, paragraph: int) -> None:
    """Give the candidates, votes and comments of a paragraph that has left the story to one that is in it."""
    book = draft.book
    for each in candidates.read(draft.db, book.folder_paths, unplaced):
        if each.active or each.image in book.picks.get(unplaced, ()):
            _carry(draft, each, paragraph)
    for ballot in book.votes.get(unplaced, ()):
        draft.remove_ballot(ballot)
        moved = replace(ballot, paragraph=paragraph)
        cast(draft, moved) if OWN_NAME.fullmatch(ballot.name) else draft.add_ballot(moved)
    for friend, *answer in ballots.read_answers(draft.db, unplaced):
        draft.put("answers", (paragraph, friend), tuple(answer))
    mark_paragraph(draft, paragraph, status=Status.OPEN)


def _carry(draft: Draft, image: Candidate, paragraph: int) -> None:
    carry_plate(draft, image, paragraph)
    kept = {"alt": image.alt, "crop": image.crop and json.dumps(image.crop), "shortlisted": image.shortlisted}
    mark(draft, paragraph, image.image, placed=True, **{name: value for name, value in kept.items() if value})
    if image.version:
        bring_version(draft, paragraph, image.image, image.version)
