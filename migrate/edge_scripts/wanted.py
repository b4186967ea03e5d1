"""The script that one definition should have, and how the one in the tree compares with it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from migrate.conversion import Options
from migrate.edge_scripts.definition import ToolDefinition
from migrate.edge_scripts.generator import write_script
from migrate.edge_scripts.obstacles import (
    find_first_body,
)
from migrate.edge_scripts.trailmap import GeneratedFile, TrailmapFiles
from migrate.findings import Finding
from migrate.model.pack import TOOL_SUFFIX
from migrate.proof.script import judge_script
from migrate.proof.script_reader import read_script
from migrate.proof.script_tokens import UnknownSyntax


@dataclass(eq=False)
class WantedScript:
    """The script of one definition. With an error among its `findings`, it cannot be written."""

    definition: ToolDefinition
    trailmap: TrailmapFiles
    options: Options
    findings: list[Finding] = field(default_factory=list)

    @property
    def path(self) -> str:
        return self.trailmap.script_path(self.definition.id)

    @property
    def present(self) -> GeneratedFile | None:
        return self.trailmap.generated.get(self.definition.id)

    @property
    def is_blocked(self) -> bool:
        return any(found.severity == "error" for found in self.findings)

    @property
    def is_edge(self) -> bool:
        return not self.definition.path.endswith(TOOL_SUFFIX)

    @cached_property
    def text(self) -> str:
        definition, trailmap = self.definition, self.trailmap
        is_offered = trailmap.is_named(definition.id) and not definition.is_hidden
        origin = trailmap.path_within(definition.path)
        text = write_script(definition, origin, self.options, is_offered=is_offered)
        return definition.file.document.saved(text)

    @property
    def is_current(self) -> bool:
        """Whether the script is there, and at most a formatter has changed it."""
        if self.present is None or self.present.origin != self.definition.path:
            return False
        if self.present.text == self.text:
            return True
        try:
            return read_script(self.present.text) == read_script(self.text)
        except UnknownSyntax:
            return False

    @property
    def lacks_listing(self) -> bool:
        """Whether a release that may run it would not find it.

        A tool file is never listed: where the list matters, its own body is the tool.
        """
        needs_listing = self.is_edge and not self.options.release.unlisted_scripts
        is_listed = self.trailmap.is_listed(self.definition.id)
        return needs_listing and self.trailmap.has_target and not is_listed

    @property
    def is_listed_twice(self) -> bool:
        """Whether a platform's list has it beside `target.tools`, which drops the trailmap."""
        tool = self.definition.id
        return tool in self.trailmap.listed and tool in self.trailmap.platforms_by_tool

    def judge(self, text: str) -> list[Finding]:
        """Return each way in which a text of the script does not do what the definition says."""
        is_named = self.trailmap.is_named(self.definition.id)
        document = self.definition.file.document
        return judge_script(document, self.path, text, self.options, is_named=is_named)

    def report(self, code: str, message: str) -> Finding:
        """Return a finding at the definition's first body."""
        body = self.definition.file.document.root[find_first_body(self.definition)]
        return body.finding(code, message)
