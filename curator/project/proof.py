"""The printed book as it would come out now, for the preview and the check before export."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from curator.book.candidate import Candidate
from curator.book.printing import Placement
from curator.book.progress import Progress, no_progress
from curator.project.snapshot import Snapshot
from curator.project.views.illustrations import Chosen, everything_but_scores, illustrations_of
from curator.project.views.print_layout import pictures_of, plate_choice

if TYPE_CHECKING:
    from curator.formats.writers.pdf.layout import Box, PrintLayout
    from curator.formats.writers.pdf.measuring import Measurer
    from curator.formats.writers.plates import Plate


class PrintedPicture(NamedTuple):
    candidate: Candidate
    paragraph: int  # its number
    page: int  # its index
    visible: "Box"
    whole: "Box"  # larger, where a full bleed cuts some of it off
    placement: Placement | None  # its own
    caption: str  # as it was typed
    problem: str

    @property
    def key(self) -> tuple[int, int]:
        return self.candidate.paragraph, self.candidate.image


class Proof:
    """Pages are named by their index. Only `draw` is slow."""

    def __init__(self, book: Snapshot, layout: "PrintLayout", chosen: "dict[Plate, Chosen]") -> None:
        from curator.formats.writers.pdf import check

        self._layout = layout
        self.is_final = layout.is_final  # or else the other chapters' lengths are estimates
        self.page_count, self.size = len(layout.pages), (layout.design.width, layout.design.height)
        self.is_right_to_left = layout.design.direction == "rtl"
        self.notices = check.book_notices(layout)
        problems = {each.plate: each.problem for each in check.findings(layout)}
        self.pictures = [
            PrintedPicture(
                image := chosen[figure.plate].candidate,
                figure.plate.paragraph,
                index,
                *layout.frames(index, figure),
                *plate_choice(book, image),
                problems.get(figure.plate, "") if image.present else "the file is missing or was overwritten",
            )
            for index, page in enumerate(layout.pages)
            for figure in page.figures
        ]

    def folio(self, page: int) -> str:
        return self._layout.folio(page)

    def page_of(self, paragraph: int) -> int:
        return self._layout.places.get(paragraph, self.page_count - 1)

    def paragraph_near(self, page: int) -> int:
        """The first that begins on this page or after it, or else the last."""
        numbers = range(1, len(self._layout.book.story.paragraphs) + 1)
        return next((number for number in numbers if self.page_of(number) >= page), numbers[-1])

    def draw(self, pages: range, ppi: float) -> list[bytes]:
        """As PNGs, on a clear ground and without their pictures."""
        from curator.formats.writers.pdf.drawing import draw_pngs

        return draw_pngs(self._layout, pages, ppi)


class Proofer:
    """Remembers how the lines broke, so that a change measures only what is new. For one thread at a time."""

    def __init__(self) -> None:
        self._measurer: Measurer | None = None

    @staticmethod
    def inputs(book: Snapshot, draft: bool) -> object:
        """Differs once a proof could."""
        return id(book.memo), everything_but_scores(book), book.settings, draft

    def proof(
        self,
        book: Snapshot,
        draft: bool,
        chapters: Sequence[int] | None = None,
        progress: Progress = no_progress,
    ) -> Proof:
        """Given `chapters`, only those need be exact."""
        from curator.formats.writers.pages import compose
        from curator.formats.writers.pdf.layout import lay_out
        from curator.formats.writers.pdf.measuring import Measurer
        from curator.formats.writers.plates import measure_plates

        self._measurer, settings = self._measurer or Measurer(), book.settings.printing
        chosen, publication = illustrations_of(book, draft=draft), book.settings.publication
        plates = measure_plates(pictures_of(book, chosen))
        pages = compose(book.story, publication, plates, isbn=publication.print_isbn)
        layout = lay_out(pages, settings, progress, self._measurer, chapters)
        return Proof(book, layout, dict(zip(pages.plates, chosen, strict=True)))
