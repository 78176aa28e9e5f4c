"""Two connections to one book, which is all that SQLite sees of two programs."""

import pytest

from curator.book.story import Status
from curator.project import Project
from curator.project.state import Topic
from curator.storage import files
from tests.support.books import TEXTS, figures, ids, picks, picture, write_story


@pytest.fixture
def other(project):
    with Project.open(project.path) as other:
        yield other


def test_a_vote_starts_from_what_the_other_has_written(project, other):
    paragraph, a, b, c = ids(project, 1)
    other.voting.switch_reviewer("Ann")
    other.pick(1, "a.png")
    project.voting.toggle_pick(paragraph, b, [a, b, c], add=True)
    assert (project.voting.owner, len(project.book.ballots)) == ("Ann", 1)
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
    project.learning.refit()
    project.learning.cache_fit()
    with Project.open(project.path) as reopened:
        assert figures(reopened) == figures(project) == expected


def test_scores_from_outside_do_not_reload_the_book(project, other, scorer, images):
    project.score()
    heard = []
    project.book.listeners.append(lambda change: heard.append(change.topic))
    other.rank()
    project.book.notice_outside_changes()
    assert heard == []
    picture(images / "1/d.png", 1)
    other.import_images()
    project.book.notice_outside_changes()
    assert heard == [Topic.IMAGES]
    assert len(project.rank(1)) == 4


def test_both_may_import_the_same_files(project, other, images):
    picture(images / "1/d.png", 1)
    (images / "1/empty.png").touch()
    notices = project.import_images(lambda *progress: other.import_images())
    assert notices == ["Could not read 1 file:", "  1/empty.png: the file is empty"]
    assert files.count_present(project.book.db) == 14


def test_undo_does_not_reach_back_past_the_others_new_story(project, other, tmp_path):
    project.voting.set_status(project.book.numbered(6).id, Status.NO_PICTURE)
    other.story_editing.reload(write_story(tmp_path / "story.md", TEXTS[:5]))
    assert project.history.undo() is None
