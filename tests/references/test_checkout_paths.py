"""A CI job may check the repository out into a directory, and name the trails below that."""

from pathlib import Path

import pytest
from legacy_tree import commit, files, trail

PAY = {"trails/pay/android.trail.yaml": trail(1), "trails/pay/ios.trail.yaml": trail(2)}


@pytest.mark.parametrize(
    "line",
    [
        "trailblaze run app/trails/*/android.trail.yaml -d android",
        "trailblaze run ../app/trails/pay/ios.trail.yaml",
        'trailblaze run "$WORKSPACE/app/trails/pay/ios.trail.yaml"',
        "upload ./app/trails/pay/ios.trail.yaml",
        "find app/trails -name '*.trail.yaml' | xargs yamllint",
        "rg --files -g android.trail.yaml app/trails | xargs trailblaze run -d android",
        "cd app && trailblaze run trails/pay/ios.trail.yaml",
    ],
)
def test_a_path_below_a_checkout_stops_the_run(tree, run, line):
    commit(tree(PAY | {"a.sh": f"{line}\n"}))
    before, result = files("."), run("convert")
    assert (result.exit_code, files(".")) == (1, before)
    assert "a.sh:1: " in result.stdout


def test_the_advice_settles_it(tree, run):
    commit(tree(PAY | {"a.sh": "trailblaze run app/trails/pay/ios.trail.yaml\n"}))
    advice = "Write app/trails/pay/trail.yaml here, and pass --device ios to Trailblaze."
    assert advice in run("convert").stdout
    Path("a.sh").write_text("trailblaze run --device ios app/trails/pay/trail.yaml\n")
    assert run("convert").exit_code == 0
    assert run("verify", "--against", "HEAD").exit_code == 0


@pytest.mark.parametrize(
    "more",
    [
        {"a.sh": "trailblaze run app/trails/scan/ios.trail.yaml\n"},
        {"a.sh": "trailblaze run app/flows/pay/ios.trail.yaml\n"},
        {"a.sh": "trailblaze run app/trails/*/ios.trail.yaml\n", "app/README.md": ""},
        {"README.md": "Their test is app/trails/pay/ios.trail.yaml.\n"},
        {"src/test/ReaderTest.kt": 'val name = "app/trails/pay/ios.trail.yaml"\n'},
    ],
)
def test_a_path_that_is_not_to_these_trails_stays(tree, run, more):
    commit(tree(PAY | more))
    assert run("convert").exit_code == 0
    assert {path: Path(path).read_text() for path in more} == more
