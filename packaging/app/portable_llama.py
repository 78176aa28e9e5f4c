"""Build llama.cpp's libraries for any processor of this architecture.

The installed llama-cpp-python suits only the machine that it is on. The app keeps that package's Python files
and swaps its libraries for these, which hold one backend per processor family and choose at run time.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from curator.scoring.llama import VERSION
from curator.scoring.llama_setup.compiler import compiler_advice, has_compiler
from curator.scoring.llama_setup.source import fetch_source

BUILD = Path(__file__).resolve().parents[2] / "build"

OPTIONS = {
    "CMAKE_BUILD_TYPE": "Release",
    "BUILD_SHARED_LIBS": "ON",
    "CMAKE_PLATFORM_NO_VERSIONED_SONAME": "ON",
    "CMAKE_BUILD_WITH_INSTALL_RPATH": "ON",
    "CMAKE_INSTALL_RPATH": "@loader_path" if sys.platform == "darwin" else "$ORIGIN",
    "GGML_NATIVE": "OFF",
    "GGML_BACKEND_DL": "ON",
    "GGML_CPU_ALL_VARIANTS": "ON",
    "LLAMA_BUILD_MTMD": "ON",
    **{f"LLAMA_BUILD_{part}": "OFF" for part in ("COMMON", "TESTS", "TOOLS", "EXAMPLES", "SERVER", "APP")},
}
# Each of these runs one of the x86 backends that remain: baseline, AVX, AVX2, AVX-512, AVX-512 with BF16.
SKIPPED_VARIANTS = "sse42|ivybridge|piledriver|cannonlake|cascadelake|icelake|zen4|alderlake|sapphirerapids"


def portable_libraries() -> list[Path]:
    """The libraries that match the installed llama-cpp-python, built on the first call."""
    work = BUILD / f"llama-{VERSION}"
    finished = work / "lib"
    if not finished.is_dir():
        if not has_compiler():
            sys.exit(f"To build the app, {compiler_advice()}")
        source = _fetch_source(work / "source")
        _compile(source, work / "cmake")
        draft = work / "lib.draft"
        draft.mkdir(exist_ok=True)
        for file in (work / "cmake" / "bin").rglob("*"):
            if file.suffix in (".so", ".dylib", ".dll"):
                shutil.copy(file, draft)
        draft.rename(finished)
    return sorted(finished.iterdir())


def _fetch_source(folder: Path) -> Path:
    fetch_source(folder)
    source = folder / "vendor" / "llama.cpp"
    rules = source / "ggml" / "src" / "CMakeLists.txt"
    unwanted = rf"ggml_add_cpu_backend_variant\(({SKIPPED_VARIANTS}) .*"
    rules.write_text(re.sub(unwanted, "", rules.read_text("utf-8")), "utf-8")
    return source


def _compile(source: Path, folder: Path) -> None:
    options = [f"-D{name}={value}" for name, value in OPTIONS.items()]
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    subprocess.run(["cmake", "-S", source, "-B", folder, *options], check=True)
    build = ["--build", folder, "--config", "Release", "--target", "mtmd", "--parallel", jobs]
    subprocess.run(["cmake", *build], check=True)
