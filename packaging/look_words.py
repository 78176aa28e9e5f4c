"""Rewrite the words in which the panel describes Look, with the index's direction between each pair."""

import json
from base64 import b64encode

from curator.project.taste.look import WORDS_FILE
from curator.scoring.catalog import INDEX
from curator.scoring.download import install_model
from curator.scoring.index.towers import Towers
from curator.storage.vectors import packed

OPPOSITES = [
    ("daylight", "night"),
    ("dramatic light", "flat light"),
    ("sharp focus", "blur"),
    ("busy scenes", "empty space"),
    ("close-ups", "wide views"),
    ("figures", "scenery"),
    ("indoor scenes", "outdoor scenes"),
    ("action", "stillness"),
    ("a cheerful mood", "a gloomy mood"),
    ("a cute style", "a frightening style"),
    ("a painted look", "a photographic look"),
    ("realism", "a cartoon style"),
    ("watercolour", "oil paint"),
    ("ink lines", "soft brushwork"),
    ("flat shapes", "3D rendering"),
    ("an old-fashioned look", "a modern look"),
    ("rough texture", "smooth surfaces"),
    ("natural forms", "distorted forms"),
]
TEMPLATES = ("{}", "a picture with {}", "an image that has {}")

if __name__ == "__main__":
    towers, lines = Towers(install_model(INDEX.name)[0]), []
    for pair in OPPOSITES:
        one, other = (sum(towers.text_vector(each.format(words)) for each in TEMPLATES) for words in pair)
        lines.append(json.dumps([*pair, b64encode(packed(one - other)).decode()]))
    WORDS_FILE.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
