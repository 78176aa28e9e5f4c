"""How much of a page each picture asks for, in lines of the text."""

import math
from collections.abc import Mapping, Sequence

from curator.book.printing import Placement, PrintSettings
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Text, caption_of
from curator.formats.writers.pdf.page import Extent
from curator.formats.writers.plates import Plate

_TALLEST, _TALLEST_IN_PICTURE_BOOK = 0.7, 0.8  # of the text block, for a picture in line


class Sizes:
    def __init__(self, design: PageDesign, settings: PrintSettings, extents: Mapping[Text, Extent]) -> None:
        self._design, self._settings, self._extents = design, settings, extents

    def placement(self, plate: Plate) -> Placement:
        return plate.source.placement or self._settings.placement

    def caption_lines(self, plate: Plate) -> int:
        return self._extents[caption_of(plate)].lines if plate.caption and self._settings.captions else 0

    def natural_lines(self, plate: Plate) -> int:
        design = self._design
        as_wide_as_text = design.measure * plate.height / plate.width / design.leading
        tallest = _TALLEST_IN_PICTURE_BOOK if design.is_picture_book else _TALLEST
        return max(1, min(math.ceil(as_wide_as_text - 0.01), round(tallest * design.lines)))

    def need(self, plates: Sequence[Plate], scale: float) -> int:
        """For pictures one below the other, each with a blank line."""
        return sum(
            math.ceil(scale * self.natural_lines(each)) + self.caption_lines(each) + 1 for each in plates
        )
