"""Paths in documents and comments: a link follows its file, and a command is read as a script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from migrate.references import repairs
from migrate.references.files import SearchedFile
from migrate.references.judge import describe_stale
from migrate.references.mentions import PathSpeller
from migrate.references.moves import Matcher, Moves
from migrate.references.notes import Note
from migrate.references.patterns import Pattern
from migrate.references.spelling import ROOT, Span, Spelling, TextEdit

_RANGE = r"#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:L?\d+(?:[-\u2013:,]L?\d+)*"
_LINES = r"(?:[Ll]ines? |L)\d+(?:(?: ?[-\u2013] ?| to | and )L?\d+)?\b"
_LINES_ATTACHED = re.compile(rf"(?:{_RANGE})(?![^\W_])")
_LINES_AFTER = re.compile(rf"[`*_)]*?( \({_LINES}\)|,? (?:at |on )?{_LINES})")
_LINES_BEFORE = re.compile(rf"\b{_LINES}(?: (?:of|in|from) [`*_\[]*|[`*_]*\]\(<?)\Z")
# Of an include in AsciiDoc, and of one in reStructuredText.
_LINES_INCLUDED = re.compile(r"\[[^\]\n]*\blines=|(?:\s+:[\w-]+:.*)*?\s+:(?:emphasize-)?lines:")
_LABEL_TO_TARGET = re.compile(r"[^\[\]\n]{0,80}\]\(<?")
_TARGET_TO_LABEL = re.compile(r"""[^<>\n"']*["'][^<>\n]*>(?:<\w+>)*""")
_ON_MAIN_BRANCH = re.compile(
    r"//[^/]+/.*?/(?:(?:blob|raw|tree|src)/)?(?:main|master|develop|HEAD)(?=/)"
)

_FENCE = re.compile(r"(?ms)^[ \t>]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)^[ \t>]*\1")
# The name of a file that is read as a block of this language is.
_FILE_NAMES = {
    **dict.fromkeys(("sh", "bash", "shell", "zsh", "console"), "block.sh"),
    **dict.fromkeys(("yaml", "yml"), "block.yml"),
    **dict.fromkeys(("python", "py"), "block.py"),
    **dict.fromkeys(("kotlin", "kts", "groovy", "gradle"), "block.kts"),
    **dict.fromkeys(("make", "makefile"), "Makefile"),
}
_PROGRAMS = "rm|cp|mv|ln|cat|git|sed|yq|grep|find|ls|diff|for|bash|sh|make|touch|python3?|adb"
_COMMAND = re.compile(rf"(?:{_PROGRAMS}|\./[\w./-]+|\S*trailblaze) |[A-Z_]+=")
_LINE_OPENING = re.compile(r"[\s#/*>$-]*(?:(?i:usage|example|run|e\.g\.):? +)?")
_RUN_IN_SENTENCE = re.compile(r"\S*trailblaze (?:run|trail) ")
_MORE_ARGUMENTS = re.compile(r"""["']?(?: +(?:-\S+(?: +[^-\s]\S*)?|\S*/\S*))*""")


@dataclass(frozen=True)
class Snippet:
    """Code within prose, with the name of a file in its language."""

    span: Span
    name: str


def find_blocks(file: SearchedFile) -> Iterator[Snippet]:
    """Yield the fenced blocks of a document that hold code."""
    if file.language != "document":
        return
    for fence in _FENCE.finditer(file.text):
        name = _FILE_NAMES.get(fence[2].lower())
        if not fence[2] and _COMMAND.match(fence[3].lstrip("$ \t\n")):
            name = "block.sh"
        if name:
            yield Snippet(fence.span(3), name)


def find_command(file: SearchedFile, span: Span) -> Snippet | None:
    """Return the command that a path is in: in backticks, on a line of its own, or in words."""
    start = file.line_start(span[0])
    while file.text.endswith(("\\\n", "\\\r\n"), 0, start) and span[0] - start < 1000:
        start = file.line_start(start - 1)
    end = file.line_end(span[1])
    while (
        file.text.endswith(("\\", "\\\r"), 0, end) and end - span[1] < 1000 and end < len(file.text)
    ):
        end = file.line_end(end + 1)
    before = file.text[start : span[0]]
    if before.count("`") % 2:
        start += before.rindex("`") + 1
        closing = file.text.find("`", span[1], end)
        end = closing if closing >= 0 else end
    opening = _LINE_OPENING.match(file.text, start, span[0])
    if opening and _COMMAND.match(file.text, opening.end(), span[0]):
        return Snippet((opening.end(), end), "block.sh")
    run = _RUN_IN_SENTENCE.search(file.text, start, span[0])
    arguments = _MORE_ARGUMENTS.match(file.text, span[1], end)
    if run and arguments:
        return Snippet((run.start(), arguments.end()), "block.sh")
    return None


def is_url(file: SearchedFile, span: Span) -> bool:
    return span[0] > 0 and file.text.startswith("://", span[0] - 1)


def is_history(file: SearchedFile, span: Span) -> bool:
    """Return whether a path is pinned to a commit or a tag, or stands beside its checksum."""
    if is_url(file, span):
        return bool(
            re.search(r"/(?:[\da-f]{7,40}|v?\d+\.[\w.-]+|v\d+)/", file.text[span[0] : span[1]])
        )
    before = file.before(span[0])
    return bool(re.search(r"(?:\b[\da-f]{32,}\s+\*?|(?:\b[\da-f]{7,40}|\bv\d[\w.]*):)\Z", before))


def spell_link(file: SearchedFile, span: Span) -> Spelling:
    """Return a path in prose. That of a link to the main branch starts at the root."""
    path = PathSpeller(file).fill(span)
    branch = _ON_MAIN_BRANCH.match(path.text) if is_url(file, span) else None
    return Spelling.made(ROOT) + path[branch.end() :] if branch else path


def review_prose(file: SearchedFile, spans: Sequence[Span], moves: Moves) -> Iterator[Note]:
    """Yield a note for each of these paths that names a moving file."""
    matcher = Matcher(moves, file.directory)
    targets = dict(find_labels(file, spans))
    files_by_path: dict[str, tuple[list[str], bool]] = {}
    for span in spans:
        pattern = Pattern(spell_link(file, span))
        # A label stands for the file that its link leads to, whatever else has that name.
        target = Pattern(spell_link(file, targets[span])) if span in targets else pattern
        if file.language == "trailblaze" and "/" not in target.path:
            continue  # a remark, such as the label of a value that is kept as a comment
        if target.path.startswith(".trail"):
            target = Pattern(target.spelling, "suffix")
        elif "/" not in target.path and not target.is_exact:
            target = Pattern(target.spelling, of_name=True)
        if target.path not in files_by_path:
            kept = matcher.after(target)
            lost = [old for old in matcher.moving(target) if moves.new[old] not in kept]
            files_by_path[target.path] = lost, len(matcher.before(target)) == 1
        lost, is_one_file = files_by_path[target.path]
        if not lost:
            continue
        written = file.text[span[0] : span[1]]
        cause = describe_stale(written, target, lost, moves)
        is_beside = lost[0] == f"{file.directory}/{target.path}".lstrip("/")
        is_path = target.is_exact and is_one_file and ("/" in target.path or is_beside)
        edits = repairs.rename(pattern, lost, moves) if is_path else None
        lines = _drop_lines(file, span)
        if not edits or (is_url(file, span) and not pattern.path.startswith(ROOT)):
            yield Note(span[0], f"{cause} Where that is meant, write the new name.", "prose")
        elif lines is None:
            remedy = "Its line numbers will not hold. Write the new path with the new lines."
            yield Note(span[0], f"{cause} {remedy}", "prose")
        else:
            yield Note(span[0], f"{cause} Write the new path here.", "prose", (*edits, *lines))


def find_labels(file: SearchedFile, spans: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    """Yield each label that repeats the end of its link's target, with that target."""
    text = file.text
    for first, second in pairwise(spans):
        if _LABEL_TO_TARGET.fullmatch(text, first[1], second[0]):
            label, target = first, second
        elif text.endswith(('href="', "href='"), 0, first[0]) and _TARGET_TO_LABEL.fullmatch(
            text, first[1], second[0]
        ):
            label, target = second, first
        else:
            continue
        if f"/{text[target[0] : target[1]]}".endswith(f"/{text[label[0] : label[1]]}"):
            yield label, target


def _drop_lines(file: SearchedFile, span: Span) -> list[TextEdit] | None:
    """Return the edits that drop the old file's line numbers, or None if they cannot just go."""
    start, end = span
    if _LINES_BEFORE.search(file.before(start)) or _LINES_INCLUDED.match(file.text, end):
        return None
    attached = _LINES_ATTACHED.match(file.text, end)
    if attached:
        return [TextEdit(*attached.span(), "")]
    following = _LINES_AFTER.match(file.text, end)
    if not following:
        return []
    # The proof accepts no other words in a trail's comment.
    return None if file.language == "trailblaze" else [TextEdit(*following.span(1), "")]
