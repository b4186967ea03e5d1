"""Scripts in a command: written by `convert`, removed by `split`, and reported by `check`.

Most runs meet no edge, so the rest of this package is imported on demand.
"""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from migrate.conversion import MANIFESTS, kind_of
from migrate.findings import Finding, Refusal
from migrate.model.pack import GENERATED, TOOL_SUFFIX
from migrate.settings.table import Settings
from migrate.workspace.discover import Selection
from migrate.workspace.tree import Tree

if TYPE_CHECKING:
    from migrate.edge_scripts.survey import ScriptSurvey


def update_scripts(tree: Tree, settings: Settings) -> None:
    """Give each keyed edge its script and listing, or hold it back, and remove the orphans."""
    survey = take_survey(tree, settings)
    if survey:
        from migrate.edge_scripts.updates import ScriptUpdater

        ScriptUpdater(tree, survey).update_all()


def remove_scripts(tree: Tree, settings: Settings) -> None:
    """Remove the script and the listing of each edge that is flat again, or gone."""
    survey = take_survey(tree, settings)
    if survey:
        from migrate.edge_scripts.updates import ScriptUpdater

        ScriptUpdater(tree, survey).remove_orphans()


def check_edge_scripts(selection: Selection, settings: Settings) -> list[Finding]:
    """Return what `check` says of the scripts."""
    survey = take_survey(Tree(selection), settings)
    if survey is None:
        return []
    from migrate.edge_scripts.staleness import report_scripts

    return list(report_scripts(survey))


def list_scriptless_edges(tree: Tree) -> list[str]:
    """Return the keyed edges outside any trailmap, whether this run keys them or an earlier did."""
    scriptless = []
    for path in sorted(set(_list_edges(tree))):
        if tree.selection.options_for.find_trailmap(path) is None and _is_keyed(tree, path):
            scriptless.append(path)
    return scriptless


def _list_edges(tree: Tree) -> list[str]:
    """Return the shortcuts and trailheads that are selected, or that a stage has edited.

    `--merge-twins` renames the ends of an edge, even of one that `--only` leaves out.
    """
    paths = [*tree.selection.files["shortcuts"], *tree.selection.files["trailheads"]]
    for path in tree.changes:
        if kind_of(path) in ("shortcuts", "trailheads"):
            paths.append(path)
    return paths


def _is_keyed(tree: Tree, path: str) -> bool:
    """Return whether an edge, as the stages leave it, has a body for each classifier."""
    from migrate.model.keyed import read_keyed_file
    from migrate.source import read

    content = tree.read(path)
    if content is None:
        return False
    try:
        return read_keyed_file(read(path, content)).is_keyed
    except Refusal:
        return False  # its unit has reported that


def take_survey(tree: Tree, settings: Settings) -> ScriptSurvey | None:
    """Return the survey of the trailmaps that have a selected definition, or any script."""
    manifests = _find_manifests(tree, settings)
    if not manifests:
        return None
    from migrate.edge_scripts.survey import ScriptSurvey

    return ScriptSurvey(tree, settings, manifests)


def _find_manifests(tree: Tree, settings: Settings) -> list[str]:
    """Return the manifests of the trailmaps that need a survey."""
    paths = _list_files_to_survey(tree, settings)
    # The files of a directory are in one trailmap, so only one of them is looked up.
    one_per_directory = {posixpath.dirname(path): path for path in paths}
    manifests = set()
    for path in one_per_directory.values():
        manifest = tree.selection.options_for.find_trailmap(path)
        if manifest is not None:
            manifests.add(_make_tree_path(path, manifest, tree))
    return sorted(manifests)


def _list_files_to_survey(tree: Tree, settings: Settings) -> list[str]:
    """Return the files that make their trailmap worth a survey."""
    paths = _list_edges(tree)
    for path in tree.selection.layout:
        if settings.takes_tool_files and path.endswith(TOOL_SUFFIX):
            paths.append(path)
        if posixpath.basename(path) in MANIFESTS and _may_have_scripts(tree, path):
            paths.append(path)
    return paths


def _may_have_scripts(tree: Tree, manifest: str) -> bool:
    """Return whether a trailmap has generated scripts, or its manifest may list some."""
    generated_directory = posixpath.join(posixpath.dirname(manifest), GENERATED)
    return _has_files(tree, generated_directory) or b"tools" in (tree.read(manifest) or b"")


def _make_tree_path(path: str, manifest: str, tree: Tree) -> str:
    """Return the manifest above a file as a path of the tree. It may lead out of the root."""
    directory = posixpath.dirname(posixpath.join(tree.root.as_posix(), path))
    way_up = posixpath.relpath(manifest, directory)
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), way_up))


def _has_files(tree: Tree, directory: str) -> bool:
    try:
        return bool(tree.base.list_directory(directory))
    except OSError:
        return False
