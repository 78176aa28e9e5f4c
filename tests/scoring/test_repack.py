from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from curator.book.locations import RESOURCES
from curator.book.progress import no_progress
from curator.scoring.catalog import model_named
from curator.scoring.jobs import ScorerSpec
from curator.scoring.repack import SOURCE_FILES, repack
from curator.scoring.scorers import open_scorer
from tests.support.models import TEST_MODEL
from tests.support.scoring_jobs import job_for


def test_both_weight_types_score_alike(llama, tmp_path):
    """A machine installs only the type that its processor is faster at, so the other would go untried."""
    source = {name: Path(hf_hub_download(model_named(TEST_MODEL).repository, name)) for name in SOURCE_FILES}
    job = job_for(min((RESOURCES / "demo/images/04").iterdir()), "A serpent rose from the sea.")
    files, scores = (tmp_path / "model.gguf", tmp_path / "mmproj.gguf"), []
    for bf16 in (False, True):
        repack(source, *files, "Repacked", bf16, no_progress)
        with closing(open_scorer(ScorerSpec(*map(str, files)))) as scorer:
            scores.append(scorer.submit(job).result().scores)
        for path in files:
            path.unlink()
    assert max(scores[0]) - min(scores[0]) > 1
    assert scores[1] == pytest.approx(scores[0], abs=0.3)
