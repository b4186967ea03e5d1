"""Finds the directories that a pattern starts from, and those that its search leaves out."""

from __future__ import annotations

import posixpath
import re

from migrate.references.globs import UNKNOWN
from migrate.references.usages import Usage
from migrate.references.variables import Variables

_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*\))*\))+"
_WALKS = r"walk\w*|r?glob|iterdir|list(?:Files)?|eachFile\w*|traverse|asFileTree"
_WALKED = re.compile(
    rf"\b(?:fileTree|from|os\.walk|Files\.walk|listdir|scandir|readdirSync)\((?:dir *[:=])?"
    rf"({_ARGUMENT})|\b(?:from|fileTree dir:) +([\"'][^\"']+[\"'])"
    rf"|(?<![\w.])(?!os\.|Files\.|glob\.)([\w.]*\({_ARGUMENT}\)|\w+)\s*\.(?:{_WALKS})\b"
)
_FIND = re.compile(r"\b(?:find(?: +-[HLP])*|ls-files) +((?:[^-!(\\|\s][^\s|;)]* *)*)")
_MOVES_TO = re.compile(r"""\b(?:cd|pushd) +("\$\(dirname .*?\)[^"]*"|[^\s;&|)]+)""")
_OWN_DIRECTORY = re.compile(r"""\$\(dirname "?\$(?:0|\{BASH_SOURCE(?:\[0\])?\})"?\)""")
_ELSEWHERE = re.compile(r"\b(?:cd|pushd|chdir|cwd|root_dir|working[-_]?[dD]ir\w*|dir ?\()|-C ")
_NOT_PATH = re.compile(
    r"""(?:!|-not) +-path +["']?([^\s"']+)|-path +["']?([^\s"']+)["']? +-prune"""
)
_EXCLUDED = re.compile(r"""(?:\bexclude[ (:]+["']|["']!)([^\s"']+/\*\*)["']""")


def searched(usage: Usage) -> list[str] | None:
    """What a `find` before the mention is given to search."""
    *_, command = [None, *_FIND.finditer(re.sub(r"""["'], *["']""", " ", usage.before))]
    return Variables(usage).words(command[1].strip() or ".") if command else None


def walked(usage: Usage) -> list[str] | None:
    """The directories that the code around the mention goes through."""
    variables = Variables(usage)
    if usage.file.is_shell:
        found = next(filter(None, map(_FIND.search, usage.outwards())), None)
        return variables.words(found[1].strip() or ".") if found else None
    for text in (usage.statement, usage.block, *usage.outwards()):
        if arguments := ["".join(groups) for groups in _WALKED.findall(text)]:
            return [value for argument in arguments for value in variables.expression(argument)]
    return None


def entered(usage: Usage) -> list[str] | None:
    """Where the last `cd` before the mention has led, if that is sure. / is the root."""
    file = usage.file
    floor = usage.heads[0][0] if file.is_yaml and usage.heads else 0
    if file.name.endswith(("akefile", ".mk", ".json")) or re.match(r" *[\w -]+:", usage.before):
        floor = usage.first  # each line has a shell of its own
    moves = reversed(file.matches(_MOVES_TO))
    move = next((move for move in moves if floor <= move.start() < usage.mention.start), None)
    if not move:
        return None
    since = file.code[file.code.rfind("\n", 0, move.start()) + 1 : usage.mention.start] + "."
    if not _still_holds(since.split("\n")):
        return None
    target = _OWN_DIRECTORY.sub(lambda _: posixpath.join("/", file.directory), move[1])
    values = Variables(usage).words(target)
    return None if any(UNKNOWN in value or value == "-" for value in values) else values


def _still_holds(lines: list[str]) -> bool:
    """Whether the `cd` of the first line is in no branch or subshell that has ended."""
    depths = [len(line) - len(line.lstrip()) for line in lines if line.strip()]
    if len(lines) > 1 and not re.match(r"\s*(?:cd|pushd) ", lines[0]):
        return False
    has_ended = re.search(r"\( *cd [^()]*\)|\bpopd\b", "\n".join(lines))
    return min(depths) >= depths[0] and not has_ended


def may_be_elsewhere(usage: Usage) -> bool:
    """Whether the file changes directory, so that a relative path may start anywhere."""
    return bool(usage.file.matches(_ELSEWHERE))


def left_out(usage: Usage) -> list[str]:
    """Globs for the directories that the same search passes over."""
    found = _NOT_PATH.findall(usage.statement)
    deep = [(path or f"{pruned}/*").replace("*", "**") for path, pruned in found]
    listed = _EXCLUDED.findall(usage.block) if usage.use == "filter" else []
    return [glob for glob in (*deep, *listed) if glob.endswith("/**")]


def deepest(usage: Usage) -> int | None:
    depth = re.search(r"-maxdepth +(\d\d?)\b", usage.statement)
    return int(depth[1]) if depth else None
