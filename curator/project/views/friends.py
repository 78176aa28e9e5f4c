"""What the guests chose and said, and where they would have another picture than the owner."""

from collections import Counter
from typing import NamedTuple

from curator.book.ballot import Kind
from curator.book.candidate import Candidate
from curator.book.story import BookParagraph
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.ranked import all_time_roster
from curator.project.views.illustrations import everything_but_scores
from curator.project.views.rows import Row
from curator.storage import candidates
from curator.storage.commits import Topic

FRIEND_COLUMNS = ("paragraph", "reviewer", "filename", "agrees", "comment")


class Disagreement(NamedTuple):
    paragraph: BookParagraph
    own: Candidate
    rival: Candidate  # the one that most of those who disagree chose
    against: list[str]
    agreeing: list[str]
    for_rival: list[str]


def has_friends(book: Snapshot) -> bool:
    return not book.guest and any(
        each.reviewer != book.owner for cast in book.votes.values() for each in cast
    )


def favourites_in(book: Snapshot, paragraph: int) -> dict[str, list[int]]:
    """Each guest's winners. A guest at the window is not told of their own."""
    picks = (each for each in book.votes.get(paragraph, ()) if each.kind is Kind.PICK and each.marked)
    return {each.reviewer: each.marked for each in picks if each.reviewer != (book.guest or book.owner)}


def choosers_in(book: Snapshot, paragraph: int) -> dict[int, list[str]]:
    """By image, the guests who chose it."""
    choosers: dict[int, list[str]] = {}
    for name, images in sorted(favourites_in(book, paragraph).items()):
        for image in images:
            choosers.setdefault(image, []).append(name)
    return choosers


@derived(lambda book: (book.stamp(Topic.VOTES), book.owner))
def choosers_of(book: Snapshot) -> dict[tuple[int, int], list[str]]:
    """The same for the whole book, by paragraph and image."""
    return {(key, image): names for key in book.votes for image, names in choosers_in(book, key).items()}


@derived(everything_but_scores)
def disagreements_of(book: Snapshot) -> list[Disagreement]:
    """Where the owner is most outvoted comes first."""
    splits = {}
    for paragraph, own in book.picks.items():
        favourites = favourites_in(book, paragraph)
        against = sorted(name for name, images in favourites.items() if set(own).isdisjoint(images))
        if against and book.by_id[paragraph].number:
            rival = Counter(image for name in against for image in favourites[name]).most_common(1)[0][0]
            for_rival = [name for name in against if rival in favourites[name]]
            splits[paragraph] = (own[0], rival), against, sorted(favourites.keys() - against), for_rival
    shown = candidates.read_chosen(book.db, book.folder_paths, {key: each[0] for key, each in splits.items()})
    by_key = {each.key: each for each in shown}
    found = [
        Disagreement(book.by_id[key], by_key[key, own], by_key[key, rival], *sides)
        for key, ((own, rival), *sides) in splits.items()
    ]
    return sorted(found, key=lambda each: (len(each.agreeing) - len(each.against), each.paragraph.number))


def friend_rows(book: Snapshot) -> list[Row]:
    """One for each guest who chose or said something in a paragraph."""
    rows = []
    for paragraph in book.paragraphs:
        favourites, comments = favourites_in(book, paragraph.id), dict(book.comments.get(paragraph.id, ()))
        for name in sorted(favourites.keys() | comments.keys()):
            images, own = favourites.get(name, []), book.picks.get(paragraph.id)
            chosen = (each for each in all_time_roster(book, paragraph.id).candidates if each.image in images)
            filename = next((each.filename for each in chosen), None)
            agrees = not set(own).isdisjoint(images) if own and images else None
            values = paragraph.number, name, filename, agrees, comments.get(name, "")
            rows.append(dict(zip(FRIEND_COLUMNS, values, strict=True)))
    return rows
