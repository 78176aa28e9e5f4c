"""Keeping a proof of the open book up to date, off the window's thread."""

from PySide6.QtCore import QObject, Signal

from curator.book.errors import CuratorError
from curator.project import Proof, Proofer
from curator.ui.dialogs.base import Dialog
from curator.ui.session import Session


class Proofing(QObject):
    """Follows the book while it is active, until its dialog closes."""

    changed = Signal(object)  # a Proof
    failed = Signal(str)  # the reason

    def __init__(self, dialog: Dialog, session: Session) -> None:
        super().__init__(dialog)
        self._dialog, self._session, self._proofer = dialog, session, Proofer()
        self._asked: object = None
        self._is_active = False
        self.draft = False
        self.paragraph = session.number  # whose chapter comes first
        self.proof: Proof | None = None
        for signal in (session.marks_changed, session.setup_changed, session.overview_changed):
            signal.connect(self.follow)
        dialog.finished.connect(self._stop)

    def start(self) -> None:
        self._is_active = True
        self.follow()

    def _stop(self) -> None:
        self._is_active = False

    def set_draft(self, draft: bool) -> None:
        self.draft = draft
        self.follow()

    def follow(self) -> None:
        book, draft, scheduler = self._session.book, self.draft, self._dialog.scheduler
        if not self._is_active or (inputs := Proofer.inputs(book, draft)) == self._asked:
            return
        self._asked = inputs
        chapter = book.numbered(min(self.paragraph, len(book.paragraphs))).chapter

        def progress(*_: object) -> None:
            scheduler.checkpoint()

        def work() -> Proof:
            proof = self._proofer.proof(book, draft, [chapter], progress)
            if proof.is_final:
                return proof
            scheduler.report(self._arrived, proof)
            return self._proofer.proof(book, draft, None, progress)

        scheduler.run(work, self._arrived, key="proof", handlers={CuratorError: self._refused})

    def _refused(self, error: CuratorError) -> None:
        self.failed.emit(str(error))

    def _arrived(self, proof: Proof) -> None:
        self.proof = proof
        self.changed.emit(proof)
