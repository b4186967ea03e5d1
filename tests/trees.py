"""Invent a directory of trail files with its options, and judge what converting it does."""

import random
from typing import NamedTuple

import oracle
from drift import FAMILIES, Drift
from scribble import Scribbler

from migrate import convert_texts
from migrate.findings import ACCEPTABLE

REAL_DEVICES = ["ios-iphone", "ios-ipad", "android-phone", "android-tablet", "web"]
ELSEWHERE = "other/trail.yaml"
# `convert_texts` has no disk, so an `io-error` is an internal failure.
OUR_FAULTS = ("io-error", "verify-failed")


class Tree(NamedTuple):
    files: dict[str, str]
    options: dict[str, object]
    for_oracle: bool = True  # whether the tests' own reader can say what its devices run


class Fault(NamedTuple):
    kind: str
    detail: str


def invent(seed, scalars=()):
    rng = random.Random(seed)
    drift, options = Drift(rng, scalars), _options(rng)
    shape = rng.choice([_bundle, _named, _early, _trailmap, *[_beside_existing, _late_branch] * 4])
    files = shape(drift, options)
    elsewhere = _another_test(random.Random(f"devices {seed}"))
    if drift.chance(0.15):
        name = rng.choice(sorted(files))
        return Tree(
            files | elsewhere | {name: _mistyped(files[name], rng)}, options, for_oracle=False
        )
    return Tree(files | elsewhere, options, for_oracle=shape is not _early)


def texts(files):
    return {name: content.decode() for name, content in files.items()}


def owners(files):
    return [name.removesuffix(".trail.yaml") for name in files if name.endswith(".trail.yaml")]


def _options(rng):
    choices = {
        "target": (0.7, rng.choice(["2026.07", "2026.10"])),
        "collapse": (0.2, False),
        "upgrade": (0.1, False),
        "drop_unused": (0.15, True),
        "accept": (0.3, list(ACCEPTABLE)),
        "devices": (0.15, rng.sample(REAL_DEVICES, rng.randint(2, 5))),
        "platform": (0.3, "ios"),
    }
    options = {name: value for name, (odds, value) in choices.items() if rng.random() < odds}
    # Many invented files differ in their settings, and would otherwise never be merged.
    if "drop_unused" not in options:
        options.setdefault("accept", ["config-filled"])
    return options


def _another_test(rng):
    """A test in another directory, by which some devices are known."""
    keys = ", ".join(f"{device}: []" for device in _some(rng, [*REAL_DEVICES, "ios-revyl-cloud"]))
    return {ELSEWHERE: f"trail: [{{step: Go, recording: {{{keys}}}}}]\n"} if keys else {}


def _bundle(drift, options):
    return texts(drift.bundle())


def _named(drift, options):
    trail = drift.trail(*drift.plot(), drift.rng.choice(["ios", "android", None]))
    return texts({"pay-by-card.trail.yaml": Scribbler(drift.rng).document(trail)})


def _early(drift, options):
    late = drift.bundle(None, _some(drift.rng, FAMILIES[0])) if drift.chance(0.5) else {}
    return texts({"trail.yaml": Scribbler(drift.rng).document(drift.early()), **late})


def _trailmap(drift, options):
    files = {f"pay.{name}.shortcut.yaml": flat for name, flat in drift.shortcuts().items()}
    files["cart.waypoint.yaml"] = drift.waypoint()
    return texts({name: Scribbler(drift.rng).document(data) for name, data in files.items()})


def _mistyped(text, rng):
    """With one line as a slip of the hand leaves it."""
    lines = text.splitlines(keepends=True)
    at = rng.randrange(len(lines))
    line = lines[at]
    key, colon, value = line.partition(": ")
    slips = ["", f"#{line}", f"  {line}", line.replace("- ", "  ", 1), f"{key}:\n"]
    lines[at] = rng.choice([*slips, f"{key}{colon}!!str {value}", f"{key}{colon}[]\n"])
    return "".join(lines)


def _some(rng, devices):
    return rng.sample(devices, rng.randint(0, min(len(devices), 3)))


def _beside_existing(drift, options):
    """Legacy files beside a trail.yaml that someone wrote by hand."""
    rng, plot = drift.rng, drift.plot()
    newest = options.get("target") != "2026.07" and drift.chance(0.7)
    existing = Scribbler(rng).document(drift.unified(plot, newest))
    return texts({"trail.yaml": existing, **drift.bundle(plot, _some(rng, rng.choice(FAMILIES)))})


def _late_branch(drift, options):
    """A branch brings back legacy files, changed or not, after the bundle was converted."""
    rng, plot, devices = drift.rng, drift.plot(), drift.rng.choice(FAMILIES)
    early = texts(drift.bundle(plot, devices))
    files = convert_texts(early, **options | {"accept": list(ACCEPTABLE)}).files
    if "trail.yaml" not in files:
        return early
    if drift.chance(0.3):
        files |= texts({"trail.yaml": Scribbler(rng).document(oracle.load(files["trail.yaml"]))})
    files |= {name: text for name, text in early.items() if drift.chance(0.2)}
    return files | texts(drift.bundle(plot, _some(rng, rng.choice([devices, *FAMILIES[:3]]))))


def judge(tree):
    """The first way in which converting `tree` breaks the promise, or None."""
    files, options, for_oracle = tree
    result = convert_texts(files, **options)
    for found in result.findings:
        if found.code in OUR_FAULTS:
            return Fault(found.code, f"{found.path}:{found.line}: {found.message}")
    refused = {found.path for found in result.findings if found.severity == "error"}
    if changed := [name for name in sorted(refused) if result.files.get(name) != files.get(name)]:
        return Fault("refused-but-changed", changed[0])
    if not options.get("drop_unused") and (lost := _remarks(files) - _remarks(result.files)):
        return Fault("comment-lost", min(lost))
    again = convert_texts(result.files, **options)
    if again.files != result.files or again.ok != result.ok:
        return Fault("second-run", " ".join(found.message for found in again.findings))
    # What is accepted lets a device run something else, and says so.
    is_exact = set(options.get("accept", ())) <= {"config-filled"}
    if result.ok and for_oracle and is_exact and "trail.yaml" in result.files:
        before = {name: text for name, text in files.items() if name != ELSEWHERE}
        devices = _known(files, before, options)
        if "devices" not in options:
            devices += _served(before)
        return changed_run(before, result.files, devices, filled="accept" in options)
    return None


def changed_run(before, after, devices, filled=False):
    """If `filled`, a device may gain a setting that its file lacked."""
    for device in devices:
        actions, was = oracle.behaviour(before, device)
        actions_now, now = oracle.behaviour(after, device)
        if filled:
            was |= {key: now[key] for key in oracle.SETTINGS if was[key] is None}
        if (actions, was) != (actions_now, now):
            return Fault("runs-differently", f"{device}: {actions, was} is now {actions_now, now}")
    return None


def _served(files):
    """The devices with a file of their own, and those that trail.yaml names."""
    named = oracle.classifiers(files["trail.yaml"]) if "trail.yaml" in files else ()
    return sorted({*owners(files), *named} - {"all"})


def _known(files, bundle, options):
    """The listed devices, or else the tree's on the bundle's platforms, that ran the test."""
    devices = options.get("devices")
    if devices is None:
        platforms = {name.split("-")[0] for name in _served(bundle)}
        named = {*_served(bundle), *oracle.classifiers(files.get(ELSEWHERE, "{}"))}
        devices = [name for name in sorted(named - platforms) if name.split("-")[0] in platforms]
    return [device for device in devices if _was_offered(bundle, device)]


def _was_offered(bundle, device):
    name = oracle.file_run_by(bundle, device)
    if name is None:
        return False
    if name == "trail.yaml":
        platforms = {key.split("-")[0] for key in oracle.classifiers(bundle[name])} - {"all"}
    else:  # a blaze.yaml with a driver or selectors is for their platform
        platforms = oracle.platforms_shown(bundle[name]) if name == "blaze.yaml" else ()
    return not platforms or device.split("-")[0] in platforms


def _remarks(files):
    return oracle.remarks("\n".join(files.values()))
