"""Running pip on our own environment, at low priority, with progress, and so that it can be cancelled."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

from curator.book.errors import CuratorError
from curator.book.locations import log_file
from curator.book.progress import Progress

# As pip reports a download, and as Ninja and Make report a step.
_STEP = re.compile(r"^ *(?:Progress (\d+) of (\d+)|\[(\d+)/(\d+)\] |\[ *(\d+)%\] )", re.MULTILINE)


def pip_log() -> Path:
    return log_file().with_name("llama-install.log")


def run_pip(arguments: list[str], stage: str, progress: Progress) -> bool:
    """Returns whether it succeeded. Its output is added to `pip_log()`."""
    progress(stage, 0, 0)
    environment = {"PYTHONUNBUFFERED": "1", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    if _pip_version() >= (24, 1):
        environment["PIP_PROGRESS_BAR"] = "raw"
    pip_log().parent.mkdir(parents=True, exist_ok=True)
    with (
        pip_log().open("ab") as log,
        pip_log().open(errors="replace") as news,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,  # a killed pip tidies nothing
    ):
        news.seek(0, os.SEEK_END)
        pip = psutil.Popen(
            [sys.executable, "-P", "-m", "pip", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | environment | {"TMPDIR": scratch},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        try:
            with suppress(psutil.Error):
                pip.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 19))
            step = (0, 0)
            while pip.poll() is None:
                time.sleep(0.1)
                step = last_step(news.read()) or step
                progress(stage, *step)
        except BaseException:
            _kill_with_compilers(pip)
            raise
    return pip.returncode == 0


def package_index() -> str:
    """The one that pip would use. Its help gives that with its settings applied, but hides a password."""
    if named := os.environ.get("PIP_INDEX_URL"):
        return named
    usage = subprocess.run(
        [sys.executable, "-P", "-m", "pip", "install", "--help"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"COLUMNS": "999", "NO_COLOR": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        check=False,
    )
    if found := re.search(rb"--index-url <url>[^(]*\(default:? ([^\s)]+)", usage.stdout):
        return found[1].decode()
    raise CuratorError("pip did not say where it gets packages. Name the address in PIP_INDEX_URL.")


def last_step(output: str) -> tuple[int, int] | None:
    """(done, total), if the output says how far it has got."""
    if not (steps := _STEP.findall(output)):
        return None
    done, total, *_ = *map(int, filter(None, steps[-1])), 100
    return done, total


def _pip_version() -> tuple[int, ...]:
    with suppress(metadata.PackageNotFoundError):
        return tuple(map(int, re.findall(r"\d+", metadata.version("pip"))))
    return ()


def _kill_with_compilers(pip: psutil.Popen) -> None:
    with suppress(psutil.Error):
        for process in (pip, *pip.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()
    pip.wait()
