"""Choosing a folder and how its names give paragraphs, with a preview before anything is stored."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QSpinBox,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from curator.book.story import Paragraph, Story
from curator.book.wording import counted, opening
from curator.formats.names import MatchRule
from curator.images.scan import FoundFile, list_images
from curator.project import Preview, preview, story_summary
from curator.ui.dialogs.base import Dialog, paint_fitted
from curator.ui.dialogs.files import PathField, ask_for_file, ask_for_folder
from curator.ui.grid.tile_painter import LEFT
from curator.ui.pictures import Pictures, Request
from curator.ui.theme import colours, small_font, story_font
from curator.ui.widgets import choice_box, column, fill_choices, label, row, set_up

Index = QModelIndex | QPersistentModelIndex
SHOWN, SIDE, ROW = 3, 104, 100
TYPING_MS = 250
NUMBERINGS = [
    ("auto", "Numbering: work it out"),
    ("story", "Through the whole story"),
    ("chapter", "From 1 in each chapter"),
]


class _Matches(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[tuple[Paragraph, int, list[Request]]] = []

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008 - Qt's signature
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        paragraph, count, _ = self.rows[index.row()]
        place = f"¶ {paragraph.number} · " + (
            f"chapter {paragraph.chapter}" if paragraph.chapter else "front matter"
        )
        return f"{place} · {counted(count, 'image')}" if role == Qt.ItemDataRole.DisplayRole else None


class _MatchRow(QStyledItemDelegate):
    def __init__(self, view: QListView, matches: _Matches, pictures: Pictures) -> None:
        super().__init__(view)
        self._view, self._matches, self._pictures = view, matches, pictures

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, c = self._matches.rows, colours()
        paragraph, _, requests = rows[index.row()]
        top = max(0, self._view.indexAt(self._view.rect().topLeft()).row())
        self._pictures.want("preview", [each for *_, wanted in rows[top : top + 12] for each in wanted])
        area = QRectF(option.rect).adjusted(12, 6, -8, -6)
        text = area.adjusted(0, 0, -SHOWN * (SIDE + 6) - 8, 0)
        painter.setFont(small_font())
        painter.setPen(c.muted)
        painter.drawText(QRectF(text.left(), text.top(), text.width(), 18), LEFT, index.data())
        painter.setFont(story_font(15))
        painter.setPen(c.text)
        painter.drawText(
            text.adjusted(0, 19, 0, 0),
            Qt.TextFlag.TextWordWrap,
            opening(paragraph.text, int(text.width() * 0.4)),
        )
        for place, request in enumerate(requests):
            box = QRectF(text.right() + 14 + place * (SIDE + 6), area.top(), SIDE, area.height() - 15)
            paint_fitted(painter, self._pictures, request, box)
            painter.setFont(small_font())
            painter.setPen(c.muted)
            name = painter.fontMetrics().elidedText(request.name, Qt.TextElideMode.ElideMiddle, SIDE)
            painter.drawText(QRectF(box.left(), box.bottom(), SIDE, 17), Qt.AlignmentFlag.AlignCenter, name)
        painter.fillRect(QRectF(option.rect.left(), option.rect.bottom(), option.rect.width(), 1), c.line)


class Matching(QWidget):
    """Its fields are laid out by the dialog; the widget itself is the preview."""

    changed = Signal()  # `ready` may have changed

    def __init__(
        self, dialog: Dialog, pictures: Pictures, story: Callable[[], Callable[[], Story] | None]
    ) -> None:
        """`story` gives a reader to call on the scheduler, or None while no story is chosen."""
        super().__init__()
        self._dialog, self._story = dialog, story
        self.ready = False
        self.folder = PathField(
            "Images",
            "The folder of candidates",
            lambda start: ask_for_folder(dialog, "The folder of candidates", start),
        )
        self.manifest = PathField(
            "Manifest",
            "Optional: a CSV of paragraph and filename",
            lambda start: ask_for_file(dialog, "Manifest", start, "Tables (*.csv *.tsv)"),
        )
        self.pattern = set_up(
            QLineEdit(),
            placeholderText="Optional pattern, such as scene_{paragraph}_*",
            accessibleName="Name pattern",
        )
        self.numbering = choice_box("Numbering", lambda _: self.schedule())
        fill_choices(self.numbering, NUMBERINGS, "auto")
        self.offset = set_up(
            QSpinBox(),
            minimum=-9999,
            maximum=9999,
            accessibleName="Shift",
            toolTip="Added to every number found",
        )
        self.rule_fields = row(self.pattern, self.numbering, label("Shift by", "muted"), self.offset)
        self.summary = label(
            "Each paragraph appears here beside a few of its images, so that you can check the match.",
            "muted",
            wrap=True,
        )
        self.matches = _Matches(self)
        view = set_up(QListView(), uniformItemSizes=True, accessibleName="Preview of the match")
        view.setModel(self.matches)
        view.setItemDelegate(_MatchRow(view, self.matches, pictures))
        view.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        pictures.arrived.connect(self._repaint)
        self._view = view
        self.setLayout(column(self.summary, view))
        self._list = lru_cache(maxsize=1)(list_images)
        self._timer = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._timer.timeout.connect(self._match)
        for signal in (
            self.folder.changed,
            self.manifest.changed,
            self.pattern.textChanged,
            self.offset.valueChanged,
        ):
            signal.connect(self.schedule)

    def _repaint(self) -> None:
        self._view.viewport().update()

    @property
    def rule(self) -> MatchRule:
        return MatchRule(self.pattern.text().strip(), self.offset.value(), self.numbering.currentData())

    def show_folder(self, folder: Path, rule: MatchRule) -> None:
        self.pattern.setText(rule.pattern)
        self.offset.setValue(rule.offset)
        fill_choices(self.numbering, NUMBERINGS, rule.numbering)
        self.folder.set_path(folder)

    def schedule(self) -> None:
        self.ready = False
        self._dialog.scheduler.cancel("preview")
        self.changed.emit()
        self._timer.start()

    def _match(self) -> None:
        read, folder, rule, manifest = self._story(), self.folder.path, self.rule, self.manifest.path
        scheduler = self._dialog.scheduler
        self._dialog.show_problem("")
        if read is None:
            return

        def work() -> tuple[Story, Preview | None, list[tuple[Paragraph, int, list[Request]]]]:
            story = read()
            if folder is None:
                return story, None, [(paragraph, 0, []) for paragraph in story.paragraphs]
            found = {file.name: file for file in self._list(folder)}
            result = preview(story, folder, list(found), rule, manifest, lambda *_: scheduler.checkpoint())
            rows = [
                (
                    story.paragraphs[number - 1],
                    len(names),
                    [_request(folder, found[name]) for name in names[:SHOWN]],
                )
                for number, names in sorted(result.names.items())
            ]
            return story, result, rows or [(paragraph, 0, []) for paragraph in story.paragraphs]

        scheduler.run(work, lambda outcome: self._show(*outcome), key="preview")

    def _show(
        self, story: Story, result: Preview | None, rows: list[tuple[Paragraph, int, list[Request]]]
    ) -> None:
        self.matches.beginResetModel()
        self.matches.rows = rows
        self.matches.endResetModel()
        self.summary.setText(
            " ".join(
                [f"{story_summary(story)}.", *(result.sentences() if result else ["Now choose the images."])]
            )
        )
        self.ready = result is not None
        self.changed.emit()


def _request(folder: Path, file: FoundFile) -> Request:
    # Not yet hashed, so the file is known by its place and its stamp.
    key = hashlib.sha256(repr((folder, file)).encode()).hexdigest()[:32]
    return Request(key, 256, folder, file.name)
