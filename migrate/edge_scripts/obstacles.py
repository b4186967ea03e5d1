"""What keeps a definition from running as a script. Each `_check_` function is one rule."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import Options
from migrate.edge_scripts.callers import CallerSite, find_neighbour_calls
from migrate.edge_scripts.definition import ToolDefinition, find_parameter_tokens
from migrate.edge_scripts.dispatch import plan_dispatch
from migrate.edge_scripts.generator import GLOBAL_NAMES
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.edge_scripts.typescript import is_property_name, is_variable_name
from migrate.findings import Severity
from migrate.lineage import PLATFORMS
from migrate.model.keyed import KeyedFile
from migrate.model.platform import PLATFORM_SPELLINGS
from migrate.phrasing import join_names
from migrate.releases import NEWEST, list_judging_releases
from migrate.releases.tools import script_rules
from migrate.source import Node, is_false, mapping

# Every JavaScript object has these, so a script could not tell that the caller left one out.
_INHERITED_NAMES = ("__proto__", "constructor", "hasOwnProperty", "toString", "valueOf")


class ScriptObstacle(NamedTuple):
    """A finding whose place is given by keys, since the user's file may still be flat."""

    key: str  # at the root of the definition
    message: str
    call: int | None = None  # the index of the call, if `key` holds a body
    code: str = "will-not-run"
    severity: Severity = "error"


class OtherTools(NamedTuple):
    """What the rest of the repository has to do with one definition."""

    scripted: Mapping[str, ToolDefinition]  # all of its trailmap that get a script, by id
    namesakes: Sequence[KeyedFile]  # the other files that define a tool of its id
    calls: Sequence[CallerSite]
    was_flat: bool  # this run has keyed it, so until now it ran on every platform


def find_obstacles(
    definition: ToolDefinition, trailmap: TrailmapFiles, others: OtherTools, options: Options
) -> list[ScriptObstacle]:
    return [
        *_check_names(definition),
        *_check_id_is_free(definition, trailmap, others.namesakes),
        *_check_recordable(definition),
        *_check_calls(definition, others.scripted),
        *_check_devices(definition, options),
        *_check_listing(definition, trailmap, options),
        *_check_calling_targets(definition, trailmap, others.calls, options),
        *_check_calling_platforms(definition, others, options),
    ]


def find_first_body(definition: ToolDefinition) -> str:
    """Return the key at which to report what concerns every body."""
    return _key_of(next(iter(definition.bodies.values())).node)


def _check_names(definition: ToolDefinition) -> Iterator[ScriptObstacle]:
    if not is_variable_name(definition.id) or definition.id in GLOBAL_NAMES:
        message = (
            f"A script's name is its id, and '{definition.id}' cannot be a name in TypeScript. "
            "Give it an id such as shop_openCart, also in the trails that call it."
        )
        yield ScriptObstacle(find_first_body(definition), message)
    for name in definition.parameters:
        if not is_property_name(name) or name in _INHERITED_NAMES:
            message = f"A script cannot have a parameter named `{name}`. Rename it."
            yield ScriptObstacle("parameters", message)


def _check_id_is_free(
    definition: ToolDefinition, trailmap: TrailmapFiles, namesakes: Sequence[KeyedFile]
) -> Iterator[ScriptObstacle]:
    written = trailmap.find_written_tool(definition.id)
    if written:
        message = (
            f"{written} is a tool that somebody wrote, and has the id '{definition.id}' too, so "
            "no script is generated. Delete this body or that tool, or rename one."
        )
        yield ScriptObstacle("id", message, code="duplicate-id")
    for other in namesakes:
        message = (
            f"'{other.id}' is also the id of {other.path}, and one id has one script. If they are "
            "one edge for two platforms, give them the same header and convert them together. "
            "Otherwise rename one."
        )
        yield ScriptObstacle("id", message, code="duplicate-id")


def _check_recordable(definition: ToolDefinition) -> Iterator[ScriptObstacle]:
    message = "`recordable: false` leaves the work to the LLM, which a script cannot do. Remove it."
    for node in definition.file.header:
        if node.key == "recordable" and is_false(node.data):
            yield ScriptObstacle("recordable", message)
        elif node is not definition.file.ends and is_false(mapping(node.data).get("recordable")):
            yield ScriptObstacle(_key_of(node), message)


def _check_calls(
    definition: ToolDefinition, scripted: Mapping[str, ToolDefinition]
) -> Iterator[ScriptObstacle]:
    for body in definition.bodies.values():
        for index, call in enumerate(body.calls):
            causes = []
            if call.name in script_rules().uncallable:
                causes.append(f"No script or body can call `{call.name}`. Call it in the trail.")
            if _leads_to(call.name, definition.id, scripted):
                causes.append(
                    f"This call leads back to {definition.id}, and would hang. Remove it."
                )
            for name in dict.fromkeys(find_parameter_tokens(call.tool)):
                if name not in definition.parameters:
                    causes.append(f"There is no parameter `{name}`. Add it to `parameters`.")
            for cause in causes:
                yield ScriptObstacle(_key_of(body.node), cause, index)


def _leads_to(start: str, goal: str, scripted: Mapping[str, ToolDefinition]) -> bool:
    """Return whether one tool is the other, or calls it through any number of scripts."""
    pending = [start]
    seen = {start}
    while pending:
        tool = pending.pop()
        if tool in scripted:
            called = {call.name for call in scripted[tool].calls}
            pending += called - seen
            seen |= called
    return goal in seen


def _check_devices(definition: ToolDefinition, options: Options) -> Iterator[ScriptObstacle]:
    """Report the bodies that differ within a platform, once for each set of them."""
    rivals = plan_dispatch(definition, options).rivals.values()
    for keys in dict.fromkeys(map(tuple, rivals)):
        cause = f"The bodies of {join_names(keys)} differ within a platform"
        if options.release.scripts_see_classifiers:
            message = (
                f"{cause}. Only the latest releases of {options.target} tell a script which device "
                "it is on. On earlier ones the tool fails there."
            )
            yield ScriptObstacle(keys[-1], message, severity="warning")
        else:
            message = (
                f"{cause}, and only the latest releases tell a script more than the platform. Give "
                f"each an id of its own, or pass --target {NEWEST.name} if you run one of those."
            )
            yield ScriptObstacle(keys[-1], message)


def _check_listing(
    definition: ToolDefinition, trailmap: TrailmapFiles, options: Options
) -> Iterator[ScriptObstacle]:
    manifest = posixpath.basename(trailmap.manifest)
    finds_unlisted = any(
        release.unlisted_scripts for release in list_judging_releases(options.runs_on)
    )
    if not trailmap.has_target and not finds_unlisted:
        message = (
            f"Trailblaze {options.runs_on} finds only the scripts under `target.tools`, "
            f"and {manifest} has no `target`. Make the body flat with `trail-migrate split`."
        )
        yield ScriptObstacle(find_first_body(definition), message)

    platforms = plan_dispatch(definition, options).platforms or list(PLATFORMS)
    for key in trailmap.platforms_by_tool.get(definition.id, ()):
        if platforms != [PLATFORM_SPELLINGS.get(key, key)]:
            message = (
                f"{manifest} names '{definition.id}' under `platforms.{key}.tools`, which takes "
                "only a script for that platform alone, so Trailblaze would drop the trailmap. "
                "Name it in a toolset instead."
            )
            yield ScriptObstacle(find_first_body(definition), message)
            return


def _check_calling_targets(
    definition: ToolDefinition,
    trailmap: TrailmapFiles,
    calls: Sequence[CallerSite],
    options: Options,
) -> Iterator[ScriptObstacle]:
    own_targets = {"", *trailmap.target_names}
    foreign_calls = [call for call in calls if call.target.lower() not in own_targets]
    foreign_calls += find_neighbour_calls(definition.id, trailmap)
    may_export = any(release.exported_scripts for release in list_judging_releases(options.runs_on))
    if not foreign_calls or (may_export and definition.id in trailmap.exports):
        return
    call = foreign_calls[0]
    remedy = "Give that target an edge of its own."
    if may_export:
        remedy = (
            f"Add '{definition.id}' to `exports` in {posixpath.basename(trailmap.manifest)}, and "
            f"this trailmap to the `dependencies` of {call.target}."
        )
    message = (
        f"{call.path} calls this with the target '{call.target}', and a script runs only for its "
        f"own trailmap's target. {remedy}"
    )
    yield ScriptObstacle(find_first_body(definition), message)


def _check_calling_platforms(
    definition: ToolDefinition, others: OtherTools, options: Options
) -> Iterator[ScriptObstacle]:
    """Report a flat body that is keyed `ios`, as its id suggests, though Android calls it too."""
    if not others.was_flat or not others.calls:
        return
    platforms = plan_dispatch(definition, options).platforms
    for call in others.calls:
        platform = options.lineage.platform(call.classifier)
        if platform and platform not in platforms:
            stem, *_, kind, extension = definition.file.document.name.split(".")
            name = ".".join([stem, *sorted([platform, *definition.bodies]), kind, extension])
            message = (
                f"{call.path} calls this on {platform}, where it would have no body once it is "
                f"keyed {join_names(definition.bodies)}. If it is for both, name the file {name}."
            )
            yield ScriptObstacle(find_first_body(definition), message)
            return


def _key_of(node: Node) -> str:
    return node.key or ""
