"""Searching and suggesting, with the real index on plain pictures, and without it on prompts and names."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import PngImagePlugin

from curator.project import (
    LibraryOptions,
    Project,
    arrange_library,
    arrange_storyboard,
    commands,
    confident_places,
    prompt_of,
    suggestions_for,
)
from curator.project.library.catalogue import catalogue_of
from tests.support.books import candidate, curator, picture, placement, write_story
from tests.support.scoring_jobs import disc

STORY = [
    "The ferryman lifted his lantern over the black water and counted the passengers.",
    "A heron stood among the reeds until the bell rang from the far shore.",
    "At the café, Zoë poured tea for the old lighthouse keeper.",
    "夜里，一只白色的猫坐在屋顶上看月亮。",
    "Snow buried the road, and the wolves came down from the mountain.",
    "In spring the orchard bloomed, and the bees returned to their hives.",
]
PROMPTS = {
    "ComfyUI_00001_.png": "watercolor, heron in reeds, far shore, bell",
    "ComfyUI_00002_.png": "watercolor, heron in reeds, far shore, bell",
    "ComfyUI_00003_.png": "zoe pours TEA in a cafe, lighthouse keeper",
    "ComfyUI_00004_.png": "水彩，屋顶上的白色猫，月亮",
    "ComfyUI_00010_.png": "a location with cats, 100% 'quoted' <b>",
    "ComfyUI_00011_.png": "",
}


def generated(path, prompt, seed):
    text = PngImagePlugin.PngInfo()
    text.add_text("parameters", f"{prompt}\nSteps: 20, Sampler: Euler, Seed: {seed}")
    picture(path, seed, **{"pnginfo": text} if prompt else {})


@pytest.fixture
def flat(tmp_path):
    for seed, (name, prompt) in enumerate(PROMPTS.items()):
        generated(tmp_path / "images" / name, prompt, seed)
    with Project.create(
        tmp_path / "b.curator", write_story(tmp_path / "s.md", STORY), tmp_path / "images"
    ) as project:
        project.import_images()
        yield project


def numbers(names):
    return [int(name.split("_")[1]) for name in names]


def found(project, *arguments):
    return curator("search", project.path, *arguments, "--format", "json").json


def image(project, number):
    return next(
        each for each in catalogue_of(project.refresh()).candidates if numbers([each.name]) == [number]
    )


def shown(project, **options):
    arranged = arrange_library(
        project.refresh(), "Me", LibraryOptions(**options), frozenset(), None, encoder=project.encoder
    )
    return arranged.tiles


def shown_numbers(project, **options):
    return numbers(tile.candidate.name for tile in shown(project, **{"sort": "name"} | options))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("REEDS heron", [1, 2]),
        ("heron zebra", []),
        ("Café zoë", [3]),
        ("cat", [10]),
        ("cation", []),
        ("白色猫", [4]),
        ("11", [11]),
        ("comfyui_00010_.png", [10]),
        ("%", []),
        ("'quoted' <b>", [10]),
    ],
)
def test_prompts_and_names_are_searched_without_the_index(flat, text, wanted):
    assert sorted(numbers(row["filename"] for row in found(flat, text))) == wanted


def test_a_search_says_what_it_could_not_do(flat):
    assert "Only prompts and names" in curator("search", flat.path, "heron").err
    for arguments, cause in (
        ([], "some words"),
        (["--like", "x.png"], "no image named"),
        (["--like", "ComfyUI_00011_.png"], "SigLIP"),
    ):
        outcome = curator("search", flat.path, *arguments)
        assert (outcome.code, cause in outcome.err) == (1, True)


def test_prompts_are_kept_and_an_older_book_reads_them_once(flat, tmp_path):
    with closing(sqlite3.connect(flat.path)) as db, db:
        db.execute("DELETE FROM image_prompts")
    assert len(found(flat, "heron")) == 2
    first = image(flat, 1)
    shutil.rmtree(tmp_path / "images")
    kept = prompt_of(flat.refresh(), first.image)
    assert (kept.prompt, kept.seed) == (PROMPTS[first.name], "0")


def test_a_prompts_words_suggest_five_paragraphs_and_place_nothing(flat):
    outcome = curator("suggest", flat.path, "--format", "json")
    rows = outcome.json
    assert {numbers([row["filename"]])[0]: row["paragraph"] for row in rows[:20:5]} == {
        1: 2,
        2: 2,
        3: 3,
        4: 4,
    }
    for start in range(0, len(rows), 5):
        five = rows[start : start + 5]
        assert len({row["filename"] for row in five}) == 1 and len({row["paragraph"] for row in five}) == 5
        assert [row["confidence"] for row in five] == sorted(
            (row["confidence"] for row in five), reverse=True
        )
    assert "has not seen 6 images" in outcome.err
    assert placement(flat) == {}


def test_a_batch_follows_the_one_that_was_placed_by_hand(flat, tmp_path):
    for seed in (20, 21):
        generated(tmp_path / f"images/ComfyUI_000{seed}_.png", "xyzzy", seed)
    flat.import_images()
    assert suggestions_for(flat.book, [image(flat, 21).image]) == []
    flat.submit(commands.move([image(flat, 20)], flat.book.numbered(5).id))
    first = suggestions_for(flat.book, [image(flat, 21).image])[0]
    assert (first.paragraph.number, first.is_confident) == (5, False)


def test_filters_sorts_and_groups(flat, tmp_path):
    second = flat.book.numbered(2).id
    flat.submit(commands.move([image(flat, each) for each in (1, 2, 3)], second))
    flat.pick(2, "ComfyUI_00001_.png")
    flat.submit(commands.toggle_rejects({second: [image(flat, 2).image]}, []))
    flat.submit(commands.shortlist([candidate(flat, 2, "ComfyUI_00003_.png")], True))
    seen_before = int(catalogue_of(flat.book).images.max())
    generated(tmp_path / "images/ComfyUI_9_.png", "xyzzy", 9)
    flat.import_images()
    filters = "unassigned", "new", "picked", "rejected", "shortlisted"
    assert [shown_numbers(flat, show=each, seen_before=seen_before) for each in filters] == [
        [4, 9, 10, 11],
        [9],
        [1],
        [2],
        [3],
    ]
    assert shown_numbers(flat, sort="date")[0] == 9
    assert shown_numbers(flat, show="picked", text="heron") == [1]
    stack, *others = shown(flat, sort="name", by_prompt=True)
    assert (stack.label, numbers(each.name for each in stack.stack), len(others)) == (
        PROMPTS[stack.candidate.name],
        [1, 2],
        5,
    )
    assert found(flat, "keeper")[0]["paragraphs"] == [2]


def test_the_storyboard_filters_by_a_word_of_the_text(flat):
    for number, paragraph in (1, 2), (2, 3), (3, 4), (4, 5):
        flat.submit(commands.pick(flat.book.numbered(paragraph).id, [image(flat, number).image], []))
    boards = {
        word: [tile.label for tile in arrange_storyboard(flat.book, word).tiles]
        for word in ("from", "zoe", "猫", "eron")
    }
    assert boards == {"from": ["¶ 2", "¶ 5"], "zoe": ["¶ 3"], "猫": ["¶ 4"], "eron": []}


def test_the_index_finds_pictures_and_their_paragraphs(index, tmp_path):
    (tmp_path / "images").mkdir()
    colours = {1: "red", 2: "green", 3: "blue", 4: "red"}
    for number, colour in colours.items():
        disc(tmp_path / "images", colour, (320 + 40 * number, 240)).rename(
            tmp_path / f"images/ComfyUI_{number:05}_.png"
        )
    picture(tmp_path / "images/ComfyUI_00005_.png", 1)
    story = write_story(
        tmp_path / "s.md", [STORY[4], "A red circle.", "A green circle.", "A blue circle.", STORY[5]]
    )
    with Project.create(tmp_path / "b.curator", story, tmp_path / "images") as project:
        project.import_images()
        project.index()
        assert numbers(row["filename"] for row in found(project, "a green ball", "--limit", 1)) == [2]
        assert len(project.search("\udcff green", limit=2)) == 2
        alike = numbers(row["filename"] for row in found(project, "--like", "comfyui_00001_.PNG"))
        assert (alike[0], 1 in alike) == (4, False)
        sure = confident_places(project.book)
        right = {
            image(project, number).image: paragraph for number, paragraph in {1: 2, 2: 3, 3: 4, 4: 2}.items()
        }
        assert {each: suggestions_for(project.book, [each])[0].paragraph.number for each in right} == right
        assert len(sure) >= 2 and sure.items() <= right.items()
        project.submit(commands.place(sure))
        assert sum(map(len, placement(project).values())) == len(sure)
        assert (project.undo(), placement(project)) == ("Undid: place.", {})
