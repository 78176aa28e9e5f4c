"""Whether picking in the suggested paragraph teaches more than picking in story order.

python -m tests.benchmarks.learning_order DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from curator.ranking.advice import most_informative_paragraph
from curator.ranking.features import Features
from curator.ranking.taste import TasteOptions, fit_taste
from tests.benchmarks.learning_scores import agreement, is_set_aside, read_groups, top_rated
from tests.support.choices import names, pick

POOL, PICKS, SHUFFLES = 60, (3, 5, 10, 20), 40


def accuracy(groups, seed, suggested):
    """Held-out pairwise accuracy, averaged over the pick counts."""
    random = np.random.default_rng(seed)
    tested = [group for number, group in enumerate(groups, 1) if is_set_aside(number)]
    others = [group for number, group in enumerate(groups, 1) if not is_set_aside(number)]
    pool = [others[position] for position in random.permutation(len(others))[:POOL]]
    winners = [top_rated(ratings, random).argmax() for ratings, _ in pool]
    left = {paragraph: Features.of_scores(scores) for paragraph, (_, scores) in enumerate(pool)}
    categories, choices, found = names(groups[0][1].shape[1]), [], []
    for count in range(max(PICKS) + 1):
        taste = fit_taste(choices, categories, TasteOptions())
        if count in PICKS:
            right, pairs = sum(agreement(ratings, x @ taste.coefficients) for ratings, x in tested)
            found.append(right / pairs)
        paragraph = most_informative_paragraph(taste, left) if suggested else min(left)
        choices.append(pick(left.pop(paragraph), winners[paragraph], paragraph))
    return np.mean(found)


def main(data):
    print(f"{'table':14}story order  suggested  gain (target: above 0)")
    for path in sorted((data / "scores").glob("*.csv")):
        groups = read_groups(path)
        story, suggested = np.array(
            [[accuracy(groups, 1000 + seed, order) for seed in range(SHUFFLES)] for order in (False, True)]
        )
        gain = suggested - story
        margin = 1.96 * gain.std(ddof=1) / np.sqrt(SHUFFLES)
        print(
            f"{path.stem:14}{story.mean():11.3f}{suggested.mean():11.3f}  {gain.mean():+.3f} ± {margin:.3f}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
