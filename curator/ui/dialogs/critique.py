"""The model's written reasoning about one image, as it is written."""

from contextlib import closing

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from curator.book.candidate import Candidate
from curator.project import critique
from curator.ui.dialogs.base import Dialog, Thumbnail
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.theme import story_font
from curator.ui.widgets import STRETCH, column, label, row, set_up


class CritiqueDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, pictures: Pictures, image: Candidate) -> None:
        super().__init__(parent, f"Critique of {image.filename}")
        self.text = set_up(QPlainTextEdit(), readOnly=True, accessibleName="Critique")
        self.text.setFont(story_font(17))
        self.state = label("The model is looking…", "small")
        self.lay_out(
            row(column(Thumbnail(pictures, image, 280, 280), STRETCH), self.text, spacing=14),
            self.state,
            dismiss="Close",
            grows=0,
        )
        self.resize(820, 460)
        scheduler = self.scheduler

        def stream() -> None:
            with closing(critique(session.book, session.scoring.service(), image)) as pieces:
                for piece in pieces:
                    scheduler.report(self._append, piece)

        scheduler.failed.connect(self.state.hide)
        done = "The model's own words. They change no score."
        scheduler.run(stream, lambda _: self.state.setText(done), key="critique")

    def _append(self, piece: str) -> None:
        self.state.setText("The model is writing…")
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.insertPlainText(piece.lstrip() if self.text.document().isEmpty() else piece)
