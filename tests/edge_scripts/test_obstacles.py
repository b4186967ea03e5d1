"""What a script cannot do is a finding at its line, and the edge stays as it was."""

import json

import pytest
from legacy_tree import contents
from scripted_shop import APP, EDGE, JULY, MANIFEST, OCTOBER, ON_IOS, SCRIPT, SWIPE, TAP, edge

from migrate import convert_texts

FLAT = edge(tools=[TAP])
OWN = "export const shop_go = trailblaze.tool({}, async () => '');\n"
FOREIGN = "- config: {target: kiosk}\n- tools:\n    - shop_go: {}\n"
KIOSK = {"kiosk/trailmap.yaml": APP.replace("shop", "kiosk")}
CALLING = "export const go = trailblaze.tool({}, (_, ctx) => ctx.tools.shop_go({}));\n"
IPAD = "shop/shortcuts/go.ios-ipad.shortcut.yaml"
BOTH = "shop/shortcuts/go.android.ios.shortcut.yaml"


def errors(done):
    return [found for found in done.findings if found.severity == "error"]


@pytest.mark.parametrize(
    ("files", "line", "words"),
    [
        ({ON_IOS: edge(tools=[TAP, "dumpMemory: {}"])}, 8, "can call `dumpMemory`"),
        ({ON_IOS: edge(tools=["shop_go: {}"])}, 7, "leads back"),
        ({ON_IOS: edge(tools=["inputText: {text: '{{params.q}}'}"])}, 7, "no parameter `q`"),
        ({ON_IOS: edge(header="recordable: false\n", tools=[TAP])}, 6, "recordable"),
        ({EDGE: edge(header="web: {recordable: false}\n", ios=[TAP])}, 6, "recordable"),
        ({ON_IOS: edge("shop-go", tools=[TAP])}, 6, "cannot be a name"),
        ({ON_IOS: edge("delete", tools=[TAP])}, 6, "cannot be a name"),
        ({ON_IOS: edge("../../up", tools=[TAP])}, 6, "cannot be a name"),
        ({IPAD: edge(tools=[SWIPE]), ON_IOS: FLAT}, 6, "differ within a platform"),
        ({EDGE: edge(ios=[TAP], ios_ipad=[])}, 8, "differ within a platform"),
        ({EDGE: edge(header="parameters: [{name: a}]\n", ios=[TAP])}, 6, "`type`"),
        ({ON_IOS: FLAT, "t/ios.trail.yaml": FOREIGN}, 6, "t/ios.trail.yaml calls this"),
        (
            {ON_IOS: FLAT, "t/android.trail.yaml": FOREIGN.replace("kiosk", "shop")},
            6,
            "name the file go.android.ios.shortcut.yaml",
        ),
        ({ON_IOS: FLAT, "shop/tools/deep/mine.ts": OWN}, 1, "somebody wrote"),
        ({ON_IOS: FLAT, "shop/tools/a.yaml": "script: a.ts\nname: shop_go\n"}, 1, "somebody wrote"),
        ({ON_IOS: FLAT, SCRIPT: OWN}, 1, "somebody wrote"),
        ({ON_IOS: FLAT, **KIOSK, "kiosk/tools/a.ts": OWN}, 1, "kiosk/tools/a.ts is a tool"),
        ({ON_IOS: FLAT, **KIOSK, "kiosk/a.tool.yaml": "id: shop_go\nclass: a.B\n"}, 1, "is a tool"),
        ({ON_IOS: FLAT, **KIOSK, "kiosk/tools/a.ts": CALLING}, 6, "kiosk/tools/a.ts calls this"),
        (
            {ON_IOS: FLAT, **KIOSK, "kiosk/a.shortcut.yaml": edge("a", ios=["shop_go: {}"])},
            6,
            "kiosk/a.shortcut.yaml calls this",
        ),
        (
            {ON_IOS: FLAT, "shop/tools/a.ts": OWN.replace(".tool", ".trailhead")},
            1,
            "somebody wrote",
        ),
        ({ON_IOS: FLAT, SCRIPT: "export const helper = 1;\n"}, 6, "was not generated"),
        ({ON_IOS: FLAT, "shop/tools/a.tool.yaml": "id: shop_go\nclass: a.B\n"}, 1, "also the id"),
        (
            {BOTH: FLAT, MANIFEST: APP.replace("ios: {}", "ios: {tools: [shop_go]}")},
            6,
            "would drop the trailmap",
        ),
    ],
)
def test_the_edge_is_held_back(files, line, words):
    before = {MANIFEST: APP, **files}
    done = convert_texts(before)
    (error,) = errors(done)
    assert (error.path, error.line) == (next(iter(files)), line)
    assert words in error.message
    assert {path: done.files[path] for path in done.files if path.startswith("shop/")} == {
        path: before[path] for path in before if path.startswith("shop/")
    }


def test_the_other_edges_are_converted_and_only_they_are_listed():
    held = edge("shop-no", tools=[TAP])
    done = convert_texts({MANIFEST: APP, "shop/a.ios.shortcut.yaml": held, ON_IOS: FLAT})
    assert done.files[MANIFEST] == APP + "  tools:\n    - shop_go\n"
    assert (done.files["shop/a.ios.shortcut.yaml"], SCRIPT in done.files) == (held, True)


def test_a_tool_of_another_workspace_is_no_obstacle():
    example = {"examples/shop/trailmap.yaml": APP, "examples/shop/tools/a.ts": OWN}
    assert SCRIPT in convert_texts({MANIFEST: APP, ON_IOS: FLAT, **example}).files


def test_two_edges_of_one_id_that_cannot_be_joined_both_stay():
    files = {MANIFEST: APP, ON_IOS: FLAT, BOTH: FLAT.replace("shop/cart", "shop/bag")}
    done = convert_texts(files)
    assert [found.code for found in errors(done)] == ["duplicate-id"] * 2
    assert done.files == files


def test_bodies_that_differ_within_a_platform_are_a_warning_for_october():
    done = convert_texts({MANIFEST: APP, IPAD: edge(tools=[SWIPE]), ON_IOS: FLAT}, target="2026.10")
    assert [(it.path, it.line, it.severity) for it in done.findings] == [(IPAD, 6, "warning")]
    assert "closestKey" in done.files[SCRIPT]


def test_equal_bodies_within_a_platform_are_no_obstacle():
    assert convert_texts({MANIFEST: APP, EDGE: edge(ios_ipad=[TAP], ios_iphone=[TAP])}).ok


@pytest.mark.parametrize(
    ("trail", "exports", "flags", "exit"),
    [
        (FOREIGN.replace("kiosk", "shop"), "", (), 0),
        (FOREIGN.replace("target", "title"), "", (), 0),
        (FOREIGN.replace("shop_go: {}", "inputText: {text: shop_go}"), "", (), 0),
        (FOREIGN, "exports: [shop_go]\n", OCTOBER, 0),
        (FOREIGN, "exports: [shop_go]\n", (*JULY, "--keyed-bodies"), 1),
        (FOREIGN, "", (), 1),
    ],
)
def test_a_caller_counts_wherever_it_is_in_the_work_tree(shop, said, trail, exports, flags, exit):
    shop({MANIFEST: APP + exports, ON_IOS: FLAT, "t/ios.trail.yaml": trail})
    said("convert", "shop", *flags, exit=exit)


def test_check_reports_an_obstacle_and_not_the_missing_script(shop, said):
    shop({EDGE: edge(ios=["dumpMemory: {}"])})
    found = [it for it in said("check", exit=1) if it["code"] != "unknown-waypoint"]
    assert [(it["code"], it["line"]) for it in found] == [("will-not-run", 7)]


def test_an_edge_whose_script_git_would_ignore_is_held(shop, said):
    root = shop({ON_IOS: FLAT, ".gitignore": "generated/\n"})
    before = contents(root)
    said("convert", "--no-rewrite-references", exit=1)
    assert contents(root) == before


# Flat bodies that load and then fail


@pytest.mark.parametrize(
    ("call", "is_dead"),
    [
        ("pressBack: {}", True),
        ("eraseText: {}", True),
        ("openUrl: {url: a}", True),
        ("dumpMemory: {}", True),
        ("shop_script: {}", True),
        ("shop_body: {}", True),
        ("shop_class: {}", False),
        ("shop_unknown: {}", False),
    ],
)
def test_check_reports_a_call_that_a_flat_body_cannot_make(shop, said, call, is_dead):
    own = {
        "shop/tools/a.ts": OWN.replace("shop_go", "shop_script"),
        "shop/tools/b.tool.yaml": f"id: shop_body\ndescription: B.\ntools:\n  - {TAP}\n",
        "shop/tools/c.tool.yaml": "id: shop_class\nclass: shop.C\n",
    }
    shop({**own, ON_IOS: edge(tools=[TAP, call])})
    dead = [it["line"] for it in said("check", *JULY, exit=1) if it["code"] == "will-not-run"]
    assert dead == ([8] if is_dead else [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("pressBack: {}", "mobile_maestro: {commands: [{back: {}}]}"),
        ("pressBack: # out", "mobile_maestro: {commands: [{back: {}}]} # out"),
        ("'pressBack': ~", "'mobile_maestro': {commands: [{back: {}}]}"),
        ("{pressBack}", "{mobile_maestro: {commands: [{back: {}}]}}"),
        ("pressBack: {reasoning: a}", "mobile_maestro: {reasoning: a, commands: [{back: {}}]}"),
        (
            "pressBack:\n      reasoning: a",
            "mobile_maestro:\n      reasoning: a\n      commands: [{back: {}}]",
        ),
    ],
)
def test_press_back_is_rewritten_in_a_flat_body(old, new):
    done = convert_texts({ON_IOS: edge(tools=[old, TAP])}, target="2026.07")
    assert done.files == {ON_IOS: edge(tools=[new, TAP])}
    assert [found.code for found in done.findings] == ["retired-tool"]


@pytest.mark.parametrize(("target", "stays"), [(None, True), ("2026.07", True), ("2026.10", False)])
def test_elsewhere_press_back_is_rewritten_only_for_october(target, stays):
    trail = "trail:\n  - step: Back\n    recording:\n      ios:\n        - pressBack: {}\n"
    files = {MANIFEST: APP, EDGE: edge(ios=["pressBack: {}"]), "t/trail.yaml": trail}
    after = convert_texts(files, target=target).files
    assert ["pressBack" in after[path] for path in (EDGE, SCRIPT, "t/trail.yaml")] == [stays] * 3


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("{{memory.user}}", "Write `${user}`"),
        ("Hi {{ user }}", "Write `${user}`"),
        ("{{target.appId}}", "Key the body"),
        ("{{params.other}}", "Add it to `parameters`"),
        ("{{ params.query }} ${user} {a}", None),
    ],
)
def test_check_reports_a_token_that_a_flat_body_cannot_fill_in(shop, said, text, advice):
    header = "parameters: [{name: query, type: string}]\n"
    call = f"mobile_maestro: {{commands: [{{inputText: '{text}'}}]}}"
    shop({ON_IOS: edge(header=header, tools=[TAP, call])})
    dead = [it for it in said("check", *JULY, exit=1) if it["code"] == "will-not-run"]
    assert [(it["line"], advice in it["message"]) for it in dead] == ([(9, True)] if advice else [])


def test_a_memory_token_is_dead_only_while_the_body_stays_flat():
    files = {MANIFEST: APP, ON_IOS: edge(tools=["inputText: {text: '{{memory.user}}'}"])}
    assert [it.code for it in convert_texts(files, target="2026.07").findings] == ["will-not-run"]
    assert [it.code for it in convert_texts(files).findings] == ["assumed-target"]


@pytest.mark.parametrize(("flags", "later"), [((), 0), (("--no-upgrade",), 1)])
def test_looking_ahead_leaves_out_what_convert_would_rewrite(shop, run, flags, later):
    shop({"t/ios.trail.yaml": "- tools:\n    - pressBack: {}\n"})
    now = json.loads(run("convert", "-n", "--format=json", *flags).stdout)["summary"]
    then = json.loads(run("convert", "-n", "--format=json", *OCTOBER, *flags).stdout)["summary"]
    assert now["later"] == then["codes"].get("will-not-run", 0) == later
