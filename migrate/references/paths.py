"""Reviews one file: a finding for each stale path in it, or the file with the path rewritten."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from migrate.conversion import Conversion, kind_of
from migrate.references.lines import stale_references
from migrate.references.mentions import Mention, Scanner
from migrate.references.moves import Moves
from migrate.references.rewriter import Rewriter
from migrate.references.roles import Text
from migrate.references.stale import References
from migrate.references.usages import Usage
from migrate.source import edited

_BOM = "\ufeff"
_SEAM = re.compile(r"""["'][\s+\\]*[rbfRBF]*["']""")  # between two Python literals


class PathChecker:
    """Finds the paths in a file that the moves make stale, and may rewrite them.

    `files` are those that exist before the plan and that a trail's pattern could match.
    `recorded` says whether a new trail has recordings. `values` gives the data that one of
    Trailblaze's files is made from, which must stay as it is even where it became a comment.
    """

    def __init__(
        self,
        moves: Mapping[str, str],
        files: Iterable[str],
        *,
        rewrite: bool,
        recorded: Callable[[str], bool] = lambda path: False,
        values: Callable[[str], str] = lambda path: "",
    ) -> None:
        self.moves = Moves(moves, files)
        self.scanner = Scanner(self.moves.before.by_name, self.moves.renamed)
        self.rewrite, self.recorded, self.values = rewrite, recorded, values

    def of(self, path: str, text: str, *, writable: bool) -> Conversion | None:
        """The file's edits and findings; None if nothing in it goes stale."""
        bom, text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
        is_python = path.endswith((".py", ".pyi"))
        parsed = self._parsed_python(text) if is_python else None
        mentions, mappings = parsed or (list(self.scanner.mentions(text)), None)
        if not mentions:
            return None
        file = Text(path, text)
        references = References([Usage(file, mention) for mention in mentions], self.moves)
        writable = writable and not (is_python and parsed is None)
        rewriter = Rewriter(self, file, references, mappings, writable)
        changes, notes = rewriter.decided()
        new_text = edited(text, changes)
        if changes and kind_of(file.name) and not rewriter.comments.are_all_that_differs(new_text):
            return self.of(path, bom + text, writable=False)
        if not changes and not notes:
            return None
        writes = {path: bom + new_text} if changes else {}
        findings = tuple(stale_references(path, text, notes, changes))
        return Conversion("references", path, (path,), writes, findings=findings)

    def _parsed_python(self, text: str) -> tuple[list[Mention], list[list[str]]] | None:
        # libcst is slow to import and to run, so a cheap look at the names comes first.
        seen = (*self.scanner.mentions(text), *self.scanner.mentions(_SEAM.sub("", text)))
        is_renamed = any(name in text for name in self.moves.renamed)
        if not is_renamed and not any(self.moves.concerns(mention.path) for mention in seen):
            return [], []
        from migrate.references import python

        return python.parse(text, self.scanner)
