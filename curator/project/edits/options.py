"""The book's options. Undo is for votes and marks, and passes over these."""

from collections.abc import Iterable
from typing import Any

from curator.book.errors import CuratorError
from curator.project.draft import DEFAULT_REVIEWER, Draft, command
from curator.project.snapshot import Snapshot
from curator.storage import scores, vectors


@command("Change options", undoable=False)
def configure(draft: Draft, **values: Any) -> None:
    """Set fields of Settings."""
    draft.configure(**values)


@command("Pin a weight", undoable=False)
def pin(draft: Draft, category: str, weight: float | None) -> None:
    pinned = {name: value for name, value in draft.book.settings.pinned.items() if name != category}
    draft.configure(pinned=pinned if weight is None else pinned | {category: weight})


@command("Switch a category", undoable=False)
def switch(draft: Draft, category: str, on: bool) -> None:
    off = set(draft.book.settings.off) - {category} if on else {*draft.book.settings.off, category}
    if off >= set(draft.book.categories):
        raise CuratorError("At least one category must stay on.")
    draft.configure(off=tuple(sorted(off)))


@command("Choose scores", undoable=False)
def use_scorer(draft: Draft, scorer: int) -> None:
    if not scores.has_any(draft.db, scorer):
        raise CuratorError("That scorer has given no score yet.")
    if scorer != draft.book.settings.scorer:
        draft.configure(scorer=scorer, seconds_each=None)


@command("Retry set-aside images", undoable=False, guests=True)
def retry_failures(draft: Draft) -> None:
    scores.forget_failures(draft.db, draft.book.settings.scorer)
    vectors.forget_failures(draft.db)


@command("Change reviewers", undoable=False)
def set_roles(draft: Draft, owner: str, included_guests: Iterable[str]) -> None:
    """Name the owner, and the guests whose votes also train the owner's taste."""
    owner = known_reviewer(draft.book, owner)
    included = {known_reviewer(draft.book, name) for name in included_guests} - {owner}
    draft.configure(owner=owner, included_guests=tuple(sorted(included)))


def reviewers(book: Snapshot) -> list[str]:
    names = {book.owner or DEFAULT_REVIEWER, *book.settings.included_guests}
    names.update(ballot.reviewer for ballot in book.ballots)
    return sorted(names, key=lambda name: (name != book.owner, name.casefold()))


def spelled(book: Snapshot, name: str) -> str:
    """A reviewer's name as the book spells it, if it knows them."""
    if not (name := " ".join(name.split())):
        raise CuratorError("A reviewer needs a name.")
    return next(
        (each for each in reviewers(book) if " ".join(each.split()).casefold() == name.casefold()), name
    )


def known_reviewer(book: Snapshot, name: str) -> str:
    if (name := spelled(book, name)) not in reviewers(book):
        raise CuratorError(f"“{name}” has not voted. Reviewers: {', '.join(reviewers(book))}.")
    return name
