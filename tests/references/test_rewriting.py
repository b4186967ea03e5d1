"""References from the command line to the disk, in a git repository."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner
from legacy_tree import BLAZE, REPOSITORY, commit, contents, trail

from migrate.cli import main
from migrate.references import search
from migrate.references.ids import OldIds
from migrate.references.review import Reviewer

OLD, NEW = "trails/pay/ios.trail.yaml", "trails/pay/trail.yaml"
ONE = {OLD: trail(1)}
PACK = {"trails/config/packs/shop/pack.yaml": "id: shop\n"}
TWO = {**ONE, "trails/pay/android.trail.yaml": trail(2)}


def stale(result):
    findings = json.loads(result.stdout)["findings"]
    return [
        (f["path"], f["line"], f["severity"]) for f in findings if f["code"] == "stale-reference"
    ]


def test_a_break_stops_the_run_but_not_the_preview(tree, run):
    saved = contents(tree({**TWO, "a.sh": f"trailblaze run {OLD}\n", "b.sh": f"true\nrm {OLD}"}))
    result = run("convert", "--format", "json")
    assert (result.exit_code, stale(result), contents(".")) == (1, [("b.sh", 2, "error")], saved)
    preview = run("convert", "--diff")
    assert f"+trailblaze run --device ios {NEW}" in preview.stdout and preview.exit_code == 1
    assert "--accept stale-reference:b.sh" in run("convert", "-n").stdout


@pytest.mark.parametrize(
    "flags", [["--accept", "stale-reference:b.sh"], ["--no-rewrite-references"]]
)
def test_a_break_can_be_left_to_the_user(tree, run, flags):
    commit(tree({**TWO, "b.sh": f"rm {OLD}"}))
    result = run("convert", *flags, "--format", "json")
    assert (result.exit_code, stale(result)) == (0, [("b.sh", 1, "warning")])
    assert Path("b.sh").read_text() == f"rm {OLD}" and Path(NEW).exists()
    assert run("verify", "--against", "HEAD").exit_code == 1
    assert run("verify", "--against", "HEAD", *flags).exit_code == 0


def test_review_shows_the_line_and_saves_the_answer(tree, run):
    tree({**TWO, "b.sh": f"true\n  rm {OLD}\n"})
    asked = CliRunner().invoke(main, ["review"], input="a\n").stdout
    assert f"b.sh:2: rm {OLD}" in asked and "Write trail.yaml" in asked
    assert run("convert").exit_code == 0


def test_the_text_report_only_counts_prose(tree, run):
    tree({**TWO, "README.md": "Each test has an ios.trail.yaml.\n"})
    assert "prose (1)" in run("convert", "-n").stdout
    assert "README.md:1" not in run("convert", "-n").stdout
    assert "README.md:1" in run("convert", "-n", "-v").stdout


@pytest.mark.parametrize(
    ("files", "script", "said"),
    [
        (
            {"blaze.yaml": trail(1).split("      rec")[0].replace("1", "2")},
            "blaze.yaml -d ios",
            "other prompts",
        ),
        (
            {"android.trail.yaml": trail(2, 3)},
            "ios.trail.yaml -d ios --no-use-recorded-steps",
            "other prompts",
        ),
        (
            {"ios.trail.yaml": "- config: {skip: Flaky}\n" + trail(1), "blaze.yaml": BLAZE},
            "blaze.yaml -d ios",
            "skip",
        ),
    ],
)
def test_a_run_is_judged_by_what_the_files_hold(tree, run, files, script, said):
    files = {f"trails/pay/{name}": text for name, text in files.items()}
    tree({**ONE, **files, "a.sh": f"trailblaze run trails/pay/{script}\n"})
    result = run("convert")
    assert result.exit_code == 1 and said in result.stdout


def test_a_rewritten_file_keeps_every_other_byte(tree, run):
    before = f"\ufeffé\r\n\ttool {OLD} \r\n\x0cend"
    tree({**ONE, "run.sh": before.encode()})
    assert run("convert").exit_code == 0
    assert Path("run.sh").read_bytes() == before.replace(OLD, NEW).encode()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_file_that_is_not_utf8_is_never_written(tree, run, encoding):
    tree({**ONE, "run.ps1": f"é\ntool {OLD}".encode(encoding)})
    assert stale(run("convert", "--format", "json")) == [("run.ps1", 2, "error")]


def test_ignored_binary_huge_and_excluded_files_are_passed_over(tree, run, monkeypatch):
    monkeypatch.setattr(search, "MAX_BYTES", 200)
    passed_over = {"build/a.sh": OLD, "app.bin": b"\0" + OLD.encode(), "huge.txt": f"{OLD}\n" * 9}
    tree({**TWO, **passed_over, ".gitignore": "build/", "old.sh": OLD, "a.txt": OLD})
    os.mkfifo("pipe")
    result = run("convert", "--exclude", "old.sh", "--format", "json")
    assert stale(result) == [("a.txt", 1, "error")]


def test_a_link_is_never_written_through(tree, run):
    root = (
        tree({f"repo/{OLD}": trail(1), "repo/run.sh": f"a {OLD}", "outside.sh": f"a {OLD}"})
        / "repo"
    )
    for name, target in (("alias.sh", "run.sh"), ("shared.sh", "../outside.sh"), ("gone.sh", "no")):
        (root / name).symlink_to(target)
    assert stale(run("convert", root, "--format", "json")) == [("repo/shared.sh", 1, "error")]


def test_an_unreadable_file_is_a_warning(tree, run, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    tree({**ONE, "run.sh": OLD})
    monkeypatch.setattr(search, "open", refuse, raising=False)
    assert "Could not be searched: Permission denied" in run("convert", "-v").stdout


def test_libcst_is_imported_only_for_a_file_that_may_name_a_trail(tree):
    tree({**ONE, **PACK, "a.py": '"smoke.trail.yaml unpacks"', "a.sh": f"tool {OLD}"})
    script = "import sys, migrate; migrate.plan('.'); print('libcst' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_renamed_ids_match_whole():
    text = """`shop/ios/cart`, then shop/ios/cart/empty.
        shop/ios/carts my/shop/ios/cart shop/ios/cart/full shop_iosOpen.shortcut.yaml
        tools.shop_iosOpen()"""
    renames = {"shop/ios/cart": "shop/cart", "shop/ios/cart/empty": "shop/cart/empty"}
    found = OldIds(renames | {"shop_iosOpen": "shop_open"}).review("notes.md", text)
    assert [(f.line, f.message.split(". ")[0]) for f in found] == [
        (1, "The id shop/ios/cart becomes shop/cart"),
        (1, "The id shop/ios/cart/empty becomes shop/cart/empty"),
        (3, "The id shop_iosOpen becomes shop_open"),
    ]


@pytest.mark.slow
def test_a_run_that_is_killed_at_any_step_ends_the_same(tmp_path, monkeypatch, run):
    call = (
        "      recording:\n        tools:\n          - seed: {file: trails/config/packs/shop/a}\n"
    )
    files = {
        **TWO,
        **PACK,
        "trails/scan/android.trail.yaml": trail(3),
        "trails/seed/android.trail.yaml": BLAZE + call,
        "trails/config/packs/shop/old/ios.trail.yaml": trail(4),
        "trail-migrate.toml": 'exclude = ["trails/config/packs/shop/old"]\n'
        'accept = ["stale-reference:all.sh"]\n',
        "a.sh": f"trailblaze run {OLD}\ntool trails/s*/*.trail.yaml\nls trails/config/packs/shop\n",
        "all.sh": "for f in trails/pay/*.trail.yaml; do trailblaze run $f; done\n",
    }

    def convert(name, steps):
        """Return the files and the references of a run that is killed after so many steps."""
        root = tmp_path / name
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        commit(root)
        left = [steps]

        def dying(real):
            def step(*arguments, **keywords):
                left[0] -= str(arguments[0]).startswith(str(root))
                if left[0] < 0:
                    raise Killed
                return real(*arguments, **keywords)

            return step

        with monkeypatch.context() as patch, suppress(Killed):
            for function in ("replace", "rename", "unlink"):
                patch.setattr(os, function, dying(getattr(os, function)))
            result = run("convert", root, "--format", "json")
        if left[0] < 0:
            result = run("convert", root, "--format", "json")
        assert result.exit_code == 0, f"{steps}: {result.stdout}"
        return left[0] < 0, (contents(root), stale(result))

    _, unbroken = convert("unbroken", 1000)
    assert unbroken[1] == [("all.sh", 1, "warning")]
    for steps in count():
        was_killed, outcome = convert(str(steps), steps)
        if not was_killed:
            break
        assert outcome == unbroken, steps
    assert steps > 8


class Killed(BaseException):
    pass


def test_outside_git_only_the_path_is_searched(tree, run):
    tree(REPOSITORY | {"ci/run.sh": f"rm {OLD}"})
    assert stale(run("convert", "trails", "-n", "--format", "json")) == []
    assert stale(run("convert", "-n", "--format", "json")) == [("ci/run.sh", 1, "error")]


def test_a_path_to_a_file_that_stays_is_not_rewritten(tree, run):
    tree(REPOSITORY | {"trails/pay/web.trail.yaml": "[", "b/ios.trail.yaml": trail(1)})
    before = contents("ci")
    for flags in (["--keep-legacy"], []):
        assert stale(run("convert", *flags, "--format", "json")) == []
        assert contents("ci") == before


def test_a_script_edited_during_the_search_stops_the_whole_run(tree, run, monkeypatch):
    expected, review = contents(tree({**ONE, "run.sh": f"tool {OLD}"})), Reviewer.review

    def edit_and_review(self, file):
        Path(file.path).write_text("edited")
        return review(self, file)

    monkeypatch.setattr(Reviewer, "review", edit_and_review)
    assert run("convert").exit_code == 2
    assert contents(".") == expected | {"run.sh": (b"edited", False)}


@pytest.mark.parametrize(
    ("path", "text", "impact"),
    [
        ("a.sh", "trailblaze waypoint show shop/ios/cart", "breaks"),
        ("a.sh", 'echo "Could not reach shop/ios/cart"', "unknown"),
        ("cart.example.json", '{"waypointId": "shop/ios/cart"}', "unknown"),
    ],
)
def test_an_old_id_breaks_only_what_runs(path, text, impact):
    (found,) = OldIds({"shop/ios/cart": "shop/cart"}).review(path, text)
    assert found.impact == impact


@pytest.mark.parametrize(
    ("arguments", "breaks"),
    [("trails/", True), ("trails/pay --all-devices", True), ("trails -d web", False), ("x", False)],
)
def test_a_directory_breaks_only_if_another_skip_would_skip_it(tree, run, arguments, breaks):
    skipped = {OLD: "- config: {skip: Flaky}\n" + trail(1), "trails/pay/web.trail.yaml": trail(2)}
    tree({**skipped, "a.sh": f"trailblaze run {arguments}\n"})
    assert bool(stale(run("convert", "--format", "json"))) == breaks


@pytest.mark.parametrize(
    ("flags", "breaks"),
    [
        ("--device android --no-use-recorded-steps", True),
        ("--no-use-recorded-steps", True),
        ("--device ios --no-use-recorded-steps", False),
        ("--device android", False),
    ],
)
def test_a_directory_with_recordings_off_breaks_if_its_prompts_change(tree, run, flags, breaks):
    longer_on_ios = {"t/android.trail.yaml": trail(1), "t/ios.trail.yaml": trail(1, 2)}
    tree({**longer_on_ios, "a.sh": f"trailblaze run t {flags}\n"})
    assert bool(stale(run("convert", "--format", "json"))) == breaks


@pytest.mark.parametrize(
    ("pattern", "repaired"), [("*.trail.yaml", "*trail.yaml"), ("t/ios.trail.yaml", None)]
)
def test_a_filter_beside_an_existing_trail_follows_if_it_prefers_no_device(
    tree, run, pattern, repaired
):
    root = tree({"t/android.trail.yaml": trail(1)})
    run("convert")
    tree({"t/ios.trail.yaml": trail(1), ".prettierignore": f"{pattern}\n"})
    assert run("convert").exit_code == (0 if repaired else 1)
    assert (root / ".prettierignore").read_text() == f"{repaired or pattern}\n"
