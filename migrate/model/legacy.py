"""Read a legacy trail: a list of config, trailhead, tools and prompts items."""

from __future__ import annotations

from dataclasses import dataclass, field

from migrate.model import shape
from migrate.model.recording import Recording
from migrate.model.step import DEFAULT_TRAILHEAD_TEXT, Step, read_step, read_tools
from migrate.source import Document, Node, Remarks, as_item, indent, scalar
from migrate.source.data import words

ITEM_KEYS = ("config", "trailhead", "tools", "prompts", "maestro")
_SETTING_SPELLINGS = {"app": "target", "displayName": "title"}
_TEXT_SETTINGS = ("platform", "driver", "skip")


@dataclass(slots=True, eq=False)
class LegacyTrail:
    """A trail in the legacy format.

    `steps` are in running order, the trailhead first. Only its reader changes a trail.
    """

    document: Document
    header: Remarks = ()
    config_opening: Remarks = ()
    config: dict[str, Node] = field(default_factory=dict)  # under today's names
    config_closing: Remarks = ()
    steps: list[Step] = field(default_factory=list)
    footer: Remarks = ()

    def setting(self, key: str) -> str:
        return shape.text(self.config.get(key)).strip()


def is_legacy(document: Document) -> bool:
    return isinstance(document.data, list)


def read_legacy(document: Document) -> LegacyTrail:
    """Read a legacy trail. Raises Refusal if Trailblaze would not have loaded the file."""
    trail = LegacyTrail(document)
    root = document.root
    waiting: Remarks = () if root.children else root.opening  # from items that hold no step
    for index, item in enumerate(root.children):
        body = _body(item)
        above = (*item.opening, *body.above)
        if index == 0:
            trail.header = item.above
        else:
            above = (*item.above, *above)
        if body.key == "config":
            if index > 0:
                raise body.refusal("invalid-shape", "`config` must be the first item. Move it up.")
            trail.header += above
            _read_config(trail, body, item.closing)
        elif not body.data:
            waiting += (*above, *body.comments, *item.closing)
        else:
            steps = _read_item(trail, body)
            steps[0].above = (*waiting, *above, *steps[0].above)
            if body.key == "prompts":
                steps[-1].below = (*body.closing, *item.closing)
            elif steps[-1].recording:
                steps[-1].after += item.closing
            else:
                steps[-1].inside += item.closing
            trail.steps += steps
            waiting = ()
    trail.footer = (*waiting, *root.closing)
    return trail


def _body(item: Node) -> Node:
    keys = item.children if isinstance(item.data, dict) else []
    if not keys or keys[0].key not in ITEM_KEYS:
        expected = ", ".join(f"`- {key}:`" for key in ITEM_KEYS[:4])
        found = f"`{keys[0].key}`" if keys else "this"
        cause = f"A legacy trail's items are {expected}, not {found}. Correct or remove it."
        raise item.refusal("invalid-shape", cause)
    if len(keys) > 1:
        cause = f"`{keys[1].key}` stands beside `{keys[0].key}`. Indent it, or start it with `-`."
        raise keys[1].refusal("invalid-shape", cause)
    return keys[0]


def _read_config(trail: LegacyTrail, config: Node, closing: Remarks) -> None:
    keys = shape.entries(config)
    names: dict[str, str] = {}
    for old, new in _SETTING_SPELLINGS.items() if keys else ():
        if words(config.data.get(old)) and not words(config.data.get(new)):
            names |= {old: new, new: old}  # a blank one makes way
    for key in keys:
        trail.config[names.get(key.key or "", key.key or "")] = key
    for name in _TEXT_SETTINGS:
        trail.setting(name)
    trail.config_opening, trail.config_closing = config.opening, (*config.closing, *closing)


def _read_item(trail: LegacyTrail, body: Node) -> list[Step]:
    if body.key == "prompts":
        steps = [step for item in shape.items(body) for step in _read_prompt(item)]
        steps[0].above = (*body.opening, *steps[0].above)
        return steps
    if body.key == "trailhead":
        if trail.steps:
            cause = "A trail has one `trailhead`, before any step. Move it up or make it a step."
            raise body.refusal("invalid-shape", cause)
        return [_read_trailhead(body)]
    step = Step(body, "tools")
    if body.key == "tools":
        read_tools(step, body)
    else:
        step.recording = Recording.written(body.source.path, _maestro_call(body))
    step.tool_names = (step.recording.names,) if step.recording else ()
    return [step]


def _read_prompt(item: Node) -> list[Step]:
    step = read_step(item, "prompt")
    if not step.text:
        cause = "A step has no text. Give it `step:` or `verify:` and say what it does."
        raise item.refusal("invalid-shape", cause)
    if not item.data.get("postcondition"):
        return [step]
    condition = item["postcondition"]
    shape.entries(condition)
    call = as_item(condition.text("assertWaypoint"))
    recording = Recording.written(item.source.path, call)
    check = Step(condition, "postcondition", recording=recording, inside=condition.above)
    check.tool_names = (recording.names,)
    return [step, check]


def _read_trailhead(body: Node) -> Step:
    if isinstance(body.data, str):
        recording = Recording.written(body.source.path, f"- {scalar(body.data)}: {{}}")
        step = Step(body, "trailhead", recording=recording, beside=body.opening, after=body.closing)
    else:
        step = read_step(body, "trailhead")
        step.above = step.above[len(body.above) :]  # those are counted with the item
        if step.wording and not step.text:
            step.above, step.wording = (*step.above, *step.wording.opening), None
    step.text = step.text or DEFAULT_TRAILHEAD_TEXT
    return step


def _maestro_call(body: Node) -> str:
    """The text of the call that a root `- maestro:` item stands for.

    The item is the tool's `commands`, or rarely its whole arguments.
    """
    if isinstance(body.data, dict):
        return as_item(body.text("mobile_maestro"))
    shape.items(body)
    return "- mobile_maestro:\n" + indent(body.text("commands"), 4)
