"""An image as one paragraph's candidate."""

from pathlib import Path
from typing import NamedTuple

# Left, top, right, bottom, as fractions of the upright image. Left is greater than right if it is mirrored.
Crop = tuple[float, float, float, float]
WHOLE: Crop = (0.0, 0.0, 1.0, 1.0)


def crop_box(crop: Crop | None) -> Crop:
    """The part of the image that is kept, with left before right."""
    left, top, right, bottom = crop or WHOLE
    return min(left, right), top, max(left, right), bottom


def is_mirrored(crop: Crop | None) -> bool:
    return crop is not None and crop[0] > crop[2]


class Candidate(NamedTuple):
    """While a version is in use, the file and its facts are the version's, and `image` stays the original."""

    image: int
    paragraph: int  # the paragraph's id; 0 in the Unassigned tray
    content_id: str
    filename: str  # unique within the paragraph
    folder: Path
    name: str  # the file's path under the folder
    present: bool  # false while the file is missing
    width: int
    height: int
    signature: bytes  # for finding near-duplicates
    shortlisted: bool = False
    alt: str = ""
    crop: Crop | None = None
    note: str = ""  # why it is unassigned, or why the model set it aside
    active: bool = True  # false once it is moved away or overwritten; old ballots still name it
    replaced: bool = False  # its file holds another picture now
    version: int = 0  # the image that is used in its place
    version_of: int = 0  # the image that its file is a retouched or re-saved copy of

    @property
    def key(self) -> tuple[int, int]:
        return self.paragraph, self.image

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def shown(self) -> int:
        """The image that its file holds."""
        return self.version or self.image

    @property
    def source(self) -> int:
        """The same for a picture and all of its versions."""
        return self.version_of or self.shown

    def passing_for(self, filename: str, longest_side: int) -> "Candidate":
        """With its original's name and size, for a guest, to whom a version would point out the pick."""
        scale = longest_side / max(self.width, self.height)
        width, height = (max(1, round(side * scale)) for side in (self.width, self.height))
        return self._replace(filename=filename, width=width, height=height)

    @property
    def content_name(self) -> str:
        """A name that no other picture can take over."""
        return f"{self.name}#{self.content_id[:8]}"
