"""Setting a winner's crop. The file is never changed: the crop is applied on export."""

from collections.abc import Callable
from math import isclose
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QDoubleSpinBox, QWidget

from curator.book.candidate import Candidate, Crop, crop_box, is_mirrored
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.crop_canvas import WHOLE, CropCanvas
from curator.ui.dialogs.crop_geometry import flipped, reshaped, size_of
from curator.ui.pictures import Pictures
from curator.ui.widgets import STRETCH, Item, button, choice_box, fill_choices, label, row, set_up

EDGES = ("Left", "Top", "Right", "Bottom")
FREE, ORIGINAL = "Free", "Original"
RATIOS = {  # the long side over the short
    "1 : 1": 1.0,
    "4 : 5": 5 / 4,
    "8.5 : 11 (Letter)": 11 / 8.5,
    "3 : 4": 4 / 3,
    "5 : 7": 7 / 5,
    "1 : √2 (A4, A5)": 2**0.5,
    "2 : 3": 3 / 2,
    "5 : 8": 8 / 5,
    "9 : 16": 16 / 9,
    "1 : 2": 2.0,
}
_NOTE = (
    "Drag over the picture. Arrows move the crop, and Shift+arrows resize it. "
    "It is applied on export; your file is not changed."
)


class _Step(NamedTuple):
    edges: Crop
    mirrored: bool
    ratio: str


class CropDialog(Dialog):
    chosen = Signal(object)  # a Crop, or None for the whole picture

    def __init__(self, parent: QWidget, pictures: Pictures, image: Candidate) -> None:
        super().__init__(parent, "Crop")
        self._image, self.canvas = image, CropCanvas(pictures, image)
        self._shape = image.width / image.height
        self._ratios = {ORIGINAL: max(self._shape, 1 / self._shape), **RATIOS}
        self.ratio = choice_box("Ratio", self._choose_ratio)
        self.swap = button("Swap portrait and landscape (X)", self._swap)
        self.mirror = QCheckBox("Mirror left to right (M)")
        self.mirror.clicked.connect(self._mirror)
        self.boxes = [self._edge_box(edge) for edge in range(4)]
        self._size = label(role="muted")
        self._lay_out()
        self._add_shortcuts()

        box, mirrored = crop_box(image.crop), is_mirrored(image.crop)
        self._steps = [_Step(flipped(box) if mirrored else box, mirrored, self._ratio_name(box))]
        self._step = 0
        self.canvas.changed.connect(self._show_edges)
        self.canvas.finished.connect(self._remember)
        self._show(self._steps[0])
        self.canvas.setFocus()

    def _edge_box(self, edge: int) -> QDoubleSpinBox:
        box = set_up(QDoubleSpinBox(), maximum=100, decimals=1, suffix=" %", keyboardTracking=False)
        box.setAccessibleName(EDGES[edge])
        box.valueChanged.connect(lambda value: self.canvas.set_edge(edge, value / 100))
        return box

    def _lay_out(self) -> None:
        fields: list[Item] = []
        for name, box in zip(EDGES, self.boxes, strict=True):
            fields += [label(name, "muted"), box]
        self.add_primary("Set crop", lambda: self._choose(self._crop()))
        self.buttons.addButton(
            button("No crop", lambda: self._choose(WHOLE)), QDialogButtonBox.ButtonRole.ResetRole
        )
        self.ratio.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        tools = row(label("Ratio", "muted"), self.ratio, self.swap, STRETCH, self.mirror)
        note = label(_NOTE, "small", wrap=True)
        self.lay_out(tools, self.canvas, row(*fields, STRETCH, self._size), note, grows=1)
        self.resize(860, 680)

    def _add_shortcuts(self) -> None:
        actions: dict[str | QKeySequence.StandardKey, Callable[[], object]] = {
            "X": self.swap.click,
            "M": self.mirror.click,
            QKeySequence.StandardKey.Undo: lambda: self._go_by(-1),
            QKeySequence.StandardKey.Redo: lambda: self._go_by(1),
        }
        for keys, action in actions.items():
            QShortcut(keys, self).activated.connect(action)

    def _shape_of(self, box: Crop) -> float:
        """Its width over its height, in pixels."""
        width, height = size_of(box)
        return self._shape * width / height

    def _ratio_name(self, box: Crop) -> str:
        ratio = max(self._shape_of(box), 1 / self._shape_of(box))
        names = (name for name, each in self._ratios.items() if isclose(each, ratio, rel_tol=1e-4))
        return FREE if box == WHOLE else next(names, FREE)

    def _aspect(self, name: str, box: Crop) -> float | None:
        """The named ratio for the canvas, turned the way that `box` is."""
        if name == FREE:
            return None
        # A square has no way of its own, and takes the picture's.
        shape = self._shape if isclose(self._shape_of(box), 1, rel_tol=1e-4) else self._shape_of(box)
        return (self._ratios[name] if shape > 1 else 1 / self._ratios[name]) / self._shape

    def _choose_ratio(self, name: str) -> None:
        box = self.canvas.edges
        aspect = self._aspect(name, WHOLE if name == ORIGINAL else box)
        self._change(reshaped(box, aspect) if aspect else box)

    def _swap(self) -> None:
        box = self.canvas.edges
        self._change(reshaped(box, 1 / self._shape_of(box) / self._shape))

    def _mirror(self) -> None:
        self._change(flipped(self.canvas.edges))

    def _state(self, edges: Crop) -> _Step:
        return _Step(edges, self.mirror.isChecked(), self.ratio.currentData())

    def _change(self, edges: Crop) -> None:
        self._show(self._state(edges))
        self._remember()

    def _remember(self) -> None:
        if (step := self._state(self.canvas.edges)) != self._steps[self._step]:
            self._step += 1
            self._steps[self._step :] = [step]

    def _go_by(self, steps: int) -> None:
        self._step = min(max(self._step + steps, 0), len(self._steps) - 1)
        self._show(self._steps[self._step])

    def _show(self, step: _Step) -> None:
        fill_choices(self.ratio, [(name, name) for name in (FREE, *self._ratios)], step.ratio)
        self.mirror.setChecked(step.mirrored)
        self.canvas.mirrored, self.canvas.aspect = step.mirrored, self._aspect(step.ratio, step.edges)
        self.canvas.show_edges(step.edges)

    def _show_edges(self) -> None:
        for box, value in zip(self.boxes, self.canvas.edges, strict=True):
            with QSignalBlocker(box):
                box.setValue(100 * value)
        width, height = size_of(self.canvas.edges)
        self._size.setText(f"{width * self._image.width:.0f} × {height * self._image.height:.0f} px")

    def _crop(self) -> Crop:
        left, top, right, bottom = self.canvas.edges
        if self.canvas.mirrored:
            left, right = 1 - left, 1 - right
        return round(left, 7), round(top, 7), round(right, 7), round(bottom, 7)

    def _choose(self, crop: Crop) -> None:
        self.chosen.emit(None if crop == WHOLE else crop)
        self.accept()
