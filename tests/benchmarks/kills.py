"""1,000 kills at random moments of picking, importing and scoring: `python -m tests.benchmarks.kills`."""

import os
import tempfile
from pathlib import Path

from tests.support.books import new_book
from tests.support.kills import WORK, kill_and_check

BOOKS, KILLS_A_BOOK = 100, 10

if __name__ == "__main__":
    confirmed = failures = 0
    for first in range(0, BOOKS * KILLS_A_BOOK, KILLS_A_BOOK):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["CURATOR_HOME"] = folder  # for the backups
            new_book(Path(folder)).close()
            for seed in range(first, first + KILLS_A_BOOK):
                try:
                    confirmed += kill_and_check(Path(folder) / "book.curator", WORK[seed % len(WORK)], seed)
                except AssertionError as error:
                    failures += 1
                    print(f"kill {seed}: {error!r}")
    print(f"{BOOKS * KILLS_A_BOOK} kills after {confirmed:,} confirmed picks")
    print(f"kills that lost a pick or damaged the book: {failures} (target 0)")
