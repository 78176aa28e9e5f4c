"""Reviewing alt text by the numbers of paragraphs, as the commands and Python do."""

from curator.book.alt_text import AltSource
from curator.book.errors import CuratorError
from curator.project.draft import Draft, command
from curator.project.edits.candidates import set_alt_text
from curator.project.views.alt_text import described_winners


@command("Accept alt text")
def accept_drafts(draft: Draft, paragraph: int | None) -> None:
    for each, alt in described_winners(draft.book, paragraph):
        if alt.source is AltSource.MODEL:
            set_alt_text(each.candidate, alt.text).run(draft)


@command("Alt text")
def describe_winner(draft: Draft, paragraph: int, text: str, filename: str | None) -> None:
    winners = [each.candidate for each, _ in described_winners(draft.book, paragraph)]
    meant = [each for each in winners if filename in (None, each.filename)]
    if len(meant) != 1:
        names = ", ".join(each.filename for each in winners)
        raise CuratorError(
            f"Name one of the winners of paragraph {paragraph}: {names}."
            if winners
            else f"Paragraph {paragraph} has no winner."
        )
    set_alt_text(meant[0], text).run(draft)
