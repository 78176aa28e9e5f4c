"""Random saves, renames, swaps, moves and undos, after each of which the book must be consistent."""

import random
from contextlib import suppress
from itertools import count

import pytest

from curator.book.errors import CuratorError
from curator.images.facts import holds
from curator.project import Project, check_book, commands
from curator.project.taste.ranked import roster_of
from curator.project.views.illustrations import candidate_counts, winners_of
from tests.support import retouches
from tests.support.books import picture
from tests.support.retouches import retouch


@pytest.mark.parametrize("seed", range(4))
def test_random_work_leaves_the_book_consistent(make, images, tmp_path, seed):
    project, chance, serial = (
        make(["1/a.png", "1/b.png", "2/a.png", "2/b.png"]),
        random.Random(seed),
        count(1),
    )

    def shown(number):
        return roster_of(project.book, number).candidates

    def any_file():
        return chance.choice(sorted(images.rglob("*.png")))

    def new_name():
        return images / chance.choice(["1", "2", "."]) / f"new{chr(97 + next(serial) % 26)}.png"

    def any_of(number):
        return chance.choice(shown(number))

    on_disk = [
        lambda path: retouch(path, path, retouches.sharpened, next(serial)),
        lambda path: retouch(path, path, retouches.colour_corrected, next(serial)),
        lambda path: retouch(path, new_name(), retouches.colour_corrected, next(serial)),
        lambda path: picture(path, next(serial)),
        lambda path: path.replace(new_name()),
    ]
    in_the_book = [
        lambda number: project.pick(number, any_of(number).filename),
        lambda number: project.use_version(number, any_of(number).filename),
        lambda number: project.use_original(number),
        lambda number: project.replace_with_file(number, any_file()),
        lambda number: project.submit(commands.move([any_of(number)], 3 - number)),
        lambda number: project.submit(commands.move([any_of(number)], None)),
        lambda number: project.submit(commands.copy([any_of(number)], 3 - number)),
        lambda number: project.undo(),
    ]
    project.pick(1, "a.png"), project.pick(2, "b.png")
    for _ in range(25):
        if chance.random() < 0.5:
            picks = project.book.picks
            chance.choice(on_disk)(any_file())
            project.import_images()
            assert project.book.picks == picks
        elif shown(number := chance.choice([1, 2])):
            with suppress(CuratorError):
                chance.choice(in_the_book)(number)
        for number in (1, 2):
            found = shown(number)
            assert len(found) == candidate_counts(project.book)[number]
            assert len(found) == len({each.filename for each in found}) == len({e.content_id for e in found})
            offered = roster_of(project.book.seen_by("Gil"), number).candidates
            assert len(offered) == len({each.content_id for each in offered}) <= len(found)
            assert not any(each.version or each.version_of for each in offered)
        for winner in (each.candidate for each in winners_of(project.book)):
            assert winner.present == holds(winner.path, winner.content_id)
    check_book(project.path)
    project.export_votes(tmp_path / "votes.csv")
    with Project.open(project.path) as again:
        assert again.import_votes(tmp_path / "votes.csv")[0] == "Imported 0 ballots."
