"""What the learner reads of a book's images."""

import math
import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from curator.book.story import BookParagraph
from curator.project.snapshot import Snapshot, derived
from curator.ranking.features import Features, unit_rows
from curator.ranking.story_match import sections, story_match
from curator.ranking.survey import ScoreSample, Survey, pixel_spreads
from curator.scoring.catalog import trust_in
from curator.storage import scores, vectors
from curator.storage.commits import Topic

SURVEYED_IMAGES = 256


class Section(tuple[BookParagraph, ...]):
    """The paragraphs that Story match compares one with. Equal only to itself, so that it is a quick key."""

    __hash__, __eq__ = object.__hash__, object.__eq__


@derived(lambda book: book.stamp(Topic.STORY))
def _sections(book: Snapshot) -> dict[int, Section]:
    found = (Section(book.paragraphs[each.start : each.stop]) for each in sections(book.paragraphs))
    return {paragraph.id: section for section in found for paragraph in section}


_NO_SECTION = Section()


def section_of(book: Snapshot, paragraph: int) -> Section:
    return _sections(book).get(paragraph, _NO_SECTION)


@derived(lambda book: (book.stamp(Topic.TEXTS), book.stamp(Topic.STORY)))
def _text_stamps(book: Snapshot) -> dict[int, int]:
    """For each paragraph, the last revision that gave its section a vector."""
    stamps, by_paragraph = book.stamps.get(Topic.TEXTS, {}), _sections(book)
    latest = {
        section: max(stamps.get(each.id, 0) for each in section) for section in {*by_paragraph.values()}
    }
    return {paragraph: latest[section] for paragraph, section in by_paragraph.items()}


@derived(lambda book, section: _text_stamps(book).get(section[0].id), keep=8)
def _texts_read(book: Snapshot, section: Section) -> tuple[list[BookParagraph], np.ndarray]:
    stored = vectors.read_texts(book.db, (each.id for each in section))
    read = [each for each in section if (each.id, each.crc) in stored]
    return read, np.array([stored[each.id, each.crc] for each in read])


def _story_match(book: Snapshot, paragraph: int, embedding: np.ndarray) -> np.ndarray:
    section = section_of(book, paragraph)
    read, texts = _texts_read(book, section) if section and embedding.size else ([], np.empty(0))
    if not any(each.id == paragraph for each in read):
        return np.full((len(embedding), 1), math.nan)
    return story_match(unit_rows(embedding) @ texts.T, read, book.by_id[paragraph].number)[:, None].round(4)


def score_keys(book: Snapshot, paragraph: int) -> list[int]:
    """The key under which each category's score for this paragraph is stored."""
    if book.scorer and book.scorer.categories:
        return [scores.imported_key(name, paragraph) for name in book.scorer.categories]
    return book.question_keys(paragraph)


def shared_inputs(book: Snapshot) -> object:
    return book.stamp(Topic.STORY, 0), book.settings.scorer, book.settings.rubric


def stamps_of(book: Snapshot) -> list[Mapping[int, int]]:
    """With `shared_inputs`, all that a paragraph's features depend on."""
    return [book.stamps.get(Topic.SCORES, {}), book.stamps.get(Topic.INDEX, {}), _text_stamps(book)]


def feature_inputs(book: Snapshot, paragraph: int) -> object:
    return shared_inputs(book), [each.get(paragraph) for each in stamps_of(book)]


def features_of(book: Snapshot, paragraph: int, images: Sequence[int]) -> Features:
    keys = score_keys(book, paragraph)
    values, pixels, embedding = scores.read_features(book.db, book.settings.scorer, images, keys)
    return Features(values, _story_match(book, paragraph, embedding), pixels, embedding)


def _first_guess(book: Snapshot) -> np.ndarray:
    """Look's starting point. It is empty until the index has seen the book."""
    found = vectors.read_texts(book.db, [vectors.FIRST_GUESS])
    return next((vector / np.linalg.norm(vector) for vector in found.values()), np.empty(0))


def _survey_inputs(book: Snapshot) -> object:
    stamps = [book.stamp(topic) for topic in (Topic.SCORES, Topic.IMAGES, Topic.STORY)]
    return stamps, book.stamp(Topic.TEXTS, vectors.FIRST_GUESS), book.scorer, book.settings.rubric


@derived(_survey_inputs)
def survey_of(book: Snapshot) -> tuple[Survey, int]:
    """The book's first images, with a checksum that stays the same once they are all scored."""
    sample = [
        Features.of_scores(
            scores.read_scores(book.db, book.settings.scorer, images, score_keys(book, paragraph))
        )
        for paragraph, images in scores.first_scored(book.db, book.settings.scorer, SURVEYED_IMAGES).items()
    ]
    survey = Survey(
        ScoreSample([each for each in sample if each.centred_scores.any()], len(book.categories)),
        pixel_spreads(scores.first_pixel_statistics(book.db, SURVEYED_IMAGES)),
        first_guess=_first_guess(book),
        trust=trust_in(book.scorer.label) if book.scorer and book.scorer.spec else 1,
    )
    parts = survey.scores.covariance.ravel(), survey.pixel_spreads, survey.first_guess, [survey.trust]
    return survey, zlib.crc32(np.concatenate(parts).tobytes())
