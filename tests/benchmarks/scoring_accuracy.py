"""How well Textual Accuracy tells the right picture from wrong ones, with the built-in model.

python -m tests.benchmarks.scoring_accuracy DATA_FOLDER [--every-plate] [--appeal]
"""

import argparse
from collections import defaultdict
from contextlib import closing
from csv import DictReader
from itertools import permutations
from pathlib import Path
from statistics import mean

import numpy as np

from curator.formats.story import read_story
from curator.scoring.catalog import DEFAULT_MODEL
from curator.scoring.download import install_model
from curator.scoring.jobs import Ask, Job, ScorerSpec
from curator.scoring.passage import passage_for
from curator.scoring.rubrics import load_rubric
from curator.scoring.scorers import open_scorer


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [row | {"pair": (int(row["paragraph"]), row["filename"])} for row in DictReader(file)]


def textual_accuracy(scorer, story, pairs):
    """The score of each (paragraph, filename)."""
    paragraphs = read_story(story).paragraphs
    category = next(each for each in load_rubric().categories if each.name == "Textual Accuracy")
    numbers = defaultdict(list)
    for number, name in sorted(set(pairs)):
        numbers[name].append(number)
    futures = {}
    for name in numbers:
        asks = tuple(Ask(category, passage_for(paragraphs, number - 1)) for number in numbers[name])
        futures[name] = scorer.submit(Job(name, story.parent / "images" / name, asks))
    return {
        (number, name): score
        for name, future in futures.items()
        for number, score in zip(numbers[name], future.result().scores, strict=True)
    }


def report(label, scores, contests, target=""):
    """`contests` are (better, worse) pairs. The interval resamples paragraphs."""
    outcomes = defaultdict(list)
    for better, worse in contests:
        outcomes[better[0]].append((1 + np.sign(scores[better] - scores[worse])) / 2)
    won, played = np.array([(sum(each), len(each)) for each in outcomes.values()]).T
    drawn = np.random.default_rng(0).integers(len(won), size=(2000, len(won)))
    low, high = np.quantile(won[drawn].sum(axis=1) / played[drawn].sum(axis=1), [0.025, 0.975])
    print(
        f"{label}: {won.sum() / played.sum():.3f} ({low:.2f} to {high:.2f}; {played.sum():.0f} pairs){target}"
    )


def alice(scorer, folder, every_plate):
    right = dict(row["pair"] for row in rows(folder / "plates.csv"))
    sets = {"alice, its candidates": [row["pair"] for row in rows(folder / "manifest.csv")]}
    if every_plate:
        sets["alice, every plate"] = [(number, name) for number in right for name in right.values()]
    scores = textual_accuracy(scorer, folder / "story.md", [pair for each in sets.values() for pair in each])
    for label, pairs in sets.items():
        contests = [
            ((number, right[number]), (number, name)) for number, name in pairs if name != right[number]
        ]
        report(label, scores, contests, "  target 0.80")


def appeal(scorer, folder):
    ratings = defaultdict(list)
    for row in rows(folder / "ratings.csv"):
        ratings[row["pair"]].append(float(row["matching"]))
    own = sorted(ratings)
    others = [(number, own[(at + len(own) // 2) % len(own)][1]) for at, (number, _) in enumerate(own)]
    scores = textual_accuracy(scorer, folder / "story.txt", own + others)
    report("appeal, an image of the prompt against one of another", scores, zip(own, others, strict=True))
    rivals = [(a, b) for a, b in permutations(own, 2) if a[0] == b[0] and mean(ratings[a]) > mean(ratings[b])]
    report("appeal, one prompt's images in the order of people's mean `matching`", scores, rivals)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every-plate", action="store_true", help="also try all plates on all paragraphs")
    parser.add_argument("--appeal", action="store_true", help="also try the generated images")
    options = parser.parse_args()
    install_model(DEFAULT_MODEL)
    with closing(open_scorer(ScorerSpec())) as scorer:
        alice(scorer, options.data / "alice", options.every_plate)
        if options.appeal:
            appeal(scorer, options.data / "appeal")


if __name__ == "__main__":
    main()
