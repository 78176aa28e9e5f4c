"""The book as every writer reads it: front matter, contents, and chapters with their pictures ready."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curator.book.direction import Direction, direction_of
from curator.book.labels import Labels, labels_for
from curator.book.languages import tag_of
from curator.book.publication import Publication
from curator.book.story import Block, Paragraph, Role, Run, Story, Surroundings
from curator.book.typography import typeset, typeset_line
from curator.formats.readers.language import detected_language
from curator.formats.writers.plates import Plate

DRAFT_NOTICE = "Draft: some pictures are stand-ins"
STAND_IN_NOTICE = "Stand-in: no picture has been chosen yet"
_FEW_LINES = 300  # characters
_HEADINGS = (Role.PART, Role.CHAPTER, Role.SUBHEADING)  # from the highest


class Passage(NamedTuple):
    """A paragraph with its pictures, or a heading, a scene break or a footnote."""

    role: Role
    runs: list[Run]
    number: int  # of the paragraph or the footnote
    plates: Sequence[Plate] = ()
    anchor: str = ""  # a heading's name in the contents
    level: int = 0  # a heading's depth there, from 1

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def stays_with_picture(self) -> bool:
        """A line or two, parted from its picture, would be read as the words of the one before."""
        return bool(self.plates) and len(self.text) <= _FEW_LINES


class Section(NamedTuple):
    number: int
    title: str  # empty for front matter, and for a story without chapters
    passages: list[Passage]
    notes: list[Passage]

    @property
    def is_picture_book(self) -> bool:
        return sum(each.stays_with_picture for each in self.passages) > max(len(self.passages) / 3, 2)


class Entry(NamedTuple):
    """A line of the contents."""

    title: str
    section: int
    anchor: str
    children: list["Entry"]


class Cover(NamedTuple):
    file: Path  # a JPEG
    width: int
    height: int
    alt: str


class Pages(NamedTuple):
    story: Story  # as it was typed; what is printed is below
    title: str
    author: str
    illustrator: str
    publisher: str
    isbn: str  # of this format
    rights: list[str]  # the user's own lines of the copyright page
    copyright: list[str]  # all of its lines; with none, there is no such page
    dedication: list[str]  # likewise
    language: str  # empty if it is unknown
    direction: Direction
    labels: Labels
    contents: list[Entry]
    sections: list[Section]
    plates: list[Plate]
    cover: Cover | None = None

    @property
    def credit(self) -> str:
        """The illustrator's line on the title page."""
        return self.labels.illustrated_by.format(self.illustrator) if self.illustrator else ""

    @property
    def is_draft(self) -> bool:
        return any(plate.stand_in for plate in self.plates)

    @property
    def has_contents(self) -> bool:
        return len(self.contents) > 1 or any(entry.children for entry in self.contents)


def compose(
    story: Story,
    publication: Publication,
    plates: Iterable[Plate],
    *,
    isbn: str = "",
    chapters: Collection[int] | None = None,
) -> Pages:
    """Given `chapters`, only those are worked on."""
    language = export_language(story)

    def lines(text: str) -> list[str]:
        return [typeset_line(line.strip(), language) for line in text.splitlines() if line.strip()]

    after = defaultdict(list)
    for plate in plates:
        source = replace(plate.source, caption=typeset_line(plate.caption, language))
        after[plate.paragraph].append(plate._replace(alt=typeset_line(plate.alt, language), source=source))
    sections = [_typeset(section, language) for section in _sections(story, after, chapters)]
    sample = story.paragraphs[:: len(story.paragraphs) // 40 + 1]
    title, author, illustrator, publisher = (
        " ".join(lines(text))
        for text in (story.title, story.author, publication.illustrator, publication.publisher)
    )
    return Pages(
        story=story,
        title=title,
        author=author,
        illustrator=illustrator,
        publisher=publisher,
        isbn=isbn,
        rights=lines(publication.copyright),
        copyright=[*lines(publication.copyright), *filter(None, [publisher, isbn and f"ISBN {isbn}"])],
        dedication=lines(publication.dedication),
        language=language,
        direction=direction_of("".join(paragraph.text[:200] for paragraph in sample)),
        labels=labels_for(language),
        contents=_contents(sections),
        sections=sections,
        plates=[plate for section in sections for each in section.passages for plate in each.plates],
    )


def export_language(story: Story) -> str:
    """The one that is set, or else the one that the text looks like."""
    return tag_of(story.language) or detected_language([paragraph.text for paragraph in story.paragraphs])


def _typeset(section: Section, language: str) -> Section:
    def finished(passages: list[Passage]) -> list[Passage]:
        runs = iter(typeset([each.runs for each in passages if each.role is not Role.BREAK], language))
        return [each if each.role is Role.BREAK else each._replace(runs=next(runs)) for each in passages]

    title = typeset_line(section.title, language)
    return Section(section.number, title, finished(section.passages), finished(section.notes))


def _sections(
    story: Story, plates: Mapping[int, list[Plate]], wanted: Collection[int] | None
) -> Iterator[Section]:
    titles = {chapter.number: chapter.title for chapter in story.chapters}
    around = Surroundings.of(story.others, len(story.paragraphs))
    places = _places_of_headings(around)

    def runs(source: Block | Paragraph) -> list[Run]:
        notes = tuple(mark for mark in source.style.notes if mark[1] in around.notes)
        return source.style._replace(notes=notes).runs(source.text)

    numbered = {0}  # of a footnote in several blocks, only the first has the number

    def passage(block: Block) -> Passage:
        number = block.note if block.role is Role.FOOTNOTE and block.note not in numbered else 0
        numbered.add(number)
        return Passage(block.role, runs(block), number, (), *places.get(id(block), ("", 0)))

    for chapter, group in groupby(story.paragraphs, key=lambda paragraph: paragraph.chapter):
        if wanted is not None and chapter not in wanted:
            continue
        passages: list[Passage] = []
        for each in group:
            passages += map(passage, around.above.get(each.number, ()))
            passages.append(Passage(Role.PARAGRAPH, runs(each), each.number, plates.get(each.number, ())))
            passages += map(passage, around.below.get(each.number, ()))
        text = [each for each in passages if each.role is not Role.FOOTNOTE]
        notes = [each for each in passages if each.role is Role.FOOTNOTE]
        yield Section(chapter, titles.get(chapter, ""), text, notes)


def _places_of_headings(around: Surroundings) -> dict[int, tuple[str, int]]:
    """Each heading's anchor and level, by its identity. No level is skipped, as screen readers require."""
    places: dict[int, tuple[str, int]] = {}
    open_ranks: list[int] = []
    for number in sorted({*around.above, *around.below}):
        for block in (*around.above.get(number, ()), *around.below.get(number, ())):
            if block.role in _HEADINGS:
                rank = _HEADINGS.index(block.role)
                open_ranks = [*(each for each in open_ranks if each < rank), rank]
                places[id(block)] = f"heading-{len(places) + 1}", len(open_ranks)
    return places


def _contents(sections: Sequence[Section]) -> list[Entry]:
    contents: list[Entry] = []
    parents: list[tuple[int, list[Entry]]] = [(0, contents)]
    for section in sections:
        for heading in (each for each in section.passages if each.level):
            while parents[-1][0] >= heading.level:
                parents.pop()
            entry = Entry(" ".join(heading.text.split()), section.number, heading.anchor, [])
            parents[-1][1].append(entry)
            parents.append((heading.level, entry.children))
    return contents
