"""What a printer would object to, or a reader would notice."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from curator.book.printing import PRINT_PPI, TRIM_SIZES, Placement, PrintSettings
from curator.book.wording import counted, listed
from curator.formats.writers.pdf.design import INCH
from curator.formats.writers.pdf.layout import Box, PrintLayout
from curator.formats.writers.plates import Plate

_MUCH_CUT_OFF = 0.3
_FEWEST_PAGES, _MOST_PAGES = 24, 828  # of a paperback from KDP


class Finding(NamedTuple):
    plate: Plate
    page: int  # its index
    problem: str


def findings(layout: PrintLayout) -> list[Finding]:
    return [
        Finding(figure.plate, index, "; ".join(problems))
        for index, page in enumerate(layout.pages[layout.cover_pages :], layout.cover_pages)
        for figure in page.figures
        if (problems := list(_problems(figure.plate, *layout.frames(index, figure))))
    ]


def _problems(plate: Plate, visible: Box, picture: Box) -> Iterator[str]:
    if not plate.file.is_file():
        yield "the file is missing"
        return
    ppi = plate.width / picture.width * INCH
    if round(ppi) < PRINT_PPI:
        # In terms of the file, which is what gets upscaled, though it may be cropped.
        width, height = plate.source.size or (plate.width, plate.height)
        needed = " × ".join(str(math.ceil(side * PRINT_PPI / ppi - 1e-6)) for side in (width, height))
        yield f"{ppi:.0f} ppi at {width} × {height} px, needs {needed}"
    if (lost := 1 - visible.width * visible.height / (picture.width * picture.height)) > _MUCH_CUT_OFF:
        yield f"filling the page cuts off {lost:.0%} of it"


def summary(layout: PrintLayout, settings: PrintSettings) -> str:
    bleed = "with" if settings.bleed else "without"
    size = TRIM_SIZES.get(settings.trim, settings.trim).partition(", ")[0]
    return f"{counted(len(layout.pages), 'page')} of {size}, {bleed} bleed."


def book_notices(layout: PrintLayout) -> list[str]:
    """Those that concern no single picture."""
    notices = []
    figures = (figure for page in layout.pages[layout.cover_pages :] for figure in page.figures)
    if not layout.design.bleed and any(each.placement is Placement.FULL_BLEED for each in figures):
        notices.append(
            "Some pictures run to the edge of the page, so a printer will need bleed, which is off."
        )
    if not layout.cover_pages and not _FEWEST_PAGES <= len(layout.pages) <= _MOST_PAGES:
        notices.append(f"KDP binds only books of {_FEWEST_PAGES} to {_MOST_PAGES} pages.")
    if symbols := " ".join(symbol for symbol, _ in layout.design.substitutes):
        notices.append(f"No installed font has {symbols}, so each is given by its name.")
    return notices


def notices(layout: PrintLayout) -> list[str]:
    lines = [
        (
            f"paragraph {each.plate.paragraph}, page {layout.folio(each.page)}, {each.plate.file.name}",
            each.problem,
        )
        for each in findings(layout)
    ]
    heading = (
        [f"{counted(len(lines), 'picture')} may print badly; print wants {PRINT_PPI} ppi:"] if lines else []
    )
    return [*book_notices(layout), *heading, *listed(lines, len(lines))]
