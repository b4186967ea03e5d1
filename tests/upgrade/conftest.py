import json

import pytest


@pytest.fixture
def findings(run):
    """A command's findings as (path, line, severity, code), and their messages in `.said`."""

    class Found(list):
        said = ""

    def of(*arguments, codes=None):
        report = json.loads(run(*arguments, "--format", "json").stdout)["findings"]
        wanted = [f for f in report if codes is None or f["code"] in codes]
        found = Found((f["path"], f["line"], f["severity"], f["code"]) for f in wanted)
        found.said = "\n".join(f["message"] for f in wanted)
        return found

    return of
