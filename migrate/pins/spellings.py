"""Find each way in which a script, a workflow or a build file names a version of Trailblaze."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from migrate.pins.code import BuildFile
from migrate.pins.files import mentions_trailblaze
from migrate.releases.pins import Pin
from migrate.source import line_start

_GROUP = r"xyz\.block\.trailblaze"
# A date, as in `v2026.07.01.1` or Maven's `0.1.0-2026.08.11`; or one of the two releases of 2025.
_VERSION = re.compile(r"(?<![\d.])(?:20\d\d\.[01]\d\.[0-3]\d(?:\.\d+)?|0\.0\.[12](?![.-]))(?!\d)")
# One word of a script, or a list. It may have `${{ a.b }}`, `$(cat file)` and quoted parts.
_VALUE = r"""(?P<value>(?:
    \$\{\{.*?\}\} | \$?\([^()\n]*\) | \[[^]\n]*\] | "[^"\n]*" | '[^'\n]*' | [^\s;,&|()]
)*)"""
# What stands between a variable and its value: `=`, `:=`, `?=`, `: ` or `: String =`.
_ASSIGNS = r"""["']?\]? (?: :[ ]*String )? [ \t]* (?: [:?]{0,2}=(?!=) | :(?![-+?]) ) [ \t]*
    (?: &\S+[ ]+ )?  # a YAML anchor
"""

# `TRAILBLAZE_VERSION`, `TRAILBLAZE_TAG`, `trailblazeVersion` or `trailblaze.version`.
_OWN_VARIABLE = r"(?i:trailblaze[-_.]?(?:cli[-_.]?)?(?:version|tag))"
_INSTALLER_VARIABLE = "TRAILBLAZE_VERSION"

# In each of these, `value` holds a version or a variable that does.
_VERSIONED = (
    # A download.
    r"block/trailblaze/releases/download/ (?P<value> (?:\$\{\{.*?\}\}|[^/\s])+ )",
    rf"gh[ ]release[ ]download[ ]+ (?=.*block/trailblaze\b) {_VALUE}",
    # A build from the source of a tag.
    rf"git[ ]clone[ ] (?=.*block/trailblaze(?![\w-])) .*? (?:--branch|(?<=[ ])-b) [ =]+ {_VALUE}",
    rf"""repository:[ ]*["']?block/trailblaze["']? \s+ ref:[ ]* {_VALUE}""",
    # Gradle: "group:name:V", "group:name:" + V, or `version` after the group or the plug-in's id.
    rf"""{_GROUP}[\w.-]*:[\w.-]+: (?:["'][ ]*\+[ ]*)? (?P<value>\$\{{.*?\}}|[^\s"']+)""",
    rf"""{_GROUP}[\w.-]*["'] [^\n;{{}}]*? \bversion\b [ :=(]* {_VALUE}""",
    # Maven.
    rf"{_GROUP}</groupId> \s*<artifactId>[^<]*</artifactId> \s*<version> (?P<value>[^<]*)",
    # Nix: the version of the same derivation, on either side of its name.
    rf"""pname[ ]*=[ ]*"trailblaze"; (?:(?!pname)[^{{}}])*? \bversion[ ]*=[ ]* {_VALUE}""",
    r"""\bversion[ ]*=[ ]* (?P<value>"[^"\n]*"); \s* pname[ ]*=[ ]*"trailblaze";""",
)
# Trailblaze's own workflow or action runs the release of its tag, unless `version` names another.
_ACTION = re.compile(
    r"""^(?P<indent>[ -]*)uses: *["']?block/trailblaze(?:/\S*)?@(?P<value>[^\s"']+)""", re.MULTILINE
)
_INSTALLER = re.compile(r"block/trailblaze/(?:\$\{\{.*?\}\}|\S)*?/install\.(?:sh|ps1)")
_ALWAYS_NEWEST = re.compile(
    r"block/tap/trailblaze\b|\bbrew (?:install|upgrade) trailblaze(?![\w@-])"
    r"|block/trailblaze/releases/latest/download"
)

# Files that a tool writes. They show what was once installed, and often outlast it.
_RECORDS = (".trailblaze-skill-version", "verification-metadata.xml", ".pom", ".lockfile")
# An entry of Gradle's verification-metadata.xml, or of its lock file.
_RECORDED_DEPENDENCY = (
    rf"""{_GROUP} (?: "[ ]name="[^"]*"[ ]version=" | :[\w.-]+: ) (?P<value>[^"=\s]+)"""
)
_ONLY_WORD = r"\A\s* (?P<value>\S+) \s*\Z"  # all that .trailblaze-skill-version holds
_VERSION_FILE = re.compile(r"\.?trailblaze[-_.]version(\.txt)?", re.IGNORECASE)

_REFERENCE = re.compile(r"[A-Za-z_][\w.-]*")
# Many files have a variable of such a name, each for a version of something else.
_COMMON_NAMES = ("version", "tag", "ref", "release", "v")
# These parts of a reference only read a variable, as in `libs.versions.tb.get()`.
_ACCESSORS = ("get", "getenv", "property", "findProperty", "gradleProperty", "env", "extra", "cat")
# In these languages a variable is read by its bare name.
_PROGRAM_SUFFIXES = (".gradle", ".kts", ".kt", ".groovy", ".nix", ".py", ".rb", "js", ".ts")
_MAX_HOPS = 4  # from one variable to the next, which may lead in a circle


class _Expression(NamedTuple):
    """A piece of a file's code that gives a version, or names a variable that does."""

    file: BuildFile
    start: int
    text: str


def find_pins(contents: Mapping[str, bytes]) -> list[Pin]:
    """Return the pins in these files, sorted. Each is at the line that holds its version."""
    files = [BuildFile(path, contents[path]) for path in sorted(contents)]
    records = []
    authored = []
    for file in files:
        if not mentions_trailblaze(file.path, file.content):
            continue
        if file.name.endswith(_RECORDS):
            records.append(file)
        else:
            authored.append(file)

    pins = set(_find_unversioned(authored))
    for file in authored:
        if file.name.endswith(".toml"):
            pins.update(_read_catalog(file))
        for value in _find_values(file):
            pins.update(_resolve(value, files))
    if not pins:
        pins.update(_find_latest_record(records))
    return sorted(pins, key=lambda pin: (pin.path, pin.line, pin.version or ""))


def _find_values(file: BuildFile) -> Iterator[_Expression]:
    """Yield each place where the file says which version it wants."""
    if _VERSION_FILE.fullmatch(file.name):
        yield _Expression(file, 0, file.code)
    yield from _find_assignments(file, _OWN_VARIABLE)
    if not file.name.endswith(".versions.toml"):  # `_read_catalog` parses that
        for pattern in _VERSIONED:
            yield from _search(file, pattern)
    for action in _ACTION.finditer(file.code):
        inputs = _read_block(file, action.end(), len(action["indent"]))
        named = re.search(r"^ *version: *(?P<value>.+)", inputs, re.MULTILINE)
        if named:
            yield _Expression(file, action.end() + named.start("value"), named["value"])
        elif _VERSION.search(action["value"]):
            yield _Expression(file, action.start("value"), action["value"])


def _find_unversioned(files: Sequence[BuildFile]) -> Iterator[Pin]:
    """Yield each command that installs the newest release.

    The installer does so whatever commit its URL names, unless its variable is set. That may be
    done anywhere, as by the workflow that calls the script.
    """
    is_version_set = False
    for file in files:
        for value in _find_assignments(file, _INSTALLER_VARIABLE):
            # `"${TRAILBLAZE_VERSION:-}"` only passes on what the caller may have set.
            words = set(re.findall(r"\w+", value.text))
            if words - {"latest", _INSTALLER_VARIABLE}:
                is_version_set = True
    for file in files:
        commands = list(_ALWAYS_NEWEST.finditer(file.code))
        if not is_version_set:
            commands += _INSTALLER.finditer(file.code)
        for command in commands:
            yield Pin(file.path, file.find_line(command.start()), None)


def _find_latest_record(files: Sequence[BuildFile]) -> list[Pin]:
    """Return the latest version that a tool has noted. Gradle keeps the earlier ones beside it."""
    pins = []
    for file in files:
        for value in _find_recorded_values(file):
            pins += _read_versions(value)
    pins.sort(key=lambda pin: pin.version or "")
    return pins[-1:]


def _find_recorded_values(file: BuildFile) -> Iterator[_Expression]:
    """Yield each place where a file that a tool wrote has a version of Trailblaze."""
    if not file.name.endswith(".pom"):
        yield from _search(file, _RECORDED_DEPENDENCY)
        yield from _search(file, _ONLY_WORD)
    elif "xyz/block/trailblaze/" in file.path:
        for value in _search(file, r"<version>(?P<value>[^<]*)"):
            if value.text in file.name:  # its own version, and not a dependency's
                yield value


# Variables


def _resolve(value: _Expression, files: Sequence[BuildFile], hops: int = 0) -> list[Pin]:
    """Return the versions that the value has, following its variables to where they are set."""
    pins = _read_versions(value)
    if pins or hops == _MAX_HOPS:
        return pins
    for reference in _list_references(value):
        for definition in _find_definitions(reference, value, files):
            pins += _resolve(definition, files, hops + 1)
        if pins:
            break
    return pins


def _read_versions(value: _Expression) -> list[Pin]:
    """Return a pin for each version that is written out in the value."""
    pins = []
    for version in _VERSION.finditer(value.text):
        line = value.file.find_line(value.start + version.start())
        pins.append(Pin(value.file.path, line, version[0]))
    return pins


def _list_references(value: _Expression) -> list[str]:
    """Return the names by which the value may mean a variable, the fullest first.

    `${libs.versions.tb.get()}` gives `libs.versions.tb`, `versions.tb` and `tb`.
    """
    is_program = value.file.name.endswith(_PROGRAM_SUFFIXES)
    if not is_program and not re.search(r"[$%*{]", value.text):
        return []  # in a script, a bare word such as `latest` is only a text
    if re.search(r"\$\(\w+ ", value.text):  # the words of a command, as in `$(curl ...)`
        return re.findall(r"\$\{?(\w+)", value.text)
    names = []
    for reference in _REFERENCE.findall(value.text):
        parts = [part for part in reference.rstrip("-").split(".") if part not in _ACCESSORS]
        for start in range(len(parts)):
            names.append(".".join(parts[start:]))
    return names


def _find_definitions(name: str, use: _Expression, files: Sequence[BuildFile]) -> list[_Expression]:
    """Return what a variable is set to: last before its use, or else in the nearest file."""
    pattern = re.escape(name).replace(r"\.", "[-_.]")  # a catalog's `a-b` is `a.b` in Gradle
    earlier = []
    later = []
    for value in _find_assignments(use.file, pattern):
        if value.start + len(value.text) <= use.start:
            earlier.append(value)
        elif value.start > use.start:
            later.append(value)
    if earlier:
        return [earlier[-1]]
    if later:
        return [later[0]]
    if name.lower() in _COMMON_NAMES:
        return []

    def measure_distance(file: BuildFile) -> int:
        return posixpath.relpath(f"/{file.path}", f"/{use.file.path}").count("/")

    word = name.rpartition(".")[2].encode()
    others = [file for file in files if file is not use.file and word in file.content]
    for file in sorted(others, key=measure_distance):
        values = list(_find_assignments(file, pattern))
        if values:
            return values
    return []


def _find_assignments(file: BuildFile, name: str) -> Iterator[_Expression]:
    """Yield each value that the file gives to a variable whose name matches the pattern."""
    whole_name = rf"(?: (?<![\w$-]) | (?<=[ ]-[PD]) ) {name}"
    for value in _search(file, f"{whole_name} {_ASSIGNS} {_VALUE}"):
        if not value.text and file.name.endswith((".yml", ".yaml")):
            yield from _find_values_below(file, value.start)
        else:
            yield value
    yield from _search(file, rf"\$\{{ {name} :?- (?P<value>[^}}\n]+)")  # the shell's default
    yield from _search(file, rf"^[ \t]*ENV[ ]+ {name} [ ]+ {_VALUE}")  # Docker's older form
    # An item of a container's `env` list.
    yield from _search(file, rf"""name:[ ]+["']? {name} ["']?\s+value:[ ]* {_VALUE}""")
    yield from _search(file, rf"< {name} > (?P<value>[^<]*)")  # a property of Maven
    yield from _search(file, rf"{whole_name} [ ]by[ ]extra {_VALUE}")  # Gradle's Kotlin
    # Gradle's `extra.set("name", V)`, or a catalog's `version("name", V)`.
    yield from _search(file, rf"""\b(?:set|version)\(["'] {name} ["'],[ ]* {_VALUE}""")


def _find_values_below(file: BuildFile, key_end: int) -> Iterator[_Expression]:
    """Yield the values in the block of a YAML key: a matrix's items, or an input's `default`."""
    key = file.code[line_start(file.code, key_end) : key_end]
    key_indent = len(key) - len(key.lstrip())
    block = _read_block(file, key_end, key_indent + 1)
    pattern = r"^ *(?:default|value): *(.+)"
    if block.lstrip().startswith("- "):
        pattern = r"^ *- (.+)"
    for item in re.finditer(pattern, block, re.MULTILINE):
        yield _Expression(file, key_end + item.start(1), item[1])


def _search(file: BuildFile, pattern: str) -> Iterator[_Expression]:
    """Yield the group `value` of each match of a verbose pattern in the file's code."""
    for match in re.finditer(pattern, file.code, re.VERBOSE | re.MULTILINE):
        yield _Expression(file, match.start("value"), match["value"])


def _read_block(file: BuildFile, start: int, indent: int) -> str:
    """Return the code from `start` to the first line that is indented by less than `indent`."""
    end = re.compile(rf"\n(?! {{{indent}}}) *\S").search(file.code, start)
    if end is None:
        return file.code[start:]
    return file.code[start : end.start()]


# Gradle's version catalogs


def _read_catalog(file: BuildFile) -> Iterator[Pin]:
    """Yield the version of each library and plug-in of Trailblaze that a catalog has."""
    try:
        catalog = tomllib.loads(file.text)
    except tomllib.TOMLDecodeError:
        return  # nor can Gradle read it
    for section in ("libraries", "plugins"):
        for alias, entry in _as_table(catalog.get(section)).items():
            if not re.search(_GROUP, str(entry)):
                continue
            key, version = _look_up_version(catalog, alias, entry)
            found = _VERSION.search(version)
            if found:
                yield Pin(file.path, _find_catalog_line(file, key, found[0]), found[0])


def _look_up_version(catalog: dict[str, Any], alias: str, entry: object) -> tuple[str, str]:
    """Return the key that has an entry's version, and the text that holds that version.

    The key is the entry's own alias, or the one under `[versions]` that its `version.ref` names.
    """
    key, version = alias, entry
    if isinstance(entry, dict):
        version = entry.get("version")
    reference = _as_table(version).get("ref")
    if isinstance(reference, str):
        key, version = reference, _as_table(catalog.get("versions")).get(reference)
    if isinstance(version, dict):  # a rich version, which may also list rejected ones
        version = version.get("prefer") or version.get("strictly") or version.get("require")
    return key, str(version)


def _find_catalog_line(file: BuildFile, key: str, version: str) -> int:
    """Return the line of a key's version, which is the key's own or one of the table below it."""
    key, version = re.escape(key), re.escape(version)
    on_same_line = rf"""^[ \t]*["']?{key}["']?[ \t.=].*{version}"""
    in_table = rf"""^\[\w+\.["']?{key}["']?\](?s:.*?){version}"""
    for pattern in (on_same_line, in_table, version):
        match = re.search(pattern, file.code, re.MULTILINE)
        if match:
            return file.find_line(match.end())
    return 1


def _as_table(value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    return {}
