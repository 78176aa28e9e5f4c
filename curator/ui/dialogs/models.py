"""Choosing who scores: a model that Curator downloads, the user's own files, or servers."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QButtonGroup,
    QFrame,
    QRadioButton,
    QTabWidget,
    QWidget,
)

from curator.scoring import catalog
from curator.scoring.jobs import ScorerSpec
from curator.scoring.scorers import Survey, survey_machine
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.files import PathField, ask_for_file
from curator.ui.dialogs.servers import ServersPage
from curator.ui.scoring_control import needs_download
from curator.ui.session import Session
from curator.ui.widgets import (
    STRETCH,
    ElidedLabel,
    IconButton,
    Meter,
    button,
    choice_box,
    column,
    fill_choices,
    framed,
    label,
    row,
    set_up,
)

DOWNLOADABLE, OWN_FILES, SERVERS, STORED = range(4)
METHODS = [
    ("logits", "Read probabilities: fast"),
    ("written", "Have the model reason and write its scores: slow"),
]


class _ModelRow(QFrame):
    def __init__(
        self, model: catalog.Model, remove: Callable[[catalog.Model], object], *actions: QWidget
    ) -> None:
        """A row with `actions` is not one of a choice."""
        super().__init__()
        self.setProperty("role", "card")
        self.model = model
        self.choice = QRadioButton(model.title)
        self.badge, self.state = label(role="problem"), label(role="muted")
        self.remove = IconButton("trash-can-outline", f"Remove {model.title}", lambda: remove(model))
        sizes = (
            f"{model.download_bytes / 1e9:.1f} GB to download, "
            f"{model.memory_bytes / 1e9:.1f} GB of memory. {model.note}"
        )
        title, indent = (label(model.title, "strong"), 0) if actions else (self.choice, 20)
        about = column(
            row(title, self.badge, STRETCH), row(indent, label(sizes, "small"), spacing=0), spacing=1
        )
        self.setLayout(row(about, STRETCH, self.state, *actions, self.remove, margins=(10, 6)))

    def mousePressEvent(self, event: object) -> None:
        self.choice.click()


class ModelsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Models and servers")
        self._control, self._book = session.scoring, session.book
        spec, self._error = self._control.spec, ""
        self.rows = [_ModelRow(model, self._control.remove) for model in catalog.MODELS]
        self.get_index = button("Download", self._control.use_index)
        self.index = _ModelRow(catalog.INDEX, self._control.remove, self.get_index)
        group = QButtonGroup(self)
        for each in self.rows:
            group.addButton(each.choice)
        next((each for each in self.rows if each.model.name == spec.model), self.rows[0]).choice.setChecked(
            True
        )
        self._device = label("Looking at this computer…", "small", wrap=True)
        self.tabs = set_up(QTabWidget(), accessibleName="Where the scores come from")
        self.tabs.addTab(framed(column(*self.rows, self._device, spacing=6, margins=(0, 10))), "Models")
        self.tabs.addTab(self._own_files(spec), "Your own files")
        self.servers = ServersPage(self, spec)
        self.tabs.addTab(self.servers, "Servers")
        self.tabs.addTab(self._stored(), "Scores in this book")
        self.tabs.setTabVisible(STORED, len(self._book.scorers) > 1)
        self.tabs.setCurrentIndex(
            SERVERS if spec.servers else DOWNLOADABLE if catalog.find_model(spec.model) else OWN_FILES
        )
        self.method = choice_box("Method")
        fill_choices(self.method, METHODS, spec.method)
        self._status, self._meter = ElidedLabel("muted"), Meter("Download progress")
        self.cancel_download = button("Cancel the download", self._control.cancel_download)
        self.use = self.add_primary("", self._use)
        note = label(
            "Each scorer keeps its own scores, so changing to another one scores "
            "the book anew and loses nothing.",
            "small",
            wrap=True,
        )
        self.lay_out(
            label("The index: quick, and the one to get first", "muted"),
            self.index,
            label("The scorer: slow, and answers the rubric's questions", "muted"),
            self.tabs,
            form(("Method", self.method)),
            note,
            row(self._status, self.cancel_download),
            self._meter,
            dismiss="Close",
        )
        self.setMinimumWidth(760)
        group.buttonToggled.connect(self._refresh)
        self.tabs.currentChanged.connect(self._refresh)
        self.tabs.currentChanged.connect(self.servers.abandon)
        self._control.changed.connect(self._refresh)
        loaded = spec.model if self._control.is_loaded else ""
        self.scheduler.run(lambda: survey_machine(loaded), self._recommend, key="device")
        self._refresh()

    def _own_files(self, spec: ScorerSpec) -> QWidget:
        def field(name: str, placeholder: str) -> PathField:
            return PathField(
                name, placeholder, lambda start: ask_for_file(self, name, start, "GGUF files (*.gguf)")
            )

        self.model_file, self.projector = (
            field("Model", "A vision-language model as .gguf"),
            field("Projector", "Its mmproj file"),
        )
        if not spec.servers and not catalog.find_model(spec.model):
            self.model_file.edit.setText(spec.model)
            self.projector.edit.setText(spec.mmproj)
        note = label(
            "Any pair that llama.cpp can run. Choose an Instruct variant, not a Thinking one.", "small"
        )
        return framed(
            column(
                form(("Model", self.model_file), ("Projector", self.projector)),
                note,
                STRETCH,
                margins=(0, 14),
            )
        )

    def _stored(self) -> QWidget:
        self.stored = choice_box("Scores")
        fill_choices(
            self.stored,
            [(str(each.id), each.label) for each in self._book.scorers],
            str(self._book.settings.scorer),
        )
        return framed(column(form(("Rank with", self.stored)), STRETCH, margins=(0, 14)))

    def _recommend(self, found: Survey) -> None:
        later = "llama.cpp, which runs these models, is added when you first use one."
        self._device.setText(found.device if self._control.llama.is_ready else later)
        for each in self.rows:
            each.badge.setText("Recommended here" if each.model.name == found.recommended else "")

    def _spec(self) -> ScorerSpec:
        method = self.method.currentData()
        if self.tabs.currentIndex() == SERVERS:
            return self.servers.spec(method)
        if self.tabs.currentIndex() == OWN_FILES:
            model, projector = (
                str(each.path.absolute()) if each.path else "" for each in (self.model_file, self.projector)
            )
            return ScorerSpec(model, projector, (), method)
        return ScorerSpec(
            next(each.model.name for each in self.rows if each.choice.isChecked()), method=method
        )

    def _refresh(self) -> None:
        control = self._control
        self.get_index.setVisible(not catalog.installed_files(catalog.INDEX.name))
        self.get_index.setEnabled(control.download is None)
        for each in (self.index, *self.rows):
            installed = catalog.installed_files(each.model.name) is not None
            state = "In use" if control.is_using(each.model.name) else "Installed"
            each.state.setText(state if installed else "")
            each.remove.setEnabled(catalog.model_files(each.model.name)[0].parent.exists())
        to_download = self.tabs.currentIndex() == DOWNLOADABLE and needs_download(self._spec())
        self.use.setText("Download and use" if to_download else "Use")
        self.use.setEnabled(control.download is None)
        for widget in (self._status, self.cancel_download, self._meter):
            widget.setVisible(control.download is not None)
        if control.download:
            self._status.setText(control.download_text)
            self._meter.show_progress(*control.download[1:])
        if control.error != self._error:  # a trial's verdict stays while scoring reports its progress
            self._error = control.error
            self.show_problem(control.error)

    def _use(self) -> None:
        spec, tab = self._spec(), self.tabs.currentIndex()
        if tab == STORED:
            self._control.use_stored(int(self.stored.currentData()))
            self.accept()
        elif not (spec.servers if tab == SERVERS else spec.model):
            self.show_problem("Give a server's address." if tab == SERVERS else "Choose a model file.")
        elif tab == SERVERS:
            self.servers.try_out(spec, lambda: self._start(spec))
        else:
            self._start(spec)

    def _start(self, spec: ScorerSpec) -> None:
        self._control.use(spec)
        if self._control.download is None:
            self.accept()
