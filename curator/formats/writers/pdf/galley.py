"""The book's text in reading order, styled but not yet broken into pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from curator.book.printing import PrintSettings
from curator.book.story import Role, Run
from curator.book.wording import opening
from curator.formats.writers.pages import DRAFT_NOTICE, Entry, Pages, Passage, Section
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.plates import Plate

Kind = Literal["prose", "scenes", "display", "imprint"]

# Pages of text for each picture. With less, a chapter is set in scenes: words and their picture together.
_SPARSE, _SPARSE_IN_PICTURE_BOOK = 0.4, 0.6
_LONGEST_DISPLAY = 160  # a longer heading might not fit on a page in large type
_NO_INK = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_LARGE_STYLES = ("title", "part", "chapter")


class Text(NamedTuple):
    """All that decides how a piece of text breaks into lines. The styles are those of the template."""

    style: str
    runs: tuple[Run, ...]
    level: int = 0  # of a heading or a line of the contents; or a footnote's number

    @classmethod
    def of(cls, style: str, content: str | Iterable[Run], level: int = 0) -> "Text":
        runs = [Run(content, False, False, ())] if isinstance(content, str) else list(content)
        if style in _LARGE_STYLES and sum(len(run.text) for run in runs) > _LONGEST_DISPLAY:
            style = "subheading"
        clean = (Run(_NO_INK.sub("", run.text).replace("\t", " "), *run[1:]) for run in runs)
        return cls(style, tuple(clean), level)

    @property
    def plain(self) -> str:
        return "".join(run.text for run in self.runs)

    @property
    def marks(self) -> list[int]:
        return [number for run in self.runs for number in run.notes]

    @property
    def is_breakable(self) -> bool:
        return self.style not in (*_LARGE_STYLES, "entry")


class Item(NamedTuple):
    text: Text
    space: tuple[int, int] = (0, 0)  # blank lines above and below
    keeps_with_next: bool = False
    paragraph: int = 0
    plates: Sequence[Plate] = ()
    anchor: str = ""  # a heading's own
    target: str | Plate = ""  # what a line of the contents or of the list of plates leads to


class Division(NamedTuple):
    """What begins on a page of its own."""

    items: list[Item]
    kind: Kind
    section: int = 0
    title: str = ""
    part: str = ""  # the title of the one that it is in

    @property
    def has_folios(self) -> bool:
        return self.kind not in ("display", "imprint")


class Galley(NamedTuple):
    front: list[Division]
    body: list[Division]
    notes: dict[int, Text]  # those with a mark in the text, by number
    half_title: Division  # for the story's first page, should that be blank


def galley_of(pages: Pages, settings: PrintSettings, design: PageDesign) -> Galley:
    marked = {
        number
        for section in pages.sections
        for passage in section.passages
        for run in passage.runs
        for number in run.notes
    }
    notes: dict[int, Text] = {}
    body: list[Division] = []
    for section in pages.sections:
        body += _divisions(section, design, body[-1].part if body else "")
        for note in _whole_notes(section.notes):
            if note.level in marked:
                notes[note.level] = note
            else:
                body[-1].items.append(endnote(note, body[-1].items[-1]))
    half_title = Division([Item(Text.of("part", pages.title))], "display")
    return Galley(list(_front_matter(pages, settings)), body, notes, half_title)


def endnote(note: Text, previous: Item) -> Item:
    return Item(note._replace(style="endnote"), (0 if previous.text.style == "endnote" else 1, 0))


def caption_of(plate: Plate) -> Text:
    return Text.of("caption", " ".join(plate.caption.split()))


def _whole_notes(blocks: Sequence[Passage]) -> list[Text]:
    """Only the first block of a footnote has its number."""
    notes: list[Text] = []
    for block in blocks:
        if block.number or not notes:
            notes.append(Text.of("footnote", block.runs, block.number))
        else:
            runs = (*notes[-1].runs, Run("\n", False, False, ()), *block.runs)
            notes[-1] = Text.of("footnote", runs, notes[-1].level)
    return notes


def _divisions(section: Section, design: PageDesign, part: str) -> list[Division]:
    pictures = sum(len(each.plates) for each in section.passages)
    lines = sum(design.estimated_lines(each.text) for each in section.passages)
    sparse = _SPARSE_IN_PICTURE_BOOK if design.is_picture_book else _SPARSE
    kind: Kind = "scenes" if lines < sparse * design.lines * pictures else "prose"
    divisions: list[Division] = []
    previous: Passage | None = None
    for passage in section.passages:
        if passage.role is Role.PART:
            part = passage.text
            divisions.append(Division([], "display", section.number, part=part))
        elif passage.role is Role.CHAPTER:
            divisions.append(Division([], kind, section.number, passage.text, part))
        elif previous is None or previous.role is Role.PART:
            divisions.append(Division([], kind, section.number, part=part))
        divisions[-1].items.append(_item(passage, previous, kind == "scenes" and design.is_picture_book))
        previous = passage
    return divisions


def _item(passage: Passage, previous: Passage | None, is_picture_book: bool) -> Item:
    match passage.role:
        case Role.PART | Role.CHAPTER:
            text = Text.of(passage.role.value, passage.runs, passage.level)
            return Item(text, (0, 1 if is_picture_book else 2), keeps_with_next=True, anchor=passage.anchor)
        case Role.SUBHEADING:
            text = Text.of("subheading", passage.runs, passage.level)
            return Item(text, (1, 1), keeps_with_next=True, anchor=passage.anchor)
        case Role.BREAK:
            ornament = passage.runs if 0 < len(passage.text.strip()) < 12 else "* * *"
            return Item(Text.of("break", ornament), (1, 1), keeps_with_next=True)
    is_verse = "\n" in passage.text
    follows_prose = previous and previous.role is Role.PARAGRAPH and "\n" not in previous.text
    style = "indented" if follows_prose else "opening"
    if is_picture_book and not (previous and follows_prose and not previous.plates):
        style = "scene" if passage.plates else "opening"
    text = Text.of("verse" if is_verse else style, passage.runs)
    return Item(text, (1, 1) if is_verse else (0, 0), paragraph=passage.number, plates=passage.plates)


def _front_matter(pages: Pages, settings: PrintSettings) -> Iterator[Division]:
    title_page = (
        ("title", pages.title, 0),
        ("author", pages.author, 2),
        ("centred", pages.credit, 1),
        ("publisher", pages.publisher, 6),
        ("draft", DRAFT_NOTICE if pages.is_draft else "", 3),
    )
    items = [Item(Text.of(style, text), (above, 0)) for style, text, above in title_page if text]
    yield Division(items, "display")
    if pages.copyright:
        yield Division([Item(Text.of("imprint", line)) for line in pages.copyright], "imprint")
    if pages.dedication:
        yield Division([Item(Text.of("dedication", line)) for line in pages.dedication], "display")
    if pages.has_contents:
        yield _list(pages.labels.contents, _contents(pages.contents, 0))
    if settings.list_of_plates and pages.plates:
        lines = (
            Item(Text.of("entry", opening(plate.caption or plate.alt, 110)), target=plate)
            for plate in pages.plates
        )
        yield _list(pages.labels.illustrations, lines)


def _list(title: str, lines: Iterable[Item]) -> Division:
    heading = Item(Text.of("chapter", title, 1), (0, 2), keeps_with_next=True)
    return Division([heading, *lines], "prose", title=title)


def _contents(entries: Sequence[Entry], depth: int) -> Iterator[Item]:
    has_groups = not depth and any(entry.children for entry in entries)
    for entry in entries:
        heads_a_group = bool(entry.children) and not depth
        text = Text.of("entry", opening(entry.title, _LONGEST_DISPLAY), depth)
        yield Item(text, (int(has_groups), 0), heads_a_group, target=entry.anchor)
        yield from _contents(entry.children, depth + 1)
