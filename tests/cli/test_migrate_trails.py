import os
from pathlib import Path

import pytest
import yaml
from legacy_tree import BLAZE, files, link, trail

INPUTS = {"t/ios.trail.yaml": trail(1), "t/kiosk-a.trail.yaml": trail(2), "t/blaze.yaml": BLAZE}
GATE = "--fail-on-dropped-content"


def recorded(path):
    return sorted(yaml.safe_load(Path(path).read_text())["trail"][0]["recording"])


def test_every_stem_is_a_classifier_and_the_inputs_are_kept(tree, run):
    before = files(tree(INPUTS | {"t/below/web.trail.yaml": trail(3)}))
    result = run("migrate-trails", "t", GATE)
    assert result.exit_code == 0
    assert "warning shadowed-trail" in result.stdout
    assert "--keep-legacy" not in result.stdout
    assert recorded("t/trail.yaml") == ["ios", "kiosk-a"]
    assert [name for name, _ in files(".").items() - before.items()] == ["t/trail.yaml"]
    assert before.items() < files(".").items()


@pytest.mark.parametrize("output", ["merged.yaml", "new/folder/x.yaml", "t/all.trail.yaml"])
def test_the_output_may_go_anywhere(tree, run, output):
    tree(INPUTS)
    assert run("migrate-trails", "t", "-o", output).exit_code == 0
    assert recorded(output) == ["ios", "kiosk-a"]
    assert not os.path.exists("t/trail.yaml")


def test_an_earlier_output_is_replaced(tree, run):
    tree(INPUTS | {"merged.yaml": "old"})
    assert run("migrate-trails", "t", "--output", "merged.yaml").exit_code == 0
    assert recorded("merged.yaml") == ["ios", "kiosk-a"]


def test_an_existing_trail_is_merged_into(tree, run):
    tree({"t/web.trail.yaml": trail(3)})
    run("convert")
    tree(INPUTS)
    assert run("migrate-trails", "t").exit_code == 0
    assert recorded("t/trail.yaml") == ["ios", "kiosk-a", "web"]


@pytest.mark.parametrize(
    "kiosk",
    [
        "- config:\n    colour: teal\n" + trail(2),
        trail(2).replace("Press button 1", "Press button 1 again"),
    ],
)
def test_the_gate_fails_on_every_run_but_the_file_is_written(tree, run, kiosk):
    tree(INPUTS | {"t/kiosk-a.trail.yaml": kiosk})
    results = [run("migrate-trails", "t", *flags) for flags in ([GATE], [GATE], [])]
    assert [(r.exit_code, GATE in r.stderr) for r in results] == [(1, True), (1, True), (0, False)]
    # The `shadowed-trail` warning is allowed, so the verdict does not count it.
    assert results[0].stdout.splitlines()[0].endswith(" warning, which this run does not allow.")
    assert "more warning" not in results[0].stdout.splitlines()[0]
    assert recorded("t/trail.yaml") == ["ios", "kiosk-a"]


def test_a_bad_input_fails_and_nothing_is_written(tree, run):
    before = files(tree(INPUTS | {"t/web.trail.yaml": "- prompts: ["}))
    assert (run("migrate-trails", "t").exit_code, files(".")) == (1, before)


@pytest.mark.parametrize(
    "arguments",
    ["", "missing", "empty", "t/blaze.yaml", "t empty", "t -o t/./ios.trail.yaml", "t -o alias"],
)
def test_misuse(tree, run, arguments):
    tree(INPUTS | {"empty/README.md": ""})
    link("alias", "t/blaze.yaml")
    before = files(".")
    assert (run("migrate-trails", *arguments.split()).exit_code, files(".")) == (3, before)


def test_the_pins_choose_the_target(tree, run):
    ios = "- config: {driver: IOS_HOST}\n" + trail(1)
    tree({"trails/t/ios.trail.yaml": ios, "setup.sh": "TRAILBLAZE_VERSION=2026.11.12\n"})
    assert "Target 2026.10, from setup.sh:1" in run("migrate-trails", "trails/t").stdout
    config = yaml.safe_load(Path("trails/t/trail.yaml").read_text())["config"]
    assert config["devices"] == {"ios": {"driver": "IOS_HOST"}}


def test_an_old_pin_stops_it(tree, run):
    pin = {"setup.sh": "TRAILBLAZE_VERSION=2026.06.01\n"}
    before = files(tree({"trails/t/ios.trail.yaml": trail(1)} | pin))
    result = run("migrate-trails", "trails/t")
    assert (result.exit_code, files(".")) == (1, before)
    assert "old-pin" in result.stdout
    assert run("migrate-trails", "trails/t", "--accept", "old-pin").exit_code == 0
