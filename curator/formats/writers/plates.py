"""The book's pictures as files that are ready to be set."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from curator.book.progress import Progress
from curator.formats.writers.illustration import Illustration

_LONGEST_SIDE = 2400  # enough for any screen
_MOST_THREADS = 4  # each holds a whole decoded image


class Plate(NamedTuple):
    file: Path  # from `make_plates`, a JPEG with no metadata, so that no prompt or place is published
    width: int
    height: int
    alt: str
    source: Illustration

    @property
    def paragraph(self) -> int:
        return self.source.paragraph

    @property
    def stand_in(self) -> bool:
        return self.source.stand_in

    @property
    def caption(self) -> str:
        return self.source.caption


@contextmanager
def picture_pool() -> Iterator[ThreadPoolExecutor]:
    """Threads that drop their queue when an export fails or is cancelled."""
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _alt(illustration: Illustration) -> str:
    return " ".join(illustration.alt.split()) or f"Illustration for paragraph {illustration.paragraph}"


def measure_plates(illustrations: Sequence[Illustration]) -> list[Plate]:
    """For print, which reads the original files and only needs their sizes to plan its pages."""
    return [Plate(each.path, *each.cropped_size(), _alt(each), each) for each in illustrations]


def make_plates(illustrations: Sequence[Illustration], scratch: Path, progress: Progress) -> list[Plate]:
    """Write each picture into `scratch`, so that memory holds only those being worked on."""

    def make_plate(index: int, illustration: Illustration) -> Plate:
        image = illustration.load(_LONGEST_SIDE)
        file = scratch / f"picture-{index + 1:04}.jpg"
        image.save(file, quality=90)
        return Plate(file, *image.size, _alt(illustration), illustration)

    plates: list[Plate] = []
    with picture_pool() as pool:
        for plate in pool.map(make_plate, range(len(illustrations)), illustrations):
            plates.append(plate)
            progress("Preparing pictures", len(plates), len(illustrations))
    return plates
