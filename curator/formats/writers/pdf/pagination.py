"""Breaking the text into pages, and finding each picture its place.

Typst's own floats may rise above their paragraph, and drift away without limit when there are many. So Typst
only breaks the lines. They all lie on one grid, which makes filling a page a matter of counting.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from curator.book.printing import Placement, PrintSettings
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Division, Item, Text
from curator.formats.writers.pdf.page import Extent, Figure, Page
from curator.formats.writers.pdf.sizes import Sizes
from curator.formats.writers.plates import Plate

_FEWEST_TEXT_LINES = 4  # under a picture at the head of a page
_MOST_WAITING = 3  # pages of pictures; with more, the page ends, so that they stay near their paragraphs
# How far a picture may shrink: to share a page, to save a page, and to stay with its words.
_SLIGHTLY, _CLEARLY, _AT_MOST = 0.85, 0.7, 0.5


class Paginator:
    """Sets one division, which begins on a recto."""

    def __init__(
        self,
        division: Division,
        design: PageDesign,
        settings: PrintSettings,
        extents: Mapping[Text, Extent],
        notes: Mapping[int, Text],
    ) -> None:
        self._division, self._design, self._extents = division, design, extents
        self._sizes = Sizes(design, settings, extents)
        self._unset_notes = dict(notes)
        self._pages = [Page(division, opens=True)]
        self._waiting: list[Plate] = []
        self._space = 0  # owed above whatever comes next, unless that begins a page

    def pages(self) -> list[Page]:
        items, full = self._division.items, self._design.lines
        is_dense = self._division.kind == "scenes"
        if self._division.has_folios:
            self._page.top = full // (16 if is_dense else 6)
        if is_dense:
            self._set_scenes(items)
        else:
            self._set_prose(items)
        if self._division.kind == "display":
            self._pages[0].top = min(self._room_on(self._pages[0]), full * 0.24)
        elif self._division.kind == "imprint":
            self._page.top += self._room
        for page, following in zip_longest(self._pages, self._pages[1:]):
            runs_on = page.interrupts or (following and following.interrupts)
            keeps_its_sink = page.opens and len(page.flow) > 1  # a title that is alone makes a title page
            if not page.used or (is_dense and not (keeps_its_sink or runs_on)):
                self._centre(page)
        return self._pages

    def _centre(self, page: Page) -> None:
        """A little above the middle, where the eye takes the middle to be."""
        drop = 0.42 * max(0, self._room_on(page))
        page.top += drop
        page.figures = [
            each if each.in_flow else each._replace(line=each.line + drop) for each in page.figures
        ]

    @property
    def _page(self) -> Page:
        return self._pages[-1]

    @property
    def _room(self) -> int:
        return self._room_on(self._page) - (self._space if self._page.used else 0)

    def _room_on(self, page: Page, more_notes: Sequence[Text] = ()) -> int:
        notes = [*page.notes, *more_notes]
        foot = math.ceil(1 + sum(self._extents[note].height for note in notes)) if notes else 0
        return self._design.lines - math.ceil(page.top) - page.used - foot

    def _lines_of(self, items: Sequence[Item]) -> int:
        return sum(self._extents[item.text].lines + sum(item.space) for item in items)

    def _turn(self, *, interrupts: bool = False) -> None:
        """Begin the next page that has room for text, after the pictures that have been waiting."""
        self._pages.append(Page(self._division, interrupts=interrupts))
        while self._waiting and not self._seat_waiting():
            self._pages.append(Page(self._division, interrupts=interrupts))

    # Text.

    def _set_text(self, items: Sequence[Item], index: int) -> None:
        item, extent = items[index], self._extents[items[index].text]
        self._space = max(self._space, item.space[0])
        if item.keeps_with_next and self._page.used and self._lines_kept(items, index) > self._room:
            self._turn()
        done = 0
        while done < extent.lines:
            taken = self._lines_that_fit(item.text, done)
            if not taken and not self._page.used and not self._page.figures:  # no page would do better
                taken = max(1, min(extent.lines - done, self._room))
                taken = taken if item.text.is_breakable else extent.lines
            if taken:
                if done:
                    self._page.carried = self._page.used = taken
                else:
                    self._append(item, taken)
                for note in self._notes_on(item.text, done, done + taken):
                    self._page.notes.append(self._unset_notes.pop(note.level))
                done += taken
            if done < extent.lines:
                self._turn(interrupts=done > 0)
        self._space = item.space[1]

    def _append(self, content: Item | Figure, lines: int) -> None:
        if self._page.used and self._space:
            self._page.flow.append(self._space)
            self._page.used += self._space
        self._page.flow.append(content)
        self._page.used += lines

    def _lines_kept(self, items: Sequence[Item], index: int) -> int:
        """Of the headings from here on, with the start of the text below them."""
        end = index
        while end < min(len(items) - 1, index + 4) and items[end].keeps_with_next:
            end += 1
        following = self._extents[items[end].text].lines
        spaces = items[end].space[0] - items[index].space[0]
        return self._lines_of(items[index:end]) + spaces + (following if following < 4 else 2)

    def _lines_that_fit(self, text: Text, done: int) -> int:
        """With their footnotes, and leaving no line of a paragraph alone at a page's head or foot."""
        left, space = self._extents[text].lines - done, self._space if self._page.used else 0
        for taken in range(min(left, self._room), 0, -1):
            may_break = text.is_breakable and left - taken >= 2 and taken >= 2
            notes = self._notes_on(text, done, done + taken)
            if (taken == left or may_break) and taken + space <= self._room_on(self._page, notes):
                return taken
        return 0

    def _notes_on(self, text: Text, start: int, end: int) -> list[Text]:
        marks = zip(text.marks, self._extents[text].mark_lines, strict=False)
        numbers = dict.fromkeys(number for number, line in marks if start <= line < end)
        return [self._unset_notes[number] for number in numbers if number in self._unset_notes]

    # Pictures.

    def _offer(self, plates: Sequence[Plate], least_scale: float) -> None:
        """Set each picture here if it fits and none is ahead of it, or else have it wait."""
        for plate in plates:
            natural, caption = self._sizes.natural_lines(plate), self._sizes.caption_lines(plate)
            gap = 1 if self._page.used else 0
            lines = min(natural, self._room_on(self._page) - gap - caption)
            is_in_line = self._sizes.placement(plate) is Placement.INLINE
            if is_in_line and not self._waiting and lines >= least_scale * natural:
                figure = Figure(plate, Placement.INLINE, self._page.used + gap, lines, caption, in_flow=True)
                self._space = 1
                self._append(figure, lines + caption)
                self._page.figures.append(figure)
            else:
                self._waiting.append(plate)

    def _seat_waiting(self) -> bool:
        """Put waiting pictures on this new page. Returns whether text may follow them."""
        page, full, first = self._page, self._design.lines, self._waiting[0]
        if (placement := self._sizes.placement(first)) is not Placement.INLINE:
            caption = min(self._sizes.caption_lines(first), full - 1)
            page.figures.append(Figure(self._waiting.pop(0), placement, 0, full - caption, caption))
            page.top = full
            return False
        group = [self._waiting.pop(0)]
        while (
            self._waiting
            and self._sizes.placement(self._waiting[0]) is Placement.INLINE
            and self._sizes.need([*group, self._waiting[0]], _CLEARLY) <= full + 1
        ):
            group.append(self._waiting.pop(0))
        fixed = self._sizes.need(group, 0)
        scale = min(1, (full + 1 - fixed) / (self._sizes.need(group, 1) - fixed))
        for plate in group:
            lines = max(1, int(scale * self._sizes.natural_lines(plate)))
            caption = self._sizes.caption_lines(plate)
            page.figures.append(Figure(plate, Placement.INLINE, page.top, lines, caption))
            page.top += lines + caption + 1
        return not self._waiting and self._room >= _FEWEST_TEXT_LINES

    def _pages_waiting(self) -> float:
        in_line = [each for each in self._waiting if self._sizes.placement(each) is Placement.INLINE]
        return len(self._waiting) - len(in_line) + self._sizes.need(in_line, _CLEARLY) / self._design.lines

    def _flush(self) -> None:
        while self._waiting:
            self._pages.append(Page(self._division))
            self._seat_waiting()

    def _set_prose(self, items: Sequence[Item]) -> None:
        """A picture that does not fit waits for the next page, and the text fills this one."""
        for index, item in enumerate(items):
            if self._pages_waiting() > _MOST_WAITING:
                self._turn()
            self._set_text(items, index)
            if item.plates:
                text_runs_out = self._lines_of(items[index + 1 : index + 1 + self._room]) < self._room
                self._offer(item.plates, _CLEARLY if text_runs_out else 1)
        self._flush()

    def _set_scenes(self, items: Sequence[Item]) -> None:
        """As in a picture book: words and their picture share a page, or else face each other."""
        for scene in _scenes(items):
            plates = scene[-1].plates
            is_facing = bool(plates) and self._sizes.placement(plates[0]) is not Placement.INLINE
            if self._page.figures and (
                not self._page.used
                or self._lines_of(scene) + self._sizes.need(plates[:1], 0 if is_facing else _SLIGHTLY)
                > self._room
            ):
                self._turn()
            # A page may turn before the scene or its last paragraph. A chapter's title stays where it is.
            first, last = int(scene[0] is items[0] and bool(self._division.title)), len(scene) - 1
            while last > first and scene[last - 1].keeps_with_next:
                last -= 1
            for index in range(len(scene)):
                if index in (first, last):
                    self._make_room(scene[index:], is_facing)
                self._set_text(scene, index)
            self._offer(plates[:1], _AT_MOST)
            self._offer(plates[1:], _SLIGHTLY)
            self._flush()

    def _make_room(self, rest: Sequence[Item], is_facing: bool) -> None:
        """Turn the page if that brings the rest of a scene together with its picture."""
        need = self._lines_of(rest) + (0 if is_facing else self._sizes.need(rest[-1].plates[:1], _AT_MOST))
        if need <= self._design.lines:
            if need > self._room:
                self._turn()
            if is_facing and len(self._pages) % 2:
                self._fill_blank_recto()
                self._turn()

    def _fill_blank_recto(self) -> None:
        """With the picture that ends the page before, which then faces its words."""
        if self._page.used or len(self._pages) == 1:
            return
        verso = self._pages[-2]
        if verso.flow and isinstance(figure := verso.flow[-1], Figure) and figure.line:
            del verso.flow[-2:], verso.figures[-1]  # with the blank line above it
            verso.used = int(figure.line) - 1
            self._waiting.append(figure.plate)
            self._seat_waiting()


def _scenes(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """Each stretch of text up to a picture."""
    start = 0
    for end, item in enumerate(items, 1):
        if item.plates or end == len(items):
            yield items[start:end]
            start = end
