import random

import pytest
from PIL import Image, PngImagePlugin
from pypdf import PdfReader

from curator.book.errors import Cancelled
from curator.book.printing import Placement
from curator.book.story import Block, Role
from curator.formats.export import Illustration, export_book
from curator.formats.writers import pdf
from curator.formats.writers.pages import STAND_IN_NOTICE
from tests.support.printed import tagged
from tests.support.stories import prose, story_from, story_of


def test_a_book_too_thin_to_bind_is_told_of(export):
    for paragraphs, is_thin in ((3, True), (220, False)):
        export(story_of(paragraphs))
        assert ("KDP binds only books of 24 to 828 pages." in export.notices) is is_thin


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
