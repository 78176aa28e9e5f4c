"""The book as EPUB, HTML and PDF all need it: chapters of paragraphs, each with its pictures ready."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from curator.book.progress import Progress
from curator.book.story import Paragraph, Story
from curator.formats.writers.illustration import Illustration

DRAFT_NOTICE = "Draft: some pictures are stand-ins"
STAND_IN_NOTICE = "Stand-in: no picture has been chosen yet"

_LONGEST_SIDE = 2400  # over 300 dots an inch on the PDF's page
_MOST_THREADS = 4  # each holds a whole decoded image


class Plate(NamedTuple):
    file: Path  # a JPEG with no metadata, so that no prompt or place is published with the book
    width: int
    height: int
    alt: str
    stand_in: bool


class Section(NamedTuple):
    number: int
    title: str  # empty for front matter, and for a story without chapters
    passages: list[tuple[Paragraph, list[Plate]]]


class Pages(NamedTuple):
    story: Story
    sections: list[Section]
    plates: list[Plate]

    @property
    def is_draft(self) -> bool:
        return any(plate.stand_in for plate in self.plates)

    @property
    def has_contents(self) -> bool:
        return sum(bool(section.title) for section in self.sections) > 1


def prepare(story: Story, illustrations: Sequence[Illustration], scratch: Path, progress: Progress) -> Pages:
    """Write each picture into `scratch`, so that memory holds only those being worked on."""

    def make_plate(index: int, illustration: Illustration) -> Plate:
        image = illustration.load(_LONGEST_SIDE)
        file = scratch / f"picture-{index + 1:04}.jpg"
        image.save(file, quality=90)
        alt = " ".join(illustration.alt.split()) or f"Illustration for paragraph {illustration.paragraph}"
        return Plate(file, *image.size, alt, illustration.stand_in)

    plates: list[Plate] = []
    after = defaultdict(list)
    pool = ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1))
    try:
        made = pool.map(make_plate, range(len(illustrations)), illustrations)
        for illustration, plate in zip(illustrations, made, strict=True):
            plates.append(plate)
            after[illustration.paragraph].append(plate)
            progress("Preparing pictures", len(plates), len(illustrations))
    finally:
        pool.shutdown(cancel_futures=True)
    titles = {chapter.number: chapter.title for chapter in story.chapters}
    sections = [
        Section(number, titles.get(number, ""), [(paragraph, after[paragraph.number]) for paragraph in group])
        for number, group in groupby(story.paragraphs, key=lambda paragraph: paragraph.chapter)
    ]
    return Pages(story, sections, plates)
