"""The real window on large books, with the built-in models at work meanwhile.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.window [SIZE [PART ...]]
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `curator` command does

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from curator.book.locations import models_folder
from curator.project import Phase
from curator.scoring.catalog import DEFAULT_MODEL, INDEX
from curator.scoring.download import install_model
from curator.ui.app import prepare
from curator.ui.dialogs.new_book import NewBookDialog
from curator.ui.grid.canvas import TileCanvas
from tests.benchmarks import large_book
from tests.support.desk import Desk

SCREEN = (1920, 1080)
THINKING_SECONDS = 0.7  # between one action and the next
BROWSED = 10_000
after_paint = []


def watch_painting():
    paint = TileCanvas.paintEvent

    def paint_and_tell(self, event):
        paint(self, event)
        for callback in after_paint:
            callback()

    TileCanvas.paintEvent = paint_and_tell


def pause(seconds):
    loop = QEventLoop()
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer, singleShot=True)
    timer.timeout.connect(loop.quit)
    timer.start(int(seconds * 1000))
    loop.exec()


def wait_until(condition, seconds=40):
    end = time.perf_counter() + seconds
    while not condition():
        assert time.perf_counter() < end, "timed out"
        pause(0.01)


def time_to_paint(action, *conditions):
    """For each condition, milliseconds from the action to the end of the first paint at which it holds."""
    times = {}

    def note():
        for condition in conditions:
            if condition not in times and condition():
                times[condition] = (time.perf_counter() - start) * 1000

    after_paint.append(note)
    start = time.perf_counter()
    action()
    wait_until(lambda: len(times) == len(conditions))
    after_paint.remove(note)
    return [times[condition] for condition in conditions]


@contextmanager
def longest_stall(name):
    beats, timer = [time.perf_counter()], QTimer()
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start(4)
    yield
    timer.stop()
    report(f"longest stall, {name}", np.diff(beats).max() * 1000, 50)


def report(name, figure, target, unit="ms"):
    print(f"  {name:<62}{figure:8.{2 if unit == 's' else 0}f} {unit:<3} target {target}", flush=True)


def launch(book):
    def once():
        start = time.perf_counter()
        command = [sys.executable, "-m", "tests.benchmarks.first_grid", str(book)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout.readline() == "painted\n"
            return time.perf_counter() - start

    report("launch to first grid, median of 5", statistics.median(once() for _ in range(5)), 1.5, "s")


def click_once(desk, index):
    wait_until(lambda: not desk.grid.just_moved(desk.grid.tiles[index]))  # or the click would be ignored
    grid, taste, key = desk.grid, desk.session.taste, desk.grid.tiles[index].key
    times = time_to_paint(
        lambda: desk.click(index, settle=False),
        lambda: key in grid.marks.winners,
        lambda: desk.session.taste is not taste and grid.tiles[0].key == key,
    )
    pause(THINKING_SECONDS)
    return times


def clicks(desk):
    grid, ordinary, turns = desk.grid, [], []
    for number in range(2, large_book.VISITED + 1):
        ordinary += [click_once(desk, index) for index in (3, 6, 2)]
        title = f"Paragraph {number}"
        turns += time_to_paint(
            lambda: desk.press("PgDown", settle=False),
            lambda title=title: desk.image_pane.bar.title.text() == title and grid.has_all_pictures(),
        )
        pause(THINKING_SECONDS)
    desk.press("PgDown")
    pause(2)
    crowded = [click_once(desk, 1 + turn % 7) for turn in range(57)]
    for name, times in (("24 candidates", ordinary), ("2,000 candidates", crowded)):
        marked, ordered = np.percentile(times, 95, axis=0)
        report(f"click to mark painted, {name}, 95th percentile", marked, 16)
        report(f"click to new weights and order, {name}, 95th pct", ordered, 50)
    report("next paragraph with its thumbnails, 95th percentile", np.percentile(turns, 95), 50)


def scroll(desk):
    desk.session.go_to(large_book.CROWDED)
    bar = desk.settle().grid.verticalScrollBar()
    with longest_stall("scrolling 2,000 candidates"):
        for _ in range(600):
            bar.setValue(bar.value() + 90)
            pause(0.016)


def browse(desk):
    grid, seen, number = desk.grid, 0, 0
    bar = grid.verticalScrollBar()
    with longest_stall("browsing"):
        while seen < BROWSED and number < len(desk.session.book.paragraphs):
            number += 1
            desk.session.go_to(number)
            wait_until(lambda: desk.image_pane.is_current and grid.has_all_pictures())
            while bar.value() < bar.maximum():
                bar.setValue(bar.value() + bar.pageStep())
                wait_until(grid.has_all_pictures)
            seen += len(grid.tiles)
    report(f"memory after browsing {seen:,} images", psutil.Process().memory_info().rss / 1e6, 500, "MB")


def start_new_book(desk, folder, story):
    for old in folder.glob("new.curator*"):
        old.unlink()
    desk.window.close_book()
    pause(0.5)
    desk.window.new_book()
    dialog = desk.dialog(NewBookDialog)
    dialog.target.set_path(folder / "new.curator")
    dialog.story.set_path(story)
    return dialog


def first_order(desk, size):
    source, folder = large_book.material(size), Path(os.environ["CURATOR_HOME"])
    (folder / "images/1").mkdir(parents=True)
    for path in sorted(source.glob(f"images/{large_book.CROWDED:04}/*.jpg"))[:50]:
        shutil.copy2(path, folder / "images/1")
    dialog = start_new_book(desk, folder, source / "story.md")
    dialog.matching.folder.set_path(folder / "images")
    wait_until(dialog.create_button.isEnabled)

    def is_ordered():
        tiles = desk.window.workspace.grid.tiles
        return tiles and np.isfinite(tiles[0].ranked.features.story_match).sum() == 50

    seconds = time_to_paint(dialog.create_button.click, is_ordered)[0] / 1000
    report("new book to a grid of 50 in the index's order", seconds, 5, "s")


def new_book(desk, size):
    folder = large_book.material(size)
    dialog = start_new_book(desk, folder, folder / "story.md")
    with longest_stall("previewing a new book"):
        dialog.matching.folder.set_path(folder / "images")
        wait_until(dialog.create_button.isEnabled)

    def usable():
        grid = desk.window.workspace.grid
        return grid.tiles and grid.has_all_pictures()

    report(
        "first usable grid of a new book", time_to_paint(dialog.create_button.click, usable)[0] / 1000, 2, "s"
    )
    with longest_stall("importing"):
        pause(12)


def measure(size, parts):
    os.environ["CURATOR_MODELS"] = str(models_folder())
    install_model(INDEX.name)
    install_model(DEFAULT_MODEL)
    book = large_book.fresh_book(size)
    print(f"{size:,} images")
    with tempfile.TemporaryDirectory() as os.environ["CURATOR_HOME"]:  # so the caches start empty
        if "launch" in parts:
            launch(book)
        prepare(QApplication([]))
        watch_painting()
        desk = Desk(wait_until, SCREEN).open(book)
        wait_until(lambda: desk.session.scoring.index_status.phase is Phase.SCORING)
        pause(2)
        if "clicks" in parts:
            with longest_stall("picking"):
                clicks(desk)
        for part in (scroll, browse):
            if part.__name__ in parts:
                part(desk)
        control = desk.session.scoring
        status = control.index_status if control.is_indexing else control.status
        assert status.is_working
        print(f"  meanwhile: {status.text}")
        if "new" in parts:
            new_book(desk, size)
            first_order(desk, size)
        desk.close()


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(int(sys.argv[1]), sys.argv[2:] or ["launch", "clicks", "scroll", "browse", "new"])
    else:
        for each in large_book.SIZES:  # a process each, so that memory is counted afresh
            large_book.fresh_book(each)  # building it would count too
            subprocess.run([sys.executable, "-m", "tests.benchmarks.window", str(each)], check=True)
