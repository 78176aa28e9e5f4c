"""A book's details, cover and alt text, from Python and the commands."""

import zipfile

import pytest
from PIL import Image

from curator.book.alt_text import narration, tidied_draft
from curator.book.errors import Cancelled, CuratorError
from curator.project import Project, commands
from curator.scoring.jobs import ScorerSpec
from tests.support.books import candidate, curator, picture, write_story
from tests.support.exports import EBOOK_ISBN, PRINT_ISBN
from tests.support.loopback import serving
from tests.support.servers import Vllm, picture_in, set_up


@pytest.fixture
def server():
    with serving(Vllm) as host:
        yield set_up(host, lines=["In this image we can see", " a red gate."])


@pytest.fixture
def spec(server):
    return ScorerSpec("", "", (server.address,))


@pytest.fixture
def picked(project):
    for number in (1, 2, 3):
        project.pick(number, "a.png")
    return project


def states(project):
    return [row["state"] for row in project.alt_texts()]


def page(project, out):
    project.export(out, replace=True)
    return out.read_text("utf-8")


@pytest.mark.parametrize(
    ("paragraphs", "expected"),
    [
        (['"Run!" Conan shouted. The horse bolted.'], "The horse bolted."),
        (["Mr. Tod sat down.", "“It is late. Very late.”", "‘Is it?’ said Tom’s cat."], "Mr. Tod sat down."),
        (["La nuit tombait.", "— Viens. Il est tard."], "La nuit tombait."),
        (["Es regnete.", "„Eins. Und dann.", "Zwei Dinge. Und das war es“, sagte er."], "Es regnete."),
        (["森はとても暗かった。「行こう」と言った。"], "森はとても暗かった。"),
        (['"Only speech."', "* * *"], ""),
    ],
)
def test_the_default_is_never_speech(paragraphs, expected):
    assert narration(paragraphs) == expected


def test_a_paragraph_of_speech_alone_gets_its_chapter(picked, tmp_path):
    story = picked.book.story_file
    first = picked.book.numbered(1).text
    story.write_text(story.read_text("utf-8").replace(first, f'"{first}"'), "utf-8")
    picked.reload_story()
    picked.set_title_page(language="fr")
    assert picked.alt_texts(1)[0]["alt_text"] == "Illustration: One"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (" In this image, there is a **fox**.\n", "A fox."),
        ('"A fox. A fox. It runs."', "A fox. It runs."),
        ("The image islands drift.", "The image islands drift."),
        ("A fox. " + "It is " * 60, "A fox."),
        (" ... ", ""),
    ],
)
def test_an_answer_is_tidied(answer, expected):
    assert tidied_draft(answer) == expected


def test_drafts_are_marked_until_reviewed_and_never_replace_the_users_own(picked, server, spec, tmp_path):
    picked.set_title_page(language="en")
    picked.set_alt_text(2, "Mine")
    picked.submit(commands.set_crop(candidate(picked, 3, "3/a.png"), (0, 0, 0.5, 1)))
    picked.draft_alt_texts(spec)
    assert [picture_in(each).size for each in server.requests] == [(96, 72), (48, 72)]
    assert [row["alt_text"] for row in picked.alt_texts()] == ["A red gate.", "Mine", "A red gate."]
    assert "Alt text: 2 drafts not yet reviewed." in picked.export(tmp_path / "a.html")
    assert 'alt="A red gate."' in (tmp_path / "a.html").read_text("utf-8")
    picked.accept_alt_texts(1)
    server.lines = ["A blue door."]
    picked.draft_alt_texts(spec, again=True)
    assert [row["alt_text"] for row in picked.alt_texts()] == ["A red gate.", "Mine", "A blue door."]
    assert states(picked) == ["reviewed", "reviewed", "draft"]
    picked.undo()
    picked.submit(commands.set_crop(candidate(picked, 3, "3/a.png"), None))
    assert states(picked) == ["draft", "reviewed", "default"]


def test_a_cancelled_run_goes_on_where_it_stopped(picked, server, spec):
    def cancel(stage, done, total):
        if done == 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        picked.draft_alt_texts(spec, cancel)
    assert states(picked) == ["draft", "default", "default"]
    candidate(picked, 3, "3/a.png").path.unlink()
    assert "  3/a.png: the file is missing or has been overwritten" in picked.draft_alt_texts(spec)
    assert (states(picked), len(server.requests)) == (["draft", "draft", "default"], 2)


@pytest.mark.parametrize(("model", "is_german"), [("Org/Model", True), ("SmolVLM-500M", False)])
def test_an_english_draft_stays_out_of_a_german_book(picked, server, spec, tmp_path, model, is_german):
    server.models = [model]
    picked.set_title_page(language="de")
    picked.draft_alt_texts(spec)
    assert ("German" in server.requests[0]["messages"][0]["content"][-1]["text"]) == is_german
    assert ("A red gate." in page(picked, tmp_path / "a.html")) == is_german
    assert states(picked) == ["draft"] * 3


def test_the_command_drafts_lists_and_reviews(picked, server):
    def run(*options):
        return [row["state"] for row in curator("alt-text", picked.path, *options, "--format", "json").json]

    assert run("--draft", "--server", server.address) == ["draft"] * 3
    assert run("--paragraph", 2, "--text", "Mine") == ["reviewed"]
    assert run("--accept") == ["reviewed"] * 3
    assert "has no winner" in curator("alt-text", picked.path, "--paragraph", 4, "--text", "x").err


def test_the_book_keeps_what_the_command_is_given(picked, tmp_path):
    options = "--illustrator", "Ivy", "--dedication", "For Bo", "--dedication", "and Cy", "--isbn", EBOOK_ISBN
    assert curator("export", picked.path, tmp_path / "a.epub", *options).code == 0
    assert (
        "each needs its own" in curator("export", picked.path, tmp_path / "a.pdf", "--isbn", EBOOK_ISBN).err
    )
    assert curator("export", picked.path, tmp_path / "a.docx", "--isbn", PRINT_ISBN, "--trim", "A5").code == 0
    about = picked.refresh().settings.publication
    assert (about.illustrator, about.dedication) == ("Ivy", "For Bo\nand Cy")
    assert (about.print_isbn, about.ebook_isbn) == (PRINT_ISBN, EBOOK_ISBN)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"ebook_isbn": "978-0-306-40615-8"}, "mistyped digit"),
        ({"cover": "nothing.png"}, "no file nothing.png"),
        ({"cover": "b.png"}, "Several images"),
        ({"cover": __file__}, "the cover: not a PNG"),
        ({"cover_title": "left"}, "Choose none, top"),
        ({"bleed": True}, "no PDF"),
    ],
)
def test_a_bad_detail_changes_nothing(picked, tmp_path, option, message):
    before = picked.book.settings
    with pytest.raises(CuratorError, match=message):
        picked.export(tmp_path / "a.epub", illustrator="Ivy", **option)
    assert picked.refresh().settings == before
    assert not (tmp_path / "a.epub").exists()


def cover_size(project, out):
    project.export(out, replace=True)
    with zipfile.ZipFile(out) as epub:
        return Image.open(epub.open("EPUB/images/cover.jpg")).size


def test_a_cover_from_the_book_outlasts_a_new_name_but_is_never_another_picture(picked, images, tmp_path):
    path = picture(images / "loose.png", 7, (50, 80))
    picked.import_images()
    picked.set_title_page(cover="loose.png")
    path = path.rename(images / "renamed.png")
    assert cover_size(picked, tmp_path / "a.epub") == (50, 80)
    picture(path, 8)
    with pytest.raises(CuratorError, match="cover’s picture is missing"):
        picked.export(tmp_path / "b.epub")
    picked.set_title_page(cover="")
    assert cover_size(picked, tmp_path / "a.epub") == (1600, 2560)


def test_a_cover_from_a_file_moves_with_the_book(make, tmp_path):
    project = make(folder=tmp_path / "here")
    project.set_title_page(cover=picture(tmp_path / "here" / "art" / "front.png", 1, (60, 90)))
    project.close()
    (tmp_path / "here").rename(tmp_path / "there")
    with Project.open(tmp_path / "there" / "book.curator") as moved:
        assert cover_size(moved, tmp_path / "a.epub") == (60, 90)


def test_the_cover_and_the_draft_follow_a_winner_that_is_retouched(picked, spec, tmp_path):
    picked.draft_alt_texts(spec)
    picked.set_title_page(cover="1/a.png")
    picked.replace_with_file(1, picture(tmp_path / "painted over.png", 9, (192, 144)))
    assert cover_size(picked, tmp_path / "a.epub") == (192, 144)
    assert states(picked) == ["draft"] * 3


def test_a_cover_file_that_has_gone_is_named_with_the_way_on_and_nothing_is_left_behind(picked, tmp_path):
    picked.set_title_page(cover=(path := picture(tmp_path / "front.png", 1)))
    path.unlink()
    with pytest.raises(CuratorError, match=r"missing from .*front\.png\. Put it back, or choose another"):
        picked.export(tmp_path / "new" / "a.epub")
    assert not (tmp_path / "new").exists()
    assert picked.export(tmp_path / "a.epub", cover="")[0].startswith("Exported 3 picks")


def test_an_export_that_a_reader_holds_open_is_kept_and_the_cause_is_named(picked, tmp_path, monkeypatch):
    before = page(picked, out := tmp_path / "a.html")

    def as_windows_does(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr("pathlib.Path.replace", as_windows_does)
    with pytest.raises(CuratorError, match="open in another program"):
        picked.export(out, replace=True, title="Other")
    assert out.read_text("utf-8") == before


def test_an_export_without_pictures_says_that_the_images_have_no_paragraphs(tmp_path):
    for seed in (1, 2):
        picture(tmp_path / "flat" / f"{'ab'[seed - 1]}.png", seed)
    with Project.create(tmp_path / "b.curator", write_story(tmp_path / "s.md"), tmp_path / "flat") as project:
        project.import_images()
        assert project.export(tmp_path / "a.html")[1].startswith("2 images have no paragraph yet")
    assert "go with --images" in curator("import", project.path, "--manifest", tmp_path / "s.md").err
