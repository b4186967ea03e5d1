"""A small legacy repository with one of everything, and ways to look at a tree."""

import os
import subprocess
import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "migrate"]


def trail(*taps):
    """A legacy trail with one recorded step for each number, which is where it taps."""
    steps = (
        f"    - step: Press button {number}\n"
        "      recording:\n"
        "        tools:\n"
        f"          - tapOnPoint: {{x: {x}, y: 1}}  # measured at {x}\n"
        for number, x in enumerate(taps, 1)
    )
    return "- prompts:\n" + "".join(steps)


def shortcut(selector):
    return (
        "id: shop_openCart\n"
        "shortcut:\n  from: shop/home\n  to: shop/cart\n"
        f"tools:\n  - tapOnElementBySelector:\n      nodeSelector:\n        {selector}:\n"
        "          textRegex: Cart\n"
    )


BLAZE = "- prompts:\n    - step: Press button 1\n"
WAYPOINT = "id: shop/cart\nrequired:\n  - selector:\n      iosMaestro:\n        textRegex: Total\n"
UNPLACED = trail(1)  # under a name that gives no platform
REPOSITORY = {
    "trails/pay/blaze.yaml": BLAZE,
    "trails/pay/android.trail.yaml": trail(1),
    "trails/pay/ios.trail.yaml": trail(2),
    "trails/pay/ios-ipad.trail.yaml": trail(3),
    "trails/smoke.trail.yaml": "- config:\n    platform: web\n" + trail(4),
    "shop/shortcuts/android/openCart.shortcut.yaml": shortcut("androidAccessibility"),
    "shop/shortcuts/ios/openCart.shortcut.yaml": shortcut("iosMaestro"),
    "shop/waypoints/cart.waypoint.yaml": WAYPOINT,
    "ci/run.sh": "trailblaze run trails/pay/ios.trail.yaml\n",
}


def contents(root):
    """Each file's bytes and whether it is executable, each link's target, and None for a folder."""
    found = {}
    for path in Path(root).rglob("*"):
        name = path.relative_to(root).as_posix()
        if ".git" in name.split("/"):
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        elif path.is_dir():
            found[name] = None
        else:
            found[name] = path.read_bytes(), bool(path.stat().st_mode & 0o100)
    return found


def files(root):
    return {name: content for name, content in contents(root).items() if content is not None}


def link(name, target):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    os.symlink(target, name)


def commit(directory):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Add files"]):
        subprocess.run(["git", *command], cwd=directory, check=True)
