"""Reading a story from any of the kinds of file that Curator knows."""

from pathlib import Path

from curator.book.errors import CuratorError
from curator.book.story import Role, Story
from curator.book.wording import opening, ranges

_READERS = {
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".epub": "epub",
    ".docx": "docx",
    ".odt": "odt",
    ".rtf": "rtf",
}
STORY_SUFFIXES = tuple(_READERS)
_MOST_GAPS = 10
_UNREAD = {".pdf", ".doc", ".pages", ".mobi", ".azw3", ".zip", ".curator"}


def read_story(path: Path) -> Story:
    """The file's suffix chooses the reader; one that is not known means plain text."""
    from curator.formats.readers.chapters import assemble

    suffix = path.suffix.lower()
    if suffix in _UNREAD:
        raise CuratorError(
            f"Curator cannot read {path.name} as a story. Save it as text, Markdown, HTML, EPUB, DOCX, "
            "ODT or RTF."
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
        case "odt":
            from curator.formats.readers.odt import read
        case "rtf":
            from curator.formats.readers.rtf import read
        case _:
            from curator.formats.readers.text import read
    story = assemble(read(path), untitled=path.stem)
    if not story.paragraphs:
        reasons = ", ".join(dict.fromkeys(block.reason for _, block in story.others if block.reason))
        raise CuratorError(f"{path.name} has no paragraphs{f', only {reasons}' if reasons else ''}.")
    return story


def numbering_gaps(story: Story) -> list[str]:
    """Where the numbers in the chapters' headings skip or repeat, which may mean a heading was missed."""
    from curator.formats.readers.labels import label_of, number_label

    notices = []
    last: dict[object, tuple[int, bool]] = {}  # for each kind, its number and whether it may start again
    for _, block in story.others:
        label = block.role is Role.CHAPTER and (label_of(block.text) or number_label(block.text))
        if block.role is Role.PART:
            last = {division: (number, True) for division, (number, _) in last.items()}
        if label and label.number is None and label.division in last:  # in a word that is not known
            last[label.division] = last[label.division][0] + 1, False
        elif label and label.number is not None:
            before, may_restart = last.get(label.division, (label.number, True))
            heading = opening(block.text, 50)
            if label.number > before + 1:
                missing = ranges(range(before + 1, label.number))
                notices.append(
                    f"There is a gap in the chapters' numbering: {missing} is missing before “{heading}”."
                )
            elif not may_restart and 1 < label.number <= before:
                notices.append(
                    f"The chapters' numbering goes from {before} to {label.number} at “{heading}”."
                )
            last[label.division] = label.number, False
    return notices[:_MOST_GAPS] + (
        [f"There are {len(notices) - _MOST_GAPS:,} more such places."] if notices[_MOST_GAPS:] else []
    )
