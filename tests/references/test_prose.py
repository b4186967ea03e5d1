"""Paths in documents, and in the comments of Trailblaze's own files."""

import json
from pathlib import Path

import pytest
from legacy_tree import commit, contents, trail

from migrate.references import edits
from migrate.references.paths import PathChecker

MOVES = {
    f"trails/{test}/ios.trail.yaml": f"trails/{test}/trail.yaml"
    for test in ("pay", "thé", "日本", "gift (new)")
}
PAY, NEW = "trails/pay/ios.trail.yaml", "trails/pay/trail.yaml"


def review(text, path="docs/a.md"):
    return PathChecker(MOVES, ["trails/kept/ios.trail.yaml"], rewrite=True).of(
        path, text, writable=True
    )


@pytest.mark.parametrize(
    "text",
    [
        "[Tea](../trails/th%C3%A9/@) [x](trails/th%c3%a9/@)",
        "[x](trails/%E6%97%A5%E6%9C%AC/@)",
        "[x](trails/gift%20%28new%29/@?plain=1)",
        "_trails/pay/@_, __trails/pay/@__, *trails/pay/@* and ***trails/pay/@***",
        "_see trails/pay/@_ or **trails/pay/@ here** or **_../trails/pay/@_**",
        "[@](../trails/pay/@)",
        "[`@`](../trails/pay/@) and [the **pay/@** test](<../trails/pay/@>)",
        '<a href="../trails/pay/@"><code>@</code></a>',
        "[@«:12-20»](../trails/pay/@«#L12-L20»)",
        "See trails/pay/@«:7», `trails/pay/@`« (lines 3-9)» and trails/pay/@«, line 4».",
        "trails/pay/@: 3 steps",
    ],
)
def test_a_path_in_a_document_is_rewritten(text):
    parts = text.replace("»", "«").split("«")
    result = review("".join(parts).replace("@", "ios.trail.yaml"))
    assert result.writes == {"docs/a.md": "".join(parts[::2]).replace("@", "trail.yaml")}
    assert not result.findings


def test_a_label_stays_with_its_link():
    assert review("[ios.trail.yaml](../trails/kept/ios.trail.yaml)") is None


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.md", f"Lines 3-9 of {PAY}"), ("a.md", f"[line 4]({PAY}#L4)"), ("a.sh", f"edit {PAY}:4")],
)
def test_line_numbers_that_cannot_be_dropped_keep_their_path(path, text):
    result = review(text, path)
    assert not result.writes
    assert ["line numbers" in found.message for found in result.findings] == [True]


def test_an_underscore_outside_emphasis_is_part_of_the_name():
    assert review(f"cp a {PAY}_old {PAY}_", "a.sh") is None


def test_only_comments_change_in_a_trail():
    text = f"# @\r\ntrail:\r\n  - step: |\r\n      # {PAY}\r\n  - step: 'a # {PAY}'  # @\r\n"
    result = review(text.replace("@", f"{PAY}:3"), "trails/other/trail.yaml")
    assert result.writes == {"trails/other/trail.yaml": text.replace("@", NEW)}
    assert [(f.line, f.impact) for f in result.findings] == [(4, "prose"), (5, "prose")]


def test_a_trail_whose_edit_left_its_comments_is_not_written(monkeypatch):
    monkeypatch.setattr(edits, "renaming", lambda text, *_: [(len(text) - 2, len(text), "c\n")])
    result = review(f"# {PAY}\ntrail:\n  - step: b\n", "trails/other/trail.yaml")
    assert (result.writes, [found.fixable for found in result.findings]) == ({}, [False])


def stale(result):
    return [f for f in json.loads(result.stdout)["findings"] if f["code"] == "stale-reference"]


COMMENTED = {
    PAY: f"# Run: trailblaze run {PAY}\n" + trail(1),
    "trails/pay/android.trail.yaml": trail(2) + f"# Like {PAY}:2-5\n",
    "trails/rate/ios.trail.yaml": f"# After {PAY}\n" + trail(3),
    "trails/done/trail.yaml": f"# After {PAY}\ntrail:\n  - step: Go\n",
}


def test_comments_follow_in_new_and_old_trails(tree, run):
    commit(tree(COMMENTED))
    assert stale(run("convert", "--rewrite-references", "--format", "json")) == []
    for test, count in (("pay", 2), ("rate", 1), ("done", 1)):
        text = Path(f"trails/{test}/trail.yaml").read_text()
        assert (text.count(f"{NEW}\n"), PAY in text) == (count, False)
    assert run("verify", "--rewrite-references", "--strict", "--against", "HEAD").exit_code == 0


@pytest.mark.parametrize("left", [[PAY], [PAY, "trails/rate/ios.trail.yaml"], list(COMMENTED)])
def test_a_run_that_was_killed_before_its_deletes_is_finished(tree, run, left):
    tree(COMMENTED)
    run("convert", "--rewrite-references")
    unbroken = contents(".")
    tree({path: COMMENTED[path] for path in left})
    assert run("convert", "--rewrite-references").exit_code == 0
    assert contents(".") == unbroken


def test_a_comment_in_a_converted_file_is_reported_at_both_of_its_places(tree, run):
    tree(COMMENTED)
    found = {f["path"]: f for f in stale(run("convert", "--format", "json"))}
    assert set(found) == set(COMMENTED)
    android = found["trails/pay/android.trail.yaml"]
    assert (android["line"], android["impact"], android["result"]["path"]) == (6, "prose", NEW)
    assert "Like" in Path(NEW).read_text().splitlines()[android["result"]["line"] - 1]


def test_a_value_that_is_kept_as_a_comment_is_not_rewritten(tree, run):
    files = {
        f"trails/pay/{device}.trail.yaml": f"- config:\n    title: {title}\n" + trail(1)
        for device, title in (("android", "Pay"), ("ios", f"See {PAY}"))
    }
    commit(tree(files))
    found = stale(run("convert", "--rewrite-references", "--format", "json"))
    assert [(f["path"], f["line"], f["impact"]) for f in found] == [(PAY, 2, "prose")]
    assert f"See {PAY}" in Path(NEW).read_text()


def test_the_files_of_a_refused_bundle_keep_their_comments(tree, run):
    refused = {
        "trails/bad/ios.trail.yaml": f"# {PAY}\n" + trail(1),
        "trails/bad/web.trail.yaml": "[",
    }
    before = contents(tree({PAY: trail(1), **refused}) / "trails/bad")
    assert len(stale(run("convert", "--rewrite-references", "--format", "json"))) == 1
    assert contents("trails/bad") == before
