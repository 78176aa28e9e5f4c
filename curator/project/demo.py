"""The sample book, with the built-in model's scores for most of its images."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np

from curator.book.atomic import written_atomically
from curator.book.locations import RESOURCES, data_folder
from curator.project.project import Project
from curator.scoring.jobs import ScorerSpec
from curator.storage import candidates, scores, settings
from curator.storage.database import discard_log

SOURCE = RESOURCES / "demo"
SCORES_FILE = SOURCE / "scores.json"
RUBRIC = "sword-and-sorcery"
LEFT_FOR_LIVE_SCORING = 2  # paragraphs


def demo_book(folder: Path | None = None) -> Path:
    """Create the sample book, or find the one made before, with its picks."""
    folder = (folder or data_folder() / "demo").resolve()
    path = folder / "demo.curator"
    if not path.exists():
        material = folder / "demo-files"
        shutil.copytree(SOURCE, material, ignore=shutil.ignore_patterns(SCORES_FILE.name), dirs_exist_ok=True)
        # The draft lies beside its final place, so that the paths inside it stay right.
        draft = folder / ".demo-draft.curator"
        for leftover in folder.glob(f"{draft.name}*"):
            leftover.unlink()
        with unscored_demo(draft, material) as project:
            _add_scores(project)
        discard_log(path)
        draft.replace(path)
    return path


def unscored_demo(path: Path, material: Path = SOURCE) -> Project:
    project = Project.create(path, material / "story.md", material / "images", rubric=RUBRIC)
    project.import_images()
    return project


def _add_scores(project: Project) -> None:
    saved, book = json.loads(SCORES_FILE.read_bytes()), project.book
    with book.writing():
        scorer = scores.write_scorer(book.db, saved["scorer"], saved["label"], asdict(ScorerSpec()))
        settings.write(book.db, "scorer", scorer)
        for paragraph in book.paragraphs:
            for each in candidates.read(book.db, paragraph.id):
                if shipped := saved["images"].get(each.content_id):
                    answers = [(each.image, int(key), value) for key, value in shipped["scores"].items()]
                    scores.write_scores(book.db, scorer, answers)
                    scores.write_embedding(book.db, scorer, each.image, np.array(shipped["embedding"]))


def save_scores(project: Project) -> None:
    """Write the file that `demo_book` reads, from a scored copy of the demo."""
    book, images = project.book, {}
    assert book.scorer
    for paragraph in book.paragraphs[:-LEFT_FOR_LIVE_SCORING]:
        contents = project.sheets.contents(paragraph.id)
        features = contents.features
        for each, answers, embedding in zip(
            contents.candidates, features.scores, features.embedding, strict=True
        ):
            images[each.content_id] = {
                "scores": dict(zip(book.question_keys(paragraph.id), answers.round(5).tolist(), strict=True)),
                "embedding": [float(f"{value:.4g}") for value in embedding],
            }
    with written_atomically(SCORES_FILE) as draft:
        saved = {"scorer": book.scorer.key, "label": book.scorer.label, "images": images}
        draft.write_text(json.dumps(saved, separators=(",", ":")) + "\n")
