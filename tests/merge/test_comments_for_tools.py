"""Directives and `---` keep working, and `--drop-unused` drops values but no comment."""

import pytest

from migrate import convert_texts


def trail(text="Go", call="tapOnPoint: {x: 1, y: 1}", above=""):
    recording = f"      recording:\n        tools:\n          - {call}\n"
    return f"- prompts:\n{above}    - step: {text}\n{recording}"


def merged(android, ios, **options):
    result = convert_texts({"t/android.trail.yaml": android, "t/ios.trail.yaml": ios}, **options)
    assert result.ok, result.findings
    return result.files["t/trail.yaml"]


@pytest.mark.parametrize(
    "directive", ["# yamllint disable-line rule:line-length", "# pragma: allowlist secret"]
)
def test_a_directive_keeps_its_line_when_another_file_gives_the_text(directive):
    assert f"- step: Go  {directive}\n" in merged(trail(), trail(f"Go  {directive}"))
    call = "inputText:\n              text: abc"
    files = {
        "t/ios-ipad.trail.yaml": trail(call=call),
        "t/ios-iphone.trail.yaml": trail(call=f"{call}  {directive}"),
    }
    text = convert_texts(files).files["t/trail.yaml"]
    assert (text.count("inputText"), f"text: abc  {directive}\n" in text) == (1, True)


def test_a_directive_for_the_next_line_stays_right_above_it():
    text = merged(trail(above="    # prettier-ignore\n"), trail(above="    # Slow here.\n"))
    assert "  # [ios] Slow here.\n  # prettier-ignore\n  - step: Go\n" in text


def test_a_directive_for_the_file_comes_first():
    text = merged("# Ours.\n" + trail(), "# yamllint disable-file\n" + trail())
    assert text.startswith("# yamllint disable-file\n# [android] Ours.\ntrail:\n")


def test_a_marker_stays_only_if_every_file_has_it():
    marked = "# Licence\n\n---\n# Pays.\n" + trail()
    assert merged(marked, marked).startswith("# Licence\n\n---\n# Pays.\ntrail:\n")
    assert merged("---\n" + trail(), "---\n" + trail()).startswith("---\ntrail:\n")
    assert "---" not in merged(marked, trail())


def test_split_gives_each_file_the_marker(tree, run):
    root = tree({"t/trail.yaml": merged(*["# Licence\n---\n" + trail()] * 2)})
    assert run("split").exit_code == 0
    assert (root / "t/ios.trail.yaml").read_text().startswith("# Licence\n---\n")


DEAD = """\
- config:
    title: {title}
    colour: red # the brand's
- prompts:
    - step: Go
      recordable: false
      recording:
        tools:
          # From the old app: it was slow.
          - tapOnPoint: {{x: 77, y: 1}}
          - inputText: {{text: "not # a comment"}}
"""


def test_unused_values_go_and_the_comments_in_them_stay():
    assert merged(DEAD.format(title="One"), DEAD.format(title="Two"), drop_unused=True) == (
        "config:\n  title: One\n  # the brand's\n\ntrail:\n  - step: Go\n"
        "    # From the old app: it was slow.\n    recordable: false\n"
    )


def test_what_an_earlier_merge_kept_is_a_comment_now():
    files = {"t/trail.yaml": merged(DEAD.format(title="One"), DEAD.format(title="Two"))}
    late = {"t/web.trail.yaml": "- prompts:\n    - step: Go\n      recordable: false\n"}
    assert convert_texts(files | late, drop_unused=True).files == files
