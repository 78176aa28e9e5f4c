"""The index's speed and memory.

python -m tests.benchmarks.indexing DATA_FOLDER [tower] [command] [memory]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from curator.book.locations import models_folder
from curator.project import Project
from curator.scoring.catalog import DEFAULT_MODEL, INDEX
from curator.scoring.download import install_model
from curator.scoring.index.towers import Towers, patches_of
from tests.benchmarks import large_book


def tower(data, _):
    folders = ("appeal", "alice", "plates/potter", "plates/storybooks")
    pictures = [
        patches_of(path) for each in folders for path in sorted((data / each / "images").iterdir())[-8:]
    ]
    towers = [Towers(install_model(INDEX.name)[0], quantized=quantized) for quantized in (False, True)]
    seconds, vectors = np.zeros((len(pictures), 2)), np.zeros((len(pictures), 2, 768))
    for row, picture in enumerate(pictures):
        for column, each in enumerate(towers):
            start = time.perf_counter()
            vectors[row, column] = each.run_image_tower(picture)
            seconds[row, column] = time.perf_counter() - start
    (exact, quick), cosines = np.median(seconds, axis=0), vectors.prod(axis=1).sum(axis=1)
    print(f"Image tower, one thread: {quick:.3f} s against {exact:.3f} s, {exact / quick:.2f}x (target 2x)")
    print(f"Cosine to float32: mean {cosines.mean():.4f} (target 0.99), least {cosines.min():.4f}")


def _book(folder, images):
    """The large book's story, with 24 of these images to a paragraph."""
    for index, path in enumerate(images):
        (folder / "images" / str(index // 24 + 1)).mkdir(parents=True, exist_ok=True)
        os.link(path, folder / "images" / str(index // 24 + 1) / path.name)
    with Project.create(
        folder / "b.curator", large_book.material(5000) / "story.md", folder / "images"
    ) as project:
        project.import_images()
    return project.path


def command(_, scratch):
    """Whole processes, with loading and the story's text."""
    install_model(DEFAULT_MODEL)
    jpegs = sorted((large_book.material(5000) / "images" / f"{large_book.CROWDED:04}").glob("*.jpg"))

    def seconds(book, *options):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "curator", "score", book, *options], check=True, capture_output=True
        )
        return time.perf_counter() - start

    quick, small = (
        seconds(_book(scratch / "many", jpegs[:480]), "--quick") / 480,
        _book(scratch / "few", jpegs[:16]),
    )
    seconds(small, "--quick")
    slow = seconds(small) / 16
    print(f"score --quick: {quick:.3f} s an image; SmolVLM: {slow:.2f} s; {slow / quick:.1f}x (target 20x)")


def memory(_, scratch, count=10_000):
    pool = sorted(large_book.material(50_000).glob("images/*/*"))[:count]
    marks, this = [count // 20, count // 4, count // 2, count - 50], psutil.Process()

    def watch(status):
        if marks and status.done >= marks[0]:
            sizes = [each.memory_info().rss // 10**6 for each in (this, *this.children())]
            print(f"After {marks.pop(0):,} images: parent and child hold {sizes} MB", flush=True)

    with Project.open(_book(scratch / "memory", pool)) as project:
        project.index(watch)


if __name__ == "__main__":
    os.environ["CURATOR_MODELS"] = str(models_folder())
    install_model(INDEX.name)
    with tempfile.TemporaryDirectory() as os.environ["CURATOR_HOME"]:
        for part in sys.argv[2:] or ("tower", "command", "memory"):
            globals()[part](Path(sys.argv[1]), Path(os.environ["CURATOR_HOME"]))
