"""The whole book at a glance, for the story pane, the outline and the banners."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from curator.book.candidate import Candidate
from curator.book.story import Chapter, Span, Status
from curator.project.project import Project
from curator.ranking.advice import most_informative_paragraph
from curator.storage import candidates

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
    unplaced: int = 0  # picks whose paragraph has left the story


def overview_of(project: Project, earlier: Overview | None = None) -> Overview:
    """`earlier` lends its counts, where only votes have changed since."""
    book = project.book
    counts = earlier.counts if earlier else candidates.counts(book.db)
    unassigned = earlier.unassigned if earlier else candidates.count_unassigned(book.db)
    winners: defaultdict[int, list[Candidate]] = defaultdict(list)
    for plate in project.illustrating.winners():
        winners[plate.paragraph.id].append(plate.candidate)
    by_chapter = defaultdict(list)
    for paragraph in book.paragraphs:
        by_chapter[paragraph.chapter].append(paragraph)
    chapters = []
    for chapter in book.chapters:
        wanting = [each for each in by_chapter[chapter.number] if each.id in counts]
        done = sum(each.id in winners or each.status is Status.NO_PICTURE for each in wanting)
        first = (wanting or by_chapter[chapter.number])[0].number
        chapters.append(ChapterProgress(chapter, first, done, len(wanting)))
    return Overview(
        counts,
        dict(winners),
        chapters,
        project.sheets.tally().coverage,
        unassigned,
        len(project.story_editing.unplaced()),
    )


def next_open(project: Project, overview: Overview, after: int) -> int | None:
    """The next paragraph that has candidates and no decision, going round at the end."""
    story = project.book.paragraphs
    onward = (each for each in story[after:] + story[: after - 1] if each.id in overview.counts)
    return next((each.number for each in onward if project.voting.is_open(each)), None)


def most_informative(project: Project, overview: Overview) -> int | None:
    """The open paragraph whose pick would teach the most, among the first that are waiting."""
    waiting = (each for each in project.book.paragraphs if each.id in overview.counts and each.trains)
    chosen = islice(filter(project.voting.is_open, waiting), MOST_CONSIDERED)
    features = {each.number: project.sheets.contents(each.id).features for each in chosen}
    return most_informative_paragraph(project.learning.latest(), features)


@lru_cache(maxsize=4)
def _pattern(wanted: str) -> re.Pattern[str]:
    """Typed quotes and spaces match their typeset forms."""
    loose = {"'": "['‘’]", '"': '["“”]', " ": r"\s"}
    return re.compile("".join(loose.get(letter) or re.escape(letter) for letter in wanted), re.IGNORECASE)


def matches(text: str, wanted: str) -> list[Span]:
    return [match.span() for match in _pattern(wanted).finditer(text)] if wanted else []


def find_text(project: Project, wanted: str, start: int, step: int) -> tuple[int | None, int]:
    """The nearest paragraph from `start` that holds the text, and how many do."""
    story = project.book.paragraphs
    hits = [each.number for each in story if _pattern(wanted).search(each.text)]
    return min(hits, key=lambda number: (number - start) * step % len(story), default=None), len(hits)
