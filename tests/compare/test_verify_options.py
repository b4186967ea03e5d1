"""Every option that `verify --help` lists has an effect."""

import re
from typing import NamedTuple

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
    legacy,
    outcome,
    unified,
)

from migrate import compare


class Effect(NamedTuple):
    """A migration, with what `verify` says of it without the flag and with it."""

    old: dict[str, str]
    new: dict[str, str]
    flag: str
    without: tuple
    with_it: tuple
    others: tuple[str, ...] = ()


PASSES = (0,)
DAMAGED = {"pay/trail.yaml": unified(android=1, ios=9)}
IOS_CHANGED = (1, "error verify-failed pay/ios.trail.yaml")
LEAKING = {"pay/ios.trail.yaml": legacy(1), "pay/ios-ipad.trail.yaml": LLM}
IPAD_CHANGED = (1, "error verify-failed pay/ios-ipad.trail.yaml")
KEYED_EDGE = {"s/open.shortcut.yaml": MERGED_EDGE}
CLIPBOARD = "- prompts: [{step: Copy, recording: {tools: [{setClipboard: {text: a}}]}}]\n"
UPGRADED = "trail: [{step: Copy, recording: {ios: [{mobile_setClipboard: {text: a}}]}}]\n"
OWNED = {"pay/ios.trail.yaml": legacy(1, "owner: Ann")}
VALUE_LOST = "warning value-lost pay/ios.trail.yaml"
TWIN = {"w/ios/cart.waypoint.yaml": FLAT_WAYPOINT.replace("shop/", "shop/ios/")}
STALE_SCRIPT = {"ci.sh": "trailblaze run pay/ios.trail.yaml\n"}

EFFECTS = {
    "--keep-legacy": Effect(
        {"pay/ios.trail.yaml": legacy(1)},
        {"pay/ios.trail.yaml": legacy(1), "pay/trail.yaml": unified(ios=1)},
        "--keep-legacy",
        (1, "error shadowed-trail pay/ios.trail.yaml"),
        (0, "warning shadowed-trail pay/ios.trail.yaml"),
    ),
    "--only": Effect(BUNDLE | EDGES, DAMAGED | EDGES, "--only=shortcuts", IOS_CHANGED, PASSES),
    "--skip": Effect(BUNDLE | EDGES, DAMAGED | EDGES, "--skip=trails", IOS_CHANGED, PASSES),
    "--exclude": Effect(BUNDLE | EDGES, DAMAGED | EDGES, "--exclude=**/pay", IOS_CHANGED, PASSES),
    "--platform": Effect(
        {"pay.trail.yaml": legacy(1)},
        {"pay.trail.yaml": unified(ios=1)},
        "--platform=ios",
        (0, "warning no-platform pay.trail.yaml"),
        PASSES,
    ),
    "--classifier": Effect(
        {"pay/ios.trail.yaml": legacy(1)},
        {"pay/trail.yaml": unified("devices: {kiosk: IOS_HOST}", ios=1)},
        "--classifier=kiosk",
        (1, "error verify-failed pay/trail.yaml"),
        PASSES,
    ),
    "--named": Effect(
        {"pay/web.trail.yaml": legacy(1, "platform: ios")},
        {"pay/web.trail.yaml": unified(ios=1)},
        "--named=**/web.trail.yaml",
        (1, "error verify-failed pay/web.trail.yaml"),
        PASSES,
    ),
    "--devices": Effect(
        {"pay/ios.trail.yaml": legacy(1)},
        {"pay/trail.yaml": unified(ios_iphone=1)},
        "--devices=ios-iphone",
        IOS_CHANGED,
        PASSES,
    ),
    "--parent": Effect(
        {"pay/android.trail.yaml": legacy(1), "pay/foldable.trail.yaml": legacy(1)},
        {"pay/trail.yaml": unified(android=1)},
        "--parent=foldable=android",
        (1, "error verify-failed pay/foldable.trail.yaml"),
        PASSES,
        ("--classifier=foldable",),
    ),
    "--target": Effect(
        {"pay/ios.trail.yaml": legacy(1)},
        {"pay/trail.yaml": unified(all=1)},
        "--target=2026.07",
        PASSES,
        (1, "error verify-failed pay/trail.yaml"),
    ),
    "--keyed-bodies": Effect(
        EDGES,
        KEYED_EDGE,
        "--keyed-bodies",
        (1, "error verify-failed s/open.shortcut.yaml"),
        PASSES,
        ("--target=2026.07",),
    ),
    "--no-keyed-bodies": Effect(
        EDGES,
        KEYED_EDGE,
        "--no-keyed-bodies",
        PASSES,
        (1, "error verify-failed s/a/open.android.shortcut.yaml"),
    ),
    "--no-upgrade": Effect(
        {"pay/ios.trail.yaml": CLIPBOARD},
        {"pay/trail.yaml": UPGRADED},
        "--no-upgrade",
        PASSES,
        IOS_CHANGED,
    ),
    "--drop-unused": Effect(
        OWNED, {"pay/trail.yaml": unified(ios=1)}, "--drop-unused", IOS_CHANGED, PASSES
    ),
    "--accept": Effect(
        LEAKING,
        {"pay/trail.yaml": unified(ios=1)},
        "--accept=lineage-leak",
        IPAD_CHANGED,
        (0, "warning lineage-leak pay/ios-ipad.trail.yaml"),
    ),
    "--merge-twins": Effect(
        TWIN,
        {"w/cart.waypoint.yaml": WAYPOINT},
        "--merge-twins",
        (1, "error test-vanished w/ios/cart.waypoint.yaml"),
        PASSES,
    ),
    "--no-rewrite-references": Effect(
        BUNDLE | STALE_SCRIPT,
        {"pay/trail.yaml": MERGED} | STALE_SCRIPT,
        "--no-rewrite-references",
        (1, "error stale-reference ci.sh"),
        (0, "warning stale-reference ci.sh"),
    ),
    "--strict": Effect(
        {"pay/ios.trail.yaml": legacy(1, "title: Pay by card")},
        {"pay/trail.yaml": unified(ios=1)},
        "--strict",
        (0, VALUE_LOST),
        (1, VALUE_LOST),
    ),
}
# Those whose effect is no finding have a test of their own.
OTHERS = {
    "--run",
    "--run-timeout",
    "--against",
    "--tracked-only",
    "--jobs",
    "--format",
    "--verbose",
    "--help",
}


def test_no_listed_option_lacks_a_test(run):
    listed = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", run("verify", "--help").stdout)
    assert set(listed) == {name.replace("--no-", "--") for name in EFFECTS} | OTHERS


@pytest.mark.parametrize("effect", EFFECTS.values(), ids=EFFECTS)
def test_the_option_changes_the_verdict(verify, effect):
    assert verify(effect.old, effect.new, *effect.others) == effect.without
    assert verify(effect.old, effect.new, *effect.others, effect.flag) == effect.with_it


def test_no_upgrade_also_holds_for_an_edge(verify):
    edge = "id: copy\nshortcut: {from: a/b, to: a/c}\n%s: false\nios: [{%s: {text: a}}]\n"
    old = {"copy.shortcut.yaml": edge % ("is_for_llm", "setClipboard")}
    for names in (("surface_to_llm", "setClipboard"), ("is_for_llm", "mobile_setClipboard")):
        new = {"copy.shortcut.yaml": edge % names}
        assert verify(old, new) == PASSES
        assert verify(old, new, "--no-upgrade") == (1, "error verify-failed copy.shortcut.yaml")


def test_against_names_the_old_state(tree, run):
    tree({f"old/{path}": text for path, text in BUNDLE.items()})
    tree({"new/pay/trail.yaml": MERGED, "other/pay/ios.trail.yaml": legacy(9)})
    assert run("verify", "new", "--against=old").exit_code == 0
    assert run("verify", "new", "--against=other").exit_code == 1


def test_tracked_only_does_not_count_on_a_file_that_was_never_added(tree, run):
    tree(BUNDLE)
    commit()
    run("convert")
    assert outcome(run("verify", "--against=HEAD", "--format=json")) == PASSES
    assert outcome(run("verify", "--against=HEAD", "--format=json", "--tracked-only")) != PASSES


def test_jobs_limits_the_workers(verify, monkeypatch):
    asked = []
    monkeypatch.setattr(compare, "run_all", lambda task, batches, jobs: asked.append(jobs) or [])
    verify(BUNDLE, DAMAGED, "--jobs=3")
    assert asked == [3]


def test_format_and_verbose_shape_the_report(tree, run):
    for number in range(30):
        tree({f"old/t{number}/ios.trail.yaml": f"# Note {number}.\n" + legacy(1)})
        tree({f"new/t{number}/trail.yaml": unified(ios=1)})
    command = ("verify", "new", "--against=old")
    assert run(*command).stdout.count('"Note ') < 30
    assert run(*command, "--verbose").stdout.count('"Note ') == 30
    assert "::warning " in run(*command, "--format=github").stdout
