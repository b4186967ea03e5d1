"""The Markdown report outlines each trail that needs a look."""

import re
import shlex
import subprocess

import pytest
from legacy_tree import commit, trail


def outlines(report):
    """By path, the rows of each outline as lists of cells."""
    section = report.partition("### Trails that need a look")[2].partition("All trails")[0]
    blocks = re.findall(r"(?s)<summary><code>(.*?)</code>.*?</summary>\n\n(.*?)\n\n", section)
    return {
        path: [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()]
        for path, table in blocks
    }


RENEW = [
    ["0", "*trailhead:* Launch the app **generated**", "1 call", "1 call", "LLM"],
    ["1", "Open the loans", "1 call", "**joined** was “Open the loans.”", "LLM"],
    ["2", "Allow Face ID", "**padded**", "1 call", "LLM"],
    ["3", "Renew the book", "**upgraded** maestro → mobile_maestro", "1 call", "LLM"],
    ["", "<del>*verify:* A receipt is mailed</del>", "", "", "**commented**"],
]


@pytest.mark.parametrize("flags", ["-n", "", "--keep-legacy", "--out new", "--drop-unused"])
def test_it_marks_only_what_the_migration_did(library, run, flags):
    report = run("convert", "--format", "markdown", *flags.split()).stdout
    ((path, (head, _, *rows)),) = outlines(report).items()
    assert (path, head[2:]) == ("renew/trail.yaml", ["`android`", "`ios`", "others"])
    fate = "**dropped**" if flags == "--drop-unused" else "**commented**"
    assert rows == [*RENEW[:4], [*RENEW[4][:4], fate]]
    assert report.index("### Findings") < report.index("### Trails") < report.index("### Diffs")


def test_verify_marks_the_cell_that_changed(library, run):
    run("convert")
    result = library / "renew/trail.yaml"
    result.write_text(result.read_text().replace("x: 5", "x: 6"))
    report = run("verify", "--against", "HEAD", "--format", "markdown").stdout
    rows = outlines(report)["renew/trail.yaml"][2:]
    assert rows == [*RENEW[:3], [*RENEW[3][:3], "**changed**", "LLM"], RENEW[4]]


@pytest.mark.parametrize(("block", "mark"), [("iosMaestro", "upgraded"), ("web", "changed")])
def test_verify_tells_a_right_upgrade_from_a_wrong_one(tree, run, block, mark):
    old = "tapOnElementBySelector: {selector: {textRegex: Pay}}"
    root = tree({"a/ios.trail.yaml": trail(1, 2).replace("tapOnPoint: {x: 2, y: 1}", old)})
    commit(root)
    run("convert")
    text = (root / "a/trail.yaml").read_text()
    (root / "a/trail.yaml").write_text(text.replace("x: 1", "x: 7").replace("iosMaestro", block))
    report = run("verify", "--against", "HEAD", "--format", "markdown").stdout
    cells = [row[2].split()[0] for row in outlines(report)["a/trail.yaml"][2:]]
    assert cells == ["**changed**", f"**{mark}**"]


@pytest.mark.parametrize(
    ("edit", "marked"),
    [
        (lambda text: re.sub(r"(?s)  - step: Press button 2.*?\n\n", "", text), "dropped"),
        (
            lambda text: text.partition("  - step: Press button 3")[0] + "# Press button 3\n",
            "dropped",
        ),
        (lambda text: text + "\n  - step: Leave a tip\n", "changed"),
        (lambda text: text.replace("x: 2, y: 1}", "x: 2, y: 1}\n        - back: {}"), "changed"),
    ],
)
def test_verify_marks_a_lost_step_a_new_one_and_a_new_call(tree, run, edit, marked):
    root = tree({"a/ios.trail.yaml": trail(1, 2, 3)})
    commit(root)
    run("convert")
    (root / "a/trail.yaml").write_text(edit((root / "a/trail.yaml").read_text()))
    report = run("verify", "--against", "HEAD", "--format", "markdown").stdout
    cells = [row[2] for row in outlines(report)["a/trail.yaml"][2:]]
    assert [cell for cell in cells if cell != "1 call"] == [f"**{marked}**"]


def test_a_long_run_of_unmarked_steps_is_folded(tree, run):
    tree({"a/ios.trail.yaml": trail(*range(9)), "a/web.trail.yaml": trail(*range(8))})
    rows = outlines(run("convert", "--format", "markdown").stdout)["a/trail.yaml"][2:]
    assert [row[0] or row[1] for row in rows] == ["1", "*6 more steps as they were*", "8", "9"]


def test_the_verify_command_still_works_once_the_work_is_committed(library, run):
    base = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True)
    (command,) = re.findall("trail-migrate (verify .*)", run("convert", "--format=markdown").stdout)
    commit(library)
    assert command == f"verify --against {base[:12]}"
    assert "verified 2 trails" in run(*shlex.split(command)).stdout


DEAD_DRIVER = "- config: {driver: ANDROID_ONDEVICE_INSTRUMENTATION}\n"
FALLBACK = {"a/blaze.yaml": "- prompts: [{step: Press button 1}]\n"}


@pytest.mark.parametrize("others", [["ios-iphone"], ["ios-ipad", "ios-iphone"]])
@pytest.mark.parametrize("command", [["convert", "-n"], ["verify", "--against=HEAD"]])
def test_a_known_device_that_ran_the_fallback_shows_what_it_skips(tree, run, command, others):
    settings = f"devices = {['android-phone', *others]}\ntarget = '2026.10'\n"
    # The driver will not run, so that the trail needs a look.
    files = {"a/android.trail.yaml": DEAD_DRIVER + trail(1, 2), "trail-migrate.toml": settings}
    commit(tree(FALLBACK | files))
    if "verify" in command:
        run("convert")
    head, _, *rows = outlines(run(*command, "--format=markdown").stdout)["a/trail.yaml"]
    assert head[2:] == ["`android-phone`", *(f"`{name}`" for name in others), "others"]
    assert rows[1][2:] == ["1 call", *["**padded**"] * len(others), "LLM"]
    page = run(*command, "--format=html").stdout
    assert re.findall('<th data-device="(.*?)"', page) == ["android-phone", *others, "all"]


@pytest.mark.parametrize(
    ("key", "heading", "cell"),
    [
        ("android-tablet", "`android-tablet`", "**changed**"),
        ("web", "`web` (had no file)", "nothing"),
    ],
)
def test_a_key_that_somebody_added_has_a_column(tree, run, key, heading, cell):
    root = tree({"a/android.trail.yaml": trail(1)})
    commit(root)
    run("convert")
    result = root / "a/trail.yaml"
    result.write_text(result.read_text().replace("x: 1", "x: 7") + f"      {key}: []\n")
    report = run("verify", "--against=HEAD", "--format=markdown").stdout
    head, _, *rows = outlines(report)["a/trail.yaml"]
    assert head[2:] == ["`android`", heading]
    assert cell in [row[3] for row in rows]


def test_only_the_cell_with_a_call_that_will_not_run_is_marked(tree, run):
    dead = "androidworldbenchmarks_clearDirectory: {}"
    android = trail(1, 2).replace("x: 2, y: 1}", f"x: 2, y: 1}}\n          - {dead}")
    tree({"a/android.trail.yaml": android, "a/ios.trail.yaml": trail(1, 2)})
    rows = outlines(run("convert", "--format=markdown").stdout)["a/trail.yaml"][2:]
    assert [row[2:] for row in rows] == [
        ["1 call", "1 call"],
        ["**will-not-run** 1 finding in 2 calls", "1 call"],
    ]


@pytest.mark.parametrize("command", [["convert", "-n"], ["verify", "--against=HEAD"]])
def test_the_scripts_that_change_are_named(tree, run, command):
    line = "trailblaze run a/ios.trail.yaml --device ios\n"
    scripts = {"ci/smoke.sh": line, "Makefile": f"ui:\n\t{line}", "all.sh": "trailblaze run a\n"}
    commit(tree({"a/ios.trail.yaml": trail(1), **scripts}))
    if "verify" in command:
        run("convert")
    report = run(*command, "--format=markdown").stdout
    section = report.partition("### Scripts and documents")[2].partition("</details>")[0]
    assert re.findall("- `(.*)`", section) == ["Makefile", "ci/smoke.sh"]
    assert "+trailblaze run a/trail.yaml --device ios" in report


def test_the_table_of_all_trails_has_a_family_whose_listed_device_was_judged(tree, run):
    commit(tree({"a/android.trail.yaml": trail(1)}))
    run("convert", "--devices", "android-phone")
    flags = ["--devices", "android-phone", "--format", "markdown"]
    table = run("verify", "--against", "HEAD", *flags).stdout.partition("All trails")[2]
    assert "| Trail | `android` |" in table
