"""Why one image ranks above another."""

from PySide6.QtWidgets import QWidget

from curator.project import Tile, explain_order
from curator.ui.dialogs.base import Dialog, Thumbnail
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.scores import signed
from curator.ui.pictures import Pictures
from curator.ui.widgets import STRETCH, ElidedLabel, column, label, row, scrolling


class WhyDialog(Dialog):
    def __init__(self, parent: QWidget, pictures: Pictures, above: Tile, below: Tile) -> None:
        super().__init__(parent, "Why is this above that?")
        ranked = above.ranked
        assert ranked
        reasons, sentences = explain_order(ranked, above.row, below.row)
        self.bars = Bars("What separates them", accent=True)
        reach = max(0.05, *(abs(reason.difference) for reason in reasons))
        bars = [
            Bar(reason.name, reason.difference, reason.scores, tip=f"{signed(reason.difference)} in log-odds")
            for reason in reasons
        ]
        self.bars.show_bars(bars, -reach, reach)
        sides = []
        for tile in (above, below):
            caption = ElidedLabel("muted")
            caption.setText(f"{tile.label} · {tile.candidate.filename}")
            sides.append(column(Thumbnail(pictures, tile.candidate, 290, 190), caption, spacing=4))
        self.summary = label(" ".join(sentences), wrap=True)
        self.summary.setFixedWidth(588)
        legend = label("An amber bar speaks for the first picture, and a grey one against it.", "small")
        self.lay_out(
            row(*sides),
            self.summary,
            scrolling(column(self.bars, STRETCH), "Reasons"),
            legend,
            dismiss="Close",
            grows=2,
        )
        self.resize(624, min(680, 400 + self.bars.height()))
