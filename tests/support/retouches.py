"""What people do to a winner. Each takes an RGB picture and a numpy generator, and gives another picture."""

import io
import os
import time

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from curator.images.decode import load_image


def upscaled(image, chance):
    """With grain, for the detail that an upscaler makes up."""
    large = ImageOps.scale(image, float(chance.choice([1.5, 2])), Image.Resampling.LANCZOS)
    grain = chance.normal(0, 6, (large.height, large.width, 1))
    return Image.fromarray(np.clip(np.asarray(large) + grain, 0, 255).astype(np.uint8))


def inpainted(image, chance):
    """Up to a fifth of it is painted over, with other parts of the picture."""
    mask, radius = Image.new("L", image.size), np.sqrt(chance.uniform(0.03, 0.2) / np.pi)
    centre = chance.uniform(0.25, 0.75, 2)
    ImageDraw.Draw(mask).ellipse([*(centre - radius) * image.size, *(centre + radius) * image.size], 255)
    return Image.composite(image.rotate(180), image, mask.filter(ImageFilter.GaussianBlur(2)))


def colour_corrected(image, chance):
    curves = 255 * (np.arange(256) / 255) ** (chance.uniform(0.7, 1.4) * chance.uniform(0.85, 1.15, (3, 1)))
    image = ImageEnhance.Color(image.point(curves.round().ravel().tolist())).enhance(chance.uniform(0, 1.6))
    return ImageEnhance.Contrast(image).enhance(chance.uniform(0.8, 1.3))


def sharpened(image, chance):
    return image.filter(ImageFilter.UnsharpMask(chance.uniform(1, 4), int(chance.uniform(80, 250)), 0))


def cropped(image, chance):
    left, top, right, bottom = (chance.uniform(0, 0.15, 4) * (image.size * 2)).astype(int).tolist()
    return image.crop((left, top, image.width - right, image.height - bottom))


def extended(image, chance):
    left, top, right, bottom = (chance.uniform(0, 0.15, 4) * (image.size * 2)).astype(int).tolist()
    return Image.fromarray(np.pad(np.asarray(image), ((top, bottom), (left, right), (0, 0)), "reflect"))


def re_encoded(image, chance):
    saved = io.BytesIO()
    image.save(saved, chance.choice(["JPEG", "WEBP"]), quality=int(chance.uniform(40, 90)))
    return Image.open(saved).convert("RGB")


def all_at_once(image, chance):
    for retouch in (inpainted, colour_corrected, chance.choice([cropped, extended]), upscaled, re_encoded):
        image = retouch(image, chance)
    return image


RETOUCHES = (upscaled, inpainted, colour_corrected, sharpened, cropped, extended, re_encoded, all_at_once)


def save(image, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    os.utime(path, (time.time() - 30,) * 2)
    return path


def retouch(source, target=None, how=upscaled, seed=0):
    return save(how(load_image(source), np.random.default_rng(seed)), target or source)
