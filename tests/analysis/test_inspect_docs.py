import re
import shutil
from html import unescape
from pathlib import Path

import pytest

DOCS = Path(__file__).resolve().parents[2] / "docs"
SESSIONS = {
    command: output
    for page in ("inspect.md", "graph.md")
    for command, output in re.findall(
        r"```console\n\$ trail-migrate (.*)\n((?s:.*?))```", (DOCS / page).read_text("utf-8")
    )
}


@pytest.fixture(autouse=True)
def example(tree):
    shutil.copytree(DOCS / "example", tree({}) / "docs/example")


@pytest.mark.parametrize("command", SESSIONS)
def test_the_docs_show_what_a_run_prints(run, command):
    assert run(*command.split()).stdout == SESSIONS[command]


def test_the_picture_shows_the_example(run):
    labels = re.findall(r'label="(.*?)"', run("graph", "--format", "dot").stdout)
    drawn = re.findall(r">(.*)</text>", (DOCS / "example-graph.svg").read_text("utf-8"))
    assert sorted(map(unescape, drawn)) == sorted(labels)
