"""The whole book at a glance, for the story pane, the outline and the banners."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Chapter, Span, Status
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import roster_features, tally_of
from curator.project.views.illustrations import candidate_counts, everything_but_scores, winners_of
from curator.ranking.advice import most_informative_paragraph
from curator.storage import candidates, library
from curator.storage.commits import Topic

MOST_CONSIDERED = 150


class ChapterProgress(NamedTuple):
    chapter: Chapter
    first: int  # the number of its first paragraph with candidates, or else of its first
    done: int
    total: int  # paragraphs that have candidates


@dataclass(frozen=True)
class Overview:
    counts: dict[int, int] = field(default_factory=dict)  # candidates, by paragraph id
    winners: dict[int, list[Candidate]] = field(default_factory=dict)
    chapters: list[ChapterProgress] = field(default_factory=list)
    coverage: dict[str, int] = field(default_factory=dict)  # how many images each signal covers
    unassigned: int = 0
    unplaced: list[BookParagraph] = field(default_factory=list)  # have left the story with a pick
    newest_image: int = 0


@derived(lambda book: (book.stamp(Topic.IMAGES), book.stamp(Topic.STORY)))
def count_unassigned(book: Snapshot) -> int:
    return candidates.count_unassigned(book.db)


@derived(everything_but_scores)
def overview_of(book: Snapshot) -> Overview:
    counts = dict(candidate_counts(book))
    winners: defaultdict[int, list[Candidate]] = defaultdict(list)
    for winner in winners_of(book):
        winners[winner.paragraph.id].append(winner.candidate)
    by_chapter = defaultdict(list)
    for paragraph in book.paragraphs:
        by_chapter[paragraph.chapter].append(paragraph)
    chapters = []
    for chapter in book.chapters:
        wanting = [each for each in by_chapter[chapter.number] if each.id in counts]
        done = sum(each.id in winners or each.status is Status.NO_PICTURE for each in wanting)
        first = (wanting or by_chapter[chapter.number])[0].number
        chapters.append(ChapterProgress(chapter, first, done, len(wanting)))
    unplaced = [book.by_id[each] for each in winners if not book.by_id[each].number]
    coverage, newest = tally_of(book).coverage, library.newest_image(book.db)
    return Overview(counts, dict(winners), chapters, coverage, count_unassigned(book), unplaced, newest)


def next_open(book: Snapshot, reviewer: str, among: Container[int], after: int) -> int | None:
    """The next of these paragraphs that has no decision, going round at the end."""
    onward = book.paragraphs[after:] + book.paragraphs[: after - 1]
    return next((each.number for each in onward if each.id in among and book.is_open(each, reviewer)), None)


def most_informative(book: Snapshot, reviewer: str) -> int | None:
    """The open paragraph whose pick would teach the most, among the first that are waiting."""
    counts = candidate_counts(book)
    waiting = (each for each in book.paragraphs if each.id in counts and each.trains)
    chosen = islice((each for each in waiting if book.is_open(each, reviewer)), MOST_CONSIDERED)
    features = {each.number: roster_features(book, each.id)[1] for each in chosen}
    return most_informative_paragraph(taste_of(book), features)


@lru_cache(maxsize=4)
def _pattern(wanted: str) -> re.Pattern[str]:
    """Typed quotes and spaces match their typeset forms."""
    loose = {"'": "['‘’]", '"': '["“”]', " ": r"\s"}
    return re.compile("".join(loose.get(letter) or re.escape(letter) for letter in wanted), re.IGNORECASE)


def matches(text: str, wanted: str) -> list[Span]:
    return [match.span() for match in _pattern(wanted).finditer(text)] if wanted else []


def find_text(book: Snapshot, wanted: str, start: int, step: int) -> tuple[int | None, int]:
    """The nearest paragraph from `start` that holds the text, and how many do."""
    story = book.paragraphs
    hits = [each.number for each in story if _pattern(wanted).search(each.text)]
    return min(hits, key=lambda number: (number - start) * step % len(story), default=None), len(hits)
