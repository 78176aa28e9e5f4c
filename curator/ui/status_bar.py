"""The bottom line: what the model, the importer and ComfyUI are doing, and the one button that fits."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMessageBox

from curator.book.wording import counted
from curator.project import Phase, ScanReport, title_of
from curator.scoring.catalog import INDEX, Model
from curator.ui.scoring_control import needs_download
from curator.ui.session import Session
from curator.ui.widgets import ElidedLabel, Meter, button, label, plain_tip, row, tell

MESSAGE_MS = 5000


def _download(model: Model) -> str:
    return f"Download {model.title} ({model.download_bytes / 1e9:.1f} GB)"


class StatusBar(QFrame):
    def __init__(self, session: Session, choose_model: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "status")
        self._session, self._choose_model = session, choose_model
        self.text, self._importing, self.message = (
            ElidedLabel("muted"),
            label(role="muted"),
            ElidedLabel("strong"),
        )
        self._meter = Meter("Scoring progress")
        self._meter.setFixedWidth(110)
        self._do: Callable[[], object] = choose_model
        self.action = button("", lambda: self._do())
        self.get_index = button(_download(INDEX), session.scoring.use_index, "primary")
        self.problems = button("", lambda: None)
        self.problems.hide()
        self.generating = label(role="strong")
        self._generating_meter = Meter("Generating progress")
        self._generating_meter.setFixedWidth(80)
        self.cancel_generating = button("Stop generating", session.generating.cancel)
        self.message.hide()
        self.setLayout(
            row(
                self._meter,
                self.text,
                self.message,
                self._importing,
                self.problems,
                self.action,
                self.get_index,
                self._generating_meter,
                self.generating,
                self.cancel_generating,
                spacing=10,
                margins=(12, 4),
            )
        )
        self._message_timer = QTimer(self, singleShot=True, interval=MESSAGE_MS)
        self._message_timer.timeout.connect(lambda: self.say(""))
        session.scoring.changed.connect(self._show_scoring)
        session.setup_changed.connect(self._show_scoring)
        session.importing.connect(
            lambda stage, done, total: self._importing.setText(f"{stage} {done:,} / {total:,}")
        )
        session.scanned.connect(self._scanned)
        session.said.connect(self.say)
        session.generating.changed.connect(self._show_generating)
        self._show_scoring()
        self._show_generating()

    def say(self, message: str) -> None:
        self.message.setText(message)
        self.message.setVisible(bool(message))
        self.text.setVisible(not message)
        if message:
            self._message_timer.start()

    def _scanned(self, report: ScanReport) -> None:
        self._importing.clear()
        self.problems.setText(counted(len(report.unreadable), "unreadable file"))
        self.problems.setVisible(bool(report.unreadable))

    def _show_generating(self) -> None:
        status = self._session.generating.status
        self.generating.setText(status.text)
        self._generating_meter.show_progress(status.ended, max(1, status.total))
        for each in (self._generating_meter, self.generating, self.cancel_generating):
            each.setVisible(bool(status.left))

    def _explain_llama(self) -> None:
        llama = self._session.scoring.llama
        box = tell(self, llama.error, QMessageBox.StandardButton.NoButton)
        box.addButton("Close", QMessageBox.ButtonRole.RejectRole)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.addButton("Try again", QMessageBox.ButtonRole.AcceptRole).clicked.connect(llama.start)

    def _show_scoring(self) -> None:
        control, scorer = self._session.scoring, self._session.book.scorer
        status, spec = control.index_status if control.is_indexing else control.status, control.spec
        offers_index = control.lacks_index and not (control.download or self._session.is_read_only)
        start, progress, urgent = (lambda: control.use(spec)), None, False
        state: tuple[str, str, Callable[[], object]]
        if self._session.is_read_only:
            state = ("This book is read-only: you can look through it and export it.", "", start)
        elif control.download:
            state, progress = (control.download_text, "Cancel", control.cancel_download), control.download[1:]
        elif status.phase is Phase.FAILED:
            state, urgent = (status.error, "Try again", start), True
        elif control.index_status.error and not status.is_working:
            state, urgent, offers_index = (
                (control.index_status.error, "Try again", control.use_index),
                True,
                False,
            )
        elif control.llama.progress and not status.is_working:
            state = (f"{control.llama.text} · You can pick meanwhile.", "Cancel", control.llama.cancel)
            progress = control.llama.progress[1:]
        elif control.llama.error and not status.is_working and not spec.servers:
            text = (
                "Scoring on this computer needs llama.cpp, which could not be added. Everything else works."
            )
            state = (text, "How to add it…", self._explain_llama)
        elif status.phase is Phase.DONE:
            state = (status.text, "Models…", self._choose_model)
        elif status.phase is not Phase.OFF:
            state = (
                status.text,
                "Resume" if control.paused else "Pause",
                lambda: control.set_paused(not control.paused),
            )
            progress = (status.done, 0 if status.phase is Phase.LOADING else status.total)
        elif scorer and scorer.spec is None:
            state = (f"Using imported scores · {scorer.label}", "Models…", self._choose_model)
        elif offers_index and needs_download(spec):
            text = "You can pick now. To put the best pictures first, Curator needs a model on this computer."
            state = (text, "", start)
        elif model := needs_download(spec):
            text = "A second, slower model can add scores for the rubric's questions."
            state = (text, _download(model), start)
        elif not spec.servers and not control.llama.is_ready:
            state = (f"Scoring with {title_of(spec)} needs llama.cpp, which runs it.", "Add llama.cpp", start)
        else:
            sends = " Starting sends the images and passages there." if spec.servers else ""
            state = (f"Scoring with {title_of(spec)} is not running.{sends}", "Start scoring", start)
        text, action, self._do = state
        self.text.setText(" ".join(text.split()))
        self.text.setToolTip(plain_tip(text))
        self.action.setText(action)
        self.action.setToolTip("Frees the model's memory for other programs" if action == "Pause" else "")
        self.action.setVisible(bool(action))
        self.get_index.setVisible(offers_index)
        if self.action.property("role") != (role := "primary" if urgent else ""):
            self.action.setProperty("role", role)
            self.action.style().polish(self.action)
        if progress:
            self._meter.show_progress(*progress)
        else:
            self._meter.hide()
