"""Write data as YAML the way people might: any style, any indentation, comments anywhere."""

import json
import re

PLAIN = re.compile(r"(?!null$)[A-Za-z0-9][\w ./()'-]*(?<! )|http://[\w./]+")


class Scribbler:
    def __init__(self, rng):
        self.rng = rng
        self.chatty = rng.choice([0, 0.05, 0.3])
        self.flowy = rng.choice([0, 0, 0.1, 0.4])
        self.in_scalar = False
        self.gaps = rng.choice([[" ", "  "]] * 9 + [[" ", "\t"]])
        self.steps = rng.choice([[2], [2], [4], [1, 2, 3, 5]])

    def document(self, data):
        """Bytes, as one editor or another saves them."""
        rng = self.rng
        lines = self.remarks(0) + rng.choice([[]] * 17 + [["---"], ["---"], ["%YAML 1.2", "---"]])
        if data and rng.random() > self.flowy / 8:
            lines += self.block(data, 0)
        else:
            lines.append(self.flow(data, 0) + self.aside())
        text = "\n".join(lines + self.remarks(0) + ["..."] * (rng.random() < 0.03))
        if rng.random() < 0.9 or self.in_scalar:
            text += "\n"
        if rng.random() < 0.1:
            text = "\ufeff" + text.replace("\n", "\r\n")
        return text.encode()

    def comment(self):
        rng = self.rng
        usual = ["# TODO", "#", "## a: [b", "#tight", "# - step: x # y", "# café ☕ |+"]
        return rng.choice(usual) if rng.random() < 0.3 else f"# remark {rng.randrange(10**6)}"

    def aside(self):
        return self.rng.choice(self.gaps) + self.comment() if self.says() else ""

    def says(self):
        return self.rng.random() < self.chatty

    def remarks(self, column, after_block_scalar=False):
        lines = []
        while self.says():
            shift = self.rng.choice([0, 0, 0, -column, 0 if after_block_scalar else 3])
            blank = "" if after_block_scalar else self.rng.choice(self.gaps).strip(" ")
            lines.append((blank or " " * (column + shift)) + self.comment())
            lines += [blank] * (self.rng.random() < 0.15)
        return lines

    def block(self, data, column):
        lines, pad = [], " " * column
        for key, value in data.items() if isinstance(data, dict) else ((None, v) for v in data):
            if lines:
                lines += self.remarks(column, after_block_scalar=self.in_scalar)
            head = f"{pad}-" if key is None else f"{pad}{key}:"
            lines += self.value(head, value, column, is_item=key is None)
        return lines + self.remarks(column, after_block_scalar=self.in_scalar)

    def value(self, head, value, column, is_item):
        rng, self.in_scalar = self.rng, False
        deeper = column + rng.choice(self.steps)
        if isinstance(value, str):
            return self.scalar(head, value, deeper, column)
        if value is None:
            return [head + rng.choice(["", " ~", " null"]) + self.aside()]
        if not value or rng.random() < self.flowy:
            return [f"{head} {self.flow(value, deeper)}{self.aside()}"]
        if is_item and rng.random() < 0.93:
            first, *rest = self.block(value, max(deeper, column + 2))
            return [head + first[len(head) :], *rest]
        if isinstance(value, list) and not is_item and rng.random() < 0.4:
            deeper = column
        return [head + self.aside(), *self.remarks(deeper), *self.block(value, deeper)]

    def scalar(self, head, text, deeper, column):
        rng, pad = self.rng, " " * deeper
        body = text.rstrip("\n")
        if body.strip() and body.replace("\n", "").isprintable():
            literal = rng.random() < (0.6 if "\n" in text else 0.08)
            if literal and not re.search(r"^ +$", body, re.MULTILINE) and body[0] != "\n":
                self.in_scalar = True
                chomp = {0: "-", 1: ""}.get(len(text) - len(body), "+")
                style = ">" if "\n" not in body and rng.random() < 0.5 else "|"
                digit = deeper - column if body[0] == " " or rng.random() < 0.1 else ""
                lines = [line and pad + line for line in text.removesuffix("\n").split("\n")]
                return [f"{head} {style}{digit}{chomp}{self.aside()}", *lines]
        if PLAIN.fullmatch(text) and re.search(r"\w \w", text) and rng.random() < 0.1:
            at = re.search(r"\w \w", text).start() + 1
            quote = rng.choice(["", '"'])
            return [f"{head} {quote}{text[:at]}", f"{pad}{text[at + 1 :]}{quote}{self.aside()}"]
        if rng.random() < 0.02:
            return [head + self.aside(), f"{pad}{self.word(text)}{self.aside()}"]
        return [f"{head} {self.word(text)}{self.aside()}"]

    def word(self, text):
        roll = self.rng.random()
        if PLAIN.fullmatch(text) and roll < 0.8:
            return text
        if text.isprintable() and roll > 0.9:
            return "'" + text.replace("'", "''") + "'"
        escaped = (
            c if c.isprintable() else f"\\U{ord(c):08X}"
            for c in json.dumps(text, ensure_ascii=False)
        )
        return "".join(escaped)

    def flow(self, data, column):
        if isinstance(data, str):
            return self.word(data)
        if data is None:
            return self.rng.choice(["~", "null", ""])
        if isinstance(data, dict):
            ends, parts = "{}", [f"{key}: {self.flow(v, column + 1)}" for key, v in data.items()]
        else:
            ends, parts = "[]", [self.flow(item, column + 1) for item in data]
        if not parts or self.rng.random() < 0.7:
            return f"{ends[0]}{', '.join(parts)}{ends[1]}"
        pad, lines = " " * (column + 1), [ends[0] + self.aside()]
        for at, part in enumerate(parts, 1):
            lines += [
                *self.remarks(column + 1),
                pad + part + "," * (at < len(parts)) + self.aside(),
            ]
        return "\n".join((*lines, *self.remarks(column + 1), pad + ends[1]))
