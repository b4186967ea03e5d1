"""`convert` after a merge or rebase in which git did not stop for a deleted legacy file."""

import pytest
from branches.team import ANDROID, IOS, TRAIL, legacy

pytestmark = pytest.mark.slow

IPAD, IPHONE = "pay/ios-ipad.trail.yaml", "pay/ios-iphone.trail.yaml"
PHONE, TABLET = "pay/android-phone.trail.yaml", "pay/android-tablet.trail.yaml"
WEB = "pay/web.trail.yaml"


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
    assert "trail-migrate review" not in report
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


def test_a_deleted_device_beside_a_new_one(team):
    def on_branch():
        team.git("rm", "-q", IOS)
        team.commit()
        team.write({"pay/web.trail.yaml": legacy(70, "Open the page")})

    team.start(on_branch)
    team.git("rebase", "main")
    assert "had deleted ios.trail.yaml," in team.run("convert", exit=1)


def test_a_deleted_device_beside_a_unified_trail(team):
    unified = "trail:\n  - step: Scan\n    recording:\n      android: [hideKeyboard: {}]\n"
    files = {"scan/trail.yaml": unified, "scan/ios.trail.yaml": legacy(7, "Scan")}
    start(team, "scan/ios.trail.yaml", files)
    team.git("merge", "main")
    assert "had deleted ios.trail.yaml," in team.run("convert", exit=1)


@pytest.mark.parametrize(
    ("files", "deleted", "flags"),
    [
        # The phone's and the tablet's recordings collapse into the deleted file's key.
        ({PHONE: legacy(50), TABLET: legacy(50)}, ANDROID, ()),
        # The iPad is a known device, and so gets a copy of the iPhone's recordings.
        ({IPHONE: legacy(60), IPAD: legacy(50)}, IPAD, ("--no-collapse",)),
        # The browser now runs blaze.yaml, and so passes over the steps that this lacks.
        (
            {WEB: legacy(70), "pay/blaze.yaml": "- prompts:\n    - step: Find the book\n"},
            WEB,
            ("--target", "2026.10", "--devices", "android,ios,web"),
        ),
    ],
)
def test_a_key_that_the_branch_still_needs_is_no_error(team, files, deleted, flags):
    def on_branch():
        team.git("rm", "-q", deleted)
        team.edit(IOS, "x: 22,", "x: 27,")

    team.start(on_branch, lambda: None, files, convert=flags)
    team.git("rebase", "main", fails=True)
    team.run("convert", *flags)
    team.git("rebase", "--continue")
    assert "Nothing to convert" in team.run("convert", *flags)


def test_a_device_that_still_passes_over_a_step_of_blaze_yaml(team):
    blaze = "- prompts:\n    - step: Find the book\n"
    start(team, WEB, {WEB: blaze, "pay/blaze.yaml": blaze + "    - step: Borrow it\n"})
    team.git("merge", "main")
    assert "had deleted web.trail.yaml," in team.run("convert", exit=1)


def test_a_deleted_device_beside_an_encrypted_blaze_yaml(team):
    files = {
        "pay/blaze.yaml": "- prompts:\n    - step: Find the book\n",
        ".gitattributes": "pay/** filter=flip\n",
    }
    # The text that git stores is no YAML.
    config = ["filter.flip.clean=tr p@ @p", "filter.flip.smudge=tr p@ @p"]
    team.start(lambda: team.git("rm", "-q", IOS), lambda: None, files, config=config)
    team.git("merge", "main")
    assert "had deleted ios.trail.yaml," in team.run("convert", exit=1)
