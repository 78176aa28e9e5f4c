"""The sample book, with the built-in model's scores for most of its images."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np

from curator.book.atomic import unused_name, written_atomically
from curator.book.locations import RESOURCES, data_folder
from curator.project.draft import CURATOR, Draft, command
from curator.project.project import Project
from curator.project.taste.ranked import roster_features
from curator.scoring.jobs import ScorerSpec
from curator.storage import book_file, candidates, scores

SOURCE = RESOURCES / "demo"
SCORES_FILE = SOURCE / "scores.json"
RUBRIC = "sword-and-sorcery"
LEFT_FOR_LIVE_SCORING = 2  # paragraphs


def demo_book(folder: Path | None = None) -> Path:
    """Create the sample book, or find the one made before, with its picks."""
    folder = (folder or data_folder() / "demo").resolve()
    path = folder / "demo.curator"
    if not path.exists():
        material = unused_name(folder / "demo-files")
        shutil.copytree(SOURCE, material, ignore=shutil.ignore_patterns(SCORES_FILE.name))
        # The draft lies beside its final place, so that the paths inside it stay right.
        draft = unused_name(folder / ".demo-draft.curator")
        project = unscored_demo(draft, material)
        project.submit(_add_scores(), CURATOR)
        project.book.db.close()
        book_file.discard_journals(path)
        draft.replace(path)
    return path


def unscored_demo(path: Path, material: Path = SOURCE) -> Project:
    project = Project.create(path, material / "story.md", material / "images", rubric=RUBRIC)
    project.import_images()
    return project


@command("")
def _add_scores(draft: Draft) -> None:
    saved, book = json.loads(SCORES_FILE.read_bytes()), draft.book
    scorer = scores.write_scorer(book.db, saved["scorer"], saved["label"], asdict(ScorerSpec()))
    draft.configure(scorer=scorer)
    for paragraph in book.paragraphs:
        for each in candidates.read(book.db, book.folder_paths, paragraph.id):
            if shipped := saved["images"].get(each.content_id):
                answers = [(each.image, int(key), value) for key, value in shipped["scores"].items()]
                scores.write_scores(book.db, scorer, answers)
                scores.write_embedding(book.db, scorer, each.image, np.array(shipped["embedding"]))


def save_scores(project: Project) -> None:
    """Write the file that `demo_book` reads, from a scored copy of the demo."""
    book, images = project.book, {}
    assert book.scorer
    for paragraph in book.paragraphs[:-LEFT_FOR_LIVE_SCORING]:
        roster, features = roster_features(book, paragraph.id)
        for each, answers, embedding in zip(
            roster.candidates, features.scores, features.embedding, strict=True
        ):
            images[each.content_id] = {
                "scores": dict(zip(book.question_keys(paragraph.id), answers.round(5).tolist(), strict=True)),
                "embedding": [float(f"{value:.4g}") for value in embedding],
            }
    with written_atomically(SCORES_FILE) as draft:
        saved = {"scorer": book.scorer.key, "label": book.scorer.label, "images": images}
        draft.write_text(json.dumps(saved, separators=(",", ":")) + "\n")
