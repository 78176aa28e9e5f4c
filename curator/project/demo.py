"""The sample book, with its index, and the built-in model's scores for most of its images."""

import json
import shutil
from base64 import b64decode, b64encode
from dataclasses import asdict
from pathlib import Path

import numpy as np

from curator.book.atomic import unused_name, written_atomically
from curator.book.locations import RESOURCES, data_folder
from curator.project.draft import CURATOR, Draft, command
from curator.project.project import Project
from curator.project.taste.ranked import roster_features
from curator.scoring.jobs import ScorerSpec
from curator.storage import book_file, candidates, scores, vectors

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
            vectors.write_image(book.db, each.image, b64decode(saved["image_vectors"][each.content_id]))
            answers = saved["scores"].get(each.content_id, {}).items()
            scores.write_scores(book.db, scorer, [(each.image, int(key), value) for key, value in answers])
    for paragraph, crc, vector in saved["text_vectors"]:
        vectors.write_text(book.db, paragraph, crc, np.frombuffer(b64decode(vector), "<f2"))


def save_scores(project: Project) -> None:
    """Write the file that `demo_book` reads, from an indexed and scored copy of the demo."""
    book, answers, images = project.book, {}, {}
    assert book.scorer
    for paragraph in book.paragraphs:
        roster, features = roster_features(book, paragraph.id)
        for each, values, vector in zip(roster.candidates, features.scores, features.embedding, strict=True):
            images[each.content_id] = b64encode(vector.tobytes()).decode()
            if paragraph in book.paragraphs[:-LEFT_FOR_LIVE_SCORING]:
                keys = book.question_keys(paragraph.id)
                answers[each.content_id] = dict(zip(keys, values.round(5).tolist(), strict=True))
    read = vectors.read_texts(book.db, [vectors.FIRST_GUESS, *book.by_id])
    texts = [[*key, b64encode(vector.astype("<f2").tobytes()).decode()] for key, vector in read.items()]
    saved = {"scorer": book.scorer.key, "label": book.scorer.label, "scores": answers}
    with written_atomically(SCORES_FILE) as draft:
        vectors_saved = {"image_vectors": images, "text_vectors": texts}
        draft.write_text(json.dumps(saved | vectors_saved, separators=(",", ":")) + "\n")
