"""Hold back the trails whose new names would change the tests of an Android build.

No text names these files, so the search for references cannot see it: Trailblaze's Gradle plug-in
makes tests from a folder's layout, and `runFromAsset()` finds its file by the method's name.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from migrate.findings import Finding, finding
from migrate.lineage import TRAIL_SUFFIX, UNIFIED_NAME, stem_of
from migrate.workspace.changes import Unit
from migrate.workspace.tree import Tree

if TYPE_CHECKING:
    from migrate.workspace.gradle import TrailsFolder

_NO_CLASS = "config"  # the one directory that the plug-in passes over


class JUnitTest(NamedTuple):
    class_name: str
    method: str

    def __str__(self) -> str:
        return f"{self.class_name}.{self.method}"


def hold_for_junit(tree: Tree) -> None:
    """Hold each unit that would fail a Gradle build, or add or remove one of its tests."""
    units = [unit for unit in tree.units if unit.kind == "trails" and unit.deletes]
    if not units or not tree.in_place or not tree.base.is_on_disk:
        return
    files = set(tree.base.list_files(tree.selection.search))
    if not any(path.endswith((".gradle", ".gradle.kts", ".kt", ".java")) for path in files):
        return
    from migrate.workspace.gradle import find_trails_folders

    folders = find_trails_folders(files, lambda path: _read_text(tree, path))
    class_files = _group_class_files(files)
    for unit in units:
        errors = list(_find_lost_methods(tree, unit, class_files))
        for folder in folders:
            errors += _check_folder(unit, folder, files)
        if errors:
            _hold_unless_accepted(tree, unit, errors[0])


def _hold_unless_accepted(tree: Tree, unit: Unit, error: Finding) -> None:
    """Hold the unit for the error, or add that as a warning if `--accept` names it."""
    warning = tree.selection.options_for.mark_accepted(
        replace(error, severity="warning"), unit.sources
    )
    if warning.accepted:
        tree.replace(unit, replace(unit, findings=(*unit.findings, warning)))
    else:
        tree.hold(unit, error)


def _read_text(tree: Tree, path: str) -> str:
    content = tree.selection.read(path)
    if isinstance(content, Finding):
        return ""
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


# The plug-in


def _check_folder(unit: Unit, folder: TrailsFolder, files: set[str]) -> list[Finding]:
    """Return an error if the unit would change what the plug-in makes of this folder."""
    old = [change.path for change in unit.deletes]
    new = [change.path for change in unit.writes if change.action == "create"]
    is_in_folder = old[0].startswith(posixpath.join(folder.path, ""))
    if not is_in_folder:
        return []
    harm = _describe_harm(folder, old, new, files)
    if harm is None:
        return []
    remedy = "Move the test out of that folder, or leave it out with --exclude."
    # `Login/android.trail.yaml` is the test `Login.android`, which was taken for a device's file.
    was_own_test = bool(_list_tests(folder, [old[0]]))
    if _becomes_unified_file(unit) and was_own_test:
        remedy = _advise_named(old[0])
    message = f"Trailblaze's Gradle plug-in ({folder.script}) {harm}. {remedy}"
    return [finding("gradle-test", old[0], 1, message)]


def _describe_harm(
    folder: TrailsFolder, old: Sequence[str], new: Sequence[str], files: set[str]
) -> str | None:
    """Return what the plug-in would do differently with the `new` files, if anything."""
    if not folder.has_known_layout:
        return (
            "gets its trails in a way that cannot be read here, and fails unless each trail.yaml "
            "is at CLASS/METHOD/trail.yaml"
        )
    for path in new:
        parts = _split_below(folder, path)
        if parts[-1] != UNIFIED_NAME or parts[0] == _NO_CLASS:
            continue
        test = _find_test(folder, path)
        if test is None:
            return f"would fail on {path}: it takes that name only as CLASS/METHOD/trail.yaml"
        if not test.class_name.isidentifier() or not test.method.isidentifier():
            return f"would fail on {path}, since {test} is no name in Kotlin"
        named_for_method = posixpath.dirname(path) + TRAIL_SUFFIX  # CLASS/METHOD.trail.yaml
        if named_for_method in files:
            return f"would fail on {path}, a second file for the test {test}"
    before, after = _list_tests(folder, old), _list_tests(folder, new)
    if after - before:
        return f"would make a new test, {min(after - before)}"
    if before - after:
        return f"would no longer make the test {min(before - after)}"
    return None


def _split_below(folder: TrailsFolder, path: str) -> list[str]:
    return path.removeprefix(posixpath.join(folder.path, "")).split("/")


def _find_test(folder: TrailsFolder, path: str) -> JUnitTest | None:
    """Return the test that a file's place stands for, if any."""
    match _split_below(folder, path):
        case [class_name, *_] if class_name == _NO_CLASS:
            return None
        case [class_name, name] if name.endswith(TRAIL_SUFFIX):
            return JUnitTest(class_name, stem_of(name))
        case [class_name, method, name] if name == UNIFIED_NAME:
            return JUnitTest(class_name, method)
    return None


def _list_tests(folder: TrailsFolder, paths: Iterable[str]) -> set[JUnitTest]:
    tests = set()
    for path in paths:
        test = _find_test(folder, path)
        if test and folder.generates(test.class_name, test.method):
            tests.add(test)
    return tests


# Tests that are written by hand


def _group_class_files(files: Iterable[str]) -> dict[str, list[str]]:
    """Return the Kotlin and Java files by the class that they are named for."""
    by_class = defaultdict(list)
    for path in files:
        if path.endswith((".kt", ".java")):
            class_name = posixpath.basename(path).partition(".")[0]
            by_class[class_name].append(path)
    return by_class


def _find_lost_methods(
    tree: Tree, unit: Unit, class_files: Mapping[str, Sequence[str]]
) -> Iterator[Finding]:
    """Yield an error for each deleted `CLASS/METHOD.trail.yaml` whose method exists.

    A method that is named `android` runs `android.trail.yaml`, which looks like a device's file.
    """
    for change in unit.deletes:
        directory, name = posixpath.split(change.path)
        if not name.endswith(TRAIL_SUFFIX):
            continue
        # The directory may have the class's package before it, as in `com.shop.LoginTest/`.
        class_name = posixpath.basename(directory).rpartition(".")[2]
        test = JUnitTest(class_name, stem_of(name))
        declaration = rf"\b(?:fun|void)\s+`?{re.escape(test.method)}`?\s*\("
        for path in sorted(class_files.get(test.class_name, ())):
            code = _read_text(tree, path)
            if "@Test" in code and re.search(declaration, code):
                message = f"The JUnit test {test} ({path}) finds this file by its name, which goes."
                if _becomes_unified_file(unit):
                    message += f" {_advise_named(change.path)}"
                else:
                    message += " Leave it out with --exclude."
                yield finding("gradle-test", change.path, 1, message)


def _becomes_unified_file(unit: Unit) -> bool:
    return unit.path.endswith(f"/{UNIFIED_NAME}")


def _advise_named(path: str) -> str:
    return f"Pass --named {shlex.quote(path)} to convert it under the name that it has."
