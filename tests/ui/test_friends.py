import csv
import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.formats.writers import ballot
from curator.project import Actor, commands
from curator.ui import book_actions
from curator.ui.dialogs.ballot import BallotDialog
from curator.ui.dialogs.base import wait_for_abandoned_work
from curator.ui.dialogs.reviewers import ReviewersDialog
from curator.ui.dialogs.text import NoticeDialog, TextDialog
from tests.support.answers import Page, chosen
from tests.support.books import candidate

COMMENT = "<b>Too</b> dark & grim"


@pytest.fixture
def page(desk):
    for number in (1, 2, 4):
        desk.project.pick(number, "a.webp")
    return Page(desk.settle().project)


def drop(widget, data):
    """Returns whether it was taken."""
    rest = data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window = widget.window()
    point = widget.mapTo(window, widget.rect().center())
    entering = QDragEnterEvent(point, Qt.DropAction.CopyAction, *rest)
    QApplication.sendEvent(window.windowHandle(), entering)
    QApplication.sendEvent(window.windowHandle(), QDropEvent(QPointF(point), Qt.DropAction.CopyAction, *rest))
    return entering.isAccepted()


def paste(desk, text):
    QApplication.clipboard().setText(text)
    desk.press("Ctrl+V")
    return desk.dialog(NoticeDialog)


def test_the_dialog_writes_the_ticked_chapters(desk):
    desk.press("Ctrl+B")
    dialog = desk.dialog(BallotDialog)
    desk.wait_until(dialog.write.isEnabled)
    dialog.chapters.item(1).setCheckState(Qt.CheckState.Unchecked)
    assert dialog.summary.text() == "2 paragraphs to vote on."
    dialog.write.click()
    desk.wait_until(lambda: "2 paragraphs, 12 pictures" in dialog.summary.text())
    assert dialog.target.path.read_text("utf-8").count("<li data-tag") == 12


def test_cancelling_the_dialog_leaves_no_file(desk, monkeypatch):
    begun, cancelled, fit = threading.Event(), threading.Event(), ballot.fit_pictures
    monkeypatch.setattr(ballot, "fit_pictures", lambda *what: (begun.set(), cancelled.wait(), fit(*what))[-1])
    desk.press("Ctrl+B")
    dialog = desk.dialog(BallotDialog)
    folder = dialog.target.path.parent
    desk.wait_until(dialog.write.isEnabled)
    dialog.write.click()
    desk.wait_until(begun.is_set)
    next(each for each in dialog.buttons.buttons() if each.text() == "Cancel").click()
    cancelled.set()
    wait_for_abandoned_work(60)
    assert [*folder.glob("*.html"), *folder.glob(".curator-*")] == []


@pytest.mark.filterwarnings("ignore:.*QDragEnterEvent")  # older PySide has only this constructor
@pytest.mark.parametrize("pane", ["grid", "story"])
def test_dropped_answers_show_on_tiles_and_beside_the_paragraph(desk, page, tmp_path, pane):
    texts = {
        "ann.txt": page.answer("Ann", {1: ["1/b.webp"]}, {1: COMMENT}),
        "cut.txt": page.answer("Cy", {1: ["1/c.webp"]})[:-30],
        "bo.txt": page.answer("Bo", {1: ["1/b.webp"]}),
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / name)) for name in texts])
    assert drop(getattr(desk.workspace, pane), data)
    notice = desk.dialog(NoticeDialog)
    assert [line[:13] for line in notice.text.toPlainText().splitlines()] == [
        "Imported Ann'",
        "The answer in",
        "Imported Bo's",
    ]
    notice.accept()
    desk.settle().click(desk.names().index("1/b.webp"), caption=True)
    assert "Chosen by Ann, Bo" in desk.grid.accessibleDescription()
    friends = desk.panel.friends
    assert (friends.choosers.text(), friends.comments.text()) == (
        "Chosen by 2 of 2: Ann, Bo",
        f"Ann: {COMMENT}",
    )
    assert [each.text for each, _ in desk.workspace.story.story._block(0).comments] == [COMMENT]
    desk.press("Ctrl+Z", "Ctrl+Z")
    assert (desk.grid.marks.choosers, friends.isVisible()) == ({}, False)


def test_a_second_friend_of_the_same_name_can_be_told_apart(desk, page):
    paste(desk, page.answer("Sam", {1: ["1/b.webp"]})).accept()
    notice = paste(desk, page.answer("Sam", {1: ["1/c.webp"]}, time=2000, browser="another"))
    assert "replaces Sam's earlier choice" in notice.text.toPlainText()
    next(each for each in notice.buttons.buttons() if "name" in each.text()).click()
    asking = desk.dialog(TextDialog)
    asking.edit.setPlainText("Sam B")
    asking.accept()
    desk.dialog(NoticeDialog)
    assert chosen(desk.project) == [(1, "Sam", "1/b.webp"), (1, "Sam B", "1/c.webp")]


def test_the_window_asks_who_sent_a_reply_that_gives_no_name(desk, page):
    QApplication.clipboard().setText(page.reply("", "1/b.webp"))
    desk.press("Ctrl+V")
    asking = desk.dialog(TextDialog)
    asking.edit.setPlainText("Sam")
    asking.accept()
    assert "Imported Sam's answer" in desk.dialog(NoticeDialog).text.toPlainText()
    assert chosen(desk.project) == [(1, "Sam", "1/b.webp")]


def test_a_guest_is_removed_in_the_reviewers_dialog(desk, page):
    desk.project.import_answer(page.answer("Ann", {}, {1: "Only words"}))
    desk.project.import_answer(page.answer("Bo", {1: ["1/b.webp"]}))
    desk.settle().choose("Reviewers…")
    dialog = desk.dialog(ReviewersDialog)
    dialog.guests.setCurrentRow(0)
    dialog.remove.click()
    dialog.buttons.buttons()[0].click()
    assert chosen(desk.settle().project) == [(1, "Bo", "1/b.webp")]
    desk.press("Ctrl+Z")
    assert chosen(desk.project) == [(1, "Ann", None), (1, "Bo", "1/b.webp")]


def test_each_disagreement_leads_to_its_paragraph_and_goes_once_it_is_settled(desk, page):
    paste(desk, page.answer("Ann", {1: ["1/a.webp"], 2: ["2/b.webp"], 4: ["4/c.webp"]})).accept()
    desk.press("Shift+D")
    listing = desk.workspace.story.disagreements
    assert [each.paragraph.number for each in listing.found] == [2, 4]
    QTest.mouseClick(
        listing.viewport(), Qt.MouseButton.LeftButton, pos=listing.visualItemRect(listing.item(1)).center()
    )
    assert desk.settle().session.number == 4
    desk.click(desk.names().index("4/c.webp"))
    assert (listing.isVisible(), [each.paragraph.number for each in listing.found]) == (True, [2])


def test_a_guest_sees_the_same_window_whatever_the_owner_has_picked(desk):
    def as_a_guest():
        desk.settle().session.vote_as(Actor("Gil"))
        assert (desk.grid.tiles, desk.session.overview.winners) == ([], {})  # not even for a moment
        seen = []
        for keys in ("F5", "B", "L", "Shift+L", "Esc"):
            desk.press(keys)
            desk.workspace.story.grab()  # only painting asks for its pictures
            desk.wait_until(desk.workspace.story.story.has_all_pictures)
            desk.wait_until(desk.grid.has_all_pictures)
            tiles = [(repr(each._replace(ranked=None)), desk.grid.describe(each)) for each in desk.grid.tiles]
            seen += [tiles, desk.workspace.story.grab().toImage(), desk.image_pane.bar.summary.text()]
        seen.append(desk.panel.grab().toImage())
        desk.session.vote_as(Actor("Me"))
        return seen

    project = desk.project
    project.pick(4, "a.webp")
    for number in (1, 4):
        project.pick(number, "b.webp", reviewer="Gil")
    before = as_a_guest()
    last = desk.settle().names()[-1]
    project.pick(1, last)
    winner = candidate(project, 1, last)
    project.submit(commands.set_crop(winner, (0, 0, 0.5, 0.5)))
    project.submit(commands.shortlist([winner], True))
    project.import_answer(Page(project).answer("Ann", {1: [last]}, {1: "Yours is best"}))
    project.store_taste()
    assert desk.settle().names()[0] == last
    assert as_a_guest() == before
    assert desk.settle().picked() == [last]


def test_a_guest_exports_only_their_own_votes(desk, page, tmp_path, monkeypatch):
    monkeypatch.setattr(book_actions, "ask_to_save", lambda *_: tmp_path / "votes.csv")
    desk.session.vote_as(Actor("Gil"))
    desk.settle().click(3)
    desk.choose("Export votes…")
    desk.wait_until((tmp_path / "votes.csv").exists)
    with (tmp_path / "votes.csv").open(encoding="utf-8-sig") as file:
        assert {row["reviewer"] for row in csv.DictReader(file)} == {"Gil"}


def test_a_guest_has_their_own_storyboard_and_no_export(desk, page):
    desk.session.vote_as(Actor("Gil"))
    mine = desk.settle().click(3)
    desk.press("B")
    assert desk.names() == [mine]
    enabled = {entry.text for entry, action in desk.window.menus.actions.items() if action.isEnabled()}
    assert {"Reviewers…", "Undo", "Close the book"} <= enabled
    assert enabled.isdisjoint({"Export the book…", "Ask friends…", "Where friends disagree"})
