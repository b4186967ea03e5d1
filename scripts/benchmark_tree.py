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

FLEETS = (
    ("android-phone", "ios-iphone"),
    ("android-phone", "android-tablet", "ios-ipad", "ios-iphone"),
    ("android", "ios", "web"),
    ("android-phone", "ios-ipad", "ios-iphone"),
    ("android",),
)
PLATFORMS = {
    "android": ("ANDROID_ONDEVICE_INSTRUMENTATION", "androidAccessibility"),
    "ios": ("IOS_HOST", "iosMaestro"),
    "web": ("PLAYWRIGHT_NATIVE", "web"),
}
ACTIONS = ("Choose", "Change", "Confirm", "Cancel", "Search for", "Review", "Save", "Remove")
THINGS = ("seat", "fare", "hotel", "transfer", "passport", "meal", "voucher", "itinerary", "bag")
CITIES = ("Lisbon", "Zürich", "Osaka", "Lima", "Accra", "Tromsø", "Perth", "Québec")


class Step(NamedTuple):
    key: str
    text: str
    targets: tuple[str, ...]
    comment: str = ""


def journey(rng: random.Random) -> list[Step]:
    steps = []
    for leg in range(1, rng.randint(6, 15)):
        thing, city = rng.choice(THINGS), rng.choice(CITIES)
        targets = tuple(f"{city} {rng.choice(THINGS)}" for _ in range(rng.randint(1, 3)))
        comment = f"Prices for {city} arrive late on leg {leg}." if rng.random() < 0.15 else ""
        if leg % 4:
            key, text = "step", f"{rng.choice(ACTIONS)} the {thing} for leg {leg} to {city}"
        else:
            key, text = "verify", f"Leg {leg} lists the {thing} in {city}"
        steps.append(Step(key, text, targets, comment))
    return steps


def as_recorded(steps: list[Step], rng: random.Random) -> list[Step]:
    """The journey with one platform's drift."""
    at = rng.randrange(len(steps))
    extra = Step("step", "Decline the offer of notifications", ("Not now",))
    reworded = steps[at]._replace(text=f"{steps[at].text} again")
    drifts = [[steps[at]], [extra, steps[at]], [], [reworded]]
    return [*steps[:at], *rng.choices(drifts, (7, 1, 1, 1))[0], *steps[at + 1 :]]


def trail(name: str, steps: list[Step], platform: str | None) -> str:
    lines = ["- config:", f"    id: travel/{name}", f"    title: Book {name}", "    target: travel"]
    if platform:
        lines += [f"    platform: {platform}", f"    driver: {PLATFORMS[platform][0]}"]
    lines.append("- prompts:")
    for step in steps:
        lines += [f"    # {step.comment}"] * bool(step.comment)
        lines.append(f"    - {step.key}: {step.text}")
        if platform:
            tool = "tapOnElementBySelector" if step.key == "step" else "assertVisibleBySelector"
            lines += ["      recording:", "        tools:"]
            for target in step.targets:
                lines += [
                    f"          - {tool}:",
                    f"              reason: The screen offers {target}, which this step is about.",
                    "              nodeSelector:",
                    f"                {PLATFORMS[platform][1]}:",
                    f'                  textRegex: "{target}"',
                ]
    return "\n".join(lines) + "\n"


def write_tree(root: Path, bundles: int, seed: int = 1) -> None:
    rng = random.Random(seed)
    for number in range(bundles):
        name = f"trip-{number}"
        steps = journey(rng)
        recorded = {platform: as_recorded(steps, rng) for platform in PLATFORMS}
        files = {"blaze.yaml": trail(name, steps, None)} if rng.random() < 0.6 else {}
        for device in rng.choice(FLEETS):
            platform = device.partition("-")[0]
            files[f"{device}.trail.yaml"] = trail(name, recorded[platform], platform)
        directory = root / "trails" / f"region-{number // 50}" / name
        directory.mkdir(parents=True)
        for file, text in files.items():
            (directory / file).write_bytes(text.encode())


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    write_tree(Path(sys.argv[1]), *map(int, sys.argv[2:]))
