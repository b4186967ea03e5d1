import pytest

from migrate.model.loading import rejections
from migrate.source import read_text

STEP = "trail:\n  - step: Pay\n"


@pytest.mark.parametrize(
    "text",
    [
        "config: {id: a, future: 1}",
        STEP + "    recordable: false\n    recording: {ios: []}",
        "trailhead: {step: Go, recordable: false, recording: {ios: {a: {}}, web: {}}}\n" + STEP,
        "config: {devices: {ios: {}, web: PLAYWRIGHT}, skip: {ios: }}\n" + STEP,
    ],
)
def test_trailblaze_loads(text):
    assert rejections(read_text("trail.yaml", text)) == []


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("- prompts: []", 1, "not a mapping"),
        (STEP + "steps: []", 3, "root key `steps`"),
        ("config: {}\ntrail: []", 2, "no list of steps"),
        ("config: {}\ntrailhead: {step: Go}", 1, "no list of steps"),
        (" trail: [{step: Pay}]", 1, "column 0"),
        (STEP + "    verify: Paid", 2, "exactly one"),
        ("trail:\n  - step:", 2, "no text"),
        (STEP + "    postcondition: {waypoint: a/b}", 3, "no key `postcondition`"),
        (STEP + "    ios: [{a: {}}]", 3, "under `recording`"),
        (STEP + "    recording: [{a: {}}]", 3, "not keyed"),
        (STEP + "    recording:\n      ios: {a: {}}", 4, "not a list of tool calls"),
        (STEP + "    recordable: false\n    recording: {ios: [{a: {}}]}", 3, "beside a recording"),
        ("trailhead: {verify: Go}\n" + STEP, 1, "takes no `verify`"),
        ("trailhead: {step: Go, recording: {ios: [{a: {}}]}}\n" + STEP, 1, "one tool call"),
        ("config:\n  devices: [ios]\n" + STEP, 2, "`devices` is not keyed"),
        ("config:\n  devices: {ios: }\n" + STEP, 2, "has no driver"),
        ("config:\n  skip: Flaky\n" + STEP, 2, "`skip` is not keyed"),
    ],
)
def test_trailblaze_rejects(text, line, said):
    (found,) = rejections(read_text("trail.yaml", text))
    assert (found.code, found.line) == ("invalid-shape", line)
    assert said in found.message
