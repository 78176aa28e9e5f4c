"""Bringing a finished job's pictures into the book's folder."""

from curator.book.atomic import scratch_folder
from curator.book.story import Status
from curator.images.decode import UnreadableImage, opened
from curator.images.recipe import Recipe
from curator.project.draft import CURATOR, Draft, command
from curator.project.edits.candidates import mark_paragraph
from curator.project.generation.comfyui import ComfyUI, Output
from curator.project.generation.errors import Refused
from curator.project.ingest.destinations import folder_for, generated_stem, include_generated
from curator.project.writer import Writer
from curator.storage.orders import Job


def wanted(outputs: list[Output], recipe: Recipe, *, previews: bool) -> list[Output]:
    """What changes with the seed, unlike a depth map or an input. Of that, what was saved, if any was."""
    made = [each for each in outputs if each.type == "output" or (previews and each.type == "temp")]
    seeded = [each for each in made if each.node in recipe.seeded_nodes] or made
    return [each for each in seeded if each.type == "output"] or seeded


def deliver(writer: Writer, server: ComfyUI, job: Job, outputs: list[Output]) -> None:
    """Names come from the job, not from the server: each is safe, and a second try adds no second copy."""
    book = writer.refresh()
    if job.paragraph not in book.by_id:
        raise Refused("This version of the book lacks the paragraph that a picture was made for.")
    folder = folder_for(book, job.paragraph)
    folder.mkdir(parents=True, exist_ok=True)
    with scratch_folder(folder) as scratch:
        draft = scratch / "download"
        for number, output in enumerate(outputs, 1):
            server.download(output, draft)
            try:
                with opened(draft) as file:
                    suffix = str(file.format).lower().replace("jpeg", "jpg")
            except UnreadableImage as error:
                raise Refused(f"ComfyUI made a file that Curator cannot use: {error}.") from error
            target = folder / f"{generated_stem(job.seed, number)}.{suffix}"
            if not target.exists():
                draft.replace(target)
            writer.submit(include_generated(), CURATOR)


@command("")
def reopen(draft: Draft, paragraph: int) -> None:
    """One that needed new candidates has them now, and waits for a pick again."""
    if draft.book.by_id[paragraph].status is Status.NEEDS_CANDIDATES:
        mark_paragraph(draft, paragraph, status=Status.OPEN)
