"""What the user says that a block of the story is."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from curator.book.errors import CuratorError, DamagedBook
from curator.book.story import Role
from curator.project import Project, commands
from tests.support.books import TEXTS, curator, material, picks, swap_in, write_story

FIXTURES = Path(__file__).parents[1] / "fixtures"


def block_of(project, text):
    return next(row["block"] for row in project.blocks() if row["text"] == text)


def role_of(project, text):
    return project.blocks()[block_of(project, text) - 1]["role"]


def reload(project, texts, **options):
    return project.reload_story(write_story(project.path.with_name("edited.md"), texts), **options)


@pytest.mark.parametrize(("role", "chapters"), [("chapter", 3), ("subheading", 2), ("left-out", 2)])
def test_picks_stay_with_their_text_when_a_role_changes(project, role, chapters):
    project.pick(2, "a.png")
    project.pick(4, "b.png")
    before, block = project.blocks(), block_of(project, TEXTS[1])
    notices = project.set_block_roles({block: role})
    assert notices[:2] == [
        f"The story has 5 paragraphs in {chapters} chapters.",
        "Kept 1 pick whose paragraph has left the story:",
    ]
    assert picks(project) == [(3, "4/b.png")]
    project.set_block_roles({block: "paragraph"})
    assert (project.blocks(), picks(project)) == (before, [(2, "2/a.png"), (4, "4/b.png")])


def test_a_change_of_role_is_undone_with_its_record(project):
    before = project.blocks()
    project.set_block_roles({1: "paragraph", 3: "left out"})
    project.undo()
    assert project.blocks() == before
    project.reload_story()
    assert project.blocks() == before


def test_roles_outlast_reloads_through_rewording_and_absence(project):
    project.set_block_roles({block_of(project, TEXTS[1]): "left out", block_of(project, "Two"): "subheading"})
    reworded = f"{TEXTS[1]} And more."
    notices = reload(project, ["A new opening.", TEXTS[0], reworded, *TEXTS[2:]])
    assert (role_of(project, reworded), role_of(project, "Two")) == ("left out", "subheading")
    assert any(line.startswith("  your choice (1)") for line in notices)
    assert "The story now lacks 1 block whose role you chose." in reload(project, [TEXTS[0], *TEXTS[2:]])
    project.close()
    with Project.open(project.path) as again:
        reload(again, [TEXTS[0], reworded, *TEXTS[2:]])
        assert role_of(again, reworded) == "left out"


def test_a_role_is_given_to_one_of_two_equal_lines(project):
    texts = [TEXTS[0], "Yes.", *TEXTS[1:4], "Yes.", *TEXTS[4:]]
    reload(project, texts)
    project.set_block_roles({project.blocks()[-3]["block"]: "left out"})
    reload(project, ["A new opening.", *texts])
    assert [row["role"] for row in project.blocks() if row["text"] == "Yes."] == ["paragraph", "left out"]


def test_roles_are_put_back_into_a_replaced_file(project):
    content = project.path.read_bytes()
    project.set_block_roles({2: "subheading"})
    swap_in(project.path, content)
    assert role_of(project, TEXTS[0]) == "subheading"


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({9: "chapter"}, "no block 9"),
        ({0: "chapter"}, "no block 0"),
        ({1: "poem"}, "“poem” is no role"),
        (dict.fromkeys(range(1, 9), "left out"), "at least one paragraph"),
    ],
)
def test_refusals(project, roles, cause):
    before = project.blocks()
    with pytest.raises(CuratorError, match=cause):
        project.set_block_roles(roles)
    assert project.blocks() == before


def test_roles_chosen_in_a_story_that_was_reloaded_since_are_refused(project):
    seen = project.book.story
    reload(project, ["A new opening.", *TEXTS])
    with pytest.raises(CuratorError, match="just been reloaded"):
        project.submit(commands.set_block_roles({1: Role.LEFT_OUT}, seen))


def test_the_commands_say_what_was_left_out_and_can_bring_it_back(tmp_path):
    story, images = material(tmp_path)
    story.write_text("# Chapter 1\n\nIt was shut.\n\n%% a key? %%\n\n# Chapter 3\n\nThey left.")
    book = tmp_path / "a.curator"
    made = curator("new", book, "--story", story, "--images", images, "--language", "German")
    for said in (made.err, curator("import", book, "--story", story).err):
        assert "Left out 1 block of text (2 words):\n  comments (1): “a key?”" in said
        assert "gap in the chapters' numbering" in said
    rows = curator("check", book, "--blocks", "--format", "json").json
    assert rows[2] == {
        "block": 3,
        "role": "left out",
        "paragraph": None,
        "reason": "comments",
        "text": "a key?",
    }
    assert curator("import", book, "--role", "3=paragraph").code == 0
    assert curator("paragraphs", book, "--format", "json").json[1]["text"] == "a key?"
    assert curator("import", book, "--role", "three").code == 2
    assert curator("import", book, "--language", "Old English").code == 1
    curator("export", book, tmp_path / "a.html")
    curator("import", book, "--language", "pt_br")
    curator("export", book, tmp_path / "b.html")
    assert 'lang="de"' in (tmp_path / "a.html").read_text("utf-8")
    assert 'lang="pt-BR"' in (tmp_path / "b.html").read_text("utf-8")


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_book_keeps_its_numbers_until_it_is_reloaded(tmp_path, version):
    folder = shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "saved")
    story = folder / "story.md"
    story.write_text(story.read_text().replace("## Crossing", "## Crossing\n\n- Who calls?\n\n### Dawn"))
    with Project.open(folder / "book.curator") as project:
        roles = [row["role"] for row in project.blocks()]
        assert roles == ["chapter", "paragraph", "paragraph"] * 2
        assert picks(project) == [(1, "1/b.png"), (1, "1/c.png")]
        project.reload_story()
        assert (picks(project), role_of(project, "Dawn")) == ([(2, "1/b.png"), (2, "1/c.png")], "subheading")


@pytest.mark.parametrize(
    ("version", "change"),
    [
        (2, "UPDATE paragraphs SET text = 'x'"),
        (3, "UPDATE blocks SET text = 'x'"),
        (3, "DELETE FROM chosen_roles"),
    ],
)
def test_the_checksum_covers_the_story_also_in_an_upgrade(tmp_path, version, change):
    path = shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "saved") / "book.curator"
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(change)
    with pytest.raises(DamagedBook, match="not as they were saved"):
        Project.open(path)
