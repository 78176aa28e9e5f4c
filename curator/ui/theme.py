"""Colours, type and icons, in light and dark."""

from dataclasses import dataclass, fields
from functools import cache
from string import Template

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QGuiApplication, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

from curator.book.locations import RESOURCES

STORY_FAMILY = "Gentium Book Plus"
DESIGNED_FOR_PIXELS = 13  # sizes are written for a system font this large


@dataclass(frozen=True)
class Colours:
    surround: QColor  # behind the pictures: neutral, so that it tints none of them
    panel: QColor
    page: QColor
    raised: QColor
    hover: QColor
    line: QColor
    text: QColor
    muted: QColor
    faint: QColor
    accent: QColor  # for text and thin lines
    fill: QColor  # the same amber, for areas
    on_fill: QColor


def _colours(codes: str) -> Colours:
    return Colours(*(QColor(f"#{code}") for code in codes.split()))


DARK = _colours("161616 212121 1c1c1c 2e2e2e 3a3a3a 363636 e9e9e9 a6a6a6 707070 eaa948 eaa948 1d1505")
LIGHT = _colours("dcdcdc f3f3f3 fbfaf7 ffffff e4e4e4 cfcfcf 1d1d1d 5c5c5c 969696 9c5400 f0a838 1d1505")
_current = DARK


def colours() -> Colours:
    return _current


@cache
def _font_scale() -> float:
    return QFontInfo(QApplication.font()).pixelSize() / DESIGNED_FOR_PIXELS


def scaled(pixels: float) -> int:
    """A size that holds text, grown or shrunk with the system's font."""
    return round(pixels * _font_scale())


def apply_theme(choice: str) -> None:
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
    wanted = LIGHT if choice == "light" or (choice == "system" and system_is_light) else DARK
    scale = _font_scale()
    _font_scale.cache_clear()
    if wanted is _current and scale == _font_scale() and app.styleSheet():
        return
    _current = wanted
    app.setPalette(_palette(wanted))
    names = {field.name: getattr(wanted, field.name).name() for field in fields(wanted)}
    sheet = Template((RESOURCES / "window.qss").read_text(encoding="utf-8"))
    sizes = {"small": f"{scaled(12)}px", "heading": f"{scaled(15)}px"}
    app.setStyleSheet(sheet.substitute(names | sizes, resources=RESOURCES.as_posix()))


def _palette(c: Colours) -> QPalette:
    palette, role = QPalette(c.raised, c.panel), QPalette.ColorRole
    for colour, roles in [
        (c.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText]),
        (c.raised, [role.Base, role.ToolTipBase]),
        (c.fill, [role.Highlight, role.Accent]),
        (c.on_fill, [role.HighlightedText]),
        (c.faint, [role.PlaceholderText]),
    ]:
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, c.faint)
    return palette


@cache
def _load_story_fonts() -> None:
    for path in (RESOURCES / "fonts").glob("*.ttf"):
        QFontDatabase.addApplicationFont(str(path))


def story_font(pixels: int) -> QFont:
    _load_story_fonts()
    font = QFont(STORY_FAMILY)
    font.setPixelSize(scaled(pixels))
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return font


def small_font(*, bold: bool = False) -> QFont:
    font = QApplication.font()
    font.setPixelSize(scaled(12))
    font.setBold(bold)
    return font


def icon(name: str, colour: QColor | None = None) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=colour or _current.muted, color_disabled=_current.faint)


def glyph(name: str, colour: QColor, size: int, ratio: float) -> QPixmap:
    """An icon for code that paints many times a second."""
    return _glyph(name, colour.name(), size, ratio)


@cache
def _glyph(name: str, colour: str, size: int, ratio: float) -> QPixmap:
    pixmap = icon(name, QColor(colour)).pixmap(QSize(round(size * ratio), round(size * ratio)), 1.0)
    pixmap.setDevicePixelRatio(ratio)
    return pixmap
