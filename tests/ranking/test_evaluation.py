from dataclasses import replace

import numpy as np
import pytest

from curator.book.ballot import Kind
from curator.book.errors import Cancelled, CuratorError
from curator.ranking.advice import droppable_categories, most_informative_paragraph
from curator.ranking.evaluation import evaluate
from curator.ranking.features import Choice, Features
from curator.ranking.history import recent_record, weight_history
from curator.ranking.metrics import in_top
from curator.ranking.taste import TasteOptions, fit_taste
from tests.support.choices import names, pick, simulated_picks

WEIGHTS = np.array([1.5, 1, 0, -1])
BOOK = names(4), TasteOptions()


def rows(evaluation):
    return {row.method: row for row in evaluation.rows}


def test_baselines_worked_by_hand():
    features = Features.of_scores(np.array([[5.0], [4], [3], [3], [1]]))
    found = rows(evaluate([pick(features, 0, 1), pick(features, 2, 2)], ["A"], TasteOptions()))
    assert list(found) == ["default", "classic", "plain sum", "chance"]
    plain, chance = found["plain sum"], found["chance"]
    assert plain.pairwise_accuracy == plain.mean_percentile == (4 + 1.5) / 8
    assert (plain.top_1, plain.top_3, plain.paragraphs) == (0.5, 0.75, 2)
    assert (chance.pairwise_accuracy, chance.top_1, chance.top_3) == pytest.approx((0.5, 0.2, 0.6))


def test_any_of_several_winners_counts():
    assert in_top(np.zeros(5), np.array([True, True, False, False, False]), 3) == pytest.approx(0.9)
    assert in_top(np.array([0.0, 1]), np.array([True, False]), 3) == 1


def test_a_learnable_taste_beats_the_plain_sum():
    evaluation = evaluate(simulated_picks(60, WEIGHTS), *BOOK)
    assert evaluation.verdict == "clearly ahead"
    assert rows(evaluation)["default"].low > rows(evaluation)["plain sum"].high


def test_says_when_the_learner_is_behind():
    evaluation = evaluate(simulated_picks(12, np.ones(4), noise=0), names(4), TasteOptions(pinned={0: -1}))
    assert evaluation.verdict == "behind"


def test_ballots_of_a_tested_paragraph_never_reach_its_fit():
    random_picks = simulated_picks(30, np.zeros(4), embedding=np.zeros(40)) * 6
    assert rows(evaluate(random_picks, *BOOK))["default"].pairwise_accuracy < 0.65
    assert recent_record(random_picks, *BOOK).learner < 13


def test_the_interval_holds_chance_when_picks_are_random():
    found = [
        rows(evaluate(simulated_picks(8, np.zeros(4), seed=seed), *BOOK))["plain sum"] for seed in range(40)
    ]
    assert np.mean([row.low <= 0.5 <= row.high for row in found]) >= 0.9


def test_with_no_picks_nothing_is_claimed():
    evaluation = evaluate([], *BOOK)
    assert evaluation.verdict == "too few"
    assert all(np.isnan(row.pairwise_accuracy) and row.paragraphs == 0 for row in evaluation.rows)
    assert recent_record([], *BOOK).picks == 0


def test_duels_count_as_pairs_but_not_as_picks():
    duel = Choice(1, 1, Features.of_scores(np.array([[2.0] * 4, [1] * 4])), Kind.DUEL, np.array([1, 0]))
    row = rows(evaluate([duel], *BOOK))["default"]
    assert row.pairwise_accuracy == 1
    assert row.low < 0.5
    assert np.isnan(row.top_1)


def test_training_on_some_chapters_and_testing_on_others():
    opposite = [
        replace(c, chapter=9, paragraph=c.paragraph + 100) for c in simulated_picks(90, -WEIGHTS, seed=1)
    ]
    choices = simulated_picks(30, WEIGHTS) + opposite
    row = rows(evaluate(choices, *BOOK, test_chapters={9}))["default"]
    assert row.paragraphs == 90
    assert row.pairwise_accuracy < 0.2
    with pytest.raises(CuratorError, match="test on in chapter 7"):
        evaluate(choices, *BOOK, test_chapters={7})
    with pytest.raises(CuratorError, match="learn from outside chapter 9"):
        evaluate(opposite, *BOOK, test_chapters={9})


def test_the_record_of_the_last_twenty():
    record = recent_record(simulated_picks(50, WEIGHTS, candidates=12), *BOOK)
    assert (record.picks, record.chance) == (20, pytest.approx(5))
    assert record.learner > record.plain_sum


def test_history_runs_from_equal_weights_to_the_present_and_follows_changes():
    choices = simulated_picks(50, WEIGHTS)
    for changed, options in [
        (choices, TasteOptions()),
        (choices[:-1], TasteOptions()),
        ([*simulated_picks(1, -WEIGHTS), *choices[1:]], TasteOptions()),
        (choices, TasteOptions(off=frozenset({1}))),
    ]:
        history = weight_history(changed, names(4), options)
        assert len(history.picks) <= 24
        assert (history.picks[0], history.picks[-1]) == (0, len(changed))
        expected = [fit_taste(changed[:count], names(4), options).weights for count in history.picks]
        assert np.array_equal(history.weights, expected)


@pytest.mark.parametrize("work", [evaluate, recent_record, weight_history, droppable_categories])
def test_can_be_cancelled(work):
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        work(simulated_picks(12, WEIGHTS), *BOOK, checkpoint=cancel)


def test_only_the_idle_category_is_droppable_and_only_with_enough_picks():
    choices = simulated_picks(100, WEIGHTS)
    (idle,) = droppable_categories(choices, *BOOK)
    assert (idle.column, idle.category) == (2, "Category 3")
    assert abs(idle.accuracy_change) < 0.01
    assert droppable_categories(choices[:5], *BOOK) == []


def test_the_suggested_paragraph_is_a_close_contest_between_different_strengths():
    paragraphs = {
        1: Features.of_scores(np.full((2, 2), np.nan)),
        2: Features.of_scores(np.array([[5.0, 5], [5.1, 5]])),
        3: Features.of_scores(np.array([[9.0, 2], [2, 9]])),
        4: Features.of_scores(np.array([[9.0, 9], [2, 2]])),
    }
    taste = fit_taste([], names(2), TasteOptions())
    assert most_informative_paragraph(taste, paragraphs) == 3
    assert most_informative_paragraph(taste, {1: paragraphs[1]}) is None
