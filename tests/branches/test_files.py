"""The merge of one file's three versions, and its proof."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from migrate.branches.blocks import cut_into_blocks
from migrate.branches.files import Labels, merge_file
from migrate.lineage import Lineage
from migrate.proof.three_way import judge_merge
from migrate.source import read, read_text

GOLDEN = Path(__file__).parents[2] / "golden"
BASE = """\
# Owned by lending.
config:
  title: Borrow
  tags: [smoke]

trailhead:
  step: Start signed in
  recording:
    android:
      signIn: {card: 1}
    ios:
      signIn: {card: 2}

trail:
  - step: Find the book
    recording:
      android:
        - tap: {x: 10}
        - tap: {x: 11}
      ios:
        - tap: {x: 20}

  # The slip is slow.
  - step: Print the slip
    recording:
      android:
        - tap: {x: 12}
      ios:
        - tap: {x: 21}
"""
SLIP = BASE[BASE.index("\n  # The slip") :]
CONFIG = "config:\n  title: Borrow\n  tags: [smoke]\n\n"


def edit(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def merge(branch, main, base=BASE, name="trail.yaml"):
    documents = [text and read_text(name, text) for text in (base, branch, main)]
    return merge_file(*documents, Lineage(), Labels("HEAD", "main", main_is_ours=False))


def step(text, android, ios):
    return f"\n  - step: {text}\n    recording:\n      android: {android}\n      ios: {ios}\n"


def append(text):
    return "        - tap: {x: 21}\n", "        - tap: {x: 21}\n" + text


def choose(text, side):
    return re.sub(r"<{7} HEAD\n(.*?)={7}\n(.*?)>{7} main\n", rf"\{side}", text, flags=re.DOTALL)


COMPATIBLE = {
    "neighbouring calls": (("x: 10", "x: 15"), ("x: 11", "x: 19")),
    "two devices": (("x: 11", "x: 15"), ("x: 20", "x: 29")),
    "wording and call": (("Find the book", "Look it up"), ("x: 10", "x: 19")),
    "kind and wording": (("step: Print", "verify: Print"), ("the slip\n", "the receipt\n")),
    "comment and call": (("x: 10}", "x: 10}  # The lens"), ("x: 10", "x: 19")),
    "comment and wording": (("is slow", "is quick"), ("Print the slip", "Print it")),
    "trailheads": (("card: 1", "card: 5"), ("card: 2", "card: 9")),
    "settings": (("  title: B", "  id: a\n  title: B"), ("Borrow", "Lend")),
    "header and setting": (("lending", "loans"), ("Borrow", "Lend")),
    "dropped step and call": ((SLIP, ""), ("x: 20", "x: 29")),
    "retries and call": (("book\n", "book\n    maxRetries: 2\n"), ("x: 10", "x: 19")),
    "steps of two devices": (
        append(step("Allow it", "[]", "[tap: {x: 5}]")),
        append(step("Go back", "[tap: {x: 9}]", "[]")),
    ),
    "a call and a step after it": (
        ("x: 20}\n", "x: 20}\n        - tap: {x: 5}\n"),
        ("\n  # The slip", step("Wait", "[]", "[tap: {x: 9}]") + "\n  # The slip"),
    ),
}


@pytest.mark.parametrize("name", COMPATIBLE)
def test_edits_of_different_things_both_stay(name):
    on_branch, on_main = COMPATIBLE[name]
    merged = merge(edit(BASE, on_branch), edit(BASE, on_main))
    assert (merged.text, merged.findings) == (edit(BASE, on_branch, on_main), ())


CLASHING = {
    'At "Find the book", on ios, both': (("x: 20", "x: 25"), ("x: 20}", "x: 20, y: 1}")),
    'At "Find a book", in `step`': (("Find the", "Seek the"), ("Find the", "Find a")),
    'At "Print the slip", on ios, one side dropped': ((SLIP, ""), ("x: 21", "x: 29")),
    'At "Print it", one side dropped': ((SLIP, ""), ("Print the slip", "Print it")),
    'At "Start signed in", on ios': (("card: 2", "card: 5"), ("card: 2", "card: 2, pin: 1")),
    "In `config.title`": (("Borrow", "Lend"), ("Borrow", "Loan")),
    'At "Print the slip", both sides changed a comment': (("slow", "long"), ("slow", "late")),
    'At "Allow it", on ios, the other side added "Go back"': (
        append(step("Allow it", "[]", "[tap: {x: 5}]")),
        append(step("Go back", "[]", "[tap: {x: 9}]")),
    ),
}


@pytest.mark.parametrize("message", CLASHING)
def test_edits_of_one_thing_are_one_choice(message):
    branch, main = (edit(BASE, change) for change in CLASHING[message])
    merged = merge(branch, main)
    (found,) = merged.findings
    assert found.message.startswith(message)
    assert merged.text.count("<<<<<<<") == 1
    assert merged.text.split("\n")[found.line - 1] == "<<<<<<< HEAD"
    assert (choose(merged.text, 1), choose(merged.text, 2)) == (branch, main)


def test_a_file_that_would_not_load_is_a_conflict():
    base = "trail:\n  - step: Go\n"
    merged = merge(base + "    recordable: false\n", base + "    recording: {ios: [a: {}]}\n", base)
    assert "would not load" in merged.findings[0].message


def test_mains_layout_and_line_ends_stay():
    def restyle(text):
        text = re.sub(r"(?m)^( +)(?=\S)", lambda found: found[1] * 2, text)
        return text.replace("- ", "-   ").replace("\n\n ", "\n ").replace("\n", "\r\n")

    on_branch = [append("\n  - step: Leave\n    maxRetries: 1\n"), ("x: 11", "x: 15")]
    assert merge(edit(BASE, *on_branch), restyle(BASE)).text == restyle(edit(BASE, *on_branch))


def test_a_step_that_becomes_the_first():
    first = ("trail:\n", "trail:" + step("Wake", "[]", "[tap: {x: 5}]") + "\n")
    merged = merge(edit(BASE, first), edit(BASE, ("x: 10", "x: 19")))
    assert merged.text == edit(BASE, first, ("x: 10", "x: 19"))


def test_both_sides_add_tags():
    merged = merge(edit(BASE, ("smoke", "smoke, a")), edit(BASE, ("smoke", "smoke, b")))
    assert merged.text == edit(BASE, ("smoke", "smoke, b, a"))


def test_one_side_empties_the_config_and_the_other_adds_to_it():
    base = edit(BASE, ("# Owned by lending.\n", ""))
    merged = merge(edit(base, (CONFIG, "")), edit(base, ("config:\n", "config:\n  id: a\n")), base)
    assert merged.text == edit(base, (CONFIG, "config:\n  id: a\n\n"))


def test_each_side_parts_another_device_from_the_family():
    def trail(**taps):
        lines = [f"      {key.replace('_', '-')}: [tap: {{x: {x}}}]\n" for key, x in taps.items()]
        return "trail:\n  - step: Go\n    recording:\n" + "".join(lines)

    merged = merge(trail(ios_ipad=5, ios_iphone=1), trail(ios_ipad=1, ios_iphone=9), trail(ios=1))
    assert merged.text == trail(ios_ipad=5, ios_iphone=9)


def test_a_new_device_skips_the_other_sides_new_step():
    base = "trail:" + step("Go", "[tap: {x: 1}]", "[tap: {x: 2}]")
    branch, more = base + "      web: [tap: {x: 3}]\n", step("Stop", "[]", "[tap: {x: 4}]")
    assert merge(branch, base + more, base).text == branch + more + "      web: []\n"


def test_a_step_that_one_device_has_reworded_takes_the_fix_along():
    base = "trail:" + step("Go", "[tap: {x: 1}]", "[tap: {x: 2}]")
    branch = "trail:" + step("Leave", "[tap: {x: 1}]", "[]") + step("Go", "[]", "[tap: {x: 2}]")
    merged = merge(branch, edit(base, ("x: 1", "x: 9")), base)
    assert (merged.text, merged.findings) == (edit(branch, ("x: 1", "x: 9")), ())


def test_a_test_that_both_sides_added():
    android = "trail:\n  - step: Go\n    recording:\n      android: [tap: {x: 1}]\n"
    merged = merge(android.replace("android", "ios"), android, None)
    assert not merged.findings and "android:" in merged.text and "ios:" in merged.text
    assert merge(android.replace("1", "2"), android, None).findings


def test_a_waypoint_whose_family_changes_under_a_new_member_is_not_proven():
    base = dedent("""\
        id: a/b
        ios:
          route: /old
        """)
    branch = base + "ios-ipad:\n  route: /wide\n"
    merged = merge(branch, edit(base, ("old", "new")), base, "b.waypoint.yaml")
    assert merged.findings[0].message.startswith("On ios-ipad, the merge of `route` cannot")


@pytest.mark.parametrize(
    "damage",
    [
        ("x: 15", "x: 10"),
        ("x: 29", "x: 21"),
        ("        - tap: {x: 11}\n", ""),
        ("15} # The lens\n        - tap: {x: 11", "11} # The lens\n        - tap: {x: 15"),
        ("      ios:\n        - tap: {x: 20}\n", ""),
        ("Print the slip", "Print"),
        ("Lend", "Borrow"),
        ("card: 2", "card: 3"),
        (" # The lens", ""),
        ("  # The slip is slow.\n", ""),
        ("config:\n", "config:\n  skip: {ios: No}\n"),
        (SLIP.replace("21", "29"), ""),
    ],
)
def test_the_proof_fails_a_damaged_merge(damage):
    on_branch = [("x: 10}", "x: 15} # The lens"), ("Borrow", "Lend")]
    on_main = ("x: 21", "x: 29")
    right = edit(BASE, *on_branch, on_main)
    sides = [
        read_text("trail.yaml", t) for t in (BASE, edit(BASE, *on_branch), edit(BASE, on_main))
    ]
    assert not judge_merge(*sides, read_text("trail.yaml", right), Lineage())
    assert judge_merge(*sides, read_text("trail.yaml", edit(right, damage)), Lineage())


def test_the_blocks_of_each_golden_result_join_to_its_text():
    paths = [*GOLDEN.glob("*/after/**/trail.yaml"), *GOLDEN.glob("*/after/**/*.waypoint.yaml")]
    assert len(paths) > 50
    for path in paths:
        document = read(path.name, path.read_bytes())
        if document.root.is_block:
            assert cut_into_blocks(document).render_text() == document.text, path


@pytest.mark.parametrize("order", [1, -1])
def test_a_trailhead_that_one_side_changed_and_the_other_made_a_step(order):
    opening = BASE[BASE.index("trailhead:") : BASE.index("  - step: Find")]
    as_step = dedent("""\
        trail:
          - step: Start signed in
            recording:
              android:
                - signIn: {card: 1}
              ios:
                - signIn: {card: 2}
                - wait: {}

        """)
    sides = [edit(BASE, (opening, as_step)), edit(BASE, ("card: 1", "card: 3"))]
    base = edit(BASE, ("Start signed in", "Sign in"))  # a generated text follows its calls
    assert merge(*sides[::order], base) == (edit(sides[0], ("card: 1", "card: 3")), ())
