import pytest

from tests.support.books import curator, material


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def book(tmp_path):
    material(tmp_path)
    assert curator("new", "book.curator", "--story", "story.md", "--images", "images").code == 0
    return "book.curator"
