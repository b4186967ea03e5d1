"""A trail and its steps, in one shape for the legacy, early unified and unified formats.

A unified file keys its recordings, drivers and skips by classifier. A legacy file has one of each,
for whichever device runs the file. `Step.recordings`, `Trail.drivers` and `Trail.skip_reasons` give
those under the key `all`, so `lineage.resolve(step.recordings, device)` works for every format.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from migrate.lineage import ALL
from migrate.model.recording import Recording
from migrate.releases import Release
from migrate.source import Document, Node, Remarks, entries_of, mapping, sequence, text_of

# "early" is the unified format as it was spelled in June 2026, which no longer loads.
TrailFormat = Literal["legacy", "early", "unified"]
# What a step was written as. Only a legacy file has `- tools:` items and postconditions.
Origin = Literal["prompt", "trailhead", "tools", "postcondition"]

ROOT_KEYS = ("config", "trailhead", "trail")
STEP_KEYS = ("step", "verify", "recording", "recordable", "maxRetries")
DESCRIPTIVE_SETTINGS = ("id", "title", "description", "priority", "tags", "metadata")
RUN_SETTINGS = ("target", "context", "memory", "args")
DEFAULT_TRAILHEAD_TEXT = "Reach the trailhead starting state"

# An apostrophe within or after a word opens no quotation, and one within a word ends none.
_QUOTED = re.compile(
    r"""("[^"]*"|`[^`]*`|\u201c[^\u201c\u201d]*\u201d|\u2018[^\u2018\u2019]*\u2019"""
    r"""|(?<!\w)'(?:[^']|(?<=\w)'(?=\w))*'(?!\w))"""
)
_SPACE = re.compile(r"\s+")


@dataclass(slots=True, eq=False)
class Step:
    """One step of a trail, or its trailhead.

    It is not frozen, because that doubles the cost of making one.
    """

    node: Node
    origin: Origin
    kind: str = "step"  # or "verify"
    text: str = ""  # with its spaces normalised; "" if nobody worded it
    wording: Node | None = None  # the key that holds the text
    unrecordable: Node | None = None  # `recordable: false`, where that has an effect
    retries: Node | None = None  # `maxRetries`

    # The calls. A legacy step has `recording`, unless the LLM runs it. A unified step has
    # `by_classifier`, also where `recordable: false` turns those recordings off.
    recording: Recording | None = None
    by_classifier: dict[str, Recording] = field(default_factory=dict)
    # The sequences of tools that pairing knows the step by, if nobody worded it.
    tool_names: tuple[tuple[str, ...], ...] = ()

    # What a merge must carry over from a legacy step. A unified file is edited in place, so its
    # comments stay on their nodes.
    ignored: tuple[Node, ...] = ()  # keys that never changed the run
    above: Remarks = ()
    inside: Remarks = ()  # between the text and the tools
    beside: Remarks = ()  # on the line of `recording:` or `tools:`
    after: Remarks = ()  # after the tools, still within the step
    below: Remarks = ()  # after the step, at the end of its list

    @property
    def is_trailhead(self) -> bool:
        return self.origin == "trailhead"

    @property
    def recordable(self) -> bool:
        """Whether its recordings are replayed."""
        return self.unrecordable is None

    @property
    def budget(self) -> str:
        """The value of `maxRetries`, or ""."""
        return text_of(self.retries)

    @property
    def recordings(self) -> Mapping[str, Recording]:
        """The recordings by classifier. That of a legacy step is under `all`."""
        if self.recording:
            return {ALL: self.recording}
        return self.by_classifier

    @property
    def loose_bodies(self) -> list[Node]:
        """The classifiers' keys that an early file has directly on the step."""
        return [self.node[key] for key in loose_keys(self.node.data)]

    @property
    def written_bodies(self) -> list[Node]:
        """Every classifier's key of a unified step, even one that is empty or overridden."""
        return self.loose_bodies + entries_of(self.node.get("recording"))


@dataclass(slots=True, eq=False)
class Trail:
    """One trail file. Only its reader changes it."""

    document: Document
    format: TrailFormat = "legacy"
    config: dict[str, Node] = field(default_factory=dict)  # under today's names
    steps: list[Step] = field(default_factory=list)  # in running order, the trailhead first

    # The keyed parts of a unified file's config.
    devices: dict[str, Node] = field(default_factory=dict)  # by classifier, so without set-ups
    set_ups: dict[str, list[str]] = field(default_factory=dict)  # each with its classifiers
    skips: dict[str, Node] = field(default_factory=dict)  # without the blank ones, which skip none

    # The comments of a legacy file that belong to no step and no setting.
    header: Remarks = ()
    config_opening: Remarks = ()
    config_closing: Remarks = ()
    footer: Remarks = ()

    def setting(self, key: str) -> str:
        """Return the text of a config value, or "" if there is none."""
        return text_of(self.config.get(key)).strip()

    @property
    def trailhead(self) -> Step | None:
        if self.steps and self.steps[0].is_trailhead:
            return self.steps[0]
        return None

    @property
    def steps_after_trailhead(self) -> list[Step]:
        if self.trailhead:
            return self.steps[1:]
        return self.steps

    @property
    def drivers(self) -> dict[str, str]:
        """Each declared device's driver by classifier, or "" if it has none."""
        if self.format == "legacy":
            return self._setting_for_all("driver")
        return {key: driver_of(node) for key, node in self.devices.items()}

    @property
    def skip_reasons(self) -> dict[str, str]:
        """Why the trail is skipped, by classifier."""
        if self.format == "legacy":
            return self._setting_for_all("skip")
        return {key: text_of(node).strip() for key, node in self.skips.items()}

    @property
    def offering_keys(self) -> set[str]:
        """The keys that decide which platforms are offered the trail. A legacy file has none."""
        keys = set(self.devices)
        for step in self.steps:
            keys.update(step.by_classifier)
        return keys

    @property
    def classifiers(self) -> set[str]:
        """Every classifier that the file has as a key."""
        return self.offering_keys | self.skips.keys()

    def _setting_for_all(self, key: str) -> dict[str, str]:
        value = self.setting(key)
        if not value:
            return {}
        return {ALL: value}


def driver_of(device: Node) -> str:
    """Return the driver of an entry of `devices`, or "" if it names none."""
    if device.key is None:  # an item of an early file's list, which is only a name
        return ""
    if isinstance(device.data, dict):
        return text_of(device.get("driver")).strip()
    return text_of(device).strip()


def format_of(document: Document) -> TrailFormat:
    """Return the format that a trail file is written in, without checking that it is valid."""
    if is_legacy(document):
        return "legacy"
    if is_early(document):
        return "early"
    return "unified"


def is_legacy(document: Document) -> bool:
    """Return whether the file is a list, as only a legacy trail is."""
    return isinstance(document.data, list)


def is_early(document: Document) -> bool:
    """Return whether a unified file has any of the three spellings of June 2026.

    Those are a list for `devices`, a list of calls in the trailhead, and a classifier directly on
    a step.
    """
    root = mapping(document.data)
    if isinstance(mapping(root.get("config")).get("devices"), list):
        return True
    trailhead = mapping(root.get("trailhead"))
    for body in mapping(trailhead.get("recording")).values():
        if isinstance(body, list):
            return True
    steps = [trailhead, *sequence(root.get("trail"))]
    return any(loose_keys(step) for step in steps)


def is_outdated(document: Document, release: Release) -> bool:
    """Return whether a unified file is spelled otherwise than we write it for a release."""
    if is_early(document):
        return True
    return release.device_mappings and bool(find_bare_devices(document))


def find_bare_devices(document: Document) -> list[Node]:
    """Return the entries of `devices` that are only a driver's name, or empty."""
    config = document.root.get("config")
    if config is None:
        return []
    devices = config.get("devices")
    if devices is None or not isinstance(devices.data, dict):
        return []
    return [entry for entry in devices.children if not isinstance(entry.data, dict | list)]


def is_settings(document: Document) -> bool:
    """Return whether this is a workspace's `trailblaze.yaml`, which is no trail."""
    data = document.data
    return document.name == "trailblaze.yaml" and isinstance(data, dict) and "trail" not in data


def loose_keys(step: Any) -> list[str]:
    """Return the classifiers that an early file has directly on a step, outside `recording`."""
    keys = []
    for key, value in mapping(step).items():
        if key in STEP_KEYS or not isinstance(value, list):
            continue
        if all(isinstance(call, dict) for call in value):
            keys.append(key)
    return keys


def normalize_prompt(text: str) -> str:
    """Return a step's text with single spaces, so that texts that mean the same are equal.

    Spaces inside quotes stay, since the LLM types those or looks for them.
    """
    text = text.strip()
    if " ".join(text.split()) == text:
        return text
    parts = _QUOTED.split(text)  # every second part is a quotation
    for index in range(0, len(parts), 2):
        parts[index] = _SPACE.sub(" ", parts[index])
    return "".join(parts)
