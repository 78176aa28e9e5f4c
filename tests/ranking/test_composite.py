import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from curator.book.ballot import Ballot, Kind
from curator.ranking.composite import standings, tally
from curator.ranking.duels import next_duel
from curator.ranking.quantiles import quantiles

NAN = np.nan


def ballot(kind, values, reviewer="Owner", paragraph=1):
    return Ballot(reviewer, "", kind, paragraph, tuple(values), tuple(values.values()))


def duel(winner, loser):
    return ballot(Kind.DUEL, {loser: 0, winner: 1})


def stand(ballots, count=3, utility=None, **options):
    utility = np.full(count, NAN) if utility is None else np.array(utility, float)
    return standings(tally(ballots), np.ones(count, int), np.arange(count), utility, **options)


def same(values):
    return pytest.approx(values, nan_ok=True, abs=1e-4)


def test_with_nothing_known_it_is_beta_2_8():
    result = stand([], 1)
    assert (result.alpha[0], result.beta[0], result.composite[0], result.broad_appeal[0]) == (2, 8, 0.2, 0.2)
    assert [result.low[0], result.high[0], result.uncertainty[0]] == same([0.0281, 0.4825, 0.1206])
    assert np.isnan([result.elo, result.elo_quantile, result.borda, result.polarization]).all()


@pytest.mark.parametrize(("selected", "mean", "composite"), [(4, 0.30, 0.345), (0, 0.10, 0.115)])
def test_the_top_elo_adds_15_percent(selected, mean, composite):
    picks = [ballot(Kind.PICK, {0: int(n < selected), 1: int(n >= selected)}) for n in range(10)]
    result = stand([*picks, duel(0, 1)])
    assert [result.posterior_mean[0], result.composite[0]] == pytest.approx([mean, composite])


def test_the_learned_prior_is_centred_on_each_paragraph():
    book = (
        tally([]),
        np.array([7, 2, 7, 2, 7]),
        np.arange(5),
        np.array([10 + np.log(4), 3, 10 - np.log(4), 3, NAN]),
    )
    assert standings(*book).prior_mean == same([0.5, 0.2, 1 / 17, 0.2, 0.2])
    assert standings(*book, "flat").prior_mean == same([0.2] * 5)


def test_elo_worked_by_hand():
    # 1516 against 1500 is expected to win 0.52301 of the time; 1484 against 1484.74, 0.49894.
    result = stand([duel(0, 1), duel(0, 2), duel(1, 2)], 4)
    assert result.elo == same([1531.2637, 1500.0339, 1468.7024, NAN])
    assert result.elo_quantile == same([1, 0.5, 0, NAN])


def test_losing_never_lifts_an_image():
    result = stand([duel(0, 1), duel(0, 2), duel(0, 2)])
    assert result.elo[1] > result.elo[2]
    assert result.elo_quantile == same([1, 0, 0])


def test_borda_worked_by_hand():
    rankings = [
        ballot(Kind.RANKING, {0: 1, 1: 2, 2: 3, 3: 4, 4: 0}),
        ballot(Kind.RANKING, {1: 1, 2: 2, 4: 0}),
    ]
    result = stand(rankings, 6)
    assert result.borda == same([3, 5, 3, 0, 0, NAN])
    assert result.borda_quantile == same([2 / 3.5, 1, 2 / 3.5, 0, 0, NAN])
    assert result.composite[1] == pytest.approx(0.22)
    assert stand(rankings, borda_weight=0.5).composite[1] == pytest.approx(0.3)


def test_polarization_counts_each_reviewer_once():
    picks = [
        ballot(Kind.PICK, {0: 1, 1: 0, 2: 0, 3: 0}, "A"),
        ballot(Kind.PICK, {0: 1, 1: 0, 2: 0, 3: 0}, "A"),
        ballot(Kind.PICK, {0: 0, 1: 1, 2: 0}, "B"),
        ballot(Kind.PICK, {0: 1, 2: 0}, "C"),
    ]
    result = stand(picks, 4)
    assert result.polarization == same([np.std([1, 0, 1]), 0.5, 0, NAN])
    assert result.broad_appeal == same(result.posterior_mean * [0.5, 0, 1, 1])
    assert tally([*picks, duel(0, 9)]).coverage == {"picks": 4, "duels": 2, "rankings": 0, "polarization": 3}


def test_votes_stay_in_their_paragraph_and_rejects_are_not_counted():
    ballots = [ballot(Kind.PICK, {0: 1, 1: 0}, paragraph=2), ballot(Kind.REJECT, {0: 1, 1: 0})]
    assert list(stand(ballots).composite) == [0.2] * 3


def test_extreme_scores_keep_their_order_and_an_interval():
    result = stand([], utility=[-900, 0, 900])
    assert list(np.argsort(result.composite)) == [0, 1, 2]
    assert np.all(result.low <= result.high)


@given(st.lists(st.integers(0, 4), min_size=1))
def test_quantiles_are_stretched_mean_ranks(values):
    ranks = stats.rankdata(values)
    assert quantiles(np.array([*values, NAN])) == same([*(ranks - ranks.min()) / (np.ptp(ranks) or 1), NAN])


@st.composite
def votes(draw):
    kind, order = draw(st.sampled_from(Kind)), draw(st.permutations(range(5)))
    values = {Kind.DUEL: (1, 0), Kind.RANKING: (1, 2, 3, 0)}.get(kind, (1, 0, 0))
    return ballot(kind, dict(zip(order, values, strict=False)), draw(st.sampled_from("ABC")))


@given(st.lists(votes(), max_size=20), st.lists(st.floats(-5, 5), min_size=6, max_size=6))
def test_boosts_are_at_most_a_quarter_and_a_missing_signal_changes_nothing(ballots, utility):
    result = stand(ballots, 6, utility)
    assert np.all(
        (result.posterior_mean <= result.composite) & (result.composite <= 1.25 * result.posterior_mean)
    )
    assert result.composite[5] == pytest.approx(result.prior_mean[5])
    only_picks = stand([vote for vote in ballots if vote.kind == Kind.PICK], 6, utility)
    assert np.array_equal(only_picks.composite, result.posterior_mean)


def play(utility, quality):
    """The duels asked for until the top is settled, and the leader then."""
    images, duels = np.arange(len(utility)), []
    while (advice := next_duel(images, stand(duels, len(utility), utility), duels)).pair:
        duels.append(duel(*sorted(advice.pair, key=lambda image: -quality[image])))
    return duels, advice.leader


@given(st.permutations(range(4)))
def test_duels_find_the_best_of_equals_without_repeating(quality):
    duels, leader = play([0] * 4, quality)
    assert quality[leader] == 3
    assert len(duels) == 3


def test_duels_leave_out_the_hopeless():
    duels, leader = play([5, 4.8] + [0] * 20, [1, 2] + [0] * 20)
    assert (len(duels), leader) == (1, 1)


def test_duels_with_too_few_images_a_cycle_or_an_image_that_is_gone():
    assert next_duel([], stand([], 0), []).leader is None
    assert play([0], [0]) == ([], 0)
    cycle = [duel(0, 1), duel(1, 2), duel(2, 0)]
    assert next_duel([0, 1, 2], stand(cycle), cycle).pair is None
    assert next_duel([0, 1], stand([], 2), [duel(9, 0)]).pair == (0, 1)
