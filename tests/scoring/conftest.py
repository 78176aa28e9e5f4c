import pytest

from curator.scoring.jobs import ScorerSpec
from tests.support.tiny_qwen import write_tiny_qwen


@pytest.fixture(scope="session")
def tiny_files(tmp_path_factory):
    return write_tiny_qwen(tmp_path_factory.mktemp("tiny"))


@pytest.fixture
def tiny_spec(tiny_files, llama):
    return ScorerSpec(*map(str, tiny_files))
