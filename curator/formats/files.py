"""Reading the user's files, with errors that say what is wrong."""

from pathlib import Path

from curator.book.errors import CuratorError


class AlreadyThere(CuratorError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} already exists. Choose another name, or ask to replace it.")


def read_bytes(path: Path, at_most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(at_most)
    except OSError as error:
        raise CuratorError(f"Cannot read {path}: {error.strerror}.") from error


def decode(data: bytes, name: str) -> str:
    from chardet import EncodingEra, detect

    in_use = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC
    found = detect(
        data, encoding_era=in_use, max_bytes=len(data) + 1, prefer_superset=True, no_match_encoding=None
    )
    if found["encoding"] is None:
        raise CuratorError(f"{name} is not text in an encoding that Curator knows. Save it as UTF-8.")
    return data.decode(found["encoding"], errors="replace")
