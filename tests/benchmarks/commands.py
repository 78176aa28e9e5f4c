"""Every command and export on the 5,000- and 50,000-image books.

    python -m tests.benchmarks.commands [--import]

Each figure is a whole process, from start to exit, with its bytecode compiled as after an installation.
`--import` also makes each book from its images, which takes minutes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from curator.project import Project
from tests.benchmarks.large_book import CROWDED, SIZES, fresh_book

ONE_PARAGRAPH = "rank --paragraph 5"
AFTER_A_PICK = f"{ONE_PARAGRAPH}, after a pick that nothing has refitted for"
QUICK = (
    ONE_PARAGRAPH,
    f"rank --paragraph {CROWDED}",
    "paragraphs",
    "weights",
    "reviewers",
    "votes --format csv",
)
SLOW = (
    "rank",
    "rank --format csv",
    "rank --format json",
    "weights --learner classic",
    "evaluate",
    "export {out}/book.epub",
    "export {out}/book.html",
    "export {out}/book.pdf",
    "export {out}/book.docx",
    "export {out}/draft.epub --draft",
    "export {out}/winners",
    "import --images {source}/images",
    "import --story {source}/story.md",
    "import --votes {out}/winners/votes.csv",
    "import --scores {out}/winners/scores.csv",
)


def seconds(scratch, *arguments):
    """On the clock, and of CPU."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": f"{scratch}/bytecode", "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "curator", *map(str, arguments)]
    start, used = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return time.perf_counter() - start, sum(os.times()[2:4]) - used


def measure(book, scratch, with_import):
    out = Path(scratch) / book.parent.name

    def timed(command):
        name, *options = (word.format(out=out, source=book.parent) for word in command.split())
        return seconds(scratch, name, book, *options)

    def after_a_pick():
        with Project.open(book) as project:
            project.pick(5, project.rank(5)[-1]["filename"])
        return timed(ONE_PARAGRAPH)

    times = {command: min(timed(command) for _ in range(3)) for command in QUICK}
    times[AFTER_A_PICK] = min(after_a_pick() for _ in range(3))
    times |= {command: timed(command) for command in SLOW}
    if with_import:
        sources = ("--story", book.parent / "story.md", "--images", book.parent / "images")
        times["new"] = seconds(scratch, "new", out / "new.curator", *sources)
    shutil.rmtree(out)
    return times


def main(books, with_import):
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure(book, scratch, with_import) for book in books)
        print(f"{'seconds (CPU seconds)':66}" + "".join(f"{size:>11,} images" for size in SIZES))
        for command in small:
            name = command.replace("{out}/", "").replace("{source}/", "")
            print(
                f"{name:66}" + "".join("{:9.2f} ({:6.2f})".format(*each[command]) for each in (small, large))
            )
        for command in ("models", "doctor", f"demo {scratch}/demo --no-window"):
            print(
                f"{command.split()[0]:66}" + "{:9.2f} ({:6.2f})".format(*seconds(scratch, *command.split()))
            )
    for command in (ONE_PARAGRAPH, AFTER_A_PICK):
        print(
            f"{command}: {large[command][0] / small[command][0]:.2f}x on the large book (target: at most 2x)"
        )


if __name__ == "__main__":
    main(map(fresh_book, SIZES), "--import" in sys.argv)
