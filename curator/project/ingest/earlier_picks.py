"""Picks made before the book existed: a manifest's `picked` column, and files named as past winners."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from curator.book.ballot import Ballot, Kind
from curator.book.progress import Progress
from curator.book.wording import counted
from curator.images.likeness import find_original
from curator.project.draft import CURATOR, Draft, command
from curator.project.ingest.match import BookPlacer
from curator.project.ingest.report import new_owner_notice
from curator.project.snapshot import Snapshot
from curator.project.writer import Writer
from curator.storage import candidates, files

STORED_AT_ONCE = 25


class _Finding(NamedTuple):
    paragraph: int
    winners: list[int]
    shown: list[int]
    originals: dict[int, int]  # by copy; only those found just now
    crops: set[int]  # of the winners, as an export writes them
    is_new: bool  # these winners were never adopted before


def adopt(writer: Writer, placers: Mapping[int, BookPlacer], progress: Progress) -> list[str]:
    """Cast the owner's ballot for each such paragraph, once. Returns notices."""
    book = writer.book
    winners, maybe_copies = _find(book, placers)
    if not winners:
        return []
    paragraphs, counts, cast, copies, overruled = sorted(winners), candidates.counts(book.db), 0, 0, 0
    for start in range(0, len(paragraphs), STORED_AT_ONCE):
        findings = []
        for done, paragraph in enumerate(paragraphs[start : start + STORED_AT_ONCE], start):
            adopted, among = candidates.read_adoption(book.db, paragraph)
            is_new = not winners[paragraph] <= set(adopted)
            if is_new or among != counts.get(paragraph, 0):
                progress("Adopting earlier picks", done, len(paragraphs))
                findings.append(_examine(book, paragraph, winners[paragraph], maybe_copies, is_new))
        voted = writer.submit(_store(findings), CURATOR) if findings else set()
        cast += len(voted)
        copies += sum(len(each.originals) for each in findings)
        overruled += sum(each.is_new and each.paragraph not in voted for each in findings)
    said = {
        f"Took earlier picks for {counted(cast, 'paragraph')}.": cast,
        f"Found the original of {counted(copies, 're-saved or cropped winner')}.": copies,
        f"Kept this book's own pick over an earlier one in {counted(overruled, 'paragraph')}.": overruled,
        new_owner_notice(str(writer.book.owner)): cast and book.owner is None,
    }
    return [sentence for sentence, applies in said.items() if applies]


def _find(book: Snapshot, placers: Mapping[int, BookPlacer]) -> tuple[dict[int, set[int]], set[int]]:
    """The winners that are candidates, by paragraph, and the images that only a winner's file holds."""
    winners: defaultdict[int, set[int]] = defaultdict(set)
    named_as_winner: dict[int, bool] = {}
    originals = files.originals(book.db)
    for folder, placer in placers.items():
        former = defaultdict(set)
        for name, image in files.read_overwritten(book.db, folder):
            former[name].add(image)
        for file in files.read_files(book.db, folder).values():
            if file.image and file.present:
                place = placer.place(file.name)
                named_as_winner[file.image] = named_as_winner.get(file.image, True) and place.past_winner
                for paragraph in place.wins:
                    # The pick was of a picture: not of whatever takes its name, nor anew of each version.
                    before = former[file.name] | {originals.get(file.image, 0)}
                    if adopted := before.intersection(candidates.read_adoption(book.db, paragraph)[0]):
                        winners[paragraph] |= adopted
                    elif paragraph in candidates.paragraphs_of(book.db, file.image):
                        winners[paragraph].add(file.image)
    return winners, {image for image, only in named_as_winner.items() if only}


def _examine(
    book: Snapshot, paragraph: int, winners: set[int], maybe_copies: set[int], is_new: bool
) -> _Finding:
    found = candidates.read(book.db, book.folder_paths, paragraph)
    shown = [each for each in found if each.active or each.image in winners]
    others = [each for each in shown if each.present and each.image not in maybe_copies]
    unexplained = (winners & maybe_copies).difference(files.originals(book.db, winners))
    originals = {}
    for copy in (each for each in shown if others and each.image in unexplained):
        index = find_original(copy.path, [each.path for each in others])
        if index is not None:
            originals[copy.image] = others[index].image
    images = [each.image for each in shown]
    crops = maybe_copies.intersection(images) - winners
    return _Finding(paragraph, sorted(winners), images, originals, crops, is_new)


@command("")
def _store(draft: Draft, findings: list[_Finding]) -> set[int]:
    """Returns the paragraphs that got a ballot."""
    voted = set()
    for paragraph, winners, shown, originals, crops, is_new in findings:
        for copy, original in originals.items():
            files.set_original(draft.db, copy, original)
        candidates.write_adoption(draft.db, paragraph, winners, len(shown))
        own = _standing(draft.book, paragraph)
        # Winners may come before the candidates that they beat. Any that come later still were never seen.
        incomplete = own is not None and (all(own.values) or bool(originals))
        picked_here = draft.book.winners(paragraph, draft.reviewer) != (own.marked if own else [])
        if (is_new or incomplete) and not picked_here:
            spoken_for = set(files.originals(draft.db, winners).values()) - set(winners) | crops
            images = tuple(image for image in shown if image not in spoken_for)
            values = tuple(int(image in winners) for image in images)
            draft.add_ballot(Ballot(draft.reviewer, _name(paragraph), Kind.PICK, paragraph, images, values))
            voted.add(paragraph)
    return voted


def take_back(draft: Draft, paragraphs: Iterable[int]) -> None:
    """Remove adopted picks that nobody has changed since, for the next scan to adopt afresh."""
    for paragraph in paragraphs:
        if candidates.read_adoption(draft.db, paragraph)[0] and (ballot := _standing(draft.book, paragraph)):
            draft.remove_ballot(ballot)
            candidates.write_adoption(draft.db, paragraph, [], 0)


def _name(paragraph: int) -> str:
    return f"earlier-{paragraph}"


def _standing(book: Snapshot, paragraph: int) -> Ballot | None:
    picks = book.cast_by(book.owner, paragraph, Kind.PICK)
    return next((each for each in picks if each.name == _name(paragraph)), None)
