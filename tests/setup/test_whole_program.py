"""A short journey through the program as a user starts it. CI also takes it as a Windows program."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from curator.book.locations import RESOURCES
from curator.ui.app import prepare
from tests.support.desk import Desk

SECONDS = 180


def start(*arguments, **variables):
    environment = {name: value for name, value in (os.environ | variables).items() if value is not None}
    command = [sys.executable, "-m", "curator", *map(str, arguments)]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": SECONDS, "stdin": subprocess.DEVNULL}
    return subprocess.run(command, env=environment, check=False, **options)


def curator(*arguments):
    outcome = start(*arguments)
    assert outcome.returncode == 0, outcome.stderr
    return outcome


def test_from_a_story_through_the_index_and_the_window_to_an_export(index, qapp, qtbot, tmp_path):
    folder = tmp_path / "Сказка 童話"
    (folder / "images" / "1").mkdir(parents=True)
    for path in sorted((RESOURCES / "demo/images/01").iterdir())[:3]:
        shutil.copy(path, folder / "images" / "1")
    (folder / "story.md").write_text("A rider crossed the red desert.", "utf-8")
    book = folder / "book.curator"
    curator("new", book, "--story", folder / "story.md", "--images", folder / "images")
    assert "3 of 3 images indexed" in curator("score", book, "--quick").stderr

    prepare(qapp)
    desk = Desk(lambda condition, seconds=SECONDS: qtbot.waitUntil(condition, timeout=seconds * 1000))
    try:
        desk.open(book).session.scoring.set_paused(True)
        picked = desk.click(1)
    finally:
        desk.close()
    assert desk.failures == []

    rows = json.loads(curator("rank", book, "--format", "json").stdout)
    assert None not in [row["story_match"] for row in rows]
    assert [row["filename"] for row in rows if row["picked"]] == [picked]
    curator("export", book, folder / "book.epub")
    with zipfile.ZipFile(folder / "book.epub") as epub:
        assert any("images/" in name for name in epub.namelist())


def test_an_error_keeps_its_letters_when_redirected():
    outcome = start("rank", "童話.curator", PYTHONIOENCODING="cp1252")
    assert (outcome.returncode, "童話.curator" in outcome.stderr) == (1, True)


def test_models_are_listed_though_llama_cpp_cannot_start(tmp_path):
    (tmp_path / "llama_cpp.py").write_text("raise RuntimeError('a library is missing')")
    path = os.pathsep.join([str(tmp_path), *filter(None, [os.environ.get("PYTHONPATH")])])
    assert "smolvlm-500m" in start("models", PYTHONPATH=path).stdout
    assert "does not start: exit code 1: RuntimeError: a library" in start("doctor", PYTHONPATH=path).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
@pytest.mark.parametrize(("display", "reason"), [(None, "there is none"), (":4321", ":4321 does not answer")])
def test_with_no_display_it_says_so(display, reason):
    outcome = start(DISPLAY=display, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=None, XDG_SESSION_TYPE=None)
    assert outcome.returncode == 1
    assert reason in outcome.stderr and "install" not in outcome.stderr.lower()
