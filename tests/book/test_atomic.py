import os
import sys

import pytest

from curator.book.atomic import written_atomically


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(KeyError), written_atomically(tmp_path / "book") as draft:
        draft.write_text("half")
        raise KeyError
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_draft_lies_in_an_ordinary_folder(tmp_path):
    """On Windows, a file keeps the access list of the folder that it was made in."""
    before = os.umask(0o022)
    try:
        with written_atomically(tmp_path / "book") as draft:
            draft.touch()
            assert draft.parent.stat().st_mode & 0o777 == 0o755
    finally:
        os.umask(before)
