"""`convert` while git has stopped in a merge, a rebase or a cherry-pick."""

import os

import pytest
from branches.team import ANDROID, IOS, MAP, NAMED, PACK, PACK_FILES, TRAIL, WAYPOINT, legacy

pytestmark = pytest.mark.slow

SCAN = {"scan/ios.trail.yaml": legacy(30, "Aim", "Wait for the beep", "Read the code", "Close")}
NO_RENAMES = ["-s", "recursive", "-X", "no-renames"]


def start(team):
    """Both sides edit a bundle, a named trail, and a lone file that git takes for renamed."""

    def on_branch():
        team.edit(ANDROID, "x: 12,", "x: 17,")
        team.edit(NAMED, "x: 42,", "x: 47,")
        team.edit("scan/ios.trail.yaml", "x: 33,", "x: 37,")
        team.write({"README.md": "Ours\n", "new/ios.trail.yaml": legacy(50)})

    def on_main():
        team.edit(TRAIL, "x: 10,", "x: 19,")
        team.edit(NAMED, "x: 40,", "x: 49,")
        team.edit("scan/trail.yaml", "x: 30,", "x: 39,")

    team.start(on_branch, on_main, SCAN)


def assert_carried(team):
    assert team.taps("android") == [19, 11, 17] and team.taps("ios", NAMED) == [49, 41, 47]
    assert team.taps("ios", "scan/trail.yaml") == [39, 31, 32, 37]
    assert team.unmerged() == []
    assert team.git("ls-files", "-co").split() == [
        *("README.md", NAMED, "new/trail.yaml", TRAIL, "scan/trail.yaml")
    ]


@pytest.mark.parametrize(
    "command",
    [
        ["merge"],
        ["merge", "--squash"],
        ["merge", "-X", "find-renames=20"],
        ["merge", "-s", "recursive"],
        ["merge", *NO_RENAMES],
        ["rebase"],
        ["rebase", "--apply"],
        ["rebase", *NO_RENAMES],
    ],
    ids=" ".join,
)
def test_each_way_to_take_main_in(team, command):
    start(team)
    team.git(*command, "main", fails=True)
    team.run("convert")
    assert_carried(team)
    before = team.git("ls-files", "--stage")
    assert "Nothing to convert" in team.run("convert")
    assert team.git("ls-files", "--stage") == before


def test_a_cherry_pick_onto_main(team):
    start(team)
    team.git("switch", "-q", "main")
    team.git("cherry-pick", "late", fails=True)
    assert "git cherry-pick --continue" in team.run("convert")
    team.git("cherry-pick", "--continue")
    assert_carried(team)


def test_a_cherry_pick_from_main(team):
    start(team)
    team.git("cherry-pick", "main", fails=True)
    team.run("convert")
    assert_carried(team)


def test_a_rebase_of_two_commits(team):
    start(team)
    team.edit(ANDROID, "x: 11,", "x: 16,")
    team.commit()
    team.git("rebase", "main", fails=True)
    team.run("convert")
    team.git("rebase", "--continue", fails=True)
    team.run("convert")
    team.git("rebase", "--continue")
    assert team.taps("android") == [19, 16, 17]


def test_a_rebase_whose_first_commit_adds_a_device(team):
    team.start(lambda: team.write({"pay/web.trail.yaml": legacy(50)}))
    team.edit(ANDROID, "x: 12,", "x: 17,")
    team.commit()
    team.git("rebase", "main", fails=True)
    team.run("convert")
    team.git("rebase", "--continue")
    assert team.taps("android") == [19, 11, 17] and team.taps("web") == [50, 51, 52]
    assert team.git("ls-files", "-co", "pay").split() == [TRAIL]


def test_a_test_that_an_earlier_commit_added_is_converted_and_staged(team):
    team.start(lambda: team.write({"new/ios.trail.yaml": legacy(50)}))
    team.edit(ANDROID, "x: 12,", "x: 17,")
    team.commit()
    team.edit("new/ios.trail.yaml", "x: 52,", "x: 57,")
    team.commit()
    team.git("rebase", "main", fails=True)
    assert "git rebase --continue" in team.run("convert")
    team.git("rebase", "--continue", fails=True)
    team.run("convert")
    team.git("rebase", "--continue")
    assert team.taps("ios", "new/trail.yaml") == [50, 51, 57]
    assert team.git("status", "--porcelain") == ""


def test_a_test_that_is_held_back_does_not_keep_the_rebase_from_going_on(team):
    def on_branch():
        team.write({"scan/ios.trail.yaml": legacy(70)})
        team.commit()
        team.edit(ANDROID, "x: 12,", "x: 17,")

    def on_main():
        team.write({"bad/ios.trail.yaml": "- prompts: [\n"})

    team.start(on_branch, on_main)
    team.git("rebase", "main", fails=True)
    report = team.run("convert", exit=1)
    assert "git rebase --continue" in report and "unmerged" not in report
    team.git("rebase", "--continue")
    assert team.git("status", "--porcelain") == ""
    assert team.taps("ios", "scan/trail.yaml") == [70, 71, 72]


def test_an_untracked_draft_is_converted_but_not_staged(team):
    start(team)
    team.git("merge", "main", fails=True)
    team.write({"draft/ios.trail.yaml": legacy(70)})
    team.run("convert")
    assert team.git("ls-files", "--others").split() == ["draft/trail.yaml"]


def test_a_rebase_that_stops_after_the_commit_is_no_merge(team, monkeypatch):
    team.start(lambda: team.edit(ANDROID, "x: 10,", "x: 15,"))
    monkeypatch.setenv("GIT_SEQUENCE_EDITOR", "echo break >>")
    team.git("rebase", "--interactive", "main", fails=True)
    team.run("convert", exit=1)
    team.git("checkout", "--theirs", TRAIL)
    team.git("add", TRAIL)
    team.git("rebase", "--continue")
    assert "Nothing to convert" in team.run("convert")
    assert team.taps("android") == [15, 11, 12]


def test_a_pack_that_git_takes_for_renamed(team):
    def on_branch():
        team.edit(f"{PACK}/shortcuts/shop_openCart.shortcut.yaml", "x: 61", "x: 67")
        team.write({f"{PACK}/tools/more.ts": "export const more = 1;\n"})
        team.write({f"{PACK}/waypoints/a.waypoint.yaml": WAYPOINT.replace("cart", "a")})

    team.start(on_branch, files=PACK_FILES)
    team.git("merge", "main", fails=True)
    team.run("convert")
    assert team.unmerged() == [] and "packs" not in team.git("ls-files", "-co")
    assert "android:" in team.text(f"{MAP}/waypoints/a.waypoint.yaml")
    assert "67" in team.text(f"{MAP}/tools/generated/shop_openCart.ts")
    assert os.path.exists(f"{MAP}/tools/more.ts")


def test_in_a_directory_of_a_linked_work_tree(team, tmp_path, monkeypatch):
    start(team)
    team.git("switch", "-q", "main")
    team.git("worktree", "add", "-q", str(tmp_path / "linked"), "late")
    team.root = tmp_path / "linked"
    team.git("merge", "main", fails=True)
    monkeypatch.chdir(team.root / "pay")
    team.run("convert")
    assert_carried(team)


def test_a_preview_writes_nothing(team):
    start(team)
    team.git("merge", "main", fails=True)
    before = team.git("status", "--porcelain"), team.text(TRAIL)
    assert "Would carry" in team.run("convert", "--dry-run")
    assert "+        - tapOnPoint: {x: 17," in team.run("convert", "--diff")
    team.run("convert", "--check", exit=1)
    assert (team.git("status", "--porcelain"), team.text(TRAIL)) == before


def test_legacy_files_that_were_only_kept_are_carried(team):
    start(team)
    team.git("merge", *NO_RENAMES, "main", fails=True)
    team.git("checkout", "--ours", NAMED)
    team.git("add", "--all")
    team.run("convert")
    assert_carried(team)


@pytest.mark.parametrize("options", [[], NO_RENAMES])
@pytest.mark.parametrize("is_added", [False, True])
def test_a_conflict_that_was_resolved_by_hand_stays(team, options, is_added):
    start(team)
    team.git("merge", *options, "main", fails=True)
    by_hand = team.git("show", f"main:{NAMED}").replace("x: 42,", "x: 48,")
    team.write({NAMED: by_hand})
    if is_added:
        team.git("add", NAMED)
    team.run("convert")
    assert team.text(NAMED) == by_hand and team.taps("android") == [19, 11, 17]


def test_a_choice_of_mains_file_stays(team):
    start(team)
    team.git("merge", *NO_RENAMES, "main", fails=True)
    team.git("checkout", "--theirs", NAMED)
    team.git("rm", "-q", ANDROID)
    team.run("convert")
    assert team.taps("ios", NAMED) == [49, 41, 42] and team.taps("android") == [19, 11, 12]


def test_a_legacy_file_does_not_overrule_a_trail_that_was_edited_by_hand(team):
    start(team)
    team.git("merge", *NO_RENAMES, "main", fails=True)
    team.edit(TRAIL, "x: 12,", "x: 18,")
    assert "git rm" in team.run("convert", exit=1)
    assert team.taps("android") == [19, 11, 18] and team.unmerged() == [ANDROID]


def test_our_own_conflict_once_it_is_resolved(team):
    team.start(lambda: team.edit(ANDROID, "x: 10,", "x: 15,"))
    team.git("merge", "main", fails=True)
    for _ in range(2):
        assert "Find the book" in team.run("convert", exit=1)
        assert team.unmerged() == [TRAIL]
    team.git("checkout", "--theirs", TRAIL)
    team.run("convert")
    team.git("add", TRAIL)
    team.run("convert")
    assert team.taps("android") == [19, 11, 12]


def test_gits_conflict_in_another_file_is_not_touched(team):
    def on_branch():
        team.edit(ANDROID, "x: 12,", "x: 17,")
        team.write({"README.md": "Ours\n"})

    team.start(on_branch, lambda: team.write({"README.md": "Theirs\n"}))
    team.git("merge", "main", fails=True)
    before = team.text("README.md")
    team.run("convert")
    assert team.unmerged() == ["README.md"] and team.text("README.md") == before


def test_a_fresh_recording_still_wins(team):
    start(team)
    team.git("merge", "main", fails=True)
    team.write({IOS: legacy(70)})
    team.run("convert")
    assert team.taps("ios") == [70, 71, 72] and team.taps("android") == [19, 11, 17]
    assert not os.path.exists(IOS)


def test_an_operation_whose_commits_are_unknown_reverts_nothing(team):
    team.start(lambda: team.edit(ANDROID, "x: 12,", "x: 17,"))
    team.git("switch", "-q", "main")
    team.git(
        "cherry-pick", "--no-commit", "--strategy=recursive", "-Xno-renames", "late", fails=True
    )
    assert "has not noted" in team.run("convert", exit=1)
    assert team.taps("android") == [19, 11, 12]
