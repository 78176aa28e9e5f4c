import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from curator.book.errors import DamagedBook
from curator.book.locations import data_folder
from curator.project import Project, back_up, commands, find_backup
from curator.storage import book_file
from tests.support.books import candidate, curator, new_book, picks, picture, scores_table

PICKS = [(number, f"{number}/b.png") for number in range(1, 5)]


@pytest.fixture
def path(tmp_path):
    with new_book(tmp_path) as project:
        project.import_scores(scores_table(project, tmp_path / "scores.csv"))
        for number, name in PICKS:
            project.pick(number, name)
        project.submit(commands.set_alt_text(candidate(project, 1, "1/b.png"), "A gate"))
        return project.path


def zero(path, table):
    """The last sector of the table's first page, where its rows lie."""
    with closing(sqlite3.connect(path)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    with path.open("r+b") as file:
        file.seek(page * 4096 - 512)
        file.write(bytes(512))


def pick_without_a_backup(path, *pick):
    project = Project.open(path)
    project.import_images()
    project.pick(*pick)
    project.book.db.close()  # as a crash would


@pytest.mark.parametrize("is_large", [False, True])
def test_no_zeroed_sector_changes_the_users_work_unnoticed(path, monkeypatch, is_large):
    def work():
        with Project.open(path) as project:
            book = project.book
            marked = project.rank(1)[0]["filename"], candidate(project, 1, "1/b.png").alt
            return book.ballots, book.paragraphs, book.settings, marked, picks(project)

    if is_large:  # which is not read whole on opening
        monkeypatch.setattr(book_file, "_CHECKED_WHOLE_BYTES", 0)
    expected, whole, noticed = work(), path.read_bytes(), 0
    for start in (each for each in range(0, len(whole), 512) if any(whole[each : each + 512])):
        path.write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        try:
            assert work() == expected, start
        except DamagedBook:
            noticed += 1
    assert noticed > 30


def test_a_changed_letter_is_noticed(path):
    path.write_bytes(path.read_bytes().replace(b"A gate", b"A gale"))
    outcome = curator("export", path, path.with_suffix(".html"))
    assert (outcome.code, "is damaged" in outcome.err, "curator check" in outcome.err) == (1, True, True)


@pytest.mark.parametrize(
    "harm", ["ballots", "settings", "images", "commits", "header", "truncated", "deleted"]
)
def test_check_offers_and_restores_the_backup(path, harm):
    assert curator("check", path)[::2] == (0, f"{path} is whole.\n")
    content = {"header": bytes(512) + path.read_bytes()[512:], "truncated": path.read_bytes()[:9000]}
    if harm == "deleted":
        path.unlink()
    else:
        path.write_bytes(content[harm]) if harm in content else zero(path, harm)
    damaged = path.exists() and path.read_bytes()
    offered = curator("check", path)
    assert (offered.code, "newest good backup" in offered.err) == (1, True)
    assert damaged == (path.exists() and path.read_bytes())
    assert curator("check", path, "--restore").code == 0
    assert not damaged or path.with_name("book.curator.damaged").read_bytes() == damaged
    with Project.open(path) as project:
        assert (picks(project), project.rank(1)[0]["scores"]["Action"] is None) == (PICKS, False)


def test_the_offer_says_what_the_backup_lacks(path):
    pick_without_a_backup(path, 1, "c.png")
    pick_without_a_backup(path, 2, "c.png")
    zero(path, "ballots")
    assert "It lacks 2 later changes: pick (2)." in curator("check", path).err


@pytest.mark.parametrize("on_a_new_image", [False, True])
def test_later_work_that_is_whole_survives_a_restore(path, on_a_new_image):
    if on_a_new_image:
        picture(path.parent / "images/1/new.png", 1)
    pick_without_a_backup(path, 1, name := "1/new.png" if on_a_new_image else "1/c.png")
    zero(path, "scores")
    assert "loses no vote or mark" in curator("check", path, "--restore").err
    with Project.open(path) as project:
        assert picks(project) == [(1, name), *PICKS[1:]]


def test_backups_roll_and_a_damaged_one_is_passed_over(path):
    for name in ("a", "c", "a", "c"):
        with Project.open(path) as project:
            project.pick(4, f"{name}.png")
            back_up(project.book)
    *_, newest = kept = sorted((data_folder() / "backups").iterdir())
    assert len(kept) == 3
    for each in (newest, path):
        zero(each, "ballots")
    find_backup(path).restore()
    with Project.open(path) as project:
        assert picks(project)[-1] == (4, "4/a.png")


def test_a_damaged_book_never_pushes_out_a_good_backup(path):
    before = sorted((data_folder() / "backups").iterdir())
    with Project.open(path) as project, suppress(DamagedBook):
        project.pick(4, "a.png")
        zero(path, "scores")
    assert sorted((data_folder() / "backups").iterdir()) == before


def test_a_moved_book_finds_its_backups_and_a_new_one_in_its_place_does_not(path, tmp_path):
    moved = path.rename(tmp_path / "moved.curator")
    zero(moved, "ballots")
    assert find_backup(moved)
    new_book(tmp_path, name="draft.curator").book.db.close()
    shutil.move(tmp_path / "draft.curator", path)
    zero(path, "paragraphs")
    assert "There is no backup" in curator("check", path, "--restore").err
