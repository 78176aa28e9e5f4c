"""Changing the story: by a reload, or by giving its blocks other roles.

No paragraph is ever deleted, so whatever it had returns with it.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from curator.book.errors import CuratorError, Unconfirmed
from curator.book.story import Role, Story
from curator.book.wording import counted
from curator.formats.realign import merged_into, realign
from curator.formats.story import read_story
from curator.project.draft import Draft, command
from curator.project.ingest.rematch import place_waiting
from curator.project.ingest.report import story_notices, story_summary
from curator.project.snapshot import Snapshot
from curator.storage import candidates, files, paragraphs
from curator.storage.database import Row

Chosen = Mapping[int, tuple[str, Role]]  # by position, a block's text and the role that the user gave it


def story_rows(story: Story, ids: Mapping[int, int], chosen: Chosen) -> dict[tuple[str, Row], Row | None]:
    """By table and key. `ids` gives each paragraph's by its number."""
    return {
        **{("paragraphs", (ids[each.number],)): paragraphs.values_of(each) for each in story.paragraphs},
        **{("chapters", (each.number,)): (each.title,) for each in story.chapters},
        **{("blocks", (id_,)): paragraphs.block_values(*each) for id_, each in enumerate(story.others, 1)},
        **{("chosen_roles", (position,)): (text, role.value) for position, (text, role) in chosen.items()},
    }


def recast(story: Story, roles: Mapping[int, Role]) -> tuple[Story, Chosen]:
    """The story with these roles, and the record of them."""
    blocks = story.blocks() if roles else []
    if unknown := [position for position in roles if not 0 <= position < len(blocks)]:
        raise CuratorError(f"There is no block {unknown[0] + 1}: the story has {len(blocks):,}.")
    if not (story := story.with_roles(roles)).paragraphs:
        raise CuratorError("A story needs at least one paragraph.")
    return story, {position: (blocks[position].text, role) for position, role in roles.items()}


def title_page_of(story: Story) -> dict[str, str]:
    return {"title": story.title, "author": story.author, "language": story.language}


@command("Reload the story")
def reload_story(draft: Draft, path: Path | None = None, confirmed: bool = False) -> list[str]:
    """Read the story again, from its old file or a new one. Returns notices."""
    book, path = draft.book, path or draft.book.story_file
    story = read_story(path)
    chosen = _choices_followed(book, story)
    story, _ = recast(story, {position: role for position, (_, role) in chosen.items() if position >= 0})
    with_images = candidates.counts(draft.db)
    ids = _carried_on(book, story)
    merged = _merged(book, story, ids)
    # Where lines became one paragraph, it goes to a line that has pictures if the longest has none.
    lines = sorted(
        merged.keys() & with_images, key=lambda id_: (id_ in book.picks, len(book.by_id[id_].text), -id_)
    )
    ids |= {merged[id_]: id_ for id_ in lines if ids.get(merged[id_]) not in with_images}
    staying = set(ids.values())
    gone = [each for each in book.paragraphs if each.id not in staying]
    back = [id_ for id_ in staying if not book.by_id[id_].number]
    is_return = sum(id_ in with_images for id_ in back) > sum(each.id in with_images for each in gone)
    in_verse = {id_ for id_, number in merged.items() if "\n" in story.paragraphs[number - 1].text}
    lacking = sum(each.id not in in_verse for each in gone)
    drops_most = 2 * lacking > len(book.paragraphs) and not is_return
    if drops_most and not confirmed:
        raise Unconfirmed(
            f"{path.name} lacks {lacking:,} of this book's {counted(len(book.paragraphs), 'paragraph')}, "
            "so it may be another story. Load it anyway?"
        )
    new = len(story.paragraphs) - len(ids)
    draft.configure(story=title_page_of(story), story_file=files.location_of(draft.db, path))
    _put_story(draft, story, ids, chosen)
    counts = f"{new} new, {len(gone)} gone" + (f", {len(back)} back" if back else "")
    notices = [
        f"The story has {counted(len(story.paragraphs), 'paragraph')}: {counts}.",
        *story_notices(story),
    ]
    if waiting := sum(position < 0 for position in chosen):
        notices.append(f"The story now lacks {counted(waiting, 'block')} whose role you chose.")
    # Images that wait in the tray must not be used up on what may be the wrong story.
    return [*notices, *(() if drops_most else place_waiting(draft))]


@command("Change the story's structure")
def set_block_roles(draft: Draft, roles: Mapping[int, Role], seen: Story | None = None) -> list[str]:
    """`roles` are by position in the story's blocks, and `seen` is the story that the user was shown."""
    book, before = draft.book, draft.book.story.blocks()
    if seen is not None and [each.text for each in seen.blocks()] != [each.text for each in before]:
        raise CuratorError("The story has just been reloaded. Look again, and repeat that.")
    story, chosen = recast(book.story, roles)
    # A block that was a paragraph once has its old id, and so its pictures, again.
    former: dict[str, list[int]] = {}
    for each in sorted(book.by_id.values(), key=lambda each: -each.id):
        if not each.number:
            former.setdefault(each.text, []).append(each.id)
    present, ids, number = iter(book.paragraphs), {}, 0
    for position, block in enumerate(before):
        id_ = next(present).id if block.role is Role.PARAGRAPH else None
        if roles.get(position, block.role) is Role.PARAGRAPH:
            number += 1
            if id_ or former.get(block.text):
                ids[number] = id_ or former[block.text].pop()
    _put_story(draft, story, ids, {**paragraphs.read_chosen_roles(draft.db), **chosen})
    return [f"The story has {story_summary(story)}.", *place_waiting(draft)]


def _put_story(draft: Draft, story: Story, ids: Mapping[int, int], chosen: Chosen) -> None:
    """`ids` has those of the paragraphs that the book knows, by their new numbers."""
    book, staying = draft.book, set(ids.values())
    new = [each.number for each in story.paragraphs if each.number not in ids]
    ids = {**ids, **{number: id_ for id_, number in enumerate(new, max(book.by_id) + 1)}}
    for each in book.paragraphs:
        if each.id not in staying:
            draft.put("paragraphs", (each.id,), paragraphs.values_of(replace(each, number=0)))
    old = story_rows(replace(book.story, paragraphs=()), {}, paragraphs.read_chosen_roles(draft.db))
    for (table, key), values in (dict.fromkeys(old) | story_rows(story, ids, chosen)).items():
        draft.put(table, key, values)
    draft.book = book.advanced()


def _choices_followed(book: Snapshot, story: Story) -> Chosen:
    """The user's roles at their positions in the new story. One whose text is gone waits for its return."""
    if not (chosen := paragraphs.read_chosen_roles(book.db)):
        return {}
    texts = [each.text for each in story.blocks()]
    places = realign([each.text for each in book.story.blocks()], texts)
    counts, last = Counter(texts), {text: position for position, text in enumerate(texts)}
    followed: dict[int, tuple[str, Role]] = {}
    for position, (text, role) in sorted(chosen.items(), reverse=True):
        place = places[position] if position >= 0 else last[text] if counts[text] == 1 else None
        if place is None:
            followed[-len(followed) - 1] = text, role
        else:
            followed.setdefault(place, (texts[place], role))
    return followed


def _merged(book: Snapshot, story: Story, ids: Mapping[int, int]) -> dict[int, int]:
    """By id, the new number of each paragraph whose text is now inside another."""
    places = {id_: number - 1 for number, id_ in ids.items()}
    old, new = ([each.text for each in some] for some in (book.paragraphs, story.paragraphs))
    merged = merged_into(old, new, [places.get(each.id) for each in book.paragraphs])
    return {book.paragraphs[index].id: place + 1 for index, place in merged.items()}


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
