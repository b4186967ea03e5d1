import pytest
from compare.migrations import outcome


@pytest.fixture
def verify(tree, run):
    """The exit code, and each finding as "severity code path"."""

    def compare(old, new, *flags):
        files = {f"old/{path}": text for path, text in old.items()}
        tree({"new/README": "", **files, **{f"new/{path}": text for path, text in new.items()}})
        return outcome(run("verify", "new", "--against", "old", "--format", "json", *flags))

    return compare
