"""Reading the user's files, with errors that say what is wrong."""

from pathlib import Path

from curator.book.errors import CuratorError


def read_bytes(path: Path, at_most: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(at_most)
    except OSError as error:
        raise CuratorError(f"Cannot read {path}: {error.strerror}.") from error


def decode(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # A declared encoding is not taken on trust: it outlives saving the file in another.
    match = from_bytes(data, preemptive_behaviour=False).best()
    if match is None:
        raise CuratorError(f"{name} is not text in an encoding that Curator knows. Save it as UTF-8.")
    return str(match)
