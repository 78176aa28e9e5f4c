"""The composite's speed, and how well it recovers a simulated true order.

python -m tests.benchmarks.composite
"""

from statistics import median
from timeit import repeat

import numpy as np
from scipy.stats import spearmanr

from curator.book.ballot import Ballot, Kind
from curator.ranking.composite import standings, tally

IMAGES, CANDIDATES, VOTERS = 12_217, 50, 100
# (kind, ballots, images shown, the values of the voter's favourites)
VOTES = ((Kind.PICK, 500, 50, (1,) * 5), (Kind.DUEL, 2000, 2, (1,)), (Kind.RANKING, 250, 10, (1, 2, 3)))


def simulate(scale, random):
    """Each image's paragraph and true quality, and the votes of people who each have a bias in style."""
    paragraphs = np.arange(IMAGES * scale) // CANDIDATES
    quality, style = random.standard_normal((2, len(paragraphs)))
    bias = random.normal(0, 0.5, VOTERS)
    ballots = []
    for kind, count, size, marks in VOTES:
        for _ in range(count * scale):
            voter, paragraph = random.integers(VOTERS), int(random.integers(len(paragraphs) // CANDIDATES))
            shown = paragraph * CANDIDATES + random.permutation(CANDIDATES)[:size]
            liking = quality[shown] + bias[voter] * style[shown] + random.normal(0, 0.7, size)
            values = np.zeros(size, int)
            values[np.argsort(-liking)[: len(marks)]] = marks
            name = str(len(ballots))
            ballots.append(
                Ballot(f"v{voter}", name, kind, paragraph, tuple(shown.tolist()), tuple(values.tolist()))
            )
    return paragraphs, quality, ballots


def everything(ballots, paragraphs, utility, prior="learned"):
    result = standings(tally(ballots), paragraphs, np.arange(len(paragraphs)), utility, prior)
    return result, result.low, result.high


def recovery(order, quality):
    """The mean rank correlation in a paragraph, and how often its first image is among its true best 3."""
    whole = len(quality) // CANDIDATES * CANDIDATES
    order, quality = order[:whole].reshape(-1, CANDIDATES), quality[:whole].reshape(-1, CANDIDATES)
    correlations = [
        spearmanr(a, b).statistic if np.ptp(a) else 0 for a, b in zip(order, quality, strict=True)
    ]
    first = np.take_along_axis(quality, order.argmax(axis=1)[:, None], axis=1)
    return np.mean(correlations), np.mean((quality > first).sum(axis=1) < 3)


def main():
    for scale, target in (10, 1000), (1, 100):
        random = np.random.default_rng(scale)
        paragraphs, quality, ballots = simulate(scale, random)
        # A calibrated learned score that correlates 0.5 with the truth.
        utility = 0.25 * (quality + random.normal(0, 3**0.5, len(quality)))
        book = ballots, paragraphs, utility
        seconds = median(repeat(lambda book=book: everything(*book), number=1, repeat=5))
        print(f"{len(quality):,} images, with intervals: {1000 * seconds:.0f} ms (target: under {target} ms)")
    orders = {"learned score": utility}
    for prior in "flat", "learned":
        result = everything(*book, prior)[0]
        orders |= {
            f"backbone, {prior} prior": result.posterior_mean,
            f"composite, {prior} prior": result.composite,
        }
    print(f"{'order':26}Spearman  first is in the true top 3")
    for name, order in orders.items():
        print("{:26}{:8.3f}  {:.3f}".format(name, *recovery(order, quality)))


if __name__ == "__main__":
    main()
