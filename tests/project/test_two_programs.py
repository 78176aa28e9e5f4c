"""Two connections to one book, which is all that SQLite sees of two programs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from curator.book.story import Status
from curator.project import Project, Topic, commands, taste_of
from curator.storage import files
from tests.support.books import TEXTS, candidate, figures, ids, picks, picture, write_story


@pytest.fixture
def other(project):
    with Project.open(project.path) as other:
        yield other


def test_a_vote_starts_from_what_the_other_has_written(project, other):
    paragraph, a, b, c = ids(project, 1)
    other.pick(1, "a.png", reviewer="Ann")
    project.submit(commands.toggle_pick(paragraph, b, [a, b, c], add=True))
    assert (project.book.owner, len(project.book.ballots)) == ("Ann", 1)
    assert picks(other) == [(1, "1/a.png"), (1, "1/b.png")]


def test_undoing_the_first_vote_keeps_the_owner_of_later_ones(project, other):
    project.pick(1, "a.png")
    other.pick(2, "a.png")
    project.undo()
    assert picks(project) == [(2, "2/a.png")]


def test_a_stale_view_never_leaves_its_fit_in_the_book(project, other, scorer):
    project.score()
    other.pick(1, "a.png")
    expected = figures(other)
    project.store_taste((project.book, taste_of(project.book)))
    with Project.open(project.path) as reopened:
        assert figures(reopened) == figures(project) == expected


def test_scores_from_outside_do_not_reload_the_book(project, other, scorer, images):
    project.score()
    before, heard = project.book, []
    project.writer.listeners.append(heard.append)
    picture(images / "1/d.png", 1)
    other.import_images()
    book = project.refresh()
    [change] = heard
    assert (change.touched(Topic.IMAGES), change.touched(Topic.VOTES)) == ({0, book.numbered(1).id}, set())
    assert not change.actor.is_person
    assert book.paragraphs is before.paragraphs and book.votes is before.votes
    assert len(project.rank(1)) == 4


def test_both_may_import_the_same_files(project, other, images):
    picture(images / "1/d.png", 1)
    (images / "1/empty.png").touch()
    notices = project.import_images(lambda *progress: other.import_images())
    assert notices == ["Could not read 1 file:", "  1/empty.png: the file is empty"]
    assert files.count_present(project.book.db) == 14


@pytest.mark.parametrize(
    "newer",
    [
        lambda other: other.pick(1, "c.png"),
        lambda other: (other.pick(1, "c.png"), other.pick(1, "b.png")),
        lambda other: other.pick(1),
        lambda other: other.mark(1, Status.NO_PICTURE),
    ],
)
def test_undo_never_erases_the_others_newer_action(project, other, newer):
    project.pick(2, "a.png")
    project.pick(1, "a.png")
    project.pick(1, "b.png")
    newer(other)
    expected = picks(other)
    assert project.undo() == "Did not undo “pick”: someone else has changed it since."
    assert picks(project) == expected
    project.undo()
    project.undo()
    assert picks(project) == expected[:-1]


def test_undo_hides_no_picture_that_another_has_chosen(project, other, tmp_path):
    project.pick(1, "a.png")
    project.submit(commands.copy([candidate(project, 1, "1/b.png")], project.book.numbered(5).id))
    other.pick(5, "1/b.png", reviewer="Ann")
    assert project.undo().startswith("Did not")
    project.reload_story(write_story(tmp_path / "story.md", [*TEXTS, "The end."]))
    other.submit(commands.copy([candidate(other, 1, "1/c.png")], other.book.numbered(7).id))
    other.pick(7, "1/c.png")
    assert project.undo().startswith("Did not")
    assert picks(project) == [(1, "1/a.png"), (7, "1/c.png")]


def test_a_guests_vote_does_not_stand_in_the_way_of_undo(project, other):
    project.pick(1, "a.png")
    other.pick(1, "b.png", reviewer="Ann")
    assert (project.undo(), picks(project), project.book.owner) == ("Undid: pick.", [], "Me")


def test_winners_added_at_once_by_threads_and_programs_are_all_kept(make, tmp_path):
    project = make([f"1/{letter}.png" for letter in "abcdefghijkl"], tmp_path / "crowded")
    paragraph, *seen = ids(project, 1, "abcdefghijkl")
    with Project.open(project.path) as other, ThreadPoolExecutor(6) as pool:

        def add(image):
            writer, reader = (project, other) if image % 2 else (other, project)
            reader.reload_story(write_story(tmp_path / f"{image}.md", [*TEXTS, f"Ending {image}."]))
            writer.submit(commands.toggle_pick(paragraph, image, seen, add=True))

        list(pool.map(add, seen))
    assert len(picks(project)) == 12


def test_a_snapshot_never_changes(project):
    project.pick(1, "a.png")
    book = project.book
    before = list(book.paragraphs), book.settings
    project.pick(1, "b.png")
    project.mark(2, Status.NO_PICTURE)
    project.set_title_page("Another")
    assert (book.ballots[0].marked, book.paragraphs, book.settings) == ([ids(project, 1)[1]], *before)
