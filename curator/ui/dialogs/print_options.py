"""The export dialog's part for a PDF: the print settings, the check, and the way to the preview."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.preview.check_list import CheckList
from curator.ui.dialogs.preview.proofing import Proofing
from curator.ui.dialogs.preview.settings import SettingsForm
from curator.ui.dialogs.preview.window import Preview
from curator.ui.session import Session
from curator.ui.widgets import STRETCH, button, column, row


class PrintOptions(QWidget):
    def __init__(self, dialog: Dialog, session: Session) -> None:
        super().__init__()
        self._dialog, self._session = dialog, session
        self.proofing = Proofing(dialog, session)
        self.settings, self.check = SettingsForm(session), CheckList(self.proofing)
        self.preview = button("Preview the pages…", self._open_preview)
        self.check.chosen.connect(lambda picture: self._open_preview().show_picture(picture))
        layout = row(column(self.settings, row(self.preview, STRETCH), STRETCH), self.check, spacing=16)
        layout.setStretchFactor(self.check, 1)
        self.setLayout(layout)

    def set_draft(self, draft: bool) -> None:
        self.proofing.set_draft(draft)

    def showEvent(self, event: QShowEvent) -> None:
        self.proofing.start()

    def _open_preview(self) -> Preview:
        return Preview.over(self._dialog, self._session, draft=self.proofing.draft)
