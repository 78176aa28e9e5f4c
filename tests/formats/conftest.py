import pytest

from curator.formats.story import read_story


@pytest.fixture
def read(tmp_path):
    def read(text, name="story.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_story(tmp_path / name)

    return read
