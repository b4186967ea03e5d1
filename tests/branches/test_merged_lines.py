"""`convert` after a merge or rebase in which git did not stop for a script's new line."""

import pytest
from branches.team import ANDROID, IOS, MAP, PACK, PACK_FILES, TRAIL, legacy

pytestmark = pytest.mark.slow

RUN = f"trailblaze run {IOS}\n"
REMOVE = f"rm {ANDROID}\n"


def start(team, added, files=None, convert=()):
    def on_main():
        team.write({"README.md": "New\n"})

    team.start(lambda: team.write(added), on_main, files, convert)


@pytest.mark.parametrize(
    ("branch", "command"),
    [
        ("late", "rebase main"),
        ("late", "merge main"),
        ("main", "rebase late"),
        ("main", "merge late"),
    ],
)
def test_a_new_line_is_an_error_until_it_is_edited(team, branch, command):
    start(team, {"new.sh": RUN})
    team.git("switch", "-q", branch)
    team.git(*command.split())
    for flags in (["--check"], []):
        report = " ".join(team.run("convert", *flags, exit=1).split())
        assert f"new.sh:1: After the last `git {command.split()[0]}`" in report
        assert f"Write {TRAIL} here, and pass --device ios" in report
        assert "Safe to merge" not in report and "trail-migrate review" not in report
    team.write({"new.sh": f"trailblaze run --device ios {TRAIL}\n"})
    team.run("convert", "--check")


@pytest.mark.parametrize("flags", ["--accept stale-reference:new.sh", "--no-rewrite-references"])
def test_the_line_may_stay_broken(team, flags):
    start(team, {"new.sh": RUN})
    team.git("rebase", "main")
    team.run("convert", *flags.split())
    team.commit()
    team.run("convert")


def test_a_break_that_main_accepted_is_no_error(team):
    accept = ["--accept", "stale-reference"]
    start(team, {"old.sh": f"trailblaze run pay -d ios\n{REMOVE}"}, {"old.sh": REMOVE}, accept)
    team.git("rebase", "main")
    assert "stale-reference" not in team.run("convert", "--check")
    team.write({"old.sh": REMOVE + RUN})
    report = team.run("convert", exit=1)
    assert "old.sh:2:" in report and "old.sh:1:" not in report


def test_an_accepted_break_may_be_moved(team):
    def on_branch():
        team.git("mv", "old.sh", "moved.sh")

    team.start(on_branch, files={"old.sh": REMOVE}, convert=["--accept", "stale-reference"])
    team.git("rebase", "main")
    team.run("convert", "--check")


def test_prose_is_no_error(team):
    start(team, {"NOTES.md": f"See {IOS}\n"})
    team.git("rebase", "main")
    team.run("convert", "--check")


def test_a_new_test_is_still_converted_and_its_line_repaired(team):
    added = {"scan/ios.trail.yaml": legacy(7), "new.sh": f"{RUN}tool scan/ios.trail.yaml\n"}
    start(team, added)
    team.git("rebase", "main")
    assert "new.sh:1:" in team.run("convert", exit=1)
    assert team.text("new.sh") == f"{RUN}tool scan/trail.yaml\n"


def test_a_line_from_a_commit_after_the_one_that_git_stopped_for(team):
    def on_branch():
        team.edit(IOS, "x: 22,", "x: 27,")
        team.commit()
        team.write({"new.sh": RUN})

    team.start(on_branch)
    team.git("rebase", "main", fails=True)
    team.run("convert")
    team.git("rebase", "--continue")
    assert "new.sh:1:" in team.run("convert", exit=1)


def test_a_path_into_a_pack_that_has_moved(team):
    start(team, {"new.sh": f"bun {PACK}/tools/seed.ts\n"}, PACK_FILES)
    team.git("rebase", "main")
    assert MAP in team.run("convert", exit=1)


def test_only_the_tests_below_the_paths_count(team):
    start(team, {"new.sh": RUN}, {"scan/ios.trail.yaml": legacy(7)})
    team.git("rebase", "main")
    team.run("convert", "scan")
    team.run("convert", "pay", exit=1)


def test_a_path_that_the_run_deletes(team):
    start(team, {"new.sh": RUN})
    team.git("rebase", "main")
    team.write({"scan/ios.trail.yaml": legacy(7)})
    team.run("convert", "scan/ios.trail.yaml")


def test_old_files_that_git_cannot_fetch_are_named_in_the_report(team, tmp_path, monkeypatch):
    start(team, {"new.sh": RUN})
    team.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    team.git("clone", "-q", "--filter=blob:none", "-b", "main", team.root.as_uri(), str(clone))
    team.root = clone
    monkeypatch.chdir(clone)
    team.git("-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "origin/late")
    team.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    for format in ("text", "sarif", "html"):
        report = team.run("convert", "--format", format, exit=1)
        assert "were not checked" in " ".join(report.split())
    team.run("convert", "--accept", "not-checked-out")
