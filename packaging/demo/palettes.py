"""Colour schemes. Distance runs along a ramp from the darkest foreground to the haze at the horizon."""

from dataclasses import dataclass

import numpy as np
from PIL import ImageColor


def colours(codes: str) -> np.ndarray:
    return np.array([ImageColor.getrgb(f"#{code}") for code in codes.split()], np.float32) / 255


def ramp(stops: np.ndarray, position: np.ndarray | float) -> np.ndarray:
    """The colour at each position from 0 to 1 along evenly spaced stops."""
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(position, places, channel) for channel in stops.T], axis=-1).astype(np.float32)


@dataclass(frozen=True)
class Palette:
    sky: np.ndarray  # zenith to horizon
    land: np.ndarray  # near to far
    light: np.ndarray
    fire: np.ndarray
    cloth: np.ndarray
    night: bool


def _palette(sky: str, land: str, accents: str, night: bool = False) -> Palette:
    return Palette(colours(sky), colours(land), *colours(accents), night)


PALETTES = {
    "ember": _palette("3b1032 a32c35 ee7038 ffc873", "190714 4e1226 a1302e f08a4b", "ffe6a8 ffb347 c9261f"),
    "gold": _palette("2f6670 8fae92 f2cf85 ffe9b0", "1c120f 5a3020 b5723a f3c47c", "fff3cf ffb24a c03220"),
    "dusk": _palette("1d1a4d 5d3a86 d9648a ffbd8f", "0e0a24 2d1f57 75418a e68a9a", "ffe2bd ffb05c e03c4c"),
    "dawn": _palette("3e6aa6 93a5cf f4b9b4 ffe6c2", "141a38 39447a 8683b4 edbdbd", "fff2d8 ffc06b d8403e"),
    "blood": _palette("12040c 4d0a18 ac1c1e f2622e", "080207 26060f 671018 c9382a", "ffc890 ff9a3c d8452a"),
    "jade": _palette("0b2e33 1f6a5e 7fbf8b eaf2b0", "04130f 0d3a30 2f7c5c a6d79a", "fbffd0 ffe27a c8402a"),
    "frost": _palette("2b4f73 6a9abb b9d9e4 f2f5ea", "0a1626 22425f 5c8bab c4dfe8", "ffffff ffbf66 cf3030"),
    "storm": _palette("10161f 2b3c4a 5d7d80 c2cdb0", "05090d 142630 3a5a60 93ada2", "f2f8e0 ffb655 b8322a"),
    "moon": _palette(
        "050a24 10235a 26549a 74aed6", "02040f 0a1738 1d3f78 5b92c4", "dff0ff ffb856 b52c3c", True
    ),
    "teal": _palette(
        "03121f 07344a 12707a 6fd0b8", "010a10 052733 0f5a64 52b3a6", "e2fff0 ffc45e cf4434", True
    ),
    "witch": _palette(
        "0b0620 2b1257 6a2a91 d477c4", "06030f 1b0c38 4b2178 a75cb4", "ffe0f7 6ff5d8 d2345e", True
    ),
}
