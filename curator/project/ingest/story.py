"""Reloading an edited story. No paragraph is ever deleted, so whatever it had returns with it."""

import json
from collections.abc import Mapping
from pathlib import Path

from curator.book.errors import Unconfirmed
from curator.book.story import Story
from curator.book.wording import counted
from curator.formats.realign import realign
from curator.formats.story import read_story
from curator.project.draft import Draft, command
from curator.project.ingest.rematch import place_waiting
from curator.project.snapshot import Snapshot
from curator.storage import candidates, files, paragraphs
from curator.storage.database import Row


def story_rows(story: Story, ids: Mapping[int, int]) -> dict[tuple[str, Row], Row | None]:
    """By table and key. `ids` gives each paragraph's by its number."""
    rows: dict[tuple[str, Row], Row | None] = {
        ("paragraphs", (ids[each.number],)): (each.number, each.chapter, each.text, json.dumps(each.italics))
        for each in story.paragraphs
    }
    return rows | {("chapters", (each.number,)): (each.title,) for each in story.chapters}


def title_page_of(story: Story) -> dict[str, str]:
    return {"title": story.title, "author": story.author, "language": story.language}


@command("Reload the story")
def reload_story(draft: Draft, path: Path | None = None, confirmed: bool = False) -> list[str]:
    """Read the story again, from its old file or a new one. Returns notices."""
    book, path = draft.book, path or draft.book.story_file
    story = read_story(path)
    ids = _carried_on(book, story)
    staying = set(ids.values())
    gone = [each for each in book.paragraphs if each.id not in staying]
    back = [id_ for id_ in staying if not book.by_id[id_].number]
    with_images = candidates.counts(draft.db)
    is_return = sum(id_ in with_images for id_ in back) > sum(each.id in with_images for each in gone)
    drops_most = 2 * len(gone) > len(book.paragraphs) and not is_return
    if drops_most and not confirmed:
        raise Unconfirmed(
            f"{path.name} lacks {len(gone):,} of this book's {counted(len(book.paragraphs), 'paragraph')}, "
            "so it may be another story. Load it anyway?"
        )
    new = [each.number for each in story.paragraphs if each.number not in ids]
    ids |= {number: id_ for id_, number in enumerate(new, max(book.by_id) + 1)}
    for each in gone:
        draft.put("paragraphs", (each.id,), (0, each.chapter, each.text, json.dumps(each.italics)))
    emptied: dict[tuple[str, Row], Row | None] = {
        ("chapters", (each.number,)): None for each in book.chapters
    }
    for (table, key), values in (emptied | story_rows(story, ids)).items():
        draft.put(table, key, values)
    draft.configure(story=title_page_of(story), story_file=files.location_of(draft.db, path))
    draft.book = book.advanced()
    counts = f"{len(new)} new, {len(gone)} gone" + (f", {len(back)} back" if back else "")
    summary = f"The story has {counted(len(story.paragraphs), 'paragraph')}: {counts}."
    # Images that wait in the tray must not be used up on what may be the wrong story.
    return [summary, *(() if drops_most else place_waiting(draft))]


def _carried_on(book: Snapshot, story: Story) -> dict[int, int]:
    """By new number, the id of each paragraph that the book has or once had."""
    texts = {each.crc: each.text for each in story.paragraphs}
    editions = paragraphs.read_editions(book.db)
    # The likeliest goes first: after the wrong story, that is the edition before it.
    ranked = sorted(editions, key=lambda edition: -sum(crc in texts for _, crc in edition))
    ids: dict[int, int] = {}
    for edition in ranked:
        taken = set(ids.values())
        waiting = {each.crc for each in story.paragraphs if each.number not in ids}
        has_more = any(crc in waiting and id_ not in taken for id_, crc in edition)
        if waiting and (has_more or edition is ranked[0] or edition is editions[0]):
            known = [(id_, texts.get(crc, book.by_id[id_].text)) for id_, crc in edition if id_]
            places = realign([text for _, text in known], [each.text for each in story.paragraphs])
            for (id_, _), index in zip(known, places, strict=True):
                if index is not None and id_ not in taken:
                    ids.setdefault(index + 1, id_)
    return ids
