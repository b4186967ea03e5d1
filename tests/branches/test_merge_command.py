"""`merge REF`, on real repositories."""

import json
import os
import signal

import pytest
from branches.team import ANDROID, IOS, MAP, NAMED, PACK, PACK_FILES, TRAIL, WAYPOINT, legacy

from migrate.workspace import git
from migrate.workspace.revision import ScratchTree

pytestmark = pytest.mark.slow

PHONE = "pay/android-phone.trail.yaml"


def fix_last_tap(team):
    return lambda: team.edit(ANDROID, "x: 12,", "x: 17,")


def test_main_changes_only_by_the_branchs_edit(team):
    team.start(fix_last_tap(team))
    assert team.merge() == ["README.md", NAMED, TRAIL]
    assert team.text(TRAIL) == team.git("show", f"main:{TRAIL}").replace("x: 12,", "x: 17,")


def test_the_migration_may_be_on_the_branch(team):
    team.start(fix_last_tap(team))
    team.git("switch", "-q", "main")
    assert team.merge(ref="late") == ["README.md", NAMED, TRAIL]
    assert team.taps("android") == [19, 11, 17]


def test_both_sides_may_have_migrated(team):
    team.start(lambda: (fix_last_tap(team)(), team.run("convert")))
    team.merge()
    assert team.taps("android") == [19, 11, 17]


def test_a_test_that_is_renamed_and_loses_a_device(team):
    def on_branch():
        team.git("rm", "-q", IOS)
        team.git("mv", "pay", "lend")

    team.start(on_branch, files={IOS: legacy(20, *(f"Do task {n}" for n in range(9)))})
    assert TRAIL not in team.merge()
    assert team.taps("android", "lend/trail.yaml") == [19, 11, 12]
    assert "ios" not in team.text("lend/trail.yaml")


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_renamed_device_gets_mains_fix(team, is_edited):
    def on_branch():
        team.git("mv", ANDROID, PHONE)
        if is_edited:
            team.edit(PHONE, "x: 12,", "x: 17,")

    team.start(on_branch, files={ANDROID: legacy(10, config="skip: Flaky")})
    team.merge()
    expected = team.git("show", f"main:{TRAIL}").replace("android:", "android-phone:")
    if is_edited:
        expected = expected.replace("x: 12,", "x: 17,")
    assert team.text(TRAIL) == expected


def test_a_new_device_that_git_takes_for_a_deleted_one_does_not_get_its_fix(team):
    def on_branch():
        team.git("mv", ANDROID, "pay/web.trail.yaml")
        team.edit("pay/web.trail.yaml", "x: 12,", "x: 52,")

    team.start(on_branch)
    assert "one side removed the device" in team.run("merge", "main", exit=1)


def test_a_rename_is_not_followed_under_a_device_that_inherits(team):
    def on_main():
        team.edit(TRAIL, "x: 10,", "x: 19,")
        team.write({TRAIL: team.text(TRAIL) + "      android-tablet: [hideKeyboard: {}]\n"})

    team.start(lambda: team.git("mv", ANDROID, PHONE), on_main)
    team.run("merge", "main", exit=1)
    assert team.unmerged() == [TRAIL]


def test_a_rename_is_not_followed_if_the_branch_has_split_the_family(team):
    def on_branch():
        team.git("mv", ANDROID, PHONE)
        team.write({"pay/android-tablet.trail.yaml": legacy(70, "Turn it sideways")})

    team.start(on_branch)
    team.run("merge", "main", exit=1)
    assert team.unmerged() == [TRAIL]


def test_a_test_that_main_could_not_convert_may_be_deleted(team):
    bad = "bad/ios.trail.yaml"
    team.start(lambda: team.git("rm", "-q", bad), files={bad: "- prompts: [\n"}, convert=["pay"])
    assert bad not in team.merge()


def test_a_rename_is_not_followed_to_another_platform(team):
    team.start(lambda: team.git("mv", ANDROID, "pay/web.trail.yaml"))
    assert "one side removed the device" in team.run("merge", "main", exit=1)


def test_what_a_legacy_file_on_main_replaces_stays_as_a_comment(team):
    def on_main():
        team.edit(TRAIL, "x: 20,", "x: 777,")
        team.write({IOS: legacy(50)})

    team.start(lambda: team.edit(ANDROID, "x: 12,", "x: 17,"), on_main)
    assert "kept-as-comment" in team.run("merge", "main")
    assert team.taps("ios") == [50, 51, 52] and team.taps("android") == [10, 11, 17]
    assert "x: 777," in team.text(TRAIL)


def test_a_fresh_recording_beside_an_old_unified_file_leaves_no_comment_block(team):
    unified = (
        "trail:\n  - step: Scan\n    recording:\n"
        "      android:\n        - tapOnPoint: {x: 1, y: 1}  # The lens\n"
        "      ios:\n        - tapOnPoint: {x: 2, y: 1}\n"
    )
    team.start(
        lambda: team.write({"scan/android.trail.yaml": legacy(7, "Scan")}),
        lambda: team.edit("scan/trail.yaml", "x: 2,", "x: 9,"),
        {"scan/trail.yaml": unified},
    )
    assert "kept-as-comment" not in team.run("merge", "main")
    expected = unified.replace("1, y: 1}  # The lens", "7, y: 1}").replace("x: 2,", "x: 9,")
    assert team.text("scan/trail.yaml") == expected + "\n# The lens\n"


def test_an_edit_reaches_a_test_beside_which_main_has_a_fresh_recording(team):
    team.start(lambda: team.edit(IOS, "22", "27"), lambda: team.write({ANDROID: legacy(70)}))
    assert team.merge() == ["README.md", NAMED, TRAIL]
    assert team.taps("android") == [70, 71, 72] and team.taps("ios") == [20, 21, 27]


def test_a_test_that_main_has_renamed(team):
    team.start(fix_last_tap(team), lambda: team.git("mv", "pay", "lend"))
    assert TRAIL not in team.merge()
    assert team.taps("android", "lend/trail.yaml") == [10, 11, 17]


def test_a_deleted_test_that_main_has_fixed_is_a_conflict(team):
    team.start(lambda: team.git("rm", "-rq", "pay"))
    assert "HEAD deleted this file" in team.run("merge", "main", exit=1)
    assert team.unmerged() == [TRAIL]


def test_a_conflict_has_three_converted_stages_and_can_be_aborted(team):
    team.start(lambda: (team.edit(ANDROID, "x: 10,", "x: 15,"), team.edit(IOS, "22", "27")))
    report = json.loads(team.run("merge", "main", "--format", "json", exit=1))
    (found,) = report["findings"]
    assert found["message"].startswith('At "Find the book", on android, both sides changed it')
    assert team.text(TRAIL).split("\n")[found["line"] - 1] == "<<<<<<< HEAD"
    for stage, x in ((1, 10), (2, 15), (3, 19)):
        assert f"android:\n        - tapOnPoint: {{x: {x}," in team.git("show", f":{stage}:{TRAIL}")
    team.git("merge", "--abort")
    assert team.git("status", "--porcelain") == ""


def test_a_conflict_in_another_file_is_gits(team):
    team.start(lambda: team.write({"README.md": "A\n"}), lambda: team.write({"README.md": "B\n"}))
    team.run("merge", "main", exit=1)
    assert team.unmerged() == ["README.md"]
    assert team.text("README.md") == "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> main\n"


def test_a_pack_that_moved(team):
    def on_branch():
        team.edit(f"{PACK}/tools/seed.ts", "1", "2")
        team.edit(f"{PACK}/waypoints/cart.waypoint.yaml", "Cart", "Basket")
        team.edit(f"{PACK}/shortcuts/shop_openCart.shortcut.yaml", "x: 61", "x: 67")
        team.write({f"{PACK}/waypoints/a.waypoint.yaml": WAYPOINT.replace("cart", "a")})

    def on_main():
        team.edit(f"{MAP}/waypoints/cart.waypoint.yaml", "android:", "description: Full\nandroid:")
        team.edit(f"{MAP}/shortcuts/shop_openCart.shortcut.yaml", "x: 60", "x: 69")
        team.run("convert")

    team.start(on_branch, on_main, PACK_FILES)
    assert not [path for path in team.merge() if "packs" in path]
    assert "2" in team.text(f"{MAP}/tools/seed.ts")
    assert "android:" in team.text(f"{MAP}/waypoints/a.waypoint.yaml")
    waypoint = team.text(f"{MAP}/waypoints/cart.waypoint.yaml")
    assert "Full" in waypoint and "Basket" in waypoint
    shortcut = team.text(f"{MAP}/shortcuts/shop_openCart.shortcut.yaml")
    assert "x: 69" in shortcut and "x: 67" in shortcut
    team.run("convert", "--check")


def test_the_branchs_script_follows(team):
    team.start(
        lambda: team.write({"scan.sh": "trailblaze run scan/ios.trail.yaml\n"}),
        files={"scan/ios.trail.yaml": legacy(30)},
    )
    team.merge()
    assert team.text("scan.sh") == "trailblaze run scan/trail.yaml\n"


def test_a_script_that_would_break_is_left_unmerged(team):
    team.start(lambda: team.write({"clean.sh": f"rm {IOS}\n"}))
    assert "stale-reference" in team.run("merge", "main", exit=1)
    assert team.unmerged() == ["clean.sh"]


def test_mains_settings_apply_from_any_directory(team, monkeypatch):
    def on_main():
        team.write({"trail-migrate.toml": 'target = "2026.10"\nexclude = ["drafts/a"]\n'})

    def on_branch():
        team.write({"drafts/a/ios.trail.yaml": legacy(1)})
        team.write({"drafts/b/ios.trail.yaml": legacy(5, config="driver: IOS_HOST")})

    team.start(on_branch, on_main)
    monkeypatch.chdir("drafts")
    assert "drafts/a/ios.trail.yaml" in team.merge()
    assert "driver: IOS_HOST" in team.text("drafts/b/trail.yaml")


def test_what_main_has_not_migrated_stays_legacy(team):
    def on_branch():
        team.edit("scan/ios.trail.yaml", "32", "37")
        team.write({"scan/web.trail.yaml": legacy(50), "a.sh": "cat scan/ios.trail.yaml\n"})

    team.start(on_branch, files={"scan/ios.trail.yaml": legacy(30)}, convert=["pay"])
    files = team.merge()
    assert "scan/web.trail.yaml" in files and "scan/trail.yaml" not in files
    assert team.text("scan/ios.trail.yaml") == legacy(30).replace("32", "37")
    assert team.text(NAMED) == team.git("show", f"main:{NAMED}")


def test_an_edit_that_cannot_be_converted_is_held_until_it_is_mended(team):
    def on_branch():
        team.write({ANDROID: legacy(10, config="tags: smoke").replace("12", "17")})

    team.start(on_branch)
    assert "invalid-shape" in team.run("merge", "main", exit=1)
    assert team.unmerged() == [ANDROID] and team.taps("android") == [19, 11, 12]
    team.run("convert", exit=1)
    team.edit(ANDROID, "tags: smoke", "title: Lend")
    team.run("convert")
    assert team.taps("android") == [19, 11, 17] and "title: Lend" in team.text(TRAIL)
    assert team.unmerged() == [] and not os.path.exists(ANDROID)


def test_a_test_that_main_converted_by_hand_is_not_mixed_with_the_branchs(team):
    def on_main():
        team.write({"trail-migrate.toml": f'exclude = ["{NAMED}"]\n'})

    team.start(lambda: team.edit(NAMED, "42", "47"), on_main)
    team.run("merge", "main", exit=1)
    assert team.unmerged() == [NAMED] and "x: 47" in team.text(NAMED)


def test_two_merge_bases(team):
    team.start(fix_last_tap(team))
    team.git("branch", "before")
    team.merge()
    team.edit(TRAIL, "x: 17,", "x: 16,")
    team.commit()
    team.git("switch", "-q", "main")
    team.merge(ref="before")
    team.edit(TRAIL, "x: 19,", "x: 18,")
    team.commit()
    assert len(team.git("merge-base", "--all", "main", "late").split()) == 2
    team.merge(ref="late")
    assert team.taps("android") == [18, 11, 16]


def test_a_fast_forward_and_a_branch_that_is_up_to_date(team):
    team.start(lambda: None)
    team.git("reset", "-q", "--hard", "HEAD~")
    for _ in range(2):
        report = team.run("merge", "main")
        assert "nothing to carry" in report and "fetch it" in report
        assert team.git("rev-parse", "HEAD") == team.git("rev-parse", "main")


@pytest.mark.parametrize(
    ("attribute", "config"),
    [
        ("text eol=crlf", []),
        ("filter=flip", ["filter.flip.clean=tr a-z n-za-m", "filter.flip.smudge=tr a-z n-za-m"]),
    ],
)
def test_gits_filters_apply(team, attribute, config):
    def on_branch():
        team.edit(ANDROID, "x: 12,", "x: 17,")
        team.write({"new/ios.trail.yaml": legacy(50)})

    team.start(on_branch, files={".gitattributes": f"*.yaml {attribute}\n"}, config=config)
    team.merge()
    assert team.taps("android") == [19, 11, 17]
    for path in (TRAIL, "new/trail.yaml"):
        stored = team.git("cat-file", "blob", f"HEAD:{path}")
        assert ("\r\n" in team.text(path)) == ("crlf" in attribute)
        assert ("recording" in stored) == ("crlf" in attribute)


def test_a_sparse_checkout_stays_sparse(team):
    team.start(fix_last_tap(team), files={"scan/ios.trail.yaml": legacy(30)})
    team.git("sparse-checkout", "set", "scan")
    team.merge()
    assert not os.path.exists(TRAIL) and os.path.exists("scan/trail.yaml")
    assert "x: 17," in team.git("show", f"HEAD:{TRAIL}")


def test_modes_and_links(team):
    def on_branch():
        os.chmod(NAMED, 0o755)
        team.edit(NAMED, "42", "47")
        os.symlink("README.md", "link")

    team.start(on_branch, lambda: team.edit(NAMED, "40", "49"))
    team.merge()
    assert os.access(NAMED, os.X_OK) and os.readlink("link") == "README.md"
    assert team.taps("ios", NAMED) == [49, 41, 47]


@pytest.mark.parametrize("name", ["README.md", TRAIL])
def test_uncommitted_work_stops_it(team, name):
    team.start(fix_last_tap(team))
    team.write({name: "Mine\n"})
    team.run("merge", "main", exit=3)
    assert team.text(name) == "Mine\n" and not os.path.exists(".git/MERGE_HEAD")


def test_a_ref_that_is_none(team):
    team.start(fix_last_tap(team))
    assert "'mian' is no branch" in team.run("merge", "mian", exit=3)


@pytest.mark.parametrize("way_out", ["abort", "convert"])
def test_a_failure_among_the_writes(team, monkeypatch, way_out):
    def on_main():
        team.edit(TRAIL, "x: 10,", "x: 19,")
        team.write({"README.md": "New\n", "tools.md": "New\n"})

    team.start(fix_last_tap(team), on_main)
    extract = ScratchTree.extract

    def fail(scratch, tree, paths, destination):
        if destination != team.root:
            return extract(scratch, tree, paths, destination)
        extract(scratch, tree, paths[:1], destination)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(ScratchTree, "extract", fail)
        team.run("merge", "main", exit=2)
    team.git("commit", "--no-edit", fails=True)
    if way_out == "abort":
        team.git("merge", "--abort")
        assert team.git("status", "--porcelain") == ""
    else:
        team.run("convert")
        assert team.unmerged() == [] and team.taps("android") == [19, 11, 17]
        assert team.text("tools.md") == "New\n"


@pytest.mark.skipif(not hasattr(signal, "pthread_sigmask"), reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("moment", "has_begun"),
    [("merge-recursive", False), ("--strategy=ours", True), ("--refresh", True)],
)
def test_ctrl_c_leaves_no_merge_or_a_whole_one(team, monkeypatch, moment, has_begun):
    team.start(fix_last_tap(team))
    run_git = git.run

    def interrupt(top, arguments, *more, **options):
        if moment in arguments:
            signal.raise_signal(signal.SIGINT)
        return run_git(top, arguments, *more, **options)

    with monkeypatch.context() as patch:
        patch.setattr(git, "run", interrupt)
        team.run("merge", "main", exit=130)
    assert os.path.exists(".git/MERGE_HEAD") == has_begun
    if has_begun:
        assert team.unmerged() == [] and team.taps("android") == [19, 11, 17]
        team.git("merge", "--abort")
    assert team.git("status", "--porcelain") == ""


@pytest.mark.parametrize("format", ["markdown", "html", "sarif", "github"])
def test_every_format_names_the_conflict(team, format):
    team.start(lambda: team.edit(ANDROID, "x: 10,", "x: 15,"))
    assert "Find the book" in team.run("merge", "main", "--format", format, exit=1)


def test_an_edge_in_conflict_gets_its_script_once_that_is_resolved(team):
    shortcut = "shortcuts/shop_openCart.shortcut.yaml"

    def on_main():
        team.edit(f"{MAP}/{shortcut}", "x: 60", "x: 69")
        team.run("convert")

    team.start(lambda: team.edit(f"{PACK}/{shortcut}", "x: 60", "x: 65"), on_main, PACK_FILES)
    team.run("merge", "main", exit=1)
    assert team.unmerged() == [f"{MAP}/{shortcut}"]
    team.git("checkout", "--ours", f"{MAP}/{shortcut}")
    team.run("convert")
    assert "65" in team.text(f"{MAP}/tools/generated/shop_openCart.ts")
