"""Placing a folder's images again, once its rule, its manifest or the story has changed."""

from collections import defaultdict
from dataclasses import dataclass

from curator.book.wording import counted
from curator.images.embedded import read_embedded
from curator.project.draft import Draft
from curator.project.ingest.earlier_picks import take_back
from curator.project.ingest.match import BookPlacer, Placer
from curator.storage import candidates, files
from curator.storage.files import Folder, KnownFile


@dataclass
class Rematch:
    draft: Draft
    placed: int = 0
    unassigned: int = 0
    kept: int = 0
    by_hand: int = 0

    def apply(self, folder: Folder, before: Placer, after: Placer, *, by_series: bool = False) -> None:
        """`by_series` lets a number keep the paragraph that it stood for before the story was edited."""
        book, copies = self.draft.book, defaultdict(list)
        for file in files.read_files(book.db, folder.id).values():
            if file.image:
                copies[file.image].append(file)
        held, leaving = candidates.read_by_image(book.db), []
        placer = BookPlacer(book, after, files.read_numbered(book.db, folder.id) if by_series else ())
        for image, its_files in copies.items():
            if image not in held:
                self._place(folder, image, its_files, placer, set())
            elif (old := self._by_name(its_files, before)) != self._by_name(its_files, after):
                active = {paragraph for paragraph, is_active in held[image].items() if is_active}
                if old <= active and (old or not all(file.note for file in its_files)):
                    # With no paragraph by its old name, it was its prompt that placed it.
                    leaving += self._place(folder, image, its_files, placer, old or active)
                else:
                    self.by_hand += 1
        take_back(self.draft, {paragraph for paragraph, _ in leaving})
        self.kept += len({pair[1] for pair in leaving if not candidates.unmatch(book.db, *pair)})

    def _by_name(self, its_files: list[KnownFile], placer: Placer) -> set[int]:
        numbers = (number for file in its_files for number in placer.place(file.name).paragraphs)
        return {self.draft.book.numbered(number).id for number in numbers}

    def _place(
        self, folder: Folder, image: int, its_files: list[KnownFile], placer: BookPlacer, old: set[int]
    ) -> list[tuple[int, int]]:
        """Returns the paragraphs that it should leave, each with the image."""
        db, new = self.draft.db, set[int]()
        for file in its_files:
            place = placer.place(file.name)
            if not place.paragraphs:
                place = placer.place(file.name, read_embedded(folder.path / file.name).prompt)
            files.set_match(db, file.id, place.numbered, place.note)
            new.update(place.paragraphs)
            for paragraph in place.paragraphs:
                candidates.match(db, paragraph, image, file.id)
        self.placed += bool(new) and new != old
        self.unassigned += bool(old) and not new
        return [(paragraph, image) for paragraph in old - new]

    def notices(self) -> list[str]:
        said = {
            "Placed {} anew.": self.placed,
            "Found no paragraph any more for {}.": self.unassigned,
            "Also kept {} in the old paragraph, for the votes or marks there.": self.kept,
            "Left {} alone, as moved by hand or by an edit of the story.": self.by_hand,
        }
        return [sentence.format(counted(count, "image")) for sentence, count in said.items() if count]


def place_waiting(draft: Draft) -> list[str]:
    """Try again the images that have never had a paragraph."""
    book, rematch = draft.book, Rematch(draft)
    for folder in book.folders if candidates.count_unassigned(book.db) else ():
        placer = Placer.of(book, folder, list(files.read_files(book.db, folder.id)))
        rematch.apply(folder, placer, placer, by_series=True)
    return rematch.notices()
