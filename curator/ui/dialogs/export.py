"""Exporting the illustrated book."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QTabWidget, QWidget

from curator.book.log import explain
from curator.book.wording import counted, opening
from curator.formats.export import BOOK_SUFFIXES, cover_size
from curator.project import Snapshot, alt_text_notice, described_winners, unpicked_notice
from curator.ui.dialogs.alt_text import AltTextDialog
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.book_details import DetailFields, DetailsKeeper
from curator.ui.dialogs.cover import CoverPanel
from curator.ui.dialogs.files import PathField, ask_to_save
from curator.ui.dialogs.format_choice import FormatChoice
from curator.ui.dialogs.print_options import PrintOptions
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.theme import scaled
from curator.ui.widgets import ElidedLabel, Meter, button, framed, label, plain_tip, row, set_up

_TAKEN = "That name is taken. Choose another, or tick “Replace”."
_READ_ONLY = "The book is read-only: what you change here goes into the export, but is not kept."


def _readiness(book: Snapshot) -> tuple[int, str, str]:
    winners = described_winners(book)
    return len(winners), unpicked_notice(book), alt_text_notice([alt.source for _, alt in winners])


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, pictures: Pictures) -> None:
        super().__init__(parent, "Export the book")
        self._session, self._project, self._pictures = session, session.project, pictures
        self._attempt: object = None  # the export that is under way
        self._readiness = 0, "", ""
        self._keeper = DetailsKeeper(self, session)
        self.kind, self.fields = FormatChoice(), DetailFields(self._keeper)
        self.cover = CoverPanel(self, self._keeper, pictures)
        self.tabs = set_up(QTabWidget(), accessibleName="Details")
        self.tabs.addTab(
            framed(row(self.cover, self.fields.names, spacing=18, margins=(0, 12))), "Cover and title"
        )
        self.tabs.addTab(self.fields.front_pages, "Copyright and dedication")
        self.printing = PrintOptions(self, session)
        self._print_tab = self.tabs.addTab(framed(row(self.printing, margins=(0, 12))), "Pages for print")
        self.picked, self.described = ElidedLabel(), ElidedLabel()
        self.draft = QCheckBox("Make a draft, with the top-ranked where there is no pick")
        self.draft.setToolTip("Where there is no pick, the top-ranked image stands in, plainly marked")
        self.review = button("Write or review…", self._review, "compact")
        self.target = PathField(
            "Save as", "", lambda start: ask_to_save(self, "Export as", start, "", confirm=False)
        )
        self.replace = QCheckBox("Replace the one that is there")
        self.summary, self._meter = label(wrap=True), Meter("Export progress")
        self.export = self.add_primary("Export", self._export)
        # Not among the buttons, where it would take Export's place and the second half of a double click.
        self.stop = button("Stop", self._stop, "compact")
        self._open = button("Open it", self._open_export)
        self.buttons.addButton(self._open, QDialogButtonBox.ButtonRole.ActionRole)
        self.lay_out(
            self.kind,
            self.tabs,
            row(self.picked, self.draft),
            row(self.described, self.review),
            row(label("Save as"), self.target, self.replace),
            row(self._meter, self.stop),
            self.summary,
            dismiss="Close",
            grows=1,
        )
        self.resize(scaled(860), scaled(660))
        self.kind.changed.connect(lambda: self.target.set_path(self._out()))
        self.kind.changed.connect(self._kind_changed)
        self.target.changed.connect(self._target_changed)
        for box in (self.replace, self.draft):
            box.toggled.connect(self._check)
        self.draft.toggled.connect(self.printing.set_draft)
        session.setup_changed.connect(self._shape_cover)
        self.finished.connect(self._end_attempt)
        session.overview_changed.connect(self._survey)
        self.target.set_path(self._project.path.with_name(f"{self._project.path.stem} illustrated.epub"))
        self._kind_changed()
        self._survey()

    def _survey(self) -> None:
        book = self._session.book
        self.scheduler.run(lambda: _readiness(book), self._surveyed, key="readiness")

    def _surveyed(self, readiness: tuple[int, str, str]) -> None:
        count, unpicked, undescribed = self._readiness = readiness
        self.picked.setText(f"{counted(count, 'picture')} picked. {unpicked}")
        self.picked.setToolTip(plain_tip(unpicked))
        self.draft.setVisible(bool(unpicked and self._session.overview.counts))
        self.described.setText(undescribed or "Alt text: all reviewed.")
        for each in (self.described, self.review):
            each.setVisible(bool(count))

    def _review(self) -> None:
        self._keeper.save()  # drafts are in the book's language
        dialog = AltTextDialog(self, self._session, self._pictures)
        dialog.finished.connect(self._survey)
        dialog.open()

    def _out(self) -> Path | None:
        if (path := self.target.path) is None or not path.name:
            return None
        stem = path.stem if path.suffix.lower() in BOOK_SUFFIXES else path.name
        return self._project.path.parent / path.with_name(stem + self.kind.suffix)

    def _kind_changed(self) -> None:
        is_print = self.kind.suffix == ".pdf"
        self.tabs.setTabVisible(self._print_tab, is_print)
        if is_print:
            self.tabs.setCurrentIndex(self._print_tab)
        self._shape_cover()

    def _shape_cover(self) -> None:
        self.cover.show_shape(cover_size(self.kind.suffix, self._session.book.settings.printing))

    def _target_changed(self) -> None:
        if self.target.path and (suffix := self.target.path.suffix.lower()):
            self.kind.choose(suffix)
        self.replace.setChecked(False)
        self._check()
        self.show_problem("")  # like the summary, it was about another file
        hints = {_TAKEN: not self.replace.isHidden(), _READ_ONLY: self._session.is_read_only}
        self._say(" ".join(hint for hint, applies in hints.items() if applies))

    def _check(self) -> None:
        out, is_busy = self._out(), self._attempt is not None
        exists = out is not None and os.path.lexists(out)
        self.replace.setVisible(exists)
        self.export.setEnabled(not is_busy and out is not None and (self.replace.isChecked() or not exists))
        self.stop.setVisible(is_busy)
        self._meter.setVisible(is_busy)
        for each in (self.kind, self.tabs, self.draft, self.review, self.target, self.replace):
            each.setEnabled(not is_busy)
        self._open.hide()

    def _say(self, text: str) -> None:
        self.summary.setText(text)
        self.summary.setVisible(bool(text))

    def _export(self) -> None:
        if not self.fields.check_isbns():
            self.tabs.setCurrentIndex(0)
            self.fields.focus_wrong_isbn()
            return
        self._attempt = attempt = object()
        self.show_problem("")
        self._check()
        self.stop.setFocus()
        self._advance("Starting", 0, 0)
        self._keeper.save()
        self._session.after_actions(partial(self._start, attempt))

    def _start(self, attempt: object) -> None:
        if attempt is not self._attempt:  # stopped or closed meanwhile
            return
        out, scheduler = self._out(), self.scheduler
        assert out
        export = partial(
            self._project.export,
            out,
            draft=self.draft.isChecked(),
            replace=self.replace.isChecked(),
            progress=lambda *now: scheduler.report(self._advance, *now),
            **self._keeper.changes,  # a read-only book has not kept them
        )
        scheduler.run(export, self._exported, key="export", handlers={Exception: self._failed})

    def _advance(self, stage: str, done: int, total: int) -> None:
        self._meter.show_progress(done, total)
        self._say(f"{stage}…")

    def _end_attempt(self) -> None:
        self._attempt = None
        self._check()

    def _stop(self) -> None:
        self.scheduler.cancel("export")
        self._end_attempt()
        self._say("Stopped.")

    def _failed(self, error: Exception) -> None:
        self._end_attempt()
        self._say("")
        self.show_problem(opening(explain(error), 400))

    def _exported(self, notices: list[str]) -> None:
        self.replace.setChecked(False)
        self._end_attempt()
        self._open.show()
        self._open.setFocus()
        # The lines above have the readiness, and the check for print has each picture.
        news = (each for each in notices if each not in self._readiness and not each.startswith(" "))
        self._say(" ".join(f"{opening(each, 300).rstrip(':.')}." for each in news))

    def _open_export(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._out())))
