"""The files that a glob, a name or a suffix selects, by the rules of the tool that reads it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Mapping

from migrate.lineage import UNIFIED_NAME
from migrate.references import globs, starts
from migrate.references.globs import UNKNOWN
from migrate.references.mentions import Mention
from migrate.references.moves import upwards
from migrate.references.usages import Usage
from migrate.references.variables import Variables

_ANY_DEVICE = re.compile(r"(\.?\*+|)\\*\.(trail\\*\..+)")
_ONE_DEVICE = re.compile(r"[\w*?{},-]+\.(trail\..+)|(?:trail)?blaze\.yaml")
_OPENS = re.compile(r"""(?:\A|[\s"'=(|!:,/\[])\Z""")  # what is no part of the name that follows
_STARTS_AT_ITS_FILE = (".gradle", ".kts", "package.json")


class Pattern:
    """A mention read as a pattern that selects files.

    Where the start is in doubt, it selects all that it could from any start.
    A repair that is right for all those files is right for the few that are meant.
    `files` tell which directories there are.
    """

    def __init__(self, usage: Usage, files: globs.Files) -> None:
        self._usage, self._files = usage, files
        self.is_foreign = False  # the code walks a directory that has no trail
        reaches = list(self._reaches(usage.mention))
        # Only a directory's name ties a pattern to some trails rather than to any.
        self.names_directory = any(map(_has_directory, reaches))
        self._globs = [glob for reach in reaches for glob in self._anchored(reach)]
        self._left_out = [] if usage.is_prose else list(map(globs.tail, starts.left_out(usage)))

    def among(self, files: globs.Files, parts: Mapping[int, str] | None = None) -> set[str]:
        """What it selects, once it has other `parts`, each by its number from the end."""
        wanted = (self._respelled(glob, parts or {}) for glob in self._globs)
        selected = {path for glob in wanted for path in files.matching(glob)}
        return selected.difference(*map(files.matching, self._left_out))

    def repair(self, renamed: Mapping[str, str]) -> dict[int, str]:
        """The parts with which it would match the new names; none if the name is computed."""
        usage, mention = self._usage, self._usage.mention
        written = mention.parts
        parts = {n: renamed[part] for n, part in enumerate(written[::-1], 1) if part in renamed}
        name = written[-1]
        if any_device := _ANY_DEVICE.fullmatch(name):
            is_whole = not mention.is_regex or written[1:] or _OPENS.search(usage.before)
            if is_whole and (any_device[1] or usage.use == "suffix"):
                parts[1] = any_device[1] + any_device[2]
        elif one_device := _ONE_DEVICE.fullmatch(name):
            is_joined = not _OPENS.search(usage.before)
            is_alone = len(written) == 1 and usage.use == "path" and "*" not in name
            is_computed = UNKNOWN in posixpath.basename(mention.path)
            if not is_alone and not is_computed and not (is_joined and len(written) == 1):
                parts[1] = one_device[1] or UNIFIED_NAME
        return parts

    def _respelled(self, glob: str, parts: Mapping[int, str]) -> str:
        names = glob.split("/")
        for n, part in parts.items():
            if n > 1:
                names = [part if name == self._written(n) else name for name in names]
            else:
                name = posixpath.basename(Mention(part, range(len(part))).path)
                names[-1] = self._widened(name, is_whole="/" not in self._usage.mention.path)
        return "/".join(names)

    def _written(self, n: int) -> str:
        return self._usage.mention.parts[-n]

    def _widened(self, path: str, is_whole: bool = True) -> str:
        """The path in the one dialect of `globs`, where only ** matches a slash."""
        usage = self._usage
        if usage.use in ("suffix", "apart") and is_whole:
            return f"**{path}"
        if usage.use == "match":
            return re.sub(r"\*+(/?)", lambda star: "**" + UNKNOWN * len(star[1]) + star[1], path)
        if usage.use == "path" and "**" in path and self._is_shallow():
            return re.sub(r"\*+", "*", path)
        return path

    def _is_shallow(self) -> bool:
        """Whether ** matches only one level here.

        To sh, to bash without globstar and to Python's glob.glob, ** is the same as *.
        """
        usage = self._usage
        if usage.is_prose or usage.mention.is_regex:
            return False
        if re.search(r"\bglob\.i?glob\(", usage.before):
            return "recursive" not in usage.statement + usage.body
        is_expanded = re.search(r"\bfor \w+ in [^\"';]*\Z|\bls [^\"';]*\Z", usage.before)
        return bool(is_expanded) and usage.file.is_shell and "globstar" not in usage.file.code

    def _reaches(self, mention: Mention) -> Iterator[str]:
        """The pattern with its variables filled in, behind the directory that is searched."""
        usage = self._usage
        if usage.is_prose:
            yield self._widened(mention.path)
            return
        directory, slash, name = self._widened(mention.path).rpartition("/")
        written = mention.written[: len(mention.written) - len(self._written(1))]
        if usage.use == "match":
            written = ""  # its stars have become UNKNOWN too
        for start in Variables(usage).filled(directory + slash, written):
            yield from self._searching(start + name)

    def _searching(self, path: str) -> list[str]:
        usage, tail = self._usage, globs.tail(path)
        if usage.use != "filter" and _has_directory(path):
            return [path]
        found = starts.searched(usage)
        if found is None and (usage.use != "path" or path.startswith((UNKNOWN, "/"))):
            found = starts.walked(usage)
            if found and not any(map(self._is_known, found)):
                self.is_foreign, found = True, None
        if not found:
            return [path]
        if usage.use == "filter":
            return [f"{start}/{path}" for start in found]
        depth = starts.deepest(usage)
        levels = ["**/"] if depth is None else ["*/" * n for n in range(depth)]
        name = tail if depth is None else tail.replace("**", "*")
        return [f"{start}/{level}{name}" for start in found for level in levels]

    def _is_known(self, directory: str) -> bool:
        tail = globs.tail(f"{directory}/")
        return tail == "." or bool(self._files.matching(f"{tail}/**"))

    def _anchored(self, path: str) -> list[str]:
        """The globs for a path.

        They go from the root for each place that it may start in, or else match any path's end.
        """
        usage, file = self._usage, self._usage.file
        if usage.is_prose or path.startswith((UNKNOWN, "/")):
            return [globs.tail(path)]
        if file.is_yaml and usage.use == "filter" and file.path.startswith(".github/workflows/"):
            return [f"/{posixpath.normpath(path)}"]
        if entered := starts.entered(usage):
            from_there = [posixpath.normpath(f"{start}/{path}") for start in entered]
            return [f"/{p.lstrip('/')}" if p[0] == "/" else globs.tail(p) for p in from_there]
        first = globs.tail(path).partition("/")[0]
        if globs.WILDCARD.search(first) or "/" not in path:
            own = f"/{posixpath.normpath(posixpath.join(file.directory, path))}"
            is_here = usage.use == "path" and "**" not in path and self._files.matching(own)
            return [own if is_here and not starts.may_be_elsewhere(usage) else globs.tail(path)]
        lead = path[: path.index(first) + len(first)]
        bases = [
            base
            for base in upwards(file.directory)
            if posixpath.normpath(posixpath.join(base, lead)) in self._files.directories
        ]
        if file.name.endswith(_STARTS_AT_ITS_FILE):
            bases = bases[:1]
        elif starts.may_be_elsewhere(usage):
            bases = []
        anchored = [f"/{posixpath.normpath(posixpath.join(base, path))}" for base in bases]
        return anchored or [globs.tail(path)]


def _has_directory(path: str) -> bool:
    return any(not globs.WILDCARD.search(name) for name in globs.tail(path).split("/")[:-1])
