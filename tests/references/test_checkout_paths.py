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
        "trailblaze run $GITHUB_WORKSPACE/main/trails/*/ios.trail.yaml -d ios",
        "trailblaze run repos/mobile/trails/*/ios.trail.yaml -d ios",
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


@pytest.mark.parametrize(
    "step",
    [
        "run: trailblaze run --device ios app/trails/*/ios.trail.yaml",
        "{working-directory: app, run: trailblaze run trails/pay/ios.trail.yaml}",
    ],
)
def test_a_workflow_stops_it_too_though_the_repository_has_such_a_directory(tree, run, step):
    steps = (
        f"    steps:\n      - {{uses: actions/checkout@v4, with: {{path: app}}}}\n      - {step}\n"
    )
    more = {".github/workflows/ui.yml": f"jobs:\n  ui:\n{steps}", "app/config.yaml": "a: b\n"}
    commit(tree(PAY | more))
    result = run("convert")
    assert result.exit_code == 1
    assert "But if app/ is no copy of this repository" in " ".join(result.stdout.split())


def test_a_clone_on_the_disk_has_trails_of_its_own(tree, run):
    commit(tree(PAY | {"a.sh": "trailblaze run app/trails/*/ios.trail.yaml\n"}))
    commit(tree({"app/README.md": ""}) / "app")
    assert run("convert").exit_code == 0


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
        {"a.sh": "trailblaze run app/trails/*/ios.trail.yaml\n", "app/trails/a/b.yaml": "c: d\n"},
        {"a.sh": "upload results/trails/**/*.yaml\n"},
        {"README.md": "Their test is app/trails/pay/ios.trail.yaml.\n"},
        {"src/test/ReaderTest.kt": 'val name = "app/trails/pay/ios.trail.yaml"\n'},
    ],
)
def test_a_path_that_is_not_to_these_trails_stays(tree, run, more):
    commit(tree(PAY | more))
    assert run("convert").exit_code == 0
    assert {path: Path(path).read_text() for path in more} == more
