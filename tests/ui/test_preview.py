import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from curator.book.printing import Placement
from curator.project import Actor, Project, commands, plate_choice
from curator.ui.dialogs.export import ExportDialog
from curator.ui.dialogs.preview.window import Preview
from curator.ui.dialogs.text import TextDialog
from tests.support.printed import printed_pages


@pytest.fixture
def desk(empty_desk, book):
    with Project.open(book) as project:
        project.pick(1, "a.webp")
        project.pick(4, "b.webp")
    return empty_desk.open(book)


def settled(desk):
    preview = desk.dialog(Preview)
    desk.wait_until(lambda: desk.session.idle and preview.idle and bool(preview.spread.pages))
    return preview


def opened_at(desk, paragraph):
    desk.session.go_to(paragraph)
    desk.choose("Page preview")
    return settled(desk)


def paragraphs_shown(preview):
    return [each.paragraph for each in preview.spread.shown]


def click_line(check, row):
    point = check.lines.visualItemRect(check.lines.item(row)).center()
    QTest.mouseClick(check.lines.viewport(), Qt.MouseButton.LeftButton, pos=point)


def test_it_opens_at_the_current_paragraph_and_follows_the_main_window(desk):
    preview = opened_at(desk, 4)
    assert 4 in paragraphs_shown(preview) and len(preview.spread.pages) == 2
    desk.session.go_to(2)
    assert 4 not in paragraphs_shown(settled(desk))
    desk.settle().click(0)
    assert 2 in paragraphs_shown(settled(desk))


def test_it_shows_the_pages_that_are_exported(desk, tmp_path):
    preview = opened_at(desk, 4)
    desk.project.export(tmp_path / "book.pdf")
    pages, proof = printed_pages(tmp_path / "book.pdf"), preview.spread.proof
    assert len(pages) == proof.page_count and len(proof.pictures) == 2
    for each in proof.pictures:
        assert pages[each.page].pictures[0][:4] == pytest.approx(tuple(each.whole), abs=0.2)
    page = proof.page_of(4)
    line = next(each for each in pages[page].lines if "serpent" in each.text)
    words = preview.spread.pages[page]
    scale = words.width() / proof.size[0]
    inked = [x for x in range(words.width()) if words.pixelColor(x, int((line.y - 3) * scale)).alpha()]
    assert inked[0] / scale == pytest.approx(line.x, abs=6)


def test_a_picture_is_placed_and_captioned_there_and_that_can_be_undone(desk):
    preview = opened_at(desk, 4)
    picture = preview.spread.shown[-1]
    middle = preview.spread.rect_of(picture.page, picture.visible).center().toPoint()
    QTest.mouseClick(preview.spread, Qt.MouseButton.LeftButton, pos=middle)
    QTest.keyClicks(settled(desk).caption, 'The "serpent"\r')
    settled(desk).placement.setCurrentIndex(preview.placement.findData("full bleed"))
    preview.placement.activated.emit(preview.placement.currentIndex())
    now = settled(desk).spread.shown[-1]
    assert (now.visible[2:], now.caption) == ((432, 648), 'The "serpent"')
    assert "will need bleed" in preview.check.summary.text()
    desk.session.undo()
    desk.session.undo()
    assert settled(desk).spread.shown[-1] == picture and not preview.caption.text()


def test_the_pictures_menu_sets_both_and_a_move_keeps_them(desk):
    desk.session.go_to(4)
    desk.settle().choose("Placement in print…")
    desk.wait_until(lambda: isinstance(QApplication.activePopupWidget(), QMenu))
    menu = QApplication.activePopupWidget()
    next(each for each in menu.actions() if each.text().startswith("Full page")).trigger()
    menu.close()
    desk.settle().choose("Caption of the winner…")
    dialog = desk.dialog(TextDialog)
    dialog.edit.setPlainText("A serpent")
    dialog.accept()
    winner = desk.settle().workspace.image_actions.winner()
    target = desk.session.book.numbered(3).id
    desk.project.submit(commands.move([winner], target))
    assert plate_choice(desk.project.book, winner._replace(paragraph=target)) == (
        Placement.FULL_PAGE,
        "A serpent",
    )


def test_a_typed_trim_size_is_kept_and_a_bad_one_explained(desk):
    form = opened_at(desk, 1).settings
    for text, kept in (("2x3", "6x9"), ("170 x 240 mm", "170 x 240 mm")):
        form.trim.lineEdit().selectAll()
        QTest.keyClicks(form.trim.lineEdit(), f"{text}\r")
        assert settled(desk).isVisible() and desk.session.book.settings.printing.trim == kept
        assert form.problem.isVisible() == (text != kept)
    assert settled(desk).spread.proof.size == pytest.approx((481.9, 680.3), abs=0.1)


def test_each_line_of_the_check_before_export_leads_to_its_picture(desk, material):
    (material / "images/4/b.webp").unlink()
    desk.session.go_to(1)
    desk.choose("Export the book…")
    dialog = desk.dialog(ExportDialog)
    dialog.target.set_path(material / "book.pdf")
    check = dialog.printing.check
    desk.wait_until(lambda: check.lines.count() == 2 and check.lines.isVisible())
    assert "ppi" in check.lines.item(0).text() and "missing" in check.lines.item(1).text()
    QTest.keyClick(dialog.printing.settings.trim, Qt.Key.Key_Return)
    assert dialog.export.isEnabled()
    click_line(check, 1)
    preview = settled(desk)
    assert [each.paragraph for each in preview.spread.shown if each.key == preview.spread.selected] == [4]
    assert desk.session.number == 4


def test_an_unfinished_isbn_does_not_stop_it(desk):
    desk.project.submit(commands.set_details({"print_isbn": "978-3"}))
    assert "pages." in opened_at(desk, 1).check.summary.text()


def test_why_the_pages_cannot_be_set_is_shown_until_that_is_mended(desk):
    preview = opened_at(desk, 4)
    image, check = preview.spread.shown[-1].candidate, preview.check
    desk.session.act(commands.set_caption(image, "\U00031340"))
    assert settled(desk).check.problem.isVisible() and "No font" in check.problem.text()
    assert not check.lines.isVisible()
    desk.session.undo()
    assert not settled(desk).check.problem.isVisible() and check.lines.isVisible()


def test_a_guest_is_not_shown_the_owners_pages(desk):
    preview = opened_at(desk, 1)
    desk.session.vote_as(Actor("Guest"))
    assert not preview.isVisible()
    desk.choose("Page preview")
    assert not [each for each in desk.window.findChildren(Preview) if each.isVisible()]
