"""`packs/ID/pack.yaml` becomes `trailmaps/ID/trailmap.yaml`, with all that is beside it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from legacy_tree import commit, contents, files, link, shortcut, trail

import migrate
from migrate.conversion import MAX_BYTES

OLD, NEW = "trails/config/packs/shop", "trails/config/trailmaps/shop"
MANIFEST = "id: shop  # ours\ntarget:\n  platforms:\n    ios: {}\n"
HOME = "id: shop/home\nrequired:\n  - selector: {index: 0}\n"  # only the manifest says iOS
PICTURE = b"\x89PNG\r\n\0\xff"
PACK = {
    f"{OLD}/pack.yaml": MANIFEST,
    f"{OLD}/waypoints/home.waypoint.yaml": HOME,
    f"{OLD}/waypoints/höme page.png": PICTURE,
    f"{OLD}/tools/seed.sh": "echo seed\n",
    f"{OLD}/tools/empty.ts": "",
}


@pytest.fixture
def said(run):
    def findings(*arguments, exit=0):
        result = run(*arguments, "--format", "json")
        assert result.exit_code == exit, result.output
        return json.loads(result.stdout)["findings"]

    return findings


def codes(findings):
    return {(found["code"], found["severity"]) for found in findings}


@pytest.fixture
def converts_as_its_patch(run, tmp_path, tmp_path_factory):
    def compare(*flags):
        patched = shutil.copytree(tmp_path, tmp_path_factory.mktemp("git") / "x", symlinks=True)
        patch = run("convert", "--diff", *flags).stdout_bytes
        subprocess.run(["git", "apply"], input=patch, cwd=patched, check=True)
        result = run("convert", *flags)
        assert result.exit_code == 0, result.output
        assert contents(patched) == contents(tmp_path)
        assert run("convert", "--check", *flags).exit_code == 0

    return compare


def test_a_pack_moves_whole_and_converted(tree, converts_as_its_patch):
    edges = {
        f"{OLD}/shortcuts/android/open.shortcut.yaml": shortcut("androidAccessibility"),
        f"{OLD}/shortcuts/ios/open.shortcut.yaml": shortcut("iosMaestro"),
        f"{OLD}/trails/pay/ios.trail.yaml": trail(1),
        f"{OLD}/tools/hidden.tool.yaml": "id: hidden\r\nis_for_llm: false # ours\r\n",
    }
    root = tree(PACK | edges)
    os.chmod(f"{OLD}/tools/seed.sh", 0o755)
    commit(root)
    converts_as_its_patch()
    after = files(NEW)
    assert os.listdir("trails/config") == ["trailmaps"]
    (script,) = (Path(path).stem for path in after if path.startswith("tools/generated/"))
    assert after["trailmap.yaml"] == (f"{MANIFEST}  tools:\n    - {script}\n".encode(), False)
    assert after["waypoints/höme page.png"] == (PICTURE, False)
    assert after["tools/seed.sh"] == (b"echo seed\n", True)
    assert after["tools/hidden.tool.yaml"][0] == b"id: hidden\r\nsurface_to_llm: false # ours\r\n"
    assert b"\nios:\n" in after["waypoints/home.waypoint.yaml"][0]
    assert {"shortcuts/open.shortcut.yaml", "trails/pay/trail.yaml"} < after.keys()


def test_the_plan_shows_each_file_and_serves_binary_ones(tree):
    tree(PACK)
    plan = migrate.plan()
    changes = {change.path: change for change in plan.changes}
    assert {path for path in changes if changes[path].action == "delete"} == PACK.keys()
    assert plan.apply().changes == plan.changes
    picture = changes[f"{NEW}/waypoints/höme page.png"]
    assert picture.data == picture.text.encode(errors="surrogateescape") == PICTURE
    assert [found.code for found in plan.apply().findings] == ["io-error"]


def test_a_file_past_the_size_limit_moves(tree, run):
    tree(PACK | {f"{OLD}/app.apk": ""})
    os.truncate(f"{OLD}/app.apk", MAX_BYTES + 1)
    assert len(run("convert", "--diff").stdout_bytes) < 5000
    assert run("convert").exit_code == 0
    assert os.path.getsize(f"{NEW}/app.apk") == MAX_BYTES + 1


def test_links_follow(tree, converts_as_its_patch):
    tree(PACK | {"shared.txt": "x", "trails/config/packs/till/pack.yaml": "id: till\n"})
    links = {
        f"{OLD}/near": "tools/seed.sh",
        f"{OLD}/far": "../../../../shared.txt",
        f"{OLD}/own": "pack.yaml",
        f"{OLD}/sibling": "../../packs/till/pack.yaml",
        "bin/seed": f"../{OLD}/tools/seed.sh",
        "demo/trails/config/packs/shop": f"../../../../{OLD}",
    }
    for name, target in links.items():
        link(name, target)
    commit(".")
    converts_as_its_patch()
    assert {name: to for name, to in files(".").items() if isinstance(to, str)} == {
        f"{NEW}/near": "tools/seed.sh",
        f"{NEW}/far": "../../../../shared.txt",
        f"{NEW}/own": "trailmap.yaml",
        f"{NEW}/sibling": "../till/trailmap.yaml",
        "bin/seed": f"../{NEW}/tools/seed.sh",
        "demo/trails/config/trailmaps/shop": f"../../../../{NEW}",
    }


def test_ignored_files_go_along_and_their_rule_follows(tree, run, said):
    rules = {".gitignore": f"*.log\n/{OLD}/secrets/\n", f"{OLD}/.gitignore": "node_modules/\n"}
    ignored = dict.fromkeys(("a.log", "secrets/key", "node_modules/x/index.js"), "x")
    commit(tree(PACK | rules | {f"{OLD}/{name}": text for name, text in ignored.items()}))
    assert "index.js" not in run("convert", "--diff").stdout
    assert said("convert") == []
    assert Path(".gitignore").read_text() == f"*.log\n/{OLD}/secrets/\n/{NEW}/secrets/\n"
    assert ignored.keys() < files(NEW).keys()
    assert not os.path.exists(OLD)


def test_it_joins_what_a_change_of_branch_left_in_the_new_place(tree, converts_as_its_patch):
    tree(PACK | {f"{NEW}/tools/generated.d.ts": "x"})
    converts_as_its_patch()
    assert sorted(os.listdir(f"{NEW}/tools")) == ["empty.ts", "generated.d.ts", "seed.sh"]


@pytest.mark.parametrize("there", [{}, {f"{NEW}/tools/other.ts": ""}])
def test_it_can_be_run_from_inside_the_pack(tree, run, monkeypatch, there):
    root = tree(PACK | there)
    monkeypatch.chdir(f"{OLD}/tools")
    assert run("convert", root).exit_code == 0
    assert files(root / "trails/config/packs") == {}


@pytest.mark.parametrize("manifest", [f"{OLD}/trailmap.yaml", f"{NEW}/pack.yaml"])
def test_a_move_that_was_begun_by_hand_is_finished(tree, converts_as_its_patch, manifest):
    tree({manifest: MANIFEST, str(Path(manifest).with_name("a.png")): PICTURE})
    converts_as_its_patch()
    assert sorted(files(".")) == [f"{NEW}/a.png", f"{NEW}/trailmap.yaml"]


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("obstruct", "cause"),
    [
        (lambda tree: tree({f"{NEW}/trailmap.yaml": "id: other\n"}), "trailmap.yaml is in the way"),
        (lambda tree: tree({f"{NEW}/tools/seed.sh": "other"}), "seed.sh is in the way"),
        (lambda tree: tree({"trails/config/trailmaps": ""}), "trailmaps is in the way"),
        (lambda tree: commit(tree({f"{OLD}/lib/a": ""}) / OLD / "lib"), "another repository"),
        (lambda _: link("seed", f"{OLD}/tools/seed.sh"), "link seed leads here"),
        (lambda _: link("trails/all", "config/packs"), "link trails/all leads here"),
        (lambda _: git("sparse-checkout", "set", f"{OLD}/waypoints"), "sparse checkout"),
    ],
)
def test_a_pack_with_something_in_its_way_stays_and_is_converted(tree, said, obstruct, cause):
    commit(tree(PACK))
    obstruct(tree)
    before = files(".").keys()
    findings = said("convert", "trails", exit=2)
    assert codes(findings) == {("io-error", "error"), ("old-layout", "warning")}
    assert any(cause in found["message"] for found in findings)
    assert files(".").keys() == before
    assert "\nios:\n" in Path(OLD, "waypoints/home.waypoint.yaml").read_text()


@pytest.mark.parametrize("rule", ["trailmaps/", "*.sh"])
def test_a_pack_that_git_would_lose_stays_and_is_converted(tree, said, rule):
    commit(tree(PACK))
    before = files(tree({".gitignore": rule})).keys()
    findings = said("convert", "trails", exit=1)
    assert codes(findings) == {("git-rule", "error"), ("old-layout", "warning")}
    assert any("which git ignores" in found["message"] for found in findings)
    assert files(".").keys() == before
    assert "\nios:\n" in Path(OLD, "waypoints/home.waypoint.yaml").read_text()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["--no-upgrade"], "without --no-upgrade"),
        (["--keep-legacy"], "without --keep-legacy"),
        ([OLD], "on trails/config"),
        ([f"{OLD}/pack.yaml"], "on trails/config"),
        ([f"{OLD}/waypoints"], "on trails/config"),
    ],
)
def test_a_pack_that_is_not_to_move_is_reported(tree, said, arguments, remedy):
    tree(PACK)
    (found,) = said("convert", *arguments)
    assert (found["code"], found["severity"]) == ("old-layout", "warning")
    assert remedy in found["message"]
    assert files(".").keys() == PACK.keys()


@pytest.mark.parametrize("flags", [["--exclude", "pack.yaml"], ["--only", "waypoints"]])
def test_a_pack_can_be_left_out(tree, said, flags):
    tree(PACK)
    assert said("convert", *flags) == []
    assert files(".").keys() == PACK.keys()


def test_a_refused_file_moves_as_it_is(tree, run):
    tree(PACK | {f"{OLD}/waypoints/bad.waypoint.yaml": "id: [\n"})
    result = run("convert")
    assert result.exit_code == 1
    assert "Could not finish" not in result.stdout
    assert f"{NEW}/waypoints/bad.waypoint.yaml" in result.stdout
    assert Path(NEW, "waypoints/bad.waypoint.yaml").read_text() == "id: [\n"


@pytest.mark.parametrize("manifest", ["ref: deploy\nversion: 1.0.0\n", "id: icons\n", "- [\n"])
def test_another_tools_packs_are_left_alone(tree, said, manifest):
    before = files(
        tree({"packs/a/pack.yaml": manifest, "packs/a/tools/x.yaml": "id: x\ntools: [a]"})
    )
    assert said("convert") == said("check") == []
    assert files(".") == before


def test_out_gets_the_whole_trailmap(tree, said):
    tree(PACK)
    link(f"{OLD}/own", "pack.yaml")
    before = files("trails")
    assert said("convert", "--out", "new") == said("convert", "--out", "new") == []
    assert files("trails") == before
    said("convert", "trails")
    assert files("new/trails") == files("trails")


def test_in_memory():
    texts = {path: text for path, text in PACK.items() if isinstance(text, str)}
    after = migrate.convert_texts(texts).files
    assert after[f"{NEW}/trailmap.yaml"] == MANIFEST
    assert "\nios:\n" in after[f"{NEW}/waypoints/home.waypoint.yaml"]
    assert not any(path.startswith(OLD) for path in after)
    kept = migrate.convert_texts(texts, upgrade=False)
    assert (kept.files.keys(), [f.code for f in kept.findings]) == (texts.keys(), ["old-layout"])


def test_references_follow_in_the_same_patch(tree, converts_as_its_patch):
    script = f"cp {OLD}/pack.yaml {OLD}/tools/seed.sh /tmp\n"
    commit(tree(PACK | {"ci.sh": script, f"{OLD}/README.md": script}))
    converts_as_its_patch("--rewrite-references")
    for path in ("ci.sh", f"{NEW}/README.md"):
        assert Path(path).read_text() == f"cp {NEW}/trailmap.yaml {NEW}/tools/seed.sh /tmp\n"


def loading(path):
    """A legacy trail with a path in a call, which follows a pack, and in a comment, which stays."""
    return (
        f"# See {OLD}/tools/seed.sh\n- prompts:\n    - step: Seed\n      recording:\n"
        f"        tools:\n          - seed: {{script: {path}}}\n"
    )


@pytest.mark.parametrize("pack_has_moved", [False, True], ids=["killed", "late-branch"])
@pytest.mark.parametrize("path", [f"{OLD}/tools/seed.sh", f"{OLD}/pack.yaml", "config/packs"])
def test_a_legacy_file_that_differs_only_by_the_move_is_just_deleted(
    tree, run, path, pack_has_moved
):
    legacy = {"trails/pay/ios.trail.yaml": loading(path)}
    commit(tree(PACK | legacy))
    assert run("convert").exit_code == 0
    converted = Path("trails/pay/trail.yaml").read_text()
    assert "trailmaps" in converted
    if not pack_has_moved:
        shutil.rmtree(NEW)
        tree(PACK)
    tree(legacy)
    assert run("convert").exit_code == 0
    assert os.listdir("trails/pay") == ["trail.yaml"]
    assert Path("trails/pay/trail.yaml").read_text() == converted


@pytest.mark.parametrize(
    ("in_trail", "in_legacy"),
    [
        ("assets/trailmaps/shop/a.sh", "assets/packs/shop/a.sh"),  # no pack of Trailblaze's
        (f"{OLD}/tools/seed.sh", f"{NEW}/tools/seed.sh"),  # the legacy file has the fix
    ],
)
def test_any_other_path_in_a_legacy_file_is_merged(tree, run, in_trail, in_legacy):
    tree({f"{NEW}/trailmap.yaml": MANIFEST})
    for path in (in_trail, in_legacy):
        tree({"trails/pay/ios.trail.yaml": loading(path)})
        assert run("convert").exit_code == 0
    (step,) = yaml.safe_load(Path("trails/pay/trail.yaml").read_text())["trail"]
    assert step["recording"] == {"ios": [{"seed": {"script": in_legacy}}]}


def test_a_manifest_that_lists_merged_twins_is_edited_as_it_moves(tree, converts_as_its_patch):
    keyed = "id: shop/{0}/cart\n{0}: {{required: [{{selector: {{index: 0}}}}]}}\n"
    twins = {f"waypoints/{name}/cart.waypoint.yaml": keyed.format(name) for name in ("ios", "web")}
    manifest = "id: shop\nwaypoints:\n" + "".join(f"  - {path}\n" for path in twins)
    tree({f"{OLD}/{path}": text for path, text in (twins | {"pack.yaml": manifest}).items()})
    converts_as_its_patch("--merge-twins")
    assert sorted(files(NEW)) == ["trailmap.yaml", "waypoints/cart.waypoint.yaml"]
    assert Path(NEW, "trailmap.yaml").read_text().endswith(":\n  - waypoints/cart.waypoint.yaml\n")
