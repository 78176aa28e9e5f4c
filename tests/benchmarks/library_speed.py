"""The library of a large book: in the window, in Python, and on the command line.

xvfb-run -s "-screen 0 1920x1080x24" python -m tests.benchmarks.library_speed [SIZE]

Every image has a simulated vector and one of SIZE / 4 prompts of 50 words, and four in five are unassigned.
The queries go through the real model.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the `curator` command does

import random
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from curator.book.locations import models_folder
from curator.images.embedded import Embedded
from curator.project import Command, Project
from curator.scoring.catalog import INDEX
from curator.scoring.download import install_model
from curator.scoring.index.archive import WIDTH
from curator.storage import library, vectors
from curator.ui.app import prepare
from tests.benchmarks import large_book
from tests.benchmarks.window import (
    SCREEN,
    THINKING_SECONDS,
    longest_stall,
    pause,
    report,
    time_to_paint,
    wait_until,
    watch_painting,
)
from tests.support.desk import Desk

QUERIES = [
    *("a ship at night", "the", "red sail", "serpent", "a lonely tower on a hill", "seed-00a", "moon"),
    *("woman with a lamp", "dragon", "storm at sea", "a deer in the woods", "harbour", "she", "00012"),
    *("close-up of a face", "desert", "gold", "two figures fighting", "mountain pass in snow", "fire"),
]
KEY_SECONDS = 0.12  # a quick typist


def library_book(size):
    path, chance = large_book.fresh_book(size), np.random.default_rng(0)

    def fill(draft):
        db, story = draft.db, draft.book.paragraphs
        words = story[0].text.split() + [word for each in story[1:50] for word in each.text.split()]
        db.run("DELETE FROM image_prompts")
        db.run("UPDATE candidates SET matched = 0 WHERE image % 5")
        for image in range(1, size + 1):
            prompt = " ".join(random.Random(image // 4).choices(words, k=50))
            library.write_prompt(db, image, Embedded(prompt, str(image)))
            vectors.write_image(db, image, vectors.packed(chance.normal(size=WIDTH)))
        for paragraph, crc in [(vectors.FIRST_GUESS, 0), *((each.id, each.crc) for each in story)]:
            vectors.write_text(db, paragraph, crc, chance.normal(size=WIDTH) / WIDTH**0.5)
        draft.configure(scoring_paused=True)

    with Project.open(path) as project:
        project.submit(Command("", fill))
    return path


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def outside_the_window(path):
    for arguments in (["search", path, "a ship at night"], ["suggest", path]):
        command = [sys.executable, "-m", "curator", *arguments, "--format", "csv"]
        taken = seconds(lambda command=command: subprocess.run(command, check=True, capture_output=True))
        report(f"curator {arguments[0]}, whole process", taken, "", "s")


def in_python(path):
    with Project.open(path) as project:
        times = [seconds(lambda q=q: project.search(q)) for q in QUERIES]
    report("Python: a search after the first, median", np.median(times[1:]) * 1000, "")


def shown(desk, action):
    return time_to_paint(action, lambda: desk.image_pane.is_current)[0]


def typing(desk):
    box, times = desk.image_pane.bar.search, []
    for query in QUERIES:
        box.selectAll()
        for key in query[:-1]:
            QTest.keyClicks(box, key)
            pause(KEY_SECONDS)
        times.append(shown(desk, lambda query=query: QTest.keyClicks(box, query[-1])))
        pause(0.5)
    report("last key to results painted, median", np.median(times), 150)
    report("last key to results painted, 95th percentile", np.percentile(times, 95), 150)


def placing(desk):
    def until_suggested(key):
        before = desk.grid.selection
        desk.press(key, settle=False)
        wait_until(lambda: (now := desk.grid.selection) != before and desk.panel.suggestions.shown_for(now))

    report("opening the tray, with suggestions", seconds(lambda: until_suggested("U")), "", "s")
    for name, key in (("the next image", "Right"), ("the image after an accepted one", "1")):
        times = []
        for _ in range(10):
            pause(THINKING_SECONDS)
            times.append(seconds(lambda key=key: until_suggested(key)))
        report(f"suggestions for {name}, median", np.median(times) * 1000, "")
    desk.workspace.placing.accept_confident()
    report("accept all confident ones", seconds(lambda: wait_until(lambda: desk.session.idle, 300)), "", "s")


def in_the_window(path):
    prepare(QApplication([]))
    watch_painting()
    desk = Desk(wait_until, SCREEN).open(path)
    pause(2)
    with longest_stall("opening the library"):
        report("opening the library", shown(desk, lambda: desk.press("/", settle=False)) / 1000, "", "s")
        pause(4)
    with longest_stall("searching"):
        typing(desk)
    desk.press("Return")
    with longest_stall("suggesting"):
        placing(desk)
    report("best from anywhere", shown(desk, lambda: desk.press("Shift+L", settle=False)), "")
    report("the window's memory", psutil.Process().memory_info().rss / 1e6, 500, "MB")
    desk.close()


if __name__ == "__main__":
    os.environ["CURATOR_MODELS"] = str(models_folder())
    install_model(INDEX.name)
    with tempfile.TemporaryDirectory() as os.environ["CURATOR_HOME"]:
        book = library_book(int(sys.argv[1]) if sys.argv[1:] else large_book.SIZES[-1])
        in_the_window(book)
        in_python(book)
        outside_the_window(book)
