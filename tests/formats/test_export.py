import base64
import io
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
from PIL import Image
from pypdf import PdfReader

from curator.book.errors import Cancelled, CuratorError
from curator.book.story import Role
from curator.formats.export import Illustration, export_book
from curator.formats.names import MatchRule, NameMatcher
from curator.formats.story import read_story
from tests.support.exports import BLUE, PUBLICATION, STORY

TARGETS = ["book.epub", "book.HTML", "book.pdf", "book.docx", "winners"]


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "shelf").mkdir()
    return tmp_path / "shelf"


def contents(folder):
    return {file: file.is_file() and file.read_bytes() for file in folder.rglob("*")}


def pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


@pytest.mark.parametrize("name", ["book.epub", "book.html", "book.docx"])
def test_the_story_reads_back_the_same(shelf, pictures, name):
    export_book(STORY, pictures, shelf / name, publication=PUBLICATION)
    story = read_story(shelf / name)
    assert replace(story, others=()) == replace(STORY, others=())
    assert [each for each in story.blocks() if each.role not in (Role.TITLE, Role.LEFT_OUT)] == STORY.blocks()


@pytest.mark.parametrize("name", ["book.epub", "book.html", "book.pdf", "book.docx"])
def test_what_is_left_out_is_in_no_export(shelf, name):
    export_book(STORY.with_roles({3: Role.LEFT_OUT, 5: Role.LEFT_OUT}), [], shelf / name)
    text = pdf_text(shelf / name) if name == "book.pdf" else repr(read_story(shelf / name).blocks())
    assert "wait." in text
    assert not any(words in text for words in ("Greywater", "never", "wait.1", "wait. 1"))


def test_html_holds_each_picture_after_its_paragraph(shelf, pictures):
    export_book(STORY, pictures, shelf / "book.html")
    page = lxml.html.parse(shelf / "book.html").getroot()
    figures = page.findall(".//figure")
    assert [figure.getprevious().get("id") for figure in figures] == ["p2", "p4", "p5"]
    assert ["Stand-in" in figure.text_content() for figure in figures] == [False, False, True]
    assert page.xpath("//img/@alt") == ["A “gate” <b>\ufffd", "Illustration for paragraph 4", "A sea"]
    assert not page.xpath("//script | //link")
    cropped = Image.open(io.BytesIO(base64.b64decode(page.xpath("//img/@src")[1].partition(",")[2])))
    assert cropped.size == (40, 30)
    assert cropped.getpixel((2, 2)) == pytest.approx(BLUE, abs=4)


def test_folder(shelf, pictures):
    out = shelf / "winners"
    export_book(STORY, [*pictures, pictures[0]], out, tables={"votes": (["name"], iter([{"name": "=a"}]))})
    names = sorted(file.name for file in out.glob("ch*"))
    assert names == [
        "ch01-001-winner-0002.png",
        "ch01-001.2-winner-0002.png",
        "ch02-001-winner-0004-cropped.png",
        "ch02-001-winner-0004.png",
        "ch02-002-stand-in-0005.png",
    ]
    assert (out / names[3]).read_bytes() == pictures[1].path.read_bytes()
    assert Image.open(out / names[2]).getcolors() == [(40 * 30, BLUE)]
    assert (out / "votes.csv").read_text() == "name\n'=a\n"
    placements = map(NameMatcher(STORY, MatchRule(), names).place, names)
    assert [(placed.paragraph, placed.past_winner) for placed in placements] == [
        *[(2, True)] * 2,
        (4, False),
        (4, True),
        (5, False),
    ]


@pytest.mark.parametrize("name", TARGETS)
def test_an_export_is_replaced_only_on_request(shelf, pictures, name):
    export_book(STORY, pictures, shelf / name)
    before = contents(shelf)
    with pytest.raises(CuratorError, match="already exists"):
        export_book(STORY, [], shelf / name)
    assert contents(shelf) == before
    export_book(STORY, [], shelf / name, replace=True)
    assert contents(shelf) != before


@pytest.mark.parametrize("name", TARGETS)
@pytest.mark.parametrize("exists", [False, True])
def test_a_failed_export_changes_nothing(shelf, pictures, name, exists):
    def cancel_at_the_end(stage, done, total):
        if stage != "Preparing pictures" and done == total:
            raise Cancelled

    if exists:
        export_book(STORY, pictures[:1], shelf / name)
    before = contents(shelf)
    with pytest.raises(Cancelled):
        export_book(STORY, pictures, shelf / name, replace=True, progress=cancel_at_the_end)
    with pytest.raises(CuratorError, match=r"gone\.png, the picture for paragraph 3"):
        export_book(STORY, [*pictures, Illustration(3, shelf / "gone.png")], shelf / name, replace=True)
    assert contents(shelf) == before


def test_replacing_a_folder_keeps_what_the_user_made(shelf, pictures):
    export_book(STORY, pictures, shelf)
    (shelf / "notes.txt").write_text("mine")
    (shelf / "ch02-001-winner-0004-cropped.png").write_text("retouched")
    before = contents(shelf)
    with pytest.raises(CuratorError, match="in the way"):
        export_book(STORY, pictures, shelf, replace=True)
    assert contents(shelf) == before
    export_book(STORY, pictures[:1], shelf, replace=True)
    kept = sorted(file.name for file in shelf.glob("[!.]*"))
    assert kept == ["ch01-001-winner-0002.png", "ch02-001-winner-0004-cropped.png", "notes.txt"]


def test_a_file_that_cannot_be_moved_undoes_the_replacement(shelf, pictures, monkeypatch):
    export_book(STORY, pictures, shelf, tables={"votes": (["a"], [])})
    before, rename = contents(shelf), Path.rename

    def locked(source, target):
        if source.name == "votes.csv":
            raise PermissionError(13, "Open in another program")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", locked)
    with pytest.raises(CuratorError, match="Open in another program"):
        export_book(STORY, [], shelf, replace=True)
    assert contents(shelf) == before


def test_an_export_whose_files_became_candidates_is_not_replaced(shelf, pictures):
    export_book(STORY, pictures, shelf)
    with pytest.raises(CuratorError, match="one of the book’s images"):
        export_book(STORY, [Illustration(3, shelf / "ch01-001-winner-0002.png")], shelf, replace=True)


def test_an_unknown_kind_of_file_is_not_made_a_folder(shelf):
    with pytest.raises(CuratorError, match=r"cannot export \.odt"):
        export_book(STORY, [], shelf / "book.odt")


@pytest.mark.parametrize("name", ["book.epub", "book.html", "book.pdf", "book.docx"])
@pytest.mark.parametrize("whose", ["the user's", "ours, edited", "saved meanwhile"])
def test_only_an_unchanged_export_is_ever_replaced(shelf, pictures, name, whose):
    def save(*_):
        with (shelf / name).open("ab") as file:
            file.write(b"my own work")

    shelf.mkdir(exist_ok=True)
    if whose == "ours, edited":
        export_book(STORY, pictures, shelf / name)
    if whose != "saved meanwhile":
        save()
    with pytest.raises(CuratorError, match="in the way"):
        export_book(STORY, pictures, shelf / name, replace=True, progress=save)
    assert (shelf / name).read_bytes().endswith(b"my own work")
