"""Reading a story from any of the kinds of file that Curator knows."""

from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.story import Story

_READERS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".epub": "epub",
    ".docx": "docx",
}
STORY_SUFFIXES = tuple(_READERS)
_UNREAD = {".pdf", ".doc", ".rtf", ".odt", ".pages", ".mobi", ".azw3", ".zip", ".curator"}


def read_story(path: Path) -> Story:
    """The file's suffix chooses the reader; one that is not known means plain text."""
    from curator.formats.readers.chapters import assemble

    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise CuratorError(
            f"Curator cannot read {path.name} as a story. Save it as text, Markdown, HTML, EPUB or DOCX."
        )
    # Each reader brings its own parser, so only the one needed is imported.
    match _READERS.get(suffix):
        case "markdown":
            from curator.formats.readers.markdown import read
        case "html":
            from curator.formats.readers.html import read
        case "epub":
            from curator.formats.readers.epub import read
        case "docx":
            from curator.formats.readers.docx import read
        case _:
            from curator.formats.readers.text import read
    story = assemble(read(path), untitled=path.stem)
    if not story.paragraphs:
        raise CuratorError(f"{path.name} has no paragraphs.")
    return story
