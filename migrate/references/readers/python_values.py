"""What a Python expression may stand for: one operand, a list of such, or a dict."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from migrate.references.uses import Operand, merge_words

_FORMAT_FIELD = re.compile(r"%[sd]|\{(\w*)\}")


@dataclass(frozen=True)
class Dictionary:
    keys: list[Term]
    values: list[Term]

    def look_up(self, key: str) -> Term:
        """Return the value of a key, or any value if the key is not known."""
        for own_key, value in zip(self.keys, self.values, strict=True):
            if any_item(own_key).text == key:
                return value
        return merge_terms(self.values)


Term = Operand | list["Term"] | Dictionary


def as_list(term: Term) -> list[Term]:
    """Return what a loop over it gives. A search stands for each file that it finds."""
    if isinstance(term, Dictionary):
        return list(term.keys)
    if isinstance(term, list):
        return list(term)
    return [term]


def flatten(term: Term) -> list[Operand]:
    if isinstance(term, Operand):
        return [term]
    operands = []
    for item in as_list(term):
        operands += flatten(item)
    return operands


def any_item(term: Term) -> Operand:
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
    return replace(any_item(list(terms)), span=None)


def join_terms(parts: Sequence[Term], separator: str = "") -> Operand:
    if not parts:
        return Operand.made(".")  # as Path() is
    joined = any_item(parts[0])
    for part in parts[1:]:
        if separator:
            joined += Operand.made(separator)
        joined += any_item(part)
    return joined


def fill_template(template: Operand, arguments: Term, named: Mapping[str, Term]) -> Operand:
    """Return the text of `template % arguments`, or of `template.format(...)`."""
    if len(template.spellings) != 1:
        return template
    text = template.spellings[0]
    pending = as_list(arguments)
    result = Operand.made("")
    done = 0
    for field in _FORMAT_FIELD.finditer(text.text):
        argument: Term = Operand()
        if field[1] in named:
            argument = named[field[1]]
        elif pending:
            argument = pending.pop(0)
        result += Operand.of(text[done : field.start()])
        result += any_item(argument).used_at(None)
        done = field.end()
    return result + Operand.of(text[done:])
