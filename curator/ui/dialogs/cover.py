"""Choosing the cover, and seeing it as it will be."""

from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.publication import CoverTitle
from curator.formats.writers.cover import EBOOK_SIZE, Size
from curator.project import NO_COVER, Changes, CoverProof, cover_from_file, cover_from_image, cover_proof
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.book_details import DetailsKeeper
from curator.ui.dialogs.crop import CropDialog
from curator.ui.dialogs.files import ask_for_file, patterns
from curator.ui.dialogs.image_choice import ImageChoiceDialog
from curator.ui.pictures import Pictures, fitted
from curator.ui.theme import colours, scaled
from curator.ui.widgets import button, choice_box, column, fill_choices, label, row, set_up

TITLES = {
    CoverTitle.NONE: "The picture alone",
    CoverTitle.TOP: "Title on it, at the top",
    CoverTitle.BOTTOM: "Title on it, at the bottom",
    CoverTitle.ABOVE: "Title above the whole picture",
}
_PLAIN = "Until then, an e-book gets this plain one."
_PROOF_SIDE, _REDRAW_AFTER_MS = 640, 150
_UPRIGHT = 1.2  # a picture this much taller than wide loses little to a cover's shape


class _Proof(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="The cover")
        self.image = QImage()
        self.setMinimumSize(scaled(240), scaled(130))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            if not self.image.isNull():
                box = fitted(
                    self.image.width(), self.image.height(), QRectF(self.rect()).adjusted(8, 8, -8, -8)
                )
                # The painter's own smoothing skips pixels, which breaks up small letters.
                pixels = (box.size() * self.devicePixelRatioF()).toSize()
                painter.drawImage(
                    box, self.image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
                )


class CoverPanel(QWidget):
    def __init__(self, dialog: Dialog, keeper: DetailsKeeper, pictures: Pictures) -> None:
        super().__init__()
        self._dialog, self._keeper, self._pictures = dialog, keeper, pictures
        self._size = EBOOK_SIZE
        self._source: Candidate | None = None
        self.proof, self.note = _Proof(), label(role="small", wrap=True)
        menu = QMenu(self)
        menu.addAction("An image of this book…", self.choose_image)
        menu.addAction("A file…", self._ask_for_file)
        self.remove = menu.addAction("No picture", lambda: keeper.change(NO_COVER))
        self.choose = set_up(QPushButton("Choose the cover"), menu=menu, autoDefault=False)
        self.crop = button("Crop…", self._crop)
        self.title = choice_box(
            "The title on the cover", lambda at: keeper.change({"cover_title": CoverTitle(at)})
        )
        layout = column(self.proof, row(self.choose, self.crop, spacing=6), self.title, self.note)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.setFixedWidth(self.proof.minimumWidth())
        self._pause = QTimer(self, singleShot=True, interval=_REDRAW_AFTER_MS)
        self._pause.timeout.connect(self._redraw)
        keeper.changed.connect(self._follow)
        self._follow()

    def show_shape(self, size: Size) -> None:
        if size != self._size:
            self._size = size
            self._follow()

    def _follow(self) -> None:
        about = self._keeper.book.settings.publication
        is_chosen = bool(about.cover_image or about.cover_file)
        fill_choices(
            self.title, ((place.value, text) for place, text in TITLES.items()), about.cover_title.value
        )
        for control in (self.title, self.crop):
            control.setVisible(is_chosen)
        self.remove.setEnabled(is_chosen)
        self.choose.setText("Change" if is_chosen else "Choose the cover")
        self._pause.start()

    def _redraw(self) -> None:
        book, size = self._keeper.book, self._size
        self._dialog.scheduler.run(
            lambda: cover_proof(book, size, _PROOF_SIDE),
            self._drawn,
            key="cover",
            handlers={CuratorError: self._lost},
        )

    def _drawn(self, proof: CoverProof) -> None:
        picture = proof.picture
        image = QImage(
            picture.tobytes(), *picture.size, 3 * picture.width, QImage.Format.Format_RGB888
        ).copy()
        self._show(image, proof.source, proof.notice if proof.source else _PLAIN)

    def _lost(self, error: CuratorError) -> None:
        self._show(QImage(), None, str(error))

    def _show(self, image: QImage, source: Candidate | None, note: str) -> None:
        self.proof.image, self._source = image, source
        self.proof.update()
        self.crop.setEnabled(source is not None)
        set_up(self.note, text=note, visible=bool(note))

    def choose_image(self) -> None:
        chooser = ImageChoiceDialog(self._dialog, self._keeper.book, self._pictures)
        chooser.chosen.connect(self._use_image)
        chooser.open()

    def _use_image(self, image: Candidate) -> None:
        book = self._keeper.book
        place = CoverTitle.TOP if image.height >= _UPRIGHT * image.width else CoverTitle.ABOVE
        self._dialog.scheduler.run(
            lambda: {**cover_from_image(book, image), "cover_title": place}, self._chosen
        )

    def _ask_for_file(self) -> None:
        from curator.images.decode import SUFFIXES

        if path := ask_for_file(
            self, "Choose the cover", self._keeper.book.db.home, patterns("Images", SUFFIXES)
        ):
            self.use_file(path)

    def use_file(self, path: Path) -> None:
        """It is taken for a finished cover, with its own title."""
        book = self._keeper.book
        self._dialog.scheduler.run(
            lambda: {**cover_from_file(book, path), "cover_title": CoverTitle.NONE}, self._chosen
        )

    def _chosen(self, changes: Changes) -> None:
        self._dialog.show_problem("")
        self.crop.setEnabled(False)  # until its picture is known
        self._keeper.change(changes)

    def _crop(self) -> None:
        assert self._source
        dialog = CropDialog(self._dialog, self._pictures, self._source)
        dialog.chosen.connect(lambda crop: self._keeper.change({"cover_crop": crop}))
        dialog.open()
