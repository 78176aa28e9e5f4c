"""How well the chosen duels find a paragraph's best image, beside as many duels between random pairs.

python -m tests.benchmarks.composite_duels
"""

import numpy as np

from curator.book.ballot import Ballot, Kind
from curator.ranking.composite import standings, tally
from curator.ranking.duels import next_duel

PARAGRAPHS = 200
WHIM = 0.3  # the voter's error on each image in each duel, where quality has spread 1


def duel(pair, quality, random):
    left, right = quality[list(pair)] + random.normal(0, WHIM, 2)
    return Ballot("v", "", Kind.DUEL, 1, tuple(pair), (1, 0) if left > right else (0, 1))


def settle(count, correlation, random):
    """The duels used, and whether the best leads after them, as many random ones, and 3 times as many."""
    images, quality = np.arange(count), random.standard_normal(count)
    utility = correlation * (correlation * quality + random.normal(0, np.sqrt(1 - correlation**2), count))
    before = standings(tally([]), np.ones(count, int), images, utility)
    duels = []
    while (advice := next_duel(images, before, duels)).pair:
        duels.append(duel(advice.pair, quality, random))
    others = [duel(random.permutation(count)[:2].tolist(), quality, random) for _ in range(3 * len(duels))]
    leaders = advice.leader, *(next_duel(images, before, others[: n * len(duels)]).leader for n in (1, 3))
    return len(duels), *(leader == quality.argmax() for leader in leaders)


def main():
    print("Share of paragraphs whose leader is the true best (target: chosen above random)")
    print("candidates  learned score's correlation  duels  chosen  random  3 x random")
    for count in 8, 50:
        for correlation in 0.0, 0.5, 0.8:
            random = np.random.default_rng(0)
            means = np.mean([settle(count, correlation, random) for _ in range(PARAGRAPHS)], axis=0)
            print("{:10}{:29}{:7.1f}{:8.2f}{:8.2f}{:12.2f}".format(count, correlation, *means))


if __name__ == "__main__":
    main()
