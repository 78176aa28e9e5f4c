"""One scene for each paragraph of the story."""

from dataclasses import dataclass

import buildings
import figures
import landscape as land
import numpy as np
from canvas import Canvas, smoothstep


@dataclass(frozen=True)
class Shot:
    x: float  # where the subject stands
    facing: int  # 1 is right, -1 left
    near: float  # how large it is drawn
    flaw: str


def _pose(canvas: Canvas) -> str:
    return canvas.random.choice(list(figures.POSES))


def _birds(canvas: Canvas, depth: float = 0.3) -> None:
    pen = canvas.pen()
    figures.flock(
        canvas.place(pen, canvas.between(0.2, 0.8), canvas.between(0.15, 0.3), 0.15),
        canvas.random.integers(3, 10),
    )
    canvas.paint(pen, depth, rim=0)


def _lookout(
    canvas: Canvas, shot: Shot, top: float, size: float, pose: str = "", shining: bool = False
) -> None:
    land.crag(canvas, shot.x - shot.facing * canvas.across(0.13), top, 0.25, 0.03)
    pen = canvas.pen()
    figures.heroine(
        canvas.place(pen, shot.x, top + 0.003, size * shot.near, shot.facing),
        pose or _pose(canvas),
        shot.flaw,
        shining,
    )
    canvas.paint(pen, 0.02)


def desert(canvas: Canvas, shot: Shot) -> None:
    horizon = canvas.between(0.6, 0.72)
    sun_x = canvas.random.choice([shot.x, 1 - shot.x], p=[0.6, 0.4])
    land.sky(
        canvas,
        horizon,
        (sun_x, horizon - canvas.between(0.1, 0.3)),
        canvas.between(0.08, 0.27),
        canvas.between(0.1, 0.5),
    )
    land.mountains(canvas, horizon, canvas.between(0.05, 0.2), 0.85, 0.85, 1)
    pen = canvas.pen()
    buildings.ruin(
        canvas.place(pen, 1 - shot.x + shot.facing * 0.1, horizon + 0.02, canvas.between(0.12, 0.3))
    )
    canvas.paint(pen, 0.62)
    crest = land.dunes(canvas, horizon, horizon + 0.14)
    pen = canvas.pen()
    hoof = int(canvas.unit * 0.12 * shot.near)
    column = int(shot.x * canvas.width)
    back, front = crest[column - hoof * shot.facing], crest[column + hoof * shot.facing]
    slope = np.degrees(np.arctan2((back - front) * canvas.height, 2 * hoof))
    figures.rider(
        canvas.place(
            pen, shot.x, max(crest[column], (back + front) / 2) + 0.008, 0.4 * shot.near, shot.facing, slope
        ),
        _pose(canvas),
        shot.flaw,
    )
    canvas.paint(pen, 0.03)
    _birds(canvas)


def harbour(canvas: Canvas, shot: Shot) -> None:
    horizon = canvas.between(0.58, 0.7)
    land.sky(
        canvas, horizon, (canvas.between(0.25, 0.75), canvas.between(0.2, 0.4)), canvas.between(0.05, 0.16)
    )
    land.mountains(canvas, horizon, 0.25, 0.85, 0.85, 1)
    for depth, size, lit in ((0.6, 0.46, 0.06), (0.3, 0.34, 0.3)):
        pen = canvas.pen()
        buildings.city(
            canvas.place(pen, 1 - shot.x + canvas.between(-0.1, 0.1), horizon, size * shot.near), 130, lit
        )
        canvas.paint(pen, depth + 0.16 * smoothstep(horizon - 0.2, horizon, canvas.y))
    pen = canvas.pen()
    buildings.lighthouse(canvas.place(pen, shot.x - shot.facing * 0.14, horizon, 0.36), burning=False)
    canvas.paint(pen, 0.35)
    land.water(canvas, horizon)
    if shot.flaw or canvas.random.random() < 0.5:
        _lookout(canvas, shot, 0.9, 0.25, "lowered")
    else:
        _boat(canvas, shot.x, horizon + 0.17, 0.2, shot.facing, 0.05)
    _birds(canvas)


def _boat(canvas: Canvas, x: float, waterline: float, size: float, facing: int, depth: float) -> None:
    pen = canvas.pen()
    buildings.ship(canvas.place(pen, x, waterline, size, facing))
    canvas.paint(pen, depth, waterline=waterline)


def voyage(canvas: Canvas, shot: Shot) -> None:
    horizon = canvas.between(0.55, 0.7)
    land.sky(
        canvas,
        horizon,
        (canvas.between(0.3, 0.7), horizon - canvas.between(0.15, 0.35)),
        canvas.between(0.07, 0.22),
        canvas.between(0.3, 0.6),
    )
    land.mountains(canvas, horizon - 0.01, canvas.between(0.04, 0.2), 0.75, 0.55, 2, drop=0.015)
    land.water(canvas, horizon)
    _boat(canvas, (shot.x + 0.5) / 2, horizon + 0.13, 0.46 * shot.near, shot.facing, 0.04)
    _birds(canvas)


def serpent(canvas: Canvas, shot: Shot) -> None:
    sea = canvas.between(0.68, 0.76)
    land.sky(
        canvas,
        sea,
        (shot.x + shot.facing * 0.1, sea - canvas.down(0.42)),
        canvas.random.choice([0, 0.2]),
        0.75,
    )
    land.lightning(canvas, 1 - shot.x + shot.facing * canvas.between(0, 0.2), sea)
    land.swell(canvas, sea, 0.025, 0.62)
    land.swell(canvas, sea + 0.04, 0.04, 0.48)
    pen = canvas.pen()
    figures.serpent(
        canvas.place(
            pen, shot.x, sea + 0.06, 0.62 * min(shot.near, 1.05) / canvas.down(1) ** 0.6, shot.facing
        ),
        shot.flaw,
    )
    canvas.paint(pen, 0.06 + 0.22 * smoothstep(sea - 0.3, sea + 0.1, canvas.y), rim=1)
    land.swell(canvas, sea + 0.1, 0.055, 0.33)
    pen = canvas.pen()
    buildings.ship(
        canvas.place(
            pen, 1 - shot.x + shot.facing * 0.06, sea + 0.125, 0.27, -shot.facing, canvas.between(6, 18)
        )
    )
    canvas.paint(pen, 0.03)
    land.swell(canvas, sea + 0.16, 0.05, 0.2)
    land.swell(canvas, sea + 0.25, 0.09, 0.08)
    land.rain(canvas)


def forest(canvas: Canvas, shot: Shot) -> None:
    floor = canvas.between(0.78, 0.86)
    x = (shot.x + 0.5) / 2
    land.sky(canvas, floor * 0.7, (x + canvas.between(-0.1, 0.1), canvas.between(0.25, 0.45)), 0, 0)
    for depth, count, size, clearing in ((0.86, 16, 0.7, 0.03), (0.66, 10, 0.9, 0.12), (0.42, 6, 1.1, 0.24)):
        pen = canvas.pen()
        level = floor - depth * 0.12
        for place in (np.arange(count) + canvas.random.random(count)) / count:
            if abs(place - x) > clearing:
                land.old_tree(
                    canvas.place(pen, place, level, size * canvas.between(0.8, 1.1) / canvas.down(1)),
                    girth=canvas.between(1.2, 2.4),
                )
        canvas.paint(pen, depth, rim=0.25)
        land.ground(canvas, level, depth)
        land.mist(canvas, level, 0.09, 0.5, depth + 0.3)
    pen = canvas.pen()
    figures.stag(canvas.place(pen, x, floor, 0.42 * shot.near, shot.facing), shot.flaw)
    for edge in (canvas.between(0, 0.1), canvas.between(0.9, 1)):
        land.old_tree(
            canvas.place(pen, edge, floor + 0.02, canvas.between(0.9, 1.1) / canvas.down(1)), girth=4
        )
    canvas.paint(pen, 0.07)
    land.ground(canvas, floor, 0.05)
    land.sparks(canvas, x, floor - canvas.down(0.33), 0.2, 60)


def tower(canvas: Canvas, shot: Shot) -> None:
    deck = canvas.between(0.66, 0.76)
    x = 1 - shot.x + shot.facing * 0.04
    land.sky(
        canvas,
        deck,
        (x - shot.facing * canvas.between(0, 0.25), canvas.between(0.22, 0.4)),
        canvas.between(0.08, 0.22),
        0.55,
    )
    land.mountains(canvas, deck - 0.04, 0.26, 0.85, 0.5, 3, drop=0.13)
    pen = canvas.pen()
    start = shot.x - shot.facing * 0.2
    span = abs(x - start) / canvas.across(1) / 2
    buildings.bridge(canvas.place(pen, (x + start) / 2, deck, span))
    buildings.tower(canvas.place(pen, x, deck + 0.01, (deck - 0.06) / canvas.down(1) * min(shot.near, 1)))
    figures.heroine(
        canvas.place(pen, (x + start) / 2 - shot.facing * 0.04, deck, 0.13, shot.facing),
        _pose(canvas),
        shot.flaw,
    )
    canvas.paint(pen, 0.12)
    land.crag(canvas, x + shot.facing * 0.03, deck + 0.01, 0.13, 0.12, fog=0.5)
    land.crag(canvas, start - shot.facing * 0.08, deck + 0.015, 0.15, 0.1, fog=0.4)
    land.mist(canvas, 0.97, 0.1, 0.65, 0.7)
    land.pines(canvas, 1.04, 0.3, 0.02, 34, clearing=0.2)
    _birds(canvas, 0.15)


def hall(canvas: Canvas, shot: Shot) -> None:
    floor = canvas.between(0.7, 0.78)
    x = 0.5 + (0.5 - shot.x) * canvas.between(0, 0.6)
    land.sky(canvas, floor, (x, floor - canvas.down(0.25)), 0, 0.2)
    for depth, size in ((0.78, 0.46), (0.56, 0.62), (0.34, 0.84)):
        pen = canvas.pen()
        buildings.arcade(canvas.place(pen, x, floor, size))
        canvas.paint(pen, depth + 0.35 * (canvas.y - floor) - 0.25 * np.abs(canvas.x - x) + 0.1, rim=0.7)
    pen = canvas.pen()
    buildings.sigil(
        canvas.place(
            pen, x, floor - canvas.down(0.26 * shot.near), 0.44 * shot.near, turn=canvas.between(0, 50)
        )
    )
    canvas.paint(pen, 0)
    land.water(canvas, floor)
    pen = canvas.pen()
    figures.sorcerer(canvas.place(pen, x, floor + 0.05, 0.38 * shot.near, -shot.facing), shot.flaw)
    canvas.paint(pen, 0.04, waterline=floor + 0.05)
    pen = canvas.pen()
    figures.heroine(
        canvas.place(pen, shot.x - shot.facing * 0.12, 0.95, 0.32, shot.facing), "lowered", shot.flaw
    )
    canvas.paint(pen, 0.01, waterline=0.95)
    land.sparks(canvas, x, floor - 0.25, 0.2, 40)


def duel(canvas: Canvas, shot: Shot) -> None:
    land.sky(canvas, 0.8, (1 - shot.x, canvas.between(0.25, 0.4)), canvas.random.choice([0, 0.24]), 0.7)
    land.lightning(canvas, shot.x + canvas.between(-0.15, 0.1), 0.75)
    land.mountains(canvas, 0.82, 0.22, 0.8, 0.62, 2)
    pen = canvas.pen()
    figures.giant(
        canvas.place(
            pen, 1 - shot.x, 0.98, 0.8 * min(shot.near, 1.03) / canvas.down(1) ** 0.7, -shot.facing, -5
        )
    )
    canvas.paint(pen, 0.12 + 0.5 * smoothstep(0.35, 1.05, canvas.y + 0.03 * canvas.noise(5, 4)), rim=0.9)
    land.mist(canvas, 0.92, 0.12, 0.8, 0.7)
    _lookout(
        canvas,
        Shot(shot.x - shot.facing * 0.05, shot.facing, shot.near, shot.flaw),
        0.86,
        0.28,
        "raised",
        shining=True,
    )
    land.sparks(canvas, shot.x, 0.55, 0.18, 30)


def dragon(canvas: Canvas, shot: Shot) -> None:
    horizon = canvas.between(0.62, 0.72)
    land.sky(
        canvas, horizon, (canvas.between(0.3, 0.7), canvas.between(0.3, 0.5)), canvas.between(0.06, 0.22), 0.5
    )
    land.mountains(canvas, horizon, 0.3, 0.85, 0.35, 4, drop=0.08)
    land.pines(canvas, 1.0, 0.17, 0.1, 90)
    pen = canvas.pen()
    size = 0.43 * min(shot.near, 1.08)
    figures.dragon(
        canvas.place(
            pen,
            0.5 - shot.facing * 0.03,
            canvas.between(0.43, 0.5),
            size,
            shot.facing,
            canvas.between(-10, 14),
        ),
        shot.flaw,
    )
    canvas.paint(pen, 0.05, rim=0.8)


def homecoming(canvas: Canvas, shot: Shot) -> None:
    horizon = canvas.between(0.6, 0.68)
    x = 1 - shot.x + shot.facing * 0.08
    land.sky(
        canvas,
        horizon,
        (canvas.between(0.35, 0.6), horizon - canvas.between(0.02, 0.12)),
        canvas.between(0.04, 0.1),
        0.5,
    )
    land.mountains(canvas, horizon, 0.08, 0.8, 0.8, 1)
    land.water(canvas, horizon)
    size, foot = 0.42 * min(shot.near, 1.1), horizon - 0.04
    lamp = foot - canvas.down(size * 0.845)
    along, off = np.abs(canvas.x - x), canvas.y - lamp - (canvas.x - x) * shot.facing * -0.08
    canvas.shine(
        canvas.palette.fire * 0.6 + 0.4, np.exp(-((off / (0.008 + 0.11 * along)) ** 2) - along * 2.6) * 1.5
    )
    pen = canvas.pen()
    buildings.lighthouse(canvas.place(pen, x, foot, size), burning=True)
    canvas.paint(pen, 0.2)
    canvas.shine(canvas.palette.fire, 2.5 * np.exp(-canvas.distance(x, lamp) * 22))
    land.crag(canvas, x + shot.facing * 0.04, foot, 0.14, 0.2, waterline=horizon + 0.05)
    for share, place in zip(
        (0.1, 0.25, 0.5, 1), canvas.random.permutation([-0.28, -0.15, -0.04, 0.07]), strict=True
    ):
        _boat(
            canvas,
            0.5 + shot.facing * place,
            horizon + 0.15 * share,
            0.04 + 0.12 * share,
            shot.facing,
            0.5 - 0.4 * share,
        )
    _lookout(
        canvas, Shot(shot.x - shot.facing * 0.12, shot.facing, shot.near, shot.flaw), 0.9, 0.24, "lowered"
    )
    _birds(canvas)
