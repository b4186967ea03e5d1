"""What `verify` warns of although every device runs what it ran, and where it points."""

import json

import pytest
from compare.migrations import BUNDLE, EDGE, FLAT_WAYPOINT, LLM, WAYPOINT, commit, legacy, unified

from migrate import compare
from migrate.workspace import workers

WEB = "platform: web, driver: PLAYWRIGHT_NATIVE"
PAY_AND_LEAVE = "- prompts: [{step: Pay}, {step: Leave}]\n"
OPEN = "trail: [{step: Pay}]\n"


def findings(result, code):
    return [found for found in json.loads(result.stdout)["findings"] if found["code"] == code]


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"web.trail.yaml": legacy(1, WEB), "blaze.yaml": f"- config: {{{WEB}}}\n{LLM}"}, None),
        ({"ios-iphone.trail.yaml": legacy(1), "blaze.yaml": LLM}, None),
        ({"ios.trail.yaml": legacy(1), "trail.yaml": unified(android=2)}, None),
        (
            {"ios.trail.yaml": PAY_AND_LEAVE, "blaze.yaml": LLM},
            'On a device with no file of its own, at the end, it now also runs the LLM on "Leave".',
        ),
        (
            {"ios.trail.yaml": legacy(1), "blaze.yaml": "- config: {platform: web}\n" + LLM},
            "On web, which had no file of its own, the trail is no longer offered",
        ),
        (
            {"ios.trail.yaml": legacy(1), "web.trail.yaml": legacy(2), "blaze.yaml": legacy(3)},
            "On a device with no file of its own, it ran `tapOnPoint` "
            '(x: "3", y: "0") '
            'and now runs the LLM on "Pay".',
        ),
        (
            {"ios.trail.yaml": legacy(1), "trail.yaml": "config: {skip: {web: Flaky}}\n" + OPEN},
            "This trail was offered to every platform, and now only to ios.",
        ),
        (
            {"ios.trail.yaml": legacy(1), "trail.yaml": OPEN},
            "This trail was offered to every platform, and now only to ios.",
        ),
    ],
)
def test_convert_and_verify_agree_on_the_fallback(tree, run, files, said):
    tree({f"t/{name}": text for name, text in files.items()})
    commit()
    told = [
        [found["message"] for found in findings(run(*command, "--format=json"), "fallback-changed")]
        for command in (["convert"], ["verify", "--against=HEAD"])
    ]
    assert told[0] == told[1]
    assert [message[: len(said or "")] for message in told[0]] == [said] * bool(said)


def test_with_a_device_list_all_is_only_the_listed_devices(verify):
    old = {"t/trail.yaml": unified(all=1), "t/ios.trail.yaml": legacy(2)}
    new = {"t/trail.yaml": unified(android=1, ios=2)}
    narrowed = "warning fallback-changed t/trail.yaml"
    assert verify(old, new, "--devices=android-phone,ios-ipad") == (0, narrowed)
    assert verify(old, new, "--devices=web,ios-ipad")[0] == 1
    assert verify(old, new)[0] == 1


def test_a_device_gains_what_its_entry_in_the_old_trail_has(tree, run):
    existing = unified("devices: {ios: {locale: fr}}", ios=2)
    tree({"t/trail.yaml": existing, "t/ios-ipad.trail.yaml": legacy(1)})
    commit()
    for command in (["convert"], ["verify", "--against=HEAD"]):
        assert run(*command).exit_code == 1
        result = run(*command, "--accept=config-filled", "--format=json")
        (found,) = findings(result, "config-filled")
        assert (result.exit_code, "`locale`" in found["message"]) == (0, True)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("verify: Pay", "step: Pay", "reworded"),
        ("step: Pay\n    maxRetries: 1", "step: Pay\n    maxRetries: 2", "value-lost"),
        ("step: Pay", "step: Pay\n    maxRetries: 2", "config-filled"),
    ],
)
def test_what_the_llm_gets_of_a_recorded_step(verify, old, new, code):
    before = {"t/ios.trail.yaml": legacy(1).replace("step: Pay", old)}
    after = {"t/trail.yaml": unified(ios=1).replace("step: Pay", new)}
    assert verify(before, after) == (0, f"warning {code} t/ios.trail.yaml")


def test_a_value_is_not_found_inside_another_word(verify):
    new = unified(ios=1).replace("Pay", "Leave") + "# Repayment\n"
    found = verify({"t/ios.trail.yaml": legacy(1)}, {"t/trail.yaml": new})
    assert found == (0, "warning reworded t/ios.trail.yaml")


UNUSED = {
    "t/android.trail.yaml": legacy(
        1, "id: t, title: One, tags: [a, b], metadata: {o: ann}, future: x"
    ).replace("x: 1", "x: 1, reasoning: Why")
    + "  # flaky\n  - step: Leave\n    recordable: false\n"
    + "    recording: {tools: [{tap: {x: 77}}]}\n",
    "t/ios.trail.yaml": legacy(2, "id: t, title: Two, tags: [b, a], metadata: {o: bob}").replace(
        "Pay", "Pay now"
    )
    + "  - step: Leave\n",
}
USED = (
    unified(
        "id: t, title: One, tags: [a, b], metadata: {o: ann}", android="1, reasoning: Why", ios=2
    )
    + "  # flaky\n  - step: Leave\n"
)


def test_values_without_a_place_may_be_dropped(verify):
    assert verify(UNUSED, {"t/trail.yaml": USED}, "--drop-unused", "--strict") == (0,)


def test_a_note_may_give_way_to_an_upgraded_call_without_one(verify):
    def clip(text, tool, note=""):
        return text.replace("tapOnPoint: {x: 1, y: 0}", f"{tool}: {{text: a{note}}}")

    old = {
        "t/trail.yaml": clip(unified(ios=1), "mobile_setClipboard", ", reasoning: Why"),
        "t/ios.trail.yaml": clip(legacy(1), "setClipboard"),
    }
    new = {"t/trail.yaml": clip(unified(ios=1), "mobile_setClipboard")}
    assert verify(old, new, "--drop-unused", "--strict") == (0,)


@pytest.mark.parametrize(
    ("kept", "left", "code"),
    [
        ("# flaky", "", "comment-lost"),
        ("id: t, ", "", "value-lost"),
        ("title: One", "title: Three", "value-lost"),
        ("[a, b]", "[a]", "value-lost"),
        ("{o: ann}", "{}", "value-lost"),
        (", reasoning: Why", "", "value-lost"),
        ("step: Pay", "step: Buy", "reworded"),
    ],
)
def test_what_had_a_place_may_not_be_dropped(verify, kept, left, code):
    new = {"t/trail.yaml": USED.replace(kept, left)}
    exit_code, *found = verify(UNUSED, new, "--drop-unused", "--strict")
    assert (exit_code, {each.split()[1] for each in found}) == (1, {code})


@pytest.mark.parametrize(
    ("old", "new", "is_lost"),
    [
        ("t/ios.trail.yaml:3-5", "t/trail.yaml", False),
        ("packs/a/pack.yaml", "trailmaps/a/trailmap.yaml", False),
        ("t/ios.trail.yaml", "u/trail.yaml", True),
    ],
)
def test_a_path_in_a_comment_may_follow_its_file(verify, old, new, is_lost):
    before = {"t/ios.trail.yaml": f"# See {old} first.\n" + legacy(1)}
    after = {"t/trail.yaml": f"# See {new} first.\n" + unified(ios=1)}
    lost = "warning comment-lost t/ios.trail.yaml"
    assert (lost in verify(before, after)) == is_lost


SPREAD = """\
config:
  devices:
    ios: IOS_HOST
trailhead:
  step: Start
  recording:
    ios:
      open:
        app: shop
trail:
  - step: Pay
    recording:
      ios:
        - wait: {}
        - tap:
            x: 1
            y: 2
  - step: Leave
"""
BLOCK = WAYPOINT + "  forbidden:\n    - a: one\n    - b: two\n"


@pytest.mark.parametrize(
    ("path", "text", "part"),
    [
        *(("t/trail.yaml", SPREAD, part) for part in ("y: 2", "app: shop", "Leave", "wait")),
        ("t/trail.yaml", SPREAD.replace("IOS_HOST", "{locale: fr}"), "fr"),
        ("a.waypoint.yaml", BLOCK, "two"),
        (
            "a.shortcut.yaml",
            EDGE + "ios:\n  - wait: {}\n  - tap:\n      x: 1\n      y: 2\n",
            "y: 2",
        ),
    ],
)
def test_a_finding_points_at_the_line_that_differs(tree, run, path, text, part):
    tree({f"old/{path}": text, f"new/{path}": text.replace(part, part + "0")})
    found = findings(run("verify", "new", "--against=old", "--format=json"), "verify-failed")
    line = text[: text.index(part)].count("\n") + 1
    assert {tuple(each["result"].values()) for each in found} == {(f"new/{path}", line)}


def test_each_change_in_a_long_run_is_told_once(tree, run):
    def steps(changed):
        texts = (f"Step {n}{' again' * (n in changed)}" for n in range(450) if -n not in changed)
        return "trail:\n" + "".join(f"  - step: {text}\n" for text in texts)

    changed = {5, 99, 100, -150, *range(200, 330), 449}
    tree({"old/trail.yaml": steps(()), "new/trail.yaml": steps(changed)})
    found = findings(run("verify", "new", "--against=old", "--format=json"), "verify-failed")
    assert sorted(each["line"] - 2 for each in found) == sorted(map(abs, changed))


def test_workers_give_the_same_report(tree, run, monkeypatch):
    old = {f"{n}/{path}": text for n in range(8) for path, text in BUNDLE.items()}
    root = tree(old | {"a.waypoint.yaml": FLAT_WAYPOINT})
    commit()
    run("convert")
    tree({"3/pay/trail.yaml": unified(android=1, ios=3), "a.waypoint.yaml": BLOCK})
    (root / "5/pay/trail.yaml").unlink()
    monkeypatch.setattr(compare, "_BATCH_SIZE", 1)
    started, start = [], workers._run_in_workers
    monkeypatch.setattr(workers, "_run_in_workers", lambda *a: started.append(a) or start(*a))
    alone, shared = (run("verify", "--against=HEAD", "--format=json", "-j", n) for n in (1, 2))
    assert (alone.stdout, len(started)) == (shared.stdout, 1)
    assert json.loads(alone.stdout)["summary"]["codes"] == {"test-vanished": 1, "verify-failed": 2}


def test_a_gained_step_does_not_hide_one_that_the_fallback_lost(tree, run):
    ios = "- trailhead: shop_signIn\n" + legacy(1)
    tree({"t/ios.trail.yaml": ios, "t/blaze.yaml": "- prompts: [{step: Pay}, {step: Sign}]\n"})
    findings = json.loads(run("convert", "--format", "json").stdout)["findings"]
    (message,) = (found["message"] for found in findings if found["code"] == "fallback-changed")
    assert "now also runs" in message and 'no longer runs the LLM on "Sign"' in message
