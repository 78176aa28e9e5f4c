"""Generating from a command or a program, which names what it wants and waits for it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from curator.book.errors import CuratorError, Unconfirmed
from curator.book.story import Status
from curator.book.wording import opening
from curator.images.graph_file import read_recipe
from curator.images.graph_review import listing, unfamiliar_nodes, verdict
from curator.images.recipe import Recipe
from curator.project.generation.generator import Generator, Watch
from curator.project.generation.sources import picture_named, recipe_of, suggested_prompt, usual_prompt
from curator.project.generation.status import GenerationStatus
from curator.project.ingest.scan import Scanner
from curator.project.jobs.indexing import IndexingService
from curator.project.snapshot import Snapshot
from curator.project.writer import Writer
from curator.storage import vectors

_SMALL_BACKLOG = 50
NO_SEED = "This graph has no seed, so it runs once: more runs would give the same picture."


@dataclass(frozen=True)
class Request:
    source: Recipe
    recipes: dict[int, Recipe]  # by paragraph id, each with its prompt

    @classmethod
    def of(
        cls,
        book: Snapshot,
        number: int | None,
        like: str | None,
        workflow: str | PathLike[str] | None,
        prompt: str | None,
    ) -> "Request":
        """With no number, it is for each paragraph that is marked as needing new candidates."""
        marked = (each for each in book.paragraphs if each.status is Status.NEEDS_CANDIDATES)
        if not (wanted := list(marked) if number is None else [book.numbered(number)]):
            raise CuratorError("No paragraph is marked as needing new candidates.")
        if prompt is not None and not prompt.strip():
            raise CuratorError("The prompt is empty. Leave it out to keep the graph's own.")
        if like is not None and workflow is None:
            source = recipe_of(book, picture_named(book, like, wanted[0].id))
        elif like is None and workflow is not None:
            source = read_recipe(Path(workflow))
        else:
            raise CuratorError("Name either an image of the book's to make more like, or a workflow file.")
        recipes = {}
        is_blank = workflow and source.fields and not source.fields[0].text.strip()
        for each in wanted:
            text = prompt
            if text is None and (number is None or is_blank):
                text = suggested_prompt(usual_prompt(book, each.id), each.text, source)
            recipes[each.id] = source if text is None else source.with_prompt(text)
        return cls(source, recipes)

    @property
    def review(self) -> str:
        first = next(iter(self.recipes.values()))
        heading = f"The graph in {self.source.name} will run this, with new seeds:"
        return "\n".join([heading, listing(first), verdict(first)])

    def notices(self) -> list[str]:
        said, fields = [] if self.source.seeds else [NO_SEED], self.source.fields
        if fields[1:] and any(each is not self.source for each in self.recipes.values()):
            kept = ", ".join(f"“{opening(each.text, 50)}”" for each in fields[1:])
            said.append(f"The prompt replaces the text of {fields[0].label}. These texts stay: {kept}.")
        return said

    def place(self, generator: Generator, comfyui: str, count: int, *, confirmed: bool) -> list[int]:
        """Returns the orders. One that an earlier try left unfinished is not placed a second time."""
        address, unfamiliar = generator.reach(comfyui), unfamiliar_nodes(self.source)
        if confirmed or generator.is_approved(self.source):
            generator.approve(self.source, *self.recipes.values())
        elif unfamiliar and self.source.is_from_picture:
            raise Unconfirmed(
                f"The graph in {self.source.name} would run nodes that Curator does not know: "
                f"{', '.join(map(repr, unfamiliar))}. Do you trust it?"
            )
        earlier = {
            each: generator.unfinished_like(address, each, r, count) for each, r in self.recipes.items()
        }
        fresh = {each: recipe for each, recipe in self.recipes.items() if not earlier[each]}
        return [*filter(None, earlier.values()), *generator.order(address, fresh, count)]


def see_through(
    generator: Generator, scanner: Scanner, orders: Sequence[int], watch: Watch | None
) -> GenerationStatus:
    """Wait, and bring the pictures into the book. Ctrl+C cancels what is left of these orders."""
    awaited = generator.with_earlier(orders)
    try:
        status = generator.wait(awaited, watch)
    except KeyboardInterrupt:
        generator.cancel(orders)
        generator.wait(orders)
        raise
    finally:
        generator.dismiss(awaited)
        scanner.scan()
    _index_if_quick(scanner.writer, status.pictures)
    return status


def _index_if_quick(writer: Writer, new_pictures: int) -> None:
    """A large backlog, and any trouble with the model, is for `curator score` or the window."""
    backlog = sum(vectors.read_backlog(writer.book.db).values())
    if writer.book.is_indexed and new_pictures and backlog <= new_pictures + _SMALL_BACKLOG:
        with suppress(CuratorError):
            IndexingService(writer).complete(None)
