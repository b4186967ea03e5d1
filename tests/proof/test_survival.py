import pytest

from migrate.proof.comments import CommentIndex, find_lost_comments
from migrate.proof.survival import find_lost_values
from migrate.source import read_text


def lost(check, result, *sources):
    before = [read_text(f"{index}.yaml", text) for index, text in enumerate(sources)]
    return [(found.path, found.line) for found in check(before, read_text("new.yaml", result))]


@pytest.mark.parametrize(
    "kept",
    ["# slow", "#slow", "# [ios] slow", "# [ios-ipad, web] slow", "# iOS: slow", "# b: 1 # slow"],
)
def test_a_comment_may_be_labelled_or_nested(kept):
    assert lost(find_lost_comments, f"a: 1\n{kept}", "#\na: 1 # slow") == []


@pytest.mark.parametrize("other", ["", "# slower", "# not slow", "# slow start", "b: '# slow'"])
def test_other_text_does_not_stand_in_for_a_comment(other):
    assert lost(find_lost_comments, f"a: 1\n{other}", "#\na: 1 # slow") == [("0.yaml", 2)]


def test_a_comment_is_counted_as_in_the_file_that_has_it_most():
    sources = ("a: 1 # x", "a: 1 # x\nb: 2 # x")
    assert lost(find_lost_comments, "a: 1 # x\nb: 2 # [web] x", *sources) == []
    assert lost(find_lost_comments, "a: 1 # x", *sources) == [("1.yaml", 2)]


def test_values_survive_as_values_keys_or_comments():
    source = """\
- config: {platform: ios, title: "Tab\\there", priority: P1}
- trailhead: signIn
- prompts:
  - step: >
      Open the
      cart
    recordable: true
    recording: {autoSatisfied: true}
"""
    result = '# title: "Tab\\there"\nhead: {signIn: {}}\nstep: Open the cart\n'
    assert lost(find_lost_values, result + "# priority: P1", source) == []
    assert lost(find_lost_values, result, source) == [("0.yaml", 1)]


@pytest.mark.parametrize("filler", [0, 2_000])
def test_a_value_is_found_by_whole_words_among_few_comments_and_many(filler):
    text = "# [ios] Tap the 'Pay'\n# [ios] button\n" + "# more\n" * filler + "a: b\n"
    comments = CommentIndex(read_text("trail.yaml", text))
    assert "tap the Pay button" in comments
    assert "ap the Pay" not in comments
    assert "the Pay butto" not in comments
    assert "Tap Pay" not in comments
