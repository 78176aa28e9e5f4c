"""People and beasts, about 100 tall, facing right. A `flaw` is one of the slips that generators make."""

from itertools import pairwise

import numpy as np
from pen import BODY, CLOTH, FIRE, Pen, curve, normals, parse

# The sword arm from shoulder to hand, and the blade's angle.
POSES = {
    "raised": ("5,78,3.2 13,89,2.3 17,104,1.7", -14),
    "lowered": ("5,78,3.2 12,66,2.3 20,56,1.7", -125),
    "pointing": ("5,78,3.2 18,77,2.3 31,82,1.7", -58),
}


def streamers(pen: Pen, length: float, width: float, count: int, sag: float) -> None:
    """Hair, manes and cloaks, blown to the left."""
    phase = pen.random.uniform(0, 6)
    t = np.linspace(0, 1, 7)
    for share in np.linspace(0, 1, count):
        reach = length * pen.random.uniform(0.85, 1.1)
        x = -reach * t ** (1 + 0.5 * share) * (1 - 0.4 * share)
        y = -reach * t * (0.2 + sag * share) + np.sin(t * 7 + phase + share) * t * length * 0.06
        pen.limb(np.column_stack([x, y, width * np.array([0.55, 0.7, 0.9, 1, 1, 0.7, 0.03])]))


def sword(pen: Pen, shining: bool) -> None:
    pen.limb("0,-5,1.3 0,-3,.8 0,3,.8; -5.5,4.5,.6 0,3,1 5.5,4.5,.6")
    pen.using(FIRE if shining else BODY).polygon("-1.4,4 -1.2,40 0,46 1.2,40 1.4,4")


def _heroine_above_the_waist(pen: Pen, pose: str, flaw: str, shining: bool) -> None:
    streamers(pen.using(CLOTH).at(-3, 79), 56, 5.2, 9, 0.8)
    streamers(pen.at(-1, 93), 21, 2.3, 5, 0.5)
    pen.blob(
        "-7,50 -4.5,63 -7.5,77 -3,82 4,82 7.5,78 9,71 4.8,63 7.5,50 0,46; -3.5,91 -1,97 5,96.5 7,91 6,86 1,86"
    )
    pen.limb("0,80,2.4 1,88,2; -6,78,3.2 -14,67,2.3 -8,57,1.7")
    arm, angle = POSES[pose]
    pen.limb(arm)
    x, y, _ = parse(arm)[0][-1]
    pen.disc(x, y, 2.4)
    if flaw == "floating_sword":
        x, y, angle = x + 24, y + 22, angle + 60
    sword(pen.at(x, y, turn=angle), shining)
    if flaw == "extra_limb":
        pen.limb(
            "-5,78,3.2 -17,90,2.3 -20,105,1.9; 4,68,3 20,66,2.3 33,70,1.9; 2,52,5 22,42,3.6 30,22,3 36,18,1.8"
        )


def heroine(pen: Pen, pose: str = "lowered", flaw: str = "", shining: bool = False) -> None:
    _heroine_above_the_waist(pen, pose, flaw, shining)
    pen.limb("-2,52,5.5 -8,31,3.4 -11,21,3.5 -15,3,2.1; 3,52,5.5 11,32,3.4 11,21,3.4 12,3,2.1")
    pen.limb("-16,1,2.2 -9,0,1.5; 11,1,2.2 19,0,1.4")
    pen.polygon("-6,58 -12,39 -5,41 0,37 6,41 13,41 6,58")


def sorcerer(pen: Pen, flaw: str = "") -> None:
    streamers(pen.at(-4, 46), 42, 5, 6, 0.9)
    pen.polygon("-26,-1 -15,10 -10,45 -11,76 -4,84 6,83 11,76 9,45 13,10 21,-1")
    pen.blob(
        "-7,82 -7,93 -8,103 1,100 8,93 7,83; 8,78 20,71 29,74 25,60 18,48 10,62; "
        "-9,78 -20,70 -28,70 -23,52 -11,62"
    )
    pen.limb("27,73,1.6 33,76,1.3 39,78,.5; -28,-1,.9 -29,60,1.1 -28,102,1.3 -34,111,1 -29,119,.8 -23,113,.3")
    if flaw == "extra_limb":
        pen.limb("6,78,3.5 14,95,2.5 12,114,1.3; 8,50,4 26,40,2.6 42,46,1.3")
    fire = pen.using(FIRE)
    fire.blob("35,82 30,87 32,94 36,104 37,95 40,88")
    fire.limb("1,91,.5 2.4,90.6,.5; 4.6,90.6,.5 6,91,.5; -29,112,1.4 -29,113,1.4")


def giant(pen: Pen) -> None:
    for side in (-1, 1):
        half = pen.at(0, 0, facing=side)
        half.blob("-2,40 11,40 11,54 19,68 22,79 12,85 5,88 -2,88; -1,82 4,83 6.5,92 4,98 -1,99")
        half.limb("7,44,7.5 15,24,5.5 17,12,5 18,-6,4; 4,94,2.6 12,97,2.2 16,104,1.4 12,113,.2")
        for x, y in ((14, 82), (19, 81), (23, 78)):
            half.at(x, y, turn=20 - x * 2.6).polygon("-2,0 0,11 2,0")
        half.using(FIRE).polygon("1,90.4 4.4,92.6 4,90.2")
    pen.limb("19,77,7 31,64,5 39,62,4.6 50,60,2.8; -19,77,7 -30,61,5 -31,52,4.6 -30,40,2.8")
    for hand in (pen.at(50, 60, turn=-10), pen.at(-30, 40, turn=-85)):
        for turn in (-50, -15, 15, 45):
            hand.at(0, 0, turn=turn).limb("0,0,2 8,1.5,1.2 14,-3,.2")


def rider(pen: Pen, pose: str, flaw: str) -> None:
    horse = pen.at(0, 0, 0.58)
    horse.blob("-60,88 -46,100 -20,95 5,96 22,102 39,88 41,68 28,55 0,52 -28,58 -48,60 -61,72")
    horse.limb(
        "25,84,17 41,109,12 56,125,7; 57,125,7.5 66,115,7 76,101,4; 55,131,2.4 56,141,.4;"
        "26,66,9 27,42,5 26,32,4 25,10,2.6 27,2,3.8; 32,66,8 50,49,4.4 48,38,3 43,27,2.6 38,21,3.4;"
        "-46,78,15 -47,53,8.5 -59,34,4 -62,10,2.7 -61,2,3.8; "
        "-40,72,13 -32,53,8 -40,33,3.8 -32,10,2.6 -28,2,3.6;"
        "72,106,.6 48,100,.6 12,112,.6"
    )
    if flaw == "extra_limb":
        horse.limb("0,60,9 4,34,4 0,10,2.7 2,2,3.8; -14,62,9 -12,34,4 -18,10,2.7 -16,2,3.8")
    streamers(horse.at(-58, 91), 46, 4.2, 6, 1)
    for x, y in ((52, 131), (45, 126), (38, 119), (31, 112)):
        streamers(horse.at(x, y), 17, 3, 2, 0.3)
    _heroine_above_the_waist(pen.at(-2, 26, 0.62), pose, flaw.replace("extra_limb", ""), False)


def stag(pen: Pen, flaw: str = "") -> None:
    pen = pen.at(0, 0, 0.55)
    pen.blob("-54,88 -42,98 -15,95 8,97 22,101 37,88 36,68 22,57 0,57 -26,64 -44,64 -55,74")
    pen.limb(
        "23,84,16 36,106,12 42,128,7.5; 42,130,8 53,128,5.6 65,124,3; 38,134,1.6 30,139,3 22,141,.4;"
        "22,68,8 23,36,3.2 22,10,2 24,0,2.4; 28,68,7 34,38,3.2 35,10,2 38,0,2.4; -53,92,4 -60,84,2;"
        "-41,80,13 -42,56,7 -54,38,3.2 -55,10,2 -53,0,2.4; -36,76,11 -30,56,6.5 -39,36,3 -34,10,2 -31,0,2.4"
    )
    if flaw == "extra_limb":
        pen.limb("0,64,8 4,36,3.2 0,10,2 2,0,2.4; -12,66,8 -13,36,3.2 -18,10,2 -16,0,2.4")
    for side, turn in ((1, 2), (-1, 14)):
        pen.at(42, 135, 1, side, turn).limb(
            "0,0,2.2 12,14,2 27,29,1.7 31,49,1.2 25,66,.3; 7,9,1.5 5,20,1 1,27,.2; "
            "17,19,1.5 14,33,1 10,42,.2;"
            "27,29,1.4 39,37,1 44,49,.2; 30,40,1.3 22,49,.9 17,58,.2; 31,48,1.1 37,58,.8 38,67,.2"
        )
    pen.using(FIRE).disc(49, 131, 1.1)


def _scaly_body(pen: Pen, points: np.ndarray) -> None:
    pen.limb(points)
    spine = curve(points, steps=7)
    for (x, y, girth), out in zip(spine, normals(spine), strict=True):
        turn = np.degrees(np.arctan2(-out[0], out[1]))
        pen.at(x, y, girth * pen.random.uniform(0.9, 1.1), turn=turn).polygon("-.45,.8 -.6,1.85 .45,.8")


def _wyrm_head(pen: Pen) -> None:
    pen.polygon(
        "-4,5 3,7 8,7.5 11,5 19,4.5 22,5.5 25,2 23.5,-2.5 22,1 20,-1.5 19,1 17,-1.5 16,.6 "
        "14,-1.5 13,.2 7,-1.5 "
        "12,-5 14,-3.5 14.5,-6.5 17,-5 17,-8 20.5,-6 20,-11 16,-11 8,-8 0,-8 -4,-4"
    )
    pen.limb("4,5,2 -4,11,1.5 -14,13,.2; 0,3,2 -8,6,1.3 -16,5,.2; 2,-6,1.6 -3,-11,1 -9,-13,.2")
    pen.using(FIRE).polygon("6,4.6 10.4,3 7.4,2.6")


def serpent(pen: Pen, flaw: str = "") -> None:
    neck = parse("-4,-14,10 6,14,9 0,38,8 -13,60,7 -12,82,6 4,94,5.2 20,90,5")[0]
    neck[1:-2, :2] += pen.random.normal(0, 2.2, (4, 2))
    _scaly_body(pen, neck)
    _wyrm_head(pen.at(21, 90, 1.05, turn=pen.random.uniform(-42, -18)))
    for x, scale in ((-42, 1), (-84, 0.7)):
        _scaly_body(pen.at(x, 0, scale), parse("-19,-16,7 -14,14,7 0,26,7 14,14,7 19,-16,7")[0])
    if flaw == "extra_limb":
        pen.limb("0,40,5 20,34,3.4 34,46,2.2 40,45,1; -12,64,4.5 -32,58,3 -42,70,1.4")


def dragon(pen: Pen, flaw: str = "") -> None:
    """In flight and breathing fire, with its origin at the shoulder."""
    _scaly_body(
        pen,
        parse("-104,6,.4 -88,-10,1.4 -68,-8,2.4 -48,-14,4.2 -26,-9,7.5 -2,-3,10.5 16,6,6 26,17,4 40,18,3.4")[
            0
        ],
    )
    _wyrm_head(pen.at(41, 18, 0.68, turn=-14))
    pen.limb("-24,-10,5.5 -18,-21,3 -29,-27,1.6 -28,-34,.8; 3,-6,3.6 3,-16,2 12,-18,1.2 14,-23,.5")
    pen.polygon("-102,3 -112,8 -111,18 -102,11")
    wings = [(0.82, pen.random.uniform(-34, -22)), (1, pen.random.uniform(0, 18))]
    for scale, turn in wings + [(0.7, 95)] * (flaw == "extra_limb"):
        _wing(pen.at(-2, 2, scale, turn=turn))
    for share in pen.random.random(170):
        x, y = 54 + 58 * share, 11 - 22 * share + pen.random.normal(0, 0.4 + 4.2 * share)
        width = pen.random.uniform(0.3, 1.5) * (1.1 - share)
        pen.using(FIRE).limb(
            [(x - 3, y + 1, 0.1), (x, y, width), (x + 6, y - 2 + share * pen.random.normal(1, 2), 0.05)]
        )


def _wing(pen: Pen) -> None:
    wrist = np.array([6.0, 44.0])
    tips = parse("-34,88 -52,60 -50,32 -24,-6")[0]
    for first, second in pairwise(tips):
        scallop = curve(np.array([first, (first + second) * 0.39 + wrist * 0.22, second]))
        pen.using(CLOTH).polygon([wrist, *scallop])
    pen.using(CLOTH).polygon([wrist, tips[-1], (0, 0), (-5, 22)])
    pen.limb("0,0,4 -4,22,2.4 6,44,2; 6,44,1.6 11,49,1 11,54,.2")
    for tip in tips[:-1]:
        pen.limb([(*wrist, 1.6), (*((wrist + tip) / 2 + (1, 3)), 1.1), (*tip, 0.3)])


def flock(pen: Pen, count: int) -> None:
    for x, y, turn in pen.random.normal(0, (60, 26, 16), (count, 3)):
        bird = pen.at(x, y, pen.random.uniform(0.6, 1.2), turn=turn)
        lift = pen.random.uniform(0, 6)
        for side in (-1, 1):
            bird.limb([(0, 0, 1.1), (side * 4, 3, 0.9), (side * 10, lift, 0.15)])
