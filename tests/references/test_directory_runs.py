"""A run whose path stays can still change. Its device shows what the trails alone cannot."""

import pytest
from legacy_tree import BLAZE, commit, files, trail

PAY = {"trails/pay/blaze.yaml": BLAZE, "trails/pay/android.trail.yaml": trail(1, 2)}


def job(device):
    return {"ci.sh": f"trailblaze run trails --device {device}\n"}


def test_other_prompts_stop_the_run_until_the_devices_are_listed(tree, run):
    commit(tree(PAY | job("ios")))
    before, result = files("."), run("convert")
    assert (result.exit_code, files(".")) == (1, before)
    assert "ci.sh:1: On ios this ran the blaze.yaml of" in result.stdout
    assert run("convert", "--devices", "android,ios").exit_code == 0
    assert run("verify", "--against", "HEAD", "--devices", "android,ios").exit_code == 0


@pytest.mark.parametrize(
    "more",
    [
        job("android"),
        job("ios") | {"trails/pay/android.trail.yaml": trail(1)},
        job("ios") | {"trails/pay/ios-iphone.trail.yaml": trail(1)},
    ],
)
def test_a_platform_that_runs_the_same_needs_nothing(tree, run, more):
    commit(tree(PAY | more))
    assert run("convert").exit_code == 0


@pytest.mark.parametrize("path", ["trails/pay.trail.yaml", "trails/*.trail.yaml"])
@pytest.mark.parametrize(("device", "exit_code"), [("ios", 0), ("android/emulator-5554", 1)])
def test_a_named_test_keeps_its_replay_on_the_jobs_platform(tree, run, path, device, exit_code):
    test = {"trails/pay.trail.yaml": "- config: {platform: ios}\n" + trail(1)}
    commit(tree(test | {"ci.sh": f"trailblaze run {path} --device {device}\n"}))
    assert run("convert").exit_code == exit_code
    assert run("convert", "--accept", "stale-reference").exit_code == 0
    assert run("convert", "--check", "--strict").exit_code == 0


@pytest.mark.parametrize(
    ("flags", "stops"),
    [
        ("-d ios", True),
        ("-d android", False),
        ("-d ios --tags ios", False),
        ("-d ios --no-use-recorded-steps", False),
    ],
)
def test_a_replay_of_another_platform_s_file_stops_the_run(tree, run, flags, stops):
    script = f"trailblaze run trails {flags}\n"
    commit(tree({"trails/pay/android.trail.yaml": trail(1), "ci.sh": script}))
    result = run("convert")
    assert (result.exit_code == 1) == stops
    assert ("On ios this replayed another" in result.stdout) == stops


@pytest.mark.parametrize(("flags", "code"), [("", 1), ("-d android", 0)])
def test_another_phone_s_skip_stops_a_run_that_names_no_device(tree, run, flags, code):
    pay = {
        "trails/pay/android.trail.yaml": trail(1),
        "trails/pay/ios.trail.yaml": "- config:\n    skip: Flaky\n- prompts:\n  - step: Go\n",
    }
    commit(tree(pay | {"ci.sh": f"trailblaze run trails {flags}\n"}))
    assert run("convert").exit_code == code
