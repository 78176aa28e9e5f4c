import csv
import shutil

import numpy as np
import pytest
from PIL import ImageOps, PngImagePlugin

from curator.book.errors import Cancelled, CuratorError
from curator.book.locations import RESOURCES
from curator.images.decode import load_image
from curator.project import LibraryOptions, Project, arrange_library, commands, overview_of, taste_of
from curator.project.ingest.destinations import folder_for
from curator.project.views.grid import GridOptions, arrange_paragraph
from curator.project.views.illustrations import winners_of
from curator.project.views.storyboard import arrange_storyboard
from curator.scoring.jobs import ScorerSpec
from tests.support import retouches
from tests.support.books import curator, ids, picks, picture, placement, swap_in, table, tray
from tests.support.retouches import retouch, save

PAINTINGS = sorted((RESOURCES / "demo/images/04").iterdir())  # seeds of one prompt
CROP = (0.25, 0.2, 0.75, 0.8)
ALL = {"1/a.png", "1/b.png", "1/c.png"}


def winner(project):
    [chosen] = winners_of(project.refresh())
    return chosen.candidate


def tiles(project, number=1, **options):
    book = project.refresh()
    grid = arrange_paragraph(book, book.numbered(number).id, "Me", GridOptions(**options), taste_of(book))
    return [[each.filename for each in tile.stack] for tile in grid.tiles]


@pytest.fixture
def original(images):
    return images / "1/a.png"


@pytest.fixture
def picked(project, original):
    """1/a.png has won, and has a crop and alt text."""
    save(load_image(PAINTINGS[4], 240), original)
    project.import_images()
    project.pick(1, "a.png")
    project.submit(commands.set_crop(winner(project), CROP))
    project.submit(commands.set_alt_text(winner(project), "A serpent"))
    return project


@pytest.mark.parametrize("how", retouches.RETOUCHES)
def test_a_winner_overwritten_by_its_version_stays_the_winner(picked, original, how):
    before, weights, ballots = winner(picked), picked.weights(), picked.book.ballots
    retouch(original, how=how)
    assert "1/a.png was retouched, and stays the winner" in picked.import_images()[0]
    now = winner(picked)
    assert (now.image, now.alt, now.present, now.path) == (before.image, "A serpent", True, original)
    assert (now.width, now.height) == load_image(original).size and now.crop
    assert picks(picked) == [(1, "1/a.png")] and placement(picked)[1] == ALL
    assert (picked.weights(), picked.book.ballots) == (weights, ballots)
    assert picked.paragraphs()[0]["candidates"] == 3
    assert [tile.warning for tile in arrange_storyboard(picked.book, "").tiles] == [""]
    assert picked.import_images() == []


@pytest.mark.parametrize("how", [retouches.cropped, retouches.extended, retouches.upscaled])
@pytest.mark.parametrize("crop", [CROP, (0.75, 0.2, 0.25, 0.8)])
def test_the_crop_frames_the_same_thing(picked, original, tmp_path, how, crop):
    def exported(name):
        picked.export(tmp_path / name)
        [file] = (tmp_path / name).rglob("*crop*")
        return np.asarray(load_image(file).resize((32, 32)), float)

    picked.submit(commands.set_crop(winner(picked), crop))
    before = exported("before")
    retouch(original, how=how)
    assert np.abs(exported("after") - before).mean() < 4


def test_a_version_that_cuts_into_the_crop_is_told(picked, original):
    image = load_image(original)
    save(image.crop((image.width * 0.35, 0, image.width, image.height)), original)
    assert "cuts into its crop" in picked.import_images()[0]
    assert winner(picked).crop == pytest.approx((0, 0.2, 0.4 / 0.65, 0.8), abs=0.01)
    picked.use_original(1)
    assert winner(picked).crop == CROP


def test_keeping_a_winner_can_be_undone_and_stays_so(picked, original):
    retouch(original, how=retouches.cropped)
    picked.import_images()
    kept = winner(picked)
    assert picked.undo() == "Undid: keep a retouched winner."
    picked.import_images()
    assert (winner(picked).present, winner(picked).crop) == (False, CROP)
    assert picked.use_version(1, "1/a.png") == ["Paragraph 1 now uses 1/a.png."]
    assert winner(picked).content_id == kept.content_id
    assert winner(picked).crop == pytest.approx(kept.crop, abs=0.005)


@pytest.mark.parametrize("other", PAINTINGS[5:9])
def test_another_seed_never_inherits_the_pick(picked, original, tmp_path, other):
    kept = shutil.copy(original, tmp_path)
    save(load_image(other, 240), original)
    assert any("does not inherit the pick" in line for line in picked.import_images())
    with pytest.raises(CuratorError, match="missing or has been overwritten"):
        picked.export(tmp_path / "out.html")
    retouch(kept, original)
    picked.import_images()
    assert winner(picked).present


def test_a_winner_may_be_saved_again_and_again_and_then_restored(picked, original):
    first, saves = original.read_bytes(), []
    for seed, how in enumerate([retouches.inpainted, retouches.cropped, retouches.colour_corrected]):
        saves.append(retouch(original, how=how, seed=seed).read_bytes())
        picked.import_images()
    for content in (saves[0], saves[2], first):
        swap_in(original, content)
        assert "stays the winner" in " ".join(picked.import_images())
        assert winner(picked).present and tiles(picked)[0] == ["1/a.png"] and placement(picked)[1] == ALL
    assert (winner(picked).version, winner(picked).crop) == (0, CROP)


@pytest.mark.parametrize("backup", [None, "a.png~"])
@pytest.mark.parametrize("scans_between", [False, True])
def test_an_editor_may_write_and_then_rename(picked, original, backup, scans_between):
    written = retouch(original, original.with_name("new.png"))
    steps = [lambda: original.rename(original.with_name(backup)) if backup else original.unlink()]
    for step in [*steps, lambda: written.rename(original)]:
        if scans_between:
            picked.import_images()
        step()
    picked.import_images()
    assert winner(picked).version and (winner(picked).path, winner(picked).present) == (original, True)
    assert placement(picked)[1] == ALL


def test_a_half_written_file_loses_nothing(picked, original, tmp_path):
    whole = retouch(original, tmp_path / "whole.png").read_bytes()
    for content in (whole[:500], whole):
        original.write_bytes(content)
        picked.import_images()
    assert winner(picked).present


def test_a_winner_converted_to_another_format_stays(picked, original):
    for old, new in ((".png", ".jpg"), (".jpg", ".tif")):
        retouch(original.with_suffix(old), original.with_suffix(new))
        original.with_suffix(old).unlink()
        assert not any("Missing" in line for line in picked.import_images())
        assert tiles(picked)[0] == [f"1/a{new}"] and len(placement(picked)[1]) == 3


def test_files_that_only_exchange_names_keep_their_picks(project, images):
    one, other = save(load_image(PAINTINGS[4], 240), images / "1/a.png"), images / "1/b.png"
    retouch(one, other, retouches.inpainted)
    project.import_images()
    project.pick(1, "a.png")
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0]), one.write_bytes(contents[1])
    project.import_images()
    assert picks(project) == [(1, "1/b.png")] and not winner(project).version


@pytest.mark.parametrize(
    "name", ["1/a_big.png", "1/a.jpg", "2/a_big.png", "loose/final.webp", "../more/x.tif"]
)
def test_a_version_under_another_name_stacks_and_can_be_used(picked, original, images, name):
    (images.parent / "more").mkdir()
    picked.add_folder(images.parent / "more")
    version, weights = retouch(original, (images / name).resolve(), retouches.cropped), picked.weights()
    assert "is a version of the winner" in picked.import_images()[0]
    name = name.removeprefix("../more/")
    assert tiles(picked)[0] == ["1/a.png", name] and not tray(picked)
    assert [name] in tiles(picked, unfolded=frozenset([winner(picked).image]))
    assert winner(picked).path == original
    picked.use_version(1, name)
    assert picked.use_version(1, name) == ["That file is in use already."]
    assert (winner(picked).path, winner(picked).alt) == (version, "A serpent")
    assert tiles(picked)[0] == [name] and overview_of(picked.book).counts[winner(picked).paragraph] == 3
    assert picked.weights() == weights
    assert [(row["kind"], row["in_use"]) for row in picked.versions()] == [
        ("original", False),
        ("version", True),
    ]
    picked.use_original(1)
    assert (winner(picked).path, winner(picked).crop) == (original, CROP)


def test_another_candidate_is_no_version(picked):
    with pytest.raises(CuratorError, match="does not look like a version"):
        picked.use_version(1, "b.png")


def test_any_file_can_replace_a_winner_and_be_retouched_in_turn(picked, original, tmp_path):
    ballots, outside = picked.book.ballots, save(load_image(PAINTINGS[0], 200), tmp_path / "Downloads/3.png")
    notices = " ".join(picked.replace_with_file(1, outside))
    assert "crop was removed" in notices and "alt text" in notices and "Copied it" in notices
    content = outside.read_bytes()
    outside.unlink()
    assert picked.import_images() == [] and winner(picked).path.read_bytes() == content
    retouch(winner(picked).path)
    picked.import_images()
    assert (winner(picked).width > 200, winner(picked).present) == (True, True)
    assert picked.book.ballots == ballots and len(placement(picked)[3]) == 3 and not tray(picked)
    picked.use_original(1)
    assert (winner(picked).path, winner(picked).crop) == (original, CROP)


def test_a_file_in_the_book_replaces_a_winner_without_a_copy(picked, images, tmp_path):
    for path in (images / "2/b.png", picture(images / "not yet read.png", 9)):
        picked.replace_with_file(1, path)
        assert winner(picked).path == path
    assert not (tmp_path / "book versions").exists() and "2/b.png" in placement(picked)[2]
    with pytest.raises(CuratorError, match="not a PNG"):
        picked.replace_with_file(1, tmp_path / "story.md")
    with pytest.raises(CuratorError, match="has no pick"):
        picked.replace_with_file(2, images / "1/b.png")


def test_a_picture_that_has_won_twice_is_retouched_in_both_but_replaced_in_one(picked, original, images):
    picked.submit(commands.pick(ids(picked, 2)[0], [winner(picked).image], ()))
    retouch(original)
    picked.import_images()
    assert [each.candidate.present for each in winners_of(picked.book)] == [True, True]
    picked.replace_with_file(2, images / "3/a.png")
    assert picks(picked) == [(1, "1/a.png"), (2, "3/a.png")]


def test_a_version_goes_with_its_winner_and_stands_for_it_in_the_library(picked, original):
    retouch(original)
    picked.import_images()
    before = winner(picked)
    picked.submit(commands.move([before], ids(picked, 2)[0]))
    assert winner(picked) == before._replace(paragraph=ids(picked, 2)[0])
    assert placement(picked)[1] == {"1/b.png", "1/c.png"} and not tray(picked)
    options = LibraryOptions(show="picked")
    [tile] = arrange_library(picked.book, "Me", options, frozenset(), None, encoder=picked.encoder).tiles
    assert tile.candidate[:3] == winner(picked)[:3]


def test_votes_on_a_retouched_winner_come_back_from_a_file(project, images, original, tmp_path):
    shutil.copy(project.path, tmp_path / "copy.curator")
    project.pick(1, "a.png")
    weights = project.weights()
    retouch(original)
    project.import_images()
    project.export_votes(tmp_path / "votes.csv")
    with Project.open(tmp_path / "copy.curator") as copy:
        copy.import_images()
        copy.import_votes(tmp_path / "votes.csv")
        copy.import_images()
        assert winner(copy).present and copy.weights() == weights
    with Project.create(tmp_path / "new.curator", tmp_path / "story.md", images) as new:
        new.import_images()
        new.import_votes(tmp_path / "votes.csv")
        assert picks(new) == [(1, "1/a.png")]
    rows = "reviewer,ballot,kind,paragraph,filename,value", "Ann,x,pick,1,a.png,1", "Ann,x,pick,1,b.png,0"
    project.import_votes(table(tmp_path / "ann.csv", *rows))
    assert project.book.winners(winner(project).paragraph, "Ann") == [winner(project).image]


def test_a_manifests_pick_is_of_the_picture_and_not_of_its_name(make, images, tmp_path):
    rows = "paragraph,filename,picked", "1,a.png,1", "1,b.png,0", "2,c.png,1", "2,d.png,0"
    project = make(["a.png", "b.png", "c.png", "d.png"], manifest=table(tmp_path / "manifest.csv", *rows))
    before = project.book.picks
    retouch(images / "a.png", how=retouches.cropped), picture(images / "c.png", 1)
    project.import_images()
    assert project.book.picks == before
    assert [each.candidate.present for each in winners_of(project.book)] == [True, False]


def test_a_cancelled_scan_keeps_the_winner(picked, original):
    def cancel(stage, done, total):
        if done == total:
            raise Cancelled

    retouch(original)
    with pytest.raises(Cancelled):
        picked.scanner.scan(cancel)
    assert winner(picked).present


def test_a_version_is_put_back_into_a_book_that_was_replaced(picked, original, images):
    older = picked.path.read_bytes()
    retouch(original)
    picked.import_images()
    kept = winner(picked)
    swap_in(picked.path, older)
    picture(images / "1/0.png", 5)  # which takes the version's id
    with pytest.warns(UserWarning, match="until they are imported"):
        picked.import_images()
    assert winner(picked).content_id == kept.content_id


def test_the_commands_tell_of_versions_and_undo_them(picked, original, tmp_path):
    picked.close()
    book, content = picked.path, retouch(original, how=retouches.all_at_once).read_bytes()
    assert "Missing or changed" in curator("check", book).err
    exported = curator("export", book, tmp_path / "out")
    assert "stays the winner" in exported.err and "--original" in exported.err
    assert content in [each.read_bytes() for each in (tmp_path / "out").rglob("*.png")]
    with (tmp_path / "out/composites.csv").open(encoding="utf-8-sig") as file:
        assert {row["filename"] for row in csv.DictReader(file) if row["paragraph"] == "1"} == ALL
    for arguments in (["check", book], ["export", book, tmp_path / "out.html"]):
        assert "Using a retouched version of 1 winner" in curator(*arguments).err
    assert "file is gone" in curator("retouch", book, "--paragraph", 1, "--original").err
    rows = curator("retouch", book, "--paragraph", 1, "--use", "1/a.png", "--format", "json").json
    assert [(row["present"], row["in_use"]) for row in rows] == [(False, False), (True, True)]
    assert curator("retouch", book, "--original").code == 1


def test_a_winner_overwritten_before_it_was_scored_is_scored_from_its_version(picked, original, scorer):
    retouch(original)
    picked.import_images()
    picked.score(ScorerSpec())
    [row] = [row for row in picked.rank(1) if row["picked"]]
    assert None not in row["scores"].values()
    assert [job.path for job in scorer.jobs].count(original) == 1


def test_a_version_with_a_border_is_found_under_any_name(picked, original, images):
    save(ImageOps.expand(load_image(original), 20, "white"), images / "cover.png")
    picked.import_images()
    assert tiles(picked)[0] == ["1/a.png", "cover.png"]


def test_a_version_is_not_sent_where_new_files_go(picked, original, images):
    picked.submit(commands.configure(new_files_to=ids(picked, 3)[0]))
    retouch(original, images / "final.png")
    picked.import_images()
    assert "final.png" in placement(picked)[1] and len(placement(picked)[3]) == 3


def test_a_generated_picture_is_a_new_candidate_however_alike(picked, original):
    folder, written = folder_for(picked.book, winner(picked).paragraph), PngImagePlugin.PngInfo()
    written.add_text("parameters", "a serpent\nSteps: 20, Sampler: Euler, Seed: 42, Size: 96x72")
    by_hand = retouch(original, folder / "by hand.png")
    load_image(by_hand).save(by_hand, pnginfo=written)  # an upscaler may have a seed of its own
    load_image(original).save(folder / "seed-42.png", pnginfo=written)
    picked.add_folder(folder.parent)
    picked.import_images()
    assert [row["path"] for row in picked.versions()] == [str(original), str(by_hand)]
