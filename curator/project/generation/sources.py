"""Where a graph and a paragraph's prompt come from."""

from collections import Counter
from contextlib import suppress

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.images.graph_file import read_recipe
from curator.images.recipe import Recipe, as_prompt
from curator.project.ingest.filenames import NameIndex
from curator.project.library.catalogue import catalogue_of
from curator.project.snapshot import Snapshot
from curator.project.views.library_rows import example_named
from curator.storage import candidates, files, library

_MOST_TRIED = 4  # files, for a retouched picture's graph


def recipe_of(book: Snapshot, picture: Candidate) -> Recipe:
    """A retouched copy has no graph, or only that of its upscaling.

    So it gives its original's or, once that is gone, that of another seed of the same prompt.
    """
    if original := files.originals(book.db, [picture.shown]).get(picture.shown):
        for folder, name in library.read_made_like(book.db, original, _MOST_TRIED):
            with suppress(CuratorError):
                return read_recipe(book.folder_paths[folder] / name)
    return read_recipe(picture.path)


def picture_named(book: Snapshot, filename: str, paragraph: int) -> Candidate:
    """The paragraph's own, if several have the name."""
    own = {
        (each.folder, each.name): each
        for each in candidates.read(book.db, book.folder_paths, paragraph)
        if each.active
    }
    found = NameIndex(own, book.db.home, book.folder_paths.values()).find(filename)
    return own[found[0]] if len(found) == 1 else example_named(book, catalogue_of(book), filename)[0]


def favourites(book: Snapshot, number: int, at_most: int) -> list[Candidate]:
    """The picks nearest to a paragraph."""
    picked = (each for each in book.paragraphs if each.id in book.picks)
    nearest = sorted(picked, key=lambda each: abs(each.number - number))[:at_most]
    found = candidates.read_chosen(book.db, book.folder_paths, {p.id: book.picks[p.id][:1] for p in nearest})
    return sorted(found, key=lambda each: abs(book.by_id[each.paragraph].number - number))


def usual_prompt(book: Snapshot, paragraph: int) -> str:
    """That of the paragraph's pick, or else of most of its candidates, or else none."""
    images = book.picks.get(paragraph) or [image for image, _ in library.read_placed(book.db, paragraph)]
    prompts = Counter(filter(None, (library.read_prompt(book.db, image).prompt for image in images)))
    return max(prompts, key=prompts.__getitem__, default="")


def suggested_prompt(usual: str, passage: str, recipe: Recipe, field: int = 0) -> str:
    """Without the lines, such as a style, that the graph's other texts will add again."""
    others = (each.text for index, each in enumerate(recipe.fields) if index != field)
    added = {line.strip() for text in others for line in text.splitlines()} - {""}
    kept = "\n".join(line for line in usual.splitlines() if line.strip() not in added)
    return kept.strip() or as_prompt(passage)
