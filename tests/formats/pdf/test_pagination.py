import random
import re

import pytest

from curator.book.printing import Placement
from curator.book.story import Block, Role, Style
from curator.formats.writers import pdf
from tests.support.printed import body, where
from tests.support.stories import bracketed, prose, story_from, story_of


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


def test_a_chapters_title_that_is_alone_is_set_as_a_title_page(export, picture):
    page = export(story_of(["The hen ran off."]), [picture(1)], placement=Placement.FULL_BLEED)[2]
    (title,) = body(page)
    assert title.text == "Chapter 1" and 648 / 3 < title.y < 648 / 2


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
