"""The real model that tests score with."""

import pytest

from curator.scoring import llama
from curator.scoring.download import install_model

TEST_MODEL = "smolvlm-256m"


def skip_without_llama():
    if not llama.is_installed():
        pytest.skip("llama.cpp is not installed")


def installed_test_model():
    """The model's name, once it is installed. The first call downloads it."""
    skip_without_llama()
    install_model(TEST_MODEL)
    return TEST_MODEL
