"""Handing a picture's file to the user's other programs."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from curator.book.errors import CuratorError
from curator.images.decode import SUFFIXES

SYSTEM = sys.platform
_PATIENCE_SECONDS = 10


def find_editor(written: str) -> str:
    """The whole path of a program that is given by its path or its command."""
    is_bundle = SYSTEM == "darwin" and Path(written).suffix == ".app" and Path(written).is_dir()
    found = written if is_bundle else shutil.which(written)
    # Windows gives a batch file's arguments to its shell, which would run parts of a picture's name.
    if not found or (SYSTEM == "win32" and Path(found).suffix.lower() != ".exe"):
        raise CuratorError(f"There is no program at {written}. Choose the editor's own file.")
    return os.path.abspath(found)  # noqa: PTH100 - a link's name may tell a launcher what to start


def editor_command(editor: str, path: Path) -> list[str]:
    is_bundle = SYSTEM == "darwin" and Path(editor).suffix == ".app"
    return ["/usr/bin/open", "-a", editor, str(path)] if is_bundle else [editor, str(path)]


def open_in_editor(editor: str, path: Path) -> None:
    """With no editor, in the system's program for its kind. Either outlasts Curator."""
    if editor:
        program, *arguments = editor_command(find_editor(editor), path)
        if not QProcess.startDetached(program, arguments, str(path.parent))[0]:
            raise CuratorError(f"Could not start {editor}.")
    # The system goes by the name alone, and would run a picture that is named like a program.
    elif path.suffix.lower() not in SUFFIXES or not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
        raise CuratorError(f"The system has no picture program for {path.name}. Choose an editor.")


def reveal_command(path: Path) -> str | list[str]:
    if SYSTEM == "win32":  # Explorer splits its line at commas, so the path is quoted even without spaces
        return f'explorer.exe /select,"{path}"'
    if SYSTEM == "darwin":
        return ["/usr/bin/open", "-R", str(path)]
    service = "org.freedesktop.FileManager1"
    call = [f"--dest={service}", "/org/freedesktop/FileManager1", f"{service}.ShowItems"]
    return ["dbus-send", "--session", "--print-reply", *call, f"array:string:{path.as_uri()}", "string:"]


def reveal(path: Path) -> bool:
    """Have the file manager select the file, and return whether it did. It may take a while."""
    if path.exists():
        with suppress(OSError, subprocess.TimeoutExpired):
            if SYSTEM == "win32":  # Explorer's exit status says nothing, and it may stay as the window
                subprocess.Popen(reveal_command(path))
                return True
            ended = subprocess.run(reveal_command(path), capture_output=True, timeout=_PATIENCE_SECONDS)
            return ended.returncode == 0
    return False


def open_folder(folder: Path) -> bool:
    return folder.is_dir() and QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder)))
