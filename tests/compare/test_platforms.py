"""The proof finds a file's platform for itself."""

import json

import pytest
from compare.migrations import commit, legacy, outcome, unified

from migrate.model import platform
from migrate.proof import Judgement

EDGE = "id: {}\ndescription: Go.\n{}\ntools: [{}]\n"
ENDS = "shortcut: {from: shop/home, to: shop/cart}"
TAP = "{tap: {x: 1}}"
SELECTOR = "{selector: {iosMaestro: {textRegex: A}}}"
ANDROID_APP = {"trailmap.yaml": "id: shop\ntarget: {platforms: {android: {}}}\n"}
TWO_APPS = {"trailmap.yaml": "id: shop\ntarget: {platforms: {android: {}, ios: {}}}\n"}


def waypoint(name, key=None):
    body = "required: [{selector: {index: 0}}]"
    return f"id: {name}\n" + (f"{key}: {{{body}}}\n" if key else f"{body}\n")


WRONG_ROWS = {
    "a selector in a waypoint": (
        ("SELECTOR_KEYS", "iosMaestro", "android"),
        {"a.waypoint.yaml": f"id: shop/a\nrequired: [{SELECTOR}]\n"},
    ),
    "a selector in an edge": (
        ("SELECTOR_KEYS", "iosMaestro", "android"),
        {"a.shortcut.yaml": EDGE.format("go", ENDS, f"{{tapOn: {SELECTOR}}}")},
    ),
    "a driver": (
        ("DRIVER_WORDS", "playwright", "desktop"),
        {"a.trail.yaml": legacy(1, "driver: PLAYWRIGHT_NATIVE")},
    ),
    "a platform": (
        ("PLATFORM_SPELLINGS", "compose", "web"),
        {"a/blaze.yaml": legacy(1, "platform: compose")},
    ),
    "a trailmap's platform": (
        ("PLATFORM_SPELLINGS", "android", "ios"),
        {**ANDROID_APP, "waypoints/a.waypoint.yaml": waypoint("shop/a")},
    ),
    "a tool prefix": (
        ("TOOL_PREFIXES", "web", ("tap",)),
        {**ANDROID_APP, "trailmap.yaml": "id: shop\n", "a.trail.yaml": legacy(1, "id: a/ios/b")},
    ),
}


@pytest.mark.parametrize(("row", "files"), WRONG_ROWS.values(), ids=WRONG_ROWS)
def test_a_wrong_row_in_the_merge_is_refused_and_fails(row, files, tree, run, monkeypatch):
    tree(files)
    commit()
    assert run("convert", "--dry-run").exit_code == 0
    monkeypatch.setitem(getattr(platform, row[0]), *row[1:])
    refused = run("convert", "--format=json")
    assert {found["code"] for found in json.loads(refused.stdout)["findings"]} == {"verify-failed"}
    with monkeypatch.context() as unproven:
        unproven.setattr("migrate.merge.proving.judge", lambda *_: Judgement([]))
        assert run("convert").exit_code == 0
    code, *found = outcome(run("verify", "--against=HEAD", "--format=json"))
    assert (code, {each.split()[1] for each in found}) == (1, {"verify-failed"})


@pytest.mark.parametrize(
    ("name", "ends", "calls", "flags", "right", "wrong"),
    [
        ("shop_ios_go", ENDS, TAP, ["--platform=web"], "ios", "web"),
        ("shop_openWeb", ENDS, TAP, ["--platform=ios"], "ios", "web"),
        ("go", ENDS.replace("shop/", "shop/ios/"), TAP, [], "ios", "web"),
        ("shop_ios_go", ENDS, "{web_click: {ref: a}}", [], "web", "ios"),
        ("go", ENDS, "{compose_mail: {}}", ["--platform=ios"], "ios", "desktop"),
        ("go", ENDS, f"{{web_click: {SELECTOR}}}", [], "ios", "web"),
        ("go", ENDS, "{a: {b: [{web_click: {}}]}}", ["--platform=ios"], "ios", "web"),
        ("go", "trailhead: {toByPlatform: {ios: a/b, web: a/c}}", TAP, [], "ios web", "ios"),
    ],
)
def test_the_surest_evidence_decides(verify, name, ends, calls, flags, right, wrong):
    path = "a.shortcut.yaml" if "shortcut" in ends else "a.trailhead.yaml"
    flat = EDGE.format(name, ends, calls)

    def under(keys):
        return {
            path: flat.partition("tools:")[0] + "".join(f"{k}: [{calls}]\n" for k in keys.split())
        }

    assert verify({path: flat}, under(right), *flags) == (0,)
    assert verify({path: flat}, under(wrong), *flags) == (1, f"error verify-failed {path}")


@pytest.mark.parametrize("app", [ANDROID_APP, TWO_APPS])
def test_an_id_never_counts_against_the_trailmap(verify, app):
    path = "waypoints/v.waypoint.yaml"
    old = {**app, path: waypoint("shop/web/view")}
    assert verify(old, {**app, path: waypoint("shop/web/view", "android")})[0] == 0
    assert verify(old, {**app, path: waypoint("shop/web/view", "web")})[0] == 1


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.trail.yaml", legacy(1), unified(web=1)),
        ("a.waypoint.yaml", waypoint("shop/a"), waypoint("shop/a", "web")),
        (
            "a.shortcut.yaml",
            *(EDGE.format("go", ENDS, TAP).replace("tools", k) for k in ("tools", "web")),
        ),
    ],
)
def test_a_platform_that_nothing_shows_is_named_as_taken_on_trust(verify, path, old, new):
    old, new = {path: old}, {path: new}
    assert verify(old, new) == (0, f"warning no-platform {path}")
    assert verify(old, new, "--platform=web", "--strict") == (0,)
    assert verify(old, new, "--platform=ios") == (1, f"error verify-failed {path}")
    misspelt = {path: new[path].replace("web", "wbe")}
    assert verify(old, misspelt)[:2] == (1, f"error verify-failed {path}")
    assert verify(old, misspelt, "--classifier=wbe")[0] == 0


@pytest.mark.parametrize("key", ["kiosk-a", "all"])
def test_only_the_start_of_a_key_offers_a_trail(verify, key):
    old = {"t/ios.trail.yaml": legacy(1), "t/kiosk-a.trail.yaml": legacy(2)}
    keys = {"ios": 1, key: 2}
    flags = ["--parent=kiosk-a=android"]
    lost = verify(old, {"t/trail.yaml": unified(**keys)}, *flags)
    assert lost == (1, "error verify-failed t/kiosk-a.trail.yaml")
    assert verify(old, {"t/trail.yaml": unified("devices: {android: {}}", **keys)}, *flags) == (0,)


@pytest.mark.parametrize("old", ["- prompts: [{step: Pay}]\n", "trail: [{step: Pay}]\n"])
def test_a_trail_for_every_platform_must_stay_so(verify, old):
    new = {"a.trail.yaml": "config: {devices: {ios: {}}}\ntrail: [{step: Pay}]\n"}
    assert verify({"a.trail.yaml": old}, new) == (1, "error verify-failed a.trail.yaml")


@pytest.mark.parametrize("names", [("shop_android_go", "shop_ios_go"), ("androidGo", "iosGo")])
def test_twins_may_not_swap_bodies(verify, names):
    bodies = ("{tap: {x: 1}}", "{tap: {x: 2}}")
    old = {
        f"{n}.shortcut.yaml": EDGE.format(n, ENDS, b) for n, b in zip(names, bodies, strict=True)
    }
    header = f"id: {'shop_go' if '_' in names[0] else 'go'}\ndescription: Go.\n{ENDS}\n"
    for order, code in ((bodies, 0), (bodies[::-1], 1)):
        new = {"go.shortcut.yaml": header + "android: [{}]\nios: [{}]\n".format(*order)}
        assert verify(old, new, "--merge-twins", "--strict")[0] == code


def test_a_call_of_the_other_platforms_twin_may_not_follow_it(verify):
    def files(tool):
        return {"t/android.trail.yaml": legacy(1).replace("tapOnPoint", tool)}

    old = {
        f"{key}.shortcut.yaml": EDGE.format(f"shop_{key}_go", ENDS, f"{{{key}Tap: {{}}}}")
        for key in ("android", "ios")
    }
    bodies = "android: [{androidTap: {}}]\nios: [{iosTap: {}}]\n"
    new = {
        "go.shortcut.yaml": f"id: shop_go\ndescription: Go.\n{ENDS}\n{bodies}",
        **files("shop_go"),
    }
    assert verify(old | files("shop_android_go"), new, "--merge-twins") == (0,)
    crossed = verify(old | files("shop_ios_go"), new, "--merge-twins")
    assert crossed == (1, "error verify-failed t/android.trail.yaml")
