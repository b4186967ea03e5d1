"""Make git treat each result as it treated its sources: repair a rule, or hold the unit.

Otherwise the next commit would lose a test, or publish what was ignored or encrypted. Units are
held before the references are searched, so no script is rewritten for one that stays.
"""

from __future__ import annotations

import os
import posixpath
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from migrate.conversion import TRAILMAP, Conversion, kind_of
from migrate.findings import Finding, finding
from migrate.lineage import GENERIC_NAMES
from migrate.model.pack import GENERATED, TRAILMAPS, Pack, apply_renames
from migrate.settings.table import Settings
from migrate.workspace import git
from migrate.workspace.changes import PackMove, Unit
from migrate.workspace.paths import path_from
from migrate.workspace.rule_files import exempt_generated_tools, follow_files, follow_packs
from migrate.workspace.treatment import GitView, Treatment
from migrate.workspace.tree import Tree


class Succession(NamedTuple):
    """A result and the files that it is made from. Paths are those before any pack has moved."""

    sources: tuple[str, ...]
    result: str
    unit: Unit | None = None  # None for a file that only moves with its pack


class RulesProposal(NamedTuple):
    """New texts for some rule files, and what git would still treat differently with them."""

    texts: Mapping[str, str]
    errors: Mapping[Succession, Finding]
    warnings: Sequence[Finding]


def hold_for_git(tree: Tree, settings: Settings) -> None:
    """Hold each unit whose result git would treat differently, even with its rules repaired."""
    if not tree.base.is_on_disk:
        return
    _hold_links_to_private_files(tree)
    if not tree.in_place:
        return
    _hold_overlooked(tree)
    # The files of a unit that is held stay, and may rule out the repair that another needs.
    while True:
        errors = _RuleRepairer(tree, settings, moves=()).propose().errors
        if not errors:
            return
        error_by_unit = {succession.unit: error for succession, error in errors.items()}
        for unit in tree.units:
            if unit in error_by_unit:
                tree.hold(unit, error_by_unit[unit])


def find_pack_errors(
    tree: Tree, settings: Settings, moves: Sequence[PackMove]
) -> dict[Pack, Finding]:
    """Return an error for each pack with a file that git would treat differently once moved."""
    errors = {}
    proposal = _RuleRepairer(tree, settings, moves).propose()
    for move in moves:
        error = _find_pack_error(tree, move, proposal)
        if error:
            errors[move.pack] = error
    return errors


def _find_pack_error(tree: Tree, move: PackMove, proposal: RulesProposal) -> Finding | None:
    treatments = tree.git.treat(move.files)
    for path in move.files:
        if treatments[path].is_overlooked:
            return _refuse_overlooked(path)
    for succession, error in proposal.errors.items():
        moves_with_pack = apply_renames(succession.result, move.pack.renames) != succession.result
        if moves_with_pack:
            return error
    return None


def repair_git_rules(tree: Tree, settings: Settings) -> None:
    """Add the lines that the results need to `.gitignore` and `.gitattributes`."""
    if not tree.in_place or not tree.base.is_on_disk:
        return
    proposal = _RuleRepairer(tree, settings, tree.moves).propose()
    for error in proposal.errors.values():
        tree.stop(error)  # it is too late to hold the unit
    for warning in proposal.warnings:
        tree.report(warning, "references")
    if not proposal.texts:
        return
    others = tree.units
    repairs = []
    for path, text in proposal.texts.items():
        repairs.append(tree.add(Conversion("references", path, (path,), {path: text})))
    # The rules are written first, so that no result is ever without them.
    tree.reset([*repairs, *others])
    tree.indivisible = True


def hold_exposed_copies(tree: Tree, origins: Mapping[str, Sequence[str]]) -> None:
    """Hold each unit that would copy a private file to where git commits it in the clear.

    This is for results that are written elsewhere, as by `--out`. `origins` has each one's
    sources. As these stay, git may ignore a copy.
    """
    exposed_sources = _find_exposed_sources(tree, origins)
    for unit in tree.units:
        exposing = [change.path for change in unit.changes if change.path in exposed_sources]
        if exposing:
            copy = min(exposing)
            message = (
                f"Git keeps this file private, but would commit its copy {copy} as it is. "
                "Write the copy outside the repository, or where git ignores it."
            )
            tree.hold(unit, finding("git-rule", exposed_sources[copy], 1, message))


def _find_exposed_sources(tree: Tree, origins: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return the first source that each copy would expose, by the copy's path."""
    treatments = tree.git.treat(set(chain.from_iterable(origins.values())))
    views: dict[Path, GitView] = {}  # the copies may lie in other repositories
    exposed = {}
    for copy, sources in origins.items():
        if not any(treatments[source].is_private for source in sources):
            continue
        place = tree.root / copy
        top = git.find_work_tree(place.parent)
        if top is None:
            continue
        view = views.setdefault(top, GitView(top))
        name = path_from(top, place)
        copy_treatment = view.treat([name])[name]
        for source in sources:
            if _exposes(treatments[source], copy_treatment):
                exposed[copy] = source
                break
    return exposed


def _exposes(source: Treatment, copy: Treatment) -> bool:
    """Return whether a commit of the copy would show what git hides of the source."""
    if copy.is_ignored or not source.is_private:
        return False
    return source.is_ignored or source.is_overlooked or source.filter != copy.filter


def _hold_links_to_private_files(tree: Tree) -> None:
    """Hold each unit whose result would publish what git has only a link to."""
    if not git.is_repository(tree.root):
        return
    units = [unit for unit in tree.units if unit.writes]
    links = []
    for unit in units:
        links += [path for path in unit.sources if _is_link(tree, path)]
    private = _pick_links_to_private_files(tree, links)
    message = (
        "This is a link to a file whose text git does not commit as it is, and the result would "
        "have that text. Replace the link with a copy that may be committed, or --exclude the test."
    )
    for unit in units:
        exposed = private.intersection(unit.sources)
        if exposed:
            tree.hold(unit, finding("git-rule", min(exposed), 1, message))


def _is_link(tree: Tree, path: str) -> bool:
    return path in tree.originals and tree.originals[path].link is not None


def _pick_links_to_private_files(tree: Tree, links: Sequence[str]) -> set[str]:
    """Return the links in whose place git would commit a file more openly than their target."""
    in_links_place = tree.git.treat(links)
    private = set()
    targets_by_work_tree: dict[Path, dict[str, str]] = {}
    for link in links:
        target = Path(os.path.realpath(tree.root / link))
        top = git.find_work_tree(target.parent)
        if top is not None:
            targets_by_work_tree.setdefault(top, {})[link] = path_from(top, target)
        elif not in_links_place[link].is_private:
            private.add(link)  # no repository has the target, as with a file in the user's home
    for top, targets in targets_by_work_tree.items():
        treatments = GitView(top).treat(set(targets.values()))
        for link, name in targets.items():
            if _exposes(treatments[name], in_links_place[link]):
                private.add(link)
    return private


def _hold_overlooked(tree: Tree) -> None:
    """Hold each unit with a file whose edits git does not see, or that is not checked out."""
    units = [unit for unit in tree.units if unit.changes]
    paths = set(tree.changes)
    for unit in units:
        paths.update(unit.sources)
    marked = tree.git.find_overlooked(paths)
    hidden_trails = {}  # by directory: such a file may be a part of the bundle there
    for path in tree.git.list_sparse(paths):
        if kind_of(posixpath.basename(path)) == "trails":
            hidden_trails[posixpath.dirname(path)] = path

    for unit in units:
        overlooked = [path for path in unit.sources if path in marked]
        hidden = [change.path for change in unit.writes if change.path in marked]
        directory = posixpath.dirname(unit.path)
        if unit.kind == "trails" and unit.deletes and directory in hidden_trails:
            hidden.append(hidden_trails[directory])
        if overlooked:
            tree.hold(unit, _refuse_overlooked(overlooked[0]))
        elif hidden:
            message = (
                f"It belongs with {hidden[0]}, which git tracks but has not checked out. "
                "Check that out, as with `git sparse-checkout disable`."
            )
            tree.hold(unit, finding("git-rule", unit.sources[0], 1, message))


def _refuse_overlooked(path: str) -> Finding:
    message = (
        "Git was told to overlook edits of this file, which its result would commit. Take out "
        "what is private, then run `git update-index --no-skip-worktree` and "
        f"`git update-index --no-assume-unchanged` on {shlex.quote(path)}."
    )
    return finding("git-rule", path, 1, message)


class _RuleRepairer:
    """Finds the rules with which git treats the most results as it treated their sources."""

    def __init__(self, tree: Tree, settings: Settings, moves: Sequence[PackMove]) -> None:
        self._tree = tree
        self._may_repair = settings.rewrite_references
        self._packs = [move.pack for move in moves]
        self._renames: dict[str, str] = {}
        for pack in self._packs:
            self._renames.update(pack.renames)
        self._successions = list(self._list_successions(moves))
        self._paths = {succession.result for succession in self._successions}
        for succession in self._successions:
            self._paths.update(succession.sources)
        self._now = tree.git.treat(self._paths)

    def propose(self) -> RulesProposal:
        """Return the best of the rules as they are, and of the repairs that harm no other file."""
        unrepaired, mistreated = self._judge({})
        # A pack's rules follow it even if no file here needs them, since a colleague's file may.
        needs_repair = bool(mistreated or self._packs)
        if not self._may_repair or not needs_repair:
            return unrepaired
        proposals = []
        for widely in (True, False):  # one line with a wildcard is better than one for each file
            texts = self._add_rules(mistreated, widely=widely)
            if not texts or self._disturbs_others(texts, mistreated):
                continue
            proposal, still_mistreated = self._judge(texts)
            if not still_mistreated:
                return proposal
            adds_no_error = proposal.errors.keys() <= unrepaired.errors.keys()
            if adds_no_error:
                proposals.append(proposal)
        proposals.append(unrepaired)
        return min(proposals, key=lambda proposal: (len(proposal.errors), len(proposal.warnings)))

    def _list_successions(self, moves: Sequence[PackMove]) -> Iterator[Succession]:
        """Yield each result that has a new path, or that is made from several files."""
        for unit in self._tree.units:
            results = [change.path for change in unit.writes]
            if unit.deletes and not results:
                results = [unit.path]  # an interrupted run has written it
            for result in results:
                is_edited_in_place = unit.sources == (self._find_final_path(result),)
                if not is_edited_in_place:
                    yield Succession(unit.sources, result, unit)
        for move in moves:
            paths = move.files if move.is_link else self._walk(move.pack.directory)
            for path in paths:
                if path not in self._tree.changes:
                    yield Succession((path,), path)

    def _walk(self, top: str) -> Iterator[str]:
        """Yield the files below a directory, ignored or not. Another repository counts as one."""
        root = self._tree.root
        for directory, subdirectories, names in os.walk(root / top):
            for name in list(subdirectories):
                place = os.path.join(directory, name)
                if name == ".git":
                    subdirectories.remove(name)
                elif os.path.islink(place) or git.is_repository(place):
                    subdirectories.remove(name)
                    names.append(name)
            start = path_from(root, directory)
            for name in sorted(names):
                yield posixpath.normpath(f"{start}/{name}")

    def _find_final_path(self, path: str) -> str:
        return apply_renames(path, self._renames)

    def _treat_after(self, paths: Iterable[str], texts: Mapping[str, str]) -> dict[str, Treatment]:
        """Return how git treats each file in its final place, with these rule files."""
        final_paths = {path: self._find_final_path(path) for path in paths}
        contents = {path: text.encode() for path, text in texts.items()}
        after = self._tree.git.treat_after(set(final_paths.values()), contents, self._renames)
        return {path: after[final_path] for path, final_path in final_paths.items()}

    def _judge(self, texts: Mapping[str, str]) -> tuple[RulesProposal, list[Succession]]:
        """Return what is wrong with these rule files, and the results that they mistreat."""
        results = [succession.result for succession in self._successions]
        after = self._treat_after(results, texts)
        errors = {}
        warnings = {}  # one for each set of lost attributes, however many results lose it
        mistreated = []
        for succession in self._successions:
            sources = {source: self._now[source] for source in succession.sources}
            final_path = self._find_final_path(succession.result)
            check = _ResultCheck(sources, final_path, after[succession.result])
            error = check.find_error()
            lost = check.list_lost_attributes()
            if error:
                errors[succession] = error
            elif lost and lost not in warnings:
                warnings[lost] = check.warn_of_attributes(lost)
            # Where the sources disagree, no rule for the result would help.
            if (error or lost) and not check.find_disagreement():
                mistreated.append(succession)
        return RulesProposal(texts, errors, list(warnings.values())), mistreated

    def _add_rules(self, mistreated: Sequence[Succession], *, widely: bool) -> dict[str, str]:
        """Return the new text of each rule file that has something to follow."""
        moves = []
        old_paths = []
        final_results = []
        for succession in mistreated:
            final_results.append(self._find_final_path(succession.result))
            for source in _pick_deciding(succession.sources):
                moves.append((source, succession.result))
                old_paths.append(source)
        for pack in self._packs:
            old_paths.append(pack.manifest)

        texts = {}
        for file in self._tree.git.list_rule_files(old_paths):
            old_text = self._read_editable(file)
            text = follow_files(file, old_text, moves, widely=widely)
            text = follow_packs(file, text, self._packs, widely=widely)
            text = exempt_generated_tools(file, text, final_results)
            if text != old_text:
                texts[file] = text
        return texts

    def _read_editable(self, file: str) -> str:
        """Return a rule file's text, or "" if it must stay as it is or a commit would miss it."""
        if self._tree.git.is_overlooked(file) or self._tree.selection.options_for.is_excluded(file):
            return ""
        try:
            return (self._tree.read_original(file) or b"").decode()
        except UnicodeDecodeError:
            return ""

    def _disturbs_others(self, texts: Mapping[str, str], mistreated: Sequence[Succession]) -> bool:
        """Return whether the new lines change how git treats a file that stays where it is."""
        # A new line can match only files that are named like a result, or lie where results do.
        globs = {f"{GENERATED}/**"}
        for succession in mistreated:
            if succession.unit:
                globs.add(posixpath.basename(succession.result))
        if self._packs:
            globs.update((TRAILMAP, f"{TRAILMAPS}/**"))
        meant = {succession.result for succession in mistreated}  # one may exist already
        others = []
        for path in self._tree.git.list_existing(globs, texts):
            if path not in meant and self._find_final_path(path) == path:
                others.append(path)
        now = self._tree.git.treat(others)
        after = self._treat_after(others, texts)
        return any(now[path] != after[path] for path in others)


def _pick_deciding(sources: Sequence[str]) -> Sequence[str]:
    """Return the sources whose attributes a result takes: the devices' files, if there are any.

    A rule for `*.trail.yaml` is about whole tests, though it leaves out their `blaze.yaml`.
    """
    device_files = [path for path in sources if posixpath.basename(path) not in GENERIC_NAMES]
    return device_files or sources


class _ResultCheck:
    """Compares how git treats one result with how it treats that result's sources."""

    def __init__(self, sources: Mapping[str, Treatment], path: str, result: Treatment) -> None:
        self._sources = sources
        self._path = path
        self._result = result
        self._deciding = _pick_deciding(list(sources))
        self._model = self._deciding[0]  # the source that the others are compared with

    def find_disagreement(self) -> Finding | None:
        """Return an error if git treats the sources so differently that no result suits both."""
        model = self._sources[self._model]
        for path, source in self._sources.items():
            # A filter may encrypt, so even that of blaze.yaml counts.
            has_say = path in self._deciding or source.filter is not None
            if source.is_ignored != model.is_ignored:
                private, public = self._put_private_first(path, is_private=source.is_ignored)
                cause = f"Git ignores this file, but not {public}"
            elif has_say and source.filter != model.filter:
                private, public = self._put_private_first(path, is_private=bool(source.filter))
                name = self._sources[private].filter
                cause = f"Git passes this file through the filter {name}, but not {public}"
            else:
                continue
            message = f"{cause}, and both would become {self._path}. Make git treat them alike."
            return finding("git-rule", private, 1, message)
        return None

    def _put_private_first(self, path: str, *, is_private: bool) -> tuple[str, str]:
        """Return a source and the model, beginning with the one that git keeps private."""
        if is_private:
            return path, self._model
        return self._model, path

    def find_error(self) -> Finding | None:
        """Return why the result must not be written with these rules, if there is a reason."""
        disagreement = self.find_disagreement()
        if disagreement:
            return disagreement
        message = self._describe_harm()
        if message is None:
            return None
        return finding("git-rule", self._model, 1, message)

    def _describe_harm(self) -> str | None:
        """Return how a commit would lose the result or publish what is private, if it would."""
        source, result = self._sources[self._model], self._result
        becomes = f"It would become {self._path}"
        if source.is_ignored:
            if result.is_ignored:
                return None
            rule = source.rule or "the rule"
            return (
                f"{becomes}, which git would commit, though it ignores this file. "
                f"Make {rule} cover that too."
            )
        if result.is_ignored:
            rule = result.rule or "the rule"
            return (
                f"{becomes}, which git ignores, so a commit would lose it. Change {rule}, or undo "
                f"that in .gitignore with a line such as `!{posixpath.basename(self._path)}`."
            )
        if result.is_outside_checkout and not source.is_outside_checkout:
            return (
                f"{becomes}, which is outside the sparse checkout, so a commit would lose it. "
                "Take that in with `git sparse-checkout add`."
            )
        if source.filter == result.filter:
            return None
        if source.filter:
            return (
                f"{becomes}, which git would not pass through the filter {source.filter} as it "
                f"does this file. Give that path `filter={source.filter}` in git's attributes."
            )
        return (
            f"{becomes}, which git would pass through the filter {result.filter}, unlike this "
            "file. Give both the same filter in git's attributes."
        )

    def list_lost_attributes(self) -> tuple[str, ...]:
        """Return the attributes that the sources agree on, and that the result lacks."""
        # What holds for YAML, such as its language, need not hold for a script made from it.
        is_same_type = posixpath.splitext(self._model)[1] == posixpath.splitext(self._path)[1]
        if not is_same_type or self._result.is_ignored:
            return ()
        shared = set(self._sources[self._model].attributes.items())
        for path in self._deciding:
            shared.intersection_update(self._sources[path].attributes.items())
        shared.difference_update(self._result.attributes.items())
        return tuple(sorted(name for name, _ in shared))

    def warn_of_attributes(self, names: Sequence[str]) -> Finding:
        message = (
            f"It becomes {self._path}, which lacks its git attributes: {', '.join(names)}. "
            "Make their rules cover the new path too."
        )
        return replace(finding("stale-reference", self._model, 1, message), impact="unknown")
