"""Naming servers, and choosing among their models."""

import threading
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QComboBox, QFrame, QPlainTextEdit

from curator.book.log import explain
from curator.book.wording import counted
from curator.scoring.jobs import API_KEY_VARIABLE, ScorerSpec
from curator.scoring.scorers import check_scorer
from curator.ui.dialogs.base import Dialog, form
from curator.ui.widgets import STRETCH, button, column, label, row, set_up

T = TypeVar("T")
USUAL_ADDRESSES = {
    "Ollama": "http://localhost:11434",
    "LM Studio": "http://localhost:1234",
    "llama-server": "http://localhost:8080",
    "vLLM": "http://localhost:8000",
}


class ServersPage(QFrame):
    def __init__(self, dialog: Dialog, spec: ScorerSpec) -> None:
        super().__init__()
        self._dialog, self._cancelled = dialog, threading.Event()
        dialog.finished.connect(self.abandon)
        self.addresses = QPlainTextEdit(
            "\n".join(spec.servers), placeholderText="One address a line", tabChangesFocus=True
        )
        self.addresses.setFixedHeight(72)
        self.model = set_up(QComboBox(), editable=True, accessibleName="Model", maxVisibleItems=20)
        self.model.setEditText(spec.model if spec.servers else "")
        if edit := self.model.lineEdit():
            edit.setPlaceholderText("Needed only if a server has several")
        self.list_models = button("List its models", self._list)
        self.usual = {name: button(name, self._filling(address)) for name, address in USUAL_ADDRESSES.items()}
        self.state = label(role="muted")
        self.addresses.textChanged.connect(self.abandon)
        choice = row(self.model, self.list_models)
        choice.setStretch(0, 1)
        note = (
            "The images and passages are sent to these servers, which must all have the model. First, a "
            "trial picture shows whether it can score. An API key is read from the environment variable "
            f"{API_KEY_VARIABLE} and never stored."
        )
        fields = form(
            ("Fill in for", row(*self.usual.values(), STRETCH)),
            ("Addresses", self.addresses),
            ("Model", choice),
        )
        self.setLayout(column(fields, label(note, "small", wrap=True), self.state, STRETCH, margins=(0, 14)))

    def spec(self, method: str) -> ScorerSpec:
        return ScorerSpec(self.model.currentText().strip(), "", self._named(), method)

    def _named(self) -> tuple[str, ...]:
        return tuple(self.addresses.toPlainText().split())

    def _filling(self, address: str) -> Callable[[], None]:
        def fill() -> None:
            self.addresses.setPlainText(address)
            self.model.clear()
            self._list()

        return fill

    def _list(self) -> None:
        addresses = self._named()
        if not addresses:
            self._dialog.show_problem("Give a server's address.")
            return

        def ask() -> list[str]:
            from curator.scoring.remote import served_models

            return served_models(addresses)

        self._ask("Asking for the models…", ask, self._offer)

    def _offer(self, models: list[str]) -> None:
        chosen = self.model.currentText()
        self.model.clear()
        self.model.addItems(models)
        self.model.setCurrentIndex(max(0, self.model.findText(chosen)))
        self.state.setText(f"Found {counted(len(models), 'model')}. Scoring needs one that can see images.")

    def try_out(self, spec: ScorerSpec, passed: Callable[[], object]) -> None:
        cancelled = threading.Event()
        doing = "Sending a trial picture. The server may have to load the model first…"
        self._ask(doing, lambda: check_scorer(spec, cancelled), lambda _: passed())
        self._cancelled = cancelled

    def _ask(self, doing: str, work: Callable[[], T], done: Callable[[T], object]) -> None:
        def failed(error: Exception) -> None:
            self.state.clear()
            self._dialog.show_problem(explain(error))

        self.abandon()
        self._dialog.show_problem("")
        self.state.setText(doing)
        self._dialog.scheduler.run(work, done, key="server", handlers={Exception: failed})

    def abandon(self) -> None:
        """What is being asked no longer matters."""
        self._cancelled.set()
        self._dialog.scheduler.cancel("server")
        self.state.clear()
