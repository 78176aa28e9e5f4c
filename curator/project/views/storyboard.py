"""All winners in the story's order."""

from collections import Counter

from curator.book.wording import counted
from curator.book.words import search_terms, searchable
from curator.images.likeness import near_duplicate_groups
from curator.project.snapshot import Snapshot, derived
from curator.project.views.illustrations import everything_but_scores, illustrations_of
from curator.project.views.tiles import Arrangement, Tile


@derived(everything_but_scores)
def _board(book: Snapshot) -> tuple[list[tuple[Tile, str]], int]:
    """Each tile with its searchable text, and how many are repeats."""
    winners = illustrations_of(book)
    groups = near_duplicate_groups([each.candidate.signature for each in winners])
    uses, board = Counter(groups), []
    for winner, group in zip(winners, groups, strict=True):
        warning = "" if winner.candidate.present else "File missing"
        if uses[group] > 1:
            twin = next(w for w, g in zip(winners, groups, strict=True) if g == group and w is not winner)
            same = twin.candidate.image == winner.candidate.image
            warning = f"{'Also used' if same else 'Like the one'} in ¶ {twin.paragraph.number}"
        chapter = f"Chapter {winner.paragraph.chapter}" if winner.paragraph.chapter else ""
        tile = Tile(winner.candidate, f"¶ {winner.paragraph.number}", chapter, warning=warning)
        board.append((tile, searchable(f"{winner.paragraph.text} {winner.candidate.alt}")))
    return board, sum(count - 1 for count in uses.values())


@derived(lambda book, text: everything_but_scores(book))
def arrange_storyboard(book: Snapshot, text: str) -> Arrangement:
    """Those whose paragraph or alt text has these words."""
    (board, repeats), terms = _board(book), search_terms(text)
    tiles = [tile for tile, words in board if all(term in words for term in terms)]
    summary = counted(len(board), "picture") + (f" · {counted(repeats, 'repeat')}" if repeats else "")
    return Arrangement(tiles, f"{len(tiles):,} of {summary}" if terms else summary, len(board))
