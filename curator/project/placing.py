"""Which paragraphs a file belongs to: by the manifest, then its folder and name, then its prompt."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from curator.book.progress import Progress, no_progress
from curator.book.story import Story
from curator.formats.names import MatchRule, NameMatcher
from curator.formats.prompt_match import PromptMatcher
from curator.formats.tables import read_manifest
from curator.images.embedded import read_embedded
from curator.project.filenames import NameIndex
from curator.project.reports import counted, tallied
from curator.project.state import OpenBook
from curator.storage import files
from curator.storage.files import Folder, Listing

PROMPTS_IN_PREVIEW = 1500


class Place(NamedTuple):
    paragraphs: tuple[int, ...]  # numbers
    how: str  # what decided it or, with no paragraphs, why nothing did
    wins: tuple[int, ...] = ()  # the paragraphs for which it was already chosen
    past_winner: bool = False  # named as a winner or a winner's crop, and so perhaps a copy of a candidate


def read_listings(manifest: Path | None, story: Story, rule: MatchRule) -> list[Listing]:
    rows = read_manifest(manifest, story, offset=rule.offset) if manifest else []
    return [Listing(row.filename, row.paragraph, row.picked) for row in rows]


class Placer:
    def __init__(
        self, story: Story, rule: MatchRule, names: Sequence[str], listings: Sequence[Listing]
    ) -> None:
        self._story = story
        self._names = NameMatcher(story, rule, names)
        self._listed: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        self.unmatched: list[tuple[str, str]] = []  # manifest rows, each with what is wrong
        index = NameIndex(names)
        for filename, paragraph, picked in listings:
            found = index.find(filename)
            if len(found) > 1:
                found = [name for name in found if self._names.place(name).paragraph == paragraph] or found
            if len(found) == 1:
                listed = self._listed[found[0]]
                listed[paragraph] = picked or listed.get(paragraph, False)
            else:
                self.unmatched.append((filename, "several files have this name" if found else "no such file"))

    @cached_property
    def _prompts(self) -> PromptMatcher:
        return PromptMatcher(self._story)

    def place(self, name: str, prompt: str = "") -> Place:
        by_name = self._names.place(name)
        if listed := self._listed.get(name):
            wins = (
                p
                for p, picked in listed.items()
                if picked or (by_name.past_winner and p == by_name.paragraph)
            )
            return Place(tuple(listed), "manifest", tuple(wins), by_name.past_winner)
        found = self._prompts.place(prompt) if by_name.paragraph is None and prompt else by_name
        if found.paragraph is None:
            return Place((), found.reason)
        won = (found.paragraph,) * found.past_winner
        return Place((found.paragraph,), found.source, won, found.past_winner or found.winners_crop)


def stored_listings(book: OpenBook, folder: Folder) -> list[Listing]:
    """The folder's manifest, by the paragraphs' present numbers."""
    numbers = {paragraph.id: paragraph.number for paragraph in book.paragraphs}
    rows = files.read_manifest(book.db, folder.id)
    return [row._replace(paragraph=numbers[row.paragraph]) for row in rows if row.paragraph in numbers]


def placer_of(book: OpenBook, folder: Folder, names: Sequence[str]) -> Placer:
    return Placer(book.story, MatchRule(**folder.rule), names, stored_listings(book, folder))


@dataclass
class Preview:
    """How a folder would be matched, before anything is stored."""

    names: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # by paragraph
    placed: Counter[str] = field(default_factory=Counter)
    unplaced: Counter[str] = field(default_factory=Counter)
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    unread: int = 0  # files whose prompts are left for the import to read

    def sentences(self) -> list[str]:
        said = []
        if self.placed:
            matched = (
                f"{counted(self.placed.total(), 'image')} matched to {counted(len(self.names), 'paragraph')}"
            )
            said.append(f"{matched} ({tallied(self.placed, 'by ')}).")
        if self.unplaced:
            reasons = "; ".join(f"{count:,}: {reason}" for reason, count in self.unplaced.most_common())
            said.append(f"{self.unplaced.total():,} will wait in the Unassigned tray ({reasons}).")
        if self.unread:
            said.append(f"The prompts of {self.unread:,} more will be read on import.")
        if self.unmatched:
            name, reason = self.unmatched[0]
            said.append(
                f"{counted(len(self.unmatched), 'manifest row')} found no image, such as {name}: {reason}."
            )
        return said or ["The folder has no images yet; they will appear as they are saved there."]


def preview(
    story: Story,
    folder: Path,
    names: Sequence[str],
    rule: MatchRule,
    manifest: Path | None,
    progress: Progress = no_progress,
) -> Preview:
    placer = Placer(story, rule, names, read_listings(manifest, story, rule))
    result, prompts_read = Preview(unmatched=placer.unmatched), 0
    for done, name in enumerate(names):
        place = placer.place(name)
        if not place.paragraphs:
            if prompts_read == PROMPTS_IN_PREVIEW:
                result.unread += 1
                continue
            prompts_read += 1
            progress("Reading prompts", done, len(names))
            place = placer.place(name, read_embedded(folder / name).prompt)
        (result.placed if place.paragraphs else result.unplaced)[place.how] += 1
        for paragraph in place.paragraphs:
            result.names[paragraph].append(name)
    return result
