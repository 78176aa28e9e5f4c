"""A story with one of everything, and what it is published with."""

from curator.book.publication import Publication
from curator.book.story import Block, Role, Story, Style

MARKUP = "<script>alert(“&amp;”)</script> {{ 1 }} <b>"
STORY = Story("Salt & <Iron>", (), (), author="Ann Other", language="en-GB").with_blocks(
    [
        Block("For the crew."),
        Block("Part One", Role.PART),
        Block("The <Gate>", Role.CHAPTER),
        Block("Greywater, <1888>", Role.SUBHEADING),
        Block("She would not wait.", style=Style(((4, 13),), ((10, 18),), ((19, 1),))),
        Block("She never <did>.", Role.FOOTNOTE, Style(((4, 9),)), note=1),
        Block("~ § ~", Role.BREAK),
        Block(MARKUP),
        Block("Дорога", Role.CHAPTER),
        Block("The tide goes out,\nThe tide comes in."),
        Block("Θάλασσα, море, Łódź, Việt."),
        Block("Here it ends", Role.SUBHEADING),
    ]
)
RED, BLUE = (200, 0, 0), (0, 0, 200)
PRINT_ISBN, EBOOK_ISBN = "978-0-306-40615-7", "978-1-86197-271-2"
PUBLICATION = Publication(
    "Ivy <Inks>", "Salt & Co.", PRINT_ISBN, EBOOK_ISBN, "© 2020 Ann Other\nCC BY", 'For "Bo"'
)
