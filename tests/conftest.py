import os

import pytest
from hypothesis import settings

from curator.book.errors import CuratorError
from curator.book.locations import models_folder
from curator.scoring import catalog, download
from curator.scoring.llama_setup.cuda import load_cuda_libraries
from tests.support.models import skip_without_llama

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where that platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.expandvars(r"%WINDIR%\Fonts"))
# Models are large, so tests share the user's; everything else goes to a scratch home.
os.environ["CURATOR_MODELS"] = str(models_folder())
os.environ["CURATOR_LLAMA_WHEELS"] = "none"  # no test goes to the makers' site
load_cuda_libraries()

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CURATOR_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def index_only_when_asked_for(request, monkeypatch, tmp_path_factory):
    """It would start by itself wherever it is installed, and download itself for `curator score`."""
    if "index" not in request.fixturenames:
        nowhere = tmp_path_factory.getbasetemp() / "no index" / "siglip2-base.zip"
        files, install = catalog.model_files, download.install_model

        def refuse_index(name, *progress):
            if name == catalog.INDEX.name:
                raise CuratorError("This test has no index.")
            return install(name, *progress)

        monkeypatch.setattr(
            catalog, "model_files", lambda n: (nowhere,) if n == catalog.INDEX.name else files(n)
        )
        monkeypatch.setattr(download, "install_model", refuse_index)


@pytest.fixture
def llama():
    skip_without_llama()


@pytest.fixture
def index():
    """The real model's archive. The first use downloads it."""
    return download.install_model(catalog.INDEX.name)[0]
