"""`convert` proves the very text that it would write: each kind of damage to it is refused."""

import json

import pytest
from legacy_tree import REPOSITORY, contents

from migrate.source import Document

EARLY = "trail:\n  - step: Go # early\n    ios:\n      - tapOnPoint: {x: 8, y: 1}\n"
EXISTING = "trail:\n  - step: Press button 1\n    recording:\n      web: []\n"
TRAILHEAD = "id: shop_start\ndescription: Start.\ntrailhead: {to: shop/cart}\n"
FILES = {
    **REPOSITORY,
    "trails/early/trail.yaml": EARLY,
    "trails/late/trail.yaml": EXISTING,
    "trails/late/ios.trail.yaml": REPOSITORY["trails/pay/ios.trail.yaml"].replace("2", "6"),
    "trails/smoke.trail.yaml": "- config: {platform: web, driver: PLAYWRIGHT_NATIVE}\n"
    + REPOSITORY["trails/pay/ios.trail.yaml"].replace("2", "4"),
    "shop/trailheads/start.ios.trailhead.yaml": TRAILHEAD
    + "tools:\n  - shop_open: {n: 5} # slow\n",
    "shop/waypoints/cart.waypoint.yaml": "# The till.\n"
    + REPOSITORY["shop/waypoints/cart.waypoint.yaml"],
}
DAMAGE = {
    "an argument in a bundle": ("trails/pay", "x: 3,", "x: 30,"),
    "a device of a bundle": ("trails/pay", "ios-ipad:", "ios-iphone:"),
    "a comment in a bundle": ("trails/pay", "# measured at 2", ""),
    "a named trail's call": ("trails/smoke", "x: 4,", "x: 40,"),
    "a named trail's driver": ("trails/smoke", "PLAYWRIGHT_NATIVE", "PLAYWRIGHT_ELECTRON"),
    "an early trail's call": ("trails/early", "x: 8,", "x: 80,"),
    "a call added to an existing trail": ("trails/late", "x: 6,", "x: 60,"),
    "a key that does not load": ("trails/pay", "    recording:", "    colour: red\n    recording:"),
    "the syntax": ("trails/pay", "x: 3,", "x: [3,"),
    "a waypoint's selector": ("shop/waypoints", "textRegex: Total", "textRegex: Sum"),
    "a waypoint's platform": ("shop/waypoints", "\nios:", "\nandroid:"),
    "a waypoint's comment": ("shop/waypoints", "# The till.", ""),
    "a shortcut's call": ("shop/shortcuts", "textRegex: Cart", "textRegex: Till"),
    "a shortcut's end": ("shop/shortcuts", "from: shop/home", "from: shop/away"),
    "a trailhead's call": ("shop/trailheads", "n: 5", "n: 50"),
    "a trailhead's comment": ("shop/trailheads", "# slow", ""),
}


@pytest.mark.parametrize(("place", "old", "new"), DAMAGE.values(), ids=DAMAGE)
def test_damaged_text_is_refused(place, old, new, tree, run, monkeypatch):
    root = tree(FILES)
    before = {name: file for name, file in contents(root).items() if name.startswith(place)}

    def saved(document, text):
        return text.replace(old, new) if document.path.startswith(place) else text

    monkeypatch.setattr(Document, "saved", saved)
    result = run("convert", "--format", "json")
    errors = [f for f in json.loads(result.stdout)["findings"] if f["severity"] == "error"]
    assert result.exit_code == 1
    assert {(f["code"], f["path"].startswith(place)) for f in errors} == {("verify-failed", True)}
    assert {name: file for name, file in contents(root).items() if name.startswith(place)} == before


def test_the_same_files_convert_without_the_damage(tree, run):
    tree(FILES)
    assert run("convert").exit_code == 0
