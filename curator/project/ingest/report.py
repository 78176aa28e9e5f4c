"""What an import did, in sentences."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from curator.book.story import Role, Story
from curator.book.wording import counted, listed, opening, tallied
from curator.formats.story import numbering_gaps
from curator.project.ingest.retouches import Retouches


def story_summary(story: Story) -> str:
    chapters = sum(chapter.number > 0 for chapter in story.chapters)
    return f"{counted(len(story.paragraphs), 'paragraph')} in {counted(chapters, 'chapter')}"


def block_rows(story: Story) -> list[dict[str, Any]]:
    numbers = count(1)
    return [
        {
            "block": position,
            "role": block.role.value,
            "paragraph": next(numbers) if block.role is Role.PARAGRAPH else None,
            "reason": block.reason,
            "text": block.text,
        }
        for position, block in enumerate(story.blocks(), 1)
    ]


def left_out_summary(story: Story) -> str:
    texts = [block.text for _, block in story.others if block.role is Role.LEFT_OUT]
    words = counted(sum(len(text.split()) for text in texts), "word")
    return f"Left out {counted(len(texts), 'block')} of text ({words})" if texts else ""


def story_notices(story: Story) -> list[str]:
    """All that the user should check about how a story was read."""
    texts: dict[str, list[str]] = {}
    for _, block in story.others:
        if block.role in (Role.TITLE, Role.LEFT_OUT):
            texts.setdefault(block.reason, []).append(block.text)
    lines = [f"Took for the title page: {_quoted(found)}."] if (found := texts.pop("", None)) else []
    if texts:
        lines.append(f"{left_out_summary(story)}:")
        lines += [f"  {reason} ({len(found):,}): {_quoted(found)}" for reason, found in texts.items()]
    return lines + numbering_gaps(story)


def _quoted(texts: list[str]) -> str:
    return ", ".join(f"“{opening(text, 50)}”" for text in texts[:3]) + (", …" if len(texts) > 3 else "")


def new_owner_notice(owner: str) -> str:
    return f"The first vote makes “{owner}” the book's owner."


@dataclass
class ScanReport:
    placed: Counter[str] = field(default_factory=Counter)  # by what decided it
    unplaced: Counter[str] = field(default_factory=Counter)  # by reason
    skipped: Counter[str] = field(default_factory=Counter)
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    unmatched: list[tuple[str, str]] = field(default_factory=list)  # manifest rows
    offline: list[Path] = field(default_factory=list)
    moved: int = 0
    repeated: int = 0
    missing: int = 0
    vanished: int = 0  # listed, but gone before they could be read
    unsettled: int = 0  # written so recently that they may not be complete
    notices: list[str] = field(default_factory=list)
    retouches: Retouches = field(default_factory=Retouches)
    failure: str = ""  # why a background scan stopped

    def add(self, batch: "ScanReport") -> None:
        self.placed += batch.placed
        self.unplaced += batch.unplaced
        self.moved += batch.moved
        self.repeated += batch.repeated

    def lines(self) -> list[str]:
        lines = []
        if self.placed:
            lines.append(f"Matched {counted(self.placed.total(), 'image')}: {tallied(self.placed, 'by ')}.")
        if self.unplaced:
            lines.append(f"Left {counted(self.unplaced.total(), 'image')} unassigned:")
            lines += [f"  {count:,}: {reason}" for reason, count in self.unplaced.most_common()]
        if self.moved:
            lines.append(f"Followed {counted(self.moved, 'renamed or moved file')}.")
        if self.repeated:
            lines.append(
                f"Counted once: {counted(self.repeated, 'exact copy', 'exact copies')} of a candidate."
            )
        if self.unreadable:
            lines.append(f"Could not read {counted(len(self.unreadable), 'file')}:")
            lines += listed(self.unreadable, len(self.unreadable))
        if self.vanished:
            lines.append(f"Not imported: {counted(self.vanished, 'file')} went away during the import.")
        if self.unmatched:
            lines.append(f"Found no image for {counted(len(self.unmatched), 'manifest row')}:")
            lines += listed(self.unmatched)
        if self.skipped:
            lines.append(f"Skipped: {tallied(self.skipped)}.")
        lines += [f"The image folder {path} is missing." for path in self.offline]
        if self.missing:
            lines.append(f"Missing on disk: {counted(self.missing, 'file')}. Picks and scores are kept.")
        return lines + self.retouches.lines() + self.notices
