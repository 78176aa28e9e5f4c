import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="about Linux")


@pytest.fixture
def bootstrap(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    return importlib.import_module("bootstrap")


def test_progress_is_read_from_pip(bootstrap):
    assert bootstrap.progress("Collecting numpy>=2.0 (from curator==0.1.0)\n") == "Collecting numpy>=2.0"
    assert bootstrap.progress("  Link requires a different Python") is None


@linux_only
@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get update && sudo apt-get install -y libxcb-cursor0\n"),
        ("dnf", "sudo dnf install -y xcb-util-cursor\n"),
        ("pacman", "sudo pacman -S --needed --noconfirm xcb-util-cursor\n"),
        ("another", "lacks libxcb-cursor.so.0. Install that with your package manager"),
    ],
)
def test_a_user_is_told_the_command_for_what_is_missing(bootstrap, tmp_path, monkeypatch, manager, command):
    packages = bootstrap.system_packages
    (tmp_path / manager).touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(packages, "_loads", lambda library: "cursor" not in library)
    assert packages.missing_for_qt(windowed=False) == []
    with pytest.raises(SystemExit) as stop, packages.providing(packages.missing_for_qt(windowed=True)):
        pytest.fail("it went on")
    assert command in str(stop.value)


@linux_only
def test_root_has_it_installed_meanwhile_and_hears_of_a_failure(bootstrap, tmp_path, monkeypatch):
    packages = bootstrap.system_packages
    (tmp_path / "dnf").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/asked"\nexit 1')
    (tmp_path / "dnf").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    with pytest.raises(SystemExit, match="That failed"), packages.providing(packages.QT_LIBRARIES[:1]):
        (tmp_path / "meanwhile").touch()
    assert (tmp_path / "meanwhile").exists()
    assert (tmp_path / "asked").read_text() == "install -y libglvnd-egl\n"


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
