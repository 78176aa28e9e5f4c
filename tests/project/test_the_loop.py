"""Where generating, retouching and friends meet each other, an edited story and a restored book."""

import json

import pytest

from curator.images.decode import load_image
from curator.project import LibraryOptions, Project, arrange_library, commands, recipe_of, taste_of
from curator.project.generation import generator
from curator.project.library.catalogue import catalogue_of
from curator.project.views.grid import GridOptions, arrange_paragraph
from tests.project.test_retouching import PAINTINGS, tiles, winner
from tests.support.answers import Page, chosen
from tests.support.books import TEXTS, new_book, picks, picture, swap_in, tray, write_story
from tests.support.comfyui import generated, stand_in
from tests.support.generated import graph
from tests.support.retouches import retouch, save


@pytest.fixture
def generate(tmp_path, monkeypatch):
    """Three pictures for paragraph 5."""
    monkeypatch.setattr(generator, "POLL_SECONDS", 0.02)
    (workflow := tmp_path / "workflow.json").write_text(json.dumps(graph("a heron")))

    def generate(project):
        with stand_in() as comfy:
            project.generate(5, comfy.address, workflow=workflow, count=3)
        return generated(project, 5)

    return generate


@pytest.fixture
def original(project, images):
    """The file of the winner of paragraph 1."""
    path = save(load_image(PAINTINGS[4], 240), images / "1/a.png")
    save(load_image(PAINTINGS[0], 240), images / "1/later.png")
    project.import_images()
    project.pick(1, "a.png")
    return path


def test_a_book_from_before_the_first_run_finds_its_generated_pictures(tmp_path, generate):
    with new_book(tmp_path) as project:
        backup, names = project.path.read_bytes(), generate(project)
    project.path.write_bytes(backup)
    with Project.open(project.path) as restored:
        restored.import_images()
        assert generated(restored, 5) == names


def test_the_pick_of_a_generated_picture_is_put_back_into_such_a_book(project, generate):
    backup, name = project.path.read_bytes(), generate(project)[0]
    project.pick(5, name)
    swap_in(project.path, backup)
    with pytest.warns(UserWarning, match="Another version replaced"):
        project.import_images()
    assert picks(project) == [(5, name)]


def test_a_new_book_of_the_same_name_takes_none_of_them(tmp_path, generate):
    with new_book(tmp_path) as project:
        generate(project)
    project.path.unlink()
    with new_book(tmp_path) as other:
        assert (generated(other, 5), tray(other)) == ([], {})


def test_more_like_a_winner_that_was_saved_over_runs_the_graph_of_another_seed(project, generate):
    project.pick(5, generate(project)[0])
    retouch(winner(project).path)
    project.import_images()
    assert winner(project).version
    assert recipe_of(project.book, winner(project)).fields[0].text == "a heron"


def test_a_winner_that_was_saved_over_is_still_found_by_its_prompt(project, generate):
    project.pick(5, generate(project)[0])
    retouch(winner(project).path)
    project.import_images()
    catalogue = catalogue_of(project.book)
    assert catalogue.prompt(catalogue.rows_of([winner(project).image])[0]) == "a heron"


def seen_by_a_guest(project):
    book = project.refresh().seen_by("Gil")
    grid = arrange_paragraph(book, 1, "Gil", GridOptions(), taste_of(book))
    library = arrange_library(book, "Gil", LibraryOptions(), frozenset(), None, encoder=project.encoder)
    return [
        [(each.filename, each.width, each.height, each.present) for tile in view.tiles for each in tile.stack]
        for view in (grid, library)
    ]


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a final.png"])
def test_a_guest_cannot_tell_an_upscale_from_the_original_that_is_gone(project, original, name):
    before = seen_by_a_guest(project)
    if retouch(original, original.with_name(name)) != original:
        original.unlink()
    project.import_images()
    assert seen_by_a_guest(project) == before


def test_a_guest_is_not_told_the_name_or_size_of_a_replacement(project, original, tmp_path):
    before = seen_by_a_guest(project)
    project.replace_with_file(1, picture(tmp_path / "winner.png", 7, (960, 640)))
    assert seen_by_a_guest(project) == before


def test_replacing_a_winner_leaves_new_files_going_where_they_went(project, original, images, tmp_path):
    project.send_new_files_to(5)
    project.replace_with_file(1, retouch(original, tmp_path / "large.png"))
    picture(images / "2/fresh.png", 7)
    project.import_images()
    assert tiles(project, 5) == [["2/fresh.png"]]


def test_a_winner_that_moves_takes_its_stack_along(project, original):
    retouch(original, original.with_name("a final.png"))
    project.import_images()
    assert project.submit(commands.move([winner(project)], 5)) == 1
    assert (len(tiles(project, 1)), tiles(project, 5)) == (3, [["1/a.png", "1/a final.png"]])


def test_answers_follow_the_pictures_of_a_paragraph_that_was_written_anew(project, tmp_path):
    project.pick(1, "a.png")
    page = Page(project)
    project.import_answer(first := page.answer("Ann", {1: ["1/b.png"]}, {1: "Too dark"}))
    project.reload_story(write_story(tmp_path / "story.md", TEXTS[1:]), confirmed=True)
    project.submit(commands.attach(1, project.book.numbered(4).id))
    assert project.import_answer(first) == ["Ann's answer had been counted before."]
    assert [row["comment"] for row in project.friends()] == ["Too dark"]
    project.import_answer(page.answer("Bo", {1: ["1/a.png"]}))
    project.import_answer(page.answer("Ann", {1: ["1/c.png"]}, time=2**47))
    assert chosen(project) == [(4, "Ann", "1/c.png"), (4, "Bo", "1/a.png")]
    assert len(project.book.ballots) == 3
