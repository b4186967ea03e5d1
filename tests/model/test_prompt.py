import pytest

from migrate.model.reader import read_trail
from migrate.model.trail import normalize_prompt
from migrate.source import read_text


@pytest.mark.parametrize(
    ("text", "prompt"),
    [
        (" Open\n  the  cart\n", "Open the cart"),
        ('Type  "a  b"  now', 'Type "a  b" now'),
        ("Type  'it's  late'  and `a\tb`", "Type 'it's  late' and `a\tb`"),
        ("Type  \u201ca  b\u201d", "Type \u201ca  b\u201d"),
        ("The user's  cart isn't  the guests'  cart", "The user's cart isn't the guests' cart"),
        ('A 7"  screen', 'A 7" screen'),
    ],
)
def test_only_spaces_inside_quotes_count(text, prompt):
    assert normalize_prompt(text) == prompt


def test_a_comment_stays_above_a_text_that_follows_the_recording():
    text = "- prompts:\n  - recording:\n      tools:\n      - back: {}\n    # why\n    step: Go\n"
    (step,) = read_trail(read_text("ios.trail.yaml", text)).steps
    assert (step.above, step.after) == (("# why",), ())
