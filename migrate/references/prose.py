"""Paths in documents and comments: a link follows its file, and a command is read as a script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from migrate.references import repairs
from migrate.references.files import SearchedFile, Span
from migrate.references.mentions import PathSpeller
from migrate.references.moves import Matcher, Moves
from migrate.references.notes import Note
from migrate.references.patterns import Pattern
from migrate.references.spelling import ROOT, Spelling, TextEdit

# Line numbers, which will not hold in the new file: `#L3-L9` or `:3` on a path, or `lines 3 to 9`.
_RANGE = r"#L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|:L?\d+(?:[-\u2013:,]L?\d+)*"
_LINES = r"(?:[Ll]ines? |L)\d+(?:(?: ?[-\u2013] ?| to | and )L?\d+)?\b"
# As in `PATH#L3`, `PATH (lines 3-9)` and `line 3 of PATH`.
_LINES_ATTACHED = re.compile(rf"(?:{_RANGE})(?![^\W_])")
_LINES_AFTER = re.compile(rf"[`*_)]*?( \({_LINES}\)|,? (?:at |on )?{_LINES})")
_LINES_BEFORE = re.compile(rf"\b{_LINES}(?: (?:of|in|from) [`*_\[]*|[`*_]*\]\(<?)\Z")
# Of an include in AsciiDoc, and of one in reStructuredText.
_LINES_INCLUDED = re.compile(r"\[[^\]\n]*\blines=|(?:\s+:[\w-]+:.*)*?\s+:(?:emphasize-)?lines:")
# What stands between a link's label and its target, in Markdown and in HTML.
_LABEL_TO_TARGET = re.compile(r"[^\[\]\n]{0,80}\]\(<?")
_TARGET_TO_LABEL = re.compile(r"""[^<>\n"']*["'][^<>\n]*>(?:<\w+>)*""")
# Such as `//github.com/acme/shop/blob/main`.
_ON_MAIN_BRANCH = re.compile(
    r"//[^/]+/.*?/(?:(?:blob|raw|tree|src)/)?(?:main|master|develop|HEAD)(?=/)"
)

# A fenced block of Markdown. The groups are the fence, the language and the content.
_FENCE = re.compile(r"(?ms)^[ \t>]*(`{3,}|~{3,})[ \t]*(\w*)[^\n]*\n(.*?)^[ \t>]*\1")
# The name of a file that is read as a block of this language is.
_FILE_NAME_BY_LANGUAGE = {
    **dict.fromkeys(("sh", "bash", "shell", "zsh", "console"), "block.sh"),
    **dict.fromkeys(("yaml", "yml"), "block.yml"),
    **dict.fromkeys(("python", "py"), "block.py"),
    **dict.fromkeys(("kotlin", "kts", "groovy", "gradle"), "block.kts"),
    **dict.fromkeys(("make", "makefile"), "Makefile"),
}
_PROGRAMS = "rm|cp|mv|ln|cat|git|sed|yq|grep|find|ls|diff|for|bash|sh|make|touch|python3?|adb"
# The start of a shell command, such as `git `, `./run.sh ` or `DEVICE=`.
_COMMAND = re.compile(rf"(?:{_PROGRAMS}|\./[\w./-]+|\S*trailblaze) |[A-Z_]+=")
# What may stand before a command on its line, such as `# Usage: ` or `$ `.
_LINE_OPENING = re.compile(r"[\s#/*>$-]*(?:(?i:usage|example|run|e\.g\.):? +)?")
_RUN_IN_SENTENCE = re.compile(r"\S*trailblaze (?:run|trail) ")
# Where a command in a sentence ends: after the flags and paths that follow its trail.
_MORE_ARGUMENTS = re.compile(r"""["']?(?: +(?:-\S+(?: +[^-\s]\S*)?|\S*/\S*))*""")
# A commit or a tag in a link, as in `/blob/1a2b3c4/` and `/v1.2/`.
_PINNED_URL = re.compile(r"/(?:[\da-f]{7,40}|v?\d+\.[\w.-]+|v\d+)/")
_AFTER_CHECKSUM = re.compile(r"\b[\da-f]{32,}\s+\*?\Z")  # as `sha256sum` prints it
_AFTER_REVISION = re.compile(r"(?:\b[\da-f]{7,40}|\bv\d[\w.]*):\Z")  # as in `git show v1.2:PATH`
_MAX_COMMAND_REACH = 1000  # characters of continued lines, on each side of a path


@dataclass(frozen=True)
class Snippet:
    """Code within prose, with the name of a file in its language."""

    span: Span
    name: str


def separate_snippets(
    file: SearchedFile, spans: Sequence[Span]
) -> tuple[list[Span], list[Snippet]]:
    """Return the paths that stand in plain prose, and the pieces of code that hold the others."""
    if not spans:
        return [], []
    blocks = list(_find_blocks(file))
    paths = []
    snippets = set()
    for span in spans:
        snippet = _find_snippet(file, span, blocks)
        # A snippet is reviewed as a file, so one that is the whole file would recurse for ever.
        whole_file = Span(0, len(file.text))
        if snippet and snippet.span != whole_file and not is_url(file, span):
            snippets.add(snippet)
        else:
            paths.append(span)
    disjoint: list[Snippet] = []
    for snippet in sorted(snippets, key=lambda snippet: snippet.span):
        if not disjoint or snippet.span.start >= disjoint[-1].span.end:
            disjoint.append(snippet)
    return paths, disjoint


def _find_snippet(file: SearchedFile, span: Span, blocks: Sequence[Snippet]) -> Snippet | None:
    """Return the fenced block or the command that a path is in, if any."""
    for block in blocks:
        if block.span.holds(span.start):
            return block
    return _find_command(file, span)


def _find_blocks(file: SearchedFile) -> Iterator[Snippet]:
    """Yield the fenced blocks of a document that hold code."""
    if file.language != "document":
        return
    for fence in _FENCE.finditer(file.text):
        name = _FILE_NAME_BY_LANGUAGE.get(fence[2].lower())
        if not fence[2] and _COMMAND.match(fence[3].lstrip("$ \t\n")):
            name = "block.sh"
        if name:
            yield Snippet(Span(*fence.span(3)), name)


def _find_command(file: SearchedFile, span: Span) -> Snippet | None:
    """Return the command that a path is in: in backticks, on a line of its own, or in words."""
    start, end = _find_continued_lines(file, span)
    before = file.text[start : span.start]
    is_in_backticks = before.count("`") % 2 == 1
    if is_in_backticks:
        start += before.rindex("`") + 1
        closing = file.text.find("`", span.end, end)
        if closing >= 0:
            end = closing
    opening = _LINE_OPENING.match(file.text, start, span.start)
    if opening and _COMMAND.match(file.text, opening.end(), span.start):
        return Snippet(Span(opening.end(), end), "block.sh")
    run = _RUN_IN_SENTENCE.search(file.text, start, span.start)
    arguments = _MORE_ARGUMENTS.match(file.text, span.end, end)
    if run and arguments:
        return Snippet(Span(run.start(), arguments.end()), "block.sh")
    return None


def _find_continued_lines(file: SearchedFile, span: Span) -> Span:
    """Return the place of a path's line, with the lines that backslashes join to it."""
    start = file.find_line_start(span.start)
    floor = span.start - _MAX_COMMAND_REACH
    while start > floor and file.text.endswith(("\\\n", "\\\r\n"), 0, start):
        start = file.find_line_start(start - 1)
    end = file.find_line_end(span.end)
    ceiling = min(span.end + _MAX_COMMAND_REACH, len(file.text))
    while end < ceiling and file.text.endswith(("\\", "\\\r"), 0, end):
        end = file.find_line_end(end + 1)
    return Span(start, end)


def is_url(file: SearchedFile, span: Span) -> bool:
    """Return whether a path is that of a URL. Its place then starts at the two slashes."""
    return span.start > 0 and file.text.startswith("://", span.start - 1)


def is_history(file: SearchedFile, span: Span) -> bool:
    """Return whether a path is pinned to a commit or a tag, or stands beside its checksum."""
    if is_url(file, span):
        return bool(_PINNED_URL.search(file.read(span)))
    before = file.read_before(span.start)
    return bool(_AFTER_CHECKSUM.search(before) or _AFTER_REVISION.search(before))


def spell_link(file: SearchedFile, span: Span) -> Spelling:
    """Return a path in prose. That of a link to the main branch starts at the root."""
    path = PathSpeller(file).fill(span)
    branch = _ON_MAIN_BRANCH.match(path.text)
    if branch and is_url(file, span):
        return Spelling.from_text(ROOT) + path[branch.end() :]
    return path


def review_prose(file: SearchedFile, spans: Sequence[Span], moves: Moves) -> Iterator[Note]:
    """Yield a note for each of these paths that names a moving file."""
    matcher = Matcher(moves, file.directory)
    targets = find_link_targets(file, spans)
    lost_by_path: dict[str, list[str]] = {}  # a document may name `blaze.yaml` hundreds of times
    for span in spans:
        # A label stands for the file that its link leads to, whatever else has that name.
        target = _read_pattern(spell_link(file, targets.get(span, span)))
        if file.language == "trailblaze" and "/" not in target.path:
            continue  # a remark, such as the label of a value that is kept as a comment
        if target.path not in lost_by_path:
            lost_by_path[target.path] = matcher.find_lost(target)
        lost = lost_by_path[target.path]
        if lost:
            yield _make_note(file, span, target, lost, matcher)


def _read_pattern(path: Spelling) -> Pattern:
    """Return what a person means by a path: `.trail.yaml` and `*.trail.yaml` are any such file."""
    if path.text.startswith(".trail"):
        return Pattern(path, "suffix")
    pattern = Pattern(path)
    if "/" not in path.text and not pattern.is_exact:
        return Pattern(path, of_name=True)
    return pattern


def _make_note(
    file: SearchedFile, span: Span, target: Pattern, lost: list[str], matcher: Matcher
) -> Note:
    """Return the note on a path that names the `lost` files. One that names just one is edited."""
    cause = repairs.describe_stale(file.read(span), target, lost, matcher.moves)
    pattern = Pattern(spell_link(file, span))
    is_one_file = target.is_exact and len(matcher.select_before(target)) == 1
    # A bare `blaze.yaml` is a word for the format, unless the document stands beside one.
    is_beside = lost[0] == f"{file.directory}/{target.path}".lstrip("/")
    is_path = "/" in target.path or is_beside
    is_link_elsewhere = is_url(file, span) and not pattern.path.startswith(ROOT)
    edits = []
    if is_one_file and is_path and not is_link_elsewhere:
        edits = repairs.rename(pattern, lost, matcher.moves)
    if not edits:
        return Note(span.start, f"{cause} Where that is meant, write the new name.", "prose")
    line_edits = _drop_line_numbers(file, span)
    if line_edits is None:
        remedy = "Its line numbers will not hold. Write the new path with the new lines."
        return Note(span.start, f"{cause} {remedy}", "prose")
    return Note(span.start, f"{cause} Write the new path here.", "prose", (*edits, *line_edits))


def find_link_targets(file: SearchedFile, spans: Sequence[Span]) -> dict[Span, Span]:
    """Return the target of each label that repeats its end, as in `[ios.yaml](pay/ios.yaml)`."""
    targets = {}
    for first, second in pairwise(spans):
        is_href = file.text.endswith(('href="', "href='"), 0, first.start)
        if _LABEL_TO_TARGET.fullmatch(file.text, first.end, second.start):
            label, target = first, second
        elif is_href and _TARGET_TO_LABEL.fullmatch(file.text, first.end, second.start):
            label, target = second, first
        else:
            continue
        if f"/{file.read(target)}".endswith(f"/{file.read(label)}"):
            targets[label] = target
    return targets


def _drop_line_numbers(file: SearchedFile, span: Span) -> list[TextEdit] | None:
    """Return the edits that drop the old file's line numbers, or None if they cannot just go."""
    start, end = span
    if _LINES_BEFORE.search(file.read_before(start)) or _LINES_INCLUDED.match(file.text, end):
        return None
    attached = _LINES_ATTACHED.match(file.text, end)
    if attached:
        return [TextEdit(*attached.span(), "")]
    following = _LINES_AFTER.match(file.text, end)
    if not following:
        return []
    if file.language == "trailblaze":
        return None  # the proof accepts no other words in a trail's comment
    return [TextEdit(*following.span(1), "")]
