"""Finding the file that a table's row means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable


def _folded(name: str) -> str:
    # macOS and Windows change a name's accents and letter case, and spreadsheets its spaces.
    return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/")


class NameIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._by_base: defaultdict[str, list[str]] = defaultdict(list)

    def find(self, written: str) -> list[str]:
        """The names that fit: the exact one, or else those that `written` ends with or is the end of."""
        if written in self._names:
            return [written]
        if not self._by_base:
            for name in sorted(self._names):
                self._by_base[_folded(name).rpartition("/")[2]].append(name)
        wanted = "/" + _folded(written).removeprefix("./")
        similar = {name: "/" + _folded(name) for name in self._by_base.get(wanted.rpartition("/")[2], [])}
        if shorter := [name for name, folded in similar.items() if wanted.endswith(folded)]:
            return [name for name in shorter if len(name) == max(map(len, shorter))]
        return [name for name, folded in similar.items() if folded.endswith(wanted)]
