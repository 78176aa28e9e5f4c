"""Votes from a table. Each ballot counts once, and a guest's file never speaks for the owner."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from curator.book.ballot import OWN_NAME, Ballot
from curator.book.errors import CuratorError
from curator.book.wording import counted
from curator.formats.answers import read_answers
from curator.formats.tables import BallotRows, read_votes, row_error
from curator.project.draft import Draft, command
from curator.project.edits.options import reviewers, spelled
from curator.project.ingest.answers import take_answers
from curator.project.ingest.report import new_owner_notice
from curator.project.ingest.tables import TableReader, UnknownImage
from curator.storage import ballots, candidates


class WhoseVotes(CuratorError):
    """All that is new in the file carries the owner's name."""


@command("Import votes", casts=False)
def import_votes(draft: Draft, path: Path, reviewer: str | None = None, confirmed: bool = False) -> list[str]:
    """From a table or a friend's answer.

    `reviewer` says whose the answer is, or the table's new ballots under the owner's name.
    """
    if found := read_answers(path):
        return take_answers(draft, found, reviewer)
    return _Import(draft, path, confirmed).run(
        spelled(draft.book, reviewer) if reviewer is not None else None
    )


class _Import:
    def __init__(self, draft: Draft, path: Path, confirmed: bool) -> None:
        self._draft, self._path, book = draft, path, draft.book
        self._reader = TableReader(book)
        self._held = {(ballot.reviewer, ballot.name): ballot for ballot in book.ballots}
        self._castings, self._withdrawn = ballots.read_castings(book.db), ballots.withdrawn_digests(book.db)
        spelling = {name.casefold(): name for name in reviewers(book)} if book.owner else {}
        self._table = [
            rows._replace(reviewer=spelling.get(rows.reviewer.casefold(), rows.reviewer))
            for rows in read_votes(path, book.story, self._reader.longest_story)
        ]
        self._paragraphs = self._find_paragraphs(confirmed)

    def _find_paragraphs(self, confirmed: bool) -> list[int]:
        """The name that Curator gave a ballot tells its paragraph, however the story has been edited."""
        texts, named = self._reader.paragraph_texts(), []
        for rows in self._table:
            own, held = OWN_NAME.fullmatch(rows.name), self._held.get((rows.reviewer, rows.name))
            text = (int(own["paragraph"]), int(own["crc"], 16)) if own and own["crc"] else (0, -1)
            named.append((held.paragraph if held else text[0]) if text in texts else 0)
        pairs = list(zip(self._table, named, strict=True))
        unnamed = [(rows.paragraph, vote.filename) for rows, id_ in pairs if not id_ for vote in rows.votes]
        known = {(rows.paragraph, id_) for rows, id_ in pairs if id_}
        ids = self._reader.numbering(self._path, unnamed, known, confirmed)
        return [id_ or ids[rows.paragraph] for rows, id_ in pairs]

    def run(self, claimant: str | None) -> list[str]:
        book, outcomes, doubted = self._draft.book, Counter[str](), []
        by_tables = self._is_owner_known_by_tables()
        voters = []
        for rows, paragraph in zip(self._table, self._paragraphs, strict=True):
            ballot = None if rows.is_cleared else self._ballot(rows, paragraph)
            if rows.reviewer == book.owner and not by_tables and claimant != book.owner:
                if ballot and self._is_known(ballot):
                    outcomes["known"] += 1
                    continue
                if claimant is None:
                    doubted += [rows] if ballot else []
                    continue
            if rows.reviewer == book.owner and claimant:
                rows, ballot = rows._replace(reviewer=claimant), ballot and replace(ballot, reviewer=claimant)
            outcomes[outcome := self._take(rows, paragraph, ballot)] += 1
            voters += [rows.reviewer] if outcome in ("new", "replaced") else []
        if doubted and not self._draft.edits:
            raise WhoseVotes(
                f"{self._path.name}, row {doubted[0].votes[0].line}: it would replace the owner's own "
                f"{doubted[0].kind} for paragraph {doubted[0].paragraph}, or add to the owner's votes. "
                f"The file calls its reviewer “{book.owner}”, but so might a guest's."
            )
        said = {
            "{} replaced an earlier one of the same name.": outcomes["replaced"],
            "{} no longer counted: its reviewer has cleared it.": outcomes["cleared"],
            "{} had been counted before.": outcomes["known"],
            "{} came under the name of the book's owner.": voters.count(book.owner or ""),
            "Left out {} under the owner's name. To say whose they are, import the file again.": len(doubted),
        }
        notices = [f"Imported {counted(len(voters), 'ballot')}."]
        notices += [sentence.format(counted(count, "ballot")) for sentence, count in said.items() if count]
        if voters and book.owner is None:
            notices.append(new_owner_notice(voters[0]))
        return notices + self._reader.notices

    def _is_owner_known_by_tables(self) -> bool:
        """An owner who has only ever voted in tables made outside Curator has no other way to vote."""
        owner = self._draft.book.owner
        held = [name for reviewer, name in self._held if reviewer == owner]
        sent = [rows.name for rows in self._table if rows.reviewer == owner]
        return bool(held) and not any(map(OWN_NAME.fullmatch, held + sent))

    def _is_known(self, ballot: Ballot) -> bool:
        """Whether the book has it, or had it until it was changed here."""
        held = self._held.get((ballot.reviewer, ballot.name))
        return ballot == held or ballots.digest(ballot) in self._withdrawn

    def _take(self, rows: BallotRows, paragraph: int, ballot: Ballot | None) -> str:
        key = rows.reviewer, rows.name
        held, casting = self._held.get(key), self._castings.get(key)
        if (casting and rows.time <= casting.time) or (ballot and not rows.time and self._is_known(ballot)):
            return "known" if ballot else "nothing"
        if ballot and held and (held.paragraph, held.kind) != (ballot.paragraph, ballot.kind):
            cause = f"the book has another ballot “{held.name}” by {held.reviewer}; give this one a new name"
            raise row_error(self._path, rows.votes[0].line, cause)
        if rows.time and paragraph:
            shown = ballot or held
            self._draft.put("castings", key, (rows.time, paragraph, min(shown.images) if shown else 0))
        if ballot == held:
            return "known" if ballot else "nothing"
        if held:
            self._draft.remove_ballot(held)
        if ballot:
            self._draft.add_ballot(ballot)
        return "cleared" if ballot is None else "replaced" if held else "new"

    def _ballot(self, rows: BallotRows, paragraph: int) -> Ballot:
        values: dict[int, int] = {}
        names, is_own = {vote.filename for vote in rows.votes}, OWN_NAME.fullmatch(rows.name)
        for vote in rows.votes:
            image = is_own and self._reader.first_holder(
                paragraph, vote.filename, also_replaced=rows.time > 0
            )
            if is_own and not image and (image := self._reader.offered(paragraph, vote.filename)):
                candidates.note_shown(self._draft.db, paragraph, [image])
            try:
                image = image or self._reader.image(paragraph, rows.paragraph, vote.filename, names)
            except UnknownImage as error:
                raise row_error(self._path, vote.line, str(error)) from None
            if image in values and len(rows.votes) == 2:
                cause = f"“{vote.filename}” is the same picture as the ballot's other one"
                raise row_error(self._path, vote.line, cause)
            values[image] = values.get(image) or vote.value  # exact copies are one image
        images, marks = zip(*sorted(values.items()), strict=True)
        return Ballot(rows.reviewer, rows.name, rows.kind, paragraph, images, marks, rows.category)
