"""The little text that is written, and not moved."""

import pytest

from migrate import convert_texts
from migrate.source import Editor, read_text, spell_scalar

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize("text", ["Zoë 👩\u200d🚀", SCOTLAND, "a\u00a0🛒", "\U0001faff"])
def test_a_text_is_written_as_typed(text):
    assert spell_scalar(text) == f'"{text}"'
    assert read_text("x", f"a: {spell_scalar(text)}\n").data == {"a": text}


@pytest.mark.parametrize("unsafe", "\n\x00\x1b\x7f\x85\u2028\u202e\ufeff\uffff")
def test_only_what_is_unsafe_is_escaped(unsafe):
    written = spell_scalar(f"🛒{unsafe}é")
    assert unsafe not in written
    assert written.startswith('"🛒\\')
    assert read_text("x", f"a: {written}\n").data == {"a": f"🛒{unsafe}é"}


@pytest.mark.parametrize(
    ("text", "spaced", "expected"),
    [
        ("a: 1\nc: 3\n", False, "b: 2\nc: 3\n"),
        ("a: 1\n\nc: 3\n", True, "b: 2\n\nc: 3\n"),
        ("a: 1\n", True, "b: 2\n"),
    ],
)
def test_a_key_can_follow_a_first_key_that_is_removed(text, spaced, expected):
    document = read_text("x", text)
    editor = Editor(document)
    editor.remove(document.root["a"])
    editor.insert(document.root, 1, "b: 2", spaced)
    assert editor.result() == expected


@pytest.mark.parametrize("top", ["", "---\n", "# About\n", "\n"])
@pytest.mark.parametrize("steps", ["", "trail:\n  - step: Pay\n", "\ntrail:\n  - step: Pay\n"])
@pytest.mark.parametrize(
    "config", ["config:\n  skip:\n    ios: No\n", "config: {skip: {ios: No}}\n"]
)
def test_the_last_setting_can_go_as_a_trailhead_arrives(top, config, steps):
    legacy = "# Legacy\n- trailhead: shop_start\n- prompts:\n    - step: Pay\n"
    result = convert_texts({"t/trail.yaml": top + config + steps, "t/ios.trail.yaml": legacy})
    assert result.ok, result.findings
    assert list(read_text("x", result.files["t/trail.yaml"]).data) == ["trailhead", "trail"]


def test_a_comment_goes_above_a_scalar_that_reaches_into_its_line():
    document = read_text("x", "a:\n  [{b: 'one\n    two'}, {c: 3}]\n")
    editor = Editor(document)
    editor.annotate_line(document.root["a"].children[1], ["# About c"])
    assert editor.result() == "a:\n  # About c\n  [{b: 'one\n    two'}, {c: 3}]\n"
