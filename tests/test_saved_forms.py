"""However an editor saved a file, it converts to what the clean one does."""

import re

import oracle
import pytest

from migrate import convert_texts

CLEAN = {
    "pay/ios.trail.yaml": """\
# Café checkout.
- config:
    id: shop/pay # never rename
- prompts:
    # Slow on simulators.
    - step: Pay
      recording:
        tools:
          - inputText:
              text: "4 # 2"
    - verify: The receipt shows
""",
    "pay.ios.shortcut.yaml": """\
id: shop_pay
shortcut:
  from: shop/cart
  to: shop/paid
# One tap.
tools:
  - tapOn:
      text: Pay # the label
""",
    "cart.waypoint.yaml": """\
id: shop/cart
# Also on the empty cart.
required:
  - selector:
      iosMaestro:
        textRegex: Café # the title
""",
}
SAME_TEXT = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed": lambda text: text.replace("\n", "\r\n", 3),
    "bom": lambda text: "\ufeff" + text,
    "no-last-newline": lambda text: text[:-1],
}
SAME_MEANING = {
    "markers": lambda text: f"---\n{text}...\n",
    "directive": lambda text: f"%YAML 1.2\n---\n{text}",
    "trailing-spaces": lambda text: text.replace("\n", "  \n"),
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n   \n"),
    "indented": lambda text: re.sub(r"(?m)^(?=.)", "   ", text),
    "tab-before-comments": lambda text: re.sub(r" (# [a-z])", r"\t\1", text),
    "wide": lambda text: re.sub(r"(?m)^( *)(- )?", lambda m: m[1] * 2 + "-   " * bool(m[2]), text),
}


def converted(path, text):
    result = convert_texts({path: text})
    assert result.ok, result.findings
    (text,) = result.files.values()
    return text


@pytest.mark.parametrize("path", CLEAN)
@pytest.mark.parametrize("form", SAME_TEXT)
def test_only_the_line_endings_differ(path, form):
    saved = SAME_TEXT[form](CLEAN[path])
    newline = re.search(r"\r\n?|\n", saved)[0]
    assert converted(path, saved) == converted(path, CLEAN[path]).replace("\n", newline)


@pytest.mark.parametrize("path", CLEAN)
@pytest.mark.parametrize("form", SAME_MEANING)
def test_data_and_comments_are_the_same(path, form):
    clean, saved = converted(path, CLEAN[path]), converted(path, SAME_MEANING[form](CLEAN[path]))
    assert oracle.load(saved.replace("\t", " ")) == oracle.load(clean)
    assert re.findall(r"# (\D.*?) *$", saved, re.M) == re.findall(r"# (\D.*)", clean)
