"""The branch is converted with what the migration had: its flags, tools and mended lines."""

from pathlib import Path

import pytest
from branches.team import ANDROID, IOS, MAP, PACK, PACK_FILES, SHORTCUT, TRAIL, legacy

pytestmark = pytest.mark.slow

IPHONE, PHONE, TABLET = (
    f"shop/{device}.trail.yaml" for device in ("ios-iphone", "android-phone", "android-tablet")
)
SHOP = "shop/trail.yaml"
RETIRED = legacy(10).replace("tapOnPoint: {x: 11, y: 1}", "setClipboard: {text: TEA}")


def test_an_ipad_that_unsaved_devices_gave_the_iphones_file_gets_the_edit(team):
    flags = ["--devices", "android,ios-iphone,ios-ipad"]
    team.start(lambda: team.edit(IPHONE, "x: 31", "x: 36"), None, {IPHONE: legacy(30)}, flags)
    team.merge()
    assert team.taps("ios-ipad", SHOP) == team.taps("ios-iphone", SHOP) == [30, 36, 32]


def test_keys_that_the_migration_did_not_collapse_stay_apart(team):
    def edit_both():
        team.edit(PHONE, "x: 31", "x: 36")
        team.edit(TABLET, "x: 31", "x: 36")

    team.start(edit_both, None, {PHONE: legacy(30), TABLET: legacy(30)}, ["--no-collapse"])
    team.merge()
    assert team.text(SHOP) == team.git("show", f"main:{SHOP}").replace("x: 31", "x: 36")


def test_a_call_that_the_migration_did_not_upgrade_stays(team):
    team.start(lambda: team.edit(ANDROID, "TEA", "PIE"), None, {ANDROID: RETIRED}, ["--no-upgrade"])
    team.merge()
    assert team.text(TRAIL) == team.git("show", f"main:{TRAIL}").replace("TEA", "PIE")


@pytest.mark.parametrize("place", ["vendor/kit", "trailmaps/kit"])
def test_a_tool_that_a_submodule_defines_keeps_its_name(team, place):
    team.write({f"{place}/tools/clip.tool.yaml": "id: setClipboard\ntools: []\n"})
    team.git("-C", place, "init", "-q")
    team.git("-C", place, "add", ".")
    team.git("-C", place, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m.")
    modules = {".gitmodules": f'[submodule "kit"]\npath = {place}\nurl = ./kit\n'}
    team.start(lambda: team.write({ANDROID: RETIRED}), files=modules)
    team.merge()
    assert "- setClipboard: {text: TEA}" in team.text(TRAIL)


def test_one_side_deletes_the_last_edge_and_the_other_adds_one(team):
    def add_edge():
        wipe = SHORTCUT.replace("open", "wipe")
        team.write({f"{MAP}/shortcuts/shop_wipeCart.shortcut.yaml": wipe})
        team.run("convert")

    team.start(lambda: team.git("rm", "-r", f"{PACK}/shortcuts"), add_edge, PACK_FILES)
    team.merge()
    assert team.text(f"{MAP}/trailmap.yaml").endswith("  tools:\n    - shop_wipeCart\n")
    team.run("convert", "--check")


def test_a_broken_reference_that_main_has_mended_is_no_conflict(team):
    team.start(
        lambda: team.write({"pay/web.trail.yaml": legacy(30)}),
        lambda: team.edit("ci.sh", IOS, TRAIL),
        {"ci.sh": f"run {IOS}\n"},
        ["--accept", "stale-reference"],
    )
    team.merge()
    assert team.text("ci.sh") == f"run {TRAIL}\n"


def test_a_new_test_calls_the_twins_that_the_migration_merged(team):
    before = Path(__file__).parents[2] / "golden/twins/before"
    files = {}
    for path in before.rglob("*.yaml"):
        files[path.relative_to(before).as_posix()] = path.read_text()
    new_test = {"trails/new/ios.trail.yaml": files["trails/order/ios.trail.yaml"]}
    team.start(lambda: team.write(new_test), None, files, ["--merge-twins"])
    team.merge()
    assert "- cafe_openMenu: {}" in team.text("trails/new/trail.yaml")
