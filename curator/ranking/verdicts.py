"""One person's rankings and duels in a paragraph, as an order that no score may overrule."""

from collections.abc import Iterator, Sequence

import numpy as np

from curator.book.ballot import Ballot, Kind


def latest_ranking(ballots: Sequence[Ballot]) -> Ballot | None:
    """A ranking for one category says nothing of which image is better on the whole."""
    return next((each for each in reversed(ballots) if each.kind is Kind.RANKING and not each.category), None)


def placed_in(ranking: Ballot | None) -> list[int]:
    votes = zip(ranking.values, ranking.images, strict=True) if ranking else ()
    return [image for place, image in sorted(votes) if place]


def obeying(order: Sequence[int], ballots: Sequence[Ballot]) -> list[int]:
    """The images, with the latest ranking in the lead and each duel's winner raised above its loser.

    `ballots` are oldest first. Where they contradict each other, the later one holds.
    """
    ranking, present = latest_ranking(ballots), set(order)
    leaders = [image for image in placed_in(ranking) if image in present]
    judged = {*leaders, *(image for each in ballots if each.kind is Kind.DUEL for image in each.images)}
    order = [*leaders, *(image for image in order if image not in leaders)]
    images = [image for image in order if image in judged]
    row = {image: position for position, image in enumerate(images)}
    above = np.eye(len(images), dtype=bool)  # [a, b] where a must stand above b, or is b
    for pair in _pairs_newest_first(ballots, ranking, images, len(leaders)):
        winner, loser = map(row.get, pair)
        if winner is not None and loser is not None and not (above[loser, winner] or above[winner, loser]):
            above[above[:, winner]] |= above[loser]
    depth, result = above.sum(axis=0), dict[int, None]()
    for image in order:
        if image in row and image not in result:
            superiors = np.flatnonzero(above[:, row[image]])
            result.update((images[each], None) for each in superiors[depth[superiors].argsort(kind="stable")])
        result[image] = None
    return list(result)


def _pairs_newest_first(
    ballots: Sequence[Ballot], ranking: Ballot | None, images: list[int], leaders: int
) -> Iterator[tuple[int, int]]:
    """Winners and losers. `images` begin with the ranking's leaders."""
    tied: set[frozenset[int]] = set()
    for ballot in reversed(ballots):
        if ballot is ranking:
            yield from ((images[place], other) for place in range(leaders) for other in images[place + 1 :])
        elif ballot.kind is Kind.TIE:
            tied.add(frozenset(ballot.images))
        elif ballot.kind is Kind.DUEL and frozenset(ballot.images) not in tied:
            yield ballot.winner_and_loser
