"""Ordering new candidates from ComfyUI, with the prompt to edit and the graph to read first."""

from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.log import explain
from curator.book.story import BookParagraph
from curator.book.wording import counted
from curator.images.graph_review import listing, unfamiliar_nodes, verdict
from curator.images.recipe import Recipe
from curator.project import DEFAULT_RUNS, MOST_RUNS, NO_SEED, made_with, usual_prompt
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.graph_choice import GraphChoice
from curator.ui.dialogs.prompt_editor import PromptEditor
from curator.ui.preferences import preference, set_preference
from curator.ui.session import Session
from curator.ui.widgets import button, column, label, row, set_up

USUAL_ADDRESSES = {"Usual": "http://127.0.0.1:8188", "Desktop app": "http://127.0.0.1:8000"}


class GenerateDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        paragraphs: list[BookParagraph],
        picture: Candidate | None,
        *,
        is_like: bool,
    ) -> None:
        where = (
            counted(len(paragraphs), "paragraph") if paragraphs[1:] else f"paragraph {paragraphs[0].number:,}"
        )
        super().__init__(parent, f"{'More like this' if is_like else 'New candidates'} for {where}")
        self._session, self._generator, self._paragraphs = session, session.project.generator, paragraphs
        self.address = set_up(
            QLineEdit(preference("comfyui", "")),
            placeholderText="Its address, as in the browser",
            accessibleName="ComfyUI's address",
        )
        usual = [
            set_up(button(name, partial(self.address.setText, url)), toolTip=f"Fill in {url}")
            for name, url in USUAL_ADDRESSES.items()
        ]
        self.graph = GraphChoice(self, session.book)
        self.prompts = PromptEditor(paragraphs)
        self.count = set_up(QSpinBox(), minimum=1, maximum=MOST_RUNS, accessibleName="Runs")
        self.count.setValue(preference("comfyui_runs", DEFAULT_RUNS))
        self.total, self.verdict = label(role="muted", wrap=True), label(wrap=True)
        self.listing = set_up(QPlainTextEdit(), readOnly=True, accessibleName="What it will run")
        self.listing.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.start = self.add_primary("Generate", self._start, on_enter=False)
        runs = row(self.count, self.total)
        runs.setStretch(1, 1)
        fields = form(("ComfyUI", row(self.address, *usual)), ("Graph", self.graph), ("Runs", runs))
        left = column(fields, self.prompts, spacing=12)
        left.setStretch(1, 1)
        both = row(
            left,
            column(
                label("What it will run, with your prompt and new seeds", "strong"),
                self.verdict,
                self.listing,
            ),
            spacing=20,
        )
        both.setStretch(0, 6)
        both.setStretch(1, 5)
        self.lay_out(both, grows=0)
        self.resize(1020, 560)
        self.graph.changed.connect(self._use_graph)
        self.count.valueChanged.connect(self._show_total)
        self._use_graph()
        book, example = session.book, picture if is_like else None

        def read_prompts() -> dict[int, str]:
            own = made_with(book, example).prompt if example else ""
            return {each.id: own or usual_prompt(book, each.id) for each in paragraphs}

        self.scheduler.run(read_prompts, self.prompts.suggest, lane="graphs")
        if example:
            self.graph.offer_picture(example)
        else:
            self.graph.offer_usual(paragraphs[0].number, picture)

    def _use_graph(self) -> None:
        recipe = self.graph.recipe
        self.scheduler.cancel("reach")
        self.start.setEnabled(False)
        self.show_problem("")
        self.prompts.use(recipe, keeps_prompt=recipe is self.graph.of_example)
        self._show_total()
        self.listing.clear()
        self.verdict.setText(
            "Choose a workflow file: one exported in API format, or a PNG that ComfyUI made."
        )
        if recipe:
            self.scheduler.run(
                lambda: (self._generator.is_approved(recipe), listing(recipe)),
                lambda found: self._review(recipe, *found),
                key="review",
            )

    def _review(self, recipe: Recipe, is_approved: bool, nodes: str) -> None:
        before = (
            "You have run this graph before." if is_approved else "A graph is a program, and this one is new."
        )
        self.verdict.setText(f"{before} {verdict(recipe)}")
        self.verdict.setProperty(
            "role", "problem" if unfamiliar_nodes(recipe) and not is_approved else "muted"
        )
        self.verdict.style().polish(self.verdict)
        self.listing.setPlainText(nodes)
        self.start.setText("Generate" if is_approved else "Trust this graph and generate")
        self.start.setShortcut("Ctrl+Return" if is_approved else "")
        self.start.setEnabled(True)
        if self.address.text():
            self.prompts.text.setFocus()

    def _show_total(self) -> None:
        recipe = self.graph.recipe
        self.count.setEnabled(bool(recipe and recipe.seeds))
        if recipe and recipe.seeds:
            pictures = counted(self.count.value() * recipe.batch_size * len(self._paragraphs), "picture")
            each = "for each paragraph, " if self._paragraphs[1:] else ""
            self.total.setText(f"{each}with new seeds: {pictures} in all")
        else:
            self.total.setText(NO_SEED if recipe else "")

    def _start(self) -> None:
        source, typed, count = self.graph.recipe, self.address.text(), self.count.value()
        if not (source and typed.strip()):
            self.show_problem("Give the address at which ComfyUI runs, as your browser shows it.")
            return
        try:
            recipes = self.prompts.recipes(source)
        except CuratorError as error:
            self.show_problem(str(error))
            return

        def order(address: str) -> None:
            set_preference("comfyui", address)
            set_preference("comfyui_runs", count)
            self._session.generating.order(address, source, recipes, count)
            self.accept()

        def failed(error: Exception) -> None:
            self.show_problem(explain(error))
            self.start.setEnabled(True)

        self.show_problem("")
        self.start.setEnabled(False)
        self.scheduler.run(
            lambda: self._generator.reach(typed), order, key="reach", handlers={Exception: failed}
        )
