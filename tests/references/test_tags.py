"""`trail.yaml` has the tags of all a test's files, so a run with `--tags` may select more."""

import json

import pytest
from legacy_tree import BLAZE, commit, files, trail

SEARCH = "- config: {tags: [search, all]}\n"
ALL = "- config: {tags: [all]}\n"
FIND = {
    "trails/find/blaze.yaml": SEARCH + BLAZE,
    "trails/find/android.trail.yaml": SEARCH + trail(1),
    "trails/find/ios.trail.yaml": ALL + trail(2),
}


def list_impacts(run, *arguments):
    findings = json.loads(run(*arguments, "--format", "json").stdout)["findings"]
    return [found["impact"] for found in findings if found["code"] == "stale-reference"]


def test_a_run_that_would_gain_a_test_stops_until_the_tags_agree(tree, run):
    root = tree(FIND | {"ci.sh": "trailblaze run --device ios --tags search trails\n"})
    commit(root)
    before, result = files("."), run("convert")
    assert (result.exit_code, files(".")) == (1, before)
    assert "ci.sh:1: --tags search would now also select trails/find," in result.stdout
    (root / "trails/find/ios.trail.yaml").write_text(SEARCH + trail(2))
    assert run("convert").exit_code == 0


def test_the_gain_may_be_accepted(tree, run):
    commit(tree(FIND | {"ci.sh": "trailblaze run --device ios --tags search trails\n"}))
    assert run("convert", "--accept", "stale-reference:ci.sh").exit_code == 0
    assert run("verify", "--against", "HEAD").exit_code == 1
    assert run("verify", "--against", "HEAD", "--accept", "stale-reference").exit_code == 0


@pytest.mark.parametrize(
    ("script", "impacts"),
    [
        ("RUN -d ios --tags=smoke,search trails", ["breaks"]),
        ("RUN -d ios --tags smoke --tags search trails/find", ["breaks"]),
        ("RUN --tags search trails", ["breaks"]),
        ('RUN -d "$DEVICE" --tags search trails', ["breaks"]),
        ("RUN -d android,ios --tags search trails", ["breaks"]),
        ("RUN -d ios --tags search trails/*/ios.trail.yaml", ["breaks"]),
        ('RUN -d ios --tags "${TAGS:-search}" trails', ["breaks"]),
        ("for t in all search; do RUN -d ios --tags $t trails; done", ["breaks"]),
        ("if x; then T=all; else T=search; fi\nRUN -d ios --tags $T trails", ["breaks"]),
        ('RUN -d ios --tags "$TAGS" trails', ["unknown"]),
        ('RUN -d ios --tags "all,$TAGS" trails', []),
        ('RUN -d android --tags "$TAGS" trails', []),
        ("RUN -d ios trails", []),
        ("RUN -d ios --tags smoke trails", []),
        ("RUN -d ios --tags search,all trails", []),
        ("RUN -d ios --tags search --tags all trails", []),
        ("RUN -d ios --tags search flows", []),
        ("RUN -d android --tags search trails", []),
        ("RUN -d web --tags search trails", []),
        ("RUN -d ios --tags search trails/find/blaze.yaml", []),
    ],
)
def test_only_a_selection_that_changes_is_a_break(tree, run, script, impacts):
    commit(tree(FIND | {"ci.sh": script.replace("RUN", "trailblaze run") + "\n"}))
    assert list_impacts(run, "convert", "--dry-run") == impacts
    assert run("convert").exit_code == int("breaks" in impacts)


@pytest.mark.parametrize(
    ("untagged", "device", "impacts"),
    [
        ("ios-ipad", "ios", []),
        ("ios-ipad", "ios/ABC", ["breaks"]),
        ("ios-iphone", "ios", ["breaks"]),
    ],
)
def test_a_plain_platform_takes_its_longest_name(tree, run, untagged, device, impacts):
    test = {
        "trails/find/blaze.yaml": SEARCH + BLAZE,
        "trails/find/ios-ipad.trail.yaml": SEARCH + trail(1),
        "trails/find/ios-iphone.trail.yaml": SEARCH + trail(2),
        f"trails/find/{untagged}.trail.yaml": trail(3),
    }
    commit(tree(test | {"ci.sh": f"trailblaze run -d {device} --tags search trails\n"}))
    assert list_impacts(run, "convert") == impacts


@pytest.mark.parametrize(("device", "impacts"), [("ios", ["breaks"]), ("android", [])])
def test_the_tags_of_an_existing_unified_trail(tree, run, device, impacts):
    unified = (
        "config: {tags: [search]}\ntrail:\n  - step: Press button 1\n    recording:\n"
        "      android:\n        - hideKeyboard: {}\n"
    )
    test = {"trails/find/trail.yaml": unified, "trails/find/ios.trail.yaml": trail(1)}
    commit(tree(test | {"ci.sh": f"trailblaze run -d {device} --tags search trails\n"}))
    assert list_impacts(run, "convert", "--no-rewrite-references") == impacts
    assert list_impacts(run, "verify", "--against", "HEAD") == impacts


@pytest.mark.parametrize(("tags", "exit_code"), [("all", 1), ("smoke", 0), ("$TAGS", 0)])
def test_another_platform_s_file_is_replayed_only_if_its_tags_are_wanted(
    tree, run, tags, exit_code
):
    script = f"trailblaze run -d ios --tags {tags} trails\n"
    commit(tree({"trails/pay/android.trail.yaml": ALL + trail(1), "ci.sh": script}))
    assert run("convert").exit_code == exit_code


@pytest.mark.parametrize(("tags", "exit_code"), [("all", 1), ("smoke", 0), ("$TAGS", 1)])
def test_a_skip_matters_only_in_a_test_that_the_tags_may_select(tree, run, tags, exit_code):
    pay = {
        "trails/pay/android.trail.yaml": ALL + trail(1),
        "trails/pay/ios.trail.yaml": "- config: {tags: [all], skip: Flaky}\n" + trail(2),
    }
    commit(tree(pay | {"ci.sh": f"trailblaze run --tags {tags} trails\n"}))
    assert run("convert").exit_code == exit_code


@pytest.mark.parametrize("tags", ["smoke", "[{a: b}]"])
def test_malformed_tags_in_a_trail_that_a_script_runs_do_not_end_the_run(tree, run, tags):
    script = "trailblaze run --agent x --device ios old/trail.yaml\n"
    malformed = f"config:\n  tags: {tags}\ntrail:\n  - step: Go\n"
    tree({"old/trail.yaml": malformed, "pay/ios.trail.yaml": trail(1), "a.sh": script})
    result = run("convert", "--target", "2026.10")
    assert result.exit_code != 2, result.output
    assert "Converted 1 trail" in result.stdout
