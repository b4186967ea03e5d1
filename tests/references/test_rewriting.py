"""References from the command line to the disk, in a git repository."""

import json
import subprocess
import sys
from pathlib import Path

from legacy_tree import REPOSITORY, commit, contents, trail

from migrate.references.paths import PathChecker

SCRIPTS = {
    "ci/run.sh": 'test -f "$PWD/@/ios.trail.yaml"\n',
    "ci/run.py": """
        import os.path
        from pathlib import Path

        assert (Path("@") / 'ios.trail.yaml').is_file()  # the iPhone
        assert os.path.isfile(os.path.join( "@", "ios" ".trail.yaml" ))
    """,
    "ci/all.sh": "for trail in trails/*/*/*.trail.yaml; do run $trail; done\n",
    "app/build.gradle.kts": 'val smoke = rootProject.file("@/ios.trail.yaml")\n',
}


def stale(result):
    findings = json.loads(result.stdout)["findings"]
    return [(f["path"], f["line"]) for f in findings if f["code"] == "stale-reference"]


def test_scripts_still_work_after_the_corpus_is_converted(shared, tree, run):
    legacy, bundle = shared / "corpus/legacy", "trails/two-platforms/find-contact"
    tree({p.relative_to(legacy): p.read_bytes() for p in (legacy / bundle).iterdir()})
    commit(tree({name: text.replace("@", bundle) for name, text in SCRIPTS.items()}))
    assert stale(run("convert", "trails", "--dry-run", "--format", "json")) == [
        ("app/build.gradle.kts", 1),
        ("ci/all.sh", 1),
        ("ci/run.py", 4),
        ("ci/run.py", 5),
        ("ci/run.sh", 1),
    ]
    result = run("convert", "trails", "--rewrite-references", "--format", "json")
    assert stale(result) == []
    subprocess.run(["sh", "ci/run.sh"], check=True)
    subprocess.run([sys.executable, "ci/run.py"], check=True)
    assert f'"{bundle}/trail.yaml"' in Path("app/build.gradle.kts").read_text()


def test_outside_git_only_the_path_is_searched(tree, run):
    tree(REPOSITORY)
    assert stale(run("convert", "trails", "-n", "--format", "json")) == []
    assert stale(run("convert", "-n", "--format", "json")) == [("ci/run.sh", 1)]


def test_a_path_to_a_file_that_stays_is_not_rewritten(tree, run):
    tree(REPOSITORY | {"trails/pay/web.trail.yaml": "[", "b/ios.trail.yaml": trail(1)})
    before = contents("ci")
    for flags in (["--keep-legacy"], []):
        assert stale(run("convert", "--rewrite-references", *flags, "--format", "json")) == []
        assert contents("ci") == before


def test_a_script_edited_during_the_search_stops_the_whole_run(tree, run, monkeypatch):
    expected, review = contents(tree(REPOSITORY)), PathChecker.of

    def edit_and_review(self, path, text, **keywords):
        Path(path).write_text("edited")
        return review(self, path, text, **keywords)

    monkeypatch.setattr(PathChecker, "of", edit_and_review)
    assert run("convert", "--rewrite-references").exit_code == 2
    assert contents(".") == expected | {"ci/run.sh": (b"edited", False)}
