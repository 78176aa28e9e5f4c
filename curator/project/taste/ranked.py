"""A paragraph's candidates with every figure that ranks them."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from curator.book.ballot import Ballot
from curator.book.candidate import Candidate
from curator.book.errors import CuratorError
from curator.images.likeness import near_duplicate_groups
from curator.project.settings import Blend
from curator.project.snapshot import Snapshot, derived
from curator.project.taste.features import feature_inputs, features_of
from curator.ranking.composite import Prior, Standings, Tally, standings, tally
from curator.ranking.features import Features
from curator.ranking.taste import Taste
from curator.ranking.verdicts import obeying
from curator.storage import candidates
from curator.storage.commits import Topic

KEPT = 12  # paragraphs
PRIORS = get_args(Prior)


@dataclass(frozen=True, eq=False)
class Roster:
    """A paragraph's candidates. It outlasts the arrival of scores, as finding the stacks takes a while."""

    candidates: list[Candidate]

    @cached_property
    def images(self) -> np.ndarray:
        return np.array([each.image for each in self.candidates], dtype=np.int64)

    @cached_property
    def stacks(self) -> list[int]:
        """A label for each candidate, shared by near-duplicates, and by a picture and its versions."""
        labels = near_duplicate_groups([each.signature for each in self.candidates])
        return [labels[self.originals.get(row, row)] for row in range(len(labels))]

    @cached_property
    def originals(self) -> dict[int, int]:
        """For the row of each version that is not in use, that of the candidate that it belongs to."""
        found = list(enumerate(self.candidates))
        rows = {each.image: row for row, each in found} | {e.source: row for row, e in found if e.version}
        return {row: rows[e.version_of] for row, e in found if e.version_of in rows and not e.version}

    @cached_property
    def inactive(self) -> set[int]:
        return {each.image for each in self.candidates if not each.active}


@dataclass(frozen=True, eq=False)
class Ranked:
    paragraph: int
    roster: Roster
    features: Features
    taste: Taste
    learned: np.ndarray
    standings: Standings
    blend: Blend

    @property
    def candidates(self) -> list[Candidate]:
        return self.roster.candidates

    @property
    def scores(self) -> np.ndarray:
        return self.features.scores

    @cached_property
    def contributions(self) -> np.ndarray:
        return self.taste.contributions(self.features)

    def best_first(self, by: np.ndarray | None = None) -> list[int]:
        """Rows by falling value, the composite by default. Missing values go last."""
        composite = self.standings.composite
        return np.lexsort((-self.learned, -composite, -(composite if by is None else by))).tolist()


@derived(lambda book, p: (book.stamp(Topic.IMAGES, p), book.folders, book.settings.scorer), KEPT)
def all_time_roster(book: Snapshot, paragraph: int) -> Roster:
    read = candidates.read_for_guest if book.guest else candidates.read
    return Roster(read(book.db, book.folder_paths, paragraph, book.settings.scorer))


def _roster_inputs(book: Snapshot, paragraph: int) -> tuple[Roster, set[int]]:
    roster = all_time_roster(book, paragraph)
    return roster, roster.inactive.intersection(book.winners(paragraph, book.owner))


@derived(_roster_inputs, KEPT)
def roster_of(book: Snapshot, paragraph: int) -> Roster:
    """The owner's winners are on it whatever has become of their files."""
    roster, winners = _roster_inputs(book, paragraph)
    return Roster([each for each in roster.candidates if each.active or each.image in winners])


@derived(lambda book, paragraph: (roster_of(book, paragraph), feature_inputs(book, paragraph)), KEPT)
def roster_features(book: Snapshot, paragraph: int) -> tuple[Roster, Features]:
    roster = roster_of(book, paragraph)
    return roster, features_of(book, paragraph, roster.images.tolist())


@derived(lambda book: book.stamp(Topic.VOTES))
def tally_of(book: Snapshot) -> Tally:
    return tally(book.ballots)


def ranked_paragraph(book: Snapshot, paragraph: int, taste: Taste, prior: Prior | None = None) -> Ranked:
    blend = book.settings.blend._replace(prior=prior or book.settings.blend.prior)
    if blend.prior not in PRIORS:
        raise CuratorError(f"There is no prior “{blend.prior}”. Choose {' or '.join(PRIORS)}.")
    roster, features = roster_features(book, paragraph)
    learned = taste.utility(features)
    figures = standings(tally_of(book), np.full(len(learned), paragraph), roster.images, learned, *blend)
    return Ranked(paragraph, roster, features, taste, learned, figures, blend)


def ballots_by(book: Snapshot, reviewer: str | None, paragraph: int) -> list[Ballot]:
    return [each for each in book.votes.get(paragraph, ()) if each.reviewer == reviewer]


def in_order(book: Snapshot, reviewer: str | None, ranked: Ranked, by: np.ndarray | None = None) -> list[int]:
    """Rows as the reviewer has spoken: picks first, rejects last, and between them rankings and duels hold.

    The composite orders the rest. Sorted `by` something else, rankings and duels do not count.
    """
    paragraph, rows = ranked.paragraph, ranked.best_first(by)
    if not (ballots := ballots_by(book, reviewer, paragraph)):
        return rows
    row_of = dict(zip(ranked.roster.images[rows].tolist(), rows, strict=True))
    winners, rejects = set(book.winners(paragraph, reviewer)), book.rejects(paragraph, reviewer)
    groups = [[each for each in row_of if each in group] for group in (winners, rejects)]
    groups.insert(1, [each for each in row_of if each not in winners and each not in rejects])
    return [row_of[image] for group in groups for image in (obeying(group, ballots) if by is None else group)]
