"""The proof reads a script's text, and passes only one that does what its edge says."""

import os
from pathlib import Path

import pytest
from legacy_tree import commit
from scripted_shop import APP, EDGE, JULY, MANIFEST, OCTOBER, ON_IOS, SCRIPT, SWIPE, TAP, edge

from migrate import convert_texts
from migrate.conversion import Options
from migrate.proof.script import judge_script
from migrate.proof.script_reader import split_tokens
from migrate.source import read_text

HEADER = """\
parameters:
  - {name: query, type: string}
  - {name: size, type: integer, required: false, default: 3}
  - {name: note, type: string, required: false}
"""
CALLS = [
    "inputText: {text: '{{params.query}}', hideKeyboardAfter: False}",
    "shop_seed: {words: ['{{params.note}}', 'a {{params.note}} {{params.size}} ${user}']}",
    "hideKeyboard: {reasoning: In the way}",
    "mobile_maestro: {commands: [back]}",
]
BY_PLATFORM = edge(header=HEADER, android=CALLS, ios=[TAP, SWIPE])
BY_DEVICE = edge(android=[], ios=[TAP], ios_ipad=[SWIPE])


def generate(source):
    return convert_texts({MANIFEST: APP, EDGE: source}, target="2026.10").files[SCRIPT]


def judge(source, script):
    options = Options(target="2026.10")
    return judge_script(read_text(EDGE, source), SCRIPT, script, options, is_named=False)


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (BY_PLATFORM, "x: 1", "x: 2"),
        (BY_PLATFORM, "x: 1,", "x: 1, longPress: true,"),
        (BY_PLATFORM, "await tools.swipe", "tools.swipe"),
        (BY_PLATFORM, "await tools.swipe", "// await tools.swipe"),
        (BY_PLATFORM, "await tools.swipe", "if (false) await tools.swipe"),
        (BY_PLATFORM, "await tools.swipe", 'return "Done."; await tools.swipe'),
        (BY_PLATFORM, "await tools.swipe", "// \u2028await tools.wait({});\nawait tools.swipe"),
        (BY_PLATFORM, 'return "Done.";', ""),
        (BY_PLATFORM, 'case "ios":', 'case "web":'),
        (BY_PLATFORM, 'case "ios":', 'case "web": case "ios": case "android":'),
        (BY_PLATFORM, '["android", "ios"]', '["android"]'),
        (BY_PLATFORM, "surfaceToLlm: false", "surfaceToLlm: true"),
        (BY_PLATFORM, "surfaceToLlm: false", "surfaceToLlm: false, requiresHost: true"),
        (BY_PLATFORM, "const shop_go", "const shop_went"),
        (BY_PLATFORM, '"Go."', '"Stop."'),
        (BY_PLATFORM, "?? 3", "?? 4"),
        (BY_PLATFORM, "?? undefined", "?? null"),
        (BY_PLATFORM, "size?: number", "size?: string"),
        (BY_PLATFORM, "input.query == null", "input.note == null"),
        (BY_PLATFORM, "query = input.query", "query = input.note ?? undefined"),
        (BY_PLATFORM, "text: query", 'text: "{{params.query}}"'),
        (BY_PLATFORM, "text: query", "text: String(query)"),
        (BY_PLATFORM, 'String(note ?? "")', "String(note)"),
        (BY_PLATFORM, '" ${user}"', "` ${user}`"),
        (BY_PLATFORM, ".filter((item) => item !== undefined)", ""),
        (BY_PLATFORM, "hideKeyboardAfter: false", "hideKeyboardAfter: true"),
        (BY_PLATFORM, "hideKeyboard({})", 'hideKeyboard({ reasoning: "a" })'),
        (BY_PLATFORM, "{ back: {} }", '"back"'),
        (BY_PLATFORM, "\n);\n", "\n);\nglobalThis.x = 1;\n"),
        (BY_DEVICE, '"ios", "ios-ipad"]', '"ios"]'),
        (BY_DEVICE, '{ android: "android" }', '{ android: "android", ios: "ios" }'),
        (BY_DEVICE, '{ android: "android" }', "{}"),
        (BY_DEVICE, "undefined> = {}", 'undefined> = { "ios-iphone": "android" }'),
        (BY_DEVICE, "undefined> = {}", 'undefined> = { ios: "ios" }'),
        (BY_DEVICE, ".reverse()", ""),
    ],
)
def test_a_script_that_differs_fails(source, old, new):
    script = generate(source)
    assert old in script and judge(source, script) == []
    found = judge(source, script.replace(old, new, 1))
    assert {(each.code, each.severity) for each in found} == {("verify-failed", "error")}


@pytest.mark.parametrize("source", [BY_PLATFORM, BY_DEVICE])
def test_no_line_of_code_can_go_unnoticed(source):
    lines = generate(source).splitlines(keepends=True)
    for index, line in enumerate(lines):
        is_code = line.strip() and not line.lstrip().startswith(("/", "*"))
        if is_code and "supportedPlatforms" not in line:  # without that, a device throws instead
            assert judge(source, "".join(lines[:index] + lines[index + 1 :])), line


def test_a_string_has_the_value_that_javascript_gives_it():
    first, second, _ = split_tokens(r""""\ud83c\udf75 \"\\n" '\'\n'""")
    assert (first.text, second.text) == ('🍵 "\\n', "'\n")


def test_verify_fails_a_changed_script_whose_edge_has_not_changed(tree, run):
    root = tree({MANIFEST: APP, EDGE: edge(ios=[TAP])})
    run("convert")
    commit(root)
    assert run("verify", "--against", "HEAD").exit_code == 0
    Path(SCRIPT).write_text(Path(SCRIPT).read_text().replace("x: 1", "x: 7"))
    result = run("verify", "--against", "HEAD")
    assert result.exit_code == 1 and '`x` was "1" and is "7"' in result.stdout


@pytest.mark.parametrize("flags", [(), OCTOBER, (*JULY, "--keyed-bodies")])
def test_verify_fails_an_edge_whose_script_is_gone(tree, run, flags):
    commit(tree({MANIFEST: APP, ON_IOS: edge(tools=[TAP])}))
    run("convert", *flags)
    os.remove(SCRIPT)
    assert run("verify", "--against", "HEAD", *flags).exit_code == 1


def test_verify_fails_a_script_that_july_would_not_find(tree, run):
    commit(tree({MANIFEST: APP, ON_IOS: edge(tools=[TAP])}))
    run("convert", *JULY, "--keyed-bodies")
    tree({MANIFEST: APP})
    assert run("verify", "--against", "HEAD", *JULY, "--keyed-bodies").exit_code == 1
