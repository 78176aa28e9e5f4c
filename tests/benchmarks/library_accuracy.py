"""How well pictures are found, and paragraphs suggested, in a flat folder.

python -m tests.benchmarks.library_accuracy DATA_FOLDER

Each set that the folder has is measured. The books are kept in Curator's cache folder.
"""

import random
import sys
from collections import defaultdict
from itertools import compress
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from curator.book.locations import cache_folder
from curator.project import Project
from curator.ranking.placing import CONFIDENT
from curator.scoring.catalog import INDEX
from curator.scoring.download import install_model
from tests.benchmarks.ranking_accuracy import read_rows

SETS = {
    "plates/potter": "story.md",
    "plates/storybooks": "story.md",
    "alice": "story.md",
    "appeal": "story.txt",
}


def flat_book(source, story, plates, *, with_prompts):
    """The plates under a generator's names, in this order, and indexed."""
    folder = (
        cache_folder()
        / "benchmarks"
        / f"flat-{source.name}-{len(plates)}"
        / ("prompts" if with_prompts else "plain")
    )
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
    return plates


def report(name, hits):
    margin = 1.96 * np.std(hits) / len(hits) ** 0.5 if hits else 0
    print(
        f"  {name:58}{sum(hits)} of {len(hits)}: {sum(hits) / max(len(hits), 1):.3f} ± {margin:.2f}",
        flush=True,
    )


def search(project, plates):
    found = [project.search(each["caption"], limit=5) for each in plates]
    hits = [
        plate["name"] in [row["filename"] for row in rows] for plate, rows in zip(plates, found, strict=True)
    ]
    report("its caption finds it in the first five", hits)


def suggest(project, plates, basis):
    found = defaultdict(list)
    for row in project.suggest():
        found[row["filename"]].append(row)
    misses = [
        [abs(row["paragraph"] - int(each["paragraph"])) for row in found[each["name"]]] for each in plates
    ]
    report(f"{basis}: one of five is within a paragraph", [min(each, default=2) <= 1 for each in misses])
    report(f"{basis}: the first is right", [each[:1] == [0] for each in misses])
    is_sure = [any(row["confidence"] >= CONFIDENT for row in found[each["name"]]) for each in plates]
    report(f"{basis}: confident ones that are right", [miss[0] == 0 for miss in compress(misses, is_sure)])


if __name__ == "__main__":
    install_model(INDEX.name)
    for name, story in SETS.items():
        source = Path(sys.argv[1]).absolute() / name
        if not source.exists():
            continue
        plates = shuffled_plates(source)
        has_captions = bool(plates[0].get("caption"))
        print(name)
        with flat_book(source, story, plates, with_prompts=False) as project:
            if has_captions:
                search(project, plates)
            suggest(project, plates, "picture alone")
        if has_captions:
            with flat_book(source, story, plates, with_prompts=True) as project:
                suggest(project, plates, "with its caption")
