#!/usr/bin/env python3
"""Write a legacy repository for the benchmark: benchmark_tree.py DIR BUNDLES [SEED]

Each bundle is one journey through a travel app, recorded on one to four devices. As in real
repositories, devices add, skip and reword steps, some files have comments, and siblings of one
family usually agree. All of it converts without an error.
"""

from __future__ import annotations

import random
import sys
from pathlib import Path
from typing import NamedTuple

DEVICE_SETS = (
    ("android-phone", "ios-iphone"),
    ("android-phone", "android-tablet", "ios-ipad", "ios-iphone"),
    ("android", "ios", "web"),
    ("android-phone", "ios-ipad", "ios-iphone"),
    ("android",),
)
DRIVERS = {
    "android": "ANDROID_ONDEVICE_INSTRUMENTATION",
    "ios": "IOS_HOST",
    "web": "PLAYWRIGHT_NATIVE",
}
SELECTOR_KEYS = {"android": "androidAccessibility", "ios": "iosMaestro", "web": "web"}
ACTIONS = ("Choose", "Change", "Confirm", "Cancel", "Search for", "Review", "Save", "Remove")
THINGS = ("seat", "fare", "hotel", "transfer", "passport", "meal", "voucher", "itinerary", "bag")
CITIES = ("Lisbon", "Zürich", "Osaka", "Lima", "Accra", "Tromsø", "Perth", "Québec")


class JourneyStep(NamedTuple):
    key: str  # "step" or "verify"
    text: str
    targets: tuple[str, ...]  # the texts on the screen that its calls select
    comment: str = ""


def invent_journey(rng: random.Random) -> list[JourneyStep]:
    """Return the steps of one test, of which every fourth is a check."""
    steps = []
    for leg in range(1, rng.randint(6, 15)):
        thing, city = rng.choice(THINGS), rng.choice(CITIES)
        targets = tuple(f"{city} {rng.choice(THINGS)}" for _ in range(rng.randint(1, 3)))
        comment = ""
        if rng.random() < 0.15:
            comment = f"Prices for {city} arrive late on leg {leg}."
        if leg % 4:
            key, text = "step", f"{rng.choice(ACTIONS)} the {thing} for leg {leg} to {city}"
        else:
            key, text = "verify", f"Leg {leg} lists the {thing} in {city}"
        steps.append(JourneyStep(key, text, targets, comment))
    return steps


def add_drift(steps: list[JourneyStep], rng: random.Random) -> list[JourneyStep]:
    """Return the journey as one platform has it: perhaps with a step added, cut or reworded."""
    at = rng.randrange(len(steps))
    extra = JourneyStep("step", "Decline the offer of notifications", ("Not now",))
    reworded = steps[at]._replace(text=f"{steps[at].text} again")
    drifts = [[steps[at]], [extra, steps[at]], [], [reworded]]
    (replacement,) = rng.choices(drifts, weights=(7, 1, 1, 1))
    return steps[:at] + replacement + steps[at + 1 :]


def format_trail(name: str, steps: list[JourneyStep], platform: str | None) -> str:
    """Return the text of a legacy file. Without a platform it has no recordings."""
    lines = ["- config:", f"    id: travel/{name}", f"    title: Book {name}", "    target: travel"]
    if platform:
        lines += [f"    platform: {platform}", f"    driver: {DRIVERS[platform]}"]
    lines.append("- prompts:")
    for step in steps:
        if step.comment:
            lines.append(f"    # {step.comment}")
        lines.append(f"    - {step.key}: {step.text}")
        if platform:
            tool = "tapOnElementBySelector" if step.key == "step" else "assertVisibleBySelector"
            lines += ["      recording:", "        tools:"]
            for target in step.targets:
                lines += [
                    f"          - {tool}:",
                    f"              reason: The screen offers {target}, which this step is about.",
                    "              nodeSelector:",
                    f"                {SELECTOR_KEYS[platform]}:",
                    f'                  textRegex: "{target}"',
                ]
    return "\n".join(lines) + "\n"


def write_tree(root: Path, bundles: int, seed: int = 1) -> None:
    """Write the bundles below `root`. The same seed always gives the same bytes."""
    rng = random.Random(seed)
    for number in range(bundles):
        name = f"trip-{number}"
        steps = invent_journey(rng)
        recorded = {platform: add_drift(steps, rng) for platform in DRIVERS}
        files = {}
        if rng.random() < 0.6:
            files["blaze.yaml"] = format_trail(name, steps, None)
        for device in rng.choice(DEVICE_SETS):
            platform = device.partition("-")[0]
            files[f"{device}.trail.yaml"] = format_trail(name, recorded[platform], platform)
        directory = root / "trails" / f"region-{number // 50}" / name
        directory.mkdir(parents=True)
        for file, text in files.items():
            (directory / file).write_bytes(text.encode())


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    write_tree(Path(sys.argv[1]), *map(int, sys.argv[2:]))
