"""Held-out accuracy of the learners on tables of scores with people's ratings.

python -m tests.benchmarks.learning_scores DATA_FOLDER [--all]
"""

import csv
import sys
from pathlib import Path

import numpy as np

from curator.ranking import ClassicRanker, TopChoiceRanker

PICKS = (5, 20, 60)
SHUFFLES = 20


def is_set_aside(number):
    """Whether this group, tale or prompt, counted from 1, was kept out of the choice of method."""
    return number % 3 == 0


def read_groups(path):
    """Each group's (ratings, scores)."""
    with path.open(encoding="utf-8", newline="") as file:
        table = np.array(list(csv.reader(file))[1:], float)
    return [(table[rows, 1], table[rows, 2:]) for rows in table[:, 0] == np.unique(table[:, 0])[:, None]]


def top_rated(ratings, random):
    """1 for the best row, with ties broken at random."""
    return (np.arange(len(ratings)) == random.choice(np.flatnonzero(ratings == ratings.max()))).astype(int)


def agreement(ratings, utility):
    """(pairs ordered as the person did, pairs that the person did not tie). A tie of ours counts a half."""
    preferred = ratings[:, None] > ratings
    return np.array([(np.sign(utility[:, None] - utility)[preferred] + 1).sum() / 2, preferred.sum()])


def accuracies(groups, set_aside):
    """(pick counts, methods): the default learner, the classic learner and the plain sum."""
    counts = np.zeros((len(PICKS), 3, 2))
    for seed in range(SHUFFLES):
        random = np.random.default_rng(seed)
        order = random.permutation(len(groups))
        learned = order[~is_set_aside(order + 1)] if set_aside else order
        tested = order[is_set_aside(order + 1)] if set_aside else order[max(PICKS) :]
        train, test = ([groups[position] for position in each] for each in (learned[: max(PICKS)], tested))
        won = [top_rated(ratings, random) for ratings, _ in train]
        for row, picks in enumerate(PICKS):
            X, y = np.concatenate([scores for _, scores in train[:picks]]), np.concatenate(won[:picks])
            labels = np.arange(picks).repeat([len(values) for values in won[:picks]])
            fitted = [ranker().fit(X, y, groups=labels).coef_ for ranker in (TopChoiceRanker, ClassicRanker)]
            for method, weights in enumerate([*fitted, 1]):
                counts[row, method] += sum(agreement(r, (scores * weights).sum(axis=1)) for r, scores in test)
    return counts[..., 0] / counts[..., 1]


def main(data, set_aside):
    results = {
        path.stem: accuracies(read_groups(path), set_aside)
        for path in sorted((data / "scores").glob("*.csv"))
    }
    print(f"{'table':14}picks  default  classic  plain sum")
    for name, table in results.items():
        for picks, (default, classic, plain) in zip(PICKS, table, strict=True):
            print(f"{name:14}{picks:5}{default:9.3f}{classic:9.3f}{plain:11.3f}")
    cells = np.concatenate(list(results.values()))
    default, classic, plain = cells.mean(axis=0)
    print(f"{'mean':19}{default:9.3f}{classic:9.3f}{plain:11.3f}")
    print(f"Lead over the better mean: {default - max(classic, plain):+.3f} (target: at least +0.045)")
    worst = (cells[:, 0] - cells[:, 1:].max(axis=1)).min()
    print(f"Least lead in any row: {worst:+.3f} (target: at least -0.015)")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--all" not in sys.argv)
