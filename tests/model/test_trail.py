"""One test, written in each format, reads as the same trail."""

import pytest

from migrate import Lineage, convert_texts
from migrate.model.reader import read_trail
from migrate.source import read_text
from migrate.upgrade.calls import find_call_lists

TEXTS = {
    "legacy": """\
- config: {skip: Flaky}
- trailhead:
    step: Start
    tools: [{launchApp: {appId: shop}}]
- prompts:
  - step: Go   back
    maxRetries: 2
    recording:
      tools: [{pressKey: {keyCode: BACK, reasoning: To leave}}]
  - verify: The list is shown
    recordable: false
""",
    "early": """\
config:
  devices: [ios]
  skip: {ios: Flaky}
trailhead:
  step: Start
  ios: [{launchApp: {appId: shop}}]
trail:
  - step: Go   back
    maxRetries: 2
    ios: [{pressKey: {keyCode: BACK, reasoning: To leave}}]
  - verify: The list is shown
    recordable: false
""",
    "unified": """\
config:
  skip: {ios: Flaky}
trailhead:
  step: Start
  recording:
    ios: {launchApp: {appId: shop}}
trail:
  - step: Go   back
    maxRetries: 2
    recording:
      ios: [{pressKey: {keyCode: BACK, reasoning: To leave}}]
  - verify: The list is shown
    recordable: false
""",
}


@pytest.mark.parametrize("format", TEXTS)
def test_a_device_sees_the_same_trail_in_each_format(format):
    trail = read_trail(read_text("trail.yaml", TEXTS[format]))
    lineage = Lineage()
    head, back, check = trail.steps

    assert trail.format == format
    assert trail.trailhead is head and trail.steps_after_trailhead == [back, check]
    assert lineage.resolve(trail.skip_reasons, "ios-ipad") == "Flaky"
    assert not lineage.resolve(trail.drivers, "ios-ipad")
    assert lineage.resolve(head.recordings, "ios-ipad").data == [{"launchApp": {"appId": "shop"}}]
    assert (back.kind, back.text, back.budget, back.recordable) == ("step", "Go back", "2", True)
    assert lineage.resolve(back.recordings, "ios-ipad").calls == [("pressKey", {"keyCode": "BACK"})]
    assert (check.kind, check.recordable, check.recordings) == ("verify", False, {})


def test_calls_are_found_among_malformed_steps():
    text = "trail:\n  - oops\n  - recording: {ios: [{a: {}}]}\n    web: [{b: {}}]\n"
    places = [calls.place for calls in find_call_lists(read_text("trail.yaml", text))]
    assert places == [("trail", 1, "recording", "ios"), ("trail", 1, "web")]


def test_an_item_of_an_early_device_list_that_is_no_name_is_not_dropped():
    files = {"a/trail.yaml": TEXTS["early"].replace("[ios]", "[ios, {android: DRIVER}]")}
    result = convert_texts(files)
    assert result.files == files
    assert [(found.code, found.line) for found in result.findings] == [("invalid-shape", 2)]
