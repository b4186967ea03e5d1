"""Reviews one file: it has the right reader find the uses, and the judge decide on them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from migrate.conversion import TRAILMAP
from migrate.model.pack import GENERATED, TRAILMAPS
from migrate.references import prose
from migrate.references.command_line import DEVICE_VARIABLE
from migrate.references.files import SearchedFile, Spans
from migrate.references.judge import Judge, place_of
from migrate.references.mentions import TRAIL_PATH, PathSpeller, Scanner
from migrate.references.moves import Matcher, Moves
from migrate.references.notes import Note
from migrate.references.packs import PACK_PATH, PackMoves
from migrate.references.patterns import AnyOf, Pattern, find_patterns
from migrate.references.readers.code import CodeReader
from migrate.references.readers.config import read_config
from migrate.references.readers.filters import read_filter_file
from migrate.references.readers.makefile import read_makefile
from migrate.references.readers.shell import read_shell
from migrate.references.retired import review_calls
from migrate.references.runs import is_pure_replay, review_named_tests
from migrate.references.spelling import Span, Spelling
from migrate.references.uses import Operand, Purpose, Reading, TooInvolved
from migrate.releases import Release
from migrate.settings.load import OWN_NAME, SHARED_NAME
from migrate.source.foreign import ForeignNode, read_foreign

# A rule that is replaced no longer covers a colleague's ignored files, which stay where they are.
_RULES_OF_GIT = (".gitignore", ".gitattributes")
_LONGEST_SCRIPT = 300_000  # characters. In a longer one, each path is judged by the words near it
_CALLS_TRAILBLAZE = re.compile(r"""trailblaze(?:["'](?:,|\)?\s+args)| +[\w$-])""")
_GLOBS_IN_PYTHON = re.compile(r"""glob\(|\.walk\(""")


@dataclass
class ReadFile:
    """What was found in a file: its uses, and the paths that nothing is done with."""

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
    def _scanner(self) -> Scanner:
        return Scanner(self.moves.before.parts)

    def review(self, file: SearchedFile) -> list[Note]:
        """Return a note for each place in a file that needs a change."""
        if file.language == "history" or file.name in _RULES_OF_GIT:
            return []
        found = self.read(file)
        notes = self._review_trails(file, found)
        if self.releases:
            matcher = Matcher(self.moves, file.directory)
            notes += review_calls(
                file,
                found.reading.calls,
                self.releases,
                self.exists,
                lambda call: is_pure_replay(call, matcher, self.moves),
            )
        if self.packs and (PACK_PATH.search(file.text) or self.packs.holds(file.path)):
            settled = Spans(found.reading.settled)
            for note in self.packs.review(file, self._scanner):
                if note.offset not in settled:
                    notes.append(note)
        if file.language == "trailblaze":
            return list(_keep_trail_as_proven(file, notes))
        if f"/{GENERATED}/" in f"/{file.path}" and file.name.endswith(".ts"):
            # A generated script has its edge's comments, and nobody should edit them there.
            return [note for note in notes if note.edits or note.impact != "prose"]
        return notes

    def _review_trails(self, file: SearchedFile, found: ReadFile) -> list[Note]:
        """Return the notes on the trails that a file names, in its code and in its prose."""
        notes = list(review_named_tests(found.reading.calls, file.directory, self.moves))
        if not self.moves.new:
            return notes
        notes += Judge(file, found.reading, self.moves).decide()
        for note in prose.review_prose(file, found.in_messages, self.moves):
            notes.append(replace(note, impact="unknown", edits=()))

        snippets = set()
        blocks = list(prose.find_blocks(file)) if found.in_prose else []
        paths = []
        for span in found.in_prose:
            block = next((each for each in blocks if each.span[0] <= span[0] < each.span[1]), None)
            snippet = block or prose.find_command(file, span)
            is_whole = snippet is not None and snippet.span == (0, len(file.text))
            if snippet and not is_whole and not prose.is_url(file, span):
                snippets.add(snippet)
            else:
                paths.append(span)
        notes += prose.review_prose(file, paths, self.moves)
        done = 0
        for snippet in sorted(snippets, key=lambda snippet: snippet.span):
            if snippet.span[0] >= done:
                notes += self._review_snippet(file, snippet)
                done = snippet.span[1]
        return notes

    def _review_snippet(self, file: SearchedFile, snippet: prose.Snippet) -> Iterator[Note]:
        """Review code in prose as a file of its own. What would break there is only reported."""
        start, end = snippet.span
        text = re.sub(r"(?m)^(\s*)\$ ", r"\1  ", file.text[start:end])  # without the prompts
        code = SearchedFile(f"{file.directory}/{snippet.name}".lstrip("/"), text)
        for note in self._review_trails(code, self.read(code)):
            yield replace(note.shifted(start), impact="prose")

    def read(self, file: SearchedFile) -> ReadFile:
        """Return the uses of a file. A path that its reader has not followed is used somehow."""
        spans = []
        if self.moves.new:
            for span in self._scanner.find(file, TRAIL_PATH):
                if not prose.is_history(file, span) and not _is_own_setting(file, span[0]):
                    spans.append(span)
        reading = Reading(self.read_file)
        if file.language in ("python", "code", "make") and DEVICE_VARIABLE in file.code:
            reading.device = Operand()
        found = ReadFile(reading, [span for span in spans if file.is_prose(span[0])])
        spans = [span for span in spans if not file.is_prose(span[0])]
        if file.is_generated:
            return replace(found, in_messages=spans)
        code = CodeReader(file, reading)
        try:
            self._read_language(file, reading, code, spans)
        except (TooInvolved, RecursionError):
            reading.uses.clear()
            reading.calls.clear()

        if not self.moves.new:
            return found
        _use_lost_searches(reading)
        speller = PathSpeller(file)
        matcher = Matcher(self.moves, file.directory)
        followed, selecting = self._find_followed(reading, matcher)
        settled = Spans(reading.settled)
        messages = Spans(reading.messages)
        for span in spans:
            last = span[1] - 1
            is_followed = last in selecting or span[0] in selecting
            if last in settled or (is_followed and file.language != "code"):
                continue
            path = Pattern(speller.spell(span))
            if (
                not is_followed
                and last in followed
                and not (path.is_exact and path.names_directory)
            ):
                continue  # a reader knows where it starts, and there is no trail there
            if file.language == "patch":
                if re.fullmatch(r"(?:---|\+\+\+) (?:[ab]/)?", file.before(span[0])):
                    reading.add(Purpose.CONTENT, [path])
            elif is_followed:
                code.read_path(span, is_followed=True)
            elif (
                last in messages
                or prose.is_url(file, span)
                or code.is_sentence(span)
                or code.is_fixture(last)
            ):
                found.in_messages.append(span)
            elif file.language != "trailblaze" or path.names_directory:
                code.read_path(span, is_followed=False)
        return found

    def _read_language(
        self, file: SearchedFile, reading: Reading, code: CodeReader, spans: list[Span]
    ) -> None:
        """Record the uses that the reader of the file's language finds."""
        if len(file.text) > _LONGEST_SCRIPT:
            return
        calls_trailblaze = bool(_CALLS_TRAILBLAZE.search(file.code))
        match file.language:
            case "shell":
                read_shell(reading, Spelling.written(file.text, 0), file.path)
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
                may_glob = (
                    file.is_script and ".yaml" in file.code and _GLOBS_IN_PYTHON.search(file.code)
                )
                if calls_trailblaze or may_glob or self._may_name_moving_file(file, spans):
                    from migrate.references.readers.python import read_python

                    read_python(file, reading)

    def _may_name_moving_file(self, file: SearchedFile, spans: list[Span]) -> bool:
        """Return whether a path may be that of a file that moves, by its base name alone."""
        matcher = Matcher(self.moves, file.directory)
        speller = PathSpeller(file)
        for span in spans:
            name = Spelling.made("*" + speller.fill(span).text.rpartition("/")[2])
            if "\\." in file.text[span[0] : span[1]] or matcher.moving(
                Pattern(name, "wildcard", of_name=True)
            ):
                return True
        return False

    def _find_followed(self, reading: Reading, matcher: Matcher) -> tuple[Spans, Spans]:
        """Return the places of all the patterns in uses, and of those that select some file."""
        followed = []
        selecting = []
        for use in reading.uses:
            for selector in use.selectors:
                for pattern, _ in find_patterns(selector):
                    place = place_of(pattern)
                    if place and matcher.before(pattern):
                        selecting.append(place)
                    elif place and _is_understood(pattern):
                        followed.append(place)
        return Spans(followed), Spans(selecting)


def _is_understood(pattern: Pattern) -> bool:
    r"""Return whether a pattern that selects nothing has been read as its author meant it.

    A reader takes any word that it cannot follow for a glob. That is wrong for a bare name, for a
    command in a string, and for a regular expression such as `^trails/.+\.trail\.yaml$`.
    """
    text = pattern.spelling.text
    is_misread_regex = pattern.syntax == "glob" and "\\." in text
    return "/" in pattern.path and " " not in text and not is_misread_regex


def _use_lost_searches(reading: Reading) -> None:
    """Give each search whose results the reader has lost sight of an unknown use.

    So a `glob` whose files go to another module is still judged.
    """
    used: set[Span | None] = set()
    for use in reading.uses:
        used.update(place_of(pattern) for pattern, _ in find_patterns(AnyOf(use.selectors)))
    for selector in reading.searches:
        places = {place_of(pattern) for pattern, _ in find_patterns(selector)}
        if not places <= used:
            reading.add(Purpose.OTHER, [selector])


def _is_own_setting(file: SearchedFile, offset: int) -> bool:
    """Return whether it is in this tool's settings, which are about the files before a run."""
    if file.name != SHARED_NAME:
        return file.name == OWN_NAME
    tables = re.findall(r"(?m)^\[+ *([\w.-]+)", file.code[:offset])
    return bool(tables) and tables[-1].startswith("tool.trail-migrate")


def _keep_trail_as_proven(file: SearchedFile, notes: Sequence[Note]) -> Iterator[Note]:
    """Take back the edits in one of Trailblaze's own files that the proof would not accept.

    It accepts a file's new name in a comment, and a pack's new path in a comment or a call.
    """
    if not notes:
        return
    # In a file that is not YAML, all counts as a value.
    root = read_foreign(file.text) or ForeignNode(0, len(file.text), file.text)
    scalars = Spans(_find_scalars(root))
    calls = Spans(_find_calls(root))
    for note in notes:
        is_pack = {edit.text for edit in note.edits} <= {TRAILMAPS, TRAILMAP}
        is_comment = note.offset not in scalars and note.offset in file.comments
        is_in_call = note.offset in calls and not file.is_prose(note.offset)
        moves_directory = any("/" in file.text[edit.start : edit.end] for edit in note.edits)
        if (is_comment and not moves_directory) or (is_pack and is_in_call):
            yield note
        elif note.impact == "breaks" and not is_in_call:  # such as a title, or metadata
            yield replace(note, edits=(), impact="unknown")
        else:
            yield replace(note, edits=())


def _find_scalars(node: ForeignNode) -> Iterator[Span]:
    if node.text is not None:
        yield node.start, node.end
    for item in node.items:
        yield from _find_scalars(item)
    for _, value in node.entries:
        yield from _find_scalars(value)


def _find_calls(node: ForeignNode) -> Iterator[Span]:
    """Yield the place of each value in a recording."""
    for item in node.items:
        yield from _find_calls(item)
    for key, value in node.entries:
        if key.text in ("recording", "tools", "trailhead"):
            yield from _find_scalars(value)
        else:
            yield from _find_calls(value)
