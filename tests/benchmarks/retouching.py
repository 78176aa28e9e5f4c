"""How often a winner's version is recognised, and how often another picture inherits its pick.

python -m tests.benchmarks.retouching DATA_FOLDER

The recogniser was tuned on alice/, the demo and the first 13 prompts of appeal/, so those are left out. The
retouches are simulated (tests/support/retouches.py). Hits go through a real book, in which every picture has
won a paragraph. Then each picture is compared with every other of its prompt or tale, as an overwrite is.
"""

import os
import sys
import tempfile
from collections import defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np

from curator.images.decode import load_image
from curator.images.facts import read_facts
from curator.images.versions import Fingerprint, read_reference, recognise
from curator.project import Project, commands
from curator.project.taste.ranked import roster_of
from tests.benchmarks.ranking_accuracy import read_rows
from tests.support.retouches import RETOUCHES, save
from tests.support.stories import prose

TUNED_PROMPTS = 13


def sets(data):
    """Each set's pictures, in groups that have a prompt or a tale in common."""
    for name, table, column in (
        ("appeal", "manifest.csv", "paragraph"),
        ("plates/potter", "plates.csv", "chapter"),
        ("plates/storybooks", "plates.csv", "chapter"),
    ):
        groups = defaultdict(dict)
        for row in read_rows(data / name / table):
            if name != "appeal" or int(row[column]) > TUNED_PROMPTS:
                path = data / name / "images" / row["filename"]
                groups[row[column]][read_facts(path).content_id] = path
        yield name, [list(group.values()) for group in groups.values()]


def hits(paths, retouch, folder):
    """How many stay winners when overwritten, and how many stack when saved under an unrelated name."""
    chance, images = np.random.default_rng(0), folder / "images"
    (folder / "story.md").write_text("\n\n".join(["# One", *prose(len(paths))]), "utf-8")
    for number, path in enumerate(paths, 1):
        (images / str(number)).mkdir(parents=True)
        (images / str(number) / "won.jpg").write_bytes(path.read_bytes())
    with Project.create(folder / "book.curator", folder / "story.md", images) as project:
        project.import_images()
        for paragraph in project.book.paragraphs:
            project.submit(
                commands.pick(paragraph.id, roster_of(project.book, paragraph.id).images.tolist(), ())
            )
        project.import_images()
        for path in paths:
            save(retouch(load_image(path), chance), images / "loose" / f"x{path.stem}x.jpg")
        stacked = len({each.paragraph for each in project.scanner.scan().retouches.stacked})
        for number, path in enumerate(paths, 1):
            save(retouch(load_image(path), chance), images / str(number) / "won.jpg")
        return len(project.scanner.scan().retouches.kept), stacked


def false_inherits(groups):
    """With a reference picture, and by the signature alone; and out of how many."""
    pairs = []
    for group in groups:
        facts = {path: read_facts(path) for path in group}
        prints = [
            Fingerprint(each.signature, read_reference(path, each.content_id)) for path, each in facts.items()
        ]
        pairs += permutations(prints, 2)
    by_reference = sum(bool(recognise(one, other)) for one, other in pairs)
    by_signature = sum(bool(recognise(one._replace(reference=None), other)) for one, other in pairs)
    return by_reference, by_signature, len(pairs)


def main(data):
    for name, groups in sets(data):
        paths = [path for group in groups for path in group]
        print(f"{name}: {len(paths)} pictures")
        for retouch in RETOUCHES:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["CURATOR_HOME"] = folder
                kept, stacked = (count / len(paths) for count in hits(paths, retouch, Path(folder)))
            print(f"  {retouch.__name__:17} overwritten {kept:6.1%}   under another name {stacked:6.1%}")
        print(
            "  false inherits: {} with a reference, {} without, of {:,} pairs".format(*false_inherits(groups))
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
