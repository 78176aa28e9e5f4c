"""Plain pictures that even a small model tells apart, and jobs about them."""

from PIL import Image, ImageDraw

from curator.scoring.jobs import Ask, Job
from curator.scoring.rubrics import load_rubric


def disc(folder, colour, size=(320, 240)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).circle((size[0] / 2, size[1] / 2), min(size) * 0.4, fill=colour)
    path = folder / f"{colour}-{size[0]}x{size[1]}.png"
    image.save(path)
    return path


def job_for(path, passage="A red ball lay on the floor.", categories=None):
    asks = (
        Ask(each, passage if each.reads_passage else "") for each in categories or load_rubric().categories
    )
    return Job(path.name, path, tuple(asks), passage)
