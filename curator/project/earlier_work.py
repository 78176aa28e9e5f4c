"""Picks made before the book existed: a manifest's `picked` column, and files named as past winners."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curator.book.ballot import Ballot, Kind
from curator.book.progress import Progress
from curator.images.likeness import find_original
from curator.project.history import Edit, FirstVote, History, SetBallot
from curator.project.placing import Placer
from curator.project.reports import counted, new_owner_notice
from curator.project.state import OpenBook, Topic
from curator.project.voting import Voting
from curator.storage import ballots, candidates, files, settings

STORED_AT_ONCE = 25


class _Finding(NamedTuple):
    paragraph: int
    winners: list[int]
    shown: list[int]
    originals: dict[int, int]  # by copy; only those found just now
    crops: set[int]  # of the winners, as an export writes them
    is_new: bool  # these winners were never adopted before


class EarlierWork:
    def __init__(self, book: OpenBook, history: History, voting: Voting) -> None:
        self._book, self._history, self._voting = book, history, voting

    def adopt(self, placers: Mapping[int, Placer], progress: Progress) -> list[str]:
        """Cast the owner's ballot for each such paragraph, once. Returns notices."""
        winners, maybe_copies = self._find(placers)
        if not winners:
            return []
        db, paragraphs = self._book.db, sorted(winners)
        counts, known = candidates.counts(db), files.originals(db, maybe_copies)
        had_owner, cast, copies, overruled = self._voting.owner is not None, 0, 0, 0
        for start in range(0, len(paragraphs), STORED_AT_ONCE):
            findings = []
            for done, paragraph in enumerate(paragraphs[start : start + STORED_AT_ONCE], start):
                adopted, among = settings.read(db, _record(paragraph)) or ([], 0)
                is_new = not winners[paragraph] <= set(adopted)
                if is_new or among != counts.get(paragraph, 0):
                    progress("Adopting earlier picks", done, len(paragraphs))
                    findings.append(self._examine(paragraph, winners[paragraph], maybe_copies, known, is_new))
            voted = self._store(findings, known) if findings else set()
            cast += len(voted)
            copies += sum(len(each.originals) for each in findings)
            overruled += sum(each.is_new and each.paragraph not in voted for each in findings)
        notices = [
            cast and f"Took earlier picks for {counted(cast, 'paragraph')}.",
            copies and f"Found the original of {counted(copies, 're-saved or cropped winner')}.",
            overruled
            and f"Kept this book's own pick over an earlier one in {counted(overruled, 'paragraph')}.",
            cast and not had_owner and new_owner_notice(str(self._voting.owner)),
        ]
        return [notice for notice in notices if isinstance(notice, str)]

    def _find(self, placers: Mapping[int, Placer]) -> tuple[dict[int, set[int]], set[int]]:
        """The winners that are candidates, by paragraph, and the images that only a winner's file holds."""
        db = self._book.db
        winners: defaultdict[int, set[int]] = defaultdict(set)
        named_as_winner: dict[int, bool] = {}
        for folder, placer in placers.items():
            for file in files.read_files(db, folder).values():
                if file.image and file.present:
                    place = placer.place(file.name)
                    named_as_winner[file.image] = named_as_winner.get(file.image, True) and place.past_winner
                    for paragraph in (self._book.numbered(number).id for number in place.wins):
                        if candidates.is_active(db, paragraph, file.image):
                            winners[paragraph].add(file.image)
        return winners, {image for image, only in named_as_winner.items() if only}

    def _examine(
        self, paragraph: int, winners: set[int], maybe_copies: set[int], known: dict[int, int], is_new: bool
    ) -> _Finding:
        shown = candidates.read(self._book.db, paragraph)
        others = [each for each in shown if each.present and each.image not in maybe_copies]
        originals = {}
        for copy in shown:
            if others and copy.image in winners and copy.image in maybe_copies and copy.image not in known:
                index = find_original(copy.path, [each.path for each in others])
                if index is not None:
                    originals[copy.image] = others[index].image
        images = [each.image for each in shown]
        crops = maybe_copies.intersection(images) - winners
        return _Finding(paragraph, sorted(winners), images, originals, crops, is_new)

    def _store(self, findings: list[_Finding], known: dict[int, int]) -> set[int]:
        """Returns the paragraphs that got a ballot."""
        book = self._book
        with self._history.acting():
            with book.writing():
                for each in findings:
                    for copy, original in each.originals.items():
                        files.set_original(book.db, copy, original)
                    known |= each.originals
                    settings.write(book.db, _record(each.paragraph), (each.winners, len(each.shown)))
                edits = [edit for each in findings for edit in self._ballot_edits(each, known)]
                self._history.apply(edits)
            book.changed(Topic.IMAGES, [each.paragraph for each in findings])
            self._history.announce(edits)
        return {edit.paragraph for edit in edits}

    def _ballot_edits(self, finding: _Finding, originals: dict[int, int]) -> list[Edit]:
        paragraph, winners = finding.paragraph, finding.winners
        owner = self._voting.owner or self._voting.reviewer
        own = _standing(self._book, paragraph)
        # Winners may come before the candidates that they beat. Any that come later still were never seen.
        incomplete = own is not None and (all(own.values) or bool(finding.originals))
        picked_here = self._voting.winners(paragraph, owner) != (own.marked if own else [])
        if picked_here or not (finding.is_new or incomplete):
            return []
        spoken_for = {originals.get(image) for image in winners} - set(winners) | finding.crops
        images = tuple(image for image in finding.shown if image not in spoken_for)
        values = tuple(int(image in winners) for image in images)
        ballot = Ballot(owner, _name(paragraph), Kind.PICK, paragraph, images, values)
        return [FirstVote(paragraph, owner), SetBallot.to(ballot)]


def take_back(book: OpenBook, paragraphs: Iterable[int]) -> None:
    """Remove adopted picks that nobody has changed since, for the next scan to adopt afresh."""
    for paragraph in paragraphs:
        if settings.read(book.db, _record(paragraph)) and (ballot := _standing(book, paragraph)):
            ballots.remove(book.db, ballot.reviewer, ballot.name)
            settings.remove(book.db, _record(paragraph))


def _name(paragraph: int) -> str:
    return f"earlier-{paragraph}"


def _record(paragraph: int) -> str:
    """The setting that holds the paragraph's adopted winners, and how many candidates it had then."""
    return f"fit_adopted_{paragraph}"


def _standing(book: OpenBook, paragraph: int) -> Ballot | None:
    own = (book.settings.get("owner"), _name(paragraph))
    return next((each for each in book.ballots_for(paragraph) if (each.reviewer, each.name) == own), None)
