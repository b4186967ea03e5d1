"""A comment at any place, in a file of any style, survives; the built-in proof judges the rest."""

import pytest
import yaml

from migrate.conversion import Options
from migrate.split.units import split_files
from migrate.twins.units import merge_twins

TRAIL = """
config:
  metadata: {source: '', sourceReason: "a\\nb\\n", team: pay}
  devices: {android: {}, ios: {driver: IOS_HOST}, web: PLAYWRIGHT}
  skip: {android: '', ios: "Not\\nyet\\n\\n"}
trailhead: {step: Start, recording: {android: {}, ios: {signIn: {as: "a\\nb"}}}}
trail:
  - {recording: {android: [], ios-ipad: [{type: {text: "a\\n\\n"}}], web: null}, step: "Pay\\nnow"}
  - {verify: Paid, recording: {}}
"""
WAYPOINT = """
id: cafe/PLATFORM/menu
route: PLATFORM
PLATFORM: {required: [{text: "a\\n\\n"}], forbidden: []}
description: "The\\nPLATFORM menu\\n"
PLATFORM-wide: {forbidden: [{text: b}], example: {file: x.json}}
"""
EDGE = """
id: cafe_PLATFORM_open
shortcut: {from: cafe/home, to: cafe/PLATFORM/menu}
PLATFORM: [{type: {text: "a\\n\\n"}}]
parameters: []
PLATFORM-wide: []
"""
TRAILMAP = (
    "waypoints: [ios.waypoint.yaml, web.waypoint.yaml]\ntools: [cafe_web_open, cafe_ios_open]"
)
STYLES = {
    "block": {"default_flow_style": False},
    "wide": {"default_flow_style": False, "indent": 5},
    "mixed": {"default_flow_style": None, "width": 20},
    "flow": {"default_flow_style": True, "width": 20},
}
OPTIONS = Options(accept=frozenset({"duplicate-id"}))


class Dumper(yaml.SafeDumper):
    def represent_str(self, text):
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


Dumper.add_representer(str, Dumper.represent_str)


def commented(text, style, platform="ios"):
    """The text in this style, with one comment at each place where YAML allows one."""
    data = yaml.safe_load(text.replace("PLATFORM", platform))
    lines = yaml.dump(data, Dumper=Dumper, sort_keys=False, **STYLES[style]).splitlines()
    for at, line in enumerate(lines):
        depth = len(line) - len(line.lstrip())
        variants = [[f"{line} # remark"], ["# remark", line]]
        variants += [[line, " " * (depth + more) + "# remark"] for more in (0, 2)]
        for variant in variants:
            result = "\n".join([*lines[:at], *variant, *lines[at + 1 :], ""])
            try:
                if yaml.load(result, yaml.CSafeLoader) == data:
                    yield result
            except yaml.YAMLError:
                continue


def assert_kept(conversions, source):
    assert not [found for c in conversions if c.refused for found in c.findings], source
    assert "remark" in "".join(text for c in conversions for text in c.writes.values()), source


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("trail.yaml", TRAIL),
        ("x.waypoint.yaml", WAYPOINT),
        ("x.shortcut.yaml", EDGE),
    ],
    ids=["trail", "waypoint", "edge"],
)
def test_split(name, text, style):
    for source in commented(text, style):
        assert_kept(split_files({name: source.encode()}, lambda path: OPTIONS), source)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    "name",
    [
        "ios.waypoint.yaml",
        "web.waypoint.yaml",
        "ios.shortcut.yaml",
        "web.shortcut.yaml",
        "trailmap.yaml",
    ],
)
def test_twins(name, style):
    texts = {"trailmap.yaml": TRAILMAP}
    for platform in ("ios", "web"):
        texts[f"{platform}.waypoint.yaml"] = WAYPOINT.replace("PLATFORM", platform)
        texts[f"{platform}.shortcut.yaml"] = EDGE.replace("PLATFORM", platform)
    for source in commented(texts[name], style):
        files = {path: text.encode() for path, text in {**texts, name: source}.items()}
        assert_kept(merge_twins(files, lambda path: OPTIONS).conversions, source)
