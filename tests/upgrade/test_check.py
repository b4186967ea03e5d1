"""`check` knows each release's built-in tools and drivers."""

import pytest
from upgrade.samples import ACCESSIBILITY, INSTRUMENTATION, legacy, new_tap, shortcut, unified

CODES = ("will-not-run", "unknown-argument")
DEAD, MAYBE, IGNORED = "error will-not-run", "warning will-not-run", "warning unknown-argument"
VISIBLE = "assertVisibleBySelector: {nodeSelector: {index: 0}, %s}"
MAESTRO_TAP = new_tap("androidMaestro: {textRegex: A}")


@pytest.fixture
def verdicts(tree, findings):
    """With no target, for 2026.07 and for 2026.10."""

    def of(files):
        tree(files)
        targets = ((), ("--target", "2026.07"), ("--target", "2026.10"))
        reports = (findings("check", *flags, codes=CODES) for flags in targets)
        return [", ".join(f"{severity} {code}" for *_, severity, code in r) for r in reports]

    return of


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("setClipboard: {text: a}", [DEAD] * 3),
        ("setActiveToolSets: {}", [DEAD] * 3),
        ("androidworldbenchmarks_runAdbShell: {}", [MAYBE] * 3),
        ("stopApp: {appId: a}", [MAYBE] * 3),
        ("launchApp:", [DEAD] * 3),
        ("launchApp: {appId: [a]}", [DEAD] * 3),
        ("launchApp: {appId: a, launchMode: resume, reasoning: why}", [""] * 3),
        ("tapOnPoint: {x: '1', y: 2.5}", [DEAD] * 3),
        ("tapOnPoint: {x: {{X}}, y: '${y}', longPress: False}", [""] * 3),
        ("tapOnPoint: {x: 1, y: 2, longPress: yes}", [DEAD] * 3),
        ("web_requestDetails: {include: [bounds]}", [DEAD] * 3),
        ("android_adbShell: {command: ls}", [DEAD] * 3),
        ("web_click: {reasoning: why}", [DEAD] * 3),
        ("web_click: {ref: e1, element: Cart}", [IGNORED] * 3),
        (new_tap("below: {iosMaestro: {text: A}}"), [IGNORED] * 3),
        (new_tap("containsDescendants: [{index: first}]"), [DEAD] * 3),
        ("tapOnElementBySelector: {selector: {index: 0}, nodeSelector: {index: 0}}", [IGNORED] * 3),
        ("shop_anything: {launchApp: {}}", [""] * 3),
        ("sleep: {ms: 5}", ["", DEAD, ""]),
        ("inputTextRandom: {hex: true}", ["", f"{IGNORED}, {DEAD}", ""]),
        ("inputText: {text: a, clearFirst: true}", ["", IGNORED, ""]),
        ("networkConnection: {wifi: true}", ["", f"{IGNORED}, {DEAD}", ""]),
        ("networkConnection: {connected: true}", ["", "", DEAD]),
        ("script: {source: a}", ["", "", DEAD]),
        ("pressBack: {}", ["", "", MAYBE]),
        ("findMatches: {selector: {index: 0}}", [""] * 3),
        (VISIBLE % "expectedText: A", ["", "", DEAD]),
        (VISIBLE % "textMatchMode: EXACT", ["", "", IGNORED]),
        (MAESTRO_TAP, [MAYBE, MAYBE, DEAD]),
    ],
)  # fmt: skip
def test_a_call_is_judged_for_the_target(verdicts, call, expected):
    assert verdicts({"t/trail.yaml": unified("android", call)}) == expected


@pytest.mark.parametrize(
    ("driver", "call", "expected"),
    [
        (ACCESSIBILITY.lower(), "clearText: {}", [""] * 3),
        ("'{{DRIVER}}'", "clearText: {}", [""] * 3),
        ("ANDROID_HOST", "clearText: {}", [DEAD] * 3),
        ("ANDROID", "clearText: {}", [DEAD] * 3),
        ("ANDROID_TEST", "clearText: {}", ["", DEAD, ""]),
        (INSTRUMENTATION, MAESTRO_TAP, ["", "", DEAD]),
        (ACCESSIBILITY, MAESTRO_TAP, [DEAD] * 3),
        (
            INSTRUMENTATION,
            new_tap("androidAccessibility: {isChecked: true}"),
            [DEAD, DEAD, f"{DEAD}, {DEAD}"],
        ),
    ],
)
def test_a_driver_is_judged_for_the_target(verdicts, driver, call, expected):
    assert (
        verdicts({"t/trail.yaml": unified("android", call, devices=f"android: {driver}")})
        == expected
    )


def test_every_kind_of_file_is_checked_at_the_line_of_the_fault(tree, findings):
    set_up = "pair: {devices: {a: {classifier: ios, driver: IOS_HOTS}}}"
    tree({
        "t/ios.trail.yaml": legacy("swipe:\n          direction: SIDEWAYS", driver="IOS_HOTS"),
        "u/trail.yaml": unified("ios", "openUrl: {url: a}", devices=set_up),
        "s/go.ios.shortcut.yaml": shortcut("pressBack: {}", "openUrl: {url: a}"),
    })  # fmt: skip
    found = findings("check", codes=CODES)
    assert [place[:3] for place in found] == [
        ("s/go.ios.shortcut.yaml", 5, "error"),
        ("s/go.ios.shortcut.yaml", 6, "error"),
        ("t/ios.trail.yaml", 1, "error"),
        ("t/ios.trail.yaml", 7, "error"),
        ("u/trail.yaml", 1, "error"),
    ]
    assert "Pin one of IOS_HOST, IOS_AXE." in found.said and "UP, DOWN, LEFT, RIGHT" in found.said
