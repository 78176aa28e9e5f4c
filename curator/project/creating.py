"""Making a book's file, whole or not at all."""

import secrets
from collections.abc import Sequence
from contextlib import closing
from os.path import lexists
from pathlib import Path
from typing import Any

from curator.book.atomic import written_atomically
from curator.book.errors import CuratorError
from curator.book.story import Story
from curator.project import settings
from curator.project.draft import OWNER, Command
from curator.project.ingest.story import Chosen, story_rows, title_page_of
from curator.project.writer import Writer
from curator.storage import book_file, commits, files, paragraphs, work
from curator.storage.database import Database


def check_vacant(path: Path) -> None:
    if lexists(path):
        raise CuratorError(f"{path} exists already. Open it, or choose another name.")


def create_book(
    path: Path,
    story_file: Path,
    story: Story,
    roles: Chosen,
    first_commands: Sequence[Command[Any]],
    **first_settings: object,
) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with written_atomically(path) as draft, closing(book_file.create(draft, to_be=path)) as db:
        _write_story(db, story, roles, story_file=files.location_of(db, story_file), **first_settings)
        writer = Writer(db)
        for each in first_commands:
            writer.submit(each, OWNER)
        check_vacant(path)
        book_file.discard_journals(path)


def _write_story(db: Database, story: Story, chosen: Chosen, **values: object) -> None:
    """The first commit, before which there is no snapshot to give a command."""
    values |= {"book_id": secrets.token_hex(8), "story": title_page_of(story)}
    with db.transaction():
        ids = {each.number: each.number for each in story.paragraphs}
        for (table, key), row in story_rows(story, ids, chosen).items():
            work.write(db, table, key, row)
        for name, value in values.items():
            work.write(db, "settings", (name,), (settings.encode(value),))
        paragraphs.add_edition(db, paragraphs.read_all(db))
        commits.append(db, work.checksum(db), "")
