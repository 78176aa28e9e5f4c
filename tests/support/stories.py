"""Small stories for tests."""

import random

from curator.book.story import Block, Role, Story


def story_of(*chapters, title="The Salt Road"):
    """Each argument is a chapter: its paragraphs' texts, or how many it has."""
    blocks = []
    for chapter, given in enumerate(chapters, 1):
        blocks.append(Block(f"Chapter {chapter}", Role.CHAPTER))
        blocks += map(Block, prose(given, seed=chapter) if isinstance(given, int) else given)
    return Story(title, (), ()).with_blocks(blocks)


def emphasised(story, kind="italic"):
    runs = (run for each in story.paragraphs for run in each.style.runs(each.text))
    return [run.text for run in runs if getattr(run, kind)]


def others(story, role):
    return [block.text for _, block in story.others if block.role is role]


def left_out(story):
    """By reason, in words."""
    found = {}
    for _, block in story.others:
        if block.role is Role.LEFT_OUT:
            found.setdefault(block.reason, []).append(block.text)
    return found


def texts(story):
    return [paragraph.text for paragraph in story.paragraphs]


def outline(story):
    return [(paragraph.chapter, paragraph.text) for paragraph in story.paragraphs]


def titles(story):
    return [chapter.title for chapter in story.chapters]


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


def bracketed(texts):
    """So that each paragraph's ends can be found."""
    return [f"B{number}B {text} E{number}E" for number, text in enumerate(texts, 1)]


def story_from(*blocks, title="Tale", **details):
    return Story(title, (), (), **details).with_blocks(blocks)
