"""Reloading an edited story, and the picks that lose their paragraph by it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from curator.book.story import BookParagraph
from curator.formats.realign import realign
from curator.formats.story import read_story
from curator.project.history import Edit, History, SetBallot, SetCandidate
from curator.project.rematching import place_waiting
from curator.project.reports import counted
from curator.project.state import Level, OpenBook, Topic
from curator.project.voting import Voting
from curator.storage import candidates, files, paragraphs, settings


@dataclass(frozen=True)
class StoryEditing:
    book: OpenBook
    history: History
    voting: Voting

    @property
    def source(self) -> Path:
        return files.beside_book(self.book.db, self.book.settings["story_file"])

    def reload(self, path: Path | None = None) -> list[str]:
        """Read the story again, from its old file or a new one. Returns notices."""
        book, path = self.book, path or self.source
        story = read_story(path)
        with self.history.acting():
            old = list(book.paragraphs)
            places = realign([each.text for each in old], [each.text for each in story.paragraphs])
            ids = {index + 1: each.id for each, index in zip(old, places, strict=True) if index is not None}
            # A paragraph that an earlier edit took out gets its picks back when it returns.
            taken_out = {each.text: each.id for each in book.by_id.values() if not each.number}
            for each in story.paragraphs:
                if each.number not in ids and each.text in taken_out:
                    ids[each.number] = taken_out.pop(each.text)
            with book.writing(Level.LAYOUT):
                paragraphs.write_story(book.db, story, ids)
                settings.write(book.db, "story_file", files.relative_to_book(book.db, path))
            self.history.clear()
            book.changed(Topic.EVERYTHING)
        added, removed = len(story.paragraphs) - len(ids), places.count(None)
        notices = [
            f"The story has {counted(len(story.paragraphs), 'paragraph')}: {added} new, {removed} gone."
        ]
        return notices + place_waiting(book) + self.unplaced_notices()

    def unplaced(self) -> list[BookParagraph]:
        """Paragraphs that left the story with a pick."""
        found = (self.book.by_id[paragraph] for paragraph in self.voting.illustrations())
        return [paragraph for paragraph in found if not paragraph.number]

    def unplaced_notices(self) -> list[str]:
        lines = []
        for paragraph in self.unplaced():
            winners = self.voting.winners(paragraph.id, self.voting.owner)
            names = ", ".join(
                c.filename for c in candidates.read(self.book.db, paragraph.id) if c.image in winners
            )
            lines.append(f"  {names}: “{paragraph.text[:70]}…”")
        heading = f"Kept {counted(len(lines), 'pick')} whose paragraph has left the story:"
        return [heading, *lines] if lines else []

    def attach(self, unplaced: int, paragraph: int) -> None:
        """Give a lost paragraph's candidates and votes to one that is in the story."""
        with self.history.acting():
            edits: list[Edit] = []
            for each in candidates.read(self.book.db, unplaced):
                edits.append(SetCandidate(paragraph, each.image, "active", True))
                edits += self._details(paragraph, each.image, each.alt, each.crop)
            for ballot in self.book.ballots_for(unplaced):
                edits += [SetBallot.without(ballot), SetBallot.to(replace(ballot, paragraph=paragraph))]
            self.history.do("Place pick", edits)

    @staticmethod
    def _details(paragraph: int, image: int, alt: str, crop: tuple[float, ...] | None) -> list[Edit]:
        details: dict[candidates.Field, str] = {"alt": alt, "crop": json.dumps(crop) if crop else ""}
        return [SetCandidate(paragraph, image, field, value) for field, value in details.items() if value]
