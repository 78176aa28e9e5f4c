"""Held-out accuracy at predicting which generated images appeal to one person, with the built-in model.

python -m tests.benchmarks.learning_appeal DATA_FOLDER

The first run scores every image, which takes minutes; the scores are kept in Curator's cache folder.
"""

import csv
import inspect
import pickle
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from curator.book.locations import cache_folder
from curator.formats.story import read_story
from curator.images.decode import load_image
from curator.images.disk_cache import DiskCache
from curator.images.facts import content_id
from curator.images.pixel_statistics import ANALYSIS_SIDE, pixel_statistics
from curator.ranking.features import Features
from curator.ranking.taste import TasteOptions, fit_taste
from curator.scoring import embedding
from curator.scoring.jobs import Ask, Job, ScorerSpec
from curator.scoring.passage import passage_for
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer
from tests.benchmarks.learning_scores import agreement, top_rated
from tests.support.choices import pick

PICKS, SHUFFLES = (3, 8, 18), 4


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def measure(folder, candidates, categories):
    """The Features of each paragraph's candidates, as the product makes them."""
    story = read_story(folder / "story.txt").paragraphs
    cache = DiskCache(cache_folder() / "benchmarks", 100_000_000)
    found = []
    with closing(open_scorer(ScorerSpec())) as scorer:
        for paragraph, files in candidates.items():
            passage = passage_for(story, paragraph - 1)
            asks = tuple(Ask(category, passage if category.reads_passage else "") for category in categories)
            rows = []
            for path in (folder / "images" / name for name in files):
                job = Job(content_id(path.read_bytes()), path, asks)
                key = repr((scorer.key, inspect.getsource(embedding), job.image, asks))
                result = pickle.loads(kept) if (kept := cache.get(key)) else scorer.submit(job).result()
                cache.put(key, pickle.dumps(result))
                rows.append(
                    (result.scores, pixel_statistics(load_image(path, ANALYSIS_SIDE)), result.embedding)
                )
            found.append(Features(*(np.array(block, float) for block in zip(*rows, strict=True))))
    return found


def counts(ratings, paragraphs, categories, options, learns, random):
    """(pick counts, 2) for one rater: the pairs ordered rightly, and all pairs."""
    total = np.zeros((len(PICKS), 2))
    for _ in range(SHUFFLES):
        order = random.permutation(len(paragraphs))
        train, test = order[: max(PICKS)], order[max(PICKS) :]
        choices = [
            pick(paragraphs[p], top_rated(np.nan_to_num(ratings[p]), random).argmax(), p) for p in train
        ]
        for row, picks in enumerate(PICKS):
            taste = fit_taste(choices[: picks * learns], categories, options)
            total[row] += sum(agreement(ratings[p], taste.utility(paragraphs[p])) for p in test)
    return total


def main(folder):
    candidates, appeal = {}, {}
    for row in read_rows(folder / "manifest.csv"):
        candidates.setdefault(int(row["paragraph"]), []).append(row["filename"])
    for row in read_rows(folder / "ratings.csv"):
        appeal.setdefault(int(row["rater"]), {})[row["filename"]] = float(row["appeal"])
    ratings = {
        rater: [np.array([rated.get(name, np.nan) for name in files]) for files in candidates.values()]
        for rater, rated in appeal.items()
    }
    rubric = load_rubric()
    names = [category.name for category in rubric.categories]
    scored = measure(folder, candidates, rubric.categories)
    unscored = [replace(f, scores=f.scores * np.nan, embedding=f.embedding[:, :0]) for f in scored]
    methods = {
        "default": (scored, names, TasteOptions(), True),
        "default, before scoring": (unscored, names, TasteOptions(), True),
        "default, Look off": (scored, names, TasteOptions(off=frozenset({len(names)})), True),
        "classic": (scored, names, TasteOptions("classic"), True),
        "plain sum": (scored, names, TasteOptions(), False),
    }
    print("Targets for the default learner: at least 0.62 after 8 picks and 0.66 after 18")
    print(f"{'':25}all raters: 3, 8, 18    odd-numbered raters alone")
    for name, method in methods.items():
        found = np.array(
            [counts(rated, *method, np.random.default_rng(rater)) for rater, rated in ratings.items()]
        )
        pools = found.sum(axis=0), found[np.array(list(ratings)) % 2 == 1].sum(axis=0)
        print(f"{name:25}" + "     ".join("  ".join(f"{a / b:.3f}" for a, b in pool) for pool in pools))


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "appeal")
