"""Random work on one book by two programs, a guest and a sync program, against a plain model of it.

Meanwhile real threads score, scan and read the book.
"""

import itertools
import shutil
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from curator.images.facts import content_id_of
from curator.project import Project, ScoringService, WhoseVotes, check_book
from curator.project.taste.ranked import all_time_roster, roster_of
from curator.scoring.jobs import ScorerSpec
from tests.support.books import curator, new_book, picture, swap_in, write_story
from tests.support.stories import prose

POOL = prose(10)
FOLDERS = {number: POOL[number - 1] for number in range(1, 5)}  # what each number first stood for
programs, reviewers, choices = st.sampled_from([0, 1]), st.sampled_from(["Me", "Ann"]), st.integers(0, 59)
stories = st.lists(st.sampled_from(POOL), min_size=4, max_size=8, unique=True)
NO_PICK = (None, None)


class BookMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.path, self.serial = self.folder / "book.curator", itertools.count(1000)
        with new_book(self.folder) as made:
            made.pick(1, "a.png")
        self.story = POOL[:6]
        self.files = {path: content_id_of(path) for path in self.folder.glob("images/*/*")}
        # By reviewer and text: the winner, and a number that tells this pick from an equal one.
        self.picks = {("Me", POOL[0]): (self.files[self.folder / "images/1/a.png"], 0)}
        self.steps = {key: [] for key in itertools.product([0, 1], ["Me", "Ann"], ["undo", "redo"])}
        self.guest = Project.open(shutil.copy(self.path, self.folder / "guest.curator"))
        self.guest_picks, self.sent, self.newest_imported = {}, [], -1
        self.programs = [Project.open(self.path) for _ in range(2)]
        self.service = ScoringService(self.programs[0].writer, ScorerSpec(), lambda status: None)
        self.service.start()
        self.stopping, self.pool = threading.Event(), ThreadPoolExecutor(4)
        self.reader = self.pool.submit(self.keep_reading)

    def keep_reading(self):
        while not self.stopping.wait(0.01):
            self.programs[0].rank()
            self.programs[1].import_images()

    def teardown(self):
        self.stopping.set()
        try:
            self.reader.result()
            assert not self.service.status.error
            check_book(self.path)
        finally:
            self.service.stop()
            self.pool.shutdown()
            for project in (*self.programs, self.guest):
                project.close()
            shutil.rmtree(self.folder)

    def choose(self, project, paragraph, choice):
        """A paragraph's number and text, and one of its candidates or None."""
        book = project.refresh()
        chosen = book.paragraphs[paragraph % len(book.paragraphs)]
        options = [*roster_of(book, chosen.id).candidates, None]
        return chosen.number, chosen.text, options[choice % len(options)]

    @rule(program=programs, reviewer=reviewers, paragraph=choices, choice=choices)
    def pick(self, program, reviewer, paragraph, choice):
        number, text, winner = self.choose(self.programs[program], paragraph, choice)
        self.programs[program].pick(number, *([winner.content_name] if winner else []), reviewer=reviewer)
        cell = reviewer, text
        before, after = (
            self.picks.get(cell, NO_PICK),
            (winner.content_id, next(self.serial)) if winner else NO_PICK,
        )
        if before != after:
            self.picks[cell] = after
            self.steps[program, reviewer, "undo"].append((cell, before, after))
            self.steps[program, reviewer, "redo"].clear()

    @rule(paragraph=choices, choice=choices)
    def pick_at_once(self, paragraph, choice):
        both = [self.pool.submit(self.pick, *who, paragraph, choice) for who in ((0, "Me"), (1, "Ann"))]
        for each in both:
            each.result()

    @rule(program=programs, reviewer=reviewers, way=st.sampled_from(["undo", "undo", "redo"]))
    def step(self, program, reviewer, way):
        said = getattr(self.programs[program], way)(reviewer=reviewer)
        if not (stack := self.steps[program, reviewer, way]):
            assert said.startswith("There is nothing")
            return
        cell, before, after = stack.pop()
        assert said.startswith("Did not") == (self.picks[cell] != after), said
        if self.picks[cell] == after:
            self.picks[cell] = before
            self.steps[program, reviewer, "redo" if way == "undo" else "undo"].append((cell, after, before))

    @rule(program=programs, reviewer=reviewers, paragraph=choices, first=choices, second=choices)
    def undo_after_the_other_program(self, program, reviewer, paragraph, first, second):
        self.pick(program, reviewer, paragraph, first)
        self.pick(1 - program, reviewer, paragraph, second)
        self.step(program, reviewer, "undo")

    @rule(story=stories)
    def reload_from_the_command_line(self, story):
        self.story = story
        assert (
            curator("import", self.path, "--story", write_story(self.folder / "s.md", story), "--yes").code
            == 0
        )

    @rule(story=stories)
    def reload_and_undo(self, story):
        with Project.open(self.path) as project:
            project.reload_story(write_story(self.folder / "wrong.md", story), confirmed=True)
            project.undo()

    @rule(number=st.sampled_from(list(FOLDERS)), choice=choices, is_new=st.booleans())
    def save_or_move_a_file(self, number, choice, is_new):
        target = self.folder / f"images/{number}/x{next(self.serial)}x.png"
        movable = sorted(path for path in self.files if path.name != "a.png")
        source = (
            picture(self.folder / "new.png", next(self.serial)) if is_new else movable[choice % len(movable)]
        )
        self.files.pop(source, None)
        self.files[target] = content_id_of(source)
        source.rename(target)
        self.programs[1].import_images()

    @rule(name=st.sampled_from(["Bo", "Bo", "Me"]), paragraph=choices, choice=choices)
    def guest_votes_and_sends(self, name, paragraph, choice):
        number, text, winner = self.choose(self.guest, paragraph, choice)
        self.guest.pick(number, *([winner.filename] if winner else []), reviewer=name)
        if name == "Bo":
            self.guest_picks["Bo", text] = (winner.content_id, 0) if winner else NO_PICK
        self.guest.export_votes(path := self.folder / f"votes-{len(self.sent)}.csv")
        self.sent.append((path, dict(self.guest_picks)))

    @rule(choice=choices)
    def import_any_file_sent(self, choice):
        if self.sent:
            path, picks = self.sent[index := -1 - choice % len(self.sent)]
            with Project.open(self.path) as project, suppress(WhoseVotes):
                project.import_votes(path)
            if len(self.sent) + index > self.newest_imported:
                self.picks |= picks
                self.newest_imported = len(self.sent) + index

    @rule(paragraph=choices, choice=choices)
    def sync_puts_back_a_copy_from_before_a_pick(self, paragraph, choice):
        with self.programs[0].book.db.connection("BEGIN") as reading:
            reading.execute("SELECT * FROM settings").fetchall()
            stale = reading.serialize()
        self.pick(0, "Me", paragraph, choice)
        # Windows has the file rewritten in place, and a read in the middle of that rightly fails.
        alone = self.programs[0].book.db.connection("BEGIN EXCLUSIVE")
        with alone if sys.platform == "win32" else nullcontext():
            swap_in(self.path, stale)
        self.programs[0].refresh()

    @invariant()
    def every_program_agrees_with_the_model(self):
        expected = {cell: [winner] for cell, (winner, _) in self.picks.items() if winner}
        with Project.open(self.path) as newcomer:
            for book in (each.refresh() for each in (newcomer, *self.programs)):
                assert (book.owner, [each.text for each in book.paragraphs]) == ("Me", self.story)
                found, ids = {}, {each.text: each.id for each in book.by_id.values()}
                for (text, paragraph), reviewer in itertools.product(ids.items(), ["Me", "Ann", "Bo"]):
                    if winners := book.winners(paragraph, reviewer):
                        known = all_time_roster(book, paragraph).candidates
                        found[reviewer, text] = [each.content_id for each in known if each.image in winners]
                assert found == expected
                assert len(ids) == len(book.by_id), "a paragraph came back as a new one"
                for path, content_id in self.files.items():
                    shown = roster_of(book, ids[FOLDERS[int(path.parent.name)]]).candidates
                    assert content_id in {each.content_id for each in shown}


@pytest.mark.filterwarnings("error")
@pytest.mark.usefixtures("scorer")
def test_a_book_follows_its_model():
    run_state_machine_as_test(BookMachine, settings=settings(max_examples=15, stateful_step_count=30))
