import shutil
import sys
import threading
import zipfile

import pytest
from PIL import Image, PngImagePlugin
from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QWidget,
)

from curator.book.locations import RESOURCES, log_file
from curator.book.log import start_logging
from curator.ui.actions import MENUS
from curator.ui.app import show_errors_in
from curator.ui.dialogs.alt_text import AltTextDialog
from curator.ui.dialogs.crop import CropDialog
from curator.ui.dialogs.export import ExportDialog
from curator.ui.dialogs.new_book import NewBookDialog
from curator.ui.dialogs.paragraph import ParagraphDialog
from curator.ui.dialogs.rubric import RubricDialog
from curator.ui.dialogs.text import NoticeDialog, TextDialog
from curator.ui.dialogs.unplaced import UnplacedDialog
from curator.ui.grid.grid import DRAG_FORMAT
from curator.ui.help_sheet import key_groups
from curator.ui.session import View

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def matches(dialog):
    return [(paragraph.number, count) for paragraph, count, _ in dialog.matching.matches.rows]


def test_the_preview_shows_an_off_by_one_before_anything_is_stored(empty_desk, material, no_models):
    for old, new in ("10", "21", "43"):
        (material / "images" / old).rename(material / "images" / new)
    empty_desk.window.start_screen.new_button.click()
    dialog = empty_desk.dialog(NewBookDialog)
    dialog.story.set_path(material / "story.md")
    dialog.matching.folder.set_path(material / "images")
    empty_desk.wait_until(dialog.create_button.isEnabled)
    assert matches(dialog) == [(1, 6), (3, 6)]
    dialog.matching.offset.setValue(1)
    empty_desk.wait_until(dialog.create_button.isEnabled)
    assert matches(dialog) == [(1, 6), (2, 6), (4, 6)]
    assert not list(material.glob("*.curator"))
    QTest.keyClick(dialog.story.edit, Qt.Key.Key_Return)
    desk = empty_desk.attend()
    assert [row["candidates"] for row in desk.project.paragraphs()] == [6, 6, 0, 6]
    assert desk.project.path == material / "story.curator"


def test_a_story_that_cannot_be_read_is_named_in_the_dialog(empty_desk, material):
    empty_desk.window.new_book()
    dialog = empty_desk.dialog(NewBookDialog)
    dialog.story.set_path(material / "absent.txt")
    empty_desk.wait_until(lambda: "absent.txt" in dialog.problem.text())
    assert not dialog.create_button.isEnabled()


def test_with_no_model_picks_already_teach_look(empty_desk, unscored_book, no_models):
    desk = empty_desk.open(unscored_book)
    status = desk.workspace.status
    assert (status.get_index.isVisible(), status.action.isVisible()) == (True, False), "the index comes first"
    desk.click(3)
    desk.press("PgDown")
    assert desk.weights()["Look"] > 0
    learned = [tile.ranked.learned[tile.row] for tile in desk.grid.tiles]
    assert learned == sorted(learned, reverse=True) and learned[0] > learned[-1]


def test_the_demo_opens_scored_and_its_first_click_moves_the_weights(empty_desk, no_models):
    empty_desk.window.start_screen.demo_button.click()
    desk = empty_desk.attend()
    scored = {row["paragraph"] for row in desk.project.rank() if None not in row["scores"].values()}
    assert scored == set(range(1, 9)), "run packaging/demo/score.py"
    desk.click(5)
    assert max(abs(weight - 1) for name, weight in desk.weights().items() if name != "Look") > 0.1


def test_an_unassigned_image_is_dragged_to_a_paragraph(desk, material):
    shutil.copy(next((RESOURCES / "demo/images/09").iterdir()), material / "images/stray.webp")
    desk.wait_until(desk.workspace.unassigned.isVisible)
    desk.press("U")
    assert desk.names() == ["stray.webp"]
    story, data = desk.workspace.story.story, QMimeData()
    data.setData(DRAG_FORMAT, b"selection")
    at = QPointF(80, next(y for y in range(50, 700, 10) if story.paragraph_at(y).number == 3) + 10)
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        QApplication.sendEvent(
            story.viewport(), kind(at.toPoint(), Qt.DropAction.MoveAction, data, LEFT, NONE)
        )
    assert desk.settle().names() == []
    assert [row["filename"] for row in desk.project.rank(3)] == ["stray.webp"]


def test_the_storyboard_flags_a_picture_used_twice(desk):
    name = desk.click(0)
    desk.press("Shift+M")
    dialog = desk.dialog(ParagraphDialog)
    QTest.keyClicks(dialog.number, "3")
    QTest.keyClick(dialog.number, Qt.Key.Key_Return)
    desk.settle().project.pick(3, name)
    desk.press("B")
    assert [(tile.label, tile.warning) for tile in desk.grid.tiles] == [
        ("¶ 1", "Also used in ¶ 3"),
        ("¶ 3", "Also used in ¶ 1"),
    ]
    desk.click(1)
    assert (desk.session.number, desk.image_pane.bar.title.text()) == (3, "Storyboard")
    desk.press("Return")
    assert desk.image_pane.bar.title.text() == "Paragraph 3"


def test_the_loupe_shows_the_prompt_and_seed(desk, material):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", "a <b>lone</b> tower\nSteps: 20, Sampler: Euler, Seed: 4711, Size: 64x64")
    (material / "images/3").mkdir()
    Image.new("RGB", (64, 64), "teal").save(material / "images/3/tower.png", pnginfo=text)
    desk.session.go_to(3)
    desk.wait_until(lambda: desk.names() == ["3/tower.png"])
    desk.settle().press("Space")
    assert desk.image_pane.loupe.details.text() == "Prompt: a <b>lone</b> tower\nSeed: 4711"


def test_export_applies_the_crop_and_alt_text_and_replaces_only_on_request(desk, material):
    desk.click(0)
    winner = desk.grid.tiles[0].candidate
    desk.press("T")
    crop = desk.dialog(CropDialog)
    crop.boxes[2].setValue(50)
    crop.buttons.buttons()[0].click()
    desk.settle().press("A")
    alt = desk.dialog(AltTextDialog)
    desk.wait_until(lambda: alt.list.count() > 0)
    QTest.keyClicks(alt.edit, "A rider & her horse\r")
    desk.settle().press("Ctrl+E")
    dialog = desk.dialog(ExportDialog)
    desk.wait_until(lambda: "no pick: 2, 4" in dialog.picked.text())
    dialog.fields.author.setText("Anon & co")
    dialog.export.click()
    desk.wait_until(lambda: dialog.summary.text().startswith("Exported 1 pick"))
    with zipfile.ZipFile(material / "test illustrated.epub") as epub:
        assert any(b"A rider &amp; her horse" in epub.read(name) for name in epub.namelist())
        assert any(b"Anon &amp; co" in epub.read(name) for name in epub.namelist() if name.endswith(".opf"))
        sizes = {
            Image.open(epub.open(name)).size
            for name in epub.namelist()
            if name.endswith((".jpg", ".png", ".jpeg"))
        }
    assert (winner.width // 2, winner.height) in sizes
    assert not dialog.export.isEnabled()


def test_dragging_in_the_crop_dialog_draws_a_crop(desk):
    desk.click(0)
    desk.press("T")
    canvas = desk.dialog(CropDialog).canvas
    centre = canvas.rect().center()
    QTest.mousePress(canvas, LEFT, pos=centre)
    QTest.mouseMove(canvas, canvas.rect().bottomRight())
    QTest.mouseRelease(canvas, LEFT)
    assert canvas.edges == pytest.approx([0.5, 0.5, 1, 1], abs=0.01)


def test_the_rubric_editor_reorders_refuses_duplicates_and_saves_presets(
    empty_desk, unscored_book, no_models
):
    desk = empty_desk.open(unscored_book)
    first, second, third, *rest = desk.project.book.categories
    desk.press("Ctrl+R")
    dialog = desk.dialog(RubricDialog)
    dialog.remove()
    dialog.shift(1)
    dialog.table.item(0, 0).setText(second.upper())
    dialog.apply.click()
    assert "Two categories" in dialog.problem.text()
    dialog.table.item(0, 0).setText("Renamed")
    QTest.keyClick(dialog.table, Qt.Key.Key_Return)
    assert dialog.isVisible()
    dialog.save_preset("My own")
    desk.wait_until(lambda: dialog.presets.findData("my-own") > 0)
    dialog.apply.click()
    assert desk.settle().session.taste.categories == ("Renamed", second, *rest)
    assert not {first, third} & set(desk.project.book.categories)


def test_apply_takes_a_question_that_is_still_being_typed(empty_desk, unscored_book, no_models):
    desk = empty_desk.open(unscored_book)
    desk.press("Ctrl+R")
    dialog = desk.dialog(RubricDialog)
    dialog.activateWindow()
    dialog.table.editItem(dialog.table.item(0, 1))
    desk.wait_until(lambda: isinstance(QApplication.focusWidget(), QLineEdit))
    QTest.keyClicks(QApplication.focusWidget(), "Is it blue?")
    QTest.mouseClick(
        dialog.windowHandle(), LEFT, pos=dialog.apply.mapTo(dialog, dialog.apply.rect().center())
    )
    assert desk.settle().project.book.settings.rubric.categories[0].question == "Is it blue?"


def test_a_pick_that_loses_its_paragraph_is_shown_and_can_be_placed(desk, material, monkeypatch):
    name, story = desk.click(1), material / "story.md"
    story.write_text(story.read_text().replace("A rider crossed the *red* desert.", ""))
    monkeypatch.setattr("curator.ui.book_actions.ask_for_file", lambda *_: story)
    desk.choose("Reload the story…")
    desk.dialog(NoticeDialog).reject()
    desk.wait_until(desk.workspace.unplaced.isVisible)
    desk.workspace.unplaced.action.click()
    next(
        each for each in desk.dialog(UnplacedDialog).findChildren(QPushButton) if "Give" in each.text()
    ).click()
    where = desk.dialog(ParagraphDialog)
    where.number.setValue(2)
    where.accept()
    assert [row["filename"] for row in desk.settle().project.rank(2) if row["picked"]] == [name]
    assert not desk.workspace.unplaced.isVisible()


def test_unnamed_scores_need_their_categories_confirmed(desk, material, monkeypatch):
    path = material / "old.jsonl"
    path.write_text('{"filename": "a.webp", "paragraph_number": 1, "score_array": [3, 8]}\n')
    monkeypatch.setattr("curator.ui.book_actions.ask_for_file", lambda *_: path)
    desk.choose("Import scores…")
    dialog = desk.dialog(TextDialog)
    assert "Colour" in desk.weights()
    dialog.edit.setPlainText("Mood\nLight")
    dialog.accept()
    assert list(desk.settle().weights()) == ["Mood", "Light", "Story match", "Look"]


OPENS_A_DIALOG = [
    *("New book…", "Add or rematch images…", "Problem files…", "Export the book…", "Why is this above that?"),
    *("Crop the winner…", "Alt text of the winner…", "Move to paragraph…", "Models and servers…"),
    *("Edit the rubric…", "How well is it learning?", "Reviewers…", "Keys"),
]


def test_every_control_has_a_name_and_no_label_takes_text_for_markup(desk):
    desk.click(0)
    for action in OPENS_A_DIALOG:
        desk.choose(action)
        dialog = desk.dialog(QDialog)
        for widget in desk.window.findChildren(QWidget):
            is_a_part = widget.objectName().startswith("qt_") or type(widget.parent()).__name__ in (
                "QComboBox",
                "QTabWidget",
            )
            if widget.isVisible() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not is_a_part:
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), (
                    action,
                    widget,
                )
            if isinstance(widget, QLabel):
                assert widget.textFormat() == Qt.TextFormat.PlainText, (action, widget.text())
        assert dialog.height() <= 690 and dialog.width() <= 1280, action
        dialog.reject()
    assert desk.window.minimumSizeHint().width() <= 1280


def test_no_key_does_two_things_and_the_manual_lists_them_all():
    actions = [entry for entries in MENUS.values() for entry in entries if entry]
    keys = [(key, view) for entry in actions for key in entry.keys for view in entry.views or View]
    assert len(keys) == len(set(keys))
    manual = (RESOURCES.parent / "docs/keys.md").read_text(encoding="utf-8")
    assert [text for group in key_groups().values() for text in group if f"| {text} |" not in manual] == []


def test_both_themes_repaint_the_grid(desk):
    lightness = []
    for theme in ("Light", "Dark"):
        desk.choose(theme)
        lightness.append(desk.grid.viewport().grab().toImage().pixelColor(2, 2).lightness())
    assert lightness[0] > 200 and lightness[1] < 40


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_logged_and_shown_and_the_window_goes_on(desk, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    monkeypatch.setattr("logging.root.handlers", [])
    start_logging()
    show_errors_in(desk.window)
    QTimer.singleShot(0, lambda: 1 / 0)
    box = desk.dialog(QMessageBox)
    assert "ZeroDivisionError" in box.text()
    assert "Traceback" in log_file().read_text()
    box.accept()
    assert [desk.click(1)] == desk.picked()
