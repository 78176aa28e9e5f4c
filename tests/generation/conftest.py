import json

import pytest

from curator.project.generation import generator
from tests.support.books import new_book
from tests.support.comfyui import stand_in


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(generator, "POLL_SECONDS", 0.02)


@pytest.fixture
def comfy():
    with stand_in() as server:
        yield server


@pytest.fixture
def project(tmp_path):
    with new_book(tmp_path) as opened:
        yield opened


@pytest.fixture
def workflow(tmp_path):
    def write(graph):
        (tmp_path / "workflow.json").write_text(json.dumps(graph))
        return tmp_path / "workflow.json"

    return write
