"""Merge the files' `config`, apart from drivers and skips, which are keyed by classifier."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from migrate.ledger import Ledger
from migrate.merge.keys.roster import Roster
from migrate.model import shape
from migrate.model.unified import DESCRIPTIVE_SETTINGS, RUN_SETTINGS
from migrate.pairing.track import Track
from migrate.phrasing import listed
from migrate.source import Node, Unquoted, indent, read_text

Holder = tuple[Track, Node]
_SOURCE_KEYS = {"type": "source", "reason": "sourceReason"}


@dataclass(slots=True, eq=False)
class Entry:
    """One key of `config` or of `metadata`, or one tag, whose `name` is None."""

    name: str | None
    holders: list[Holder] = field(default_factory=list)  # they agree; the first gives the text
    losers: list[Holder] = field(default_factory=list)  # these become comments
    blanks: list[Holder] = field(default_factory=list)  # these leave only their comments
    united: list[Entry] = field(default_factory=list)  # its tags or keys, if the files differ


def merge_config(tracks: Sequence[Track], roster: Roster, ledger: Ledger) -> list[Entry]:
    """The entries of the merged config, in the order of their first appearance.

    `platform` is left among the blanks.
    """
    groups: dict[str, list[Holder]] = {}
    for track in tracks:
        for name, node in track.trail.config.items():
            if name in ("driver", "skip") and shape.text(node).strip():
                continue
            groups.setdefault("metadata" if name == "source" else name, []).append((track, node))
    entries = []
    for name, group in groups.items():
        given = [(track, node) for track, node in group if has_value(node)]
        entry = Entry(name, blanks=[holder for holder in group if holder not in given])
        if name == "platform" or not given:
            entry.blanks = group
        elif name in RUN_SETTINGS:
            _run_setting(entry, given, roster, ledger)
        elif name in ("tags", "metadata"):
            _unite(entry, given, ledger)
        elif name in DESCRIPTIVE_SETTINGS:
            # A `displayName` is the title only if no file has one.
            _first_wins(entry, sorted(given, key=lambda holder: holder[1].key != name), ledger)
        else:
            _unknown(entry, given, roster, ledger)
        entries.append(entry)
    return entries


def has_value(node: Node) -> bool:
    return node.data is not None if node.key == "source" else bool(setting_value(node))


def setting_value(node: Node) -> object:
    """A setting's value, in a form that is equal for two that Trailblaze reads alike."""
    data = node.data
    if node.key == "args" and isinstance(data, dict):
        return {name: _declaration(argument) for name, argument in data.items()}
    return data.strip() if isinstance(data, str) and not isinstance(data, Unquoted) else data


def _declaration(argument: object) -> tuple[object, ...]:
    """An argument's type, description and default.

    `email: string` is short for `email: {type: string}`, and that for `email: {}`.
    """
    keys = argument if isinstance(argument, dict) else {"type": argument}
    return keys.get("type", "string"), keys.get("description"), keys.get("default")


def report_filled(name: str, giver: Node, track: Track, roster: Roster, ledger: Ledger) -> None:
    """Report that `track` lacks a run setting that the result has.

    An argument with no default is an error, unless it is accepted.
    """
    place = track.document.root.children[0] if track.document.root.children else track.document.root
    devices = roster.devices_of(track)
    source = giver.source.path.rpartition("/")[2]
    if name == "args" and (required := without_default(giver)):
        cause = f"This file lacks {listed(required)}, which {source} has in `args` with no default."
        ledger.refuse_unless_accepted(
            place, "config-conflict", cause, "Add a default there", devices
        )
    else:
        message = f"This file has no `{name}`, so its devices take that of {source}."
        ledger.warn(place, "config-filled", f"{message} Check that it suits them.", devices)


def _split(entry: Entry, given: Sequence[Holder]) -> None:
    value = setting_value(given[0][1])
    for holder in given:
        (entry.holders if setting_value(holder[1]) == value else entry.losers).append(holder)


def _first_wins(entry: Entry, given: Sequence[Holder], ledger: Ledger) -> None:
    _split(entry, given)
    for _, node in entry.losers:
        message = f"{given[0][0].name} has another `{entry.name}`, so this one is {ledger.fate}."
        ledger.warn(node, "kept-as-comment", f"{message} Keep the one that you prefer.")


def _run_setting(entry: Entry, given: Sequence[Holder], roster: Roster, ledger: Ledger) -> None:
    name, (first, node) = entry.name or "", given[0]
    harmful = name == "args" and without_default(node) and roster.tracks
    if first.role == "hidden" or (first.role == "fallback" and harmful):
        entry.losers = list(given)
    else:
        _split(entry, given)
        for track in roster.tracks:
            if all(track is not other for other, _ in given):
                report_filled(name, node, track, roster, ledger)
    for _, holder in entry.holders:
        if holder.key == "app":
            cause = "`app` became `target`. Releases from 2026.04.16 on ignored it"
            ledger.warn(holder, "retired-tool", f"{cause}, so check that it names your app.")
    for track, loser in entry.losers:
        if track.binding:
            cause = f"`{loser.key}` differs from that of {first.name}, which wins: a trail has one."
            ledger.refuse_unless_accepted(loser, "config-conflict", cause, "Make them equal")
        else:
            message = f"This `{loser.key}` would change what other files' devices run."
            ledger.warn(loser, "kept-as-comment", f"{message} It is {ledger.fate}.")


def without_default(args: Node) -> list[str]:
    return [
        f"`{argument.key or argument.value_text()}`"
        for argument in args.children
        if not (isinstance(argument.data, dict) and argument.data.get("default") is not None)
    ]


def _unknown(entry: Entry, given: Sequence[Holder], roster: Roster, ledger: Ledger) -> None:
    for track, node in given:
        if track.role == "existing":  # it may be newer than this tool
            entry.holders.append((track, node))
            continue
        entry.losers.append((track, node))
        if entry.name == "electron" and track.binding:
            _electron(node, ledger)
        else:
            message = f"A unified trail has no `{node.key}`, so it is {ledger.fate}."
            ledger.warn(node, "kept-as-comment", message)


def _electron(node: Node, ledger: Ledger) -> None:
    cause = "A unified trail has no `electron`."
    way_out = "Move it under `target.electron` in the app's trailmap.yaml"
    ledger.refuse_unless_accepted(node, "unsupported-key", cause, way_out)
    if (found := ledger.findings[-1]).accepted:
        advice = "Name the app in the trail's `target`, and paste this into its trailmap.yaml:"
        block = f"target:\n{indent(node.text(), 2)}"
        ledger.findings[-1] = replace(found, message=f"{found.message} {advice}\n{block}")


def _unite(entry: Entry, given: Sequence[Holder], ledger: Ledger) -> None:
    """Give the entry the tags or the metadata of all the files.

    A `source` is a part of `metadata`, so it holds no text of the entry's own.
    """
    entry.holders = list(given)
    if all(node.key != "source" and node.data == given[0][1].data for _, node in given):
        return
    parts: dict[object, tuple[str | None, list[Holder]]] = {}
    for track, node in given:
        for name, part in parts_of(node):
            parts.setdefault(name or repr(part.data), (name, []))[1].append((track, part))
    for name, holders in parts.values():
        entry.united.append(united := Entry(name))
        _first_wins(united, holders, ledger)
    for track, node in given:
        for key in node.children if node.key == "source" else ():
            if key.data is None:
                entry.united.append(Entry(key.key, blanks=[(track, key)]))
            elif not isinstance(key.data, str):
                entry.united.append(Entry(key.key, losers=[(track, key)]))
                message = f"`metadata` holds only text, so `{key.key}` is {ledger.fate}."
                ledger.warn(key, "kept-as-comment", message)


def parts_of(node: Node) -> Iterator[tuple[str | None, Node]]:
    """Each tag without a name, each key of `metadata`, and each text of `source` by its new key."""
    if node.key == "tags":
        yield from ((None, tag) for tag in shape.items(node))
    elif node.key == "metadata":
        yield from ((key.key, key) for key in shape.entries(node))
    elif isinstance(node.data, str):
        yield "source", node
    else:
        keys = [key for key in shape.entries(node) if isinstance(key.data, str)]
        if node.data.get("type") is None:
            yield "source", read_text(node.source.path, 'source: ""\n').root["source"]
        for key in keys:
            name = key.key or ""
            yield _SOURCE_KEYS.get(name, f"source{name[:1].upper()}{name[1:]}"), key
