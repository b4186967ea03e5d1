"""What `convert` upgrades and reports, in every kind of file and on a second run."""

import pytest
from upgrade.samples import INSTRUMENTATION, data, legacy, old_tap, recording, shortcut, unified

from migrate import convert_texts
from migrate.merge.flat import convert as flat
from migrate.releases.tools import load_vocabulary

CLICK, NODE_ID = "playwright_click: {ref: e1}", "tapOnElementByNodeId: {nodeId: 4}"
GROWS = "tapOnElementBySelector:\n          selector:\n            textRegex: A"


def places(done, code):
    return [(found.path, found.line) for found in done.findings if found.code == code]


def test_every_rename_leads_to_a_tool_that_exists():
    known = load_vocabulary("2026.07")
    assert len(known.renamed) == 28
    assert {rename.to for rename in known.renamed.values()} <= set(known.tools)
    assert set(known.renamed).isdisjoint(known.tools)


def test_a_file_has_one_finding_for_all_its_upgrades():
    calls = "hideKeyboard: {}", CLICK, "pasteClipboard:", CLICK
    (found,) = convert_texts({"t/web.trail.yaml": legacy(*calls)}).findings
    assert (found.code, found.line, found.result.path) == ("retired-tool", 7, "t/trail.yaml")
    assert "`playwright_click` to `web_click` (2 calls)" in found.message
    assert "fails if that is empty" in found.message


@pytest.mark.parametrize("call", ["clearAppData: {}", "clearAppData: {packageName: a, appId: b}"])
def test_a_rename_never_keeps_the_file_from_loading(call):
    done = convert_texts({"t/ios.trail.yaml": legacy(call)})
    assert recording(done.files["t/trail.yaml"]) == {"ios": [data(call)]}
    assert places(done, "will-not-run") == [("t/ios.trail.yaml", 6)]


def test_findings_name_the_lines_of_the_users_file():
    text = legacy(GROWS, GROWS, NODE_ID) + "- tools:\n  - shop_seed: {}\n"
    done = convert_texts({"t/ios.trail.yaml": text})
    assert places(done, "will-not-run") == [("t/ios.trail.yaml", 12)]
    assert places(done, "tools-block") == [("t/ios.trail.yaml", 13)]
    refused = convert_texts({"t/ios.trail.yaml": legacy(GROWS) + "    maxRetries: many\n"})
    assert places(refused, "invalid-shape") == [("t/ios.trail.yaml", 9)]


def test_a_dead_call_is_reported_in_each_file_that_has_it_and_for_its_device_only():
    flagged = old_tap("checked: true")
    done = convert_texts({
        "t/android-phone.trail.yaml": legacy(flagged, NODE_ID),
        "t/android-tablet.trail.yaml": legacy(flagged, NODE_ID, driver=INSTRUMENTATION),
    })  # fmt: skip
    assert places(done, "will-not-run") == [
        ("t/android-phone.trail.yaml", 6),
        ("t/android-phone.trail.yaml", 7),
        ("t/android-tablet.trail.yaml", 7),
    ]


def test_a_recording_that_is_turned_off_is_neither_upgraded_nor_dead():
    done = convert_texts({"t/web.trail.yaml": legacy(CLICK, NODE_ID) + "    recordable: false\n"})
    assert places(done, "retired-tool") == places(done, "will-not-run") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [("t/trail.yaml", unified("web", CLICK)), ("t/go.web.shortcut.yaml", "\n" + shortcut(CLICK))],
)
def test_without_upgrades_a_file_stays_and_is_reported(tree, run, findings, path, text):
    root = tree({path: text.encode()})
    flags = "--no-upgrade", "--no-keyed-bodies"
    assert findings("convert", *flags) == [(path, 6, "warning", "will-not-run")]
    assert run("convert", "--check", *flags).exit_code == 0
    assert (root / path).read_text() == text
    assert run("convert", "--check", "--no-keyed-bodies").exit_code == 1


def test_an_early_file_is_upgraded():
    done = convert_texts({"t/trail.yaml": f"trail:\n  - step: Go\n    web:\n      - {CLICK}\n"})
    assert recording(done.files["t/trail.yaml"]) == {"web": [data("web_click: {ref: e1}")]}
    assert places(done, "retired-tool") == [("t/trail.yaml", 4)]


def test_copies_of_a_shortcut_join_across_the_old_and_the_new_key():
    done = convert_texts({
        "s/go.android.shortcut.yaml": "is_for_llm: false\n" + shortcut("hideKeyboard: {}"),
        "s/go.ios.shortcut.yaml": "surface_to_llm: false\n" + shortcut("hideKeyboard: {}"),
    })  # fmt: skip
    (text,) = done.files.values()
    assert {"android", "ios", "surface_to_llm"} <= data(text).keys()
    assert "is_for_llm" not in text


def test_a_trailhead_with_a_class_keeps_the_key_that_lets_it_load():
    text = "id: shop_start\nclass: a.B\n'is_for_llm': false # hidden\ntrailhead: {to: shop/a}\n"
    done = convert_texts({"a.trailhead.yaml": text})
    assert done.files["a.trailhead.yaml"] == text and done.ok


BUNDLE = {
    "t/ios-ipad.trail.yaml": legacy(
        old_tap("textRegex: A, traits: TEXT, optional: false, index: '1.0'"),
        "maestro: {commands: [back]}",
        "tapOnElementBySelector: {selector: {textRegex: B}, nodeSelector: {index: 3}}",
    ),
    "t/blaze.yaml": legacy(old_tap("textRegex: C"))
    + "  - step: Only here\n    recording:\n      tools:\n      - setClipboard: {text: a}\n",
    "s/go.android.shortcut.yaml": shortcut(old_tap("textRegex: A"), "setClipboard: {text: a}"),
    "s/go.ios.shortcut.yaml": shortcut(old_tap("textRegex: A")),
}


@pytest.mark.parametrize(("first", "second"), [(True, True), (False, True), (True, False)])
def test_a_run_recognises_what_an_interrupted_one_wrote(first, second):
    written = convert_texts(BUNDLE, upgrade=first).files
    resumed = convert_texts({**BUNDLE, **written}, upgrade=second)
    assert resumed.ok, resumed.findings
    assert resumed.files == convert_texts(written, upgrade=second).files


def test_a_run_recognises_what_the_first_release_wrote():
    """That renamed `maestro`, and nothing else."""
    unchanged = convert_texts(BUNDLE, upgrade=False).files
    written = {
        path: text.replace("- maestro", "- mobile_maestro") for path, text in unchanged.items()
    }
    assert convert_texts({**BUNDLE, **written}).files == convert_texts(written).files


@pytest.mark.parametrize("failing", ["plan_keying", "_key_copies", "_choose_destination"])
def test_one_shortcuts_crash_does_not_stop_the_others(monkeypatch, failing):
    real = getattr(flat, failing)

    def crash(subject, *others):
        edge = subject if failing == "plan_keying" else subject[0].file
        return 1 / 0 if edge.id == "shop_bad" else real(subject, *others)

    monkeypatch.setattr(flat, failing, crash)
    files = {
        f"s/{name}.{platform}.shortcut.yaml": shortcut("hideKeyboard: {}", name=f"shop_{name}")
        for name in ("bad", "good")
        for platform in ("android", "ios")
    }
    done = convert_texts(files)
    bad = [path for path in files if "bad" in path]
    assert sorted(done.files) == [*bad, "s/shop_good.shortcut.yaml"]
    assert {f.path for f in done.findings if f.code == "io-error"} <= set(bad) and not done.ok


@pytest.mark.parametrize("command", [("convert", "--dry-run"), ("check",)])
def test_the_last_line_counts_what_the_newest_release_would_report(tree, run, findings, command):
    expected = "assertVisibleBySelector: {nodeSelector: {index: 0}, expectedText: A}"
    devices = f"android: {INSTRUMENTATION}"
    tree({
        "t/trail.yaml": unified("android", expected, "script: {source: a}", devices=devices),
        "u/android.trail.yaml": legacy("script: {source: a}", "hideKeyboard: {}"),
        "s/go.ios.shortcut.yaml": shortcut("hideKeyboard: {}"),
    })  # fmt: skip
    count = len(findings(*command, "--target", "2026.10", codes=["will-not-run"]))
    assert count == 5
    assert f"2026.10 would report {count} " in run(*command, "--target", "2026.07").stdout
    warned = expected.replace("index: 0", "androidMaestro: {textRegex: A}")
    tree({"v/trail.yaml": unified("android", warned)})
    assert f"2026.10 would report {count + 1} more" in run(*command, "--target", "2026.07").stdout
    assert "would report" not in run(*command, "--target", "2026.10").stdout


def test_equal_dead_calls_each_point_at_their_own_line_of_the_result():
    done = convert_texts({
        "t/ios-ipad.trail.yaml": legacy(NODE_ID, "clearText: {}", NODE_ID),
        "t/ios-iphone.trail.yaml": legacy(NODE_ID, NODE_ID),
    })  # fmt: skip
    lines = done.files["t/trail.yaml"].split("\n")
    expected = [number for number, line in enumerate(lines, 1) if NODE_ID in line]
    assert [found.result.line for found in done.findings] == expected and len(expected) == 4


def test_an_old_name_shows_the_platform_that_its_new_one_does():
    done = convert_texts({"t/blaze.yaml": legacy("androidSystemUiDemoMode: {enable: true}")})
    assert recording(done.files["t/trail.yaml"]) == {
        "android": [{"android_systemUiDemoMode": {"enable": "true"}}]
    }


@pytest.mark.parametrize(("target", "dead_lines"), [(None, []), ("2026.10", [3])])
def test_a_tool_files_calls_are_upgraded_and_outside_a_trailmap_get_no_script(target, dead_lines):
    path, text = "tools/go.tool.yaml", f"id: go\ndescription: Go.\ntools:\n  - {CLICK}\n"
    done = convert_texts({path: text}, target=target)
    assert done.files == {path: text.replace("playwright_", "web_")}
    assert places(done, "will-not-run") == [(path, line) for line in dead_lines]


def test_a_findings_result_follows_its_pack():
    done = convert_texts(
        {"packs/a/pack.yaml": "id: a\ntarget: {}\n", "packs/a/t/web.trail.yaml": legacy(CLICK)}
    )
    assert {found.result.path for found in done.findings} <= done.files.keys()
    assert "trailmaps/a/t/trail.yaml" in done.files
