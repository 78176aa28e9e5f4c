"""What pip can't install: the venv module, and the libraries that Qt expects on Linux."""

import contextlib
import ctypes
import importlib.util
import os
import shutil
import subprocess
import sys

INSTALL_COMMANDS = {
    "apt-get": "apt-get update && apt-get install -y",
    "dnf": "dnf install -y",
    "pacman": "pacman -S --needed --noconfirm",
}

# Each need is its own name, then its package for each of the managers above.
VENV_MODULE = ("Python's venv module", "python{}.{}-venv".format(*sys.version_info), "python3", "python")
QT_LIBRARIES = [
    ("libEGL.so.1", "libegl1", "libglvnd-egl", "libglvnd"),
    ("libGL.so.1", "libgl1", "libglvnd-glx", "libglvnd"),
    ("libdbus-1.so.3", "libdbus-1-3", "dbus-libs", "dbus"),
    ("libfontconfig.so.1", "libfontconfig1", "fontconfig", "fontconfig"),
    ("libglib-2.0.so.0", "libglib2.0-0", "glib2", "glib2"),
    ("libxkbcommon.so.0", "libxkbcommon0", "libxkbcommon", "libxkbcommon"),
]
WINDOW_LIBRARIES = [
    ("libX11-xcb.so.1", "libx11-xcb1", "libX11-xcb", "libx11"),
    ("libxcb-cursor.so.0", "libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    ("libxcb-icccm.so.4", "libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    ("libxcb-image.so.0", "libxcb-image0", "xcb-util-image", "xcb-util-image"),
    ("libxcb-keysyms.so.1", "libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    ("libxcb-render-util.so.0", "libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    ("libxcb-util.so.1", "libxcb-util1", "xcb-util", "xcb-util"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
    ("libxcb-sync.so.1", "libxcb-sync1", "libxcb", "libxcb"),
    *[
        (f"libxcb-{part}.so.0", f"libxcb-{part}0", "libxcb", "libxcb")
        for part in ("randr", "render", "shape", "shm", "xfixes")
    ],
]


def missing_for_qt(windowed):
    if sys.platform != "linux":
        return []
    return [need for need in QT_LIBRARIES + WINDOW_LIBRARIES * windowed if not _loads(need[0])]


def missing_for_venv():
    return [] if importlib.util.find_spec("ensurepip") else [VENV_MODULE]


@contextlib.contextmanager
def providing(missing):
    """Install these as root, while the block runs. Anyone else is given the command, and the program ends."""
    if not missing:
        yield
        return
    lack = "This machine lacks {}.".format(", ".join(need[0] for need in missing))
    command = _linux_command(missing) if sys.platform == "linux" else None
    if not command:
        sys.exit(f"{lack} Install that with your package manager, then try again.")
    if os.geteuid() != 0:
        sys.exit(f"{lack} Run this, then try again:\n\n    {command}\n")
    print(f"{lack} Running: {command}", flush=True)
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    with subprocess.Popen(command, shell=True, env=environment) as manager:
        yield
    if manager.returncode:
        sys.exit(f"That failed: {command}")


def _linux_command(missing):
    sudo = "sudo " if os.geteuid() else ""
    for column, (manager, command) in enumerate(INSTALL_COMMANDS.items(), start=1):
        if shutil.which(manager):
            packages = " ".join(dict.fromkeys(need[column] for need in missing))
            return f"{command.replace(manager, sudo + manager)} {packages}"
    return None


def _loads(library):
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
