"""How well books are ordered: the right plate before any pick, and one person's taste after a few.

python -m tests.benchmarks.ranking_accuracy DATA_FOLDER [--scored]

Every third tale, chapter or prompt was set aside while the method was chosen. The books are kept in Curator's
cache folder, since `--scored`, which adds SmolVLM's scores, takes an hour.
"""

import csv
import shutil
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from curator.book.locations import cache_folder
from curator.project import Project
from curator.project.taste.features import survey_of
from curator.project.taste.ranked import roster_features
from curator.ranking.survey import embedding_axes
from curator.ranking.taste import TasteOptions, fit_taste
from curator.scoring.catalog import DEFAULT_MODEL, INDEX
from curator.scoring.download import install_model
from tests.benchmarks.learning_scores import agreement, is_set_aside, top_rated
from tests.support.choices import pick

PLATES, LANGUAGES = ("alice", "plates/potter", "plates/storybooks"), ("de", "es", "zh")
PICKS, SHUFFLES = (0, 3, 8, 18), 4


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def book_of(story, scored):
    path, folder = cache_folder() / "benchmarks" / f"{story.parent.name}-{story.stem}.curator", story.parent
    if not path.exists():
        Project.create(path, story, folder / "images", manifest=folder / "manifest.csv").close()
    project = Project.open(path)
    project.import_images()
    project.index()
    if scored:
        project.close()
        copy = path.with_stem(f"{path.stem}-scored")
        project = Project.open(copy if copy.exists() else shutil.copy(path, copy))
        project.score()
    return project


def right_plate(story, scored):
    """The share of wrong plates below the right one: in what was set aside, its 95% margin, and in all."""
    shares = defaultdict(list)
    with book_of(story, scored) as project:
        for plate in read_rows(story.parent / "plates.csv"):
            learned = {row["filename"]: row["learned"] for row in project.rank(int(plate["paragraph"]))}
            right = learned.pop(plate["filename"])
            chapter = project.book.numbered(int(plate["paragraph"])).chapter
            shares[is_set_aside(chapter)].append(
                (np.sign(right - np.array([*learned.values()])).mean() + 1) / 2
            )
    margin = 1.96 * np.std(shares[True], ddof=1) / len(shares[True]) ** 0.5
    return np.mean(shares[True]), margin, np.mean(shares[True] + shares[False])


def taste(folder, scored, splits):
    """Pairwise accuracy after each number of picks. `splits` puts last the prompts to test on."""
    ratings, counts = defaultdict(dict), np.zeros((len(PICKS), 2))
    for row in read_rows(folder / "ratings.csv"):
        ratings[int(row["rater"])][row["filename"]] = float(row["appeal"])
    with book_of(folder / "story.txt", scored) as project:
        book = project.book
        paragraphs = {each.number: roster_features(book, each.id) for each in book.paragraphs}
        survey = survey_of(book)[0]
    for rater, rated in ratings.items():
        random = np.random.default_rng(rater)
        liking = {
            number: np.array([rated.get(each.filename, np.nan) for each in roster.candidates])
            for number, (roster, _) in paragraphs.items()
        }
        for _ in range(SHUFFLES):
            order = splits(random.permutation(list(paragraphs)).tolist())
            choices = [
                pick(paragraphs[n][1], top_rated(np.nan_to_num(liking[n]), random).argmax(), n) for n in order
            ]
            for row, picks in enumerate(PICKS):
                axes = embedding_axes([each.features for each in choices[:picks]])
                fitted = fit_taste(
                    choices[:picks], book.categories, TasteOptions(survey=replace(survey, axes=axes))
                )
                counts[row] += sum(
                    agreement(liking[n], fitted.utility(paragraphs[n][1])) for n in order[max(PICKS) :]
                )
    return "  ".join(f"{right / pairs:.3f}" for right, pairs in counts)


def report(data, scored):
    print(f"{'With SmolVLM too' if scored else 'The index alone':34}set aside        all")
    stories = {name: data / name / "story.md" for name in PLATES}
    translations = {} if scored else {code: data / PLATES[-1] / f"story.{code}.md" for code in LANGUAGES}
    for group, target in ((stories, 0.80), (translations, 0.72)):
        found = {name: right_plate(story, scored) for name, story in group.items()}
        for name, (aside, margin, whole) in found.items():
            print(f"  {name:32}{aside:.3f} ± {margin:.2f}     {whole:.3f}", flush=True)
        if found:
            aside, _, whole = np.mean(list(found.values()), axis=0)
            print(f"  {f'mean (target {target})':32}{aside:.3f}            {whole:.3f}")
    print("  appeal after 0, 3, 8 and 18 picks (targets 0.63, 0.66, 0.68, 0.70)")
    print("    set aside ", taste(data / "appeal", scored, lambda order: sorted(order, key=is_set_aside)))
    print("    all       ", taste(data / "appeal", scored, lambda order: order), flush=True)


if __name__ == "__main__":
    install_model(INDEX.name)
    report(Path(sys.argv[1]).absolute(), scored=False)
    if "--scored" in sys.argv:
        install_model(DEFAULT_MODEL)
        report(Path(sys.argv[1]).absolute(), scored=True)
