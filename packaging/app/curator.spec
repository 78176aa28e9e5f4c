"""PyInstaller's recipe. Its arguments are the llama.cpp libraries to ship."""

import importlib.metadata
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

HERE = Path(SPECPATH)
ROOT = HERE.parents[1]
LLAMA_FOLDER = Path("llama_cpp", "lib")
SYSTEM_LIBRARIES_TO_SHIP = "bz2 crypto ffi gomp lzma mpdec python sqlite3 ssl xcb- xkbcommon"

analysis = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    binaries=[(library, str(LLAMA_FOLDER)) for library in sys.argv[1:]],
    datas=[
        (str(ROOT / "resources"), "curator/resources"),
        *collect_data_files("curator"),
        # Each dependency's licence, and its version for `curator doctor`.
        *copy_metadata("curator", recursive=True),
        *copy_metadata("llama-cpp-python"),
    ],
    hiddenimports=[*collect_submodules("curator"), "socksio"],
    # It finds its templates by way of its modules' folders, which must therefore exist.
    module_collection_mode={"docx": "pyz+py"},
    # Optional imports of our dependencies. GNU readline is under the GPL.
    excludes=["hypothesis", "mypy", "pandas", "pytest", "readline", "setuptools", "tkinter"],
)
# Second copies, found as dependencies, would give llama.cpp a registry of backends that we never fill.
llama_names = {Path(library).name for library in sys.argv[1:]}
analysis.binaries = [entry for entry in analysis.binaries if entry[0] not in llama_names]
if sys.platform == "linux":
    # Graphics, font and theme libraries must be the desktop's own, to match its drivers and settings.
    analysis.exclude_system_libraries([f"lib{name}*" for name in SYSTEM_LIBRARIES_TO_SHIP.split()])
# This file records where the checkout was.
analysis.datas = [entry for entry in analysis.datas if Path(entry[0]).name != "direct_url.json"]

program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="curator",
    icon=str(ROOT / "resources" / "icon.png") if sys.platform == "win32" else None,
    # The commands need a console; Windows hides it when the program was not started from one.
    hide_console="hide-early" if sys.platform == "win32" else None,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="curator")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Curator.app",
        icon=str(ROOT / "resources" / "icon.png"),
        bundle_identifier="app.curator.Curator",
        version=importlib.metadata.version("curator"),
        # PyInstaller takes a program that has commands for one without a window.
        info_plist={"LSBackgroundOnly": False, "NSHighResolutionCapable": True},
    )
