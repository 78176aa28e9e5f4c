"""Files written for the user. None replaces anything but Curator's own earlier output, unchanged."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from curator.book.atomic import written_atomically
from curator.book.errors import CuratorError
from curator.book.locations import data_folder


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _receipt(file: Path) -> Path:
    """An empty file that is named for an output's contents."""
    return data_folder() / "outputs" / digest_of(file)


def _check_replaceable(target: Path) -> None:
    if os.path.lexists(target) and not (target.is_file() and _receipt(target).exists()):
        raise CuratorError(
            f"{target} is in the way: Curator did not write it on this computer, or it has been changed "
            "since. Move it, or choose another name."
        )


def cannot_write(target: Path, error: OSError) -> CuratorError:
    """Windows says only that access is denied while a reader has the file open."""
    may_be_open = isinstance(error, PermissionError) and os.path.lexists(target)
    advice = " If it is open in another program, close it there." if may_be_open else ""
    return CuratorError(f"Cannot write {target}: {error.strerror or error}.{advice}")


@contextmanager
def output_file(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` if the block succeeds."""
    try:
        _check_replaceable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        with written_atomically(target) as draft:
            yield draft
            receipt = _receipt(draft)
            with suppress(OSError):  # without it, this file is only protected the more
                receipt.parent.mkdir(parents=True, exist_ok=True)
                receipt.touch()
            _check_replaceable(target)  # a long export gives another program time to save there
    except OSError as error:
        raise cannot_write(target, error) from error
