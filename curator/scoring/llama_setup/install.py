"""The best of the makers' builds that works on this machine, or else one compiled here."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from curator.book.errors import CuratorError
from curator.book.progress import Progress, no_progress
from curator.scoring.device import probe_device
from curator.scoring.llama import NAME, PACKAGE, REQUIREMENT, is_installed
from curator.scoring.llama_setup.compiler import compiler_advice, has_compiler
from curator.scoring.llama_setup.pip import pip_log, run_pip
from curator.scoring.llama_setup.source import fetch_source
from curator.scoring.llama_setup.wheels import Wheel, wheels_to_try

# Its dependencies are Curator's own, and pip must not replace one that this process has loaded.
_INSTALL = ("install", "--no-deps", "--force-reinstall")
_STILL_WORKS = "Everything but scoring on this computer works without it."


def install_llama(progress: Progress = no_progress) -> None:
    """Leaves either a llama.cpp that starts, or none."""
    with _alone():
        if is_installed():
            return
        pip_log().unlink(missing_ok=True)
        try:
            if not any(_try_wheel(wheel, progress) for wheel in wheels_to_try()):
                _compile(progress)
        except BaseException:
            _uninstall()
            raise


def remove_llama() -> None:
    if getattr(sys, "frozen", False):
        raise CuratorError(f"{NAME} is part of the packaged app.")
    with _alone():
        _uninstall()
    if is_installed():
        raise CuratorError(f"Cannot remove {NAME}. The reason is in {pip_log()}")


@contextmanager
def _alone() -> Iterator[None]:
    pip_log().parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(pip_log().with_suffix(".lock"), blocking=False):
            yield
    except Timeout as error:
        raise CuratorError(f"Another Curator is adding {NAME}. Try again when it has finished.") from error


def _try_wheel(wheel: Wheel, progress: Progress) -> bool:
    stage = f"Downloading {NAME} for {wheel.title}"
    only_there = ["--no-index", "--find-links", wheel.page, "--only-binary", ":all:"]
    if not run_pip(
        [*_INSTALL, *only_there, "--timeout", "15", "--retries", "1", REQUIREMENT], stage, progress
    ):
        return False
    if wheel.packages:  # if this fails, the machine may still have NVIDIA's toolkit
        run_pip(["install", "--no-deps", *wheel.packages], f"Downloading {wheel.title}'s libraries", progress)
    try:
        if probe_device().gpus or not wheel.for_gpu:
            return True
        fault = "it finds no GPU"
    except CuratorError as error:
        fault = str(error)
    with pip_log().open("a", encoding="utf-8") as log:
        log.write(f"The build for {wheel.title} is of no use here: {fault}\n")
    _uninstall()
    return False


def _compile(progress: Progress) -> None:
    again = f"Then try again, or run:\n\n    {_own_command()} models --install {NAME}"
    if not has_compiler():
        raise CuratorError(
            f"{NAME} could not be added: no ready-made build for this computer could be fetched, and there "
            f"is no compiler. {_STILL_WORKS}\n\nTo add it, check that github.io and github.com can be "
            f"reached, or {compiler_advice()}\n\n{again}"
        )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # pip's cache of built wheels knows nothing of the options that they were built with.
        wanted = ["--no-cache-dir", REQUIREMENT] if os.environ.get("CMAKE_ARGS") else [REQUIREMENT]
        if sys.platform == "win32":
            fetch_source(Path(folder), progress)
            wanted = [folder]
        if not run_pip([*_INSTALL, "--verbose", *wanted], f"Compiling {NAME}", progress):
            raise CuratorError(
                f"{NAME} could not be compiled. {_STILL_WORKS}\n\nThe reason is at the end of {pip_log()}\n\n"
                f"To add it, check the network, and {compiler_advice()}\n\n{again}"
            )
    probe_device()


def _uninstall() -> None:
    if is_installed():
        run_pip(["uninstall", "--yes", PACKAGE], "", no_progress)


def _own_command() -> str:
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -m curator"
