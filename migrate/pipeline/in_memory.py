"""Converting texts that are not on a disk."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from migrate.findings import Finding
from migrate.model.own_tools import OwnTools, may_define_tools
from migrate.model.pack import is_layout, renamed
from migrate.packs.layout import Layout, as_warning, stays
from migrate.packs.stage import WITHOUT_UPGRADE, layout_among
from migrate.pipeline.converter import Converter
from migrate.settings.file_options import FileOptions
from migrate.settings.load import Settings, UsageError
from migrate.workspace.batches import groups
from migrate.workspace.changes import with_result_in
from migrate.workspace.discover import by_kind
from migrate.workspace.draft import occupied
from migrate.workspace.files import Snapshot
from migrate.workspace.plan import once_a_run


@dataclass(frozen=True)
class Texts:
    """Every file after the conversion, changed or not, and what there is to say about them."""

    files: dict[str, str]
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether everything was converted: no finding is an error."""
        return all(found.severity != "error" for found in self.findings)


def convert_in_memory(texts: Mapping[str, str], settings: Settings) -> Texts:
    for path, text in texts.items():
        if not isinstance(path, str) or not isinstance(text, str):
            raise UsageError(f"expected a path and its text, both as str, for {path!r}")
    contents = {path: text.encode(errors="surrogatepass") for path, text in texts.items()}
    absolute = {posixpath.join("/", path): content for path, content in contents.items()}
    tools = OwnTools(lambda: {p: c for p, c in contents.items() if may_define_tools(p)})
    options_for = FileOptions(settings, PurePosixPath("/"), (), absolute.get, tools)
    excluded = set(filter(options_for.excluded, texts))
    selected = {
        kind: paths if kind in settings.kinds else ()
        for kind, paths in by_kind(texts.keys() - excluded).items()
    }
    work = list(groups(selected, options_for.trailmap, excluded=by_kind(excluded)["trails"]))
    converter = Converter(
        "convert", options_for, lambda path: Snapshot(contents[path], b"", 0, (0, 0), None)
    )
    files: dict[str, str] = dict(texts)
    findings: list[Finding] = []
    for conversion, _ in converter(work):
        if taken := (conversion.writes.keys() & files.keys()) - set(conversion.sources):
            findings.append(occupied(conversion, min(taken)))
            continue
        files.update(conversion.writes)
        for path in conversion.deletes:
            del files[path]
        findings += conversion.findings
    paths = sorted(filter(is_layout, texts.keys() - excluded))
    tests = [path for some in selected.values() for path in some]
    if layout := layout_among("/", paths, tests, options_for, settings):
        findings += map(options_for.marked, _upgrade(files, layout, settings))
        moved = (pack for pack in layout.packs if pack.manifest not in files)
        moves = {old: new for pack in moved for old, new in pack.renames.items()}
        findings = [with_result_in(found, lambda path: renamed(path, moves)) for found in findings]
    return Texts(dict(sorted(files.items())), once_a_run(findings))


def _upgrade(files: dict[str, str], layout: Layout, settings: Settings) -> Iterator[Finding]:
    """Edit the tool files and move the packs among `files`, and say what is left."""
    yield from map(as_warning, layout.findings)
    for outdated, edit in layout.edits.items():
        files.update(edit.writes if settings.upgrade else {})
        yield from edit.findings if settings.upgrade else [as_warning(outdated)]
    for pack in layout.packs:
        moved = {old: new for old in files if (new := renamed(old, pack.renames)) != old}
        if not settings.upgrade or not pack.is_in_place:
            yield as_warning(stays(pack, WITHOUT_UPGRADE))
        elif taken := files.keys() & moved.values():
            yield as_warning(stays(pack, f"{min(taken)} is in the way."))
        else:
            files.update({new: files.pop(old) for old, new in moved.items()})
