import threading
import zipfile

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from curator.formats import export
from curator.scoring.jobs import ScorerSpec
from curator.ui.dialogs.alt_text import AltTextDialog
from curator.ui.dialogs.crop import CropDialog
from curator.ui.dialogs.export import ExportDialog
from curator.ui.dialogs.image_choice import ImageChoiceDialog
from tests.support.books import PATIENCE_SECONDS, picture
from tests.support.loopback import serving
from tests.support.servers import Vllm, set_up


def exporting(desk):
    desk.press("Ctrl+E")
    return desk.dialog(ExportDialog)


def pick_three(desk):
    for number in (1, 2, 4):
        desk.session.project.pick(number, "a.webp")
    desk.settle()


def test_what_is_typed_is_kept_without_an_export_even_if_it_is_unfinished(desk, material):
    dialog = exporting(desk)
    QTest.keyClicks(dialog.fields.illustrator, "Ivy")
    QTest.keyClicks(dialog.fields.ebook_isbn, "978-0")
    dialog.fields.suggest.click()
    dialog.export.click()
    assert "is no ISBN" in dialog.fields.isbn_problem.text()
    assert dialog.focusWidget() is dialog.fields.ebook_isbn
    dialog.reject()
    fields = exporting(desk.settle()).fields
    assert (fields.illustrator.text(), fields.ebook_isbn.text()) == ("Ivy", "978-0")
    assert fields.copyright.toPlainText().endswith("Ivy\nAll rights reserved.")
    assert not list(material.glob("*.epub"))


def test_any_image_becomes_the_cover_and_can_be_cropped(desk):
    dialog = exporting(desk)
    dialog.cover.choose_image()
    chooser = desk.dialog(ImageChoiceDialog)
    chooser.filter.setText("4/C")
    desk.wait_until(chooser.use.isEnabled)
    [image] = chooser.sheet.images.images
    chooser.use.click()
    desk.wait_until(lambda: dialog.cover.crop.isVisible() and dialog.cover.crop.isEnabled())
    dialog.cover.crop.click()
    crop = desk.dialog(CropDialog)
    crop.boxes[2].setValue(50)
    crop.buttons.buttons()[0].click()
    dialog.reject()
    about = desk.settle().session.book.settings.publication
    assert (about.cover_image, about.cover_crop) == (image.content_id, (0, 0, 0.5, 1))


@pytest.mark.parametrize("suffix", [".epub", ".pdf", ".docx", ".html", ""])
def test_every_format_can_be_stopped_and_started_again(desk, material, monkeypatch, suffix):
    begun, stopped, export_book = threading.Event(), threading.Event(), export.export_book

    def held(*arguments, **options):
        begun.set()
        stopped.wait(PATIENCE_SECONDS)
        return export_book(*arguments, **options)

    monkeypatch.setattr("curator.project.export.export_book", held)
    pick_three(desk)
    dialog = exporting(desk)
    dialog.kind.buttons[suffix].click()
    clicked = dialog.export.mapTo(dialog, dialog.export.rect().center())
    dialog.export.click()
    desk.wait_until(begun.is_set)
    dialog.layout().activate()
    assert dialog.childAt(clicked) is dialog.export  # so a double click does not stop it
    dialog.stop.click()
    stopped.set()
    desk.wait_until(lambda: not dialog.scheduler.is_busy("export"))
    assert not [*material.glob("*illustrated*"), *material.glob(".curator-*")]
    dialog.export.click()
    desk.wait_until(lambda: dialog.summary.text().startswith("Exported 3 picks"))
    assert (material / f"test illustrated{suffix}").exists()


def test_drafts_are_reviewed_from_the_keyboard(desk):
    pick_three(desk)
    with serving(Vllm) as server:
        set_up(server, lines=["A gate."])
        desk.session.scoring.use(ScorerSpec("", "", (server.address,)))
        desk.session.scoring.set_paused(True)
        desk.choose("Alt text of all winners…")
        dialog = desk.dialog(AltTextDialog)
        desk.wait_until(lambda: dialog.list.count() > 0)
        QTest.keyClicks(dialog.edit, "Mine")
        dialog.draft.click()
        desk.wait_until(lambda: "Draft: A gate." in dialog.list.item(2).text())
        assert dialog.edit.toPlainText() == "Mine"
        QTest.keyClick(dialog.edit, Qt.Key.Key_Return)
        QTest.keyClick(dialog.edit, Qt.Key.Key_PageDown)
        QTest.keyClick(dialog.edit, Qt.Key.Key_Return)
        dialog.reject()
        desk.session.scoring.stop()
    rows = desk.settle().session.project.alt_texts()
    assert [(row["state"], row["alt_text"]) for row in rows] == [
        ("reviewed", "Mine"),
        ("draft", "A gate."),
        ("reviewed", "A gate."),
    ]


def test_drafting_with_no_model_says_what_to_do(no_models, desk):
    pick_three(desk)
    desk.choose("Alt text of all winners…")
    dialog = desk.dialog(AltTextDialog)
    desk.wait_until(lambda: dialog.list.count() > 0)
    dialog.draft.click()
    assert "needs a model" in dialog.problem.text()


def test_what_the_dialog_cannot_save_still_reaches_the_export(desk, material):
    desk.session.is_read_only = True
    dialog = exporting(desk)
    dialog.kind.buttons[".html"].click()
    QTest.keyClicks(dialog.fields.publisher, "Salt Press")
    dialog.export.click()
    desk.wait_until(lambda: dialog.summary.text().startswith("Exported"))
    assert "Salt Press" in (material / "test illustrated.html").read_text("utf-8")


def test_a_read_only_book_whose_cover_is_lost_is_exported_with_another_cropped(desk, material):
    project = desk.session.project
    project.set_title_page(cover=(lost := picture(material / "lost.png", 1)))
    lost.unlink()
    desk.settle().session.is_read_only = True
    dialog = exporting(desk)
    assert "not kept" in dialog.summary.text()
    desk.wait_until(lambda: "lost.png" in dialog.cover.note.text())
    assert dialog.cover.choose.isEnabled()
    dialog.cover.use_file(picture(material / "front.png", 2, (200, 160)))
    desk.wait_until(dialog.cover.crop.isEnabled)
    dialog.cover.crop.click()
    crop = desk.dialog(CropDialog)
    crop.boxes[2].setValue(50)
    crop.buttons.buttons()[0].click()
    desk.wait_until(lambda: "enlarge it 16.0 times" in dialog.cover.note.text())
    dialog.export.click()
    desk.wait_until(lambda: dialog.summary.text().startswith("Exported"))
    with zipfile.ZipFile(material / "test illustrated.epub") as epub:
        assert Image.open(epub.open("EPUB/images/cover.jpg")).size == (100, 160)


def test_a_read_only_book_takes_no_alt_text_that_it_would_lose(desk):
    pick_three(desk)
    desk.session.is_read_only = True
    desk.choose("Alt text of all winners…")
    dialog = desk.dialog(AltTextDialog)
    desk.wait_until(lambda: dialog.list.count() > 0)
    QTest.keyClicks(dialog.edit, "Mine")
    assert not dialog.edit.toPlainText() and not dialog.draft.isEnabled()
    assert "read-only" in dialog.problem.text()


def test_a_title_that_is_rubbed_out_slowly_is_not_left_as_its_first_letter(desk):
    dialog = exporting(desk)
    title = dialog.fields.title.text()
    dialog.fields.title.setText(title[0])
    desk.wait_until(lambda: desk.session.book.title_page["title"] == title[0])
    dialog.fields.title.clear()
    dialog.reject()
    assert desk.settle().session.book.title_page["title"] == title


def test_what_was_said_of_one_export_is_not_shown_beside_the_next(desk, material):
    (material / "test illustrated.html").write_text("Mine")
    dialog = exporting(desk)
    dialog.export.click()
    desk.wait_until(lambda: dialog.summary.text().startswith("Exported"))
    dialog.kind.buttons[".html"].click()
    assert dialog.summary.text().startswith("That name is taken") and not dialog.export.isEnabled()
    dialog.replace.click()
    dialog.export.click()
    desk.wait_until(lambda: "is in the way" in dialog.problem.text())
    dialog.kind.buttons[".docx"].click()
    assert not dialog.problem.text() and not dialog.summary.text()


def test_an_emptied_tray_leads_to_a_paragraph_that_waits_for_its_pick(desk):
    desk.session.project.pick(1, "a.webp")
    desk.settle().press("U")
    assert "Only those that you pick" in desk.image_pane.empty.text.text()
    desk.image_pane.empty.buttons[0].click()
    assert (desk.settle().session.number, len(desk.names())) == (2, 6)
