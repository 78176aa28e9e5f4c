"""Put an installed Curator through its work, in a scratch folder: both models, every export and the window.

    python3 packaging/try_installed.py PATH/TO/curator

It downloads the index and the smallest scorer unless they are installed.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXPORTS = ("html", "epub", "pdf", "docx")
WINDOW_SECONDS = 15


def try_out(program: Path, folder: Path) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["QT_QPA_PLATFORM"] = "offscreen"

    def curator(*arguments: str, seconds: int = 1800) -> str:
        print("curator", *arguments, flush=True)
        return subprocess.check_output(
            [program, *arguments], cwd=folder, env=environment, encoding="utf-8", timeout=seconds
        )

    curator("demo", "demo", "--no-window")
    (folder / "images" / "1").mkdir(parents=True)
    for path in sorted((folder / "demo/demo-files/images/01").iterdir())[:2]:
        shutil.copy(path, folder / "images" / "1")
    (folder / "story.md").write_text("A rider crossed the red desert.")
    curator("new", "b.curator", "--story", "story.md", "--images", "images")
    curator("score", "b.curator", "--model", "smolvlm-256m")
    rows = json.loads(curator("rank", "b.curator", "--format", "json"))
    if len(rows) != 2 or any(None in (row["story_match"], *row["scores"].values()) for row in rows):
        sys.exit(f"Not every image was indexed and scored: {rows}")

    if len(json.loads(curator("search", "b.curator", "a rider", "--format", "json"))) != 2:
        sys.exit("The search did not find the images.")

    votes = (f"me,1,pick,1,{row['filename']},{int(row is rows[0])}" for row in rows)
    (folder / "votes.csv").write_text("\n".join(["reviewer,ballot,kind,paragraph,filename,value", *votes]))
    curator("import", "b.curator", "--votes", "votes.csv")
    for suffix in EXPORTS:
        curator(
            "export", "b.curator", f"out.{suffix}", "--cover", rows[0]["filename"], "--cover-title", "top"
        )
        if (folder / f"out.{suffix}").stat().st_size < 1000:
            sys.exit(f"out.{suffix} is nearly empty.")
    curator("ballot", "b.curator", "ballot.html")
    if (folder / "ballot.html").read_text("utf-8").count("data:image/") < len(rows):
        sys.exit("The ballot lacks its pictures.")
    try:
        curator("open", "b.curator", seconds=WINDOW_SECONDS)
    except subprocess.TimeoutExpired:
        print("It all works.")
    else:
        sys.exit("The window closed by itself.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try_out(Path(sys.argv[1]).absolute(), Path(scratch))
