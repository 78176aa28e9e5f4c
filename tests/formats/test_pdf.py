import random
import re
import shutil
from dataclasses import replace

import pytest
from PIL import Image, PngImagePlugin
from pypdf import PdfReader

from curator.book.errors import Cancelled, CuratorError
from curator.book.printing import Placement, PrintSettings, Trim
from curator.book.publication import Publication
from curator.book.story import Block, Role, Story, Style
from curator.formats.export import Illustration, export_book
from curator.formats.writers import pdf
from curator.formats.writers.pages import STAND_IN_NOTICE, compose
from curator.formats.writers.pdf.design import PageDesign
from tests.support.printed import distances_from_trim, printed_pages, tagged
from tests.support.stories import prose, story_of

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler is not installed")


@pytest.fixture
def export(tmp_path):
    def export(story, pictures=(), **settings):
        export.path = tmp_path / "book.pdf"
        story = replace(story, language=story.language or "la")
        printing = PrintSettings(**settings)
        export.notices = export_book(story, pictures, export.path, printing=printing, replace=True)
        return printed_pages(export.path)

    return export


@pytest.fixture
def picture(tmp_path):
    def picture(paragraph, size=(60, 40), **more):
        path = tmp_path / f"{size[0]}x{size[1]}.png"
        Image.new("RGB", size, "navy").save(path)
        return Illustration(paragraph, path, size=size, **more)

    return picture


def bracketed(texts):
    """So that each paragraph's ends can be found."""
    return [f"B{number}B {text} E{number}E" for number, text in enumerate(texts, 1)]


def where(pages, text):
    return next(
        (index, line.y) for index, page in enumerate(pages) for line in page.lines if text in line.text
    )


def body(page):
    """Of a 6 x 9 page, without its head and folio."""
    return [line for line in page.lines if 64 < line.y < 584]


def story_from(*blocks, title="Tale", **details):
    return Story(title, (), (), **details).with_blocks(blocks)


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


def test_a_picture_book_of_longer_scenes_does_not_save_up_its_pictures(export, picture):
    texts = bracketed(["The hen ran off to the far field. " * 15] * 8)
    pages = export(story_of(texts), [picture(n, (50 + n, 50)) for n in range(1, 9)], trim="8.25x6")
    for number in range(2, 9):
        assert [each.pixels[0] for each in pages[where(pages, f"E{number}E")[0]].pictures] == [50 + number]


def test_a_story_that_begins_on_a_verso_has_a_half_title_and_no_blank_spread(export, picture):
    story = story_from(Block("The hen ran off."))
    pages = export(story, [picture(1)], placement=Placement.FULL_BLEED)
    assert [page.text for page in pages[:4]] == ["Tale", "", "Tale", "The hen ran off. 2"]
    assert pages[4].pictures


def test_a_full_page_among_scenes_in_line_leaves_no_page_blank(export, picture):
    pictures = [
        picture(n, (50 + n, 90), placement=Placement.FULL_PAGE if n == 3 else None) for n in (1, 2, 3)
    ]
    pages = export(story_of(bracketed(["The hen ran off. " * 8] * 3)), pictures)
    assert [where(pages, f"B{number}B")[0] for number in (1, 2, 3)] == [2, 3, 5]
    assert [[each.pixels[0] for each in page.pictures] for page in pages[2:7]] == [[51], [], [52], [], [53]]


@pytest.mark.parametrize("placement", Placement)
def test_a_subheading_in_a_picture_book_stays_with_its_scene(export, picture, placement):
    scenes = [(Block(f"H{n}H", Role.SUBHEADING), Block(f"B{n}B The hen ran off.")) for n in range(1, 5)]
    story = story_from(*(block for scene in scenes for block in scene))
    pages = export(story, [picture(number) for number in range(1, 5)], placement=placement)
    assert all(f"H{n}H" in pages[where(pages, f"B{n}B")[0]].text for n in range(1, 5))


def test_a_book_too_thin_to_bind_is_told_of(export):
    for paragraphs, is_thin in ((3, True), (220, False)):
        export(story_of(paragraphs))
        assert ("KDP binds only books of 24 to 828 pages." in export.notices) is is_thin


@pytest.mark.parametrize("seed", range(4))
def test_pictures_follow_their_paragraphs_and_no_word_is_lost(export, picture, monkeypatch, seed):
    monkeypatch.setattr(pdf, "_BATCH_PAGES", 3)
    chance = random.Random(seed)
    texts = bracketed(
        [text[: chance.choice([30, 900])] * chance.choice([1, 1, 3]) for text in prose(40, seed)]
    )
    chosen = sorted(chance.choices(range(1, 41), k=[6, 15, 40, 60][seed]))
    pictures = [
        picture(
            number,
            (20 + index, chance.randint(20, 90)),
            placement=chance.choice([None] * 6 + list(Placement)),
        )
        for index, number in enumerate(chosen)
    ]
    pages = export(story_of(texts), pictures)
    letters = "".join(line.text for page in pages[2:] for line in body(page))
    assert re.sub(r"\W", "", letters) == re.sub(r"\W", "", "Chapter 1" + "".join(texts))
    found = [
        (index, each) for index, page in enumerate(pages) for each in sorted(page.pictures, key=lambda p: p.y)
    ]
    assert [each.pixels for _, each in found] == [each.size for each in pictures]
    for number, (index, each) in zip(chosen, found, strict=True):
        end = where(pages, f"E{number}E")
        assert end < (index, each.y)
        assert sum(bool(body(page)) for page in pages[end[0] + 1 : index]) <= 1
        assert not any(each.y < line.y < each.y + each.height for line in pages[index].lines)
        assert each.width / each.height == pytest.approx(each.pixels[0] / each.pixels[1], rel=0.001)


def test_text_fills_the_pages_around_pictures_and_leaves_no_line_alone(export, picture):
    pages = export(story_of(bracketed(prose(120))), [picture(number) for number in range(4, 110, 9)])
    *full, _ = (page for page in pages[2:] if page.lines)
    assert len(full) > 12
    for page in full:
        bottom = max([body(page)[-1].y, *(each.y + each.height for each in page.pictures)])
        assert bottom > 579 - 4 * 15
        assert not re.fullmatch(r"[^B]*E\d+E", body(page)[0].text) or "B" in body(page)[0].text
        assert not re.match(r"B\d+B", body(page)[-1].text) or body(page)[-1].text.endswith("E")
    assert {round(each.width) for page in full for each in page.pictures} == {324}


@pytest.mark.parametrize("placement", Placement)
def test_a_picture_book_shows_each_picture_with_its_words(export, picture, placement):
    pictures = [picture(number, (50 + number, 50)) for number in range(1, 9)]
    pages = export(
        story_of(bracketed(["The hen ran off."] * 8)), pictures, trim="8.5x8.5", placement=placement
    )
    for number in range(1, 9):
        index, _ = where(pages, f"B{number}B")
        facing = index if placement is Placement.INLINE else index + index % 2
        assert [each.pixels[0] for each in pages[facing].pictures] == [50 + number]


def test_words_are_hyphenated_in_their_language(export):
    words = "Die Donaudampfschifffahrtsgesellschaft veröffentlichte Geschwindigkeitsbegrenzungen. " * 12
    lines = [line.text for line in body(export(story_from(Block(words), language="de"))[2])]
    assert any(line.endswith(("\xad", "-")) for line in lines)


def test_a_story_is_never_read_as_markup(export, picture):
    texts = [
        "#panic(1) *a* _b_ $c$ <d> @e \\ `f` // g /* h",
        '#import "@preview/x:1.0.0"',
        "= One",
        "~ [x] 1 0 R",
    ]
    alt = "a (1 0 R) ) /StructParents 3 \\"
    pages = export(story_of(texts, title="#title (2 0 R"), [picture(4, alt=alt, caption="#box[*c*]")])
    text = " ".join(page.text for page in pages).replace("“", '"').replace("”", '"')
    assert all(each in text for each in [*texts, "#box[*c*]"])
    assert [each["/Alt"] for each in tagged(export.path) if each["/S"] == "/Figure"] == [alt]
    assert PdfReader(export.path).metadata.title == "#title (2 0 R"


def test_emphasis_is_set_in_real_faces(export):
    export(story_from(Block("She would not wait.", style=Style(((4, 13),), ((10, 18),)))))
    fonts = PdfReader(export.path).pages[2]["/Resources"]["/Font"].values()
    faces = {font.get_object()["/BaseFont"].partition("GentiumBookPlus")[2] for font in fonts}
    assert faces == {"", "-Italic", "-Bold", "-BoldItalic"}


def with_notes(count, note):
    texts = prose(count)
    marked = [
        Block(f"{text} M{n}M {text}", style=Style(notes=((len(f"{text} M{n}M"), n),)))
        for n, text in enumerate(texts, 1)
    ]
    return story_from(*marked, *(Block(f"N{n}N {note}", Role.FOOTNOTE, note=n) for n in range(1, count + 1)))


def test_a_footnote_is_under_the_text_of_the_page_that_has_its_mark(export, picture):
    pages = export(with_notes(30, "as was said " * 9), [picture(number) for number in range(2, 30, 5)])
    for number in range(1, 31):
        index, y = where(pages, f"N{number}N")
        assert index == where(pages, f"M{number}M")[0]
        assert all(line.y < y for line in pages[index].lines if re.search(r"M\d+M", line.text))


def test_a_footnote_longer_than_a_page_goes_to_the_end_whole(export):
    pages = export(with_notes(2, "so it went " * 400 + "ENDED"))
    text = " ".join(line.text for page in pages for line in body(page))
    assert text.index("M2M") < text.index("N1N") and (text.count("went"), text.count("ENDED")) == (800, 2)


def test_bookmarks_links_and_tags_survive_binding(export, picture, monkeypatch):
    monkeypatch.setattr(pdf, "_BATCH_PAGES", 2)
    headings = [("Part One", Role.PART), ("The Gate", Role.CHAPTER), ("At dawn", Role.SUBHEADING)]
    story = story_from(
        *(Block(*each) for each in headings),
        *map(Block, prose(30)),
        Block("Home", Role.CHAPTER),
        Block("End."),
    )
    tall = picture(5, alt="A gate", caption="The old gate", placement=Placement.FULL_PAGE)
    pages = export(story, [tall], list_of_plates=True)
    reader = PdfReader(export.path)
    part, (gate, (dawn,), home) = reader.outline
    targets = [reader.get_destination_page_number(each) for each in (part, gate, dawn, home)]
    assert all(
        each.title in pages[index].text for each, index in zip((part, gate, dawn, home), targets, strict=True)
    )
    links = [each.get_object() for page in reader.pages for each in page.get("/Annots", ())]
    *linked, plate = (reader.get_page_number(link["/Dest"][0].get_object()) for link in links)
    assert linked == targets and "The old gate" in pages[plate].text and "The old gate" in pages[4].text

    elements = tagged(export.path)
    assert [each["/S"] for each in elements if each["/S"].startswith("/H")][2:] == [
        "/H1",
        "/H2",
        "/H3",
        "/H2",
    ]
    order = [reader.get_page_number(each["/Pg"]) for each in elements if "/Pg" in each]
    assert order == sorted(order)
    parents = reader.root_object["/StructTreeRoot"]["/ParentTree"]["/Nums"][1::2]
    owners = parents[reader.pages[plate]["/StructParents"]].get_object()
    assert [each.get_object().get("/Alt") for each in owners] == ["A gate", None]


def test_captions_can_be_left_out_but_a_stand_in_is_always_marked(export, picture):
    text = " ".join(
        page.text for page in export(story_of(2), [picture(1, caption="Gate", stand_in=True)], captions=False)
    )
    assert STAND_IN_NOTICE in text and "Draft" in text and "Gate" not in text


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


def test_pictures_keep_every_pixel_and_lose_their_metadata(export, tmp_path):
    noise = Image.frombytes("RGB", (90, 60), random.Random(0).randbytes(16200))
    noise.save(tmp_path / "a.jpg", comment="secret", xmp=b"secret")
    (text := PngImagePlugin.PngInfo()).add_text("parameters", "secret")
    Image.new("RGB", (3000, 1200), "red").save(tmp_path / "b.png", pnginfo=text)
    pictures = [Illustration(1, tmp_path / "a.jpg"), Illustration(2, tmp_path / "b.png", crop=(1, 0, 0.1, 1))]
    export(story_of(2), pictures)
    jpeg, png = (
        each.get_object()
        for page in PdfReader(export.path).pages
        for each in page["/Resources"].get("/XObject", {}).values()
    )
    assert jpeg.get_data().endswith((tmp_path / "a.jpg").read_bytes()[-1000:])
    assert (png["/Width"], png["/Height"]) == (2700, 1200)
    assert b"secret" not in export.path.read_bytes()


def test_the_check_names_the_size_that_is_enough(export, picture):
    export(story_of(40), [picture(2, (1024, 512)), picture(30, (1024, 1024), crop=(0, 0, 0.5, 0.25))])
    whole, cropped = export.notices[-2:]
    assert whole == "  paragraph 2, page 1, 1024x512.png: 228 ppi at 1024 × 512 px, needs 1350 × 675"
    assert cropped.endswith("1024x1024.png: 114 ppi at 1024 × 1024 px, needs 2700 × 2700")
    export(story_of(40), [picture(2, (1350, 675))])
    assert "ppi" not in " ".join(export.notices)


@pytest.mark.parametrize("stage", ["Breaking the lines", "Setting the pages", "Adding the pictures"])
def test_it_can_be_cancelled_at_each_stage(tmp_path, picture, stage):
    def progress(now, *_):
        if now == stage:
            raise Cancelled

    with pytest.raises(Cancelled):
        export_book(story_of(3), [picture(1)], tmp_path / "out" / "book.pdf", progress=progress)
    assert not list((tmp_path / "out").iterdir())


def test_a_picture_saved_over_is_not_taken_from_the_last_export(export, tmp_path):
    for size in ((40, 30), (80, 60)):
        Image.new("RGB", size).save(tmp_path / "a.png")
        assert export(story_of(1), [Illustration(1, tmp_path / "a.png")])[2].pictures[0].pixels == size


def test_the_cover_is_a_page_only_if_that_is_asked_for(export):
    plain, covered = export(story_of(1)), export(story_of(1), cover_page=True)
    assert [len(page.pictures) for page in covered[:2]] == [1, 0] and covered[2:] == plain
    assert PdfReader(export.path).page_labels[2:5] == ["i", "ii", "1"]
