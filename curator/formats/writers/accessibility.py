"""What EPUB Accessibility 1.1 asks a book to declare. Shops show it, so it claims only what is so."""

from collections import Counter

from curator.book.alt_text import AltSource
from curator.book.wording import counted
from curator.formats.writers.pages import Pages


def accessibility_of(pages: Pages) -> list[tuple[str, str]]:
    """Pairs of a schema.org property and a value. Conformance takes a person's audit, and is left out."""
    sources = Counter(plate.source.alt_source for plate in pages.plates)
    is_described = sources[AltSource.USER] == len(pages.plates)
    has_pictures = bool(pages.plates)
    claims = {
        ("accessMode", "textual"): True,
        ("accessMode", "visual"): has_pictures,
        ("accessModeSufficient", "textual,visual"): has_pictures,
        ("accessModeSufficient", "textual"): is_described,
        ("accessibilityFeature", "alternativeText"): has_pictures and is_described,
        ("accessibilityFeature", "displayTransformability"): True,
        ("accessibilityFeature", "readingOrder"): True,
        ("accessibilityFeature", "structuralNavigation"): bool(pages.contents),
        ("accessibilityFeature", "tableOfContents"): True,
        ("accessibilityHazard", "none"): True,
        ("accessibilitySummary", _summary(sources)): True,
    }
    return [claim for claim, holds in claims.items() if holds]


def _summary(sources: Counter[AltSource]) -> str:
    kinds = {
        AltSource.USER: "a description",
        AltSource.MODEL: "a machine-written description that has not been checked",
        AltSource.STORY: "words from the story in place of a description",
    }
    pictures = [
        f" {counted(count, 'illustration has', 'illustrations have')} {kind}."
        for source, kind in kinds.items()
        if (count := sources[source])
    ]
    return "The text reflows, and can be enlarged and read aloud." + "".join(pictures)
