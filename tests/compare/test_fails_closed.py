"""What `verify` does not understand, or Trailblaze would not find, is a difference."""

import pytest
from compare.migrations import (
    BUNDLE,
    EDGE,
    FLAT_WAYPOINT,
    LLM,
    MERGED,
    WAYPOINT,
    commit,
    git,
    legacy,
    outcome,
    unified,
)

TRAIL = """\
config:
  future: {a: one}
  devices:
    counter:
      devices:
        till: {classifier: android-tablet}
    ios: {driver: IOS_HOST, orientation: portrait}
trail:
  - step: Type "a  b"
  - step: Hand over
    recording:
      counter: [{switchDevice: {name: till}}]
      ios: [{tap: {x: 1}}]
"""
KEYED_EDGE = EDGE + "owner: ann\nios: [{tap: {x: 1}}]\n"
FLAT_EDGE = EDGE + "description: Go.\nis_for_llm: false\ntools: [{tap: {x: 1}}]\n"
APP = "id: shop\ntarget: {platforms: {ios: {}}}\n"
ROUTED = "route: a://b\n" + WAYPOINT + "  timeout: 5\n"
DAMAGE = [
    ("t/trail.yaml", TRAIL, "android-tablet", "ios-ipad"),
    ("t/trail.yaml", TRAIL, "portrait", "landscape"),
    ("t/trail.yaml", TRAIL, ", orientation: portrait", ""),
    ("t/trail.yaml", TRAIL, "portrait", "portrait, flags: []"),
    ("t/trail.yaml", TRAIL, "    ios: {d", "    ios-ipad: IOS_HOST\n    ios: {d"),
    ("t/trail.yaml", TRAIL, "    ios: {d", "    pair: {devices: {}}\n    ios: {d"),
    ("t/trail.yaml", TRAIL, "name: till", "name: guest"),
    ("t/trail.yaml", TRAIL, "a: one", "a: two"),
    ("t/trail.yaml", TRAIL, "  future: {a: one}", "  # future: {a: one}"),
    ("t/trail.yaml", TRAIL, "  future", "  later: {}\n  future"),
    ("t/trail.yaml", TRAIL, "  future", "  driver: IOS_AXE\n  future"),
    ("t/trail.yaml", TRAIL, '"a  b"', '"a b"'),
    ("t/trail.yaml", TRAIL, "    recording:", "    recordable: {{LIVE}}\n    recording:"),
    ("t/trail.yaml", TRAIL, "      ios: [", "      steps: []\n      ios: ["),
    ("t/ios.trail.yaml", legacy(1), "    recording", "    timeout: 5\n    recording"),
    ("t/ios.trail.yaml", legacy(1), "{tools", "{mode: fast, tools"),
    ("t/ios.trail.yaml", legacy(1, "id: a"), "id: a", "id: a, future: b"),
    ("t/ios.trail.yaml", legacy(1, "id: a"), "id: a", "id: a, tags: smoke"),
    ("t/ios.trail.yaml", legacy(1), "- prompts", "- tool: [{a: {}}]\n- prompts"),
    ("a.shortcut.yaml", KEYED_EDGE, "ann", "bob"),
    ("a.shortcut.yaml", KEYED_EDGE, "owner: ann\n", ""),
    ("a.shortcut.yaml", KEYED_EDGE, "owner", "ios-ipad: {recordable: false}\nowner"),
    ("a.shortcut.yaml", KEYED_EDGE, "owner", "web: [{tap: {x: 1}}]\nowner"),
    ("a.shortcut.yaml", FLAT_EDGE, "x: 1", "x: 2"),
    ("a.shortcut.yaml", FLAT_EDGE, "is_for_llm: false\n", ""),
    ("a.shortcut.yaml", FLAT_EDGE, "is_for_llm: false", "surface_to_llm: true"),
    ("a.waypoint.yaml", ROUTED, "timeout: 5", "timeout: 6"),
    ("a.waypoint.yaml", ROUTED, "  timeout: 5\n", ""),
    ("a.waypoint.yaml", ROUTED, "ios:", "web: {wait: 1}\nios:"),
    ("a.waypoint.yaml", ROUTED + "  route: a://c\n", "a://b", "a://d"),
]


@pytest.mark.parametrize(("path", "text", "right", "wrong"), DAMAGE)
def test_a_change_fails(verify, path, text, right, wrong):
    assert right in text
    assert verify({path: text}, {path: text + "# A remark.\n"}, "--strict") == (0,)
    code, *found = verify({path: text}, {path: text.replace(right, wrong)})
    assert code == 1
    assert any(each.startswith("error") for each in found)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.shortcut.yaml", FLAT_EDGE, FLAT_EDGE.replace("is_for_llm", "surface_to_llm")),
        ("a.waypoint.yaml", "description:\n" + FLAT_WAYPOINT, WAYPOINT),
        ("a.waypoint.yaml", "description: ''\n" + FLAT_WAYPOINT, WAYPOINT),
        ("t/trail.yaml", TRAIL, TRAIL.replace('Type "a', 'Type   "a')),
        ("t/trail.yaml", "trail: [{step: Don't  tap  Ann's}]", "trail: [{step: Don't tap Ann's}]"),
        (
            "t/trail.yaml",
            unified("args: {a: string}", ios=1),
            unified("args: {a: {type: string}}", ios=1),
        ),
        ("a.ios.trail.yaml", legacy(1, "displayName: Buy"), unified("title: Buy", ios=1)),
        ("a.ios.trail.yaml", legacy(1, "source: {reason: }"), unified(ios=1)),
        ("a.ios.trail.yaml", legacy(1, "future: a"), unified(ios=1) + "# future: a\n"),
    ],
)
def test_another_spelling_passes(verify, path, old, new):
    assert verify({path: old}, {path: new}, "--strict") == (0,)


def test_an_unknown_legacy_key_may_go_only_as_a_comment_or_when_unused(verify):
    old, new = {"t/ios.trail.yaml": legacy(1, "future: a")}, {"t/trail.yaml": unified(ios=1)}
    assert verify(old, new) == (1, "error verify-failed t/ios.trail.yaml")
    assert verify(old, new, "--drop-unused", "--strict") == (0,)


def test_a_misspelt_key_beside_the_right_ones(verify):
    new = {"pay/trail.yaml": unified(android=1, ios=2, andriod=3)}
    assert verify(BUNDLE, new) == (1, "error verify-failed pay/trail.yaml")


def test_a_trail_is_judged_although_it_hides_another(verify):
    old = {"t/trail.yaml": "trail: [{step: Pay}]", "t/blaze.yaml": LLM}
    new = {"t/trail.yaml": "trail: [{step: Leave}] # Pay"}
    assert verify(old, new) == (1, "error verify-failed t/trail.yaml")


def test_a_device_may_fall_to_a_file_that_stays(verify):
    stays = {"t/ios.trail.yaml": unified(ios=2)}
    old, new = {"t/ios-ipad.trail.yaml": legacy(1)}, {"t/trail.yaml": unified(ios_ipad=1)}
    assert verify(old | stays, new | stays) == (1, "error verify-failed t/ios-ipad.trail.yaml")


@pytest.mark.parametrize(
    ("old", "leftover", "new"),
    [(legacy(1), legacy(2), unified(ios=1)), (LLM, LLM, "trail: [{step: Leave}] # Pay")],
)
def test_a_leftover_and_the_file_that_it_hides_both_count(verify, old, leftover, new):
    path = "t/ios.trail.yaml"
    found = verify({path: old}, {path: leftover, "t/trail.yaml": new}, "--keep-legacy")
    assert found[:2] == (1, f"error verify-failed {path}")


def test_a_flat_waypoint_that_is_left_beside_its_copy(verify):
    old = {"a.waypoint.yaml": FLAT_WAYPOINT}
    assert verify(old, old | {"b.waypoint.yaml": WAYPOINT}) == (
        1,
        "error duplicate-id a.waypoint.yaml",
    )


def test_a_key_of_the_old_trail_makes_a_file_a_devices(verify):
    old = {"t/trail.yaml": unified(kiosk=1), "t/kiosk.trail.yaml": legacy(2, "platform: android")}
    assert verify(old, {"t/trail.yaml": unified(kiosk=2) + "# x: 1"}) == (0,)
    assert verify(old, {"t/trail.yaml": unified(kiosk=1, android=2)})[0] == 1


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("shop/waypoints/deep/a.waypoint.yaml", 0),
        ("shop/a.waypoint.yaml", 1),
        ("shop/shortcuts/a.waypoint.yaml", 1),
        ("shop/old/waypoints/a.waypoint.yaml", 1),
        ("waypoints/a.waypoint.yaml", 1),
        ("other/waypoints/a.waypoint.yaml", 1),
    ],
)
def test_a_waypoint_must_stay_where_it_is_found(verify, path, code):
    apps = {"shop/trailmap.yaml": APP, "other/trailmap.yaml": APP}
    old = "shop/waypoints/a.waypoint.yaml"
    found = verify({**apps, old: FLAT_WAYPOINT}, {**apps, path: WAYPOINT})
    assert found == (code, *[f"error test-vanished {old}"] * code)


@pytest.mark.parametrize("path", ["a.shortcut.yaml", "shortcuts/a.trailhead.yaml"])
def test_an_edge_must_stay_too_even_without_a_trailmap(verify, path):
    old = "shortcuts/a.shortcut.yaml"
    assert f"error test-vanished {old}" in verify({old: KEYED_EDGE}, {path: KEYED_EDGE})


PACK = {
    "packs/shop/pack.yaml": APP,
    "packs/shop/waypoints/a.waypoint.yaml": "id: shop/a\nrequired: [{selector: {index: 0}}]\n",
    "packs/shop/shortcuts/a.shortcut.yaml": KEYED_EDGE,
    "packs/shop/trails/t/ios.trail.yaml": legacy(1),
}
TRAILMAP = {
    "trailmaps/shop/trailmap.yaml": APP,
    "trailmaps/shop/waypoints/a.waypoint.yaml": "id: shop/a\n"
    + "ios: {required: [{selector: {index: 0}}]}\n",
    "trailmaps/shop/shortcuts/a.shortcut.yaml": KEYED_EDGE,
    "trailmaps/shop/trails/t/trail.yaml": unified(ios=1),
}


def test_a_pack_is_followed_to_its_trailmap(verify):
    assert verify(PACK, TRAILMAP, "--strict") == (0,)
    damaged = {
        path: text.replace("x: 1", "x: 2").replace("ios: {r", "web: {r")
        for path, text in TRAILMAP.items()
    }
    assert verify(PACK, damaged) == (1, *(f"error verify-failed {p}" for p in sorted(PACK)[1:]))


def test_a_moved_pack_keeps_its_manifest_and_tools(verify):
    tool = "id: go\nis_for_llm: false\ntools: [{tap: {x: 1}}]\n"
    manifest, was, now = "packs/shop/pack.yaml", "packs/shop/go.tool.yaml", "trailmaps/shop/"
    old = {**PACK, was: tool, manifest: APP + "waypoints: [waypoints/a.waypoint.yaml]\n"}
    assert verify(old, TRAILMAP) == (1, f"error test-vanished {was}")
    new = {**TRAILMAP, f"{now}go.tool.yaml": tool.replace("is_for_llm", "surface_to_llm")}
    assert verify(old, new) == (0,)
    new[f"{now}go.tool.yaml"] = tool.replace("x: 1", "x: 2")
    new[f"{now}trailmap.yaml"] = APP.replace("ios: {}", "ios: {app_ids: [other]}")
    assert verify(old, new) == (1, f"error verify-failed {was}", f"error verify-failed {manifest}")


def test_a_call_that_keeps_the_merged_file_from_loading_is_named(verify):
    step = "- prompts: [{{step: Go, recording: {{tools: [{{inputText: {}}}]}}}}]\n".format
    old = {"t/ios.trail.yaml": step("{}"), "t/android.trail.yaml": step("{text: a}")}
    bodies = "{ios: [{inputText: {}}], android: [{inputText: {text: a}}]}"
    new = {"t/trail.yaml": f"trail: [{{step: Go, recording: {bodies}}}]\n"}
    assert verify(old, new) == (1, "error will-not-run t/trail.yaml")


def test_a_file_that_stayed_in_the_pack_is_lost(verify):
    left = "packs/shop/shortcuts/a.shortcut.yaml"
    new = {path: text for path, text in TRAILMAP.items() if "shortcuts" not in path}
    assert verify(PACK, {**new, left: KEYED_EDGE}) == (1, f"error test-vanished {left}")


def test_a_new_file_that_git_ignores_is_named(tree, run):
    root = tree({**BUNDLE, ".gitignore": "trail.yaml\n"})
    commit()
    git("rm", "-r", "pay")
    tree({"pay/trail.yaml": MERGED})
    command = ("verify", root, "--against=HEAD", "--format=json")
    assert outcome(run(*command)) == (1, "error ignored-file pay/trail.yaml")
    git("add", "--force", "pay")
    assert outcome(run(*command)) == (0,)


def test_another_repository_is_named_and_not_judged(tree, run, monkeypatch):
    root = tree({f"vendor/{path}": text for path, text in BUNDLE.items()})
    commit()
    monkeypatch.chdir(root / "vendor")
    commit()
    git("rm", "pay/ios.trail.yaml")
    monkeypatch.chdir(root)
    command = ("verify", "--against=HEAD", "--format=json")
    assert outcome(run(*command)) == (0, "warning nested-repository vendor")
    assert outcome(run(*command, "vendor")) == (1, "error test-vanished pay/ios.trail.yaml")
