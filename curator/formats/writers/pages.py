"""The book as EPUB, HTML and PDF all need it: chapters of paragraphs, each with its pictures ready."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curator.book.progress import Progress
from curator.book.story import Block, Paragraph, Role, Run, Story, Surroundings
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.plates import Plate, make_plates

DRAFT_NOTICE = "Draft: some pictures are stand-ins"
STAND_IN_NOTICE = "Stand-in: no picture has been chosen yet"


class Passage(NamedTuple):
    """A paragraph with its pictures, or a heading, a scene break or a footnote."""

    role: Role
    runs: list[Run]
    number: int  # of the paragraph or the footnote
    plates: Sequence[Plate] = ()

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class Section(NamedTuple):
    number: int
    title: str  # empty for front matter, and for a story without chapters
    passages: list[Passage]
    notes: list[Passage]


class Pages(NamedTuple):
    story: Story
    sections: list[Section]
    plates: list[Plate]

    @property
    def is_draft(self) -> bool:
        return any(plate.stand_in for plate in self.plates)

    @property
    def has_contents(self) -> bool:
        return sum(bool(section.title) for section in self.sections) > 1


def prepare(story: Story, illustrations: Sequence[Illustration], scratch: Path, progress: Progress) -> Pages:
    plates = make_plates(illustrations, scratch, progress)
    after = defaultdict(list)
    for illustration, plate in zip(illustrations, plates, strict=True):
        after[illustration.paragraph].append(plate)
    return Pages(story, list(_sections(story, after)), plates)


def _sections(story: Story, plates: Mapping[int, list[Plate]]) -> Iterator[Section]:
    titles = {chapter.number: chapter.title for chapter in story.chapters}
    around = Surroundings.of(story.others, len(story.paragraphs))

    def runs(source: Block | Paragraph) -> list[Run]:
        notes = tuple(mark for mark in source.style.notes if mark[1] in around.notes)
        return source.style._replace(notes=notes).runs(source.text)

    numbered = {0}  # of a footnote in several blocks, only the first has the number

    def passage(block: Block) -> Passage:
        number = block.note if block.role is Role.FOOTNOTE and block.note not in numbered else 0
        numbered.add(number)
        return Passage(block.role, runs(block), number)

    for chapter, group in groupby(story.paragraphs, key=lambda paragraph: paragraph.chapter):
        passages: list[Passage] = []
        for each in group:
            passages += map(passage, around.above.get(each.number, ()))
            passages.append(Passage(Role.PARAGRAPH, runs(each), each.number, plates.get(each.number, ())))
            passages += map(passage, around.below.get(each.number, ()))
        text, notes = (
            [p for p in passages if (p.role is Role.FOOTNOTE) is wanted] for wanted in (False, True)
        )
        yield Section(chapter, titles.get(chapter, ""), text, notes)
