"""What Look has learned: the pictures that it likes most and least, and a few words."""

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from curator.book.candidate import Candidate
from curator.project import Look
from curator.ui.panels.section import Section
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.theme import colours
from curator.ui.widgets import column, label, plain_tip

ACROSS, GAP, SHAPE = 4, 4, 1.15


class Strip(QWidget):
    def __init__(self, pictures: Pictures, name: str) -> None:
        super().__init__(accessibleName=name)
        self._pictures = pictures
        self.images: list[Candidate] = []
        pictures.arrived.connect(self._arrived)

    def show_images(self, images: list[Candidate]) -> None:
        self.images = images
        self.setAccessibleDescription("; ".join(each.filename for each in images))
        self.update()

    def _arrived(self, content_id: str) -> None:
        if any(each.content_id == content_id for each in self.images):
            self.update()

    @property
    def _pitch(self) -> float:
        return (self.width() + GAP) / ACROSS

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(round((self._pitch - GAP) / SHAPE))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := int(event.x() // self._pitch)) < len(self.images):
            QToolTip.showText(event.globalPos(), plain_tip(self.images[index].filename), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        requests = [Request.thumbnail(each, self._pitch * self.devicePixelRatioF()) for each in self.images]
        self._pictures.want(self.accessibleName(), requests, urgency=2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for index, request in enumerate(requests):
                box = QRectF(index * self._pitch, 0, self._pitch - GAP, self.height())
                if picture := self._pictures.get(request):
                    painter.drawImage(box, picture, fitted(box.width(), box.height(), QRectF(picture.rect())))
                else:
                    painter.fillRect(box, colours().surround)


class LookSection(Section):
    def __init__(self, pictures: Pictures) -> None:
        self.most, self.least = Strip(pictures, "Likes most"), Strip(pictures, "Likes least")
        self.words = label(wrap=True)
        self._examples = [label("Likes most", "small"), self.most, label("Likes least", "small"), self.least]
        super().__init__("Your look", column(self.words, *self._examples, spacing=3))
        self.show_look(Look([], [], []), False)

    def show_look(self, look: Look, is_learned: bool) -> None:
        self.most.show_images(look.most)
        self.least.show_images(look.least)
        for each in self._examples:
            each.setVisible(bool(look.most))
        leanings = ", ".join(liked for liked, _ in look.words)
        if not look.most:
            text = "After a pick or two, the pictures that suit your taste show here."
        elif is_learned:
            text = f"You lean towards {leanings}." if leanings else "Learned from your picks."
        else:
            text = "A first guess, until you pick" + (f": {leanings}." if leanings else ".")
        self.words.setText(text)
        self.words.setToolTip(
            plain_tip("\n".join(f"{liked}, rather than {other}" for liked, other in look.words))
        )
