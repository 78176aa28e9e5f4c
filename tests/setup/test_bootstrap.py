import importlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux")


@pytest.fixture
def bootstrap(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module("bootstrap")


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("  [57/228] /usr/bin/c++ -DGGML_SHARED -c ggml.cpp\n", "] 25%"),
        ("  [  7%] Building CXX object ggml.cpp.o\n", "] 7%"),
        ("Collecting numpy>=2.0 (from curator==0.1.0)\n", "Collecting numpy>=2.0"),
    ],
)
def test_progress_is_read_from_ninja_make_and_pip(bootstrap, line, ending):
    assert bootstrap.progress(line).endswith(ending)
    assert bootstrap.progress("  Link requires a different Python") is None


@linux_only
@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y build-essential libxcb-cursor0\n"),
        ("dnf", "sudo dnf install -y gcc-c++ xcb-util-cursor\n"),
        ("pacman", "sudo pacman -S --needed --noconfirm base-devel xcb-util-cursor\n"),
        ("another", "lacks a C++ compiler, libxcb-cursor.so.0. Install that with your package manager"),
    ],
)
def test_a_user_is_told_the_command_for_what_is_missing(bootstrap, tmp_path, monkeypatch, manager, command):
    packages = bootstrap.system_packages
    (tmp_path / manager).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(packages, "_loads", lambda library: "cursor" not in library)
    assert packages.missing_for_qt(windowed=False) == []
    with pytest.raises(SystemExit) as stop:
        packages.provide(packages.missing_for_building() + packages.missing_for_qt(windowed=True))
    assert command in str(stop.value)


def test_the_gpu_lines_install_the_pinned_llama_cpp():
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    lines = (ROOT / "docs" / "models.md").read_text("utf-8").splitlines()
    (named,) = {line.split()[-1] for line in lines if line.startswith("CMAKE_ARGS=")}
    assert named in dependencies


@linux_only
def test_the_desktop_installer_leaves_nothing_behind(tmp_path):
    app, home = tmp_path / "my 100% $app", tmp_path / "home"
    shutil.copytree(ROOT / "packaging" / "app" / "linux", app / "desktop")
    shutil.move(app / "desktop" / "install.sh", app)
    (app / "desktop" / "curator.svg").touch()
    (app / "curator").touch()
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}

    subprocess.run([app / "install.sh"], env=environment, check=True)
    entry = (home / ".local/share/applications/curator.desktop").read_text()
    assert entry.endswith('/my 100%% \\\\$app/curator" %f\n')
    assert (home / ".local/bin/curator").resolve() == app / "curator"

    subprocess.run([app / "install.sh", "--remove"], env=environment, check=True)
    assert list(home.rglob("curator*")) == []
