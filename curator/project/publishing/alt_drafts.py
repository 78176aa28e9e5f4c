"""Having the model draft alt text for every winner that has none."""

import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path

from curator.book.alt_text import LONGEST_DRAFT, AltSource, tidied_draft
from curator.book.errors import CuratorError
from curator.book.languages import LANGUAGES
from curator.book.progress import Progress
from curator.book.wording import counted, listed
from curator.formats.export import Illustration
from curator.formats.writers.pages import export_language
from curator.images.facts import holds
from curator.project.draft import MODEL, Command, Draft
from curator.project.snapshot import Snapshot
from curator.project.views.alt_text import described_winners
from curator.project.views.illustrations import Chosen
from curator.project.writer import Writer
from curator.scoring.jobs import Scorer
from curator.scoring.prompts import IMAGE_SIDE, alt_text_prompt, is_multilingual
from curator.storage import alt_drafts
from curator.storage.alt_drafts import AltDraft

STAGE = "Drafting alt text"


def undescribed(book: Snapshot, *, again: bool = False) -> list[Chosen]:
    """One for each picture that wants a draft, however often it is used. `again` includes earlier drafts."""
    wanted = (AltSource.STORY, AltSource.MODEL) if again else (AltSource.STORY,)
    found = (each for each, alt in described_winners(book) if alt.source in wanted)
    return list({(each.candidate.image, each.candidate.crop): each for each in found}.values())


def draft_alt_texts(
    writer: Writer,
    model: Callable[[], AbstractContextManager[Scorer]],
    progress: Progress,
    *,
    again: bool = False,
) -> list[str]:
    """Each draft is saved as it arrives, so a cancelled run goes on where it stopped."""
    book = writer.refresh()
    if not (wanted := undescribed(book, again=again)):
        return ["No winner is without alt text or a draft of it."]
    if book.db.cannot_save:
        raise CuratorError(f"{book.db.path} is read-only, so it could not keep the drafts.")
    language = export_language(book.story).partition("-")[0] or "en"
    problems = []
    progress("Loading the model", 0, 0)
    with model() as scorer, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        written_in = language if language in LANGUAGES and is_multilingual(scorer.label) else "en"
        prompt = alt_text_prompt(LANGUAGES[written_in])
        for done, each in enumerate(wanted):
            report = partial(progress, STAGE, done, len(wanted))
            report()
            image, shown = each.candidate, Path(scratch) / f"{done}.png"
            if not holds(image.path, image.content_id):
                problems.append((image.filename, "the file is missing or has been overwritten"))
                continue
            Illustration(each.paragraph.number, image.path, crop=image.crop).load(IMAGE_SIDE).save(
                shown, compress_level=1
            )
            if text := _described(scorer, shown, prompt, report):
                writer.submit(Command("", partial(_keep, book, each, AltDraft(text, written_in))), MODEL)
            else:
                problems.append((image.filename, "the model said nothing"))
            shown.unlink()
        progress(STAGE, len(wanted), len(wanted))
    count = counted(len(wanted) - len(problems), "picture")
    notices = [f"{scorer.label} drafted alt text for {count}. Read each: a model makes mistakes."]
    if written_in != language:
        notices.append(
            "These drafts are in English, and stay out of the book until you translate or accept them."
        )
    return [*notices, f"No draft for {len(problems):,}:", *listed(problems)] if problems else notices


def _described(scorer: Scorer, picture: Path, prompt: str, checkpoint: Callable[[], None]) -> str:
    answer = ""
    with closing(scorer.write(picture, prompt)) as pieces:
        for piece in pieces:
            checkpoint()
            if len(answer := answer + piece) > LONGEST_DRAFT + 50:  # enough to see where a sentence ends
                break
    return tidied_draft(answer)


def _keep(book: Snapshot, chosen: Chosen, alt: AltDraft, draft: Draft) -> None:
    if draft.book.memo is not book.memo:  # its ids may be other pictures'
        raise CuratorError("The book’s file was replaced meanwhile. Draft the rest again.")
    alt_drafts.write(draft.db, chosen.candidate.image, chosen.candidate.crop, alt)
