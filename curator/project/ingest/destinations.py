"""Files that go to a paragraph whatever their names: generated ones, and new ones that the user awaits.

A generated file's folder ends in a tag that stands for its paragraph's id. So it keeps its paragraph through
an edit of the story, and also in a backup or another copy of the book, which know nothing of the job.
"""

import hashlib
import re
import string
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from curator.book.wording import opening
from curator.formats.names import MatchRule
from curator.project.draft import Draft, command
from curator.project.snapshot import Snapshot
from curator.storage import files
from curator.storage.files import Folder

GENERATED, SENT_HERE = "the paragraph that it was generated for", "“New files go to this paragraph”"
_TAG_LENGTH, _TITLE_LENGTH = 8, 30
_STEM = re.compile(r"seed-\d+(-\d+)?")
_TAG = re.compile(rf"_([a-z]{{{_TAG_LENGTH}}})(?=/)")


class Destination(NamedTuple):
    number: int  # 0 while the paragraph is out of the story
    how: str


def _tag(book: Snapshot, paragraph: int) -> str:
    """Letters, as digits could be taken for a paragraph's number by another book."""
    digest = hashlib.sha256(f"{book.settings.book_id} {paragraph}".encode()).digest()
    return "".join(string.ascii_lowercase[byte % 26] for byte in digest[:_TAG_LENGTH])


def generated_folder(book: Snapshot) -> Path:
    return book.db.path.with_name(f"{book.db.path.stem} generated")


def folder_for(book: Snapshot, paragraph: int) -> Path:
    words = re.findall(r"[^\W\d_]+", opening(book.by_id[paragraph].text, _TITLE_LENGTH).lower())
    return generated_folder(book) / f"{'-'.join(words)}_{_tag(book, paragraph)}"


def generated_stem(seed: int, number: int) -> str:
    """For a run's picture with this number."""
    return f"seed-{seed}" if number == 1 else f"seed-{seed}-{number}"


def is_as_generated(book: Snapshot, path: Path) -> bool:
    """Whether Curator gave it its place and name, unlike an upscale that the user has saved beside it."""
    return bool(_STEM.fullmatch(path.stem)) and path.is_relative_to(generated_folder(book))


def generated_among(book: Snapshot, names: Sequence[str]) -> dict[str, Destination]:
    tags = [(name, tag) for name in names for tag in _TAG.findall(name)]
    numbers = {_tag(book, each.id): each.number for each in book.by_id.values()} if tags else {}
    return {name: Destination(numbers[tag], GENERATED) for name, tag in tags if tag in numbers}


def overlooks_generated(book: Snapshot) -> bool:
    """Whether pictures were generated for the book where it does not look, as after restoring a backup."""
    folder = generated_folder(book).resolve()
    if any(folder.is_relative_to(each.path) for each in book.folders):
        return False
    return bool(generated_among(book, [f"{each.name}/" for each in folder.glob("*")]))


@command("")
def include_generated(draft: Draft) -> None:
    if overlooks_generated(draft.book):
        add_own_folder(draft, generated_folder(draft.book))


def add_own_folder(draft: Draft, path: Path) -> None:
    """One of Curator's making. Unlike a user's, it leaves “New files go to this paragraph” on."""
    files.write_folder(draft.db, None, files.location_of(draft.db, path), asdict(MatchRule()))
    draft.configure(import_unfinished=True)


def sent_among(book: Snapshot, folder: Folder, names: Sequence[str]) -> dict[str, Destination]:
    paragraph = book.by_id.get(book.settings.new_files_to or 0)
    if not (paragraph and paragraph.number):
        return {}
    known = files.read_files(book.db, folder.id)
    return {name: Destination(paragraph.number, SENT_HERE) for name in names if name not in known}
