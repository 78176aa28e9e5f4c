"""A picture chosen for a paragraph."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from curator.book.alt_text import AltSource
from curator.book.candidate import Crop, crop_box, is_mirrored
from curator.book.errors import CuratorError
from curator.book.printing import Placement

if TYPE_CHECKING:
    from PIL.Image import Image


def shrunk(image: "Image", scale: float) -> "Image":
    """Never enlarged, and never to less than a pixel, as Pillow's `thumbnail` does to a thin strip."""
    from PIL.Image import Resampling

    width, height = (max(1, round(side * min(scale, 1))) for side in image.size)
    return image.resize((width, height), Resampling.LANCZOS, reducing_gap=2)


@dataclass(frozen=True)
class Illustration:
    paragraph: int  # its number in the story
    path: Path
    alt: str = ""
    crop: Crop | None = None
    stand_in: bool = False  # top-ranked, where nothing has been picked
    caption: str = ""
    placement: Placement | None = None  # in print; None leaves it to the book
    alt_source: AltSource = AltSource.USER
    size: tuple[int, int] | None = None  # of the upright file, where that is known

    def load(self, longest_side: int | None) -> "Image":
        """The picture upright, cropped and mirrored, shrunk to fit `longest_side`."""
        from PIL import ImageOps

        from curator.images.decode import UnreadableImage, load_image

        try:
            image = load_image(self.path, None if self.crop else longest_side)
        except UnreadableImage as reason:
            raise self.unusable(str(reason)) from reason
        if self.crop:
            image = image.crop(self._box(image.size))
            if longest_side:
                image = shrunk(image, longest_side / max(image.size))
        return ImageOps.mirror(image) if is_mirrored(self.crop) else image

    def cropped_size(self) -> tuple[int, int]:
        if self.size is None:
            return self.load(None).size
        left, top, right, bottom = self._box(self.size)
        return right - left, bottom - top

    def _box(self, size: tuple[int, int]) -> tuple[int, int, int, int]:
        left, top, right, bottom = (
            round(min(max(edge, 0), 1) * side)
            for edge, side in zip(crop_box(self.crop), size * 2, strict=True)
        )
        left, top = min(left, size[0] - 1), min(top, size[1] - 1)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def unusable(self, reason: str) -> CuratorError:
        return CuratorError(
            f"Cannot export {self.path}, the picture for paragraph {self.paragraph}: {reason}."
        )
