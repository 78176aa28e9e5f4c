"""Which paragraphs a file belongs to: by the manifest, its destination, its folder and name, its prompt."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from curator.book.progress import Progress, no_progress
from curator.book.story import Story
from curator.book.wording import counted, tallied
from curator.formats.names import MatchRule, NameMatcher
from curator.formats.prompt_match import PromptMatcher
from curator.formats.tables import read_manifest
from curator.images.embedded import read_embedded
from curator.project.ingest.destinations import Destination, generated_among, sent_among
from curator.project.ingest.filenames import NameIndex
from curator.project.snapshot import Snapshot
from curator.storage import files, paragraphs
from curator.storage.files import Folder, ManifestEntry

PROMPTS_IN_PREVIEW = 1500
AS_BEFORE_THE_EDIT = "their number before the story was edited"


class Place(NamedTuple):
    paragraphs: tuple[int, ...]  # numbers from a Placer, ids from a BookPlacer
    how: str  # what decided it or, with no paragraphs, why nothing did
    wins: tuple[int, ...] = ()  # the paragraphs for which it was already chosen
    past_winner: bool = False  # named as a winner or a winner's crop, and so perhaps a copy of a candidate
    written: Hashable | None = None  # the number in its path, if that is what decides

    @property
    def numbered(self) -> int | None:
        return self.paragraphs[0] if self.written and self.paragraphs else None

    @property
    def note(self) -> str:
        return "" if self.paragraphs else self.how


def read_entries(manifest: Path | None, story: Story, rule: MatchRule) -> list[ManifestEntry]:
    rows = read_manifest(manifest, story, offset=rule.offset) if manifest else []
    return [ManifestEntry(row.filename, row.paragraph, row.picked) for row in rows]


def stored_entries(book: Snapshot, folder: Folder) -> list[ManifestEntry]:
    """The folder's manifest, by the paragraphs' present numbers."""
    numbers = {paragraph.id: paragraph.number for paragraph in book.paragraphs}
    rows = files.read_manifest(book.db, folder.id)
    return [row._replace(paragraph=numbers[row.paragraph]) for row in rows if row.paragraph in numbers]


class Placer:
    def __init__(
        self,
        story: Story,
        rule: MatchRule,
        folder: Path,
        names: Sequence[str],
        entries: Sequence[ManifestEntry],
        destinations: Mapping[str, Destination] | None = None,
    ) -> None:
        """`destinations` are for the files whose names say nothing."""
        self._story, self._destinations = story, destinations or {}
        self.names = NameMatcher(story, rule, [name for name in names if name not in self._destinations])
        self._listed: defaultdict[str, dict[int, bool]] = defaultdict(dict)
        self.unmatched: list[tuple[str, str]] = []  # manifest rows, each with what is wrong
        index = NameIndex(((folder, name) for name in names if entries), folder)
        for filename, paragraph, picked in entries:
            found = [name for _, name in index.find(filename)]
            if len(found) > 1:
                found = [name for name in found if self.names.place(name).paragraph == paragraph] or found
            if len(found) == 1:
                listed = self._listed[found[0]]
                listed[paragraph] = picked or listed.get(paragraph, False)
            else:
                self.unmatched.append((filename, "several files have this name" if found else "no such file"))

    @classmethod
    def of(cls, book: Snapshot, folder: Folder, names: Sequence[str]) -> "Placer":
        rule, entries = MatchRule(**folder.rule), stored_entries(book, folder)
        destinations = sent_among(book, folder, names) | generated_among(book, names)
        return cls(book.story, rule, folder.path, names, entries, destinations)

    @cached_property
    def _prompts(self) -> PromptMatcher:
        return PromptMatcher(self._story)

    def place(self, name: str, prompt: str = "") -> Place:
        by_name = self.names.place(name)
        if listed := self._listed.get(name):
            named_winner = by_name.paragraph if by_name.past_winner else None
            wins = tuple(
                paragraph for paragraph, picked in listed.items() if picked or paragraph == named_winner
            )
            return Place(tuple(listed), "manifest", wins, by_name.past_winner)
        if destination := self._destinations.get(name):
            number, how = destination
            return Place((number,), how) if number else Place((), "its paragraph has left the story")
        found = self._prompts.place(prompt) if by_name.paragraph is None and prompt else by_name
        if found.paragraph is None:
            return Place((), found.reason, written=by_name.written)
        wins = (found.paragraph,) if found.past_winner else ()
        is_copy = found.past_winner or found.winners_crop
        return Place((found.paragraph,), found.source, wins, is_copy, found.written)


class BookPlacer:
    """Gives paragraph ids. A number stands for the paragraph that it did for the files already there."""

    def __init__(self, book: Snapshot, placer: Placer, numbered: Iterable[tuple[str, int, int, int]]) -> None:
        self._ids, self._placer = [0, *(each.id for each in book.paragraphs)], placer
        self._series: defaultdict[Hashable, Counter[int]] = defaultdict(Counter)
        for name, paragraph, *_ in numbered if paragraphs.was_edited(book.db) else ():
            if placer.place(name).written:
                self._series[placer.names.series_of(name)][paragraph] += 1

    def place(self, name: str, prompt: str = "") -> Place:
        place = self._placer.place(name)
        series = (
            self._series.get(self._placer.names.series_of(name)) if self._series and place.written else None
        )
        if prompt and not (series or place.paragraphs):
            place = self._placer.place(name, prompt)
        ids, wins = (tuple(self._ids[number] for number in each) for each in (place.paragraphs, place.wins))
        if series and ids != (kept := (series.most_common(1)[0][0],)):
            return place._replace(paragraphs=kept, how=AS_BEFORE_THE_EDIT, wins=kept if wins else ())
        return place._replace(paragraphs=ids, wins=wins)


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
            reasons = "; ".join(
                f"{count:,}: {reason}" if len(self.unplaced) > 1 else reason
                for reason, count in self.unplaced.most_common()
            )
            waiting = counted(self.unplaced.total(), "image")
            said.append(f"{waiting} will wait in the Unassigned tray ({reasons}).")
            said.append("There, Curator suggests a paragraph for each by what it shows.")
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
    placer = Placer(story, rule, folder, names, read_entries(manifest, story, rule))
    placer.names.check_pattern()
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
