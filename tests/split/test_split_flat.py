import pytest
import yaml
from splitting import run_split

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


def split(name, text, accept=None):
    if accept:
        return run_split({name: text}, "--accept", accept)
    return run_split({name: text})


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_single_body_changes_only_its_key(newline):
    text = (HEADER + IOS).replace("\n", newline)
    result = split("x.shortcut.yaml", text)
    assert result.writes == {"x.shortcut.yaml": text.replace("ios: ", "tools: ")}
    assert not result.findings


def test_several_bodies_get_a_file_each_named_for_its_classifier():
    result = split(
        "s/x.web.shortcut.yaml", HEADER + "# [ios] new\nparameters: []\n" + ANDROID + IOS
    )
    assert result.writes == {
        "s/x.android.shortcut.yaml": HEADER
        + "parameters: []\n"
        + ANDROID.replace("android", "tools"),
        "s/x.ios.shortcut.yaml": HEADER + "# new\nparameters: []\n" + IOS.replace("ios:", "tools:"),
    }
    assert result.deletes == ("s/x.web.shortcut.yaml",)
    assert result.codes == [("warning", "duplicate-id")]


def test_the_body_for_all_keeps_the_name():
    result = split("x.trailhead.yaml", "id: go\nall: []\n" + IOS)
    assert sorted(result.writes) == ["x.ios.trailhead.yaml", "x.trailhead.yaml"]
    assert not result.deletes


def test_a_body_that_was_copied_under_each_of_its_selectors_is_one_file_again():
    body = " [{tapOn: {iosAxe: {a: b}, androidMaestro: {a: b}}}]\n"
    result = split("x.shortcut.yaml", f"{HEADER}android:{body}ios:{body}")
    assert result.writes == {"x.shortcut.yaml": f"{HEADER}tools:{body}"}


def test_one_file_for_several_classifiers_keeps_its_labels():
    blocks = "android:\n  required: [a]\nios:\n  required: [a]\n"
    result = split("x.waypoint.yaml", f"# [android] Slow\nid: a/b\n{blocks}")
    assert result.writes == {"x.waypoint.yaml": "# [android] Slow\nid: a/b\nrequired: [a]\n"}


def test_a_classifier_that_convert_would_not_find_again_is_reported():
    (found,) = split("x.shortcut.yaml", HEADER + IOS.replace("ios:", "ios-ipad:")).findings
    assert found.code == "fallback-changed"
    assert "x.ios-ipad.shortcut.yaml" in found.message


@pytest.mark.parametrize("line", ["recordable: false\n", "web: {recordable: false}\n"])
def test_an_edge_that_is_left_to_the_llm_takes_accept(line):
    text = HEADER + line + "ios: []\n"
    assert split("x.shortcut.yaml", text).codes == [("error", "unsupported-key")]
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
    assert split(name, text) == ({}, (), [], 0)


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
    assert split(name, text).codes == [("error", "invalid-shape")]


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
    result = split("x.waypoint.yaml", f"id: a/b\n{block}")
    assert result.writes == {"x.waypoint.yaml": f"id: a/b\n{expected}"}


def test_a_waypoint_whose_blocks_differ_is_refused_because_its_id_is_global():
    result = split("x.waypoint.yaml", TWO_BLOCKS)
    assert result.codes == [("error", "duplicate-id")]
    assert "--accept duplicate-id" in result.findings[0].message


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
def test_a_damaged_result_is_never_written(monkeypatch, name, text, old, new):
    monkeypatch.setattr(
        "migrate.split.keyed.deliver_labelled_comments",
        lambda ts: {k: t.replace(old, new) for k, t in ts.items()},
    )
    result = split(name, text, "duplicate-id")
    assert set(result.codes) == {("error", "verify-failed")}
    assert (result.writes, result.deletes) == ({}, ())


def test_a_body_with_an_empty_call_is_not_passed_over():
    result = split("x.shortcut.yaml", HEADER + "ios: [{}]\n")
    assert result.writes == {"x.shortcut.yaml": HEADER + "tools: [{}]\n"}
