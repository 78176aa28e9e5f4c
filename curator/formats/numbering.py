"""Between a paragraph's number in the story and its number in its chapter."""

from curator.book.story import Story


class Numbering:
    def __init__(self, story: Story) -> None:
        self.count = len(story.paragraphs)
        self._paragraphs = story.paragraphs
        self._chapters: dict[int, list[int]] = {}
        for paragraph in story.paragraphs:
            self._chapters.setdefault(paragraph.chapter, []).append(paragraph.number)

    def chapter_of(self, number: int) -> int | None:
        return self._paragraphs[number - 1].chapter if 1 <= number <= self.count else None

    def in_chapter(self, chapter: int, position: int) -> int | None:
        """The story-wide number of a chapter's paragraph, if it has one at that position."""
        numbers = self._chapters.get(chapter, [])
        return numbers[position - 1] if 1 <= position <= len(numbers) else None

    def position(self, number: int) -> int:
        """A paragraph's number within its chapter."""
        return number - self._chapters[self._paragraphs[number - 1].chapter][0] + 1
