import pytest
from PIL import Image

from curator.formats.export import Illustration
from curator.formats.story import read_story
from tests.support.exports import BLUE, RED


@pytest.fixture
def read(tmp_path):
    def read(text, name="story.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_story(tmp_path / name)

    return read


@pytest.fixture
def pictures(tmp_path):
    """Red on the left and blue on the right: whole, cropped to the blue, and as a stand-in."""
    path = tmp_path / "=é.PNG"
    image = Image.new("RGB", (80, 60), RED)
    image.paste(BLUE, (40, 0, 80, 60))
    image.save(path)
    return [
        Illustration(2, path, 'A "gate" <b>\x01', None, False),
        Illustration(4, path, "", (0.5, 0, 1, 0.5), False, caption='The "blue" half'),
        Illustration(5, path, "A sea", None, True),
    ]
