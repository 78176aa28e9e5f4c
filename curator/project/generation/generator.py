"""A book's generating: which graphs may run, ordering candidates, and seeing the orders through."""

import json
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from curator.book.errors import CuratorError, DamagedBook
from curator.book.log import explain
from curator.images.graph_review import fingerprint
from curator.images.recipe import SEED_RANGE, Recipe
from curator.project.draft import CURATOR, Draft, command
from curator.project.generation.errors import Unreachable
from curator.project.generation.status import GenerationStatus
from curator.project.settings import Bookmark
from curator.project.views.grid import GridOptions
from curator.project.writer import Writer
from curator.storage import library
from curator.storage.orders import Orders, store_file

if TYPE_CHECKING:
    from curator.project.generation.runner import Runner

Watch = Callable[[GenerationStatus], None]
DEFAULT_RUNS, MOST_RUNS = 4, 1000
POLL_SECONDS = 0.25
PATIENCE_SECONDS = 180.0  # for ComfyUI to restart, while a command waits


@command("")
def _mark_later_images_new(draft: Draft, paragraph: int) -> None:
    """Where no window has yet noted which images were seen."""
    left = draft.book.settings.left_at
    if not (left and left.newest_image):
        options = GridOptions()
        left = left or Bookmark(
            draft.book.by_id[paragraph].number, options.sort, options.fold, options.neighbours
        )
        draft.configure(left_at=replace(left, newest_image=library.newest_image(draft.db)))


class Generator:
    """Any thread may call it, and several programs may each have one for the same book."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._opening = writer, threading.Lock()
        self._opened: Orders | None = None
        self._runners: dict[str, Runner] = {}

    @property
    def _store(self) -> Orders:
        with self._opening:
            book = self._writer.book
            try:
                self._opened = self._opened or Orders(book.settings.book_id, book.db.path)
            except DamagedBook as error:
                raise CuratorError(
                    f"{store_file()} is damaged. Delete it: it holds only unfinished jobs and trusted graphs."
                ) from error
            return self._opened

    def close(self) -> None:
        """The jobs stay, for the next program that opens the book."""
        while self._runners:
            self._runners.popitem()[1].server.close()
        if self._opened:
            self._opened.close()

    def is_approved(self, recipe: Recipe) -> bool:
        return self._store.is_approved(fingerprint(recipe))

    def approve(self, *recipes: Recipe) -> None:
        """Only for graphs that the user has seen and agreed to."""
        self._store.approve(map(fingerprint, recipes))

    def reach(self, typed: str) -> str:
        """The address in full, once ComfyUI has answered there. Nothing of the user's is sent."""
        from curator.project.generation.comfyui import ComfyUI, checked_address

        with closing(ComfyUI(checked_address(typed))) as server:
            server.queue()
            return server.address

    def order(self, address: str, recipes: Mapping[int, Recipe], count: int) -> list[int]:
        """`count` runs of each paragraph's graph, by the paragraph's id. `step` sends them."""
        if reason := self._writer.book.db.cannot_save:
            raise CuratorError(f"The book cannot take new candidates: {reason}.")
        if not 1 <= count <= MOST_RUNS:
            raise CuratorError(f"The count must be from 1 to {MOST_RUNS:,}, not {count:,}.")
        graphs = [(paragraph, json.dumps(each.document())) for paragraph, each in recipes.items()]
        is_seeded = all(each.seeds for each in recipes.values())  # or every run would give the same picture
        if recipes:
            self._writer.submit(_mark_later_images_new(next(iter(recipes))), CURATOR)
        return self._store.add(address, graphs, count if is_seeded else 1, SEED_RANGE)

    def unfinished_like(self, address: str, paragraph: int, recipe: Recipe, count: int) -> int | None:
        graph = json.dumps(recipe.document())
        return self._store.unfinished_like(address, paragraph, graph, count if recipe.seeds else 1)

    def open_orders(self) -> list[int]:
        """Those that are unfinished, or whose end the user has not seen."""
        return self._store.open_orders() if store_file().exists() else []

    def with_earlier(self, orders: Sequence[int]) -> list[int]:
        """These, and the book's other unfinished orders for the same ComfyUI."""
        groups = self._store.by_address(self.open_orders()).values() if orders else ()
        return sorted(set(orders).union(*(each for each in groups if not set(orders).isdisjoint(each))))

    def cancel(self, orders: Sequence[int]) -> None:
        """The next step takes their jobs out of ComfyUI's queue."""
        self._store.cancel(orders)

    def retry(self, orders: Sequence[int]) -> None:
        self._store.retry(orders)

    def dismiss(self, orders: Sequence[int]) -> None:
        """Those that have ended are open no longer."""
        self._store.close_finished(orders)

    def step(
        self, orders: Sequence[int], checkpoint: Callable[[], object] = lambda: None
    ) -> GenerationStatus:
        """Collect what is finished, and send what is next, unless another program is doing so."""
        from filelock import FileLock, Timeout

        from curator.project.generation.runner import Runner

        store, trouble, is_behind = self._store, "", False
        turn = store_file().with_name(f"{self._writer.book.settings.book_id.encode().hex()[:32]}.lock")
        with suppress(Timeout), FileLock(turn, timeout=0):
            for address, its_orders in store.by_address(orders).items():
                try:
                    if address not in self._runners:
                        self._runners[address] = Runner(self._writer, store, address)
                    is_behind |= self._runners[address].step(its_orders, checkpoint)
                except (CuratorError, OSError) as error:  # ComfyUI is down, or the disk is full
                    trouble = explain(error)
        return GenerationStatus.of(store.tally(orders), trouble, is_behind)

    def wait(self, orders: Sequence[int], watch: Watch | None = None) -> GenerationStatus:
        last_well = time.monotonic()
        while (status := self.step(orders)).left:
            if watch:
                watch(status)
            if not status.trouble:
                last_well = time.monotonic()
            elif time.monotonic() - last_well >= PATIENCE_SECONDS:
                raise Unreachable(
                    f"{status.trouble} The jobs are kept: `curator generate BOOK` goes on with them."
                )
            time.sleep(POLL_SECONDS)
        return status
