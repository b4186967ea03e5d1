"""The pure parser reads whatever the C parser does, and gives the same nodes."""

import os
import random
from pathlib import Path

import pytest
from drift import Drift
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from scribble import Scribbler

from migrate.findings import Refusal
from migrate.source import parsers, read, read_text

PROJECT = Path(__file__).resolve().parents[2]
EXAMPLES = int(os.environ.get("EXAMPLES", "60"))
PIECES = [
    *["a", "b", "é", "😀", ": ", ": ", ":\n", "- ", "- ", "\n", "\n", "\n  ", "\n    ", " ", "  "],
    *[":", "-", "?", "? ", ",", ", ", "[", "]", "{", "}", "'", '"', "'x'", '"y"', "\t", "\\"],
    *[" # c\n", "#", "|\n", "|+\n", ">-\n", "|2\n", "|", "!t ", "---\n", "...\n", "%YAML 1.2\n"],
]


def shape(raw):
    """All that the rest of the package reads of a node."""
    marks = [(mark.index, mark.line, mark.column) for mark in (raw.start_mark, raw.end_mark)]
    if type(raw) is ScalarNode:
        return raw.value, raw.style or None, marks
    parts = [part for pair in raw.value for part in pair] if type(raw) is MappingNode else raw.value
    return type(raw), bool(raw.flow_style), marks, [shape(part) for part in parts]


@pytest.fixture
def agree(monkeypatch):
    """Assert that both parsers give a text the same nodes. Returns whether the C parser read it."""

    def by(parser, text):
        monkeypatch.setattr("migrate.source.compose.parse", lambda t: (compose(parser, t), parser))
        document = read_text("x", text)
        return shape(document.root.raw), document.flaws

    def compose(parser, text):
        return parser(text).get_single_node()

    def check(text):
        try:
            fast = by(parsers.FastParser, text)
        except (Refusal, YAMLError):
            return False
        if fast[0][0] not in (MappingNode, SequenceNode):  # no file of Trailblaze's is a scalar
            return False
        assert by(parsers.PureParser, text) == fast, text
        return True

    return check


def texts_below(directory):
    return [path.read_bytes().decode(errors="replace") for path in directory.rglob("*.yaml")]


@pytest.mark.parametrize("directory", ["golden", "docs/example", "tests/released"])
def test_on_every_fixture(agree, directory):
    texts = set(texts_below(PROJECT / directory))
    assert sum(map(agree, texts)) > 0.9 * len(texts)


def test_on_the_corpus(agree, shared):
    texts = set(texts_below(shared / "corpus"))
    assert sum(map(agree, texts)) > 0.9 * len(texts)


def test_on_invented_trails(agree):
    read_by_both = 0
    for rng in map(random.Random, range(EXAMPLES)):
        drift = Drift(rng)
        existing = Scribbler(rng).document(drift.unified(drift.plot(), newest=True))
        read_by_both += sum(agree(text.decode()) for text in (existing, *drift.bundle().values()))
    assert read_by_both > EXAMPLES


def test_on_jumbled_syntax(agree):
    rng = random.Random(0)
    texts = ("".join(rng.choices(PIECES, k=rng.randint(2, 9))) for _ in range(100 * EXAMPLES))
    assert sum(map(agree, texts)) > 3 * EXAMPLES


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("%YAML 1.2\n---\na: {at: 7:30, b:}\n", {"a": {"at": "7:30", "b": None}}),
        ("- {hideKeyboard:}\n...\n...\n", [{"hideKeyboard": None}]),
        ("{a:, b: [c:d, e?]}\n", {"a": None, "b": ["c:d", "e?"]}),
        ("a: b\tc\n\t\nd: {e: :f}\n", {"a": "b\tc", "d": {"e": ":f"}}),
    ],
)
def test_what_only_the_pure_parser_reads(text, data):
    assert parsers.parse(text)[1] is parsers.PureParser
    assert read("x", text.encode()).data == data


def test_a_file_past_the_node_limit_never_reaches_the_pure_parser(monkeypatch):
    monkeypatch.setattr(parsers, "MAX_NODES", 100)
    monkeypatch.setattr(parsers.PureParser, "get_single_node", None)
    with pytest.raises(Refusal) as refusal:
        read_text("x", '- {at:, sure: a?, face: "\\ud83d\\ude00"}\n\t# note\n' + "- x\n" * 100)
    assert refusal.value.findings[0].code == "too-large"


@pytest.mark.parametrize(
    "last", ["x", '"\\ud83d\\ude00"', "- " * 2000], ids=["small", "pure", "large"]
)
def test_the_depth_limit_is_the_same_for_every_parser(last):
    def nested(levels):
        return (
            "[" * levels + last + "]" * levels if last[0] != "-" else "- " * levels + f"x #{last}"
        )

    assert read_text("x", nested(100)).data
    with pytest.raises(Refusal) as refusal:
        read_text("x", nested(101))
    assert refusal.value.findings[0].code == "too-large"


def refusal_of(text):
    try:
        read_text("x", text)
    except Refusal as refusal:
        return refusal.findings
    return None


LONG_TRAIL = (
    "- prompts:\n" + "  - step: Go\n    recording:\n      tools:\n      - tap: {x: 1}\n" * 2000
)


@pytest.mark.parametrize(
    ("typo", "line", "cause"),
    [
        ("  - step: a: b\n", 8002, "mapping values are not allowed"),
        ("  - step: 'open\n  - step: b\n", 8002, "unexpected end of stream"),
        ("  - step: a\n\t  b: c\n", 8003, "tab"),
        (" - step: a\n" + LONG_TRAIL, 8002, "while parsing a block collection"),
        ("---\n- b\n", 8002, "second YAML document"),
    ],
    ids=["colon", "quote", "tab", "indentation", "document"],
)
def test_the_pure_parser_reads_only_an_excerpt_before_a_typo(monkeypatch, typo, line, cause):
    lengths = []
    compose = parsers.PureParser.get_single_node

    def measured(parser):
        lengths.append(len(parser.buffer))
        return compose(parser)

    monkeypatch.setattr(parsers.PureParser, "get_single_node", measured)
    (found,) = refusal_of(LONG_TRAIL + typo)
    assert found.line == line and cause in found.message
    assert sum(lengths) < 21_000


def test_an_excerpt_gets_the_verdict_of_the_whole_text(monkeypatch):
    rng = random.Random(0)
    texts = sorted(text for text in texts_below(PROJECT / "golden") if 500 < len(text) < 2500)
    refused = 0
    for text in rng.choices(texts, k=EXAMPLES):
        at = rng.randrange(200, len(text))
        text = text[:at] + "".join(rng.choices(PIECES, k=2)) + text[at + rng.randrange(3) :]
        monkeypatch.setattr(parsers, "_EXCERPT_SIZE", len(text) + 1)
        whole = refusal_of(text)
        monkeypatch.setattr(parsers, "_EXCERPT_SIZE", 200)
        assert refusal_of(text) == whole, text
        refused += whole is not None
    assert refused > EXAMPLES / 5
