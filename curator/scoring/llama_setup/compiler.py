"""Whether this machine has a C++ compiler, and how to get one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_LINUX_COMMANDS = {
    "apt-get": "sudo apt-get install build-essential",
    "dnf": "sudo dnf install gcc-c++",
    "pacman": "sudo pacman -S base-devel",
}
_COMMANDS = {
    "darwin": "xcode-select --install",
    "win32": "winget install Microsoft.VisualStudio.2022.BuildTools --override "
    '"--wait --passive --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended"',
}


def has_compiler() -> bool:
    if named := os.environ.get("CXX", "").strip():
        return bool(shutil.which(named) or shutil.which(named.split()[0]))
    if sys.platform == "darwin":  # its /usr/bin/c++ is there even when the tools are not
        return bool(_output("xcode-select", "-p"))
    if sys.platform == "win32":
        finder = Path(
            os.environ.get("PROGRAMFILES(X86)", ""), "Microsoft Visual Studio/Installer/vswhere.exe"
        )
        query = ("-products", "*", "-requires", "Microsoft.VisualStudio.Component.VC.Tools.*")
        return finder.exists() and bool(_output(str(finder), *query, "-property", "installationPath"))
    return any(map(shutil.which, ("c++", "g++", "clang++")))


def compiler_advice() -> str:
    linux = (command for manager, command in _LINUX_COMMANDS.items() if shutil.which(manager))
    if command := _COMMANDS.get(sys.platform) or next(linux, None):
        return f"install a C++ compiler with this command:\n\n    {command}"
    return "install g++ with your package manager."


def _output(*command: str) -> bytes:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).stdout.strip()
