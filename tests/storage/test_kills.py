import pytest

from tests.support.books import new_book
from tests.support.kills import WORK, kill_and_check


@pytest.mark.parametrize("work", WORK)
def test_a_kill_loses_no_confirmed_pick_and_corrupts_nothing(tmp_path, work):
    new_book(tmp_path).close()
    for seed in (1, 2):
        assert kill_and_check(tmp_path / "book.curator", work, seed) >= 1
