"""Git treats each result as it treated its sources: a rule is repaired, or the unit is held."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from legacy_tree import BLAZE, WAYPOINT, commit, files, shortcut, trail

IOS, ANDROID, NEW = "t/pay/ios.trail.yaml", "t/pay/android.trail.yaml", "t/pay/trail.yaml"
PAY = {IOS: trail(1), ANDROID: trail(2)}
OLD_PACK, NEW_PACK = "trails/config/packs/cafe", "trails/config/trailmaps/cafe"
PACK = {f"{OLD_PACK}/pack.yaml": "id: cafe\n", f"{OLD_PACK}/tools/seed.ts": "export {};\n"}
ENV = {f"{OLD_PACK}/tools/.env": "PIN=1\n"}


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def staged():
    git("add", "--all")
    return set(git("ls-files").splitlines())


def attribute(name, path):
    return git("check-attr", name, path).split()[-1]


@pytest.fixture
def converts(run):
    def convert(*arguments):
        result = run("convert", *arguments, "--format", "json")
        assert result.exit_code == 0, result.output
        assert run("convert", "--check").exit_code == 0
        return json.loads(result.stdout)["findings"]

    return convert


@pytest.fixture
def holds(run):
    """Return the message of a command that fails for git's sake, and changes nothing."""

    def refuse(*arguments, command="convert"):
        before = files(".")
        result = run(command, *arguments, "--format", "json")
        assert (result.exit_code, files(".")) == (1, before), result.output
        findings = json.loads(result.stdout)["findings"]
        (error,) = [found for found in findings if found["severity"] == "error"]
        assert error["code"] == "git-rule"
        return f"{error['path']}: {error['message']}"

    return refuse


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (".gitignore", "*.yaml\n!*.trail.yaml\n", "*.yaml\n!*.trail.yaml\n!trail.yaml\n"),
        ("t/.gitignore", "*.yaml\n!*/*.trail.yaml", "*.yaml\n!*/*.trail.yaml\n!*/trail.yaml"),
        (
            ".gitignore",
            "\ufeff*.yaml\r\n!*.trail.yaml\r\n# end\r\n",
            "\ufeff*.yaml\r\n!*.trail.yaml\r\n!trail.yaml\r\n# end\r\n",
        ),
        (
            ".gitignore",
            "*.yaml\n!ios.trail.yaml\n!android.trail.yaml\n",
            "*.yaml\n!ios.trail.yaml\n!/t/pay/trail.yaml\n!android.trail.yaml\n",
        ),
    ],
)
def test_an_exception_follows_the_files(tree, converts, file, before, after):
    commit(tree(PAY | {file: before.encode()}))
    converts()
    assert Path(file).read_bytes() == after.encode()
    assert staged() == {file, NEW}


def test_a_repair_exposes_no_other_file(tree, converts):
    commit(tree(PAY | {".gitignore": "*.yaml\n!*.trail.yaml\n", "mine/trail.yaml": "secret"}))
    converts()
    assert staged() == {".gitignore", NEW}


def test_a_repository_inside_another_is_repaired_by_its_own_files(tree, run, monkeypatch):
    rules = "*.yaml\n!*.trail.yaml\n"
    commit(tree({".gitignore": rules}))
    inner = PAY | {".gitignore": rules, "mine/trail.yaml": "secret"}
    commit(tree({f"lib/{path}": text for path, text in inner.items()}) / "lib")
    assert run("convert", ".", "lib").exit_code == 0
    assert Path(".gitignore").read_text() == rules
    monkeypatch.chdir("lib")
    assert staged() == {".gitignore", NEW}


@pytest.mark.parametrize("flag", ["--no-rewrite-references", "--exclude=.gitattributes"])
def test_a_rule_that_may_not_be_edited_holds_the_unit(tree, holds, flag):
    commit(tree(PAY | {".gitattributes": "*.trail.yaml filter=crypt\n"}))
    assert "would not pass through the filter crypt" in holds(flag)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_filter_follows_the_files_and_no_other(tree, converts, in_git):
    rules = "t/**/*.trail.yaml  filter=crypt diff=crypt\n"
    tree(PAY | {"t/pay/blaze.yaml": BLAZE, "u/ios.trail.yaml": trail(3), ".gitattributes": rules})
    if in_git:
        commit(".")
    converts()
    added = "t/**/trail.yaml  filter=crypt diff=crypt\n"
    assert Path(".gitattributes").read_text() == rules + added


def test_a_test_that_was_in_the_clear_stays_so(tree, converts):
    rules = {".gitattributes": "*.trail.yaml filter=crypt\n"}
    commit(tree({"a b/ios.trail.yaml": trail(1), "u/trail.yaml": "trail: [{step: Go}]\n"} | rules))
    converts()
    assert attribute("filter", "a b/trail.yaml") == "crypt"
    assert attribute("filter", "u/trail.yaml") == "unspecified"


def test_a_file_in_the_clear_that_takes_in_an_encrypted_one_is_encrypted(tree, converts):
    commit(tree({ANDROID: trail(2)}))
    converts()
    tree({IOS: trail(1), ".gitattributes": "*.trail.yaml filter=crypt\n"})
    converts()
    assert attribute("filter", NEW) == "crypt"


def test_a_macro_and_other_attributes_follow(tree, converts):
    rules = "[attr]secret filter=crypt\n*.trail.yaml secret\n*.trail.yaml eol=lf\n"
    commit(tree(PAY | {".gitattributes": rules}))
    assert converts() == []
    assert (attribute("filter", NEW), attribute("eol", NEW)) == ("crypt", "lf")


def test_an_attribute_that_cannot_follow_is_named(tree, converts):
    commit(tree(PAY))
    tree({".git/info/attributes": "*.trail.yaml merge=union\n"})
    (found,) = converts()
    assert "lacks its git attributes: merge" in found["message"]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({".git/info/attributes": "*.trail.yaml filter=lfs"}, "Give that path `filter=lfs`"),
        ({".gitattributes": "ios.trail.yaml filter=crypt"}, f"{IOS}: Git passes this file"),
        ({".gitattributes": "trail.yaml filter=lfs"}, "would pass through the filter lfs"),
        ({".git/info/exclude": "*.yaml\n!*.trail.yaml"}, "Change .git/info/exclude:1"),
    ],
)
def test_no_script_is_rewritten_for_a_unit_that_is_held(tree, holds, rules, cause):
    commit(tree(PAY | {"run.sh": f"trailblaze run {IOS} --device ios\n"}))
    tree(rules)
    assert cause in holds()


def test_a_held_unit_does_not_hold_the_others(tree, run):
    rules = "t/pay/ios.trail.yaml filter=crypt\nu/*.trail.yaml filter=crypt\n"
    commit(tree(PAY | {"u/ios.trail.yaml": trail(3), ".gitattributes": rules}))
    assert run("convert").exit_code == 1
    assert staged() == {*PAY, "u/trail.yaml", ".gitattributes"}
    assert Path(".gitattributes").read_text() == rules + "u/trail.yaml filter=crypt\n"


def test_an_ignored_device_file_stays_out_of_the_result(tree, run, holds):
    commit(tree({ANDROID: trail(2), IOS: trail(4242), ".gitignore": "ios.trail.yaml\n"}))
    assert f"{IOS}: Git ignores this file, but not {ANDROID}" in holds(IOS, ANDROID)
    run("convert")
    assert IOS not in staged()
    assert "4242" not in git("diff", "--cached")


def test_an_ignored_test_stays_ignored(tree, run):
    commit(tree(PAY | {".gitignore": "t/*/*.trail.yaml\n"}))
    assert run("convert", *PAY).exit_code == 0
    assert (os.listdir("t/pay"), staged()) == (["trail.yaml"], {".gitignore"})


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_file_that_git_overlooks_is_held(tree, holds, mark):
    commit(tree(PAY))
    git("update-index", mark, IOS)
    assert holds().startswith(f"{IOS}: Git was told to overlook")
    assert "would commit its copy" in holds("--out", "new")


def test_a_script_that_git_overlooks_is_not_repaired_in_vain(tree, run):
    before = files(tree({IOS: trail(1), "run.sh": f"trailblaze run {IOS}\n"}))
    commit(".")
    git("update-index", "--skip-worktree", "run.sh")
    result = run("convert")
    assert (result.exit_code, files(".")) == (1, before)
    assert "run.sh:1" in result.stdout


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        (["/*", "!ios.trail.yaml"], f"It belongs with {IOS}"),
        (["*.trail.yaml"], "outside the sparse checkout"),
    ],
)
def test_a_sparse_checkout_that_cuts_through_a_test(tree, holds, patterns, cause):
    commit(tree(PAY))
    git("sparse-checkout", "set", "--no-cone", *patterns)
    assert cause in holds()


def test_a_sparse_checkout_of_whole_tests(tree, converts):
    commit(tree(PAY | {"u/ios.trail.yaml": trail(3)}))
    git("sparse-checkout", "set", "t/pay")
    converts()
    assert staged() == {NEW, "u/ios.trail.yaml"}


def test_a_pack_stays_inside_the_sparse_checkout(tree, holds):
    commit(tree(PACK))
    git("sparse-checkout", "set", "trails/config/packs")
    assert "outside the sparse checkout" in holds()


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        (".gitignore", "**/trails/config/packs/*/tools/.env"),
        (".gitignore", "trails/config/packs/**/.env"),
        ("trails/config/.gitignore", "/packs/cafe/tools/.*"),
        (".gitignore", ".env"),
        (f"{OLD_PACK}/.gitignore", "/tools/.env"),
    ],
)
@pytest.mark.parametrize("has_secret", [True, False])
def test_a_packs_secret_stays_ignored_for_everybody(tree, converts, file, rule, has_secret):
    commit(tree(PACK | {file: f"{rule}\n"}))
    if has_secret:
        tree(ENV)
    converts()
    tree({f"{NEW_PACK}/tools/.env": "PIN=1\n"})
    if not file.startswith(OLD_PACK):
        tree(ENV)  # where git leaves a colleague's copy
    assert not [path for path in staged() if path.endswith(".env")]


def test_a_packs_rule_does_not_spread_to_another_trailmap(tree, converts):
    other = {"trails/config/trailmaps/bar/tools/.env": "MODE=test\n"}
    commit(tree(PACK | ENV | other | {".gitignore": "trails/config/packs/*/tools/.env\n"}))
    converts()
    assert Path(".gitignore").read_text().splitlines()[1:] == [f"/{NEW_PACK}/tools/.env"]


def test_a_rule_for_other_packs_is_left_alone(tree, converts):
    commit(tree(PACK | {".gitignore": "public/packs/\n"}))
    converts()
    assert Path(".gitignore").read_text() == "public/packs/\n"


@pytest.mark.parametrize("file", [".git/info/exclude", "../ignore-everywhere"])
def test_a_pack_stays_if_a_personal_rule_cannot_follow(tree, holds, file, monkeypatch):
    tree({f"app/{path}": text for path, text in PACK.items()})
    monkeypatch.chdir("app")
    commit(".")
    git("config", "core.excludesFile", "../ignore-everywhere")
    Path(file).write_text(f"/{OLD_PACK}/tools/.env\n")
    Path(OLD_PACK, "tools/.env").write_text("PIN=1\n")
    assert "which git would commit, though it ignores this file" in holds()


def test_a_filter_follows_a_test_that_is_merged_and_moved(tree, converts):
    test = {f"{OLD_PACK}/trails/pay/ios.trail.yaml": trail(1)}
    rules = {".gitattributes": f"{OLD_PACK}/trails/*/*.trail.yaml filter=crypt\n"}
    commit(tree(PACK | test | rules))
    converts()
    assert attribute("filter", f"{NEW_PACK}/trails/pay/trail.yaml") == "crypt"


def test_a_pack_with_an_overlooked_file_stays(tree, holds):
    commit(tree(PACK | ENV))
    git("update-index", "--skip-worktree", *ENV)
    assert "overlook" in holds()


def test_twins_that_git_treats_differently_stay_apart(tree, holds):
    keyed = "id: shop/cart\n{}: {{required: [{{text: Cart}}]}}\n"
    twins = {f"{name}/a.waypoint.yaml": keyed.format(name) for name in ("ios", "web")}
    commit(tree(twins | {".gitattributes": "web/* filter=crypt\n"}))
    assert "Make git treat them alike" in holds("--merge-twins")


def test_a_file_that_keeps_its_path_needs_nothing(tree, converts):
    rules = {".gitattributes": "*.waypoint.yaml filter=crypt\n"}
    commit(tree({"a.waypoint.yaml": WAYPOINT} | rules))
    converts()
    assert git("diff", "--name-only").split() == ["a.waypoint.yaml"]


def test_whatever_edges_become_is_filtered_like_them(tree, run):
    edges = {
        "shop/trailmap.yaml": "id: shop\ntarget: {}\n",
        "shop/shortcuts/android/open.shortcut.yaml": shortcut("androidAccessibility"),
        "shop/shortcuts/ios/open.shortcut.yaml": shortcut("iosMaestro"),
    }
    commit(tree(edges | {".gitattributes": "shop/shortcuts/*/* filter=crypt\n"}))
    assert run("convert").exit_code == 0
    results = git("ls-files", "--others").split()
    assert results and {attribute("filter", path) for path in results} == {"crypt"}


def test_split_keeps_a_filter(tree, run):
    unified = "trail: [{step: Pay, recording: {ios: [], web: []}}]"
    commit(tree({NEW: unified, ".gitattributes": "trail.yaml filter=crypt\n"}))
    assert run("split").exit_code == 0
    assert attribute("filter", IOS) == attribute("filter", "t/pay/web.trail.yaml") == "crypt"


def test_a_copy_of_an_encrypted_file_is_not_left_for_a_commit(tree, run, holds, tmp_path_factory):
    commit(tree(PAY | {".gitattributes": "t/** filter=crypt\n", ".gitignore": "build/\n"}))
    assert "would commit its copy new/t/pay/trail.yaml" in holds("--out", "new")
    assert run("convert", "--out", "build/new").exit_code == 0
    assert run("convert", "--out", tmp_path_factory.mktemp("out")).exit_code == 0
    assert run("migrate-trails", "t/pay", "-o", "clear.yaml").exit_code == 1


def test_without_git_a_filter_still_counts(tree, holds, monkeypatch):
    commit(tree(PAY | {".gitattributes": "ios.trail.yaml filter=crypt\n"}))
    monkeypatch.setenv("PATH", "")
    assert "Make git treat them alike" in holds()


@pytest.mark.parametrize("format", ["markdown", "html", "sarif", "github"])
@pytest.mark.parametrize("command", [["convert", "--dry-run"], ["verify", "--against", "HEAD"]])
def test_a_published_report_quotes_no_encrypted_file(tree, run, format, command):
    def typing(word):
        return f"- prompts:\n    - step: Type {word}\n- tools:\n    - {word}: {{}}\n"

    tests = {IOS: typing("hunter2"), "u/ios.trail.yaml": typing("harmless")}
    commit(tree(tests | {".gitattributes": "t/** filter=crypt\n"}))
    if command[0] == "verify":
        run("convert")
        for path in (NEW, "u/trail.yaml"):
            Path(path).write_text(Path(path).read_text().replace("Type", "Enter"))
    assert "hunter2" in run(*command, "--verbose").stdout
    report = run(*command, "--format", format).stdout
    assert ("harmless" in report, "hunter2" in report) == (True, False)
