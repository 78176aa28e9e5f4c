"""Why one of a paragraph's images ranks above another."""

import math
from typing import NamedTuple

from curator.project.taste.ranked import Ranked

NEGLIGIBLE = 0.005


class Reason(NamedTuple):
    name: str
    scores: str  # the two images', in words
    difference: float  # log-odds in favour of the image above


def explain_order(ranked: Ranked, above: int, below: int) -> tuple[list[Reason], list[str]]:
    """Each category's part, the strongest first, and a few sentences that sum up."""
    pairs = zip(ranked.scores[above], ranked.scores[below], strict=True)
    scores = [" vs ".join("–" if math.isnan(score) else f"{score:.1f}" for score in pair) for pair in pairs]
    differences = (ranked.contributions[above] - ranked.contributions[below]).tolist()
    reasons = list(map(Reason, ranked.taste.names, (*scores, "", ""), differences))
    reasons.sort(key=lambda reason: -reason.difference)
    lead, figures = sum(differences), ranked.standings
    if ranked.blend.prior == "flat":
        sentences = ["The book is set to order by votes alone, so taste does not count."]
    elif abs(lead) < NEGLIGIBLE:
        sentences = ["By your taste they are level."]
    else:
        side, chief = ("left", reasons[0].name) if lead > 0 else ("right", reasons[-1].name)
        sentences = [f"Your taste favours the one on the {side}, chiefly for {chief}."]
    if figures.selected[above] or figures.selected[below]:
        records = [f"{figures.selected[row]:.0f} of {figures.shown[row]:.0f}" for row in (above, below)]
        sentences.append(f"The left one won {records[0]} picks, against {records[1]}.")
    boosts = [figures.composite[row] / figures.posterior_mean[row] - 1 for row in (above, below)]
    if max(boosts) > NEGLIGIBLE:
        sentences.append(f"Duels and rankings add {boosts[0]:.0%}, against {boosts[1]:.0%}.")
    if figures.composite[above] < figures.composite[below]:
        sentences.append("Your own votes put the left one first, and they overrule the scores.")
    return reasons, sentences
