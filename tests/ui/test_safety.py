"""The window when the book's file, its story or its votes are in danger."""

import os
import shutil
import threading

import pytest
from PySide6.QtWidgets import QMessageBox

from curator.project import Project
from curator.storage.database import Database
from curator.ui import follower
from curator.ui.dialogs.text import NoticeDialog, TextDialog
from curator.ui.pictures import Pictures
from tests.support.books import picks, swap_in, table


def agree(desk):
    box = desk.dialog(QMessageBox)
    text = box.text()
    next(each for each in box.buttons() if box.buttonRole(each) == QMessageBox.ButtonRole.AcceptRole).click()
    return text


def test_a_tile_whose_picture_has_not_loaded_is_no_loser(empty_desk, book, monkeypatch):
    load = Pictures._load

    def load_some(pictures, request):
        if request.name in ("1/e.webp", "1/f.webp"):
            raise OSError(5, "The network drive does not answer")
        return load(pictures, request)

    monkeypatch.setattr(Pictures, "_load", load_some)
    desk = empty_desk.open(book)
    desk.click(desk.names().index("1/e.webp"), caption=True)
    desk.press("Space", "Space")
    desk.click(desk.names().index("1/a.webp"))
    shown = {
        tile.candidate.filename
        for tile in desk.grid.tiles
        if tile.candidate.image in desk.session.book.ballots[0].images
    }
    assert shown == {f"1/{letter}.webp" for letter in "abcd"}


def test_an_older_version_swapped_in_gets_the_picks_back(desk, book):
    older, name = book.read_bytes(), desk.click(2)
    swap_in(book, older)
    desk.session.upkeep.look()
    desk.wait_until(lambda: not desk.session.scheduler.is_busy("look"))
    with Project.open(book) as project:
        assert picks(project) == [(1, name)]
    assert desk.settle().picked() == [name]


def test_a_damaged_book_is_offered_its_backup(desk, book):
    name = desk.click(2)
    desk.window.close_book()
    book.write_bytes(book.read_bytes().replace(b"A rider", bytes(7)))
    desk.window.open_book(book)
    offer = agree(desk)
    assert "is damaged" in offer and "newest good backup" in offer
    assert desk.attend().picked() == [name]


@pytest.mark.skipif(os.name == "nt", reason="Windows deletes no open file")
def test_a_book_that_vanishes_while_open_is_offered_its_backup(desk, book):
    name = desk.click(2)
    desk.session.upkeep.back_up()
    desk.wait_until(lambda: not desk.session.scheduler.is_busy("backup"))
    book.unlink()
    desk.wait_until(desk.workspace.trouble.isVisible)
    desk.workspace.trouble.action.click()
    agree(desk)
    desk.wait_until(lambda: desk.window.workspace not in (None, desk.workspace))
    assert desk.attend().picked() == [name]


def test_a_read_only_book_is_viewed_quietly(empty_desk, book, material, monkeypatch):
    monkeypatch.setattr(Database, "cannot_save", "it is read-only")
    (material / "images/2/f.webp").rename(material / "images/2/renamed.webp")
    before, desk = book.read_bytes(), empty_desk.open(book)
    desk.press("PgDown", "Space", "Esc")
    desk.session.upkeep.look()
    desk.wait_until(lambda: not desk.session.scheduler.is_busy("look"))
    assert "read-only" in desk.workspace.status.text.text()
    assert not desk.workspace.trouble.isVisible() and not desk.window.findChildren(QMessageBox)
    desk.window.close_book()
    assert book.read_bytes() == before


def test_the_wrong_story_asks_first_and_can_be_undone(desk, material, monkeypatch):
    name, wrong = desk.click(1), table(material / "wrong.md", "Nothing of the kind.")
    monkeypatch.setattr("curator.ui.book_actions.ask_for_file", lambda *_: wrong)
    desk.choose("Reload the story…")
    assert len(desk.session.book.paragraphs) == 4
    assert "lacks 4 of this book's 4 paragraphs" in agree(desk)
    desk.dialog(NoticeDialog).reject()
    assert desk.settle().names() == []
    desk.press("Ctrl+Z")
    assert (len(desk.session.book.paragraphs), desk.picked()) == (4, [name])


def test_votes_under_the_owners_name_ask_whose_they_are(desk, book, material, monkeypatch):
    name = desk.click(1)
    with Project.open(shutil.copy(book, material / "theirs.curator")) as theirs:
        theirs.pick(2, "a.webp")
        theirs.export_votes(material / "votes.csv")
    monkeypatch.setattr("curator.ui.book_actions.ask_for_file", lambda *_: material / "votes.csv")
    desk.choose("Import votes…")
    dialog = desk.dialog(TextDialog)
    dialog.edit.setPlainText("Ann")
    dialog.accept()
    assert [each.reviewer for each in desk.settle().session.book.ballots] == ["Me", "Ann"]
    assert picks(desk.project) == [(1, name)]


def test_images_that_arrive_while_the_book_is_counted_are_counted_too(desk, material, monkeypatch):
    counting, may_end, count = threading.Event(), threading.Event(), follower.overview_of

    def slowly(book):
        overview = count(book)
        counting.set()
        may_end.wait()
        return overview

    monkeypatch.setattr(follower, "overview_of", slowly)
    desk.click(0, settle=False)
    desk.wait_until(counting.is_set)
    shutil.copytree(material / "images/1", material / "images/3")
    desk.project.import_images()
    may_end.set()
    assert sorted(desk.settle().session.overview.counts.values()) == [6, 6, 6, 6]
