"""Git treats a generated script as it treats the edge that it is made from."""

import subprocess
from pathlib import Path

import pytest
from legacy_tree import commit, files, shortcut

SHOP = "trails/config/trailmaps/shop"
SCRIPT = f"{SHOP}/tools/generated/shop_openCart.ts"
MANIFEST = "id: shop\ntarget:\n  display_name: Shop\n"
EDGE = "shortcuts/open.ios.shortcut.yaml"
TRAILMAP = {f"{SHOP}/trailmap.yaml": MANIFEST, f"{SHOP}/{EDGE}": shortcut("iosMaestro")}
PACK = {
    "trails/config/packs/shop/pack.yaml": MANIFEST,
    f"trails/config/packs/shop/{EDGE}": shortcut("iosMaestro"),
}


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("layout", [TRAILMAP, PACK])
@pytest.mark.parametrize("rule", ["generated/", "generated", "**/generated/*", "**/generated/**"])
def test_a_rule_for_build_output_spares_the_scripts(tree, run, layout, rule):
    commit(tree(layout | {".gitignore": f"{rule}\n", "app/generated/R.java": ""}))
    result = run("convert")
    assert result.exit_code == 0, result.output
    git("add", "--all")
    assert [path for path in git("ls-files").split() if "generated" in path] == [SCRIPT]
    assert run("convert", "--check").exit_code == 0


@pytest.mark.parametrize(
    "more",
    [{".gitignore": "*.ts\n"}, {".gitignore": "generated/\n", f"{SHOP}/tools/generated/key": "1"}],
)
def test_an_edge_stays_if_no_exact_rule_commits_its_script(tree, run, more):
    commit(tree(TRAILMAP | more))
    before, result = files("."), run("convert")
    assert (result.exit_code, files(".")) == (1, before)
    assert "git-rule" in result.stdout


@pytest.mark.parametrize("layout", [TRAILMAP, PACK])
def test_the_script_of_an_encrypted_edge_is_encrypted(tree, run, layout):
    commit(tree(layout | {".gitattributes": "*.shortcut.yaml filter=crypt\n"}))
    assert run("convert").exit_code == 0
    assert Path(SCRIPT).exists()
    assert git("check-attr", "filter", SCRIPT).split()[-1] == "crypt"
