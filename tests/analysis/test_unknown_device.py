import pytest
from shop_files import SHOP, waypoint

each_command = pytest.mark.parametrize(
    "command", ["coverage", "graph", "show shop/k.waypoint.yaml"]
)


@pytest.fixture(autouse=True)
def shop(tree):
    tree({**SHOP, "shop/k.waypoint.yaml": waypoint("shop/k", "kiosk")})


@each_command
@pytest.mark.parametrize(
    ("device", "hint"),
    [
        ("andriod", "'android'?"),
        ("andriod-phone", "'android-phone'?"),
        ("ios-ipda", "'ios-ipad'?"),
        ("ipad", "'ios-ipad'?"),
        ("kisok", "'kiosk'?"),
        ("tv", "--classifier tv."),
    ],
)
def test_a_device_that_nothing_knows_is_misuse(run, command, device, hint):
    result = run(*command.split(), "--device", device)
    assert (result.exit_code, result.stdout) == (3, "")
    assert hint in result.stderr
    assert run(*command.split(), "--device", device, "--classifier", device).exit_code == 0


@each_command
@pytest.mark.parametrize("device", ["web", "ios-watch", "kiosk", "kiosk-a", "tv", "foldable-x2"])
def test_a_device_may_be_usual_found_or_declared(tree, run, command, device):
    tree({"trail-migrate.toml": 'devices = ["tv"]\nparent = {foldable = "android"}'})
    assert run(*command.split(), "--device", device).exit_code == 0


def test_coverage_knows_the_devices_of_trails_and_of_its_list(tree, run):
    tree({"t/till.trail.yaml": "- prompts: [{step: Pay}]"})
    assert run("coverage", "--device", "till").exit_code == 0
    assert run("coverage", "--devices", "ios,tv").exit_code == 0
    assert run("coverage", "--devices", "ios,andriod").exit_code == 3
