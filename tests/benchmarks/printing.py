"""Time the PDF and its preview: python -m tests.benchmarks.printing [FOLDER_OF_PICTURES]

The winners are PNGs, made from the folder's pictures (or else the demo's) with grain, so that they are as
large and as slow to decode as a generator's. The 200 are distinct files of ten pictures.
"""

import multiprocessing
import os
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from curator.book.locations import RESOURCES
from curator.book.printing import Placement
from curator.formats.export import Illustration, export_book
from curator.project import Project, commands
from tests.support.books import candidate
from tests.support.stories import prose, story_of

CHAPTERS, PARAGRAPHS, WINNERS = 10, 152, 200  # 300 pages


def make_pictures(source, folder, side):
    """An upscaler enlarges the grain with the picture, and adds a little of its own."""
    folder.mkdir()
    chance = np.random.default_rng(0)

    def grainy(image, strength):
        grain = chance.integers(0, strength, (image.height, image.width, 3), np.uint8)
        return Image.fromarray(np.minimum(image, 255 - strength) + grain)

    files = sorted(each for each in source.rglob("*.*") if each.suffix in (".jpg", ".png", ".webp"))
    for index, file in enumerate(files[:: len(files) // 10][:10]):
        image = grainy(Image.open(file).convert("RGB").resize((1024, 1024)), 6)
        image = image if side == 1024 else grainy(image.resize((side, side)), 2)
        image.save(folder / f"{index}.png", compress_level=4)
    return sorted(folder.iterdir())


def linked(pictures, folder, count):
    for index in range(count):
        (folder / f"link-{index}.png").hardlink_to(pictures[index % len(pictures)])
    return [folder / f"link-{index}.png" for index in range(count)]


def export_measured(pictures, side, scale):
    """Runs in a process of its own."""
    story = story_of(*[PARAGRAPHS] * CHAPTERS * scale)
    with tempfile.TemporaryDirectory(dir=pictures[0].parent) as scratch:
        files, out = linked(pictures, Path(scratch), WINNERS * scale), Path(scratch, "book.pdf")
        step = len(story.paragraphs) / len(files)
        winners = [Illustration(1 + int(step * i), file, size=(side, side)) for i, file in enumerate(files)]
        notices, told = [], [time.perf_counter()]

        def export():
            notices.extend(
                export_book(story, winners, out, progress=lambda *_: told.append(time.perf_counter()))
            )

        worker, peak, cpu = threading.Thread(target=export), 0, time.process_time()
        worker.start()
        while worker.is_alive():
            peak = max(peak, psutil.Process().memory_info().rss)
            worker.join(0.02)
        cpu, start = time.process_time() - cpu, time.perf_counter()
        export_book(story, winners, out, replace=True)
        again = time.perf_counter() - start
        pages = next(each for each in notices if " pages " in each).partition(" of")[0]
        return (
            f"{pages}, {len(files):,} winners of {side} px ({pictures[0].stat().st_size / 1e6:.1f} MB): "
            f"{start - told[0]:.1f} s ({cpu:.1f} s of CPU), "
            f"{peak / 1e6:.0f} MB of memory, a file of {out.stat().st_size / 1e6:.0f} MB; "
            f"at most {max(np.diff(told)):.1f} s between chances to cancel; again, {again:.1f} s"
        )


def preview(pictures, folder):
    """The second of three chapters of 100 pages each, in the real window."""
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from curator.ui.app import prepare
    from curator.ui.dialogs.preview.window import Preview
    from tests.support.desk import Desk

    chapters = (f"# Chapter {n}\n\n" + "\n\n".join(prose(920, seed=n)) for n in (1, 2, 3))
    (folder / "story.md").write_text("\n\n".join(chapters))
    numbers = range(20, 2760, 68)
    for index, number in enumerate(numbers):
        (folder / "images" / str(number)).mkdir(parents=True)
        Image.open(pictures[index % 10]).rotate(index).save(
            folder / f"images/{number}/a.png", compress_level=1
        )
    with Project.create(folder / "book.curator", folder / "story.md", folder / "images") as project:
        project.import_images()
        for number in numbers:
            project.pick(number, "a.png")
        image = candidate(project, numbers[20], f"{numbers[20]}/a.png")

    def wait_until(condition):
        while not condition():
            application.processEvents()
            time.sleep(0.001)

    prepare(application := QApplication([]))
    desk = Desk(wait_until).open(project.path)
    desk.session.go_to(numbers[20])
    ticks, clock = [], QTimer(interval=5)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()

    def shown():
        return next((each.spread.proof for each in desk.window.findChildren(Preview)), None)

    for title, act in {
        "open": desk.workspace.printing.preview,
        "a picture's placement": lambda: desk.session.act(
            commands.set_placement(image, Placement.FULL_BLEED)
        ),
        "a caption": lambda: desk.session.act(commands.set_caption(image, "The gate")),
        "a pick cleared": lambda: desk.session.act(commands.toggle_pick(image.paragraph, image.image, ())),
        "the trim size": lambda: desk.session.act(commands.set_printing(trim="5.5x8.5")),
    }.items():
        before, ticks[:] = shown(), [start := time.perf_counter()]
        act()
        wait_until(lambda before=before: shown() is not before)
        seconds = time.perf_counter() - start
        wait_until(lambda: desk.settle().dialog(Preview).idle)
        print(
            f"preview of {shown().page_count} pages, {title}: {seconds:.2f} s (target 1 s); "
            f"the window's longest pause {1000 * max(np.diff(ticks)):.0f} ms"
        )
    desk.close()


def main():
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else RESOURCES / "demo" / "images"
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        os.environ["CURATOR_HOME"] = scratch
        pictures = {
            side: make_pictures(source, Path(scratch, str(side)), side) for side in (1024, 2048, 4096)
        }
        print("Targets: 300 pages with 200 winners in 10 s, and bounded memory at ten times that.")
        for side, scale in ((1024, 1), (2048, 1), (4096, 1), (1024, 10)):
            print(pool.submit(export_measured, pictures[side], side, scale).result(), flush=True)
        preview(pictures[1024], Path(scratch))


if __name__ == "__main__":
    main()
