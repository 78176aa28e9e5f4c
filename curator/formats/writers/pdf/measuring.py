"""Having Typst measure the texts, a batch at a time and each only once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from curator.book.progress import Progress
from curator.formats.writers.pdf import engine
from curator.formats.writers.pdf.design import PageDesign
from curator.formats.writers.pdf.galley import Text
from curator.formats.writers.pdf.page import Extent

_BATCH_LETTERS = 100_000  # about fifty pages: how often progress is told, and Typst's memory released
_LETTERS_A_TEXT = 50  # what even an empty one costs


class Measurer:
    """Remembers how texts broke into lines, for as long as the design stays the same."""

    def __init__(self) -> None:
        self._design: PageDesign | None = None
        self._extents: dict[Text, Extent] = {}

    def measure(self, texts: Sequence[Text], design: PageDesign, progress: Progress) -> dict[Text, Extent]:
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
        letters += len(text.plain) + _LETTERS_A_TEXT
        if letters > _BATCH_LETTERS or end == len(texts):
            yield texts[start:end]
            start, letters = end, 0
