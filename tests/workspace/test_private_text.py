"""A result quotes nothing that git keeps private, even from a file that is not its source."""

from pathlib import Path

import pytest
from legacy_tree import commit, trail


@pytest.mark.parametrize(
    ("attributes", "text"), [("", "Sign in as ann"), ("*.tool.yaml filter=crypt\n", "Sign in")]
)
def test_an_encrypted_description_is_no_steps_text(tree, run, attributes, text):
    tool = "id: shop_signIn\ndescription: Sign in as ann\nclass: a.B\n"
    test = {"t/ios.trail.yaml": trail(1) + "- tools:\n    - shop_signIn: {}\n"}
    commit(tree(test | {"tools/a.tool.yaml": tool, ".gitattributes": attributes}))
    assert run("convert").exit_code == 0
    assert f"- step: {text}\n" in Path("t/trail.yaml").read_text()
