"""Which paragraph and which image a table's row means, also after the story was edited."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path

from curator.book.candidate import Candidate
from curator.book.errors import CuratorError, Unconfirmed
from curator.project.ingest.filenames import NameIndex
from curator.project.library.catalogue import catalogue_of
from curator.project.snapshot import Snapshot
from curator.storage import candidates, paragraphs

_NAMES_TRIED = 12  # for each number, to tell which paragraph it stands for
EARLIER_NUMBERS = (
    "The table's numbers are from before the story was edited. Its rows followed their paragraphs."
)


class UnknownImage(CuratorError):
    pass


class _Names:
    """All that one paragraph's images answer to."""

    def __init__(self, book: Snapshot, paragraph: int) -> None:
        folders = book.folder_paths
        found = candidates.as_found(book.db, folders, paragraph)
        self.by_image = {each.image: each for each in found}
        self.used_for = {each.version: each for each in found if each.version}
        self._unique = {name: each for each in found for name in (each.filename, each.content_name)}
        self._files: defaultdict[tuple[Path, str], list[Candidate]] = defaultdict(list)
        self.namesakes: defaultdict[str, list[Candidate]] = defaultdict(list)
        for each in found:
            self._files[each.folder, each.name].append(each)
            self.namesakes[each.name].append(each)
        for folder, name, image in candidates.read_copies(book.db, paragraph):
            self._files[folders[folder], name].append(self.by_image[image])
        in_use = set(self._files)
        for folder, name, image in candidates.read_former_names(book.db, paragraph):
            if (file := (folders.get(folder, book.db.home), name)) not in in_use:
                self._files[file].append(self.by_image[image])
        self._index = NameIndex(self._files, book.db.home, folders.values())

    def find(self, written: str) -> list[Candidate]:
        if written in self._unique:
            return [self._unique[written]]
        found = list(
            {each.image: each for file in self._index.find(written) for each in self._files[file]}.values()
        )
        return [each for each in found if not each.replaced] or found


def _named_once(book: Snapshot) -> list[Candidate]:
    found = catalogue_of(book).candidates
    holders = Counter(each.name for each in found)
    return [each for each in found if holders[each.name] == 1]


class TableReader:
    def __init__(self, book: Snapshot) -> None:
        self._book = book
        self._names = cache(lambda paragraph: _Names(book, paragraph))
        self._editions = cache(lambda: paragraphs.read_editions(book.db))
        self._everywhere = cache(lambda: {each.name: each.image for each in _named_once(book)})
        self.notices: list[str] = []

    @property
    def longest_story(self) -> int:
        return max(map(len, self._editions()))

    def paragraph_texts(self) -> set[tuple[int, int]]:
        """Each paragraph's id with the CRC of each text that it has had."""
        return {pair for edition in self._editions() for pair in edition}

    def numbering(
        self, path: Path, rows: Iterable[tuple[int, str]], known: Collection[tuple[int, int]], confirmed: bool
    ) -> Mapping[int, int]:
        """The paragraph id for each number of the (number, filename) rows, or 0.

        It is from the edition of the story that fits best. `known` are (number, id) that the table proves.
        """
        written: defaultdict[int, set[str]] = defaultdict(set)
        for number, name in rows:
            if len(written[number]) < _NAMES_TRIED:
                written[number].add(name)
        fitting = cache(
            lambda number, id_: sum(bool(self._names(id_).find(name)) for name in written[number])
        )
        editions = [defaultdict(int, enumerate((id_ for id_, _ in each), 1)) for each in self._editions()]
        readings = [{number: edition[number] for number in written} for edition in editions]
        if all(reading == readings[0] for reading in readings):
            return readings[0]
        fits = [
            (
                sum(edition[number] == id_ for number, id_ in known),
                sum(map(fitting, written, reading.values())),
            )
            for edition, reading in zip(editions, readings, strict=True)
        ]
        best, *rivals = (reading for reading, fit in zip(readings, fits, strict=True) if fit == max(fits))
        for number in (
            n for rival in rivals for n in written if rival[n] != best[n] and fitting(n, rival[n])
        ):
            cause = (
                f"The story has been edited, and the file names in {path.name} do not tell whether its "
                f"paragraph {number} is counted as before or after."
            )
            if best is not readings[0]:
                raise CuratorError(f"{cause} Give each file's whole path, and the present numbers.")
            if not confirmed:
                raise Unconfirmed(f"{cause} Whole paths may tell. Are its numbers the present ones?")
        if best is not readings[0]:
            self.notices.append(EARLIER_NUMBERS)
        return best

    def image(
        self,
        paragraph: int,
        number: int,
        filename: str,
        others: Collection[str] = (),
        *,
        as_found: bool = False,
    ) -> int:
        """`others` are the names that the table gives beside this one, which must be other images.

        A version in use means the image that it is used for, unless it is wanted `as_found`.
        """
        found = self._names(paragraph).find(filename) if paragraph else []
        if found and not as_found:
            found = list(dict.fromkeys(self._names(paragraph).used_for.get(e.image, e) for e in found))
        if len(found) > 1:
            found = [each for each in found if each.content_name not in others] or found
        if not found:
            raise UnknownImage(f"unknown image: “{filename}” is not a candidate for paragraph {number}")
        if len(found) > 1:
            options = " or ".join(each.filename for each in found[:3])
            raise UnknownImage(f"“{filename}” could be {options}; give its path")
        return found[0].image

    def first_holder(self, paragraph: int, filename: str, *, also_replaced: bool) -> int | None:
        """Curator writes a plain name only while one picture has it, so it meant the first that did."""
        namesakes = self._names(paragraph).namesakes.get(filename, ()) if paragraph else ()
        return next(
            (each.image for each in namesakes if also_replaced or each.version or not each.replaced), None
        )

    def offered(self, paragraph: int, filename: str) -> int | None:
        """An image that another copy of the book showed for the paragraph, from among all."""
        is_stranger = paragraph and not self._names(paragraph).find(filename)
        return self._everywhere().get(filename) if is_stranger else None
