import json
import re
from textwrap import dedent

import pytest
import yaml
from splitting import run_split

from migrate.split import trail as split_module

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


def split(text, name="trail.yaml", beside=None, flags=()):
    files = {name: dedent(text), **(beside or {})}
    return run_split({f"t/{name}": text for name, text in files.items()}, *flags)


def written(result):
    assert result.exit_code == 0, result.findings
    return {path.removeprefix("t/"): text for path, text in result.writes.items()}


def test_each_declared_classifier_gets_a_file_with_its_own_comments():
    result = split(TRAIL)
    files = written(result)
    assert files["ios.trail.yaml"] == IOS
    assert (result.deletes, result.findings) == (("t/trail.yaml",), [])
    android, tablet = files["android.trail.yaml"], files["android-tablet.trail.yaml"]
    assert "tools: [] # paid already" in android
    assert "simulator" not in android
    assert "by card" not in android
    assert "skip" not in android
    assert "skip: No tablet layout" in tablet


def test_narrow_files_are_written_first_so_that_no_device_ever_runs_a_broad_one(tree, run):
    tree({"trail.yaml": recorded("ios", "ios-ipad")})
    patch = run("split", "--diff").stdout  # it has the files in the order of their writes
    assert re.findall(r"(?m)^\+\+\+ b/(.*)", patch) == ["ios-ipad.trail.yaml", "ios.trail.yaml"]


@pytest.mark.parametrize(
    "saved",
    [lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text, str.rstrip],
    ids=["crlf", "bom", "no-last-newline"],
)
def test_how_the_file_was_saved_changes_only_line_ends(saved):
    text = saved(TRAIL)
    expected = IOS.replace("\n", "\r\n") if "\r" in text else IOS
    result = run_split({"t/trail.yaml": text})
    assert written(result)["ios.trail.yaml"] == expected


@pytest.mark.parametrize(
    ("text", "flags", "stems"),
    [
        ("trail: [{step: Pay}]\n", [], ["blaze"]),
        ("config: {id: pay}\n", [], ["blaze"]),
        (recorded("all", "ios"), [], ["blaze", "ios"]),
        ("config: {skip: {ios: Not yet}}\ntrail: [{step: Pay}]\n", [], ["blaze", "ios"]),
        (recorded("kiosk-a"), [], ["kiosk-a"]),
        (recorded("android"), ["--parent", "fold=android"], ["android", "fold"]),
        (recorded("ipad"), [], ["blaze", "ios-ipad", "ipad"]),
        (recorded("ios-iphone"), ["--devices", "ios-ipad,web"], ["ios-ipad", "ios-iphone"]),
    ],
)
def test_every_device_that_ran_the_trail_finds_a_file(text, flags, stems):
    result = split(text, flags=flags)
    assert sorted(name.split(".")[0] for name in written(result)) == stems
    assert not result.findings


def test_a_sibling_that_is_left_without_a_file_is_reported():
    (found,) = split(recorded("ios-iphone")).findings
    assert found.code == "fallback-changed"
    assert found.message.startswith("ios-ipad ")


def test_a_named_trail_with_one_classifier_stays_in_place():
    result = split(recorded("ios"), "pay.trail.yaml")
    assert yaml.safe_load(written(result)["pay.trail.yaml"])[0] == {"config": {"platform": "ios"}}
    assert not result.deletes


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
    assert split(recorded(*classifiers), "ios.trail.yaml").codes == [("error", "ambiguous-name")]


@pytest.mark.parametrize("classifiers", [("../up",), ("a/b",), ("",), ("x" * 300,), ("ios", "IOS")])
def test_a_classifier_that_cannot_name_a_file_is_refused(classifiers):
    result = split(recorded(*classifiers))
    assert result.codes == [("error", "invalid-shape")]
    assert (result.findings[0].line, result.writes) == (3, {})


@pytest.mark.parametrize("leftover", ["ios.trail.yaml", "ios-ipad.trail.yaml"])
def test_a_file_that_hides_the_trail_is_neither_replaced_nor_hidden(leftover):
    result = split(recorded("ios-ipad"), beside={leftover: "- prompts: [{step: Newer}]\n"})
    assert result.codes == [("error", "shadowed-trail")]
    assert result.findings[0].path == f"t/{leftover}"


def test_a_blaze_file_that_comes_to_light_is_reported():
    result = split(recorded("ios"), beside={"blaze.yaml": "- prompts: [{step: Old}]\n"})
    assert result.codes == [("warning", "fallback-changed")]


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
    assert split(text).codes == [("error", "unsupported-key")]
    result = split(text, flags=["--accept", "unsupported-key"])
    assert result.codes == [("warning", "unsupported-key")]
    legacy = written(result)["ios.trail.yaml"]
    assert "newer" in legacy
    assert "newer" not in str(yaml.safe_load(legacy))


def test_what_a_legacy_file_would_obey_or_reject_becomes_a_comment():
    config = "config:\n  driver: IOS_AXE\n  owner: pay\n  metadata: {links: {wiki: x}}\n"
    result = split(recorded("ios", config=config))
    legacy = written(result)["ios.trail.yaml"]
    assert yaml.safe_load(legacy)[0]["config"] == {"owner": "pay", "platform": "ios"}
    assert result.codes == [("warning", "kept-as-comment")] * 2


def test_a_bare_comment_line_goes_with_its_paragraph():
    files = written(split("# [ios] one\n#\n# [ios] two\n\n" + recorded("android", "ios")))
    assert files["ios.trail.yaml"].startswith("# one\n#\n# two\n\n- config:")
    assert files["android.trail.yaml"].startswith("- config:")


def test_an_only_file_loses_its_own_label_and_keeps_a_narrower_one():
    files = written(split("# [android] one\n# [android-phone] two\n" + recorded("android")))
    assert files["android.trail.yaml"].startswith("# one\n# [android-phone] two\n- config:")


def test_a_comment_below_the_last_step_stands_apart_like_a_step():
    files = written(split("trail:\n  - step: Pay\n\n  # - step: Tip\n\nconfig: {id: pay}\n"))
    assert files["blaze.yaml"].endswith("    - step: Pay\n\n    # - step: Tip\n")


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
    assert run_split(files, "--exclude", "trail.yaml") == ({}, (), [], 0)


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
    assert split(text).codes == [("error", "invalid-shape")]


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
def test_a_damaged_result_is_never_written(monkeypatch, old, new):
    deliver = split_module.deliver_labelled_comments
    monkeypatch.setattr(
        split_module,
        "deliver_labelled_comments",
        lambda texts: {key: text.replace(old, new) for key, text in deliver(texts).items()},
    )
    result = split(TRAIL)
    assert set(result.codes) == {("error", "verify-failed")}
    assert not result.writes
    assert not result.deletes
