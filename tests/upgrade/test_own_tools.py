"""A tool that the repository defines is its own, whatever its name and wherever one runs."""

import subprocess
from pathlib import Path

import pytest
from legacy_tree import commit
from upgrade.samples import legacy, shortcut

from migrate import convert_texts
from migrate.model import own_tools
from migrate.model.own_tools import OwnTools, may_define_tools

CALL = "setClipboard: {text: a}"
TYPESCRIPT = """
/** Not this one. */
const helper = 1;
// export const commentedOut = trailblaze.tool(
/**
 * Copy a text.
 * Quickly.
 * @example none
 */
// a remark
export const setClipboard = trailblaze.tool<Args>({}, async () => "");
"""


def tools(files):
    found = {path: text.encode() for path, text in files.items() if may_define_tools(path)}
    return dict(OwnTools(lambda: found))


@pytest.mark.parametrize(
    ("path", "text", "description"),
    [
        ("m/tools/a.tool.yaml", "id: setClipboard\ndescription: Copy.\ntools: []\n", "Copy."),
        ("m/tools/a.yaml", "id: setClipboard\nclass: com.example.Clip\n", ""),
        ("m/shortcuts/a.ios.shortcut.yaml", shortcut("clearText: {}", name="setClipboard"), "Go."),
        ("m/tools/a.yaml", "script: a.js\nname: setClipboard\ndescription: Copy.\n", "Copy."),
        ("m/tools/a.yaml", "script: a.js\ntools:\n  - name: setClipboard\n", ""),
        ("m/tools/deep/a.ts", TYPESCRIPT, "Copy a text. Quickly."),
        ("m/tools/a.ts", 'trailblaze.tool(\n  "setClipboard", {}, run);\n', ""),
    ],
)
def test_each_way_to_define_a_tool(path, text, description):
    assert tools({path: text}) == {"setClipboard": description}
    done = convert_texts({path: text, "t/ios.trail.yaml": legacy(CALL)})
    assert f"- {CALL}" in done.files["t/trail.yaml"]
    assert not [found for found in done.findings if found.path == "t/ios.trail.yaml"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("m/tools/a.tool.yaml", "id: setClipboard\nclass: xyz.block.trailblaze.SetClipboard\n"),
        ("m/tools/a.tool.yaml", "id: [setClipboard\n"),
        ("m/tools/a.test.ts", TYPESCRIPT),
        ("m/tools/node_modules/x/a.ts", TYPESCRIPT),
        ("m/tools/list.yaml", "name: setClipboard\n"),
    ],
)
def test_what_defines_no_tool_of_the_repository(path, text):
    assert tools({path: text}) == {}


def test_nothing_is_read_until_a_name_is_asked_for():
    assert OwnTools(lambda: 1 / 0) is not None
    with pytest.raises(ZeroDivisionError):
        OwnTools(lambda: 1 / 0).get("setClipboard")


@pytest.mark.parametrize("in_git", [True, False])
def test_the_path_and_the_working_directory_do_not_matter(tree, findings, monkeypatch, in_git):
    root = tree({
        "trails/config/trailmaps/m/tools/clip.ts": TYPESCRIPT,
        "trails/copy/ios.trail.yaml": legacy(CALL),
    })  # fmt: skip
    if in_git:
        subprocess.run(["git", "init", "-q"], check=True)
    assert findings("convert", "--dry-run", "trails/copy/ios.trail.yaml") == []
    monkeypatch.chdir(root / "trails/copy")
    assert findings("convert", "--dry-run") == []
    (root / "trails/config/trailmaps/m/tools/clip.ts").unlink()
    assert [code for *_, code in findings("convert", "--dry-run")] == ["retired-tool"]


@pytest.fixture
def with_submodule(tree, monkeypatch):
    """Make `app` the working directory, with the files of `lib` as a submodule at a path."""

    def make(app, lib, path):
        root = tree({f"lib/{name}": text for name, text in lib.items()})
        tree({f"app/{name}": text for name, text in app.items()})
        commit(root / "lib")
        commit(root / "app")
        monkeypatch.chdir("app")
        add = ["git", "-c", "protocol.file.allow=always", "submodule", "add", "../lib", path]
        subprocess.run(add, check=True, capture_output=True)

    return make


@pytest.mark.parametrize("is_registered", [True, False])
@pytest.mark.parametrize(("name", "path"), [("tools/a.ts", "vendor/m"), ("a.ts", "m/tools")])
def test_a_tool_of_a_submodule_keeps_its_name(with_submodule, findings, name, path, is_registered):
    with_submodule({"t/ios.trail.yaml": legacy(CALL)}, {name: TYPESCRIPT}, path)
    if not is_registered:
        Path(".gitmodules").unlink()
    assert findings("convert") == []
    assert f"- {CALL}" in Path("t/trail.yaml").read_text()


def test_a_submodule_s_trail_has_the_tools_and_the_pin_around_it(with_submodule, findings):
    app = {"m/tools/a.ts": TYPESCRIPT, "ci.sh": "TRAILBLAZE_VERSION=2026.05.04\n"}
    with_submodule(app, {"t/ios.trail.yaml": legacy(CALL)}, "tests")
    assert findings("convert", "tests") == [("../ci.sh", 1, "error", "old-pin")]


def test_no_call_is_upgraded_while_a_trailmap_is_not_checked_out(with_submodule, findings):
    with_submodule({"t/ios.trail.yaml": legacy(CALL)}, {"tools/a.ts": TYPESCRIPT}, "trailmaps/m")
    subprocess.run(["git", "submodule", "deinit", "-f", "--all"], check=True, capture_output=True)
    assert [found[2:] for found in findings("convert")] == [("error", "empty-submodule")]
    accepted = findings("convert", "--accept", "empty-submodule")
    assert [code for *_, code in accepted] == ["retired-tool"]


def test_a_file_that_only_calls_a_tool_is_not_parsed(monkeypatch):
    parsed = []
    monkeypatch.setattr(own_tools, "read_tools", lambda path, _: parsed.append(path) or {})
    files = {
        "calls.shortcut.yaml": shortcut(CALL).encode(),
        "longer.tool.yaml": b"id: setClipboardTwice\n",
        "defines.tool.yaml": b"{id: 'setClipboard', tools: []}",
    }
    OwnTools(lambda: files).get("setClipboard")
    assert parsed == ["defines.tool.yaml"]
