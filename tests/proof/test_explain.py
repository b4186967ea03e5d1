"""A changed run is told by its values, at the call that differs."""

import pytest

from migrate.proof.explain import compare_runs
from migrate.proof.reader import Call


def taps(texts):
    return [Call("tap", {"reason": "To go on.", "by": {"text": text}}) for text in texts.split()]


def was_and_is(old, new):
    return f'in `tap`, `by.text` was "{old}" and is "{new}"'


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("Next Next Next", "Done Next Next", {0: was_and_is("Next", "Done")}),
        ("Next Next Next", "Next Done Next", {1: was_and_is("Next", "Done")}),
        ("Next Next Next", "Next Next Done", {2: was_and_is("Next", "Done")}),
        ("Next Done Done", "Next Next Done", {1: was_and_is("Done", "Next")}),
        ("Next Done", "Done Next", {0: was_and_is("Next", "Done"), 1: was_and_is("Done", "Next")}),
        ("A x y B", "B x y A", {0: was_and_is("A", "B"), 3: was_and_is("B", "A")}),
        (
            "A B",
            "C A",
            {0: 'it now also runs `tap` (text: "C")', 2: 'it no longer runs `tap` (text: "B")'},
        ),
        ("A B", "A", {1: 'it no longer runs `tap` (text: "B")'}),
        (
            "A x y z",
            "x y z A",
            {0: 'it no longer runs `tap` (text: "A")', 3: 'it now also runs `tap` (text: "A")'},
        ),
    ],
)
def test_a_change_has_its_values_and_its_place(old, new, changes):
    assert {change.new: change.what for change in compare_runs(taps(old), taps(new))} == changes
