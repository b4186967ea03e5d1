import re
import tempfile
from pathlib import Path
from textwrap import dedent

import pytest
import yaml

import migrate
from migrate.merge.flat.join import JoinedFile


def waypoint(id_, platform, extra=""):
    return f"id: {id_}\n{extra}{platform}:\n  required: [{{text: on {platform}}}]\n"


def shortcut(id_, platform, to="cafe/menu", extra="", body="[{back: {}}]"):
    return f"id: {id_}\nshortcut: {{from: cafe/home, to: {to}}}\n{extra}{platform}: {body}\n"


WAYPOINTS = {
    f"m/waypoints/{name}/cafe_{name}_menu.waypoint.yaml": waypoint(f"cafe/{name}/menu", name)
    for name in ("android", "ios")
}
SHORTCUTS = {
    f"m/shortcuts/cafe_{name}_open.shortcut.yaml": shortcut(
        f"cafe_{name}_open", name, f"cafe/{name}/menu"
    )
    for name in ("android", "ios")
}
MENU, OPEN = "m/waypoints/cafe_menu.waypoint.yaml", "m/shortcuts/cafe_open.shortcut.yaml"


def merge_once(files, **options):
    """Merge the twins in a directory of these files. Return its files afterwards, and the plan."""
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())
        plan = migrate.plan(root, merge_twins=True, jobs=1, **options)
        plan.apply()
        after = {}
        for path in sorted(root.rglob("*.yaml")):
            after[path.relative_to(root).as_posix()] = path.read_bytes().decode()
    return after, plan


def merged(files, **options):
    """The files afterwards, and the findings. A second run must change nothing."""
    after, plan = merge_once(files, **options)
    assert plan.ok, plan.findings
    assert merge_once(after, **options)[0] == after
    return after, list(plan.findings)


def test_twins_become_one_file_each_in_their_common_directory():
    after, findings = merged(WAYPOINTS | SHORTCUTS)
    assert after == {
        MENU: waypoint("cafe/menu", "android") + "ios:\n  required: [{text: on ios}]\n",
        OPEN: shortcut("cafe_open", "android") + "ios: [{back: {}}]\n",
    }
    assert not findings


COMMENTED = {
    "a.waypoint.yaml": """\
        # Owner: team cafe
        # Mapped on a Pixel.
        id: "cafe/android/menu"
        description: The menu.
        android:
          required:
            - text: Menu # the title
        # No footer on tablets.
    """,
    "b.waypoint.yaml": """\
        # Owner: team cafe
        # Mapped on an iPhone.
        id: cafe/ios/menu
        description: > # reworded
            The menu,
            as a sheet.
        # since 2.0
        ios:
            required:
            -   text: Menu
        # Check the sheet.
    """,
}
JOINED = """\
# Owner: team cafe
# [android] Mapped on a Pixel.
# [ios] Mapped on an iPhone.
id: "cafe/menu"
description: The menu.
android:
  required:
    - text: Menu # the title
# From b.waypoint.yaml:
#   description: > # reworded
#     The menu,
#     as a sheet.
# since 2.0
ios:
  required:
    - text: Menu
# [android] No footer on tablets.

# [ios] Check the sheet.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_and_the_losing_description_are_kept(newline):
    files = {path: dedent(text).replace("\n", newline) for path, text in COMMENTED.items()}
    after, findings = merged(files)
    assert after == {"a.waypoint.yaml": JOINED.replace("\n", newline)}
    assert [found.code for found in findings] == ["kept-as-comment"]


@pytest.mark.parametrize(
    "ids", [("cafe/menu", "cafe/menu"), ("cafe/menu", "cafe/ios/menu"), ("android/a/b", "a/b/iOS")]
)
def test_ids_may_be_equal_or_have_the_platform_anywhere(ids):
    after, _ = merged(
        {"a.waypoint.yaml": waypoint(ids[0], "android"), "b.waypoint.yaml": waypoint(ids[1], "ios")}
    )
    (text,) = after.values()
    assert list(yaml.safe_load(text)) == ["id", "android", "ios"]
    assert yaml.safe_load(text)["id"] in ("cafe/menu", "a/b")


def test_a_platform_that_is_mapped_later_joins_the_merged_file():
    before, _ = merged(WAYPOINTS)
    after, _ = merged(before | {"m/waypoints/w.waypoint.yaml": waypoint("cafe/web/menu", "web")})
    assert after == {MENU: before[MENU] + "web:\n  required: [{text: on web}]\n"}


@pytest.mark.parametrize(
    ("routes", "root", "blocks"),
    [
        (("a", "a"), "a", [None, None]),
        (("a", "b"), None, ["a", "b"]),
        (("a", ""), None, ["a", None]),
    ],
)
def test_a_root_route_never_reaches_another_platform(routes, root, blocks):
    files = {
        f"{name}.waypoint.yaml": waypoint("cafe/menu", name, route and f"route: {route} # deep\n")
        for name, route in zip(("android", "ios"), routes, strict=True)
    }
    (data,) = map(yaml.safe_load, merged(files)[0].values())
    assert data.get("route") == root
    assert [data[name].get("route") for name in ("android", "ios")] == blocks


def list_ids_beside_android_twin(name, classifier, android_name):
    """Merge two edges. They become one only if `name` without its platform is `android_name`."""
    files = {
        "a.shortcut.yaml": shortcut(android_name, "android"),
        "b.shortcut.yaml": shortcut(name, classifier),
    }
    return [yaml.safe_load(text)["id"] for text in merged(files)[0].values()]


@pytest.mark.parametrize(
    "name",
    [
        "cafe_ios_openMenu",
        "cafe_openMenu_ios",
        "ios_cafe_openMenu",
        "cafe_iosOpenMenu",
        "cafe_iOSOpenMenu",
        "cafe_openIosMenu",
        "cafe_openMenuIOS",
        "cafe_openMenuiOS",
        "cafe_ios_iphone_openMenu",
        "cafe_openMenu.ios",
    ],
)
def test_the_platform_word_goes_however_it_is_joined(name):
    assert list_ids_beside_android_twin(name, "ios-iphone", "cafe_openMenu") == ["cafe_openMenu"]


@pytest.mark.parametrize("name", ["cafe_kiosk", "cafe_studios", "cafe_openWebView", "ios"])
def test_other_words_stay(name):
    assert list_ids_beside_android_twin(name, "ios", name) == [name]


@pytest.mark.parametrize(
    "texts",
    [
        (waypoint("cafe/web/view", "android"), waypoint("cafe/ios/view", "ios")),
        (waypoint("cafe/ios/menu", "ios"), waypoint("cafe/menu", "ios")),
        (waypoint("cafe/android/menu", "android"), waypoint("cafe/ios/menus", "ios")),
        (shortcut("a_android", "android"), shortcut("a_ios", "ios", to="cafe/cart")),
        (shortcut("a_android", "android"), shortcut("a_ios", "ios", to="cafe/menu, variant: x")),
        (shortcut("a_android", "android"), shortcut("b_ios", "ios")),
        (shortcut("a_android", "android"), shortcut("a_ios", "ios", extra="class: a.B\n")),
    ],
)
def test_files_that_only_look_alike_are_no_twins(texts):
    kind = "shortcut" if "shortcut" in texts[0] else "waypoint"
    files = {f"{at}.{kind}.yaml": text for at, text in enumerate(texts)}
    assert merged(files) == (files, [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (WAYPOINTS | {"x.waypoint.yaml": waypoint("cafe/menu", "web")}, "taken by x.waypoint"),
        (WAYPOINTS | {"x.waypoint.yaml": waypoint("cafe/menu", "ios")}, "taken by x.waypoint"),
        (WAYPOINTS | {"x.waypoint.yaml": "id: cafe/menu\n"}, "taken by x.waypoint"),
        (WAYPOINTS | {"x.waypoint.yaml": "id: cafe/ios/menu\n"}, "also has the id"),
        (WAYPOINTS | {"x.waypoint.yaml": waypoint("cafe/ios/menu", "ios-ipad")}, "serve ios-ipad"),
        (WAYPOINTS | {"m/waypoints/ios/trailmap.yaml": "id: x\n"}, "different trailmaps"),
        ({f"{p}.waypoint.yaml": waypoint(f"{p}/menu", p) for p in ("ios", "web")}, "too few parts"),
        (
            {
                "a.shortcut.yaml": shortcut("go_android", "android"),
                "b.shortcut.yaml": shortcut("go_ios", "ios"),
                "c.trailhead.yaml": "id: go\ntrailhead: {dynamic: true}\n",
            },
            "taken by c.trailhead",
        ),
        (
            {
                "a.shortcut.yaml": shortcut("go_android", "android", extra="parameters: [a]\n"),
                "b.shortcut.yaml": shortcut("go_ios", "ios", extra="requires_host: true\n"),
            },
            "differ in `parameters`, `requires_host`",
        ),
    ],
)
def test_a_pair_that_cannot_merge_is_left_alone_and_reported(files, cause):
    after, (found,) = merged(files)
    assert after == files
    assert (found.code, found.severity, found.line) == ("twin-conflict", "warning", 1)
    assert cause in found.message


NAMING = {
    "t/trail.yaml": """\
        config: {id: t, tags: [cafe_ios_open], memory: {a: [{cafe_ios_open: x}]}}
        trailhead:
          step: Open
          recording:
            ios: {<cafe_ios_open>: {}}
        trail:
          - step: Call cafe_ios_open
            recording:
              ios:
              -   <cafe_ios_open>: {}   # as cafe_ios_open did
              -   assertWaypoint: { waypoint: '<cafe/ios/menu>' }
              -   assertWaypoint: { waypoint: cafe/ios/menu-open }
              -   inputText: {text: cafe/ios/menu}
              -   repeat: {tools: [{<cafe_ios_open>: {}}]}
    """,
    "t/old.trail.yaml": """\
        - trailhead: <cafe_ios_open>
        - prompts:
            - step: Open
              postcondition: {waypoint: <cafe/ios/menu>}
    """,
    "m/shortcuts/close.shortcut.yaml": """\
        id: cafe_ios_close
        shortcut:
          from: "<cafe/ios/menu>"
          to: cafe/ios/home
        ios:
          - <cafe_ios_open>: {}
    """,
    "m/trailheads/start.trailhead.yaml": """\
        id: cafe_start
        trailhead:
          toByPlatform: {ios: <cafe/ios/menu>}
    """,
}


def spelled(text, tool, screen):
    return dedent(text).replace("<cafe_ios_open>", tool).replace("<cafe/ios/menu>", screen)


def test_endpoints_calls_and_assertions_follow_and_no_other_byte_changes():
    before = {
        path: spelled(text, "cafe_ios_open", "cafe/ios/menu") for path, text in NAMING.items()
    }
    # The old ids stay in tags, texts and comments, which is reported. The legacy trail stays so.
    after, _ = merged(WAYPOINTS | SHORTCUTS | before, accept=["stale-reference"], skip=["trails"])
    for path, text in NAMING.items():
        assert after[path] == spelled(text, "cafe_open", "cafe/menu")


def test_a_merged_edge_calls_the_new_ids_too():
    files = {
        f"{name}.shortcut.yaml": shortcut(f"{name}_go", name, body=f"[{{cafe_{name}_open: {{}}}}]")
        for name in ("android", "ios")
    }
    data = yaml.safe_load(merged(WAYPOINTS | SHORTCUTS | files)[0]["android.shortcut.yaml"])
    assert data["android"] == data["ios"] == [{"cafe_open": {}}]


def test_a_trailmap_lists_each_merged_file_and_tool_once():
    trailmap = """\
        target:
          tools: [cafe_android_open, cafe_ios_open, other, other]
        waypoints:
          - ./waypoints/android/cafe_android_menu.waypoint.yaml
          - waypoints/home.waypoint.yaml
          # iOS
          - waypoints/ios/cafe_ios_menu.waypoint.yaml # new
    """
    after, _ = merged(WAYPOINTS | SHORTCUTS | {"m/trailmap.yaml": dedent(trailmap)})
    assert yaml.safe_load(after["m/trailmap.yaml"]) == {
        "target": {"tools": ["cafe_open", "other", "other"]},
        "waypoints": ["./waypoints/cafe_menu.waypoint.yaml", "waypoints/home.waypoint.yaml"],
    }
    assert after["m/trailmap.yaml"].endswith("home.waypoint.yaml\n  # iOS\n  # new\n")


@pytest.mark.parametrize(
    ("paths", "others", "expected"),
    [
        (("android/waypoints/a", "ios/waypoints/b"), [], "android/waypoints/a"),
        (("w/android/a_android", "w/ios/a_ios"), ["w/a"], "w/android/a"),
        (("w/a_android", "w/a_ios"), ["w/a"], "w/a_android"),
    ],
)
def test_the_merged_file_stays_where_it_is_found_and_replaces_no_other(paths, others, expected):
    names = [f"{path}.waypoint.yaml" for path in (*paths, *others)]
    files = dict(zip(names, [*WAYPOINTS.values(), "id: other/one\n"], strict=False))
    assert set(merged(files)[0]) == {f"{path}.waypoint.yaml" for path in (expected, *others)}


@pytest.mark.parametrize("left", [1, 2])
def test_an_interrupted_run_is_finished(left):
    files = {
        f"{name}/{name}.waypoint.yaml": t for name, t in zip("ab", COMMENTED.values(), strict=True)
    }
    whole, _ = merged(files)
    assert merged(whole | dict(list(files.items())[-left:]))[0] == whole


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- text: Menu\n", "- text: Cart\n"),
        ("# since 2.0\n", ""),
        ("#     as a sheet.\n", ""),
        ("cafe/menu", "cafe/ios/menu"),
        ("\nios:", "\nweb:"),
        ("\nios:", "\nweb: {required: [a]}\nios:"),
        ("\nandroid:", "\nroute: x\nandroid:"),
    ],
)
def test_a_damaged_merge_is_never_written(monkeypatch, old, new):
    damaged = JoinedFile(JOINED.replace(old, new), [])
    monkeypatch.setattr("migrate.twins.stage.join_files", lambda *_, **__: damaged)
    _, plan = merge_once(COMMENTED)
    assert {found.code for found in plan.findings} == {"verify-failed"}
    assert not plan.changes


@pytest.mark.parametrize("function", ["rename_tools", "rename_entries"])
def test_a_name_that_did_not_follow_is_caught(monkeypatch, function):
    monkeypatch.setattr(f"migrate.twins.follow.{function}", lambda document, *_: document)
    naming = {
        "trail.yaml": "trail: [{step: a, recording: {ios: [{cafe_ios_open: {}}]}}]\n",
        "m/trailmap.yaml": "tools: [cafe_ios_open]\n",
    }
    _, plan = merge_once(WAYPOINTS | SHORTCUTS | naming)
    refused = [found.path for found in plan.findings if found.severity == "error"]
    assert not any(change.path.endswith(".yaml") for change in plan.changes)
    assert refused == ["trail.yaml" if function == "rename_tools" else "m/trailmap.yaml"]


def calling(key, tool):
    return f"trail:\n  - step: Go\n    recording:\n      {key}:\n        - {tool}: {{}}\n"


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        ("t/trail.yaml", calling("web", "cafe_open"), "calls cafe_open, which is another tool"),
        ("t/trail.yaml", calling("android-phone", "cafe_ios_open"), "for android-phone"),
        ("t/trail.yaml", calling("all", "cafe_ios_open"), "calls cafe_ios_open for all"),
        ("t/android.trail.yaml", "- tools:\n    - cafe_ios_open: {}\n", "for android"),
        (
            "m/shortcuts/again.shortcut.yaml",
            shortcut("cafe_again", "ios", body="[{cafe_android_open: {}}]"),
            "calls cafe_android_open for ios",
        ),
    ],
)
def test_edges_stay_apart_if_a_call_would_run_something_else(path, text, cause):
    after, (conflict,) = merged(WAYPOINTS | SHORTCUTS | {path: text}, skip=["trails"])
    assert (conflict.code, cause in conflict.message) == ("twin-conflict", True)
    assert after[path] == text
    assert after.keys() >= SHORTCUTS.keys()


def test_a_call_from_the_edge_s_own_family_follows():
    trail = {"t/trail.yaml": calling("ios-ipad", "cafe_ios_open")}
    after, findings = merged(WAYPOINTS | SHORTCUTS | trail)
    assert (after["t/trail.yaml"], findings) == (calling("ios-ipad", "cafe_open"), [])


def test_flat_edges_follow_their_waypoints_and_are_named_as_passed_over():
    flat = {
        path: re.sub(r"(?m)^(android|ios):", "description: Open\ntools:", text)
        for path, text in SHORTCUTS.items()
    }
    after, (conflict,) = merged(WAYPOINTS | flat, keyed_bodies=False)
    assert "cafe_android_open is not merged with cafe_ios_open: a flat file" in conflict.message
    assert all("to: cafe/menu" in after[path] for path in flat)


def test_three_twins_keep_the_order_of_each_ones_comments():
    comments = {
        "android": "",
        "ios": "# Slow\n# Sheet\n",
        "web": "# Dialog\n# Sheet\n# [web] Own\n",
    }
    files = {
        f"{name}.waypoint.yaml": above + waypoint(f"cafe/{name}/menu", name)
        for name, above in comments.items()
    }
    (text,) = merged(files)[0].values()
    assert text.startswith("# [ios] Slow\n# [web] Dialog\n# [ios, web] Sheet\n# [web] Own\nid:")
