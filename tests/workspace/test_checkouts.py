"""Git checkouts as people have them: nested, sparse, filtered, and with their own ignore rules."""

import json
import os
import pickle
import shutil
import subprocess
from pathlib import Path

import pytest
from legacy_tree import commit, files, link, trail

from migrate.workspace.baseline import open_baseline

PAY, TIP = {"pay/ios.trail.yaml": trail(1)}, {"tip/ios.trail.yaml": trail(2)}


def git(*arguments):
    settings = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"]
    flags = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *flags, *arguments], check=True, capture_output=True)


def said(run, *arguments, exit=0):
    result = run(*arguments, "--format", "json")
    assert result.exit_code == exit, result.output
    return [(found["code"], found["path"]) for found in json.loads(result.stdout)["findings"]]


def below(directory, texts):
    return {f"{directory}/{path}": text for path, text in texts.items()}


@pytest.fixture(params=["clone", "submodule", "worktree"])
def nested(request, tree, monkeypatch):
    """The working directory is a repository, and `inner` is another, which names an outer file."""
    root = tree(below("other", TIP | {"ci.sh": "run pay/ios.trail.yaml\n"}) | below("outer", PAY))
    commit(root / "other")
    commit(root / "outer")
    monkeypatch.chdir("outer")
    commands = {
        "clone": ["clone", "../other", "inner"],
        "submodule": ["submodule", "add", str(root / "other"), "inner"],
        "worktree": ["-C", "../other", "worktree", "add", "../outer/inner"],
    }
    git(*commands[request.param])


def test_another_repository_is_left_alone_and_named(nested, run):
    before, named = files("inner"), [("nested-repository", "inner")]
    assert said(run, "convert", "--rewrite-references") == named
    assert files("inner") == before
    assert said(run, "check") == said(run, "verify", "--against", "HEAD") == named
    assert said(run, "check", "--exclude", "inner") == []
    assert said(run, "check", "--strict", "--accept", "nested-repository") == named


def test_a_repository_that_is_a_path_is_converted(nested, run):
    assert said(run, "convert", ".", "inner", "-n", "--no-rewrite-references") == [
        ("stale-reference", "inner/ci.sh")
    ]
    assert said(run, "convert", ".", "inner") == []
    assert os.listdir("inner/tip") == os.listdir("pay") == ["trail.yaml"]
    assert said(run, "verify", "inner", "--against", "HEAD") == []
    # Each is compared with its own HEAD.
    both = json.loads(run("verify", ".", "inner", "--against", "HEAD", "--format", "json").stdout)
    assert [(row["path"], row["ok"]) for row in both["repositories"]] == [(".", 1), ("inner", 1)]
    assert both["findings"] == []


def test_a_copy_without_its_git_directories_is_compared_alike(nested, run):
    shutil.copytree(".", "../copy", ignore=shutil.ignore_patterns(".git"))
    run("convert", ".", "inner")
    assert said(run, "verify", "--against", "../copy") == [("nested-repository", "inner")]
    shutil.rmtree("inner/tip")
    findings = said(run, "verify", ".", "inner", "--against", "../copy", exit=1)
    assert ("test-vanished", "inner/tip/ios.trail.yaml") in findings


def test_of_sibling_clones_only_those_with_tests_are_named(tree, run):
    root = tree(below("shop", PAY) | below("apps/till", TIP) | {"docs/README": ""})
    for name in ("shop", "apps/till", "docs"):
        commit(root / name)
    assert said(run, "convert") == [("nested-repository", p) for p in ("apps/till", "shop")]
    assert said(run, "convert", "shop", "apps/till") == []
    assert os.listdir("shop/pay") == os.listdir("apps/till/tip") == ["trail.yaml"]


@pytest.mark.parametrize("command", ["convert", "convert --check", "split", "check"])
def test_a_folder_of_only_clones_is_not_called_safe(tree, run, command):
    commit(tree(below("shop", PAY)) / "shop")
    report = json.loads(run(*command.split(), "--format", "json").stdout)
    assert report["summary"]["verdict_code"] == "nothing-judged"
    assert [found["code"] for found in report["findings"]] == ["nested-repository"]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "sarif", "github"])
@pytest.mark.parametrize("command", ["convert", "verify --against HEAD"])
def test_a_run_that_excludes_every_test_is_not_called_safe(tree, run, command, format):
    commit(tree(PAY))
    result = run(*command.split(), "--exclude", "pay", "--format", format)
    assert result.exit_code == 0
    assert "Nothing was judged" in result.stdout
    assert "Safe to merge" not in result.stdout


def test_the_users_own_ignore_rules_count(tree, run):
    commit(tree(PAY))
    tree(TIP | {".git/mine": "tip/\n"})
    git("config", "core.excludesFile", os.path.abspath(".git/mine"))
    assert said(run, "convert") == []
    assert sorted(files(".")) == ["pay/trail.yaml", *TIP]
    assert said(run, "convert", "tip") == []
    assert os.listdir("tip") == ["trail.yaml"]


def test_tracked_only_sees_what_a_commit_would(tree, run):
    tree(PAY)
    assert "needs git" in run("check", "--tracked-only").stderr
    run("convert")
    commit(".")
    tree(TIP | {"pay/web.trail.yaml": trail(3)})
    assert said(run, "check", "--tracked-only") == []
    assert said(run, "convert", "--check", "--tracked-only", "pay/trail.yaml") == []
    git("add", "tip")
    assert said(run, "check", "--tracked-only", exit=1) == [("legacy-format", *TIP)]


def test_a_sparse_checkout_hides_no_loss_and_invents_none(tree, run):
    commit(tree(PAY | TIP | {"idle/ios.trail.yaml": trail(3), "pay/b/ios.trail.yaml": trail(4)}))
    run("convert", "tip")
    commit(".")
    git("sparse-checkout", "set", "pay")
    run("convert")
    assert said(run, "verify", "--against", "HEAD") == []
    assert said(run, "verify", "--against", "HEAD^", exit=1) == [("not-checked-out", *TIP)]
    assert said(run, "verify", "pay", "--against", "HEAD^") == []
    shutil.rmtree("pay/b")
    assert said(run, "verify", "--against", "HEAD", exit=1)[0][0] == "test-vanished"


def test_a_script_that_a_sparse_checkout_hides_is_named(tree, run):
    commit(tree(PAY | {"ci/run.sh": "run pay/ios.trail.yaml\n", "docs/a.md": ""}))
    git("sparse-checkout", "set", "pay")
    hidden = [("not-checked-out", "ci/run.sh")]
    assert said(run, "convert", exit=1) == hidden
    assert os.listdir("pay") == ["ios.trail.yaml"]
    assert said(run, "convert", "--accept", "not-checked-out") == hidden
    assert said(run, "verify", "--against", "HEAD", exit=1) == hidden
    git("sparse-checkout", "disable")
    assert "ci/run.sh:1" in run("verify", "--against", "HEAD").stdout


def test_a_hidden_script_that_speaks_of_no_trail_stops_nothing(tree, run):
    commit(tree(PAY | {"server/deploy.sh": "kubectl apply -f app.yaml\n"}))
    git("sparse-checkout", "set", "pay")
    assert said(run, "convert") == said(run, "verify", "--against", "HEAD") == []


@pytest.fixture
def filtered(tree):
    tree(PAY | {".gitattributes": "*.yaml filter=rot\n"})
    link("tip/ios.trail.yaml", "../pay/ios.trail.yaml")
    git("init")
    git("config", "filter.rot.clean", "tr a-z n-za-m")
    git("config", "filter.rot.smudge", "tr a-z n-za-m")
    commit(".")


def test_a_revision_is_read_as_it_would_be_checked_out(filtered):
    with open_baseline("HEAD", [Path.cwd()], Path.cwd()) as baseline:
        assert [baseline.read(path) for path in (*PAY, *TIP)] == [trail(1).encode()] * 2


def test_a_filter_that_fails_is_quoted(filtered, run):
    run("convert")
    git("config", "filter.rot.smudge", "false")
    git("config", "filter.rot.required", "true")
    result = run("verify", "--against", "HEAD")
    assert result.exit_code == 2
    assert "git checkout-index failed" in result.stderr
    assert "smudge filter rot failed" in result.stderr


def test_a_baseline_can_go_to_a_worker(tree):
    root = tree(PAY | {"pack.yaml": "id: shop\n"})
    commit(root)
    with open_baseline("HEAD", [root], root) as baseline:
        assert baseline.read("pack.yaml") == b"id: shop\n"
        copy = pickle.loads(pickle.dumps(baseline))
        assert (copy.paths, copy.definitions) == (PAY.keys(), {"pack.yaml"})
        assert copy.read(*PAY) == trail(1).encode()


def test_gits_own_error_is_shown(tree, run, monkeypatch):
    commit(tree(PAY))
    tree({".git/config": "[broken"})
    result = run("verify", "--against", "HEAD")
    assert result.exit_code == 2
    assert "bad config line" in result.stderr
    monkeypatch.setenv("PATH", "")
    assert "Cannot run git" in run("verify", "--against", "HEAD").stderr


def test_a_patch_made_below_the_root_says_where_to_apply_it(tree, run, monkeypatch):
    root = tree(PAY)
    commit(root)
    assert "git -C" not in run("convert", "--diff").stderr
    monkeypatch.chdir("pay")
    assert f"git -C {root} apply" in run("convert", "--diff").stderr


def test_out_warns_only_of_a_file_that_differs(tree, run):
    tree(below("old", PAY | TIP) | {"new/pay/trail.yaml": "trail: [{step: Mine}]\n"})
    arguments = "convert", "old", "--out", "new", "--strict"
    assert said(run, *arguments, exit=1) == [("output-replaced", "new/pay/trail.yaml")]
    assert said(run, *arguments) == []
