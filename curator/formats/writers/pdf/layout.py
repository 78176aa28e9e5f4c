"""The whole book as numbered pages."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from curator.book.printing import Placement, PrintSettings
from curator.book.progress import Progress, no_progress
from curator.formats.readers.numerals import numeral
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pages import Pages
from curator.formats.writers.pdf import glyphs
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Division, Galley, Item, Text, caption_of, endnote, galley_of
from curator.formats.writers.pdf.measuring import Measurer
from curator.formats.writers.pdf.page import Extent, Figure, Page
from curator.formats.writers.pdf.pagination import Paginator
from curator.formats.writers.plates import Plate

_DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹"}
_BLANK = Division([], "display")


class Box(NamedTuple):
    """In points, from the top left of the trimmed page."""

    x: float
    y: float
    width: float
    height: float


class Frames(NamedTuple):
    visible: Box
    picture: Box  # larger, where a full bleed cuts some of it off


@dataclass(frozen=True)
class PrintLayout:
    book: Pages
    design: PageDesign
    extents: dict[Text, Extent]
    pages: list[Page]
    cover_pages: int
    front_pages: int  # before the one that is numbered 1
    is_final: bool  # or else some chapters' lengths are estimates

    @cached_property
    def places(self) -> dict[str | int | Plate, int]:
        """The index of the page on which each heading's anchor, paragraph's number and plate is found."""
        places: dict[str | int | Plate, int] = {}
        for index, page in enumerate(self.pages):
            places |= {each.anchor or each.paragraph: index for each in page.flow if isinstance(each, Item)}
            places |= {figure.plate: index for figure in page.figures}
        return places

    def folio(self, index: int) -> str:
        if index < self.front_pages:
            return numeral(index + 1 - self.cover_pages, "lowerRoman")
        language = self.design.language.partition("-")[0] if self.design.direction == "rtl" else ""
        digits = _DIGITS.get(language, "0123456789")
        return "".join(digits[int(digit)] for digit in str(index + 1 - self.front_pages))

    def text_left(self, index: int) -> float:
        design, gutter = self.design, self.design.gutter(len(self.pages))
        return gutter if design.is_right_hand(index) else design.width - design.measure - gutter

    def top_of(self, index: int, figure: Figure) -> float:
        line = figure.line + (self.pages[index].top if figure.in_flow else 0)
        return self.design.top + line * self.design.leading

    def frames(self, index: int, figure: Figure) -> Frames:
        design, plate = self.design, figure.plate
        if figure.placement is Placement.FULL_BLEED:
            left = 0 if design.is_right_hand(index) else -design.bleed
            room = Box(left, -design.bleed, design.width + design.bleed, design.height + 2 * design.bleed)
            fit = max if plate.paragraph else min  # a cover has words that must not be cut off
        else:
            top, height = self.top_of(index, figure), figure.lines * design.leading
            room = Box(self.text_left(index), top, design.measure, height)
            fit = min
        scale = fit(room.width / plate.width, room.height / plate.height)
        width, height = plate.width * scale, plate.height * scale
        picture = Box(room.x + (room.width - width) / 2, room.y + (room.height - height) / 2, width, height)
        return Frames(room if fit is max else picture, picture)


def _cover(book: Pages, settings: PrintSettings) -> list[Plate]:
    cover = book.cover if settings.cover_page else None
    return [Plate(*cover, Illustration(0, cover.file))] if cover else []


def printed_plates(book: Pages, settings: PrintSettings) -> list[Plate]:
    return [*_cover(book, settings), *book.plates]


def lay_out(
    book: Pages,
    settings: PrintSettings,
    progress: Progress = no_progress,
    measurer: Measurer | None = None,
    sections: Collection[int] | None = None,
) -> PrintLayout:
    """Given `sections`, the lengths of the others may be estimates, and so may the page numbers."""
    design = PageDesign.of(book, settings)
    galley = galley_of(book, settings, design)
    design = glyphs.with_fonts(design, galley)
    exact, rough = _texts(book, galley, sections)
    extents = (measurer or Measurer()).measure(exact, design, progress)
    guesses = {text: Extent(design.estimated_lines(text.plain)) for text in rough if text not in extents}
    extents = extents | guesses  # the measurer's own must not be changed

    pages: list[Page] = []
    for cover in _cover(book, settings):
        pages += [Page(_BLANK, figures=[Figure(cover, Placement.FULL_BLEED, 0, 0, 0)]), Page(_BLANK)]
    cover_pages = len(pages)

    def paginated(division: Division, notes: dict[int, Text]) -> list[Page]:
        return Paginator(division, design, settings, extents, notes).pages()

    def add(division: Division, notes: dict[int, Text]) -> None:
        if len(pages) % 2 and division.kind != "imprint":
            pages.append(Page(_BLANK))
        first, *rest = paginated(division, notes)
        # A story with no heading may begin on a verso, to face its picture.
        pages.extend([first] if first.used or not rest else paginated(galley.half_title, {})[:1])
        pages.extend(rest)

    for division in galley.front:
        add(division, {})
    front_pages = len(pages) + len(pages) % 2
    for division, notes in _with_notes(galley, design, extents):
        add(division, notes)
        if not division.section:  # what stands before the first chapter
            front_pages = len(pages) + len(pages) % 2
    pages += [Page(_BLANK)] * (len(pages) % 2)
    return PrintLayout(book, design, extents, pages, cover_pages, front_pages, is_final=not guesses)


def _texts(book: Pages, galley: Galley, sections: Collection[int] | None) -> tuple[list[Text], list[Text]]:
    """Those that must be measured, and those for which an estimate will do."""
    rough: list[Text] = []
    exact = [*galley.notes.values()]
    exact += [note._replace(style="endnote") for note in galley.notes.values()]
    exact += [caption_of(plate) for plate in book.plates if plate.caption]
    for division in (*galley.front, galley.half_title, *galley.body):
        is_wanted = sections is None or division.section in sections
        (exact if is_wanted else rough).extend(item.text for item in division.items)
    return exact, rough


def _with_notes(
    galley: Galley, design: PageDesign, extents: dict[Text, Extent]
) -> Iterator[tuple[Division, dict[int, Text]]]:
    """Each division and its footnotes. If some would crowd the text off a page, all go to its end."""
    unset = dict(galley.notes)
    for division in galley.body:
        notes: dict[int, Text] = {}
        most = 0.0
        for item in division.items if unset else ():
            marks = zip(item.text.marks, extents[item.text].mark_lines, strict=False)
            own = [(unset.pop(number), line) for number, line in marks if number in unset]
            notes |= {note.level: note for note, _ in own}
            for _, first in own:  # three lines may have to stay together
                most = max(most, sum(extents[note].height for note, line in own if 0 <= line - first < 3))
        if most > design.lines / 2:
            items = list(division.items)
            for note in notes.values():
                items.append(endnote(note, items[-1]))
            division, notes = division._replace(items=items), {}
        yield division, notes
