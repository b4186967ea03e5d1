"""People migrate by hand, so any shape may meet the proof: it must answer, never raise."""

import json
import random

import pytest

from migrate.conversion import Options
from migrate.proof import judge
from migrate.schema import find_rejections
from migrate.source import read_text

TAP = {"tap": {"x": "1", "reasoning": "why"}}
LEGACY = [
    {"config": {"driver": "IOS_HOST", "skip": "Flaky", "memory": {"a": "b"}}},
    {"trailhead": {"step": "Go", "tools": [TAP]}},
    {"prompts": [{"step": "Pay", "recording": {"tools": [TAP]}, "postcondition": {"a": "b"}}]},
]
UNIFIED = {
    "config": {"devices": {"ios": "IOS_HOST"}, "skip": {"ios": "Flaky"}, "memory": {"a": "b"}},
    "trailhead": {"step": "Go", "recording": {"ios": TAP}},
    "trail": [{"step": "Pay", "maxRetries": "2", "recording": {"ios": [TAP]}}],
}
WAYPOINT = {"id": "a/b", "required": [TAP], "ios": {"required": [TAP], "route": "a"}}
EDGE = {"id": "a", "shortcut": {"to": "a/b"}, "tools": [TAP], "web": [TAP]}
ODD = (None, "", "text", [], ["text"], [[]], [{}], {}, {"a": None}, {"all": {"b": []}})
OPTIONS = Options(platforms=("ios",))


def warped(data, dice):
    if dice.random() < 0.07:
        return dice.choice(ODD)
    if isinstance(data, dict):
        return {key: warped(value, dice) for key, value in data.items() if dice.random() > 0.15}
    return [warped(item, dice) for item in data] if isinstance(data, list) else data


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("ios.trail.yaml", LEGACY, UNIFIED),
        ("trail.yaml", UNIFIED, UNIFIED),
        ("a.waypoint.yaml", WAYPOINT, WAYPOINT),
        ("a.shortcut.yaml", EDGE, EDGE),
    ],
)
def test_every_finding_points_into_a_file(name, before, after):
    dice = random.Random(1)
    for _ in range(300):
        texts = (json.dumps(warped(data, dice) or [], indent=0) for data in (before, after))
        old, new = (read_text(name, text) for text in texts)
        last = max(old.text.count("\n"), new.text.count("\n"))
        for found in (*judge([old], [new], OPTIONS).findings, *find_rejections(new)):
            assert 1 <= found.line <= last
