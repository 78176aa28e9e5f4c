"""Friends' answers. For each paragraph a friend's latest word counts, and none speaks for the owner."""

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
    read_answers,
)
from curator.project.ballot_page import tagged_images
from curator.project.draft import Draft, command
from curator.project.edits.options import spelled
from curator.project.edits.votes import cast
from curator.storage import ballots, work

_REMARKS = {
    "replaced": "That replaces {name}'s earlier choice in {count}.",
    "cleared": "{name} took back their choice in {count}.",
    "known": "Nothing new in {count}.",
    "outdated": "Kept {name}'s later choice in {count}.",
    "unplaced": "Kept for when it returns to the story: {count}.",
    "unknown": "Left out {count} whose pictures this copy of the book lacks.",
}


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
            f"{found.whole[0].name}'s answer is for another book than “{book.title_page['title']}”. "
            "Open the book that the ballot was made from. Nothing was changed."
        )
    if reviewer is not None and len({each.name.casefold() for each in ours}) > 1:
        raise CuratorError("These are several friends' answers, so they cannot be counted under one name.")
    notices = []
    for answer in ours:
        notices += _Import(draft, answer, reviewer).run()
        draft.book = draft.book.advanced()
    if others := len(found.whole) - len(ours):
        notices.append(f"Left out {counted(others, 'answer')} for another book.")
    return notices + ([f"Another answer in it {INCOMPLETE}"] if found.damaged else [])


class _Import:
    def __init__(self, draft: Draft, answer: Answer, reviewer: str | None) -> None:
        self._draft, self._answer, self._tally = draft, answer, Counter[str]()
        given = spelled(draft.book, answer.name if reviewer is None else reviewer)
        self._gave_owners_name = given == draft.reviewer
        self._name = spelled(draft.book, f"{given} (friend)") if self._gave_owners_name else given

    def run(self) -> list[str]:
        for verdict in self._answer.verdicts:
            self._take(verdict)
        name, tally = self._name, self._tally
        parts = [counted(tally[each], each) for each in ("choice", "comment") if tally[each]]
        if parts:
            notices = [f"Imported {name}'s answer: {' and '.join(parts)}."]
        elif tally["known"] == len(self._answer.verdicts):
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

    def _images(self, verdict: Verdict) -> list[int | None]:
        tagged = tagged_images(self._draft.book, verdict.paragraph)
        return [tagged[tag].image if tag in tagged else None for tag in verdict.shown]

    def _take(self, verdict: Verdict) -> None:
        draft, paragraph, time = self._draft, verdict.paragraph, self._answer.time
        images = self._images(verdict)
        if not any(images) or not all(images[: verdict.placed]):
            self._tally["unknown"] += 1
            return
        key = paragraph, self._name
        answered, comment = work.read(draft.db, "answers", key) or (-1, "")
        if time <= answered:
            self._tally["known" if time == answered else "outdated"] += 1
            return
        if draft.book.owner is None:  # or else the first to vote would become it
            draft.configure(owner=draft.reviewer)
            draft.book = draft.book.advanced()
        draft.put("answers", key, (time, verdict.comment))
        outcomes = self._vote(paragraph, list(filter(None, images)), verdict.placed)
        outcomes += ["comment"] if verdict.comment not in ("", comment) else []
        outcomes += ["unplaced"] if outcomes and not draft.book.by_id[paragraph].number else []
        self._tally.update(outcomes or ["known"])

    def _vote(self, paragraph: int, shown: list[int], placed: int) -> list[str]:
        """The favourite is a pick, which polarization and broad appeal count. More places add a ranking."""
        draft, name, time = self._draft, self._name, self._answer.time
        places = {image: place if place <= placed else 0 for place, image in enumerate(shown, 1)}
        images = tuple(sorted(places))
        wanted = {Kind.PICK: tuple(int(places[image] == 1) for image in images)} if placed else {}
        if placed > 1:
            wanted[Kind.RANKING] = tuple(places[image] for image in images)
        held = [
            ballot
            for kind in (Kind.PICK, Kind.RANKING)
            for ballot in draft.book.cast_by(name, paragraph, kind)
            if not ballot.category
        ]
        if ballots.last_choice_time(draft.db, name, paragraph) > time:
            return ["outdated"]  # they have voted in a window since
        if [(each.kind, each.images, each.values) for each in held] == [
            (kind, images, values) for kind, values in wanted.items()
        ]:
            return []
        for ballot in held:
            draft.remove_ballot(ballot)
        new = [cast(draft, Ballot(name, "", kind, paragraph, images, wanted[kind])) for kind in wanted]
        for ballot in (*held, *new):  # so that an older table of votes does not bring the old ones back
            draft.put("castings", (name, ballot.name), (time, paragraph, ballot.images[0]))
        return ["cleared"] if not new else ["choice", "replaced"] if held else ["choice"]
