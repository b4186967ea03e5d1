"""The modes and flags of `convert`, as a user gives them."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from legacy_tree import REPOSITORY, UNPLACED, commit, contents, files, trail

from migrate.workspace import batches

# The repository has a web test, and only blaze.yaml served the web in `pay`.
NO_WEB_FILE = ("fallback-changed", "warning")
ELECTRON = "- config:\n    electron:\n      command: ./app\n" + trail(1)


@pytest.fixture
def report(run):
    def convert(*arguments):
        result = run("convert", *arguments, "--format", "json")
        parsed = json.loads(result.stdout)
        assert parsed["summary"]["exit_code"] == result.exit_code
        return parsed

    return convert


def verdict(parsed):
    return parsed["summary"]["exit_code"], [(f["code"], f["severity"]) for f in parsed["findings"]]


def changed(parsed):
    return {change["path"]: change["action"] for change in parsed["changes"]}


def test_every_kind_converts_and_a_second_run_changes_nothing(tree, report):
    tree(REPOSITORY)
    first = report()
    assert changed(first) == {
        "ci/run.sh": "modify",
        "shop/shortcuts/android/openCart.shortcut.yaml": "delete",
        "shop/shortcuts/ios/openCart.shortcut.yaml": "delete",
        "shop/shortcuts/openCart.shortcut.yaml": "create",
        "shop/waypoints/cart.waypoint.yaml": "modify",
        "trails/pay/android.trail.yaml": "delete",
        "trails/pay/blaze.yaml": "delete",
        "trails/pay/ios-ipad.trail.yaml": "delete",
        "trails/pay/ios.trail.yaml": "delete",
        "trails/pay/trail.yaml": "create",
        "trails/smoke.trail.yaml": "modify",
    }
    assert verdict(first) == (0, [("keyed-body", "warning"), NO_WEB_FILE])
    converted = contents(".")
    second = report("--check", "--strict")
    assert (verdict(second), changed(second), changed(report())) == ((0, []), {}, {})
    assert contents(".") == converted


@pytest.mark.parametrize(
    ("flags", "code"),
    [("--dry-run", 0), ("--diff", 0), ("--check", 1), ("--check --diff", 1), ("-n --strict", 1)],
)
def test_a_preview_writes_nothing_and_foretells_the_changes(tree, run, report, flags, code):
    before = contents(tree(REPOSITORY))
    result = run("convert", *flags.split(), "--format", "json")
    assert (result.exit_code, contents(".")) == (code, before)
    preview = json.loads(result.stderr if "--diff" in flags else result.stdout)
    assert preview["summary"]["written"] is False
    assert preview["changes"] == report()["changes"]


def test_a_bad_file_holds_back_only_its_own_unit(tree, run):
    tree(REPOSITORY | {"trails/pay/web.trail.yaml": "- prompts:\n  - step: 'Pay\n"})
    bundle = contents("trails/pay")
    result = run("convert")
    assert (result.exit_code, contents("trails/pay")) == (1, bundle)
    assert "Cannot convert 1 trail: left untouched." in result.stdout
    assert "\n  trails/pay/web.trail.yaml:" in result.stdout
    assert Path("trails/smoke.trail.yaml").read_text().startswith("trail:")


def test_a_fault_of_ours_holds_back_only_its_own_unit(tree, report, monkeypatch):
    tree(REPOSITORY)
    monkeypatch.setattr("migrate.merge.flat.convert.convert_waypoints", lambda *_: 1 / 0)
    parsed = report("--skip", "shortcuts", "--exclude", "ci")
    assert verdict(parsed) == (2, [("io-error", "error"), NO_WEB_FILE])
    assert "Internal failure (ZeroDivisionError" in parsed["findings"][0]["message"]
    assert os.listdir("trails/pay") == ["trail.yaml"]


def test_naming_one_file_selects_its_bundle_and_no_more(tree, report):
    tree(REPOSITORY | {"trails/other.trail.yaml": UNPLACED})
    report("trails/pay/ios.trail.yaml")
    assert os.listdir("trails/pay") == ["trail.yaml"]
    assert changed(report("trails/smoke.trail.yaml")) == {"trails/smoke.trail.yaml": "modify"}


@pytest.mark.parametrize("flags", [["--exclude", "ios-ipad.*"], []])
def test_a_file_that_is_left_out_is_never_deleted(tree, report, flags):
    tree(REPOSITORY | {".gitignore": "" if flags else "ios-ipad.*"})
    report(*flags)
    assert Path("trails/pay/ios-ipad.trail.yaml").read_text() == trail(3)


@pytest.mark.parametrize(
    ("flags", "folders"),
    [
        ("--only waypoints", {"waypoints"}),
        ("--only trails,shortcuts --skip trails", {"shortcuts"}),
        ("--skip shortcuts,trailheads --skip waypoints", {"pay", "smoke.trail.yaml", "run.sh"}),
    ],
)
def test_only_and_skip(tree, report, flags, folders):
    tree(REPOSITORY)
    assert {path.split("/")[1] for path in changed(report(*flags.split()))} == folders


def test_keep_legacy_warns_and_a_later_run_only_deletes(tree, report):
    tree(REPOSITORY)
    kept = report("trails", "--keep-legacy")
    assert verdict(kept) == (0, [("shadowed-trail", "warning"), NO_WEB_FILE])
    assert "delete" not in changed(kept).values()
    assert changed(report("trails", "--keep-legacy")) == {}
    assert set(changed(report("trails")).values()) == {"delete"}


@pytest.mark.parametrize("out", ["../mirror", "mirror"])
def test_out_mirrors_the_converted_files_and_leaves_the_sources(tree, report, monkeypatch, out):
    monkeypatch.chdir(tree({f"repo/{name}": text for name, text in REPOSITORY.items()}) / "repo")
    before = files(".")
    assert report("--out", out)["summary"]["exit_code"] == 0
    assert changed(report("--out", out)) == {}
    mirrored = files(out)
    shutil.rmtree(out)
    assert files(".") == before
    report("--no-rewrite-references")
    assert mirrored == dict(files(".").items() - before.items())


@pytest.mark.parametrize(
    ("flags", "code", "severity"),
    [
        ("", 1, "error"),
        ("--accept unsupported-key:other", 1, "error"),
        ("--accept unsupported-key", 0, "warning"),
        ("--accept unsupported-key:app/** --strict", 0, "warning"),
    ],
)
def test_accept_an_error(tree, report, flags, code, severity):
    tree({"app/web.trail.yaml": ELECTRON})
    assert verdict(report(*flags.split())) == (code, [("unsupported-key", severity)])
    assert os.listdir("app") == ["web.trail.yaml" if code else "trail.yaml"]


@pytest.mark.parametrize(
    ("accept", "code"),
    [("reworded", 1), ("padded-step", 0), ("padded-step:a", 0), ("padded-step:b", 1)],
)
def test_strict_fails_on_a_warning_that_is_not_accepted(tree, report, accept, code):
    tree({"a/ios.trail.yaml": trail(1), "a/web.trail.yaml": trail(1, 2)})
    assert verdict(report("--strict", "--accept", accept)) == (code, [("padded-step", "warning")])
    assert os.listdir("a") == ["trail.yaml"]


def test_the_settings_file_applies_and_a_flag_wins(tree, run):
    saved = '[tool.trail-migrate]\nformat = "json"\nplatform = {a = "ios", b = "web"}\n'
    tree({"pyproject.toml": saved} | {f"{name}/x.trail.yaml": UNPLACED for name in "abc"})
    assert json.loads(run("convert", "a", "c").stdout)["summary"]["codes"] == {"no-platform": 1}
    assert "\nConverted" in run("convert", "b", "--platform", "android", "--format", "text").stdout
    assert " ios:\n" in Path("a/x.trail.yaml").read_text()
    assert " android:\n" in Path("b/x.trail.yaml").read_text()


def test_the_suggested_command_does_what_was_previewed(tree, run):
    tree(REPOSITORY | {"my tests/x.trail.yaml": UNPLACED})
    preview = run("convert", "my tests", "-n", "--platform", "ios", "--no-collapse", "-j1").stdout
    assert run(*shlex.split(preview.splitlines()[-1].partition("trail-migrate")[2])).exit_code == 0
    assert " ios:\n" in Path("my tests/x.trail.yaml").read_text()
    assert "trail.yaml" not in os.listdir("trails/pay")


def test_the_output_depends_neither_on_jobs_nor_on_the_working_directory(tree, run, monkeypatch):
    odd = {"bad/ios.trail.yaml": "[", "lone.trail.yaml": UNPLACED, "e/web.trail.yaml": ELECTRON}
    bundles = {f"{n}/ios.trail.yaml": trail(n) for n in range(8)}
    root = tree(REPOSITORY | odd | bundles)
    commit(root)
    monkeypatch.setattr(batches, "BATCH_BYTES", 1)
    outputs = set()
    for directory, jobs in ((root, 1), (root / "trails/pay", 2), (root.parent, 3)):
        monkeypatch.chdir(directory)
        result = run("convert", os.path.relpath(root), "--diff", "--format=json", "--jobs", jobs)
        outputs.add((result.exit_code, result.stdout, result.stderr))
    ((code, patch, _),) = outputs
    assert (code, patch.count("\nnew file mode")) == (1, 10)


def test_the_text_does_not_depend_on_the_working_directory_outside_git(tree, run, monkeypatch):
    root = tree({f"{copy}/{name}": text for name, text in REPOSITORY.items() for copy in "ab"})
    run("convert", "a")
    monkeypatch.chdir("b/trails")
    run("convert", "..")
    assert contents(root / "a") == contents(root / "b")


def test_the_summary_of_the_corpus_fits_a_screen(shared, run):
    result = run("convert", shared / "corpus/legacy", "--dry-run")
    assert result.stdout.splitlines()[1].startswith("Would convert")
    assert len(result.stdout.splitlines()) <= 36


def test_a_second_run_still_counts_a_keyed_edge_with_no_script(tree, run):
    tree(REPOSITORY)
    for _ in range(2):
        assert run("convert").stdout.startswith("Converted, with 1 thing that will not run.")
    assert "1 shortcut is keyed outside any trailmap" in run("convert", "--dry-run").stdout


def test_the_suggested_check_has_the_flags_that_decided_the_result(tree, run):
    tree({"t/ios.trail.yaml": trail(1)})
    result = run("convert", "--no-collapse", "--target", "2026.10", "--parent", "kiosk=ios")
    assert "trail-migrate check --parent kiosk=ios --target 2026.10\n" in result.stdout
