"""How a crop's box moves and resizes inside the picture.

Everything is in fractions of the picture, so an `aspect` of 1 has the picture's own shape. None is free.
"""

from collections.abc import Mapping

from curator.book.candidate import Crop

SMALLEST = 0.03
Point = tuple[float, float]


def size_of(box: Crop) -> Point:
    return box[2] - box[0], box[3] - box[1]


def moved(box: Crop, shift: Point) -> Crop:
    return _placed((box[0] + shift[0], box[1] + shift[1]), size_of(box))


def flipped(box: Crop) -> Crop:
    return 1 - box[2], box[1], 1 - box[0], box[3]


def reshaped(box: Crop, aspect: float) -> Crop:
    """About the same centre, and as near to the largest of its shape as `box` was."""
    scale = max(size_of(box))
    width, height = scale * min(1, aspect), scale * min(1, 1 / aspect)
    return _placed(((box[0] + box[2] - width) / 2, (box[1] + box[3] - height) / 2), (width, height))


def resized(box: Crop, edges: Mapping[int, float], aspect: float | None) -> Crop:
    """With an edge, or the two at a corner, taken as far as they can go to new places.

    The opposite edges stay. If a single edge must keep an aspect, the box grows evenly to both its sides.
    """
    size, room = list(size_of(box)), [1.0, 1.0]
    for edge, place in edges.items():
        axis, anchor = edge % 2, box[(edge + 2) % 4]
        room[axis] = anchor if edge < 2 else 1 - anchor
        size[axis] = min(room[axis], max(SMALLEST, anchor - place if edge < 2 else place - anchor))
    if aspect and edges:
        asked = max(size[edge % 2] * (aspect if edge % 2 else 1) for edge in edges)
        width = min(asked, room[0], room[1] * aspect)
        size = [width, width / aspect]

    def start(axis: int) -> float:
        if axis + 2 in edges:
            return box[axis]
        return box[axis + 2] - size[axis] if axis in edges else (box[axis] + box[axis + 2] - size[axis]) / 2

    return _placed((start(0), start(1)), (size[0], size[1]))


def drawn(start: Point, end: Point, aspect: float | None) -> Crop:
    """A new box, dragged out from one corner."""
    x, y = (min(max(each, 0), 1) for each in start)
    # A drag that starts on the picture's border can only lead inwards.
    is_forward = [at == 0 or (at < 1 and to >= at) for at, to in zip((x, y), end, strict=True)]
    return resized((x, y, x, y), {axis + 2 * is_forward[axis]: end[axis] for axis in (0, 1)}, aspect)


def _placed(corner: Point, size: Point) -> Crop:
    left, top = (max(0.0, min(start, 1 - side)) for start, side in zip(corner, size, strict=True))
    return left, top, min(1.0, left + size[0]), min(1.0, top + size[1])
