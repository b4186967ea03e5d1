"""Python's values, and what the functions of its library do with the paths in them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from migrate.references.files import SearchedFile, Span
from migrate.references.readers.shell import Shell
from migrate.references.spelling import ELSEWHERE
from migrate.references.uses import Operand, Purpose, Reading, merge_words

# They make one path of their arguments.
JOINS = ("Path", "PurePath", "PosixPath", "PurePosixPath", "joinpath", "join")
# They find files.
_LISTINGS = ("glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk")
# They return the paths that they are given, perhaps in another spelling or order.
_SAME_PATH = (
    "str", "fspath", "abspath", "realpath", "normpath", "relpath", "resolve", "absolute",
    "as_posix", "relative_to", "expanduser", "quote", "strip", "sorted", "list", "tuple", "set",
    "reversed", "iter", "next",
)  # fmt: skip
# They take a name apart, or test a part of it.
_CUTS = (
    "basename", "splitext", "split", "rsplit", "partition", "rpartition", "removesuffix",
    "rstrip", "replace", "with_suffix", "with_name", "startswith", "sub", "match", "search",
    "lower", "upper",
)  # fmt: skip
PATH_METHODS = (*JOINS, *_LISTINGS, *_SAME_PATH, *_CUTS)

_FUNCTIONS_BY_PURPOSE = {
    Purpose.WRITE: ("write_text", "write_bytes", "touch"),
    Purpose.DELETE: ("unlink", "remove"),
    Purpose.CONTENT: ("open", "read_text", "read_bytes"),
    Purpose.COPY: ("copy", "copy2", "copyfile", "move", "rename", "symlink_to", "link", "symlink"),
    Purpose.PRINT_OR_STAT: ("exists", "is_file", "isfile", "stat", "getmtime"),
    Purpose.COUNT: ("len",),
}
_PRINTS_MESSAGE = re.compile(
    r"print|exit|echo|info|debug|warn(?:ing)?|error|log|fail|skip|\w*Error|\w*Exit"
)
_RUNS_COMMAND = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|check_call|check_output|Popen")
# `%s`, `{}` or `{name}`. Its group is the name.
_FORMAT_FIELD = re.compile(r"%[sd]|\{(\w*)\}")


# Values


@dataclass(frozen=True)
class Dictionary:
    keys: list[Term]
    values: list[Term]

    def look_up(self, key: str) -> Term:
        """Return the value of a key, or any value if the key is not known."""
        for own_key, value in zip(self.keys, self.values, strict=True):
            if to_operand(own_key).text == key:
                return value
        return merge_terms(self.values)


# What an expression may stand for.
Term = Operand | list["Term"] | Dictionary


def to_list(term: Term) -> list[Term]:
    """Return what a loop over it gives. A search stands for each file that it finds."""
    if isinstance(term, Dictionary):
        return list(term.keys)
    if isinstance(term, list):
        return list(term)
    return [term]


def flatten(term: Term) -> list[Operand]:
    """Return all the operands in a term. Of a dict, those are its keys."""
    if isinstance(term, Operand):
        return [term]
    operands = []
    for item in to_list(term):
        operands += flatten(item)
    return operands


def to_operand(term: Term) -> Operand:
    """Return one operand that may be anything in the term."""
    return Operand.any_of(flatten(term))


def merge_terms(terms: Sequence[Term]) -> Term:
    """Return what may be any of these, as a variable is after an `if`."""
    if not terms:
        return Operand()
    if all(term is terms[0] for term in terms):
        return terms[0]
    if any(isinstance(term, list) for term in terms):
        return list(merge_words([flatten(term) for term in terms]))
    return replace(to_operand(list(terms)), span=None)


def join_terms(parts: Sequence[Term], separator: str = "") -> Operand:
    """Return the parts as one text, with a separator between them."""
    if not parts:
        return Operand.from_text(".")  # as Path() is
    joined = to_operand(parts[0])
    for part in parts[1:]:
        if separator:
            joined += Operand.from_text(separator)
        joined += to_operand(part)
    return joined


def fill_template(template: Operand, arguments: Term, named: Mapping[str, Term]) -> Operand:
    """Return the text of `template % arguments`, or of `template.format(...)`."""
    if len(template.spellings) != 1:
        return template
    text = template.spellings[0]
    pending = to_list(arguments)
    result = Operand.from_text("")
    done = 0
    for field in _FORMAT_FIELD.finditer(text.text):
        argument: Term = Operand()
        if field[1] in named:
            argument = named[field[1]]
        elif pending:
            argument = pending.pop(0)
        result += Operand.from_spelling(text[done : field.start()])
        result += to_operand(argument).place_at(None)
        done = field.end()
    return result + Operand.from_spelling(text[done:])


# Calls


@dataclass
class LibraryCall:
    """A call of a function that the file does not define. A method's object is an argument."""

    full_name: str
    name: str
    arguments: list[Term]
    named: dict[str, Term]
    span: Span

    @property
    def first(self) -> Operand:
        """Return its first argument, or else the current directory, as for `os.listdir()`."""
        if not self.arguments:
            return Operand.from_text(".")
        return to_operand(self.arguments[0])


def call_library(call: LibraryCall, file: SearchedFile, reading: Reading) -> Term:
    """Record what a call does with its paths, and return its result."""
    name = call.name
    if name in JOINS:
        return join_terms(call.arguments, "/")
    if name in _SAME_PATH or call.full_name == "shlex.split":
        if not call.arguments:
            return []
        return call.arguments[0]
    if name in _LISTINGS:
        return _list_files(call, reading)
    if name in _CUTS:
        return _cut(call, reading)
    if name == "enumerate" and call.arguments:
        return [[Operand(), item] for item in to_list(call.arguments[0])]
    if name == "dirname":
        return take_directory(call.first, reading)
    if name in ("mkdtemp", "TemporaryDirectory", "gettempdir"):
        return Operand.from_text(ELSEWHERE)
    if call.full_name.endswith(("environ.get", "getenv")):
        return to_operand(call.arguments[1:]).as_default_of(call.first.text)
    _record_use(call, file, reading)
    return Operand()


def take_directory(path: Operand, reading: Reading) -> Operand:
    """Return the directory of a path, and record that the file itself plays no other part."""
    reading.add_use(Purpose.MATCH, path.select())
    return path.parent


def _list_files(call: LibraryCall, reading: Reading) -> Term:
    """Return what `glob`, `iterdir`, `listdir` or `walk` finds."""
    directory = call.first.place_at(None)
    children = directory + Operand.from_text("/*")
    if call.name == "iterdir":
        return children
    if call.name in ("listdir", "scandir"):
        # A name is that of a directory, which a path goes on from, or that of a file.
        return Operand(selectors=tuple(children.select()))
    if call.name == "walk":
        files = Operand.from_selectors(*(directory + Operand.from_text("/**/*")).select())
        return [[directory + Operand.from_text("/**"), Operand(), files]]
    separator = "/**/" if call.name == "rglob" else "/"
    glob = join_terms(call.arguments, separator)
    if not glob.may_be_trail:
        return glob
    return reading.add_search(*glob.select())


def _cut(call: LibraryCall, reading: Reading) -> Operand:
    """Return the piece of a path that a call such as `split` or `re.sub` leaves."""
    operands = list(map(to_operand, call.arguments)) or [Operand()]
    if call.full_name.startswith("re."):  # the text comes last
        return reading.cut_name(operands[-1], operands[:-1])
    return reading.cut_name(operands[0], operands[1:])


def _record_use(call: LibraryCall, file: SearchedFile, reading: Reading) -> None:
    """Record what a call does with its paths, by its name. An unknown one may do anything."""
    operands = flatten([*call.arguments, *call.named.values()])
    if _PRINTS_MESSAGE.fullmatch(call.name):
        reading.messages.append(call.span)
        for operand in operands:
            reading.add_use(Purpose.PRINT_OR_STAT, operand.selectors)
        return
    if call.name == "open" and any(each.text in ("w", "a", "wb") for each in operands):
        reading.use_operands(Purpose.WRITE, operands)
        return
    for purpose, names in _FUNCTIONS_BY_PURPOSE.items():
        if call.name in names:
            reading.use_operands(purpose, operands)
            return

    if not operands:
        return
    program = operands[0]
    if program.is_trailblaze or program.text.startswith("trailblaze "):
        # Also the script's own `sh("trailblaze", "run", path)`.
        _run_command(flatten(call.arguments), call, file, reading)
    elif _RUNS_COMMAND.fullmatch(call.full_name):
        _run_command(flatten(call.arguments[:1]), call, file, reading)
    else:
        reading.use_operands(Purpose.OTHER, operands)


def _run_command(
    words: list[Operand], call: LibraryCall, file: SearchedFile, reading: Reading
) -> None:
    """Follow a command that is one text for a shell, or a list of arguments."""
    directory = to_operand(call.named.get("cwd", Operand.from_text(""))).text
    shell = Shell(reading, file.path, directory)
    if len(words) == 1:
        shell.show(shell.run_text(words[0], arguments=None, stdin=None))
        return
    shell.quote = _find_quote(words, file)
    shell.show(shell.run_words(words, None))


def _find_quote(words: list[Operand], file: SearchedFile) -> str:
    """Return the quote for a command's new arguments, which is that of its first argument."""
    if len(words) < 2 or not words[1].span:
        return '"'
    last = file.text[words[1].span.end - 1]
    if last in "\"'":
        return last
    return ""  # the words come from one text, as in "trailblaze run".split()
