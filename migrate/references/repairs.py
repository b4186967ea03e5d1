"""Decides whether rewriting a stale reference leaves the code with the meaning that it had."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Literal, NamedTuple

from migrate.lineage import GENERIC_NAMES, TRAIL_SUFFIX, stem_of
from migrate.references.globs import UNKNOWN
from migrate.references.moves import Moves
from migrate.references.stale import Reference, References
from migrate.references.usages import Usage

USE_THE_LLM = "--no-use-recorded-steps"

_CUTS_A_NAME = re.compile(
    r"""\$\{\w+%%?\.|\bcut +-d *["']?\.|(?<!parent)\.stem\b|\.name\[|"""
    r"""nameWithoutExtension|\.baseName\b|\bsplitext\("""
    r"""|(?:split|partition|substringBefore\w*|tokenize)\(["']\.["']"""
    r"""|\bbasename\b[^|;\n]* ["']?\.yaml|\$\{\w+//?\.|\bawk +-F *["']?\."""
)
_IN_A_FUNCTION = re.compile(r"[ \t]|.*(?:\(\) *\{|\b(?:lambda|def|fun|function)\b|=>)")
_OWN_NAME = re.compile(r"\$\{?0\b|BASH_SOURCE|__file__|argv\[0]")
# A statement that keeps the names for later: in a variable, an array or a file.
_STORES = re.compile(
    r"\A\s*(?:\w+ +)?(\w+)(?:: *\S+)? *[:+]?=(?!=)|\b(?:mapfile|readarray)(?: -t)? (\w+)"
    r"""| >>? *["']?([\w.$/]+)"""
)
# A name that is compared with a variable for the device.
_BY_DEVICE = re.compile(
    r"(?i)\bgrep\b[^|;\n]*\$\{?\w*(?:device|platform|classifier)"
    r"|(?:device|platform|classifier)\w* (?:not )?in (?:str\(|\w+\.name\b)"
    r"|(?:starts_?with|contains)\(\w*(?:device|platform|classifier)"
)
_RUNS_TRAILBLAZE = re.compile(r"""(?i)trailblaze["'}]*,? +["']?(?:run|trail|blaze)\b""")


class Obstacle(NamedTuple):
    """Why a reference is only reported, and the files that it is about."""

    reason: Literal["llm", "gain", "twice", "shared", "apart", "computed", "key", "lines"]
    files: Collection[str] = ()


class Repairs:
    """Finds the repair for each reference of one file, or what is in its way.

    `recorded` says whether a new trail has recordings.
    """

    def __init__(
        self, references: References, moves: Moves, recorded: Callable[[str], bool]
    ) -> None:
        self._references, self._moves, self._recorded = references, moves, recorded
        self._overlaps: dict[Reference, set[str]] = {}

    def parts(self, reference: Reference) -> dict[int, str]:
        """The new parts of a pattern, if with them it finds every test that it found."""
        pattern, moves = reference.pattern, self._moves
        if not pattern or not (parts := pattern.repair(moves.renamed)):
            return {}
        return parts if moves.followed(reference.files) <= pattern.among(moves.after, parts) else {}

    def obstacle(self, reference: Reference) -> Obstacle | None:
        usage = reference.usage
        if reference.impact != "breaks":
            return None
        if usage.use == "apart":
            return Obstacle("apart")
        if usage.use == "path" and UNKNOWN in usage.mention.path.rpartition("/")[2]:
            return Obstacle("computed")
        if replayed := self.replayed(reference):
            return Obstacle("llm", replayed)
        if shared := self._shared(reference):
            return Obstacle("shared", shared)
        if not usage.is_listed_filter:
            if self._depends_on_names(reference):
                return Obstacle("apart")
            if twice := self._twice(reference):
                return Obstacle("twice", twice)
        gained = self._gained(reference)
        return Obstacle("gain", gained) if gained else None

    def replayed(self, reference: Reference) -> set[str]:
        """The trails that it ran with the LLM, and that would now replay recordings."""
        usage, moves = reference.usage, self._moves
        is_generic = posixpath.basename(usage.mention.path) in GENERIC_NAMES[1:]
        if not is_generic or usage.is_listed_filter or usage.takes_away:
            return set()
        is_command = _RUNS_TRAILBLAZE.search(usage.statement)
        if USE_THE_LLM in (usage.statement if is_command else usage.file.code):
            return set()
        is_one_of_several = len(self._references.alternatives(reference)) > 1
        if is_one_of_several and not usage.file.matches(_RUNS_TRAILBLAZE):
            return set()
        # Made from that file alone, a trail has only the recordings that were replayed before.
        tests = moves.followed(old for old in reference.files if old in moves.new)
        return {test for test in tests if len(moves.sources[test]) > 1 and self._recorded(test)}

    def _together(self, reference: Reference) -> set[str]:
        return set().union(*(other.files for other in self._references.alternatives(reference)))

    def _gained(self, reference: Reference) -> set[str]:
        if not reference.pattern or not (parts := self.parts(reference)):
            return set()
        before = self._moves.followed(self._together(reference))
        return reference.pattern.among(self._moves.after, parts) - before

    def _shared(self, reference: Reference) -> set[str]:
        """The files that it sets apart from its own, and that become one with them."""
        usage, moves = reference.usage, self._moves
        if usage.file.name == "CODEOWNERS":
            return self._owned_by_others(reference)
        if not usage.takes_away and not (usage.is_branch and reference.pattern):
            return set()
        tests = moves.followed(reference.files)
        others = set().union(*(moves.sources[test] for test in tests)) - self._together(reference)
        others -= tests  # an interrupted run has written them already
        return others if usage.takes_away else {o for o in others if o.endswith(TRAIL_SUFFIX)}

    def _owned_by_others(self, reference: Reference) -> set[str]:
        """The files of other CODEOWNERS lines that become one with its own.

        Only a file's last line counts, so one team would lose its review without a word.
        """
        tests, owners = self._moves.followed(reference.files), reference.usage.after.split()
        others = (other for other in self._references.all if other.usage.after.split() != owners)
        files = {file for other in others if not other.usage.is_prose for file in other.files}
        return {file for file in files - reference.files if self._moves.new.get(file) in tests}

    def _depends_on_names(self, reference: Reference) -> bool:
        """Whether the code goes on to read a device from the names that it finds."""
        usage = reference.usage
        if not reference.pattern:
            return usage.file.role == "script" and self._takes_names_apart
        names = {posixpath.basename(file) for file in reference.files}
        words = {stem_of(name).partition("-")[0] for name in names if name.endswith(TRAIL_SUFFIX)}
        if not words:
            return False
        device = f"(?:{'|'.join(map(re.escape, sorted(words)))})"
        tested = (
            rf"""(?:\b(?:grep|awk|sed)\b|=~|\bre\.\w+\()[^|;\n]*{device}|(?m:^)\s*{device}[\w.-]*\*\)|"""
            rf"""-i?name +["']?\*?{device}[\w-]*\*(?!\.trail)"""
            rf"""|\*/?{device}[\w.-]*\*(?!\.trail)|["']{device}[\w.-]*["'] (?:not )?in\b"""
            rf"""|(?i:starts_?with|contains)\(["']{device}"""
        )
        uses = "\n".join([usage.before + usage.after + usage.body, *_later_uses(usage)])
        return bool(
            self._takes_names_apart
            or re.search(tested, uses)
            or _BY_DEVICE.search(uses)
            or any(_may_follow(cut, usage) for cut in usage.file.matches(_CUTS_A_NAME))
        )

    @cached_property
    def _takes_names_apart(self) -> bool:
        code = (found for found in self._references.all if found.stale and not found.usage.is_prose)
        return any(r.usage.use == "apart" or (r.usage.is_branch and self._shared(r)) for r in code)

    def _twice(self, reference: Reference) -> set[str]:
        """The tests that another item of its list reaches by another file."""
        if reference not in self._overlaps:
            items = self._references.items(reference)
            ways: dict[str, dict[str, set[Reference]]] = defaultdict(lambda: defaultdict(set))
            for item in items:
                leader = self._references.alternatives(item)[0]
                for file in item.files if item.stale else item.kept:
                    ways[self._moves.new.get(file, file)][file].add(leader)
            doubled = {
                test
                for test, by_file in ways.items()
                if len({frozenset(leaders) for leaders in by_file.values()}) > 1
            }
            self._overlaps |= {item: self._moves.followed(item.files) & doubled for item in items}
        return self._overlaps[reference]


def _may_follow(cut: re.Match[str], usage: Usage) -> bool:
    """Whether it may cut a name that was found there: it comes later, or is in a function."""
    line = cut.string[cut.string.rfind("\n", 0, cut.start()) + 1 :].partition("\n")[0]
    is_later = cut.start() >= usage.first or _IN_A_FUNCTION.match(line)
    return bool(is_later) and not _OWN_NAME.search(line)


def _later_uses(usage: Usage) -> list[str]:
    """The lines that read where the statement stores its result, with those that they enclose."""
    if not (stores := _STORES.search(usage.statement)):
        return []
    name = re.escape("".join(stores.groups("")))
    uses = re.compile(rf"(?m)^([ \t]*+).*(?<!\w){name}(?!\w).*(?:\n\1[ \t].*)*")
    return [use[0] for use in uses.finditer(usage.file.code, usage.last)]
