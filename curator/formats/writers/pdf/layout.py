"""The whole book as numbered pages."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from curator.book.printing import Placement, PrintSettings
from curator.book.progress import Progress, no_progress
from curator.formats.writers.illustration import Illustration
from curator.formats.writers.pages import Pages
from curator.formats.writers.pdf import engine, glyphs
from curator.formats.writers.pdf.design import Design
from curator.formats.writers.pdf.galley import Division, Galley, Item, Text, caption_of, endnote, galley_of
from curator.formats.writers.pdf.page import Extent, Figure, Page
from curator.formats.writers.pdf.pagination import Paginator
from curator.formats.writers.plates import Plate

_BATCH_LETTERS = 100_000  # about fifty pages: how often progress is told, and Typst's memory released
_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))
_DIGITS = {"ar": "٠١٢٣٤٥٦٧٨٩", "fa": "۰۱۲۳۴۵۶۷۸۹"}
BLANK = Division([], "display")


class Box(NamedTuple):
    """In points, from the top left of the trimmed page."""

    x: float
    y: float
    width: float
    height: float


class Frames(NamedTuple):
    visible: Box
    picture: Box  # larger, where a full bleed cuts some of it off


class Ruler:
    """Remembers how texts broke into lines, for as long as the design stays the same."""

    def __init__(self) -> None:
        self._design: Design | None = None
        self._extents: dict[Text, Extent] = {}

    def measure(self, texts: Sequence[Text], design: Design, progress: Progress) -> dict[Text, Extent]:
        """Returns all that is known."""
        if (design := replace(design, bleed=0)) != self._design:
            self._design, self._extents = design, {}
        batches = list(_batches([text for text in dict.fromkeys(texts) if text not in self._extents]))
        for done, batch in enumerate(batches):
            progress("Breaking the lines", done, len(batches))
            self._extents.update(zip(batch, engine.measure(batch, design), strict=True))
            engine.release_memory()
        return self._extents


def _batches(texts: Sequence[Text]) -> Iterator[Sequence[Text]]:
    start = letters = 0
    for end, text in enumerate(texts, 1):
        letters += len(text.plain) + 50
        if letters > _BATCH_LETTERS or end == len(texts):
            yield texts[start:end]
            start, letters = end, 0


@dataclass(frozen=True)
class Layout:
    book: Pages
    design: Design
    extents: dict[Text, Extent]
    pages: list[Page]
    cover_pages: int
    front_pages: int  # before the one that is numbered 1
    is_exact: bool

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
            return _roman(max(0, index + 1 - self.cover_pages))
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
    ruler: Ruler | None = None,
    sections: Collection[int] | None = None,
) -> Layout:
    """Given `sections`, the lengths of the others may be estimates, and so may the page numbers."""
    design = Design.of(book, settings)
    galley = galley_of(book, settings, design)
    design = glyphs.with_fonts(design, galley)
    roughly: list[Text] = []
    exact = [*galley.notes.values()]
    exact += [note._replace(style="endnote") for note in galley.notes.values()]
    exact += [caption_of(plate) for plate in book.plates if plate.caption]
    exact += [item.text for item in galley.half_title.items]
    for division in (*galley.front, *galley.body):
        is_wanted = sections is None or division.section in sections
        (exact if is_wanted else roughly).extend(item.text for item in division.items)
    extents = (ruler or Ruler()).measure(exact, design, progress)
    guesses = {text: Extent(design.estimated_lines(text.plain)) for text in roughly if text not in extents}
    extents, is_exact = extents | guesses, not guesses

    pages: list[Page] = []
    for cover in _cover(book, settings):
        pages += [Page(BLANK, figures=[Figure(cover, Placement.FULL_BLEED, 0, 0, 0, False)]), Page(BLANK)]
    cover_pages = len(pages)

    def paginated(division: Division, notes: dict[int, Text]) -> list[Page]:
        return Paginator(division, design, settings, extents, notes).pages()

    def add(division: Division, notes: dict[int, Text]) -> None:
        if len(pages) % 2 and division.kind != "imprint":
            pages.append(Page(BLANK))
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
    return Layout(
        book, design, extents, pages + [Page(BLANK)] * (len(pages) % 2), cover_pages, front_pages, is_exact
    )


def _with_notes(
    galley: Galley, design: Design, extents: dict[Text, Extent]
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


def _roman(number: int) -> str:
    numeral = ""
    for letters, value in _ROMAN:
        count, number = divmod(number, value)
        numeral += letters * count
    return numeral
