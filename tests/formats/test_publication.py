"""What the formats say about the book: its names, cover, contents, language and accessibility."""

import io
import shutil
import subprocess
import zipfile
from dataclasses import replace

import docx
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image
from pypdf import PdfReader

from curator.book.alt_text import AltSource
from curator.book.errors import Cancelled, CuratorError
from curator.book.labels import labels_for
from curator.book.languages import LANGUAGES
from curator.book.publication import CoverTitle, Publication, checked_isbn
from curator.book.story import Block, Role, Story, Style
from curator.formats.export import CoverPicture, export_book
from curator.formats.writers.pages import compose
from tests.support.exports import BLUE, EBOOK_ISBN, PRINT_ISBN, PUBLICATION, RED, STORY
from tests.support.stories import story_of

ARABIC = replace(story_of(['قال: "نعم" ثم ذهب إلى Paris وعاد.'] * 6, title="Tale"), language="ar")
NOTES = Story("Notes", (), ()).with_blocks(
    [
        Block("Twice over.", style=Style(notes=((5, 1), (11, 1), (11, 2)))),
        Block("First.", Role.FOOTNOTE, Style(notes=((6, 3),)), note=1),
        Block("Still the first.", Role.FOOTNOTE, note=1),
        Block("Second.", Role.FOOTNOTE, note=2),
        Block("Of a note.", Role.FOOTNOTE, note=3),
        Block("Of nothing.", Role.FOOTNOTE, note=4),
    ]
)


def part(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name)


def found(path, name, query):
    """By XPath, with no regard to namespaces."""
    root = etree.fromstring(part(path, name))
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
        element.attrib.update({etree.QName(key).localname: value for key, value in element.attrib.items()})
    return root.xpath(query)


def text_of(path):
    if path.suffix == ".pdf":
        return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
    if path.suffix == ".docx":
        return " ".join(each.text for each in docx.Document(path).paragraphs)
    if path.suffix == ".html":
        return "".join(etree.HTML(path.read_bytes()).itertext())
    with zipfile.ZipFile(path) as archive:
        pages = [name for name in archive.namelist() if name.endswith(".xhtml")]
    return " ".join(found(path, name, "string(//body)") for name in pages)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (" ISBN-13: 978 0 306 40615 7", PRINT_ISBN),
        ("\u200e978–0–306–40615–7", PRINT_ISBN),
        ("٩٧٨٠٣٠٦٤٠٦١٥٧", "9780306406157"),
        ("0-306-40615-2", PRINT_ISBN),
        ("080442957x", "9780804429573"),
        (" ", ""),
    ],
)
def test_an_isbn_as_people_type_it(typed, expected):
    assert checked_isbn(typed) == expected


@given(st.integers(0, 12), st.integers(1, 9))
def test_any_one_wrong_digit_is_noticed(place, shift):
    digits = [int(each) for each in PRINT_ISBN.replace("-", "")]
    digits[place] = (digits[place] + shift) % 10
    with pytest.raises(CuratorError, match="ISBN"):
        checked_isbn("".join(map(str, digits)))


def test_every_language_that_is_offered_has_its_own_words():
    assert [tag for tag in LANGUAGES if labels_for(tag) == labels_for("xx")] == ["en"]
    assert labels_for("de-AT").contents == "Inhalt"


@pytest.mark.parametrize("suffix", [".epub", ".html", ".docx", ".pdf"])
def test_each_format_has_the_front_pages_captions_and_its_own_isbn(tmp_path, pictures, suffix):
    export_book(STORY, pictures, out := tmp_path / f"book{suffix}", publication=PUBLICATION)
    text = text_of(out)
    for words in (
        "Illustrated by Ivy <Inks>",
        "Salt & Co.",
        "© 2020 Ann Other",
        "For “Bo”",
        "The “blue” half",
    ):
        assert words in text
    assert (PRINT_ISBN in text, EBOOK_ISBN in text) == (suffix != ".epub", suffix != ".pdf")


def test_nothing_is_claimed_that_the_user_did_not_say(tmp_path):
    export_book(STORY, [], out := tmp_path / "book.epub")
    assert "©" not in text_of(out)
    assert found(out, "EPUB/package.opf", "//itemref/@idref")[:3] == ["cover", "title", "nav"]


def test_contents_are_nested_and_no_level_is_skipped(tmp_path):
    export_book(STORY, [], out := tmp_path / "book.epub")
    entries = found(out, "EPUB/nav.xhtml", "//nav[@id='toc']//a")
    assert [(each.text, len(each.xpath("ancestor::ol"))) for each in entries] == [
        (STORY.title, 1),
        ("Part One", 1),
        ("The <Gate>", 2),
        ("Greywater, <1888>", 3),
        ("Дорога", 2),
        ("Here it ends", 3),
    ]
    partless = compose(STORY.with_roles({1: Role.LEFT_OUT}), Publication(), [])
    assert [each.level for each in partless.sections[1].passages if each.level] == [1, 2]


def test_one_chapter_is_composed_as_in_the_whole_book():
    whole, one = (compose(STORY, PUBLICATION, [], chapters=wanted) for wanted in (None, {2}))
    assert one.sections == whole.sections[2:]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Der kleine Hase saß auf einer Bank und fraß eine Möhre, die ihm die Mutter gab. " * 2, "de"),
        ("むかしむかし", "ja"),
    ],
)
def test_a_language_that_is_not_set_is_told_from_the_text(tmp_path, text, language):
    export_book(story_of([text]), [], out := tmp_path / "book.epub")
    assert found(out, "EPUB/package.opf", "//language/text()") == [language]


@pytest.mark.parametrize("source", AltSource)
def test_an_epub_claims_descriptions_only_once_they_are_reviewed(tmp_path, pictures, source):
    export_book(STORY, [pictures[0], replace(pictures[1], alt_source=source)], out := tmp_path / "book.epub")
    claims = {(each.get("property"), each.text) for each in found(out, "EPUB/package.opf", "//meta")}
    is_reviewed = source is AltSource.USER
    assert (("schema:accessibilityFeature", "alternativeText") in claims) == is_reviewed
    assert (("schema:accessModeSufficient", "textual") in claims) == is_reviewed
    assert {("schema:accessMode", "visual"), ("schema:accessibilityHazard", "none")} <= claims
    assert ("machine-written" in dict(claims)["schema:accessibilitySummary"]) == (source is AltSource.MODEL)


@pytest.mark.parametrize("story", [STORY, ARABIC, NOTES], ids=["all kinds", "Arabic", "notes"])
def test_epub_passes_epubcheck(tmp_path, pictures, story):
    if not (checker := shutil.which("epubcheck")):
        pytest.skip("epubcheck is not installed")
    export_book(
        story, pictures, out := tmp_path / "book.epub", publication=None if story is NOTES else PUBLICATION
    )
    # Debian installs the bare jar.
    command = ["java", "-jar", checker] if zipfile.is_zipfile(checker) else [checker]
    result = subprocess.run([*command, "--failonwarnings", out], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_book_that_runs_right_to_left(tmp_path):
    export_book(ARABIC, [], epub := tmp_path / "book.epub")
    assert found(epub, "EPUB/package.opf", "//spine/@page-progression-direction") == ["rtl"]
    assert found(epub, "EPUB/chapter-1.xhtml", "/html/@dir | //h2/@dir") == ["rtl", "ltr"]
    export_book(ARABIC, [], word := tmp_path / "book.docx")
    runs = found(word, "word/document.xml", "(//body/p)[last()][pPr/bidi/@val=1]/r")
    assert [(run.findtext("t"), run.find("rPr/rtl") is not None) for run in runs] == [
        ("قال: «نعم» ثم ذهب إلى ", True),
        ("Paris", False),
        (" وعاد.", True),
    ]
    assert found(word, "word/styles.xml", "//lang/@bidi") == ["ar"]


def test_docx_has_styles_contents_and_described_pictures(tmp_path, pictures):
    export_book(STORY, pictures, out := tmp_path / "book.docx")
    styles = {each.text: each.style.name for each in docx.Document(out).paragraphs}
    texts = (STORY.title, "Part One", "Дорога", "Here it ends", "~ § ~", "The “blue” half")
    assert list(map(styles.get, texts)) == [
        "Title",
        "Heading 1",
        "Heading 2",
        "Heading 3",
        "Scene Break",
        "Caption",
    ]

    def values(query):
        return found(out, "word/document.xml", query)

    assert set(values("//pStyle/@val | //rStyle/@val")) <= set(found(out, "word/styles.xml", "//@styleId"))
    assert not values("//rPr/i | //rPr/b | //rPr/sz | //pPr/jc")
    assert values("//hyperlink/@anchor") == values("//bookmarkStart/@name") != []
    assert values("//docPr/@descr")[::2] == ["A “gate” <b>\ufffd", "A sea"]
    assert found(out, "word/styles.xml", "//lang/@val") == ["en-GB"]


def test_docx_loses_no_footnote(tmp_path):
    export_book(NOTES, [], out := tmp_path / "book.docx")
    notes = {
        each.get("id"): each.xpath("string()") for each in found(out, "word/footnotes.xml", "//footnote")
    }
    marked = [notes[each] for each in found(out, "word/document.xml", "//footnoteReference/@id")]
    assert marked == [" First.3Still the first."] * 2 + [" Second."]
    assert text_of(out).endswith("3. Of a note. 4. Of nothing.")


def cover_of(epub):
    [name] = found(epub, "EPUB/package.opf", "//item[@properties='cover-image']/@href")
    return Image.open(io.BytesIO(part(epub, f"EPUB/{name}")))


def test_with_no_cover_chosen_an_epub_gets_the_title_and_no_picture(tmp_path, pictures):
    export_book(STORY, pictures, tmp_path / "pictures.epub")
    export_book(STORY, [], tmp_path / "none.epub")
    export_book(replace(STORY, title="Other"), [], tmp_path / "other.epub")
    with_pictures, without, other = (cover_of(tmp_path / f"{n}.epub") for n in ("pictures", "none", "other"))
    assert with_pictures == without != other


@pytest.mark.parametrize(("place", "lettered"), [("top", [0, 2]), ("bottom", [2])])
def test_the_title_is_set_where_it_is_wanted(tmp_path, place, lettered):
    Image.new("RGB", (500, 800), BLUE).save(path := tmp_path / "sky.png")
    story = replace(STORY, title='#panic("Море") $x$ ]\udc80 ' + "Unbreakable" * 4)
    cover = CoverPicture(0, path, title=CoverTitle(place))
    notices = export_book(story, [], out := tmp_path / "book.epub", cover=cover)
    ink = np.asarray(cover_of(out)).min(axis=2) > 200
    assert ink.shape == (2560, 1600)
    assert [third for third, rows in enumerate(np.array_split(ink, 3)) if rows.any()] == lettered
    assert not ink[:, :100].any() and not ink[:, -100:].any()
    assert "enlarge it 3.2 times" in notices[0]


def test_a_finished_cover_is_used_as_it_is_in_every_format(tmp_path, pictures):
    cover = CoverPicture(0, pictures[0].path, crop=(0, 0, 0.5, 1))
    for name in ("book.epub", "book.docx", "book.pdf", "folder"):
        export_book(STORY, [], tmp_path / name, cover=cover)
    in_word = io.BytesIO(part(tmp_path / "book.docx", "word/media/cover.jpg"))
    others = map(Image.open, (in_word, tmp_path / "book cover.jpg", tmp_path / "folder/cover.jpg"))
    for image in (cover_of(tmp_path / "book.epub"), *others):
        assert (image.size, image.getpixel((20, 30))) == ((40, 60), pytest.approx(RED, abs=4))
    assert not PdfReader(tmp_path / "book.pdf").pages[0].images


def test_letters_that_no_font_has_never_become_boxes_on_a_cover(tmp_path, pictures, monkeypatch):
    monkeypatch.setattr("curator.formats.writers.pdf.engine.missing_glyphs", lambda signs: signs & {"海"})
    story = replace(STORY, title="海")
    assert "It has no cover" in export_book(story, [], tmp_path / "book.epub")[0]
    with pytest.raises(CuratorError, match="“海”, for the cover"):
        export_book(
            story, [], tmp_path / "b.epub", cover=CoverPicture(0, pictures[0].path, title=CoverTitle.TOP)
        )


@pytest.mark.parametrize("place", CoverTitle)
def test_a_thin_strip_never_shrinks_to_nothing(tmp_path, place):
    Image.new("RGB", (9000, 2), BLUE).save(path := tmp_path / "rule.png")
    cover = CoverPicture(0, path, crop=(0, 0, 0.9, 1), title=place)
    assert cover.load(64).size == (64, 1)
    export_book(STORY, [], out := tmp_path / "book.epub", cover=cover)
    assert cover_of(out).height


@pytest.mark.parametrize("suffix", [".epub", ".docx", ".html"])
def test_a_cancelled_export_holds_no_file_open(tmp_path, pictures, suffix):
    def cancel(stage, *_):
        if stage == "Writing the book":
            raise Cancelled

    before = 0 if psutil.WINDOWS else psutil.Process().num_fds()
    with pytest.raises(Cancelled) as held:
        export_book(STORY, pictures, tmp_path / f"book{suffix}", progress=cancel)
    assert held.traceback and not list(tmp_path.glob(".curator-*"))
    # Elsewhere an open file can be removed, and so leaves no such trace.
    assert psutil.WINDOWS or psutil.Process().num_fds() <= before
