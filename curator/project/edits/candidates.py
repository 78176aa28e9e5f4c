"""What the owner says of images and paragraphs that is not a vote."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from curator.book.candidate import Candidate, Crop
from curator.book.errors import CuratorError
from curator.book.story import Status
from curator.project.draft import Draft, command
from curator.storage import candidates, versions, work

_UNMARKED = {"placed": None, "shortlisted": 0, "alt": "", "crop": "null"}


def mark(draft: Draft, paragraph: int, image: int, **changes: object) -> None:
    row = work.read(draft.db, "marks", (paragraph, image)) or _UNMARKED.values()
    marks = dict(zip(_UNMARKED, row, strict=True)) | changes
    draft.put("marks", (paragraph, image), None if marks == _UNMARKED else tuple(marks.values()))


def mark_paragraph(draft: Draft, paragraph: int, **changes: Status | bool) -> None:
    marked = replace(draft.book.by_id[paragraph], **changes)  # type: ignore[arg-type]
    values = (str(marked.status), marked.trains) if marked.status or not marked.trains else None
    draft.put("paragraph_marks", (paragraph,), values)


def admit(draft: Draft, paragraph: int, images: Iterable[int], *, as_they_are: bool = False) -> int:
    """Make candidates of those that are not, and count them. Each brings the version that it has in use."""
    strangers = [image for image in images if paragraph not in candidates.paragraphs_of(draft.db, image)]
    for image in strangers:
        mark(draft, paragraph, image, placed=True)
        draft.put("versions_in_use", (paragraph, image), None)  # from before it was moved away
        if not as_they_are and (version := versions.read_used_everywhere(draft.db, image).get(image)):
            bring_version(draft, paragraph, image, version)
    return len(strangers)


def bring_version(draft: Draft, paragraph: int, image: int, version: int) -> None:
    draft.put("versions_in_use", (paragraph, image), (version, "null", "null"))
    admit(draft, paragraph, [version], as_they_are=True)


@command("Shortlist")
def shortlist(draft: Draft, images: Sequence[Candidate], listed: bool) -> None:
    for each in images:
        mark(draft, each.paragraph, each.image, shortlisted=listed)
        admit(draft, each.paragraph, [each.image] if listed else ())


@command("Crop")
def set_crop(draft: Draft, image: Candidate, crop: Crop | None) -> None:
    """A crop whose left is greater than its right also mirrors the picture."""
    if crop and not (all(0 <= edge <= 1 for edge in crop) and crop[0] != crop[2] and crop[1] < crop[3]):
        raise CuratorError(f"A crop is left, top, right and bottom between 0 and 1, not {crop}.")
    mark(draft, image.paragraph, image.image, crop=json.dumps(crop))


@command("Alt text")
def set_alt_text(draft: Draft, image: Candidate, text: str) -> None:
    mark(draft, image.paragraph, image.image, alt=text.strip())


@command("Leave out of training")
def set_trains(draft: Draft, paragraph: int, trains: bool) -> None:
    if trains:
        draft.label = "Include in training"
    mark_paragraph(draft, paragraph, trains=trains)
