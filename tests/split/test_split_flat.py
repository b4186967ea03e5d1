import pytest
import yaml

from migrate.conversion import Options
from migrate.split import keyed
from migrate.split.units import split_files

HEADER = "# Opens the menu.\nid: cafe_open\nshortcut: {from: cafe/home, to: cafe/menu}\n"
ANDROID = "android:\n  # the drawer\n  - swipe: {}\n"
IOS = "ios:   # the tab\n-   tapOn: {iosMaestro: {text: Menu}}\n"
TWO_BLOCKS = """\
id: cafe/menu
route: cafe://menu
ios:
  required:
    - selector: {iosAxe: {label: Menu}} # the title
  forbidden: [{selector: {iosAxe: {label: Close}}}]
ios-ipad:
  route: cafe://wide
  required: []
  forbidden: [{selector: {iosAxe: {label: Sidebar}}}]
  example: {file: menu.example.json}
"""


def split(name, text, *accept):
    conversions = split_files({name: text.encode()}, lambda path: Options(accept=frozenset(accept)))
    return conversions[0] if conversions else None


def codes(conversion):
    return [(found.severity, found.code) for found in conversion.findings]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_single_body_changes_only_its_key(newline):
    text = (HEADER + IOS).replace("\n", newline)
    conversion = split("x.shortcut.yaml", text)
    assert conversion.writes == {"x.shortcut.yaml": text.replace("ios: ", "tools: ")}
    assert not conversion.findings


def test_several_bodies_get_a_file_each_named_for_its_classifier():
    conversion = split(
        "s/x.web.shortcut.yaml", HEADER + "# [ios] new\nparameters: []\n" + ANDROID + IOS
    )
    assert conversion.writes == {
        "s/x.android.shortcut.yaml": HEADER
        + "parameters: []\n"
        + ANDROID.replace("android", "tools"),
        "s/x.ios.shortcut.yaml": HEADER + "# new\nparameters: []\n" + IOS.replace("ios:", "tools:"),
    }
    assert conversion.deletes == ("s/x.web.shortcut.yaml",)
    assert codes(conversion) == [("warning", "duplicate-id")]


def test_the_body_for_all_keeps_the_name():
    conversion = split("x.trailhead.yaml", "id: go\nall: []\n" + IOS)
    assert sorted(conversion.writes) == ["x.ios.trailhead.yaml", "x.trailhead.yaml"]
    assert not conversion.deletes


def test_a_body_that_was_copied_under_each_of_its_selectors_is_one_file_again():
    body = " [{tapOn: {iosAxe: {a: b}, androidMaestro: {a: b}}}]\n"
    conversion = split("x.shortcut.yaml", f"{HEADER}android:{body}ios:{body}")
    assert conversion.writes == {"x.shortcut.yaml": f"{HEADER}tools:{body}"}


def test_a_classifier_that_convert_would_not_find_again_is_reported():
    (found,) = split("x.shortcut.yaml", HEADER + IOS.replace("ios:", "ios-ipad:")).findings
    assert found.code == "fallback-changed"
    assert "x.ios-ipad.shortcut.yaml" in found.message


@pytest.mark.parametrize("line", ["recordable: false\n", "web: {recordable: false}\n"])
def test_an_edge_that_is_left_to_the_llm_takes_accept(line):
    text = HEADER + line + "ios: []\n"
    assert codes(split("x.shortcut.yaml", text)) == [("error", "unsupported-key")]
    accepted = split("x.shortcut.yaml", text, "unsupported-key")
    assert accepted.writes == {"x.shortcut.yaml": f"{HEADER}# {line}tools: []\n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.shortcut.yaml", HEADER + "tools: []\n"),
        ("x.shortcut.yaml", HEADER + "class: a.B\n" + IOS),
        ("x.waypoint.yaml", "id: a/b\nrequired: []\n"),
        ("x.waypoint.yaml", "id: a/b\n"),
    ],
)
def test_a_file_without_keyed_bodies_is_passed_over(name, text):
    assert split(name, text) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.shortcut.yaml", HEADER + "tools: []\n" + IOS),
        ("x.shortcut.yaml", HEADER + "../up: []\n" + IOS),
        ("x.waypoint.yaml", "id: a/b\nrequired: []\nios: {required: []}\n"),
        ("x.waypoint.yaml", "- id: a/b\n"),
    ],
)
def test_a_malformed_file_is_refused(name, text):
    assert codes(split(name, text)) == [("error", "invalid-shape")]


@pytest.mark.parametrize(
    ("block", "expected"),
    [
        (
            "ios:\n  required:\n  -   a: |\n        x\n\n  # none yet\n  forbidden: []\n# end\n",
            "required:\n-   a: |\n      x\n\n# none yet\nforbidden: []\n# end\n",
        ),
        ("ios: # why\n    required: [a]\n", "# why\nrequired: [a]\n"),
        ("ios: {required: [a], forbidden: [b]} # why\n", "required: [a]\nforbidden: [b]\n# why\n"),
        ("android:\n  required: [a]\nios:\n  required: [a]\n", "required: [a]\n"),
    ],
)
def test_a_block_moves_to_the_root(block, expected):
    conversion = split("x.waypoint.yaml", f"id: a/b\n{block}")
    assert conversion.writes == {"x.waypoint.yaml": f"id: a/b\n{expected}"}


def test_a_waypoint_whose_blocks_differ_is_refused_because_its_id_is_global():
    conversion = split("x.waypoint.yaml", TWO_BLOCKS)
    assert codes(conversion) == [("error", "duplicate-id")]
    assert "--accept duplicate-id" in conversion.findings[0].message


def test_once_that_is_accepted_each_file_resolves_field_by_field():
    writes = split("x.waypoint.yaml", TWO_BLOCKS, "duplicate-id").writes
    assert yaml.safe_load(writes["x.ios.waypoint.yaml"])["route"] == "cafe://menu"
    assert yaml.safe_load(writes["x.ios-ipad.waypoint.yaml"]) == {
        "id": "cafe/menu",
        "route": "cafe://wide",
        "required": [{"selector": {"iosAxe": {"label": "Menu"}}}],
        "forbidden": [{"selector": {"iosAxe": {"label": "Sidebar"}}}],
    }
    assert "# example: {file: menu.example.json}" in writes["x.ios-ipad.waypoint.yaml"]


@pytest.mark.parametrize(
    ("name", "text", "old", "new"),
    [
        ("x.shortcut.yaml", HEADER + ANDROID + IOS, "swipe", "scroll"),
        ("x.shortcut.yaml", HEADER + ANDROID + IOS, "# the drawer", ""),
        ("x.shortcut.yaml", HEADER + IOS, "tools:", "ios:"),
        ("x.waypoint.yaml", TWO_BLOCKS, "\nroute: cafe://wide", "\n# cafe://wide"),
        ("x.waypoint.yaml", TWO_BLOCKS, "forbidden", "# forbidden"),
    ],
)
def test_a_damaged_result_is_never_returned(monkeypatch, name, text, old, new):
    monkeypatch.setattr(
        keyed,
        "deliver_labelled_comments",
        lambda ts: {k: t.replace(old, new) for k, t in ts.items()},
    )
    assert set(codes(split(name, text, "duplicate-id"))) == {("error", "verify-failed")}


def test_a_body_with_an_empty_call_is_not_passed_over():
    assert split("x.shortcut.yaml", HEADER + "ios: [{}]\n") is not None
