"""Judge one waypoint, shortcut or trailhead: flat files that were keyed, twins, or a split."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from migrate.conversion import Options, kind_of
from migrate.findings import Aspect, Finding, find_permitted_aspects, finding
from migrate.proof import platform
from migrate.proof.case import Circumstances, apply_renames
from migrate.proof.comments import remove_labels
from migrate.proof.edge import compare_edge, hoist_tool_keys, read_bodies
from migrate.proof.explain import compare_values, make_failure, say_on_device
from migrate.proof.platform import PlatformFile
from migrate.proof.reader import read_calls
from migrate.proof.survival import find_losses
from migrate.proof.waypoint import FIELDS, FLAT_KEYS, compare_waypoint, read_blocks, resolve_field
from migrate.source import Document
from migrate.source.data import is_false, mapping, normalize_text


def judge_keyed(
    old: Sequence[Document], new: Sequence[Document], options: Options, circumstances: Circumstances
) -> list[Finding]:
    """Judge the new files of a waypoint or an edge. Only a split has several."""
    result = new[0]
    if circumstances.is_split or was_split(old, result):
        found = _compare_split(old[0], new, options)
        return found + find_losses([remove_labels(old[0])], new, found, options)

    found = []
    sources = []
    for document in old:
        platforms, warnings = _find_platforms(document, result, options, circumstances)
        found += warnings
        renamed = apply_renames(document, circumstances.renames, platforms)
        sources.append(PlatformFile(renamed, platforms))
    documents = [source.document for source in sources]
    if any(document.data != result.data for document in documents):
        if _is_waypoint(result):
            found += compare_waypoint(sources, result, options)
        else:
            found += compare_edge(sources, result, options)
    return found + find_losses(documents, [result], found, options)


def was_split(old: Sequence[Document], result: Document) -> bool:
    """Return whether one keyed file became a flat one, and perhaps others."""
    return len(old) == 1 and bool(list_classifiers(old[0])) and not list_classifiers(result)


def list_classifiers(document: Document) -> list[str]:
    """Return the classifiers of a waypoint or an edge; none if it is flat."""
    root = mapping(document.data)
    if not _is_waypoint(document):
        if root.get("tools") is not None:
            return []
        return list(read_bodies(root))
    if not root.keys().isdisjoint(FLAT_KEYS):
        return []
    classifiers = []
    for key in read_blocks(root):
        # A mapping with none of the fields, such as `metadata: {owner: ann}`, is no block.
        if not root[key] or root[key].keys() & FIELDS:
            classifiers.append(key)
    return classifiers


def _is_waypoint(document: Document) -> bool:
    return kind_of(document.name) == "waypoints"


def _find_platforms(
    source: Document, result: Document, options: Options, circumstances: Circumstances
) -> tuple[list[str], list[Finding]]:
    """Return the classifiers that a flat body was for, and a warning if that is taken on trust."""
    options = circumstances.own_options.get(source.path, options)
    if shown := platform.infer_for_flat_file(source, options):
        return shown, []
    keys = _find_keys_of_flat_body(source, result)
    own_id = normalize_text(mapping(source.data).get("id"))
    owner = circumstances.renames.owners.get(own_id)
    # A twin's old id names its platform, as `open_android` does. Without keys, none was chosen.
    if keys and owner:
        return [owner], []
    return platform.assume_for_keys(source, keys, result, options)


def _find_keys_of_flat_body(source: Document, result: Document) -> list[str]:
    """Return the result's new keys that hold the source's flat body, or else all its new keys."""
    old, new = mapping(source.data), mapping(result.data)
    holds_the_body = {}  # by the result's classifiers
    if _is_waypoint(source):
        flat = {key: old[key] for key in ("required", "forbidden") if old.get(key)}
        if flat:
            for key, block in read_blocks(new).items():
                holds_the_body[key] = flat.items() <= block.items()
    elif old.get("tools") is not None:
        for key, body in read_bodies(new).items():
            holds_the_body[key] = read_calls(body) == read_calls(old["tools"])
    gained = [key for key in holds_the_body if key not in old]
    alike = [key for key in gained if holds_the_body[key]]
    return alike or gained


def _compare_split(keyed: Document, parts: Sequence[Document], options: Options) -> list[Finding]:
    """Compare a keyed file with the flat ones that it was split into."""
    keys = list_classifiers(keyed)
    found: list[Finding] = []
    for key in keys:
        part = _find_part(key, keyed, parts, options)
        if part is None:
            message = f"{say_on_device(key)}, there is no file any more. Give its body a flat file."
            found.append(finding("test-vanished", keyed.path, 1, message))
        else:
            found += _compare_part(keyed, key, part, options)
    return found


def _find_part(
    key: str, keyed: Document, parts: Sequence[Document], options: Options
) -> Document | None:
    """Return the flat file that stands for a classifier.

    It is named for that classifier, as cart.ios.waypoint.yaml is, or for none. Of several, the
    one nearest to the keyed file wins, then one that is named for it, then one that is right.
    """
    keys = list_classifiers(keyed)
    ranks = {}
    for part in parts:
        named = []
        if part.name != keyed.name:
            named = [other for other in keys if f".{other}." in part.name]
        if named and key not in named:
            continue
        directories = [posixpath.dirname(keyed.path), posixpath.dirname(part.path)]
        is_right = not any(_compare_part(keyed, key, part, options))
        nearness = len(posixpath.commonpath(directories))
        ranks[part] = (nearness, bool(named), is_right)
    return max(ranks, key=lambda part: ranks[part], default=None)


def _compare_part(keyed: Document, key: str, part: Document, options: Options) -> Iterator[Finding]:
    """Yield each way in which the flat file of a classifier differs from the keyed one."""
    root = mapping(keyed.data)
    if _is_waypoint(keyed):
        expected = _flatten_waypoint(root, key, list_classifiers(keyed), options)
    else:
        expected = _flatten_edge(hoist_tool_keys(root), key, options)
    actual = mapping(part.data)
    for name in expected | actual:
        was, now = expected.get(name), actual.get(name)
        if name != "tools":  # an empty value counts as none, but `tools: []` is a body
            was, now = was or None, now or None
        if was != now:
            yield make_failure(keyed, (key,), f"On {key}, {compare_values(name, was, now).text}.")


def _flatten_waypoint(
    root: dict[str, Any], device: str, classifiers: Collection[str], options: Options
) -> dict[str, Any]:
    """Return the flat waypoint that a device of a keyed one should get."""
    flat = {key: value for key, value in root.items() if key not in classifiers}
    for field in ("required", "forbidden", "route"):  # a flat one cannot hold `example`
        flat[field] = resolve_field(root, read_blocks(root), field, device, options.lineage)
    return flat


def _flatten_edge(root: dict[str, Any], device: str, options: Options) -> dict[str, Any]:
    """Return the flat edge that a device of a keyed one should get."""
    bodies = read_bodies(root)
    may_lose_recordable = Aspect.RECORDABLE in find_permitted_aspects(options.accept)
    flat = {}
    for key, value in root.items():
        # It stands at the root, or in place of a body, as in `ios: {recordable: false}`.
        recordable = value if key == "recordable" else mapping(value).get("recordable")
        is_dropped = may_lose_recordable and is_false(recordable)
        if key not in bodies and not is_dropped:
            flat[key] = value
    flat["tools"] = bodies.get(device)
    return flat
