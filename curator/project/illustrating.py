"""The book's pictures: the owner's winners, and stand-ins for a draft."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Status
from curator.project.learning import Learning
from curator.project.reports import counted
from curator.project.sheets import Sheets
from curator.project.state import OpenBook
from curator.project.voting import Voting
from curator.storage import candidates


@dataclass(frozen=True)
class Plate:
    paragraph: BookParagraph
    candidate: Candidate
    stand_in: bool = False

    @property
    def default_alt(self) -> str:
        return "Illustration: " + textwrap.shorten(self.paragraph.text, 140, placeholder="…")


@dataclass(frozen=True)
class Illustrating:
    book: OpenBook
    voting: Voting
    learning: Learning
    sheets: Sheets

    def winners(self) -> list[Plate]:
        """In story order. Picks whose paragraph has left the story come first, with the number 0."""
        picked = self.voting.illustrations()
        found = candidates.read_chosen(self.book.db, picked)
        plates = [Plate(self.book.by_id[candidate.paragraph], candidate) for candidate in found]
        return sorted(plates, key=lambda plate: plate.paragraph.number)

    def unpicked(self) -> list[BookParagraph]:
        """Paragraphs that have candidates and want a picture, but have no pick."""
        counts, picked = candidates.counts(self.book.db), self.voting.illustrations()
        return [
            each
            for each in self.book.paragraphs
            if each.id in counts and each.id not in picked and each.status is not Status.NO_PICTURE
        ]

    def plates(self, *, draft: bool) -> list[Plate]:
        plates = [plate for plate in self.winners() if plate.paragraph.number]
        if draft:
            taste, used = self.learning.current(), {plate.candidate.image for plate in plates}
            for paragraph in self.unpicked():
                sheet = self.sheets.sheet(paragraph.id, taste)
                rejects = self.voting.rejects(paragraph.id, self.voting.owner)
                ranked = (sheet.candidates[row] for row in sheet.best_first())
                usable = [each for each in ranked if each.present and each.image not in rejects]
                if usable:
                    best = next((each for each in usable if each.image not in used), usable[0])
                    used.add(best.image)
                    plates.append(Plate(paragraph, best, stand_in=True))
        return sorted(plates, key=lambda plate: plate.paragraph.number)

    def unpicked_notice(self) -> str:
        numbers = [paragraph.number for paragraph in self.unpicked()]
        verb = "has" if len(numbers) == 1 else "have"
        notice = f"{counted(len(numbers), 'paragraph')} {verb} candidates but no pick: {ranges(numbers)}."
        return notice if numbers else ""


def ranges(numbers: Iterable[int]) -> str:
    """Sorted numbers, with each run of more than five as its ends: "1, 2, 7–40"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 5 else ", ".join(map(str, run)) for run in runs)
