import os

import pytest
from hypothesis import settings

from curator.book.locations import models_folder

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Models are large, so tests share the user's; everything else goes to a scratch home.
os.environ["CURATOR_MODELS"] = str(models_folder())

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CURATOR_HOME", str(tmp_path_factory.mktemp("home")))
