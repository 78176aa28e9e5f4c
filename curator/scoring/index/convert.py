"""Turn SigLIP 2, as its publisher ships it, into the archive that the index runs from."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from gguf.utility import SafetensorsLocal

from curator.scoring.index import archive
from curator.scoring.index.graph import image_tower, text_tower
from curator.scoring.repack import tensor_values


def convert(source: dict[str, Path], target: Path) -> Iterator[int]:
    """Yields how many of the archive's parts are done."""
    with SafetensorsLocal(source["model.safetensors"]) as tensors, ZipFile(target, "w") as out:

        def weights(name: str) -> np.ndarray:
            return tensor_values(tensors[name])

        yield 0
        out.write(source["tokenizer.model"], archive.TOKENIZER)
        out.writestr(archive.TEXT_TOWER, text_tower(weights))
        yield 1
        out.writestr(archive.IMAGE_TOWER, image_tower(weights, quantized=True))
        out.writestr(archive.FLOAT_IMAGE_TOWER, image_tower(weights, quantized=False))
        yield 2
        vocabulary = weights("text_model.embeddings.token_embedding.weight")
        for first in range(0, len(vocabulary), archive.PAGE_ROWS):
            page = vocabulary[first : first + archive.PAGE_ROWS]
            out.writestr(archive.vocabulary_page(first), page.astype("<f2").tobytes())
