import json

import pytest
from legacy_tree import commit
from scripted_shop import APP, MANIFEST


@pytest.fixture
def shop(tree):
    """Commit the trailmap with these files in it."""

    def write(files):
        root = tree({MANIFEST: APP, **files})
        commit(root)
        return root

    return write


@pytest.fixture
def said(run):
    """Run a command that must exit so, and return its findings."""

    def findings(*arguments, exit=0):
        result = run(*arguments, "--format", "json")
        assert result.exit_code == exit, result.output
        return json.loads(result.stdout)["findings"]

    return findings
