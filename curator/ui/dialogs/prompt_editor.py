"""Each paragraph's prompt, to be edited before anything is generated."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QPlainTextEdit, QWidget

from curator.book.errors import CuratorError
from curator.book.story import BookParagraph
from curator.book.wording import opening
from curator.images.recipe import Recipe, as_prompt
from curator.project import suggested_prompt
from curator.ui.widgets import STRETCH, button, choice_box, column, label, row, set_up


class PromptEditor(QWidget):
    def __init__(self, paragraphs: list[BookParagraph]) -> None:
        super().__init__()
        self._paragraphs, self._keeps_prompt = paragraphs, False
        self._recipe: Recipe | None = None
        self._usual: dict[int, str] = {}
        self._typed: dict[int, str] = {}  # by paragraph id
        self.list = set_up(QListWidget(), accessibleName="Paragraphs", uniformItemSizes=True, fixedHeight=110)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.addItems([f"¶ {each.number:,}  {opening(each.text, 90)}" for each in paragraphs])
        self.list.setCurrentRow(0)
        self.list.currentRowChanged.connect(self._show)
        self.text = set_up(QPlainTextEdit(), accessibleName="Prompt", tabChangesFocus=True)
        self.text.textChanged.connect(self._note_typing)
        self.field = choice_box("The text in the graph that the prompt replaces")
        self.field.currentIndexChanged.connect(self._change_field)
        self._replaces = label("It replaces", "muted")
        self.from_story = button(
            "Use the paragraph's text",
            lambda: self.text.setPlainText(as_prompt(self._paragraph.text)),
            "compact",
        )
        heading = row(label("Prompt", "strong"), STRETCH, self.from_story)
        choice = row(self._replaces, self.field)
        choice.setStretch(1, 1)
        self.setLayout(column(self.list, heading, self.text, choice))
        self.list.setVisible(len(paragraphs) > 1)
        self.use(None)

    @property
    def _paragraph(self) -> BookParagraph:
        return self._paragraphs[self.list.currentRow()]

    def use(self, recipe: Recipe | None, *, keeps_prompt: bool = False) -> None:
        """With `keeps_prompt` it starts from the graph's own, and otherwise from what is suggested."""
        self._keeps_prompt = keeps_prompt
        self._recipe, fields = recipe, recipe.fields if recipe else []
        with QSignalBlocker(self.field):
            self.field.clear()
            self.field.addItems([f"{opening(each.label, 40)}: “{opening(each.text, 30)}”" for each in fields])
        for each in (self._replaces, self.field):
            each.setVisible(len(fields) > 1)
        self.text.setEnabled(bool(fields))
        self.from_story.setEnabled(bool(fields))
        lacking = "Curator finds no prompt in this graph. It can run as it is."
        self.text.setPlaceholderText(lacking if recipe and not fields else "")
        self._show()

    def suggest(self, usual: dict[int, str]) -> None:
        self._usual = usual
        self._show()

    def _prompt(self, paragraph: BookParagraph, recipe: Recipe) -> str:
        field = self.field.currentIndex()
        if paragraph.id in self._typed:
            return self._typed[paragraph.id]
        if self._keeps_prompt:
            return recipe.fields[field].text
        return suggested_prompt(self._usual.get(paragraph.id, ""), paragraph.text, recipe, field)

    def _show(self) -> None:
        recipe = self._recipe
        text = self._prompt(self._paragraph, recipe) if recipe and recipe.fields else ""
        if text != self.text.toPlainText():
            with QSignalBlocker(self.text):
                self.text.setPlainText(text)

    def _note_typing(self) -> None:
        self._typed[self._paragraph.id] = self.text.toPlainText()

    def _change_field(self) -> None:
        if self._keeps_prompt:  # what was typed was an edit of another text
            self._typed.clear()
        self._show()

    def recipes(self, recipe: Recipe) -> dict[int, Recipe]:
        """For each paragraph's id, the graph with its prompt."""
        if not recipe.fields:
            if self._paragraphs[1:]:
                raise CuratorError("With no prompt to fill in, every paragraph would get the same scene.")
            return {self._paragraph.id: recipe}
        prompts = {each: self._prompt(each, recipe) for each in self._paragraphs}
        if empty := [each for each, text in prompts.items() if each.id in self._typed and not text.strip()]:
            raise CuratorError(f"The prompt for paragraph {empty[0].number:,} is empty.")
        return {
            each.id: recipe.with_prompt(text, self.field.currentIndex()) for each, text in prompts.items()
        }
