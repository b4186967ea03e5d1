import json
from textwrap import dedent

import pytest
import yaml

from migrate.conversion import Options
from migrate.lineage import Lineage
from migrate.split import trail as split_module
from migrate.split.units import split_files

TRAIL = """\
# Pays for one coffee.
# [ios] Recorded on a simulator.

config:
  id: cafe/pay
  metadata:
    source: HANDWRITTEN
    sourceReason: The recorder misses the sheet # since May
  devices:
    android: {}
    # needs a Mac
    ios: {driver: IOS_HOST}
  skip:
    android-tablet: No tablet layout

trailhead:
  step: Start signed in
  recording:
    android: {}
    ios: # one call
      cafe_signIn: {}

trail:
  # [android, ios] The total varies.
  - step: Pay # [ios] by card
    maxRetries: 3
    recording:
      android: [] # paid already
      ios:
        # the green button
        - tapOnPoint: {x: 007, url: {{HOST}}/pay}

  - verify: |
      The receipt shows
    recordable: false
# The end.
"""
IOS = """\
# Pays for one coffee.
# Recorded on a simulator.

- config:
    id: cafe/pay
    source:
      type: HANDWRITTEN
      reason: The recorder misses the sheet # since May
    platform: ios
    # needs a Mac
    driver: IOS_HOST

- trailhead:
    step: Start signed in
    tools: # one call
      - cafe_signIn: {}

- prompts:
    # The total varies.
    - step: Pay # by card
      maxRetries: 3
      recording:
        tools:
          # the green button
          - tapOnPoint: {x: 007, url: {{HOST}}/pay}

    - verify: |
        The receipt shows
      recordable: false

# The end.
"""


def recorded(*classifiers, config=""):
    bodies = ", ".join(
        f"{json.dumps(key)}: [{{tap{at}: {{}}}}]" for at, key in enumerate(classifiers)
    )
    return f"{config}trail:\n  - step: Pay\n    recording: {{{bodies}}}\n"


def split(text, name="trail.yaml", beside=None, **options):
    files = {name: dedent(text), **(beside or {})}
    contents = {f"t/{name}": text.encode() for name, text in files.items()}
    (conversion,) = split_files(contents, lambda path: Options(**options))
    return conversion


def written(conversion):
    assert not conversion.refused, conversion.findings
    return {path.removeprefix("t/"): text for path, text in conversion.writes.items()}


def codes(conversion):
    return [(found.severity, found.code) for found in conversion.findings]


def test_each_declared_classifier_gets_a_file_with_its_own_comments():
    conversion = split(TRAIL)
    files = written(conversion)
    assert files["ios.trail.yaml"] == IOS
    assert (conversion.deletes, conversion.findings) == (("t/trail.yaml",), ())
    android, tablet = files["android.trail.yaml"], files["android-tablet.trail.yaml"]
    assert "tools: [] # paid already" in android
    assert "simulator" not in android
    assert "by card" not in android
    assert "skip" not in android
    assert "skip: No tablet layout" in tablet


def test_narrow_files_are_written_first_so_that_no_device_ever_runs_a_broad_one():
    assert list(written(split(recorded("ios", "ios-ipad")))) == [
        "ios-ipad.trail.yaml",
        "ios.trail.yaml",
    ]


@pytest.mark.parametrize(
    "saved",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.rstrip],
    ids=["crlf", "bom", "no-last-newline"],
)
def test_how_the_file_was_saved_changes_only_line_ends(saved):
    text = saved(TRAIL)
    expected = IOS.replace("\n", "\r\n") if "\r" in text else IOS
    (conversion,) = split_files({"t/trail.yaml": text.encode()}, lambda path: Options())
    assert written(conversion)["ios.trail.yaml"] == expected


@pytest.mark.parametrize(
    ("text", "options", "stems"),
    [
        ("trail: [{step: Pay}]\n", {}, ["blaze"]),
        ("config: {id: pay}\n", {}, ["blaze"]),
        (recorded("all", "ios"), {}, ["blaze", "ios"]),
        ("config: {skip: {ios: Not yet}}\ntrail: [{step: Pay}]\n", {}, ["blaze", "ios"]),
        (recorded("kiosk-a"), {}, ["kiosk-a"]),
        (recorded("android"), {"lineage": Lineage({"fold": "android"})}, ["android", "fold"]),
        (recorded("ipad"), {}, ["blaze", "ios-ipad", "ipad"]),
        (recorded("ios-iphone"), {"devices": ("ios-ipad", "web")}, ["ios-ipad", "ios-iphone"]),
    ],
)
def test_every_device_that_ran_the_trail_finds_a_file(text, options, stems):
    conversion = split(text, **options)
    assert sorted(name.split(".")[0] for name in written(conversion)) == stems
    assert not conversion.findings


def test_a_sibling_that_is_left_without_a_file_is_reported():
    (found,) = split(recorded("ios-iphone")).findings
    assert found.code == "fallback-changed"
    assert found.message.startswith("ios-ipad ")


def test_a_named_trail_with_one_classifier_stays_in_place():
    conversion = split(recorded("ios"), "pay.trail.yaml")
    assert yaml.safe_load(written(conversion)["pay.trail.yaml"])[0] == {
        "config": {"platform": "ios"}
    }
    assert not conversion.deletes


def test_a_named_trail_with_several_classifiers_becomes_a_directory():
    files = written(split(recorded("android", "ios"), "pay.trail.yaml"))
    assert sorted(files) == ["pay/android.trail.yaml", "pay/ios.trail.yaml"]


@pytest.mark.parametrize("other", ["pay/trail.yaml", "pay/web.trail.yaml", "pay"])
def test_that_directory_must_not_be_another_test(tree, run, other):
    root = tree({"pay.trail.yaml": recorded("android", "ios"), other: "- prompts: [{step: Go}]\n"})
    result = run("split", "pay.trail.yaml")
    assert result.exit_code == 2
    assert "pay/" in result.stdout
    assert (root / "pay.trail.yaml").exists()
    assert not (root / "pay/ios.trail.yaml").exists()


@pytest.mark.parametrize("classifiers", [("android",), ("ios", "ios-ipad")])
def test_a_unified_file_named_for_a_device_must_hold_only_that_device(classifiers):
    assert codes(split(recorded(*classifiers), "ios.trail.yaml")) == [("error", "ambiguous-name")]


@pytest.mark.parametrize("classifiers", [("../up",), ("a/b",), ("",), ("x" * 300,), ("ios", "IOS")])
def test_a_classifier_that_cannot_name_a_file_is_refused(classifiers):
    conversion = split(recorded(*classifiers))
    assert codes(conversion) == [("error", "invalid-shape")]
    assert (conversion.findings[0].line, conversion.writes) == (3, {})


@pytest.mark.parametrize("leftover", ["ios.trail.yaml", "ios-ipad.trail.yaml"])
def test_a_file_that_hides_the_trail_is_neither_replaced_nor_hidden(leftover):
    conversion = split(recorded("ios-ipad"), beside={leftover: "- prompts: [{step: Newer}]\n"})
    assert codes(conversion) == [("error", "shadowed-trail")]
    assert conversion.findings[0].path == f"t/{leftover}"


def test_a_blaze_file_that_comes_to_light_is_reported():
    conversion = split(recorded("ios"), beside={"blaze.yaml": "- prompts: [{step: Old}]\n"})
    assert codes(conversion) == [("warning", "fallback-changed")]


@pytest.mark.parametrize(("name", "directory"), [("trail.yaml", "."), ("pay.trail.yaml", "pay")])
def test_an_interrupted_run_is_finished(tree, run, name, directory):
    root = tree({name: TRAIL, f"{directory}/ios.trail.yaml": IOS})
    assert run("split").exit_code == 0
    stems = sorted(path.name.split(".")[0] for path in root.rglob("*.yaml"))
    assert stems == ["android", "android-tablet", "ios"]


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ("{source: ''}", {"source": {}}),
        ("{source: LLM, team: pay}", {"metadata": {"team": "pay"}, "source": {"type": "LLM"}}),
        ("{source: our wiki}", {"metadata": {"source": "our wiki"}}),
    ],
)
def test_metadata_source_goes_back_to_source(metadata, expected):
    files = written(split(f"config: {{metadata: {metadata}}}\ntrail: [{{step: Pay}}]\n"))
    assert yaml.safe_load(files["blaze.yaml"])[0]["config"] == expected


@pytest.mark.parametrize(
    "text",
    [
        recorded("ios", config="config: {devices: {ios: {locale: newer}}}\n"),
        recorded("ios", config="config: {devices: {pair: {devices: {a: newer}}}}\n"),
        recorded("ios") + "    timeout: newer\n",
        recorded("ios") + "teardown: newer\n",
    ],
)
def test_a_newer_key_that_may_change_the_run_takes_accept(text):
    assert codes(split(text)) == [("error", "unsupported-key")]
    conversion = split(text, accept=frozenset({"unsupported-key"}))
    assert codes(conversion) == [("warning", "unsupported-key")]
    legacy = written(conversion)["ios.trail.yaml"]
    assert "newer" in legacy
    assert "newer" not in str(yaml.safe_load(legacy))


def test_what_a_legacy_file_would_obey_or_reject_becomes_a_comment():
    config = "config:\n  driver: IOS_AXE\n  owner: pay\n  metadata: {links: {wiki: x}}\n"
    conversion = split(recorded("ios", config=config))
    legacy = written(conversion)["ios.trail.yaml"]
    assert yaml.safe_load(legacy)[0]["config"] == {"owner": "pay", "platform": "ios"}
    assert codes(conversion) == [("warning", "kept-as-comment")] * 2


def test_a_bare_comment_line_goes_with_its_paragraph():
    files = written(split("# [ios] one\n#\n# [ios] two\n\n" + recorded("android", "ios")))
    assert files["ios.trail.yaml"].startswith("# one\n#\n# two\n\n- config:")
    assert files["android.trail.yaml"].startswith("- config:")


def test_brackets_that_are_the_authors_own_stay():
    text = """\
        trail:
          # [flaky] on Mondays
          - step: Pay
            recording:
              android:
                # [ios] has no such dialog
                - tap: {text: "# [ios] text"}
              ios: []
    """
    android = written(split(text))["android.trail.yaml"]
    assert all(kept in android for kept in ("[flaky] on", "[ios] has no", '"# [ios] text"'))


def test_legacy_files_settings_and_excluded_files_are_passed_over():
    files = {"ios.trail.yaml": IOS, "trailblaze.yaml": "llm: x\n", "trail.yaml": TRAIL}
    contents = {path: text.encode() for path, text in files.items()}
    assert split_files(contents, lambda path: Options(), ["trail.yaml"]) == []


@pytest.mark.parametrize(
    "text",
    [
        "trail: [{step: Pay, ios: []}]\n",
        "trail: [{recording: {}}]\n",
        "trailhead: {step: Go, recording: {ios: {a: {}, b: {}}}}\ntrail: [{step: Pay}]\n",
        "trail: [{step: Pay, recording: {ios: [tap]}}]\n",
    ],
)
def test_a_trail_that_does_not_load_is_refused(text):
    assert codes(split(text)) == [("error", "invalid-shape")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x: 007", "x: 7"),
        ("IOS_HOST", "IOS_AXE"),
        ("skip: No", "# skip: No"),
        ("# the green button", ""),
        ("id: cafe/pay", ""),
        ("tools: [] # paid", "tools: [{tap: {}}] # paid"),
        ("- verify", "- step"),
        ("- prompts:", "- prompts: ["),
    ],
)
def test_a_damaged_result_is_never_returned(monkeypatch, old, new):
    deliver = split_module.deliver_labelled_comments
    monkeypatch.setattr(
        split_module,
        "deliver_labelled_comments",
        lambda texts: {key: text.replace(old, new) for key, text in deliver(texts).items()},
    )
    conversion = split(TRAIL)
    assert set(codes(conversion)) == {("error", "verify-failed")}
    assert not conversion.writes
    assert not conversion.deletes
