import pytest

from curator.book.errors import Unconfirmed
from curator.book.story import Status
from curator.project import Project, commands, overview_of
from tests.support.books import (
    TEXTS,
    candidate,
    curator,
    figures,
    material,
    picks,
    picture,
    placement,
    table,
    write_story,
)
from tests.support.stories import prose


def reload(project, texts):
    return project.reload_story(write_story(project.path.with_name("edited.md"), texts))


def test_picks_and_imported_scores_stay_with_their_paragraphs(scored):
    scored.pick(2, "a.png")
    before = scored.rank(2)
    reload(scored, ["A new opening.", TEXTS[0], TEXTS[1] + " One more thing.", *TEXTS[2:]])
    assert scored.rank(3) == [row | {"paragraph": 3} for row in before]
    assert picks(scored) == [(3, "2/a.png")]


def test_a_pick_whose_paragraph_is_cut_is_kept_shown_and_returns(scored, tmp_path):
    scored.pick(2, "a.png")
    before = figures(scored)
    notices = reload(scored, TEXTS[:1] + TEXTS[2:])
    assert "Kept 1 pick whose paragraph has left the story:" in notices
    assert any("2/a.png" in line for line in scored.export(tmp_path / "out"))
    assert picks(scored) == []
    reload(scored, TEXTS)
    assert figures(scored) == before


def test_an_unplaced_pick_can_be_given_a_paragraph(project):
    project.pick(2, "a.png")
    project.submit(commands.set_alt_text(candidate(project, 2, "2/a.png"), "A gate"))
    reload(project, TEXTS[:1] + TEXTS[2:])
    [lost] = overview_of(project.book).unplaced
    project.submit(commands.attach(lost.id, project.book.numbered(5).id))
    assert (picks(project), overview_of(project.book).unplaced) == ([(5, "2/a.png")], [])
    assert candidate(project, 5, "2/a.png").alt == "A gate"
    project.undo()
    assert overview_of(project.book).unplaced == [lost]


def test_images_that_waited_for_a_longer_story_are_placed(make):
    project = make(["7/a.png"])
    assert "Placed 1 image anew." in reload(project, [*TEXTS, "The end."])
    assert placement(project) == {7: {"7/a.png"}}


def test_a_story_reloaded_during_an_import(tmp_path):
    story, images = material(tmp_path, [f"6/{index}x.png" for index in range(20)])
    with Project.create(tmp_path / "b.curator", story, images) as project:

        def progress(stage, done, total):
            if len(project.book.paragraphs) == 6:
                reload(project, TEXTS[:5])

        assert "  20: the story has no such paragraph" in project.import_images(progress)


def inserted(project):
    return reload(project, ["A new opening.", *TEXTS])


@pytest.mark.parametrize(
    ("there", "new", "number"),
    [
        ("3/a.png", "3/new.png", 4),
        ("3/a.png", "3/upscaled/new.png", 4),
        ("ch2/001/a.png", "ch2/001/new.png", 5),
        ("p3_a.png", "p3_new.png", 4),
        ("3/a.png", "second run/3/new.png", 3),
        ("3/a.png", "2/new.png", 2),
    ],
)
def test_a_new_file_joins_those_that_have_its_number(make, images, there, new, number):
    project = make([there])
    inserted(project)
    picture(images / new, 1)
    project.import_images()
    assert new in placement(project)[number]


def test_a_folder_keeps_its_paragraph_when_all_its_files_are_made_anew(project, images):
    inserted(project)
    for seed, path in enumerate(sorted(images.glob("3/*"))):
        picture(path, seed)
    assert project.import_images() == ["Matched 3 images: 3 by their number before the story was edited."]
    assert placement(project)[4] == {"3/a.png", "3/b.png", "3/c.png"}


def test_folders_renamed_to_the_new_numbers_stay_with_their_paragraphs(project, images):
    inserted(project)
    for number in (4, 3, 2, 1):
        (images / str(number)).rename(images / str(number + 1))
    project.import_images()
    picture(images / "3/new.png", 1)
    project.import_images()
    assert placement(project)[3] == {"3/a.png", "3/b.png", "3/c.png", "3/new.png"}


def test_a_file_renamed_to_another_number_goes_there(make, images):
    project = make(["p1_a.png", "p1_b.png", "p2_a.png"])
    (images / "p1_b.png").rename(images / "p5_b.png")
    (images / "p2_a.png").rename(images / "p2_best.png")
    project.import_images()
    assert placement(project) == {1: {"p1_a.png"}, 2: {"p2_best.png"}, 5: {"p5_b.png"}}


@pytest.mark.parametrize("texts", [["A new opening.", *TEXTS], TEXTS[1:4], [*TEXTS[3:], *TEXTS[:3]]])
def test_tables_written_earlier_follow_their_paragraphs(scored, make, tmp_path, texts):
    for number in (2, 4):
        scored.pick(number, "b.png")
    scored.export(tmp_path / "out")
    other = make(name="other.curator")
    for project in (scored, other):
        reload(project, texts)
    assert "before the story was edited" in other.import_scores(tmp_path / "out/scores.csv")[-1]
    other.import_votes(tmp_path / "out/votes.csv")
    assert figures(other) == figures(scored)


def test_a_table_whose_numbers_could_be_old_or_new_is_not_guessed_at(project, tmp_path):
    inserted(project)
    scores = table(tmp_path / "s.csv", "paragraph,filename,Action", "3,a.png,9")
    refused = curator("import", project.path, "--scores", scores)
    assert (refused.code, "story has been edited" in refused.err, "--yes" in refused.err) == (1, True, True)
    project.import_scores(scores, confirmed=True)
    assert [(row["paragraph"], row["filename"]) for row in project.rank() if row["scores"]["Action"]] == [
        (3, "2/a.png")
    ]


@pytest.mark.parametrize("wrong", [prose(20)[10:], ["“Yes.”", *prose(20)[10:]], [TEXTS[0], "“Yes.”", "No."]])
@pytest.mark.parametrize("way_back", ["reload", "undo", "reload, edited"])
def test_the_wrong_story_and_then_the_right_one_restores_everything(make, tmp_path, images, wrong, way_back):
    right = [TEXTS[0], "“Yes.”", TEXTS[1], "“Yes.”", TEXTS[2], TEXTS[3]]
    project = make([])
    project.reload_story(write_story(tmp_path / "story.md", right), confirmed=True)
    material(tmp_path / "more", [f"{number}/{letter}.png" for number in (1, 2, 3, 4, 9) for letter in "ab"])
    project.add_folder(tmp_path / "more/images")
    project.import_images()
    project.pick(2, "a.png")
    project.pick(4, "b.png")
    project.mark(6, Status.NEEDS_CANDIDATES)
    before, other = figures(project), write_story(tmp_path / "other.md", wrong)
    with pytest.raises(Unconfirmed, match="may be another story"):
        project.reload_story(other)
    assert figures(project) == before
    project.reload_story(other, confirmed=True)
    if way_back == "undo":
        assert project.undo() == "Undid: reload the story."
    else:
        reload(project, [*right[:2], right[2] + " More." * ("edited" in way_back), *right[3:]])
    assert figures(project) == before
    assert [row["paragraph"] for row in project.paragraphs(Status.NEEDS_CANDIDATES)] == [6]


def test_a_reload_can_be_undone_and_redone(project):
    project.pick(2, "a.png")
    before = project.book.story
    inserted(project)
    after = project.book.story
    project.undo()
    assert (project.book.story, picks(project)) == (before, [(2, "2/a.png")])
    project.redo()
    assert (project.book.story, picks(project)) == (after, [(3, "2/a.png")])


def test_a_pick_follows_its_line_into_a_stanza(make):
    project = make(["7/a.png"])
    lines = ["The cat is fed", "And all the house has gone to bed"]
    reload(project, [*TEXTS, *lines])
    project.pick(7, "a.png")
    reload(project, [*TEXTS, "\n".join(lines)])
    assert (picks(project), len(project.paragraphs())) == ([(7, "7/a.png")], 7)
    reload(project, [*TEXTS, *lines])
    assert (picks(project), project.paragraphs()[6]["text"]) == ([(7, "7/a.png")], lines[0])
