"""Paths in documents, and in the comments of Trailblaze's own files."""

import json
from pathlib import Path

import pytest
from legacy_tree import commit, contents, trail
from reviewed import assert_repaired, review, versions

PAY, NEW = "trails/pay/ios.trail.yaml", "trails/pay/trail.yaml"


@pytest.mark.parametrize(
    "text",
    [
        "See @IOS.",
        "[Cheese](../trails/k%C3%A4se/«ios.»trail.yaml)",
        "[x](trails/gift%20card%20%28new%29/«ios.»trail.yaml?plain=1)",
        "_@IOS_, __@IOS__, *@IOS* and ***@IOS***",
        "_see @IOS_ or **@IOS here** or **_../@IOS_**",
        "[«ios.»trail.yaml](../@IOS)",
        "[`«ios.»trail.yaml`](../@IOS) and [the **pay/«ios.»trail.yaml** test](<../@IOS>)",
        '<a href="../@IOS"><code>«ios.»trail.yaml</code></a>',
        "[«ios.»trail.yaml«:12-20»](../@IOS«#L12-L20»)",
        "See @IOS«:7», `@IOS`« (lines 3-9)» and @BLAZE«, line 4».",
        "@IOS: 3 steps",
        "https://github.com/shop/app/blob/main/@IOS",
        "```\n@IOS\n```",
        "Run `trailblaze run⟦ --device ios⟧ @IOS` first.",
        "Then type trailblaze run @IOS -d ios and wait.",
        "    $ trailblaze run⟦ --device ios⟧ \\\n        @IOS",
        "```bash\nF=@IOS  # the iPhone\ntrailblaze run⟦ --device ios⟧ $F\n```",
        "```yaml\npaths: ['trails/two/**/@ANY']\n```",
    ],
)
def test_a_path_in_a_document_follows(text):
    assert_repaired("docs/a.md", text)


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("a.md", "Lines 3-9 of @IOS", "line numbers"),
        ("a.md", "[line 4](@IOS#L4)", "line numbers"),
        ("a.rst", ".. literalinclude:: @IOS\n   :language: yaml\n   :lines: 3-9\n", "line numbers"),
        ("a.adoc", "include::@IOS[lines=3..9]\n", "line numbers"),
        ("a.md", "See pay/ios.trail.yaml", "Where that is meant"),
        ("a.md", "To record again:\n\n    rm @IOS", "the two become one"),
        ("a.md", "Use `cp @RATE out/`.", "A copy"),
        ("a.md", "```sh\ntrailblaze run @DROID @IOS\n```", "several files"),
        ("a.sh", "# Usage: rm @IOS", "the two become one"),
    ],
)
def test_what_would_come_to_mean_something_else_is_only_reported(path, text, said):
    before, _ = versions(text)
    after, notes = review(path, before)
    assert after == before
    assert {(note.impact, said in note.message) for note in notes} == {("prose", True)}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.md", "[ios.trail.yaml](kept/pay/ios.trail.yaml)"),
        ("a.md", "https://github.com/shop/app/blob/0a1b2c3d4e/@IOS and .../app/blob/v1.2/x"),
        ("a.md", "git show v1.4:@IOS"),
        ("CHANGELOG.md", "- Added `@IOS`"),
        ("docs/devlog/2026-05-01.md", "Recorded @IOS"),
        ("a.sh", "cp a @IOS_old @IOS_"),
    ],
)
def test_history_and_other_files_stay(path, text):
    before, _ = versions(text)
    assert review(path, before) == (before, [])


def test_only_comments_change_in_a_trail():
    old = "trails/two/pay/ios.trail.yaml"
    text = (
        f"# @IOS«:3»\r\ntrail:\r\n  - step: |\r\n      # {old}\r\n  - step: 'a # {old}'\r\n# @IOS"
    )
    before, after = versions(text)
    result, notes = review("trails/other/trail.yaml", before)
    assert (result, [note.impact for note in notes]) == (after, ["prose", "prose"])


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
    assert stale(run("convert", "--format", "json")) == []
    for test, count in (("pay", 2), ("rate", 1), ("done", 1)):
        text = Path(f"trails/{test}/trail.yaml").read_text()
        assert (text.count(f"{NEW}\n"), PAY in text) == (count, False)
    assert run("verify", "--strict", "--against", "HEAD").exit_code == 0


@pytest.mark.parametrize("left", [[PAY], [PAY, "trails/rate/ios.trail.yaml"], list(COMMENTED)])
def test_a_run_that_was_killed_before_its_deletes_is_finished(tree, run, left):
    tree(COMMENTED)
    run("convert")
    unbroken = contents(".")
    tree({path: COMMENTED[path] for path in left})
    assert run("convert").exit_code == 0
    assert contents(".") == unbroken


def test_a_comment_in_a_converted_file_is_reported_at_both_of_its_places(tree, run):
    tree(COMMENTED)
    found = {
        f["path"]: f for f in stale(run("convert", "--no-rewrite-references", "--format", "json"))
    }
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
    found = stale(run("convert", "--format", "json"))
    assert [(f["path"], f["line"], f["impact"]) for f in found] == [(PAY, 2, "prose")]
    assert f"See {PAY}" in Path(NEW).read_text()


def test_the_files_of_a_refused_bundle_keep_their_comments(tree, run):
    refused = {
        "trails/bad/ios.trail.yaml": f"# {PAY}\n" + trail(1),
        "trails/bad/web.trail.yaml": "[",
    }
    before = contents(tree({PAY: trail(1), **refused}) / "trails/bad")
    assert len(stale(run("convert", "--format", "json"))) == 1
    assert contents("trails/bad") == before
