"""Picks made before the book existed: a manifest's `picked` column, and files named as past winners."""

from collections import defaultdict
from collections.abc import Mapping

from curator.book.ballot import Ballot, Kind
from curator.book.candidate import Candidate
from curator.book.progress import Progress
from curator.images.likeness import find_original
from curator.project.history import Edit, History, SetBallot, SetOwner
from curator.project.placing import Placer
from curator.project.reports import counted, new_owner_notice
from curator.project.state import OpenBook, Topic
from curator.project.voting import Voting
from curator.storage import candidates, files, settings


class EarlierWork:
    def __init__(self, book: OpenBook, history: History, voting: Voting) -> None:
        self._book, self._history, self._voting = book, history, voting

    def adopt(self, placers: Mapping[int, Placer], progress: Progress) -> list[str]:
        """Cast the owner's ballot for each such paragraph, once. Returns notices."""
        db = self._book.db
        winners, maybe_copies = self._find(placers)
        adopted = settings.read(db, "fit_adopted") or {}
        had_owner, cast, copies, overruled = self._voting.owner is not None, 0, 0, 0
        for done, (paragraph, images) in enumerate(winners.items()):
            own = self._own_ballot(paragraph)
            # Winners may be imported before the candidates that they beat.
            beat_nobody = own is not None and all(own.values)
            if images <= set(adopted.get(str(paragraph), [])) and not beat_nobody:
                continue
            progress("Adopting earlier picks", done, len(winners))
            shown = candidates.read(db, paragraph)
            images &= {candidate.image for candidate in shown}
            originals = _originals(shown, images, maybe_copies)
            adopted[str(paragraph)] = sorted(images)
            with self._history.lock:
                edits = self._ballot_edits(paragraph, shown, images, set(originals.values()))
                with self._book.writing():
                    for copy, original in originals.items():
                        files.set_original(db, copy, original)
                    self._history.apply(edits)
                    settings.write(db, "fit_adopted", adopted)
                self._book.changed(Topic.SCORES, [paragraph])
                self._history.announce(edits)
            cast, overruled = cast + bool(edits), overruled + (bool(images) and not edits)
            copies += len(originals)
        notices = [
            cast and f"Took earlier picks for {counted(cast, 'paragraph')}.",
            copies and f"Found the original of {counted(copies, 're-saved or cropped winner')}.",
            overruled
            and f"Kept this book's own pick over an earlier one in {counted(overruled, 'paragraph')}.",
            cast and not had_owner and new_owner_notice(str(self._voting.owner)),
        ]
        return [notice for notice in notices if isinstance(notice, str)]

    def _find(self, placers: Mapping[int, Placer]) -> tuple[dict[int, set[int]], set[int]]:
        winners: defaultdict[int, set[int]] = defaultdict(set)
        maybe_copies = set()
        for folder, placer in placers.items():
            for file in files.read_files(self._book.db, folder).values():
                place = placer.place(file.name)
                if file.image and file.present:
                    for number in place.wins:
                        winners[self._book.numbered(number).id].add(file.image)
                    if place.past_winner:
                        maybe_copies.add(file.image)
        return dict(sorted(winners.items())), maybe_copies

    def _own_ballot(self, paragraph: int) -> Ballot | None:
        return next((b for b in self._book.ballots_for(paragraph) if b.name == _name(paragraph)), None)

    def _ballot_edits(
        self, paragraph: int, shown: list[Candidate], winners: set[int], originals: set[int]
    ) -> list[Edit]:
        owner = self._voting.owner or self._voting.reviewer
        own = self._own_ballot(paragraph)
        picked_here = self._voting.winners(paragraph, owner) != (own.marked if own else [])
        if picked_here or not winners:
            return []
        images = tuple(each.image for each in shown if each.image not in originals)
        values = tuple(int(image in winners) for image in images)
        ballot = Ballot(owner, _name(paragraph), Kind.PICK, paragraph, images, values)
        return [SetBallot.to(ballot), SetOwner(paragraph, owner)]


def _name(paragraph: int) -> str:
    return f"earlier-{paragraph}"


def _originals(shown: list[Candidate], winners: set[int], maybe_copies: set[int]) -> dict[int, int]:
    others = [each for each in shown if each.image not in winners | maybe_copies and each.present]
    found = {}
    for copy in shown:
        if copy.image in winners & maybe_copies and others:
            index = find_original(copy.path, [each.path for each in others])
            if index is not None:
                found[copy.image] = others[index].image
    return found
