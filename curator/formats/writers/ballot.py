"""The page on which a friend votes, from the files in resources/ballot."""

import hashlib
from base64 import b64encode
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from curator.book.ballot import MOST_PLACES
from curator.book.direction import direction_of
from curator.book.languages import tag_of
from curator.book.locations import RESOURCES
from curator.book.progress import Progress
from curator.book.story import BookParagraph, Run, Story
from curator.formats import answers, preview_replies
from curator.formats.writers.ballot_pictures import Offer, Picture, fit_pictures
from curator.formats.writers.plates import picture_pool
from curator.formats.writers.templates import templates_in

_FOLDER = RESOURCES / "ballot"
_AIMED_AT_BYTES = 18_000_000  # a mail adds a third, and most servers stop at 25 MB
_FEWEST_BYTES_EACH = 12_000  # below this a picture is not worth judging, so the file grows instead
_MARKUP_BYTES_EACH = 600
_LONGEST_TEXT = 6000
# From the passage, as `main:has()` would search the whole page for every picture on every tap.
_REVEAL = "#{passage}:has(#{picture}:checked) ~ #replying #line-{picture} {{ display: block; }}\n"


class Question(NamedTuple):
    paragraph: BookParagraph
    offers: Sequence[Offer]


def _runs(paragraph: BookParagraph) -> Iterator[Run]:
    room = _LONGEST_TEXT
    for run in paragraph.style.runs(paragraph.text):
        if len(run.text) > room:
            yield run._replace(text=f"{run.text[:room]} […]")
            return
        room -= len(run.text)
        yield run


def _base64(data: bytes) -> str:
    return b64encode(data).decode()


def _source(*names: str) -> str:
    return "\n".join((_FOLDER / name).read_text("utf-8") for name in names)


def _allowance(source: str) -> str:
    """The hash by which the page's policy allows it and nothing else."""
    return f"'sha256-{_base64(hashlib.sha256(source.encode()).digest())}'"


def _reply_lines(book_tag: bytes, questions: Sequence[Question]) -> dict[str, str]:
    """By the id of a picture's radio button, the line that it adds to a reply where no script runs."""
    lines = {}
    for passage, (paragraph, offers) in enumerate(questions, 1):
        tags = [each.tag for each in offers]
        for number, tag in enumerate(tags, 1):
            lines[f"p{passage}-{number}"] = preview_replies.line_for(
                passage, book_tag, paragraph.id, tag, tags
            )
    return lines


def write_ballot(
    story: Story, book_tag: bytes, questions: Sequence[Question], out: Path, progress: Progress
) -> None:
    templates = templates_in("ballot")
    # In the order of their tags, which knows nothing of the ranking.
    questions = [each._replace(offers=sorted(each.offers)) for each in questions]
    tags = b"".join(offer.tag for each in questions for offer in each.offers)
    lines = _reply_lines(book_tag, questions)
    reveals = (_REVEAL.format(passage=each.partition("-")[0], picture=each) for each in lines)
    style = _source("ballot.css", "preview.css") + "".join(reveals)
    script = _source("answer.js", "sending.js", "ballot.js")

    def render(pictures: Iterator[list[Picture]]) -> Iterator[str]:
        return templates.get_template("ballot.html").generate(
            story=story,
            language=tag_of(story.language) or "und",
            chapters={each.number: each.title for each in story.chapters},
            paragraphs=[each.paragraph for each in questions],
            pictures=lambda: next(pictures, []),
            book=book_tag.hex(),
            ballot=hashlib.blake2b(book_tag + tags, digest_size=8).hexdigest(),
            answers=answers,
            most_places=MOST_PLACES,
            replies=preview_replies,
            lines=lines,
            style=style,
            script=script,
            hashes=(_allowance(style), _allowance(script)),
            direction=lambda paragraph: direction_of(paragraph.text[:_LONGEST_TEXT]),
            runs=_runs,
            base64=_base64,
        )

    room = _AIMED_AT_BYTES - sum(len(part.encode()) for part in render(iter(())))
    count = sum(len(each.offers) for each in questions)
    bytes_each = max(_FEWEST_BYTES_EACH, (room // count - _MARKUP_BYTES_EACH) * 3 // 4)

    def prepared() -> Iterator[list[Picture]]:
        fitted = pool.map(lambda each: fit_pictures(each.offers, bytes_each), questions)
        for done, pictures in enumerate(fitted, 1):
            progress("Preparing pictures", done, len(questions))
            yield pictures

    with picture_pool() as pool, out.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(render(prepared()))
