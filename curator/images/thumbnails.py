"""Small copies of images, kept on disk."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PIL import Image

from curator.book.locations import cache_folder
from curator.images import facts
from curator.images.decode import load_image, read_bytes
from curator.images.disk_cache import DiskCache

SIDES = (128, 256, 320, 512, 768, 1024, 1536)
CACHE_BYTES = 2_000_000_000
_QUALITY = 88


def thumbnail_side(pixels_needed: float) -> int:
    """The smallest cached size that is sharp at this many device pixels, or else the largest."""
    return next((side for side in SIDES if side >= pixels_needed), SIDES[-1])


class ThumbnailStore:
    """Safe to call from several threads, which decode in parallel."""

    def __init__(self) -> None:
        self._cache = DiskCache(cache_folder() / "thumbnails", CACHE_BYTES)

    def cached(self, content_id: str, sides: Iterable[int] = SIDES) -> Image.Image | None:
        """At the first of these sizes that is at hand."""
        for side in sides:
            if cached := self._cache.get(f"{content_id}-{side}"):
                with suppress(OSError):
                    thumbnail = Image.open(io.BytesIO(cached), formats=("JPEG",))
                    thumbnail.load()
                    return thumbnail
        return None

    def get(self, content_id: str, path: Path, side: int) -> Image.Image:
        """An RGB picture at most `side` long; raises `UnreadableImage` if it has to read `path` and can't."""
        if thumbnail := self.cached(content_id, [side]):
            return thumbnail
        data = read_bytes(path)
        image = load_image(data, side)
        # A file overwritten since the last scan must not stand for the old picture from now on.
        if facts.content_id(data) == content_id:
            encoded = io.BytesIO()
            image.save(encoded, "JPEG", quality=_QUALITY)
            self._cache.put(f"{content_id}-{side}", encoded.getvalue())
        return image
