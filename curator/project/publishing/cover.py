"""The picture that the user chose for the cover, and the cover as it will be."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.formats.export import CoverPicture
from curator.formats.writers.cover import Size, draw_cover, size_notice
from curator.formats.writers.pages import compose
from curator.images.facts import holds
from curator.project.library.catalogue import catalogue_of
from curator.project.snapshot import Snapshot
from curator.project.views.illustrations import winners_of
from curator.storage import files

if TYPE_CHECKING:
    from PIL.Image import Image


class LostCover(CuratorError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The cover’s picture {cause}. Put it back, or choose another cover or none.")


class CoverProof(NamedTuple):
    picture: "Image"
    source: Candidate | None  # as the crop dialog needs it, even if it is a file outside the book
    notice: str


def cover_picture(book: Snapshot) -> CoverPicture | None:
    about = book.settings.publication
    if about.cover_file:
        path, alt = files.locate(book.db, files.Location(*about.cover_file)), ""
        if not path.is_file():
            raise LostCover(f"is missing from {path}")
    elif about.cover_image:
        path, alt = _image_for_cover(book, about.cover_image)
    else:
        return None
    return CoverPicture(0, path, alt, about.cover_crop, title=about.cover_title)


def _image_for_cover(book: Snapshot, content_id: str) -> tuple[Path, str]:
    """A winner gives its retouched version, and its alt text."""
    image = files.images_by_content(book.db, [content_id]).get(content_id, 0)
    winner = next((each.candidate for each in winners_of(book) if each.candidate.image == image), None)
    source = (winner.content_id, winner.path) if winner else book.source_of(image)
    if not source or not holds(source[1], source[0]):
        raise LostCover("is missing or has been overwritten")
    return source[1], winner.alt if winner else ""


def cover_choices(book: Snapshot) -> list[Candidate]:
    """Every image once: the winners in the story's order, and then the rest by name."""
    catalogue = catalogue_of(book)
    choices = {each.candidate.image: each.candidate for each in winners_of(book) if each.candidate.present}
    for row in catalogue.by_name:
        choices.setdefault(catalogue.candidates[row].image, catalogue.candidates[row])
    return list(choices.values())


def cover_proof(book: Snapshot, size: Size, longest_side: int) -> CoverProof:
    """A cover of `size`, drawn small."""
    picture = cover_picture(book)
    width, height = (side * longest_side // max(size) for side in size)
    pages = compose(book.story, book.settings.publication, [], chapters=())
    drawn = draw_cover(pages, picture, (width, height))
    if picture is None:
        return CoverProof(drawn, None, "")
    source = _as_candidate(picture.path, picture.path.stat().st_mtime_ns)._replace(crop=picture.crop)
    return CoverProof(drawn, source, size_notice(replace(picture, size=(source.width, source.height)), size))


@lru_cache(maxsize=1)  # the cover is drawn again as its title is typed
def _as_candidate(path: Path, modified: int) -> Candidate:
    width, height = CoverPicture(0, path).cropped_size()
    return Candidate(0, 0, f"{path} {modified}", path.name, path.parent, path.name, True, width, height, b"")
