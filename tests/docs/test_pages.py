"""The docs agree with the finding codes, the command line, the layers and each other."""

import re
import tomllib
from pathlib import Path
from urllib.parse import unquote

import click
import pytest

from migrate.cli import main
from migrate.findings import CODES

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *(`{3,}).*\n((?s:.*?))^ *\1 *$", re.MULTILINE)
SPAN = re.compile(r"(`+)((?s:.+?))\1")
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|^\[[^]]+\]: +(\S+)", re.MULTILINE)
# The arguments end where the shell would end them. The `|` of `[--diff | --check]` is no pipe.
COMMAND = re.compile(
    r"(?:^|[$(]|&&|\S*/bin/)\s*trail-migrate +((?:[^#|>;&\n]|\| *-)*)", re.MULTILINE
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(text):
    """The anchors that GitHub gives to the headings."""
    found = set()
    for heading in re.findall(r"^#+ +(.*)", FENCE.sub("", text), re.MULTILINE):
        anchor = slug = re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-")
        repeat = 0
        while anchor in found:
            repeat += 1
            anchor = f"{slug}-{repeat}"
        found.add(anchor)
    return found


def broken_links(page):
    prose = SPAN.sub("", FENCE.sub("", page.read_text("utf-8")))
    for inline, defined in LINK.findall(prose):
        link = inline or defined
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target.read_text("utf-8"))):
            yield link


def unknown_usage(text):
    """The commands and flags that the text shows and the program lacks."""
    blocks = [block.replace("\\\n", " ") for _, block in FENCE.findall(text)]
    spans = [span.replace("\n", " ") for _, span in SPAN.findall(FENCE.sub("", text))]
    for arguments in COMMAND.findall("\n".join(blocks + spans)):
        command = main
        if name := re.match(r"[a-z][\w-]*", arguments):
            command = main.get_command(click.Context(main), name[0])
            if command is None:
                yield name[0]
                continue
        options = command.get_params(click.Context(command, **main.context_settings))
        known = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        for flag in re.findall(r"(?<![^\s[|])--?[a-z][\w-]*", arguments):
            if flag not in known:
                yield f"{command.name} {flag}"


def test_each_code_has_one_row_with_its_severity():
    def severity(code):
        word = "either" if code.also_warning else code.severity
        return word if code.permits is None else f"{word}, acceptable"

    rows = re.findall(
        r"(?m)^\| `(\S+)` \| (.+?) \|", (ROOT / "docs/findings.md").read_text("utf-8")
    )
    assert rows == sorted((name, severity(code)) for name, code in CODES.items())


def test_the_code_map_has_the_enforced_layers():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    enforced = project["tool"]["importlinter"]["contracts"][0]["layers"]
    section = (
        (ROOT / "docs/code-map.md").read_text("utf-8").split("\n## Layers")[1].split("\n## ")[0]
    )
    cells = re.findall(r"(?m)^\| (`.+?) \|", section)
    assert ["__main__", *(" | ".join(re.findall(r"`(\w+)", cell)) for cell in cells)] == enforced


def test_the_code_map_names_files_that_exist():
    text = (ROOT / "docs/code-map.md").read_text("utf-8")
    named = re.findall(r"`(\w[\w/]*(?:/|\.py|\.toml))[` ]", text)
    places = [ROOT / "migrate", ROOT / "golden"]
    missing = [
        name
        for name in named
        if not (ROOT / name).exists() and not any(any(place.rglob(name)) for place in places)
    ]
    assert named and missing == []


@each_page
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


@each_page
def test_commands_and_flags_exist(page):
    assert list(unknown_usage(page.read_text("utf-8"))) == []


def test_a_broken_link_is_noticed(tree):
    root = tree(
        {
            "a.md": "[1](b.md#show-one-file) [2](b.md#no) [3](c.md) [4](#no) `[5](d.md)`\n",
            "b.md": "## `show`: one file\n```sh\n# no\n```\n",
        }
    )
    assert list(broken_links(root / "a.md")) == ["b.md#no", "c.md", "#no"]


def test_a_wrong_command_or_flag_is_noticed():
    text = (
        "```sh\n$ trail-migrate check --strict \\\n  --diff  # --no\n"
        ".venv/bin/trail-migrate graph --dot | dot --no\n"
        "trail-migrate split [--diff | --keep]\n```\n"
        "Run `trail-migrate lint` or `trail-migrate --help`.\n"
    )
    assert list(unknown_usage(text)) == ["check --diff", "graph --dot", "split --keep", "lint"]
