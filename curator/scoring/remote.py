"""Scoring through servers: each takes jobs from one queue, and puts back what it could not finish."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from PIL import Image

from curator.book.errors import Cancelled, CuratorError
from curator.images.decode import UnreadableImage, load_image
from curator.scoring import prompts
from curator.scoring.jobs import CLOSED, ImageSetAside, Job, Result, ScorerSpec
from curator.scoring.server import Refused, Server, Unavailable, data_url, short_name
from curator.scoring.trial import patiently, run_trial
from curator.scoring.web import LONGEST_WAIT_SECONDS
from curator.scoring.written import written_prompts, written_scores

PATIENCE_SECONDS = 45.0  # with every server down for this long, the scorer fails
_LATECOMERS_SECONDS = 10.0  # after one server is ready; the others can join later
_LEAST_WAIT, _MOST_WAIT = 0.5, 15.0
_T = TypeVar("_T")
_Asking = Callable[[Server, str, str], Awaitable[_T]]
_log = logging.getLogger(__name__)


@dataclass
class _Peer:
    server: Server
    slots: int = 2  # until it says
    greeted: bool = False
    passed_trial: bool = False
    not_before: float = 0  # as it asked
    patience: float = 0  # beyond the usual, while it says that it will be back
    down_since: float | None = None
    problem: str = ""
    hopeless: bool = False

    def seconds_down(self) -> float:
        return 0.0 if self.down_since is None else time.monotonic() - self.down_since


class RemoteScorer:
    def __init__(self, spec: ScorerSpec, cancelled: threading.Event) -> None:
        self._peers = [_Peer(Server(address)) for address in dict.fromkeys(spec.servers)]
        self._method = spec.method
        self.label = self._wanted = spec.model
        self._failure: str | None = None
        self._lock = threading.Lock()
        self._free: asyncio.Queue[_Peer] = asyncio.Queue()  # a peer is here once for each idle slot
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="scoring-servers", daemon=True)
        self._thread.start()
        try:
            opening = self._start(self._open())
            while wait([opening], 0.05).not_done:
                if cancelled.is_set():
                    raise Cancelled
            opening.result()
        except BaseException:
            self.close()
            raise
        self.key = prompts.key_for(f"server-{self.label}", spec.method)
        self.device = self._peers[0].server.name if len(self._peers) == 1 else f"{len(self._peers)} servers"
        self.capacity = sum(peer.slots for peer in self._peers)

    def submit(self, job: Job) -> Future[Result]:
        return self._start(self._score(job))

    def write(self, path: Path, prompt: str) -> Generator[str, None, None]:
        pieces: SimpleQueue[str | None] = SimpleQueue()
        writing = self._start(self._stream(path, prompt, pieces))
        writing.add_done_callback(lambda _: pieces.put(None))
        try:
            yield from iter(pieces.get, None)
            writing.result()
        except CancelledError as error:
            raise CuratorError(CLOSED) from error
        finally:
            writing.cancel()

    def hold(self, held: bool) -> None:
        """Servers work on their own cores."""

    def close(self) -> None:
        with self._lock:
            if self._failure != CLOSED:
                self._failure = CLOSED
                self._loop.call_soon_threadsafe(self._stopping.set)
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        # Leaving the runner cancels every task, and so every future.
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._stopping.wait()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        for peer in self._peers:
            await peer.server.close()

    def _start(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        with self._lock:
            if not self._failure:
                return asyncio.run_coroutine_threadsafe(work, self._loop)
        work.close()
        failed: Future[_T] = Future()
        failed.set_exception(CuratorError(self._failure))
        return failed

    async def _open(self) -> None:
        """A server that is down may join later. One that has another model is the user's mistake."""

        async def greet(peer: _Peer) -> str | None:
            try:
                name = await patiently(lambda: peer.server.greet(self._wanted))
                await self._try_out(peer)
            except Unavailable as error:
                self._note(peer, error)
                return None
            peer.greeted, peer.slots = True, await peer.server.slots()
            return name

        tasks = {asyncio.create_task(greet(peer)): peer for peer in self._peers}
        served: dict[str, str] = {}
        pending = set(tasks)
        while pending:
            timeout = _LATECOMERS_SECONDS if served else None
            done, pending = await asyncio.wait(pending, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
            served |= {name: tasks[task].server.name for task in done if (name := task.result())}
            if not done:
                break
        for task in pending:
            task.cancel()
            self._note(tasks[task], Unavailable(f"{tasks[task].server.name} is not ready."))
        if not served:
            raise CuratorError(self._problems())
        if len(served) > 1:
            models = "; ".join(f"{server} has {name}" for name, server in served.items())
            raise CuratorError(f"The servers must all run one model: {models}.")
        (self.label,) = served
        self._wanted = self._wanted or self.label
        for slot in range(max(peer.slots for peer in self._peers)):
            for peer in self._peers:
                if slot < peer.slots:
                    self._release(peer)

    async def _try_out(self, peer: _Peer) -> None:
        if not peer.passed_trial:
            await run_trial(peer.server, self._method)
            peer.passed_trial = True

    async def _score(self, job: Job) -> Result:
        if self._method == "written":
            return Result(
                written_scores(job, await self._answers(job.path, written_prompts(job), Server.written))
            )
        asked = [prompts.question_prompt(ask) for ask in job.asks]
        odds = await self._answers(job.path, asked, Server.log_odds)
        return Result(tuple(map(prompts.score_from_log_odds, odds)))

    async def _answers(self, path: Path, asked: list[str], ask: _Asking[_T]) -> list[_T]:
        """In turn and sorted, on one server while it lasts, so that its prompt cache reads each part once."""
        image = await _encoded(path) if asked else ""
        answers: dict[str, _T] = {}
        while unanswered := sorted(set(asked) - set(answers)):
            peer = await self._free.get()
            try:
                if self._all_lost():
                    raise _AllLost(self._problems())
                if time.monotonic() < peer.not_before:  # another of its slots was told so meanwhile
                    continue
                # A server that was down may have come back with another model.
                if not peer.greeted:
                    await peer.server.greet(self._wanted)
                    await self._try_out(peer)
                    peer.greeted = True
                for prompt in unanswered:
                    answers[prompt] = await _insisting(ask, peer.server, image, prompt)
                    peer.down_since, peer.hopeless = None, False
            except (ImageSetAside, _AllLost):
                raise
            except CuratorError as error:
                self._note(peer, error)
            finally:
                self._release(peer)
        return [answers[prompt] for prompt in asked]

    async def _stream(self, path: Path, prompt: str, pieces: SimpleQueue[str | None]) -> None:
        image, begun = await _encoded(path), False
        for peer in sorted(self._peers, key=_Peer.seconds_down):
            try:
                await peer.server.greet(self._wanted)
                async for text in peer.server.write(image, prompt):
                    begun = True
                    pieces.put(text)
                return
            except CuratorError as error:
                if begun:
                    raise
                peer.problem = str(error)
        raise CuratorError(self._problems())

    def _note(self, peer: _Peer, error: CuratorError) -> None:
        if peer.down_since is None:
            peer.down_since = time.monotonic()
            _log.warning("%s", error)
        peer.greeted, peer.problem = False, str(error)
        peer.hopeless = not isinstance(error, Unavailable | Refused)
        asked = error.wait if isinstance(error, Unavailable) else 0
        peer.not_before = max(peer.not_before, time.monotonic() + asked)
        peer.patience = LONGEST_WAIT_SECONDS if asked else 0

    def _release(self, peer: _Peer) -> None:
        """Waiting as long as the server has been down doubles the wait at each try."""
        backing_off = 0 if peer.down_since is None else min(max(peer.seconds_down(), _LEAST_WAIT), _MOST_WAIT)
        seconds = max(backing_off, peer.not_before - time.monotonic())
        if seconds <= 0 or self._all_lost():
            self._free.put_nowait(peer)
        else:
            self._loop.call_later(seconds, self._free.put_nowait, peer)

    def _all_lost(self) -> bool:
        return all(
            peer.hopeless or peer.seconds_down() > PATIENCE_SECONDS + peer.patience for peer in self._peers
        )

    def _problems(self) -> str:
        return " ".join(peer.problem for peer in self._peers)


class _AllLost(CuratorError):
    """No server is left to wait for."""


def served_models(addresses: Sequence[str]) -> list[str]:
    """The models that all these servers have, as the first spells them."""

    async def ask(address: str) -> list[str]:
        server = Server(address)
        try:
            return await server.models()
        finally:
            await server.close()

    first, *others = (asyncio.run(ask(address)) for address in addresses)
    return [name for name in first if all(short_name(name) in map(short_name, each) for each in others)]


async def _insisting(ask: _Asking[_T], server: Server, image: str, prompt: str) -> _T:
    """A refusal is the image's fault only if it is repeated, and a plain image gets an answer."""
    for _ in range(2):
        with suppress(Refused):
            return await ask(server, image, prompt)
    await ask(server, data_url(Image.new("RGB", (64, 64), "grey")), prompt)
    try:
        return await ask(server, image, prompt)
    except Refused as error:
        raise ImageSetAside(str(error)) from error


async def _encoded(path: Path) -> str:
    try:
        return await asyncio.to_thread(lambda: data_url(load_image(path, prompts.IMAGE_SIDE)))
    except UnreadableImage as error:
        raise ImageSetAside(str(error)) from error
