"""A person at the window, for tests and benchmarks."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from curator.project import Project
from curator.ui.grid.geometry import picture_box
from curator.ui.window import MainWindow

NO_MODIFIER = Qt.KeyboardModifier.NoModifier


class Desk:
    def __init__(self, wait_until, size=(1400, 860)):
        self.wait_until = wait_until
        self.window = MainWindow()
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        # A dialog that an earlier test opened with Shift took its release, and Shift holds the grid still.
        QTest.keyRelease(self.window.windowHandle(), Qt.Key.Key_Shift)
        self.failures = []

    def open(self, path):
        self.window.show_project(Project.open(path))
        return self.attend()

    def attend(self):
        self.wait_until(lambda: self.window.workspace is not None)
        self.workspace = self.window.workspace
        self.session, self.grid, self.image_pane = (
            self.workspace.session,
            self.workspace.grid,
            self.workspace.image_pane,
        )
        self.project, self.panel = self.session.project, self.workspace.panel
        self.session.failed.connect(self.failures.append)
        self.wait_until(lambda: not self.session.is_importing)
        return self.settle()

    def settle(self):
        """Until the screen shows all that was done, and its tiles have come to rest."""
        grid = self.grid

        def at_rest():
            shown = [grid.tiles[index] for index in grid.visible()] if grid.isVisible() else grid.selected
            return all(grid.could_be_judged(tile) and not grid.just_moved(tile) for tile in shown)

        self.wait_until(lambda: self.session.idle and at_rest())
        QApplication.processEvents()
        return self

    def names(self):
        return [tile.candidate.filename for tile in self.grid.tiles]

    def picked(self):
        return [tile.candidate.filename for tile in self.grid.tiles if tile.key in self.grid.marks.winners]

    def point(self, index, *, caption=False):
        rect = self.grid.rect_of(index)
        return (
            QPointF(rect.center().x(), rect.bottom() - 8) if caption else picture_box(rect).center()
        ).toPoint()

    def click(self, index, modifier=NO_MODIFIER, *, caption=False, settle=True):
        """Returns the name of the image that was there."""
        self.wait_until(lambda: not self.grid.is_second_click(QPointF(self.point(index, caption=caption))))
        name = self.names()[index]
        QTest.mouseClick(
            self.grid.viewport(), Qt.MouseButton.LeftButton, modifier, self.point(index, caption=caption)
        )
        if modifier != NO_MODIFIER:
            QTest.keyRelease(self.window.windowHandle(), Qt.Key.Key_Shift)
        if settle:
            self.settle()
        return name

    def second_click(self, point):
        """Of a double-click."""
        for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
            left, at = Qt.MouseButton.LeftButton, QPointF(point)
            QApplication.sendEvent(self.grid.viewport(), QMouseEvent(kind, at, at, left, left, NO_MODIFIER))

    def type(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)
        return self.settle()

    def press(self, *keys, settle=True):
        for key in keys:
            self.window.activateWindow()
            self.wait_until(self.window.isActiveWindow)
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.window.windowHandle(), combination.key(), combination.keyboardModifiers())
            if settle:
                self.settle()

    def choose(self, text):
        self.window.menus.named(text).trigger()
        self.settle()

    def dialog(self, kind=QDialog):
        def shown():
            return [each for each in self.window.findChildren(kind) if each.isVisible()]

        self.wait_until(lambda: bool(shown()))
        return shown()[-1]

    def weights(self):
        section = self.panel.weights
        return {bar.name: bar.value for bar in (*section.bars.bars, *section.sources.bars[:-1])}

    def close(self):
        self.window.close()
        self.window.deleteLater()
