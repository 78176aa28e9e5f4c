"""Casting votes, and reading back what they say."""

import uuid
import zlib
from collections.abc import Collection, Iterable, Sequence

from curator.book.ballot import Ballot, Kind
from curator.book.errors import CuratorError
from curator.book.story import BookParagraph, Status
from curator.project.history import Edit, FirstVote, History, SetBallot, SetCandidate, SetParagraph
from curator.project.state import OpenBook, Topic
from curator.storage import candidates

DEFAULT_REVIEWER = "Me"


class Voting:
    """Paragraphs and images are given by id. `seen` is the images that were on screen."""

    def __init__(self, book: OpenBook, history: History) -> None:
        self._book = book
        self._history = history
        self._reviewer = ""

    @property
    def owner(self) -> str | None:
        return self._book.settings.get("owner")

    @property
    def reviewer(self) -> str:
        """Who is voting now. A book always opens as its owner."""
        return self._reviewer or self.owner or DEFAULT_REVIEWER

    @property
    def included_guests(self) -> list[str]:
        return list(self._book.settings.get("included_guests", []))

    def reviewers(self) -> list[str]:
        names = {ballot.reviewer for ballot in self._book.ballots} | {
            self.reviewer,
            self.owner or self.reviewer,
        }
        return sorted(names, key=lambda name: (name != self.owner, name.casefold()))

    def known(self, name: str) -> str:
        """A reviewer's name as the book spells it."""
        names = [*self.reviewers(), *self.included_guests]
        if found := next((each for each in names if each.casefold() == name.strip().casefold()), None):
            return found
        raise CuratorError(f"“{name}” has not voted. Reviewers: {', '.join(self.reviewers())}.")

    def switch_reviewer(self, name: str) -> None:
        name = " ".join(name.split())
        if not name:
            raise CuratorError("A reviewer needs a name.")
        self._reviewer = next(
            (known for known in self.reviewers() if known.casefold() == name.casefold()), name
        )
        self._book.changed(Topic.SETTINGS)

    def set_roles(self, owner: str, included_guests: Iterable[str]) -> None:
        """Name the owner, and the guests whose votes also train the owner's taste."""
        owner = self.known(owner)
        included = sorted({*map(self.known, included_guests)} - {owner})
        if owner != self.owner:
            self._history.clear()  # undoing the first vote would take the owner away again
        self._book.configure(Topic.SETTINGS, owner=owner, included_guests=included)

    def _own(self, paragraph: int, kind: Kind, reviewer: str | None) -> list[Ballot]:
        return [b for b in self._book.ballots_for(paragraph) if b.kind is kind and b.reviewer == reviewer]

    def winners(self, paragraph: int, reviewer: str | None) -> list[int]:
        """The images of the reviewer's latest pick."""
        picks = (ballot.marked for ballot in reversed(self._own(paragraph, Kind.PICK, reviewer)))
        return next(filter(None, picks), [])

    def rejects(self, paragraph: int, reviewer: str | None) -> set[int]:
        rejected = {
            image for ballot in self._own(paragraph, Kind.REJECT, reviewer) for image in ballot.marked
        }
        return rejected - set(self.winners(paragraph, reviewer))

    def duels(self, paragraph: int) -> list[Ballot]:
        return self._own(paragraph, Kind.DUEL, self.reviewer)

    def illustrations(self) -> dict[int, list[int]]:
        """The owner's winners for each paragraph that has any, in the story or not."""
        owner = self.owner
        picks = (
            (b.paragraph, b.marked) for b in self._book.ballots if b.kind is Kind.PICK and b.reviewer == owner
        )
        return {paragraph: winners for paragraph, winners in picks if winners}

    def is_open(self, paragraph: BookParagraph) -> bool:
        """Whether the paragraph still waits for the current reviewer."""
        return paragraph.status is Status.OPEN and not self.winners(paragraph.id, self.reviewer)

    def toggle_pick(self, paragraph: int, image: int, seen: Collection[int], *, add: bool = False) -> None:
        """What a click does: clear this winner, or make it the winner, or with `add` one more."""
        with self._history.acting():
            winners = set(self.winners(paragraph, self.reviewer))
            if image in winners:
                self._cast(
                    "Clear pick", paragraph, self._replace(paragraph, Kind.PICK, winners - {image}, seen)
                )
            else:
                self.pick(paragraph, {image, *winners} if add else {image}, seen)

    def pick(self, paragraph: int, winners: Collection[int], seen: Collection[int]) -> None:
        with self._history.acting():
            edits = self._replace(paragraph, Kind.PICK, set(winners), seen)
            rejects = self.rejects(paragraph, self.reviewer)
            if rejects & set(winners):
                edits += self._replace(paragraph, Kind.REJECT, rejects - set(winners), ())
            edits += self._admit(paragraph, winners)
            if winners and self._book.by_id[paragraph].status and self.owner in (self.reviewer, None):
                edits.append(SetParagraph(paragraph, "status", Status.OPEN))
            self._cast("Pick", paragraph, edits)

    def toggle_reject(self, paragraph: int, images: Collection[int], seen: Collection[int]) -> None:
        with self._history.acting():
            rejects, winners = (
                self.rejects(paragraph, self.reviewer),
                set(self.winners(paragraph, self.reviewer)),
            )
            restoring = rejects >= set(images)
            rejects = rejects - set(images) if restoring else rejects | set(images)
            edits = self._replace(paragraph, Kind.REJECT, rejects, seen)
            if winners & rejects:
                edits += self._replace(paragraph, Kind.PICK, winners - rejects, ())
            self._cast("Clear reject" if restoring else "Reject", paragraph, edits)

    def duel(self, paragraph: int, winner: int, loser: int) -> None:
        name = f"duel-{uuid.uuid4().hex[:12]}"
        ballot = Ballot(self.reviewer, name, Kind.DUEL, paragraph, (winner, loser), (1, 0))
        self._cast("Duel", paragraph, [SetBallot.to(ballot)])

    def rank(self, paragraph: int, best: Sequence[int], seen: Collection[int], category: str = "") -> None:
        """Put the best three in order. It replaces this reviewer's earlier ranking of the same thing."""
        places = {image: place for place, image in enumerate(best, 1)}
        images = tuple(sorted({*seen, *best}))
        values = tuple(places.get(image, 0) for image in images)
        name = self._ballot_name(Kind.RANKING, paragraph) + (f"-{category}" if category else "")
        ballot = Ballot(self.reviewer, name, Kind.RANKING, paragraph, images, values, category)
        with self._history.acting():
            earlier = [b for b in self._own(paragraph, Kind.RANKING, self.reviewer) if b.category == category]
            edits = [*map(SetBallot.without, earlier), SetBallot.to(ballot), *self._admit(paragraph, best)]
            self._cast("Ranking", paragraph, edits)

    def set_status(self, paragraph: int, status: Status) -> None:
        with self._history.acting():
            edits: list[Edit] = [SetParagraph(paragraph, "status", status)]
            if status is Status.NO_PICTURE:
                if self.winners(paragraph, self.owner) and self.reviewer != self.owner:
                    raise CuratorError(f"Only {self.owner} can take the picture away from this paragraph.")
                edits += map(SetBallot.without, self._own(paragraph, Kind.PICK, self.owner))
            self._history.do(f"Mark “{status}”" if status else "Clear mark", edits)

    def _admit(self, paragraph: int, images: Iterable[int]) -> list[Edit]:
        """A winner may come from a neighbouring paragraph's candidates."""
        strangers = (image for image in images if not candidates.is_active(self._book.db, paragraph, image))
        return [SetCandidate(paragraph, image, "active", True) for image in strangers]

    def _ballot_name(self, kind: Kind, paragraph: int) -> str:
        """The same every time, so that a guest's changed pick replaces the old one in the owner's book."""
        return f"{kind}-{paragraph}-{zlib.crc32(self._book.by_id[paragraph].text.encode()):08x}"

    def _replace(self, paragraph: int, kind: Kind, marked: set[int], seen: Collection[int]) -> list[Edit]:
        earlier = self._own(paragraph, kind, self.reviewer)
        edits: list[Edit] = [SetBallot.without(ballot) for ballot in earlier]
        if marked:
            images = tuple(sorted(marked.union(seen, *(ballot.images for ballot in earlier))))
            values = tuple(int(image in marked) for image in images)
            name = self._ballot_name(kind, paragraph)
            edits.append(SetBallot.to(Ballot(self.reviewer, name, kind, paragraph, images, values)))
        return edits

    def _cast(self, label: str, paragraph: int, edits: Sequence[Edit]) -> None:
        first_vote = [FirstVote(paragraph, self.reviewer)] if edits and self.owner is None else []
        self._history.do(label, [*first_vote, *edits])
