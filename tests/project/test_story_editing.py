from curator.project import Project
from tests.support.books import TEXTS, candidate, figures, material, picks, placement, write_story


def reload(project, texts):
    return project.story_editing.reload(write_story(project.path.with_name("edited.md"), texts))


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
    project.arranging.set_alt_text(candidate(project, 2, "2/a.png"), "A gate")
    reload(project, TEXTS[:1] + TEXTS[2:])
    [lost] = project.story_editing.unplaced()
    project.story_editing.attach(lost.id, project.book.numbered(5).id)
    assert (picks(project), project.story_editing.unplaced()) == ([(5, "2/a.png")], [])
    assert candidate(project, 5, "2/a.png").alt == "A gate"
    project.undo()
    assert project.story_editing.unplaced() == [lost]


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
