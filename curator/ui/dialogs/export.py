"""Exporting the illustrated book."""

import os
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QWidget

from curator.book.wording import counted, opening
from curator.formats.export import BOOK_SUFFIXES
from curator.project import unpicked_notice
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.files import PathField, ask_to_save
from curator.ui.dialogs.language import LanguageBox
from curator.ui.session import Session
from curator.ui.theme import scaled
from curator.ui.widgets import STRETCH, Meter, button, choice_box, fill_choices, label

KINDS = {
    ".epub": "EPUB, for e-readers",
    ".pdf": "PDF, for print",
    ".html": "HTML, one self-contained page",
    "": "A folder of the untouched winners, with tables",
}


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Export the book")
        self._project = session.project
        self.kind = choice_box("Format", lambda _: self.target.set_path(self._out()))
        fill_choices(self.kind, KINDS.items(), ".epub")
        self.target = PathField(
            "Save as", "", lambda start: ask_to_save(self, "Export as", start, "", confirm=False)
        )
        self.title, self.author = (QLineEdit(session.book.title_page[each]) for each in ("title", "author"))
        self.language = LanguageBox(session.book.title_page["language"])
        self.draft = QCheckBox(
            "Draft: the top-ranked image stands in, plainly marked, where there is no pick"
        )
        self.replace = QCheckBox("It exists already. Replace it")
        pictures = sum(
            len(found) for key, found in session.overview.winners.items() if session.book.by_id[key].number
        )
        self._count = f"{counted(pictures, 'picture')} picked."
        self.summary, self._meter = label(self._count, "muted", wrap=True), Meter("Export progress")
        self.export = self.add_primary("Export", self._export)
        self._open = button("Open it", lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._out()))))
        self.buttons.addButton(self._open, QDialogButtonBox.ButtonRole.ActionRole)
        self.lay_out(
            form(
                ("Title", self.title),
                ("Author", self.author),
                ("Language", self.language),
                ("Format", self.kind),
                ("Save as", self.target),
            ),
            self.replace,
            self.draft,
            self.summary,
            self._meter,
            STRETCH,
            dismiss="Close",
        )
        self.resize(scaled(640), scaled(400))
        self.target.changed.connect(self._target_changed)
        for box in (self.replace, self.draft):
            box.toggled.connect(self._check)
        self.target.set_path(self._project.path.with_name(f"{self._project.path.stem} illustrated.epub"))
        self.scheduler.run(
            lambda: unpicked_notice(session.book),
            lambda text: self.summary.setText(f"{self._count} {opening(text, 300)}"),
            key="export",
        )

    def _out(self) -> Path | None:
        if (path := self.target.path) is None or not path.name:
            return None
        stem = path.stem if path.suffix.lower() in BOOK_SUFFIXES else path.name
        return self._project.path.parent / path.with_name(stem + self.kind.currentData())

    def _target_changed(self) -> None:
        if self.target.path and (suffix := self.target.path.suffix.lower()) in KINDS and suffix:
            fill_choices(self.kind, KINDS.items(), suffix)
        self.replace.setChecked(False)
        self._check()

    def _check(self) -> None:
        out = self._out()
        exists = out is not None and os.path.lexists(out)
        self.replace.setVisible(exists)
        self.export.setEnabled(out is not None and (self.replace.isChecked() or not exists))
        self._open.hide()

    def show_problem(self, text: str) -> None:
        super().show_problem(text)
        self._meter.hide()
        self._check()

    def _export(self) -> None:
        out, draft, replace, scheduler = (
            self._out(),
            self.draft.isChecked(),
            self.replace.isChecked(),
            self.scheduler,
        )
        assert out
        title, author, language = self.title.text(), self.author.text(), self.language.tag
        self.show_problem("")
        self.export.setEnabled(False)
        self._meter.show_progress(0, 0)

        def progress(stage: str, done: int, total: int) -> None:
            scheduler.report(self._meter.show_progress, done, total)

        scheduler.run(
            lambda: self._project.export(
                out,
                draft=draft,
                replace=replace,
                progress=progress,
                title=title,
                author=author,
                language=language,
            ),
            self._exported,
            key="export",
        )

    def _exported(self, notices: list[str]) -> None:
        self._meter.hide()
        self._target_changed()
        self.replace.hide()
        self._open.show()
        self.summary.setText("\n".join(opening(notice, 300) for notice in notices[:4]))
