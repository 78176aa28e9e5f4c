import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from curator.book.ballot import Kind
from curator.book.errors import CuratorError
from curator.ranking.features import Choice, Features
from curator.ranking.logistic import PairLikelihood
from curator.ranking.pairs import Pairs, ballot_pairs
from curator.ranking.posterior import fit_posterior
from curator.ranking.prior import Block
from curator.ranking.survey import Survey
from curator.ranking.taste import Taste, TasteOptions, fit_taste
from tests.support.choices import names, pick, simulated_picks

WEIGHTS = np.array([1.2, 0.6, 0.3, 0])
LOOK = {"pixels": np.array([1.0, 0, 0, 0, 0, 0]), "embedding": np.array([0, 0.8, 0, 0])}


def fit(choices, count=4, **options):
    return fit_taste(choices, names(count), TasteOptions(**options))


def mean_place(taste, choices):
    """The mean share of a paragraph that its pick is above."""
    utilities = [taste.utility(choice.features) for choice in choices]
    return np.mean(
        [(u[c.values == 1] > u[c.values == 0]).mean() for u, c in zip(utilities, choices, strict=True)]
    )


@pytest.fixture(scope="module")
def choices():
    return simulated_picks(80, WEIGHTS, **LOOK)


@pytest.mark.parametrize(
    ("kind", "values", "pairs"),
    [
        (Kind.PICK, [1, 0, 1, 0], {(0, 1), (0, 3), (2, 1), (2, 3)}),
        (Kind.PICK, [0, 0], set()),
        (Kind.DUEL, [0, 1], {(1, 0)}),
        (Kind.REJECT, [0, 1, 0], {(0, 1), (2, 1)}),
        (Kind.RANKING, [2, 0, 1, 0], {(2, 0), (2, 1), (2, 3), (0, 1), (0, 3)}),
    ],
)
def test_pairs_of_each_kind_of_ballot(kind, values, pairs):
    assert set(zip(*ballot_pairs(kind, np.array(values)).tolist(), strict=True)) == pairs


def test_the_posterior_matches_numerical_integration(monkeypatch):
    monkeypatch.setattr("curator.ranking.posterior._DEGREES_OF_FREEDOM", 1e9)
    picks = simulated_picks(150, np.array([0.5, -0.2]), candidates=2)
    rows = np.concatenate([each.features.scores for each in picks])
    pairs = Pairs.stack([each.pairs for each in picks], [2] * len(picks))
    prior = Block(np.array([0.2, 0.2]), np.array([[0.04, 0.01], [0.01, 0.02]]))
    found = fit_posterior(PairLikelihood(rows, pairs, pairs.sample_weights), [prior], np.arange(2))

    grid = np.mgrid[-1:1.5:0.02, -1:1.5:0.02].reshape(2, -1).T
    log_likelihood = -np.logaddexp(0, grid @ (rows[pairs.losers] - rows[pairs.winners]).T).sum(axis=1)
    mass = multivariate_normal(prior.mean, prior.covariance).pdf(grid) * np.exp(log_likelihood)
    assert found.mean == pytest.approx(np.average(grid, axis=0, weights=mass), abs=0.01)
    assert found.covariance == pytest.approx(np.cov(grid.T, aweights=mass, bias=True), abs=5e-4)


@pytest.mark.parametrize("learner", ["default", "classic"])
def test_with_no_picks_it_is_the_plain_sum(learner):
    taste = fit([], 2, learner=learner)
    utility = taste.utility(Features.of_scores(np.array([[1.1, 2.2], [9, 9], [2.2, 1.1], [np.nan, np.nan]])))
    assert taste.weights == pytest.approx([1, 1, taste.weights[2], 0])
    assert utility[0] == utility[2] < utility[1]
    assert np.isnan(utility[3])


def test_weights_are_recovered_and_grow_surer(choices):
    early, late = fit(choices[:10]), fit(choices)
    assert late.weights[:4] == pytest.approx(WEIGHTS / WEIGHTS.mean(), abs=0.6)
    assert np.all((late.high - late.low)[:4] < (early.high - early.low)[:4])
    assert late.low[-1] > 0


def test_intervals_hold_the_truth_nearly_always():
    truth = WEIGHTS / WEIGHTS.mean()
    tastes = [fit(simulated_picks(40, WEIGHTS / 2, seed=seed)) for seed in range(25)]
    assert np.mean([(taste.low[:4] <= truth) & (truth <= taste.high[:4]) for taste in tastes]) >= 0.9


def test_dislike_of_everything_keeps_its_sign():
    assert np.all(fit(simulated_picks(60, -np.ones(4))).weights[:4] < 0)


@pytest.mark.parametrize("part", ["pixels", "embedding"])
def test_either_part_of_look_is_learned_before_any_scoring(part):
    def unscored(count, seed):
        picks = simulated_picks(count, np.zeros(4), noise=0.3, seed=seed, **{part: LOOK[part]})
        return [replace(c, features=replace(c.features, scores=c.features.scores * np.nan)) for c in picks]

    taste = fit(unscored(15, seed=0))
    assert taste.weights[:4] == pytest.approx(1)
    assert mean_place(taste, unscored(100, seed=1)) > 0.85


def test_a_few_picks_do_not_let_look_drown_the_categories():
    noise = {"pixels": np.zeros(35), "embedding": np.zeros(64)}
    test = simulated_picks(100, np.full(10, 0.5), seed=99, **noise)
    tastes = [fit(simulated_picks(3, np.full(10, 0.5), seed=seed, **noise), 10) for seed in range(8)]
    assert np.mean([mean_place(taste, test) for taste in tastes]) > mean_place(fit([], 10), test) - 0.04


def test_one_large_ballot_does_not_outvote_a_few_duels():
    def favouring(column, losers):
        return Features.of_scores(5 + np.eye(2)[[column] + [1 - column] * losers])

    duels = [Choice(n, 1, favouring(1, 1), Kind.DUEL, np.array([1, 0])) for n in range(4)]
    weights = fit([pick(favouring(0, 500), 0), *duels], 2).weights
    assert weights[1] > weights[0]


def test_a_ranking_for_one_category_teaches_only_about_that_category():
    scores = np.array([[8.0, 2], [5, 5], [2, 8]])
    ranking = Choice(
        1,
        1,
        Features(scores, scores[:, :1], scores, scores[:, :0]),
        Kind.RANKING,
        np.array([1, 2, 3]),
        category=0,
    )
    other = replace(ranking, features=Features(scores, scores[:, 1:], scores[::-1], scores[:, :0]))
    taste = fit([ranking] * 5, 2)
    assert taste.weights[0] > 1
    assert taste.weights == pytest.approx(fit([other] * 5, 2).weights)
    assert taste.weights[-1] == 0


@pytest.mark.parametrize("learner", ["default", "classic"])
def test_pins_and_switches(choices, learner):
    taste = fit(choices, learner=learner, pinned={3: -0.5}, off=frozenset({0, 5}))
    assert taste.weights[3] == taste.low[3] == taste.high[3] == -0.5
    assert np.abs(taste.weights[1:4]).mean() == pytest.approx(1)
    parts = taste.contributions(choices[0].features)
    assert not parts[:, [0, 5]].any()
    assert parts[:, 3] @ choices[0].features.scores[:, 3] < 0


def test_pinning_a_weight_where_it_stands_changes_nothing(choices):
    free = fit(choices)
    assert fit(choices, pinned={1: free.weights[1]}).weights == pytest.approx(free.weights)


def test_pinning_look_scales_its_contribution(choices):
    free = fit(choices)
    pinned = fit(choices, pinned={5: 2 * free.weights[5]})
    features = choices[0].features
    assert pinned.contributions(features) == pytest.approx(free.contributions(features) * [1, 1, 1, 1, 1, 2])


def test_a_profile_carries_taste_to_a_book_with_no_picks(choices):
    taste = fit(choices)
    images = Survey.of([each.features for each in choices], 4)
    again = fit([], profile=Taste.from_json(taste.to_json()), survey=images)
    assert again.weights == pytest.approx(taste.weights)
    assert again.utility(choices[0].features) == pytest.approx(taste.utility(choices[0].features))


def test_a_profile_helps_and_then_gives_way(choices):
    profile, test = fit(choices), simulated_picks(100, WEIGHTS, seed=2, **LOOK)
    few = simulated_picks(3, WEIGHTS, seed=1, **LOOK)
    assert mean_place(fit(few, profile=profile), test) > mean_place(fit(few), test) + 0.03
    changed = simulated_picks(100, WEIGHTS[::-1], seed=1, **LOOK)
    assert list(np.argsort(fit(changed, profile=profile).weights[:4])) == [0, 1, 2, 3]


def test_a_profile_is_matched_by_name_and_sheds_what_does_not_fit(choices):
    profile = fit(choices)
    taste = fit_taste([], ["New", "category 2", "Category 1"], TasteOptions(profile=profile))
    assert taste.weights[1:3] / taste.weights[0] == pytest.approx(profile.weights[[1, 0]])
    other = simulated_picks(3, WEIGHTS, pixels=np.zeros(9))
    taste = fit(other, profile=replace(profile, embedding_coefficients=np.empty(0)))
    assert (len(taste.pixel_coefficients), len(taste.embedding_coefficients)) == (9, 0)
    assert np.isfinite(profile.utility(other[0].features)).all()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "format"),
        ({"categories": "abcd"}, "categories"),
        ({"weights": [1, 2]}, r"weights” is \[1, 2\]"),
        ({"strength": None}, "strength"),
        ({"units": [1, 1, 1, 0]}, "units"),
        ({"pixel_coefficients": [[1]]}, "pixel_coefficients"),
        ({"low": ["x"] * 6}, "low"),
    ],
)
def test_a_damaged_profile_names_the_field(change, message):
    with pytest.raises(CuratorError, match=message):
        Taste.from_json(json.dumps(json.loads(fit([]).to_json()) | change))


@pytest.mark.parametrize("text", ["", "[]", b"\xff\xfe\x00"])
def test_other_files_are_not_profiles(text):
    with pytest.raises(CuratorError, match="not a taste profile"):
        Taste.from_json(text)


@given(
    seed=st.integers(0, 10_000),
    count=st.integers(1, 5),
    ballots=st.lists(st.tuples(st.sampled_from(Kind), st.integers(1, 6)), max_size=8),
    missing=st.sampled_from([0, 0.3, 1]),
    learner=st.sampled_from(["default", "classic"]),
    off=st.frozensets(st.integers(0, 5), max_size=2),
)
def test_any_votes_give_a_finite_repeatable_taste_that_explains_itself(
    seed, count, ballots, missing, learner, off
):
    random = np.random.default_rng(seed)

    def features(size):
        blocks = [random.integers(1, 11, (size, width)) for width in (count, 1, 3, random.choice([0, 2]))]
        return Features(*(np.where(random.random(block.shape) < missing, np.nan, block) for block in blocks))

    choices = [Choice(1, 1, features(size), kind, random.integers(0, 2, size)) for kind, size in ballots]
    taste = fit(choices, count, learner=learner, off=off)
    assert taste.converged
    assert np.all((taste.low <= taste.weights) & (taste.weights <= taste.high))
    on = np.abs(taste.weights[[column for column in range(count) if column not in off]])
    assert on.sum() == pytest.approx(len(on)) or (learner == "classic" and not on.any())
    assert (
        fit(choices, count, learner=learner, off=off).to_json() == Taste.from_json(taste.to_json()).to_json()
    )
    shown = features(4)
    utility = np.nan_to_num(taste.utility(shown))
    assert taste.contributions(shown).sum(axis=1) == pytest.approx(utility - utility.mean(), abs=1e-5)


def test_a_pick_between_near_twins_does_not_blow_up_other_paragraphs(choices):
    others = choices[0].features
    twins = Features(
        *(
            block[0] + block[:2] / 10_000
            for block in (others.scores, others.story_match, others.pixels, others.embedding)
        )
    )
    parts = fit([pick(twins, 0)]).contributions(others)
    assert np.abs(parts).max() < 2
    assert parts[:, -1].std() < parts[:, :-1].sum(axis=1).std()


def test_a_large_fit_with_its_shortcuts_agrees_with_an_exact_one(monkeypatch):
    many = simulated_picks(150, WEIGHTS, candidates=50, **LOOK)
    quick = fit(many)
    monkeypatch.setattr("curator.ranking.logistic._INFORMATION_PAIRS", np.inf)
    exact = fit(many)
    assert quick.weights == pytest.approx(exact.weights, rel=0.03, abs=0.05)
    assert quick.high == pytest.approx(exact.high, rel=0.05, abs=0.1)


def test_picks_ahead_of_the_scorer_leave_the_categories_their_strength():
    picks = simulated_picks(20, np.zeros(4), noise=0.3, **LOOK)
    unscored = [replace(c, features=replace(c.features, scores=c.features.scores * np.nan)) for c in picks]
    assert fit(unscored).coefficients == pytest.approx(fit([]).coefficients)


def surveyed(choices, **changes):
    return replace(
        Survey.of([each.features for each in choices], choices[0].features.scores.shape[1]), **changes
    )


def test_a_weak_scorer_starts_with_little_trust_and_picks_then_decide():
    picks = simulated_picks(60, WEIGHTS)
    weak, strong = (fit([], survey=surveyed(picks, trust=trust)) for trust in (0.15, 1))
    assert weak.coefficients == pytest.approx(0.15 * strong.coefficients)
    assert weak.story_match_coefficient == pytest.approx(strong.story_match_coefficient)
    weak, strong = (fit(picks, survey=surveyed(picks, trust=trust)) for trust in (0.15, 1))
    assert weak.coefficients[0] > 0.8 * strong.coefficients[0] > 0.5


def test_pins_and_profiles_hold_when_the_scorer_changes(choices):
    weak, strong = (surveyed(choices, trust=trust) for trust in (0.15, 1))
    first, second = (fit([], survey=each, pinned={4: 9}) for each in (weak, strong))
    assert first.story_match_coefficient == second.story_match_coefficient
    assert fit([], survey=weak, profile=second).coefficients == pytest.approx(first.coefficients)


def test_five_categories_that_say_the_same_count_once():
    picks = simulated_picks(60, np.ones(2))
    repeated = [
        replace(c, features=Features.of_scores(c.features.scores[:, [0, 0, 0, 0, 0, 1]])) for c in picks
    ]
    coefficients = fit([], 6, survey=surveyed(repeated)).coefficients
    assert coefficients[:5].sum() == pytest.approx(coefficients[5], rel=0.05)


def test_an_image_is_neither_lifted_nor_sunk_by_being_scored_first(choices):
    taste, features = fit(choices), choices[0].features
    unscored = replace(features, scores=features.scores * np.nan)
    for level in (2, 9):
        scores = np.where(np.arange(len(features))[:, None] < 3, features.scores / 5 + level, np.nan)
        change = taste.utility(replace(features, scores=scores)) - taste.utility(unscored)
        assert (change[:3].mean(), *change[3:]) == pytest.approx(np.zeros(6), abs=1e-9)


@pytest.mark.parametrize("liking", [-3, 6])
def test_story_match_counts_at_once_and_is_then_learned(liking):
    random = np.random.default_rng(0)
    matches, blank = random.normal(0, 0.5, (40, 8, 1)), Features.of_scores(np.full((8, 4), np.nan))
    picks = [
        pick(replace(blank, story_match=each), np.argmax(liking * each[:, 0] + random.gumbel(size=8)))
        for each in matches
    ]
    assert list(fit([]).utility(picks[0].features).argsort()) == list(matches[0, :, 0].argsort())
    assert fit(picks).story_match_coefficient == pytest.approx(liking, rel=0.35)
    assert np.isnan(fit(picks, off=frozenset({4})).utility(picks[0].features)).all()


def test_look_starts_from_the_first_guess_and_gives_way():
    liked = simulated_picks(40, np.zeros(4), noise=0.3, embedding=np.array([-1.0, 0, 0, 0]))
    survey = surveyed(liked, first_guess=np.array([1.0, 0, 0, 0]))
    assert mean_place(fit([], survey=survey), liked) < 0.3
    assert mean_place(fit(liked[:20], survey=survey), liked[20:]) > 0.8


@pytest.mark.parametrize("kind", [Kind.PICK, Kind.REJECT, Kind.RANKING])
@given(marked=st.integers(1, 2000), unmarked=st.integers(1, 2000))
def test_a_large_ballot_has_few_pairs_all_true_and_leaves_no_image_out(kind, marked, unmarked):
    marks = np.arange(1, marked + 1) if kind == Kind.RANKING else np.ones(marked, int)
    values = np.random.default_rng(marked).permutation(np.append(marks, np.zeros(unmarked, int)))
    merit = {Kind.PICK: values, Kind.REJECT: -values, Kind.RANKING: np.where(values, -values, -9999)}[kind]
    winners, losers = pairs = ballot_pairs(kind, values)
    assert pairs.shape[1] <= 16 * len(values)
    assert (merit[winners] > merit[losers]).all()
    assert len(np.unique(pairs)) == len(values)
