import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator.book.story import Paragraph
from curator.ranking.habit import Habit
from curator.ranking.placing import CONFIDENT, Placing, Run, spread_choice
from curator.ranking.shared_words import SharedWords

STORY = [Paragraph(number, 1, "words " * 40) for number in range(1, 101)]


def run_of(similarity):
    similarity, count = similarity.astype(np.float32), len(similarity)
    return Run(similarity, similarity * 0, similarity * 0, np.ones(count), np.full(count, -1))


def pictures(places, lead, seed=0):
    """Each is nearer by `lead` to its own paragraph, among noise."""
    similarity = np.random.default_rng(seed).normal(0.1, 0.015, (len(places), len(STORY)))
    similarity[np.arange(len(places)), places] += lead
    return run_of(similarity)


def confidence(run, story=STORY):
    placing = Placing(story, run)
    return placing.confidence(run, placing.habit_in(run))


def test_files_made_in_the_storys_order_help_each_other_and_shuffled_ones_do_not():
    places = np.arange(80).repeat(3)
    run, order = pictures(places, 0.03), np.random.default_rng(0).permutation(len(places))
    shuffled = run_of(run.similarity[order])
    assert Placing(STORY, run).habit_in(shuffled) == Habit()
    right = (
        (confidence(run).argmax(axis=1) == places).mean(),
        (confidence(shuffled).argmax(axis=1) == places[order]).mean(),
    )
    assert right[0] > right[1] + 0.3


def test_a_paragraph_that_is_like_every_picture_does_not_take_them():
    places = np.arange(1, 100)
    run = pictures(np.random.default_rng(0).permutation(places), 0.06)
    run.similarity[:, 0] += 0.05
    assert (confidence(run).argmax(axis=1) == 0).mean() < 0.05


@pytest.mark.parametrize("count", [1, 3, 60])
def test_pictures_of_one_scene_are_all_given_its_paragraph(count):
    found = confidence(pictures(np.full(count, 42), 0.15))
    assert (found.argmax(axis=1) == 42).all() and np.median(found[:, 42]) >= CONFIDENT


def test_a_picture_from_elsewhere_is_never_confident_even_in_a_story_of_one_paragraph():
    assert confidence(run_of(np.array([[0.03]])), STORY[:1]).max() < 0.1


@given(st.integers(1, 12), st.integers(1, 30), st.integers(0, 99))
def test_confidences_are_chances_and_the_five_differ_with_the_likeliest_first(images, paragraphs, seed):
    run = run_of(np.random.default_rng(seed).uniform(-0.2, 0.35, (images, paragraphs)))
    found = confidence(run, STORY[:paragraphs])
    assert (found >= 0).all() and (found.sum(axis=1) <= 1.0001).all()
    for row, chosen in zip(found, spread_choice(found), strict=True):
        assert len(set(chosen)) == min(5, paragraphs)
        assert row[chosen].tolist() == sorted(row[chosen], reverse=True) and row[chosen[0]] == row.max()


@given(st.lists(st.text(max_size=40), min_size=1, max_size=5), st.text(max_size=40))
def test_any_text_can_be_compared(paragraphs, prompt):
    shared = SharedWords(paragraphs).similarity([prompt, ""])
    assert shared.shape == (2, len(paragraphs)) and np.isfinite(shared).all() and not shared[1].any()


def test_inflected_words_count_and_one_shared_word_is_no_quotation():
    words = SharedWords(
        [
            "Кошка сидела на крыше.",
            "Собака бежала по дороге.",
            "Rain.",
            "The rain fell on the roof all night.",
        ]
    )
    assert words.similarity(["кошки на крышах"]).argmax() == 0
    assert (
        words.similarity(["rain, masterpiece"]).max()
        < 0.6
        < words.similarity(["the rain fell on the roof"]).max()
    )
