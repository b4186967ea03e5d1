"""What the functions of Python's library do with the paths that they are given."""

from __future__ import annotations

import re
from dataclasses import dataclass

from migrate.references.files import SearchedFile
from migrate.references.readers.python_values import (
    Term,
    any_item,
    as_list,
    flatten,
    join_terms,
)
from migrate.references.readers.shell import Shell
from migrate.references.spelling import ELSEWHERE, Span
from migrate.references.uses import Operand, Purpose, Reading

JOINS = ("Path", "PurePath", "PosixPath", "PurePosixPath", "joinpath", "join")
_LISTINGS = ("glob", "iglob", "rglob", "iterdir", "listdir", "scandir", "walk")
_SAME_PATH = (
    *("str", "fspath", "abspath", "realpath", "normpath", "relpath", "resolve", "absolute"),
    *("as_posix", "relative_to", "expanduser", "quote", "strip", "sorted", "list", "tuple", "set"),
    *("reversed", "iter", "next"),
)
_CUTS = (
    *("basename", "splitext", "split", "rsplit", "partition", "rpartition", "removesuffix"),
    *("rstrip", "replace", "with_suffix", "with_name", "startswith", "sub", "match", "search"),
    *("lower", "upper"),
)
PATH_METHODS = (*JOINS, *_LISTINGS, *_SAME_PATH, *_CUTS)

_PURPOSES = {
    Purpose.WRITE: ("write_text", "write_bytes", "touch"),
    Purpose.DELETE: ("unlink", "remove"),
    Purpose.CONTENT: ("open", "read_text", "read_bytes"),
    Purpose.COPY: ("copy", "copy2", "copyfile", "move", "rename", "symlink_to", "link", "symlink"),
    Purpose.ASIDE: ("exists", "is_file", "isfile", "stat", "getmtime"),
    Purpose.COUNT: ("len",),
}
_SPEAKS = re.compile(
    r"print|exit|echo|info|debug|warn(?:ing)?|error|log|fail|skip|\w*Error|\w*Exit"
)
_RUNS = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|check_call|check_output|Popen")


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
        if not self.arguments:
            return Operand.made(".")
        return any_item(self.arguments[0])


def call_library(call: LibraryCall, file: SearchedFile, reading: Reading) -> Term:
    """Record what a call does with its paths, and return its result."""
    name = call.name
    if name in JOINS:
        return join_terms(call.arguments, "/")
    if name in _SAME_PATH or call.full_name == "shlex.split":
        return call.arguments[0] if call.arguments else []
    if name in _LISTINGS:
        return _list_files(call, reading)
    if name in _CUTS:
        return _cut(call, reading)
    if name == "enumerate" and call.arguments:
        return [[Operand(), item] for item in as_list(call.arguments[0])]
    if name == "dirname":
        return take_directory(call.first, reading)
    if name in ("mkdtemp", "TemporaryDirectory", "gettempdir"):
        return Operand.made(ELSEWHERE)
    if call.full_name.endswith(("environ.get", "getenv")):
        return any_item(call.arguments[1:]).as_default_of(call.first.text)
    _record_use(call, file, reading)
    return Operand()


def take_directory(path: Operand, reading: Reading) -> Operand:
    reading.add(Purpose.MATCH, path.select())
    return path.parent


def _list_files(call: LibraryCall, reading: Reading) -> Term:
    """Return what `glob`, `iterdir`, `listdir` or `walk` finds."""
    directory = call.first.used_at(None)
    children = directory + Operand.made("/*")
    if call.name == "iterdir":
        return children
    if call.name in ("listdir", "scandir"):
        # A name is that of a directory, which a path goes on from, or that of a file.
        return Operand(selectors=tuple(children.select()))
    if call.name == "walk":
        files = Operand.found_by(*(directory + Operand.made("/**/*")).select())
        return [[directory + Operand.made("/**"), Operand(), files]]
    separator = "/**/" if call.name == "rglob" else "/"
    glob = join_terms(call.arguments, separator)
    if not glob.select():
        return glob
    return reading.search(*glob.select())


def _cut(call: LibraryCall, reading: Reading) -> Operand:
    others = [any_item(argument) for argument in call.arguments] or [Operand()]
    if call.full_name.startswith("re."):  # the text comes last
        return reading.cut_name(others[-1], others[:-1])
    return reading.cut_name(others[0], others[1:])


def _record_use(call: LibraryCall, file: SearchedFile, reading: Reading) -> None:
    """Record what a call does with its paths, by its name. An unknown one may do anything."""
    operands = flatten([*call.arguments, *call.named.values()])
    if _SPEAKS.fullmatch(call.name):
        reading.messages.append(call.span)
        for operand in operands:
            reading.add(Purpose.ASIDE, operand.selectors)
        return
    if call.name == "open" and any(each.text in ("w", "a", "wb") for each in operands):
        reading.use(Purpose.WRITE, operands)
        return
    for purpose, names in _PURPOSES.items():
        if call.name in names:
            reading.use(purpose, operands)
            return

    program = operands[0] if operands else Operand()
    if program.is_trailblaze or program.text.startswith("trailblaze "):
        # Also the script's own `sh("trailblaze", "run", path)`.
        _run_command(flatten(call.arguments), call, file, reading)
    elif _RUNS.fullmatch(call.full_name):
        _run_command(flatten(call.arguments[:1]), call, file, reading)
    else:
        reading.use(Purpose.OTHER, operands)


def _run_command(
    words: list[Operand], call: LibraryCall, file: SearchedFile, reading: Reading
) -> None:
    """Follow a command that is one text for a shell, or a list of arguments."""
    directory = any_item(call.named.get("cwd", Operand.made(""))).text
    shell = Shell(reading, file.path, directory)
    if len(words) == 1:
        shell.show(shell.run_text(words[0], None, None))
        return
    # New arguments are quoted as the first one is. A text that is split has no such quotes.
    shell.quote = '"'
    if len(words) > 1 and words[1].span:
        last = file.text[words[1].span[1] - 1]
        shell.quote = last if last in "\"'" else ""
    shell.show(shell.run_words(words, None))
