"""Read a trail file of any format into a `Trail`.

The proof has a reader of its own, so that a mistake here cannot pass it.
"""

from __future__ import annotations

from typing import Any

from migrate.model.recording import Recording
from migrate.model.trail import (
    DEFAULT_TRAILHEAD_TEXT,
    ROOT_KEYS,
    Origin,
    Step,
    Trail,
    TrailFormat,
    format_of,
    loose_keys,
    normalize_prompt,
)
from migrate.source import (
    Document,
    Node,
    Remarks,
    as_item,
    entries_of,
    indent,
    is_false,
    items_of,
    mapping,
    normalize_text,
    spell_scalar,
    text_of,
)

ITEM_KEYS = ("config", "trailhead", "tools", "prompts", "maestro")
# The keys that hold a legacy step's text, and the kind of step that each makes.
TEXT_KEYS = {"step": "step", "verify": "verify", "text": "step"}
_OLD_SETTING_NAMES = {"app": "target", "displayName": "title"}
_TEXT_SETTINGS = ("platform", "driver", "skip")


def read_trail(document: Document) -> Trail:
    """Read a trail of any format. Raises Refusal if a part that it knows has the wrong shape.

    An early file is read as what it means. Unknown keys of a unified file are left alone, since
    they may be newer than this program.
    """
    format = format_of(document)
    if format == "legacy":
        return _read_legacy(document)
    return _read_unified(document, format)


# The legacy format: a list of config, trailhead, tools and prompts items


def _read_legacy(document: Document) -> Trail:
    trail = Trail(document, "legacy")
    root = document.root
    # The comments of an item that holds no step wait for the next step.
    waiting: Remarks = ()
    if not root.children:
        waiting = root.opening
    for index, item in enumerate(root.children):
        body = _only_key(item)
        above = (*item.opening, *body.above)
        if index == 0:
            trail.header = item.above
        else:
            above = (*item.above, *above)

        if body.key == "config":
            if index > 0:
                raise body.refusal("invalid-shape", "`config` must be the first item. Move it up.")
            trail.header += above
            _read_legacy_config(trail, body, item.closing)
        elif not body.data:
            waiting += (*above, *body.comments, *item.closing)
        else:
            steps = _read_item(trail, body)
            first, last = steps[0], steps[-1]
            first.above = (*waiting, *above, *first.above)
            if body.key == "prompts":
                last.below = (*body.closing, *item.closing)
            else:
                _add_comments(last, item.closing)
            trail.steps += steps
            waiting = ()
    trail.footer = (*waiting, *root.closing)
    return trail


def _only_key(item: Node) -> Node:
    """Return the one key of a legacy item, such as `prompts`."""
    keys = item.children if isinstance(item.data, dict) else []
    if not keys or keys[0].key not in ITEM_KEYS:
        expected = ", ".join(f"`- {key}:`" for key in ITEM_KEYS if key != "maestro")
        found = f"`{keys[0].key}`" if keys else "this"
        cause = f"A legacy trail's items are {expected}, not {found}. Correct or remove it."
        raise item.refusal("invalid-shape", cause)
    if len(keys) > 1:
        cause = f"`{keys[1].key}` stands beside `{keys[0].key}`. Indent it, or start it with `-`."
        raise keys[1].refusal("invalid-shape", cause)
    return keys[0]


def _read_legacy_config(trail: Trail, config: Node, item_closing: Remarks) -> None:
    keys = _children_by_key(config)
    values = mapping(config.data)
    renamed = {}
    for old, new in _OLD_SETTING_NAMES.items():
        if normalize_text(values.get(old)) and not normalize_text(values.get(new)):
            # They swap, so that a blank `target:` does not overwrite the value of `app:`.
            renamed[old] = new
            renamed[new] = old
    for name, node in keys.items():
        trail.config[renamed.get(name, name)] = node
    for name in _TEXT_SETTINGS:
        trail.setting(name)  # refuses now what is not text, so that later readers need not
    trail.config_opening = config.opening
    trail.config_closing = (*config.closing, *item_closing)


def _read_item(trail: Trail, body: Node) -> list[Step]:
    """Return the steps of an item that is neither the config nor empty."""
    if body.key == "prompts":
        steps = []
        for item in items_of(body):
            steps += _read_prompt(item)
        steps[0].above = (*body.opening, *steps[0].above)
        return steps
    if body.key == "trailhead":
        if trail.steps:
            cause = "A trail has one `trailhead`, before any step. Move it up or make it a step."
            raise body.refusal("invalid-shape", cause)
        return [_read_legacy_trailhead(body)]

    step = Step(body, "tools")
    if body.key == "tools":
        _read_tools(step, body)
    else:
        step.recording = Recording.written(body.source.path, _maestro_call(body))
    assert step.recording
    step.tool_names = (step.recording.names,)
    return [step]


def _read_prompt(item: Node) -> list[Step]:
    """Return an item of `prompts` as a step, and its postcondition as a second one."""
    step = _read_legacy_step(item, "prompt")
    if not step.text:
        cause = "A step has no text. Give it `step:` or `verify:` and say what it does."
        raise item.refusal("invalid-shape", cause)
    if not item.data.get("postcondition"):
        return [step]
    condition = item["postcondition"]
    entries_of(condition)
    recording = Recording.written(item.source.path, as_item(condition.text("assertWaypoint")))
    check = Step(condition, "postcondition", recording=recording, inside=condition.above)
    check.tool_names = (recording.names,)
    return [step, check]


def _read_legacy_trailhead(body: Node) -> Step:
    if isinstance(body.data, str):  # `- trailhead: launchApp` names a tool with no arguments
        recording = Recording.written(body.source.path, f"- {spell_scalar(body.data)}: {{}}")
        step = Step(body, "trailhead", recording=recording, beside=body.opening, after=body.closing)
    else:
        step = _read_legacy_step(body, "trailhead")
        step.above = step.above[len(body.above) :]  # those are counted with the item
        if step.wording and not step.text:
            step.above += step.wording.opening
            step.wording = None
    step.text = step.text or DEFAULT_TRAILHEAD_TEXT
    return step


def _maestro_call(body: Node) -> str:
    """Return the text of the call that a root `- maestro:` item stands for.

    The item is the tool's `commands`, or rarely its whole arguments.
    """
    if isinstance(body.data, dict):
        return as_item(body.text("mobile_maestro"))
    items_of(body)
    return "- mobile_maestro:\n" + indent(body.text("commands"), 4)


def _read_legacy_step(node: Node, origin: Origin) -> Step:
    """Read a step of `prompts`, or a trailhead, whose `tools` stand where a recording would."""
    keys = entries_of(node)
    step = Step(node, origin, above=(*node.above, *node.opening))
    if not keys:
        return step
    is_prompt = origin == "prompt"
    if is_prompt and "recordable" in node.data and is_false(text_of(node["recordable"])):
        step.unrecordable = node["recordable"]

    for key in keys:
        name = key.key
        if name in TEXT_KEYS and (is_prompt or name != "verify"):
            _read_wording(step, key)
        elif name == "recording" and is_prompt and not step.unrecordable:
            _read_recording(step, key)
        elif name == "tools" and not is_prompt and key.data is not None:
            _add_comments(step, key.above)
            _read_tools(step, key)
        elif name == "maxRetries" and text_of(key):
            step.retries = key
        elif key is step.unrecordable:
            continue
        elif name == "postcondition" and is_prompt and key.data:
            continue  # it becomes a step of its own
        elif _has_default_value(key):
            _add_comments(step, (*key.above, *key.comments))
        else:
            step.ignored += (key,)
    _add_comments(step, node.closing)
    return step


def _has_default_value(key: Node) -> bool:
    """Return whether a step's key says nothing, so that only its comments are worth keeping."""
    if key.data is None:
        return True
    return key.key == "recordable" and text_of(key).lower() == "true"


def _read_wording(step: Step, key: Node) -> None:
    if step.wording:
        cause = f"A step has both `{step.wording.key}` and `{key.key}`. Keep one, or add a `-`."
        raise key.refusal("invalid-shape", cause)
    step.wording = key
    step.kind = TEXT_KEYS[key.key or ""]
    step.text = normalize_prompt(text_of(key))
    step.above += key.above
    step.inside += key.closing


def _read_recording(step: Step, recording: Node) -> None:
    _add_comments(step, recording.above)
    if recording.data is None:
        _add_comments(step, recording.comments)
        return
    keys = entries_of(recording)
    step.beside = recording.opening
    for key in keys:
        if key.key == "tools":
            _add_comments(step, key.above)
            _read_tools(step, key)
        elif key.key == "autoSatisfied":
            _add_comments(step, (*key.above, *key.comments))
        else:
            step.ignored += (key,)
    if step.recording is None:  # a recording without `tools` replays nothing, and asks no LLM
        step.recording = Recording(recording, [], slice(0, 0))
    step.after += recording.closing


def _read_tools(step: Step, tools: Node) -> None:
    step.recording = Recording.read(tools)
    step.beside += tools.opening
    if not step.recording.calls:
        step.after += tools.closing


def _add_comments(step: Step, comments: Remarks) -> None:
    """Put comments before the step's calls, or after them if those have been read."""
    if step.recording:
        step.after += comments
    else:
        step.inside += comments


# The unified format: a mapping of config, trailhead and trail


def _read_unified(document: Document, format: TrailFormat) -> Trail:
    root = document.root
    if not any(key.key in ROOT_KEYS for key in entries_of(root)):
        cause = "This is no trail: it is neither a list nor has `trail:`. Correct or rename it."
        raise root.refusal("invalid-shape", cause)
    trail = Trail(document, format, config=_children_by_key(root.get("config")))
    _read_devices(trail)
    for key, reason in _children_by_key(trail.config.get("skip")).items():
        if text_of(reason).strip():
            trail.skips[key] = reason
    trailhead = root.get("trailhead")
    if trailhead and trailhead.data:
        trail.steps.append(_read_unified_step(trailhead, "trailhead", format))
    for item in items_of(root.get("trail")):
        trail.steps.append(_read_unified_step(item, "prompt", format))
    return trail


def _children_by_key(node: Node | None) -> dict[str, Node]:
    return {entry.key or "": entry for entry in entries_of(node)}


def _read_devices(trail: Trail) -> None:
    declared = trail.config.get("devices")
    if declared and isinstance(declared.data, list):  # an early file's list of names
        trail.devices = {text_of(item): item for item in declared.children if item.data}
        return
    for key, entry in _children_by_key(declared).items():
        if "devices" in mapping(entry.data):
            trail.set_ups[key] = _set_up_classifiers(entry.data)
        else:
            trail.devices[key] = entry


def _set_up_classifiers(set_up: dict[str, Any]) -> list[str]:
    """Return the classifiers of the devices that a multi-device set-up runs together."""
    classifiers = []
    for member in mapping(set_up["devices"]).values():
        if classifier := normalize_text(mapping(member).get("classifier")):
            classifiers.append(classifier)
    return classifiers


def _read_unified_step(node: Node, origin: Origin, format: TrailFormat) -> Step:
    keys = _children_by_key(node)
    if ("step" in keys) == ("verify" in keys):
        raise node.refusal("invalid-shape", "A step needs exactly one of `step` and `verify`.")
    kind = "step" if "step" in keys else "verify"
    step = Step(node, origin, kind, wording=keys[kind])

    bodies = _children_by_key(keys.get("recording"))
    if format == "early":
        loose = {key: keys[key] for key in loose_keys(node.data)}
        bodies = loose | bodies
    for classifier, body in bodies.items():
        if body.data is None:
            continue
        if step.is_trailhead and not isinstance(body.data, list):
            step.by_classifier[classifier] = Recording.read_single(body)
        else:
            step.by_classifier[classifier] = Recording.read(body)

    step.text = normalize_prompt(text_of(step.wording))
    if not step.is_trailhead and is_false(text_of(keys.get("recordable"))):
        step.unrecordable = keys["recordable"]
    if text_of(keys.get("maxRetries")):
        step.retries = keys["maxRetries"]
    return step
