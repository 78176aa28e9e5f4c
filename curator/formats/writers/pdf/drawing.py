"""Planned pages as the data that the template draws."""

from collections.abc import Mapping
from dataclasses import replace

from curator.book.printing import Placement
from curator.book.wording import opening
from curator.formats.writers.pages import STAND_IN_NOTICE
from curator.formats.writers.pdf import engine
from curator.formats.writers.pdf.galley import Item, Text, caption_of
from curator.formats.writers.pdf.layout import Box, PrintLayout
from curator.formats.writers.pdf.page import Figure
from curator.formats.writers.plates import Plate

Data = dict[str, object]
_LONGEST_HEAD = 100  # the template cuts it further, to fit


def draw_pdf(layout: PrintLayout, indices: range, numbers: Mapping[Plate, int]) -> bytes:
    """The pages must begin and end between paragraphs. Each picture is a pixel that holds its number."""
    return engine.draw_pdf(layout.design, _document(layout, indices, numbers))


def draw_pngs(layout: PrintLayout, indices: range, ppi: float) -> list[bytes]:
    """Any pages, trimmed, on a clear ground and without their pictures."""
    first = indices.start
    while layout.pages[first].interrupts and (first == indices.start or not layout.pages[first].flow):
        first -= 1
    document = _document(layout, range(first, indices.stop), None)
    drawn = engine.draw_pngs(replace(layout.design, bleed=0), document, ppi)
    return drawn[indices.start - first : indices.stop - first]


def _document(layout: PrintLayout, indices: range, numbers: Mapping[Plate, int] | None) -> Data:
    spans: list[list[Data]] = []
    for index in indices:
        if not (spans and layout.pages[index].interrupts):
            spans.append([])
        spans[-1].append(_page(layout, index, numbers or {}, is_first=not spans[-1]))
    return {
        "title": Text.of("", layout.book.title).plain,
        "author": Text.of("", layout.book.author).plain or [],
        "gutter": layout.design.gutter(len(layout.pages)),
        "begins_right_hand": layout.design.is_right_hand(indices.start),
        "with_pictures": numbers is not None,
        "spans": spans,
    }


def _page(layout: PrintLayout, index: int, numbers: Mapping[Plate, int], *, is_first: bool) -> Data:
    page, design = layout.pages[index], layout.design
    left_out = page.carried if is_first else 0  # the end of a paragraph that began before these pages
    is_numbered = page.division.has_folios and page.used > 0
    has_head = is_numbered and not page.opens and not design.is_picture_book

    def flowing(content: Item | Figure | int) -> Data:
        if isinstance(content, int):
            return {"kind": "space", "lines": content}
        if isinstance(content, Figure):
            lines = content.lines + content.caption_lines
            return {"kind": "figure", "lines": lines} | _figure(layout, index, content, numbers)
        data = engine.text_data(content.text, design) | {"lines": layout.extents[content.text].lines}
        if content.target:
            target = layout.places[content.target]
            return data | {"kind": "entry", "page": target, "folio": layout.folio(target)}
        return data | {"kind": "text" if content.text.is_breakable else "display"}

    return {
        "top": min(page.top + left_out, design.lines) if page.used else 0,
        "lines": page.used - left_out,
        "is_right_hand": design.is_right_hand(index),
        "head": _running_head(layout, index) if has_head else None,
        "folio": layout.folio(index) if is_numbered else None,
        "flow": [flowing(content) for content in page.flow],
        "figures": [_figure(layout, index, each, numbers) for each in page.figures if not each.in_flow],
        "notes": [engine.text_data(note, design) for note in page.notes],
    }


def _running_head(layout: PrintLayout, index: int) -> str:
    """The last two that there are of author, book, part and chapter: one on each of the facing pages."""
    book, division = layout.book, layout.pages[index].division
    names = [book.author or book.title, book.title, *filter(None, (division.part, division.title))]
    return opening(Text.of("", names[-2] if index % 2 else names[-1]).plain, _LONGEST_HEAD)


def _figure(layout: PrintLayout, index: int, figure: Figure, numbers: Mapping[Plate, int]) -> Data:
    design, plate = layout.design, figure.plate
    visible, picture = layout.frames(index, figure)
    left, top = layout.text_left(index), layout.top_of(index, figure) if figure.in_flow else design.top
    bleeds = figure.placement is Placement.FULL_BLEED
    caption_height = figure.caption_lines * design.leading
    # On a full bleed, words lie over the picture, and keep to the text block.
    foot = design.height - design.top - caption_height - 4 if bleeds else visible.y + visible.height
    return {
        "number": list(numbers.get(plate, 0).to_bytes(3)),
        "alt": Text.of("", plate.alt).plain,
        "bleeds": bleeds,
        "frame": visible._replace(x=visible.x - left, y=visible.y - top),
        "image": picture._replace(x=picture.x - visible.x, y=picture.y - visible.y),
        "notice": STAND_IN_NOTICE if plate.stand_in else None,
        "notice_box": Box(0, foot - top - 30, design.measure, 30),
        "caption": engine.text_data(caption_of(plate), design) if figure.caption_lines else None,
        "caption_box": Box(0, foot - top + 4, design.measure, caption_height),
    }
