import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

from curator.book.errors import CuratorError
from curator.project import Project
from curator.storage.database import address_of
from tests.support.books import figures, new_book, picks, unprivileged_folder


@pytest.fixture
def path(tmp_path):
    with new_book(tmp_path) as project:
        project.pick(1, "a.png")
        return project.path


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def foreign(path):
    path.unlink()
    execute(path, "CREATE TABLE notes (text)")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Curator"),
        (foreign, "not a Curator book"),
        (lambda path: path.write_text("Once upon a time. " * 99), "not a Curator book"),
        (lambda path: path.write_bytes(b""), "not a Curator book"),
        (lambda path: os.truncate(path, 6000), "malformed"),
    ],
)
def test_a_file_that_cannot_be_opened_is_refused_untouched(path, spoil, message):
    spoil(path)
    before = path.read_bytes(), set(path.parent.iterdir())
    with pytest.raises(CuratorError, match=message):
        Project.open(path)
    assert (path.read_bytes(), set(path.parent.iterdir())) == before


def test_a_copy_of_the_one_file_has_every_pick_while_the_book_is_open(path):
    with Project.open(path) as project:
        project.pick(2, "b.png")
        with Project.open(shutil.copy(path, path.with_name("copy.curator"))) as copy:
            assert picks(copy) == [(1, "1/a.png"), (2, "2/b.png")]


def test_a_new_book_does_not_inherit_the_log_of_a_deleted_one(path):
    log = Path(f"{path}-journal")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA synchronous = OFF; BEGIN; DELETE FROM ballots")
        left_by_a_kill = log.read_bytes()
    path.unlink()
    log.write_bytes(left_by_a_kill)
    with new_book(path.parent) as project:
        assert (picks(project), len(project.rank())) == ([], 12)


@pytest.mark.parametrize("locked", ["book.curator"] if os.name == "nt" else ["book.curator", "."])
def test_a_read_only_book_can_be_read_and_never_seems_to_save(locked):
    with unprivileged_folder() as (folder, as_its_owner):
        with new_book(folder) as project:
            project.pick(1, "a.png")
            project.rank()
            project.pick(1, "b.png")
        with as_its_owner():
            (folder / locked).chmod(0o555)
            with Project.open(project.path) as project:
                with pytest.raises(CuratorError, match="read-only"):
                    project.pick(1, "c.png")
                assert picks(project) == [(1, "1/b.png")]
            (folder / locked).chmod(0o755)
            with Project.open(project.path) as project:
                project.pick(1, "c.png")


def test_a_full_disk_gives_a_message_and_no_pick(path):
    resource = pytest.importorskip("resource")
    with Project.open(path) as project:
        before, limits = figures(project), resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1, limits[1]))
        try:
            with pytest.raises(CuratorError, match="disk"):
                project.pick(2, "b.png")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (figures(project), project.undo()) == (before, "There is nothing to undo.")
        project.pick(2, "c.png")
        assert picks(project) == [(1, "1/a.png"), (2, "2/c.png")]
        assert figures(project) != before


def test_a_disk_with_no_room_is_named_and_the_book_can_be_exported_elsewhere(path, tmp_path, monkeypatch):
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")  # SQLite then answers as a full disk does
        return connection

    monkeypatch.setattr(sqlite3, "connect", with_no_room)
    with Project.open(path) as project:
        notices = project.export(tmp_path / "out.html", title="Long " * 9000)
    assert notices[0].startswith("Exported 1 pick") and notices[-1].endswith(
        f"the disk that holds {path} is full."
    )
    assert "<title>Long Long" in (tmp_path / "out.html").read_text("utf-8")


def test_a_path_on_a_server_is_an_address_that_sqlite_takes():
    address = address_of(PureWindowsPath(r"\\nas\books\my book.curator"))
    assert address == "file:////nas/books/my%20book.curator?mode=rw"
