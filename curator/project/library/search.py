"""Finding images: by words, by an example, or for a paragraph. A score is NaN where nothing is known."""

from collections.abc import Callable
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from curator.book.candidate import Candidate, Crop
from curator.book.errors import CuratorError
from curator.book.words import search_terms
from curator.project.library.catalogue import Catalogue
from curator.project.library.embeddings import image_vectors_of, story_vectors_of, unit
from curator.project.library.encoder import Encoder
from curator.project.snapshot import Snapshot, derived
from curator.ranking.evaluation import carry_on
from curator.ranking.features import centre
from curator.ranking.prior import STORY_MATCH_MEAN
from curator.ranking.story_match import TEMPERATURE, nearness
from curator.ranking.taste import Taste
from curator.scoring.index.indexer import ImageJob, TextJob
from curator.storage.commits import Topic

if TYPE_CHECKING:
    from curator.ranking.shared_words import SharedWords

NAMED = 2.0  # added to the score of an image whose prompt or name has all the words: more than any cosine
NEEDS_INDEX = "This needs the index, SigLIP 2, which has not been downloaded yet."
_PROMPT_WEIGHT = 0.2  # of a prompt's likeness to the paragraph, against the picture's
_PROMPTS_COMPARED = 500
_AROUND = 2  # paragraphs on each side


class Example(NamedTuple):
    image: Candidate
    region: Crop | None = None


def _named(catalogue: Catalogue, text: str) -> np.ndarray:
    """Whether each image's prompt, or else its name, has every word."""

    def holding(keys: list[int], texts: list[str]) -> list[int]:
        for term in terms:
            found = [term in each for each in texts]
            keys, texts = list(compress(keys, found)), list(compress(texts, found))
        return keys if terms else []

    terms, prompts = search_terms(text), catalogue.prompts.searchable
    named = np.isin(catalogue.prompt_ids, np.array(holding(list(prompts), list(prompts.values())), int))
    named[holding(list(range(len(catalogue))), catalogue.searchable_names)] = True
    return named


def search_scores(
    book: Snapshot,
    catalogue: Catalogue,
    encoder: Encoder,
    text: str,
    like: Example | None,
    checkpoint: Callable[[], None] = carry_on,
) -> np.ndarray:
    text = text.encode(errors="replace").decode()  # a command line may hold bytes that are no text
    # First, so that the model works while the rest is done.
    asked = encoder.submit(TextJob((text,))) if text and book.is_indexed and encoder.is_installed else None
    named, stored = _named(catalogue, text), image_vectors_of(book, catalogue)
    directions = [_example_vector(book, catalogue, encoder, like) / (5 if asked else 1)] if like else []
    if asked:
        # Some pictures are like any text, and would come up for every query.
        directions.append(unit(asked.result()) - story_vectors_of(book).usual / 2)
    checkpoint()
    scores = stored.along(np.sum(directions, axis=0), catalogue.images) if directions else named * np.nan
    scores = np.where(named, NAMED + np.nan_to_num(scores), scores)
    if like and not like.region:
        scores[catalogue.images == like.image.image] = np.nan
    return scores


def _example_vector(book: Snapshot, catalogue: Catalogue, encoder: Encoder, like: Example) -> np.ndarray:
    stored, image = image_vectors_of(book, catalogue), like.image
    known = stored.of(catalogue.images[catalogue.images == image.image])
    if known.any() and not like.region:
        return known[0]
    if not encoder.is_installed:
        raise CuratorError(NEEDS_INDEX)
    try:
        return encoder.submit(ImageJob(image.content_id, image.path, like.region)).result()
    except CuratorError as error:
        raise CuratorError(f"Cannot look for pictures like {image.filename}: {error}") from error


@derived(lambda book: book.stamp(Topic.STORY))
def shared_words_of(book: Snapshot) -> "SharedWords":
    from curator.ranking.shared_words import SharedWords  # SciPy is slow to import

    return SharedWords([each.text for each in book.paragraphs])


def look_scores(book: Snapshot, catalogue: Catalogue, taste: Taste) -> np.ndarray:
    """What Look adds to each image, in log-odds against the average."""
    parts = [np.zeros(len(catalogue))]
    if len(taste.embedding_coefficients):
        along = image_vectors_of(book, catalogue).along(taste.embedding_coefficients, catalogue.images)
        parts.append(centre(along[:, None])[:, 0])
    if catalogue.pixels.shape[1] == len(taste.pixel_coefficients):
        parts.append(centre((catalogue.pixels @ taste.pixel_coefficients)[:, None])[:, 0])
    return np.sum(parts, axis=0)


def paragraph_scores(
    book: Snapshot, catalogue: Catalogue, encoder: Encoder, paragraph: int, taste: Taste
) -> np.ndarray:
    """How well each image would illustrate the paragraph, in log-odds."""
    number, story = book.by_id[paragraph].number, story_vectors_of(book)
    around = slice(max(number - 1 - _AROUND, 0), number + _AROUND)
    passage, texts = book.paragraphs[around], story.rows[around].copy()
    for row, each in enumerate(passage):
        if (
            abs(each.number - number) <= 1
            and not texts[row].any()
            and book.is_indexed
            and encoder.is_installed
        ):
            texts[row] = encoder.submit(TextJob((each.text,))).result()
    weights = nearness(passage, number)
    fit = np.full(len(catalogue), np.nan)
    if (read := weights * texts.any(axis=1)).any():
        fit = image_vectors_of(book, catalogue).along(
            read @ texts / read.sum() - story.usual, catalogue.images
        )
    if catalogue.prompt_ids.any():
        rows = np.flatnonzero(catalogue.prompt_ids)
        ids = list(dict.fromkeys(catalogue.prompt_ids[rows[np.argsort(-fit[rows])]].tolist()))[
            :_PROMPTS_COMPARED
        ]
        shared = np.zeros(catalogue.prompt_ids.max() + 1)
        prompts = [catalogue.prompts.texts[each] for each in ids]
        shared[ids] = shared_words_of(book).similarity(prompts, around) @ weights / weights.sum()
        words = _PROMPT_WEIGHT * shared[catalogue.prompt_ids]
        fit = np.where(np.isnan(fit) & (words > 0), 0, fit) + words
    # Story match's usual weight, as a picture must be of the scene before its looks count.
    return STORY_MATCH_MEAN * fit / TEMPERATURE + look_scores(book, catalogue, taste)
