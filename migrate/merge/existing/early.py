"""Bring a unified trail up to date: early spellings, and the target's `devices`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from migrate.conversion import Options
from migrate.findings import Refusal
from migrate.ledger import Ledger
from migrate.merge.keys.devices import undeclared
from migrate.merge.text.remarks import kept
from migrate.model import phrases, shape
from migrate.model.recording import Recording
from migrate.model.unified import UnifiedTrail, is_early, loose_keys, read_unified
from migrate.releases import FIRST_WITH_DEVICE_MAPPINGS
from migrate.schema import explained
from migrate.source import Document, Editor, Node, as_item, indent, scalar
from migrate.source.data import words


class Updated(NamedTuple):
    trail: UnifiedTrail
    declared: list[str]  # the devices of an early file's list


def is_outdated(document: Document, ledger: Ledger) -> bool:
    return is_early(document) or (
        ledger.options.release.device_mappings and any(_bare_devices(document))
    )


def update(document: Document, ledger: Ledger) -> Updated:
    """The trail in today's spelling. Raises Refusal if it cannot be read."""
    try:
        return _updated(document, ledger)
    except Refusal as refusal:
        raise explained(refusal, document) from None


def _updated(document: Document, ledger: Ledger) -> Updated:
    """Rewrite the trail in today's spelling, pass by pass.

    Each pass reads the text of the one before. Findings are about the file as it was.
    """
    devices = _devices(document)
    listing = devices if devices and isinstance(devices.data, list) else None
    declared = [name for item in shape.items(listing) if (name := words(item.data))]
    recorded = {body.key for step in _steps(document) for body in _bodies(step)}
    needless = recorded.issuperset(declared)
    if listing and not needless and not ledger.options.release.device_mappings:
        message = f"Today `devices` needs a driver for each, so this list is {ledger.fate}."
        way_out = f"--target {FIRST_WITH_DEVICE_MAPPINGS.name} keeps it."
        ledger.warn(listing, "kept-as-comment", f"{message} {way_out}")
    passes: list[Callable[[Document, Editor], None]] = []
    if is_early(document):
        _report_later_calls(document, ledger)
        _report_idle_flag(document, ledger)
        passes += [
            _nest_classifiers,
            lambda now, editor: _one_call_each(now, editor, declared, ledger.options),
        ]
    if listing:
        passes.append(lambda now, editor: _unlist_devices(now, editor, needless, ledger))
    if ledger.options.release.device_mappings:
        passes.append(_devices_as_mappings)
    for edit in passes:
        editor = Editor(document)
        edit(document, editor)
        document = document.changed(editor.result())
    return Updated(read_unified(document), declared)


def check_declared(document: Document, updated: Updated, ledger: Ledger) -> None:
    """Report each platform that only the early file's list named: it would lose the test."""
    lineage = ledger.options.lineage
    named = lineage.platforms_named(updated.trail.offering_keys)
    for device in updated.declared if named else ():
        for platform in lineage.platforms_named([device]) - named:
            undeclared(_devices(document) or document.root, device, platform, named, ledger)


def _devices(document: Document) -> Node | None:
    config = document.root.get("config")
    return config and config.get("devices")


def _steps(document: Document) -> list[Node]:
    head = document.root.get("trailhead")
    return [*([head] if head else []), *shape.items(document.root.get("trail"))]


def _bodies(step: Node) -> list[Node]:
    return [*(step[key] for key in loose_keys(step.data)), *shape.entries(step.get("recording"))]


def _nest_classifiers(document: Document, editor: Editor) -> None:
    for step in _steps(document):
        loose, recording = [step[key] for key in loose_keys(step.data)], step.get("recording")
        unrecordable = shape.is_false(step.get("recordable"))
        if unrecordable and step.key == "trailhead":  # where it never had an effect
            unrecordable = False
            if any(body.data for body in _bodies(step)):
                flag = step["recordable"]
                editor.replace(flag, "\n".join(kept([(document.name, flag.text())])))
        idle = [
            key for key in loose if unrecordable or (recording and recording.get(key.key or ""))
        ]
        for key in idle:
            editor.replace(key, "\n".join(kept([(document.name, key.text())])))
        if moved := [key for key in loose if key not in idle]:
            for key in moved:
                editor.remove(key)
            text = "\n".join(key.block() for key in moved)
            if recording:
                editor.insert(recording, None, text)
            else:
                editor.insert(
                    step, step.children.index(moved[-1]) + 1, f"recording:\n{indent(text, 2)}"
                )


def _one_call_each(
    document: Document, editor: Editor, declared: list[str], options: Options
) -> None:
    """Cut the trailhead down to one call for each classifier.

    A trailhead's later calls become the first step; with no step after it, it becomes one.
    """
    root = document.root
    if not (head := root.get("trailhead")) or not head.data:
        return
    steps = root.get("trail")
    if steps is None or not steps.data:
        item = as_item("\n".join((*head.opening, head.inner())))
        comments = (*steps.above, *steps.comments) if steps else ()
        editor.replace(head, "\n".join((f"trail:\n{indent(item, 2)}", *comments)))
        if steps:
            editor.remove(steps)
        return
    later: dict[str, Recording] = {}
    for body in _bodies(head):
        if isinstance(body.data, list):
            recording = Recording.read(body)
            editor.replace(body, _first_call(body, recording))
            if len(recording.calls) > 1:
                later[body.key or ""] = recording.cut(slice(1, None))
    if later:
        keys = {*declared, *(body.key or "" for step in _steps(document) for body in _bodies(step))}
        devices = _devices(document)
        keys.update(key.key or "" for key in (devices.children if devices else ()) if key.key)
        editor.insert(steps, 0, _later_calls(later, keys, head, options), spaced=True)


def _report_later_calls(document: Document, ledger: Ledger) -> None:
    head = document.root.get("trailhead")
    bodies = _bodies(head) if head and document.data.get("trail") else []
    if long := [body for body in bodies if isinstance(body.data, list) and len(body.data) > 1]:
        message = "A trailhead has one call, so the later ones became the first step."
        ledger.warn(long[0], "tools-block", f"{message} Reword it if an LLM needs more.")


def _report_idle_flag(document: Document, ledger: Ledger) -> None:
    head = document.root.get("trailhead")
    if head and shape.is_false(head.get("recordable")) and any(b.data for b in _bodies(head)):
        cause = "A trailhead's calls ran despite `recordable: false`, which now rejects the file"
        ledger.warn(head["recordable"], "kept-as-comment", f"{cause}, so it is {ledger.fate}.")


def _first_call(body: Node, recording: Recording) -> str:
    key = scalar(body.key or "")
    if not recording.calls:
        return "\n".join((" ".join((f"{key}: {{}}", *body.opening)), *body.closing))
    first = recording.cut(slice(1) if len(recording.calls) > 1 else slice(None))
    call = "\n".join((*first.items[0].above, first.as_single(()), *first.closing))
    return " ".join((f"{key}:", *body.opening)) + "\n" + indent(call, 2)


def _later_calls(later: dict[str, Recording], keys: set[str], head: Node, options: Options) -> str:
    lineage = options.lineage
    text = phrases.describe(list(later.values()), options) or "Finish reaching the starting state"
    own = {body.key or "" for body in _bodies(head)}
    bodies = [
        f"{scalar(key)}:\n{indent(later[key].text(), 2)}" if key in later else f"{scalar(key)}: []"
        for key in lineage.broad_first(keys)
        if key in own or not lineage.winner(own, key)  # the others inherit, as they did
    ]
    recording = indent("\n".join(bodies), 4)
    return f"- step: {scalar(text)}\n  recording:\n{recording}"


def _unlist_devices(document: Document, editor: Editor, needless: bool, ledger: Ledger) -> None:
    config = document.root["config"]
    devices = config["devices"]
    if ledger.options.release.device_mappings and devices.data:
        names = dict.fromkeys(filter(None, (words(item.data) for item in devices.children)))
        keys = indent("\n".join(f"{scalar(name)}: {{}}" for name in names), 2)
        editor.replace(devices, "\n".join((*devices.comments, "devices:", keys)))
        return
    silent = needless and not devices.comments
    lines = [] if silent else kept([(document.name, devices.text())])
    node = devices
    if len(config.children) == 1:
        node, lines = config, [*config.opening, *devices.above, *lines, *config.closing]
        lines += [] if document.data.get("trail") else ["config: {}"]
    if lines or node.above:
        editor.replace(node, "\n".join(lines))
    else:
        editor.remove(node)


def _bare_devices(document: Document) -> Iterator[Node]:
    devices = _devices(document)
    if devices and isinstance(devices.data, dict):
        yield from (key for key in devices.children if not isinstance(key.data, dict | list))


def _devices_as_mappings(document: Document, editor: Editor) -> None:
    for device in _bare_devices(document):
        key = scalar(device.key or "")
        if device.data:
            editor.replace(device, f"{key}:\n{indent(device.text('driver'), 2)}")
        else:
            editor.replace(device, "\n".join((*device.comments, f"{key}: {{}}")))
