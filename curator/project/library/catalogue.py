"""Every image as a row of arrays. Each part is read on first use, and again only where it has changed."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from curator.book.candidate import Candidate
from curator.book.words import searchable
from curator.images.embedded import Embedded
from curator.project.snapshot import Snapshot, derived
from curator.storage import files, library, vectors, versions
from curator.storage.commits import Topic

_NUMBER = re.compile(r"\d+")


class Prompts:
    """By id, where 0 is none. No prompt ever changes, so one of these serves for as long as the book."""

    def __init__(self) -> None:
        self.texts: dict[int, str] = {0: ""}
        self.searchable: dict[int, str] = {}


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The images whose files are there, oldest first, as if none had a paragraph.

    One that has a version in use is here with that one's file.
    """

    candidates: list[Candidate]
    images: np.ndarray
    pixels: np.ndarray
    prompt_ids: np.ndarray
    prompts: Prompts

    def __len__(self) -> int:
        return len(self.candidates)

    def prompt(self, row: int) -> str:
        return self.prompts.texts[self.prompt_ids[row]]

    @cached_property
    def _row_by_image(self) -> np.ndarray:
        rows = np.full(self.images.max(initial=0) + 2, -1)
        rows[self.images] = np.arange(len(self))
        return rows

    def rows_of(self, images: Iterable[int] | np.ndarray) -> np.ndarray:
        """-1 for one that is not here."""
        wanted = images if isinstance(images, np.ndarray) else np.fromiter(images, int)
        return self._row_by_image.take(wanted, mode="clip")

    @cached_property
    def by_name(self) -> np.ndarray:
        """The rows, with 2.png before 10.png."""
        keys = [
            _NUMBER.sub(lambda digits: digits[0].zfill(12), f"{each.folder}/{each.filename}".casefold())
            for each in self.candidates
        ]
        return np.array(sorted(range(len(self)), key=keys.__getitem__), int)

    @cached_property
    def searchable_names(self) -> list[str]:
        return [searchable(each.filename) for each in self.candidates]


@derived(lambda book: None)
def _prompts(book: Snapshot) -> Prompts:
    return Prompts()


class _Entry(NamedTuple):
    time: int  # of its file
    candidate: Candidate
    pixels: bytes
    prompt: int


def _entries(book: Snapshot) -> dict[int, _Entry]:
    """By image, each with its own file."""
    folders, home, found = book.folder_paths, book.db.home, {}
    for image, folder, name, time, note, content, width, height, pixels, prompt in library.read_files(
        book.db
    ):
        candidate = Candidate(
            image, 0, content, name, folders.get(folder, home), name, True, width, height, b"", note=note
        )
        found[image] = _Entry(time, candidate, pixels, prompt)
    return found


def _with_versions(book: Snapshot, own: dict[int, _Entry]) -> dict[int, _Entry]:
    in_use, shown = versions.read_used_everywhere(book.db), dict(own)
    originals = files.originals(book.db, in_use.values())
    for version in set(in_use.values()) - versions.read_also_candidates(book.db):
        shown.pop(version, None)
    for image, version in in_use.items():
        if entry := own.get(version):
            lent = entry.candidate._replace(
                image=image, version=version, version_of=originals.get(version, 0)
            )
            shown[image] = entry._replace(candidate=lent)
    return shown


def _for_guest(book: Snapshot, own: dict[int, _Entry], shown: dict[int, _Entry]) -> Iterator[_Entry]:
    """Without any sign of a version, which would point at the pick."""
    originals, last_files = files.originals(book.db), versions.read_last_files(book.db)
    for image, entry in shown.items():
        if originals.get(entry.candidate.shown) == image and image in own:
            yield own[image]
        elif image not in originals or originals[image] not in shown:
            plain = entry.candidate._replace(version=0, version_of=0)
            if original := last_files.get(originals.get(image, image)):
                plain = plain.passing_for(original.name, original.longest_side)
            yield entry._replace(candidate=plain, time=original.modified if original else entry.time)


@derived(lambda book: (book.stamp(Topic.IMAGES, 0), book.folders))
def catalogue_of(book: Snapshot) -> Catalogue:
    shown = _with_versions(book, own := _entries(book))
    found = sorted(
        _for_guest(book, own, shown) if book.guest else shown.values(),
        key=lambda each: (each.time, each.candidate.filename),
    )
    known = _prompts(book)
    fresh = dict(library.read_prompts(book.db, after=max(known.texts)))
    # Replaced, not changed, since another thread may be going through them.
    known.searchable = known.searchable | {prompt: searchable(text) for prompt, text in fresh.items()}
    known.texts = known.texts | fresh
    images = np.array([each.candidate.image for each in found], int)
    pixels, prompts = _pixels([each.pixels for each in found]), np.array([each.prompt for each in found], int)
    return Catalogue([each.candidate for each in found], images, pixels, prompts, known)


def _pixels(blobs: list[bytes]) -> np.ndarray:
    """Statistics from an earlier version may be fewer, until the next scan."""
    size = max(map(len, blobs), default=0)
    return vectors.stacked_pixels([blob if len(blob) == size else None for blob in blobs])


class Places(NamedTuple):
    """Pairs of a catalogue's row and a paragraph's id."""

    rows: np.ndarray
    paragraphs: np.ndarray

    @classmethod
    def of(cls, catalogue: Catalogue, images: dict[int, np.ndarray]) -> "Places":
        rows = catalogue.rows_of(np.concatenate([np.empty(0, int), *images.values()]))
        paragraphs = np.array(list(images), int).repeat([len(each) for each in images.values()])
        return cls(rows[rows >= 0], paragraphs[rows >= 0])

    def by_row(self, count: int) -> np.ndarray:
        """One paragraph for each row, or 0."""
        paragraphs = np.zeros(count, int)
        paragraphs[self.rows] = self.paragraphs
        return paragraphs


@derived(lambda book, paragraph: book.stamp(Topic.IMAGES, paragraph), keep=math.inf)
def _placed_in(book: Snapshot, paragraph: int) -> tuple[np.ndarray, np.ndarray]:
    images, is_listed = np.array(library.read_placed(book.db, paragraph), int).reshape(-1, 2).T
    return images, images[:0] if book.guest else images[is_listed > 0]


@derived(lambda book, catalogue: (book.stamp(Topic.IMAGES), book.stamp(Topic.STORY)))
def places_of(book: Snapshot, catalogue: Catalogue) -> tuple[Places, Places]:
    """Where the images stand, and where they are shortlisted."""
    found = {each: _placed_in(book, each) for each in library.paragraphs_with_images(book.db)}
    placed, listed = ({paragraph: both[part] for paragraph, both in found.items()} for part in (0, 1))
    return Places.of(catalogue, placed), Places.of(catalogue, listed)


def prompt_of(book: Snapshot, image: int) -> Embedded:
    return library.read_prompt(book.db, image)
