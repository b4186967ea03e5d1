"""Invent bundles whose platforms have drifted apart."""

import copy

from scribble import Scribbler

AWKWARD = [
    "ON", "007", "7:30", "a #b", "", " lead", "two\nlines\n", "kept\n\n", "#no comment\nx", "null",
    "- x", "Café ☕", 'say "hi"', "a\\b", "{{USER}}", "x: y", "\u2028", "it's",
]  # fmt: skip
TEXTS = ["Open the cart", "Tap next", "Pay now", "Turn it on", "Turn it off", "Type: a #1", "Wait"]
FAMILIES = [
    ["android", "ios"],
    ["android-phone", "android-tablet", "ios-iphone", "ios-ipad"],
    ["ios", "ios-ipad"],
    ["android-phone", "android-phone-37", "android-tablet", "web"],
    ["ios-iphone"],
    ["android", "ios", "web"],
]
TOOLS = ["tapOn", "inputText", "tapOnElementBySelector", "shop_assertPaid", "maestro", "launchApp"]


class Drift:
    def __init__(self, rng, scalars=()):
        self.rng, self.scalars = rng, [*AWKWARD, *scalars]

    def chance(self, odds):
        return self.rng.random() < odds

    def bundle(self):
        """{file name: bytes}"""
        rng = self.rng
        steps = [self.step() for _ in range(rng.randint(0, 5))]
        opening, config = self.opening(), self.config()
        devices = rng.choice(FAMILIES)
        files = {f"{d}.trail.yaml": self.trail(steps, opening, config, d) for d in devices}
        if self.chance(0.5):
            files["blaze.yaml"] = self.trail(steps, opening, config, None)
        return {name: Scribbler(rng).document(trail) for name, trail in files.items()}

    def calls(self, most=3):
        rng, calls = self.rng, []
        for _ in range(rng.randint(1, most)):
            arguments = {
                key: rng.choice(self.scalars) for key in rng.sample("abc", rng.randint(0, 2))
            }
            if self.chance(0.2):
                arguments["more"] = [rng.choice(self.scalars), {"deep": ["x"]}]
            calls.append({rng.choice(TOOLS): arguments})
        return calls

    def selectors(self):
        texts = self.rng.sample(self.scalars, self.rng.randint(1, 3))
        return [{"selector": {"iosMaestro": {"textRegex": text}}} for text in texts]

    def shuffled(self, mapping):
        items = list(mapping.items())
        return dict(self.rng.sample(items, len(items))) if self.chance(0.5) else mapping

    def step(self):
        kind = "verify" if self.chance(0.2) else "step"
        return {kind: self.rng.choice(TEXTS), "recording": {"tools": self.calls()}}

    def opening(self):
        return self.rng.choice(
            [
                *[None] * 5,
                {"tools": self.calls(1)},
                {"tools": self.calls()},
                {"tools": []},
                {"trailhead": "shop_signIn"},
                {"trailhead": {"step": self.rng.choice(TEXTS)}},
                {"trailhead": {"step": "Start", "maxRetries": "2", "tools": self.calls()}},
                {"trailhead": {"tools": self.calls()}},
                {"maestro": ["back", {"tapOn": "x"}]},
            ]
        )

    def config(self):
        rng = self.rng
        choices = {
            "id": "shop/pay",
            "title": rng.choice(self.scalars),
            "tags": rng.sample(["smoke", "slow", "a b"], rng.randint(0, 2)),
            "metadata": {rng.choice(["owner", "case"]): rng.choice(self.scalars)},
            "source": rng.choice([{}, {"type": "HANDWRITTEN"}, {"type": "X", "reason": "why"}]),
            rng.choice(["target", "app"]): "shop",
            "context": "Be brief.\nPay cash.\n",
            "displayName": rng.choice(self.scalars),
            "description": None,
        }
        return {key: value for key, value in choices.items() if self.chance(0.35)}

    def trail(self, steps, opening, config, device):
        rng = self.rng
        config = self.config() if self.chance(0.3) else dict(config)
        platform = (device or "ios").split("-")[0]
        if self.chance(0.9 if device else 0.2):
            config["driver"] = f"{platform.upper()}_{rng.choice('AAAB')}"
        if self.chance(0.3):
            config["platform"] = platform
        if self.chance(0.05):
            config["skip"] = rng.choice(["", "Flaky", "No layout: yet"])
        opening = self.opening() if self.chance(0.2) else opening
        steps = [self.drifted(step, device) for step in steps if self.chance(0.92)]
        if self.chance(0.2):
            steps.insert(rng.randint(0, len(steps)), self.drifted(self.step(), device))
        if self.chance(0.1):
            rng.shuffle(steps)
        cut = rng.randint(0, len(steps)) if self.chance(0.2) else len(steps)
        items = [{"config": config}] * bool(config) + [opening] * bool(opening)
        items += [{"prompts": steps[:cut]}] + [{"tools": self.calls()}] * self.chance(0.1)
        return items + [{"prompts": steps[cut:]}] * (cut < len(steps))

    def drifted(self, step, device):
        rng, step = self.rng, copy.deepcopy(step)
        kind = next(iter(step))
        if self.chance(0.1):
            step[kind] = rng.choice([step[kind] + " again", step[kind].upper() + ".\n"])
        if self.chance(0.3):
            step["recording"] = rng.choice(
                [{"tools": self.calls()}] * 4 + [{"tools": []}, {"autoSatisfied": "true"}]
            )
        for call in step["recording"].get("tools", ()):
            if self.chance(0.3):
                next(iter(call.values()))["reasoning"] = f"note {rng.randrange(999)}\nmore"
        if self.chance(0.07 if device else 0.9):
            del step["recording"]
        extras = {
            "recordable": rng.choice(["false", "true"]),
            "maxRetries": rng.choice("39"),
            "postcondition": {"waypoint": "shop/home"},
            "owner": "someone",
        }
        step |= {key: value for key, value in extras.items() if self.chance(0.04)}
        return dict(rng.sample(list(step.items()), len(step))) if self.chance(0.1) else step
