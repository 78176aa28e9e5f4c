"""The index's side of the child process: a picture or a text on each core."""

import os
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from curator.book.errors import CuratorError
from curator.images.decode import UnreadableImage
from curator.scoring.device import Device
from curator.scoring.index.indexer import ImageJob, LoadIndex, TextJob
from curator.scoring.index.towers import Towers
from curator.scoring.jobs import ImageSetAside


def serve(load: LoadIndex, inbox: SimpleQueue[Any], send: Callable[[object], None]) -> None:
    threads_a_job, jobs_at_once = (load.threads, 1) if load.for_queries else (1, load.threads)
    towers = Towers(load.archive, threads=threads_a_job)
    send(Device("GPU" if not load.for_queries and towers.is_on_gpu else "CPU", ""))

    def answer(number: int, job: ImageJob | TextJob) -> None:
        try:
            if isinstance(job, ImageJob):
                send((number, towers.image_vector(job.path, job.region)))
            else:
                texts, opposites = (sum(map(towers.text_vector, each)) for each in (job.texts, job.opposites))
                send((number, texts - opposites))
        except CuratorError as error:
            send((number, ImageSetAside(str(error)) if isinstance(error, UnreadableImage) else error))
        except Exception:  # a pool would swallow it; the parent knows what to do about a death
            traceback.print_exc()
            os._exit(1)

    pool = ThreadPoolExecutor(jobs_at_once)
    while True:
        pool.submit(answer, *inbox.get())
