"""What the model is asked about each image."""

from dataclasses import dataclass

from curator.book.errors import CuratorError
from curator.book.limits import MAX_CATEGORIES

# Reports and tables use these beside the categories' names.
RESERVED_NAMES = frozenset({"look", "paragraph", "chapter", "paragraph_in_chapter", "filename"})


@dataclass(frozen=True, slots=True)
class Category:
    name: str
    question: str  # yes or no, where yes is good
    reads_passage: bool = False


@dataclass(frozen=True)
class Rubric:
    name: str
    categories: tuple[Category, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.categories) <= MAX_CATEGORIES:
            raise CuratorError(
                f"A rubric holds 1 to {MAX_CATEGORIES} categories; this one has {len(self.categories)}."
            )
        taken: set[str] = set()
        for position, category in enumerate(self.categories, 1):
            name = category.name.strip().casefold()
            if not name:
                raise CuratorError(f"Category {position} has no name.")
            if not category.question.strip():
                raise CuratorError(f"“{category.name}” has no question.")
            if name in RESERVED_NAMES:
                raise CuratorError(f"Curator uses the name “{category.name}” itself. Choose another.")
            if name in taken:
                raise CuratorError(f"Two categories are named “{category.name}”.")
            taken.add(name)
