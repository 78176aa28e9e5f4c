"""Files that appear whole or not at all."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def written_atomically(target: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `target` if the block succeeds."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".curator-") as scratch:
        draft = Path(scratch) / target.name
        yield draft
        draft.replace(target)


def unused_name(wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not os.path.lexists(path))
