"""Each folder in golden/ is one case. scripts/update_golden.py runs them, here as there."""

import json
import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).resolve().parents[1] / "scripts/update_golden.py"))
run_case, expected = SCRIPT["run_case"], SCRIPT["expected"]

pytestmark = pytest.mark.parametrize("case", SCRIPT["CASES"])


def test_the_result_is_the_expected_one(case):
    result, wanted = run_case(case), expected(case)
    assert result.findings == wanted.findings
    assert result.files.keys() == wanted.files.keys()
    for name, content in wanted.files.items():
        assert result.files[name].splitlines(True) == content.splitlines(True), name
    assert (result.output or b"").splitlines(True) == (wanted.output or b"").splitlines(True)


def test_a_second_run_changes_nothing(case):
    assert run_case(case, start="after").files == expected(case).files


def test_verify_finds_no_fault_and_no_loss(case, tree, run):
    folder = SCRIPT["GOLDEN"] / case
    command, *flags = SCRIPT["arguments_of"](case)
    if command not in ("convert", "split") or {"--out", "--diff", "--dry-run"} & set(flags):
        pytest.skip("it leaves the sources")
    tree(expected(case).files)
    result = run("verify", *flags, "--against", folder / "before", "--format=json")
    codes = json.loads(result.stdout)["summary"]["codes"]
    assert (result.exit_code, codes.keys() & {"value-lost", "comment-lost"}) == (0, set())
