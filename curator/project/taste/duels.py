"""The next duel for a paragraph."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from curator.book.ballot import Kind
from curator.book.candidate import Candidate
from curator.project.snapshot import Snapshot
from curator.project.taste.fit import taste_of
from curator.project.taste.ranked import ranked_paragraph, tally_of
from curator.ranking.composite import standings
from curator.ranking.duels import next_duel


class Bout(NamedTuple):
    images: list[Candidate]  # left and right; or, once the top is settled, the leader alone
    fought: int
    contenders: set[int]  # the images that have been in a duel


def next_bout(
    book: Snapshot, reviewer: str, paragraph: int, among: Collection[int], pair: Sequence[int] = ()
) -> Bout:
    ranked = ranked_paragraph(book, paragraph, taste_of(book))
    duels, rejects = book.cast_by(reviewer, paragraph, Kind.DUEL), book.rejects(paragraph, reviewer)
    by_image = {each.image: each for each in ranked.candidates}
    rows = [
        row
        for row, each in enumerate(ranked.candidates)
        if each.present and each.image in among and each.image not in rejects
    ]
    if rows and not pair:
        images = ranked.roster.images[rows]
        figures = standings(
            tally_of(book), images * 0 + paragraph, images, ranked.learned[rows], *ranked.blend
        )
        advice = next_duel(images, figures, duels)
        pair = advice.pair or [image for image in [advice.leader] if image]
    return Bout(
        [by_image[image] for image in pair], len(duels), {image for duel in duels for image in duel.images}
    )
