import json

import pytest
from shop_files import EARLY, SHOP, legacy, shortcut, trailhead, waypoint

from migrate import convert_texts

EDGE, HEAD, PLACE = "shop/x.shortcut.yaml", "shop/x.trailhead.yaml", "shop/x.waypoint.yaml"
TRAIL, OWN = "trails/x/trail.yaml", "trails/buy/ios.trail.yaml"
BACK = shortcut("back", "shop/cart", "shop/home")
FLAT = BACK + "description: Go back.\ntools: []\n"


def step(recording):
    return f"trail:\n  - step: Pay\n    recording:\n      {recording}\n"


def with_scripts(files):
    """Return the files, with the script and the listing that each keyed edge needs."""
    app = {"shop/trailmap.yaml": "id: shop\ntarget: {}\n"}
    edges = {path: files[path] for path in files if path.endswith(("cut.yaml", "head.yaml"))}
    converted = convert_texts(app | edges, keyed_bodies=False).files
    return files | {path: converted[path] for path in converted.keys() - edges.keys()}


@pytest.fixture
def check(tree, run):
    def findings(files, *flags):
        tree(with_scripts({**SHOP, **files}) | files)
        return json.loads(run("check", "--format", "json", *flags).stdout)["findings"]

    return findings


def codes(findings):
    return [found["code"] for found in findings]


FAULTS = [
    (EDGE, shortcut("x", "shop/crat", "shop/home"), 3, "error unknown-waypoint", "'shop/cart'?"),
    (EDGE, shortcut("x", "shop/cart", "zzz/z"), 4, "error unknown-waypoint", "add the waypoint"),
    (HEAD, trailhead("x", "shop/Home"), 3, "error unknown-waypoint", "'shop/home'?"),
    (HEAD, "id: x\ntrailhead:\n  toByPlatform: {ios: a/b}\n", 3, "error unknown-waypoint", "a/b"),
    (TRAIL, step("ios: [assertWaypoint: {waypoint: a/b}]"), 4, "error unknown-waypoint", "a/b"),
    (
        EDGE,
        BACK + "ios:\n  - when:\n      then: [assertWaypoint: {waypoint: a/b}]\n",
        7,
        "error unknown-waypoint",
        "`assertWaypoint`",
    ),
    (PLACE, waypoint("shop/cart", "web"), 1, "error duplicate-id", "cart.waypoint.yaml"),
    (HEAD, trailhead("openCart", "shop/cart"), 1, "error duplicate-id", "cart.shortcut.yaml"),
    (PLACE, waypoint("cart", "web"), 1, "warning malformed-id", "two or more parts"),
    (PLACE, waypoint("shop/ /cart", "web"), 1, "warning malformed-id", "two or more parts"),
    (PLACE, "web: {route: /}\n", 1, "error invalid-shape", "has no `id`"),
    (PLACE, 'id: " "\n', 1, "warning malformed-id", "blank id"),
    (HEAD, trailhead("sign in", "shop/home"), 1, "warning malformed-id", "spaces"),
    (EDGE, shortcut("x", "shop/home", "shop/cart"), 1, "warning duplicate-edge", "'openCart'"),
    (TRAIL, legacy("Pay"), 1, "error legacy-format", "2026.07.31"),
    (TRAIL, EARLY.replace("tap", "shop_tap"), 1, "error legacy-format", "June 2026"),
    (PLACE, "id: a/b\nrequired: []\n", 1, "error legacy-format", "flat waypoint"),
    (EDGE, FLAT, 1, "warning legacy-format", "--no-keyed-bodies"),
    (OWN, step("ios: []"), 1, "error shadowed-trail", "Rename or delete"),
    (TRAIL, step("ios: []") + "extra: 1\n", 5, "error invalid-shape", "`extra`"),
    (TRAIL, step("ios: [a: {}]") + "    recordable: false\n", 5, "error invalid-shape", "beside"),
    (TRAIL, "trail: []\n", 1, "error invalid-shape", "at least one"),
    (PLACE, "id: a/b\nios: text\n", 2, "error invalid-shape", "must be a block"),
    (EDGE, "id: x\nshortcut: {to: shop/home}\n", 2, "error invalid-shape", "no `from`"),
    (HEAD, "id: x\n", 1, "error invalid-shape", "no `trailhead`"),
    (EDGE, BACK + "ios: {pressBack: {}}\n", 5, "error invalid-shape", "not a list"),
    (EDGE, BACK + "platforms: {ios: []}\n", 5, "error invalid-shape", "`platforms`"),
    (TRAIL, "a: 1\na: 2\n", 2, "error invalid-yaml", "twice"),
    (TRAIL, step("andriod: []"), 4, "warning unreachable-key", "'android'?"),
    (TRAIL, step("iOS: []"), 4, "warning unreachable-key", "'ios'?"),
    (TRAIL, step("ios-ipda: []"), 4, "warning unreachable-key", "'ios-ipad'?"),
    (TRAIL, "config:\n  skip: {kiosk-a: why}\n", 2, "warning unreachable-key", "--classifier"),
    (PLACE, waypoint("a/b", "andriod"), 2, "warning unreachable-key", "'android'?"),
    (EDGE, BACK + "andriod: []\n", 5, "warning unreachable-key", "'android'?"),
    (EDGE, shortcut("x", "shop/pay", "shop/home", "ios"), 5, "warning endpoint-not-covered", "pay"),
    (PLACE, "id: a/b\nshortcut: {}\n", 2, "warning embedded-edge", "`shortcut`"),
    (PLACE, waypoint("a/b", "ios") + "  exits: [a]\n", 5, "warning embedded-edge", "`exits`"),
]


@pytest.mark.parametrize(("path", "text", "line", "label", "words"), FAULTS)
def test_a_planted_fault_is_the_only_finding(check, path, text, line, label, words):
    (found,) = check({path: text})
    assert (f"{found['severity']} {found['code']}", found["path"], found["line"]) == (
        label,
        path,
        line,
    )
    assert words in found["message"]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {EDGE: shortcut("x", "shop/home", "shop/cart", "ios", variant="fast")},
        {EDGE: shortcut("x", "shop/pay", "shop/home", "android-phone") + "ios: []\n"},
        {PLACE: waypoint("a/b", "ios-ipad"), HEAD: trailhead("x", "a/b", "ios")},
        {PLACE: waypoint("a/b", "ios"), HEAD: trailhead("x", "a/b", "iphone")},
        {PLACE: waypoint("a/b", "iphone"), HEAD: trailhead("x", "a/b", "ios")},
        {HEAD: trailhead("asAdmin", "shop/home", "ios")},
        {HEAD: "id: x\ntrailhead: {dynamic: true}\nclass: shop.Tool\n"},
        {TRAIL: step("ios: [assertWaypoint: {waypoint: '{{SCREEN}}'}]")},
        {TRAIL: step("{all: [], iphone: [], android-phone-37: [], ios-watch: []}")},
        {TRAIL: "config: {devices: {pair: {devices: {a: {}}}}}\n" + step("pair: []")},
        {
            "trails/buy/smoke.trail.yaml": step("ios: []"),
            "trails/config/trailblaze.yaml": "llm: none\n",
        },
    ],
)
def test_what_is_no_fault(check, files):
    assert check(files, "--strict") == []


def test_a_legacy_file_hides_trail_yaml_whichever_is_named(check):
    for path in ("trails", "trails/buy/trail.yaml", OWN):
        found = check({OWN: legacy("Pay"), "trails/buy/trail.yaml": step("ios: []")}, path)
        assert codes(found) == ["legacy-format", "shadowed-trail"]


def test_a_companys_own_classifier_hides_it_too(check):
    files = {TRAIL: step("kiosk-a: []"), "trails/x/kiosk.trail.yaml": legacy("Pay")}
    assert "shadowed-trail" in codes(check(files))


def test_a_postcondition_names_a_waypoint(check):
    text = legacy("Pay") + "      postcondition: {waypoint: shop/crat}\n"
    assert codes(check({TRAIL: text})) == ["legacy-format", "unknown-waypoint"]


@pytest.mark.parametrize(
    "flags", ["--classifier kiosk-a", "--parent kiosk=android", "--devices kiosk-a,android,ios"]
)
def test_a_declared_classifier_is_reachable(check, flags):
    assert check({TRAIL: step("{kiosk: [], kiosk-a: []}")}, "trails/x", *flags.split()) == []


def test_devices_is_the_complete_list(check):
    found = check({TRAIL: step("ios-ipad: []")}, "--devices", "android-phone,ios-iphone")
    assert codes(found) == ["unreachable-key"]


def test_waypoints_outside_the_paths_are_known(tree, check):
    assert check({}, "shop/shortcuts") == []
    assert codes(check({}, "trails")) == ["unknown-waypoint"]
    tree({".git/HEAD": "ref: refs/heads/main\n"})
    assert check({PLACE: "["}, "trails") == []


def test_exit_codes(tree, run):
    tree(with_scripts({**SHOP, EDGE: FLAT}))
    runs = ([], ["--strict"], ["--strict", "--accept", "legacy-format"])
    assert [run("check", *flags).exit_code for flags in runs] == [0, 1, 0]
    tree({TRAIL: "["})
    assert run("check").exit_code == 1


def test_a_dangling_link_does_not_end_the_run(tree, run):
    (tree(with_scripts({**SHOP, TRAIL: step("andriod: []")})) / PLACE).symlink_to("gone")
    result = run("check", "--format", "json")
    assert codes(json.loads(result.stdout)["findings"]) == ["io-error", "unreachable-key"]
    assert result.exit_code == 2


@pytest.mark.parametrize("format", ["text", "github", "sarif", "markdown"])
def test_the_formats_of_convert(tree, run, format):
    tree({**SHOP, HEAD: trailhead("x", "a/\x1b[2J")})
    report = run("check", "--format", format).stdout
    assert "unknown-waypoint" in report
    assert "\x1b" not in report


@pytest.mark.parametrize("setting", ['skip = ["shortcuts"]', 'only = ["trails"]'])
def test_saved_kinds_limit_only_what_is_converted(check, run, setting):
    files = {EDGE: shortcut("x", "shop/cart", "zzz/z"), "trail-migrate.toml": setting}
    assert codes(check(files)) == ["unknown-waypoint"]
    assert "openCart" in run("coverage").stdout
    assert check(files, "--skip", "shortcuts") == check(files, "--only", "trails") == []


@pytest.mark.parametrize("broken", ["- prompts: [", "- promts: []"])
def test_a_broken_file_that_hides_the_trail_is_to_be_corrected_not_deleted(check, broken):
    (hiding,) = (found for found in check({OWN: broken}) if found["code"] == "shadowed-trail")
    assert hiding["message"].endswith("Correct it, then `trail-migrate convert` merges it in.")


@pytest.mark.parametrize("flag", ["--no-keyed-bodies", "--target=2026.07"])
def test_a_flat_body_is_finished_work_where_bodies_stay_flat(check, flag):
    assert [f for f in check({EDGE: FLAT}, flag) if f["path"] == EDGE] == []


def test_a_named_target_is_binding(check):
    keyed = sorted(path for path in SHOP if "shortcut" in path or "trailhead" in path)
    found = check({"shop/trailmap.yaml": "id: shop\n"}, "--target=2026.07")  # it can list nothing
    assert [(f["code"], f["severity"], f["path"]) for f in found] == [
        ("will-not-run", "error", path) for path in keyed
    ]


def test_it_counts_what_the_newest_release_would_add(tree, run):
    tree({EDGE: FLAT})
    summaries = [
        json.loads(run("check", "--format=json", f"--target={target}").stdout)["summary"]
        for target in ("2026.07", "2026.10")
    ]
    assert [(it["later"], it["codes"].get("will-not-run")) for it in summaries] == [
        (1, None),
        (0, 1),
    ]


def test_convert_counts_what_the_newest_release_would_add_in_its_result(tree, run):
    pinned = "- config: {driver: ANDROID_ONDEVICE_INSTRUMENTATION}\n- prompts: [{step: Go}]\n"
    tree({"t/android.trail.yaml": pinned, "t/android-phone.trail.yaml": pinned})
    before = json.loads(run("convert", "--format=json", "--target=2026.07", "--collapse").stdout)[
        "summary"
    ]
    after = json.loads(run("check", "--format=json", "--target=2026.10").stdout)["summary"]
    assert before["later"] == after["codes"]["will-not-run"] == 1


def test_a_bare_driver_is_outdated_only_for_a_target_that_says_so(check):
    files = {TRAIL: "config:\n  devices: {ios: IOS_HOST}\n" + step("ios: []")}
    assert check(files, "trails/x") == []
    (found,) = check(files, "trails/x", "--target=2026.10")
    assert (found["code"], found["severity"], found["line"]) == ("legacy-format", "warning", 2)


def test_a_legacy_trail_is_told_its_bad_values(check):
    found = check({TRAIL: legacy("Pay", config="tags: smoke")})
    assert sorted(codes(found)) == ["invalid-shape", "legacy-format"]


@pytest.mark.slow
def test_the_hint_finds_one_waypoint_among_thousands(check):
    files = {EDGE: shortcut("x", "shop/cart", "shop/screens/item_2741_detials")}
    for number in range(3000):
        files[f"shop/{number}.waypoint.yaml"] = waypoint(f"shop/screens/item_{number}_details")
    (found,) = check(files)
    assert "'shop/screens/item_2741_details'?" in found["message"]
