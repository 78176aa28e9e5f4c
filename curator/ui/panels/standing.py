"""Why the selected picture stands where it does, in plain words."""

import math

import numpy as np

from curator.book.wording import counted, ordinal
from curator.project import Tile
from curator.ranking.taste import LOOK, STORY_MATCH
from curator.ui.panels.bars import Bar, Bars
from curator.ui.panels.section import Section
from curator.ui.panels.weights import TOGETHER
from curator.ui.widgets import column, label

NO_EFFECT, NO_VOTES = 0.005, "no votes"


def _parts(tile: Tile) -> list[Bar]:
    """What each source adds, with the picture's place by that alone."""
    assert tile.ranked
    parts = tile.ranked.contributions
    sources = {STORY_MATCH: parts[:, -2], LOOK: parts[:, -1], TOGETHER: parts[:, :-2].sum(axis=1)}
    reach = max(1e-6, *(abs(each).max() for each in sources.values()))
    bars = []
    for name, adds in sources.items():
        own = adds[tile.row]
        place = ordinal(int((adds > own).sum()) + 1)
        tip = f"By {name} alone it would come {place}. To the right lifts it; to the left lowers it."
        bars.append(Bar(name, own / reach, place, tip=tip) if own else Bar(name, 0, "–", faded=True))
    return bars


def _adjustments(tile: Tile) -> list[Bar]:
    """The composite's, each as the share that it adds."""
    assert tile.ranked
    figures, at, blend = tile.ranked.standings, tile.row, tile.ranked.blend
    picks = figures.posterior_mean[at] / figures.prior_mean[at] - 1 if figures.shown[at] else math.nan
    duels = math.nan if math.isnan(figures.elo[at]) else blend.elo_weight * figures.elo_quantile[at]
    chosen, shown = figures.selected[at], figures.shown[at]
    record = f"Picked by {chosen} of {shown}" if shown > 1 else "Picked" if chosen else "Passed over"
    rankings = blend.borda_weight * figures.borda_quantile[at]
    gains = {record if figures.shown[at] else "Picks": picks, "Duels": duels, "Rankings": rankings}
    return [
        Bar(name, 0, NO_VOTES, faded=True) if math.isnan(gain) else Bar(name, min(gain, 0.5), _gain(gain))
        for name, gain in gains.items()
    ]


def _gain(gain: float) -> str:
    if abs(gain) < NO_EFFECT:
        return "no gain"
    return f"{gain:+.0%}".replace("-", "−") if gain < 2 else "a lot"


def _remarks(tile: Tile) -> str:
    assert tile.ranked
    split, said = tile.ranked.standings.polarization[tile.row], []
    if tile.place:
        said.append(f"You ranked it {ordinal(tile.place)}, which counts before any score.")
    elif tile.lift:
        lifted, passed = counted(tile.lift, "place"), counted(-tile.lift, "other")
        said.append(
            f"Duels and rankings lift it {lifted}." if tile.lift > 0 else f"You put {passed} above it."
        )
    if not math.isnan(split):
        said.append("The reviewers disagree about it." if split else "The reviewers agree about it.")
    if tile.candidate.note:
        said.append(f"Set aside: {tile.candidate.note}")
    return " ".join(said)


class StandingSection(Section):
    def __init__(self) -> None:
        self.parts = Bars("What lifts or lowers it", accent=True, figure=NO_VOTES)
        self.adjustments = Bars("Adjustments", accent=True, figure=NO_VOTES)
        self.summary, self.remarks = label(role="small", wrap=True), label(role="small", wrap=True)
        self._votes = label("Votes on the picture itself adjust that:", "small", wrap=True)
        body = column(self.summary, self.parts, 4, self._votes, self.adjustments, self.remarks, spacing=2)
        super().__init__("This picture", body)
        self.show_tile(None)

    def show_tile(self, tile: Tile | None) -> None:
        shown = tile if tile and tile.ranked else None
        summary = "Select a candidate to see why it stands where it does."
        if shown and shown.ranked:
            learned = shown.ranked.learned
            place = ordinal(int((learned > learned[shown.row]).sum()) + 1)
            summary = f"By your taste it comes {place} of {len(learned):,}:"
            summary = "Nothing is known of it yet." if np.isnan(learned[shown.row]) else summary
        self.summary.setText(summary)
        self.parts.show_bars(_parts(shown) if shown else [], -1, 1, glide=False)
        self.adjustments.show_bars(_adjustments(shown) if shown else [], -0.5, 0.5, glide=False)
        self._votes.setVisible(shown is not None)
        self.remarks.setText(_remarks(shown) if shown else "")
        self.remarks.setVisible(bool(self.remarks.text()))
