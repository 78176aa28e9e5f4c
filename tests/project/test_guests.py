import shutil

import pytest

from curator.book.errors import CuratorError
from curator.book.story import Status
from curator.project import Actor, Project, WhoseVotes, commands
from tests.support.books import TEXTS, candidate, curator, ids, picks, picture, table, write_story

HEADER = "reviewer,ballot,kind,paragraph,filename,value"


@pytest.fixture
def theirs(project, tmp_path):
    """The guest's copy of a book in which the owner has made two picks."""
    project.pick(1, "a.png")
    project.pick(2, "a.png")
    with Project.open(shutil.copy(project.path, tmp_path / "theirs.curator")) as copy:
        yield copy


def sent(theirs, name="votes.csv"):
    theirs.export_votes(path := theirs.path.with_name(name))
    return path


def winners(project, number, reviewer):
    book = project.refresh()
    chosen = book.winners(book.numbered(number).id, reviewer)
    return [
        row["filename"]
        for row in project.rank(number)
        if candidate(project, number, row["filename"]).image in chosen
    ]


def test_a_guests_file_does_not_bring_back_what_the_owner_undid(project, theirs):
    project.undo()
    theirs.pick(3, "c.png", reviewer="Ann")
    assert project.import_votes(sent(theirs)) == ["Imported 1 ballot.", "2 ballots had been counted before."]
    assert (picks(project), winners(project, 3, "Ann")) == ([(1, "1/a.png")], ["3/c.png"])


@pytest.mark.parametrize("change", [(3, "c.png"), (1, "b.png"), (1,)])
def test_a_guest_who_votes_under_the_owners_name_changes_no_pick(project, theirs, change):
    before = picks(project)
    theirs.pick(*change)
    theirs.pick(4, "b.png", reviewer="Ann")
    project.import_votes(sent(theirs))
    assert (picks(project), winners(project, 4, "Ann")) == (before, ["4/b.png"])


@pytest.mark.parametrize("name", ["Me", "ME", " me "])
def test_a_table_under_the_owners_name_counts_once_the_user_says_whose_it_is(project, tmp_path, name):
    project.pick(1, "a.png")
    votes = table(tmp_path / "v.csv", HEADER, f"{name},7,pick,1,b.png,1", f"{name},7,pick,1,a.png,0")
    refused = curator("import", project.path, "--votes", votes)
    assert (refused.code, "--reviewer" in refused.err) == (1, True)
    assert curator("import", project.path, "--votes", votes, "--reviewer", "Ann").code == 0
    assert (picks(project), winners(project, 1, "Ann")) == ([(1, "1/a.png")], ["1/b.png"])
    project.import_votes(votes, reviewer="me")
    assert picks(project) == [(1, "1/b.png")]


def test_an_owner_who_votes_only_in_tables_can_go_on_but_no_copy_speaks_for_them(project, tmp_path):
    for number in (1, 2):
        project.import_votes(table(tmp_path / "v.csv", HEADER, f"olga,{number},pick,{number},a.png,1"))
    with Project.open(shutil.copy(project.path, tmp_path / "theirs.curator")) as copy:
        copy.pick(3, "a.png")
        with pytest.raises(WhoseVotes):
            project.import_votes(sent(copy))
    assert picks(project) == [(1, "1/a.png"), (2, "2/a.png")]


def test_a_cleared_pick_stops_counting_and_files_may_come_in_any_order(project, theirs):
    files = []
    for change in (["c.png"], [], ["c.png"], []):
        theirs.pick(3, *change, reviewer="Ann")
        files.append(sent(theirs, f"{len(files)}.csv"))
    seen = []
    for index in (0, 1, 0, 2, 1, 3, 2):
        project.import_votes(files[index])
        seen.append(len(winners(project, 3, "Ann")))
    assert seen == [1, 0, 0, 1, 1, 0, 0]
    assert {row["posterior_mean"] for row in project.rank(3, "flat")} == {0.2}


def test_an_undone_duel_stops_counting_and_an_undone_import_can_be_repeated(project, theirs):
    paragraph, a, b, _ = ids(theirs, 3)
    theirs.submit(commands.duel(paragraph, a, b), Actor("Ann"))
    project.import_votes(sent(theirs))
    project.undo()
    assert project.import_votes(sent(theirs))[0] == "Imported 1 ballot."
    theirs.undo(reviewer="Ann")
    project.import_votes(sent(theirs))
    assert {row["elo"] for row in project.rank(3)} == {None}


def test_votes_follow_their_paragraphs_and_their_renamed_files(project, theirs, tmp_path, images):
    paragraph, a, b, _ = ids(theirs, 4)
    theirs.pick(3, "b.png", reviewer="Ann")
    theirs.submit(commands.duel(paragraph, a, b), Actor("Ann"))
    project.reload_story(
        write_story(tmp_path / "story.md", ["New.", *TEXTS[:2], f"{TEXTS[2]} More.", *TEXTS[3:]])
    )
    (images / "3/b.png").rename(images / "3/best.png")
    project.import_images()
    assert project.import_votes(sent(theirs))[0] == "Imported 2 ballots."
    assert winners(project, 4, "Ann") == ["3/best.png"]
    assert {row["filename"]: row["elo"] for row in project.rank(5)}["4/a.png"] == 1516


def test_a_vote_never_lands_on_a_picture_saved_over_the_one_it_was_for(project, theirs, images):
    theirs.pick(3, "b.png", reviewer="Ann")
    seen = candidate(theirs, 3, "3/b.png").image
    picture(images / "3/b.png", 1)
    project.import_images()
    project.import_votes(sent(theirs))
    assert project.book.winners(project.book.numbered(3).id, "Ann") == [seen]


def test_a_guest_at_the_window_can_only_vote_and_undo_their_own(project, tmp_path):
    project.pick(1, "a.png")
    project.mark(2, Status.NEEDS_CANDIDATES)
    image, ann = candidate(project, 1, "1/b.png"), Actor("Ann")
    for command in (
        commands.shortlist([image], True),
        commands.set_alt_text(image, "Mine"),
        commands.set_crop(image, (0, 0, 1, 0.5)),
        commands.move([image], None),
        commands.set_trains(image.paragraph, False),
        commands.set_roles("Me", []),
        commands.reload_story(),
        commands.import_votes(tmp_path / "any.csv", "Me"),
    ):
        with pytest.raises(CuratorError, match="Only Me"):
            project.submit(command, ann)
    project.pick(2, "a.png", reviewer="Ann")
    assert [project.undo(reviewer="Ann") for _ in range(2)] == ["Undid: pick.", "There is nothing to undo."]
    assert (picks(project), len(project.paragraphs(Status.NEEDS_CANDIDATES))) == ([(1, "1/a.png")], 1)
