"""Casting votes. Paragraphs and images are given by id, and `seen` is the images that were on screen."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from curator.book.ballot import Ballot, Kind
from curator.book.errors import CuratorError
from curator.book.story import Status
from curator.project.draft import Draft, command
from curator.project.edits.candidates import admit, mark_paragraph
from curator.storage import candidates


@command("Pick", guests=True)
def pick(draft: Draft, paragraph: int, winners: Collection[int], seen: Collection[int]) -> None:
    replace_ballot(draft, paragraph, Kind.PICK, set(winners), seen)
    _welcome(draft, paragraph, winners)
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
        replace_ballot(draft, paragraph, Kind.PICK, winners - {image}, seen)
    else:
        pick(paragraph, {image, *winners} if add else {image}, seen).run(draft)


@command("Reject", guests=True)
def reject(draft: Draft, paragraph: int, images: Collection[int], seen: Collection[int]) -> None:
    rejects = draft.book.rejects(paragraph, draft.reviewer).union(images)
    replace_ballot(draft, paragraph, Kind.REJECT, rejects, seen)
    winners = set(draft.book.winners(paragraph, draft.reviewer))
    if winners & rejects:
        replace_ballot(draft, paragraph, Kind.PICK, winners - rejects, ())


@command("Reject", guests=True)
def toggle_rejects(draft: Draft, images: Mapping[int, Collection[int]], seen: Collection[int]) -> None:
    """By paragraph. They are cleared only if all are rejected already."""
    rejects = {paragraph: draft.book.rejects(paragraph, draft.reviewer) for paragraph in images}
    clears = all(rejects[paragraph] >= set(some) for paragraph, some in images.items())
    for paragraph, some in images.items():
        if clears:
            draft.label = "Clear reject"
            replace_ballot(draft, paragraph, Kind.REJECT, rejects[paragraph] - set(some), seen)
        else:
            reject(paragraph, some, seen).run(draft)


@command("Duel", guests=True)
def duel(draft: Draft, paragraph: int, winner: int, loser: int) -> None:
    cast(draft, Ballot(draft.reviewer, "", Kind.DUEL, paragraph, (winner, loser), (1, 0)))


@command("Tie", guests=True)
def tie(draft: Draft, paragraph: int, one: int, other: int) -> None:
    cast(draft, Ballot(draft.reviewer, "", Kind.TIE, paragraph, (one, other), (1, 1)))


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
    cast(draft, Ballot(draft.reviewer, "", Kind.RANKING, paragraph, images, values, category))
    _welcome(draft, paragraph, () if category else best)


@command("Clear mark")
def set_status(draft: Draft, paragraph: int, status: Status) -> None:
    mark_paragraph(draft, paragraph, status=status)
    if status:
        draft.label = f"Mark “{status}”"
    if status is Status.NO_PICTURE:
        replace_ballot(draft, paragraph, Kind.PICK, set(), ())


@command("Remove a guest's votes", casts=False)
def remove_guest(draft: Draft, name: str) -> None:
    """With their comments. Their answer can then be imported afresh."""
    book = draft.book
    if name == book.owner:
        raise CuratorError(f"{name} is the book's owner, not a guest.")
    for paragraph in sorted(book.votes.keys() | book.comments.keys()):
        erase(
            draft, name, paragraph, [each for each in book.votes.get(paragraph, ()) if each.reviewer == name]
        )


def erase(draft: Draft, guest: str, paragraph: int, cast_there: Collection[Ballot]) -> None:
    """These ballots and the guest's answer go without a trace."""
    draft.put("answers", (paragraph, guest), None)
    for ballot in cast_there:
        draft.remove_ballot(ballot)
        draft.put("castings", (guest, ballot.name), None)


def _welcome(draft: Draft, paragraph: int, favoured: Collection[int]) -> None:
    """They are rejected no longer. Those from elsewhere become candidates, if it is the owner's wish."""
    rejects = draft.book.rejects(paragraph, draft.reviewer)
    if rejects & set(favoured):
        replace_ballot(draft, paragraph, Kind.REJECT, rejects - set(favoured), ())
    admit(draft, paragraph, () if draft.is_guest else favoured)


def replace_ballot(draft: Draft, paragraph: int, kind: Kind, marked: set[int], seen: Collection[int]) -> None:
    earlier = draft.book.cast_by(draft.reviewer, paragraph, kind)
    for ballot in earlier:
        draft.remove_ballot(ballot)
    if marked:
        images = tuple(marked.union(seen, *(ballot.images for ballot in earlier)))
        values = tuple(int(image in marked) for image in images)
        cast(draft, Ballot(draft.reviewer, "", kind, paragraph, images, values))


def cast(draft: Draft, ballot: Ballot) -> Ballot:
    """Its name is the same in every copy of the book, so that a guest's changed pick replaces the old one."""
    name = f"{ballot.kind}-{ballot.paragraph}-{draft.book.by_id[ballot.paragraph].crc:08x}"
    ending = secrets.token_hex(4) if ballot.kind in (Kind.DUEL, Kind.TIE) else ballot.category
    candidates.note_shown(draft.db, ballot.paragraph, ballot.images)
    draft.add_ballot(named := replace(ballot, name=f"{name}-{ending}" if ending else name))
    return named
