"""Merge the files' `config`, apart from drivers and skips, which are keyed by classifier."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from migrate.ledger import Ledger
from migrate.merge.roster import Roster
from migrate.model.trail import DESCRIPTIVE_SETTINGS, RUN_SETTINGS
from migrate.pairing.track import Holder, Track
from migrate.phrasing import join_names
from migrate.source import Node, Unquoted, entries_of, indent, items_of, mapping, read_text, text_of

# A unified trail has no `source`. Its keys go into `metadata` under these names.
_SOURCE_KEYS = {"type": "source", "reason": "sourceReason"}


@dataclass(slots=True, eq=False)
class ConfigEntry:
    """One key of the merged `config` or of its `metadata`; or one tag, whose `name` is None."""

    name: str | None
    holders: list[Holder] = field(default_factory=list)  # they agree; the first gives the text
    losers: list[Holder] = field(default_factory=list)  # these become comments
    blanks: list[Holder] = field(default_factory=list)  # these leave only their comments
    parts: list[ConfigEntry] = field(default_factory=list)  # its tags or keys, if the files differ


class ConfigPart(NamedTuple):
    """A tag, or a key that belongs in `metadata`."""

    name: str | None  # in the unified file; None for a tag
    node: Node


def merge_config(tracks: Sequence[Track], roster: Roster, ledger: Ledger) -> list[ConfigEntry]:
    """Return the entries of the merged config, in the order of their first appearance.

    `platform` is left among the blanks, since only the keys of the result show whether it is lost.
    """
    entries = []
    for name, holders in _group_by_name(tracks).items():
        entry = ConfigEntry(name)
        entries.append(entry)
        given = []
        for holder in holders:
            if name != "platform" and has_value(holder.node):
                given.append(holder)
            else:
                entry.blanks.append(holder)
        if not given:
            continue

        if name in RUN_SETTINGS:
            _merge_run_setting(entry, given, roster, ledger)
        elif name == "tags":
            _unite(entry, given, ledger)
            _report_gained_tags(given, roster, ledger)
        elif name == "metadata":
            _unite(entry, given, ledger)
        elif name in DESCRIPTIVE_SETTINGS:
            # An old spelling comes last: a `displayName` is the title only if no file has one.
            given.sort(key=lambda holder: holder.node.key != name)
            _let_first_win(entry, given, ledger)
        else:
            _merge_unknown(entry, given, ledger)
    return entries


def _group_by_name(tracks: Sequence[Track]) -> dict[str, list[Holder]]:
    groups: dict[str, list[Holder]] = {}
    for track in tracks:
        for name, node in track.trail.config.items():
            if name in ("driver", "skip") and text_of(node).strip():
                continue  # `devices.py` keys it
            if name == "source":
                name = "metadata"
            groups.setdefault(name, []).append(Holder(track, node))
    return groups


def find_config_node(track: Track) -> Node:
    """Return the place for a finding about a file's config, or about what it lacks."""
    root = track.document.root
    if root.children:
        return root.children[0]
    return root


def has_value(node: Node) -> bool:
    """Return whether a setting says anything. Even `source: {}` does: the trail has a source."""
    if node.key == "source":
        return node.data is not None
    return bool(setting_value(node))


def setting_value(node: Node) -> object:
    """Return a setting's value, in a form that is equal for two that Trailblaze reads alike."""
    data = node.data
    if node.key == "args" and isinstance(data, dict):
        return {name: _expand_declaration(argument) for name, argument in data.items()}
    if isinstance(data, str) and not isinstance(data, Unquoted):
        return data.strip()
    return data


def _expand_declaration(argument: object) -> dict[str, object]:
    """Return the declaration of one of `args` in full.

    `email: string` is short for `email: {type: string}`, and so is `email: {}`.
    """
    keys = argument if isinstance(argument, dict) else {"type": argument}
    return {
        "type": keys.get("type", "string"),
        "description": keys.get("description"),
        "default": keys.get("default"),
    }


def _list_required_args(args: Node) -> list[str]:
    """Return the names of the `args` that have no default, each in backticks."""
    names = []
    for argument in args.children:
        if mapping(argument.data).get("default") is None:
            names.append(f"`{argument.key or argument.value_text()}`")
    return names


def _compare_with_first(entry: ConfigEntry, given: Sequence[Holder]) -> None:
    """Make those that agree with the first file the entry's holders, and the others its losers."""
    value = setting_value(given[0].node)
    for holder in given:
        if setting_value(holder.node) == value:
            entry.holders.append(holder)
        else:
            entry.losers.append(holder)


def _let_first_win(entry: ConfigEntry, given: Sequence[Holder], ledger: Ledger) -> None:
    _compare_with_first(entry, given)
    winner = given[0].track
    for _, node in entry.losers:
        message = f"{winner.name} has another `{entry.name}`, so this one is {ledger.fate}."
        ledger.warn(node, "kept-as-comment", f"{message} Keep the one that you prefer.")


# Settings that change the run: a trail has one of each, for all its devices


def _merge_run_setting(
    entry: ConfigEntry, given: Sequence[Holder], roster: Roster, ledger: Ledger
) -> None:
    name = entry.name or ""
    first = given[0]
    if _may_serve_everyone(first.track, first.node):
        _compare_with_first(entry, given)
        givers = {holder.track for holder in given}
        for track in roster.tracks:
            if track not in givers:
                _report_filled(name, first, track, roster, ledger)
    else:
        entry.losers = list(given)

    for _, node in entry.holders:
        if node.key == "app":
            cause = "`app` became `target`. Releases from 2026.04.16 on ignored it"
            ledger.warn(node, "retired-tool", f"{cause}, so check that it names your app.")
    for track, node in entry.losers:
        if track.binding:
            cause = (
                f"`{node.key}` differs from that of {first.track.name}, which wins: "
                "a trail has one."
            )
            ledger.refuse_unless_accepted(node, "config-conflict", cause, "Make them equal")
        else:
            message = f"This `{node.key}` would change what other files' devices run."
            ledger.warn(node, "kept-as-comment", f"{message} It is {ledger.fate}.")


def _may_serve_everyone(track: Track, setting: Node) -> bool:
    """Return whether a file's run setting may become that of the whole trail.

    Nobody ran a hidden file. And an argument that only blaze.yaml requires would make the runs of
    all the other devices fail.
    """
    if track.role == "hidden":
        return False
    if track.role == "fallback" and setting.key == "args" and not track.binding:
        return not _list_required_args(setting)
    return True


def _report_filled(name: str, giver: Holder, track: Track, roster: Roster, ledger: Ledger) -> None:
    """Report that `track` lacks a run setting that the result takes from `giver`.

    An argument with no default is a conflict, since the device's runs do not pass it.
    """
    source = giver.track
    node = find_config_node(track)
    devices = roster.devices_of(track)
    if name == "args" and _list_required_args(giver.node):
        required = join_names(_list_required_args(giver.node))
        cause = f"This file lacks {required}, which {source.name} has in `args` with no default."
        ledger.refuse_unless_accepted(
            node, "config-conflict", cause, "Add a default there", devices
        )
    else:
        cause = f"This file has no `{name}`, so its devices would take that of {source.name}."
        way_out = "Add it here or remove it there"
        ledger.refuse_unless_accepted(node, "config-filled", cause, way_out, devices)


# Keys that a unified trail does not have


def _merge_unknown(entry: ConfigEntry, given: Sequence[Holder], ledger: Ledger) -> None:
    for holder in given:
        track, node = holder
        if track.role == "existing":  # the key may be newer than this program
            entry.holders.append(holder)
            continue
        entry.losers.append(holder)
        if entry.name == "electron" and track.binding:
            _report_electron(node, ledger)
        else:
            message = f"A unified trail has no `{node.key}`, so it is {ledger.fate}."
            ledger.warn(node, "kept-as-comment", message)


def _report_electron(node: Node, ledger: Ledger) -> None:
    """Refuse to lose `electron`, which starts the app. If that is accepted, say where it goes."""
    cause = "A unified trail has no `electron`."
    way_out = "Move it under `target.electron` in the app's trailmap.yaml"
    ledger.refuse_unless_accepted(node, "unsupported-key", cause, way_out)
    found = ledger.findings[-1]
    if found.accepted:
        advice = "Name the app in the trail's `target`, and paste this into its trailmap.yaml:"
        block = f"target:\n{indent(node.text(), 2)}"
        ledger.findings[-1] = replace(found, message=f"{found.message} {advice}\n{block}")


# Tags and metadata: the result has those of every file


def _unite(entry: ConfigEntry, given: Sequence[Holder], ledger: Ledger) -> None:
    """Give the entry a part for each tag or key that any of the files has."""
    entry.holders = list(given)
    first = given[0].node
    if all(node.key != "source" and node.data == first.data for _, node in given):
        return  # the first file's text serves as it is

    parts: dict[str, ConfigEntry] = {}  # by a key's name, or a tag's value
    candidates: dict[str, list[Holder]] = {}
    for track, node in given:
        for part in parts_of(node):
            identity = part.name or repr(part.node.data)
            parts.setdefault(identity, ConfigEntry(part.name))
            candidates.setdefault(identity, []).append(Holder(track, part.node))
    for identity, part_entry in parts.items():
        _let_first_win(part_entry, candidates[identity], ledger)
        entry.parts.append(part_entry)

    for track, node in given:
        if node.key == "source":
            entry.parts += _keep_source_keys_without_text(track, node, ledger)


def _report_gained_tags(given: Sequence[Holder], roster: Roster, ledger: Ledger) -> None:
    """Report each file that would gain tags from a device's file, since `--tags` selects by them.

    The tags of blaze.yaml or trail.yaml describe the whole test, so every device may have them.
    """
    owners = _find_device_tags(given)
    for track in roster.tracks:
        gained = []
        giver_names = set()
        for tag, tracks in owners.items():
            if track not in tracks:
                gained.append(f"`{tag}`")
                giver_names.add(tracks[0].name)
        if not gained:
            continue
        tags = join_names(gained)
        givers = join_names(sorted(giver_names))
        cause = (
            f"This file's `tags` lack {tags} of {givers}, "
            "so a job that selects by tag would gain its devices."
        )
        node = track.trail.config.get("tags") or find_config_node(track)
        way_out = "Give the files the same tags"
        ledger.refuse_unless_accepted(
            node, "config-filled", cause, way_out, roster.devices_of(track)
        )


def _find_device_tags(given: Sequence[Holder]) -> dict[str, list[Track]]:
    """Return each tag that only devices' files have, with those files."""
    owners: dict[str, list[Track]] = {}
    general_tags = set()
    for track, node in given:
        for item in items_of(node):
            tag = text_of(item)
            owners.setdefault(tag, []).append(track)
            if track.role != "device":
                general_tags.add(tag)
    for tag in general_tags:
        del owners[tag]
    return owners


def _keep_source_keys_without_text(track: Track, source: Node, ledger: Ledger) -> list[ConfigEntry]:
    """Return entries that keep what `parts_of` leaves out of a `source`."""
    entries = []
    for key in source.children:
        if key.data is None:
            entries.append(ConfigEntry(key.key, blanks=[Holder(track, key)]))
        elif not isinstance(key.data, str):
            entries.append(ConfigEntry(key.key, losers=[Holder(track, key)]))
            message = f"`metadata` holds only text, so `{key.key}` is {ledger.fate}."
            ledger.warn(key, "kept-as-comment", message)
    return entries


def parts_of(node: Node) -> list[ConfigPart]:
    """Return each item of `tags`, each key of `metadata`, or each text of `source`."""
    if node.key == "tags":
        return [ConfigPart(None, tag) for tag in items_of(node)]
    if node.key == "metadata":
        return [ConfigPart(key.key, key) for key in entries_of(node)]
    if isinstance(node.data, str):
        return [ConfigPart("source", node)]

    keys = entries_of(node)
    parts = []
    if node.data.get("type") is None:  # an empty `source` still says that the trail has one
        blank = read_text(node.source.path, 'source: ""\n').root["source"]
        parts.append(ConfigPart("source", blank))
    for key in keys:
        if isinstance(key.data, str):
            name = key.key or ""
            prefixed = "source" + name[:1].upper() + name[1:]
            parts.append(ConfigPart(_SOURCE_KEYS.get(name, prefixed), key))
    return parts
