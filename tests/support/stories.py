"""Small stories for tests."""

import random

from curator.book.story import Chapter, Paragraph, Story


def story_of(*chapters, title="The Salt Road"):
    """Each argument is a chapter: its paragraphs' texts, or how many it has."""
    paragraphs = []
    for chapter, texts in enumerate(chapters, 1):
        for text in prose(texts, seed=chapter) if isinstance(texts, int) else texts:
            paragraphs.append(Paragraph(len(paragraphs) + 1, chapter, text))
    headings = tuple(Chapter(number, f"Chapter {number}") for number in range(1, len(chapters) + 1))
    return Story(title, headings, tuple(paragraphs))


def prose(count, seed=0):
    """Paragraphs of made-up words, a few of them common and most rare, as in a real text."""
    generator = random.Random(seed)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]

    def word():
        rank = int(4000 ** generator.random())
        return syllables[rank % 65] + (syllables[rank // 65] if rank > 20 else "")

    def sentence():
        return " ".join(word() for _ in range(generator.randint(6, 16))).capitalize() + "."

    return [" ".join(sentence() for _ in range(generator.randint(2, 6))) for _ in range(count)]
