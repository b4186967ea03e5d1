"""Whatever shape a file has, the commands answer or name the file."""

import json
import random

import pytest
import yaml
from shop_files import EARLY, FIVE_STATES, SHOP, legacy

ODD = [None, "", "text", [], {}, ["a"], [[]], [None], [{}], {"a": None}, {"ios": {"a": []}}]
ENDS = "id: t\ntrailhead: {to: a/b, dynamic: false, variant: v, toByPlatform: {ios: a/c}}\n"
SAMPLES = [
    ("trail.yaml", FIVE_STATES),
    ("trail.yaml", EARLY),
    ("trail.yaml", SHOP["trails/buy/trail.yaml"]),
    ("blaze.yaml", legacy("Pay!", "Leave", config="id: a, platform: ios, memory: {a: b}")),
    ("a.waypoint.yaml", SHOP["shop/waypoints/home.waypoint.yaml"] + "route: /\ndescription: d\n"),
    ("a.waypoint.yaml", "id: a/b\nrequired: [{selector: {web: {}}}]\nplatforms: [web]\n"),
    ("a.shortcut.yaml", SHOP["shop/shortcuts/cart.shortcut.yaml"] + "recordable: true\n"),
    ("a.trailhead.yaml", ENDS + "parameters: []\nclass: ''\ntools: [{a: {}}]\n"),
]


def variants(data):
    """The data with each of its values in turn replaced by each odd one."""
    yield from ODD
    if isinstance(data, dict):
        yield from ({**data, key: odd} for key in data for odd in variants(data[key]))
    elif isinstance(data, list):
        for at, item in enumerate(data):
            yield from ([*data[:at], odd, *data[at + 1 :]] for odd in variants(item))


@pytest.mark.parametrize(("name", "text"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_no_shape_is_an_internal_failure(tree, run, name, text):
    odd = list(variants(yaml.load(text, yaml.BaseLoader)))
    files = {f"{number}/{name}": json.dumps(data) for number, data in enumerate(odd)}
    tree(files)
    commands = [["check", "-j1"], ["coverage", "-j1"], ["graph"], ["graph", "--device", "ios"]]
    commands += (
        ["show", path, "--device", "ios"] for path in random.Random(1).sample([*files], 40)
    )
    for command in commands:
        result = run(*command)
        assert result.exit_code in (0, 1), (command, result.stderr)
