import subprocess
import sys
from pathlib import Path

import pytest
from legacy_tree import REPOSITORY, UNPLACED, contents, files, trail

import migrate


def texts(root):
    return {name: content.decode() for name, (content, _) in files(root).items()}


def test_a_plan_writes_only_when_applied_and_never_prints(tree, capfd):
    before = contents(tree(REPOSITORY | {"bad/ios.trail.yaml": "["}))
    plan = migrate.plan(".", rewrite_references=True)
    assert (plan.ok, contents(".")) == (False, before)
    assert [(f.code, f.path) for f in plan.findings if f.severity == "error"] == [
        ("invalid-yaml", "bad/ios.trail.yaml")
    ]
    applied = plan.apply()
    assert (applied.ok, applied.changes) == (True, plan.changes)
    after = texts(".")
    assert all(after.get(change.path) == change.text for change in plan.changes)
    assert capfd.readouterr() == ("", "")


def test_the_diff_is_that_of_the_command_even_after_applying(tree, run):
    tree(REPOSITORY)
    patch, plan = (
        run("convert", "trails", "shop", "--diff").stdout,
        migrate.plan(["trails", "shop"]),
    )
    plan.apply()
    assert plan.diff() == patch


def test_a_plan_applies_where_it_was_made(tree, monkeypatch):
    root = tree(REPOSITORY)
    plan = migrate.plan(Path("trails"))
    monkeypatch.chdir("shop")
    assert plan.apply().ok
    assert (root / "trails/pay/trail.yaml").is_file()


def test_texts_convert_as_files_do(tree):
    given = REPOSITORY | {"x.trail.yaml": UNPLACED, "bad/web.trail.yaml": "[", "old/blaze.yaml": ""}
    options = {"platform": "ios", "exclude": ["old", "ci"]}
    in_memory = migrate.convert_texts(given, **options)
    plan = migrate.plan(tree(given), **options)
    plan.apply()
    assert (in_memory.files, in_memory.findings) == (texts("."), plan.findings)
    assert not in_memory.ok


@pytest.mark.parametrize(
    ("misuse", "said"),
    [
        (lambda: migrate.plan([]), "no paths"),
        (lambda: migrate.plan("missing"), "does not exist"),
        (lambda: migrate.plan(platfrom="ios"), "Did you mean 'platform'"),
        (lambda: migrate.convert_texts({}, jobs=2), "only to files on disk"),
        (lambda: migrate.convert_texts({"blaze.yaml": b""}), "both as str"),
    ],
)
def test_misuse_raises(tree, misuse, said):
    with pytest.raises(migrate.UsageError, match=said):
        misuse()


def test_a_script_without_a_main_guard_can_use_workers(tree):
    script = """
        import migrate
        from migrate.workspace import batches

        batches.BATCH_BYTES = 1
        print(len(migrate.plan(jobs=2).changes))
    """
    tree({f"{n}/ios.trail.yaml": trail(n) for n in range(8)} | {"script.py": script})
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "16\n"
