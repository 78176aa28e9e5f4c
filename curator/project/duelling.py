"""The next duel for a paragraph."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from curator.book.candidate import Candidate
from curator.project.project import Project
from curator.ranking.composite import standings
from curator.ranking.duels import next_duel


class Bout(NamedTuple):
    images: list[Candidate]  # left and right; or, once the top is settled, the leader alone
    fought: int
    contenders: set[int]  # the images that have been in a duel


def next_bout(project: Project, paragraph: int, among: Collection[int], pair: Sequence[int] = ()) -> Bout:
    sheet = project.sheets.sheet(paragraph, project.learning.latest())
    duels, rejects = (
        project.voting.duels(paragraph),
        project.voting.rejects(paragraph, project.voting.reviewer),
    )
    by_image = {each.image: each for each in sheet.candidates}
    rows = [
        row
        for row, each in enumerate(sheet.candidates)
        if each.present and each.image in among and each.image not in rejects
    ]
    if rows and not pair:
        images = sheet.contents.images[rows]
        figures = standings(
            project.sheets.tally(), images * 0 + paragraph, images, sheet.learned[rows], *sheet.blend
        )
        advice = next_duel(images, figures, duels)
        pair = advice.pair or [image for image in [advice.leader] if image]
    return Bout(
        [by_image[image] for image in pair], len(duels), {image for duel in duels for image in duel.images}
    )
