"""What keeps a definition from running as a script. Each `_check_` function is one rule."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from migrate.conversion import Options, kind_of
from migrate.edge_scripts.definition import ToolDefinition, find_parameter_tokens
from migrate.edge_scripts.generator import GLOBAL_NAMES, plan_dispatch
from migrate.edge_scripts.trailmap import TrailmapFiles
from migrate.edge_scripts.typescript import is_property_name, is_variable_name
from migrate.findings import Refusal, Severity
from migrate.lineage import PLATFORMS, stem_of
from migrate.model.keyed import KeyedFile
from migrate.model.platform import PLATFORM_SPELLINGS
from migrate.model.reader import read_trail
from migrate.phrasing import join_names
from migrate.releases import NEWEST, list_judging_releases
from migrate.releases.tools import load_script_rules
from migrate.source import is_false, mapping, read
from migrate.upgrade.calls import find_bodies, find_calls
from migrate.workspace.tree import Tree

# A trail's `target: shop`, whose group is `shop`. `app` is the old name of `target`.
_TARGET = re.compile(r"""(?:target|app)["']?\s*:\s*["']?([\w.-]*)""")

# Every JavaScript object has these, so a script could not tell that the caller left one out.
_INHERITED_NAMES = ("__proto__", "constructor", "hasOwnProperty", "toString", "valueOf")


class ScriptObstacle(NamedTuple):
    """A finding whose place is given by keys, since the user's file may still be flat."""

    key: str  # at the root of the definition
    message: str
    call: int | None = None  # the index of the call, if `key` holds a body
    code: str = "will-not-run"
    severity: Severity = "error"


class CallerSite(NamedTuple):
    """A file that calls a tool, with the target and the device that it does so for."""

    tool: str
    path: str  # of the caller, as the user has it
    target: str  # "" if it names none, and so runs with whichever the user picks
    classifier: str  # its key, or what a legacy file is named for


class OtherTools(NamedTuple):
    """What the rest of the repository has to do with one definition."""

    scripted: Mapping[str, ToolDefinition]  # all of its trailmap that get a script, by id
    namesakes: Sequence[KeyedFile]  # the other files that define a tool of its id
    calls: Sequence[CallerSite]
    was_flat: bool  # this run has keyed it, so until now it ran on every platform


def find_obstacles(
    definition: ToolDefinition, trailmap: TrailmapFiles, others: OtherTools, options: Options
) -> list[ScriptObstacle]:
    """Return what every rule has against the definition's script."""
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


def _check_names(definition: ToolDefinition) -> Iterator[ScriptObstacle]:
    """Report an id or a parameter that cannot be a name in TypeScript."""
    if not is_variable_name(definition.id) or definition.id in GLOBAL_NAMES:
        message = (
            f"A script's name is its id, and '{definition.id}' cannot be a name in TypeScript. "
            "Give it an id such as shop_openCart, also in the trails that call it."
        )
        yield ScriptObstacle(definition.first_body_key, message)
    for name in definition.parameters:
        if not is_property_name(name) or name in _INHERITED_NAMES:
            message = f"A script cannot have a parameter named `{name}`. Rename it."
            yield ScriptObstacle("parameters", message)


def _check_id_is_free(
    definition: ToolDefinition, trailmap: TrailmapFiles, namesakes: Sequence[KeyedFile]
) -> Iterator[ScriptObstacle]:
    """Report each other tool that has the same id."""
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
    """Report `recordable: false`, for the edge or for one classifier."""
    message = "`recordable: false` leaves the work to the LLM, which a script cannot do. Remove it."
    for node in definition.file.header:
        is_for_the_edge = node.key == "recordable" and is_false(node.data)
        # `web: {recordable: false}` stands in place of one body.
        is_for_a_body = is_false(mapping(node.data).get("recordable"))
        if is_for_the_edge or (is_for_a_body and node is not definition.file.ends):
            yield ScriptObstacle(node.key or "", message)


def _check_calls(
    definition: ToolDefinition, scripted: Mapping[str, ToolDefinition]
) -> Iterator[ScriptObstacle]:
    """Report each call that a script cannot make, that never ends, or that lacks a parameter."""
    for body in definition.bodies.values():
        for index, call in enumerate(body.calls):
            causes = []
            if call.name in load_script_rules().uncallable:
                causes.append(f"No script or body can call `{call.name}`. Call it in the trail.")
            if _leads_to(call.name, definition.id, scripted):
                causes.append(
                    f"This call leads back to {definition.id}, and would hang. Remove it."
                )
            for name in dict.fromkeys(find_parameter_tokens(call.tool)):
                if name not in definition.parameters:
                    causes.append(f"There is no parameter `{name}`. Add it to `parameters`.")
            for cause in causes:
                yield ScriptObstacle(body.node.key or "", cause, index)


def _leads_to(start: str, goal: str, scripted: Mapping[str, ToolDefinition]) -> bool:
    """Return whether the tool `start` is `goal`, or calls it through any number of scripts."""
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
    differing_keys = plan_dispatch(definition, options).differing_keys.values()
    for keys in dict.fromkeys(map(tuple, differing_keys)):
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
    """Report a manifest that cannot list the script, or that lists it under a wrong platform."""
    manifest = posixpath.basename(trailmap.manifest)
    releases = list_judging_releases(options.runs_on)
    finds_unlisted = any(release.unlisted_scripts for release in releases)
    if not trailmap.has_target and not finds_unlisted:
        message = (
            f"Trailblaze {options.runs_on} finds only the scripts under `target.tools`, "
            f"and {manifest} has no `target`. Make the body flat with `trail-migrate split`."
        )
        yield ScriptObstacle(definition.first_body_key, message)

    platforms = plan_dispatch(definition, options).platforms or list(PLATFORMS)
    for key in trailmap.platforms_by_tool.get(definition.id, ()):
        if platforms != [PLATFORM_SPELLINGS.get(key, key)]:
            message = (
                f"{manifest} names '{definition.id}' under `platforms.{key}.tools`, which takes "
                "only a script for that platform alone, so Trailblaze would drop the trailmap. "
                "Name it in a toolset instead."
            )
            yield ScriptObstacle(definition.first_body_key, message)
            return


def _check_calling_targets(
    definition: ToolDefinition,
    trailmap: TrailmapFiles,
    calls: Sequence[CallerSite],
    options: Options,
) -> Iterator[ScriptObstacle]:
    """Report a call from another target, unless the trailmap exports the script."""
    own_targets = {"", *trailmap.target_names}
    foreign_calls = [call for call in calls if call.target.lower() not in own_targets]
    foreign_calls += _find_neighbour_calls(definition.id, trailmap)
    releases = list_judging_releases(options.runs_on)
    may_export = any(release.exported_scripts for release in releases)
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
    yield ScriptObstacle(definition.first_body_key, message)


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
            # As in go.android.ios.shortcut.yaml, whose name says which platforms it is for.
            stem, *_, kind, extension = definition.file.document.name.split(".")
            name = ".".join([stem, *sorted([platform, *definition.bodies]), kind, extension])
            message = (
                f"{call.path} calls this on {platform}, where it would have no body once it is "
                f"keyed {join_names(definition.bodies)}. If it is for both, name the file {name}."
            )
            yield ScriptObstacle(definition.first_body_key, message)
            return


# Finding the callers. A flat body is a tool of every target and every platform, but a script only
# of its own trailmap's target, and of the platforms that it has a body for.


def find_trail_calls(
    tree: Tree,
    paths: Iterable[str],
    targets_by_tool: Mapping[str, Collection[str]],
    newly_keyed: Collection[str],
) -> dict[str, list[CallerSite]]:
    """Return the calls of each tool: all for a `newly_keyed` one, else those of other targets.

    Parsing every trail again would be slow, so the text is searched first.
    """
    if not targets_by_tool:
        return {}
    names = _compile_name_pattern(targets_by_tool)
    calls = defaultdict(list)
    for path in sorted(paths):
        if kind_of(posixpath.basename(path)) != "trails":
            continue
        content = _read_trail_file(tree, path)
        text = content.decode(errors="replace")
        tools = set()
        for tool in targets_by_tool.keys() & names.findall(text):
            targets = set(map(str.lower, _TARGET.findall(text)))
            may_have_other_target = not targets.issubset(targets_by_tool[tool])
            if tool in newly_keyed or may_have_other_target:
                tools.add(tool)
        if tools:
            for call in _list_calls(tree, path, content, tools):
                calls[call.tool].append(call)
    return calls


def _compile_name_pattern(tools: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that matches these tools' ids, among other words.

    Ids start with their app's name, as `shop_openCart` does, so it need only list a few starts.
    """
    starts = set()
    for tool in tools:
        app = tool.partition("_")[0]
        starts.add(re.escape(app or "_"))
    alternatives = "|".join(sorted(starts))
    return re.compile(rf"(?:{alternatives})\w*")


def _find_neighbour_calls(tool: str, trailmap: TrailmapFiles) -> list[CallerSite]:
    """Return the calls of a tool by the scripts and keyed edges of neighbouring targets."""
    calls = []
    for neighbour in trailmap.neighbours:
        has_its_own = bool(neighbour.list_definitions(tool))
        if neighbour.has_target and tool in neighbour.callers and not has_its_own:
            calls.append(CallerSite(tool, neighbour.callers[tool], neighbour.id, classifier=""))
    return calls


def _read_trail_file(tree: Tree, path: str) -> bytes:
    """Read a file without `tree.read`, which would keep a copy of every trail."""
    if path in tree.changes:
        return tree.changes[path].data or b""
    content = tree.selection.read(path)
    if isinstance(content, bytes):
        return content
    return b""


def _list_calls(
    tree: Tree, path: str, content: bytes, tools: Collection[str]
) -> Iterator[CallerSite]:
    """Yield each call of one of the `tools` in a trail."""
    try:
        document = read(path, content)
        trail = read_trail(document)
        target = trail.setting("target") or trail.setting("app") or ""
    except Refusal:  # it calls nothing, as it does not load
        return
    sources = tree.get_origins(path) or (path,)
    for body in find_bodies(document):
        classifier = body.key or stem_of(document.name)
        source = _find_source(sources, classifier)
        for call in find_calls(body, tools):
            yield CallerSite(call.tool, source, target, classifier)


def _find_source(sources: Sequence[str], classifier: str) -> str:
    """Return the file of a merged trail that was named for this classifier, or else the first."""
    for path in sources:
        if posixpath.basename(path).startswith(classifier):
            return path
    return sources[0]
