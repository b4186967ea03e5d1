"""Follows a Python script without running it, to see where each path goes.

Like the reader of shell scripts, it takes every branch, goes once through a loop for each item
that is written out, and enters the file's own functions.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from migrate.references.files import SearchedFile, Span
from migrate.references.patterns import AllOf, AnyOf, Selector, Syntax
from migrate.references.readers import python_library as library
from migrate.references.readers.python_library import (
    Dictionary,
    Term,
    fill_template,
    flatten,
    join_terms,
    merge_terms,
    to_list,
    to_operand,
)
from migrate.references.spelling import ROOT, UNKNOWN, Spelling
from migrate.references.uses import (
    MAX_ALTERNATIVES,
    Operand,
    Purpose,
    Reading,
    ScriptTooComplex,
)

# In `os.path.join(...)`, what stands before the dot is no object that may hold a path.
_MODULE_FUNCTION = re.compile(r"(?:os|os\.path|osp|glob|shutil|shlex|pathlib|re|sys)\.\w+")
_ESCAPES = {"\\\\": "\\", "\\n": "\n", '\\"': '"', "\\'": "'"}
_MAX_NODES = 50_000
_MAX_CALL_DEPTH = 8
_MAX_PARENTS = 20  # the most levels of `path.parents[N]` that are followed


@dataclass(frozen=True)
class PathTest:
    """A condition on the path in one variable, such as `path.name.endswith(".trail.yaml")`."""

    variable: str
    passes: Selector  # what the path is among where the condition holds
    fails: Selector  # and where it does not

    def negate(self) -> PathTest:
        return PathTest(self.variable, self.fails, self.passes)


def read_python(file: SearchedFile, reading: Reading) -> None:
    """Record the uses of a Python file. One that does not parse is left to `code.py`."""
    try:
        wrapper = MetadataWrapper(cst.parse_module(file.text), unsafe_skip_copy=True)
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return
    _PythonReader(file, reading, wrapper).read(wrapper.module)


class _PythonReader:
    def __init__(self, file: SearchedFile, reading: Reading, wrapper: MetadataWrapper) -> None:
        self._file = file
        self._reading = reading
        self._positions = wrapper.resolve(PositionProvider)
        self._line_starts = [0]
        for ending in re.finditer(r"\r\n?|\n", file.text):
            self._line_starts.append(ending.end())
        self._variables: dict[str, Term] = {"__file__": Operand.from_text(f"{ROOT}/{file.path}")}
        self._functions: dict[str, cst.FunctionDef] = {}
        self._uncalled: list[cst.FunctionDef] = []
        self._entered: list[cst.CSTNode] = []  # the functions that are being followed
        self._returned: list[list[Term]] = []  # by each of them
        self._results: dict[object, Term] = {}  # so that a call is followed only once
        self._nodes_read = 0

    def read(self, module: cst.Module) -> None:
        self._run_all(module.body)
        # Another module may call the rest. The last function most often calls the others.
        while self._uncalled:
            function = self._uncalled[-1]
            parameters = self._read_test_parameters(function)
            self._use_unfollowed(self._call_function(function, [], parameters))

    def _get_span(self, node: cst.CSTNode) -> Span:
        position = self._positions[node]
        start = self._line_starts[position.start.line - 1] + position.start.column
        end = self._line_starts[position.end.line - 1] + position.end.column
        return Span(start, end)

    def _use_unfollowed(self, term: Term) -> None:
        """Record that the paths in a term go where they cannot be followed."""
        self._reading.use_operands(Purpose.OTHER, flatten(term))

    # Statements

    def _run_all(self, statements: Sequence[cst.CSTNode]) -> None:
        for statement in statements:
            self._run(statement)

    def _run(self, node: cst.CSTNode) -> None:
        """Follow a statement. Of one that binds no name, only the parts matter."""
        match node:
            case cst.FunctionDef():
                self._functions[node.name.value] = node
                self._uncalled.append(node)
            case cst.Assign():
                term = self._evaluate(node.value)
                for target in node.targets:
                    self._bind(target.target, term)
            case cst.AnnAssign(value=cst.BaseExpression() as value):
                self._bind(node.target, self._evaluate(value))
            case cst.AugAssign():
                self._bind(node.target, self._read_sum(node.target, node.value))
            case cst.For():
                for item in self._list_items(node.iter):
                    self._bind(node.target, item)
                    self._run(node.body)
            case cst.If():
                self._run_if(node)
            case cst.Return():
                self._record_return(node.value)
            case cst.WithItem():
                term = self._evaluate(node.item)
                if node.asname:
                    self._bind(node.asname.name, term)
            case cst.BaseExpression():
                self._evaluate(node)
            case _:
                self._run_all(node.children)

    def _record_return(self, node: cst.CSTNode | None) -> None:
        """Record a value that the current function returns or yields."""
        if node and self._returned:
            term = self._evaluate(node)
            self._returned[-1].append(term)

    def _run_if(self, node: cst.If) -> None:
        """Follow both branches, each with the paths that take it, and merge their variables.

        After a guard such as `if not name.endswith(...): continue`, only the other paths go on.
        """
        test = self._read_test(node.test)
        outer = self._variables
        after_body = self._run_branch(node.body, outer, test, holds=True)
        after_else = self._run_branch(node.orelse, outer, test, holds=False)
        if _is_guard(node.body):
            self._variables = after_else
            return
        self._variables = after_body | after_else
        for name in after_body.keys() & after_else.keys():
            self._variables[name] = merge_terms([after_body[name], after_else[name]])
        if test and test.variable in outer:
            self._variables[test.variable] = outer[test.variable]  # all its paths meet again

    def _run_branch(
        self, body: cst.CSTNode | None, outer: dict[str, Term], test: PathTest | None, holds: bool
    ) -> dict[str, Term]:
        """Follow one branch of an `if` from the variables `outer`, and return its own."""
        self._variables = dict(outer)
        self._narrow(test, holds)
        if body:
            self._run(body)
        return self._variables

    def _bind(self, target: cst.BaseExpression, term: Term) -> None:
        """Assign a term. One that is stored under a key, as in `results[path]`, is lost."""
        if isinstance(target, cst.Tuple | cst.List):
            items = to_list(term)
            if len(items) != len(target.elements):
                items = [to_operand(term) for _ in target.elements]
            for element, item in zip(target.elements, items, strict=True):
                self._bind(element.value, item)
        elif isinstance(target, cst.Subscript):
            self._use_unfollowed([term, self._read_index(target)])
        else:
            self._variables[get_full_name_for_node(target) or ""] = term

    def _list_items(self, node: cst.BaseExpression) -> list[Term]:
        """Return the value of each round of a loop, or one for them all if there are too many."""
        items = to_list(self._evaluate(node))
        if 0 < len(items) <= MAX_ALTERNATIVES:
            return items
        return [to_operand(items)]

    # Conditions

    def _narrow(self, test: PathTest | None, holds: bool) -> None:
        """Leave in a variable only the paths with which a branch is taken."""
        if test is None or test.variable not in self._variables:
            return
        if not holds:
            test = test.negate()
        path = to_operand(self._variables[test.variable])
        if path.may_be_trail:
            self._variables[test.variable] = path.narrow(test.passes, passes=True)

    def _read_test(self, node: cst.BaseExpression) -> PathTest | None:
        """Evaluate a condition. Return what it says of a variable's path, if anything."""
        if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
            test = self._read_test(node.expression)
            if test is None:
                return None
            return test.negate()
        if isinstance(node, cst.BooleanOperation):
            return self._read_both_tests(node)
        test = self._read_comparison(node)
        if test is None:
            self._reading.add_use(Purpose.NAME, to_operand(self._evaluate(node)).cut_from)
        return test

    def _read_both_tests(self, node: cst.BooleanOperation) -> PathTest | None:
        """Return the test of an `and` or an `or`. A side about something else may go either way."""
        left = self._read_test(node.left)
        right = self._read_test(node.right)
        known = left or right
        if known is None:
            return None
        if left is None or right is None or left.variable != right.variable:
            left, right = known, PathTest(known.variable, AllOf(), AllOf())
        passes = (left.passes, right.passes)
        fails = (left.fails, right.fails)
        if isinstance(node.operator, cst.And):
            return PathTest(known.variable, AllOf(passes), AnyOf(fails))
        return PathTest(known.variable, AnyOf(passes), AllOf(fails))

    def _read_comparison(self, node: cst.BaseExpression) -> PathTest | None:
        """Return the test, if the expression compares a path or its name with a pattern."""
        match node:
            case cst.Call(func=cst.Attribute(attr=cst.Name("endswith"), value=subject), args=[end]):
                return self._compare(subject, end.value, "suffix")
            case cst.Call(args=[first, second]):
                name = get_full_name_for_node(node) or ""
                if name.endswith(("fnmatch", "fnmatchcase")):
                    return self._compare(first.value, second.value, "wildcard")
                if name in ("re.search", "re.match", "re.fullmatch"):
                    regex = to_operand(self._evaluate(first.value)).text
                    has_group = "(" in regex.replace("(?:", "")  # it takes the name apart
                    if not has_group:
                        return self._compare(second.value, first.value, "regex")
            case cst.Comparison(comparisons=[other]):
                return self._read_operator(node.left, other.operator, other.comparator)
        return None

    def _read_operator(
        self, left: cst.BaseExpression, operator: cst.BaseCompOp, right: cst.BaseExpression
    ) -> PathTest | None:
        """Return the test of `==`, `!=`, `in` or `not in`."""
        is_membership = isinstance(operator, cst.In | cst.NotIn)
        # `"ios" in str(path)` and `x in path.parts` search the path, unlike `path.name in NAMES`.
        is_in_path = isinstance(left, cst.SimpleString) or isinstance(right, cst.Attribute)
        if is_membership and is_in_path:
            test = self._compare(right, left, "substring")
        elif is_membership or isinstance(operator, cst.Equal | cst.NotEqual):
            test = self._compare(left, right, "wildcard")
        else:
            return None
        if isinstance(operator, cst.NotEqual | cst.NotIn):
            return test.negate()
        return test

    def _compare(
        self, subject: cst.BaseExpression, other: cst.BaseExpression, syntax: Syntax
    ) -> PathTest:
        """Record that a path, or a part such as its `.name`, is compared. Return that test."""
        expected = to_operand(self._evaluate(other))
        texts = [spelling.text for spelling in expected.spellings]
        of_name = syntax == "wildcard" and "/" not in "".join(texts)
        match subject:
            case cst.Attribute(attr=cst.Name("name")):
                subject, of_name = subject.value, True
            case cst.Attribute(attr=cst.Name("parts")):
                subject, of_name = subject.value, False
            case cst.Attribute(attr=cst.Name("suffix")):
                subject, syntax = subject.value, "suffix"
            case cst.Call(func=cst.Name("str"), args=[argument]):
                subject = argument.value
        path = to_operand(self._evaluate(subject))
        variable = subject.value if isinstance(subject, cst.Name) else ""
        test = AnyOf((*expected.to_patterns(syntax, of_name), *expected.selectors))
        self._reading.add_comparison(path, test, expected.asks_for_trails, start="")
        self._reading.add_use(Purpose.NAME, expected.cut_from)
        is_expected_known = texts != [UNKNOWN]
        if is_expected_known:
            return PathTest(variable, test, AllOf(without=(test,)))
        # It is compared with what only the running script knows, such as a platform.
        if of_name or syntax == "substring":
            self._reading.add_use(Purpose.NAME, path.select())
        return PathTest(variable, AllOf(), AllOf())

    # Expressions

    def _evaluate(self, node: cst.CSTNode) -> Term:
        """Return what an expression may be, and record what it does with paths."""
        self._nodes_read += 1
        if self._nodes_read > _MAX_NODES:
            raise ScriptTooComplex
        match node:
            case cst.SimpleString():
                return self._read_string(node)
            case cst.FormattedString():
                return join_terms([Operand.from_text(""), *map(self._evaluate, node.parts)])
            case cst.FormattedStringText():
                text = Spelling.from_file(node.value, self._get_span(node).start)
                return Operand.from_spelling(text)
            case cst.FormattedStringExpression():
                return to_operand(self._evaluate(node.expression)).place_at(self._get_span(node))
            case cst.ConcatenatedString() | cst.BinaryOperation(operator=cst.Add()):
                return self._read_sum(node.left, node.right)
            case cst.BinaryOperation(operator=cst.Divide()):
                parts = [self._read_joined_part(node.left), self._read_joined_part(node.right)]
                return join_terms(parts, "/")
            case cst.BinaryOperation(operator=cst.Modulo()):
                template = to_operand(self._evaluate(node.left))
                return fill_template(template, self._evaluate(node.right), {})
            case cst.Name():
                return self._variables.get(node.value, Operand.from_variable(node.value))
            case cst.Attribute():
                return self._read_attribute(node)
            case cst.Subscript():
                return self._read_subscript(node)
            case cst.List() | cst.Tuple() | cst.Set():
                return self._read_elements(node.elements)
            case cst.Dict():
                return self._read_dict(node)
            case cst.ListComp() | cst.SetComp() | cst.GeneratorExp():
                return self._read_comprehension(node.for_in, node.elt)
            case cst.DictComp():
                pair = cst.Tuple([cst.Element(node.key), cst.Element(node.value)])
                self._use_unfollowed(self._read_comprehension(node.for_in, pair))
            case cst.IfExp():
                self._read_test(node.test)
                return merge_terms([self._evaluate(node.body), self._evaluate(node.orelse)])
            case cst.BooleanOperation():
                return merge_terms([self._evaluate(node.left), self._evaluate(node.right)])
            case cst.Call() | cst.Comparison() if self._read_comparison(node):
                pass  # the guard has recorded it, and a truth value holds no path
            case cst.Call():
                return self._read_call(node)
            case cst.Yield():
                self._record_return(node.value)
            case cst.From():
                return self._evaluate(node.item)
            case cst.Lambda():
                pass  # it is followed where it is called
            case _:
                self._run_all(node.children)
        return Operand()

    def _read_joined_part(self, node: cst.BaseExpression) -> Term:
        """Return one side of a join. A variable there cannot be edited away."""
        term = self._evaluate(node)
        if isinstance(node, cst.Name | cst.Attribute | cst.Subscript) and isinstance(term, Operand):
            return term.place_at(None)
        return term

    def _read_string(self, node: cst.SimpleString) -> Operand:
        span = self._get_span(node)
        text = Spelling.from_file(node.raw_value, span.start + len(node.prefix + node.quote))
        if "r" not in node.prefix:
            text = text.unescape(_ESCAPES)
        return Operand((text,), span=span)

    def _read_sum(self, left: cst.BaseExpression, right: cst.BaseExpression) -> Term:
        """Return the value of `left + right`, which are two lists or two texts."""
        first, second = self._read_joined_part(left), self._read_joined_part(right)
        if isinstance(first, list) or isinstance(second, list):
            return to_list(first) + to_list(second)
        return join_terms([first, second])

    def _read_attribute(self, node: cst.Attribute) -> Term:
        """Return the value of `x.name`: a stored one, or a part of a path."""
        full_name = get_full_name_for_node(node) or ""
        if full_name in self._variables:
            return self._variables[full_name]
        path = to_operand(self._evaluate(node.value))
        name = node.attr.value
        if name == "parent":
            return library.take_directory(path, self._reading)
        if name in ("name", "stem", "parts", "suffixes"):
            return self._reading.cut_name(path, [])
        if name == "path":
            return path
        # An option of argparse, or a constant of a class.
        return self._variables.get(name, Operand.from_variable(name))

    def _read_index(self, node: cst.Subscript) -> Operand:
        """Return the key of `x[key]`. That of a slice is unknown."""
        index = node.slice[0].slice
        if isinstance(index, cst.Index):
            return to_operand(self._evaluate(index.value))
        return Operand()

    def _read_subscript(self, node: cst.Subscript) -> Term:
        """Return the value of `x[...]`: a parent, an item, a shard, or a piece of a name."""
        index = node.slice[0].slice
        match node.value, index:
            case cst.Attribute(attr=cst.Name("parents"), value=path), cst.Index(cst.Integer(count)):
                directory = library.take_directory(to_operand(self._evaluate(path)), self._reading)
                for _ in range(min(int(count, base=0), _MAX_PARENTS)):
                    directory = directory.parent
                return directory
        term = self._evaluate(node.value)
        key = self._read_index(node)
        self._use_unfollowed(key)
        if isinstance(term, Dictionary):
            return term.look_up(key.text)
        if isinstance(term, list):
            if isinstance(index, cst.Index):
                return merge_terms(term)
            return term  # a slice may have any of the items
        cuts_the_end = isinstance(index, cst.Slice) and isinstance(index.upper, cst.UnaryOperation)
        if cuts_the_end:  # as in path[:-11]
            return self._reading.cut_name(term, [])
        if term.selectors or term.cut_from:
            return term
        return Operand()

    def _read_elements(self, elements: Sequence[cst.BaseElement]) -> list[Term]:
        items: list[Term] = []
        for element in elements:
            term = self._evaluate(element.value)
            if isinstance(element, cst.StarredElement):
                items += to_list(term)
            else:
                items.append(term)
        return items

    def _read_dict(self, node: cst.Dict) -> Dictionary:
        dictionary = Dictionary([], [])
        for element in node.elements:
            if isinstance(element, cst.DictElement):
                dictionary.keys.append(self._evaluate(element.key))
                dictionary.values.append(self._evaluate(element.value))
        for key in dictionary.keys:
            self._use_unfollowed(key)
        return dictionary

    def _read_comprehension(self, loop: cst.CompFor, element: cst.BaseExpression) -> list[Term]:
        """Return the element's value for each item of the loops that passes their conditions."""
        outer = dict(self._variables)
        results: list[Term] = []
        for item in self._list_items(loop.iter):
            self._bind(loop.target, item)
            for condition in loop.ifs:
                self._narrow(self._read_test(condition.test), holds=True)
            if loop.inner_for_in:
                results += self._read_comprehension(loop.inner_for_in, element)
            else:
                results.append(self._evaluate(element))
        self._variables = outer
        return results

    # Calls

    def _read_call(self, node: cst.Call) -> Term:
        """Return a call's result. The file's own functions are entered, and others looked up."""
        call = self._read_arguments(node)
        results = self._call_callbacks(node, call.arguments)
        if results and call.name not in ("sorted", "filter"):  # these return their own items
            return merge_terms(results)
        if call.name in ("map", "filter") and len(call.arguments) == 2:
            return call.arguments[1]
        if call.full_name.removeprefix("self.") in self._functions:
            return self._call_function(self._functions[call.name], call.arguments, call.named)
        if call.name == "add_argument" and "default" in call.named:
            # argparse: the default of `--trail-dir` is read later as `args.trail_dir`.
            option = to_operand(call.arguments[-1:]).text.lstrip("-").replace("-", "_")
            self._variables[option] = to_operand(call.named["default"]).as_default_of(option)
            return Operand()

        if isinstance(node.func, cst.Attribute) and not _MODULE_FUNCTION.fullmatch(call.full_name):
            owner = self._evaluate(node.func.value)
            result = self._read_method(node.func.value, owner, call)
            if result is not None:
                return result
            path = to_operand(owner)
            if path.may_be_trail or path.cut_from or call.name in library.PATH_METHODS:
                call.arguments.insert(0, owner)
        return library.call_library(call, self._file, self._reading)

    def _read_arguments(self, node: cst.Call) -> library.LibraryCall:
        """Return a call with the values of its arguments."""
        full_name = get_full_name_for_node(node) or ""
        name = full_name
        if isinstance(node.func, cst.Attribute):
            name = node.func.attr.value
        call = library.LibraryCall(full_name, name, [], {}, self._get_span(node))
        for argument in node.args:
            if name in library.JOINS:
                term = self._read_joined_part(argument.value)
            else:
                term = self._evaluate(argument.value)
            if argument.keyword:
                call.named[argument.keyword.value] = term
            elif argument.star:
                call.arguments += to_list(term)
            else:
                call.arguments.append(term)
        return call

    def _read_method(
        self, node: cst.BaseExpression, owner: Term, call: library.LibraryCall
    ) -> Term | None:
        """Return the result of a method of a list, a dict or a string, or None for any other."""
        match owner, call.name, call.arguments:
            case list(), "append" | "add" | "insert", [*_, item]:
                self._bind(node, [*to_list(owner), item])
                return Operand()
            case list(), "extend" | "update", [items]:
                self._bind(node, to_list(owner) + to_list(items))
                return Operand()
            case list(), "sort" | "copy", _:
                return owner
            case Dictionary(keys, values), "items", _:
                return [[key, value] for key, value in zip(keys, values, strict=True)]
            case Dictionary(keys, _), "keys", _:
                return keys
            case Dictionary(_, values), "values", _:
                return values
            case Dictionary(_, values), _, _:
                return merge_terms(values)
            case Operand() as template, "format", _:
                return fill_template(template, call.arguments, call.named)
            case Operand() as separator, "join", [parts]:
                return join_terms(to_list(parts), separator.text)
            case Operand() as command, "split", [] if " " in command.text:
                return [Operand.from_spelling(word) for word in command.spellings[0].split_words()]
        return None

    def _call_callbacks(self, node: cst.Call, arguments: list[Term]) -> list[Term]:
        """Call each function that is an argument with the others, as `map` and `submit` do."""
        results = []
        for index, argument in enumerate(node.args):
            function: cst.BaseExpression | cst.FunctionDef = argument.value
            if isinstance(function, cst.Name):
                function = self._functions.get(function.value, function)
            if isinstance(function, cst.FunctionDef | cst.Lambda):
                others = arguments[index + 1 :]
                if argument.keyword:  # as in sorted(paths, key=...)
                    others = arguments
                results.append(self._call_function(function, list(map(to_operand, others)), {}))
        return results

    def _read_test_parameters(self, function: cst.FunctionDef) -> dict[str, Term]:
        """Return the arguments that `@pytest.mark.parametrize` gives a function."""
        named: dict[str, Term] = {}
        for decorator in function.decorators:
            match decorator.decorator:
                case cst.Call(cst.Attribute(attr=cst.Name("parametrize")), [names, rows, *_]):
                    value = to_operand(self._evaluate(rows.value))
                    for name in to_operand(self._evaluate(names.value)).text.split(","):
                        named[name.strip()] = value
                case other:
                    self._evaluate(other)
        return named

    def _call_function(
        self, function: cst.FunctionDef | cst.Lambda, arguments: list[Term], named: dict[str, Term]
    ) -> Term:
        """Follow one of the file's own functions, and return what it may return."""
        if isinstance(function, cst.FunctionDef) and function in self._uncalled:
            self._uncalled.remove(function)
        call = (function, *flatten(arguments), *named, *flatten(list(named.values())))
        if call in self._results:
            return self._results[call]
        if function in self._entered or len(self._entered) >= _MAX_CALL_DEPTH:
            self._use_unfollowed(arguments)
            return Operand()
        self._entered.append(function)
        outer = self._variables
        self._variables = dict(outer)
        self._bind_parameters(function.params, list(arguments), named)
        self._returned.append([])
        if isinstance(function, cst.Lambda):
            self._record_return(function.body)
        else:
            self._run(function.body)
        # What a method has stored in its object is there for the others.
        for name, term in self._variables.items():
            if name.startswith("self."):
                outer[name] = term
        self._variables = outer
        self._entered.pop()
        self._results[call] = merge_terms(self._returned.pop())
        return self._results[call]

    def _bind_parameters(
        self, parameters: cst.Parameters, pending: list[Term], named: dict[str, Term]
    ) -> None:
        """Set a function's parameters. `pending` has the positional arguments, and is used up."""
        positional = [*parameters.posonly_params, *parameters.params]
        for parameter in (*positional, *parameters.kwonly_params):
            name = parameter.name.value
            if pending and parameter in positional and name not in ("self", "cls"):
                self._variables[name] = pending.pop(0)
            elif name in named:
                self._variables[name] = named[name]
            elif parameter.default:
                self._variables[name] = self._evaluate(parameter.default)
            else:
                self._variables[name] = Operand.from_variable(name)
        if isinstance(parameters.star_arg, cst.Param):
            self._variables[parameters.star_arg.name.value] = pending or [Operand()]


def _is_guard(body: cst.BaseSuite) -> bool:
    """Return whether a branch does nothing but `continue` or `return`, as a guard does."""
    if len(body.body) != 1:
        return False
    statement: cst.CSTNode = body.body[0]
    if isinstance(statement, cst.SimpleStatementLine):
        statement = statement.body[-1]
    return isinstance(statement, cst.Continue | cst.Return | cst.Raise)
