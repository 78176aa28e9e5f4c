"""Using another file in a candidate's place. Its votes and marks stay with the original."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from curator.book.candidate import WHOLE, Candidate, Crop, crop_box
from curator.project.draft import Draft, command
from curator.project.edits.candidates import admit, mark
from curator.storage import candidates, files, work
from curator.storage.database import Row

_SLACK = 0.01  # of the picture: a frame is not known more exactly
_SMALLEST_CROP = 0.02


class Swap(NamedTuple):
    candidate: Candidate  # as it was when the two were compared
    content_id: str  # of the file to use, which may be the original's
    frame: Crop | None  # of that file within the candidate's; None if it is another picture


class Swapped(NamedTuple):
    before: Candidate
    after: Candidate
    row_before: Row | None  # of versions_in_use
    caveat: str  # what the user should check


def carried_crop(crop: Crop | None, frame: Crop | None) -> tuple[Crop | None, str]:
    """The crop that frames the same thing in a version, and a sentence if there is no such crop."""
    if crop_box(crop) == WHOLE or frame == WHOLE or crop is None:
        return crop, ""
    if frame is None:
        return None, "Its crop was removed, as this picture could not be lined up with the last."
    edges = [(edge - frame[i % 2]) / (frame[2 + i % 2] - frame[i % 2]) for i, edge in enumerate(crop)]
    left, top, right, bottom = (round(min(max(edge, 0.0), 1.0), 4) for edge in edges)
    if min(abs(right - left), bottom - top) < _SMALLEST_CROP:
        return None, "Its crop was removed, as this version lacks that part."
    is_cut = not all(-_SLACK <= edge <= 1 + _SLACK for edge in edges)
    return (left, top, right, bottom), "This version cuts into its crop: check that." if is_cut else ""


def link(draft: Draft, version: int, earlier: Candidate) -> None:
    """Note that an image was made from the one that a candidate shows. It then shares that one's scores."""
    if version not in (earlier.image, earlier.source) and not files.originals(draft.db, [version]):
        files.set_original(draft.db, version, earlier.source)


def _reread(draft: Draft, candidate: Candidate) -> Candidate | None:
    found = candidates.read_chosen(
        draft.db, draft.book.folder_paths, {candidate.paragraph: [candidate.image]}
    )
    return next(iter(found), None)


@command("Use a version")
def use_versions(draft: Draft, swaps: Sequence[Swap], label: str = "") -> list[Swapped]:
    """One whose candidate shows another file by now is left out, and so is a file that is a pick itself."""
    draft.label, done = label or draft.label, []
    ids = files.images_by_content(draft.db, (each.content_id for each in swaps))
    for seen, content_id, frame in swaps:
        now, version = _reread(draft, seen), ids.get(content_id)
        if not (now and version and now.content_id == seen.content_id != content_id):
            continue
        if version == now.image or version not in draft.book.picks.get(now.paragraph, ()):
            done.append(_swap(draft, now, version, frame))
    return done


def _swap(draft: Draft, before: Candidate, version: int, frame: Crop | None) -> Swapped:
    key = before.key
    row, (crop, caveat) = work.read(draft.db, "versions_in_use", key), carried_crop(before.crop, frame)
    _, original_crop, last_carried = row or (0, json.dumps(before.crop), json.dumps(before.crop))
    is_as_carried = last_carried == json.dumps(before.crop)
    if version == before.image:
        draft.put("versions_in_use", key, None)
        if is_as_carried or frame is None:
            crop = json.loads(original_crop)
            caveat = "" if is_as_carried else "It has its earlier crop again."
    else:
        draft.put("versions_in_use", key, (version, original_crop, json.dumps(crop) if is_as_carried else ""))
        admit(draft, before.paragraph, [version], as_they_are=True)
        if frame:
            link(draft, version, before)
        elif before.alt:
            caveat = f"{caveat} Check that its alt text still fits.".strip()
    if before.version and not (before.present or before.replaced):  # or it would stay on as a missing file
        mark(draft, before.paragraph, before.version, placed=False)
    mark(draft, *key, crop=json.dumps(crop))
    after = _reread(draft, before)
    assert after
    return Swapped(before, after, row, caveat)


@command("Take back a version")
def take_back_versions(draft: Draft, swaps: Sequence[Swapped]) -> int:
    """Undo these, whatever else has been done since. Returns how many were still in use."""
    still = [each for each in swaps if (now := _reread(draft, each.after)) and now.shown == each.after.shown]
    for before, _, row, _ in still:
        draft.put("versions_in_use", before.key, row)
        mark(draft, before.paragraph, before.image, crop=json.dumps(before.crop))
    return len(still)
