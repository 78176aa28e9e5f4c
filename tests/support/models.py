"""The real model that tests score with."""

from curator.scoring.download import install_model

TEST_MODEL = "smolvlm-256m"


def installed_test_model():
    """The model's name, once it is installed. The first call downloads it."""
    install_model(TEST_MODEL)
    return TEST_MODEL
