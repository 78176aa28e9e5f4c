"""Story match: how much likelier a picture is to belong to this paragraph than to any in its section."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from curator.book.story import Paragraph

TEMPERATURE = 0.025  # of cosine similarity
_REACH = 0.8  # in paragraphs: a picture often shows what is told just before or after its place
_FULL_BYTES = 600  # a shorter paragraph, such as a line of dialogue, says less of what there is to see
_FEWEST, _MOST = 8, 64  # paragraphs in a section


def sections(story: Sequence[Paragraph], longest: int = _MOST) -> list[range]:
    """The story's positions by chapter, with short chapters joined and long ones divided."""
    ends, position = [0], 0
    for _, chapter in groupby(story, lambda paragraph: paragraph.chapter):
        position += len(list(chapter))
        if position == len(story) or min(position - ends[-1], len(story) - position) >= _FEWEST:
            parts = -((ends[-1] - position) // longest)
            ends += np.linspace(ends[-1], position, parts + 1)[1:].round().astype(int).tolist()
    return list(map(range, ends, ends[1:]))


def fullness(texts: Sequence[Paragraph]) -> np.ndarray:
    return np.array([min(len(each.text.encode()), _FULL_BYTES) for each in texts])


def nearness(texts: Sequence[Paragraph], number: int) -> np.ndarray:
    """How much each text says of the picture for one paragraph."""
    return fullness(texts) * np.exp(-np.abs([each.number - number for each in texts]) / _REACH)


def story_match(similarities: np.ndarray, texts: Sequence[Paragraph], number: int) -> np.ndarray:
    """The log likelihood ratio of each image, from its (images, texts) similarities to the section.

    It levels off once a picture plainly belongs here, which leaves the order of such pictures to Look.
    """
    likelihoods = np.exp(similarities.astype(float) / TEMPERATURE)
    shares = nearness(texts, number), fullness(texts)
    here, anywhere = ((likelihoods * share).sum(axis=1) / share.sum() for share in shares)
    return np.log(here / anywhere)
