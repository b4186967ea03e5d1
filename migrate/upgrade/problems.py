"""Find the calls and drivers of a file that the target would not run, and say how to mend each."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from migrate.conversion import Options
from migrate.findings import Finding, Severity
from migrate.model.own_tools import OwnTools
from migrate.releases import NEWEST, RELEASES, list_judging_releases, name_trailblaze
from migrate.releases.tools import (
    Signature,
    Vocabulary,
    load_script_rules,
    load_vocabulary,
    parse_signature,
)
from migrate.schema import find_unsupported
from migrate.schema.arguments import (
    ArgumentFault,
    build_signature_shape,
    find_argument_faults,
    is_template,
)
from migrate.schema.shapes import Shape, find_mismatches
from migrate.source import Document, Place, mapping, node_at, normalize_text, sequence
from migrate.upgrade import rules
from migrate.upgrade.calls import (
    CallList,
    CallSite,
    NoRewrite,
    Rewrite,
    find_bodies,
    find_calls,
    find_flat_body,
)
from migrate.upgrade.devices import Device, FileDevices, pinned_drivers
from migrate.upgrade.selectors import find_wrong_block

_TOKEN = re.compile(r"\{\{([^{}]+)\}\}")


class Problem(NamedTuple):
    """What is wrong at one place. An `unknown-argument` does not stop the call."""

    place: Place
    code: str
    severity: Severity
    message: str
    site: CallSite | None = None  # None for a driver
    body: CallList | None = None
    devices: Collection[Device] = ()  # those of the body
    rejects_file: bool = False

    @property
    def stops(self) -> bool:
        """Whether the call or the driver does not run."""
        return self.code == "will-not-run"

    def finding(self, document: Document) -> Finding:
        found = node_at(document, self.place).finding(self.code, self.message)
        return replace(found, severity=self.severity)


class FileProblems(NamedTuple):
    """What is wrong with a file on the target, and how much more would be on the newest release."""

    problems: list[Problem]
    later: int  # how many more `will-not-run` findings the newest release as target would give
    later_upgraded: int  # of those, how many `convert` would mend for that target


# A whole file


def find_problems(document: Document, options: Options) -> FileProblems:
    """Return what is wrong with the file's calls and drivers on the target.

    With no target named, a call or a driver is fine if any release runs it.
    """
    accepted = [load_vocabulary(release.name) for release in list_judging_releases(options.runs_on)]
    newest = load_vocabulary(NEWEST.name)
    problems = []
    later = later_upgraded = 0

    may_have_wrong_blocks = "androidMaestro" in document.text
    for place, driver in pinned_drivers(document):
        if driver.upper() in newest.retired_drivers:
            may_have_wrong_blocks = True
        messages = [_judge_driver(driver, known, options) for known in accepted]
        if all(messages):
            problems.append(_make_will_not_run(place, messages[0]))
        elif _judge_driver(driver, newest, options):
            later += 1

    devices = FileDevices(document, options)
    reported = set()
    for problem in _judge_flat_body(devices):
        problems.append(problem)
        reported.add(problem.place)
    for body, call in _find_doubtful_calls(document, accepted[0], may_have_wrong_blocks):
        if call.place in reported:
            continue
        by_release = {}
        for known in {*accepted, newest}:
            by_release[known] = _judge_call(call, body, devices, known)
        on_accepted = [by_release[known] for known in accepted]
        mildest = min(on_accepted, key=_weigh)
        more = max(0, _count_stopping(by_release[newest]) - _count_stopping(mildest))
        # The repository's own tools are looked up last, since that may mean reading it.
        if (mildest or more) and call.tool not in options.own_tools:
            readers = list(devices.find_readers(body).values())
            for problem in mildest:
                problems.append(problem._replace(site=call, body=body, devices=readers))
            later += more
            if more and _is_upgraded(call, body, devices, newest):
                later_upgraded += more
    return FileProblems(problems, later, later_upgraded)


def _is_upgraded(call: CallSite, body: CallList, devices: FileDevices, known: Vocabulary) -> bool:
    """Return whether `convert` would rewrite the call for that release, and warn of nothing."""
    if not devices.options.upgrade or not rules.may_be_outdated(call, known):
        return False
    for device in devices.find_readers(body).values():
        rewrite = rules.find_rewrite(devices.document, call, device, known, devices.options)
        if not isinstance(rewrite, Rewrite) or rewrite.caution:
            return False
    return True


def find_spread_rejections(
    sources: Sequence[Document], result: Document, options: Options
) -> list[Problem]:
    """Return the bad calls that keep a merged trail from loading, if one of its sources loaded."""
    if len(sources) < 2:
        return []
    rejections = _find_rejected_calls(result, options)
    if not rejections:
        return []
    for source in sources:
        if not _find_rejected_calls(source, options):
            return rejections
    return []


def _find_rejected_calls(document: Document, options: Options) -> list[Problem]:
    """Return the problems that keep the whole file from loading."""
    problems = find_problems(document, options).problems
    return [problem for problem in problems if problem.rejects_file]


def count_newly_unsupported(document: Document, options: Options, unsupported_now: int) -> int:
    """Return how many more parts of the file's form the newest release lacks than the target."""
    if options.target == NEWEST.name:
        return 0
    newest = replace(options, target=NEWEST.name, interim_release=None)
    return max(0, len(find_unsupported(document, newest)) - unsupported_now)


def check_tool_body(document: Document, options: Options) -> list[Finding]:
    """Return a finding for each part of a `*.tool.yaml`'s body that the target would not run."""
    body = document.root.get("tools")
    if not body or not isinstance(body.data, list) or not document.root.get("id"):
        return []
    gets_script = options.in_trailmap and options.keyed_bodies
    if not gets_script and not _loads_flat_bodies(options):
        cause = f"Trailblaze {options.target} loads no `tools:` body."
        advice = "In a trailmap, `trail-migrate convert` generates a TypeScript tool from it."
        return [body.finding("will-not-run", f"{cause} {advice}")]
    findings = []
    for problem in find_problems(document, options).problems:
        if problem.stops:
            findings.append(problem.finding(document))
    return findings


def _weigh(problems: list[Problem]) -> tuple[int, int, int]:
    """Return a sort key: errors weigh most, then calls that stop, then any problem."""
    errors = sum(problem.severity == "error" for problem in problems)
    return errors, _count_stopping(problems), len(problems)


def _count_stopping(problems: list[Problem]) -> int:
    return sum(problem.stops for problem in problems)


def _make_will_not_run(place: Place, message: str, severity: Severity = "error") -> Problem:
    return Problem(place, "will-not-run", severity, message)


# Flat bodies. One loads with any call, but fails as a whole unless each tool is backed by a class.


def _loads_flat_bodies(options: Options) -> bool:
    return any(release.flat_bodies for release in list_judging_releases(options.runs_on))


def _judge_flat_body(devices: FileDevices) -> Iterator[Problem]:
    """Yield a problem for each call that a trail or a script could make, and this body cannot."""
    options = devices.options
    body = find_flat_body(devices.document)
    if body is None or not _loads_flat_bodies(options):
        return
    every_tool: set[str] = set()
    for item in body.data:
        every_tool.update(mapping(item))
    for call in find_calls(body, every_tool):
        problems = list(_judge_flat_tokens(call, devices.document))
        advice = _advise_on_flat_call(call.tool, options)
        if advice:
            message = f"A flat body cannot call `{call.tool}`, so all of it fails. {advice}"
            problems.append(_make_will_not_run(call.place, message))
        for problem in problems:
            readers = list(devices.find_readers(body).values())
            yield problem._replace(site=call, body=body, devices=readers)


def _judge_flat_tokens(call: CallSite, document: Document) -> Iterator[Problem]:
    """Yield a problem for each `{{...}}` that is not one of the body's own parameters."""
    known = set()
    for parameter in sequence(document.data.get("parameters")):
        known.add("params." + normalize_text(mapping(parameter).get("name")))
    for argument, value in mapping(call.arguments).items():
        for token in dict.fromkeys(_find_tokens(value)):  # each once, in order
            if token in known:
                continue
            if token.startswith("params."):
                advice = "Add it to `parameters`."
            elif token.startswith("memory.") or "." not in token:
                advice = "Write `${" + token.removeprefix("memory.") + "}`, which is passed on."
            else:
                advice = "Key the body with --keyed-bodies, since its script passes that on."
            message = "A flat body cannot fill in `{{" + token + "}}`, so all of it fails."
            yield _make_will_not_run((*call.place, argument), f"{message} {advice}")


def _find_tokens(value: Any) -> Iterator[str]:
    """Yield what stands in each `{{...}}` of a value, at any depth."""
    if isinstance(value, str):
        yield from map(str.strip, _TOKEN.findall(value))
    for item in (*sequence(value), *mapping(value).values()):
        yield from _find_tokens(item)


def _advise_on_flat_call(tool: str, options: Options) -> str:
    """Return what to do about a call that fails in a flat body; "" if it does not."""
    limits = load_script_rules()
    is_limited = tool in limits.uncallable or tool in limits.not_in_flat_bodies
    if not is_limited and tool in load_vocabulary(NEWEST.name).tools:
        return ""
    own_tools = options.own_tools
    if isinstance(own_tools, OwnTools) and tool in own_tools:
        if own_tools.is_class(tool):
            return ""
        return "Key the body with --keyed-bodies, since its script can call that tool."
    if tool in limits.uncallable:
        return "Call it in the trail."
    return limits.not_in_flat_bodies.get(tool, "")


# Passing over the many calls that are fine on every release


def _find_doubtful_calls(
    document: Document, known: Vocabulary, may_have_wrong_blocks: bool
) -> Iterator[tuple[CallList, CallSite]]:
    """Yield the calls of built-in tools, but for those that plainly run from this release on."""
    lasting = _find_lasting_calls(known)
    for body in find_bodies(document):
        for call in find_calls(body, lasting):
            if not isinstance(call.arguments, dict):
                continue  # the file does not load at all, which is reported as that
            shape = lasting[call.tool]
            depends_on_driver = may_have_wrong_blocks and "nodeSelector" in call.arguments
            if shape is None or depends_on_driver or find_mismatches(shape, call.arguments):
                yield body, call


@cache
def _find_lasting_calls(known: Vocabulary) -> Mapping[str, Shape | None]:
    """Return, for each tool that any release has or had, the arguments that keep running.

    Those are the ones that both this release and the newest take. None stands for no call at all.
    """
    lasting: dict[str, Shape | None] = {}
    for release in RELEASES:
        other = load_vocabulary(release.name)
        for tool in (*other.tools, *other.renamed, *other.removed):
            lasting[tool] = None
    for tool in known.tools:
        lasting[tool] = _build_lasting_shape(tool, known)
    return lasting


def _build_lasting_shape(tool: str, known: Vocabulary) -> Shape | None:
    """Return the shape of the arguments that suit this release and the newest, if any do."""
    newest = load_vocabulary(NEWEST.name)
    now, then = parse_signature(known.tools[tool]), parse_signature(newest.tools[tool])
    is_removed = tool in newest.removed and not newest.removed[tool].argument
    if now is None or then is None or now.one_of != then.one_of or is_removed:
        return None
    types = {name: kind for name, kind in now.types.items() if then.types.get(name) == kind}
    required = {*now.required, *then.required}
    if not required.issubset(types):
        return None
    return build_signature_shape(Signature(types, tuple(required), now.one_of), known)


# One call or one driver, on one release


def _judge_call(
    call: CallSite, body: CallList, devices: FileDevices, known: Vocabulary
) -> list[Problem]:
    """Return the call's problems. A problem of the whole call hides those of its arguments."""
    problems: list[Problem] = []
    removal = _judge_removal(call, body, devices, known)
    if removal:
        problems.append(removal)
        if removal.place == call.place:
            return problems
    if rules.may_be_outdated(call, known):
        for device in devices.find_readers(body).values():
            outdated = _judge_outdated(call, device, devices, known)
            if outdated and outdated not in problems:
                problems.append(outdated)
        if any(problem.place == call.place for problem in problems):
            return problems
    elif call.tool not in known.tools and call.tool not in known.removed:
        message = f"Trailblaze {known.release} has no `{call.tool}` yet. Use a later --target."
        return [_make_will_not_run(call.place, message)]

    reported = {problem.place for problem in problems}
    for fault in find_argument_faults(call.tool, call.arguments, known):
        problem = _report_argument(call, fault)
        if problem.place not in reported:
            problems.append(problem)
    if "nodeSelector" in call.arguments:
        for device in devices.find_readers(body).values():
            wrong_block = find_wrong_block(call, device, known)
            if wrong_block:
                severity, message = wrong_block
                problems.append(_make_will_not_run(call.place, message, severity))
                break
    return problems


def _judge_removal(
    call: CallSite, body: CallList, devices: FileDevices, known: Vocabulary
) -> Problem | None:
    """Return the problem if the release dropped the tool, or this use of it."""
    removal = known.removed.get(call.tool)
    if removal is None:
        return None
    trailblaze = name_trailblaze(devices.options.runs_on)
    severity: Severity = "warning" if removal.uncertain else "error"
    if removal.argument:
        if call.arguments.get(removal.argument) is None:
            return None
        message = f"{trailblaze} fails a call with `{removal.argument}`. {removal.advice}"
        return _make_will_not_run((*call.place, removal.argument), message, severity)
    if removal.alone:  # it only matters in a step that has no other call, and is said once
        calls = list(find_calls(body, [call.tool]))
        has_other_calls = isinstance(body.data, list) and len(calls) < len(body.data)
        if has_other_calls or call.place != calls[0].place:
            return None
        message = f"{trailblaze} drops `{call.tool}`, and so leaves this step to the LLM."
        return _make_will_not_run(call.place, f"{message} {removal.advice}", severity)
    if removal.uncertain:
        trailblaze += " probably"
    message = f"{trailblaze} no longer has `{call.tool}`. {removal.advice}"
    return _make_will_not_run(call.place, message, severity)


def _judge_outdated(
    call: CallSite, device: Device, devices: FileDevices, known: Vocabulary
) -> Problem | None:
    """Return the problem if the call needs an upgrade for this device."""
    document, options = devices.document, devices.options
    rewrite = rules.find_rewrite(document, call, device, known, options)
    if rewrite is None:
        return None
    if isinstance(rewrite, NoRewrite):
        return _make_will_not_run(call.place, f"{rewrite.fault} {rewrite.advice}")
    advice = _advise_upgrade(options)
    # A build between two releases may refuse a call that is only upgraded for the later one.
    upgraded_for = load_vocabulary(options.release.name)
    if options.interim_release and not rules.may_be_outdated(call, upgraded_for):
        advice = f"Rewrite it by hand, or move the pin to {NEWEST.name}, for which it is upgraded."
    if rewrite.fault:
        return _make_will_not_run(call.place, f"{rewrite.fault} {advice}")
    message = f"`{call.tool}` ignores `selector` beside `nodeSelector`. {advice}"
    return Problem((*call.place, "selector"), "unknown-argument", "warning", message)


def _advise_upgrade(options: Options) -> str:
    command = "trail-migrate convert"
    if options.target:
        command += f" --target {options.target}"
    if options.upgrade:
        return f"`{command}` upgrades it."
    return f"`{command}` upgrades it, without --no-upgrade."


def _report_argument(call: CallSite, fault: ArgumentFault) -> Problem:
    place = (*call.place, *fault.place)
    if fault.effect == "ignored":
        return Problem(place, "unknown-argument", "warning", fault.message)
    if fault.effect == "fails":
        return _make_will_not_run(place, fault.message)
    message = f"{fault.message} Until then the whole file loads on no device."
    return Problem(place, "will-not-run", "error", message, rejects_file=True)


def _judge_driver(driver: str, known: Vocabulary, options: Options) -> str:
    """Return why the release refuses to run with this driver; "" if it does not."""
    trailblaze = name_trailblaze(options.runs_on)
    name = driver.upper()
    if name in known.retired_drivers:
        return f"{trailblaze} no longer has the driver {name}. {known.retired_drivers[name]}"
    if name in known.drivers or is_template(driver):
        return ""
    current = [other for other in known.drivers if other not in known.retired_drivers]
    # For a misspelled `IOS_HOTS`, only the drivers that start with `IOS` are worth naming.
    first_word = name.split("_")[0]
    alike = [other for other in current if other.split("_")[0] == first_word]
    return f"{trailblaze} has no driver `{driver}`. Pin one of {', '.join(alike or current)}."
