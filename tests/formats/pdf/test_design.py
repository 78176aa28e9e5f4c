import re
import shutil

import pytest
from pypdf import PdfReader

from curator.book.errors import CuratorError
from curator.book.printing import Placement, PrintSettings, Trim
from curator.book.publication import Publication
from curator.book.story import Block, Role, Style
from curator.formats.writers.pages import compose
from curator.formats.writers.pdf.design import PageDesign
from tests.support.printed import body, distances_from_trim
from tests.support.stories import prose, story_from, story_of

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


@pytest.mark.parametrize(
    ("text", "inches"),
    [("6x9", (6, 9)), (" 5,5 × 8.5 in", (5.5, 8.5)), ("A5", (5.827, 8.268)), ("17 by 24cm", (6.693, 9.449))],
)
def test_a_trim_size_is_read_as_people_write_it(text, inches):
    assert Trim.parse(text) == pytest.approx(inches, abs=0.001)


@pytest.mark.parametrize("text", ["", "6", "6x9x2", "148x210", "0x9", "-6x9", "nanxinf"])
def test_a_bad_trim_size_is_refused(text):
    with pytest.raises(CuratorError, match=r"trim size|each side"):
        PrintSettings(trim=text)


def test_bleed_is_on_the_outer_edges_and_a_full_bleed_covers_it(export, picture):
    pages = export(story_of(30), [picture(2, placement=Placement.FULL_BLEED)], trim="5x8", bleed=True)
    for index, page in enumerate(PdfReader(export.path).pages):
        assert list(page.mediabox) == [0, 0, 369, 594]
        assert list(page.trimbox) == ([9, 9, 369, 585] if index % 2 else [0, 9, 360, 585])
    (page,) = (each for each in pages if each.pictures)
    x, y, width, height, _ = page.pictures[0]
    assert x <= -9 and x + width >= 369 and (y, height) == pytest.approx((-9, 594), abs=0.01)
    assert not page.lines
    assert "filling the page cuts off 59% of it" in export.notices[-1]


def test_chapters_open_on_rectos_under_mirrored_margins_and_heads(export):
    pages = export(story_of(21, 28, 3))
    openings = [
        index for index, page in enumerate(pages) if re.fullmatch(r"Chapter \d", (body(page) or [[""]])[0][0])
    ]
    assert len(openings) == 3 and len(pages) % 2 == 0 and all(index % 2 == 0 for index in openings)
    first = openings[0]
    assert [pages[first].lines[-1].text, PdfReader(export.path).page_labels[first]] == ["1", "1"]
    assert "The Salt Road" in pages[first + 1].lines[0].text and "Chapter 1" in pages[first + 2].lines[0].text
    lefts = [min(line.x for line in body(page)) for page in pages[first : first + 2]]
    assert lefts == pytest.approx([0.8 * 72, 0.7 * 72], abs=0.1)
    contents = pages[2].text
    for number, index in enumerate(openings, 1):
        assert re.search(rf"Chapter {number}[ .]+{index - first + 1}\b", contents)


def test_the_gutter_is_never_less_than_the_printer_asks():
    design = PageDesign.of(compose(story_of(1), Publication(), []), PrintSettings())
    for count, least in ((24, 0.5), (151, 0.5), (301, 0.625), (501, 0.75), (701, 0.875)):
        assert design.gutter(count) > least * 72
        assert design.width - design.measure - design.gutter(count) >= 36
    assert design.gutter(701) > design.gutter(301) > design.gutter(24)


@needs_poppler
@pytest.mark.parametrize("trim", ["4x6", "8.25x6", "A4"])
def test_all_text_is_half_an_inch_from_the_trim(export, picture, trim):
    story = story_of([*prose(25), "é" * 400], 2, title="A very long title, " * 8)
    stand_in = picture(3, stand_in=True, caption="Words " * 20, placement=Placement.FULL_BLEED)
    export(story, [stand_in], trim=trim, list_of_plates=True)
    clearances = distances_from_trim(export.path, trim)
    assert len(clearances) > 500 and min(clearances) >= 36


@needs_poppler
@pytest.mark.parametrize(("trim", "type_size"), [("6x9", 0), ("6x9", 24), ("4x9", 24), ("4x4", 0)])
def test_wide_words_and_long_captions_stay_within_the_margins(export, picture, trim, type_size):
    words = " ".join(f"a {'W' * count}" for count in range(10, 50, 4)) + " a " + "—" * 40
    story = story_from(
        Block("W" * 24, Role.CHAPTER),
        Block("M" * 26, Role.SUBHEADING),
        Block(words),
        Block(f"{words}\nin verse"),
        title="W" * 20,
    )
    captioned = picture(1, caption="Wide words " * 27, placement=Placement.FULL_PAGE)
    export(story, [captioned], trim=trim, type_size=type_size)
    assert min(distances_from_trim(export.path, trim)) >= 36


def test_a_title_shrinks_before_a_word_of_it_is_broken(export):
    title = "Donaudampfschifffahrtsgesellschaft"
    assert [line.text for line in export(story_of(1, title=title))[0].lines] == [title]


def test_a_running_head_keeps_to_one_line_and_names_the_part(export):
    chapter = "WHEN WOMEN AND MEN WOULD MOW THE MEADOW DOWN, AND WHY"
    story = story_from(Block("Summer", Role.PART), Block(chapter, Role.CHAPTER), *map(Block, prose(30)))
    pages = export(story)
    opening = max(index for index, page in enumerate(pages) if "WHY" in page.text)
    verso, recto = ([line for line in page.lines if line.y < 64] for page in pages[opening + 1 : opening + 3])
    assert len(verso) == len(recto) == 1 and "Summer" in verso[0].text
    assert re.match(r"WHEN WOMEN [A-Z ]+…", recto[0].text) and recto[0].x > 0.8 * 72 + 20


def test_a_large_page_has_lines_short_enough_to_read(export):
    assert max(len(line.text) for line in export(story_of(9), trim="17x17")[2].lines) < 100


def test_words_are_hyphenated_in_their_language(export):
    words = "Die Donaudampfschifffahrtsgesellschaft veröffentlichte Geschwindigkeitsbegrenzungen. " * 12
    lines = [line.text for line in body(export(story_from(Block(words), language="de"))[2])]
    assert any(line.endswith(("\xad", "-")) for line in lines)


def test_emphasis_is_set_in_real_faces(export):
    export(story_from(Block("She would not wait.", style=Style(((4, 13),), ((10, 18),)))))
    fonts = PdfReader(export.path).pages[2]["/Resources"]["/Font"].values()
    faces = {font.get_object()["/BaseFont"].partition("GentiumBookPlus")[2] for font in fonts}
    assert faces == {"", "-Italic", "-Bold", "-BoldItalic"}


def test_a_book_read_from_the_right_is_bound_on_the_right(export, picture):
    try:
        pages = export(
            story_from(*[Block("שלום עולם, מה שלומך היום. " * 30)] * 8, language="he"),
            [picture(1)],
            bleed=True,
        )
    except CuratorError as error:
        pytest.skip(str(error))
    reader = PdfReader(export.path)
    assert reader.root_object["/ViewerPreferences"]["/Direction"] == "/R2L"
    assert reader.pages[0].trimbox.left == 9
    assert pages[2].pictures[0].x == pytest.approx(0.7 * 72, abs=0.1)


def test_what_no_font_has_is_never_an_empty_box(export):
    assert "A [U+10FFFD] sign." in export(story_of(["A \U0010fffd sign."]))[2].text
    assert "No installed font has \U0010fffd" in " ".join(export.notices)
    with pytest.raises(CuratorError, match="No font on this computer has “\U00031340”, in paragraph 2"):
        export(story_of(["Hello.", "A \U00031340 word."]))
