"""What Trailblaze no longer reads in a workspace is an error in `check`, a warning in `convert`."""

import json

import pytest
from legacy_tree import files

CONFIG = "trails/config"
SETTINGS, SHOP = f"{CONFIG}/trailblaze.yaml", f"{CONFIG}/trailmaps/shop"
MANIFEST = f"{SHOP}/trailmap.yaml"
TOOL = "id: shop_reset\nclass: com.example.Reset\n"
TRAILHEAD = "id: shop_start\ntrailhead: {dynamic: true}\nclass: com.example.Start\n"
CURRENT = {
    SETTINGS: "targets: [shop]\n",
    MANIFEST: "id: shop\ntarget:\n  tools: [shop_seed]\nwaypoints: [./waypoints/a.waypoint.yaml]\n",
    f"{SHOP}/tools/shop_reset.tool.yaml": TOOL,
    f"{SHOP}/tools/seed.yaml": "name: shop_seed\nscript: ./seed.ts\n",
    f"{SHOP}/toolsets/basics.yaml": "id: basics\ntools: [shop_reset]\n",
    "tools/lint.yaml": "id: lint\ntools: [ruff]\n",
    "editor/save.tool.yaml": "shortcut: ctrl+s\n",
}


def old_layout(run, *arguments):
    findings = json.loads(run(*arguments, "--format", "json").stdout)["findings"]
    return [found for found in findings if found["code"] == "old-layout"]


def test_todays_layout_passes(tree, run):
    tree(CURRENT)
    assert old_layout(run, "check") == old_layout(run, "convert") == []


@pytest.mark.parametrize(
    ("path", "text", "line", "remedy"),
    [
        ("trailblaze.yaml", "targets: [shop]\n", 1, "Move them to trails/config/"),
        (f"{CONFIG}/packs/shop/a/b.trailhead.yaml", TRAILHEAD, 1, f"{SHOP}/a/b.trailhead.yaml"),
        (SETTINGS, "llm: {}\npacks: [trailmaps/shop/trailmap.yaml]\n", 2, "`targets: [shop]`"),
        (SETTINGS, "packs: [gone/pack.yaml]\n", 1, "`targets: [ID, ...]`"),
        (SETTINGS, "targets:\n  - shop\n  - id: till\n", 3, "Make this one a trailmap"),
        (SETTINGS, "targets:\n  - targets/till.yaml\n", 2, "Make this one a trailmap"),
        (MANIFEST, "target:\n  tools: [tools/seed.yaml]\n", 2, "Write `shop_seed`"),
        (MANIFEST, "target:\n  system_prompt: Be brief\n", 2, "`system_prompt_file`"),
        (MANIFEST, "target:\n  mcp_servers: [{script: a.ts}]\n", 2, "scripted tools"),
        (MANIFEST, "id: shop\ntools: [lib/a.tool.yaml]\n", 2, "delete the list"),
        (MANIFEST, "waypoints: [screens/a.waypoint.yaml]\n", 1, "only in waypoints/"),
        (MANIFEST, "extend: [base]\n", 1, "`dependencies`"),
        (MANIFEST, "routes: [a]\n", 1, "Delete it"),
        (f"{SHOP}/tools/clear.yaml", TOOL, 2, "Rename the file clear.tool.yaml"),
        (f"{CONFIG}/tools/clear.tool.yaml", TOOL, 1, "trailmaps/ID/tools/"),
        (f"{CONFIG}/toolsets/all.yaml", "id: all\n", 1, "trailmaps/ID/toolsets/"),
        (f"{SHOP}/tools/a/start.trailhead.yaml", TRAILHEAD, 1, "trailmap's trailheads/"),
        (f"{SHOP}/tools/start.tool.yaml", TRAILHEAD, 2, "trailheads/start.trailhead.yaml"),
        (f"{SHOP}/tools/a.tool.yaml", "is_for_llm: true\nsurface_to_llm: false\n", 1, "Delete it"),
        (f"{SHOP}/tools/a.tool.yaml", TOOL + "is_for_llm: false\n", 3, "class's annotation"),
        ("app/resources/trailblaze-config/targets/a.yaml", "id: a\n", 1, "to trails/config/"),
    ],
)
def test_each_old_form_has_its_remedy(tree, run, path, text, line, remedy):
    before = files(tree(CURRENT | {path: text}))
    for command, severity in (("check", "error"), ("convert", "warning")):
        (found,) = old_layout(run, command)
        assert (found["path"], found["line"], found["severity"]) == (path, line, severity)
        assert remedy in found["message"]
    assert files(".") == before
    assert old_layout(run, "check", "--exclude", f"/{path}") == []


def test_the_old_directory_of_the_settings_depends_on_the_target(tree, run):
    tree({path.replace(CONFIG, "trailblaze-config"): text for path, text in CURRENT.items()})
    assert len(old_layout(run, "check", "--target", "2026.07")) == 1
    assert old_layout(run, "check", "--target", "2026.10") == []


def test_a_tools_visibility_is_renamed_unless_upgrading_is_off(tree, run):
    path, text = f"{SHOP}/tools/a.tool.yaml", "# is_for_llm\n{id: a, 'is_for_llm': false}\n"
    root = tree(CURRENT | {path: text})
    assert len(old_layout(run, "check")) == len(old_layout(run, "convert", "--no-upgrade")) == 1
    assert (root / path).read_text() == text
    assert old_layout(run, "convert") == old_layout(run, "check") == []
    assert (root / path).read_text() == "# is_for_llm\n{id: a, 'surface_to_llm': false}\n"
