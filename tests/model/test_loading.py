"""The description of what loads, one kind of value at a time."""

import pytest

from migrate.conversion import Options
from migrate.schema import find_ignored_keys, find_rejections, find_unsupported
from migrate.schema.verdicts import MAX_CODE_POINTS
from migrate.source import read, read_text

TRAIL, PLACE, GO, HEAD = "trail.yaml", "a.waypoint.yaml", "a.shortcut.yaml", "a.trailhead.yaml"
STEP = "trail:\n  - step: Pay\n"
ENDS = "id: go\nshortcut: {from: a/b, to: a/c}\n"
BODY = "description: Go.\ntools: [a: {}]\n"
JULY, OCTOBER = "2026.07", "2026.10"


def config(line):
    return f"config:\n  {line}\n{STEP}"


def condition(text):
    return f"id: a/b\nios:\n  required:\n    - {text}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (TRAIL, "config: {id: a, future: 1}"),
        (TRAIL, STEP + "    recordable: False\n    recording: {ios: []}"),
        (TRAIL, STEP + "    maxRetries: '0x1F'\n    recording: {ios: [a: ]}"),
        (TRAIL, STEP + "    maxRetries: {{TRIES}}\n    recordable: '{{REPLAY}}'"),
        (TRAIL, "trailhead: {step: Go, recordable: false, recording: {web: {}}}\n" + STEP),
        (TRAIL, config("devices: {ios: {}, web: PLAYWRIGHT, android: , all: {locale: de}}")),
        (TRAIL, config("args: {a: string, b: {}, c: {required: false, default: []}}")),
        (TRAIL, config("metadata: {jira: [A-1, {team: web}]}")),
        (TRAIL, config("tags: {{TAGS}}")),
        (TRAIL, config("title: !!str Pay")),
        (TRAIL, STEP + "\t\n\t# indented by a tab\n"),
        (PLACE, condition("selector: {below: {androidView: {a: b}, index: 0}, web: }")),
        (GO, ENDS + BODY + "parameters: [{name: a, type: string, default: }]"),
        (GO, ENDS + "ios: []\nrecordable: false"),
        (HEAD, "id: go\ntrailhead: {}\nclass: shop.Go"),
        (HEAD, "id: go\ntrailhead: {dynamic: true}\n" + BODY),
    ],
)
def test_some_release_loads(name, text):
    document = read_text(name, text)
    assert find_rejections(document) + find_unsupported(document, Options()) == []


@pytest.mark.parametrize(
    ("name", "text", "line", "said"),
    [
        (TRAIL, "- prompts: []", 1, "must be a mapping"),
        (TRAIL, STEP + "trial: []", 3, "Did you mean `trail`?"),
        (TRAIL, "config: {}\ntrail: []", 2, "no list of steps"),
        (TRAIL, "config: {}\ntrailhead: {step: Go}", 1, "no list of steps"),
        (TRAIL, "config:\n" + STEP, 1, "`config` is empty"),
        (TRAIL, " trail: [{step: Pay}]", 1, "column 0"),
        (TRAIL, STEP + "    verify: Paid", 2, "exactly one"),
        (TRAIL, "trail:\n  - step:", 2, "`step` is empty"),
        (TRAIL, STEP + "    postcondition: {waypoint: a/b}", 3, "`assertWaypoint`"),
        (TRAIL, STEP + "    ios: [{a: {}}]", 3, "under `recording`"),
        (TRAIL, STEP + "    maxRetries: 2147483648", 3, "whole number"),
        (TRAIL, STEP + "    recordable: fAlse", 3, "`recordable: false`"),
        (TRAIL, STEP + "    recording: [{a: {}}]", 3, "keyed by classifier"),
        (TRAIL, STEP + "    recording:\n      ios: {a: {}}", 4, "a list of tool calls"),
        (TRAIL, STEP + "    recording:\n      ios: [inputText: hi]", 4, "`inputText: {text: hi}`"),
        (TRAIL, STEP + "    recordable: false\n    recording: {ios: [a: {}]}", 3, "beside a"),
        (TRAIL, "trailhead: {step: Go, verify: Go}\n" + STEP, 1, "takes no `verify`"),
        (TRAIL, "trailhead: {step: Go, recording: {ios: [a: {}]}}\n" + STEP, 1, "one tool call"),
        (TRAIL, "trailhead: {step: Go, recording: {ios: {a: , b: }}}\n" + STEP, 1, "one tool call"),
        (TRAIL, config("devices: [ios]"), 2, "keyed by classifier"),
        (TRAIL, config("devices: {ios: {driver: [a]}}"), 2, "`driver` must be text"),
        (TRAIL, config("skip: Flaky"), 2, "keyed by classifier"),
        (TRAIL, config("skip: {ios: }"), 2, "`ios` is empty"),
        (TRAIL, config("tags: smoke"), 2, "`tags: [smoke]`"),
        (TRAIL, config("metadata: {a: [b, null]}"), 2, "holds an empty value"),
        (TRAIL, config("args: {e-mail: string}"), 2, "no name for an argument"),
        (TRAIL, config("args: {a: number}"), 2, "one of string"),
        (TRAIL, config("args: {a: {required: true, default: b}}"), 2, "is not required"),
        (TRAIL, config("args: {a: {required: false}}"), 2, "needs a `default`"),
        (PLACE, "id: a/b\ndescription:", 2, "is empty"),
        (PLACE, "id: a/b\nios:", 2, "read as a classifier"),
        (PLACE, "id: a/b\nios: {example: {source: a}}", 2, "no `file`"),
        (PLACE, condition("minCount: 0"), 4, "1 or more"),
        (PLACE, condition("minCount: '{{N}}'"), 4, "1 or more"),
        (PLACE, condition("selector: {above: {iosAxe: {enabled: yes}}}"), 4, "true or false"),
        (PLACE, condition("selector: {containsDescendants: {index: 1}}"), 4, "a list"),
        (GO, "id: go\nshortcut: {from: home, to: a/b}\n" + BODY, 2, "a waypoint's id"),
        (GO, ENDS + BODY + "trailhead: {to: a/b}", 5, "not both"),
        (GO, ENDS + BODY + "class: shop.Go", 5, "not both"),
        (GO, ENDS + BODY + "parameters: [{name: a, type: b}, {name: a, type: b}]", 5, "Two"),
        (GO, ENDS + "description: Go.", 3, "without a body"),
        (HEAD, "id: go\ntrailhead: {}\n" + BODY, 2, "either `to` or"),
        (HEAD, "id: go\ntrailhead: {to: a/b, dynamic: true}\nios: []", 2, "either `to` or"),
    ],
)
def test_no_release_loads(name, text, line, said):
    (found,) = find_rejections(read_text(name, text))
    assert (found.code, found.line) == ("invalid-shape", line)
    assert said in found.message


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        (TRAIL, "\ufeff" + STEP, 1),
        (TRAIL, STEP.replace(" Pay", "\tPay"), 2),
        (TRAIL, STEP.replace("Pay", "!!str Pay"), 2),
        (GO, ENDS + "ios:\n  - a: {b: !!str 1}", 4),
    ],
)
def test_yaml_that_the_loader_refuses(name, text, line):
    (found,) = find_rejections(read(name, text.encode()))
    assert (found.code, found.line) == ("invalid-yaml", line)


def test_the_limit_counts_code_points_as_they_are_saved():
    text = STEP + "#" + "\u00e9" * (MAX_CODE_POINTS - len(STEP) - 2) + "\n"
    assert find_rejections(read_text(TRAIL, text)) == []
    (found,) = find_rejections(read_text(TRAIL, text.replace("\n", "\r\n")))
    assert found.code == "too-large"


@pytest.mark.parametrize(
    ("name", "text", "verdicts"),
    [
        (TRAIL, config("devices: {ios: {driver: IOS_HOST}}"), {JULY: "error"}),
        (TRAIL, config("devices: {ios: }"), {JULY: "error"}),
        (TRAIL, config("metadata: {a: [b]}"), {JULY: "error"}),
        (TRAIL, config("locale: de"), {OCTOBER: "error"}),
        (TRAIL, STEP + "    recording: {all: []}", {JULY: "error"}),
        (PLACE, "id: a/b\nall: {}", {JULY: "error"}),
        (GO, ENDS + BODY, {OCTOBER: "error"}),
        (GO, ENDS + "tools: []", dict.fromkeys((None, JULY, OCTOBER), "error")),
        (GO, ENDS + "ios: []\nweb: []", {JULY: "error", OCTOBER: "error"}),
        (GO, ENDS + "class: shop.Go", {OCTOBER: "warning"}),
        (HEAD, "id: go\ntrailhead: {to: a/b}\n" + BODY, {OCTOBER: "error"}),
        (HEAD, "id: go\ntrailhead: {}", {JULY: "error"}),
        (HEAD, "id: go\ntrailhead: {toByPlatform: {ios: a/b}}", {JULY: "error"}),
    ],
)
@pytest.mark.parametrize("target", [None, JULY, OCTOBER])
def test_what_differs_by_release(name, text, verdicts, target):
    found = find_unsupported(read_text(name, text), Options(target=target, keyed_bodies=False))
    expected = [("will-not-run", verdicts[target])] if target in verdicts else []
    assert [(each.code, each.severity) for each in found] == expected


def test_keyed_bodies_that_were_asked_for_are_only_a_warning():
    (found,) = find_unsupported(
        read_text(GO, ENDS + "ios: []"), Options(target=JULY, keyed_bodies=True)
    )
    assert found.severity == "warning"


@pytest.mark.parametrize(
    ("name", "text", "target", "said"),
    [
        (TRAIL, config("driver: IOS_HOST"), None, "under `devices`"),
        (TRAIL, config("titel: Pay"), None, "Did you mean `title`?"),
        (TRAIL, config("labels: [a]"), JULY, "2026.07 ignores"),
        (TRAIL, STEP + "    recording:\n      ios:\n        - a:\n          b: c", None, "indent"),
        (PLACE, condition("selector: {web: {childOf: {}}}"), None, "Outdent"),
        (GO, ENDS + BODY + "is_for_llm: false", None, "`surface_to_llm`"),
    ],
)
def test_an_ignored_key_comes_with_advice(name, text, target, said):
    (found,) = find_ignored_keys(read_text(name, text), Options(target=target))
    assert (found.code, found.severity) == ("ignored-key", "warning")
    assert said in found.message
