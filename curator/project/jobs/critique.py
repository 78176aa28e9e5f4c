"""Asking the model about images without storing its answer: a critique, or a question on trial."""

from collections.abc import Generator, Sequence

from curator.book.candidate import Candidate
from curator.book.rubric import Category
from curator.project.jobs.scoring import ScoringService
from curator.project.snapshot import Snapshot
from curator.scoring.jobs import Ask, ImageSetAside, Job
from curator.scoring.prompts import critique_prompt


def critique(book: Snapshot, service: ScoringService, image: Candidate) -> Generator[str, None, None]:
    with service.borrowed() as scorer:
        prompt = critique_prompt(book.passage(image.paragraph), book.settings.rubric.categories)
        yield from scorer.write(image.path, prompt)


def try_question(
    book: Snapshot, service: ScoringService, category: Category, images: Sequence[Candidate]
) -> Generator[tuple[Candidate, float | None], None, None]:
    """Each image's score as it arrives. Background scoring waits meanwhile."""
    with service.interrupted() as scorer:
        for image in images:
            passage = book.passage(image.paragraph)
            ask = Ask(category, passage if category.reads_passage else "")
            try:
                result = scorer.submit(Job(image.content_id, image.path, (ask,), passage)).result()
                yield image, result.scores[0]
            except ImageSetAside:
                yield image, None
