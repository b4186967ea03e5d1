"""Read a workspace's layout: its packs, its tool files' retired key, and what else is outdated."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from migrate.conversion import MANIFESTS, PACK, TRAILMAP, Conversion, OptionsFor, kind_of
from migrate.findings import Finding, Refusal, finding
from migrate.model.pack import (
    PACKS,
    ROOT_CONFIG,
    SETTINGS,
    TOOL_SUFFIX,
    Pack,
    ReadBytes,
    is_config_directory,
    is_pack,
)
from migrate.packs import keys as layout_keys
from migrate.releases import judges
from migrate.source import Document
from migrate.source import read as parse

_EDGES = ("shortcuts", "trailheads")


@dataclass
class Layout:
    """What is outdated in a workspace's layout.

    `findings` need a person. `convert` can move `packs`, and make the `edits` to tool files.
    """

    packs: list[Pack] = field(default_factory=list)
    edits: dict[Finding, Conversion] = field(default_factory=dict)  # by what each one mends
    findings: list[Finding] = field(default_factory=list)


def stays(pack: Pack, remedy: str) -> Finding:
    """What there is to say of a pack that is not moved."""
    if pack.is_in_place:
        change = f"It belongs in {pack.new_manifest}, with all that is beside it. {remedy}"
    else:
        change = "Move its directory to trails/config/trailmaps/, and name it trailmap.yaml."
    message = f"Trailblaze no longer finds this manifest, nor its tools and waypoints. {change}"
    return finding("old-layout", pack.manifest, 1, message)


def as_warning(found: Finding) -> Finding:
    """The finding as a warning. An old layout does not hinder a conversion."""
    return replace(found, severity="warning")


@dataclass(frozen=True)
class LayoutReader:
    """Reads a workspace's layout.

    Paths are from `root`, but `read` takes, and `manifest_of` gives, an absolute one.
    """

    root: str
    read: ReadBytes
    manifest_of: Callable[[str], str | None]
    options_for: OptionsFor
    target: str | None

    def layout(self, paths: Sequence[str], tests: Iterable[str]) -> Layout:
        """Find what is outdated.

        `paths` are those for which `is_layout` holds; `tests`, the selected files.
        """
        files = [*tests, *(path for path in paths if path.endswith(TOOL_SUFFIX))]
        beside = {posixpath.dirname(path): path for path in files}.values()
        owners = {owner for path in beside if (owner := self._owner(path))}
        named = {path for path in paths if posixpath.basename(path) in MANIFESTS}
        found, manifests = Layout(), set()
        for path in sorted(owners | named):
            successor = posixpath.join(posixpath.dirname(path), TRAILMAP)
            if path != successor and self.read(self._at(successor)) is not None:
                continue  # a copy that is kept for older releases
            if is_pack(self._at(path), self.read, holds_tests=path in owners):
                found.packs.append(Pack(path))
            elif not path.endswith(TRAILMAP):
                continue
            manifests.add(path)
        for path in paths:
            if path in manifests and (document := self._document(path)):
                found.findings += layout_keys.in_manifest(document, self._document)
            elif posixpath.basename(path) == SETTINGS:
                found.findings += self._settings(path)
            elif path not in named:
                self._tool_file(path, manifests, found)
        found.findings += self._directories(paths)
        found.findings += self._left_in_packs(files)
        return found

    def _left_in_packs(self, paths: Iterable[str]) -> Iterator[Finding]:
        """The files that a branch brought back to the directory of a pack that has moved."""
        for path in paths:
            home, is_in_packs, rest = f"/{path}".rpartition(f"/{PACKS}/")
            name, _, inside = rest.partition("/")
            if not (is_in_packs and inside):
                continue
            pack = Pack(f"{home}/{PACKS}/{name}/{PACK}"[1:])
            is_alone = (self._owner(path) or "").rpartition("/")[0] != pack.directory
            if is_alone and self.read(self._at(pack.new_manifest)) is not None:
                message = (
                    "Its pack has become a trailmap, so Trailblaze does not find this file. "
                    f"Move it to {pack.destination}/{inside}, in place of any older copy."
                )
                yield finding("old-layout", path, 1, message)

    def _settings(self, path: str) -> Iterator[Finding]:
        document = self._document(path)
        if document is None or not isinstance(document.data, dict) or "trail" in document.data:
            return  # under this name it may be a trail, which its own reader judges
        if self._at(path).split("/")[-2] not in ("config", ROOT_CONFIG):
            message = (
                "Trailblaze no longer looks for its settings here. Move them to trails/config/."
            )
            yield finding("old-layout", path, 1, message)
        yield from layout_keys.in_settings(document, self._document)

    def _tool_file(self, path: str, manifests: set[str], found: Layout) -> None:
        owner, kind = self._owner(path), kind_of(posixpath.basename(path))
        in_tools = owner in manifests and self._at(path).startswith(
            self._at(posixpath.join(posixpath.dirname(owner or ""), "tools", ""))
        )
        if in_tools and kind in _EDGES:
            message = f"Trailblaze skips this file below tools/. Move it to the trailmap's {kind}/."
            found.findings.append(finding("old-layout", path, 1, message))
        is_tool = path.endswith(TOOL_SUFFIX)
        if (is_tool or (in_tools and not kind)) and (document := self._document(path)):
            found.findings += layout_keys.in_tool_file(document)
            if is_tool:
                from migrate.upgrade.tool_bodies import dead_in_body

                found.findings += dead_in_body(document, self.options_for(path))
            if is_tool and (edit := layout_keys.visibility_renamed(document)):
                found.edits[edit[0]] = edit[1]

    def _directories(self, paths: Iterable[str]) -> Iterator[Finding]:
        """One finding for each directory that is not searched, at its first file."""
        finds_root = any(release.root_config_directory for release in judges(self.target))
        first: dict[str, Finding] = {}
        for path in paths:
            parts = self._at(path).split("/")
            for end, name in enumerate(parts[:-1]):
                above = "/".join(parts[:end])
                if name == ROOT_CONFIG and (not finds_root or above.endswith("/resources")):
                    message = f"Trailblaze no longer finds {name}/. Move it to trails/config/."
                elif name in ("tools", "toolsets") and is_config_directory(above):
                    message = (
                        f"Trailblaze no longer finds the files in this {name}/. "
                        f"Move them to trailmaps/ID/{name}/, where ID is the app that uses them."
                    )
                else:
                    continue
                if f"{above}/{name}/".startswith(self._at("")):
                    first.setdefault(f"{above}/{name}", finding("old-layout", path, 1, message))
        yield from first.values()

    def _owner(self, path: str) -> str | None:
        manifest, root = self.manifest_of(path), self._at("")
        return manifest[len(root) :] if manifest and manifest.startswith(root) else None

    def _at(self, path: str) -> str:
        return posixpath.join(self.root, path)

    def _document(self, path: str) -> Document | None:
        """None for a file that is missing or no YAML, which says nothing of the layout."""
        content = self.read(self._at(path))
        try:
            return parse(path, content) if content else None
        except Refusal:
            return None
