"""Writing and reviewing the alt text of all winners, one after another, and having the model draft it."""

import threading

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QTextCursor
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from curator.book.alt_text import AltSource, AltText
from curator.book.candidate import Candidate, crop_box, is_mirrored
from curator.book.errors import CuratorError
from curator.book.wording import opening
from curator.project import Chosen, commands, described_winners, draft_alt_texts
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.models import ModelsDialog
from curator.ui.pictures import Pictures, Request, fitted
from curator.ui.session import Session
from curator.ui.theme import colours, icon, scaled, story_font
from curator.ui.widgets import ElidedLabel, Meter, button, column, label, row, set_up

_STATES = {
    AltSource.USER: ("check", "Reviewed."),
    AltSource.MODEL: ("pencil-outline", "A draft by the model. Correct it, or accept it as it is."),
    AltSource.STORY: ("circle-outline", "Describe the picture for readers who cannot see it."),
}


def _key(winner: Candidate) -> tuple[int, int]:
    return winner.paragraph, winner.image


class _Picture(QWidget):
    """As it is exported: cropped and mirrored."""

    def __init__(self, pictures: Pictures) -> None:
        super().__init__(accessibleName="The picture")
        self._pictures, self._images = pictures, list[Candidate]()
        self.setMinimumSize(scaled(420), scaled(220))
        pictures.arrived.connect(self._arrived)

    def show_first(self, images: list[Candidate]) -> None:
        """The rest are loaded ahead."""
        self._images = images
        self._pictures.want("alt text", [Request.thumbnail(each, 1024) for each in images])
        self.update()

    def _arrived(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colours().surround)
            for image in self._images[:1]:
                if picture := self._pictures.get(Request.thumbnail(image, 1024)):
                    left, top, right, bottom = crop_box(image.crop)
                    width, height = picture.width(), picture.height()
                    part = QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height)
                    if is_mirrored(image.crop):
                        painter.translate(self.width(), 0)
                        painter.scale(-1, 1)
                    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                    painter.drawImage(fitted(part.width(), part.height(), QRectF(self.rect())), picture, part)


class AltTextDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, pictures: Pictures, first: Candidate | None = None
    ) -> None:
        """It opens at `first`, or else at the first picture that is not reviewed."""
        super().__init__(parent, "Alt text")
        self._session, self._first = session, first
        self._rows: list[tuple[Chosen, AltText]] = []
        self._shown = -1
        self._stopping: threading.Event | None = None  # while the model drafts
        self.list = set_up(
            QListWidget(), accessibleName="Winners", fixedWidth=scaled(300), uniformItemSizes=True
        )
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._move_to)
        self._picture, self._passage = _Picture(pictures), label(role="muted", wrap=True)
        self._passage.setFont(story_font(15))
        self.state, self.tally, self._meter = label(role="strong"), ElidedLabel("muted"), Meter("Drafting")
        self.edit = set_up(
            QPlainTextEdit(), accessibleName="Alt text", tabChangesFocus=True, fixedHeight=scaled(84)
        )
        self.edit.setReadOnly(True)  # until there is a picture to describe
        self.edit.installEventFilter(self)
        self.draft = button("Draft the rest with the model", self._draft_or_stop)
        self._models = button("Models…", lambda: ModelsDialog(self, session).open())
        self.next = self.add_primary("Accept and go on", self._accept)
        keys = label(
            "Enter accepts and goes on. Page Up and Page Down move without accepting a draft.", "small"
        )
        side = column(self._picture, self._passage, self.state, self.edit, keys)
        side.setStretch(0, 1)
        self.lay_out(
            row(self.tally, self._models, self.draft),
            self._meter,
            row(self.list, side, spacing=14),
            dismiss="Close",
            grows=2,
        )
        self.resize(scaled(980), scaled(720))
        self.finished.connect(self._closing)
        if session.is_read_only:
            self.show_problem("The book is read-only, so its alt text cannot be changed.")
        self.edit.setFocus()
        self._reload()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                self.next.click()
                return True
            if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
                step = 1 if event.key() == Qt.Key.Key_PageDown else -1
                self.list.setCurrentRow(min(max(self._shown + step, 0), len(self._rows) - 1))
                return True
        return False

    def _reload(self) -> None:
        book = self._session.book
        self.scheduler.run(lambda: described_winners(book), self._loaded, key="winners")

    def _loaded(self, rows: list[tuple[Chosen, AltText]]) -> None:
        if not self._rows:
            self._rows = rows
            self.list.addItems([""] * len(rows))
            for position in range(len(rows)):
                self._list(position)
            self.list.setCurrentRow(self._opening_row())
        # Later, only drafts are news: what the user has written may still be on its way to the book.
        drafts = {_key(each.candidate): alt for each, alt in rows if alt.source is AltSource.MODEL}
        for position, (each, alt) in enumerate(self._rows):
            if alt.source is AltSource.STORY and (draft := drafts.get(_key(each.candidate))):
                self._replace(position, draft)
                if position == self._shown and not self.edit.document().isModified():
                    self._show(position)
        self._count()

    def _opening_row(self) -> int:
        def is_wanted(each: Chosen, alt: AltText) -> bool:
            return (
                _key(each.candidate) == _key(self._first) if self._first else alt.source is not AltSource.USER
            )

        return next((position for position, found in enumerate(self._rows) if is_wanted(*found)), 0)

    def _replace(self, position: int, alt: AltText) -> None:
        self._rows[position] = self._rows[position][0], alt
        self._list(position)

    def _list(self, position: int) -> None:
        (each, alt), item = self._rows[position], self.list.item(position)
        words = {AltSource.USER: alt.text, AltSource.MODEL: f"Draft: {alt.text}"}.get(
            alt.source, "Not described"
        )
        item.setText(f"¶ {each.paragraph.number}  {opening(words, 80)}")
        item.setIcon(
            icon(_STATES[alt.source][0], colours().accent if alt.source is AltSource.MODEL else None)
        )

    def _count(self) -> None:
        sources = [alt.source for _, alt in self._rows]
        can_write = bool(sources) and not self._session.is_read_only
        self.next.setEnabled(can_write)
        self.edit.setReadOnly(not can_write)
        self.draft.setEnabled(can_write and (bool(self._stopping) or AltSource.STORY in sources))
        if not self._stopping:
            reviewed = f"{sources.count(AltSource.USER):,} of {len(sources):,} reviewed"
            self.tally.setText(reviewed if sources else "No picture has been picked yet.")

    def _move_to(self, position: int) -> None:
        self._keep()
        self._show(position)

    def _show(self, position: int) -> None:
        self._shown, (each, alt) = position, self._rows[position]
        self._picture.show_first([each.candidate for each, _ in self._rows[position : position + 3]])
        self._passage.setText(opening(each.paragraph.text, 260))
        self.state.setText(_STATES[alt.source][1])
        is_default = alt.source is AltSource.STORY
        self.edit.setPlaceholderText(f"Until then it reads “{alt.text}”" if is_default and alt.text else "")
        self.edit.setPlainText("" if is_default else alt.text)
        self.edit.moveCursor(QTextCursor.MoveOperation.End)

    def _keep(self, *, accepting: bool = False) -> None:
        """What was typed is the user's own, with no need to accept it."""
        if self._shown < 0:
            return
        (each, alt), text = self._rows[self._shown], " ".join(self.edit.toPlainText().split())
        if self.edit.document().isModified() or (accepting and alt.source is AltSource.MODEL):
            self.edit.document().setModified(False)
            self._session.act(commands.set_alt_text(each.candidate, text))
            if text or alt.source is AltSource.USER:
                self._replace(self._shown, AltText(text, AltSource.USER if text else AltSource.STORY))
            self._count()

    def _accept(self) -> None:
        self._keep(accepting=True)
        onward = [*range(self._shown + 1, len(self._rows)), *range(self._shown)]
        waiting = (position for position in onward if self._rows[position][1].source is not AltSource.USER)
        if (position := next(waiting, None)) is not None:
            self.list.setCurrentRow(position)
            self.edit.setFocus()
        elif self._rows[self._shown][1].source is AltSource.USER:
            self.accept()

    def _draft_or_stop(self) -> None:
        if self._stopping:
            self.scheduler.cancel("draft")
            self._drafting_ended()
            return
        self._keep()
        self.show_problem("")
        stopping, scheduler, writer = threading.Event(), self.scheduler, self._session.project.writer
        try:
            model = self._session.scoring.lender(stopping)
        except CuratorError as error:
            self.show_problem(str(error))
            return
        self._stopping = stopping
        self.draft.setText("Stop")
        self.edit.setFocus()
        self._advance("Loading the model", 0, 0)
        scheduler.run(
            lambda: draft_alt_texts(writer, model, lambda *now: scheduler.report(self._advance, *now)),
            self._drafted,
            key="draft",
        )

    def _advance(self, stage: str, done: int, total: int) -> None:
        text = f"{stage}: {done:,} of {total:,}" if total else f"{stage}…"
        if text != self.tally.text():
            self.tally.setText(text)
            self._meter.show_progress(done, total)
            self._reload()

    def _drafted(self, notices: list[str]) -> None:
        self.show_problem("\n".join(notices[1:6]))
        self._drafting_ended()

    def _drafting_ended(self) -> None:
        if self._stopping:
            self._stopping.set()
        self._stopping = None
        self._meter.hide()
        self.draft.setText("Draft the rest with the model")
        self.edit.setFocus()
        self._reload()

    def show_problem(self, text: str) -> None:
        super().show_problem(text)
        if text and self._stopping:
            self._drafting_ended()

    def _closing(self) -> None:
        self._keep()
        if self._stopping:
            self._stopping.set()
