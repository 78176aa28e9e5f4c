"""What can still be trusted in a damaged book."""

import json
import re
from contextlib import suppress

from curator.book.errors import CuratorError
from curator.storage import book_file, commits, files, work
from curator.storage.commits import Commit
from curator.storage.database import Database

_PARTS = {
    "images": ("folders", "manifest", "images", "files", "former_names", "candidates", "reference_pictures"),
    "work": (*work.KEY_COLUMNS, "editions", "withdrawn", "adoptions"),
    "scores": ("scorers", "scores", "set_aside", "image_vectors", "text_vectors", "alt_drafts"),
}


def book_id(damaged: Database) -> str | None:
    stored = damaged.value("SELECT value FROM settings WHERE key = 'book_id'")
    return json.loads(stored) if re.fullmatch(r'"[0-9a-f]{16}"', str(stored)) else None


def actions(damaged: Database) -> list[Commit]:
    damaged.check_structure("commits")
    return commits.actions(damaged)


def carry_over(damaged: Database, backup: Database) -> bool:
    """Give the backup each whole part of the damaged book. Returns whether it now has all the work."""
    newest = [backup.value("SELECT max(id) FROM images")]
    whole = {name: tables for name, tables in _PARTS.items() if _is_whole(damaged, name, tables)}
    with suppress(CuratorError):
        if files.content_ids(damaged, newest) != files.content_ids(backup, newest):
            whole = {}  # the two have given the same ids to different pictures
    # One part may name what only a damaged part had.
    for left_out in ((), ("scores",), ("work",), ("work", "scores")):
        with suppress(CuratorError), backup.transaction():
            backup.run("PRAGMA defer_foreign_keys = ON")
            for table in (table for name in whole if name not in left_out for table in whole[name]):
                backup.run(f"DELETE FROM {table}")
                if rows := damaged.rows(f"SELECT * FROM {table}"):
                    backup.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            commits.append(backup, work.checksum(backup), "Restore")
            book_file.check(backup)
            if backup.rows("PRAGMA foreign_key_check"):
                raise backup.damage("its parts do not fit")
            break
    return commits.head(backup).checksum == commits.head(damaged).checksum


def _is_whole(damaged: Database, name: str, tables: tuple[str, ...]) -> bool:
    with suppress(CuratorError):
        damaged.check_structure(*tables)
        return name != "work" or work.checksum(damaged) == commits.head(damaged).checksum
    return False
