"""Things that people made, about 100 tall."""

import numpy as np
from pen import BODY, CLEAR, CLOTH, FIRE, Pen


def arch(pen: Pen, x: float, bottom: float, half_width: float, top: float) -> None:
    spring = top - half_width * 1.5
    rise = np.linspace(0, np.pi / 3, 12)
    across, up = half_width * (2 * np.cos(rise) - 1), spring + half_width * np.sqrt(3) * np.sin(rise)
    right = np.column_stack([x + across, up])
    pen.polygon(
        [(x + half_width, bottom), *right, *(right[::-1] * (-1, 1) + (2 * x, 0)), (x - half_width, bottom)]
    )


def turret(pen: Pen, x: float, half_width: float, top: float, domed: bool, lit: float) -> None:
    pen.box(x, -8, half_width, top)
    roof = pen.at(x, top, half_width)
    roof.polygon("-1,-.9 -1.3,-.4 -1.3,0 1.3,0 1.3,-.4 1,-.9")
    if domed:
        roof.blob("-.8,0 -1.15,.7 -.7,1.45 0,2 .7,1.45 1.15,.7 .8,0")
        roof.polygon("-.25,1.8 0,3.2 .25,1.8")
    else:
        roof.polygon("-1.2,0 -.5,1.8 0,5.2 .5,1.8 1.2,0")
    for level in np.arange(4, top - half_width - 3, 6):
        for column in np.arange(1.5 - half_width, half_width - 1, 3):
            if pen.random.random() < lit:
                arch(pen.using(FIRE), x + column, level, 0.45, level + 2)


def city(pen: Pen, half_span: float, lit: float) -> None:
    for x in pen.random.uniform(-half_span, half_span, int(half_span / 3)):
        tallest = 16 + 70 * np.exp(-((2 * x / half_span) ** 2))
        slender = pen.random.random() < 0.4
        width, height = (pen.random.uniform(1.6, 2.8), 1) if slender else (pen.random.uniform(4, 9), 0.55)
        turret(pen, x, width, tallest * height * pen.random.uniform(0.55, 1), True, lit)
    pen.box(0, -8, half_span + 8, 4)


def tower(pen: Pen) -> None:
    pen.polygon("-15,-6 -8,12 -5,45 5,45 8,12 15,-6")
    for x, width, top in ((-11, 2.4, 24), (11, 2.2, 32), (-6, 2, 52), (5.6, 1.7, 62), (0, 3.9, 80)):
        turret(pen, x, width, top * pen.random.uniform(0.95, 1.08) if x else top, False, 0)
    arch(pen.using(FIRE), 0, 69, 1.4, 75.5)


def lighthouse(pen: Pen, burning: bool) -> None:
    pen.polygon(
        "-16,-6 -15,14 -11,14 -9,48 -11,50 -11,53 -7,53 -6,74 -9,77 -9,79 9,79 9,77 6,74 "
        "7,53 11,53 11,50 9,48 11,14 15,14 16,-6"
    )
    turret(pen, 0, 5.8, 94, True, 0.12 * burning)
    for x in (-2.6, 2.6):
        arch(pen.using(FIRE if burning else CLEAR), x, 80, 2.1, 89)


def bridge(pen: Pen) -> None:
    """From x = -100 to 100, with the middle of its deck at the origin."""
    x = np.linspace(-100, 100, 60)
    deck = np.column_stack([x, -6 * (x / 100) ** 2])
    pen.polygon([*deck, *np.column_stack([x, -5 - 70 * (1 - np.sqrt(1 - (x / 101) ** 2))])[::-1]])
    for post, level in deck[::4]:
        pen.box(post, level - 1, 0.7, level + 4)


def ship(pen: Pen) -> None:
    pen.limb("0,8,1.3 0,100,.7; 0,96,.2 50,22,.2; 0,96,.2 -48,20,.2; 0,80,.2 -30,14,.2")
    sail = pen.using(CLOTH)
    sail.polygon("0,100 -9,101 -22,96 -10,96 0,94")
    for stripe, x in enumerate(np.linspace(-22, 22, 13)):
        ink = sail if stripe else sail.using(BODY)
        ink.limb([(x, 85 + x * 0.1, 2), (x + 10, 60 + x * 0.05, 2.6), (x * 1.1 + 5, 33 - x * x / 90, 2.2)])
    pen.limb("-28,84,.9 0,87.5,1.3 28,90,.9; -19,28,.25 -34,14,.25; 29,28,.25 22,12,.25")
    pen.polygon("-52,21 -38,14 0,11 38,14 52,22 46,4 34,-6 -34,-6 -46,4")
    pen.limb("42,6,5 53,22,3 56,38,2 62,45,1.6 67,40,1.2 63,36,.7; -42,6,5 -52,20,3 -55,32,1.7 -50,39,.5")
    for x in range(-30, 31, 10):
        pen.disc(x, 13, 3.4)
        pen.limb([(x, 8, 0.5), (x - 13, -8, 0.8)])
    pen.using(FIRE).disc(-48, 33, 1.6)


def ruin(pen: Pen) -> None:
    pen.polygon("-30,-20 -30,78 -22,84 -20,96 4,100 10,90 22,86 30,70 30,-20")
    arch(pen.using(CLEAR), 0, -20, 18, 76)
    for x in (-68, -48, 50, 74):
        top = pen.random.uniform(15, 62)
        pen.polygon([(x - 4, -20), (x - 3.5, top), (x, top + 3), (x + 3.5, top - 4), (x + 4, -20)])


def arcade(pen: Pen) -> None:
    """A wall of pillars with one great arch, 100 high, in the middle."""
    pen.box(0, 0, 900, 900)
    arch(pen.using(CLEAR), 0, 0, 31, 100)
    for side in (-1, 1):
        for bay in range(1, 8):
            arch(pen.using(CLEAR), side * (23 + 26 * bay), 0, 8, 70)
        for level, width in ((0, 3), (3, 1.5), (50, 1.2), (52, 2.4)):
            pen.box(side * 35, level, 4 + width, level + 3)


def sigil(pen: Pen) -> None:
    fire = pen.using(FIRE)
    angles = np.linspace(0, 2 * np.pi, 40)
    for radius in (50, 42, 29):
        fire.limb(np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(40, 0.25)]))
    for turn in range(0, 360, 12):
        strokes = pen.random.uniform((-2, 43.5), (2, 48.5), (4, 2))
        fire.at(0, 0, turn=turn).limb(np.column_stack([strokes, np.full(4, 0.22)]))
    for turn in np.linspace(0, 360, 7, endpoint=False):
        fire.at(0, 0, turn=turn).limb("-32.8,26.2,.14 32.8,26.2,.14")
