"""Index and score the demo with the built-in models, and rewrite the figures that it ships with."""

import tempfile
from pathlib import Path

from curator.project import demo
from curator.scoring.catalog import DEFAULT_MODEL, INDEX
from curator.scoring.download import install_model

if __name__ == "__main__":
    install_model(INDEX.name)
    install_model(DEFAULT_MODEL)
    with (
        tempfile.TemporaryDirectory() as scratch,
        demo.unscored_demo(Path(scratch) / "demo.curator") as project,
    ):
        project.index()
        project.score(watch=lambda status: print(status.text, end="\r", flush=True))
        demo.save_scores(project)
    print(f"\nWrote {demo.SCORES_FILE}")
