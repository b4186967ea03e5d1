"""Read YAML as Trailblaze does: every scalar is text; no anchors, and no duplicate keys."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.tokens import AnchorToken

from migrate.findings import Refusal, finding
from migrate.source.flaws import Flaw, find_flaws, may_have_flaws
from migrate.source.parsers import MAX_DEPTH, PastLimit, PureParser, parse

BLOCK_STYLES = ("|", ">")
TEMPLATE = re.compile(r"\{\{([ \t]*\w+[ \t]*)\}\}")

_NULLS = frozenset({"", "~", "null"})
_MAYBE_ANCHOR = re.compile(r"&(?<!\w&)[^\s&]")
_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)
_NO_BREAK_SPACE = re.compile(r"^[ -]*(?:[\w-]+:)?\xa0", re.MULTILINE)

# The parsers see a mask of the same length in place of some characters: the braces of a template,
# which would open a mapping; the three characters that only YAML 1.1 takes for line breaks; and
# U+FEFF, which each parser counts in its own way. The masks are Unicode noncharacters.
_OPEN_MASK = "\ufdd0"
_CLOSE_MASK = "\ufdd1"
_MASKS = {"\x85": "\ufdd2", "\u2028": "\ufdd3", "\u2029": "\ufdd4", "\ufeff": "\ufdd5"}
_UNMASK = str.maketrans(_OPEN_MASK + _CLOSE_MASK + "".join(_MASKS.values()), "{}" + "".join(_MASKS))


class Unquoted(str):
    """An unquoted scalar with a template in it, such as `{{count}}`.

    It never equals an ordinary string, since the same text in quotes may run differently.
    """

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unquoted) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class ParsedText(NamedTuple):
    root: Any  # the parser's node; None if the text has none
    data: Any  # dicts, lists, text and None
    scalars_with_hash: list[Any]  # the parser's nodes in which a `#` starts no comment
    flaws: tuple[Flaw, ...] = ()  # what we can read and Trailblaze cannot, such as a tag


def compose(path: str, text: str) -> ParsedText:
    """Return the nodes and plain data of `text`. Raises Refusal if Trailblaze would read none."""
    try:
        return _compose(path, text)
    except PastLimit as limit:
        message = f"The file {limit.cause}. Split it."
        raise _refuse_at("too-large", path, limit.collection.start_mark, message) from None
    except MarkedYAMLError as error:
        line, message = _explain_syntax_error(text, error)
    except ReaderError as error:
        line = _find_line(text, error.position)
        message = (
            f"The file has the control character U+{error.character:04X}. Remove or escape it."
        )
    except (AssertionError, OverflowError, ValueError) as error:  # a bad %YAML or \U escape
        line = 1
        message = f"Not valid YAML: {error}. Correct it and run again."
    raise Refusal(finding("invalid-yaml", path, line, message))


def _compose(path: str, text: str) -> ParsedText:
    masked = _mask(text)
    root, parser_class = parse(masked)
    if root is None:  # the text is empty, or has only comments
        return ParsedText(None, None, [])
    flaws: tuple[Flaw, ...] = ()
    may_have_anchors = "&" in text and _MAYBE_ANCHOR.search(text)
    if may_have_anchors or may_have_flaws(text):
        scanner = parser_class(masked)
        tokens = list(iter(scanner.get_token, None))
        _refuse_anchors(path, tokens)
        flaws = find_flaws(text, tokens)
    if masked != text or parser_class is PureParser:
        _restore_characters(root)
    scalars_with_hash: list[Any] = []
    data = _build_data(path, root, scalars_with_hash, MAX_DEPTH)
    return ParsedText(root, data, scalars_with_hash, flaws)


def _mask(text: str) -> str:
    """Return the text with a mask in place of each character that a parser would misread."""
    if not text.isascii():
        for character, mask in _MASKS.items():
            text = text.replace(character, mask)
    if "{{" in text:
        text = TEMPLATE.sub(rf"{_OPEN_MASK * 2}\1{_CLOSE_MASK * 2}", text)
    return text


def _restore_characters(raw: Any) -> None:
    """Undo the masks and join the surrogate pairs in every scalar from this node down."""
    if type(raw) is MappingNode:
        for key, value in raw.value:
            _restore_characters(key)
            _restore_characters(value)
    elif type(raw) is not ScalarNode:
        for item in raw.value:
            _restore_characters(item)
    elif not raw.value.isascii():
        # The pure parser leaves the two halves of "\ud83d\ude00" apart.
        value = raw.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        raw.value = value.translate(_UNMASK)
        if _OPEN_MASK in value and not raw.style:
            raw.value = Unquoted(raw.value)


def _refuse_anchors(path: str, tokens: list[Any]) -> None:
    """Refuse the first anchor. Composing resolves aliases silently, so only tokens show them."""
    for token in tokens:
        if type(token) is AnchorToken:
            message = "Trailblaze rejects anchors and aliases. Write the value out in each place."
            raise _refuse_at("invalid-yaml", path, token.start_mark, message)


def _build_data(path: str, raw: Any, scalars_with_hash: list[Any], levels_left: int) -> Any:
    """Return a node's plain data, and add each scalar that holds a `#` to the list.

    This runs for every node of every file, so ordinary keys and values cost no further call.
    """
    kind = type(raw)
    if kind is ScalarNode:
        if "#" in raw.value:
            scalars_with_hash.append(raw)
        if raw.value in _NULLS and not raw.style:
            return None
        return raw.value
    if not levels_left and raw.value:
        raise PastLimit.too_deep(raw)
    if kind is not MappingNode:
        return [_build_data(path, item, scalars_with_hash, levels_left - 1) for item in raw.value]
    mapping: dict[str, Any] = {}
    for key, child in raw.value:
        name, value = key.value, child.value
        # A key is ordinary if it is text, is new, and has no `#` to be taken for a comment.
        if type(name) is not str or not name or name in mapping or "#" in name:
            _check_key(path, key, mapping)
            if "#" in name:
                scalars_with_hash.append(key)
        if type(value) is str and "#" not in value and value not in _NULLS:
            mapping[name] = value
        else:
            mapping[name] = _build_data(path, child, scalars_with_hash, levels_left - 1)
    return mapping


def _check_key(path: str, key: Any, earlier: dict[str, Any]) -> None:
    """Refuse a key that is no text, or that the mapping has already."""
    if type(key) is not ScalarNode or not (key.value or key.style):
        message = "A key is not plain text. If this is a template such as {{a.b}}, quote it."
        raise _refuse_at("invalid-yaml", path, key.start_mark, message)
    if key.value in earlier:
        message = f"The key '{key.value}' appears twice, which Trailblaze rejects. Remove one."
        raise _refuse_at("invalid-yaml", path, key.start_mark, message)


def _refuse_at(code: str, path: str, mark: Any, message: str) -> Refusal:
    return Refusal(finding(code, path, mark.line + 1, message, mark.column + 1))


def _explain_syntax_error(text: str, error: MarkedYAMLError) -> tuple[int, str]:
    """Return the line and message for an error. Common mistakes get a message of their own."""
    mark = error.problem_mark or error.context_mark
    if error.context_mark and mark.index >= len(text):  # something was opened and never closed
        mark = error.context_mark
    conflict = _CONFLICT_MARKER.search(text)
    if conflict:
        message = "The file has git conflict markers. Finish the merge and run again."
        return _find_line(text, conflict.start()), message
    pasted_space = _NO_BREAK_SPACE.search(text, 0, mark.index + 1)
    if pasted_space:
        message = "Not valid YAML: a no-break space (U+00A0) stands for a space. Retype it."
        return _find_line(text, pasted_space.start()), message
    if "single document" in (error.context or ""):
        message = "Trailblaze rejects a second YAML document. Remove it, or give it its own file."
    elif text.startswith("```", mark.index):
        message = "Not valid YAML: this is a Markdown code fence. Delete the lines with backticks."
    elif text.startswith("\t", mark.index):
        message = "Not valid YAML: a tab stands where only spaces may. Replace it with spaces."
    else:
        parts = filter(None, (error.context, error.problem))
        said = ", ".join(parts).translate(_UNMASK)
        message = f"Not valid YAML: {said}. Correct it and run again."
    last_line = text.rstrip().count("\n") + 1  # the end of the file is on no line
    return min(mark.line + 1, last_line), message


def _find_line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
