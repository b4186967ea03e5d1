"""What the programs that scripts call do with the paths that they are given."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from migrate.references.command_line import DEVICE_VARIABLE
from migrate.references.files import Span
from migrate.references.patterns import WILDCARD, AnyOf, Syntax, join_path
from migrate.references.readers.searches import (
    FindExpression,
    list_searches,
    read_option_glob,
    run_git,
    run_grep,
    use_searched_trails,
)
from migrate.references.readers.shell_syntax import ARGUMENTS, DIRECTORY, PLACEHOLDER, parse_shell
from migrate.references.spelling import ELSEWHERE, UNKNOWN, Spelling
from migrate.references.uses import Operand, Purpose, drop_options, looks_like_trail, make_call

if TYPE_CHECKING:
    from migrate.references.readers.shell import Shell, Words

# Programs that do the same with each path that they are given.
_PROGRAMS_BY_PURPOSE = {
    Purpose.DELETE: "rm unlink shred trash",
    Purpose.WRITE: "touch truncate",
    Purpose.COPY: "cp mv ln rsync scp install rename",
    Purpose.CONTENT: "yq jq diff cmp patch envsubst md5sum sha1sum sha256sum shasum",
    Purpose.FILTER: "yamllint yamlfmt prettier chmod dos2unix trail-migrate codespell tar zip",
    Purpose.PRINT_OR_STAT: "stat file du",
}
# They print some or all of the lines that they read, as they are.
_PASS_LINES_ON = ("cat", "sort", "uniq", "head", "tail", "shuf", "tac", "tr", "paste", "split")
_EDIT_LINES = ("sed", "awk", "gawk", "cut", "perl", "rev")
# They run the command that follows their own options.
_WRAPPERS = (
    "sudo", "env", "time", "timeout", "gtimeout", "exec", "command", "nohup", "nice", "npx",
    "xvfb-run", "caffeinate", "stdbuf", "bunx", "uvx", "builtin",
)  # fmt: skip
_SHELLS = ("sh", "bash", "zsh", "dash", "source", ".")
# Functions that scripts get from elsewhere to print a message, such as `log_info` and `die`.
_LOGGERS = re.compile(r"(?i)(?:log|info|warn|error|die|fail|usage|say|debug|notice)(?:ing|_\w+)?\Z")
# Such as sed's `s|/[^/]*$||`, and awk's `{print $(NF-1)}`.
_TAKES_DIRECTORY = re.compile(
    r"\As(.)\\?/\[\^/\](?:\*|\\?\+)\$\1\1\Z|\A\{ *print \$\(NF ?- ?1\) *\}\Z"
)
# Such as awk's `NR % 4 == 0` and sed's `1~4p`, which take every nth line for a shard.
_TAKES_SOME_LINES = re.compile(r"\(*(?:NR ?%|\d+[~,]?\d*[pd]\Z)")
# Such as `yaml.safe_load`, `YAML.parse` or `Yaml().load`.
_LOADS_YAML = re.compile(r"(?i)\byaml(?:\(.*\))?\.(?:safe_)?(?:load|parse)")
_XARGS_OPTIONS_WITH_VALUE = ("-n", "-P", "-I", "-L", "-d", "-a", "-s", "-j", "--jobs")


def run_program(shell: Shell, words: Words, stdin: Words | None, is_first: bool) -> Words:
    """Record what a command does with its arguments and its input. Return what it prints."""
    shell.use_copied_files(words[1:])
    if words[0].is_trailblaze:
        return _run_trailblaze(shell, words, is_first)
    name = posixpath.basename(words[0].text)
    arguments = words[1:]
    for purpose, names in _PROGRAMS_BY_PURPOSE.items():
        if name in names.split():
            return _run_on_files(shell, purpose, arguments, stdin)
    if any(word.text in ("cp", "push") for word in arguments[:3]) and name != "git":
        return _run_on_files(shell, Purpose.COPY, arguments, stdin)  # adb push, aws s3 cp
    if name in _PASS_LINES_ON:
        return shell.read_input(drop_options(arguments), stdin)
    if name in _EDIT_LINES:
        return _run_line_editor(shell, arguments, stdin)
    if name in _WRAPPERS:
        return _run_wrapped(shell, arguments, stdin)
    if name in _SHELLS:
        return _run_shell(shell, words, stdin)
    match name:
        case "echo" | "printf":
            return _run_echo(name, arguments)
        case "ls" | "realpath" | "readlink" | "compgen":
            return _run_ls(shell, name, arguments)
        case "find":
            return _run_find(shell, arguments)
        case "grep" | "egrep" | "fgrep" | "rg":
            return run_grep(shell, name, arguments, stdin)
        case "git":
            return run_git(shell, arguments)
        case "xargs" | "parallel":
            return _run_xargs(shell, arguments, stdin)
        case "eval":
            return shell.run_text(_join_words(arguments), None, stdin)
        case "dirname":
            return [take_directory(shell, argument) for argument in drop_options(arguments)]
        case "basename":
            operands = drop_options(arguments)
            return [shell.cut_name(Operand.any_of(operands[:1]), operands[1:])]
        case "pwd":
            return [Operand.from_text(shell.directory or UNKNOWN)]
        case "mktemp":
            return [Operand.from_text(ELSEWHERE)]
        case "wc":
            shell.use(Purpose.CONTENT, arguments)
            shell.use(Purpose.COUNT, stdin or [])
            return [Operand()]
        case "tee":
            for file in drop_options(arguments):
                shell.write_lines(file, stdin or [])
            return stdin or []
    if _run_builtin(shell, name, arguments, stdin):
        return []
    return _run_unknown(shell, words, stdin)


def _run_builtin(shell: Shell, name: str, arguments: Words, stdin: Words | None) -> bool:
    """Run a command that prints nothing. Return whether it is one."""
    operands = drop_options(arguments)
    match name:
        case "[" | "[[" | "test":
            _run_test(shell, arguments)
        case "cd" | "pushd":
            directory = join_path(shell.directory, Operand.any_of(operands[:1]).text)
            shell.variables[DIRECTORY] = [Operand.from_text(directory)]
        case "popd":
            shell.variables[DIRECTORY] = [Operand()]
        case "read" | "mapfile" | "readarray":
            line = _read_any_line(stdin or [])
            for variable in operands:
                shell.variables[variable.text] = [line]
        case "shift":
            count = 1
            if operands and operands[0].text.isdecimal():
                count = int(operands[0].text)
            if ARGUMENTS in shell.variables:
                shell.variables[ARGUMENTS] = shell.variables[ARGUMENTS][count:]
        case "set":
            if arguments and arguments[0].text == "--":
                shell.variables[ARGUMENTS] = arguments[1:]
        case "exit" | "return" | "continue" | "break" | "true" | "false" | ":" | "shopt":
            pass
        case _:
            return False
    return True


def _read_any_line(lines: Words) -> Operand:
    """Return what `read` may put in a variable."""
    line = Operand.any_of(lines)
    is_here_document = any("\n" in spelling.text for spelling in line.spellings)
    if is_here_document:
        return Operand.any_of(list(map(Operand.from_spelling, line.spellings[0].split_words())))
    return line


def _join_words(words: Words) -> Operand:
    """Return the words as one text, with spaces between them."""
    if len(words) == 1:
        return words[0]
    joined = Operand.from_text("")
    for word in words:
        joined += word + Operand.from_text(" ")
    spans = [word.span for word in words if word.span]
    if spans:
        joined = replace(joined, span=Span(spans[0].start, spans[-1].end))
    return joined


def _run_trailblaze(shell: Shell, words: Words, is_first: bool) -> Words:
    """Record a call of Trailblaze, with the directory and the device that the shell gives it."""
    call = replace(
        make_call(words[0], words[1:], shell.quote),
        start=shell.directory,
        is_first_word=is_first,
        is_output_read=shell.is_captured,
    )
    if DEVICE_VARIABLE in shell.variables:
        call = replace(call, device=Operand.any_of(shell.variables[DEVICE_VARIABLE]))
    shell.reading.add_call(call)
    use_searched_trails(shell, call.paths)
    return shell.make_unknown_output()


def _run_on_files(shell: Shell, purpose: Purpose, arguments: Words, stdin: Words | None) -> Words:
    """Record that a program does one thing with each of its files.

    The target of a copy is remembered: after `cp -r trails/pay out`, `out/ios.trail.yaml` is a file
    that will no longer be there.
    """
    operands = drop_options(arguments)
    shell.use(purpose, operands)
    shell.use(Purpose.OTHER, stdin or [])
    for argument in arguments:
        option = re.match(r"--(?:in|ex)clude=", argument.text)
        if option and looks_like_trail(argument.text):
            glob = argument.spellings[0][option.end() :]
            shell.reading.add_use(Purpose.FILTER, [read_option_glob(glob)])
    if purpose is Purpose.COPY and len(operands) > 1:
        source, target = operands[-2].text, operands[-1].text
        directory = WILDCARD.split(source)[0].rstrip("/.")  # `pay` for `pay/*` and `pay/.`
        if directory and target != UNKNOWN:
            shell.copies[target.rstrip("/") + "/"] = directory
    return shell.make_unknown_output()


def _run_wrapped(shell: Shell, arguments: Words, stdin: Words | None) -> Words:
    """Run the command after a wrapper's options and numbers, as in `timeout -k 5 20m COMMAND`."""
    for index, argument in enumerate(arguments):
        name, equals, _ = argument.text.partition("=")
        if equals and name.isidentifier():  # env NAME=value
            shell.variables[name] = [Operand.from_spelling(argument.spellings[0][len(name) + 1 :])]
        elif argument.text in ("-v", "-V"):  # command -v trailblaze
            return []
        elif argument.is_trailblaze or not re.match(rf"[-\d{UNKNOWN}]", argument.text):
            return shell.run_words(arguments[index:], stdin)
    shell.use(Purpose.OTHER, arguments)
    return []


def _run_shell(shell: Shell, words: Words, stdin: Words | None) -> Words:
    """Run `sh -c TEXT NAME ARGUMENTS`, or `sh FILE ARGUMENTS`."""
    for index, word in enumerate(words[1:-1], 1):
        if re.fullmatch(r"-[a-z]*c", word.text):  # also `-ec` and `-lc`
            text, arguments = words[index + 1], words[index + 3 :]  # NAME only sets `$0`
            with shell.enter_subshell():
                return shell.run_text(text, arguments, stdin)
    is_sourced = words[0].text in ("source", ".")
    for index, word in enumerate(words[1:], 1):
        if not word.text.startswith("-"):
            return _run_unknown(shell, words[index:], stdin, is_sourced)
    piped_script = Operand.any_of(stdin or [])  # as in `... | sh`
    return shell.run_text(piped_script, arguments=None, stdin=None)


def _run_unknown(
    shell: Shell, words: Words, stdin: Words | None, is_sourced: bool = False
) -> Words:
    """Run a script of the repository, or a program of which nothing is known."""
    for index, (word, following) in enumerate(pairwise(words)):
        # As in `retry 3 trailblaze run` and `docker run IMAGE trailblaze run`.
        if word.is_trailblaze and following.text in ("run", "trail"):
            return _run_trailblaze(shell, words[index:], is_first=False)
    if _LOGGERS.match(words[0].text):
        shell.show([_join_words(words[1:])])
        return []

    if is_sourced or shell.select(words[1:]):
        script = shell.read_file(words[0]) or ""
        if words[0].text.endswith(".sh") or re.match(r"#!.*sh\b", script):
            return _run_script(shell, script, words[1:], stdin, is_sourced)

    arguments = []
    for word in words[1:]:
        option = re.match(r"[\w.-]+=", word.text)  # as in --file=PATH, or make's TRAIL=PATH
        if re.search(r"\btrailblaze (?:run|trail) ", word.text) and words[0].text == "ssh":
            shell.run_text(word, arguments=None, stdin=None)
        elif option:
            arguments.append(Operand.from_spelling(word.spellings[0][option.end() :]))
        else:
            arguments.append(word)
    if shell.select(arguments) and _parses_yaml(shell, words[:2]):
        shell.use(Purpose.CONTENT, arguments)
    shell.use(Purpose.OTHER, arguments + (stdin or []))
    return shell.make_unknown_output()


def _run_script(
    shell: Shell, script: str, arguments: Words, stdin: Words | None, is_sourced: bool
) -> Words:
    """Follow another shell script of the repository, to see what it does with its arguments."""
    # Its text has no places, so nothing in it is edited or reported from here.
    commands = parse_shell(Spelling.from_text(script))
    if is_sourced:
        return shell.run_with_arguments(commands, arguments, stdin)
    shell.use(Purpose.PRINT_OR_STAT, arguments)
    with shell.enter_subshell():
        return shell.run_with_arguments(commands, arguments, stdin)


def _parses_yaml(shell: Shell, words: Words) -> bool:
    """Return whether a command is one of the repository's own programs, and loads YAML."""
    for word in words:
        if not word.may_be_trail and _LOADS_YAML.search(shell.read_file(word) or ""):
            return True
    return False


def _run_echo(name: str, arguments: Words) -> Words:
    """Return what `echo` or `printf` prints: separate paths, or else one sentence."""
    words = [word for word in arguments if not re.fullmatch(r"-[neE]+|--", word.text)]
    if name == "printf" and words and re.fullmatch(r"%s(?:\\[n0]| )?", words[0].text):
        words = words[1:]
    if all(word.may_be_trail for word in words):
        return words  # a list of paths
    return [_join_words(words)]


def _run_ls(shell: Shell, name: str, arguments: Words) -> Words:
    """Return the paths that `ls` or its like prints."""
    keeps_directories = any(re.match(r"-\w*d|--directory", word.text) for word in arguments)
    output = []
    for operand in drop_options(arguments):
        if operand.may_be_trail:
            output.append(Operand.from_selectors(*operand.select(shell.directory)))
        elif name == "ls" and not keeps_directories:
            output.append(_list_directory(shell, operand))
        else:
            output.append(operand)
    return output


def _list_directory(shell: Shell, directory: Operand) -> Operand:
    """Return what `ls DIRECTORY` prints: the base names of its files, which may change."""
    return Operand(cut_from=tuple(shell.select([directory + Operand.from_text("/*")])))


def _run_line_editor(shell: Shell, arguments: Words, stdin: Words | None) -> Words:
    """Run `sed` or its like. On a list of paths, it is taken to cut up their names."""
    operands = drop_options(arguments)
    scripts = operands
    lines = stdin or []
    if stdin is None and operands:
        scripts = operands[:-1]
        lines = shell.read_lines(operands[-1])
        shell.use(Purpose.CONTENT, operands[1:])
    texts = [script.text for script in scripts]
    if any(map(_TAKES_SOME_LINES.match, texts)):
        return lines
    if any(map(_TAKES_DIRECTORY.search, texts)):
        return [take_directory(shell, Operand.any_of(lines))]
    return [shell.cut_name(Operand.any_of(lines), scripts)]


def take_directory(shell: Shell, value: Operand) -> Operand:
    """Return the directory of a path, and record how the path is used.

    The directory stays when its files move. But it comes once for each of them, unless `sort -u`
    follows.
    """
    purpose = Purpose.MATCH if shell.drops_repeats else Purpose.COUNT
    shell.reading.add_use(purpose, value.select(shell.directory))
    return replace(value.parent, cut_from=list_searches(value))


def _run_test(shell: Shell, arguments: Words) -> None:
    """Record the files that `[ -f PATH ]` looks for, and the patterns that `==` and `=~` try."""
    for index, argument in enumerate(arguments[:-1]):
        following = arguments[index + 1]
        if argument.text in ("-f", "-e", "-s", "-r"):
            shell.use(Purpose.PRINT_OR_STAT, [following])
        elif index and argument.text in ("=", "==", "!=", "=~"):
            subject = arguments[index - 1]
            if following.selectors:
                subject, following = following, subject
            syntax: Syntax = "regex" if argument.text == "=~" else "wildcard"
            test = AnyOf(following.to_patterns(syntax))
            asks_for_trails = looks_like_trail(following.text)
            shell.reading.add_comparison(subject, test, asks_for_trails, shell.directory)
            shell.reading.add_use(Purpose.NAME, following.cut_from)


def _run_find(shell: Shell, arguments: Words) -> Words:
    """Record what `find` deletes or hands to `-exec`, and return what it prints."""
    expression = FindExpression(arguments, shell.directory)
    found = expression.select()
    shell.reading.add_search(*found.selectors)
    if expression.deletes:
        shell.use(Purpose.DELETE, [found])
    if expression.prints_names:
        return [shell.cut_name(found, [])]
    if not expression.commands and not expression.deletes:
        return [found]
    output = []
    for command in expression.commands:
        output += _run_for_each(shell, command, [found])
    return output


def _run_xargs(shell: Shell, arguments: Words, stdin: Words | None) -> Words:
    """Run the command of `xargs` or `parallel` on the lines that it reads."""
    lines = stdin or [Operand()]
    placeholder = PLACEHOLDER
    index = 0
    while index < len(arguments) and arguments[index].text.startswith("-"):
        option = arguments[index].text
        value = Operand.from_text(option[2:])
        if option in _XARGS_OPTIONS_WITH_VALUE and index + 1 < len(arguments):
            index += 1
            value = arguments[index]
        if option.startswith("-I"):
            placeholder = value.text
        elif option == "-a":
            lines = shell.read_lines(value)
        index += 1
    command = []
    for word in arguments[index:]:
        if word.text == placeholder:
            word = Operand.from_text(PLACEHOLDER)
        command.append(word)
    texts = [word.text for word in command]
    if ":::" in texts:  # GNU parallel's own list
        separator = texts.index(":::")
        command, lines = command[:separator], command[separator + 1 :]
    if not command:
        return lines
    if any(PLACEHOLDER in text for text in texts):
        return _run_for_each(shell, command, lines)
    return shell.run_words(command + lines, None)


def _run_for_each(shell: Shell, command: Words, lines: Words) -> Words:
    """Run a command in which {} stands for each line."""
    line = Operand.any_of(lines)
    words = []
    for word in command:
        before, placeholder, after = word.text.partition(PLACEHOLDER)
        if placeholder and " " not in word.text:
            spelling = word.spellings[0]
            head = Operand.from_spelling(spelling[: len(before)])
            tail = Operand.from_spelling(spelling[len(spelling) - len(after) :])
            word = head + line.place_at(None) + tail
        words.append(word)
    with shell.enter_subshell():
        shell.variables[PLACEHOLDER] = [line]
        return shell.run_words(words, None)
