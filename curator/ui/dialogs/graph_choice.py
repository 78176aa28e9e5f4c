"""Choosing the graph to run: a picture's, or a workflow file's."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.images.graph_file import read_recipe
from curator.images.recipe import Recipe
from curator.project import Snapshot, favourites, recipe_of
from curator.ui.dialogs.base import Dialog
from curator.ui.dialogs.files import ask_for_file, patterns
from curator.ui.preferences import preference, set_preference
from curator.ui.widgets import button, choice_box, row

MOST_FAVOURITES = 12
WORKFLOWS = patterns("ComfyUI workflows and pictures", (".json", ".png", ".webp"))
Source = tuple[str, Callable[[], Recipe]]  # its name in the list, and how to read it


def _workflow(path: Path) -> Source:
    return f"Workflow file: {path.name}", partial(read_recipe, path)


class GraphChoice(QWidget):
    changed = Signal()

    def __init__(self, dialog: Dialog, book: Snapshot) -> None:
        super().__init__()
        self._dialog, self._book = dialog, book
        self.recipes: list[Recipe] = []
        self.of_example: Recipe | None = None  # of the picture to make more like
        self.box = choice_box("Graph")
        self.box.setPlaceholderText("Choose a workflow file")
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.box.currentIndexChanged.connect(self.changed)
        layout = row(self.box, button("Workflow file…", self._browse))
        layout.setStretch(0, 1)
        self.setLayout(layout)

    @property
    def recipe(self) -> Recipe | None:
        return self.recipes[self.box.currentIndex()] if self.box.currentIndex() >= 0 else None

    def offer_picture(self, picture: Candidate) -> None:
        def add(recipe: Recipe) -> None:
            self.of_example = recipe
            whose = "This picture" if recipe.name == picture.path.name else "As before it was retouched"
            self._add([(f"{whose}: {recipe.name}", recipe)])

        self._dialog.scheduler.run(partial(recipe_of, self._book, picture), add, lane="graphs")

    def offer_usual(self, number: int, selected: Candidate | None) -> None:
        """The workflow file that was used last, the nearest picks, and the selected picture."""
        book, last = self._book, preference("comfyui_workflow", "")

        def read() -> list[tuple[str, Recipe]]:
            sources, found = [_workflow(Path(last))] if last else [], []
            for each in favourites(book, number, MOST_FAVOURITES):
                name = f"The pick of paragraph {book.by_id[each.paragraph].number:,}: {each.path.name}"
                sources.append((name, partial(recipe_of, book, each)))
            if selected:
                sources.append(
                    (f"The selected picture: {selected.path.name}", partial(recipe_of, book, selected))
                )
            for name, reader in sources:
                with suppress(CuratorError, OSError):  # one without a graph is just not offered
                    found.append((name, reader()))
            return found

        self._dialog.scheduler.run(read, self._add, lane="graphs")

    def _browse(self) -> None:
        start = Path(preference("comfyui_workflow", "") or self._book.db.home)
        if path := ask_for_file(self, "Choose a ComfyUI workflow", start, WORKFLOWS):
            self.offer_file(path)

    def offer_file(self, path: Path) -> None:
        name, read = _workflow(path)

        def add(recipe: Recipe) -> None:
            set_preference("comfyui_workflow", str(path))
            self._add([(name, recipe)])

        self._dialog.scheduler.run(read, add, lane="graphs")

    def _add(self, found: list[tuple[str, Recipe]]) -> None:
        """The first of them becomes the choice."""
        first = len(self.recipes)
        self.recipes += [recipe for _, recipe in found]
        self.box.addItems([name for name, _ in found])
        self.box.setCurrentIndex(first if found else self.box.currentIndex())
