"""`verify` on migrations that are written out by hand."""

import os

import pytest
from compare.migrations import (
    BUNDLE,
    EDGES,
    FLAT_WAYPOINT,
    LLM,
    MERGED,
    MERGED_EDGE,
    WAYPOINT,
    commit,
    git,
    legacy,
    outcome,
    unified,
)


@pytest.mark.parametrize(
    "path", ["pay/trail.yaml", "pay/pay.trail.yaml", "pay/checkout.trail.yaml", "pay.trail.yaml"]
)
def test_a_bundle_is_followed_to_its_new_file(verify, path):
    assert verify(BUNDLE, {path: MERGED}) == (0,)
    damaged = verify(BUNDLE, {path: unified(android=1, ios=3)})
    assert damaged == (1, "error verify-failed pay/ios.trail.yaml")


def test_a_test_that_moved_is_found_by_its_id(verify):
    old = {
        "a/ios.trail.yaml": legacy(1, "id: a"),
        "b.trail.yaml": legacy(2, "id: b, platform: ios"),
    }
    new = {"x/trail.yaml": unified("id: a", ios=1), "x/y.trail.yaml": unified("id: b", ios=2)}
    assert verify(old, new) == (0,)


def test_the_report_names_device_step_and_argument(tree, run):
    tree({**{f"old/{p}": t for p, t in BUNDLE.items()}, "new/pay/trail.yaml": unified(ios=3)})
    report = run("verify", "new", "--against", "old").stdout
    assert report.splitlines()[1] == "Not faithful: 1 trail."
    assert 'On ios, at "Pay", in `tapOnPoint`, `x` was "2"' in report
    assert "On android, the trail is no longer offered" in report
    table = run("verify", "new", "--against", "old", "--format", "markdown").stdout
    assert "| changed | changed |" in table
    assert (
        "::error file=new/pay/trail.yaml"
        in run("verify", "new", "--against=old", "--format=github").stdout
    )


def test_a_test_that_vanished(verify):
    old = {**BUNDLE, "smoke.trail.yaml": LLM}
    assert verify(old, {}) == (
        1,
        "error test-vanished pay/android.trail.yaml",
        "error test-vanished smoke.trail.yaml",
    )
    assert verify(old, {}, "--exclude", "pay", "--exclude", "smoke.*") == (0,)
    assert verify(old, {}, "--skip", "trails") == (0,)


def test_one_device_loses_its_file(verify):
    new = {"pay/android.trail.yaml": legacy(1)}
    assert verify(BUNDLE, new) == (1, "error test-vanished pay/ios.trail.yaml")


def test_two_tests_that_became_one_need_to_be_declared_devices(verify):
    old = {"t/kiosk.trail.yaml": legacy(1, "id: t"), "t/till.trail.yaml": legacy(2, "id: t")}
    new = {"t/trail.yaml": unified("id: t", kiosk=1, till=2)}
    assert verify(old, new)[:2] == (1, "error test-vanished t/kiosk.trail.yaml")
    assert verify(old, new, "--classifier", "kiosk", "--classifier", "till") == (0,)


def test_lost_comments_and_values_fail_only_when_strict(verify):
    old, new = (
        {"t/ios.trail.yaml": "# why\n" + legacy(1, "title: Pay up")},
        {"t/trail.yaml": unified(ios=1)},
    )
    lost = ("warning comment-lost t/ios.trail.yaml", "warning value-lost t/ios.trail.yaml")
    assert verify(old, new) == (0, *lost)
    assert verify(old, new, "--strict") == (1, *lost)
    assert verify(old, new, "--strict", "--accept=comment-lost", "--accept=value-lost")[0] == 0


@pytest.mark.parametrize(
    ("old", "elsewhere", "kept"),
    [
        ("title: Pay", "", "# [ios] title: 'Pay'"),
        ("title: Pay", "# title: Pay later", "# From ios.trail.yaml: title: Pay # short"),
        ("title: Pay", "# subtitle: Pay", "config: {metadata: {title: Pay}}"),
        ("priority: 1", "# priority 1 bugs, priority: 10", "config: {priority: '1'}"),
        ("tags: [smoke]", "# Run with the smoke suite", "# tags:\n#   - slow\n#   - smoke"),
        ("tags: [smoke]", "config: {id: smoke}", "config: {tags: [slow, smoke]}"),
        ("metadata: {owner: shop}", "config: {metadata: {team: shop}}", "# owner: shop"),
        ("source: {type: HAND}", "config: {id: HAND}", "config: {metadata: {source: HAND}}"),
        ("source: {reason: Pay}", "", "config: {metadata: {sourceReason: Pay}}"),
        ('displayName: "Pay\\n"', "", '# displayName: "Pay\\n"'),
    ],
)
def test_a_config_value_counts_only_under_its_key(verify, old, elsewhere, kept):
    before = {"t/ios.trail.yaml": legacy(1, old)}
    lost = verify(before, {"t/trail.yaml": unified(ios=1) + elsewhere}, "--strict")
    assert lost == (1, "warning value-lost t/ios.trail.yaml")
    assert verify(before, {"t/trail.yaml": unified(ios=1) + kept}, "--strict") == (0,)


def test_each_lost_value_is_reported_once(tree, run):
    old = legacy(1, "title: Pay, id: gone, tags: [tap, away]")
    tree({"old/ios.trail.yaml": old, "new/trail.yaml": unified(ios=1)})
    assert "value-lost (4)" in run("verify", "new", "--against=old").stdout


def test_a_split_that_loses_a_title(verify):
    lost = verify({"pay/trail.yaml": unified("title: Pay", android=1, ios=2)}, BUNDLE)
    assert lost == (0, "warning value-lost pay/trail.yaml")


def test_a_recording_under_another_step_is_a_warning(verify):
    old, new = {"t/ios.trail.yaml": legacy(1)}, unified(ios=1).replace("Pay", "Leave")
    assert verify(old, {"t/trail.yaml": new}) == (0, "warning reworded t/ios.trail.yaml")
    assert verify(old, {"t/trail.yaml": new + "# [ios] step: Pay\n"}) == (0,)


def test_a_file_left_behind_hides_the_new_one(verify):
    new = {"pay/trail.yaml": MERGED, "pay/ios.trail.yaml": legacy(2)}
    assert verify(BUNDLE, new) == (1, "error shadowed-trail pay/ios.trail.yaml")
    assert verify(BUNDLE, new, "--keep-legacy") == (0, "warning shadowed-trail pay/ios.trail.yaml")
    damaged = verify(BUNDLE, {**new, "pay/trail.yaml": unified(android=1, ios=3)}, "--keep-legacy")
    assert damaged[:2] == (1, "error verify-failed pay/ios.trail.yaml")


@pytest.mark.parametrize(
    ("code", "android", "ios", "result"),
    [
        ("config-conflict", legacy(1, "target: a"), legacy(2, "target: b"), "target: a"),
        ("unsupported-key", legacy(1), legacy(2, "electron: {run: a}"), ""),
        ("device-undeclared", legacy(1), LLM, None),
    ],
)
def test_accepted_differences_are_warnings(verify, code, android, ios, result):
    old = {"t/android.trail.yaml": android, "t/ios.trail.yaml": ios}
    text = unified(android=1) if result is None else unified(result, android=1, ios=2)
    new = {"t/trail.yaml": text + "# target: b, run: a\n"}
    assert verify(old, new) == (1, "error verify-failed t/ios.trail.yaml")
    assert verify(old, new, "--accept", code, "--strict") == (0, f"warning {code} t/ios.trail.yaml")


def test_a_setting_may_be_filled_in_only_from_another_file(verify):
    old = {**BUNDLE, "pay/android.trail.yaml": legacy(1, "target: a")}
    new = {"pay/trail.yaml": unified("target: a", android=1, ios=2)}
    assert verify(old, new) == (1, "error config-filled pay/ios.trail.yaml")
    filled = verify(old, new, "--accept", "config-filled")
    assert filled == (0, "warning config-filled pay/ios.trail.yaml")
    invented = {"pay/trail.yaml": unified("target: a, context: b", android=1, ios=2)}
    assert verify(old, invented, "--accept", "config-conflict,config-filled")[0] == 1


def test_a_device_may_gain_another_s_tag_only_if_that_is_accepted(verify):
    old = {**BUNDLE, "pay/android.trail.yaml": legacy(1, "tags: [a]")}
    new = {"pay/trail.yaml": unified("tags: [a]", android=1, ios=2)}
    assert verify(old, new) == (1, "error config-filled pay/ios.trail.yaml")
    assert verify(old, new, "--accept", "config-filled")[0] == 0


def test_a_leak_and_its_two_ways_out(verify):
    old = {"t/ios.trail.yaml": legacy(1), "t/ios-ipad.trail.yaml": LLM}
    leaking, listed = {"t/trail.yaml": unified(ios=1)}, {"t/trail.yaml": unified(ios_iphone=1)}
    assert verify(old, leaking) == (1, "error verify-failed t/ios-ipad.trail.yaml")
    accepted = verify(old, leaking, "--accept", "lineage-leak")
    assert accepted == (0, "warning lineage-leak t/ios-ipad.trail.yaml")
    assert verify(old, listed) == (1, "error verify-failed t/ios.trail.yaml")
    assert verify(old, listed, "--devices", "ios-iphone,ios-ipad") == (0,)


def test_a_changed_fallback_is_a_warning(verify):
    old = {**BUNDLE, "pay/blaze.yaml": "- prompts: [{step: Pay}, {step: Leave}]"}
    new = {"pay/trail.yaml": MERGED + "# - step: Leave\n"}
    assert verify(old, new) == (0, "warning fallback-changed pay/blaze.yaml")


def test_a_named_trail_must_stay_on_its_platform(verify):
    old = {"pay.trail.yaml": legacy(1, "platform: ios")}
    assert verify(old, {"pay.trail.yaml": unified(ios=1)}) == (0,)
    assert verify(old, {"pay.trail.yaml": unified(web=1)}) == (
        1,
        "error verify-failed pay.trail.yaml",
    )


def test_a_split_is_verified_too(verify):
    assert verify({"pay/trail.yaml": MERGED}, BUNDLE) == (0,)
    assert verify({"pay/trail.yaml": MERGED}, {**BUNDLE, "pay/ios.trail.yaml": legacy(3)})[0] == 1


def test_unreadable_and_unloadable_results(verify):
    assert verify(BUNDLE, {"pay/trail.yaml": "trail: ["}) == (
        1,
        "error invalid-yaml pay/trail.yaml",
    )
    rejected = verify(BUNDLE, {"pay/trail.yaml": MERGED + "steps: []"})
    assert rejected == (1, "error verify-failed pay/trail.yaml")


def test_what_did_not_change_is_not_judged(verify):
    old = {**BUNDLE, "broken/ios.trail.yaml": "[", "trailblaze.yaml": "targets: [a]\n"}
    new = {path: text.replace("\n", "\r\n") for path, text in old.items()}
    assert verify(old, {**new, "trailblaze.yaml": "targets: [b]\n", "new.trail.yaml": LLM}) == (0,)


def test_merged_edges(verify):
    path = "s/open.shortcut.yaml"
    assert verify(EDGES, {path: MERGED_EDGE}, "--strict") == (0,)
    damaged = verify(EDGES, {path: MERGED_EDGE.replace("x: 2", "x: 3")})
    assert damaged == (1, "error verify-failed s/i/open.ios.shortcut.yaml")
    left = verify(EDGES, {path: MERGED_EDGE, **EDGES}, "--keep-legacy")
    assert left == (0, *(f"warning duplicate-id {old}" for old in EDGES))


def test_an_edge_that_vanished_beside_its_twin(verify):
    kept = dict(list(EDGES.items())[:1])
    assert verify(EDGES, kept) == (1, "error test-vanished s/i/open.ios.shortcut.yaml")


def test_a_waypoint(verify):
    old = {"cart.waypoint.yaml": FLAT_WAYPOINT}
    assert verify(old, {"cart.waypoint.yaml": WAYPOINT}) == (0,)
    misplaced = verify(old, {"cart.waypoint.yaml": WAYPOINT.replace("ios:", "web:")})
    assert misplaced == (1, "error verify-failed cart.waypoint.yaml")


def test_a_stray_key_may_not_stay_beside_the_blocks_of_a_waypoint(verify):
    path, stray = "cart.waypoint.yaml", "platform: ios\n"
    left = verify({path: FLAT_WAYPOINT + stray}, {path: WAYPOINT + stray})
    assert left == (1, f"error verify-failed {path}")
    assert verify({path: FLAT_WAYPOINT + stray}, {path: WAYPOINT}) == (0,)


def test_against_git_with_a_linked_blaze(tree, run):
    root = tree({"common/steps.yaml": LLM, "pay/README": "", "other/ios.trail.yaml": LLM})
    os.symlink("../common/steps.yaml", root / "pay/blaze.yaml")
    commit()
    os.remove(root / "pay/blaze.yaml")
    os.remove(root / "other/ios.trail.yaml")
    tree({"pay/trail.yaml": "trail: [{step: Pay}]"})
    command = ("verify", "--against", "HEAD", "--format", "json")
    assert outcome(run(*command, "pay")) == (0,)
    assert outcome(run(*command)) == (1, "error test-vanished other/ios.trail.yaml")
    tree({"pay/trail.yaml": "trail: [{step: Leave}]"})
    assert outcome(run(*command, "pay/trail.yaml")) == (1, "error verify-failed pay/blaze.yaml")


def test_a_link_that_dangled_in_git(tree, run):
    root = tree({})
    os.symlink("nowhere", root / "blaze.yaml")
    commit()
    os.remove(root / "blaze.yaml")
    tree({"trail.yaml": MERGED})
    assert outcome(run("verify", "--against=main", "--format=json")) == (
        2,
        "error io-error blaze.yaml",
    )


@pytest.mark.parametrize("against", ["old", "old/trails"])
def test_the_old_directory_may_be_a_copy_of_one_further_up(tree, run, against):
    old = {f"old/trails/{path}": text for path, text in BUNDLE.items()}
    tree({**old, "trails/pay/trail.yaml": MERGED})
    assert "verified 1 trail" in run("verify", "trails", "--against", against).stdout


@pytest.mark.parametrize(
    ("against", "said"),
    [("nope", "neither a directory nor"), ("main", "both a directory and"), (".", "the old copy")],
)
def test_misuse(tree, run, against, said):
    tree({"main/ios.trail.yaml": LLM})
    commit()
    result = run("verify", "--against", against)
    assert result.exit_code == 3
    assert said in result.stderr


@pytest.mark.parametrize("other", [{}, {"old/README.md": "", "old/ci/build.yaml": "a: b"}])
def test_a_directory_without_trailblaze_files_is_misuse(tree, run, other):
    (tree({"new/pay/trail.yaml": MERGED} | other) / "old").mkdir(exist_ok=True)
    result = run("verify", "new", "--against", "old")
    assert result.exit_code == 3
    assert "'old' holds no trail" in result.stderr


def test_newer_spellings_fail_only_for_an_older_target(verify):
    new = {"pay/trail.yaml": unified("devices: {ios: {}}", android=1, ios=2)}
    assert verify(BUNDLE, new) == (0,)
    assert verify(BUNDLE, new, "--target", "2026.07") == (1, "error verify-failed pay/trail.yaml")


def test_verify_takes_every_option_that_convert_suggests_repeating(run):
    from migrate.cli import converting, verify

    def names(command):
        return {name for option in command.params for name in option.opts + option.secondary_opts}

    modes = {"-n", "--dry-run", "--diff", "--check", "--out"}
    assert names(converting.convert) - modes <= names(verify.verify)


def test_merged_twins_are_followed_when_asked(verify):
    def edge(platform=""):
        cart = f"shop/{platform}/cart".replace("//", "/")
        return f"id: shop_{platform and platform + '_'}go\ntrailhead: {{to: {cart}}}\n"

    old = {"t.trail.yaml": "- config: {platform: ios}\n- tools: [{shop_ios_go: {}}]"}
    for name in ("ios", "web"):
        old[f"{name}.waypoint.yaml"] = f"id: shop/{name}/cart\nrequired: [{{text: {name}}}]"
        old[f"{name}.trailhead.yaml"] = edge(name) + f"tools: [{{open: {{on: {name}}}}}]"
    blocks = "ios: {required: [{text: ios}]}\nweb: {required: [{text: web}]}"
    new = {
        "t.trail.yaml": "trail: [{step: Go, recording: {ios: [{shop_go: {}}]}}]",
        "cart.waypoint.yaml": "id: shop/cart\n" + blocks,
        "go.trailhead.yaml": edge() + "ios: [{open: {on: ios}}]\nweb: [{open: {on: web}}]",
    }
    assert verify(old, new, "--merge-twins", "--strict") == (0,)
    assert "error test-vanished ios.waypoint.yaml" in verify(old, new)
    new["cart.waypoint.yaml"] = new["cart.waypoint.yaml"].replace("text: web", "text: ios")
    assert verify(old, new, "--merge-twins") == (1, "error verify-failed web.waypoint.yaml")


def test_the_tools_of_a_fallback_belong_to_the_platform_of_the_device_files(verify):
    old = {"t/ios-iphone.trail.yaml": legacy(1), "t/blaze.yaml": legacy(2)}
    assert verify(old, {"t/trail.yaml": unified(ios=2, ios_iphone=1)}) == (0,)
    changed = verify(old, {"t/trail.yaml": unified(ios=1) + "# x: 2"})
    assert changed == (0, "warning fallback-changed t/blaze.yaml")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--target=2026.10", "--merge-twins"], ["--keep-legacy"]])
def test_what_convert_does_to_the_corpus_is_faithful(shared, tree, run, flags):
    corpus = shared / "corpus/legacy"
    tree({file.relative_to(corpus): file.read_bytes() for file in corpus.rglob("*.yaml")})
    flags = ["--platform=android", "--accept=unsupported-key", *flags]
    assert run("convert", *flags).exit_code == 0
    code, *found = outcome(run("verify", *flags, "--against", corpus, "--format=json"))
    assert (code, [each for each in found if "-lost" in each or "reworded" in each]) == (0, [])


def test_new_workspace_settings_are_no_part_of_a_bundle(verify):
    assert verify(BUNDLE, {"pay/trail.yaml": MERGED, "pay/trailblaze.yaml": "targets: [a]"}) == (0,)


@pytest.mark.parametrize("glob", ["ios.trail.yaml", "trail.yaml"])
def test_accepting_for_one_file_covers_its_bundle(verify, glob):
    old, new = {**BUNDLE, "pay/ios.trail.yaml": LLM}, {"pay/trail.yaml": unified(android=1)}
    assert verify(old, new, "--strict", f"--accept=device-undeclared:{glob}")[0] == 0


def test_a_kind_that_the_settings_skip_is_still_verified(verify):
    settings = {"trail-migrate.toml": 'skip = ["shortcuts"]'}
    damaged = {"s/open.shortcut.yaml": MERGED_EDGE.replace("x: 2", "x: 3")}
    assert verify(EDGES, damaged | settings) == (
        1,
        "error verify-failed s/i/open.ios.shortcut.yaml",
    )


@pytest.mark.parametrize("path", ["t/pay", "t/pay/", "t", "t/pay/android.trail.yaml"])
def test_a_path_that_was_deleted(tree, run, path):
    tree({"other/ios.trail.yaml": LLM} | {f"t/{name}": text for name, text in BUNDLE.items()})
    commit()
    git("rm", "-r", "t", "other")
    command = ("verify", "--against=HEAD")
    vanished = outcome(run(*command, path, "--format=json"))
    assert vanished == (1, "error test-vanished t/pay/android.trail.yaml")
    assert "| vanished | vanished |" in run(*command, path, "--format=markdown").stdout
    assert run(*command, "t/pa").exit_code == 3
    tree({"t/pay.trail.yaml": MERGED})
    assert "verified 1 trail" in run(*command, path).stdout


def test_a_device_without_a_file_may_inherit_its_familys_recording(verify):
    old = {"t/ios-iphone.trail.yaml": legacy(1), "t/blaze.yaml": LLM}
    assert verify(old, {"t/trail.yaml": unified(ios_iphone=1)}) == (0,)
    family = {"t/trail.yaml": unified(ios=1)}
    assert verify(old, family) == (0, "warning fallback-changed t/blaze.yaml")
    assert verify(old, family, "--devices=ios-iphone") == (0,)
