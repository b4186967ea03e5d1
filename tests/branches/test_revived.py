"""`convert` after a merge or rebase in which git did not stop for a deleted legacy file."""

import pytest
from branches.team import ANDROID, IOS, TRAIL, legacy

pytestmark = pytest.mark.slow

IPAD = "pay/ios-ipad.trail.yaml"


def start(team, deleted, files=None):
    def on_main():
        team.write({"README.md": "New\n"})

    team.start(lambda: team.git("rm", "-rq", deleted), on_main, files)


@pytest.mark.parametrize(
    "command",
    ["merge", "rebase", "rebase --apply", "pull --no-rebase .", "pull --rebase ."],
)
def test_a_deleted_test_is_an_error_until_it_is_deleted_again(team, command):
    start(team, "pay")
    team.git(*command.split(), "main")
    report = team.run("convert", "--check", exit=1)
    assert f"{TRAIL}:1: One side of the last" in report and "had deleted this test" in report
    team.git("rm", "-q", TRAIL)
    team.run("convert")


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_a_deleted_device_where_the_migration_is_checked_out(team, command):
    start(team, IOS)
    team.git("switch", "-q", "main")
    team.git(command, "late")
    assert "had deleted ios.trail.yaml," in team.run("convert", exit=1)


def test_the_test_may_be_kept(team):
    start(team, "pay")
    team.git("rebase", "main")
    team.run("convert", "--accept", "revived-test")
    team.commit()
    team.run("convert")


def test_a_deletion_that_was_carried_is_no_error(team):
    def on_branch():
        team.git("rm", "-q", IPAD)
        team.edit(ANDROID, "x: 12,", "x: 17,")

    team.start(on_branch, files={IPAD: legacy(50)})
    team.git("rebase", "main", fails=True)
    team.run("convert")
    team.git("rebase", "--continue")
    assert "Nothing to convert" in team.run("convert")
    assert team.taps("ios-ipad") == [20, 21, 22]


def test_a_branch_that_was_reset_has_brought_nothing_back(team):
    start(team, "pay")
    team.git("reset", "-q", "--hard", "main")
    assert "Nothing to convert" in team.run("convert")
