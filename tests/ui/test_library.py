"""The library in the window, on the demo's paintings in one flat folder."""

import json
import shutil
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from curator.book.locations import RESOURCES
from curator.project import Actor, Command, Project, demo_book
from curator.project.demo import SCORES_FILE
from curator.project.library.catalogue import catalogue_of
from curator.project.taste.ranked import roster_of
from curator.storage import vectors
from curator.ui.session import View
from curator.ui.theme import apply_theme, small_font
from tests.support.books import picks, picture, placement

SHIFT, LEFT = Qt.KeyboardModifier.ShiftModifier, Qt.MouseButton.LeftButton


@pytest.fixture
def flat_book(tmp_path, no_scorer):
    """With the vectors that the real index gave the demo."""
    (tmp_path / "images").mkdir()
    for number, path in enumerate(sorted((RESOURCES / "demo/images").glob("*/*"))[::3], 1):
        shutil.copy2(path, tmp_path / f"images/ComfyUI_{number:05}_.webp")
    saved = json.loads(SCORES_FILE.read_bytes())

    def store(draft):
        for each in catalogue_of(draft.book).candidates:
            vectors.write_image(draft.db, each.image, b64decode(saved["image_vectors"][each.content_id]))
        for paragraph, crc, vector in saved["text_vectors"]:
            vectors.write_text(draft.db, paragraph, crc, np.frombuffer(b64decode(vector), "<f2"))

    with Project.create(tmp_path / "b.curator", RESOURCES / "demo/story.md", tmp_path / "images") as project:
        project.import_images()
        project.submit(Command("", store))
    return project.path


@pytest.fixture
def no_scorer(monkeypatch):
    monkeypatch.setattr("curator.ui.scoring_control.ScoringControl._start", lambda *_: None)


@pytest.fixture
def desk(empty_desk, flat_book):
    return empty_desk.open(flat_book)


def suggested(desk):
    return [each.paragraph.number for each in desk.panel.suggestions.shown_for(desk.grid.selection)]


def test_a_key_accepts_the_suggestion_that_is_shown_and_the_cursor_goes_on(desk):
    desk.image_pane.empty.buttons[0].click()
    desk.settle().press("Right")
    names, five = desk.names(), suggested(desk)
    assert desk.panel.suggestions.cards[2].text.text()[:40] in desk.project.book.numbered(five[2]).text
    desk.press("3")
    assert placement(desk.project) == {five[2]: {names[1]}}
    assert desk.grid.current.candidate.filename == names[2]
    first = suggested(desk)[0]
    desk.press("Return")
    assert names[2] in placement(desk.project)[first]


def test_accepting_all_confident_ones_is_one_step(desk):
    desk.press("U")
    before = desk.names()
    desk.panel.suggestions.accept_all.click()
    assert 0 < len(desk.settle().names()) < len(before)
    desk.press("Ctrl+Z")
    assert desk.names() == before


def test_shift_click_selects_a_range_and_the_tray_keeps_its_place(desk):
    desk.press("U")
    desk.click(1)
    desk.click(4, SHIFT)
    chosen = desk.names()[1:5]
    desk.grid.verticalScrollBar().setValue(150)
    desk.press("Ctrl+F")
    desk.type("serpent").press("Esc")
    number = desk.session.number
    desk.press("U", "U")
    assert [tile.candidate.filename for tile in desk.grid.selected] == chosen
    assert desk.grid.verticalScrollBar().value() == 150
    assert (number > 1, picks(desk.project)) == (True, [])
    desk.press("H")
    assert placement(desk.project) == {number: set(chosen)}


def test_a_book_with_no_numbered_image_is_illustrated_from_anywhere(desk):
    weights = desk.weights()
    desk.press("Shift+L")
    first = desk.click(1)
    assert desk.picked() == [first]
    desk.press("Return")
    added, second = desk.names()[:2]
    desk.press("H", "Right", "Return")
    assert picks(desk.project) == [(1, first), (2, second)]
    assert placement(desk.project)[2] == {added, second}
    assert (desk.session.number, desk.weights() != weights) == (3, True)


def test_marks_in_the_library_belong_to_the_images_own_paragraph(desk):
    desk.press("L", "PgDown", "P", "Right", "X")
    assert (len(picks(desk.project)), len(desk.picked()), desk.grid.marks.rejects) == (1, 1, set())
    desk.press("H", "PgUp", "X", "S")
    assert desk.project.book.rejects(2, "Me") == {desk.grid.current.candidate.image}
    assert desk.grid.current.candidate.shortlisted and desk.grid.current.key in desk.grid.marks.rejects


def test_images_that_came_since_the_last_visit_are_new(desk, flat_book):
    desk.press("L")
    assert not any(tile.is_new for tile in desk.grid.tiles)
    desk.window.close_book()
    picture(flat_book.parent / "images/later.png", 1)
    desk.open(flat_book).press("L", "F", "F")
    assert [(tile.candidate.filename, tile.is_new) for tile in desk.grid.tiles] == [("later.png", True)]


def test_typing_a_search_casts_no_vote_and_clearing_it_restores_the_order(desk):
    desk.press("L")
    names = desk.names()
    desk.press("/")
    assert desk.type("00012_.webp").names() == ["ComfyUI_00012_.webp"]
    assert desk.type("x").image_pane.empty.title.text() == "Nothing found"
    desk.press("Ctrl+A", "Del")
    assert (desk.names(), desk.project.book.ballots) == (names, [])


def test_a_part_of_a_picture_finds_its_like(index, empty_desk, tmp_path, no_scorer):
    desk = empty_desk.open(demo_book(tmp_path / "demo"))
    desk.press("/")
    desk.type("a sailing ship with a red sail").press("Return")

    def ships():
        return sum(name.startswith("03/") for name in desk.names()[:12])  # that paragraph's are of one

    assert ships() >= 6
    desk.press("Space")
    panes = desk.image_pane.loupe.panes
    whole = panes.target(0).toRect()
    start, end = whole.topLeft() + QPoint(5, 5), QPoint(whole.right() - 5, whole.top() + whole.height() // 5)
    QTest.mousePress(panes, LEFT, pos=start)
    QTest.mouseMove(panes, end)
    QTest.mouseRelease(panes, LEFT, pos=end)
    assert panes.region == pytest.approx((0, 0, 1, 0.2), abs=0.02)
    desk.press("V")
    like_the_sky = ships()
    desk.session.library.change(like=desk.session.library.options.like._replace(region=None))
    desk.settle()
    assert ships() > like_the_sky


def test_look_is_shown_as_pictures_and_named(empty_desk, tmp_path, no_scorer):
    desk = empty_desk.open(demo_book(tmp_path / "demo"))
    look = desk.panel.look
    desk.wait_until(lambda: look.words.text().startswith("A first guess"))

    def brightness(image):
        return np.asarray(Image.open(image.path).convert("L")).mean()

    for number in range(1, 9):
        desk.project.pick(
            number, min(roster_of(desk.project.book, number).candidates, key=brightness).filename
        )
    desk.wait_until(lambda: "dark tones" in look.words.text())
    assert max(map(brightness, look.most.images)) < min(map(brightness, look.least.images))


def test_text_follows_the_systems_font_size(qapp):
    usual, small = QApplication.font(), small_font().pixelSize()
    larger = QFont(usual)
    larger.setPointSizeF(2 * usual.pointSizeF())
    try:
        QApplication.setFont(larger)
        apply_theme("dark")
        assert small_font().pixelSize() == pytest.approx(2 * small, abs=1)
    finally:
        QApplication.setFont(usual)
        apply_theme("dark")


def test_a_search_typed_in_full_screen_goes_to_the_box(desk):
    desk.press("Shift+L", "Space", "F11", "/")
    assert desk.type("ship").image_pane.bar.search.isVisible()
    assert (desk.session.library.options.text, desk.project.book.ballots) == ("ship", [])


def test_a_suggestion_that_is_not_on_show_is_not_accepted(desk):
    desk.press("U", "I", "1", "Return")
    assert placement(desk.project) == {}


def test_moving_images_out_of_several_paragraphs_at_once_asks_first(desk):
    desk.press("U", "Ctrl+Shift+A")
    before = placement(desk.project)
    desk.press("L", "Ctrl+A", "1")
    assert "would leave other paragraphs" in desk.dialog(QMessageBox).text()
    assert placement(desk.project) == before


@pytest.mark.parametrize("key", ["Del", "Backspace"])  # a Mac laptop has only the second
def test_an_image_that_was_taken_out_of_a_paragraph_is_not_put_back(desk, key):
    desk.press("U", "Ctrl+Shift+A")
    desk.session.go_to(min(placement(desk.project)), view=View.PARAGRAPH)
    name = desk.settle().names()[0]
    desk.press(key, "Ctrl+Shift+A")
    assert name not in placement(desk.project).get(desk.session.number, ())


def test_a_reject_from_anywhere_shows_and_moves_nothing(desk):
    desk.press("Shift+L", "Right")
    names, key = desk.names(), desk.grid.current.key
    desk.press("X")
    assert (desk.names(), key in desk.grid.marks.rejects) == (names, True)
    desk.press("F5")
    assert desk.names()[-1] == names[1]


def test_a_pick_in_the_library_is_for_the_paragraph_on_the_tile(desk):
    desk.press("L", "P", "PgDown", "Right", "P", "Left", "P")
    assert picks(desk.project) == [(2, desk.names()[1])]


def test_a_guests_pick_from_anywhere_places_nothing(desk):
    desk.press("Shift+L", "P")
    before = placement(desk.project)
    desk.session.vote_as(Actor("Ann"))
    name = desk.settle().click(3)
    assert (desk.picked(), placement(desk.project)) == ([name], before)
