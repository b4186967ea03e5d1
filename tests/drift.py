"""Invent bundles whose platforms have drifted apart."""

import copy

from scribble import Scribbler

AWKWARD = [
    "ON", "007", "7:30", "a #b", "", " lead", "two\nlines\n", "kept\n\n", "#no comment\nx", "null",
    "- x", "Café ☕", 'say "hi"', "a\\b", "{{USER}}", "x: y", "\u2028", "it's",
    "http://example.test/a", "a\tb",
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
OWN_TOOLS = ["shop_tap", "shop_type", "shop_assertPaid"]
DRIVERS = {
    "android": ["ANDROID_ONDEVICE_ACCESSIBILITY", "REVYL_ANDROID"],
    "ios": ["IOS_HOST", "IOS_AXE"],
    "web": ["PLAYWRIGHT_NATIVE", "PLAYWRIGHT_ELECTRON"],
}


class Drift:
    def __init__(self, rng, scalars=()):
        self.rng, self.scalars = rng, [*AWKWARD, *scalars]
        self.scalars += rng.choice([[], [], ["kept\n\n"], [rng.choice(AWKWARD)]]) * len(AWKWARD)
        self.drift = rng.choice([0.2, 1, 1])  # how readily the files of one test differ

    def chance(self, odds):
        return self.rng.random() < odds

    def differs(self, odds):
        return self.chance(odds * self.drift)

    def plot(self):
        """What the files of one test have in common: steps, an opening and a config."""
        return [self.step() for _ in range(self.rng.randint(0, 5))], self.opening(), self.config()

    def bundle(self, plot=None, devices=None):
        """{file name: bytes}"""
        rng, plot = self.rng, plot or self.plot()
        devices = rng.choice(FAMILIES) if devices is None else devices
        files = {f"{device}.trail.yaml": self.trail(*plot, device) for device in devices}
        if self.chance(0.5) or not devices:
            files["blaze.yaml"] = self.trail(*plot, None)
        return {name: Scribbler(rng).document(trail) for name, trail in files.items()}

    def calls(self, most=3):
        return [self.call() for _ in range(self.rng.randint(1, most))]

    def call(self):
        rng, text = self.rng, self.rng.choice(self.scalars)
        if self.chance(0.6):
            arguments = {
                key: rng.choice(self.scalars) for key in rng.sample("abc", rng.randint(0, 2))
            }
            if self.chance(0.2):
                arguments["more"] = [text, {"deep": ["x"], "none": None}]
            return {rng.choice(OWN_TOOLS): arguments}
        return rng.choice(
            [
                {"hideKeyboard": None},
                {"inputText": {"text": text}},
                {"openUrl": {"url": "http://example.test/a"}},
                {"launchApp": {"appId": "com.example.shop"}},
                {"tapOnElementBySelector": {"nodeSelector": {"iosMaestro": {"textRegex": text}}}},
                # Retired spellings.
                {"maestro": {"commands": ["back"]}},
                {"setClipboard": {"text": text}},
                {"clearAppData": {"packageName": "com.example.shop"}},
                {"assertVisibleBySelector": {"selector": {"textRegex": text}}},
            ]
        )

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
            "source": rng.choice(
                [{}, {"type": "HANDWRITTEN"}, {"type": "HANDWRITTEN", "reason": "why"}]
            ),
            rng.choice(["target", "app"]): "shop",
            "context": "Be brief.\nPay cash.\n",
            "displayName": rng.choice(self.scalars),
            "description": None,
        }
        return {key: value for key, value in choices.items() if self.chance(0.35)}

    def trail(self, steps, opening, config, device):
        rng = self.rng
        config = self.config() if self.differs(0.3) else dict(config)
        platform = (device or "ios").split("-")[0]
        if not self.differs(0.1) if device else self.chance(0.2):
            config["driver"] = DRIVERS[platform][self.differs(0.25)]
        if self.chance(0.3):
            config["platform"] = platform
        if self.chance(0.05):
            config["skip"] = rng.choice(["", "Flaky", "No layout: yet"])
        opening = self.opening() if self.differs(0.2) else opening
        steps = [self.drifted(step, device) for step in steps if not self.differs(0.08)]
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
        if self.differs(0.3):
            step["recording"] = rng.choice(
                [{"tools": self.calls()}] * 4 + [{"tools": []}, {"autoSatisfied": "true"}]
            )
        for call in step["recording"].get("tools", ()):
            if self.chance(0.3) and (arguments := next(iter(call.values()))) is not None:
                arguments["reasoning"] = f"note {rng.randrange(999)}\nmore"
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

    def unified(self, plot, newest):
        """A hand-written trail.yaml of the test. If `newest`, it uses what only 2026.10 loads."""
        rng, (steps, opening, config) = self.rng, plot
        keys = [*rng.choice(FAMILIES), *rng.choice([[], [], ["ios"], ["android"], ["kiosk-a"]])]
        keys = rng.choice([keys, keys, [*keys, "all"], ["all"]]) if newest else keys
        config = {k: v for k, v in config.items() if k not in ("source", "app", "displayName")}
        if self.chance(0.7):
            config["devices"] = self.devices(keys, newest)
        if self.chance(0.15):
            config["skip"] = {key: rng.choice(["Flaky", ""]) for key in keys if self.chance(0.4)}
        if newest and self.chance(0.1):
            config["metadata"] = {"owner": ["a", {"b": "c"}]}
        trail = {"config": self.shuffled(config)} if config or self.chance(0.2) else {}
        if self.chance(0.6 if opening else 0.1):
            calls = {key: rng.choice([self.call(), {"shop_signIn": {}}, {}]) for key in keys}
            trail["trailhead"] = {"step": "Start", **self.recording(calls)}
        steps = [step for step in steps if self.chance(0.9)] or [self.step()]
        trail["trail"] = [self.unified_step(step, keys) for step in steps]
        return self.shuffled(trail) if self.chance(0.2) else trail

    def devices(self, keys, newest):
        entries = {}
        for key in keys:
            driver = self.rng.choice(DRIVERS.get(key.split("-")[0], DRIVERS["android"]))
            forms = [{"driver": driver}, {"driver": driver, "locale": "fr"}, {"locale": "fr"}, {}]
            if self.chance(0.8):
                entries[key] = self.rng.choice([driver, *forms, None]) if newest else driver
        if newest and self.chance(0.2):
            pair = {"buyer": {"classifier": "ios-iphone"}, "seller": {"classifier": "android"}}
            entries["pair"] = {"devices": pair}
        return self.shuffled(entries)

    def unified_step(self, step, keys):
        kind, tools = next(iter(step)), step["recording"]["tools"]
        if self.chance(0.07):
            return {kind: step[kind], "recordable": "false"}
        bodies = {key: self.rng.choice([tools] * 4 + [self.calls(), []]) for key in keys}
        budget = {"maxRetries": "3"} if self.chance(0.05) else {}
        return self.shuffled({kind: step[kind], **budget, **self.recording(bodies)})

    def recording(self, bodies):
        bodies = {key: body for key, body in bodies.items() if self.chance(0.85)}
        return {"recording": self.shuffled(bodies)} if bodies or self.chance(0.2) else {}

    def early(self):
        """A unified trail in the spelling of June 2026."""
        rng = self.rng
        names = rng.sample(["android", "ios", "ios-ipad", "web"], rng.randint(1, 3))
        steps = [{name: self.calls() for name in names} for _ in range(rng.randint(1, 3))]
        return {
            "config": {"id": "shop/pay", "devices": names},
            "trailhead": {"step": "Start", "recording": {name: self.calls() for name in names}},
            "trail": [self.shuffled({"step": rng.choice(TEXTS), **step}) for step in steps],
        }

    def waypoint(self):
        keys = self.rng.sample(["required", "forbidden"], self.rng.randint(1, 2))
        header = {"id": "shop/cart", "description": self.rng.choice(self.scalars)}
        platforms = {"platforms": ["ios"]} if self.chance(0.2) else {}
        return self.shuffled(header | {key: self.selectors() for key in keys} | platforms)

    def shortcuts(self):
        """{platform: its file} of one shortcut."""
        rng = self.rng
        header = {"id": "shop_pay", "shortcut": {"from": "shop/cart", "to": "shop/paid"}}
        descriptions = [*TEXTS, "two\nlines\n"]
        return {
            platform: self.shuffled(
                header | {"description": rng.choice(descriptions), "tools": self.calls()}
            )
            for platform in rng.sample(["android", "ios", "web"], rng.randint(1, 3))
        }
