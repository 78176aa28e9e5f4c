"""Ballot pages read, and answers written, without a browser."""

import io
import textwrap
import zlib
from base64 import b32encode, b64decode

import lxml.html
from PIL import Image

from curator.formats.answers import MARKER, picture_tag
from curator.project.taste.ranked import roster_of


def tags_by_name(project):
    """By filename, as they are now."""
    book = project.refresh()
    found = (each for paragraph in book.paragraphs for each in roster_of(book, paragraph.id).candidates)
    return {each.filename: picture_tag(book.settings.book_id, each.content_id).hex() for each in found}


def _text(text):
    return len(text.encode()).to_bytes(2) + text.encode()


def wrapped(body):
    data = len(body).to_bytes(3) + zlib.crc32(body).to_bytes(4) + body
    words = textwrap.wrap(b32encode(data + bytes(-len(data) % 10)).decode(), 16)
    return "An answer for Curator.\n\n" + textwrap.fill(" ".join([MARKER, *words]), 68) + "\n"


class Page:
    def __init__(self, project, path=None, **options):
        self.path = path or project.path.with_name("ballot.html")
        self.notices = project.write_ballot(self.path, replace=True, **options)
        self.tags = tags_by_name(project)
        self.root = lxml.html.fromstring(self.path.read_bytes())
        self.shown = {
            int(section.get("data-id")): [each.get("data-tag") for each in section.iter("li")]
            for section in self.root.find_class("question")
        }

    def names(self, paragraph):
        return sorted(name for name, tag in self.tags.items() if tag in self.shown[paragraph])

    def pictures(self, paragraph):
        """By tag."""
        items = self.root.xpath(f"//section[@data-id={paragraph}]//li")
        return {
            each.get("data-tag"): Image.open(io.BytesIO(b64decode(each[0].get("src").partition(",")[2])))
            for each in items
        }

    def answer(self, name, choices, comments=None, time=1000, browser=""):
        """`choices` are, by paragraph id, the filenames in their places."""
        sender, comments = zlib.crc32(f"{name}{browser}".encode()), comments or {}
        body = bytes.fromhex(self.root.get("data-book")) + sender.to_bytes(6) + time.to_bytes(6) + _text(name)
        for paragraph in {**choices, **comments}:
            placed = [self.tags[each] for each in choices.get(paragraph, ())]
            shown = list(dict.fromkeys([*placed, *self.shown[paragraph]]))
            body += paragraph.to_bytes(3) + bytes([len(shown), len(placed)]) + bytes.fromhex("".join(shown))
            body += _text(comments.get(paragraph, ""))
        return wrapped(body)

    def reply(self, name, *favourites):
        """As it is copied from a preview. A favourite is a filename, and perhaps a comment after a space."""
        lines = []
        for filename, _, comment in (each.partition(" ") for each in favourites):
            (radio,) = self.root.xpath(f"//li[@data-tag='{self.tags[filename]}']/input/@id")
            lines.append(f"{self.root.get_element_by_id(f'line-{radio}').text} {comment}")
        opening, *_, closing = self.root.get_element_by_id("reply")
        return "\n".join([f"{opening.text} {name}", *lines, closing.text])


def chosen(project):
    return [(row["paragraph"], row["reviewer"], row["filename"]) for row in project.friends()]
