"""How the book and each of its pictures are set for print."""

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.book.printing import Placement
from curator.project.draft import Draft, command
from curator.storage import work

_LONGEST_CAPTION = 300


def _change(draft: Draft, image: Candidate, **changes: str | None) -> None:
    key = image.paragraph, image.image
    placement, caption = work.read(draft.db, "plates", key) or (None, "")
    values = tuple(({"placement": placement, "caption": caption} | changes).values())
    draft.put("plates", key, values if any(values) else None)


@command("Placement")
def set_placement(draft: Draft, image: Candidate, placement: Placement | None) -> None:
    """None leaves it to the book."""
    _change(draft, image, placement=placement and str(placement))


@command("Caption")
def set_caption(draft: Draft, image: Candidate, text: str) -> None:
    if len(caption := " ".join(text.split())) > _LONGEST_CAPTION:
        raise CuratorError(
            f"A caption can have {_LONGEST_CAPTION} characters, and this has {len(caption):,}."
        )
    _change(draft, image, caption=caption)


def carry_plate(draft: Draft, image: Candidate, paragraph: int) -> None:
    """For a picture that is moving to another paragraph."""
    if values := work.read(draft.db, "plates", (image.paragraph, image.image)):
        draft.put("plates", (paragraph, image.image), values)


@command("Change print settings", undoable=False)
def set_printing(draft: Draft, **changes: object) -> None:
    """Set fields of PrintSettings."""
    draft.configure(printing=draft.book.settings.printing.changed(**changes))
