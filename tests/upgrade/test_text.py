"""An upgrade edits the text: comments, quoting and layout stay."""

import json
import random
import textwrap

import pytest
import yaml

from migrate import convert_texts
from migrate.conversion import Options
from migrate.source import read_text
from migrate.upgrade.document import upgrade_file

FIRST = {"index": "0"}
HEAD = "trail:\n- step: Go\n  recording:\n    {}:\n"


def trail(calls, device="android"):
    return HEAD.format(device) + textwrap.indent(textwrap.dedent(calls).lstrip("\n"), "    ")


def converted(text, **options):
    done = convert_texts({"t/trail.yaml": text}, **options)
    assert done.ok, done.findings
    return done.files["t/trail.yaml"]


EDITS = {
    "renamed in its quotes": (
        """- 'playwright_click' : {ref: e1}  # the cart\n- "maestro": {commands: [back]}\n""",
        """- 'web_click' : {ref: e1}  # the cart\n- "mobile_maestro": {commands: [back]}\n""",
    ),
    "a renamed argument": (
        "- clearAppData:\n      # ours\n      packageName: {{APP}} # from CI\n",
        "- mobile_clearAppData:\n      # ours\n      appId: {{APP}} # from CI\n",
    ),
    "a list of one": (
        """
        - android_grantPermission:
            appId: a
            permission: android.permission.CAMERA # to scan
        - android_grantPermission:
            permission: {{WHAT}} # to scan
            appId: a
        """,
        """
        - android_grantPermissions:
            appId: a
            permissions: [android.permission.CAMERA] # to scan
        - android_grantPermissions:
            permissions:
              - {{WHAT}} # to scan
            appId: a
        """,
    ),
    "fields move into the block with their comments": (
        """
        - tapOnElementBySelector: # slow
            selector: # by hand
                # the label
                textRegex: '7:30' # exact
                index: "1.0" # the second
                below:
                    idRegex: |-
                      a
                       b

                # and the id
                idRegex: {{ID}}
            longPress: true
        """,
        """
        - tapOnElementBySelector: # slow
            nodeSelector: # by hand
                androidAccessibility:
                    # the label
                    textRegex: '7:30' # exact

                    # and the id
                    resourceIdRegex: {{ID}}
                index: 1 # the second
                below:
                    androidAccessibility:
                        resourceIdRegex: |-
                          a
                           b
            longPress: true
        """,
    ),
    "items of a list": (
        """
        - assertVisibleBySelector:
            selector:
              containsDescendants:
              - textRegex: A
                idRegex: a
              - {textRegex: B}
        """,
        """
        - assertVisibleBySelector:
            nodeSelector:
              containsDescendants:
              - androidAccessibility:
                  textRegex: A
                  resourceIdRegex: a
              - {androidAccessibility: {textRegex: B}}
        """,
    ),
    "flow style": (
        "- tapOnElementBySelector: {selector: {textRegex: A, index: '{{N}}', idRegex: a}}\n",
        "- tapOnElementBySelector: {nodeSelector: "
        "{androidAccessibility: {textRegex: A, resourceIdRegex: a}, index: '{{N}}'}}\n",
    ),
    "what no driver used is a comment": (
        """
        - tapOnElementBySelector:
            selector:
              traits: TEXT # why not
              optional: false
              textRegex: A
        - tapOnElementBySelector: {selector: {traits: SQUARE, textRegex: B, idRegex: null}}
        """,
        """
        - tapOnElementBySelector:
            nodeSelector:
              # why not
              # Before the upgrade: traits: TEXT
              androidAccessibility:
                textRegex: A
        # Before the upgrade: traits: SQUARE
        - tapOnElementBySelector: {nodeSelector: {androidAccessibility: {textRegex: B}}}
        """,
    ),
    "a selector beside a node selector": (
        """
        - tapOnElementBySelector:
            selector:
              textRegex: A # as recorded
            nodeSelector: {androidAccessibility: {textRegex: A}}
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: B}}
            selector:
              below:
                idRegex: "b"
        """,
        """
        - tapOnElementBySelector:
            # as recorded
            nodeSelector: {androidAccessibility: {textRegex: A}}
        - tapOnElementBySelector:
            nodeSelector: {androidAccessibility: {textRegex: B}}
            # Before the upgrade: selector: {below: {idRegex: "b"}}
        """,
    ),
    "extras": (
        """
        - android_sendBroadcast:
            action: a
            extras:
              # who
              user: "ann" # a test account
              count:
                  value: 3
                  type: int
              on: {value: true, type: boolean}
        - android_sendBroadcast: {action: a, extras: {k: v, n: {value: 1}}}
        """,
        """
        - android_sendBroadcast:
            action: a
            extras:
              # who
              - key: user
                value: "ann" # a test account
              - key: count
                value: 3
                type: int
              - {key: on, value: true, type: boolean}
        - android_sendBroadcast: {action: a, extras: [{key: k, value: v}, {key: n, value: 1}]}
        """,
    ),
}


@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_only_what_changed_is_edited(old, new):
    assert converted(trail(old)) == trail(new)
    assert converted(trail(new)) == trail(new)


@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_a_file_saved_on_windows_keeps_its_line_ends(old, new):
    saved = "\ufeff" + trail(old).replace("\n", "\r\n").rstrip()
    assert converted(saved) == trail(new).replace("\n", "\r\n")


def test_drop_unused_leaves_no_comment_of_ours():
    old = "- tapOnElementBySelector:\n    selector: {textRegex: A, traits: TEXT}\n"
    assert "#" not in converted(trail(old), drop_unused=True)


@pytest.mark.parametrize(
    ("device", "old", "new"),
    [
        (
            "android",
            "- networkConnection:\n    connected: False # offline\n",
            "- networkConnection:\n    wifi: False # offline\n"
            "    cellular: False\n    bluetooth: False\n",
        ),
        (
            "ios",
            "- networkConnection: {connected: 'true'}\n",
            "- networkConnection: {airplaneMode: 'false'}\n",
        ),
    ],
)
def test_radios_are_spelled_out_only_for_the_release_that_needs_them(device, old, new):
    assert converted(trail(old, device), target="2026.10") == trail(new, device)
    assert converted(trail(old, device), target="2026.07") == trail(old, device)
    assert converted(trail(old, device)) == trail(old, device)


@pytest.mark.parametrize(
    "calls",
    [
        "- tapOnElementBySelector:\n    selector:\n      ? textRegex\n      : Pay\n",
        "- tapOnElementBySelector: {selector: {index: '2', ? idRegex : pay}}\n",
        "- ? networkConnection\n  : connected: true\n",
    ],
)
def test_a_call_with_an_explicit_key_stays_and_is_reported(calls):
    files = {"t/trail.yaml": trail(calls)}
    done = convert_texts(files, target="2026.10")
    assert done.ok and done.files == files
    [found] = done.findings
    assert found.code == "will-not-run" and "without `?`" in found.message


def test_a_question_in_a_value_is_no_explicit_key():
    calls = "- playwright_click:\n    reasoning: Is it there ?\n    ref: e1\n"
    assert converted(trail(calls)) == trail(calls.replace("playwright_", "web_"))


def test_each_line_is_traced_to_the_users_file():
    old = trail(EDITS["a selector beside a node selector"][0]) + textwrap.indent(
        textwrap.dedent(EDITS["items of a list"][0] + "- hideKeyboard: {}\n"), "    "
    )
    file = upgrade_file(read_text("t/trail.yaml", old), Options())
    for number, line in enumerate(file.document.text.split("\n"), 1):
        if line.lstrip().startswith(("- tap", "- assert", "- hide", "- step")):
            assert old.split("\n")[file.original_line(number) - 1] == line


def selector(chance, depth=0):
    texts = ["A", "7:30", "a, b", "#1", "two\nlines", " it's ", "é" * 30 + " word" * 20]
    found = {chance.choice(["textRegex", "idRegex"]): chance.choice(texts)}
    extra = {"idRegex": "i", "index": "2", "traits": "TEXT", "optional": False, "css": None}
    found |= chance.sample(sorted(extra.items()), chance.randrange(4))
    if depth < 2 and chance.random() < 0.5:
        found["below"] = selector(chance, depth + 1)
    if depth < 2 and chance.random() < 0.3:
        found["containsDescendants"] = [selector(chance, depth + 1) for _ in range(2)]
    return dict(chance.sample(list(found.items()), len(found)))


def call(chance):
    word = chance.choice(["P", "a, b", "x: y", "two\nlines", "long " * 30])
    tool, arguments = chance.choice(
        [
            ("tapOnElementBySelector", {"selector": selector(chance), "reason": word}),
            ("assertVisibleBySelector", {"selector": selector(chance)}),
            ("tapOnElementBySelector", {"selector": selector(chance), "nodeSelector": {**FIRST}}),
            ("android_grantPermission", {"appId": "a", "permission": word}),
            ("networkConnection", {"connected": True}),
            (
                "android_sendBroadcast",
                {
                    **dict.fromkeys(["action", "componentPackage", "componentClass"], "a"),
                    "extras": {word[:3]: word, "n, m": {"value": word, "type": "string"}},
                },
            ),
        ]
    )
    return {tool: dict(chance.sample(list(arguments.items()), len(arguments)))}


def commented(text, chance):
    """With a comment at each of some line ends where it changes no value."""
    lines, data = text.split("\n"), yaml.load(text, yaml.CSafeLoader)
    for number in chance.sample(range(len(lines) - 1), min(6, len(lines) - 1)):
        remark = chance.choice([" ", "\n", "\n" + " " * 9, "\n\n" + " " * 30]) + f"# note {number}"
        trial = [*lines[:number], lines[number] + remark, *lines[number + 1 :]]
        try:
            lines = trial if yaml.load("\n".join(trial), yaml.CSafeLoader) == data else lines
        except yaml.YAMLError:
            continue
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(120))
def test_any_layout_is_upgraded_and_proved(seed):
    chance = random.Random(seed)
    bodies = {"all": [call(chance), call(chance)]}
    steps = [{"step": "Go", "recording": bodies}]
    if chance.random() < 0.2:
        body = json.dumps(steps, indent=chance.choice([None, 2]), ensure_ascii=False) + "\n"
    else:
        body = yaml.safe_dump(
            steps,
            default_flow_style=chance.choice([False, False, None, True]),
            default_style=chance.choice([None, None, "'"]),
            indent=chance.choice([2, 4]),
            width=chance.choice([40, 500]),
            sort_keys=False,
            allow_unicode=True,
        ).replace("!!bool ", "").replace("!!int ", "").replace("!!null 'null'", "null")  # fmt: skip
    head = "config:\n  devices: {android: {}, ios: {driver: IOS_AXE}}\ntrail:\n"
    text = commented(head + textwrap.indent(body, "  "), chance)
    done = convert_texts({"t/trail.yaml": text}, target="2026.10")
    assert [f for f in done.findings if f.code != "retired-tool"] == [], text
    assert convert_texts(done.files, target="2026.10").findings == ()
