"""Starting Qt."""

import ctypes
import gc
import logging
import os
import platform
import signal
import sys
import threading
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QMessageBox

from curator.book.errors import CuratorError, DamagedBook
from curator.book.locations import RESOURCES
from curator.book.log import explain
from curator.project import Project, find_backup
from curator.ui.llama_setup import shared_llama_setup
from curator.ui.widgets import tell
from curator.ui.window import MainWindow

FEW_CORES = 4
ADD_LLAMA_VARIABLE = "CURATOR_ADD_LLAMA"  # set by the installer, which leaves that for the window
_M_ARENA_MAX = -8
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY")
_WITHOUT_DISPLAY = "The other commands work without a window."


def prepare(app: QApplication) -> None:
    app.setApplicationName("Curator")
    app.setDesktopFileName("curator")
    app.setStyle("Fusion")
    app.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    if (os.cpu_count() or 1) <= FEW_CORES:  # Qt would share out painting, and wait for cores that are busy
        os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    # The window's thread waits this long for the interpreter each time that a scheduler has it.
    sys.setswitchinterval(0.0005)
    # A full collection stalls the window, and a scan's 100,000 objects would set one off.
    # So it is left until a book closes.
    gc.set_threshold(2000, 5, 2**30)
    gc.freeze()
    # glibc gives each thread a heap, up to eight for each core, and what one frees no other can use.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def show_errors_in(window: MainWindow) -> None:
    """Log and show whatever nobody caught, and carry on."""

    def show(message: str) -> None:
        # A fault in painting would otherwise open a box for every frame.
        if not any(box.isVisible() for box in window.findChildren(QMessageBox)):
            tell(window, message)

    def caught(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        window.opener.post(show, explain(error or kind()))

    sys.excepthook = caught
    threading.excepthook = lambda raised: caught(raised.exc_type, raised.exc_value, raised.exc_traceback)


def _start_qt() -> QApplication:
    """Where Qt cannot open a display it aborts, with advice to reinstall. This says what is wrong instead."""
    if sys.platform == "linux" and not any(map(os.environ.get, (*_DISPLAY_VARIABLES, "QT_QPA_PLATFORM"))):
        raise CuratorError(f"The window needs a display, and there is none. {_WITHOUT_DISPLAY}")
    said: list[str] = []

    def listen(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
        if kind is QtMsgType.QtFatalMsg:
            print(f"Error: {_why_no_window(said)} {_WITHOUT_DISPLAY}", file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts if this returns
        said.append(message)

    before = qInstallMessageHandler(listen)
    app = QApplication(["curator"])
    qInstallMessageHandler(before)
    for message in said:
        logging.getLogger("qt").warning("%s", message)
    return app


def _why_no_window(said: list[str]) -> str:
    if any("could not connect to display" in each or "wl_display" in each for each in said):
        named = " or ".join(filter(None, map(os.environ.get, _DISPLAY_VARIABLES)))
        return f"The window needs a display, and {f'{named} does not answer' if named else 'there is none'}."
    return f"Qt cannot open a window. It says: {' '.join(said).rstrip('.')}."


def run_window(book: Path | None) -> int:
    project, damage = None, None
    try:
        project = Project.open(book) if book else None
    except DamagedBook as error:
        if find_backup(error.path) is None:
            raise
        damage = error
    app = _start_qt()
    prepare(app)
    window = MainWindow()
    show_errors_in(window)
    if project:
        window.show_project(project)
    window.show()
    if damage:
        window.offer_backup(damage)
    # Every change is on disk already, and the model's process follows its parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if os.environ.pop(ADD_LLAMA_VARIABLE, ""):
        shared_llama_setup().start()
    try:
        return app.exec()
    finally:
        shared_llama_setup().close()
