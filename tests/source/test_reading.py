import pytest

from migrate import convert_texts
from migrate.conversion import MAX_BYTES
from migrate.findings import Refusal
from migrate.source import read


@pytest.mark.parametrize(
    ("content", "code", "line", "cause"),
    [
        (b"", "invalid-shape", 1, "empty"),
        (b"# only this\n", "invalid-shape", 1, "only comments"),
        (b"a: 1\nb: caf\xe9\n", "invalid-yaml", 2, "not UTF-8"),
        ("a: 1\n".encode("utf-16"), "invalid-yaml", 1, "not UTF-8"),
        ("a: 1\n".encode("utf-16-le"), "invalid-yaml", 1, "UTF-16"),
        (b"a: 1\nb: \x07\n", "invalid-yaml", 2, "U+0007"),
        (b"[", "invalid-yaml", 1, "Not valid YAML"),
        (b"a: 1\nb: 'open\nc: 2\n", "invalid-yaml", 2, "Not valid YAML"),
        (b"a:\n\tb: 1\n", "invalid-yaml", 2, "tab"),
        ("a:\n  b:\xa01\n  c: 2\n".encode(), "invalid-yaml", 2, "no-break space"),
        (b"```yaml\na: 1\n```\n", "invalid-yaml", 1, "Markdown"),
        (b"a: 1\na: 2\n", "invalid-yaml", 2, "twice"),
        (b"a: 1\nb: &x 2\n", "invalid-yaml", 2, "anchors"),
        (b"a: 1\n---\nb: 2\n", "invalid-yaml", 2, "second YAML document"),
        (b"a: 1\n<<<<<<< HEAD\nb: 2\n=======\n", "invalid-yaml", 2, "conflict markers"),
        pytest.param(b"[" * 100_000, "too-large", 1, "deeper than 100", id="deep"),
        pytest.param(b"- " * 100_000 + b"x", "too-large", 1, "deeper than 100", id="deep-block"),
        pytest.param(b"#" * (MAX_BYTES + 1), "too-large", 1, "16 MiB", id="large"),
    ],
)
def test_a_refusal_names_line_and_cause(content, code, line, cause):
    with pytest.raises(Refusal) as refusal:
        read("x.trail.yaml", content)
    (found,) = refusal.value.findings
    assert (found.code, found.path, found.line) == (code, "x.trail.yaml", line)
    assert cause in found.message


def test_too_many_nodes_are_too_large(monkeypatch):
    monkeypatch.setattr("migrate.source.parsers.MAX_NODES", 10)
    with pytest.raises(Refusal) as refusal:
        read("x.trail.yaml", b"- x\n" * 10)
    assert refusal.value.findings[0].code == "too-large"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("ON", "ON"),
        ("007", "007"),
        ("~", None),
        ("'null'", "null"),
        ("{ text: 7:30 AM }", {"text": "7:30 AM"}),
        ("{ text: Sure? }", {"text": "Sure?"}),
        ('"\\ud83d\\ude00"', "\N{GRINNING FACE}"),
        ("Q&A *now*", "Q&A *now*"),
        ("a\u2028b", "a\u2028b"),
    ],
)
def test_scalars_are_text(text, value):
    assert read("x", f"key: {text}\n".encode()).data == {"key": value}


def test_an_unquoted_template_differs_from_a_quoted_one():
    data = read("x", b'a: {{URL}}/x\nb: "{{URL}}/x"\nc: {{URL}}/x\n').data
    assert data["a"] == data["c"]
    assert data["a"] != data["b"]


def test_a_hash_in_a_scalar_is_no_comment():
    text = b"a: 'x # 1' # one\nb: |\n  # 2\nc: x#3\n# two\n"
    assert [found.text for found in read("x", text).source.comments] == ["# one", "# two"]


def test_a_block_scalar_at_the_very_end_gains_no_newline():
    assert read("x", b"a: |\n  text").data == {"a": "text"}


@pytest.mark.parametrize(
    ("end", "value"), [("", "text"), ("\n ", "text\n"), ("\n  ", "text\n"), ("\n\n ", "text\n\n")]
)
def test_a_kept_scalar_at_the_very_end_gains_no_newline(end, value):
    assert read("x", f"a: |+\n  text{end}".encode()).data == {"a": value}


def test_an_explicit_key_that_cannot_be_moved_is_named():
    files = {"t/ios.trail.yaml": "- prompts:\n  - step: Go\n    ? maxRetries\n    : 2\n"}
    done = convert_texts(files)
    assert done.files == files
    [found] = done.findings
    assert (found.code, found.line) == ("invalid-yaml", 3) and "`name: value`" in found.message
