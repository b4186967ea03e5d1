"""What `convert` does with values that did not load, or would not load in the result."""

import json

import pytest

from migrate.schema.verdicts import MAX_CODE_POINTS
from migrate.source import read

STEP = "- prompts:\n    - step: Go\n"
GO = STEP + "      recording:\n        tools:\n          - shop_tap: {x: 1}\n"
BAD = [
    ("- config:\n    tags: smoke\n" + STEP, 2, "tags: smoke"),
    ("- config:\n    metadata:\n      a: b\n      jira: [A-1]\n" + STEP, 4, "jira: [A-1]"),
    ("- config:\n    args: {a: number}\n" + STEP, 2, "args: {a: number}"),
    (STEP + "      maxRetries: three\n", 3, "maxRetries: three"),
    (GO + "      recordable: no\n", 6, "recordable: no"),
    (GO.replace("{x: 1}", "hello"), 5, "- shop_tap: hello"),
    (GO.replace("- shop_tap", "# - shop_tap"), 4, "# - shop_tap"),
    (STEP + "      recording: {autoSatisfied: false}\n", 3, "autoSatisfied: false"),
    ("- tools:\n    # - shop_open: {}\n" + STEP, 1, "# - shop_open"),
    ("- trailhead:\n    step: Start\n    maxRetries: 1.5\n" + STEP, 3, "maxRetries: 1.5"),
]


@pytest.fixture
def convert(tree, run):
    def findings(files, *flags):
        tree({name: text.encode() for name, text in files.items()})
        return json.loads(run("convert", "--format=json", *flags).stdout)["findings"]

    return findings


def errors(findings):
    return [(f["code"], f["path"], f["line"]) for f in findings if f["severity"] == "error"]


def codes(findings):
    return [found["code"] for found in findings]


def data(root, name="trail.yaml"):
    return read(name, (root / name).read_bytes()).data


@pytest.mark.parametrize(("text", "line", "value"), BAD)
@pytest.mark.parametrize(
    ("name", "others"),
    [("ios.trail.yaml", {"web.trail.yaml": GO}), ("blaze.yaml", {}), ("pay.trail.yaml", {})],
)
def test_a_bad_value_is_refused_at_its_line(convert, tmp_path, name, others, text, line, value):
    assert errors(convert({name: text, **others})) == [("invalid-shape", name, line)]
    assert value in (tmp_path / name).read_text()


@pytest.mark.parametrize(("text", "line", "value"), BAD)
def test_a_bad_value_that_no_device_ran_stays_a_comment(convert, tmp_path, text, line, value):
    found = convert({"blaze.yaml": text, "web.trail.yaml": GO}, "--keep-legacy")
    assert "kept-as-comment" in codes(found)
    written = (tmp_path / "trail.yaml").read_text()
    assert any(value in each and each.lstrip().startswith("#") for each in written.splitlines())
    assert errors(convert({})) == []
    assert [file.read_text() for file in tmp_path.iterdir()] == [written]


def test_the_faults_of_every_file_are_told_at_once(convert):
    files = {"ios.trail.yaml": BAD[0][0], "web.trail.yaml": BAD[3][0]}
    assert [path for _, path, _ in errors(convert(files))] == list(files)


@pytest.mark.parametrize(
    ("text", "line"),
    [(GO + "      recordable: {{REPLAY}}\n", 6), ("- prompts:\n    # - step: Go\n", 1)],
)
def test_a_step_whose_fate_is_unknown_is_refused(convert, text, line):
    assert errors(convert({"ios.trail.yaml": text})) == [("invalid-shape", "ios.trail.yaml", line)]


@pytest.mark.parametrize(
    ("old", "new", "flags", "code"),
    [
        ("step: Go", "step: Go\n    maxRetries: many", [], "invalid-shape"),
        ("step: Go", "step: Go\n    future: 1", [], "invalid-shape"),
        ("step: Go", "step: Go\n    recording: {all: []}", ["--target=2026.07"], "will-not-run"),
    ],
)
def test_a_trail_yaml_that_would_not_load_takes_in_no_device(convert, old, new, flags, code):
    files = {"trail.yaml": "trail:\n  - step: Go\n".replace(old, new), "ios.trail.yaml": GO}
    assert errors(convert(files, *flags)) == [(code, "trail.yaml", 3)]


def test_a_tag_goes_unless_it_garbles_an_argument(convert, tmp_path):
    files = {
        "ios.trail.yaml": GO.replace("Go", "!!str Go"),
        "b/ios.trail.yaml": GO.replace("1", "!!str 1"),
    }
    assert errors(convert(files)) == [("invalid-yaml", "b/ios.trail.yaml", 5)]
    assert "- step: Go\n" in (tmp_path / "trail.yaml").read_text()


def test_only_the_texts_of_source_become_metadata(convert, tmp_path):
    source = "- config:\n    source:\n      type:\n      reason: # to do\n      bugs: [A-1]\n"
    assert codes(convert({"ios.trail.yaml": source + GO})) == ["kept-as-comment"]
    assert data(tmp_path)["config"] == {"metadata": {"source": ""}}
    assert "# to do" in (tmp_path / "trail.yaml").read_text()


def test_a_waypoint_loses_its_empty_keys(convert, tmp_path):
    text = "description:\nid: a/b\nroute: # none yet\nnote:\nrequired: []\n"
    assert errors(convert({"b.waypoint.yaml": text}, "--platform=ios")) == []
    assert data(tmp_path, "b.waypoint.yaml") == {"id": "a/b", "ios": {"required": []}}
    assert "# none yet" in (tmp_path / "b.waypoint.yaml").read_text()


def test_an_early_trailhead_keeps_its_call_and_not_its_flag(convert, tmp_path):
    head = "trailhead:\n  step: Start\n  recordable: false\n  ios: [shop_open: {}]\n"
    assert codes(convert({"trail.yaml": head + "trail:\n  - step: Go\n"})) == ["kept-as-comment"]
    assert data(tmp_path)["trailhead"] == {"step": "Start", "recording": {"ios": {"shop_open": {}}}}


def test_a_result_that_is_too_large_is_refused(convert):
    half = MAX_CODE_POINTS // 2
    files = {f"{d}.trail.yaml": GO.replace("1", d[0] * half) for d in ("ios", "web")}
    assert errors(convert(files)) == [("too-large", "ios.trail.yaml", 1)]


@pytest.mark.parametrize("spelling", ["{type: string}", "{}", "{type: string, required: true}"])
def test_spellings_of_an_argument_are_no_conflict(convert, spelling):
    spellings = {"ios": "string", "web": spelling}
    files = {
        f"{d}.trail.yaml": f"- config: {{args: {{a: {s}}}}}\n{GO}" for d, s in spellings.items()
    }
    assert convert(files) == []


@pytest.mark.parametrize(
    ("ios", "web", "config", "said"),
    [
        ("displayName: A", "", {"title": "A"}, []),
        ("displayName: A, title: ", "", {"title": "A"}, []),
        ("displayName: A, title: B", "", {"title": "B"}, ["kept-as-comment"]),
        ("displayName: A", "title: B", {"title": "B"}, ["kept-as-comment"]),
        ("displayName: [A]", "id: a", {"id": "a"}, ["kept-as-comment"]),
        ("app: shop", "target: shop", {"target": "shop"}, ["retired-tool"]),
    ],
)
def test_older_names_of_settings(convert, tmp_path, ios, web, config, said):
    files = {f"{d}.trail.yaml": f"- config: {{{c}}}\n{GO}" for d, c in (("ios", ios), ("web", web))}
    assert codes(convert(files)) == said
    assert data(tmp_path)["config"] == config


def test_accepting_electron_prints_the_block_for_the_trailmap(convert):
    text = "- config:\n    electron:\n      command: /bin/shop\n" + GO
    (found,) = convert({"web.trail.yaml": text}, "--accept=unsupported-key")
    assert found["message"].endswith(":\ntarget:\n  electron:\n    command: /bin/shop")


KIOSK = {
    "ios.trail.yaml": GO,
    "kiosk-a.trail.yaml": "- config: {driver: ANDROID_ONDEVICE_ACCESSIBILITY}\n" + GO,
}


@pytest.mark.parametrize("flag", ["--parent=kiosk-a=android", "--classifier=kiosk-a"])
def test_a_classifier_of_your_own_needs_its_platform_declared(convert, tmp_path, flag):
    (found,) = convert(KIOSK, flag)
    assert errors([found]) == [("device-undeclared", "kiosk-a.trail.yaml", 1)]
    assert "--target 2026.10" in found["message"]
    assert errors(convert({}, flag, "--target=2026.10")) == []
    assert data(tmp_path)["config"]["devices"]["android"] == {}


def test_renaming_the_file_to_its_platform_works_too(convert, run, tmp_path):
    parent = "--parent=kiosk-a=android"
    assert "Rename this file to android.trail.yaml" in convert(KIOSK, parent)[0]["message"]
    (tmp_path / "kiosk-a.trail.yaml").rename(tmp_path / "android.trail.yaml")
    assert convert({}, parent) == []
    assert "shop_tap" in run("show", ".", "--device=kiosk-a", parent).stdout


def test_a_classifier_of_unknown_platform_is_named(convert):
    (found,) = convert({"ios.trail.yaml": GO, "till.trail.yaml": GO}, "--classifier=till")
    assert (found["code"], found["severity"]) == ("device-undeclared", "warning")
