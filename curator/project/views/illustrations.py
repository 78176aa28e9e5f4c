"""The book's pictures: the owner's winners, and stand-ins for a draft."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Status
from curator.book.wording import counted, opening, ranges
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import ballots_by, in_order, ranked_paragraph
from curator.ranking.verdicts import latest_ranking
from curator.storage import candidates
from curator.storage.commits import Topic


@dataclass(frozen=True)
class Chosen:
    paragraph: BookParagraph
    candidate: Candidate
    stand_in: bool = False


def everything_but_scores(book: Snapshot) -> object:
    return book.owner, [book.stamp(each) for each in (Topic.STORY, Topic.FOLDERS, Topic.VOTES, Topic.IMAGES)]


@derived(lambda book, p: (book.picks[p], book.stamp(Topic.IMAGES, p), book.folders), keep=math.inf)
def _chosen_by_guest(book: Snapshot, paragraph: int) -> list[Candidate]:
    found = candidates.read_for_guest(book.db, book.folder_paths, paragraph)
    return [each for each in found if each.image in book.picks[paragraph]]


@derived(everything_but_scores)
def winners_of(book: Snapshot) -> list[Chosen]:
    """In story order. Picks whose paragraph has left the story come first, with the number 0."""
    if book.guest:
        found = [each for paragraph in book.picks for each in _chosen_by_guest(book, paragraph)]
    else:
        found = candidates.read_chosen(book.db, book.folder_paths, book.picks)
    winners = (Chosen(book.by_id[candidate.paragraph], candidate) for candidate in found)
    return sorted(winners, key=lambda each: each.paragraph.number)


@derived(lambda book: book.stamp(Topic.IMAGES))
def _active_counts(book: Snapshot) -> dict[int, int]:
    return candidates.counts(book.db)


def candidate_counts(book: Snapshot) -> Counter[int]:
    """By paragraph id."""
    counts = Counter(_active_counts(book))
    counts.update(each.paragraph.id for each in winners_of(book) if not each.candidate.active)
    return counts


def _unpicked(book: Snapshot) -> list[BookParagraph]:
    """Paragraphs that have candidates and want a picture, but have no pick."""
    counts = candidate_counts(book)
    wanting = (each for each in book.paragraphs if each.id in counts and each.status is not Status.NO_PICTURE)
    return [each for each in wanting if each.id not in book.picks]


def illustrations_of(book: Snapshot, *, draft: bool = False) -> list[Chosen]:
    chosen = [each for each in winners_of(book) if each.paragraph.number]
    if draft:
        chosen += _stand_ins(book, used={each.candidate.image for each in chosen})
    return sorted(chosen, key=lambda each: each.paragraph.number)


def _stand_ins(book: Snapshot, used: set[int]) -> Iterator[Chosen]:
    taste = taste_of(book)
    for paragraph in _unpicked(book):
        ranked, rejects = ranked_paragraph(book, paragraph.id, taste), book.rejects(paragraph.id, book.owner)
        best_first = (ranked.candidates[row] for row in in_order(book, book.owner, ranked))
        if usable := [each for each in best_first if each.present and each.image not in rejects]:
            is_ranked = latest_ranking(ballots_by(book, book.owner, paragraph.id))  # then a repeat is wanted
            best = next((each for each in usable if is_ranked or each.image not in used), usable[0])
            used.add(best.image)
            yield Chosen(paragraph, best, stand_in=True)


def unpicked_notice(book: Snapshot) -> str:
    """Why the book has fewer pictures than it might. Empty if nothing is waiting."""
    if numbers := [paragraph.number for paragraph in _unpicked(book)]:
        paragraphs = counted(len(numbers), "paragraph has", "paragraphs have")
        return f"{paragraphs} candidates but no pick: {ranges(numbers)}."
    if not candidate_counts(book) and (unassigned := candidates.count_unassigned(book.db)):
        return f"{counted(unassigned, 'image has', 'images have')} no paragraph yet, and so cannot be picked."
    return ""


def unplaced_notices(book: Snapshot) -> list[str]:
    lost = (each for each in winners_of(book) if not each.paragraph.number)
    lines = [f"  {each.candidate.filename}: “{opening(each.paragraph.text, 70)}”" for each in lost]
    return (
        [f"Kept {counted(len(lines), 'pick')} whose paragraph has left the story:", *lines] if lines else []
    )
