"""Seconds from a clean clone to the demo's window, by the README's first command, with pip's cache off.

xvfb-run -a python3 tests/benchmarks/first_minute.py      # needs git and xdotool, and nothing installed
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def has_window():
    search = ["xdotool", "search", "--onlyvisible", "--name", "Curator"]
    return subprocess.run(search, capture_output=True, check=False).returncode == 0


def main(folder):
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "clone"], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"CURATOR_HOME": str(folder), "PIP_NO_CACHE_DIR": "1", "CURATOR_LLAMA_WHEELS": "none"}
    command = [sys.executable, "packaging/bootstrap.py", "demo"]
    start = time.monotonic()
    with subprocess.Popen(command, cwd=folder / "clone", env=environment, start_new_session=True) as demo:
        try:
            while not has_window():
                if demo.poll() is not None:
                    sys.exit("It ended without a window.")
                time.sleep(0.25)
            print(f"The window was open after {time.monotonic() - start:.1f} s.")
        finally:
            os.killpg(demo.pid, signal.SIGKILL)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
