"""What a scan has found to have happened to winners, in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curator.book.candidate import Candidate
from curator.project.edits.versions import Swapped
from curator.project.snapshot import Snapshot
from curator.storage import candidates, files

HOW_TO_UNDO = "To go back to an original: curator retouch BOOK --paragraph N --original"
HOW_TO_USE = "To use a file in the winner's place: curator retouch BOOK --paragraph N --use FILENAME"


@dataclass(frozen=True)
class Retouches:
    numbers: Mapping[int, int] = field(default_factory=dict)  # of the paragraphs, by id
    kept: Sequence[Swapped] = ()  # overwritten by their versions
    stacked: Sequence[Candidate] = ()  # versions under other names
    overwritten: Sequence[Candidate] = ()  # by other pictures

    def followed_by(self, later: "Retouches") -> "Retouches":
        """Of a winner that was saved again, only the last save is told."""
        kept = {each.after.key: each for each in (*self.kept, *later.kept)}
        overwritten = {each.key: each for each in (*self.overwritten, *later.overwritten)}
        stacked = {each.key: each for each in (*self.stacked, *later.stacked)}
        numbers = {**self.numbers, **later.numbers}
        return Retouches(numbers, [*kept.values()], [*stacked.values()], [*overwritten.values()])

    def still_true(self, book: Snapshot) -> "Retouches":
        """Without what has been undone or dealt with."""
        winners = candidates.read_chosen(book.db, book.folder_paths, book.picks)
        shown = {(each.paragraph, each.shown) for each in winners}
        lost = {(each.paragraph, each.shown) for each in winners if not each.present}
        sources = {(each.paragraph, each.source) for each in winners}
        return Retouches(
            {paragraph: book.by_id[paragraph].number for paragraph in book.picks},
            [each for each in self.kept if (each.after.paragraph, each.after.shown) in shown],
            [
                each
                for each in self.stacked
                if (each.paragraph, each.source) in sources
                and each.key not in shown
                and files.is_present(book.db, each.image)
            ],
            [each for each in self.overwritten if (each.paragraph, each.shown) in lost],
        )

    def _said(self, about: Candidate, sentence: str) -> str:
        number = self.numbers.get(about.paragraph)
        return f"{f'Paragraph {number}' if number else 'An unplaced pick'}: {about.name} {sentence}".strip()

    def kept_sentences(self) -> list[str]:
        def sentence(kept: Swapped) -> str:
            change = "was retouched" if kept.after.version else "is the original again"
            return self._said(kept.after, f"{change}, and stays the winner. {kept.caveat}")

        return [sentence(each) for each in self.kept]

    def stacked_sentences(self) -> list[str]:
        return [
            self._said(each, "is a version of the winner, and is stacked with it.") for each in self.stacked
        ]

    def overwritten_sentences(self) -> list[str]:
        return [
            self._said(each, "holds another picture now, which does not inherit the pick.")
            for each in self.overwritten
        ]

    def lines(self) -> list[str]:
        kept, unused = self.kept_sentences(), self.stacked_sentences() + self.overwritten_sentences()
        return [*kept, *([HOW_TO_UNDO] if kept else []), *unused, *([HOW_TO_USE] if unused else [])]
