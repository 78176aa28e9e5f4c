import random

from hypothesis import given
from hypothesis import strategies as st

from curator.formats.realign import realign
from tests.support.stories import prose

A, B, C, D, E = prose(5)


def test_insertions_deletions_and_moves():
    assert realign([A, B, C, D], [E, D, A, C]) == [2, None, 3, 1]


def test_rewording_is_followed_even_when_moved():
    assert realign([A, B, C], [B, C, "At last " + A.replace(" ", " very ", 2)]) == [2, 0, 1]


def test_a_short_paragraph_reworded_in_place():
    assert realign([A, "The gate was shut.", B], [A, "The old gate was barred and shut.", B]) == [0, 1, 2]
    assert realign([A, "“Helo!”", B], [A, E, "“Hello!”", B]) == [0, 2, 3]


def test_a_replaced_paragraph_is_not_guessed():
    assert realign([A, B, C], [A, D, C]) == [0, None, 2]
    assert realign([A, "“Yes.”", C], [A, "“Never.”", C]) == [0, None, 2]


def test_a_split_goes_to_its_larger_part_and_a_merge_to_the_longer():
    short, long = sorted([A, B], key=len)
    assert realign([C, f"{short} {long}", D], [C, short, long, D]) == [0, 2, 3]
    assert realign([C, short, long, D], [C, f"{short} {long}", D]) == [0, None, 1, 2]


def test_repeated_paragraphs_stay_with_their_neighbours():
    old = [A, "Yes.", B, "Yes.", C, "Yes."]
    assert realign(old, ["Yes.", *old]) == [1, 2, 3, 4, 5, 6]
    assert realign(old, [A, B, "Yes.", C, "Yes."]) == [0, None, 1, 2, 3, 4]
    assert realign(old, [A, "Yes.", C, "Yes."])[4:] == [2, 3]


def test_a_repeat_added_elsewhere_does_not_take_the_place_of_one_deleted():
    assert realign([A, "Yes.", B, "Yes.", C, D], [A, B, "Yes.", C, D, "Yes."]) == [0, None, 1, 2, 3, 4]


def test_like_paragraphs_are_not_confused():
    old = [f"Paragraph {n} tells of the long road to the sea and what was found there." for n in range(30)]
    assert realign(old, old[:7] + old[8:]) == [*range(7), None, *range(7, 29)]
    assert realign(old, [text.replace("long", "weary") for text in old]) == list(range(30))


def test_a_book_edited_throughout():
    old = prose(400)
    generator = random.Random(1)
    kept = [index for index in range(400) if generator.random() > 0.1]
    new = [" ".join(word for word in old[index].split() if generator.random() > 0.1) for index in kept]
    assert realign(old, new) == [kept.index(index) if index in kept else None for index in range(400)]


PARAGRAPHS = st.lists(st.sampled_from([A, B, C, f"{A} {B}", "Yes.", "yes", "No.", "…"]), max_size=10)


@given(PARAGRAPHS, PARAGRAPHS)
def test_no_two_go_to_one(old, new):
    found = [index for index in realign(old, new) if index is not None]
    assert len(set(found)) == len(found)
    assert set(found) <= set(range(len(new)))


@given(PARAGRAPHS)
def test_no_edit_moves_nothing(story):
    assert realign(story, story) == list(range(len(story)))
