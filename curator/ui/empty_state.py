"""What stands in the grid's place when it has no tiles: why, and the way on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from curator.project import Arrangement
from curator.ui.session import Session, View
from curator.ui.stepping import go_to_next_open
from curator.ui.theme import colours, glyph, scaled
from curator.ui.widgets import STRETCH, button, column, label, row, set_up

Remedy = tuple[str, Callable[[], object]]
Explanation = tuple[str, str, list[Remedy]]
NO_INDEX = "To search by what the pictures show, download SigLIP 2 with the button below."


class EmptyState(QFrame):
    add_images_requested = Signal()
    generating_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        set_up(self, focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Nothing to show")
        self.setProperty("role", "surround")
        self._session = session
        self._icon, self.title, self.text = (
            label(),
            label(role="heading", wrap=True),
            label(role="muted", wrap=True),
        )
        self.text.setFixedWidth(scaled(340))
        self._remedies: list[Remedy] = []
        self.buttons = [
            button("", partial(self._apply, place), role) for place, role in enumerate(("primary", "", ""))
        ]
        for each in (self._icon, self.title, self.text):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = [row(STRETCH, each, STRETCH) for each in (self.text, *self.buttons)]
        self.setLayout(column(STRETCH, self._icon, self.title, *centred, STRETCH, spacing=12))

    def _apply(self, place: int) -> None:
        self._remedies[place][1]()

    def explain(self, shown: Arrangement) -> None:
        title, text, self._remedies = self._explanation(shown)
        self._icon.setPixmap(glyph("image-multiple-outline", colours().faint, 48, self.devicePixelRatioF()))
        self.title.setText(title)
        self.text.setText(text)
        for place, each in enumerate(self.buttons):
            each.setVisible(place < len(self._remedies))
            each.setText(self._remedies[place][0] if place < len(self._remedies) else "")

    def _explanation(self, shown: Arrangement) -> Explanation:
        session, view = self._session, self._session.view
        back: Remedy = ("Back to the paragraph", lambda: session.show_view(View.PARAGRAPH))
        if shown.trouble:
            return (
                "That did not work",
                shown.trouble,
                [("Show all images", lambda: session.show_library(show="all"))],
            )
        if view is View.STORYBOARD and shown.candidates:
            everything = ("Show all pictures", lambda: session.library.filter_storyboard(""))
            return "No paragraph with a pick has that word", "Alt texts are searched too.", [everything]
        if view is View.STORYBOARD:
            return "No picks yet", "Each picture that you pick appears here, in the story's order.", [back]
        if view is View.LIBRARY and shown.candidates:
            return self._in_library(back)
        if view is View.ANYWHERE and shown.candidates:
            text = NO_INDEX if session.scoring.lacks_index else "They appear as the index reads the images."
            return "No pictures to suggest yet", text, [back]
        if view is not View.PARAGRAPH and session.overview.counts:
            return (
                "The image files are missing",
                "Picks and scores are safe. Locate the folder to go on.",
                [back],
            )
        return self._in_paragraph(shown)

    def _in_library(self, back: Remedy) -> Explanation:
        session, options = self._session, self._session.library.options
        everything: Remedy = ("Show all images", lambda: session.show_library(show="all"))
        if options.is_search:
            text = "No prompt or name has all of these words."
            text += (
                " Pictures that show them will appear as they are indexed."
                if session.scoring.is_indexing
                else ""
            )
            return (
                "Nothing found",
                f"{text} {NO_INDEX}" if session.scoring.lacks_index else text,
                [everything],
            )
        if options.show == "unassigned" and any(each.done < each.total for each in session.overview.chapters):
            text = "They are candidates now. Only those that you pick go into the book."
            return "Every image has a paragraph", text, [("Go and pick", self._go_and_pick), everything]
        if options.show == "unassigned":
            return (
                "Every image has a paragraph",
                "Images that Curator cannot match wait here.",
                [back, everything],
            )
        return "Nothing fits this filter", "The library has other images.", [everything]

    def _go_and_pick(self) -> None:
        session = self._session
        session.show_view(View.PARAGRAPH)
        here = session.paragraph
        if not (here.id in session.overview.counts and session.book.is_open(here, session.reviewer)):
            go_to_next_open(session)

    def _in_paragraph(self, shown: Arrangement) -> Explanation:
        session, overview = self._session, self._session.overview
        onward: Remedy = ("Go to the next open paragraph", lambda: go_to_next_open(session))
        anywhere: Remedy = ("Find pictures for this paragraph", lambda: session.show_view(View.ANYWHERE))
        tray: Remedy = ("Place the unassigned images", lambda: session.show_library(show="unassigned"))
        generate: Remedy = ("Generate with ComfyUI…", self.generating_requested.emit)
        if shown.candidates:
            everything = ("Show all images", lambda: session.set_options(show="all"))
            return "Nothing fits this filter", "This paragraph has other candidates.", [everything]
        if session.is_importing:
            return "Reading the images…", "This paragraph's candidates come first, if it has any.", [onward]
        if overview.counts:
            text = "Curator can look through all your images for some. New files appear by themselves."
            return "No candidates here", text, [anywhere, onward, generate]
        if overview.unassigned:
            text = (
                "Their names do not say where they belong. Curator can suggest a paragraph for each image, "
                "or images for each paragraph."
            )
            return "Your images have no paragraphs yet", text, [tray, anywhere]
        text = "Images appear here as soon as they are saved in the book's folder."
        return "No images yet", text, [("Add images…", self.add_images_requested.emit), generate]
