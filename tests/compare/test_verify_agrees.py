"""`verify` passes whatever `convert`, `split` and twins wrote, and finds nothing lost in it."""

import json
import random
import shutil

import pytest
import trees

from migrate import convert_texts
from migrate.compare import compare
from migrate.settings.load import load_settings

LOSSES = {"comment-lost", "value-lost", "reworded", "no-platform"}
KEYS = ["ios", "ios-ipad", "ipad", "android", "android-phone", "phone", "web", "kiosk", "all"]


def write(place, texts):
    for name, text in texts.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(text.encode())


def objections(findings):
    return [found for found in findings if found["severity"] == "error" or found["code"] in LOSSES]


@pytest.fixture
def rewrite(tmp_path, run):
    """Run a command on the files. If it wrote, `verify` must agree, and the result is returned."""

    def check(name, files, command, *flags):
        old, new = tmp_path / str(name) / "old", tmp_path / str(name) / "new"
        write(old, files)
        shutil.copytree(old, new)
        done = run(command, new, "--format=json", *flags)
        assert "verify-failed" not in done.stdout, name
        if done.exit_code != 0:
            return None
        verdict = run("verify", new, "--against", old, "--format=json", *flags)
        assert objections(json.loads(verdict.stdout)["findings"]) == [], name
        paths = [path for path in new.rglob("*") if path.is_file()]
        return {path.relative_to(new).as_posix(): path.read_bytes().decode() for path in paths}

    return check


@pytest.mark.slow
@pytest.mark.parametrize("drop_unused", [False, True])
def test_after_convert(tmp_path, drop_unused):
    judged = 0
    for seed in range(60):
        files, options, _ = trees.invent(seed)
        options = {**options, "drop_unused": drop_unused}
        if not (result := convert_texts(files, **options)).ok:
            continue
        old, new = (tmp_path / str(seed) / name for name in ("old", "new"))
        write(old, files)
        write(new, result.files)
        with compare([new], str(old), load_settings(None, options)) as comparison:
            found = [f for f in comparison.findings if f.severity == "error" or f.code in LOSSES]
            assert found == [], seed
            judged += len(comparison.verdicts)
    assert judged > 30


@pytest.mark.slow
def test_after_splitting_what_convert_wrote(rewrite):
    changed = 0
    for seed in range(40):
        files, options, _ = trees.invent(seed)
        if (converted := convert_texts(files, **options)).ok:
            result = rewrite(seed, converted.files, "split")
            changed += result not in (None, converted.files)
    assert changed > 15


def keyed_trail(rng):
    """A trail whose drivers, skips and recordings each have some keys of their own."""
    keys = rng.sample(KEYS, rng.randint(1, 3))
    text = "config:\n  title: Pay # by card\n"
    if rng.random() < 0.3:
        text += f"  skip: {{{rng.choice(KEYS)}: Flaky}}\n"
    if rng.random() < 0.2:
        text += "  devices: {pair: {devices: {buyer: {classifier: ios}}}}\n"
    text += "trail:\n"
    for step in range(3):
        text += f"  - step: Press {step}\n    recording:\n"
        for key in rng.sample(keys, rng.randint(1, len(keys))):
            text += f"      {key}: [{{tapOnPoint: {{x: {rng.randint(1, 3)}, y: 0}}}}]\n"
    return text


@pytest.mark.slow
def test_after_splitting_any_keys(rewrite):
    written = 0
    for seed in range(80):
        rng = random.Random(seed)
        files = {rng.choice(["t/trail.yaml", "t/pay.trail.yaml"]): keyed_trail(rng)}
        flags = ["--accept=unsupported-key"]
        if rng.random() < 0.3:
            flags.append("--devices=" + ",".join(rng.sample(trees.REAL_DEVICES, 2)))
        written += rewrite(seed, files, "split", *flags) is not None
    assert written > 60


def mapped_per_platform(rng):
    """A trailmap whose waypoints and shortcuts were each written once for some platforms."""
    blocks = {"android": "androidAccessibility", "ios": "iosMaestro", "web": "web"}
    files = {"shop/trailmap.yaml": "id: shop\ntarget:\n  display_name: Shop\n"}
    for platform in rng.sample(sorted(blocks), rng.randint(2, 3)):
        for screen in ("home", "cart"):
            text = f"# The {screen} on {platform}.\nid: shop/{platform}/{screen}\n"
            text += f"description: {rng.choice(['A screen.', 'The screen.'])}\n"
            if rng.random() < 0.4:
                text += f"route: shop://{screen}/{rng.randint(1, 2)}\n"
            text += f"required:\n  - selector: {{{blocks[platform]}: {{textRegex: {screen}}}}}\n"
            files[f"shop/waypoints/{platform}/{screen}.waypoint.yaml"] = text
        files[f"shop/shortcuts/{platform}/open.shortcut.yaml"] = (
            f"id: shop_{platform}_open\ndescription: Open it {rng.randint(1, 2)}.\n"
            f"shortcut: {{from: shop/{platform}/home, to: shop/{platform}/cart}}\n"
            f"tools:\n  - tapOnPoint: {{x: {rng.randint(1, 2)}, y: 0}} # the tab\n"
        )
        if rng.random() < 0.7:
            files[f"trails/pay/{platform}.trail.yaml"] = (
                "- prompts:\n  - step: Open the cart\n    recording:\n      tools:\n"
                f"        - shop_{platform}_open: {{}}\n"
                f"        - assertWaypoint: {{waypoint: shop/{platform}/cart}}\n"
            )
    return files


@pytest.mark.slow
def test_after_merging_twins(rewrite):
    for seed in range(15):
        result = rewrite(seed, mapped_per_platform(random.Random(seed)), "convert", "--merge-twins")
        assert "id: shop/cart\n" in result["shop/waypoints/cart.waypoint.yaml"]
        assert "id: shop_open\n" in result["shop/shortcuts/open.shortcut.yaml"]
