import re

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from curator.book.errors import Cancelled, CuratorError
from curator.book.locations import RESOURCES
from curator.book.story import Status
from curator.formats.writers import ballot
from curator.images.decode import load_image
from curator.project import (
    GridOptions,
    LibraryOptions,
    arrange_library,
    arrange_paragraph,
    commands,
    taste_of,
)
from tests.support.answers import Page
from tests.support.books import candidate, curator, ids, picture, write_story
from tests.support.retouches import all_at_once, retouch, save


def test_the_page_is_the_same_whatever_the_owner_has_picked_cropped_or_scored(project, request):
    before = Page(project).path.read_bytes()
    request.getfixturevalue("scored")
    project.pick(1, "b.png")
    winner = candidate(project, 1, "1/b.png")
    project.submit(commands.set_crop(winner, (0.6, 0, 0.1, 0.5)))
    project.submit(commands.set_alt_text(winner, "The winner"))
    project.submit(commands.shortlist([winner], True))
    assert Page(project).path.read_bytes() == before


def test_the_page_holds_no_prompt_name_path_or_metadata(project, images, tmp_path):
    info = PngImagePlugin.PngInfo()
    info.add_text("parameters", "a confidential dragon\nSteps: 20, Seed: 987654321")
    picture(images / "1/confidential.png", 7, pnginfo=info)
    project.import_images()
    page = Page(project)
    text = re.sub(r"base64,[^\"]+", "", page.path.read_text("utf-8"))
    content_id = candidate(project, 1, "1/a.png").content_id[:8]
    private = (
        "confidential",
        "987654321",
        ".png",
        tmp_path.name,
        content_id,
        project.book.settings.book_id,
        "://",
    )
    assert [each for each in private if each in text] == []
    assert len(page.pictures(1)) == 4
    for shown in page.pictures(1).values():
        assert {"exif", "xmp", "icc_profile"}.isdisjoint(shown.info)


def test_the_storys_file_name_is_not_taken_for_its_title(project, tmp_path):
    project.reload_story(write_story(tmp_path / "draft_7 final.md"))
    assert "draft" not in Page(project).root.text_content()
    project.set_title_page(title="The Lamp")
    assert Page(project).root.findtext(".//h1") == "The Lamp"


def test_it_shows_the_pick_and_the_best_others_but_no_reject_or_near_duplicate(scored, images):
    Image.open(images / "2/a.png").resize((192, 144)).save(images / "2/twin.png")
    scored.import_images()
    paragraph, a, b, c = ids(scored, 3)
    scored.submit(commands.reject(paragraph, [b], [a, b, c]))
    scored.mark(4, Status.NO_PICTURE)
    scored.pick(2, "a.png")
    page = Page(scored)
    assert list(page.shown) == [1, 2, 3]
    assert (page.names(2), page.names(3)) == (["2/a.png", "2/b.png", "2/c.png"], ["3/a.png", "3/c.png"])
    scored.pick(1, scored.rank(1)[-1]["filename"])
    best = [row["filename"] for row in scored.rank(1)[:2]]
    assert Page(scored, candidates=2).names(1) == sorted(best)


def test_a_large_winner_is_no_larger_than_the_others(project, images):
    picture(images / "1/large.png", 7, (960, 720))
    project.import_images()
    project.pick(1, "large.png")
    assert [each.size for each in Page(project).pictures(1).values()] == [(96, 72)] * 4


@pytest.fixture
def painted(project, images):
    """1/a.png has won, and has detail enough for a version of it to be recognised."""
    save(load_image(sorted((RESOURCES / "demo/images/04").iterdir())[4], 240), images / "1/a.png")
    project.import_images()
    project.pick(1, "a.png")
    return Page(project)


def test_a_winner_retouched_under_another_name_is_shown_as_it_was(project, painted, images):
    before = painted.path.read_bytes()
    version = retouch(images / "1/a.png", images / "1/a final.png", all_at_once)
    project.import_images()
    assert Page(project).path.read_bytes() == before
    project.replace_with_file(1, version)
    assert Page(project).path.read_bytes() == before


def test_an_overwritten_winner_keeps_its_size_its_shape_and_its_votes(project, painted, images):
    retouch(images / "1/a.png", how=all_at_once)
    sizes = [{tag: each.size for tag, each in page.pictures(1).items()} for page in (painted, Page(project))]
    assert sizes[0] == sizes[1]
    project.import_answer(painted.answer("Ann", {1: ["1/a.png"]}))
    assert [(row["filename"], row["agrees"]) for row in project.friends()] == [("1/a.png", True)]


def test_a_winner_replaced_by_another_picture_is_shown_as_that(project, painted, tmp_path):
    project.replace_with_file(1, save(Image.new("RGB", (900, 900), "red"), tmp_path / "red.png"))
    shown = Page(project).pictures(1)
    assert len(shown) == 3
    assert np.mean(shown[painted.tags["1/a.png"]], axis=(0, 1)) == pytest.approx([255, 0, 0], abs=5)


def test_a_guest_sees_no_sign_of_a_winners_version(project, painted, images):
    def seen():
        book = project.refresh().seen_by("Gil")
        grid = arrange_paragraph(book, 1, "Gil", GridOptions(), taste_of(book))
        library = arrange_library(book, "Gil", LibraryOptions(), frozenset(), None, encoder=project.encoder)
        return [tile.stack for tile in grid.tiles + library.tiles], grid.summary

    before = seen()
    version = retouch(images / "1/a.png", images / "1/a final.png")
    project.import_images()
    assert seen() == before
    project.replace_with_file(1, version)
    assert seen() == before
    retouch(images / "1/a.png", how=all_at_once)
    project.import_images()
    assert {(each.version, each.version_of, each.present) for stack in seen()[0] for each in stack} == {
        (0, 0, True)
    }


def test_missing_files_are_left_out_and_named(project, images):
    project.pick(1, "a.png")
    for name in ("1/a.png", "2/a.png", "2/b.png"):
        (images / name).unlink()
    (images / "1/b.png").rename(images / "1/renamed.png")
    page = Page(project)
    assert (page.names(1), 2 in page.shown) == (["1/c.png", "1/renamed.png"], False)
    assert [each[-4:] for each in page.notices[1:]] == ["¶ 2.", "¶ 1."]


def test_pictures_of_pure_noise_keep_to_their_share_of_the_size(make, images, monkeypatch):
    """A 25th of the usual ballot, with a 25th of the bytes."""
    monkeypatch.setattr(ballot, "_AIMED_AT_BYTES", ballot._AIMED_AT_BYTES // 25)
    project = make([])
    for seed in range(12):
        (folder := images / str(seed % 2 + 1)).mkdir(exist_ok=True)
        noise = np.random.default_rng(seed).integers(0, 2, (700, 700, 3), np.uint8) * 255
        Image.fromarray(noise).save(folder / f"{'abcdefghijkl'[seed]}.bmp")
    project.import_images()
    page = Page(project)
    assert [len(each) for each in page.shown.values()] == [6, 6]
    assert 300_000 < page.path.stat().st_size < 20_000_000 / 25


def test_cancelling_leaves_the_earlier_page_and_no_scratch(project, tmp_path):
    page = Page(project, tmp_path / "out/ballot.html", chapters=[2])
    before = page.path.read_bytes()

    def cancel(stage, done, total):
        if (stage, done) == ("Preparing pictures", 2):
            raise Cancelled

    with pytest.raises(Cancelled):
        project.write_ballot(page.path, replace=True, progress=cancel)
    assert (list(page.path.parent.iterdir()), page.path.read_bytes()) == ([page.path], before)


def test_the_command_takes_chapters_and_refuses_clearly(project, tmp_path):
    out = tmp_path / "ballot.html"
    assert "1 paragraph, 3 pictures" in curator("ballot", project.path, out, "--chapter", 2).err
    for arguments, cause in [
        ([out], "--replace"),
        ([out, "--replace", "--chapter", 3], "no chapter 3"),
        ([out, "--replace", "--paragraph", 6], "nothing to vote on"),
        ([out, "--replace", "--candidates", 1], "2 to 12"),
        ([tmp_path / "ballot.pdf"], ".html"),
    ]:
        outcome = curator("ballot", project.path, *arguments)
        assert (outcome.code, cause in outcome.err) == (1, True)
    both = curator("ballot", project.path, out, "--replace", "--chapter", 1, "--chapter", 2)
    assert "4 paragraphs" in both.err
    (tmp_path / "mine.html").write_text("Mine")
    with pytest.raises(CuratorError, match="in the way"):
        project.write_ballot(tmp_path / "mine.html", replace=True)
