"""How well pictures are found, and paragraphs suggested, in a flat folder.

python -m tests.benchmarks.library_accuracy DATA_FOLDER

Every third tale, chapter or prompt was set aside while the method was chosen. The books are kept in Curator's
cache folder.
"""

import random
import sys
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from curator.book.locations import cache_folder
from curator.project import Encoder, Project, library_rows
from curator.ranking.placing import CONFIDENT
from curator.scoring.catalog import INDEX
from curator.scoring.download import install_model
from tests.benchmarks.learning_scores import is_set_aside
from tests.benchmarks.ranking_accuracy import read_rows

SETS = {
    "plates/potter": "story.md",
    "plates/storybooks": "story.md",
    "alice": "story.md",
    "appeal": "story.txt",
}


def flat_book(source, story, plates, *, with_prompts):
    """The plates under a generator's names, in this order, and indexed."""
    folder = cache_folder() / "benchmarks" / f"flat-{source.name}{'-prompts' * with_prompts}"
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for plate in plates:
        if not (path := folder / "images" / plate["name"]).exists():
            text = PngImagePlugin.PngInfo()
            if with_prompts:
                text.add_text("parameters", f"{plate['caption']}\nSteps: 20, Sampler: Euler, Seed: 1")
            Image.open(source / "images" / plate["filename"]).save(path, pnginfo=text, compress_level=1)
    path = folder / "book.curator"
    project = Project.open(path) if path.exists() else Project.create(path, source / story, folder / "images")
    project.import_images()
    project.index()
    return project


def shuffled_plates(source):
    table = source / "plates.csv" if (source / "plates.csv").exists() else source / "manifest.csv"
    plates = read_rows(table)
    random.Random(0).shuffle(plates)
    for number, plate in enumerate(plates, 1):
        plate["name"] = f"ComfyUI_{number:05}_.png"
        plate["aside"] = is_set_aside(int(plate.get("chapter") or plate["paragraph"]))
    return plates


def report(name, plates, hits):
    aside = [hit for plate, hit in zip(plates, hits, strict=True) if plate["aside"]]
    margin = 1.96 * np.std(aside) / len(aside) ** 0.5
    print(
        f"  {name:58}{np.mean(aside):.3f} ± {margin:.2f} of {len(aside):<4} {np.mean(hits):.3f}", flush=True
    )


def search(project, plates):
    with closing(Encoder()) as encoder:
        found = [library_rows.search_rows(project.book, encoder, each["caption"], None, 5) for each in plates]
    hits = [
        plate["name"] in [row["filename"] for row in rows] for plate, rows in zip(plates, found, strict=True)
    ]
    report("its caption finds it in the first five", plates, hits)


def suggest(project, plates, basis):
    found = defaultdict(list)
    for row in library_rows.suggestion_rows(project.book):
        found[row["filename"]].append(row)
    misses = [
        [abs(row["paragraph"] - int(each["paragraph"])) for row in found[each["name"]]] for each in plates
    ]
    report(
        f"{basis}: one of five is within a paragraph", plates, [min(each, default=2) <= 1 for each in misses]
    )
    report(f"{basis}: the first is right", plates, [each[:1] == [0] for each in misses])
    sure = [
        (each["aside"], miss[0] == 0)
        for each, miss in zip(plates, misses, strict=True)
        if miss and found[each["name"]][0]["confidence"] >= CONFIDENT
    ]
    aside = [right for is_aside, right in sure if is_aside]
    counts = f"{sum(aside)} of {len(aside)}".ljust(20) + f" {sum(right for _, right in sure)} of {len(sure)}"
    print(f"  {f'{basis}: confident ones that are right':58}{counts}", flush=True)


if __name__ == "__main__":
    install_model(INDEX.name)
    for name, story in SETS.items():
        source = Path(sys.argv[1]).absolute() / name
        plates = shuffled_plates(source)
        has_captions = bool(plates[0].get("caption"))
        print(f"{name:60}set aside            all")
        with flat_book(source, story, plates, with_prompts=False) as project:
            if has_captions:
                search(project, plates)
            suggest(project, plates, "picture alone")
        if has_captions:
            with flat_book(source, story, plates, with_prompts=True) as project:
                suggest(project, plates, "with its caption")
