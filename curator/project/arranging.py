"""What the user says of images and paragraphs that is not a vote. All of it can be undone."""

import json
from collections.abc import Sequence

from curator.book.candidate import Candidate, Crop
from curator.book.errors import CuratorError
from curator.project.history import Edit, History, SetCandidate, SetParagraph
from curator.project.voting import Voting


class Arranging:
    def __init__(self, history: History, voting: Voting) -> None:
        self._history = history
        self._voting = voting

    def copy(self, images: Sequence[Candidate], paragraph: int) -> None:
        self._history.do("Copy", [SetCandidate(paragraph, each.image, "active", True) for each in images])

    def move(self, images: Sequence[Candidate], paragraph: int | None) -> None:
        """Move images to another paragraph, or with None out to the Unassigned tray."""
        edits: list[Edit] = []
        for each in images:
            if each.paragraph == paragraph:
                continue
            if each.image in self._voting.winners(each.paragraph, self._voting.owner):
                raise CuratorError(
                    f"{each.filename} is its paragraph's pick. Copy it, or clear the pick first."
                )
            if each.paragraph:
                edits.append(SetCandidate(each.paragraph, each.image, "active", False))
            if paragraph:
                edits.append(SetCandidate(paragraph, each.image, "active", True))
        self._history.do("Move", edits)

    def shortlist(self, images: Sequence[Candidate], listed: bool) -> None:
        edits = [SetCandidate(each.paragraph, each.image, "shortlisted", listed) for each in images]
        self._history.do("Shortlist", edits)

    def set_crop(self, image: Candidate, crop: Crop | None) -> None:
        if crop and not (0 <= crop[0] < crop[2] <= 1 and 0 <= crop[1] < crop[3] <= 1):
            raise CuratorError(f"A crop is left, top, right and bottom between 0 and 1, not {crop}.")
        self._history.do("Crop", [SetCandidate(image.paragraph, image.image, "crop", json.dumps(crop))])

    def set_alt_text(self, image: Candidate, text: str) -> None:
        self._history.do("Alt text", [SetCandidate(image.paragraph, image.image, "alt", text.strip())])

    def set_trains(self, paragraph: int, trains: bool) -> None:
        label = "Include in training" if trains else "Leave out of training"
        self._history.do(label, [SetParagraph(paragraph, "trains", trains)])
