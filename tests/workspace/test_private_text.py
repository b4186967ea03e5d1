"""A result quotes nothing that git keeps private, even from a file that is not its source."""

from pathlib import Path

import pytest
from legacy_tree import commit, files, link, trail


@pytest.mark.parametrize(
    ("attributes", "text"), [("", "Sign in as ann"), ("*.tool.yaml filter=crypt\n", "Sign in")]
)
def test_an_encrypted_description_is_no_steps_text(tree, run, attributes, text):
    tool = "id: shop_signIn\ndescription: Sign in as ann\nclass: a.B\n"
    test = {"t/ios.trail.yaml": trail(1) + "- tools:\n    - shop_signIn: {}\n"}
    commit(tree(test | {"tools/a.tool.yaml": tool, ".gitattributes": attributes}))
    assert run("convert").exit_code == 0
    assert f"- step: {text}\n" in Path("t/trail.yaml").read_text()


@pytest.mark.parametrize(
    ("target", "rules", "exit_code"),
    [
        ("../private/ios.yaml", {".gitignore": "private/\n"}, 1),
        ("../private/ios.yaml", {".gitattributes": "private/* filter=crypt\n"}, 1),
        ("../../ios.yaml", {}, 1),
        ("../private/ios.yaml", {".gitattributes": "*.yaml filter=crypt\n"}, 0),
        ("../private/ios.yaml", {}, 0),
    ],
)
def test_a_link_to_a_private_file_is_not_inlined(tree, run, target, rules, exit_code):
    inside = {"t/android.trail.yaml": trail(1), "private/ios.yaml": trail(2)} | rules
    tree({f"shop/{path}": text for path, text in inside.items()} | {"ios.yaml": trail(2)})
    link("shop/t/ios.trail.yaml", target)
    commit("shop")
    before, result = files("."), run("convert", "shop")
    assert result.exit_code == exit_code, result.output
    assert (files(".") == before) == ("git-rule" in result.stdout) == bool(exit_code)
