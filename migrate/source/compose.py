"""Parse YAML as Trailblaze does: every scalar is text; no anchors, no duplicate keys."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from yaml import MappingNode, MarkedYAMLError, ScalarNode
from yaml.reader import ReaderError

from migrate.findings import Refusal, finding
from migrate.source.flaws import Flaw, find_flaws, may_have_flaws
from migrate.source.parsers import MAX_DEPTH, FastParser, PastLimit, parse

NULLS = frozenset({"", "~", "null"})
BLOCK_STYLES = ("|", ">")
TEMPLATE = re.compile(r"\{\{([ \t]*\w+[ \t]*)\}\}")
# The parsers see same-length stand-ins for the braces of templates, for the three characters
# that only YAML 1.1 takes for line breaks, and for U+FEFF, which each parser counts in its own
# way. The stand-ins are Unicode noncharacters.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_HIDDEN, _MASKS = "\x85\u2028\u2029\ufeff", "\ufdd2\ufdd3\ufdd4\ufdd5"
_UNMASK = str.maketrans(_OPEN + _CLOSE + _MASKS, "{}" + _HIDDEN)
_MAYBE_ANCHOR = re.compile(r"&(?<!\w&)[^\s&]")


class Unquoted(str):
    """A plain scalar with a template in it. Quoting may change it, so it equals only its like."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Unquoted) and str.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Composed(NamedTuple):
    root: Any  # None if there is none
    data: Any
    hashed: list[Any]  # the scalars that hold a `#`
    flaws: tuple[Flaw, ...] = ()


def compose(path: str, text: str) -> Composed:
    """The nodes and plain data of `text`. Raises Refusal if it has none that Trailblaze reads."""
    try:
        return _compose(path, text)
    except PastLimit as limit:
        parent, cause = limit.args
        raise _refusal(
            "too-large", path, parent.start_mark, f"The file {cause}. Split it."
        ) from None
    except MarkedYAMLError as error:
        raise _syntax_refusal(path, text, error) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        cause = f"The file has the control character U+{error.character:04X}. Remove or escape it."
        raise Refusal(finding("invalid-yaml", path, line, cause)) from None
    except (AssertionError, OverflowError, ValueError) as error:  # a bad %YAML or \U escape
        cause = f"Not valid YAML: {error}. Correct it and run again."
        raise Refusal(finding("invalid-yaml", path, 1, cause)) from None


def _compose(path: str, text: str) -> Composed:
    masked = TEMPLATE.sub(rf"{_OPEN * 2}\1{_CLOSE * 2}", text) if "{{" in text else text
    if not text.isascii():
        for character, mask in zip(_HIDDEN, _MASKS, strict=True):
            masked = masked.replace(character, mask)
    root, parser = parse(masked)
    hashed: list[Any] = []
    if root is None:
        return Composed(None, None, hashed)
    flaws: tuple[Flaw, ...] = ()
    if may_have_flaws(text) or ("&" in text and _MAYBE_ANCHOR.search(text)):
        tokens = list(iter(parser(masked).get_token, None))
        _refuse_anchors(path, tokens)
        flaws = find_flaws(text, tokens)
    if masked != text or parser is not FastParser:
        _unmask(root)
    return Composed(root, _data(path, root, hashed, MAX_DEPTH), hashed, flaws)


def _refuse_anchors(path: str, tokens: list[Any]) -> None:
    """Composing resolves aliases without a trace; only the tokens show them."""
    for token in tokens:
        if token.id == "<anchor>":
            cause = "Trailblaze rejects anchors and aliases. Write the value out in each place."
            raise _refusal("invalid-yaml", path, token.start_mark, cause)


def _unmask(raw: Any) -> None:
    if type(raw) is MappingNode:
        for key, value in raw.value:
            _unmask(key)
            _unmask(value)
    elif type(raw) is not ScalarNode:
        for item in raw.value:
            _unmask(item)
    elif not raw.value.isascii():
        # The pure parser leaves the two halves of "\ud83d\ude00" apart.
        value = raw.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        unquoted = _OPEN in value and not raw.style
        raw.value = (Unquoted if unquoted else str)(value.translate(_UNMASK))


def _data(path: str, raw: Any, hashed: list[Any], levels: int) -> Any:
    """`levels` is how many more collections may nest."""
    kind = type(raw)
    if kind is ScalarNode:
        if "#" in raw.value:
            hashed.append(raw)
        return None if raw.value in NULLS and not raw.style else raw.value
    if not levels and raw.value:
        raise PastLimit.too_deep(raw)
    if kind is not MappingNode:
        return [_data(path, item, hashed, levels - 1) for item in raw.value]
    mapping: dict[str, Any] = {}
    for key, child in raw.value:
        name, value = key.value, child.value
        if type(name) is not str or not name or name in mapping or "#" in name:
            _look_at_key(path, key, mapping, hashed)
        is_ordinary = type(value) is str and "#" not in value and value not in NULLS
        mapping[name] = value if is_ordinary else _data(path, child, hashed, levels - 1)
    return mapping


def _look_at_key(path: str, key: Any, earlier: dict[str, Any], hashed: list[Any]) -> None:
    """Refuse a key that Trailblaze does, and note one with a `#`."""
    if type(key) is not ScalarNode or not (key.value or key.style):
        cause = "A key is not plain text. If this is a template such as {{a.b}}, quote it."
        raise _refusal("invalid-yaml", path, key.start_mark, cause)
    if key.value in earlier:
        cause = f"The key '{key.value}' appears twice, which Trailblaze rejects. Remove one."
        raise _refusal("invalid-yaml", path, key.start_mark, cause)
    if "#" in key.value:
        hashed.append(key)


def _refusal(code: str, path: str, mark: Any, message: str) -> Refusal:
    return Refusal(finding(code, path, mark.line + 1, message, mark.column + 1))


def _syntax_refusal(path: str, text: str, error: MarkedYAMLError) -> Refusal:
    mark: Any = error.problem_mark or error.context_mark
    if error.context_mark and mark.index >= len(text):  # something was opened and never closed
        mark = error.context_mark
    line = min(mark.line, text.rstrip().count("\n")) + 1  # the end of the file is on no line
    if conflict := re.search(r"^<{7} ", text, re.MULTILINE):
        line = text.count("\n", 0, conflict.start()) + 1
        cause = "The file has git conflict markers. Finish the merge and run again."
        return Refusal(finding("invalid-yaml", path, line, cause))
    if pasted := re.search(r"^[ -]*(?:[\w-]+:)?\xa0", text[: mark.index + 1], re.MULTILINE):
        line = text.count("\n", 0, pasted.start()) + 1
        cause = "Not valid YAML: a no-break space (U+00A0) stands for a space. Retype it."
    elif "single document" in (error.context or ""):
        cause = "Trailblaze rejects a second YAML document. Remove it, or give it its own file."
    elif text.startswith("```", mark.index):
        cause = "Not valid YAML: this is a Markdown code fence. Delete the lines with backticks."
    elif text[mark.index : mark.index + 1] == "\t":
        cause = "Not valid YAML: a tab stands where only spaces may. Replace it with spaces."
    else:
        said = ", ".join(filter(None, (error.context, error.problem))).translate(_UNMASK)
        cause = f"Not valid YAML: {said}. Correct it and run again."
    return Refusal(finding("invalid-yaml", path, line, cause))
