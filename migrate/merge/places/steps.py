"""Follows each step of an old trail file, and each of its calls, into the new file.

It goes by the two files alone, so it serves a migration that anyone made.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from migrate.lineage import GENERIC_NAMES, Lineage, stem_of
from migrate.model import shape
from migrate.model.legacy import is_legacy, read_legacy
from migrate.model.recording import Recording
from migrate.model.unified import loose_keys
from migrate.source import Document, Node

OTHERS = ""  # the device that no key names


class DeviceStep(NamedTuple):
    """A step as one device runs it."""

    node: Node
    kind: str  # step, verify or trailhead
    text: str  # "" if nobody worded it
    calls: Sequence[Any] | None  # as they are written; None if the LLM runs it
    key: str | None = None  # that won, in a unified file
    recording: Recording | None = None  # in a legacy file

    @property
    def body(self) -> Node | None:
        """The key that holds the calls in a unified file."""
        if self.key is None:
            return None
        recording = self.node.get("recording")
        return (recording and recording.get(self.key)) or self.node.get(self.key)

    @property
    def items(self) -> list[Node]:
        """A node for each call."""
        if body := self.body:
            return body.children
        return self.recording.items if self.recording else []


class Link(NamedTuple):
    """Where one call or prompt went: each side is the index of a step, and of a call in it."""

    old: int
    old_call: int
    new: int
    new_call: int


def steps_of(document: Document, device: str, lineage: Lineage) -> list[DeviceStep]:
    """The steps of a trail as the device runs them. Raises Refusal if the file is no trail."""
    if not is_legacy(document):
        return [_keyed_step(node, device, lineage) for node in _step_nodes(document)]
    return [
        DeviceStep(
            step.node,
            "trailhead" if step.origin == "trailhead" else step.kind,
            step.text if step.wording else "",
            step.recording.data if step.recording else None,
            recording=step.recording,
        )
        for step in read_legacy(document).steps
    ]


def keys_of(document: Document) -> list[str]:
    """The classifiers that have a recording in a unified file."""
    steps = () if is_legacy(document) else _step_nodes(document)
    return list(dict.fromkeys(key for step in steps for key in _bodies(step.data)))


def devices_of(
    source: Document, before: Sequence[Document], result: Document, lineage: Lineage
) -> list[str]:
    """Who ran this legacy file: the device in its name, or else the keys that got its calls."""
    keys, stem = keys_of(result), stem_of(source.name)
    if source.name not in GENERIC_NAMES and lineage.winner(keys, stem):
        return [stem]
    names = [document.name for document in before]
    own = [key for key in keys if Lineage.file_run_by(names, key) in (source.name, None)]
    return own if own and any(step.recording for step in read_legacy(source).steps) else [OTHERS]


def links(old: Sequence[DeviceStep], new: Sequence[DeviceStep]) -> list[Link]:
    """Where each old call or prompt went, in running order.

    What has no link was dropped, or is new.
    """
    before, after = _actions(old, range(len(old))), _actions(new, range(len(new)))
    if [prompt for _, _, prompt in before] == [prompt for _, _, prompt in after]:
        found = [Link(a[0], a[1], b[0], b[1]) for a, b in zip(before, after, strict=True)]
    else:
        found = list(_by_text(old, new))
    if any(step.calls == [] for step in old):
        found = sorted([*found, *_empty_links(old, new, found)])
    return found


def _step_nodes(document: Document) -> list[Node]:
    shape.entries(document.root)
    head = document.root.get("trailhead")
    nodes = [*([head] if head and head.data else ()), *shape.items(document.root.get("trail"))]
    return [node for node in nodes if isinstance(node.data, dict)]


def _bodies(step: dict[str, Any]) -> dict[str, Any]:
    keyed = step.get("recording")
    return keyed if isinstance(keyed, dict) else {key: step[key] for key in loose_keys(step)}


def _keyed_step(node: Node, device: str, lineage: Lineage) -> DeviceStep:
    """A unified step as the device runs it.

    It reads the plain data: making a node of every recording would slow `convert` by 5%.
    """
    step, is_head = node.data, node.key == "trailhead"
    word = "verify" if "verify" in step else "step"
    text = " ".join(str(step.get(word) or "").split())
    bodies = _bodies(step)
    key = lineage.winner(bodies, device)
    body = None if key is None else bodies[key]
    if body is None or (not is_head and str(step.get("recordable")).lower() == "false"):
        return DeviceStep(node, "trailhead" if is_head else word, text, None)
    calls = body if isinstance(body, list) else [body] if body else []
    return DeviceStep(node, "trailhead" if is_head else word, text, calls, key)


def _actions(
    steps: Sequence[DeviceStep], indexes: Sequence[int]
) -> list[tuple[int, int, str | None]]:
    """For each call or prompt: its step, its place there, and its text if it is a prompt."""
    actions: list[tuple[int, int, str | None]] = []
    for index in indexes:
        step = steps[index]
        if step.calls is None:
            actions.append((index, 0, step.text))
        else:
            actions += [(index, call, None) for call in range(len(step.calls))]
    return actions


def _by_text(old: Sequence[DeviceStep], new: Sequence[DeviceStep]) -> Iterator[Link]:
    """The links between runs that differ.

    They join steps with equal texts, and between those the calls in their order.
    """
    from difflib import SequenceMatcher

    texts = [step.text for step in old], [step.text for step in new]
    blocks = SequenceMatcher(None, *texts).get_opcodes()
    for change, start, stop, first, last in blocks:
        if change == "equal":
            for was, now in zip(range(start, stop), range(first, last), strict=True):
                shared = min(len(old[was].calls or ()), len(new[now].calls or ()))
                yield from (Link(was, call, now, call) for call in range(shared or 1))
            continue
        before = (a for a in _actions(old, range(start, stop)) if a[2] is None)
        after = (b for b in _actions(new, range(first, last)) if b[2] is None)
        yield from (Link(a[0], a[1], b[0], b[1]) for a, b in zip(before, after, strict=False))


def _empty_links(
    old: Sequence[DeviceStep], new: Sequence[DeviceStep], found: Sequence[Link]
) -> Iterator[Link]:
    """The links of the old steps that did nothing.

    A step that did nothing is an empty one between its neighbours, with its text if any has.
    """
    went = {link.old: link.new for link in found}
    taken = {link.new for link in found}
    start = 0
    for index, step in enumerate(old):
        if index in went:
            start = went[index] + 1
        elif step.calls == []:
            stop = next((at for at in range(start, len(new)) if at in taken), len(new))
            empty = [at for at in range(start, stop) if new[at].calls == []]
            if empty := [at for at in empty if new[at].text == step.text] or empty:
                yield Link(index, 0, empty[0], 0)
                start = empty[0] + 1
