"""What looking for versions adds to a scan: CPU seconds in a large book with 500 winners, and with none.

python -m tests.benchmarks.retouching_speed [IMAGES]
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from curator.project import Project
from tests.benchmarks.large_book import _copy, _paint, fresh_book, imported_book

ARRIVALS = (1, 50, 2_000)


def seconds(project):
    start = time.process_time()
    project.import_images()
    return time.process_time() - start


def scans(path, batches):
    with Project.open(path) as project:
        times = {"first, which remembers the winners": seconds(project)}
        times["nothing new"] = min(seconds(project) for _ in range(3))
        for count, folder in batches.items():
            project.add_folder(folder)
            times[f"{count:,} new"] = seconds(project)
    return times


def main(size):
    scratch = Path(tempfile.mkdtemp())
    batches = {count: scratch / str(count) for count in ARRIVALS}
    for count, folder in batches.items():
        folder.mkdir()
        for index in range(count):
            _paint(f"{count} {index}", 512).save(folder / f"new-{index:04x}x.jpg")
    unvoted = imported_book(size)
    without = scans(_copy(unvoted, unvoted.with_name("unvoted.curator")), batches)
    for name, taken in scans(fresh_book(size), batches).items():
        print(f"{name:36}{taken:7.2f} s against {without[name]:7.2f} s: {taken / without[name]:.2f}×")
    shutil.rmtree(scratch)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
