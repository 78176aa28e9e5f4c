"""Large books for the benchmarks, made once in a scratch folder and reused.

Paragraphs 1 to 20 have 24 images each and paragraph 21 has 2,000: all 1024 px, PNG and JPEG. The rest have
smaller JPEGs. The 500 picks are simulated, and so are the scores and the index's vectors, since real ones
would take a day. They are filed under the built-in models, which then have the rest to work on.
"""

import os
import random
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops

from curator.book.locations import RESOURCES
from curator.project import Command, Project, commands
from curator.project.taste.ranked import roster_of
from curator.scoring.index.archive import WIDTH
from curator.scoring.jobs import ScorerSpec
from curator.scoring.scorers import scorer_key
from curator.storage import scores, vectors

HOME = Path(tempfile.gettempdir()) / "curator-benchmark"
SIZES = (5_000, 50_000)
VISITED, VISITED_EACH = 20, 24
CROWDED, CROWD = 21, 2_000
PICKS = 500
BROWSABLE = 11_000  # this many are at least as large as a thumbnail


@cache
def _paintings():
    return [Image.open(path).convert("RGB") for path in sorted((RESOURCES / "demo/images").glob("*/*"))]


@cache
def _grain(side):
    return Image.fromarray(np.random.default_rng(0).integers(0, 7, (side, side, 3), np.uint8))


def _paint(index, side):
    """Two random parts of the demo's paintings, blended, with grain so that PNGs are of a real size."""
    chance, parts = random.Random(index), []
    for painting in chance.sample(_paintings(), 2):
        size = chance.randint(200, min(painting.size))
        left, top = (chance.randint(0, edge - size) for edge in painting.size)
        part = painting.resize(
            (min(side, 512),) * 2, Image.Resampling.NEAREST, (left, top, left + size, top + size)
        )
        parts.append(part.rotate(90 * chance.randrange(4)))
    return ImageChops.add(
        Image.blend(*parts, 0.5).resize((side, side), Image.Resampling.BILINEAR), _grain(side)
    )


def _pooled(index):
    visited = VISITED * VISITED_EACH
    side = 1024 if index < visited + CROWD else 320 if index < BROWSABLE else 96
    is_png = side == 1024 and index % (2 if index < visited else 10) == 0
    path = HOME / "pool" / f"seed-{index:06x}x.{'png' if is_png else 'jpg'}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        _paint(index, side).save(path, compress_level=1, quality=90)
    return path


def material(size):
    """The folder with the story and the images."""
    folder = HOME / str(size)
    if not (folder / "story.md").exists():
        others = max(PICKS + 100, size // 50)
        rest = size - VISITED * VISITED_EACH - CROWD
        counts = [VISITED_EACH] * VISITED + [CROWD] + [(rest + i) // others for i in range(others)]
        indexes, words, lines = (
            iter(range(size)),
            (RESOURCES / "demo/story.md").read_text().replace("#", "").split(),
            [],
        )
        for number, count in enumerate(counts, 1):
            (folder / "images" / f"{number:04}").mkdir(parents=True, exist_ok=True)
            for source in (_pooled(next(indexes)) for _ in range(count)):
                if not (link := folder / "images" / f"{number:04}" / source.name).exists():
                    os.link(source, link)
            heading = f"# Chapter {number // 40 + 1}\n\n" * (number % 40 == 1)
            lines.append(heading + " ".join(random.Random(number).choices(words, k=70)))
        (folder / "story.md").write_text("\n\n".join(lines))
    return folder


def imported_book(size):
    path = material(size) / "imported.curator"
    if not path.with_suffix(".seconds").exists():
        path.unlink(missing_ok=True)
        start = time.perf_counter()
        with Project.create(path, path.parent / "story.md", path.parent / "images") as project:
            project.import_images()
        path.with_suffix(".seconds").write_text(f"{time.perf_counter() - start:.1f}")
    return path


def fresh_book(size):
    """A scored book with 500 picks, which the caller may change."""
    master = material(size) / f"voted-{scorer_key(ScorerSpec()).replace('/', '-').replace(':', '-')}.curator"
    if not master.exists():
        draft = _copy(imported_book(size), master.with_name("draft.curator"))
        with Project.open(draft) as project:
            _score_and_pick(project)
        draft.replace(master)
    return _copy(master, master.with_name("book.curator"))


def _copy(source, target):
    for stale in target.parent.glob(f"{target.name}*"):
        stale.unlink()
    return shutil.copyfile(source, target)


def _score_and_pick(project):
    book, chance = project.book, np.random.default_rng(0)
    taste, picks = chance.normal(1, 0.8, len(book.categories)), []

    def score(draft):
        scorer = scores.write_scorer(book.db, scorer_key(ScorerSpec()), "SmolVLM 500M", asdict(ScorerSpec()))
        draft.configure(scorer=scorer)
        for paragraph in book.paragraphs[: CROWDED + PICKS + 50]:
            vectors.write_text(book.db, paragraph.id, paragraph.crc, chance.normal(size=WIDTH) / WIDTH**0.5)
            images, keys = (
                roster_of(book, paragraph.id).images.tolist(),
                book.question_keys(paragraph.id),
            )
            values = chance.normal(5.5, 1.2, (len(images), len(keys)))
            unscored = 2 * (paragraph.number <= VISITED) + 100 * (paragraph.number == CROWDED)
            for image, answers in list(zip(images, values.tolist(), strict=True))[unscored:]:
                scores.write_scores(
                    book.db, scorer, [(image, *answer) for answer in zip(keys, answers, strict=True)]
                )
                vectors.write_image(book.db, image, vectors.packed(chance.normal(size=WIDTH)))
            if CROWDED < paragraph.number <= CROWDED + PICKS:
                liking = values @ taste * 0.3 + chance.gumbel(size=len(images))
                picks.append((paragraph.id, [images[liking.argmax()]], images))

    project.submit(Command("Score", score))
    for pick in picks:
        project.submit(commands.pick(*pick))
    project.store_taste()


if __name__ == "__main__":
    for each in map(int, sys.argv[1:]) if sys.argv[1:] else SIZES:
        print(imported_book(each))
