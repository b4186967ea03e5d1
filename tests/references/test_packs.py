"""References to a pack, whose directory and manifest get new names."""

import json
from pathlib import Path

import pytest
from legacy_tree import WAYPOINT, commit, trail

PACKS, TRAILMAPS = "trails/config/packs", "trails/config/trailmaps"
WORKSPACE = {
    f"{PACKS}/shop/pack.yaml": "id: shop\nwaypoints:\n  - waypoints/cart.waypoint.yaml\n",
    f"{PACKS}/shop/waypoints/cart.waypoint.yaml": WAYPOINT,
    f"{PACKS}/shop/waypoints/cart.webp": b"RIFF\0\xff",
    f"{PACKS}/shop/tools/login.ts": "export {}\n",
    "app/javascript/packs/main.js": "",
}


def convert(run, *flags):
    findings = json.loads(run("convert", *flags, "--format", "json").stdout)["findings"]
    return [found for found in findings if found["code"] == "stale-reference"]


def spelled(text):
    return tuple(text.replace("@", word) for word in ("pack", "trailmap"))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "cat trails/config/@s/shop/@.yaml"),
        ("a.sh", "cd trails/config/@s/shop && bun test\nls trails/config/@s/"),
        ("a.sh", 'bun "$ROOT/trails/config/@s/shop/tools/login.ts"'),
        ("a.sh", "cp trails/config/@s/shop/dist/out.js trails/config/@s/shop/tools/*.ts x"),
        ("a.sh", "ls trails/config/@s/*/@.yaml\nfind trails -name @.yaml"),
        ("a.sh", "for p in trails/config/@s/*/; do lint $p; done"),
        ("a.sh", "ls trails/config/@s/shop//"),
        ("ci/a.sh", 'C="$(dirname "$0")/../trails/config"\ncd "$C/@s/shop"'),
        ("ci/a.sh", 'C="$(cd "$(dirname "$0")/../trails/config" && pwd)"\ncd "$C/@s/shop"'),
        ("a.sh", 'CONFIG=trails/config\nls "$CONFIG/@s/$1" "$ANY/@s/shop"'),
        ("a.sh", 'for p in trails/config/@s/*; do cat "$p/@.yaml"; done'),
        ("a.py", 'CONFIG = ROOT / "trails" / "config"\nall = (CONFIG / "@s").glob("*/@.yaml")'),
        ("a.js", 'read(path.join(root, "@s", "shop", "@.yaml"))'),
        ("a.kts", 'file("trails/config").resolve("@s").resolve("shop")'),
        (".github/CODEOWNERS", "/trails/config/@s/shop/ ann"),
        ("a.bat", r"type trails\config\@s\shop\@.yaml"),
        ("a.py", 'open(ROOT / "trails" / "config" / "@s" / "shop" / "@.yaml")'),
        ("a.md", "![x](trails/config/@s/shop/waypoints/cart.webp) in **@s/shop**."),
        ("a.md", "[@.yaml](trails/config/@s/shop/@.yaml#L2)"),
        (".github/workflows/a.yml", "paths:\n  - trails/config/@s/shop/**"),
        (".github/workflows/a.yml", "paths:\n  - trails/config/@s/**"),
        (f"{PACKS}/shop/README.md", "[It](@.yaml) lists waypoints/cart.waypoint.yaml"),
        (f"{PACKS}/shop/tools/a.ts", 'read("../@.yaml")'),
        ("trails/pay/trail.yaml", "# See trails/config/@s/shop/@.yaml\ntrail:\n  - step: Go\n"),
    ],
)
def test_a_reference_follows_its_pack(tree, run, path, text):
    before, after = spelled(text)
    commit(tree({**WORKSPACE, path: before}))
    assert {found["path"] for found in convert(run, "--dry-run", "--no-rewrite-references")} == {
        path
    }
    assert convert(run) == []
    assert Path(path.replace(PACKS, TRAILMAPS)).read_text() == after


def test_other_packs_are_left_alone(tree, run):
    text = """webpack app/javascript/packs/main.js icon-packs/shop backpack.yaml # two packs
ls "$ASSETS/packs/" "$ASSETS"/packs/* packs packs/ assets/packs/shop
git show v1.0:trails/config/packs/shop/pack.yaml
"""
    commit(tree({**WORKSPACE, "a.sh": text}))
    assert convert(run) == []
    assert Path("a.sh").read_text() == text


def test_a_directory_that_only_ends_like_the_trailmaps_is_not_taken_for_them(tree, run):
    old = "old-trailmaps/shop/pay/ios.trail.yaml"
    commit(tree({**WORKSPACE, old: trail(1), "a.sh": f"trailblaze run {old} --device ios\n"}))
    assert convert(run) == []
    assert "old-trailmaps/shop/pay/trail.yaml" in Path("a.sh").read_text()


def test_a_pattern_that_would_gain_a_trailmap_is_reported(tree, run):
    others = {f"{TRAILMAPS}/bank/trailmap.yaml": "id: bank\n", "a.sh": f"ls {PACKS}/*/pack.yaml"}
    commit(tree({**WORKSPACE, **others}))
    (found,) = convert(run)
    assert (found["impact"], f"{TRAILMAPS}/bank" in found["message"]) == ("breaks", True)


@pytest.mark.parametrize("entries", ["\n- packs/shop/pack.yaml", " [packs/shop/pack.yaml]"])
def test_the_settings_list_of_packs_is_left_to_old_layout(tree, run, entries):
    commit(tree({**WORKSPACE, "trails/config/trailblaze.yaml": f"packs:{entries}\n"}))
    assert convert(run, "--dry-run") == []


def test_verify_reports_what_still_points_at_a_pack(tree, run):
    commit(tree({**WORKSPACE, "a.sh": f"bun {PACKS}/shop/tools/login.ts\nls {PACKS}/shop\n"}))
    convert(run, "--no-rewrite-references")
    findings = json.loads(run("verify", "--against", "HEAD", "--format", "json").stdout)["findings"]
    assert [(f["path"], f["line"], f["impact"]) for f in findings] == [
        ("a.sh", 1, "breaks"),
        ("a.sh", 2, "breaks"),
    ]


def test_the_message_gives_the_whole_new_path(tree, run):
    commit(tree({**WORKSPACE, "a.sh": f"bun {PACKS}/shop/dist/out.js"}))
    (found,) = convert(run, "--no-rewrite-references")
    assert f"becomes {TRAILMAPS}/shop/dist/out.js." in found["message"]


CALL = (
    "- prompts:\n    - step: Seed\n      recording:\n        tools:\n          - seed: {file: %s}\n"
)


@pytest.mark.parametrize("path", ["trails/config/@s/shop/a.json", "'{{root}}/@s/shop/@.yaml'"])
def test_a_path_in_a_call_follows_and_is_verified(tree, run, path):
    before, after = spelled(path)
    commit(tree({**WORKSPACE, "trails/pay/ios.trail.yaml": CALL % before}))
    assert convert(run) == []
    assert after in Path("trails/pay/trail.yaml").read_text()
    assert run("verify", "--against", "HEAD", "--strict").exit_code == 0


def test_verify_refuses_a_path_that_did_not_lead_to_the_pack(tree, run):
    commit(tree({**WORKSPACE, "trails/pay/ios.trail.yaml": CALL % "art/packs/shop/a.png"}))
    assert convert(run) == []
    result = Path("trails/pay/trail.yaml")
    result.write_text(result.read_text().replace("art/packs", "art/trailmaps"))
    assert run("verify", "--against", "HEAD").exit_code == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (f"{PACKS}/shop/tools/login.ts", 'import { a } from "../../shared/a"\n'),
        (f"{PACKS}/shop/tools/login.ts", 'import { b } from "../../b"\n'),
    ],
)
def test_a_neighbour_that_a_pack_imports_is_a_break(tree, run, path, text):
    commit(tree({**WORKSPACE, f"{PACKS}/shared/a.ts": "", f"{PACKS}/b.ts": "", path: text}))
    (found,) = convert(run)
    assert (found["path"], found["severity"]) == (path, "error")
    assert Path(path).exists()
