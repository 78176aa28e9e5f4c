"""Kill a program at a random moment of its work on a book, and check what is left.

`python -m tests.support.kills WORK BOOK SEED` is that program. It prints each pick once it is confirmed.
"""

import itertools
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from curator.book.rubric import Category, Rubric
from curator.project import Project
from tests.support.books import FakeScorer, ids, picture, table

WORK = ("picking", "importing", "scoring")
PARAGRAPHS = range(1, 5)
VOTERS_A_FILE = 40


def kill_and_check(book, work, seed):
    """Returns how many picks had been confirmed."""
    command = [sys.executable, "-m", __name__, work, book, str(seed)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2]) as child:
        first = child.stdout.readline()
        time.sleep(random.Random(seed).uniform(0, 0.4))
        assert child.poll() is None, "it ended by itself"
        child.kill()
        confirmed = [line.split() for line in [first, *child.stdout] if line.endswith("\n")]
    with closing(sqlite3.connect(book)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
    with Project.open(book) as project:
        for reviewer, number, letter in confirmed:
            paragraph, image = ids(project, int(number), letter)
            assert project.book.winners(paragraph, reviewer) == [image]
        assert all(len(ballot.images) == 3 for ballot in project.book.ballots), "half a ballot"
        assert sum(ballot.name == "file" for ballot in project.book.ballots) % VOTERS_A_FILE == 0, (
            "half a file"
        )
        for row in project.rank():
            assert len({score is None for score in row["scores"].values()}) == 1, "half an image's scores"
        (book.parent / "images/5").mkdir(exist_ok=True)
        project.import_images()
        assert len(project.rank(5)) == len(list(book.parent.glob("images/5/*")))
    return len(confirmed)


def _import(project, name, seed):
    folder = project.path.parent
    for index in range(3):
        picture(folder / "draft.png", [seed, index]).replace(folder / f"images/5/{name}-{index}.png")
    project.import_images()
    rows = (
        f"{name}-{voter},file,pick,1,{x}.png,{int(x == 'a')}" for voter in range(VOTERS_A_FILE) for x in "abc"
    )
    project.import_votes(table(folder / "votes.csv", "reviewer,ballot,kind,paragraph,filename,value", *rows))


def _work(work, book, seed):
    FakeScorer(pytest.MonkeyPatch())
    chance = random.Random(seed)
    (Path(book).parent / "images/5").mkdir(exist_ok=True)
    with Project.open(book) as project:
        for turn in itertools.count():
            name, number, letter = f"r{seed}x{turn}", chance.choice(PARAGRAPHS), chance.choice("abc")
            project.pick(number, f"{letter}.png", reviewer=name)
            print(name, number, letter, flush=True)
            if work == "importing":
                _import(project, name, chance.getrandbits(60))
            elif work == "scoring":
                project.set_rubric(Rubric(name, tuple(Category(each, f"{name} {each}?") for each in "ABC")))
                project.score()


if __name__ == "__main__":
    _work(*sys.argv[1:])
