import pytest

from tests.support.books import FakeScorer, new_book, scores_table


@pytest.fixture
def make(tmp_path):
    """Makes books, and closes them afterwards."""
    made = []

    def make(names=None, folder=tmp_path, **options):
        made.append(new_book(folder, names, **options))
        return made[-1]

    yield make
    for project in made:
        project.close()


@pytest.fixture
def project(make):
    return make()


@pytest.fixture
def scored(project, tmp_path):
    project.import_scores(scores_table(project, tmp_path / "scores.csv"))
    return project


@pytest.fixture
def images(tmp_path):
    return tmp_path / "images"


@pytest.fixture
def scorer(monkeypatch):
    return FakeScorer(monkeypatch)
