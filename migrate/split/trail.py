"""Split a unified trail into one legacy file for each classifier.

Each file is put together from slices of the unified text, so values keep their spelling and
comments stay beside what they describe.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence

from migrate.conversion import Options
from migrate.findings import Finding
from migrate.lineage import (
    ALL,
    FALLBACK_NAME,
    GENERIC_NAMES,
    TRAIL_SUFFIX,
    USUAL_CLASSIFIERS,
    USUAL_LOCAL_CLASSIFIERS,
    Lineage,
    stem_of,
)
from migrate.merge.comments import comments_above_marker
from migrate.model.bundle import Names
from migrate.model.trail import ROOT_KEYS, STEP_KEYS, Step, Trail, driver_of
from migrate.phrasing import join_names
from migrate.source import Document, Node, Remarks, as_item, indent, join_paragraphs
from migrate.split.files import (
    SplitFiles,
    SplitLedger,
    deliver_labelled_comments,
    require_file_safe,
)

# A unified trail ignores these config keys, but a legacy file would obey them.
_DORMANT_KEYS = ("platform", "driver", "source", "app", "electron")
# A legacy `source.type` is one of Trailblaze's constants. Other text would not load there.
_SOURCE_TYPE = re.compile(r"[A-Z_]*")


def split_trail(trail: Trail, options: Options) -> SplitFiles:
    """Return the legacy files that replace a unified trail. Raises Refusal."""
    ledger = SplitLedger(options)
    paths = _choose_paths(trail, options)
    texts = {key: _LegacyWriter(trail, key, ledger).write() for key in paths}
    texts = deliver_labelled_comments(texts)
    # Narrow first: once ios.trail.yaml exists, an iPad without its own file yet would run that.
    writes = {}
    for key in reversed(paths):
        writes[paths[key]] = trail.document.saved(texts[key])
    findings = [
        *ledger.collect_warnings(),
        *_warn_of_devices_without_file(trail, paths, options),
        *_warn_of_devices_newly_served(trail, paths, options),
    ]
    return SplitFiles.replacing(trail.document, paths, writes, findings)


class _LegacyWriter:
    """Writes the legacy file of one classifier.

    Most methods return parts: comment lines and keys with their values, all at column 0.
    """

    def __init__(self, trail: Trail, classifier: str, ledger: SplitLedger) -> None:
        self._trail = trail
        self._root = trail.document.root
        self._classifier = classifier
        self._ledger = ledger
        self._lineage = ledger.options.lineage

    def write(self) -> str:
        """Return the file's text: the config, the trailhead, and then the rest in its order."""
        root = self._root
        blocks = [self._add_comments_above(root.get("config"), self._write_config())]
        trailhead_first = sorted(root.children, key=lambda node: node.key != "trailhead")
        for node in trailhead_first:
            if node.key != "config":
                blocks.append(self._add_comments_above(node, self._write_root_key(node)))
        blocks.append("\n".join(root.closing).rstrip("\n"))

        header = list(root.children[0].above)
        above_the_marker = comments_above_marker(self._trail.document)
        if above_the_marker is not None:
            header.insert(len(above_the_marker), "---")
        return "\n".join([*header, join_paragraphs(blocks)]) + "\n"

    def _add_comments_above(self, root_key: Node | None, text: str) -> str:
        # The comments above the first key are the file's header, and stay on top.
        if root_key is None or root_key is self._root.children[0]:
            return text
        return "\n".join([*root_key.above, text])

    def _write_root_key(self, node: Node) -> str:
        """Return the `- trailhead:` or `- prompts:` item, or a comment for an unknown key."""
        if node.key not in ROOT_KEYS:
            return self._ledger.comment_out_unsupported(node)
        if not node.data:
            return "\n".join(node.comments)
        if node.key == "trailhead" and self._trail.trailhead:
            parts = self._write_step(self._trail.trailhead)
            return as_item(_format_section("trailhead", parts, node.opening))
        items = []
        for step in self._trail.steps_after_trailhead:
            item = as_item("\n".join([*step.node.opening, *self._write_step(step)]))
            items.append("\n".join([*step.node.above, item]))
        items.append("\n".join(node.closing))
        return as_item(_format_section("prompts", [join_paragraphs(items)], node.opening))

    # Steps

    def _write_step(self, step: Step) -> list[str]:
        """Return a step's keys, with only this device's recording."""
        parts = []
        for node in step.node.children:
            if node.key == "recording":
                parts += self._write_recording(step, node)
            elif node.key not in STEP_KEYS:
                parts += [*node.above, self._ledger.comment_out_unsupported(node)]
            elif node.key == "recordable" and step.is_trailhead:
                parts += [*node.above, self._ledger.comment_out_harmless(node)]
            else:
                parts.append(node.block())
        return [*parts, *step.node.closing]

    def _write_recording(self, step: Step, node: Node) -> list[str]:
        bodies = [recording.node for recording in step.recordings.values()]
        parts = _list_shared_comments(node, bodies)
        own = self._lineage.resolve(step.recordings, self._classifier)
        if own is None:
            return parts
        if step.is_trailhead:
            return parts + _write_trailhead_call(own.node)
        return [*parts, _format_section("recording", [own.node.block("tools")])]

    # The config

    def _write_config(self) -> str:
        """Return the `- config:` item, or only its comments if nothing in it is for this device."""
        parts = self._write_config_entries()
        opening: Remarks = ()
        if config := self._root.get("config"):
            opening = config.opening
            parts += config.closing
        if _has_a_key(parts):
            return as_item(_format_section("config", parts, opening))
        if not self._trail.steps_after_trailhead:  # a file of nothing but comments does not load
            parts.append("- config: {}")
        return "\n".join([*opening, *parts])

    def _write_config_entries(self) -> list[str]:
        """Return this device's entries of `config`. `platform` takes the place of `devices`."""
        platform_parts = []
        if platform := self._lineage.platform(self._classifier):
            platform_parts.append(f"platform: {platform}")

        parts: list[str] = []
        for key, node in self._trail.config.items():
            if key == "devices":
                parts += platform_parts
                parts += self._write_driver(node)
            elif key == "skip":
                parts += _list_shared_comments(node, self._trail.skips.values())
                if skip := self._lineage.resolve(self._trail.skips, self._classifier):
                    parts.append(skip.block("skip"))
            elif key == "metadata" and isinstance(node.data, dict) and node.data:
                parts += self._write_metadata(node)
            elif key in _DORMANT_KEYS:
                parts += [*node.above, self._ledger.comment_out_harmless(node)]
            else:
                parts.append(node.block())
        if "devices" not in self._trail.config:
            parts += platform_parts
        return parts

    def _write_driver(self, devices: Node) -> list[str]:
        """Return what `devices` becomes: the `driver` of this device, and comments."""
        parts = _list_shared_comments(devices, devices.children)
        for entry in devices.children:
            if entry.key not in self._trail.devices:  # a set-up of several devices
                parts += [*entry.above, self._ledger.comment_out_unsupported(entry)]

        own = self._lineage.resolve(self._trail.devices, self._classifier)
        if own is None:
            return parts
        if not own.children:  # `ios: IOS_HOST`, or `ios: {}`
            if driver_of(own):
                return [*parts, own.block("driver")]
            return parts + _list_comments(own)
        parts += [*own.above, *own.opening]
        for node in own.children:
            if node.key != "driver":
                parts += [*node.above, self._ledger.comment_out_unsupported(node)]
            elif driver_of(own):
                parts.append(node.block())
            else:
                parts += _list_comments(node)
        return [*parts, *own.closing]

    def _write_metadata(self, metadata: Node) -> list[str]:
        """Return `metadata`, and the `source` block that a merge had folded into it."""
        # A legacy file's metadata holds only text.
        texts = {}
        for node in metadata.children:
            if node.data is None or isinstance(node.data, str):
                texts[node.key] = node
        source_type = texts.get("source")
        if source_type and not _SOURCE_TYPE.fullmatch(source_type.data or ""):
            source_type = None
        reason = None
        if source_type:
            reason = texts.get("sourceReason")

        entries = []
        for node in metadata.children:
            if node is source_type or node is reason:
                continue
            if node.key in texts:
                entries.append(node.block())
            else:
                entries += [*node.above, self._ledger.comment_out_harmless(node)]
        entries += metadata.closing

        parts = list(metadata.above)
        if _has_a_key(entries):
            parts.append(_format_section("metadata", entries, metadata.opening))
        else:
            parts += [*metadata.opening, *entries]
        if source_type:
            parts += _write_source(source_type, reason)
        return parts


def _write_source(source_type: Node, reason: Node | None) -> list[str]:
    """Return the legacy `source` block, from the metadata's `source` and `sourceReason`."""
    comments = []
    entries = []
    if source_type.data:
        entries.append(source_type.block("type"))
    else:
        comments = _list_comments(source_type)
    if reason:
        entries.append(reason.block("reason"))
    if not entries:
        return [*comments, "source: {}"]
    return [*comments, _format_section("source", entries)]


def _write_trailhead_call(body: Node) -> list[str]:
    """Return a unified trailhead's one call as a list of `tools`. Raises Refusal."""
    if not body.children:
        return [*_list_comments(body), "tools: []"]
    call, *others = body.children
    if others:
        cause = "A trailhead has one tool call for each classifier. Move the others to a step."
        raise others[0].refusal("invalid-shape", cause)
    return [*body.above, _format_section("tools", [call.as_item(), *body.closing], body.opening)]


def _format_section(key: str, parts: Sequence[str], opening: Remarks = ()) -> str:
    """Return `key:` with the first `opening` comment on its line, above the indented parts."""
    head = " ".join([f"{key}:", *opening[:1]])
    body = "\n".join([*opening[1:], *parts])
    return f"{head}\n{indent(body, 2)}"


def _has_a_key(parts: Sequence[str]) -> bool:
    """Return whether the parts have more than comments and blank lines."""
    lines = "\n".join(parts).split("\n")
    return any(line and not line.startswith("#") for line in lines)


def _list_comments(node: Node) -> list[str]:
    """Return every comment of a node that is itself left out."""
    return [*node.above, *node.comments]


def _list_shared_comments(keyed: Node, owned: Collection[Node]) -> list[str]:
    """Return the comments of a map by classifier that every file gets.

    Each of the `owned` entries takes its comments to the files that use it. The other entries are
    empty, so no file uses them, and their comments would be lost.
    """
    if not keyed.children:
        return _list_comments(keyed)
    comments = [*keyed.above, *keyed.opening]
    for entry in keyed.children:
        if entry not in owned:
            comments += _list_comments(entry)
    return [*comments, *keyed.closing]


# Which files are written, and which devices notice the change of names


def _choose_paths(trail: Trail, options: Options) -> dict[str, str]:
    """Return the path of each classifier's file, broad first. Raises Refusal.

    `all` stands for every other device, and its file is blaze.yaml.
    """
    document = trail.document
    lineage = options.lineage
    declared: dict[str, Node] = {}
    for keyed in _list_keyed_maps(trail):
        declared.update(keyed)
    require_file_safe(declared)
    classifiers = set(declared)
    if not trail.offering_keys:
        classifiers.add(ALL)

    served = classifiers.union(_find_devices_needing_a_file(trail, classifiers, options))
    # A trail keyed only by `ipad` names no platform, so every device is offered it. With only
    # ios-ipad.trail.yaml, the others would lose it; with one file, they would get its calls.
    offered_to_all = not lineage.platforms_named(trail.offering_keys)
    needs_fallback = offered_to_all and bool(lineage.platforms_named(served))
    if needs_fallback:
        served.add(ALL)

    directory = posixpath.dirname(document.path)
    if document.name not in GENERIC_NAMES:
        _require_usable_name(trail, classifiers, options)
        is_a_devices_file = _is_bundle_member(document, options)
        if len(classifiers) == 1 and (is_a_devices_file or not needs_fallback):
            return dict.fromkeys(classifiers, document.path)
        # checkout.trail.yaml becomes checkout/android.trail.yaml and checkout/ios.trail.yaml.
        directory = posixpath.join(directory, stem_of(document.name))

    paths = {}
    for key in lineage.broad_first(served):
        paths[key] = posixpath.join(directory, _name_file(key))
    return paths


def _warn_of_devices_without_file(
    trail: Trail, paths: Mapping[str, str], options: Options
) -> list[Finding]:
    """Return a warning of the devices that will find no file, if there are any.

    A trail keyed by `ios-iphone` is offered to iPads too, which run it by LLM.
    """
    stays_in_place = trail.document.name not in GENERIC_NAMES and len(paths) == 1
    if ALL in paths or options.devices or stays_in_place:
        return []
    lineage = options.lineage
    names = {_name_file(key) for key in paths}
    platforms = lineage.platforms_named(trail.offering_keys)
    devices = []
    for device in USUAL_LOCAL_CLASSIFIERS:
        if lineage.platform(device) in platforms and not lineage.file_run_by(names, device):
            devices.append(device)
    if not devices:
        return []
    message = (
        f"{join_names(devices)} could run this trail by LLM, and will find no file. "
        "If you run such a device, list all your devices in --devices."
    )
    return [trail.document.root.finding("fallback-changed", message)]


def _warn_of_devices_newly_served(
    trail: Trail, paths: Mapping[str, str], options: Options
) -> list[Finding]:
    """Return a warning of the devices that gain what was for another, if there are any.

    A legacy file that is run by its path has no keys: its values hold for whoever runs it.
    """
    document = trail.document
    if len(paths) > 1 or _is_bundle_member(document, options):
        return []
    lineage = options.lineage
    (key,) = paths
    platform = lineage.platform(key)
    devices = []
    for device in options.devices or USUAL_LOCAL_CLASSIFIERS:
        can_run_it = platform is None or platform == lineage.platform(device)
        if can_run_it and not lineage.winner(paths, device):
            devices.append(device)
    if not devices:
        return []
    message = (
        f"A legacy file has no keys, so {join_names(devices)} will get what was only for {key}. "
        f"If that is not wanted, move the result to {stem_of(document.name)}/{_name_file(key)}."
    )
    return [document.root.finding("fallback-changed", message)]


def _require_usable_name(trail: Trail, classifiers: Collection[str], options: Options) -> None:
    """Raise Refusal if the name of an `x.trail.yaml` is at odds with its classifiers."""
    document = trail.document
    stem = stem_of(document.name)
    if _is_bundle_member(document, options):
        if len(classifiers) > 1 or not options.lineage.winner(classifiers, stem):
            cause = (
                f"The name makes this the file of {stem}, but it declares "
                f"{', '.join(sorted(trail.classifiers))}. Rename it trail.yaml, or for its test."
            )
            raise document.root.refusal("ambiguous-name", cause)
    elif len(classifiers) > 1 and not stem.strip("."):  # `..trail.yaml` can name no directory
        raise document.root.refusal("ambiguous-name", "Name the file for its test.")


def _find_devices_needing_a_file(
    trail: Trail, classifiers: Collection[str], options: Options
) -> list[str]:
    """Return the devices for which the files of `classifiers` are not enough.

    Keys reach further than file names do. An iPad finds the key `ipad`, or one that a lineage
    override gives it, but only ever looks for ios-ipad.trail.yaml and ios.trail.yaml.
    """
    lineage = options.lineage
    maps = _list_keyed_maps(trail)
    platforms = lineage.platforms_named(trail.offering_keys)
    owners = {_name_file(key): key for key in classifiers}
    added = []
    for device in lineage.broad_first({*USUAL_CLASSIFIERS, *lineage.parents, *options.devices}):
        file_name = lineage.file_run_by(owners, device)
        owner = owners.get(file_name or "")  # the classifier whose file the device would run
        listed_and_offered = device in options.devices and lineage.platform(device) in platforms
        loses_the_test = listed_and_offered and owner is None
        keys_today = _find_winners(maps, device, lineage)
        runs_other_values = keys_today != _find_winners(maps, owner, lineage)
        if loses_the_test or runs_other_values:
            require_file_safe({device: trail.document.root})
            owners[_name_file(device)] = device
            added.append(device)
    return added


def _find_winners(
    maps: Collection[Mapping[str, Node]], device: str | None, lineage: Lineage
) -> list[str | None]:
    """Return the key that serves the device in each of the maps."""
    if device is None:
        return [None] * len(maps)
    return [lineage.winner(keyed, device) for keyed in maps]


def _list_keyed_maps(trail: Trail) -> list[Mapping[str, Node]]:
    """Return the trail's maps by classifier: `devices`, `skip` and each step's `recording`."""
    maps: list[Mapping[str, Node]] = [trail.devices, trail.skips]
    for step in trail.steps:
        maps.append({key: recording.node for key, recording in step.recordings.items()})
    return maps


def _is_bundle_member(document: Document, options: Options) -> bool:
    """Return whether devices find this file by its name, as they do ios.trail.yaml."""
    return Names(lambda _: options).is_member(document.path)


def _name_file(classifier: str) -> str:
    if classifier == ALL:
        return FALLBACK_NAME
    return classifier + TRAIL_SUFFIX
