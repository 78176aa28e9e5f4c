"""Finding an image's paragraph from the names of its folders and its file."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from curator.book.story import Story
from curator.formats.name_layout import Form, layout_of, shape_of
from curator.formats.name_pattern import NamePattern
from curator.formats.numbering import Numbering

NO_NUMBER = "no paragraph number in the name"
GENERATED = "the number looks like a counter, seed or date"
SEVERAL = "several numbers could be the paragraph"
NO_MATCH = "the name does not fit the pattern"
TOO_SLOW = "the pattern takes too long"
OUT_OF_RANGE = "the story has no such paragraph"
NO_CHAPTER = "the name does not say which chapter"
UNDECIDED = "the number could count through the story or within its chapter"

_REASONS = {Form.NONE: NO_NUMBER, Form.GENERATED: GENERATED, Form.SEVERAL: SEVERAL}
_NUMBERED_THROUGH = (Form.WINNER, Form.STAND_IN, Form.CROPPED)
_LONGEST_SPAN = 50
_DATED_FOLDERS = re.compile(r"(?<![^/])(?:19|20)\d\d[/_-](?:0[1-9]|1[0-2])(?:/[0-3]\d)?(?![^/])")


@dataclass(frozen=True)
class MatchRule:
    pattern: str = ""  # "scene_{paragraph}_*", or a regular expression with groups of those names
    offset: int = 0  # added to every number that is read
    numbering: Literal["auto", "story", "chapter"] = "auto"


@dataclass(frozen=True, slots=True)
class Placement:
    paragraph: int | None
    source: str = ""  # "folder", "name", "pattern" or "prompt"; empty when unplaced
    past_winner: bool = False
    reason: str = ""  # why it is unplaced
    winners_crop: bool = False
    written: tuple[str, int | None, int] | None = field(
        default=None, compare=False
    )  # source, chapter, number


class _Reading(NamedTuple):
    """What a name says, before the story and the other names are consulted."""

    source: str
    form: Form
    chapter: int | None = None
    number: int | None = None
    span_start: int | None = None
    family: str = ""

    @property
    def written(self) -> tuple[str, int | None, int] | None:
        return None if self.number is None else (self.source, self.chapter, self.number)


class NameMatcher:
    """Places the images of one folder. `names` are all its relative paths, with forward slashes."""

    def __init__(self, story: Story, rule: MatchRule, names: Iterable[str]) -> None:
        self._story = Numbering(story)
        self._rule = rule
        self._pattern = NamePattern(rule.pattern) if rule.pattern.strip() else None
        self._layout = cache(layout_of)
        self._reading = cache(_Reading)
        self._folder = cache(self._read_folder)
        self._placement = cache(self._resolve)
        self._readings = {name: self._read(name) for name in names}
        self._tally = Counter(self._readings.values())
        self._doubted = self._doubted_families()
        # "story" or "chapter", as chosen or found; "auto" where the names fit both equally.
        self.numbering = self._likelier_numbering() if rule.numbering == "auto" else rule.numbering

    def check_pattern(self) -> None:
        """Call before storing a rule."""
        if self._pattern:
            self._pattern.check_speed()

    def place(self, name: str) -> Placement:
        return self._placement(*(self._readings.get(name) or self._read(name)))

    def series_of(self, name: str) -> Hashable | None:
        """The same for all names that give one number in one place: the files of 3/, or p3_a and p3_b."""
        if (written := self.place(name).written) is None:
            return None
        folder = name.rpartition("/")[0]
        while written[0] == "folder" and self._folder(parent := folder.rpartition("/")[0]).written == written:
            folder = parent
        return folder, written

    def _read_part(self, part: str, source: str, chapter: int | None) -> _Reading:
        form, at_chapter, at_number, at_start, family = self._layout(shape_of(part), source == "folder")
        return self._reading(
            source,
            form,
            int(part[at_chapter]) if at_chapter else chapter,
            int(part[at_number]) if at_number else None,
            int(part[at_start]) if at_start else None,
            family,
        )

    def _read_folder(self, folder: str) -> _Reading:
        chapter = None
        numbered = []
        for part in _DATED_FOLDERS.sub("", folder).split("/"):
            reading = self._read_part(part, "folder", chapter)
            chapter = reading.chapter
            # A word before a bare number makes it something else: "set 001".
            if reading.number is not None and not (
                reading.form is Form.BARE and reading.family.strip("~ _-.")
            ):
                numbered.append(reading)
        labelled = [reading for reading in numbered if reading.form is not Form.BARE]
        if labelled or len(numbered) == 1:
            return (labelled or numbered)[-1]
        if len(numbered) == 2 and self._rule.numbering == "chapter":
            return numbered[1]._replace(chapter=numbered[0].number)
        return _Reading("folder", Form.SEVERAL if numbered else Form.NONE, chapter)

    def _read(self, name: str) -> tuple[_Reading, _Reading]:
        """The reading that takes precedence, and that of the file's own name."""
        folder, _, base = name.rpartition("/")
        first = self._folder(folder)
        own = self._read_part(base.rpartition(".")[0] or base, "name", first.chapter)
        if self._pattern and (found := self._pattern.numbers_in(name)) is not None:
            first = _Reading(
                "pattern", Form.LABELLED, found.get("chapter", own.chapter), found.get("paragraph")
            )
        return first, own

    def _doubted_families(self) -> dict[tuple[str, Form, str], str]:
        """Families of names whose numbers, seen together, are not paragraphs, each with the reason."""
        members: dict[tuple[str, Form, str], list[_Reading]] = defaultdict(list)
        for (first, own), count in self._tally.items():
            reading = own if first.number is None else first
            # Folders are one to a paragraph by nature, so they are never taken for a counter.
            if reading.form is Form.SPAN or (reading is own and own.form is Form.BARE):
                members[reading.source, reading.form, reading.family] += [reading] * count
        doubted = {}
        for key, readings in members.items():
            if key[1] is Form.SPAN:
                # 3-4 is no span where 3-1 and 3-2 stand beside it.
                backwards = sum((reading.number or 0) < (reading.span_start or 0) for reading in readings)
                if backwards > max(1, len(readings) / 10):
                    doubted[key] = SEVERAL
            elif _is_counter(readings):
                doubted[key] = GENERATED
        return doubted

    def _likelier_numbering(self) -> str:
        pairs = {
            (reading.chapter, reading.number + self._rule.offset)
            for first, own in self._tally
            for reading in [own if first.number is None else first]
            if reading.chapter is not None and reading.number is not None
            if reading.form not in _NUMBERED_THROUGH
        }
        through = sum(self._story.chapter_of(number) == chapter for chapter, number in pairs)
        within = sum(self._story.in_chapter(*pair) is not None for pair in pairs)
        if through == within and any(chapter > 1 for chapter, _ in pairs):
            return "auto"
        return "chapter" if pairs and within >= through else "story"

    def _resolve(self, first: _Reading, own: _Reading) -> Placement:
        is_winner, is_crop = own.form is Form.WINNER, own.form is Form.CROPPED
        reason = SEVERAL if first.form is Form.SEVERAL else ""
        for reading in (first, own):
            if reading is own and self._pattern and not is_winner:
                reason = reason or (TOO_SLOW if self._pattern.gave_up else NO_MATCH)
            elif reading.number is not None:
                found = self._paragraph(reading, reading.number + self._rule.offset)
                if isinstance(found, int):
                    return Placement(found, reading.source, is_winner, "", is_crop, reading.written)
                reason = reason or found
            # Only a name that is plainly a paragraph's can overrule a folder that is in doubt.
            if reason and (own.form is Form.BARE or reason == UNDECIDED):
                break
        return Placement(
            None, "", is_winner, reason or _REASONS[own.form], is_crop, first.written or own.written
        )

    def _paragraph(self, reading: _Reading, number: int) -> int | str:
        """The story-wide number, or the reason why there is none."""
        is_sound_span = _is_span(reading)
        if reading.family == "p" and reading.span_start is not None:
            if not is_sound_span or (reading.source, reading.form, "p") in self._doubted:
                number = reading.span_start + self._rule.offset  # p14-02 is a take of 14
        elif doubt := self._doubted.get((reading.source, reading.form, reading.family)):
            return doubt
        elif reading.form is Form.SPAN and not is_sound_span:
            return SEVERAL
        through = number if 1 <= number <= self._story.count else None
        if reading.form in _NUMBERED_THROUGH or self._rule.numbering == "story":
            return through or OUT_OF_RANGE
        if reading.chapter is None:
            return NO_CHAPTER if self._rule.numbering == "chapter" else through or OUT_OF_RANGE
        within = self._story.in_chapter(reading.chapter, number)
        if self._story.chapter_of(number) != reading.chapter:
            through = None
        if self.numbering == "auto" and within != through:
            return UNDECIDED
        return (through if self.numbering == "story" else within) or OUT_OF_RANGE


def _is_span(reading: _Reading) -> bool:
    if reading.number is None or reading.span_start is None:
        return False
    return 0 <= reading.number - reading.span_start <= _LONGEST_SPAN


def _is_counter(readings: list[_Reading]) -> bool:
    """A counter gives each file its own number and skips few, where a paragraph has several candidates."""
    family = readings[0].family
    numbers = {reading.number or 0 for reading in readings}
    follows_a_word = "~" not in family and any(map(str.isalpha, family))
    return (
        len(numbers) == len(readings) >= (2 if follows_a_word else 12)
        and max(numbers) - min(numbers) < 1.25 * len(numbers)
        and readings[0].chapter is None
    )
