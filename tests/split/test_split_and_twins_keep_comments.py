"""A comment at any place, in a file of any style, survives; the built-in proof judges the rest."""

import pytest
import yaml
from splitting import run_split

import migrate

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


def assert_kept(sources, findings, writes):
    """Each source has a directory of its number, in which a written file has the comment."""
    assert not [found for found in findings if found.severity == "error"]
    kept = {path.split("/")[0] for path, text in writes.items() if "remark" in text}
    for number, source in enumerate(sources):
        assert str(number) in kept, source


@pytest.mark.slow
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
    sources = list(commented(text, style))
    files = {f"{number}/{name}": source for number, source in enumerate(sources)}
    result = run_split(files, "--accept", "duplicate-id")
    assert_kept(sources, result.findings, result.writes)


@pytest.mark.slow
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
def test_twins(tree, name, style):
    texts = {"trailmap.yaml": TRAILMAP}
    for platform in ("ios", "web"):
        texts[f"{platform}.waypoint.yaml"] = WAYPOINT.replace("PLATFORM", platform)
        texts[f"{platform}.shortcut.yaml"] = EDGE.replace("PLATFORM", platform)
    sources = list(commented(texts[name], style))
    for number, source in enumerate(sources):
        for path, text in (texts | {name: source}).items():
            tree({f"{number}/{path}": text.replace("cafe", f"cafe{number}").encode()})
    plan = migrate.plan(merge_twins=True, target="2026.10", jobs=1)
    writes = {change.path: change.text for change in plan.changes if change.action != "delete"}
    # A generated script has its edge's comments too, which must not count.
    writes = {path: text for path, text in writes.items() if path.endswith(".yaml")}
    assert_kept(sources, plan.findings, writes)
