"""Reviews one file: the reader of its language finds the uses, and the judge decides on them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from migrate.conversion import TRAILMAP
from migrate.model.pack import GENERATED, TRAILMAPS
from migrate.references import prose
from migrate.references.command_line import DEVICE_VARIABLE
from migrate.references.files import SearchedFile, Span, Spans
from migrate.references.judge import UseJudge
from migrate.references.mentions import TRAIL_PATH, PathScanner, PathSpeller
from migrate.references.moves import Matcher, Moves
from migrate.references.notes import Note
from migrate.references.packs import PACK_PATH, PackMoves
from migrate.references.patterns import Pattern, list_patterns
from migrate.references.readers.code import CodeReader
from migrate.references.readers.config import read_config, read_filter_file
from migrate.references.readers.makefile import read_makefile
from migrate.references.readers.shell import read_shell
from migrate.references.retired import review_calls
from migrate.references.runs import review_named_tests
from migrate.references.spelling import Spelling
from migrate.references.uses import Operand, Purpose, Reading, ScriptTooComplex
from migrate.releases import Release
from migrate.settings.load import OWN_NAME, SHARED_NAME
from migrate.source.foreign import ForeignNode, read_foreign

# A rule that is replaced no longer covers a colleague's ignored files, which stay where they are.
_RULES_OF_GIT = (".gitignore", ".gitattributes")
_MAX_SCRIPT_LENGTH = 300_000  # in a longer one, each path is judged by the words near it
# As in `trailblaze run`, `["trailblaze", "run"]`, or Gradle's `executable "trailblaze"` with
# `args`.
_CALLS_TRAILBLAZE = re.compile(r"""trailblaze(?:["'](?:,|\)?\s+args)| +[\w$-])""")
_GLOBS_IN_PYTHON = re.compile(r"""glob\(|\.walk\(""")
# What stands before the path in a patch's `--- a/PATH` and `+++ b/PATH`.
_PATCH_HEADER = re.compile(r"(?:---|\+\+\+) (?:[ab]/)?")
_SHELL_PROMPT = re.compile(r"(?m)^(\s*)\$ ")
# Its group is the name in `[tool.ruff]` or `[[tool.mypy.overrides]]`.
_TOML_TABLE = re.compile(r"(?m)^\[+ *([\w.-]+)")


@dataclass
class FileReferences:
    """What was found in a file: its uses, and the paths that are only shown to a person."""

    reading: Reading
    in_prose: list[Span] = field(default_factory=list)
    in_messages: list[Span] = field(default_factory=list)


@dataclass
class Reviewer:
    """Reviews the files of one repository.

    A command or flag that none of `releases` has is reported too. `read_file` returns the text
    of a file that a script reads or calls.
    """

    moves: Moves
    packs: PackMoves | None = None
    releases: Sequence[Release] = ()
    read_file: Callable[[str], str | None] = lambda path: None
    exists: Callable[[str], bool] = lambda path: False

    @cached_property
    def _scanner(self) -> PathScanner:
        return PathScanner(self.moves.before.parts)

    def make_matcher(self, file: SearchedFile) -> Matcher:
        return Matcher(self.moves, file.directory)

    def review(self, file: SearchedFile) -> list[Note]:
        """Return a note for each place in a file that needs a change."""
        if file.language == "history" or file.name in _RULES_OF_GIT:
            return []
        found = self.read(file)
        notes = self._review_trails(file, found)
        if self.releases:
            matcher = self.make_matcher(file)
            notes += review_calls(file, found.reading.calls, self.releases, self.exists, matcher)
        if self.packs and (PACK_PATH.search(file.text) or self.packs.holds(file.path)):
            settled = Spans(found.reading.settled)
            for note in self.packs.review(file, self._scanner):
                if note.offset not in settled:
                    notes.append(note)
        if file.language == "trailblaze":
            return list(_drop_unprovable_edits(file, notes))
        if f"/{GENERATED}/" in f"/{file.path}" and file.name.endswith(".ts"):
            # A generated script has its edge's comments, and nobody should edit them there.
            return [note for note in notes if note.edits or note.impact != "prose"]
        return notes

    def _review_trails(self, file: SearchedFile, found: FileReferences) -> list[Note]:
        """Return the notes on the trails that a file names, in its code and in its prose."""
        notes = list(review_named_tests(found.reading.calls, self.make_matcher(file)))
        if not self.moves.destinations:
            return notes
        matcher = Matcher(self.moves, file.directory, self.exists)
        notes += UseJudge(file, found.reading, matcher).decide()
        # A program may still read a path in a message, so that is neither prose nor edited.
        for note in prose.review_prose(file, found.in_messages, self.moves):
            notes.append(replace(note, impact="unknown", edits=()))
        paths, snippets = prose.separate_snippets(file, found.in_prose)
        notes += prose.review_prose(file, paths, self.moves)
        for snippet in snippets:
            notes += self._review_snippet(file, snippet)
        return notes

    def _review_snippet(self, file: SearchedFile, snippet: prose.Snippet) -> Iterator[Note]:
        """Review code in prose as a file of its own. What would break there is only reported."""
        # Blanks take the place of each prompt, so that the offsets hold.
        text = _SHELL_PROMPT.sub(r"\1  ", file.read(snippet.span))
        code = SearchedFile(f"{file.directory}/{snippet.name}".lstrip("/"), text)
        for note in self._review_trails(code, self.read(code)):
            yield replace(note.shift(snippet.span.start), impact="prose")

    def read(self, file: SearchedFile) -> FileReferences:
        """Return the uses of a file, and the paths in its prose and its messages."""
        reading = Reading(self.read_file)
        if file.language in ("python", "code", "make") and DEVICE_VARIABLE in file.code:
            reading.device = Operand()  # such code sets the variable in ways that are not followed
        found = FileReferences(reading)
        in_code = []
        for span in self._find_paths(file):
            if file.is_prose(span.start):
                found.in_prose.append(span)
            else:
                in_code.append(span)
        if file.is_generated:
            return replace(found, in_messages=in_code)

        code = CodeReader(file, reading)
        try:
            self._read_language(file, reading, code, in_code)
        except (ScriptTooComplex, RecursionError):
            # Each path is then judged by the words near it.
            reading.uses.clear()
            reading.calls.clear()
        if self.moves.destinations:
            _add_unused_searches(reading)
            self._read_remaining_paths(file, found, code, in_code)
        return found

    def _find_paths(self, file: SearchedFile) -> Iterator[Span]:
        """Yield the place of each text that looks like the path of a trail, and may go stale."""
        if not self.moves.destinations:
            return
        for span in self._scanner.find(file, TRAIL_PATH):
            if not prose.is_history(file, span) and not _is_own_setting(file, span.start):
                yield span

    def _read_remaining_paths(
        self, file: SearchedFile, found: FileReferences, code: CodeReader, spans: list[Span]
    ) -> None:
        """Record each path that the reader of the language has not followed, so none is missed."""
        reading = found.reading
        speller = PathSpeller(file)
        selecting, selecting_nothing = self._find_followed(file, reading)
        settled = Spans(reading.settled)
        messages = Spans(reading.messages)
        for span in spans:
            last = span.end - 1
            is_followed = last in selecting or span.start in selecting
            # In "code", only the calls of Trailblaze were read, and a path may have other uses too.
            if last in settled or (is_followed and file.language != "code"):
                continue
            path = Pattern(speller.spell(span))
            is_full_path = path.is_exact and path.names_directory
            if not is_followed and last in selecting_nothing and not is_full_path:
                continue  # a reader knows where it starts, and there is no trail there
            if file.language == "patch":
                if _PATCH_HEADER.fullmatch(file.read_before(span.start)):
                    reading.add_use(Purpose.CONTENT, [path])
            elif is_followed:
                code.read_path(span, is_followed=True)
            elif last in messages or _is_only_mentioned(file, code, span):
                found.in_messages.append(span)
            elif file.language != "trailblaze" or path.names_directory:
                code.read_path(span, is_followed=False)

    def _read_language(
        self, file: SearchedFile, reading: Reading, code: CodeReader, spans: list[Span]
    ) -> None:
        """Record the uses that the reader of the file's language finds."""
        if len(file.text) > _MAX_SCRIPT_LENGTH:
            return
        calls_trailblaze = bool(_CALLS_TRAILBLAZE.search(file.code))
        match file.language:
            case "shell":
                read_shell(reading, Spelling.from_file(file.text, 0), file.path)
            case "make":
                read_makefile(file, reading)
            case "filter":
                read_filter_file(file, reading)
            case "config" if spans or calls_trailblaze or "yaml" in file.code:
                read_config(file, reading)
            case "code" if calls_trailblaze or spans:
                code.read_calls()
            case "python":
                # libcst is slow to import and to run, so a look at the paths comes first.
                may_use_trails = calls_trailblaze or _may_glob_yaml(file)
                if may_use_trails or self._may_name_moving_file(file, spans):
                    from migrate.references.readers.python import read_python

                    read_python(file, reading)

    def _may_name_moving_file(self, file: SearchedFile, spans: list[Span]) -> bool:
        """Return whether a path may be that of a file that moves, by its base name alone."""
        matcher = self.make_matcher(file)
        speller = PathSpeller(file)
        for span in spans:
            is_regex = "\\." in file.read(span)
            name = speller.fill(span).text.rpartition("/")[2]
            ending = Pattern(Spelling.from_text(f"*{name}"), "wildcard", of_name=True)
            if is_regex or matcher.select_moving(ending):
                return True
        return False

    def _find_followed(self, file: SearchedFile, reading: Reading) -> tuple[Spans, Spans]:
        """Return the places of the patterns that select a file, and of those that select none."""
        matcher = self.make_matcher(file)
        selecting = []
        selecting_nothing = []
        for use in reading.uses:
            for pattern in use.patterns:
                place = pattern.place
                if place and matcher.select_before(pattern):
                    selecting.append(place)
                elif place and _is_understood(pattern):
                    selecting_nothing.append(place)
        return Spans(selecting), Spans(selecting_nothing)


def _is_understood(pattern: Pattern) -> bool:
    r"""Return whether a pattern that selects nothing has been read as its author meant it.

    A reader takes any word that it cannot follow for a glob. That is wrong for a bare name, for a
    command in a string, and for a regular expression such as `^trails/.+\.trail\.yaml$`.
    """
    text = pattern.spelling.text
    is_misread_regex = pattern.syntax == "glob" and "\\." in text
    return "/" in pattern.path and " " not in text and not is_misread_regex


def _may_glob_yaml(file: SearchedFile) -> bool:
    """Return whether a Python script may find trails without their name, as by `*.yaml`."""
    return file.is_script and ".yaml" in file.code and bool(_GLOBS_IN_PYTHON.search(file.code))


def _is_only_mentioned(file: SearchedFile, code: CodeReader, span: Span) -> bool:
    """Return whether a path in code is a link, is in a sentence, or is a unit test's own file."""
    return prose.is_url(file, span) or code.is_sentence(span) or code.is_fixture(span.end - 1)


def _add_unused_searches(reading: Reading) -> None:
    """Record an unknown use for each search whose results reach no known one.

    So a `glob` whose files go to another module is still judged.
    """
    used: set[Span | None] = set()
    for use in reading.uses:
        used.update(pattern.place for pattern in use.patterns)
    for selector in reading.searches:
        if any(pattern.place not in used for pattern in list_patterns(selector)):
            reading.add_use(Purpose.OTHER, [selector])


def _is_own_setting(file: SearchedFile, offset: int) -> bool:
    """Return whether it is in this tool's settings, which are about the files before a run."""
    if file.name != SHARED_NAME:
        return file.name == OWN_NAME
    tables = _TOML_TABLE.findall(file.code[:offset])
    return bool(tables) and tables[-1].startswith("tool.trail-migrate")


def _drop_unprovable_edits(file: SearchedFile, notes: Sequence[Note]) -> Iterator[Note]:
    """Yield the notes on a file of Trailblaze, without the edits that the proof would reject.

    It accepts a file's new name in a comment, and a pack's new path in a comment or a call.
    """
    if not notes:
        return
    # In a file that is not YAML, all counts as a value.
    root = read_foreign(file.text) or ForeignNode(0, len(file.text), file.text)
    scalars = Spans(_find_scalars(root))
    calls = Spans(_find_values_of_calls(root))
    for note in notes:
        renames_only_packs = {edit.text for edit in note.edits} <= {TRAILMAPS, TRAILMAP}
        is_comment = note.offset not in scalars and note.offset in file.comments
        is_in_call = note.offset in calls and not file.is_prose(note.offset)
        moves_directory = any("/" in file.text[edit.start : edit.end] for edit in note.edits)
        is_provable = (is_comment and not moves_directory) or (renames_only_packs and is_in_call)
        if is_provable:
            yield note
        elif note.impact == "breaks" and not is_in_call:  # such as a title, or metadata
            yield replace(note, edits=(), impact="unknown")
        else:
            yield replace(note, edits=())


def _find_scalars(node: ForeignNode) -> Iterator[Span]:
    if node.text is not None:
        yield Span(node.start, node.end)
    for item in node.items:
        yield from _find_scalars(item)
    for _, value in node.entries:
        yield from _find_scalars(value)


def _find_values_of_calls(node: ForeignNode) -> Iterator[Span]:
    """Yield the place of each value in a recording."""
    for item in node.items:
        yield from _find_values_of_calls(item)
    for key, value in node.entries:
        if key.text in ("recording", "tools", "trailhead"):
            yield from _find_scalars(value)
        else:
            yield from _find_values_of_calls(value)
