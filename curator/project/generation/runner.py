"""Moving the jobs for one ComfyUI along. All state is on disk, so either program may stop at any moment."""

import json
from collections.abc import Callable, Sequence

from curator.images.comfy import read_graph
from curator.images.recipe import Recipe
from curator.project.draft import CURATOR
from curator.project.generation.comfyui import ComfyUI, Ending
from curator.project.generation.delivery import deliver, reopen, wanted
from curator.project.generation.errors import Refused, Unreachable
from curator.project.writer import Writer
from curator.storage.orders import Job, Orders, State

MOST_QUEUED = 8  # enough to keep it busy, while the user's own jobs do not wait behind hundreds
MOST_LOSSES = 3
NO_PICTURE = "ComfyUI ran the graph, but it made no picture. It needs a Save Image or Preview Image node."


class Runner:
    def __init__(self, writer: Writer, store: Orders, address: str) -> None:
        self._writer, self._store, self.server = writer, store, ComfyUI(address)

    def step(self, orders: Sequence[int], checkpoint: Callable[[], object]) -> bool:
        """Returns whether ComfyUI is busy with somebody else's job."""
        self._withdraw(orders)
        # The queue is read first: a job that leaves it is in the history from that moment.
        queue, sent = self.server.queue(), self._store.jobs(orders, State.SENT)
        queued = [job for job in sent if job.prompt_id in queue.running | queue.pending]
        lost = []
        for job in (each for each in sent if each not in queued):
            checkpoint()
            if ending := self.server.ending(job.prompt_id):
                self._collect(job, ending)
            else:
                lost.append(job)
        self._send_again(lost)
        for job in self._store.jobs(orders, State.WAITING, max(0, MOST_QUEUED - len(queued))):
            checkpoint()
            self._send(job)
        return bool(queue.running) and queue.running.isdisjoint(job.prompt_id for job in sent)

    def _recipe(self, job: Job) -> Recipe:
        return Recipe(read_graph(json.loads(self._store.graph(job.order))))

    def _send(self, job: Job) -> None:
        if not self._store.move(job, State.SENT):
            return
        try:
            accepted = self.server.send(self._recipe(job).with_seed(job.seed).document(), job.prompt_id)
        except Refused as error:
            self._store.move(job._replace(state=State.SENT), State.FAILED, error=str(error))
            self._store.refuse(job.order, str(error))
        else:
            self._store.note_accepted(job, *accepted)

    def _send_again(self, lost: list[Job]) -> None:
        """After ComfyUI has restarted. The first was running, and may be what brought it down."""
        for job in lost:
            losses = job.losses + (job is lost[0])
            if losses < MOST_LOSSES:
                self._store.move(job, State.WAITING, losses=losses)
            else:
                error = f"ComfyUI lost a job {losses} times. Its console may say why it keeps stopping."
                self._store.move(job, State.FAILED, error=error)
                self._store.refuse(job.order, error)

    def _collect(self, job: Job, ending: Ending) -> None:
        if ending.was_interrupted:
            self._store.move(job, State.CANCELLED)
            return
        # With part of the graph left out, a preview is of unfinished work.
        outputs = wanted(ending.outputs, self._recipe(job), previews=not job.error)
        try:
            if ending.error or not outputs:
                raise Refused(ending.error or job.error or NO_PICTURE)
            deliver(self._writer, self.server, job, outputs)
        except Refused as error:
            self._store.move(job, State.FAILED, error=str(error))
            return
        if not self._store.tally([job.order]).pictures:
            self._writer.submit(reopen(job.paragraph), CURATOR)
        self._store.move(job, State.DONE, pictures=len(outputs))

    def _withdraw(self, orders: Sequence[int]) -> None:
        """What was finished already is kept."""
        if not (jobs := self._store.jobs(orders, State.WITHDRAWN)):
            return
        error = ""
        try:
            self.server.withdraw([job.prompt_id for job in jobs])
            for job in jobs:
                if ending := self.server.ending(job.prompt_id):
                    self._collect(job, ending)
        except Unreachable:
            error = "ComfyUI could not be told to stop. If it is still running, clear its queue there."
        for job in jobs:
            self._store.move(job, State.CANCELLED, error=error)
