"""Set up .venv, then open the demo, run the tests or build the app.

    python3 packaging/bootstrap.py demo|test|app [ARGUMENTS]

Uses only the standard library, and only what an old Python needs to say that it is too old.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import system_packages

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)

# The extras to install, whether it shows a window, and what Python then runs.
TASKS = {
    "demo": ("", True, ["-m", "curator", "demo"]),
    "test": ("[dev]", False, ["-m", "pytest"]),
    "app": ("[app]", True, [str(ROOT / "packaging" / "app" / "build.py")]),
}

PIP_NEWS = re.compile(r"(Collecting|Installing collected) \S+")


def main(arguments):
    if not arguments or arguments[0] not in TASKS:
        sys.exit("Usage: python3 packaging/bootstrap.py demo|test|app [ARGUMENTS]")
    if sys.version_info < OLDEST_PYTHON:
        return subprocess.call([newer_python(), __file__, *arguments])

    extras, windowed, command = TASKS[arguments[0]]
    stamp = VENV / f"curator{extras}.installed"
    wanted = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    up_to_date = PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted
    libraries = system_packages.missing_for_qt(windowed)
    if not up_to_date and system_packages.missing_for_venv():  # pip cannot start without it
        with system_packages.providing(system_packages.missing_for_venv() + libraries):
            libraries = []
    with system_packages.providing(libraries):
        if not up_to_date:
            make_environment()
            install(extras)
            stamp.write_text(wanted)
    if arguments[0] == "demo":
        os.environ["CURATOR_ADD_LLAMA"] = "1"  # behind the window, which shows its progress
    elif add_llama() and arguments[0] == "app":
        return 1
    return subprocess.call(
        [str(PYTHON), *command, *arguments[1:]], cwd=ROOT if arguments[0] == "test" else None
    )


def add_llama():
    """If it fails, it says why, and the tests that need llama.cpp are skipped."""
    command = [PYTHON, "-m", "curator", "models", "--install", "llama.cpp"]
    return subprocess.call(command, stdout=subprocess.DEVNULL, cwd=ROOT)


def newer_python():
    for minor in range(OLDEST_PYTHON[1], OLDEST_PYTHON[1] + 10):
        path = shutil.which(f"python3.{minor}")
        if path and succeeds(path, "--version"):
            return path
    version = sys.version.split()[0]
    sys.exit(
        f"Curator needs Python 3.11 or later, and this is {version}. See https://www.python.org/downloads/"
    )


def succeeds(*command):
    return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0


def make_environment():
    if PYTHON.exists() and succeeds(PYTHON, "-m", "pip", "--version"):
        return
    print(f"Creating {VENV}", flush=True)
    # Without its Python, which an upgrade of the system can take away, nothing in it is of use.
    options = [] if PYTHON.exists() else ["--clear"]
    if subprocess.call([sys.executable, "-m", "venv", *options, VENV]):
        sys.exit(f"Could not create {VENV}.")


def install(extras):
    print("Installing Curator.", flush=True)
    log = VENV / "install.log"
    # Python compiles the few modules that are used when they are first imported.
    command = [PYTHON, "-m", "pip", "install", "--no-compile", "--editable", f".{extras}"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
    with log.open("w", encoding="utf-8") as kept, subprocess.Popen(command, cwd=ROOT, **output) as pip:
        shown = None
        for line in pip.stdout:
            kept.write(line)
            news = progress(line)
            if news and news != shown:
                show(news)
                shown = news
    show("Installed.\n" if pip.returncode == 0 else "The installation failed.\n")
    if pip.returncode:
        ending = "\n".join(line[:300] for line in log.read_text("utf-8").splitlines()[-25:])
        sys.exit(f"{ending}\n\nAll of pip's output is in {log}")


def progress(line):
    """What one line of pip's output means to someone waiting, if anything."""
    news = PIP_NEWS.match(line.strip())
    return news and news[0].rstrip(":")


def show(news):
    if sys.stdout.isatty():
        print("\r" + " " * 70 + "\r" + news[:70], end="", flush=True)
    else:
        print(news.strip(), flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
