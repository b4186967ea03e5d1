"""Prove that a generated script does what the edge or the tool file that it is made from says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from migrate.conversion import Options, kind_of
from migrate.findings import Finding, Location, finding
from migrate.lineage import ALL, PLATFORMS, USUAL_CLASSIFIERS, Lineage
from migrate.proof.edge import hoist_tool_keys, read_bodies
from migrate.proof.explain import compare_runs, compare_values, make_failure, say_on_device
from migrate.proof.reader import Call, read_calls
from migrate.proof.script_reader import (
    PARAMETER,
    ParsedScript,
    ScriptNumber,
    UnknownSyntax,
    read_script,
)
from migrate.releases import list_judging_releases
from migrate.releases.tools import NOTE, load_script_rules, load_vocabulary, parse_signature
from migrate.source import Document, Place, is_false, mapping, normalize_text, sequence

_TYPES = {
    "string": "string",
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "array": "unknown[]",
    "object": "Record<string, unknown>",
}


def judge_script(
    source: Document, path: str, text: str, options: Options, *, is_named: bool
) -> list[Finding]:
    """Return an error for each way in which the script at `path` is not its source.

    `is_named` says that a toolset or the manifest offers the tool to the LLM.
    """
    try:
        script = read_script(text)
    except UnknownSyntax as unknown:
        message = (
            f"A generated script has no `{unknown.found}` here, so nothing proves that this one "
            f"makes the calls of {source.name}."
        )
        return [finding("verify-failed", path, unknown.line, message)]
    return _ScriptJudge(source, path, script, options).judge(is_named)


class _Choice(NamedTuple):
    """The body that a device has in the source, and the branch that it takes in the script."""

    device: str
    key: str | None  # None if it has no body
    branch: str | None  # None if the script throws, or is not offered


class _ScriptJudge:
    """Compares a script with its source: the tool's spec, its inputs, and each device's calls."""

    def __init__(self, source: Document, path: str, script: ParsedScript, options: Options) -> None:
        self._source = source
        self._path = path
        self._script = script
        self._options = options
        root = mapping(source.data)
        self._header = hoist_tool_keys(root)
        self._is_flat = root.get("tools") is not None
        self._bodies = read_bodies(root)
        if self._is_flat:
            self._bodies = {ALL: root["tools"]}

    def judge(self, is_named: bool) -> list[Finding]:
        found = [*self._check_spec(is_named), *self._check_inputs()]
        compared = set()
        for device, key, branch in self._list_choices():
            if (key, branch) not in compared:
                compared.add((key, branch))
                found += self._check_branch(device, key, branch)
        return list(dict.fromkeys(found))

    def _fail(self, place: Place, message: str, line: int = 1) -> Finding:
        found = make_failure(self._source, place, message)
        return replace(found, result=Location(self._path, line))

    # What the tool is

    def _check_spec(self, is_named: bool) -> Iterator[Finding]:
        """Yield an error for each entry of the spec that is not as the source's header says."""
        header = self._header
        wanted: dict[str, Any] = {"id": header.get("id")}
        if normalize_text(header.get("description")):
            wanted["description"] = str(header["description"])
        else:
            wanted["description"] = self._script.spec.get("description")
        if kind_of(self._source.name) == "trailheads":
            destination = mapping(header.get("trailhead")).get("to")
            if destination:
                wanted["trailhead"] = {"to": destination}
            else:
                wanted["trailhead"] = {"dynamic": True}
        # Trailblaze ignores the old name of the flag, but its author meant to hide the tool.
        is_hidden = is_false(header.get("surface_to_llm", self._source.data.get("is_for_llm")))
        wanted["surfaceToLlm"] = is_named and not is_hidden
        if is_false(header.get("is_recordable")):
            wanted["isRecordable"] = False
        if normalize_text(header.get("requires_host")).lower() == "true":
            wanted["requiresHost"] = True

        actual = self._script.spec | {"id": self._script.id}
        actual.pop("supportedPlatforms", None)  # that is part of which body a device runs
        for key in sorted(wanted.keys() | actual.keys()):
            if wanted.get(key) != actual.get(key):
                was, now = (
                    _convert_to_yaml(wanted.get(key), None),
                    _convert_to_yaml(actual.get(key), None),
                )
                yield self._fail(("id",), f"In the script, {compare_values(key, was, now).text}.")

    def _check_inputs(self) -> Iterator[Finding]:
        """Yield an error if the script's inputs are not the source's `parameters`."""
        wanted = {}
        actual = {}
        for parameter in map(mapping, sequence(self._header.get("parameters"))):
            is_required = not is_false(parameter.get("required"))
            default = None
            if not is_required:  # Trailblaze ignores the default of a required parameter
                default = parameter.get("default")
            wanted[normalize_text(parameter.get("name"))] = {
                "type": _TYPES.get(normalize_text(parameter.get("type")).lower(), "unknown"),
                "required": is_required,
                "checked": is_required,
                "default": default,
            }
        for name, given in self._script.inputs.items():
            default = wanted.get(name, {}).get("default")
            if given.is_read:  # the default of a parameter that no call uses does nothing
                default = _convert_to_yaml(given.default, default)
            actual[name] = {
                "type": given.type,
                "required": not given.is_optional,
                "checked": given.is_checked,
                "default": default,
            }
        if actual != wanted:
            change = compare_values("parameters", wanted, actual)
            yield self._fail(("parameters",), f"In the script, {change.text}.")

    # Which branch a device takes

    def _list_choices(self) -> Iterator[_Choice]:
        """Yield the choice of each known device, and then those of each bare platform."""
        lineage = self._options.lineage
        names = [*self._bodies, *self._script.branches, *PLATFORMS, *USUAL_CLASSIFIERS]
        names += [*self._options.devices, *lineage.parents]
        if self._script.chain:
            names += [*self._script.chain.keys, *self._script.chain.parents]
        keys_by_platform: dict[str, set[str]] = {platform: set() for platform in PLATFORMS}
        on_known_chains = {ALL}
        for device in dict.fromkeys(names):
            key = lineage.winner(self._bodies, device)
            platform = lineage.platform(device)
            yield _Choice(device, key, self._pick_branch(platform, device))
            if platform and key:
                keys_by_platform[platform].add(key)
                on_known_chains.update(lineage.device_chain(device))

        # Most releases tell a script only the platform. It must then make the calls that all the
        # platform's bodies make, and may refuse only if they differ.
        for platform, keys in keys_by_platform.items():
            keys.update(self._bodies.keys() - on_known_chains)
            runs = [read_calls(self._bodies[key]) for key in keys]
            branch = self._pick_branch(platform, None)
            are_all_equal = all(run == runs[0] for run in runs)
            if branch is not None or are_all_equal:
                for key in sorted(keys):
                    yield _Choice(platform, key, branch)
            if not keys:
                yield _Choice(platform, None, branch)

    def _pick_branch(self, platform: str | None, classifier: str | None) -> str | None:
        """Return the branch that the script takes, or None if it throws or is not offered."""
        script = self._script
        supported = sequence(script.spec.get("supportedPlatforms", [platform]))
        if platform and platform not in supported:
            return None
        label: str | None
        if script.chain is None:
            label = platform if platform in script.branches else ALL
        elif classifier is None:
            label = script.chain.key_by_platform.get(platform or "")
        else:
            label = Lineage(script.chain.parents).winner(script.chain.keys, classifier)
        if label not in script.branches:
            return None
        return label

    # What it calls there

    def _check_branch(self, device: str, key: str | None, branch: str | None) -> Iterator[Finding]:
        """Yield an error for each way in which a branch differs from the body under `key`."""
        opening = say_on_device(device)
        if key is None:
            if branch is not None:
                yield self._fail(("id",), f"{opening}, the script runs where there is no body.")
            return
        holder = "tools" if self._is_flat else key
        if branch is None:
            yield self._fail((holder,), f"{opening}, the script does not run this body.")
            return
        made = self._script.branches[branch]
        wanted = [self._translate_call(call) for call in read_calls(self._bodies[key])]
        actual = []
        for index, call in enumerate(made):
            like = None
            if index < len(wanted):
                like = wanted[index].arguments
            actual += read_calls([{call.tool: _convert_to_yaml(call.arguments, like)}])
            is_built_in = self._find_arguments_taken(call.tool) is not None
            takes_note = call.tool in load_script_rules().taking_reasoning or not is_built_in
            if NOTE in call.arguments and not takes_note:
                message = f"{opening}, the script passes `{NOTE}`, which `{call.tool}` rejects."
                yield self._fail((holder, index), message, call.line)
        for change in compare_runs(wanted, actual):
            line = 1
            if made:  # a call that is missing at the end is reported at the last one
                line = made[min(change.new, len(made) - 1)].line
            message = f"{opening}, the script differs: {change.what}."
            yield self._fail((holder, change.old), message, line)

    def _translate_call(self, call: Call) -> Call:
        """Return a call as Trailblaze passes it on: without the arguments that it ignores."""
        arguments = dict(_normalize_parameters(mapping(call.arguments)))
        taken = self._find_arguments_taken(call.tool)
        if taken is not None:
            ignored = arguments.keys() - taken
            if ignored and call.tool not in self._options.own_tools:
                for name in ignored:
                    del arguments[name]
        if call.tool == "mobile_maestro" and isinstance(arguments.get("commands"), list):
            arguments["commands"] = list(map(_expand_maestro_command, arguments["commands"]))
        return Call(call.tool, arguments)

    def _find_arguments_taken(self, tool: str) -> set[str] | None:
        """Return the arguments that the target does not ignore, or None if they are not known."""
        taken: set[str] = set()
        is_known = False
        for release in list_judging_releases(self._options.runs_on):
            known = load_vocabulary(release.name)
            arguments = parse_signature(known.tools.get(tool, "*"))
            if arguments is None:
                continue
            is_known = True
            taken.update(arguments.types)
            if tool in known.removed:
                taken.add(known.removed[tool].argument)
        if not is_known:
            return None
        return taken


def _expand_maestro_command(command: Any) -> Any:
    """Return a bare `back` as `{back: {}}`. Trailblaze does so for YAML, and not for a script."""
    if isinstance(command, str) and not PARAMETER.search(command):
        return {command: {}}
    return command


def _normalize_parameters(value: Any) -> Any:
    """Return a value with `{{ params.x }}` spelled as the script's reader spells it."""
    if isinstance(value, str):
        return PARAMETER.sub(r"{{params.\1}}", str(value))
    if isinstance(value, list):
        return [_normalize_parameters(item) for item in value]
    if isinstance(value, dict):
        return {key: _normalize_parameters(item) for key, item in value.items()}
    return value


def _convert_to_yaml(value: Any, like: Any) -> Any:
    """Return a script's value with its scalars as text. `true` is `True` where `like` has that."""
    if isinstance(value, ScriptNumber):
        return repr(float(value.text)).removesuffix(".0")  # as JSON has it: 1.50 is sent as 1.5
    if isinstance(value, bool):
        text = str(value).lower()
        if isinstance(like, str) and like.lower() == text:
            return like
        return text
    if isinstance(value, dict):
        return {key: _convert_to_yaml(item, mapping(like).get(key)) for key, item in value.items()}
    if isinstance(value, list):
        likes = dict(enumerate(sequence(like)))
        items = []
        for index, item in enumerate(value):
            items.append(_convert_to_yaml(item, likes.get(index)))
        return items
    return value
