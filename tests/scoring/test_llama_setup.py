"""Adding llama.cpp to a scratch environment with the real pip, from a stand-in for the makers' pages."""

import hashlib
import io
import os
import shutil
import sys
import tarfile
import tomllib
import venv
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

import psutil
import pytest

from curator.book.errors import Cancelled, CuratorError
from curator.scoring import llama
from curator.scoring.device import Device
from curator.scoring.llama_setup import compiler, install, source, wheels
from curator.scoring.llama_setup.pip import last_step, package_index, run_pip
from tests.support.loopback import free_port, serving

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="its programs are shell scripts")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    with serving(partial(Quiet, directory=tmp_path / "site")) as server:
        monkeypatch.setenv(wheels.ADDRESS_VARIABLE, server.address)
        monkeypatch.setenv("PIP_INDEX_URL", f"{server.address}/simple")
        for name in ("CMAKE_ARGS", "PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
        yield tmp_path / "site"


def publish(folder, package, version, module, text):
    stem = f"{package.replace('-', '_')}-{version}"
    (folder / package).mkdir(parents=True)
    with zipfile.ZipFile(folder / package / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(module, text)
        wheel.writestr(
            f"{stem}.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}"
        )
        wheel.writestr(
            f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"
        )
        wheel.writestr(f"{stem}.dist-info/RECORD", "")


@pytest.fixture
def makers(site):
    """Each build's module says what its probe would find."""

    def offer(**builds):
        for folder, finding in builds.items():
            publish(site / folder, llama.PACKAGE, llama.VERSION, "llama_cpp.py", finding)

    return offer


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """Returns a function that gives the text of the installed build, if any."""
    venv.create(folder := tmp_path / "environment", symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    shutil.copytree(Path(pytest.importorskip("pip").__file__).parent, packages / "pip")
    module = packages / "llama_cpp.py"

    def probe():
        if module.read_text() == "broken":
            raise CuratorError("llama.cpp does not start")
        return Device("", "", gpus=module.read_text().count("GPU"))

    monkeypatch.setattr(sys, "executable", str(folder / "bin" / "python"))
    monkeypatch.setattr(install, "is_installed", module.exists)
    monkeypatch.setattr(install, "probe_device", probe)
    return lambda: module.read_text() if module.exists() else None


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """A machine with Vulkan, and only the programs that the test gives it."""
    (folder := tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setattr(wheels.ctypes.util, "find_library", lambda name: name)

    def add(name, output=""):
        (folder / name).write_text(f"#!/bin/sh\necho '{output}'")
        (folder / name).chmod(0o755)

    return add


@posix_only
def test_an_nvidia_card_gets_the_cuda_build_with_its_libraries(site, makers, environment, programs, tmp_path):
    programs("nvidia-smi", "572.16, 8.6")
    makers(cu124="CUDA GPU", vulkan="Vulkan GPU", cpu="processor")
    for package in ("nvidia-cuda-runtime-cu12", "nvidia-cublas-cu12"):
        publish(site / "simple", package, "12.9", f"nvidia/{package}.txt", "")
    stages = []
    install.install_llama(lambda stage, done, total: stages.append(stage))
    assert environment() == "CUDA GPU"
    assert len(list(tmp_path.glob("environment/lib/*/site-packages/nvidia/*.txt"))) == 2
    assert stages[0] == "Downloading llama.cpp for CUDA"
    install.remove_llama()
    assert environment() is None


@posix_only
@pytest.mark.parametrize("vulkan", ["broken", "finds no card"])
def test_a_build_that_is_of_no_use_gives_way_to_the_next(makers, environment, programs, vulkan):
    programs("nvidia-smi", "472.12, 3.5")
    makers(cu125="CUDA GPU", vulkan=vulkan, cpu="processor")
    install.install_llama()
    assert environment() == "processor"


@pytest.mark.skipif(sys.platform != "linux", reason="about Linux")
def test_with_no_wheel_and_no_compiler_it_says_how_to_add_it(site, environment, programs, monkeypatch):
    monkeypatch.setenv(wheels.ADDRESS_VARIABLE, f"http://127.0.0.1:{free_port()}")
    programs("dnf")
    with pytest.raises(CuratorError, match=r"(?s)sudo dnf install gcc-c\+\+.*models --install llama\.cpp"):
        install.install_llama()
    assert environment() is None


@posix_only
def test_with_no_wheel_pip_is_asked_to_build_it(site, environment, programs, monkeypatch):
    programs("g++")
    monkeypatch.setenv("CXX", "g++")
    monkeypatch.setenv(wheels.ADDRESS_VARIABLE, "none")
    with pytest.raises(CuratorError, match=r"(?s)could not be compiled.*llama-install\.log"):
        install.install_llama()
    publish(site / "simple", llama.PACKAGE, llama.VERSION, "llama_cpp.py", "built here")
    install.install_llama()
    assert environment() == "built here"


def test_a_named_compiler_must_exist(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert not compiler.has_compiler()


@posix_only
def test_a_build_shows_its_progress_and_cancelling_ends_its_compilers(site, environment, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "pyproject.toml").write_text(
        '[build-system]\nrequires=[]\nbuild-backend="b"\nbackend-path=["."]'
    )
    (project / "b.py").write_text(
        "import time\nprint('[57/228] c++ -c ggml.cpp', flush=True)\ntime.sleep(600)"
    )
    running = []

    def cancel(stage, done, total):
        if (done, total) == (57, 228):
            running.extend(set(psutil.Process().children(recursive=True)) - before)
            raise Cancelled

    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(Cancelled):
        run_pip(["install", "--verbose", str(project)], "Compiling", cancel)
    assert len(running) >= 2
    _, alive = psutil.wait_procs(running, 5)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.parametrize(
    ("output", "step"),
    [
        ("  [  7%] Building ggml.cpp.o\n  [  9%] Building llama.cpp.o\n", (9, 100)),
        ("Progress 0 of 500\n", (0, 500)),
        ("  Link requires a different Python\n", None),
    ],
)
def test_progress_is_read_from_make_and_pip(output, step):
    assert last_step(output) == step


def test_the_source_is_unpacked_without_the_paths_that_are_too_long_for_windows(site, tmp_path, monkeypatch):
    (folder := site / "simple" / llama.PACKAGE).mkdir(parents=True)
    with tarfile.open(folder / source.ARCHIVE, "w:gz") as archive:
        for name in ("CMakeLists.txt", f"vendor/llama.cpp/ui/{'long/' * 40}Button.svelte"):
            archive.addfile(tarfile.TarInfo(f"llama_cpp_python/{name}"), io.BytesIO())
    with pytest.raises(CuratorError, match="damaged"):
        source.fetch_source(tmp_path / "source")
    monkeypatch.setattr(source, "SHA256", hashlib.sha256((folder / source.ARCHIVE).read_bytes()).hexdigest())
    source.fetch_source(tmp_path / "source")
    assert [path.name for path in (tmp_path / "source").rglob("*")] == ["CMakeLists.txt"]


def test_the_extra_and_the_installer_pin_one_version():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    assert project["optional-dependencies"]["llama"] == [llama.REQUIREMENT]


def test_the_source_comes_from_the_index_that_pip_is_set_to(tmp_path, monkeypatch):
    pytest.importorskip("pip")
    (tmp_path / "pip.conf").write_text("[install]\nindex-url = http://127.0.0.1:9/mirror/simple\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    assert package_index() == "http://127.0.0.1:9/mirror/simple"
