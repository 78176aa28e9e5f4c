"""A picture's own placement and caption."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from curator.book.candidate import Candidate
from curator.book.printing import Placement
from curator.project import commands
from curator.ui.dialogs.preview.settings import PLACEMENTS
from curator.ui.dialogs.text import TextDialog
from curator.ui.session import Session


def placement_choices(session: Session) -> dict[Placement | None, str]:
    return dict([(None, f"As the book: {session.book.settings.printing.placement}"), *PLACEMENTS.items()])


def place(session: Session, image: Candidate, placement: Placement | None) -> None:
    said = f"In print, it is {placement or session.book.settings.printing.placement}."
    session.act(commands.set_placement(image, placement), lambda _: session.said.emit(said))


def edit_caption(parent: QWidget, session: Session, image: Candidate, caption: str) -> None:
    dialog = TextDialog(parent, "Caption", "Printed under the picture. Leave it empty for none.", caption, 2)
    dialog.entered.connect(lambda text: session.act(commands.set_caption(image, text)))
    dialog.open()


def plate_menu(
    parent: QWidget, session: Session, image: Candidate, placement: Placement | None, caption: str
) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for choice, text in placement_choices(session).items():
        action = menu.addAction(text, partial(place, session, image, choice))
        action.setCheckable(True)
        action.setChecked(choice is placement)
    menu.addSeparator()
    menu.addAction("Caption…", partial(edit_caption, parent, session, image, caption))
    return menu
