"""The next duel for a paragraph."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from curator.book.ballot import Kind
from curator.book.candidate import Candidate
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import ballots_by, ranked_paragraph, tally_of
from curator.ranking.composite import standings
from curator.ranking.duels import next_duel
from curator.ranking.verdicts import latest_ranking, placed_in


class Bout(NamedTuple):
    images: list[Candidate]  # left and right; or, once the top is settled, the leader alone
    fought: int
    contenders: set[int]  # the images that have been in a duel
    unshown: int  # the paragraph's others that are not rejected, the leader apart


def next_bout(
    book: Snapshot, reviewer: str, paragraph: int, among: Collection[int] | None, pair: Sequence[int] = ()
) -> Bout:
    """With None for `among`, the duels go on until every candidate has been shown."""
    ranked, rejects = ranked_paragraph(book, paragraph, taste_of(book)), book.rejects(paragraph, reviewer)
    duels = [each for each in ballots_by(book, reviewer, paragraph) if each.kind in (Kind.DUEL, Kind.TIE)]
    contenders = {image for duel in duels for image in duel.images}
    by_image = {each.image: each for each in ranked.candidates}
    eligible = {each.image for each in ranked.candidates if each.present} - rejects
    wanted = eligible if among is None else eligible & {*among, *contenders}
    rows = [row for row, each in enumerate(ranked.candidates) if each.image in wanted]
    if rows and not pair:
        images = ranked.roster.images[rows]
        figures = standings(
            tally_of(book), images * 0 + paragraph, images, ranked.learned[rows], *ranked.blend
        )
        ranking = latest_ranking(ballots_by(book, reviewer, paragraph))
        favourites = [*book.winners(paragraph, reviewer), *placed_in(ranking)]
        # Whoever asks for a duel gets one, however clear the favourite.
        advice = next_duel(images, figures, duels, favourites, thorough=among is None or not duels)
        pair = advice.pair or [image for image in [advice.leader] if image]
    unshown = len(eligible - contenders - set(pair))
    return Bout([by_image[image] for image in pair], len(duels), contenders, unshown)
