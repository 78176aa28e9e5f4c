"""The vision-language model on this machine."""

import threading
from collections.abc import Generator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from curator.book.locations import cache_folder
from curator.scoring import llama
from curator.scoring.jobs import Job, Result, ScorerSpec
from curator.scoring.messages import Load, Write
from curator.scoring.model_files import identity, locate
from curator.scoring.prompts import key_for
from curator.scoring.supervisor import Supervisor

_CAPACITY = 2  # one with the model, and one being decoded


class LocalScorer(Supervisor[Job, Result]):
    def __init__(self, spec: ScorerSpec, cancelled: threading.Event) -> None:
        files = locate(spec)
        llama.require()
        self.key = key_for(identity(spec), spec.method)
        load = Load(files, cache_folder().absolute() / "encoded", spec.method)
        super().__init__(load, files.title, _CAPACITY, cancelled, fallback=replace(load, may_use_gpu=False))

    def submit(self, job: Job) -> Future[Result]:
        return super().submit(replace(job, path=job.path.absolute()))

    def write(self, path: Path, prompt: str) -> Generator[str, None, None]:
        return self.stream(Write(path.absolute(), prompt))
