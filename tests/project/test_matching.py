import shutil

import pytest
from PIL import Image, PngImagePlugin

from curator.book.errors import CuratorError
from curator.formats.names import MatchRule
from curator.project import Project, commands, preview
from curator.storage import files
from tests.support.books import TEXTS, candidate, material, picks, picture, placement, table, tray


def with_prompt(path, prompt):
    info = PngImagePlugin.PngInfo()
    info.add_text("parameters", f"{prompt}, oil painting\nSteps: 20, Sampler: Euler, Seed: 5")
    return picture(path, 77, pnginfo=info)


def test_manifest_outranks_folder_outranks_name_outranks_prompt(tmp_path):
    story, images = material(
        tmp_path, ["1/p2_a.png", "1/p2_b.png", "1747561806_t_t_f_0002-0004.png", "cat.png"]
    )
    with_prompt(images / "ComfyUI_00001_.png", TEXTS[4])
    with_prompt(images / "p6.png", TEXTS[0])
    manifest = table(tmp_path / "m.csv", "paragraph,filename", "3,p2_a.png", "3,gone.png")
    with Project.create(tmp_path / "b.curator", story, images, manifest=manifest) as project:
        notices = "\n".join(project.import_images())
        expected = {
            1: {"1/p2_b.png"},
            3: {"1/p2_a.png"},
            4: {"1747561806_t_t_f_0002-0004.png"},
            5: {"ComfyUI_00001_.png"},
            6: {"p6.png"},
        }
        assert placement(project) == expected
        assert list(tray(project)) == ["cat.png"]
        assert "Matched 5 images" in notices
        assert "1: no paragraph number in the name" in notices
        assert "gone.png: no such file" in notices
        names = list(files.read_files(project.book.db, 1))
        previewed = preview(project.book.story, images, names, MatchRule(), manifest)
        assert {number: set(each) for number, each in previewed.names.items()} == expected


def test_chapter_folders_and_patterns(make, tmp_path):
    assert placement(make(["ch2/001/a.png", "ch1/002/a.png"])) == {2: {"ch1/002/a.png"}, 4: {"ch2/001/a.png"}}
    other = make(["7_s0_1.png"], tmp_path / "other", rule=MatchRule("*_s{paragraph}_*", offset=1))
    assert placement(other) == {1: {"7_s0_1.png"}}


def test_an_image_is_its_content(make, images):
    project = make(["1/a.png"])
    for name in ("1/copy.png", "2/a.png"):
        (images / name).parent.mkdir(exist_ok=True)
        shutil.copy(images / "1/a.png", images / name)
    assert "Counted once: 1 exact copy of a candidate." in project.import_images()
    assert [row["candidates"] for row in project.paragraphs()] == [1, 1, 0, 0, 0, 0]
    project.pick(1, "copy.png")
    assert picks(project) == [(1, "1/a.png")]


def test_two_folders_may_hold_the_same_name(make, tmp_path):
    project = make(["1/a.png"])
    picture(tmp_path / "more/1/a.png", 1)
    project.add_folder(tmp_path / "more")
    project.import_images()
    _, second = sorted(placement(project)[1])
    project.pick(1, second)
    project.export_votes(tmp_path / "votes.csv")
    assert project.import_votes(tmp_path / "votes.csv")[0] == "Imported 0 ballots."
    assert picks(project) == [(1, second)]


def test_moving_and_copying_can_be_undone_and_outlast_a_scan(make, images):
    project = make(["1/a.png", "1/b.png", "cat.png"])
    before, second = placement(project), project.book.numbered(2).id
    project.submit(commands.move([tray(project)["cat.png"]], second))
    project.submit(commands.copy([candidate(project, 1, "1/a.png")], second))
    project.submit(commands.move([candidate(project, 1, "1/b.png")], None))
    picture(images / "3/new.png", 1)
    project.import_images()
    assert placement(project) == {1: {"1/a.png"}, 2: {"1/a.png", "cat.png"}, 3: {"3/new.png"}}
    assert list(tray(project)) == ["1/b.png"]
    for _ in range(3):
        project.undo()
    assert placement(project) == before | {3: {"3/new.png"}}


def test_a_winner_cannot_be_moved_away(project):
    project.pick(1, "a.png")
    with pytest.raises(CuratorError, match="pick"):
        project.submit(commands.move([candidate(project, 1, "1/a.png")], None))


def test_a_wrong_offset_can_be_put_right_and_back(make, images):
    project = make(["0/a.png", "1/a.png", "6/a.png"])
    before = placement(project)
    notices = project.add_folder(images, rule=MatchRule(offset=1))
    assert notices == ["Placed 2 images anew.", "Found no paragraph any more for 1 image."]
    assert placement(project) == {1: {"0/a.png"}, 2: {"1/a.png"}}
    assert tray(project)["6/a.png"].note == "the story has no such paragraph"
    project.add_folder(images, rule=MatchRule())
    assert placement(project) == before


def test_rematching_keeps_votes_and_moves_made_by_hand(make, images):
    project = make(["1/a.png", "1/b.png", "3/a.png", "3/b.png", "cat.png"])
    project.pick(1, "a.png")
    project.submit(
        commands.move(
            [candidate(project, 3, "3/a.png"), tray(project)["cat.png"]], project.book.numbered(6).id
        )
    )
    project.add_folder(images, rule=MatchRule(offset=1))
    voted = {"1/a.png", "1/b.png"}
    expected = {1: voted, 2: voted, 4: {"3/b.png"}, 6: {"3/a.png", "cat.png"}}
    assert placement(project) == expected
    assert picks(project) == [(1, "1/a.png")]
    project.undo()
    assert placement(project) == {1: voted, 2: voted, 3: {"3/a.png"}, 4: {"3/b.png"}}


def test_a_new_offset_takes_the_manifest_and_its_picks_along(make, tmp_path, images):
    manifest = table(tmp_path / "m.csv", "paragraph,filename,picked", "1,x.png,1", "1,y.png,0", "2,z.png,1")
    project = make(["x.png", "y.png", "z.png"], manifest=manifest)
    project.add_folder(images, rule=MatchRule(offset=1))
    project.import_images()
    assert placement(project) == {2: {"x.png", "y.png"}, 3: {"z.png"}}
    assert picks(project) == [(2, "x.png"), (3, "z.png")]
    with pytest.raises(CuratorError, match=r"x\.png to paragraph 0"):
        project.add_folder(images, rule=MatchRule(offset=-1))


def test_a_second_manifest_overrides_the_first_only_for_the_files_it_names(make, tmp_path, images):
    first = table(tmp_path / "m.csv", "paragraph,filename", "1,x.png", "1,y.png")
    project = make(["x.png", "y.png", "late/x.png"], manifest=first)
    project.add_folder(images, manifest=table(tmp_path / "m.csv", "paragraph,filename", "2,y.png"))
    project.add_folder(images / "late", manifest=table(tmp_path / "m.csv", "paragraph,filename", "3,x.png"))
    assert placement(project) == {1: {"x.png"}, 2: {"y.png"}, 3: {"late/x.png"}}
    with pytest.raises(CuratorError, match="is part of this book's folder"):
        project.add_folder(images / "late", rule=MatchRule(offset=1))


def test_a_rule_given_during_an_import_holds_for_all_of_it(tmp_path):
    story, images = material(tmp_path, [f"1/{index}x.png" for index in range(20)])
    with Project.create(tmp_path / "b.curator", story, images) as project:

        def progress(stage, done, total):
            if done:
                project.add_folder(images, rule=MatchRule(offset=1))

        project.import_images(progress)
        assert [row["candidates"] for row in project.paragraphs()] == [0, 20, 0, 0, 0, 0]


def past_winner(source, target, crop=None):
    target.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(source) as image:
        image.crop(crop).save(target, quality=88)


def large_candidates(folder):
    return [picture(folder / "2" / f"{letter}.png", ord(letter), (320, 240)) for letter in "abc"]


@pytest.mark.parametrize("crop", [None, (30, 20, 290, 220)])
def test_a_copied_past_winner_trains_as_its_original(make, tmp_path, images, crop):
    past_winner(large_candidates(images)[1], images / "ch1-2.5-crop-0002.jpg", crop)
    project = make([])
    assert picks(project) == [(2, "ch1-2.5-crop-0002.jpg")]
    flat = {row["filename"]: row["posterior_mean"] for row in project.rank(2, "flat")}
    assert (flat["2/b.png"], flat["2/a.png"]) == pytest.approx((0.2, 2 / 11))

    large_candidates(tmp_path / "plain/images")
    plain = make([], tmp_path / "plain")
    plain.pick(2, "b.png")
    assert [row["weight"] for row in project.weights()] == pytest.approx(
        [row["weight"] for row in plain.weights()]
    )


def test_a_past_winner_may_come_before_its_candidates(make, tmp_path, images):
    sources = large_candidates(tmp_path / "elsewhere")
    past_winner(sources[1], images / "ch1-2.5-nocrop-0002.jpg")
    project = make([])
    (images / "2").mkdir()
    for source in sources[0], sources[1]:
        shutil.copy(source, images / "2")
        notices = project.import_images()
    assert "Found the original of 1 re-saved or cropped winner." in notices
    shutil.copy(sources[2], images / "2")
    project.import_images()
    flat = [row["posterior_mean"] for row in sorted(project.rank(2, "flat"), key=lambda row: row["filename"])]
    assert flat == pytest.approx([2 / 11, 0.2, 0.2, 3 / 11])


def test_an_untouched_past_winner_is_not_taken_for_a_copy_of_its_twin(make, images):
    source = large_candidates(images)[0]
    past_winner(source, images / "2/twin.jpg")
    shutil.copy(source, images / "ch01-002-winner-0002.png")
    project = make([])
    assert picks(project) == [(2, "2/a.png")]
    assert len(project.book.ballots[0].images) == 4


def test_an_earlier_pick_is_adopted_once_and_never_over_the_users_own(make, images):
    project = make(["1/a.png", "ch1-1.5-nocrop-0001.jpg", "2/a.png"])
    project.pick(1)
    project.pick(2, "a.png")
    picture(images / "1/b.png", 1)
    picture(images / "ch1-2.5-nocrop-0002.jpg", 2)
    assert "Kept this book's own pick over an earlier one in 1 paragraph." in project.import_images()
    assert picks(project) == [(2, "2/a.png")]


@pytest.fixture
def two_runs(make, tmp_path):
    project = make(["1/a.png", "1/b.png"])
    project.add_folder(picture(tmp_path / "run2/1/a.png", 1).parents[1])
    project.import_images()
    return project


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("run2/1/a.png", "run2"),
        ("RUN2\\1\\A.png", "run2"),
        ("{home}/run2/1/a.png", "run2"),
        ("D:/old disk/run2/1/a.png", "run2"),
        ("images/1/a.png", "images"),
    ],
)
def test_a_path_means_its_own_folders_file(two_runs, tmp_path, written, meant):
    two_runs.pick(1, written.format(home=tmp_path))
    two_runs.export(tmp_path / "out")
    assert (tmp_path / "out/ch01-001-winner-0001.png").read_bytes() == (
        tmp_path / meant / "1/a.png"
    ).read_bytes()


@pytest.mark.parametrize("written", ["1/a.png", "a.png", "elsewhere/1/a.png"])
def test_a_name_that_two_folders_hold_is_not_guessed(two_runs, written):
    with pytest.raises(CuratorError, match=r"could be images/1/a\.png or run2/1/a\.png"):
        two_runs.pick(1, written)


@pytest.mark.parametrize("written", ["run2/1/b.png", "run3/1/b.png"])
def test_another_folders_path_is_not_taken_for_this_ones_file(two_runs, tmp_path, written):
    picture(tmp_path / "run3/1/b.png", 2)
    with pytest.raises(CuratorError, match="unknown image"):
        two_runs.pick(1, written)


def test_a_table_that_names_one_namesake_by_its_content_means_the_other_by_the_plain_name(two_runs, tmp_path):
    second = candidate(two_runs, 1, "run2/1/a.png").content_name
    two_runs.import_scores(table(tmp_path / "s.csv", "paragraph,filename,A", "1,1/a.png,1", f"1,{second},9"))
    scores = {row["filename"]: row["scores"]["A"] for row in two_runs.rank(1)}
    assert scores == {"images/1/a.png": 1, "run2/1/a.png": 9, "1/b.png": None}


def test_a_backtracking_pattern_is_not_stored(project, images):
    with pytest.raises(CuratorError, match="takes too long"):
        project.add_folder(images, rule=MatchRule(r"(\w+_?)+_p(?P<paragraph>\d+)"))
    assert project.refresh().folders[0].rule["pattern"] == ""
