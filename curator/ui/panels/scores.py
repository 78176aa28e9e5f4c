"""The selected image's category scores, and what each adds to its learned score."""

import math

from curator.project import Tile
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.section import Section
from curator.ui.widgets import column, label


def signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−") if abs(value) >= 0.005 else "0.00"


class ScoresSection(Section):
    def __init__(self) -> None:
        self.bars, self.note = (
            Bars("Scores of the selected image", figure_first=True, note="+0.00"),
            label(role="small", wrap=True),
        )
        super().__init__(
            "Scores", column(self.bars, self.note, spacing=3), label("score · what it adds", "small")
        )

    def show_tile(self, tile: Tile | None) -> None:
        if tile is None or tile.ranked is None:
            self.bars.show_bars([], 0, 1)
            self.note.setText(
                tile.candidate.note.capitalize()
                if tile and tile.candidate.note
                else "Select a candidate to see its scores."
            )
            return
        ranked, scores = tile.ranked, tile.ranked.scores[tile.row]
        figures = [
            "–" if math.isnan(score) else f"{score:.1f}" if abs(score) >= 1 else f"{score:.2f}"
            for score in scores
        ]
        match = float(ranked.features.story_match[tile.row, 0])
        others = "–" if math.isnan(match) else f"{match:.1f}".replace("-", "−"), ""
        rows = zip(ranked.taste.names, ranked.contributions[tile.row], (*figures, *others), strict=True)
        reach = max(0.05, float(abs(ranked.contributions).max()))
        bars = [Bar(name, adds, figure, signed(adds), faded=figure == "–") for name, adds, figure in rows]
        self.bars.show_bars(bars[-2:] + bars[:-2], -reach, reach, glide=False)
        if tile.candidate.note:
            self.note.setText(f"Set aside: {tile.candidate.note}")
        elif all(figure == "–" for figure in figures):
            self.note.setText("The categories are not scored yet.")
        else:
            self.note.setText("Log-odds against this paragraph's average image.")
