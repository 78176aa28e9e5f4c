"""Paint the demo's candidates: python packaging/demo/paint.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
import scenes
from canvas import Canvas
from palettes import PALETTES
from PIL import Image, ImageEnhance, ImageFilter

IMAGES = Path(__file__).resolve().parents[2] / "resources" / "demo" / "images"
WIDE, SQUARE, TALL = (768, 512), (680, 680), (576, 768)
SIZES = [WIDE, WIDE, SQUARE, WIDE, TALL, WIDE, WIDE, WIDE, WIDE, SQUARE, WIDE, WIDE]
FLAWS = ["", "", "", "", "", "extra_limb", "floating_sword", "blurred", "", "", "", "washed_out"]
FITTING = 8  # the rest show some other part of the story

# In the order of the paragraphs: the scene, its strength of light shafts, and the palettes that suit it.
PLAN = [
    (scenes.desert, 0.3, "ember gold blood dusk moon ember dawn gold"),
    (scenes.harbour, 0.3, "dusk moon teal ember witch gold dawn moon"),
    (scenes.voyage, 0.3, "moon teal dusk ember moon gold witch frost"),
    (scenes.serpent, 0.4, "storm teal blood moon jade witch frost dusk"),
    (scenes.forest, 0.8, "jade teal gold moon frost ember dusk storm"),
    (scenes.tower, 0.5, "witch blood moon dawn teal gold storm dusk"),
    (scenes.hall, 0.4, "teal witch blood moon ember jade storm gold"),
    (scenes.duel, 0.5, "blood storm witch moon ember teal frost jade"),
    (scenes.dragon, 0.3, "dawn ember frost dusk gold moon blood jade"),
    (scenes.homecoming, 0.3, "dawn gold dusk ember moon teal frost jade"),
]


def candidate(paragraph: int, number: int) -> Image.Image:
    seed = paragraph * 100 + number
    random = np.random.default_rng(seed)
    subject = paragraph - 1 + (0 if number < FITTING else (1, 3, 6, 8)[number - FITTING])
    scene, rays, suited = PLAN[subject % len(PLAN)]
    palette = suited.split()[number if number < FITTING else random.integers(FITTING)]
    facing = int(random.choice([-1, 1]))
    shot = scenes.Shot(
        0.5 - facing * random.uniform(0.13, 0.21), facing, random.uniform(0.78, 1.2), FLAWS[number]
    )
    canvas = Canvas(SIZES[number], PALETTES[palette], seed)
    scene(canvas, shot)
    image = canvas.finish(rays)
    if shot.flaw == "blurred":
        return image.filter(ImageFilter.GaussianBlur(4))
    if shot.flaw == "washed_out":
        return Image.blend(
            ImageEnhance.Color(image).enhance(0.45), Image.new("RGB", image.size, "#d8d4cc"), 0.42
        )
    return image


def paint_paragraph(paragraph: int, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    # Shuffled names, so that the order of the files gives nothing away.
    seeds = np.random.default_rng(paragraph).choice(range(1000, 10000), len(SIZES) + 1, replace=False)
    images = [candidate(paragraph, number) for number in range(len(SIZES))]
    if paragraph == 2:  # one near-duplicate, to show a stack
        images.append(ImageEnhance.Contrast(images[0]).enhance(1.08))
    for seed, image in zip(seeds, images, strict=False):
        image.save(folder / f"seed-{seed}.webp", quality=86, method=6)


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else IMAGES
    for paragraph in range(1, len(PLAN) + 1):
        paint_paragraph(paragraph, target / f"{paragraph:02}")
