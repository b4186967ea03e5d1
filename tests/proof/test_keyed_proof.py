"""Waypoints, shortcuts and trailheads: a right result passes, and damage is named."""

import pytest

from migrate.conversion import Options
from migrate.proof import judge
from migrate.schema import load_failures
from migrate.source import read_text

FLAT_WAYPOINT = """\
id: shop/cart
platforms: [ios]
route: shop://cart
required:
  - selector: {text: Cart}
forbidden: []
"""
WAYPOINT = """\
id: shop/cart
route: shop://cart
ios:
  required:
    - selector: {text: Cart}
"""
HEADER = "id: open\ndescription: Open it.\nshortcut: {from: shop/home, to: shop/cart}\n"
FLAT_IOS = HEADER + "tools:\n  - tap: {x: 1}\n  - maestro: {commands: [back]}\n"
KEYED_WEB = HEADER + "parameters: []\nweb: [{click: {}}]\n"
EDGE = KEYED_WEB + "ios: [{tap: {x: 1}}, {mobile_maestro: {commands: [back]}}]\n"


def told(findings):
    return [f"{found.path}:{found.line}: {found.message}" for found in findings]


def waypoint(result, before=FLAT_WAYPOINT):
    old, new = read_text("old.waypoint.yaml", before), read_text("new.waypoint.yaml", result)
    faults = load_failures([old], new, Options(target="2026.07"))
    return told(faults or judge([old], [new], Options()).failures)


def edge(result, sources=(FLAT_IOS, KEYED_WEB)):
    before = [read_text(f"{n}.shortcut.yaml", text) for n, text in enumerate(sources)]
    options = Options(platforms=("ios",))
    return told(judge(before, [read_text("new.shortcut.yaml", result)], options).failures)


def test_right_results_pass():
    assert waypoint(WAYPOINT) == edge(EDGE) == []


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("text: Cart", "text: Bag", ':4: On ios, `required[0].selector.text` was "Cart"'),
        ("required:", "forbidden:", ":6: On ios, `forbidden` was not set"),
        ("ios:", "android:", ":4: On ios, `required` was"),
        ("route: shop://cart\n", "", ":3: On ios, `route` was"),
        ("shop/cart", "shop/bag", ":1: The waypoint's `id` was"),
        ("ios:", "platforms: [ios]\nios:", "would not load"),
        ("ios:", "all:", "`all` to no device"),
        ("ios:", "ios-ipad: {required: [{a: b}]}\nios:", "On ios-ipad"),
    ],
)
def test_damage_to_a_waypoint_is_named(right, wrong, said):
    assert any(said in line for line in waypoint(WAYPOINT.replace(right, wrong)))


def test_a_half_migrated_waypoint_keeps_its_blocks():
    block = "web: {required: [{a: b}]}\n"
    assert waypoint(WAYPOINT + block, FLAT_WAYPOINT + block) == []
    assert "On web" in waypoint(WAYPOINT, FLAT_WAYPOINT + block)[0]


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("x: 1", "x: 2", '0.shortcut.yaml:5: On ios, in `tap`, `x` was "1" and is "2"'),
        ("click", "hover", "1.shortcut.yaml:5: On web, it ran `click` and now runs `hover`"),
        ("ios:", "android:", "On ios, new.shortcut.yaml has no body"),
        ("ios:", "ios-ipad: []\nios:", "On ios-ipad, it no longer runs"),
        ("ios:", "tools: []\nios:", "`tools` list stands"),
        ("to: shop/cart", "to: shop/bag", ":3: In the header, `shortcut.to` was"),
        ("Open it.", "Shut it.", "`description` was"),
        ("parameters: []", "recordable: false", "`recordable` was not set"),
    ],
)
def test_damage_to_an_edge_is_named(right, wrong, said):
    assert any(said in line for line in edge(EDGE.replace(right, wrong)))


def test_two_bodies_for_one_classifier_cannot_both_be_kept():
    assert edge(EDGE, [FLAT_IOS, FLAT_IOS.replace("x: 1", "x: 2")])
