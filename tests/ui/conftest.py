import csv
import random
import shutil
import threading

import psutil
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from curator.book.locations import RESOURCES
from curator.project import Project
from curator.ui.app import prepare
from curator.ui.llama_setup import shared_llama_setup
from tests.support.desk import Desk

STORY = """# The Test

## First <b>chapter</b>

A rider crossed the *red* desert.

The city's harbour was dark.

Nothing to see in this one.

## Second chapter

A serpent rose from the sea.
"""
CATEGORIES = ("Colour", "Drama", "<b>Bold</b> & odd")
FOLDERS = {"1": "01", "2": "03", "4": "05"}


@pytest.fixture(scope="session", autouse=True)
def prepared(qapp):
    prepare(qapp)


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    monkeypatch.setenv("CURATOR_MODELS", str(tmp_path / "no models"))


@pytest.fixture
def material(tmp_path):
    """A story of four paragraphs, three of them with six of the demo's images."""
    (tmp_path / "story.md").write_text(STORY)
    for number, source in FOLDERS.items():
        (tmp_path / "images" / number).mkdir(parents=True)
        for letter, path in zip(
            "abcdef", sorted((RESOURCES / "demo/images" / source).iterdir()), strict=False
        ):
            shutil.copy(path, tmp_path / "images" / number / f"{letter}.webp")
    return tmp_path


@pytest.fixture
def unscored_book(material):
    with Project.create(material / "test.curator", material / "story.md", material / "images") as project:
        project.import_images()
    return project.path


@pytest.fixture
def book(unscored_book, material):
    chance = random.Random(1)
    with (material / "scores.csv").open("w", newline="") as file:
        rows = [
            (n, f"{letter}.webp", *(chance.uniform(2, 9) for _ in CATEGORIES))
            for n in FOLDERS
            for letter in "abcdef"
        ]
        csv.writer(file).writerows([("paragraph", "filename", *CATEGORIES), *rows])
    with Project.open(unscored_book) as project:
        project.import_scores(material / "scores.csv")
    return unscored_book


@pytest.fixture
def empty_desk(qtbot):
    """Fails the test if an error was shown unasked, or if closing leaves a thread or a process behind."""
    children = set(psutil.Process().children())
    desk = Desk(lambda condition, seconds=30: qtbot.waitUntil(condition, timeout=seconds * 1000))
    yield desk
    desk.close()
    shared_llama_setup().close()  # as quitting does
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    qtbot.waitUntil(
        lambda: not [each for each in threading.enumerate() if each.name.startswith("curator")],
        timeout=30_000,
    )
    assert set(psutil.Process().children()) <= children
    assert desk.failures == []


@pytest.fixture
def desk(empty_desk, book):
    return empty_desk.open(book)
