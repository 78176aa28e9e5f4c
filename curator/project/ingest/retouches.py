"""What a scan has found to have happened to winners, in sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curator.book.candidate import Candidate
from curator.project.edits.versions import Swapped

HOW_TO_UNDO = "To go back to an original: curator retouch BOOK --paragraph N --original"
HOW_TO_USE = "To use a file in the winner's place: curator retouch BOOK --paragraph N --use FILENAME"


@dataclass(frozen=True)
class Retouches:
    numbers: Mapping[int, int] = field(default_factory=dict)  # of the paragraphs, by id
    kept: Sequence[Swapped] = ()  # overwritten by their versions
    stacked: Sequence[Candidate] = ()  # versions under other names
    overwritten: Sequence[Candidate] = ()  # by other pictures

    def _said(self, about: Candidate, sentence: str) -> str:
        number = self.numbers.get(about.paragraph)
        return f"{f'Paragraph {number}' if number else 'An unplaced pick'}: {about.name} {sentence}".strip()

    def kept_sentences(self) -> list[str]:
        return [
            self._said(after, f"{'was retouched' if after.version else 'is the original again'}, "
                       f"and stays the winner. {caveat}")
            for _, after, _, caveat in self.kept
        ]  # fmt: skip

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
