"""Find the folders from which Trailblaze's Gradle plug-in makes JUnit tests.

A build script is a program, so this reads only its usual forms, in Kotlin and in Groovy. What it
cannot read counts on the careful side: a filter is left out, and a copy has an unknown layout.
"""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

PLUGIN_ID = "xyz.block.trailblaze.android-gradle"

_DEFAULT_FOLDER = "src/androidTest/assets/trails"
_BUILD_SCRIPTS = ("build.gradle", "build.gradle.kts")
_SETTINGS_SCRIPTS = ("settings.gradle", "settings.gradle.kts")

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*(?s:.*?)\*/")
_TOKEN = re.compile(rf"{_STRING}|(?s:.)")
_NOT_APPLIED = re.compile(r"\bapply\W*false\b")
_FROM_ROOT = re.compile(r"\b(?:rootProject|rootDir|settingsDirectory)\b")
_FROM_BUILD = re.compile(r"\bbuildDir(?:ectory)?\b")
# The start of a path that `_FROM_ROOT` or `_FROM_BUILD` accounts for, as in "$rootDir/trails".
_KNOWN_START = re.compile(r"\A\$\{?[\w.]*(?:[pP]rojectDir|rootDir|buildDir)[\w.()]*\}?/")
_VARIABLE = re.compile(rf"({_STRING})|(?<![\w.])(\w+)")
_ASSET_FOLDERS = r"\bassets\s*[.{]\s*(?:srcDirs?|setSrcDirs|directories)\b"
# With one of these, a copy task may give the files other names or places.
_RESHAPES_COPY = re.compile(r"\b(?:rename|eachFile|filesMatching)\b")


@dataclass(frozen=True)
class TrailsFolder:
    """A folder in which each directory is a test class."""

    path: str
    script: str  # the build script that says so
    only_classes: frozenset[str] = frozenset()  # empty for all
    only_methods: frozenset[str] = frozenset()
    has_known_layout: bool = True  # false if the build copies its files to places that are unknown

    def generates(self, class_name: str, method: str) -> bool:
        """Return whether `onlyClassNames` and `onlyMethodNames` let a test through."""
        if self.only_classes and class_name not in self.only_classes:
            return False
        # An entry may have its class before it, as in `Login.android` or `Login#android`.
        names = {re.split(r"[.#/]", name)[-1] for name in self.only_methods}
        return not names or method in names


def find_trails_folders(files: Collection[str], read: Callable[[str], str]) -> list[TrailsFolder]:
    """Return the folders of each module that applies the plug-in. `read` gives a file's text."""
    scripts = {}
    names = {PLUGIN_ID}  # by which a script can apply it
    for path in sorted(files):
        if path.endswith((".gradle", ".gradle.kts")):
            scripts[path] = _strip_comments(read(path))
        elif path.endswith(".versions.toml"):
            names.update(_list_aliases(read(path)))

    # A convention plug-in, or a script for `apply from`, goes by its file's name.
    shared = {}
    for path, code in scripts.items():
        name = posixpath.basename(path)
        if name not in _BUILD_SCRIPTS + _SETTINGS_SCRIPTS and _applies_plugin(code, names):
            shared[name.partition(".gradle")[0]] = code

    folders: list[TrailsFolder] = []
    for path, code in scripts.items():
        if posixpath.basename(path) not in _BUILD_SCRIPTS:
            continue
        included = [text for name, text in shared.items() if _applies(code, name)]
        if included or _applies_plugin(code, names):
            script = _BuildScript(path, "\n".join([*included, code]), _find_root(path, scripts))
            folders += script.list_folders()
    return folders


def find_asset_folders(files: Collection[str], read: Callable[[str], str]) -> list[str]:
    """Return the folders that modules add to their Android assets, as by `assets.srcDirs`."""
    scripts = {path for path in files if path.endswith((".gradle", ".gradle.kts"))}
    folders: list[str] = []
    for path in sorted(scripts):
        code = _strip_comments(read(path))
        if "assets" in code:
            folders += _BuildScript(path, code, _find_root(path, scripts)).list_asset_folders()
    return folders


def _strip_comments(script: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", script)


def _list_aliases(catalog: str) -> Iterator[str]:
    """Yield the accessors, such as `plugins.trailblaze.android`, of the plug-in in a catalog."""
    try:
        plugins = tomllib.loads(catalog).get("plugins")
    except tomllib.TOMLDecodeError:
        return
    if not isinstance(plugins, dict):
        return
    for alias, entry in plugins.items():
        if PLUGIN_ID in str(entry):
            yield "plugins." + re.sub(r"[-_]", ".", alias)


def _applies_plugin(code: str, names: Collection[str]) -> bool:
    """Return whether a script applies the plug-in by one of its names, or configures it."""
    is_configured = re.search(r"\btrailblazeAndroid\s*[.{]", code) is not None
    return is_configured or any(_applies(code, name) for name in names)


def _applies(code: str, name: str) -> bool:
    """Return whether a script applies the plug-in or the other script of this name."""
    whole_name = rf"[\"'./]{re.escape(name)}(?:\.gradle|\.get|(?![\w.-]))"
    for found in re.finditer(rf"\b(?:id|alias|apply)\b[^\n;]*?{whole_name}([^\n;]*)", code):
        if not _NOT_APPLIED.search(found[1]):
            return True
    return False


def _find_root(script: str, scripts: Collection[str]) -> str:
    """Return the directory of the root project, which has the settings script."""
    directory = posixpath.dirname(script)
    while directory:
        if any(f"{directory}/{name}" in scripts for name in _SETTINGS_SCRIPTS):
            break
        directory = posixpath.dirname(directory)
    return directory


class _BuildScript:
    """The code, without comments, of a module that applies the plug-in."""

    def __init__(self, path: str, code: str, root: str) -> None:
        self._path = path
        self._code = code
        self._root = root
        self._module = posixpath.dirname(path)

    def list_folders(self) -> Iterator[TrailsFolder]:
        """Yield the plug-in's own folder, and each folder that the build copies into it."""
        classes = self._read_names("onlyClassNames")
        methods = self._read_names("onlyMethodNames")
        folder: str | None = posixpath.join(self._module, _DEFAULT_FOLDER)
        for value in self._list_values(r"\btrailsAssetsDir\b"):
            folder = self._resolve(value)
        if folder is not None:
            yield TrailsFolder(folder, self._path, classes, methods)

        # The folder may be filled by a task that copies the trails there.
        targets = [self._resolve(value) for value in self._list_values(r"\binto\b")]
        if folder is not None and not any(_may_overlap(folder, target) for target in targets):
            return
        keeps_layout = targets == [folder] and not _RESHAPES_COPY.search(self._code)
        for value in self._list_values(r"\bfrom\b(?! *[:=])"):
            source = self._resolve(value)
            if source is not None:
                yield TrailsFolder(source, self._path, classes, methods, keeps_layout)
        if folder is None and not targets:  # it may be anywhere in the module
            yield TrailsFolder(self._module, self._path, has_known_layout=False)

    def list_asset_folders(self) -> Iterator[str]:
        for value in self._list_values(_ASSET_FOLDERS):
            for item in value.split(","):
                folder = self._resolve(item)
                if folder is not None:
                    yield folder

    def _read_names(self, setting: str) -> frozenset[str]:
        """Return the names that a filter lists, or none if it is more than a list of texts."""
        names: set[str] = set()
        for value in self._list_values(rf"\b{setting}\b"):
            rest = re.sub(rf"{_STRING}|\b(?:set|add|addAll|listOf|setOf)\b", "", value)
            is_computed = re.search(r"[\w:]", rest) or "$" in value
            if is_computed:
                return frozenset()
            names.update(text[1:-1] for text in re.findall(_STRING, value))
        return frozenset(names)

    def _list_values(self, name: str) -> list[str]:
        """Return what follows each mention of a name, with the script's variables filled in."""
        values = []
        for found in re.finditer(rf"{_STRING}|({name})", self._code):
            if found[1]:
                values.append(self._fill_variables(self._read_expression(found.end())))
        return values

    def _read_expression(self, start: int) -> str:
        """Return the code from here to the end of the statement, or to the block that follows."""
        depth = 0
        end = len(self._code)
        for token in _TOKEN.finditer(self._code, start):
            if token[0] in "([":
                depth += 1
            elif token[0] in ")]":
                depth -= 1
            awaits_value = self._code[start : token.start()].strip() == "="
            ends_statement = depth == 0 and token[0] in "\n;{}" and not awaits_value
            if depth < 0 or ends_statement:
                end = token.start()
                break
        return self._code[start:end]

    def _fill_variables(self, expression: str, depth: int = 3) -> str:
        """Replace each variable with its declared value. `depth` ends a circle of them."""

        def fill(found: re.Match[str]) -> str:
            name = found[2]  # None for a string
            if name is None or depth == 0:
                return found[0]
            declared = re.search(rf"\b(?:val|var|def) +{name}\b[^=\n]*(?==)", self._code)
            if declared is None:
                return found[0]
            return self._fill_variables(self._read_expression(declared.end()), depth - 1)

        return _VARIABLE.sub(fill, expression)

    def _resolve(self, expression: str) -> str | None:
        """Return the path that an expression such as `rootProject.file("trails")` spells."""
        parts = [_KNOWN_START.sub("", text[1:-1]) for text in re.findall(_STRING, expression)]
        if not parts or any("$" in part for part in parts):
            return None
        start = self._root if _FROM_ROOT.search(expression) else self._module
        if _FROM_BUILD.search(expression):
            start = posixpath.join(start, "build")
        path = posixpath.normpath(posixpath.join(start, *parts))
        return "" if path == "." else path


def _may_overlap(folder: str, target: str | None) -> bool:
    """Return whether what is copied to `target`, which is None if unknown, may land in `folder`."""
    if target is None:
        return True
    return f"{folder}/".startswith(f"{target}/") or target.startswith(f"{folder}/")
