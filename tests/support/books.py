"""Small books on disk, a scorer that needs no model, and the commands run in this process."""

import csv
import io
import json
import os
import queue
import shutil
import sys
import tempfile
import time
import zlib
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from curator.cli.app import run
from curator.project import LibraryOptions, Project, arrange_library, commands
from curator.project.jobs import scoring
from curator.project.taste.ranked import roster_of
from curator.scoring.jobs import Result
from tests.support.stories import prose

TEXTS = prose(6)
PATIENCE_SECONDS = 60
_NOBODY = 65534


def picture(path, seed, size=(96, 72), **options):
    """A picture of soft blots that is unlike any other seed's, dated as if saved a while ago."""
    blots = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blots).resize(size, Image.Resampling.BICUBIC).save(path, **options)
    os.utime(path, (time.time() - 60,) * 2)
    return path


def write_story(path, texts=TEXTS):
    """Two chapters; the second starts at paragraph 4."""
    path.write_text("\n\n".join(["# One", *texts[:3], "# Two", *texts[3:]]), "utf-8")
    return path


def material(folder, names=None):
    """A story and its images: by default a.png, b.png and c.png in a folder for each of paragraphs 1 to 4."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    default = [f"{number}/{letter}.png" for number in range(1, 5) for letter in "abc"]
    for name in default if names is None else names:
        picture(folder / "images" / name, zlib.crc32(name.encode()))
    return write_story(folder / "story.md"), folder / "images"


def new_book(folder, names=None, name="book.curator", **options):
    project = Project.create(folder / name, *material(folder, names), **options)
    project.import_images()
    return project


def swap_in(path, content):
    """As a sync program does: write a new file, and give it the name."""
    if sys.platform == "win32":  # which lets nobody rename over an open file
        path.write_bytes(content)
        return
    path.with_name(".sync").write_bytes(content)
    path.with_name(".sync").replace(path)


def table(path, *lines):
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def scores_table(project, path):
    """Action rises from a.png to c.png, and Mood falls by less."""
    rows = sorted((row["paragraph"], row["filename"]) for row in project.rank())
    lines = (f"{number},{name},{2 + 3 * (i % 3)},{7.5 - i % 3}" for i, (number, name) in enumerate(rows))
    return table(path, "paragraph,filename,Action,Mood", *lines)


def placement(project):
    found = {}
    for row in project.rank():
        found.setdefault(row["paragraph"], set()).add(row["filename"])
    return found


def tray(project):
    """The unassigned images by name, oldest first."""
    options = LibraryOptions(show="unassigned")
    tiles = arrange_library(project.refresh(), "", options, frozenset(), None, encoder=project.encoder).tiles
    return {tile.candidate.filename: tile.candidate for tile in reversed(tiles)}


def picks(project):
    return sorted((row["paragraph"], row["filename"]) for row in project.rank() if row["picked"])


def figures(project):
    return project.rank(), project.weights()


def candidate(project, number, filename):
    found = roster_of(book := project.refresh(), book.numbered(number).id).candidates
    return next(each for each in found if each.filename == filename)


def ids(project, number, letters="abc"):
    """The paragraph's id, then those of its images with these names."""
    found = [candidate(project, number, f"{number}/{letter}.png") for letter in letters]
    return found[0].paragraph, *(each.image for each in found)


def vote_in_every_way(project):
    paragraph, a, b, c = ids(project, 2)
    return [
        lambda: project.pick(1, "a.png"),
        lambda: project.submit(commands.duel(paragraph, b, a)),
        lambda: project.submit(commands.duel(paragraph, a, c)),
        lambda: project.submit(commands.rank(paragraph, [c, a], [a, b, c])),
        lambda: project.submit(commands.rank(paragraph, [b], [a, b, c], project.book.categories[0])),
        lambda: project.submit(commands.toggle_rejects({paragraph: [c]}, [a, b, c])),
        lambda: project.pick(1, "b.png", "c.png"),
    ]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def csv(self):
        assert self.code == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out)))


def curator(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = run([str(argument) for argument in arguments])
    return Outcome(code, out.buffer.getvalue().decode(), err.getvalue())


@contextmanager
def unprivileged_folder():
    """A scratch folder in which permissions hold, also where the tests run as root."""
    is_root = hasattr(os, "getuid") and os.getuid() == 0
    folder = Path(tempfile.mkdtemp())

    @contextmanager
    def as_its_owner():
        if is_root:
            for path in [folder, *folder.rglob("*")]:
                os.chown(path, _NOBODY, -1)
            os.setreuid(_NOBODY, 0)  # the real user first, so that the saved one stays root
            os.seteuid(_NOBODY)
        try:
            yield
        finally:
            if is_root:
                os.seteuid(0)
                os.setreuid(0, 0)

    try:
        yield folder, as_its_owner
    finally:
        folder.chmod(0o700)
        shutil.rmtree(folder, ignore_errors=sys.platform == "win32")  # which keeps read-only files


class FakeScorer:
    """Scores are a hash of the image and the ask. With `held`, each job waits in `pending` for the test."""

    key, label, device, capacity = "fake", "Fake", "nothing", 1

    def __init__(self, monkeypatch):
        self.jobs, self.pending = [], queue.SimpleQueue()
        self.held, self.opened, self.closed = False, 0, 0
        self.fault = lambda job: None
        monkeypatch.setattr(scoring, "open_scorer", self._open)
        monkeypatch.setattr(scoring, "scorer_key", lambda spec: self.key)

    def _open(self, spec, cancelled):
        self.opened += 1
        return self

    def submit(self, job):
        self.jobs.append(job)
        future = Future()
        scores = tuple(1 + zlib.crc32(repr((job.image, ask)).encode()) % 900 / 100 for ask in job.asks)

        def finish():
            if error := self.fault(job):
                future.set_exception(error)
            else:
                future.set_result(Result(scores))

        self.pending.put(finish) if self.held else finish()
        return future

    def next_pending(self):
        return self.pending.get(timeout=PATIENCE_SECONDS)

    def close(self):
        self.closed += 1
