import random

import oracle
import pytest

from migrate import convert_texts
from migrate.merge.alignment.similar import similar
from migrate.merge.alignment.subsequence import longest_common


def recorded(texts, platform):
    call = "{{tools: [{{tapOn: {{on: {}, at: {}}}}}]}}"
    steps = (
        f"    - step: {text}\n      recording: {call.format(platform, at)}\n"
        for at, text in enumerate(texts)
    )
    return "- prompts:\n" + "".join(steps)


def merged_texts(**platforms):
    before = {f"{name}.trail.yaml": recorded(texts, name) for name, texts in platforms.items()}
    after = convert_texts(before).files
    for name in platforms:
        assert oracle.behaviour(after, name) == oracle.behaviour(before, name)
    return [step["step"] for step in oracle.load(after["trail.yaml"])["trail"]]


def table_length(one, other):
    row = [0] * (len(other) + 1)
    for item in one:
        above, row = row, [0]
        for at, candidate in enumerate(other):
            row.append(above[at] + 1 if item == candidate else max(above[at + 1], row[at]))
    return row[-1]


def test_the_bit_vector_finds_as_many_pairs_as_the_plain_table():
    rng = random.Random(1)
    for _ in range(300):
        one, other = (rng.choices("abc", k=rng.randint(0, 12)) for _ in range(2))
        masks = [sum(1 << i for i, x in enumerate(one) if x == y) for y in other]
        pairs = longest_common(masks, len(one))
        assert all(one[i] == other[j] for i, j in pairs)
        assert all(side == tuple(sorted(set(side))) for side in zip(*pairs, strict=True))
        assert len(pairs) == table_length(one, other)


@pytest.mark.parametrize(
    ("android", "ios", "merged"),
    [("ABC", "AC", "ABC"), ("AXC", "AYC", "AXYC"), ("ANNB", "ANB", "ANNB"), ("AB", "CD", "ABCD")],
)
def test_two_files_need_no_more_steps_than_this(android, ios, merged):
    assert "".join(merged_texts(android=android, ios=ios)) == merged


def test_a_third_file_may_settle_the_order_of_two_others():
    assert "".join(merged_texts(android="A", ios="B", web="BA")) == "BA"


def test_a_trail_of_2000_steps_aligns():
    texts = [f"Open page {number}" for number in range(2000)]
    ios = [text for number, text in enumerate(texts) if number % 7]
    assert merged_texts(android=texts, ios=ios) == texts


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Open the cart", "open the cart.", True),
        ("Open the cart", "Open the shopping cart", True),
        ("Turn the theme on", "Turn the theme off", False),
        ("The total is shown", "The total is not shown", False),
        ("The total is shown", "The total isn't shown", False),
        ("Add the teas", "Add the 2 teas", False),
        ("Add the teas", "Add the two teas", False),
        ("Tap the button", 'Tap the "Pay" button', False),
        ("Sign in as the user", "Sign in as the user {{NAME}}", False),
        ("Set the total to 1.5", "Set the total to 15", False),
        ("Set the offset to -5", "Set the offset to 5", False),
    ],
)
def test_similar_steps(one, other, expected):
    assert similar(one, other) == similar(other, one) == expected
