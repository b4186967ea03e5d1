"""A device that two unrelated keys reach is judged too: ios-ipad reads `ios`, and then `ipad`."""

import pytest

HEADER = "id: go\ndescription: Go.\nshortcut: {from: shop/home, to: shop/cart}\n"
TRAIL = "config: {devices: {android: {}, ios: {}}}\ntrail:\n  - step: Pay\n    recording:\n"


def taps(x):
    return f"[{{tapOnPoint: {{x: {x}, y: 0}}}}]"


def waypoint(**texts):
    blocks = [f"{key}: {{required: [{{selector: {{text: '{x}'}}}}]}}\n" for key, x in texts.items()]
    return {"cart.waypoint.yaml": "id: shop/cart\n" + "".join(blocks)}


def shortcut(**points):
    bodies = [f"{key}: {taps(x)}\n" for key, x in points.items()]
    return {"go.shortcut.yaml": HEADER + "".join(bodies)}


def trail(**points):
    recordings = [f"      {key}: {taps(x)}\n" for key, x in points.items()]
    return {"pay/trail.yaml": TRAIL + "".join(recordings)}


def legacy(name, x):
    step = f"step: Pay, recording: {{tools: {taps(x)}}}"
    return {f"pay/{name}.trail.yaml": f"- prompts: [{{{step}}}]\n"}


@pytest.fixture
def verify(tree, run):
    def compare(old, new, *flags):
        tree({f"old/{path}": text for path, text in old.items()})
        tree({f"new/{path}": text for path, text in new.items()})
        return run("verify", "new", "--against", "old", *flags)

    return compare


@pytest.mark.parametrize("make", [waypoint, shortcut, trail])
def test_a_family_key_that_hides_a_segment_key_fails(verify, make):
    result = verify(make(all=1, ipad=2), make(all=1, ipad=2, ios=1))
    assert result.exit_code == 1
    assert "On ios-ipad, " in result.output


@pytest.mark.parametrize("make", [waypoint, shortcut, trail])
def test_a_segment_key_that_comes_to_light_fails(verify, make):
    result = verify(make(all=1, ipad=2, ios=1), make(all=1, ipad=2))
    assert result.exit_code == 1
    assert "On ios-ipad, " in result.output


@pytest.mark.parametrize("make", [waypoint, shortcut, trail])
def test_a_family_key_that_changes_no_device_passes(verify, make):
    result = verify(make(all=1, ipad=2), make(all=1, ipad=2, android=1))
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("make", [waypoint, shortcut, trail])
def test_a_device_of_the_company_is_judged_too(verify, make):
    flags = ("--classifier", "kiosk-wide")
    result = verify(make(all=1, wide=2), make(all=1, wide=2, kiosk=1), *flags)
    assert result.exit_code == 1
    assert "On kiosk-wide, " in result.output


def test_the_trail_that_a_file_was_merged_into_is_judged(verify):
    old = trail(all=1, ipad=2) | legacy("android", 3)
    result = verify(old, trail(all=1, ipad=2, android=3, ios=1))
    assert result.exit_code == 1
    assert "On ios-ipad, " in result.output


def test_a_device_with_only_a_segment_key_keeps_the_test(tree, run):
    """`ipad` names no platform, so a new key `android` would take the trail from iOS."""
    for_ipad = f"trail:\n  - step: Pay\n    recording:\n      ipad: {taps(2)}\n"
    root = tree({"pay/trail.yaml": for_ipad} | legacy("android", 3))
    result = run("convert")
    assert result.exit_code == 1
    assert "error device-undeclared" in result.output and "ipad runs on ios" in result.output
    assert (root / "pay/trail.yaml").read_text() == for_ipad
    assert run("convert", "--check", "--accept", "device-undeclared").output.count("error") == 0

    assert run("convert", "--target", "2026.10").exit_code == 0
    assert "    ios: {}\n" in (root / "pay/trail.yaml").read_text()
