"""Books saved by released versions, which every later version must open whole. Never save one again."""

import json
import shutil
from pathlib import Path

import pytest

from curator.project import Project, tables
from curator.storage import candidates, schema

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEPT_IN_RANK = ("paragraph", "filename", "picked", "scores", "elo", "borda", "polarization")


def facts(project):
    """All that the user or the model put in. A better learner may change the learned figures."""
    book = project.book
    return {
        "story": [book.story.title, *(chapter.title for chapter in book.chapters)],
        "paragraphs": [[each.chapter, each.runs(), each.status, each.trains] for each in book.paragraphs],
        "rubric": [[each.name, each.question, each.reads_passage] for each in book.rubric.categories],
        "scorers": [[each.label, each.id == book.scorer_id] for each in book.scorers],
        "options": [project.learning.pinned, sorted(project.learning.off), project.sheets.blend],
        "reviewers": tables.reviewer_rows(book),
        "votes": [list(row.values()) for row in tables.vote_rows(book)],
        "ranked": sorted([row[column] for column in KEPT_IN_RANK] for row in project.rank()),
        "marks": [
            [each.filename, each.present, each.shortlisted, each.alt, each.crop]
            for paragraph in book.paragraphs
            for each in candidates.read(book.db, paragraph.id)
        ],
        "embeddings": project.sheets.contents(book.paragraphs[0].id).features.embedding[:, :3].tolist(),
        "unassigned": [each.filename for each in candidates.read_unassigned(book.db)],
        "unplaced": [each.text for each in project.story_editing.unplaced()],
    }


def rounded(text):
    return json.loads(text, parse_float=lambda number: round(float(number), 8))


@pytest.mark.parametrize("version", range(1, schema.format_version() + 1))
def test_a_book_of_each_format_opens_whole(tmp_path, version):
    folder = shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "saved")
    with Project.open(folder / "book.curator") as project:
        project.import_images()
        assert rounded(json.dumps(facts(project))) == rounded((folder / "facts.json").read_bytes())
        assert project.export(tmp_path / "book.epub")[0].startswith("Exported 2 picks")
        project.pick(2, "b.png")
