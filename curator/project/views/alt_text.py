"""Each picture's alt text: the user's own, or else a model's draft, or else words from the story."""

import math
from collections import Counter
from collections.abc import Sequence

from curator.book.alt_text import AltSource, AltText, narration
from curator.book.labels import labels_for
from curator.book.wording import counted
from curator.formats.writers.pages import export_language
from curator.project.snapshot import Snapshot, derived
from curator.project.views.illustrations import Chosen, illustrations_of
from curator.project.views.rows import Row
from curator.storage import alt_drafts
from curator.storage.commits import Topic

ALT_TEXT_COLUMNS = ("paragraph", "filename", "state", "alt_text")
_LOOKS_BACK = 6  # paragraphs, for one that is not all speech


@derived(lambda book, number: book.stamp(Topic.STORY), keep=math.inf)
def _scene(book: Snapshot, number: int) -> str:
    before = book.paragraphs[max(number - _LOOKS_BACK, 0) : number]
    return narration([each.text for each in before if each.chapter == before[-1].chapter])


def alt_texts(book: Snapshot, chosen: Sequence[Chosen], *, for_review: bool = False) -> list[AltText]:
    """A draft in another language than the book's is there to be translated, and is not exported."""
    drafts, language = alt_drafts.read(book.db), export_language(book.story)
    word = labels_for(language).illustration
    titles = {chapter.number: chapter.title for chapter in book.chapters}

    def alt_text(each: Chosen) -> AltText:
        image, paragraph = each.candidate, each.paragraph
        if image.alt:
            return AltText(image.alt, AltSource.USER)
        draft = drafts.get((image.image, image.crop))
        if draft and (for_review or language.partition("-")[0] in ("", draft.language)):
            return AltText(draft.text, AltSource.MODEL)
        subject = _scene(book, paragraph.number) or titles.get(paragraph.chapter) or book.title_page["title"]
        return AltText(f"{word}: {subject}" if subject else word, AltSource.STORY)

    return list(map(alt_text, chosen))


def described_winners(book: Snapshot, paragraph: int | None = None) -> list[tuple[Chosen, AltText]]:
    only = None if paragraph is None else book.numbered(paragraph).id
    chosen = [each for each in illustrations_of(book) if only in (None, each.paragraph.id)]
    return list(zip(chosen, alt_texts(book, chosen, for_review=True), strict=True))


def alt_text_rows(book: Snapshot, paragraph: int | None) -> list[Row]:
    return [
        dict(
            zip(
                ALT_TEXT_COLUMNS,
                (each.paragraph.number, each.candidate.filename, str(alt.source), alt.text),
                strict=True,
            )
        )
        for each, alt in described_winners(book, paragraph)
    ]


def alt_text_notice(sources: Sequence[AltSource]) -> str:
    """What is still to be done. Empty if nothing is."""
    counts = Counter(sources)
    drafts, defaults = counts[AltSource.MODEL], counts[AltSource.STORY]
    parts = [f"{counted(drafts, 'draft')} not yet reviewed"] if drafts else []
    parts += [f"{counted(defaults, 'picture')} not yet described"] if defaults else []
    return f"Alt text: {', '.join(parts)}." if parts else ""
