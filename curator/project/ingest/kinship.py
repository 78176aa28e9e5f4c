"""Which winner, if any, a new file is a version of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from curator.images.facts import ImageFacts
from curator.images.versions import Fingerprint, Screen, read_reference, recognise
from curator.project.edits.versions import Swap
from curator.project.ingest.destinations import is_as_generated
from curator.project.snapshot import Snapshot
from curator.storage import candidates, files, library, versions

# How much a file must resemble a winner for the two to be compared. A flood of new images holds few versions.
_WORTH_COMPARING, _IN_A_FLOOD, _IF_NAMED_ALIKE = 0.55, 0.9, 0.3
_FLOOD = 100  # more new files than this, and than there are winners
_BY_HAND, _COMPARED_IF_BY_HAND = 5, 4  # so few new files can each be compared with more winners
_WORD_END = re.compile(r"(?<=[^\W_])(?=[\W_]|$)")


class Kinship(NamedTuple):
    swap: Swap  # that would put the file in the winner's place
    overwrites: bool  # it has taken the name of the winner's file
    is_stranger: bool  # the book has had it as a picture of its own


def _place(path: Path) -> str:
    """An editor may save under another extension, and Windows in another case."""
    return str(path.with_suffix("")).casefold()


class Winners:
    """The owner's, arranged for a quick look at each of a scan's `arrivals` new files."""

    def __init__(self, book: Snapshot, arrivals: int) -> None:
        self._book, db = book, book.db
        self._winners = winners = candidates.read_chosen(db, book.folder_paths, book.picks)
        references = versions.read_references(db, shown := [each.shown for each in winners])
        self._fingerprints = [Fingerprint(each.signature, references.get(each.shown)) for each in winners]
        self._folders = [each.path.parent for each in winners]
        self._is_by_hand, self._is_flood = arrivals <= _BY_HAND, arrivals > max(_FLOOD, len(winners))
        self._screen = Screen(self._fingerprints, tries_crops=not self._is_flood) if winners else None
        self._left: defaultdict[int, set[Path]] = defaultdict(set)  # by image, the paths that it has lost
        for image, folder, name in versions.read_former_places(db, shown):
            self._left[image].add(book.folder_paths.get(folder, db.home) / name)
        self._by_place: defaultdict[str, set[int]] = defaultdict(set)
        self._by_stem: defaultdict[str, set[int]] = defaultdict(set)
        for index, each in enumerate(winners):
            self._by_stem[each.path.stem.casefold()].add(index)
            for path in self._left[each.shown]:
                self._by_place[_place(path)].add(index)

    def suspects(self, read: Sequence[tuple[Path, ImageFacts]]) -> list[list[int]]:
        """For each file, the positions of the winners to compare it with, the likeliest first."""
        if not (self._screen and read):
            return [[] for _ in read]
        resemblances = self._screen.resemblance([facts.signature for _, facts in read])
        return [self._suspects(path, each) for (path, _), each in zip(read, resemblances, strict=True)]

    def _suspects(self, path: Path, resemblance: np.ndarray) -> list[int]:
        stem, best, suspects = path.stem.casefold(), int(resemblance.argmax()), self._overwritten_by(path)
        named = [i for end in _WORD_END.finditer(stem) for i in self._by_stem.get(stem[: end.start()], ())]
        if named and resemblance[namesake := max(named, key=resemblance.__getitem__)] >= _IF_NAMED_ALIKE:
            is_beside = self._folders[namesake] == path.parent
            suspects += [namesake] if is_beside or not self._is_flood else []
        if self._is_by_hand:  # a border or a caption may hide the resemblance
            beside = [index for index, each in enumerate(self._folders) if each == path.parent]
            suspects += sorted(beside, key=lambda index: -resemblance[index])[:1]
            suspects += np.argsort(-resemblance)[:_COMPARED_IF_BY_HAND].tolist()
        elif resemblance[best] >= (_IN_A_FLOOD if self._is_flood else _WORTH_COMPARING):
            suspects.append(best)
        return list(dict.fromkeys(suspects))

    def _overwritten_by(self, path: Path) -> list[int]:
        """A backup that the editor has left does not make it any less an overwrite."""
        there = ((index, self._winners[index]) for index in self._by_place.get(_place(path), ()))
        return [index for index, each in there if not each.present or path in self._left[each.shown]]

    def kinships(self, path: Path, facts: ImageFacts, suspects: list[int]) -> Iterator[Kinship]:
        """With the first suspect that it is a version of, in each paragraph that this has won."""
        db, overwritten, later = self._book.db, self._overwritten_by(path), None
        known = files.images_by_content(db, [facts.content_id]).get(facts.content_id)
        source = known and files.originals(db, [known]).get(known, known)
        for index in overwritten if known else suspects:
            winner = self._winners[index]
            if winner.content_id == facts.content_id:
                return
            later = later or Fingerprint(facts.signature, read_reference(path, facts.content_id))
            made = library.read_prompt(db, winner.shown)
            is_generated = facts.seed not in ("", made.seed) and is_as_generated(self._book, path)
            if is_generated and index not in overwritten:  # the user asked for a new candidate
                continue
            # Seeds of one graph can share their outlines, where a sketch has guided them.
            is_reseeded = made.prompt == facts.prompt and len({made.seed, facts.seed} - {""}) == 2
            frame = recognise(self._fingerprints[index], later, wary=is_reseeded)
            is_family = known == winner.image or source == winner.source
            if frame or is_family:
                for each in (each for each in self._winners if each.shown == winner.shown):
                    swap = Swap(each, facts.content_id, frame)
                    yield Kinship(swap, index in overwritten, bool(known) and not is_family)
                return
