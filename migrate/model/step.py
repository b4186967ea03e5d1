"""One step of a legacy trail, with its comments sorted by what they describe."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from migrate.model import shape
from migrate.model.prompt import prompt_text
from migrate.model.recording import Recording
from migrate.source import Node, Remarks

Origin = Literal["prompt", "trailhead", "tools", "postcondition"]

TEXT_KEYS = {"step": "step", "verify": "verify", "text": "step"}
DEFAULT_TRAILHEAD_TEXT = "Reach the trailhead starting state"


@dataclass(slots=True, eq=False)
class Step:
    """One step of a trail. It is not frozen because that doubles the cost of making one."""

    node: Node
    origin: Origin
    kind: str = "step"
    text: str = ""  # as `prompt_text` gives it; "" if nobody worded it
    wording: Node | None = None
    recording: Recording | None = None  # None: the LLM runs it
    tool_names: tuple[tuple[str, ...], ...] = ()  # what it is known by, if nobody worded it
    unrecordable: Node | None = None  # `recordable: false`
    retries: Node | None = None
    ignored: tuple[Node, ...] = ()  # keys that never changed the run
    above: Remarks = ()
    inside: Remarks = ()  # between the text and the tools
    beside: Remarks = ()  # on the line of `recording:` or `tools:`
    after: Remarks = ()  # after the tools, still within the step
    below: Remarks = ()  # after the step, at the end of its list

    @property
    def budget(self) -> str:
        return shape.text(self.retries)


def read_step(node: Node, origin: Origin) -> Step:
    """Read a step of `prompts`, or a trailhead, whose `tools` stand where a recording would."""
    step = Step(node, origin)
    keys = shape.entries(node)
    step.above = (*node.above, *node.opening)
    if "recordable" in (node.data or ()) and origin == "prompt":
        step.unrecordable = node["recordable"] if shape.is_false(node["recordable"]) else None
    for key in keys:
        if key.key in TEXT_KEYS and (origin == "prompt" or key.key != "verify"):
            _read_wording(step, key)
        elif key.key == "maxRetries" and shape.text(key):
            step.retries = key
        elif key is step.unrecordable or (
            key.key == "postcondition" and key.data and origin == "prompt"
        ):
            continue
        elif key.key == "recording" and origin == "prompt" and not step.unrecordable:
            _read_recording(step, key)
        elif key.key == "tools" and origin == "trailhead" and key.data is not None:
            _note(step, key.above)
            read_tools(step, key)
        elif key.data is None or (key.key == "recordable" and shape.text(key).lower() == "true"):
            _note(step, key.above, key.comments)
        else:
            step.ignored += (key,)
    if keys:
        _note(step, node.closing)
    return step


def read_tools(step: Step, tools: Node) -> None:
    step.recording = Recording.read(tools)
    step.beside += tools.opening
    if not step.recording.calls:
        step.after += tools.closing


def _read_wording(step: Step, key: Node) -> None:
    if step.wording:
        cause = f"A step has both `{step.wording.key}` and `{key.key}`. Keep one, or add a `-`."
        raise key.refusal("invalid-shape", cause)
    step.wording, step.kind = key, TEXT_KEYS[key.key or ""]
    step.text = prompt_text(shape.text(key))
    if not key.source.starts:
        return
    step.above += key.above
    step.inside += key.closing


def _read_recording(step: Step, recording: Node) -> None:
    _note(step, recording.above)
    keys = shape.entries(recording)
    if recording.data is None:
        _note(step, recording.comments)
        return
    step.beside = recording.opening
    for key in keys:
        if key.key == "tools":
            _note(step, key.above)
            read_tools(step, key)
        elif key.key == "autoSatisfied":
            _note(step, key.above, key.comments)
        else:
            step.ignored += (key,)
    step.recording = step.recording or Recording(recording, [], slice(0, 0))
    step.after += recording.closing


def _note(step: Step, *remarks: Remarks) -> None:
    for lines in filter(None, remarks):
        if step.recording:
            step.after += lines
        else:
            step.inside += lines
