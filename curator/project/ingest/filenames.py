"""Finding the file that a written name means."""

import filecmp
import os
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache, cached_property
from itertools import takewhile
from pathlib import Path

File = tuple[Path, str]  # an image folder, and a name under it


def _folded(name: str) -> str:
    # macOS and Windows change a name's accents and letter case, and spreadsheets its spaces.
    return "/" + unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").removeprefix("./").lstrip(
        "/"
    )


def _common_ending(one: str, other: str) -> int:
    """How many of their last parts two paths share."""
    pairs = zip(one.split("/")[::-1], other.split("/")[::-1], strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


class NameIndex:
    def __init__(self, files: Iterable[File], home: Path, folders: Collection[Path] = ()) -> None:
        """`home` is the book's folder, and `folders` are all of its image folders."""
        self._home, self._folders = home, folders
        self._by_name: defaultdict[str, list[File]] = defaultdict(list)
        for file in files:
            self._by_name[file[1]].append(file)
        self._is_folder = cache(os.path.isdir)
        self._folded_folder = cache(lambda folder: _folded(folder.as_posix()))

    @cached_property
    def _by_base(self) -> dict[str, list[tuple[File, str]]]:
        found: defaultdict[str, list[tuple[File, str]]] = defaultdict(list)
        for name, files in sorted(self._by_name.items()):
            folded = _folded(name)
            found[folded.rpartition("/")[2]] += [(file, folded) for file in files]
        return found

    def find(self, written: str) -> list[File]:
        """The files that fit best. More than one means that the name does not tell them apart."""
        if written in self._by_name:
            return self._by_name[written]
        wanted = _folded(written)
        similar = self._by_base.get(wanted.rpartition("/")[2], [])
        paths = {file: self._folded_folder(file[0]) + name for file, name in similar}
        if found := [file for file, name in similar if name == wanted] or [
            file for file, path in paths.items() if path.endswith(wanted)
        ]:
            return found
        # The table may be from before the folder was moved or renamed.
        shared = {
            file: _common_ending(paths[file], wanted)
            for file, name in similar
            if wanted.endswith(name) and not self._means_another(written, wanted.removesuffix(name), file)
        }
        return [file for file, parts in shared.items() if parts == max(shared.values())]

    def _means_another(self, written: str, lead: str, file: File) -> bool:
        """Whether the path's leading folders name another of the book's, or lead to another picture."""
        folder, name = file
        if any(lead.endswith(_folded(each.name)) for each in self._folders if each.name != folder.name):
            return True
        for path in (start / written for start in (folder, folder.parent, self._home, Path())):
            with suppress(OSError, ValueError):
                if self._is_folder(path.parent) and not filecmp.cmp(path, folder / name):
                    return True
        return False
