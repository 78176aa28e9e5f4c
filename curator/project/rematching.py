"""Placing a folder's images again, once its rule, its manifest or the story has changed."""

from collections import defaultdict
from dataclasses import dataclass, field

from curator.images.embedded import read_embedded
from curator.project.earlier_work import take_back
from curator.project.placing import Placer, placer_of
from curator.project.reports import counted
from curator.project.state import Level, OpenBook, Topic
from curator.storage import candidates, files, settings
from curator.storage.files import Folder, KnownFile


@dataclass
class Rematch:
    """Works inside the caller's transaction."""

    book: OpenBook
    placed: int = 0
    unassigned: int = 0
    kept: int = 0
    by_hand: int = 0
    _leaving: list[tuple[int, int]] = field(default_factory=list)  # a paragraph and an image

    def apply(self, folder: Folder, before: Placer, after: Placer) -> None:
        db, copies = self.book.db, defaultdict(list)
        for file in files.read_files(db, folder.id).values():
            if file.image:
                copies[file.image].append(file)
        held = candidates.read_by_image(db)
        for image, its_files in copies.items():
            if image not in held:
                self._place(folder, image, its_files, after, set())
            elif (old := self._by_name(its_files, before)) != self._by_name(its_files, after):
                active = {paragraph for paragraph, is_active in held[image].items() if is_active}
                if old <= active and (old or not all(file.note for file in its_files)):
                    self._place(folder, image, its_files, after, old or active)  # or its prompt placed it
                else:
                    self.by_hand += 1
        take_back(self.book, {paragraph for paragraph, _ in self._leaving})
        self.kept += len({pair[1] for pair in self._leaving if not candidates.retract(db, *pair)})
        self._leaving.clear()
        settings.write(db, "import_unfinished", True)  # the next scan adopts past winners where they now are

    def _by_name(self, its_files: list[KnownFile], placer: Placer) -> set[int]:
        numbers = (number for file in its_files for number in placer.place(file.name).paragraphs)
        return {self.book.numbered(number).id for number in numbers}

    def _place(
        self, folder: Folder, image: int, its_files: list[KnownFile], placer: Placer, old: set[int]
    ) -> None:
        db, new = self.book.db, set()
        for file in its_files:
            place = placer.place(file.name)
            if not place.paragraphs:
                place = placer.place(file.name, read_embedded(folder.path / file.name).prompt)
            if (note := "" if place.paragraphs else place.how) != file.note:
                files.set_note(db, file.id, note)
            for number in place.paragraphs:
                new.add(paragraph := self.book.numbered(number).id)
                candidates.add(db, paragraph, image, file.id)
        self._leaving += [(paragraph, image) for paragraph in old - new]
        self.placed += bool(new) and new != old
        self.unassigned += bool(old) and not new

    def notices(self) -> list[str]:
        said = {
            "Placed {} anew.": self.placed,
            "Found no paragraph any more for {}.": self.unassigned,
            "Also kept {} in the old paragraph, for the votes or marks there.": self.kept,
            "Left {} alone, as moved by hand or by an edit of the story.": self.by_hand,
        }
        return [sentence.format(counted(count, "image")) for sentence, count in said.items() if count]


def place_waiting(book: OpenBook) -> list[str]:
    """Try again the images that have never had a paragraph."""
    rematch = Rematch(book)
    if candidates.count_unassigned(book.db):
        with book.writing(Level.REVISION):
            for folder in files.read_folders(book.db):
                placer = placer_of(book, folder, list(files.read_files(book.db, folder.id)))
                rematch.apply(folder, placer, placer)
        book.changed(Topic.IMAGES)
    return rematch.notices()
