"""Which scripts `convert` and `split` write and remove, and what `check` says of them."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from legacy_tree import commit, contents
from scripted_shop import (
    APP,
    EDGE,
    JULY,
    MANIFEST,
    OCTOBER,
    ON_IOS,
    SCRIPT,
    SWIPE,
    TAP,
    edge,
    listing,
)

import migrate

ON_ANDROID = "shop/shortcuts/go.android.shortcut.yaml"
COPIES = {ON_ANDROID: edge(tools=[TAP]), ON_IOS: edge(tools=[SWIPE])}
JOINED = "shop/shortcuts/shop_go.shortcut.yaml"
TOOL_FILE = "shop/tools/shop_go.tool.yaml"
LIBRARY = {"lib/trailmap.yaml": "id: lib\n", "lib/toolsets/nav.yaml": "id: nav\ntools: [shop_go]\n"}
PARAMETERS = "# What to look for.\nparameters:\n  - {name: query, type: string}\n"


def text(path):
    return Path(path).read_text("utf-8")


def scripts():
    return sorted(path.stem for path in Path().rglob("*.ts"))


def codes(findings):
    return [found["code"] for found in findings]


def assert_settled(said, *flags):
    assert "stale-script" not in codes(said("check", *flags, exit=1))  # the waypoints are missing
    said("convert", "--check", *flags)
    said("verify", "--against", "HEAD", *flags)


# By target


@pytest.mark.parametrize(
    ("flags", "manifest", "says"),
    [
        ((), listing("shop_go"), ["assumed-target"]),
        (OCTOBER, APP, []),
        ((*JULY, "--keyed-bodies"), listing("shop_go"), []),
    ],
)
def test_copies_become_one_edge_with_a_script(shop, said, flags, manifest, says):
    shop(COPIES)
    assert codes(said("convert", *flags)) == says
    assert (text(MANIFEST), scripts()) == (manifest, ["shop_go"])
    assert "from shortcuts/shop_go.shortcut.yaml." in text(SCRIPT).splitlines()[0]
    assert_settled(said, *flags)


@pytest.mark.parametrize(
    ("manifest", "flags", "made"),
    [
        (APP, JULY, []),
        (APP, ["--no-keyed-bodies"], []),
        ("id: shop\n", [], []),
        ("id: shop\n", [*JULY, "--keyed-bodies"], []),
        ("id: shop\n", OCTOBER, ["shop_go"]),
    ],
)
def test_an_edge_is_keyed_only_where_its_script_will_run(shop, said, manifest, flags, made):
    shop({MANIFEST: manifest, ON_IOS: edge(tools=[TAP])})
    assert said("convert", *flags) == []
    assert (text(MANIFEST), scripts(), "ios:" in text(ON_IOS)) == (manifest, made, bool(made))


def test_for_july_the_header_moves_into_the_block_and_back(shop, said):
    flat = edge(header=PARAMETERS + "requires_host: true\n", tools=[TAP])
    shop({ON_IOS: flat})
    said("convert", *JULY, "--keyed-bodies")
    keyed = yaml.safe_load(text(ON_IOS))
    assert list(keyed) == ["id", "shortcut", "ios"]
    assert list(keyed["shortcut"]) == ["from", "to", "description", "parameters", "requires_host"]
    assert "query: string;" in text(SCRIPT) and "requiresHost: true" in text(SCRIPT)
    assert "ignored-key" not in codes(said("check", *JULY, exit=1))
    assert_settled(said, *JULY, "--keyed-bodies")
    said("split")
    assert (text(ON_IOS), text(MANIFEST), scripts()) == (flat, APP, [])


def test_a_flat_copy_joins_an_edge_whose_header_has_moved(shop, said, tree):
    shop({ON_ANDROID: edge(tools=[TAP])})
    said("convert", *JULY, "--keyed-bodies")
    tree({ON_IOS: edge(tools=[SWIPE])})
    said("convert", *JULY, "--keyed-bodies")
    assert list(yaml.safe_load(text(JOINED))) == ["id", "shortcut", "android", "ios"]
    assert 'case "ios":' in text(SCRIPT)


def test_a_tool_file_gets_a_script_for_october_and_loses_it_for_july(shop, said):
    body = "id: shop_go\ndescription: Go.\ntools:\n  - setClipboard: {text: a}\n  - pressBack:\n"
    shop({TOOL_FILE: body})
    assert codes(said("check", *OCTOBER, exit=1)).count("stale-script") == 1
    assert codes(said("convert", *OCTOBER)) == ["retired-tool"]
    assert "mobile_setClipboard" in text(SCRIPT) and "{ back: {} }" in text(SCRIPT)
    said("verify", "--against", "HEAD", *OCTOBER)
    said("check", *OCTOBER)
    said("convert", "--check")  # with no target, the script stays and is not listed
    said("convert", *JULY)
    assert (scripts(), text(MANIFEST), "tools:" in text(TOOL_FILE)) == ([], APP, True)


@pytest.mark.parametrize(
    ("files", "header", "is_offered"),
    [
        ({}, "surface_to_llm: true\n", False),
        ({"shop/toolsets/nav.yaml": "id: nav\ntools: [shop_go]\n"}, "", True),
        ({"shop/toolsets/nav.yaml": "tools: [shop_go]\n"}, "surface_to_llm: false\n", False),
        ({"shop/toolsets/nav.yaml": "tools: [shop_go]\n"}, "is_for_llm: false\n", False),
        ({MANIFEST: APP.replace("ios: {}", "ios: {tools: [shop_go]}")}, "", True),
        ({MANIFEST: APP + "toolsets: [./a.yaml]\n", "shop/a.yaml": "tools: [shop_go]\n"}, "", True),
        (LIBRARY, "", False),
        ({**LIBRARY, MANIFEST: APP.replace("ios: {}", "ios: {tool_sets: [nav]}")}, "", True),
        ({**LIBRARY, MANIFEST: APP + "dependencies: [lib]\n"}, "", True),
    ],
)
def test_the_llm_is_offered_the_script_only_if_it_was_the_edge(
    shop, said, files, header, is_offered
):
    shop({**files, ON_IOS: edge(header=header, tools=[TAP])})
    said("convert")
    assert ("surfaceToLlm: true" in text(SCRIPT)) == is_offered
    assert text(MANIFEST).count("shop_go") == 1
    assert_settled(said)


# Stale, missing and orphaned


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (EDGE, "x: 1", "x: 3"),
        (EDGE, "Go.", "Went."),
        (EDGE, "ios:", "# A note.\nios:"),
        (SCRIPT, "x: 1", "x: 3"),
        (SCRIPT, "    return", "    console.log(1);\n    return"),
        (SCRIPT, "trailblaze.tool", "trailblaze\n  .tool"),  # which Trailblaze does not find
        (SCRIPT, ";\n\nexport const", "; export const"),
        (SCRIPT, None, None),
    ],
)
def test_a_stale_or_missing_script_fails_and_is_made_again(shop, said, path, old, new):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    if old is None:
        os.remove(path)
    else:
        Path(path).write_text(text(path).replace(old, new))
    (stale,) = (found for found in said("check", exit=1) if found["code"] == "stale-script")
    assert (stale["path"], stale["severity"]) == (EDGE, "error")
    said("convert", "--check", exit=1)
    said("convert")
    assert "stale-script" not in codes(said("check", exit=1))
    assert text(MANIFEST) == listing("shop_go")


def test_check_names_the_override_that_a_script_was_made_with(shop, said):
    shop({EDGE: edge(ios=[TAP])})
    said("convert", "--parent", "kiosk=ios")
    assert "stale-script" not in codes(said("check", "--parent", "kiosk=ios", exit=1))
    (stale,) = (found for found in said("check", exit=1) if found["code"] == "stale-script")
    assert "made with --parent kiosk=ios" in stale["message"]


def test_a_formatter_and_a_crlf_checkout_make_no_script_stale(shop, said):
    header = "parameters:\n  - {name: a, type: string, required: false}\n"
    calls = ["shop_seed: {list: ['{{params.a}}'], text: \"it's\"} # why"]
    shop({EDGE: edge(header=header, ios=calls, ios_ipad=[TAP])})
    said("convert", *OCTOBER)
    formatted = text(SCRIPT).replace("it's", "it\\'s").replace('"', "'").replace(";\n", "\n")
    formatted = formatted.replace("(item) =>", "item =>").replace("},\n)", "}\n)")
    formatted = "/* Licence */\n" + formatted.replace("  ", "\t").replace("{ ", "{\n")
    Path(SCRIPT).write_bytes(formatted.replace("\n", "\r\n").encode("utf-8-sig"))
    assert_settled(said, *OCTOBER)


@pytest.mark.parametrize("path", [".", "shop"])
def test_the_script_and_the_listing_of_an_edge_that_is_gone_are_removed(shop, said, path):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    os.remove(EDGE)
    assert [(it["code"], it["path"]) for it in said("check", exit=1)] == [("stale-script", SCRIPT)]
    said("convert", path, "--only", "trails,trailheads")
    assert scripts() == ["shop_go"]
    said("convert", path, *OCTOBER)
    assert (text(MANIFEST), os.path.exists("shop/tools")) == (APP, False)


@pytest.mark.parametrize("is_committed", [False, True])
def test_the_listing_goes_if_the_edge_and_its_script_are_both_deleted(shop, said, is_committed):
    root = shop({EDGE: edge(ios=[TAP])})
    said("convert")
    commit(root)
    os.remove(EDGE)
    shutil.rmtree("shop/tools")
    if is_committed:
        commit(root)
    (error,) = said("check", exit=1)
    assert (error["code"], error["path"], error["line"]) == ("missing-script", MANIFEST, 7)
    said("convert", "--check", exit=1)
    said("convert")
    assert (text(MANIFEST), said("check")) == (APP, [])


@pytest.mark.parametrize("checked_out", ["shop/tools", "shop/waypoints"])
def test_a_sparse_checkout_loses_no_script_and_no_listing(shop, said, checked_out):
    root = shop({EDGE: edge(ios=[TAP])})
    said("convert")
    commit(root)
    subprocess.run(["git", "sparse-checkout", "set", "--cone", checked_out], check=True)
    before = contents(root)
    assert (os.path.exists(EDGE), said("check"), said("convert")) == (False, [], [])
    assert contents(root) == before


def test_the_listing_of_a_flat_edge_goes(shop, said):
    shop({MANIFEST: listing("shop_go"), ON_IOS: edge(tools=[TAP])})
    said("convert", *JULY)
    assert text(MANIFEST) == APP


def test_a_missing_script_that_somebody_wrote_is_reported_and_stays_listed(shop, said):
    tool = "export const {} = trailblaze.tool({{}}, async () => '');\n"
    manifest = listing("shop_go", "shop_here", "shop_described", "shop_built")
    files = {
        SCRIPT: tool.format("shop_go"),
        "shop/tools/deep/any.ts": tool.format("shop_here"),
        "shop/tools/any.yaml": "script: any.js\nname: shop_described\n",
        "shop/tools/shop_built.ts": tool.format("shop_built"),
    }
    shop({MANIFEST: manifest, ".gitignore": "shop_built.ts\n", **files})
    os.remove(SCRIPT)
    (error,) = said("check", exit=1)
    assert "'shop_go'" in error["message"] and "restore its script" in error["message"]
    said("convert")
    assert text(MANIFEST) == manifest


def test_a_script_that_a_platform_comes_to_name_is_not_listed_twice(shop, said):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    named = ("ios: {}", "ios: {tools: [shop_go]}")
    Path(MANIFEST).write_text(text(MANIFEST).replace(*named))
    assert any("twice" in found["message"] for found in said("check", exit=1))
    said("convert")
    assert text(MANIFEST) == APP.replace(*named)


def test_the_script_of_an_edge_that_cannot_be_read_or_is_excluded_stays(shop, said):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    Path(EDGE).write_text("id: [")
    said("convert", exit=1)
    Path(EDGE).write_text(edge(tools=[TAP]))
    said("convert", "--exclude", EDGE)
    assert (scripts(), text(MANIFEST)) == (["shop_go"], listing("shop_go"))


def test_a_platforms_list_keeps_a_flat_edge_and_loses_one_that_is_gone(shop, said):
    manifest = APP.replace("ios: {}", "ios: {tools: [own, shop_go]}")
    shop({MANIFEST: manifest, EDGE: edge(ios=[TAP])})
    said("convert")
    said("split")
    assert (text(MANIFEST), scripts()) == (manifest, [])
    said("convert", "--platform", "ios")
    os.remove(EDGE)
    said("convert")
    assert (text(MANIFEST), scripts()) == (manifest.replace(", shop_go", ""), [])


def test_a_script_that_somebody_has_taken_over_stays_listed(shop, said):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    Path("shop/tools/mine.ts").write_text(text(SCRIPT))
    os.remove(EDGE)
    said("convert")
    assert (text(MANIFEST), scripts()) == (listing("shop_go"), ["mine"])


def test_a_copy_that_somebody_has_renamed_is_no_orphan(shop, said):
    shop({EDGE: edge(ios=[TAP])})
    said("convert")
    Path(SCRIPT).with_name("mine.ts").write_text(text(SCRIPT).replace("shop_go", "shop_mine"))
    said("convert", "--check")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("target: {id: x}\n", "target: {id: x, tools: [shop_go]}\n"),
        ("target:\n  tools: [own] # ours\n", "target:\n  tools: [own, shop_go] # ours\n"),
        (
            "target:\n    tools:\n    # Ours.\n    - zebra # last\n    id: x\n",
            "target:\n    tools:\n    # Ours.\n    - zebra # last\n    - shop_go\n    id: x\n",
        ),
        ("target:\r\n  id: x\r\n", "target:\r\n  id: x\r\n  tools:\r\n    - shop_go\r\n"),
    ],
)
def test_the_listing_keeps_the_manifests_style_and_split_undoes_it(shop, said, before, after):
    root = shop({MANIFEST: before.encode(), ON_IOS: edge(tools=[TAP])})
    original = contents(root)
    said("convert")
    assert Path(MANIFEST).read_bytes().decode() == after
    said("split")
    assert contents(root) == original


@pytest.mark.parametrize("target", ["target: {}", "target:\n  tools:", "target:\n  tools: [] # no"])
def test_an_empty_list_is_filled_and_emptied(shop, said, target):
    shop({MANIFEST: f"id: shop\n{target}\n", ON_IOS: edge(tools=[TAP])})
    said("convert")
    assert yaml.safe_load(text(MANIFEST))["target"] == {"tools": ["shop_go"]}
    said("split")
    assert yaml.safe_load(text(MANIFEST))["target"] == {"tools": []}


def test_a_new_name_is_listed_in_order(shop, said, tree):
    shop({f"shop/shortcuts/{name}.shortcut.yaml": edge(name, ios=[TAP]) for name in "ac"})
    said("convert")
    tree({"shop/shortcuts/b.shortcut.yaml": edge("b", ios=[TAP])})
    said("convert")
    assert text(MANIFEST) == listing("a", "b", "c")


# With the other options and stages


def test_one_edge_as_the_path_gets_its_script_and_leaves_the_others(shop, said):
    other = "shop/shortcuts/other.ios.shortcut.yaml"
    shop({EDGE: edge("shop_old", ios=[TAP]), other: edge("shop_other", tools=[TAP])})
    said("convert", EDGE)
    Path(EDGE).write_text(edge(ios=[TAP]))
    said("convert", "--check", "--tracked-only", EDGE, exit=1)
    said("convert", EDGE)
    assert (scripts(), text(MANIFEST)) == (["shop_go"], listing("shop_go"))
    assert "tools:" in text(other)


def test_out_holds_the_script_and_the_listing_or_refuses(shop, said, tmp_path_factory):
    root = shop(COPIES)
    before = contents(root)
    out = tmp_path_factory.mktemp("out")
    said("convert", "--out", out)
    assert ((out / SCRIPT).exists(), text(out / MANIFEST)) == (True, listing("shop_go"))
    (error,) = said("convert", "shop/shortcuts", "--out", out / "less", exit=1)
    assert "Give the trailmap as the PATH" in error["message"]
    assert contents(root) == before


@pytest.mark.parametrize(("flags", "made"), [((), []), (OCTOBER, ["shop_go"])])
def test_a_kept_flat_copy_never_stands_beside_a_script_where_it_loads(shop, said, flags, made):
    shop(COPIES)
    said("convert", "--keep-legacy", *flags)
    assert (scripts(), text(MANIFEST), os.path.exists(JOINED)) == (made, APP, True)
    said("convert", "--keep-legacy", "--check", *flags)
    said("convert", *flags)
    assert scripts() == ["shop_go"]
    assert_settled(said, *flags)


def test_texts_in_memory_get_and_lose_scripts():
    files = migrate.convert_texts({MANIFEST: APP, **COPIES}).files
    assert list(files) == [JOINED, SCRIPT, MANIFEST]
    assert migrate.convert_texts(files).files == files
    del files[JOINED]
    assert migrate.convert_texts(files).files == {MANIFEST: APP}


def test_a_pack_moves_with_its_scripts(tree, said):
    files = {"pack.yaml": APP, "shortcuts/go.ios.shortcut.yaml": edge(tools=[TAP])}
    commit(tree({f"trails/config/packs/shop/{path}": files[path] for path in files}))
    said("convert")
    assert os.listdir("trails/config") == ["trailmaps"]
    assert text(f"trails/config/trailmaps/{MANIFEST}") == listing("shop_go")
    assert os.path.exists(f"trails/config/trailmaps/{SCRIPT}")
    assert_settled(said)


@pytest.mark.parametrize("was_converted", [False, True])
def test_twins_become_one_script(shop, said, was_converted):
    trail = "- tools:\n    - shop_ios_go: {}\n"
    twins = {ON_ANDROID: edge("shop_android_go", tools=[TAP]), "t/ios.trail.yaml": trail}
    shop({**twins, ON_IOS: edge("shop_ios_go", tools=[SWIPE])})
    if was_converted:
        said("convert")
    said("convert", "--merge-twins")
    assert (scripts(), text(MANIFEST)) == (["shop_go"], listing("shop_go"))
    assert "shop_go: {}" in text("t/trail.yaml") and 'case "android"' in text(SCRIPT)
    said("convert", "--merge-twins", "--check")
    said("verify", "--merge-twins", "--against", "HEAD")


def test_a_twins_old_name_in_a_scripts_comment_is_no_stale_reference(shop, said):
    on_ios = edge("shop_ios_go", tools=[SWIPE]).replace("Go.", "Swipe.")
    shop({ON_ANDROID: edge("shop_android_go", tools=[TAP]), ON_IOS: on_ios})
    assert "stale-reference" not in codes(said("convert", "--merge-twins"))
    assert "go.ios.shortcut.yaml" in text(SCRIPT)
    assert "stale-reference" not in codes(said("verify", "--merge-twins", "--against", "HEAD"))


def test_twins_whose_script_cannot_run_keep_their_ids_and_their_callers(shop, said):
    twins = {
        ON_ANDROID: edge("shop_android_go", tools=["dumpMemory: {}"]),
        ON_IOS: edge("shop_ios_go", tools=[SWIPE]),
    }
    shop({**twins, "t/ios.trail.yaml": "- tools:\n    - shop_ios_go: {}\n"})
    said("convert", "--merge-twins", exit=1)
    assert {path: text(path) for path in twins} == twins
    assert "shop_ios_go: {}" in text("t/trail.yaml")
    assert (scripts(), text(MANIFEST)) == ([], APP)


def test_a_run_that_is_cut_off_anywhere_lists_no_missing_script_and_is_finished(
    shop, said, monkeypatch
):
    root = shop({**COPIES, "shop/shortcuts/b.ios.shortcut.yaml": edge("b", tools=[TAP])})
    whole = migrate.convert_texts({str(it): text(it) for it in Path("shop").rglob("*.yaml")}).files
    replace = os.replace
    while (plan := migrate.plan(jobs=1)).changes:
        renames = []

        def rename_once(old, new, renames=renames):
            if renames:
                raise KeyboardInterrupt
            renames.append(replace(old, new))

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", rename_once)
            with contextlib.suppress(KeyboardInterrupt):
                plan.apply()
        assert set(yaml.safe_load(text(MANIFEST))["target"].get("tools", [])) <= set(scripts())
    assert {path: text(root / path) for path in whole} == whole
