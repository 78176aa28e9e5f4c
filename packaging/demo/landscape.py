"""Sky, weather, land, water and trees."""

import numpy as np
from canvas import Canvas, blurred, smoothstep
from palettes import ramp
from pen import FIRE, Pen


def sky(canvas: Canvas, horizon: float, sun: tuple[float, float], radius: float, cloud: float = 0.4) -> None:
    palette = canvas.palette
    canvas.sun = sun
    distance = canvas.distance(*sun)
    height = canvas.y / horizon * 0.82 + 0.34 * np.exp(-distance * 2.6) + 0.012 * canvas.noise(1, 9)
    canvas.rgb = ramp(palette.sky, height)
    if palette.night:
        stars = canvas.random.random(distance.shape) ** 700 * canvas.random.random(distance.shape) ** 3
        canvas.shine(palette.light, blurred(stars, 0.6) * 5 * np.clip(0.85 - height, 0, 1))
    if radius:
        disc = np.clip((radius - distance) * canvas.unit, 0, 1)
        seas = (
            smoothstep(-0.4, 1.4, canvas.noise(1.2 / radius, 1.2 / radius, octaves=4)) * 0.25 * palette.night
        )
        canvas.shine(palette.light, 0.6 * np.exp(-np.maximum(distance - radius, 0) * 13))
        canvas.cover(palette.light, disc * (0.97 - seas * 1.6))
    _clouds(canvas, horizon, cloud, height)


def _clouds(canvas: Canvas, horizon: float, amount: float, height: np.ndarray) -> None:
    glare = np.exp(-canvas.distance(*canvas.sun) * 1.9)
    slant = canvas.between(-0.16, 0.16) * (canvas.x - 0.5) * (horizon - canvas.y) / horizon
    for rows, shade in ((11, 0.1), (5, 0.3)):
        swirl = canvas.noise(7, 9, octaves=3) * 0.005
        field = canvas.warped(
            canvas.noise(1.7, rows), canvas.x + swirl, np.abs(canvas.y + slant + swirl) ** 1.5
        )
        field = field + 2.2 * amount - 1.25 - 1.3 * glare**2
        density = smoothstep(0, 0.55, field)
        lit = canvas.lit_edge(smoothstep(-0.2, 2.2, field), 9)
        canvas.cover(ramp(canvas.palette.sky, height - shade + lit * (0.6 + 1.6 * glare)), density * 0.85)
        canvas.open_sky *= 1 - 0.6 * density


def mist(canvas: Canvas, level: float, thickness: float, amount: float = 0.6, tone: float = 0.95) -> None:
    drift = canvas.noise(2, 9, octaves=5)
    band = np.exp(-(((canvas.y - level) / thickness + 0.3 * drift) ** 2))
    canvas.cover(ramp(canvas.palette.land, tone), np.clip(band * amount * (0.85 + 0.15 * drift), 0, 1))


def mountains(
    canvas: Canvas, base: float, height: float, far: float, near: float, count: int, drop: float = 0.06
) -> None:
    for index, depth in enumerate(np.linspace(far, near, count)):
        foot = base + index * drop
        valley = 1 - 0.55 * np.exp(-(((canvas.x - canvas.sun[0]) / 0.25) ** 2))
        ridge = (
            foot
            - canvas.down(height) * (0.15 + canvas.skyline(canvas.between(1.5, 3), 0.47, sharp=True)) * valley
        )
        under = np.maximum(canvas.y - ridge, 0)
        slope = blurred(np.broadcast_to(np.gradient(ridge, axis=1), under.shape), 3) * canvas.height
        spurs = canvas.noise(5, 9, octaves=5) * 0.2 * under**0.9
        facing = canvas.warped(slope, canvas.x + spurs, canvas.y) * np.tanh((canvas.sun[0] - canvas.x) * 9)
        lit = (smoothstep(-0.04, 0.1, facing) - 0.4) * np.exp(-under * 7)
        fog = smoothstep(-height * 0.7, 0.09, canvas.y - foot)
        canvas.layer(canvas.below(ridge), depth + 0.15 * lit + 0.17 * fog, rim=0.25)
        mist(canvas, foot + 0.02, 0.04, 0.35, depth + 0.25)


def dunes(canvas: Canvas, horizon: float, ground: float) -> np.ndarray:
    """Returns the crest of the nearest."""
    for share in np.linspace(0, 1, 5):
        crest = (
            horizon
            + (ground - horizon) * share**1.5
            + (0.5 - canvas.skyline(2.2 - 1.6 * share, 0.2)) * (0.06 + 0.05 * share)
        )
        under = np.maximum(canvas.y - crest, 0)
        slope = np.broadcast_to(np.gradient(crest, axis=1), under.shape) * canvas.height
        sweep = canvas.x + np.sin(under * 42 / (0.6 + share)) * (0.03 + under * 0.5) + under
        lit = smoothstep(-0.004, 0.012, canvas.warped(blurred(slope, 6), sweep, canvas.y))
        ripples = np.sin(under * 520 / (0.5 + share) + canvas.noise(5, 7, octaves=2) * 3) * 0.014 * share
        canvas.layer(
            canvas.below(crest),
            0.82 - 0.56 * share + (0.2 * lit + ripples) * np.exp(-under * 4) - under * 0.7,
            0.5,
        )
    return crest[0]


def water(canvas: Canvas, horizon: float) -> None:
    nearness = np.clip((canvas.y - horizon) / (1 - horizon), 0, 1)
    perspective = 0.5 + (canvas.x - 0.5) / (0.4 + 1.2 * nearness), nearness**0.6
    waves = canvas.warped(canvas.noise(7, 60, 0.7, 3), *perspective)
    canvas.ripples = waves * (0.25 + 1.3 * nearness)
    reflection = np.dstack([canvas.mirrored(channel, horizon) for channel in np.moveaxis(canvas.rgb, 2, 0)])
    sea = canvas.below(horizon)
    canvas.cover(reflection, sea)
    canvas.cover(
        ramp(canvas.palette.land, 0.6 - 0.5 * nearness),
        sea * np.clip(0.2 + nearness * (0.5 + 0.1 * waves), 0, 1),
    )
    road = np.exp(-(((canvas.x - canvas.sun[0]) / (0.04 + 0.13 * nearness)) ** 2))
    canvas.shine(canvas.palette.light, sea * smoothstep(1.5, 2.7, waves + 1.7 * road) * (0.06 + road))
    canvas.open_sky *= 1 - sea
    mist(canvas, horizon, 0.014, 0.45)


def swell(canvas: Canvas, level: float, height: float, depth: float) -> None:
    """One rank of storm waves."""
    phase = canvas.x / canvas.across(height) * 0.55 + canvas.skyline(1.5, 0.3) * 4 + canvas.between(0, 6)
    crest = level + canvas.down(height) * (
        np.abs(np.sin(phase + 0.3 * np.sin(phase) ** 2)) - 0.6 - 0.5 * canvas.skyline(2, 0.55)
    )
    under = canvas.y - crest
    lace = canvas.warped(canvas.noise(12, 40, 0.7, 4), canvas.x, under * 0.8 + canvas.y * 0.2)
    mask = canvas.below(crest)
    canvas.layer(mask, depth + 0.26 * np.exp(-np.abs(under) * 16) - 0.08, 0.7)
    foam = np.exp(-np.abs(lace) * 6) * np.exp(-np.abs(under) * 26) + smoothstep(
        0.012, 0, under + 0.005 * lace
    )
    spray = np.exp(-np.abs(under) * 55) * smoothstep(-0.5, 2.5, canvas.noise(9, 9, 0.9))
    canvas.shine(canvas.palette.sky[-1], 0.55 * foam * mask + 0.7 * spray)


def crag(
    canvas: Canvas,
    x: float,
    top: float,
    half_width: float,
    depth: float,
    fog: float = 0,
    waterline: float | None = None,
) -> None:
    """A rock with a level top to stand on."""
    strata = canvas.noise(6, 13, 0.55)
    under = np.maximum(canvas.y - top, 0) / canvas.down(1)
    outside = np.abs(canvas.x - x) / canvas.across(1) - half_width - 0.8 * under + 0.016 * strata
    shoulders = smoothstep(0.75, 1.5, np.abs(canvas.x - x) / canvas.across(half_width)) * (
        0.07 * canvas.skyline(12, 0.6)
    )
    summit = top + (canvas.skyline(9, 0.6) - 0.7) * 0.012 + shoulders
    mask = np.clip(-outside * canvas.unit, 0, 1) * canvas.below(summit)
    if waterline:
        mask = mask * (1 - canvas.below(waterline))
        mask = mask + 0.75 * canvas.mirrored(mask, waterline) * canvas.below(waterline)
    facets = smoothstep(0.02, 0.08, canvas.lit_edge(canvas.noise(11, 4, 0.55, 5) * 0.3, 4))
    canvas.layer(mask, depth + fog * under + 0.075 * facets * np.exp(np.minimum(outside, 0) * 7 - under * 2))


def ground(canvas: Canvas, level: float, depth: float) -> None:
    """A grassy bank."""
    line = level + (canvas.skyline(1.5) - 0.8) * 0.025
    pen = canvas.pen()
    for column in canvas.random.integers(canvas.width, size=450):
        blade = canvas.place(
            pen,
            column / canvas.width,
            line[0, column] + 0.004,
            canvas.between(0.1, 0.2) ** 2,
            turn=canvas.between(-30, 30),
        )
        blade.polygon("-5,0 0,60 18,100 8,55 5,0")
    canvas.paint(pen, depth + 0.04, rim=0.4)
    canvas.layer(canvas.below(line), depth + 0.1 * np.exp(-np.abs(canvas.y - line) * 25), rim=0)


def pine(pen: Pen) -> None:
    pen.polygon("-1.3,-20 0,100 1.3,-20")
    for height in np.arange(10, 98, 3.6):
        for side in (-1, 1):
            reach = side * (103 - height) * pen.random.uniform(0.13, 0.25)
            droop = height - abs(reach) * 0.35
            pen.polygon(
                [
                    (0, height + 6),
                    (reach * 0.5, droop + 3.5),
                    (reach, droop + 1),
                    (reach * 0.6, droop - 1),
                    (0, height - 2),
                ]
            )


def pines(canvas: Canvas, level: float, size: float, depth: float, count: int, clearing: float = 0) -> None:
    pen = canvas.pen()
    for x in canvas.random.random(count):
        if abs(x - 0.5) >= clearing:
            pine(canvas.place(pen, x, level + canvas.between(0, 0.03), size * canvas.between(0.55, 1.1)))
    canvas.paint(pen, depth, rim=0.15)
    canvas.layer(canvas.below(level - 0.02 * canvas.skyline(3)), depth, rim=0)


def old_tree(pen: Pen, length: float = 46, girth: float = 2.6, forks: int = 5) -> None:
    bend, lean = pen.random.normal(0, length * 0.05, 2)
    pen.limb([(0, 0, girth), (bend, length / 2, girth * 0.85), (lean, length, girth * 0.72)])
    if forks == 5:
        pen.polygon(
            [
                (-girth * 3, -3),
                (-girth * 1.3, 2),
                (-girth * 0.8, 9),
                (girth * 0.8, 9),
                (girth * 1.3, 2),
                (girth * 3, -3),
            ]
        )
    if forks <= 1:
        for x, y, turn in pen.random.normal((0, length * 0.7, 0), (3.6, 2.6, 90), (9, 3)):
            pen.at(x, y, turn=turn).polygon("0,0 .8,.7 2,.6 3,0 2,-.6 .8,-.7")
    if forks:
        side = pen.random.choice([-1, 1])
        for turn, share in (
            (side * pen.random.uniform(5, 20), 0.7),
            (-side * pen.random.uniform(25, 55), 0.5),
        ):
            old_tree(
                pen.at(lean, length, turn=turn),
                length * pen.random.uniform(0.5, 0.72),
                girth * share,
                forks - 1,
            )


def sparks(canvas: Canvas, x: float, y: float, spread: float, count: int) -> None:
    pen = canvas.pen()
    for across, up in canvas.random.normal(0, 100, (count, 2)):
        canvas.place(pen, x, y, spread).using(FIRE).disc(across, up * 0.7, canvas.between(0.08, 0.3) / spread)
    canvas.paint(pen, 0)


def lightning(canvas: Canvas, x: float, reach: float) -> None:
    def bolt(pen: Pen, length: int, width: float) -> None:
        path = np.cumsum(canvas.random.normal((0, -2.5), (1.7, 0.9), (length, 2)), axis=0)
        pen.limb(np.column_stack([np.vstack([(0, 0), path]), np.linspace(width, width / 4, length + 1)]))
        for start in path[2:-6:9]:
            bolt(pen.at(*start, turn=canvas.between(-50, 50)), length // 3, width / 2.2)

    pen = canvas.pen()
    bolt(canvas.place(pen, x, 0, reach / canvas.down(1)), 40, 0.4)
    canvas.burn(
        np.asarray(pen.sheet.getchannel(0).resize(canvas.size), np.float32) / 255, canvas.palette.light
    )


def rain(canvas: Canvas) -> None:
    streaks = canvas.warped(canvas.noise(260, 9, octaves=1), canvas.x + canvas.y * 0.22, canvas.y)
    canvas.shine(canvas.palette.sky[-1], smoothstep(1.6, 3.2, streaks) * 0.16)
