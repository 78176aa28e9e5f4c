"""Friends' answers. For each paragraph a friend's latest word counts, and none speaks for the owner."""

import time
from collections import Counter
from pathlib import Path

from curator.book.ballot import Ballot, Kind
from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.formats.answers import (
    INCOMPLETE,
    Answer,
    Found,
    Verdict,
    book_tag,
    pasted_answers,
    picture_tag,
    read_answers,
)
from curator.project.draft import Draft, command
from curator.project.edits.options import spelled
from curator.project.edits.votes import cast, erase
from curator.project.snapshot import Snapshot
from curator.storage import ballots, candidates, work
from curator.storage.ballots import Generated

_REMARKS = {
    "replaced": "That replaces {name}'s earlier choice in {count}.",
    "cleared": "{name} took back their choice in {count}.",
    "moved": "It no longer counts under its earlier name in {count}.",
    "known": "Nothing new in {count}.",
    "outdated": "Kept {name}'s later choice in {count}.",
    "unplaced": "Kept for when it returns to the story: {count}.",
    "unknown": "Left out {count} whose pictures this copy of the book lacks.",
    "namesake": "{name} answered before from another page or browser. "
    "If this is someone else, count it under another name.",
}


class NamelessAnswer(CuratorError):
    """It was copied from a preview, and the friend typed no name into it."""


@command("Import votes", casts=False)
def import_answer(draft: Draft, source: Path | str, reviewer: str | None = None) -> list[str]:
    """From a file or from pasted text. `reviewer` is a name to count it under, in place of its own."""
    if isinstance(source, str):
        return take_answers(draft, pasted_answers(source), reviewer)
    if found := read_answers(source):
        return take_answers(draft, found, reviewer)
    raise CuratorError(f"{source.name} holds no friend's answer.")


def take_answers(draft: Draft, found: Found, reviewer: str | None) -> list[str]:
    book = draft.book
    ours = [each for each in found.whole if each.book == book_tag(book.settings.book_id)]
    if not ours:
        raise CuratorError(
            f"{found.whole[0].name or 'A friend'}'s answer is for another book than "
            f"“{book.title_page['title']}”. "
            "Open the book that the ballot was made from. Nothing was changed."
        )
    if reviewer is None and not all(each.name for each in ours):
        raise NamelessAnswer("This answer gives no name. Type it after “My name:”, or give --reviewer NAME.")
    if reviewer is not None and len({each.name.casefold() for each in ours if each.name}) > 1:
        raise CuratorError("These are several friends' answers, so they cannot be counted under one name.")
    notices = []
    for answer in ours:
        notices += _Import(draft, answer, reviewer).run()
        draft.book = draft.book.advanced()
    if others := len(found.whole) - len(ours):
        notices.append(f"Left out {counted(others, 'answer')} for another book.")
    return notices + ([f"Another answer in it {INCOMPLETE}"] if found.damaged else [])


def tagged_images(book: Snapshot, paragraph: int) -> dict[bytes, Generated]:
    """By the tag that a page and its answers use. Should two have the same, the older keeps it."""
    found = reversed(ballots.read_generated(book.db, paragraph))
    return {picture_tag(book.settings.book_id, each.content_id): each for each in found}


class _Import:
    def __init__(self, draft: Draft, answer: Answer, reviewer: str | None) -> None:
        if reviewer is not None and not answer.name:  # two friends may have chosen alike
            answer = answer._replace(sender=f"{answer.sender} {spelled(draft.book, reviewer).casefold()}")
        self._draft, self._answer, self._tally = draft, answer, Counter[str]()
        self._known_as = ballots.name_of_sender(draft.db, answer.sender)
        given = spelled(draft.book, self._known_as or answer.name if reviewer is None else reviewer)
        self._gave_owners_name = given == draft.reviewer
        self._name = spelled(draft.book, f"{given} (friend)") if self._gave_owners_name else given
        # One that has no time of its own is the friend's latest.
        self._time = answer.time or max(
            time.time_ns() // 1_000_000, ballots.last_answer_time(draft.db, self._name) + 1
        )

    def run(self) -> list[str]:
        for verdict in self._answer.verdicts:
            self._tally.update(self._take(verdict))
        name, tally = self._name, self._tally
        if parts := [counted(tally[each], each) for each in ("choice", "comment") if tally[each]]:
            notices = [f"Imported {name}'s answer: {' and '.join(parts)}."]
        elif tally["counted"] == len(self._answer.verdicts):
            return [f"{name}'s answer had been counted before."]
        else:
            notices = [f"{name}'s answer adds no choice."]
        notices += [
            sentence.format(name=name, count=counted(tally[outcome], "paragraph"))
            for outcome, sentence in _REMARKS.items()
            if tally[outcome]
        ]
        if self._gave_owners_name:
            notices.append(f"It came under the owner's name, and counts as “{name}”. No pick was changed.")
        return notices

    def _take(self, verdict: Verdict) -> list[str]:
        draft, paragraph, answer = self._draft, verdict.paragraph, self._answer
        tagged = tagged_images(draft.book, paragraph)
        shown = [tagged[tag].image for tag in verdict.shown if tag in tagged]
        if not shown or not tagged.keys() >= set(verdict.shown[: verdict.placed]):
            return ["unknown"]
        if not draft.book.by_id[paragraph].number:  # rewritten perhaps, and its pictures given to the new one
            paragraph = candidates.paragraph_given(draft.db, shown) or paragraph
        earlier = work.read(draft.db, "answers", (paragraph, self._name))
        last_time, sender, comment = earlier or (-1, answer.sender, "")
        doubts = ["namesake"] if sender != answer.sender else []
        if self._time == last_time or (earlier and not answer.time and not doubts):
            return ["known", "counted"]
        if self._time < last_time:
            return ["outdated", *doubts]
        if draft.book.owner is None:  # or else the first to vote would become it
            draft.configure(owner=draft.reviewer)
            draft.book = draft.book.advanced()
        draft.put("answers", (paragraph, self._name), (self._time, answer.sender, verdict.comment))
        outcomes = self._leave_earlier_name(paragraph) + self._vote(paragraph, shown, verdict.placed)
        outcomes += ["comment"] if verdict.comment not in ("", comment) else []
        outcomes += ["unplaced"] if outcomes and not draft.book.by_id[paragraph].number else []
        return (outcomes or ["known"]) + doubts

    def _leave_earlier_name(self, paragraph: int) -> list[str]:
        """An answer that is imported again under another name still counts once."""
        draft, earlier = self._draft, self._known_as
        if earlier is None or earlier in (self._name, draft.reviewer):
            return []
        row = work.read(draft.db, "answers", (paragraph, earlier))
        if not (row and row[1] == self._answer.sender):
            return []
        erase(draft, earlier, paragraph, self._choices(earlier, paragraph))
        return ["moved"]

    def _choices(self, name: str, paragraph: int) -> list[Ballot]:
        book = self._draft.book
        held = (each for kind in (Kind.PICK, Kind.RANKING) for each in book.cast_by(name, paragraph, kind))
        return [each for each in held if not each.category]

    def _vote(self, paragraph: int, shown: list[int], placed: int) -> list[str]:
        """The favourite is a pick, which polarization and broad appeal count. More places add a ranking."""
        draft, name = self._draft, self._name
        if ballots.last_choice_time(draft.db, name, paragraph) > self._time:
            return ["outdated"]  # they have voted in a window since
        images, places = tuple(sorted(shown)), dict(zip(shown, range(1, placed + 1), strict=False))
        pick = Kind.PICK, images, tuple(int(places.get(image) == 1) for image in images)
        ranking = Kind.RANKING, images, tuple(places.get(image, 0) for image in images)
        wanted, held = [pick, ranking][:placed], self._choices(name, paragraph)
        if [(each.kind, each.images, each.values) for each in held] == wanted:
            return []
        for ballot in held:
            draft.remove_ballot(ballot)
        new = [cast(draft, Ballot(name, "", kind, paragraph, images, values)) for kind, _, values in wanted]
        for ballot in (*held, *new):  # so that an older table of votes does not bring the old ones back
            draft.put("castings", (name, ballot.name), (self._time, paragraph, ballot.images[0]))
        return ["cleared"] if not new else ["choice", "replaced"] if held else ["choice"]
