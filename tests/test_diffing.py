from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from migrate import diffing

LINES = st.lists(st.integers(0, 30).map(b"%d\n".__mod__), max_size=60)


@pytest.mark.parametrize("most_pairs", [4, diffing._MOST_PAIRS])
@settings(derandomize=True, deadline=None)
@given(LINES, LINES, LINES, LINES)
def test_hunks_turn_the_old_text_into_the_new(most_pairs, head, removed, added, tail):
    old, new = head + removed + tail + removed, head + added + tail
    rebuilt, at = [], 0
    with mock.patch.object(diffing, "_MOST_PAIRS", most_pairs):
        for hunk in diffing.find_hunks(old, new):
            assert hunk[0].old.start >= at
            rebuilt += old[at : hunk[0].old.start]
            for run in hunk:
                assert run.new.start == len(rebuilt)
                rebuilt += old[run.old] if run.equal else new[run.new]
            at = hunk[-1].old.stop
    assert rebuilt + old[at:] == new


def test_one_changed_line_in_a_long_repetitive_text_is_one_small_hunk():
    old = [b"line %d\n" % (n % 7) for n in range(20_000)]
    new = [*old[:9000], b"changed\n", *old[9001:]]
    [hunk] = diffing.find_hunks(old, new)
    assert (hunk[0].old.start, hunk[-1].old.stop) == (8997, 9004)
