"""Casting votes. Paragraphs and images are given by id, and `seen` is the images that were on screen."""

import json
import secrets
from collections.abc import Collection, Sequence
from dataclasses import replace

from curator.book.ballot import OWN_NAME, Ballot, Kind
from curator.book.story import Status
from curator.project.draft import Draft, command
from curator.project.edits.candidates import admit, mark, mark_paragraph
from curator.storage import candidates


@command("Pick", guests=True)
def pick(draft: Draft, paragraph: int, winners: Collection[int], seen: Collection[int]) -> None:
    _replace(draft, paragraph, Kind.PICK, set(winners), seen)
    rejects = draft.book.rejects(paragraph, draft.reviewer)
    if rejects & set(winners):
        _replace(draft, paragraph, Kind.REJECT, rejects - set(winners), ())
    admit(draft, paragraph, winners)  # a winner may come from a neighbouring paragraph
    if not winners:
        draft.label = "Clear pick"
    elif not draft.is_guest:
        mark_paragraph(draft, paragraph, status=Status.OPEN)


@command("Pick", guests=True)
def toggle_pick(
    draft: Draft, paragraph: int, image: int, seen: Collection[int], *, add: bool = False
) -> None:
    """What a click does: clear this winner, or make it the winner, or with `add` one more."""
    winners = set(draft.book.winners(paragraph, draft.reviewer))
    if image in winners:
        draft.label = "Clear pick"
        _replace(draft, paragraph, Kind.PICK, winners - {image}, seen)
    else:
        pick(paragraph, {image, *winners} if add else {image}, seen).run(draft)


@command("Reject", guests=True)
def toggle_reject(draft: Draft, paragraph: int, images: Collection[int], seen: Collection[int]) -> None:
    rejects = draft.book.rejects(paragraph, draft.reviewer)
    if rejects >= set(images):
        draft.label, rejects = "Clear reject", rejects - set(images)
    else:
        rejects |= set(images)
    _replace(draft, paragraph, Kind.REJECT, rejects, seen)
    winners = set(draft.book.winners(paragraph, draft.reviewer))
    if winners & rejects:
        _replace(draft, paragraph, Kind.PICK, winners - rejects, ())


@command("Duel", guests=True)
def duel(draft: Draft, paragraph: int, winner: int, loser: int) -> None:
    _cast(draft, Ballot(draft.reviewer, "", Kind.DUEL, paragraph, (winner, loser), (1, 0)))


@command("Ranking", guests=True)
def rank(
    draft: Draft, paragraph: int, best: Sequence[int], seen: Collection[int], category: str = ""
) -> None:
    """Put the best three in order. It replaces this reviewer's earlier ranking of the same thing."""
    for earlier in draft.book.cast_by(draft.reviewer, paragraph, Kind.RANKING):
        if earlier.category == category:
            draft.remove_ballot(earlier)
    images = tuple({*seen, *best})
    values = tuple(best.index(image) + 1 if image in best else 0 for image in images)
    _cast(draft, Ballot(draft.reviewer, "", Kind.RANKING, paragraph, images, values, category))
    admit(draft, paragraph, best)


@command("Clear mark")
def set_status(draft: Draft, paragraph: int, status: Status) -> None:
    mark_paragraph(draft, paragraph, status=status)
    if status:
        draft.label = f"Mark “{status}”"
    if status is Status.NO_PICTURE:
        _replace(draft, paragraph, Kind.PICK, set(), ())


@command("Place pick")
def attach(draft: Draft, unplaced: int, paragraph: int) -> None:
    """Give the candidates and votes of a paragraph that has left the story to one that is in it."""
    book = draft.book
    for each in candidates.read(draft.db, book.folder_paths, unplaced):
        kept = {"alt": each.alt, "crop": each.crop and json.dumps(each.crop), "shortlisted": each.shortlisted}
        if each.active or each.image in book.picks.get(unplaced, ()):
            mark(
                draft, paragraph, each.image, placed=True, **{k: value for k, value in kept.items() if value}
            )
    for ballot in book.votes.get(unplaced, ()):
        draft.remove_ballot(ballot)
        moved = replace(ballot, paragraph=paragraph)
        _cast(draft, moved) if OWN_NAME.fullmatch(ballot.name) else draft.add_ballot(moved)
    mark_paragraph(draft, paragraph, status=Status.OPEN)


def _replace(draft: Draft, paragraph: int, kind: Kind, marked: set[int], seen: Collection[int]) -> None:
    earlier = draft.book.cast_by(draft.reviewer, paragraph, kind)
    for ballot in earlier:
        draft.remove_ballot(ballot)
    if marked:
        images = tuple(marked.union(seen, *(ballot.images for ballot in earlier)))
        values = tuple(int(image in marked) for image in images)
        _cast(draft, Ballot(draft.reviewer, "", kind, paragraph, images, values))


def _cast(draft: Draft, ballot: Ballot) -> None:
    """Its name is the same in every copy of the book, so that a guest's changed pick replaces the old one."""
    name = f"{ballot.kind}-{ballot.paragraph}-{draft.book.by_id[ballot.paragraph].crc:08x}"
    ending = secrets.token_hex(4) if ballot.kind is Kind.DUEL else ballot.category
    draft.add_ballot(replace(ballot, name=f"{name}-{ending}" if ending else name))
