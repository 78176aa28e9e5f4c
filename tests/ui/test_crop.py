import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from curator.book.errors import CuratorError
from curator.project import commands
from curator.ui.dialogs.crop import CropDialog
from curator.ui.dialogs.crop_geometry import drawn, moved, reshaped, resized, size_of

LEFT = Qt.MouseButton.LeftButton


class Cropping:
    def __init__(self, desk):
        self.desk = desk
        self.name = desk.click(0)
        self.open()

    @property
    def winner(self):
        tiles = self.desk.settle().grid.tiles
        return next(tile.candidate for tile in tiles if tile.candidate.filename == self.name)

    def open(self):
        self.image = self.winner
        self.desk.press("T")
        self.dialog = self.desk.dialog(CropDialog)
        self.canvas = self.dialog.canvas
        self.dialog.activateWindow()
        self.desk.wait_until(self.dialog.isActiveWindow)

    def press(self, *keys):
        for key in keys:
            pressed = QKeySequence(key)[0]
            QTest.keyClick(self.dialog.windowHandle(), pressed.key(), pressed.keyboardModifiers())

    def choose(self, ratio):
        self.dialog.ratio.setFocus()
        while self.dialog.ratio.currentText() != ratio:
            self.press("Down")
        self.canvas.setFocus()

    def point(self, x, y):
        frame = self.canvas.frame()
        return (frame.topLeft() + QPointF(x * frame.width(), y * frame.height())).toPoint()

    def drag(self, start, end):
        QTest.mousePress(self.canvas, LEFT, pos=self.point(*start))
        QTest.mouseMove(self.canvas, self.point(*end))
        QTest.mouseRelease(self.canvas, LEFT)

    def shape(self):
        width, height = size_of(self.canvas.edges)
        return width * self.image.width / (height * self.image.height)


@pytest.fixture
def crop(desk):
    return Cropping(desk)


def test_a_ratio_is_held_by_drags_keys_and_fields_and_found_again(crop):
    crop.choose("2 : 3")
    shape = crop.shape()
    assert max(shape, 1 / shape) == pytest.approx(1.5)
    crop.press("X")
    for change in (
        lambda: crop.drag(crop.canvas.edges[2:], (0.7, 0.6)),
        lambda: crop.drag((0.98, 0.98), (0.5, 0.6)),
        lambda: crop.press("Shift+Left", "Up"),
        lambda: crop.dialog.boxes[1].setValue(20),
    ):
        before = crop.canvas.edges
        change()
        assert crop.canvas.edges != before
        assert crop.shape() == pytest.approx(1 / shape)
    crop.press("Return")
    crop.open()
    assert (crop.dialog.ratio.currentText(), crop.shape()) == ("2 : 3", pytest.approx(1 / shape, rel=1e-4))


def test_a_mirror_keeps_the_same_part_and_is_undone(crop):
    crop.dialog.boxes[2].setValue(40)
    crop.press("M")
    assert crop.canvas.edges == pytest.approx((0.6, 0, 1, 1))
    crop.press("Return")
    assert crop.winner.crop == (0.4, 0, 0, 1)
    crop.open()
    assert crop.dialog.mirror.isChecked()
    assert crop.canvas.edges == pytest.approx((0.6, 0, 1, 1))
    crop.press("Escape")
    crop.desk.press("Ctrl+Z")
    assert crop.winner.crop is None


def test_the_picture_is_shown_mirrored(crop):
    def colours(places):
        shot = crop.canvas.grab().toImage()
        return [shot.pixelColor(crop.point(x, y / 10)).lightness() for x in places for y in range(1, 10)]

    crop.desk.wait_until(lambda: len(set(colours([0.2, 0.4]))) > 1)
    left, right = colours([0.2, 0.4]), colours([0.8, 0.6])
    crop.press("M")

    def distance(other):
        return sum(abs(a - b) for a, b in zip(colours([0.8, 0.6]), other, strict=True))

    assert distance(left) < distance(right) / 2
    crop.press("Return")
    assert crop.winner.crop == (1, 0, 0, 1)


def test_undo_in_the_dialog_takes_back_one_step(crop):
    crop.drag((0.2, 0.2), (0.6, 0.9))
    first = crop.canvas.edges
    crop.press("M", "X")
    last = crop.canvas.edges
    crop.press("Ctrl+Z", "Ctrl+Z")
    assert (crop.canvas.edges, crop.dialog.mirror.isChecked()) == (first, False)
    crop.press(*[QKeySequence.StandardKey.Redo] * 3)
    assert (crop.canvas.edges, crop.dialog.mirror.isChecked()) == (last, True)


def test_an_unsteady_click_outside_keeps_the_crop(crop):
    crop.drag((0.5, 0.5), (0.9, 0.9))
    before = crop.canvas.edges
    QTest.mousePress(crop.canvas, LEFT, pos=crop.point(0.2, 0.2))
    QTest.mouseMove(crop.canvas, crop.point(0.2, 0.2) + QPoint(1, 1))
    QTest.mouseRelease(crop.canvas, LEFT)
    assert crop.canvas.edges == before


def test_a_crop_must_hold_some_of_the_picture(desk):
    image = desk.grid.tiles[0].candidate
    for edges in [(0.5, 0, 0.5, 1), (1.2, 0, 0, 1), (0, 1, 1, 0), (float("nan"), 0, 1, 1)]:
        with pytest.raises(CuratorError, match="between 0 and 1"):
            desk.project.submit(commands.set_crop(image, edges))


PLACES = st.integers(-20, 120).map(lambda percent: percent / 100)
POINTS = st.tuples(PLACES, PLACES)
HANDLES = st.sampled_from([(0,), (1,), (2,), (3,), (0, 1), (2, 1), (0, 3), (2, 3)])


@given(POINTS, POINTS, st.none() | st.floats(0.1, 10), HANDLES, POINTS)
def test_a_box_stays_in_the_picture_and_keeps_its_aspect(start, end, aspect, handle, to):
    box = drawn(start, end, aspect)
    dragged = resized(box, {edge: to[edge % 2] for edge in handle}, aspect)
    for each in (box, dragged, moved(box, to), reshaped(drawn(start, end, None), aspect or 1)):
        assert 0 <= each[0] < each[2] <= 1 and 0 <= each[1] < each[3] <= 1
        if aspect:
            assert size_of(each)[0] / size_of(each)[1] == pytest.approx(aspect)
    for edge in handle:
        assert dragged[(edge + 2) % 4] == pytest.approx(box[(edge + 2) % 4])
