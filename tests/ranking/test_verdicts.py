from hypothesis import given
from hypothesis import strategies as st

from curator.book.ballot import Ballot, Kind
from curator.ranking.verdicts import obeying

IMAGES = tuple(range(1, 9))
orders = st.permutations(IMAGES)


def duel(winner, loser):
    return Ballot("Me", "", Kind.DUEL, 1, (winner, loser), (1, 0))


def ranking(best):
    return Ballot(
        "Me", "", Kind.RANKING, 1, IMAGES, tuple(best.index(i) + 1 if i in best else 0 for i in IMAGES)
    )


duels = orders.map(lambda order: duel(*order[:2]))
votes = st.lists(duels | orders.map(lambda order: ranking(order[:3])), max_size=12)


@given(orders, votes, orders)
def test_the_last_vote_always_holds_and_no_image_is_lost(order, earlier, liking):
    assert obeying(order, [*earlier, ranking(liking[:3])])[:3] == liking[:3]
    result = obeying(order, [*earlier, duel(*liking[:2])])
    assert result.index(liking[0]) < result.index(liking[1])
    assert sorted(result) == list(IMAGES)


@given(orders, orders, st.lists(orders, max_size=15))
def test_duels_that_agree_all_hold_and_the_rest_keep_their_order(order, liking, draws):
    pairs = [sorted(draw[:2], key=liking.index) for draw in draws]
    result = obeying(order, [duel(*pair) for pair in pairs])
    assert all(result.index(winner) < result.index(loser) for winner, loser in pairs)
    winners = {winner for winner, _ in pairs}
    unjudged = set(IMAGES) - winners - {loser for _, loser in pairs}
    assert [each for each in result if each in unjudged] == [each for each in order if each in unjudged]


def test_of_a_circle_the_oldest_duel_gives_way():
    assert obeying([1, 2, 3], [duel(1, 2), duel(2, 3), duel(3, 1)]) == [2, 3, 1]
