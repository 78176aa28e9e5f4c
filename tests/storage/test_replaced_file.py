"""A sync program changes the book's file while the book is open."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from curator.book.errors import CuratorError
from curator.project import Command, Project, check_book, commands
from tests.support.books import (
    TEXTS,
    candidate,
    figures,
    ids,
    new_book,
    picks,
    picture,
    scores_table,
    swap_in,
    write_story,
)

WAYS = [swap_in, Path.write_bytes]


@pytest.fixture
def project(tmp_path):
    with new_book(tmp_path) as project:
        project.pick(1, "a.png")
        yield project


def on_disk(project, read=picks):
    with Project.open(project.path) as reopened:
        return read(reopened)


@pytest.mark.parametrize("replace", WAYS)
def test_picks_go_into_an_identical_copy(project, replace):
    for number in (2, 3, 4):
        replace(project.path, project.path.read_bytes())
        project.pick(number, "a.png")
    assert on_disk(project) == [(number, f"{number}/a.png") for number in (1, 2, 3, 4)]
    assert [path.name for path in project.path.parent.glob("book.*")] == ["book.curator"]


@pytest.mark.parametrize("replace", WAYS)
@pytest.mark.parametrize("noticed_by", ["a report", "closing"])
def test_all_that_an_older_version_lacks_is_put_back(project, tmp_path, replace, noticed_by):
    older = project.path.read_bytes()
    project.import_scores(scores_table(project, tmp_path / "scores.csv"))
    project.pick(1, "b.png")
    project.pick(2, "c.png")
    project.pick(3, "c.png")
    project.undo()
    project.submit(commands.set_alt_text(candidate(project, 2, "2/c.png"), "A gate"))
    project.reload_story(write_story(tmp_path / "story.md", ["A new opening.", *TEXTS]))
    expected = figures(project)
    replace(project.path, older)
    project.paragraphs() if noticed_by == "a report" else project.close()
    assert on_disk(project, figures) == expected
    assert on_disk(project, lambda book: candidate(book, 3, "2/c.png").alt) == "A gate"


def test_a_swap_in_the_middle_of_a_commit_loses_nothing_and_repeats_nothing(project):
    copies, (paragraph, a, b, _) = [project.path.read_bytes()], ids(project, 2)

    def pick_and_swap(draft):
        commands.toggle_pick(paragraph, a, [a, b]).run(draft)
        if copies:
            swap_in(project.path, copies.pop())

    project.submit(Command("Pick", pick_and_swap))
    assert on_disk(project) == [(1, "1/a.png"), (2, "2/a.png")]


def test_work_from_another_computer_is_merged_and_a_clash_is_told(project, tmp_path):
    with Project.open(shutil.copy(project.path, tmp_path / "laptop.curator")) as laptop:
        project.pick(2, "a.png")
        project.pick(3, "a.png")
        laptop.pick(3, "b.png")
        laptop.pick(4, "b.png")
    swap_in(project.path, laptop.path.read_bytes())
    with pytest.warns(UserWarning, match=r"lacks 1 change:\n  Pick: that version has a newer change"):
        project.refresh()
    assert on_disk(project) == [(1, "1/a.png"), (2, "2/a.png"), (3, "3/b.png"), (4, "4/b.png")]


def test_a_pick_waits_for_its_picture_and_never_lands_on_another(project, tmp_path):
    older = project.path.read_bytes()
    picture(tmp_path / "images/2/new.png", 1)
    project.import_images()
    project.pick(2, "new.png")
    picture(tmp_path / "images/1/takes its id.png", 2)
    swap_in(project.path, older)
    with pytest.warns(UserWarning, match="lacks its pictures"):
        assert picks(project) == [(1, "1/a.png")]
    project.import_images()
    assert on_disk(project) == [(1, "1/a.png"), (2, "2/new.png")]


def test_nothing_is_confirmed_into_another_book_or_none(project, tmp_path):
    ours = project.path.read_bytes()
    new_book(tmp_path / "other").close()
    swap_in(project.path, other := (tmp_path / "other/book.curator").read_bytes())
    with pytest.raises(CuratorError, match="Another book"):
        project.pick(2, "a.png")
    assert project.path.read_bytes() == other
    if os.name == "nt":  # which deletes no open file
        project.book.db.close()
    project.path.unlink()
    with pytest.raises(CuratorError, match="no book at"):
        project.pick(2, "a.png")
    assert not project.path.exists()
    swap_in(project.path, ours)
    project.pick(2, "b.png")
    assert on_disk(project) == [(1, "1/a.png"), (2, "2/b.png")]


def test_a_pick_that_cannot_be_put_back_at_once_is_put_back_later(tmp_path, monkeypatch):
    with new_book(tmp_path) as project:
        older = project.path.read_bytes()
        project.pick(1, "a.png")
        swap_in(project.path, older)
        with monkeypatch.context() as patch, pytest.raises(CuratorError, match="disk is busy"):
            patch.setattr(project.book.db, "_cannot_save", "the disk is busy")
            project.refresh()
        assert picks(project) == [(1, "1/a.png")]


@pytest.mark.skipif(sys.platform == "win32", reason="an open journal cannot be removed there")
def test_a_commit_whose_journal_another_program_removed_counts_once(tmp_path):
    with new_book(tmp_path) as project:
        paragraph, *shown = ids(project, 1)
        click = commands.toggle_pick(paragraph, shown[0], shown)

        def run(draft):
            click.run(draft)
            Path(f"{project.path}-journal").unlink()

        project.submit(replace(click, run=run))
        assert picks(project) == [(1, "1/a.png")]
    check_book(project.path)
