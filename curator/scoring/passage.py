"""The text that a question reads for a paragraph."""

from collections.abc import Sequence

from curator.book.story import Paragraph

# A line of dialogue names nobody and nothing, so a short paragraph borrows from those before it.
ENOUGH_CHARACTERS = 200
MAX_CHARACTERS = 900


def passage_for(paragraphs: Sequence[Paragraph], index: int) -> str:
    """The paragraph at `index`, after as much of its chapter's earlier text as it needs."""
    passage = paragraphs[index].text
    for earlier in range(index - 1, -1, -1):
        if len(passage) >= ENOUGH_CHARACTERS or paragraphs[earlier].chapter != paragraphs[index].chapter:
            break
        passage = f"{paragraphs[earlier].text}\n{passage}"
    return ending(passage, MAX_CHARACTERS)


def ending(text: str, characters: int) -> str:
    """Cut `text` from its start, between words where it has any."""
    if len(text) <= characters:
        return text
    start = len(text) - characters
    space = text.find(" ", start - 1, start + min(30, characters // 2))
    return text[max(start, space + 1) :]
