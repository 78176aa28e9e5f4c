"""Picks whose paragraph has left the story, each waiting to be given a new one."""

from PySide6.QtWidgets import QFrame, QWidget

from curator.book.story import BookParagraph
from curator.book.wording import opening
from curator.project import commands
from curator.ui.dialogs.base import Dialog, Thumbnail
from curator.ui.dialogs.paragraph import ParagraphDialog
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.theme import story_font
from curator.ui.widgets import STRETCH, button, column, framed, label, row, scrolling


class UnplacedDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, pictures: Pictures) -> None:
        super().__init__(parent, "Picks without a paragraph")
        self._session, self._pictures = session, pictures
        cards = [self._card(paragraph) for paragraph in session.overview.unplaced]
        area = scrolling(column(*cards, STRETCH), "Picks")
        note = (
            "These paragraphs are no longer in the story. Their picks still train your "
            "taste, and return if the text does."
        )
        self.lay_out(label(note, "muted", wrap=True), area, dismiss="Close", grows=1)
        self.resize(720, 420)

    def _card(self, paragraph: BookParagraph) -> QFrame:
        winners = self._session.overview.winners.get(paragraph.id, [])
        text = label(opening(paragraph.text, 220), wrap=True)
        text.setFont(story_font(16))
        layout = row(
            *(Thumbnail(self._pictures, each, 130, 100) for each in winners[:1]),
            text,
            spacing=12,
            margins=(10, 10),
        )
        layout.setStretchFactor(text, 1)
        card = framed(layout, "card")
        layout.addWidget(button("Give to paragraph…", lambda: self._place(paragraph, card)))
        return card

    def _place(self, lost: BookParagraph, card: QFrame) -> None:
        session = self._session
        dialog = ParagraphDialog(self, session.book, "Give this pick to a paragraph", session.number)

        def attach() -> None:
            target = dialog.paragraph.id
            session.act(commands.attach(lost.id, target))
            card.hide()

        dialog.accepted.connect(attach)
        dialog.open()
