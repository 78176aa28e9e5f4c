"""How long a refit with Look takes at 500 picks of 50 candidates, and at ten times as many picks.

python -m tests.benchmarks.learning_speed
"""

from statistics import median
from timeit import repeat

import numpy as np
from PIL import Image

from curator.images.pixel_statistics import pixel_statistics
from curator.ranking.evaluation import evaluate
from curator.ranking.history import recent_record
from curator.ranking.survey import Survey
from curator.ranking.taste import TasteOptions, fit_taste
from curator.scoring.index.archive import WIDTH
from tests.support.choices import names, simulated_picks


def milliseconds(work, *arguments):
    return [1000 * seconds for seconds in repeat(lambda: work(*arguments), number=1, repeat=6)]


def main():
    random = np.random.default_rng(0)
    statistics = len(pixel_statistics(Image.new("RGB", (1, 1))))
    taste = {
        "weights": random.gamma(1.5, 0.15, 10),
        "pixels": random.normal(0, 0.1, statistics),
        "embedding": random.normal(0, 0.05, WIDTH),
    }
    picks = simulated_picks(500, candidates=50, **taste)
    book = picks, names(10), TasteOptions(survey=Survey.of([each.features for each in picks[:32]], 10))
    first, *later = milliseconds(fit_taste, *book)
    print(f"Refit, 500 picks of 50: {median(later):.0f} ms (target: under 50 ms); first fit {first:.0f} ms")
    print(f"Record of the last 20 picks: {median(milliseconds(recent_record, *book)):.0f} ms")
    print(f"Evaluation of both learners: {median(milliseconds(evaluate, *book)):.0f} ms")
    large = simulated_picks(5000, candidates=50, **taste), *book[1:]
    print(f"Refit, 5,000 picks of 50: {median(milliseconds(fit_taste, *large)):.0f} ms")


if __name__ == "__main__":
    main()
