"""A ballot of 50 paragraphs of 6: its size, its time against decoding the pictures, and an answer's import.

python -m tests.benchmarks.ballot [DATA_FOLDER] [PARAGRAPHS]

The 1024-pixel images are mosaics of four from the folder (by default the demo's), and then pure noise.
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from curator.book.locations import RESOURCES
from curator.images.decode import load_image
from curator.images.scan import list_images
from curator.project import Project
from tests.support.answers import Page
from tests.support.books import write_story
from tests.support.stories import prose

EACH, SIDE = 6, 1024


def mosaics(source):
    parts = [ImageOps.fit(load_image(source / file.name), (SIDE // 2,) * 2) for file in list_images(source)]
    choose = random.Random(0).choice
    while True:
        mosaic = Image.new("RGB", (SIDE, SIDE))
        for corner in ((0, 0), (SIDE // 2, 0), (0, SIDE // 2), (SIDE // 2, SIDE // 2)):
            mosaic.paste(choose(parts), corner)
        yield mosaic


def noise():
    chance = np.random.default_rng(0)
    while True:
        yield Image.fromarray(chance.integers(0, 256, (SIDE, SIDE, 3), np.uint8))


def timed(work):
    """The result, with seconds on the clock and of CPU."""
    start, cpu = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - start, time.process_time() - cpu


def measure(name, pictures, paragraphs, folder):
    paths = [folder / f"images/{n + 1}/{letter}.jpg" for n in range(paragraphs) for letter in "abcdef"[:EACH]]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        next(pictures).save(path, quality=92)
    story = write_story(folder / "story.md", prose(paragraphs))
    with Project.create(folder / "book.curator", story, folder / "images") as project:
        project.import_images()
        decoding = timed(lambda: [load_image(path).size for path in paths])[2]
        (notice, *_), clock, cpu = timed(lambda: project.write_ballot(folder / "ballot.html"))
        print(f"{name}: {notice.rpartition(': ')[2]}")
        print(f"  written in {clock:.1f} s, {cpu:.1f} s of CPU: {cpu / decoding:.1f}x decoding the pictures")
        page = Page(project)
        print(
            f"  the first paragraph's pictures are {next(iter(page.pictures(1).values())).width} pixels wide"
        )
        answer = page.answer("A friend", {each: page.names(each)[:3] for each in page.shown})
        _, clock, cpu = timed(lambda: project.import_answer(answer))
        print(f"  an answer of {len(answer):,} characters imports in {clock:.2f} s, {cpu:.2f} s of CPU")


def main():
    source = Path(sys.argv[1]) / "appeal" / "images" if len(sys.argv) > 1 else RESOURCES / "demo" / "images"
    paragraphs = int(sys.argv[2]) if len(sys.argv) > 2 else 50
    for name, pictures in (("pictures", mosaics(source)), ("noise", noise())):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["CURATOR_HOME"] = scratch
            measure(name, pictures, paragraphs, Path(scratch))


if __name__ == "__main__":
    main()
