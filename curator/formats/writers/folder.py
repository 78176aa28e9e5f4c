"""A folder of the untouched winners, with the book's tables."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from curator.book.atomic import scratch_folder, written_atomically
from curator.book.errors import CuratorError
from curator.book.outputs import digest_of
from curator.book.progress import Progress
from curator.book.story import Story
from curator.formats.csv_out import Rows, csv_bytes
from curator.formats.files import AlreadyThere
from curator.formats.numbering import Numbering
from curator.formats.writers.illustration import Illustration

# Lists what an export wrote, so that the next one removes that and nothing else.
_RECORD = ".curator-export.json"


def write_folder(
    story: Story,
    illustrations: Sequence[Illustration],
    out: Path,
    tables: Mapping[str, tuple[Sequence[str], Rows]],
    replace: bool,
    progress: Progress,
    add_cover: Callable[[Path], None],
) -> None:
    def fill(draft: Path) -> None:
        draft.mkdir()
        add_cover(draft)
        _copy_winners(story, illustrations, draft, progress)
        for done, (name, (columns, rows)) in enumerate(tables.items()):
            progress("Writing tables", done, len(tables))
            (draft / f"{name}.csv").write_bytes(csv_bytes(columns, rows))
        digests = {file.name: digest_of(file) for file in sorted(draft.iterdir())}
        (draft / _RECORD).write_text(json.dumps(digests, indent=1), encoding="ascii")

    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        with written_atomically(out) as draft:
            fill(draft)
        return
    if not out.is_dir():
        raise CuratorError(f"{out} is a file. Choose another name for the folder.")
    if not replace and any(not file.name.startswith(".") for file in out.iterdir()):
        raise AlreadyThere(out)
    earlier = _earlier_export(out)
    sources = {illustration.path.resolve() for illustration in illustrations}
    if in_use := [file for file in earlier if file.resolve() in sources]:
        raise CuratorError(f"{in_use[0]} is now one of the book’s images. Export to another folder.")
    with scratch_folder(out) as scratch:
        fill(scratch / "new")
        _exchange(earlier, scratch, out)


def _earlier_export(folder: Path) -> list[Path]:
    """The files that an export wrote here and that nobody has changed since."""
    record = folder / _RECORD
    if not record.is_file():
        return []
    try:
        digests = dict(json.loads(record.read_bytes()))
    except (ValueError, TypeError):
        digests = {}
    listed = [file for file in folder.iterdir() if file.name in digests and file.is_file()]
    return [*(file for file in listed if digest_of(file) == digests[file.name]), record]


def _exchange(earlier: list[Path], scratch: Path, out: Path) -> None:
    """Move the earlier export out and the new one in, or, if any move fails, everything back."""
    arriving = [(file, out / file.name) for file in sorted((scratch / "new").iterdir())]
    leaving = {file: scratch / file.name for file in earlier}
    for _, target in arriving:
        if target not in leaving and (target.exists() or target.is_symlink()):
            raise CuratorError(
                f"{target} is in the way, and no export wrote it as it is now. "
                "Move it, or export to another folder."
            )
    moved = []
    try:
        for source, target in [*leaving.items(), *arriving]:
            source.rename(target)
            moved.append((source, target))
    except BaseException:
        for source, target in reversed(moved):
            target.rename(source)
        raise


def _copy_winners(
    story: Story, illustrations: Sequence[Illustration], folder: Path, progress: Progress
) -> None:
    numbering = Numbering(story)
    chapter_digits = max(2, len(str(story.paragraphs[-1].chapter)))
    digits = max(4, len(str(numbering.count)))
    seen: Counter[int] = Counter()
    for done, illustration in enumerate(illustrations, 1):
        number = illustration.paragraph
        seen[number] += 1
        # Such names are read back as past winners, so an export can start the next book.
        place = f"ch{numbering.chapter_of(number):0{chapter_digits}}-{numbering.position(number):03}"
        place += f".{seen[number]}" if seen[number] > 1 else ""
        role = "stand-in" if illustration.stand_in else "winner"
        try:
            source = illustration.path.open("rb")
        except OSError as error:
            raise illustration.unusable(str(error.strerror).lower()) from error
        stem = f"{place}-{role}-{number:0{digits}}"
        with source, (folder / (stem + illustration.path.suffix.lower())).open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if illustration.crop and not illustration.stand_in:
            illustration.load(None).save(folder / f"{stem}-cropped.png", compress_level=3)
        progress("Copying winners", done, len(illustrations))
