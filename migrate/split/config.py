"""A unified trail's `config` as one device's legacy file has it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from migrate.lineage import Lineage
from migrate.model.unified import UnifiedTrail, driver_of
from migrate.source import Node, as_item
from migrate.split.layout import lines, remarks_of, section, shared_remarks
from migrate.split.ledger import SplitLedger

# A unified trail ignores these keys, but a legacy file would obey them.
_DORMANT_KEYS = ("platform", "driver", "source", "app", "electron")
# A legacy `source.type` is one of Trailblaze's constants. Other text would not load there.
_SOURCE_TYPE = re.compile(r"[A-Z_]*")


def legacy_config(
    trail: UnifiedTrail, classifier: str, lineage: Lineage, ledger: SplitLedger
) -> str:
    """The `- config:` item; only its comments, if nothing in it is for this device."""
    config = trail.document.root.get("config")
    parts: list[str] = []
    before_driver = None
    for key, node in trail.config.items():
        if key == "devices":
            before_driver = len(parts)
            parts += _driver(node, trail, lineage.resolve(trail.devices, classifier), ledger)
        elif key == "skip":
            parts += shared_remarks(node, trail.skips.values())
            if skip := lineage.resolve(trail.skips, classifier):
                parts.append(skip.block("skip"))
        elif key == "metadata" and isinstance(node.data, dict) and node.data:
            parts += _metadata(node, ledger)
        elif key in _DORMANT_KEYS:
            parts += [*node.above, ledger.inert(node)]
        else:
            parts.append(node.block())
    if platform := lineage.platform(classifier):
        parts.insert(
            len(parts) if before_driver is None else before_driver, f"platform: {platform}"
        )
    opening, closing = (config.opening, config.closing) if config else ((), ())
    if any(map(_is_key, parts)):
        return as_item(section("config", (*parts, *closing), opening))
    return lines((*opening, *parts, *closing, *(() if trail.steps else ("- config: {}",))))


def _is_key(part: str) -> bool:
    return any(line and not line.startswith("#") for line in part.split("\n"))


def _driver(
    devices: Node, trail: UnifiedTrail, own: Node | None, ledger: SplitLedger
) -> Iterator[str]:
    yield from shared_remarks(devices, devices.children)
    for entry in devices.children:
        if entry.key not in trail.devices:
            yield lines((*entry.above, ledger.unsupported(entry)))
    if own is None:
        return
    if not own.children:
        yield from [own.block("driver")] if driver_of(own) else remarks_of(own)
        return
    yield from (*own.above, *own.opening)
    for key in own.children:
        if key.key != "driver":
            yield lines((*key.above, ledger.unsupported(key)))
        else:
            yield from [key.block()] if driver_of(own) else remarks_of(key)
    yield from own.closing


def _metadata(metadata: Node, ledger: SplitLedger) -> Iterator[str]:
    texts = {key.key: key for key in metadata.children if isinstance(key.data, str | None)}
    kind, reason = texts.get("source"), texts.get("sourceReason")
    if not (kind and _SOURCE_TYPE.fullmatch(kind.data or "")):
        kind = reason = None
    kept = [
        key.block() if key.key in texts else lines((*key.above, ledger.inert(key)))
        for key in metadata.children
        if key is not kind and key is not reason
    ]
    yield from metadata.above
    if any(map(_is_key, kept)):
        yield section("metadata", (*kept, *metadata.closing), metadata.opening)
    else:
        yield from (*metadata.opening, *kept, *metadata.closing)
    if kind:
        source = [kind.block("type")] if kind.data else []
        source += [reason.block("reason")] if reason else []
        yield from () if kind.data else remarks_of(kind)
        yield section("source", source) if source else "source: {}"
