"""Split a unified trail into one legacy file for each classifier.

Each file is put together from slices of the unified text, so values keep their spelling and
comments stay beside what they describe.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from migrate.conversion import Options
from migrate.merge.comments import comments_above_marker
from migrate.model.trail import ROOT_KEYS, STEP_KEYS, Step, Trail, driver_of
from migrate.source import Node, Remarks, as_item, indent, paragraphs
from migrate.split.comments import SplitLedger, deliver_labelled_comments
from migrate.split.names import (
    SplitFiles,
    choose_legacy_paths,
    warn_of_devices_newly_served,
    warn_of_devices_without_file,
)

# A unified trail ignores these config keys, but a legacy file would obey them.
_DORMANT_KEYS = ("platform", "driver", "source", "app", "electron")
# A legacy `source.type` is one of Trailblaze's constants. Other text would not load there.
_SOURCE_TYPE = re.compile(r"[A-Z_]*")


def split_trail(trail: Trail, options: Options) -> SplitFiles:
    """Return the legacy files that replace a unified trail. Raises Refusal."""
    ledger = SplitLedger(options)
    paths = choose_legacy_paths(trail, options)
    texts = {key: _LegacyWriter(trail, key, ledger).write() for key in paths}
    texts = deliver_labelled_comments(texts)
    # Narrow first: once ios.trail.yaml exists, an iPad without its own file yet would run that.
    writes = {paths[key]: trail.document.saved(texts[key]) for key in reversed(paths)}
    findings = [
        *ledger.collect_warnings(),
        *warn_of_devices_without_file(trail, paths, options),
        *warn_of_devices_newly_served(trail, paths, options),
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
        blocks = [self._with_comments_above(root.get("config"), self._write_config())]
        for node in sorted(root.children, key=lambda node: node.key != "trailhead"):
            if node.key != "config":
                blocks.append(self._with_comments_above(node, self._write_root_key(node)))
        blocks.append("\n".join(root.closing).rstrip("\n"))

        header = list(root.children[0].above)
        above_the_marker = comments_above_marker(self._trail.document)
        if above_the_marker is not None:
            header.insert(len(above_the_marker), "---")
        return "\n".join([*header, paragraphs(blocks)]) + "\n"

    def _with_comments_above(self, root_key: Node | None, text: str) -> str:
        # The comments above the first key are the file's header, and stay on top.
        if root_key is None or root_key is self._root.children[0]:
            return text
        return "\n".join([*root_key.above, text])

    def _write_root_key(self, node: Node) -> str:
        if node.key not in ROOT_KEYS:
            return self._ledger.comment_out_unsupported(node)
        if not node.data:
            return "\n".join(node.comments)
        if node.key == "trailhead" and self._trail.trailhead:
            parts = self._step_parts(self._trail.trailhead)
            return as_item(_section("trailhead", parts, node.opening))
        items = []
        for step in self._trail.steps_after_trailhead:
            item = as_item("\n".join([*step.node.opening, *self._step_parts(step)]))
            items.append("\n".join([*step.node.above, item]))
        return as_item(_section("prompts", [paragraphs(items), *node.closing], node.opening))

    # Steps

    def _step_parts(self, step: Step) -> list[str]:
        parts = []
        for node in step.node.children:
            if node.key == "recording":
                parts += self._recording_parts(step, node)
            elif node.key not in STEP_KEYS:
                parts += [*node.above, self._ledger.comment_out_unsupported(node)]
            elif node.key == "recordable" and step.is_trailhead:
                parts += [*node.above, self._ledger.comment_out_harmless(node)]
            else:
                parts.append(node.block())
        return [*parts, *step.node.closing]

    def _recording_parts(self, step: Step, node: Node) -> list[str]:
        bodies = [recording.node for recording in step.recordings.values()]
        parts = _comments_for_everyone(node, bodies)
        own = self._lineage.resolve(step.recordings, self._classifier)
        if own is None:
            return parts
        if step.is_trailhead:
            return parts + _trailhead_call_parts(own.node)
        return [*parts, _section("recording", [own.node.block("tools")])]

    # The config

    def _write_config(self) -> str:
        """Return the `- config:` item, or only its comments if nothing in it is for this device."""
        parts = self._config_parts()
        opening: Remarks = ()
        if config := self._root.get("config"):
            opening = config.opening
            parts += config.closing
        if _has_a_key(parts):
            return as_item(_section("config", parts, opening))
        if not self._trail.steps_after_trailhead:  # a file of nothing but comments does not load
            parts.append("- config: {}")
        return "\n".join([*opening, *parts])

    def _config_parts(self) -> list[str]:
        platform_parts = []
        if platform := self._lineage.platform(self._classifier):
            platform_parts.append(f"platform: {platform}")

        parts: list[str] = []
        for key, node in self._trail.config.items():
            if key == "devices":
                parts += platform_parts
                parts += self._driver_parts(node)
            elif key == "skip":
                parts += _comments_for_everyone(node, self._trail.skips.values())
                if skip := self._lineage.resolve(self._trail.skips, self._classifier):
                    parts.append(skip.block("skip"))
            elif key == "metadata" and isinstance(node.data, dict) and node.data:
                parts += self._metadata_parts(node)
            elif key in _DORMANT_KEYS:
                parts += [*node.above, self._ledger.comment_out_harmless(node)]
            else:
                parts.append(node.block())
        if "devices" not in self._trail.config:
            parts += platform_parts
        return parts

    def _driver_parts(self, devices: Node) -> list[str]:
        """Return what `devices` becomes: the `driver` of this device, and comments."""
        parts = _comments_for_everyone(devices, devices.children)
        for entry in devices.children:
            if entry.key not in self._trail.devices:  # a set-up of several devices
                parts += [*entry.above, self._ledger.comment_out_unsupported(entry)]

        own = self._lineage.resolve(self._trail.devices, self._classifier)
        if own is None:
            return parts
        if not own.children:  # `ios: IOS_HOST`, or `ios: {}`
            if driver_of(own):
                return [*parts, own.block("driver")]
            return parts + _all_comments(own)
        parts += [*own.above, *own.opening]
        for node in own.children:
            if node.key != "driver":
                parts += [*node.above, self._ledger.comment_out_unsupported(node)]
            elif driver_of(own):
                parts.append(node.block())
            else:
                parts += _all_comments(node)
        return [*parts, *own.closing]

    def _metadata_parts(self, metadata: Node) -> list[str]:
        """Return `metadata`, and the `source` block that a merge had folded into it."""
        # A legacy file's metadata holds only text.
        texts = {node.key: node for node in metadata.children if isinstance(node.data, str | None)}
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
            parts.append(_section("metadata", entries, metadata.opening))
        else:
            parts += [*metadata.opening, *entries]
        if source_type:
            parts += _source_parts(source_type, reason)
        return parts


def _source_parts(source_type: Node, reason: Node | None) -> list[str]:
    comments = []
    entries = []
    if source_type.data:
        entries.append(source_type.block("type"))
    else:
        comments = _all_comments(source_type)
    if reason:
        entries.append(reason.block("reason"))
    if not entries:
        return [*comments, "source: {}"]
    return [*comments, _section("source", entries)]


def _trailhead_call_parts(body: Node) -> list[str]:
    """Return a unified trailhead's one call as a list of `tools`. Raises Refusal."""
    if not body.children:
        return [*_all_comments(body), "tools: []"]
    call, *others = body.children
    if others:
        cause = "A trailhead has one tool call for each classifier. Move the others to a step."
        raise others[0].refusal("invalid-shape", cause)
    return [*body.above, _section("tools", [call.as_item(), *body.closing], body.opening)]


def _section(key: str, parts: Sequence[str], opening: Remarks = ()) -> str:
    """Return `key:` with the first `opening` comment on its line, above the indented parts."""
    head = " ".join([f"{key}:", *opening[:1]])
    body = "\n".join([*opening[1:], *parts])
    return f"{head}\n{indent(body, 2)}"


def _has_a_key(parts: Sequence[str]) -> bool:
    """Return whether the parts have more than comments and blank lines."""
    lines = "\n".join(parts).split("\n")
    return any(line and not line.startswith("#") for line in lines)


def _all_comments(node: Node) -> list[str]:
    """Return every comment of a node that is itself left out."""
    return [*node.above, *node.comments]


def _comments_for_everyone(keyed: Node, owned: Collection[Node]) -> list[str]:
    """Return the comments of a map by classifier, but for those of its `owned` entries.

    An owned entry takes its comments to the files that use it. No file uses an empty one.
    """
    if not keyed.children:
        return _all_comments(keyed)
    comments = [*keyed.above, *keyed.opening]
    for entry in keyed.children:
        if entry not in owned:
            comments += _all_comments(entry)
    return [*comments, *keyed.closing]
