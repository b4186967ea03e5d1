import json

import pytest


@pytest.mark.parametrize(
    ("arguments", "chain"),
    [
        ("ios iphone", "ios-iphone ios iphone"),
        ("ios-iphone", "ios-iphone ios"),
        ("android-phone-37", "android-phone-37 android-phone android"),
        ("foldable-x2 --parent foldable=android", "foldable-x2 foldable android"),
        ("a --parent a=b --parent b=a", "a b"),
        ("ios revyl-cloud", "ios-revyl-cloud ios-revyl ios revyl-cloud revyl"),
    ],
)
def test_chain(tree, run, arguments, chain):
    result = run("lineage", *arguments.split(), "--format", "json")
    assert json.loads(result.stdout)["chain"] == chain.split()


@pytest.mark.parametrize("device", [["ios-ipad"], ["ios", " ", "ipad"]])
def test_overrides_play_no_part_in_the_files(tree, run, device):
    result = run("lineage", *device, "--parent", "ios-ipad=android")
    files = "ios-ipad.trail.yaml, ios.trail.yaml, trail.yaml, blaze.yaml, trailblaze.yaml"
    assert result.stdout.splitlines()[1] == f"Files: {files}"


def test_saved_overrides_apply(tree, run):
    tree({"trail-migrate.toml": 'format = "sarif"\nparent = {kiosk = "android"}\n'})
    assert run("lineage", "kiosk").stdout.startswith("Chain: kiosk, android\n")


@pytest.mark.parametrize("arguments", [[], [" "], ["a", "--parent", "a=a"], ["a", "--parent", "a"]])
def test_misuse(tree, run, arguments):
    assert run("lineage", *arguments).exit_code == 3


def test_a_device_option_means_the_device(tree, run):
    tree({"trail.yaml": "trail: [{step: Pay, recording: {iphone: [{tap: {}}]}}]"})
    shown = run("show", ".", "--device", "ios-iphone").stdout
    assert run("lineage", "ios", "iphone").stdout.splitlines()[0] in shown
    assert "<- iphone" in shown
