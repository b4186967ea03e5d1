"""Read a generated TypeScript tool back from its text, without running it.

The grammar is that of the scripts in `tools/generated/`, and no more. Anything else, such as a
statement that somebody added, raises UnknownSyntax: what is not understood is not proven.
A formatter's choices make no difference: quotes, escapes, line ends, trailing commas and the
brackets of `(item) =>`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from migrate.lineage import ALL

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r\n]+)
    |(?P<comment>//[^\r\n\u2028\u2029]*|/\*.*?\*/)
    |(?P<string>"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*')
    |(?P<number>-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?![\w.]))
    |(?P<name>[A-Za-z_][A-Za-z0-9_]*)
    |(?P<sign>\.\.\.|[=!]==|==|=>|\?\?|\?\.|&&|\+(?!\+)|[{}()\[\]<>,;:.=?!|])""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "\\": "\\", '"': '"', "'": "'"}
_CLOSERS = (")", "]", "}")

PARAMETER = re.compile(r"\{\{\s*params\.([^{}]*?)\s*\}\}")

# Trailblaze finds a tool in a script's text, before it compiles it, and only in this spelling.
_EXPORT = re.compile(r"^\s*export\s+const\s+\w+\s*=\s*trailblaze\.tool\s*[<(]", re.MULTILINE)
# The one function that is taken on trust to walk a device's chain. The tests run it.
_CLOSEST_KEY = """
function closestKey(device?: { platform?: string; classifiers?: readonly string[]; }) {
  const segments = device?.classifiers ?? [];
  if (segments.length === 0) { return KEY_BY_PLATFORM[device?.platform ?? ""]; }
  const chain: string[] = [];
  for (let name of [segments.join("-"), ...[...segments].reverse()]) {
    while (name && !chain.includes(name)) {
      chain.push(name);
      name = PARENTS[name] ?? name.slice(0, Math.max(name.lastIndexOf("-"), 0));
    }
  }
  return [...chain, "all"].find((name) => KEYS.includes(name));
}"""
_TOOLS = "const tools = ctx.tools as unknown as Record<string, (args: object) => Promise<unknown>>;"
_TYPES = ("string", "number", "boolean", "unknown[]", "Record<string, unknown>", "unknown")
_CONSTANTS = {"true": True, "false": False, "null": None}
# A variable of one of these names would change what the code after it means.
_TAKEN = ("input", "ctx", "tools", "platform", "closestKey", "undefined", "Error", "JSON", "String")


class UnknownSyntax(Exception):
    """The script has something that generated scripts do not, so nothing is proven of it."""

    def __init__(self, line: int, found: str) -> None:
        super().__init__(line, found)
        self.line = line
        self.found = found


# Tokens


class ScriptToken(NamedTuple):
    kind: Literal["string", "number", "name", "sign", "comment", "end"]
    text: str  # of a string, its value
    line: int

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


def split_tokens(text: str) -> list[ScriptToken]:
    """Return the tokens, comments among them. Raises UnknownSyntax."""
    text = text.removeprefix("\ufeff")
    tokens = []
    at = 0
    line = 1
    while at < len(text):
        found = _TOKEN.match(text, at)
        if found is None:
            raise UnknownSyntax(line, text[at])
        match found.lastgroup:
            case "string":
                tokens.append(ScriptToken("string", _decode(found[0][1:-1], line), line))
            case "number" | "name" | "sign" | "comment" as kind:
                tokens.append(ScriptToken(kind, found[0], line))
        line += found[0].count("\n")
        at = found.end()
    return [*tokens, ScriptToken("end", "the end of the file", line)]


class _TokenStream:
    """The code of a script, read from the front."""

    def __init__(self, tokens: list[ScriptToken]) -> None:
        self._tokens = _keep_code(tokens)
        self._at = 0

    @property
    def next(self) -> ScriptToken:
        return self._tokens[self._at]

    @property
    def after_next(self) -> ScriptToken:
        return self._tokens[min(self._at + 1, len(self._tokens) - 1)]

    def take(self, *kinds: str) -> str:
        """Pass a token of one of these kinds, and return its text. Raises UnknownSyntax."""
        token = self.next
        if token.kind not in kinds:
            raise self.refuse()
        self._at += 1
        return token.text

    def accept(self, code: str) -> bool:
        """Pass this code if it comes next, and return whether it did."""
        start = self._at
        if self._pass(code):
            return True
        self._at = start
        return False

    def expect(self, code: str) -> None:
        """Pass this code. Raises UnknownSyntax if something else comes."""
        if not self._pass(code):
            raise self.refuse()

    def refuse(self) -> UnknownSyntax:
        return UnknownSyntax(self.next.line, self.next.text)

    def _pass(self, code: str) -> bool:
        for wanted in _split_pattern(code):
            if (self.next.kind, self.next.text) == (wanted.kind, wanted.text):
                self._at += 1
            elif not (wanted.is_sign(";") and self._may_lack_semicolon()):
                return False
        return True

    def _may_lack_semicolon(self) -> bool:
        """Return whether a statement ends here by itself: `f()` and `[1]` below it are one."""
        token = self.next
        starts_a_line = token.line > self._tokens[self._at - 1].line
        return token.kind == "end" or token.is_sign("}") or (starts_a_line and token.kind == "name")


@cache
def _split_pattern(code: str) -> list[ScriptToken]:
    return _keep_code(split_tokens(code))[:-1]


def _keep_code(tokens: list[ScriptToken]) -> list[ScriptToken]:
    """Return the tokens without comments, trailing commas and the brackets of `(item) =>`."""
    code: list[ScriptToken] = []
    for token in tokens:
        if token.kind == "comment":
            continue
        has_trailing_comma = len(code) > 1 and code[-1].is_sign(",")
        if token.is_sign(*_CLOSERS) and has_trailing_comma and not code[-2].is_sign(",", "["):
            code.pop()
        follows_one_in_brackets = len(code) > 2 and code[-3].is_sign("(") and code[-1].is_sign(")")
        if token.is_sign("=>") and follows_one_in_brackets:
            code[-3:] = [code[-2]]
        code.append(token)
    return code


def _decode(spelled: str, line: int) -> str:
    """Return the value of a string, given its text between the quotes. Raises UnknownSyntax."""

    def unescape(escape: re.Match[str]) -> str:
        if escape[1]:
            return chr(int(escape[1], 16))
        if escape[2] not in _ESCAPED:
            raise UnknownSyntax(line, escape[0])
        return _ESCAPED[escape[2]]

    # JavaScript spells a character past U+FFFF as two escapes.
    units = _ESCAPE.sub(unescape, spelled).encode("utf-16-le", "surrogatepass")
    return units.decode("utf-16-le", "surrogatepass")


# The script


@dataclass(frozen=True)
class ScriptNumber:
    text: str


@dataclass
class ScriptInput:
    """A field of the script's input, and what the handler does about it."""

    type: str
    is_optional: bool
    is_checked: bool = False  # the tool throws without it
    is_read: bool = False
    default: Any = None

    @property
    def may_be_undefined(self) -> bool:
        return not self.is_checked and self.default is None


@dataclass(frozen=True)
class ScriptCall:
    """A call. In its arguments, a parameter is spelled as in YAML: `{{params.NAME}}`."""

    tool: str
    arguments: dict[str, Any]
    line: int = field(compare=False)


@dataclass
class KeyChain:
    """The tables by which `closestKey` finds a device's key."""

    keys: list[str]
    parents: dict[str, str]
    key_by_platform: dict[str, str]


@dataclass
class ParsedScript:
    """What a script says. Two that differ only by a formatter's work are equal."""

    id: str = ""
    spec: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, ScriptInput] = field(default_factory=dict)
    chain: KeyChain | None = None  # None if the platform picks the branch
    # By the platform or the key that picks each. Without a chain, `all` is for any other platform.
    branches: dict[str, list[ScriptCall]] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)  # their words, from the import on


def read_script(text: str) -> ParsedScript:
    """Return what a generated script says. Raises UnknownSyntax."""
    tokens = split_tokens(text)
    script = _ScriptParser(_TokenStream(tokens)).parse()
    if len(_EXPORT.findall(text)) != 1:
        names = [token for token in tokens if token.kind == "name" and token.text == script.id]
        raise UnknownSyntax(names[0].line, f"export const {script.id}")
    script.comments = _list_comment_words(tokens)
    return script


def _list_comment_words(tokens: list[ScriptToken]) -> list[str]:
    """Return the words of the comments, but not of those at the top, where a licence may go."""
    words = []
    is_at_top = True
    for token in tokens:
        if token.kind != "comment":
            is_at_top = False
        elif not is_at_top:
            words += token.text.split()
    return words


class _ScriptParser:
    """Reads a script from top to bottom, with one method for each form of the grammar."""

    def __init__(self, stream: _TokenStream) -> None:
        self._stream = stream
        self._script = ParsedScript()
        self._variables: dict[str, str] = {}  # the parameter that each holds
        self._has_tools = False

    def parse(self) -> ParsedScript:
        stream, script = self._stream, self._script
        stream.expect('import { trailblaze } from "@trailblaze/scripting";')
        has_input = stream.accept("export interface Input {")
        if has_input:
            self._read_fields()
        if stream.accept("const KEYS ="):
            script.chain = self._read_chain()
        stream.expect("export const")
        script.id = stream.take("name")
        stream.expect("= trailblaze.tool")
        if has_input:
            stream.expect("<Input>")
        stream.expect("({")
        script.spec = self._read_object(is_constant=True)
        if stream.accept(", async (input, ctx) => {"):
            self._read_parameters()
        else:
            stream.expect(", async (_input, ctx) => {")
        self._has_tools = stream.accept(_TOOLS)
        self._read_branches()
        stream.expect("});")
        stream.take("end")
        return script

    # Before the handler

    def _read_fields(self) -> None:
        stream = self._stream
        while not stream.accept("}"):
            name = stream.take("name")
            is_optional = stream.accept("?")
            stream.expect(":")
            kind = self._read_type()
            if name in self._script.inputs:
                raise stream.refuse()
            stream.expect(";")
            self._script.inputs[name] = ScriptInput(kind, is_optional)

    def _read_type(self) -> str:
        for kind in _TYPES:
            if self._stream.accept(kind):
                return kind
        raise self._stream.refuse()

    def _read_chain(self) -> KeyChain:
        stream = self._stream
        stream.expect("[")
        keys = self._read_array(is_constant=True)
        stream.expect("; const PARENTS: Record<string, string | undefined> = {")
        parents = self._read_object(is_constant=True)
        stream.expect("; const KEY_BY_PLATFORM: Record<string, string | undefined> = {")
        key_by_platform = self._read_object(is_constant=True)
        for name in (*keys, *parents.values(), *key_by_platform.values()):
            if not isinstance(name, str) or not name.strip():
                raise stream.refuse()
        for child, parent in parents.items():
            if not child.strip() or child == parent:
                raise stream.refuse()
        stream.expect(";" + _CLOSEST_KEY)
        return KeyChain(keys, parents, key_by_platform)

    # The handler's statements

    def _read_parameters(self) -> None:
        stream = self._stream
        while True:
            if stream.accept("if (input."):
                self._script.inputs[self._read_field_name()].is_checked = True
                stream.expect("== null) {")
                self._read_throw()
                stream.expect("}")
            elif stream.next.text == "const" and stream.after_next.text not in _TAKEN:
                self._read_variable()
            else:
                return

    def _read_variable(self) -> None:
        stream = self._stream
        stream.expect("const")
        variable = stream.take("name")
        stream.expect("= input.")
        name = self._read_field_name()
        given = self._script.inputs[name]
        if given.is_read or variable in self._variables:
            raise stream.refuse()
        given.is_read = True
        if not given.is_checked:
            stream.expect("??")
            if not stream.accept("undefined"):
                given.default = self._read_value(is_constant=True)
                if given.default is None:  # JSON keeps a `null`, which YAML drops
                    raise stream.refuse()
        stream.expect(";")
        self._variables[variable] = name

    def _read_field_name(self) -> str:
        if self._stream.next.text not in self._script.inputs:
            raise self._stream.refuse()
        return self._stream.take("name")

    def _read_branches(self) -> None:
        stream, script = self._stream, self._script
        if script.chain:
            stream.expect("switch (closestKey(ctx.device)) {")
            self._read_cases()
        elif not stream.accept("const platform: string | undefined = ctx.device?.platform;"):
            script.branches[ALL] = self._read_calls()
        elif stream.accept("switch (platform) {"):
            self._read_cases()
        else:
            stream.expect("if (platform !==")
            platform = self._read_label()
            stream.expect(") {")
            self._read_throw()
            stream.expect("}")
            script.branches[platform] = self._read_calls()

    def _read_cases(self) -> None:
        stream, branches = self._stream, self._script.branches
        while not stream.accept("default:"):
            labels = []
            while stream.accept("case"):
                labels.append(self._read_label())
                stream.expect(":")
            if not labels:
                raise stream.refuse()
            branches.update(dict.fromkeys(labels, self._read_calls()))
        if self._script.chain or stream.next.text == "throw":
            self._read_throw()
        else:
            branches[ALL] = self._read_calls()
        stream.expect("}")

    def _read_label(self) -> str:
        label = self._stream.next.text
        is_no_platform = label == ALL and not self._script.chain
        if is_no_platform or label in self._script.branches:
            raise self._stream.refuse()
        return self._stream.take("string")

    def _read_calls(self) -> list[ScriptCall]:
        """Read calls up to the `return`, without which the next case would run too."""
        stream = self._stream
        calls = []
        while self._has_tools and stream.accept("await tools"):
            line = stream.next.line
            if stream.accept("."):
                tool = stream.take("name")
            else:
                stream.expect("[")
                tool = stream.take("string")
                stream.expect("]")
            stream.expect("({")
            calls.append(ScriptCall(tool, self._read_object(is_constant=False), line))
            stream.expect(");")
        stream.expect('return "Done.";')
        return calls

    def _read_throw(self) -> None:
        self._stream.expect("throw new Error(")
        self._stream.take("string")
        self._stream.expect(");")

    # Values. A constant one has no parameter in it.

    def _read_value(self, *, is_constant: bool) -> Any:
        stream = self._stream
        token = stream.next
        if stream.accept("{"):
            return self._read_object(is_constant=is_constant)
        if stream.accept("["):
            return self._read_array(is_constant=is_constant)
        if token.kind == "number":
            return ScriptNumber(stream.take("number"))
        if token.kind == "name" and token.text in _CONSTANTS:
            return _CONSTANTS[stream.take("name")]
        if is_constant:
            return stream.take("string")
        if token.kind == "name" and token.text in self._variables:
            return _spell_parameter(self._read_parameter())
        return self._read_text()

    def _read_object(self, *, is_constant: bool) -> dict[str, Any]:
        """Read the rest of an object, whose `{` is passed."""
        stream = self._stream
        entries: dict[str, Any] = {}
        while not stream.accept("}"):
            if entries:
                stream.expect(",")
            if stream.accept('["__proto__"]'):
                key = "__proto__"
            elif stream.next.text == "__proto__":  # that sets the prototype, and is no key
                raise stream.refuse()
            elif not stream.after_next.is_sign(":") and not is_constant:  # `{ text }`
                key = stream.next.text
                entries[key] = _spell_parameter(self._read_parameter())
                continue
            else:
                key = stream.take("name", "string", "number")
            stream.expect(":")
            entries[key] = self._read_value(is_constant=is_constant)
        return entries

    def _read_array(self, *, is_constant: bool) -> list[Any]:
        """Read the rest of a list, whose `[` is passed."""
        stream = self._stream
        items: list[Any] = []
        may_have_undefined = False
        while not stream.accept("]"):
            if items:
                stream.expect(",")
            if stream.next.kind == "name" and stream.next.text in self._variables:
                given = self._script.inputs[self._variables[stream.next.text]]
                may_have_undefined = may_have_undefined or given.may_be_undefined
            items.append(self._read_value(is_constant=is_constant))
        if may_have_undefined:  # JSON would make it `null`, where a body in YAML drops the item
            stream.expect(".filter((item) => item !== undefined)")
        return items

    def _read_text(self) -> str:
        """Read a string, or a sum of strings and parameters as text."""
        stream = self._stream
        text = ""
        parameters = 0
        while True:
            if stream.next.kind == "string":
                text += stream.take("string")
            else:
                text += _spell_parameter(self._read_parameter_as_text())
                parameters += 1
            if not stream.accept("+"):
                break
        # Neither a token within quotes nor `String(x)` alone does what that token does in YAML.
        if len(PARAMETER.findall(text)) != parameters or PARAMETER.fullmatch(text):
            raise stream.refuse()
        return text

    def _read_parameter_as_text(self) -> str:
        """Read `String(x)`, with what it takes to print a list or a missing value as YAML does."""
        stream = self._stream
        is_wrapped = stream.accept("String(")
        is_json = stream.accept("JSON.stringify(")
        name = self._read_parameter()
        given = self._script.inputs[name]
        is_collection = given.type in ("unknown[]", "Record<string, unknown>")
        if is_json != is_collection or not (is_wrapped or is_json):
            raise stream.refuse()
        if is_json:
            stream.expect(")")
        if given.may_be_undefined:
            stream.expect('?? "")')
        elif is_wrapped:
            stream.expect(")")
        return name

    def _read_parameter(self) -> str:
        """Read a variable, and return the name of the parameter that it holds."""
        if self._stream.next.text not in self._variables:
            raise self._stream.refuse()
        return self._variables[self._stream.take("name")]


def _spell_parameter(name: str) -> str:
    return "{{params." + name + "}}"
