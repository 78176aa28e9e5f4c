"""The usual hook would ship all of its many codecs. This one ships those that Curator's source names."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[3] / "curator"
CALL = re.compile(r"imagecodecs\.([a-z0-9]+)_")

codecs = {name for file in SOURCE.rglob("*.py") for name in CALL.findall(file.read_text("utf-8"))}
hiddenimports = [f"imagecodecs._{name}" for name in ("shared", "shared_cython", *sorted(codecs))]
