"""What Trailblaze's loader refuses although we can read it, under either parser."""

import pytest

from migrate.source import read

ONLY_PURE = "z: {at:}\n"


@pytest.fixture(params=["", ONLY_PURE], ids=["fast", "pure"])
def document(request):
    return lambda text: read("x", (text + request.param).encode())


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("\ufeffa: b\n", ("bom", 1, 1)),
        ("a: b\nc: !!str d\n", ("tag", 2, 4)),
        ("a: [!x b]\n", ("tag", 1, 5)),
        ("a: ! b\n", ("tag", 1, 4)),
        ("é: b\nc:\td\n", ("tab", 2, 3)),
        ("a: [b,\tc]\n", ("tab", 1, 7)),
        ("a: {}\t# note\n", ("tab", 1, 6)),
        ("a: 'b' \t\n", ("tab", 1, 8)),
        ("a: |\t# note\n  b\n", ("tab", 1, 5)),
    ],
)
def test_a_flaw_has_its_place(document, text, flaw):
    assert [(found.kind, found.line, found.column) for found in document(text).flaws] == [flaw]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a: b\n\t\n", "b"),
        ("a: b\n\t# note\n", "b"),
        ("\t# note\na: 'b'\n \t # note\n", "b"),
        ("a: |\n  b\n\t# note\n", "b\n"),
        ("a: b\t# note\there !too\n", "b"),
        ("a: b\tc\n", "b\tc"),
        ("a: 'b\t!c'\n", "b\t!c"),
        ("a: |\n  \tb\n  !c\n", "\tb\n!c\n"),
        ("a: Go ! now\n", "Go ! now"),
    ],
)
def test_what_loads_is_read_as_it_is(document, text, value):
    found = document(text)
    assert (found.data["a"], found.flaws) == (value, ())
    assert found.text.startswith(text)


def test_a_refused_tab_is_a_space_in_the_text(document):
    assert document("a:\t'b\tc'\t# d\te\n").text.startswith("a: 'b\tc' # d\te\n")
