"""What version 1 gave to programs and left in repositories keeps working.

`released/surface.json` and the trees `converted` and `kept` were written by commit 9dc8d73 from
`released/before`, the second with `--keep-legacy`. Commit facb2c4 wrote the trees that bear its
name, with the target in their settings. They are never regenerated.
"""

import dataclasses
import inspect
import json
import shutil
import typing
from pathlib import Path

import click
import pytest
from legacy_tree import contents

import migrate
from migrate.cli import main
from migrate.findings import CODES

RELEASED = Path(__file__).parent / "released"
SURFACE = json.loads((RELEASED / "surface.json").read_text("utf-8"))
IDS = ["library_openLoans", "library_start"]
SETTINGS = {
    "platform": '{ "trails/**" = "android" }',
    "classifier": '["kiosk-a"]',
    "named": '["sign-*"]',
    "devices": '["android-phone", "android-tablet", "ios-iphone"]',
    "parent": '{ foldable = "android" }',
    "target": '"2026.07"',
    "accept": '["padded-step", "unsupported-key:trails"]',
    "collapse": "true",
    "no-collapse": "true",
    "exclude": '["archive"]',
    "only": '["trails"]',
    "skip": '["waypoints"]',
    "keep-legacy": "true",
    "merge-twins": "true",
    "rewrite-references": "true",
    "strict": "false",
    "jobs": "1",
    "format": '"json"',
}

# Its iPhone file has a tag that the Android file lacks. The changelog gives this upgrade step.
FILLED = ("--accept", "config-filled")


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, p.default is not p.empty] for p in found]


def keys(value, prefix=""):
    """The dotted path of each key. Maps that are keyed by the user's own words end at `*`."""
    if isinstance(value, list):
        return {path for item in value for path in keys(item, prefix)}
    if not isinstance(value, dict) or prefix.endswith(("codes.", "totals.", "fields.", "tools.")):
        return set()
    named = {("*" if prefix.endswith(("cells.", "not_run.")) else k): v for k, v in value.items()}
    return {p for k, v in named.items() for p in (prefix + k, *keys(v, f"{prefix}{k}."))}


def without_scripts(root, ids):
    """Return a tree's contents, less the scripts and the listing that it must have for the ids."""
    listing = "".join(["  tools:\n", *(f"    - {name}\n" for name in ids)]).encode()
    files = contents(root)
    for name in ids:
        del files[f"trailmaps/library/tools/generated/{name}.ts"]
    if ids:
        del files["trailmaps/library/tools"], files["trailmaps/library/tools/generated"]
        manifest, is_executable = files["trailmaps/library/trailmap.yaml"]
        assert manifest.endswith(listing)
        files["trailmaps/library/trailmap.yaml"] = (manifest.removesuffix(listing), is_executable)
    return files


@pytest.fixture
def copy(tree):
    return lambda name: shutil.copytree(RELEASED / name, tree({}), dirs_exist_ok=True)


@pytest.mark.parametrize("name", SURFACE["callables"])
def test_a_call_that_worked_still_does(name):
    target, old = migrate, SURFACE["callables"][name]
    for part in name.split("."):
        target = getattr(target, part)
    new = parameters(target)
    assert new[: len(old)] == old
    assert all(has_default for _, _, has_default in new[len(old) :])


@pytest.mark.parametrize("name", SURFACE["attributes"])
def test_each_class_keeps_its_attributes(name, copy):
    copy("before")
    kind = getattr(migrate, name)
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    present = {*dir(migrate.plan() if name == "Plan" else kind), *(f.name for f in fields)}
    assert set(SURFACE["attributes"][name]) <= present


@pytest.mark.parametrize("name", SURFACE["keywords"])
def test_each_function_keeps_its_keywords(name):
    (options,) = typing.get_args(typing.get_type_hints(getattr(migrate, name))["options"])
    assert set(SURFACE["keywords"][name]) <= options.__optional_keys__


def test_misuse_is_still_a_value_error():
    assert issubclass(migrate.UsageError, ValueError)


@pytest.mark.parametrize("name", SURFACE["commands"])
def test_each_command_keeps_its_flags_and_their_choices(name):
    command = main.get_command(click.Context(main), name)
    flags = {
        flag: set(getattr(option.type, "choices", ()))
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
    }
    for flag, choices in SURFACE["commands"][name].items():
        assert set(choices) <= flags[flag], flag


@pytest.mark.parametrize("key", SETTINGS)
def test_each_setting_is_still_read(key, copy, run):
    copy("before").joinpath("trail-migrate.toml").write_text(f"{key} = {SETTINGS[key]}\n")
    assert run("convert", "--dry-run", *FILLED).exit_code == 0


def test_each_code_keeps_its_severity():
    expected = SURFACE["codes"] | {"config-filled": "error", "ignored-file": "error"}
    assert expected.items() <= {(code, it.severity) for code, it in CODES.items()}


def test_each_code_that_could_be_accepted_still_can(copy, run):
    copy("converted")
    assert run("convert").exit_code == 0
    assert run("check", "--accept", ",".join(SURFACE["acceptable"])).exit_code == 0


@pytest.mark.parametrize("arguments", SURFACE["json"])
def test_each_json_report_keeps_its_keys(arguments, copy, run):
    copy("converted" if arguments.startswith(("verify", "split")) else "before")
    words = [RELEASED / "before" if word == "BEFORE" else word for word in arguments.split()]
    report = json.loads(run(*words, "--format", "json").stdout)
    assert report["schema"] == 1
    assert set(SURFACE["json"][arguments]) <= keys(report)


def test_the_exit_codes(copy, run):
    root = copy("before")
    assert run("convert", "--dry-run", *FILLED).exit_code == 0
    assert run("convert", "--check").exit_code == 1
    assert run("convert", "--no-such-flag").exit_code == 3
    (root / "trails/ios.trail.yaml").symlink_to("nowhere")
    assert run("convert", "--dry-run").exit_code == 2


def test_converted_files_pass_and_stay(copy, run):
    root = copy("converted")
    findings = json.loads(run("check", "--format", "json").stdout)["findings"]
    assert {found["code"] for found in findings if found["severity"] == "error"} == {"stale-script"}
    assert run("verify", "--against", RELEASED / "before", *FILLED).exit_code == 0
    assert run("convert").exit_code == 0
    assert without_scripts(root, IDS) == contents(RELEASED / "converted")
    assert run("check").exit_code == 0
    assert run("verify", "--against", RELEASED / "before", *FILLED).exit_code == 0


def test_kept_files_are_recognised_and_only_deleted(copy, run):
    root = copy("kept")
    assert run("verify", "--keep-legacy", "--against", RELEASED / "before", *FILLED).exit_code == 0
    assert run("convert", "--keep-legacy").exit_code == 0
    # The shortcut's flat copies are still the tool.
    assert without_scripts(root, ["library_start"]) == contents(RELEASED / "kept")
    assert run("convert").exit_code == 0
    assert without_scripts(root, IDS) == contents(RELEASED / "converted")
    assert run("check").exit_code == 0


@pytest.mark.parametrize(
    ("target", "flags", "scripts"),
    [("no-target", [], IDS), ("2026.07", [], []), ("2026.10", ["--no-keyed-bodies"], [])],
)
def test_what_facb2c4_converted_still_verifies_and_stays(target, flags, scripts, copy, run):
    root = copy(f"facb2c4-{target}")
    assert run("verify", "--against", RELEASED / "before", *FILLED).exit_code == 0
    assert run("convert", *flags).exit_code == 0
    assert without_scripts(root, scripts) == contents(RELEASED / f"facb2c4-{target}")


def test_the_edges_that_facb2c4_left_flat_for_october_come_to_run(copy, run):
    root = copy("facb2c4-2026.10")
    assert run("convert").exit_code == 0
    assert sorted(script.stem for script in root.rglob("*.ts")) == IDS
    assert run("check").exit_code == 0
    assert run("verify", "--against", RELEASED / "before", *FILLED).exit_code == 0
