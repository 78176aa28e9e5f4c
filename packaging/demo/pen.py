"""Draws smooth silhouettes in three inks. Outlines are arrays, or text such as "x,y x,y; x,y x,y"."""

from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

OVERSAMPLING = 3
BODY, CLOTH, FIRE, CLEAR = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)

Outline = str | list | np.ndarray


def curve(points: np.ndarray, closed: bool = False, steps: int = 10) -> np.ndarray:
    """A Catmull-Rom spline through the points, which may have any number of columns."""
    ends = (
        ([points[-1]], points[:2]) if closed else ([2 * points[0] - points[1]], [2 * points[-1] - points[-2]])
    )
    padded = np.concatenate([ends[0], points, ends[1]])
    a, b, c, d = (padded[start : len(padded) - 3 + start, None] for start in range(4))
    t = np.linspace(0, 1, steps, endpoint=False)[:, None]
    spans = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.vstack([*spans, padded[-2]])


def parse(outline: Outline) -> list[np.ndarray]:
    if not isinstance(outline, str):
        return [np.array(outline, float)]
    return [np.array([point.split(",") for point in part.split()], float) for part in outline.split(";")]


@dataclass(frozen=True)
class Pen:
    sheet: Image.Image
    frame: np.ndarray  # from the pen's own coordinates to the sheet's
    random: np.random.Generator
    ink: tuple[int, int, int] = BODY

    def at(self, x: float, y: float, scale: float = 1, facing: int = 1, turn: float = 0) -> "Pen":
        """A pen on the same sheet with its origin moved here; `turn` is in degrees."""
        cos, sin = scale * np.cos(np.radians(turn)), scale * np.sin(np.radians(turn))
        return replace(self, frame=self.frame @ [[facing * cos, -facing * sin, x], [sin, cos, y], [0, 0, 1]])

    def using(self, ink: tuple[int, int, int]) -> "Pen":
        return replace(self, ink=ink)

    def polygon(self, outline: Outline) -> None:
        for points in parse(outline):
            placed = points @ self.frame[:2, :2].T + self.frame[:2, 2]
            ImageDraw.Draw(self.sheet).polygon(placed.ravel().tolist(), self.ink)

    def box(self, x: float, bottom: float, half_width: float, top: float) -> None:
        left, right = x - half_width, x + half_width
        self.polygon([(left, bottom), (left, top), (right, top), (right, bottom)])

    def blob(self, outline: Outline) -> None:
        for points in parse(outline):
            self.polygon(curve(points, closed=True))

    def disc(self, x: float, y: float, radius: float) -> None:
        angles = np.linspace(0, 2 * np.pi, 40)
        self.polygon(np.column_stack([x + radius * np.cos(angles), y + radius * np.sin(angles)]))

    def limb(self, outline: Outline) -> None:
        """A smooth stroke through points of x, y and radius."""
        for points in parse(outline):
            spine = curve(points)
            side = normals(spine) * spine[:, 2:]
            left, right = spine[:, :2] + side, spine[:, :2] - side
            for index in range(len(spine) - 1):
                self.polygon([left[index], left[index + 1], right[index + 1], right[index]])
            self.disc(*spine[0])
            self.disc(*spine[-1])


def normals(spine: np.ndarray) -> np.ndarray:
    along = np.gradient(spine[:, :2], axis=0)
    return along[:, ::-1] * [-1, 1] / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-9)
