"""What can be done to the selected pictures and their paragraph."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from curator.book.candidate import Candidate
from curator.book.story import BookParagraph, Status
from curator.project import Tile, commands
from curator.ui.dialogs.alt_text import AltTextDialog
from curator.ui.dialogs.critique import CritiqueDialog
from curator.ui.dialogs.crop import CropDialog
from curator.ui.dialogs.why import WhyDialog
from curator.ui.image_pane import ImagePane
from curator.ui.pictures import Pictures
from curator.ui.ranking_bar import RankingBar
from curator.ui.session import Session, View
from curator.ui.stepping import go_to_next_open

MOST_COMPARED = 4


class ImageActions:
    def __init__(self, session: Session, image_pane: ImagePane, pictures: Pictures) -> None:
        self._session, self._image_pane, self._grid, self._pictures = (
            session,
            image_pane,
            image_pane.grid,
            pictures,
        )
        self.ranking = RankingBar(session, image_pane)
        self._advancing = False
        self._take_back_click: Callable[[], object] | None = None
        self._grid.double_clicked.connect(self._double_clicked)
        self._grid.pressed.connect(self._forget_click)
        self._grid.picture_clicked.connect(self._clicked)
        self._grid.stack_clicked.connect(self.unfold)
        session.failed.connect(self._stop_advancing)

    @property
    def _parent(self) -> QWidget:
        return self._image_pane.window()

    def selected(self) -> list[Tile]:
        """Nothing while the tiles are of a paragraph just left, are behind a duel, or just changed."""
        duelling = self._image_pane.viewer is self._image_pane.duel and not self._image_pane.duel.is_settled
        if duelling or self._advancing or not self._image_pane.is_current or self._grid.cursor_just_changed:
            return []
        self._grid.keep_cursor()
        return self._grid.selected

    def _candidates(self) -> list[Tile]:
        """The selected tiles that are this paragraph's own."""
        paragraph = self._session.paragraph.id if self._session.view is View.PARAGRAPH else None
        selected = self.selected()
        own = [tile for tile in selected if tile.candidate.paragraph == paragraph]
        if selected and not own:
            self._session.said.emit("That works on a paragraph's own candidates, in its grid.")
        return own

    def _placed(self) -> list[Tile]:
        """The selected tiles that can be marked: here or, in the library, wherever each stands."""
        if self._session.view is View.PARAGRAPH:
            return self._candidates()
        selected, here = self.selected(), self._session.paragraph.id
        if self._session.view is View.ANYWHERE:
            return [tile._replace(candidate=tile.candidate._replace(paragraph=here)) for tile in selected]
        if selected and not all(tile.candidate.paragraph for tile in selected):
            self._session.said.emit(
                "Marks belong to a paragraph's candidates. Give the image a paragraph first."
            )
            return []
        return selected

    def _seen(self) -> list[int]:
        """What a vote is cast among. In the library that is nothing, as its images were not offered."""
        view, here = self._session.view, self._session.paragraph.id
        if view is View.ANYWHERE:
            return [image for _, image in self._grid.seen]
        return [image for paragraph, image in self._grid.seen if paragraph == here and view is View.PARAGRAPH]

    def _can_judge(self, tile: Tile) -> bool:
        return not self._advancing and self._image_pane.is_current and self._grid.could_be_judged(tile)

    def _is_spare_version(self, tile: Tile) -> bool:
        """Picking it would leave the winner's votes, crop and alt text behind."""
        is_spare = not self._session.is_guest and self._grid.marks.winner_of(tile, self._grid.tiles)
        if is_spare:
            self._session.said.emit("That is a version of the winner. Shift+U uses it in the winner's place.")
        return bool(is_spare)

    def _forget_click(self) -> None:
        self._take_back_click = None

    def _clicked(self, tile: Tile, add: bool) -> None:
        session, places, held = self._session, self._grid.marks.places, self._session.options.held
        if not self._can_judge(tile):
            return
        if session.view is View.STORYBOARD:
            session.go_to(session.book.by_id[tile.candidate.paragraph].number, view=View.STORYBOARD)
        elif self.ranking.isVisible():
            self.ranking.place(tile)
            self._take_back_click = lambda: self.ranking.show_places(places)
        elif session.view.is_of_a_paragraph and (add or not self._is_spare_version(tile)):
            take_back = session.act(
                commands.toggle_pick(session.paragraph.id, tile.candidate.image, self._seen(), add=add)
            )
            self._take_back_click = lambda: take_back(lambda: session.set_options(held=held))

    def _double_clicked(self) -> None:
        """A click cannot wait to see whether a second follows, so what the first one did is taken back."""
        if self._take_back_click:
            self._take_back_click()
        self._image_pane.show_loupe([])

    def toggle_pick(self, *, add: bool = False) -> None:
        session, selected = self._session, self.selected()
        if not (selected and self._can_judge(selected[-1])):
            return
        if session.view is View.STORYBOARD:
            session.go_to(session.book.by_id[selected[-1].candidate.paragraph].number)
        elif session.view is View.LIBRARY:
            self._pick_in_library(selected[-1].candidate, add)
        else:
            self._clicked(selected[-1], add)

    def _pick_in_library(self, image: Candidate, add: bool) -> None:
        """For the paragraph that the tile names or, if it has none, the current one."""
        session = self._session
        paragraph = session.book.by_id.get(image.paragraph, session.paragraph)
        winners = session.book.winners(paragraph.id, session.reviewer)
        said = f"Picked for paragraph {paragraph.number}" + (
            ", in place of its pick." if winners and not add else "."
        )
        said = f"Cleared the pick of paragraph {paragraph.number}." if image.image in winners else said
        session.act(
            commands.toggle_pick(paragraph.id, image.image, (), add=add), lambda _: session.said.emit(said)
        )

    def pick_and_advance(self) -> None:
        session, selected = self._session, self.selected()
        decided = session.paragraph.status or (selected and selected[-1].key in self._grid.marks.winners)
        if self.ranking.isVisible():
            self.ranking.save()
        elif session.view is View.STORYBOARD:
            self.toggle_pick()
        elif self._advancing or not self._image_pane.is_current:
            return
        elif decided or not self._grid.tiles:
            go_to_next_open(session)
        elif (
            selected and self._grid.could_be_judged(selected[-1]) and not self._is_spare_version(selected[-1])
        ):
            self._advancing = True
            paragraph, seen, image = session.paragraph.id, self._seen(), selected[-1].candidate.image
            session.act(commands.pick(paragraph, [image], seen), lambda _: self._advance(paragraph))

    def _advance(self, paragraph: int) -> None:
        session = self._session

        def onward() -> None:
            self._stop_advancing()
            still_here = session.view.is_of_a_paragraph and session.paragraph.id == paragraph
            if still_here and not session.book.is_open(session.paragraph, session.reviewer):
                go_to_next_open(session)

        # Behind the refit, so that the next grid opens in the order that this pick has taught.
        session.after_fit(onward)

    def _stop_advancing(self) -> None:
        self._advancing = False

    def reject(self) -> None:
        session, tiles = self._session, self._placed()
        if not (tiles and self._grid.current and self._grid.could_be_judged(self._grid.current)):
            return
        if session.view.is_of_a_paragraph:  # it would go last, and teach an order that moves the rest
            session.set_options(held=tuple(each.image for tile in self._grid.tiles for each in tile.stack))
        by_paragraph: dict[int, list[int]] = {}
        for each in (each for tile in tiles for each in tile.stack if each.paragraph):
            by_paragraph.setdefault(each.paragraph, []).append(each.image)
        session.act(commands.toggle_rejects(by_paragraph, self._seen()))

    def shortlist(self) -> None:
        if images := [tile.candidate for tile in self._placed()]:
            listed = not all(image.shortlisted for image in images)
            self._session.act(commands.shortlist(images, listed))

    def rank(self, place: int | None = None) -> None:
        if tiles := self._candidates():
            self._image_pane.show_grid()
            self.ranking.begin()
            if place is not None:
                self.ranking.place(tiles[-1], place)

    def _paragraph_to_decide(self) -> BookParagraph | None:
        """The paragraph in question, if this reviewer may decide for the book."""
        session = self._session
        if session.is_guest:
            session.said.emit(f"Only the owner, {session.book.owner}, can change that.")
        elif session.view.is_of_a_paragraph:
            return session.paragraph
        elif (selected := self.selected()) and selected[-1].candidate.paragraph:
            return session.book.by_id[selected[-1].candidate.paragraph]
        return None

    def toggle_status(self, status: Status) -> None:
        if paragraph := self._paragraph_to_decide():
            wanted = Status.OPEN if paragraph.status is status else status
            said = f"Paragraph {paragraph.number} is " + (f"marked “{wanted}”." if wanted else "open again.")
            self._session.act(
                commands.set_status(paragraph.id, wanted), lambda _: self._session.said.emit(said)
            )

    def toggle_training(self) -> None:
        if paragraph := self._paragraph_to_decide():
            self._session.act(commands.set_trains(paragraph.id, not paragraph.trains))

    def unfold(self, tile: Tile | None = None) -> None:
        tile, options = tile or self._grid.current, self._session.options
        opened = options.unfolded | {tile.candidate.image} if tile and tile.beneath else frozenset[int]()
        self._session.set_options(unfolded=opened)

    def toggle_loupe(self) -> None:
        if self._image_pane.viewer:
            self._image_pane.show_grid()
        elif self.selected():
            self._image_pane.show_loupe([])

    def compare(self) -> None:
        """The selection; or else the shortlist; or else the current image and the next."""
        grid, keys = self._grid, [tile.key for tile in self.selected()]
        if len(keys) == 1:
            shortlist = [tile.key for tile in grid.tiles if tile.candidate.shortlisted]
            start = max(0, min(grid.index_of[keys[0]], len(grid.tiles) - 2))
            keys = shortlist if len(shortlist) > 1 else [tile.key for tile in grid.tiles[start : start + 2]]
        if len(keys) > MOST_COMPARED:
            self._session.said.emit(f"Comparing the first {MOST_COMPARED} of {len(keys)}.")
        if len(keys) > 1:
            grid.select(keys[:1])
            self._image_pane.show_loupe(keys[:MOST_COMPARED])

    def duel(self) -> None:
        if len(self._grid.tiles) > 1 and (tiles := self._candidates()):
            self._image_pane.show_duel(tuple(tile.candidate.image for tile in tiles))

    def escape(self) -> None:
        if self._image_pane.viewer is self._image_pane.loupe and self._image_pane.loupe.panes.region:
            self._image_pane.loupe.panes.mark_region(None)
        elif self._image_pane.viewer:
            self._image_pane.show_grid()
        elif self.ranking.isVisible():
            self.ranking.end()
        elif self._session.view is not View.PARAGRAPH:
            self._session.show_view(View.PARAGRAPH)
        else:
            self._grid.select(self._grid.selection[-1:])

    def explain(self) -> None:
        """The two selected images; or the current one against the one before it."""
        tiles, grid = self._candidates()[-2:], self._grid
        if len(tiles) == 1 and len(grid.tiles) > 1:
            index = grid.index_of[tiles[0].key]
            tiles.append(grid.tiles[index - 1 if index else 1])
        if len(tiles) == 2 and tiles[0].ranked is tiles[1].ranked:
            WhyDialog(
                self._parent, self._pictures, *sorted(tiles, key=lambda tile: grid.index_of[tile.key])
            ).open()
        elif tiles:
            self._session.said.emit("Select two of this paragraph's own candidates to compare their ranking.")

    def critique(self) -> None:
        for tile in self._candidates()[-1:]:
            CritiqueDialog(self._parent, self._session, self._pictures, tile.candidate).open()

    def winner(self) -> Candidate | None:
        """The current image if it illustrates the book, or else this paragraph's first that does."""
        if (paragraph := self._paragraph_to_decide()) is None:
            return None
        # Not a tile's own candidate: the library's carry no crop or alt text.
        stored = {
            (each.paragraph, each.image): each
            for each in self._session.overview.winners.get(paragraph.id, ())
        }
        keys = (tile.key for tile in (*self.selected()[-1:], *self._grid.tiles))
        found = next((stored[key] for key in keys if key in stored), None)
        if found is None:
            self._session.said.emit(
                "Pick an image first: crops, alt text and versions belong to the book's pictures."
            )
        return found

    def crop(self) -> None:
        if image := self.winner():
            dialog = CropDialog(self._parent, self._pictures, image)
            dialog.chosen.connect(lambda crop: self._session.act(commands.set_crop(image, crop)))
            dialog.open()

    def edit_alt_text(self) -> None:
        if image := self.winner():
            dialog = AltTextDialog(self._parent, self._session, self._pictures, image)
            dialog.open()
