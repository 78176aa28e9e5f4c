"""The book's pictures as the writers take them."""

from collections.abc import Sequence

from curator.book.alt_text import AltText
from curator.book.candidate import Candidate
from curator.formats.export import Illustration
from curator.project.snapshot import Snapshot, derived
from curator.project.views.alt_text import alt_texts
from curator.project.views.illustrations import Chosen
from curator.storage import plates
from curator.storage.commits import Topic
from curator.storage.plates import PlateChoice


@derived(lambda book: book.stamp(Topic.IMAGES))
def _choices(book: Snapshot) -> dict[tuple[int, int], PlateChoice]:
    return plates.read(book.db)


def plate_choice(book: Snapshot, image: Candidate) -> PlateChoice:
    return _choices(book).get((image.paragraph, image.image), PlateChoice())


def pictures_of(book: Snapshot, chosen: Sequence[Chosen]) -> list[Illustration]:
    def picture(each: Chosen, alt: AltText) -> Illustration:
        image, choice = each.candidate, plate_choice(book, each.candidate)
        return Illustration(
            each.paragraph.number,
            image.path,
            alt.text,
            image.crop,
            each.stand_in,
            caption=choice.caption,
            placement=choice.placement,
            alt_source=alt.source,
            size=(image.width, image.height),
        )

    return list(map(picture, chosen, alt_texts(book, chosen)))
