"""Write an old `selector` as a `nodeSelector`: its fields move into a block, and the rest stays."""

from __future__ import annotations

from dataclasses import dataclass, field

from migrate.releases.tools import SelectorBlock, old_selector
from migrate.source import Edit, Node, edited, line_start
from migrate.upgrade import text
from migrate.upgrade.rewrite import is_template


def edits(name: str, block: SelectorBlock, keep_values: bool, call: Node) -> list[Edit]:
    """The edits that turn a call's `selector` into a `nodeSelector`.

    `name` is the block's. With `keep_values`, a field that is dropped becomes a comment.
    """
    selector = call["selector"]
    writer = _Writer(name, block, keep_values, text.indentation(selector))
    found = [text.renamed(selector, "nodeSelector"), *writer.level(selector)]
    if empty := call.get("nodeSelector"):
        found += text.removed(call, empty, keep_value=False)
    return [*text.above(call, writer.homeless), *found]


def whole_number(index: str) -> str:
    """An index as a whole number.

    Trailblaze parsed the text as a number, and cut off its fraction.
    """
    return str(int(float(index)))


@dataclass
class _Writer:
    name: str
    block: SelectorBlock
    keep_values: bool
    step: int
    homeless: list[str] = field(default_factory=list)  # comments for above the call

    def level(self, selector: Node) -> list[Edit]:
        return self._in_block(selector) if selector.is_block else self._in_flow(selector)

    def _is_field(self, key: Node) -> bool:
        return key.key in self.block.fields and key.data is not None

    def _is_dropped(self, key: Node) -> bool:
        return key.data is None or key.key in ("optional", *self.block.unused)

    def _remarks(self, dropped: Node) -> list[str]:
        said_something = dropped.data is not None and dropped.key != "optional"
        return text.remarks_for(dropped, keep_value=self.keep_values and said_something)

    def _inside(self, key: Node) -> list[Edit]:
        """The edits of one key that stays."""
        if self._is_field(key):
            return [text.renamed(key, self.block.fields[key.key or ""])]
        if key.key == old_selector().list_relation:
            return [edit for item in key.children for edit in self.level(item)]
        if key.key != "index":
            return self.level(key)
        if is_template(key.data):
            return []
        start = text.value_start(key)
        comments = key.source.between(start, key.end)
        return [(start, key.end, " ".join((whole_number(key.data), *(c.text for c in comments))))]

    def _in_block(self, selector: Node) -> list[Edit]:
        """The edits of a selector in block style.

        Each key moves as whole lines, with the comments above it.
        """
        source, keys = selector.source.text, selector.children
        margin = " " * keys[0].column
        comments = selector.source.between(selector.start, keys[0].start)
        first = comments[-count] if (count := sum(map(bool, keys[0].above))) else keys[0]
        top = line_start(source, first.start)
        after_dash = bool(source[top : first.start].strip())
        parts: list[str] = []
        fields: list[str] = []
        at, place = top, 0
        for key in keys:
            end = text.line_end(key)
            above = "" if after_dash and key is keys[0] else source[at : key.start - key.column]
            at = end + 1
            if self._is_dropped(key):
                parts.append(above + "".join(f"{margin}{line}\n" for line in self._remarks(key)))
                continue
            lines = f"{above}{margin}{edited(source, self._inside(key), key.start, end)}\n"
            if self._is_field(key):
                place = place if fields else len(parts)
                fields.append(text.shifted("\n" + lines, self.step))
            else:
                parts.append(lines)
        if fields:
            heading = f"{margin}{text.quoted_like(keys[0], self.name)}:\n"
            parts.insert(place, heading + "".join(lines[1:] for lines in fields))
        new = "".join(parts)[:-1]
        return [(first.start, at - 1, new.lstrip()) if after_dash else (top, at - 1, new)]

    def _in_flow(self, selector: Node) -> list[Edit]:
        """The edits of a selector in flow style.

        The block opens around the first run of fields, and takes in the later ones.
        """
        source, keys = selector.source.text, selector.children
        dropped = [key for key in keys if self._is_dropped(key)]
        self.homeless += [line for key in dropped for line in self._remarks(key)]
        fields = [key for key in keys if self._is_field(key)]
        start = keys.index(fields[0]) if fields else 0
        run = [key for at, key in enumerate(fields) if keys[start + at] is key]
        later = fields[len(run) :]
        found = list(text.cut_from_flow(selector, [*dropped, *later]))
        for key in keys:
            if key in run:
                opening = f"{text.quoted_like(key, self.name)}: {{" if key is run[0] else ""
                moved = later if key is run[-1] else []
                spelled = (edited(source, self._inside(k), k.start, k.end) for k in (key, *moved))
                closing = "}" if key is run[-1] else ""
                found.append((key.start, key.end, opening + ", ".join(spelled) + closing))
            elif key not in dropped and key not in later:
                found += self._inside(key)
        return found
