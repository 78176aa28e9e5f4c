"""The page preview. It stays open beside the main window, and follows the book."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSlider, QWidget

from curator.book.printing import Placement
from curator.project import PrintedPicture, Proof, commands
from curator.ui.dialogs.base import Dialog, form
from curator.ui.dialogs.preview.check_list import CheckList
from curator.ui.dialogs.preview.plate_menu import place, placement_choices, plate_menu
from curator.ui.dialogs.preview.proofing import Proofing
from curator.ui.dialogs.preview.settings import SettingsForm
from curator.ui.dialogs.preview.spread import Spread
from curator.ui.pictures import Pictures
from curator.ui.session import Session
from curator.ui.theme import scaled
from curator.ui.widgets import IconButton, choice_box, column, fill_choices, framed, label, row, set_up


class Preview(Dialog):
    """Its place is a paragraph or a picture, not a page, so that it stays there when the pages change."""

    def __init__(self, parent: QWidget, session: Session, *, draft: bool = False) -> None:
        super().__init__(parent, "Page preview")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._session, self._followed = session, session.paragraph.id
        self._page_in: Callable[[Proof], int] = partial(Proof.page_of, paragraph=session.number)
        self._edited: PrintedPicture | None = None  # whose caption is in the field
        self.proofing, pictures = Proofing(self, session), Pictures()
        self.finished.connect(lambda: pictures.close())

        self.spread = Spread(pictures)
        self.slider = set_up(QSlider(Qt.Orientation.Horizontal), accessibleName="Page", pageStep=1)
        self.folios = set_up(label("Setting the pages…", "muted"), minimumWidth=scaled(150))
        self.settings, self.check = SettingsForm(session), CheckList(self.proofing)
        self.draft = set_up(QCheckBox("Stand-ins where there is no pick"), checked=draft)
        self.placement = choice_box("Placement", self._placement_chosen)
        self.caption = set_up(QLineEdit(), placeholderText="None")
        self._picture_title = label(role="strong")
        self._picture_form = framed(form(("Placement", self.placement), ("Caption", self.caption)))
        self._arrange()

        self.proofing.changed.connect(self._proofed)
        self.proofing.failed.connect(self.folios.clear)
        self.spread.clicked.connect(self._select)
        self.spread.menu_requested.connect(self._show_menu)
        self.spread.turned.connect(self.turn)
        self.spread.resized.connect(self._draw)
        self.slider.actionTriggered.connect(lambda: self._go_to_spread(self.slider.sliderPosition()))
        self.check.chosen.connect(self.show_picture)
        self.caption.editingFinished.connect(self._save_caption)
        self.finished.connect(self._save_caption)
        self.draft.toggled.connect(self.proofing.set_draft)
        session.moved.connect(self._follow_paragraph)
        session.marks_changed.connect(self._close_for_guests)
        self._add_keys()
        self._show_selected()
        self.proofing.draft = draft
        self.proofing.start()

    @classmethod
    def over(cls, parent: QWidget, session: Session, *, draft: bool = False) -> "Preview":
        """Show the parent's preview, opening one if it has none."""
        preview = next((each for each in parent.findChildren(cls) if each.isVisible()), None)
        if preview is None:
            preview = cls(parent, session, draft=draft)
            if isinstance(parent, Dialog):
                parent.finished.connect(preview.reject)
        preview.show()
        preview.raise_()
        preview.activateWindow()
        return preview

    def _arrange(self) -> None:
        left = IconButton("chevron-left", "Turn to the left", lambda: self._turn_towards(-1))
        right = IconButton("chevron-right", "Turn to the right", lambda: self._turn_towards(1))
        pages = column(self.spread, row(left, self.slider, right, self.folios))
        pages.setStretch(0, 1)
        side = column(
            label("The book", "strong"),
            self.settings,
            self.draft,
            8,
            self._picture_title,
            self._picture_form,
            8,
            label("Check", "strong"),
            self.check,
            spacing=6,
        )
        side.setStretchFactor(self.check, 1)
        if layout := self._picture_form.layout():
            layout.setContentsMargins(0, 0, 0, 0)
        self.lay_out(
            row(pages, set_up(framed(side), fixedWidth=scaled(340)), spacing=16), dismiss="Close", grows=0
        )
        self.resize(scaled(1380), scaled(860))
        self.spread.setFocus()

    def _add_keys(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            "Left": lambda: self._turn_towards(-1),
            "Right": lambda: self._turn_towards(1),
            "PgUp": lambda: self.turn(-1),
            "PgDown": lambda: self.turn(1),
            "Home": lambda: self._go_to_spread(0),
            "End": lambda: self._go_to_spread(self.slider.maximum()),
            "Ctrl+Z": self._session.undo,
            "Ctrl+Shift+Z": lambda: self._session.undo(redo=True),
            "Ctrl+Y": lambda: self._session.undo(redo=True),
        }
        for key, act in keys.items():
            QShortcut(QKeySequence(key), self).activated.connect(act)

    def _close_for_guests(self) -> None:
        if self._session.is_guest:
            self.reject()

    @property
    def idle(self) -> bool:
        return not self.scheduler.is_busy("proof", "pages")

    # Where it is open.

    def _follow_paragraph(self) -> None:
        if self._session.paragraph.id != self._followed:
            self._followed, number = self._session.paragraph.id, self._session.number
            self._go(number, partial(Proof.page_of, paragraph=number))

    def _go(self, paragraph: int, page_in: Callable[[Proof], int]) -> None:
        self.proofing.paragraph, self._page_in = paragraph, page_in
        self._draw()

    def _go_to_spread(self, spread: int) -> None:
        if proof := self.proofing.proof:
            page = max(0, min(2 * spread - 1, proof.page_count - 1))
            paragraph = proof.paragraph_near(page)
            distance = proof.page_of(paragraph) - page
            self._go(paragraph, lambda later: later.page_of(paragraph) - distance)

    def turn(self, spreads: int) -> None:
        self._go_to_spread(self.slider.value() + spreads)

    def _turn_towards(self, side: int) -> None:
        self.turn(-side if self.slider.invertedAppearance() else side)

    def show_picture(self, picture: PrintedPicture) -> None:
        """Here, and among its paragraph's candidates in the main window."""
        self._followed = picture.candidate.paragraph
        self._session.go_to(picture.paragraph)
        self._select(picture)

    def _select(self, picture: PrintedPicture | None) -> None:
        self._save_caption()
        self.spread.selected = picture.key if picture else None
        if picture:
            self._go(picture.paragraph, partial(_page_of_picture, picture))
        self.spread.update()
        self._show_selected()

    # What it shows.

    def _proofed(self) -> None:
        self.show_problem("")
        self._draw()

    def _draw(self) -> None:
        if not (proof := self.proofing.proof):
            return
        spread = (max(0, min(self._page_in(proof), proof.page_count - 1)) + 1) // 2
        pages = range(max(0, 2 * spread - 1), min(2 * spread + 1, proof.page_count))
        set_up(self.slider, maximum=proof.page_count // 2, value=spread)
        self.slider.setInvertedAppearance(proof.is_right_to_left)
        ppi = self.spread.ppi_for(proof)
        self.scheduler.run(
            lambda: dict(zip(pages, map(QImage.fromData, proof.draw(pages, ppi)), strict=True)),
            partial(self._drawn, proof),
            key="pages",
        )

    def _drawn(self, proof: Proof, pages: dict[int, QImage]) -> None:
        self.spread.show_pages(proof, pages)
        folios = "–".join(f"\u200e{proof.folio(page)}\u200e" for page in pages)
        self.folios.setText(
            f"Page{'s' if len(pages) > 1 else ''} {folios}" if proof.is_final else "Counting pages…"
        )
        self._show_selected()

    # The selected picture.

    def _show_selected(self) -> None:
        picture = next((each for each in self.spread.shown if each.key == self.spread.selected), None)
        self._picture_form.setEnabled(picture is not None)
        title = (
            f"The picture for paragraph {picture.paragraph}" if picture else "Click a picture to change it"
        )
        self._picture_title.setText(title)
        choices = ((str(each or ""), text) for each, text in placement_choices(self._session).items())
        fill_choices(self.placement, choices, (picture and picture.placement) or "")
        is_typing = self.caption.isModified() and picture and self._edited and picture.key == self._edited.key
        if not is_typing:
            self._save_caption()
            self.caption.setText(picture.caption if picture else "")
        self._edited = picture

    def _placement_chosen(self, name: str) -> None:
        if self._edited:
            place(self._session, self._edited.candidate, Placement(name) if name else None)

    def _save_caption(self) -> None:
        if self._edited and self.caption.isModified():
            self.caption.setModified(False)
            self._session.act(commands.set_caption(self._edited.candidate, self.caption.text()))

    def _show_menu(self, picture: PrintedPicture, position: QPoint) -> None:
        plate_menu(self, self._session, picture.candidate, picture.placement, picture.caption).popup(position)


def _page_of_picture(picture: PrintedPicture, proof: Proof) -> int:
    pages = (each.page for each in proof.pictures if each.key == picture.key)
    return next(pages, proof.page_of(picture.paragraph))
