import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from curator.book.story import Paragraph
from curator.ranking.story_match import sections, story_match

TEXTS = [Paragraph(number, 1, "word " * 30) for number in range(1, 13)]


def like(number, by=0.08, level=0.0):
    return level + by * (np.arange(1, 13) == number)


@given(st.lists(st.integers(1, 200), max_size=12))
def test_sections_cover_the_story_and_are_neither_tiny_nor_huge(chapters):
    story = [Paragraph(0, chapter, "") for chapter, count in enumerate(chapters) for _ in range(count)]
    found = sections(story)
    assert [position for section in found for position in section] == list(range(len(story)))
    assert all(min(8, len(story)) <= len(section) <= 64 for section in found)


def test_a_picture_of_this_paragraph_beats_a_neighbours_which_beats_a_strangers():
    here, next_door, anywhere, far = story_match(np.array([like(5), like(6), like(0), like(11)]), TEXTS, 5)
    assert here > next_door > anywhere == 0 > far


def test_a_picture_that_is_like_every_text_gains_nothing():
    plain, obliging = story_match(np.array([like(5), like(5, level=0.1)]), TEXTS, 5)
    assert np.isclose(plain, obliging)


def test_it_levels_off_once_a_picture_plainly_belongs():
    gains = np.diff(story_match(np.array([like(5, by) for by in (0, 0.06, 0.12, 0.18)]), TEXTS, 5))
    assert gains[0] > 4 * gains[2] > 0
