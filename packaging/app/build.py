"""Build the one-folder app in dist/curator. Run it through `python3 packaging/bootstrap.py app`."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import PyInstaller.__main__
from portable_llama import BUILD, portable_libraries

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def main() -> None:
    # The environment's own cmake, as it is not activated.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    libraries = map(str, portable_libraries())
    folders = ["--workpath", str(BUILD / "app"), "--distpath", str(ROOT / "dist")]
    PyInstaller.__main__.run(
        [str(HERE / "curator.spec"), "--noconfirm", "--log-level", "WARN", *folders, "--", *libraries]
    )
    app = ROOT / "dist" / "curator"
    if sys.platform == "linux":
        shutil.copytree(HERE / "linux", app / "desktop", ignore=shutil.ignore_patterns("install.sh"))
        shutil.copy(ROOT / "resources" / "icon.svg", app / "desktop" / "curator.svg")
        shutil.copy(HERE / "linux" / "install.sh", app)
    print("Built", app.with_name("Curator.app") if sys.platform == "darwin" else app)


if __name__ == "__main__":
    main()
