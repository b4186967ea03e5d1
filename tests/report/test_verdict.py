"""What must not be missed is in the verdict, comes first, and is never cut."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from legacy_tree import commit, trail

from migrate.findings import Location, finding
from migrate.releases import NEWEST
from migrate.report import render_parts
from migrate.report.markdown import LIMIT
from migrate.report.outcome import Outcome, UnitRow
from migrate.settings.table import FORMATS

PAY = UnitRow("trails", "pay/trail.yaml", ("pay/ios.trail.yaml",), True)
FOR_PEOPLE = ("text", "github", "markdown", "html")


def render(*arguments, **options):
    return "".join(render_parts(*arguments, **options))


def outcome(*findings, **fields):
    changes = [(PAY.path, "create"), (PAY.sources[0], "delete")]
    return replace(Outcome("convert", Path.cwd(), 0, findings, [PAY], changes, "dry-run"), **fields)


def stale(path, line, impact, message="Names a file that moved.", **fields):
    return replace(finding("stale-reference", path, line, message), impact=impact, **fields)


def opening(found):
    return render(found, "text").partition("\n\n")[0]


PROSE = [stale(f"docs/{n}.md", line, "prose") for n in range(40) for line in range(1, 21)]


@pytest.mark.parametrize("format", [*FOR_PEOPLE, "json"])
def test_a_break_comes_before_every_other_finding(format):
    error = finding("invalid-yaml", "a/ios.trail.yaml", 1, "Broken.")
    report = render(outcome(*PROSE, error, stale("zz/ci.sh", 2, "breaks")), format)
    assert report.index("zz/ci.sh") < report.index("a/ios.trail.yaml")
    assert "docs/" not in report[: report.index("zz/ci.sh")].replace("docs/findings.md", "")


def verdicts_of(found):
    """The verdict as each format words it."""
    reports = {format: render(found, format) for format in FORMATS}
    (run,) = json.loads(reports["sarif"])["runs"]
    return {
        reports["text"].splitlines()[0],
        re.search("(?m)^(?!::).*", reports["github"])[0],
        reports["markdown"].splitlines()[0].split(" ", 2)[2],
        html.unescape(re.search("<h1>(.*)</h1>", reports["html"])[1]),
        json.loads(reports["json"])["summary"]["verdict"],
        run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"],
    }


def warning(code, **fields):
    return replace(finding(code, "a", 1, "Why."), severity="warning", **fields)


BROKEN = finding("invalid-yaml", "a", 1, "Why.")
BREAK = stale("ci.sh", 1, "breaks")
STOP = replace(BREAK, severity="error")
ONE_THING = "with 1 thing that will not run."
WRITTEN = {"mode": "write"}
READING = {"mode": "write", "changes": []}


@pytest.mark.parametrize(
    ("findings", "fields", "verdict"),
    [
        ([], WRITTEN, "Safe to merge."),
        ([warning("padded-step"), PROSE[0]], {}, "Safe to merge, once it is written."),
        ([warning("lineage-leak", accepted=True)], WRITTEN, "Safe to merge."),
        ([BREAK], WRITTEN, f"Converted, {ONE_THING}"),
        ([replace(BREAK, accepted=True)], {}, f"Would be converted, {ONE_THING}"),
        ([BREAK], {**WRITTEN, "command": "split"}, f"Split, {ONE_THING}"),
        ([warning("old-layout")], {**READING, "command": "check"}, f"Checked, {ONE_THING}"),
        ([BREAK], {**READING, "command": "verify"}, f"Converted, {ONE_THING}"),
        ([warning("device-undeclared", accepted=True)], WRITTEN, f"Converted, {ONE_THING}"),
        (
            [warning("will-not-run"), warning("keyed-body")],
            {**WRITTEN, "scriptless_edges": {"b", "c"}},
            "Converted, with 3 things that will not run.",
        ),
        ([BROKEN, BREAK], WRITTEN, "Not safe: first fix 1 invalid-yaml error."),
        (
            [BROKEN, STOP],
            {**READING, "stopped_by": [STOP]},
            "Not safe: first fix 1 reference that breaks, then 1 more error.",
        ),
        (
            [warning("reworded")],
            {"exit_code": 1},
            "Not safe: first fix 1 reworded warning, which this run does not allow.",
        ),
        (
            [],
            {"mode": "check", "exit_code": 1},
            "Not safe: first run trail-migrate convert, which still has work to do.",
        ),
    ],
)
def test_every_format_has_the_same_verdict(findings, fields, verdict):
    assert verdicts_of(outcome(*findings, **fields)) == {verdict}


def test_a_stopped_run_says_that_it_wrote_nothing():
    report = render(outcome(STOP, stopped_by=[STOP], **READING), "text")
    assert "Would convert 1 trail" in report
    assert "Nothing was written: 1 error stops the whole run." in report
    assert "Write it" not in render(outcome(STOP, stopped_by=[STOP]), "text")


def test_the_verdict_names_each_file_that_breaks_before_a_second_line_of_one():
    breaks = [stale("a.sh", n, "breaks") for n in range(1, 8)] + [stale("z.py", 9, "breaks")]
    assert opening(outcome(*PROSE, *breaks)).endswith(
        "\n8 references break: a.sh:1, a.sh:2, a.sh:3, a.sh:4, z.py:9 and 3 more below."
    )


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("files", [60, 1500])
def test_no_break_is_cut(format, files):
    breaks = [stale(f"ci/{n}.sh", 7, "breaks", "Selects no test. " * 8) for n in range(files)]
    report = render(outcome(*PROSE, *breaks), format)
    assert {int(n) for n in re.findall(r"ci/(\d+)\.sh", report)} == set(range(files))
    assert format != "markdown" or len(report.encode()) <= LIMIT


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_other_references_take_one_line_a_file_and_the_gravest_speaks(format):
    found = [stale("tool.py", n, "prose", "A comment.") for n in (1, 9)]
    both = outcome(*found, stale("tool.py", 4, "unknown", "A name."))
    if format == "text":  # which only counts them
        assert "(3 in 1 file)" in render(both, format) and "A name." not in render(both, format)
        return
    report = render(both, format)
    assert re.search(r"A name\..*(lines 1, 9|tool.py:1, tool.py:9)", report)
    assert "A comment." not in report


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_what_is_accepted_is_counted_and_not_listed(format):
    found = outcome(*(stale("old/run.sh", n, "breaks", accepted=True) for n in (1, 2)))
    assert "2 warnings (2 accepted)" in render(found, format)
    assert "old/run.sh" not in render(found, format)
    assert "old/run.sh:2" in render(found, "text", verbose=True)


def test_json_has_every_finding():
    found = outcome(*PROSE, stale("old/run.sh", 1, "breaks", accepted=True))
    report = json.loads(render(found, "json"))
    assert (len(report["findings"]), report["summary"]["breaks"]) == (801, 0)
    assert report["findings"][0].items() >= {"impact": "breaks", "accepted": True}.items()


def test_sarif_leaves_out_what_is_accepted():
    found = outcome(*PROSE, stale("old/run.sh", 1, "breaks", accepted=True))
    report = render(found, "sarif")
    (run,) = json.loads(report)["runs"]
    assert len(run["results"]) == 800
    assert "old/run.sh" not in report and "Left out" not in report


@pytest.mark.slow
def test_sarif_keeps_the_gravest_results_that_github_takes_and_says_so():
    prose = [stale("a.md", line, "prose") for line in range(1, 25_000)]
    error = finding("invalid-yaml", "zz.trail.yaml", 1, "Broken.")
    found = outcome(*prose, finding("reworded", "b", 1, "."), stale("z.sh", 1, "breaks"), error)
    (run,) = json.loads(render(found, "sarif"))["runs"]
    files = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert len(files) == 25_000
    assert [file["artifactLocation"]["uri"] for file in files[:3]] == ["zz.trail.yaml", "z.sh", "b"]
    note = run["invocations"][0]["toolExecutionNotifications"][-1]
    assert note["message"]["text"].startswith("Left out 2 findings (0 errors), since GitHub")


@pytest.mark.parametrize(
    ("lines", "doubts", "ending"),
    [
        ([1, 2], 0, "files."),
        ([], 2, "file."),
        ([1], 1, "They name 1 thing that will not run, and 1 that may not."),
        ([1, 1], 0, "They name 1 thing that will not run. The other one is a duplicate."),
        ([1, 1, 2, 2], 1, "will not run, and 1 that may not. The other 2 are duplicates."),
    ],
)
def test_the_findings_add_up_to_the_things_that_will_not_run(lines, doubts, ending):
    findings = [warning("will-not-run", line=line, is_doubt=True) for line in range(doubts)]
    for number, line in enumerate(lines):
        findings.append(warning("will-not-run", path=f"{number}", result=Location(PAY.path, line)))
    assert opening(outcome(*findings)).endswith(ending)


@pytest.mark.parametrize("command", [["convert", "-n"], ["verify", "--against=HEAD"]])
def test_each_accepted_change_that_is_listed_is_counted(tree, run, command):
    files = {
        "a/android.trail.yaml": "- config: {target: shop}\n" + trail(1),
        "a/ios.trail.yaml": trail(1),
        "b/web.trail.yaml": "- config: {electron: {command: shop}}\n" + trail(1),
        "trail-migrate.toml": 'accept = ["config-filled", "unsupported-key"]\n',
    }
    commit(tree(files))
    if "verify" in command:
        run("convert")
    report = run(*command).stdout
    assert "2 warnings (2 accepted).\nYou accepted 2 changes to what a device runs." in report
    assert "config-filled (1)" in report and "unsupported-key (1)" in report


def test_an_accepted_error_is_still_listed_in_full():
    block = "Paste this:\n" + "\n".join(f"  key{n}: value" for n in range(9))
    waiver = replace(finding("unsupported-key", "a", 1, block), severity="warning", accepted=True)
    assert "key8: value" in render(outcome(waiver, *PROSE), "text")


def test_the_verdict_counts_what_will_not_run():
    dead = [finding("will-not-run", path, n, "Gone.") for n, path in enumerate("aab", 1)]
    assert "Trailblaze: 3 will-not-run findings in 2 files." in opening(outcome(*dead))


def test_the_verdict_counts_keyed_bodies_and_gives_the_way_out(tree, run):
    head = "id: shop_ios_start\ndescription: Go.\ntrailhead: {to: shop/home}\ntools:\n  - a: {}\n"
    edge = "id: shop_ios_go\nshortcut: {from: shop/a, to: shop/b}\ntools:\n  - a: {}\n"
    tree({"trailheads/start.trailhead.yaml": head, "shortcuts/go.shortcut.yaml": edge})
    preview, written = (run("convert", *n).stdout.partition("\n\n")[0] for n in (["-n"], []))
    assert "1 shortcut and 1 trailhead would be keyed outside any trailmap" in preview
    assert preview.endswith("pass --no-keyed-bodies.")
    assert "restore the old files and convert with --no-keyed-bodies." in written


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_a_closing_line_counts_what_the_newest_release_would_report(format):
    report = render(outcome(later=12), format)
    assert re.search(rf"--target {NEWEST.name}\S* would report 12 ", report)
    assert NEWEST.name not in render(outcome(), format)


def test_packs_and_fixed_references_are_work_too():
    pack = UnitRow("trailmaps", "trailmaps/a/trailmap.yaml", ("packs/a/pack.yaml",), True)
    script = UnitRow("references", "ci.sh", ("ci.sh",), True)
    assert opening(outcome(units=[pack, script])).splitlines()[1:3] == [
        "Would move 1 pack to trailmaps/.",
        "Would fix the references in 1 file.",
    ]


@pytest.mark.parametrize("fixable", [True, False])
def test_rewriting_is_advised_only_where_it_helps(fixable):
    found = stale("ci.sh", 1, "breaks", "--rewrite-references cannot fix it.", fixable=fixable)
    assert render(outcome(found), "text").endswith("--rewrite-references\n") == fixable


@pytest.mark.parametrize(
    ("code", "mode", "advised"),
    [
        ("possible-match", "dry-run", True),
        ("possible-match", "write", False),
        ("ambiguous-name", "write", True),
        ("invalid-yaml", "dry-run", False),
    ],
)
def test_review_is_advised_while_an_answer_can_change_something(code, mode, advised):
    found = outcome(finding(code, "a", 1, "Why."), mode=mode, paths=["t"], flags=["--strict"])
    assert ("trail-migrate review t --strict\n" in render(found, "text")) == advised


def test_no_flag_is_advised_for_a_leak_that_it_cannot_accept(tree, run):
    tree({"t/android.trail.yaml": trail(1), "t/android-phone.trail.yaml": trail(2)})
    report = run("convert", "-n", "--exclude", "android.trail.yaml").stdout
    assert "lineage-leak" in report
    assert "--accept" not in report and "review" not in report


def verdict_of(run, *arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)["summary"]["verdict"]


@pytest.mark.parametrize("way_out", ["--accept=stale-reference", "--no-rewrite-references"])
def test_a_break_is_never_safe(tree, run, way_out):
    files = {f"a/{name}.trail.yaml": trail(1) for name in ("ios", "android")}
    commit(tree(files | {"ci.sh": "rm a/ios.trail.yaml\n"}))
    stopped = "Not safe: first fix 1 reference that breaks."
    assert verdict_of(run, "convert", "-n") == verdict_of(run, "convert") == stopped
    assert verdict_of(run, "convert", way_out) == f"Converted, {ONE_THING}"
    accepting = ("verify", "--against=HEAD", "--accept=stale-reference")
    assert verdict_of(run, *accepting) == f"Converted, {ONE_THING}"
    assert verdict_of(run, "verify", "--against=HEAD") == stopped


def test_each_command_counts_a_call_that_will_not_run(tree, run):
    dead = trail(1).replace("tapOnPoint: {x: 1, y: 1}", "androidworldbenchmarks_clearDirectory: {}")
    commit(tree({"a/android.trail.yaml": dead}))
    assert verdict_of(run, "convert", "-n") == f"Would be converted, {ONE_THING}"
    assert verdict_of(run, "convert") == f"Converted, {ONE_THING}"
    assert verdict_of(run, "convert") == f"Converted, {ONE_THING}"
    assert verdict_of(run, "verify", "--against", "HEAD") == f"Converted, {ONE_THING}"
    assert verdict_of(run, "check") == f"Checked, {ONE_THING}"


def test_a_split_counts_the_script_that_it_breaks(tree, run):
    tree({f"a/{name}.trail.yaml": trail(1) for name in ("ios", "android")})
    run("convert")
    assert verdict_of(run, "split", "-n") == "Safe to merge, once it is written."
    tree({"ci.sh": "trailblaze run a/trail.yaml\n"})
    assert verdict_of(run, "split") == f"Split, {ONE_THING}"


def test_a_keyed_edge_that_nothing_runs_is_counted_afterwards_too(tree, run):
    edge = "id: shop_ios_go\nshortcut: {from: shop/a, to: shop/b}\ntools:\n  - shop_open: {}\n"
    commit(tree({"shortcuts/go.shortcut.yaml": edge}))
    assert verdict_of(run, "convert") == f"Converted, {ONE_THING}"
    assert verdict_of(run, "verify", "--against=HEAD") == f"Converted, {ONE_THING}"
    assert json.loads(run("check", "--format=json").stdout)["summary"]["will_not_run"] == 1


def count_in_each_command(run, *flags):
    counts = []
    for command in (["convert"], ["verify", "--against=HEAD"], ["check"]):
        summary = json.loads(run(*command, *flags, "--format=json").stdout)["summary"]
        counts.append(summary["will_not_run"])
    return counts


def test_a_driver_that_two_old_files_pin_is_one_thing(tree, run):
    config = "- config: {driver: ANDROID_ONDEVICE_INSTRUMENTATION}\n"
    prompts = "- prompts: [{step: Press button 1}]\n"
    commit(tree({"a/android.trail.yaml": config + trail(1), "a/blaze.yaml": config + prompts}))
    report = run("convert", "-n", "--target=2026.10").stdout
    assert "2 will-not-run findings in 2 files. They name 1 thing that will not run." in report
    assert count_in_each_command(run, "--target=2026.10") == [1, 1, 1]


def test_two_calls_on_one_line_are_two_things(tree, run):
    call = "{androidworldbenchmarks_clearDirectory: {}}"
    step = f"- prompts: [{{step: Clear, recording: {{tools: [{call}, {call}]}}}}]\n"
    commit(tree({"a/android.trail.yaml": step}))
    assert count_in_each_command(run) == [2, 2, 2]


@pytest.mark.parametrize("tool", ["shop_open", "androidworldbenchmarks_clearDirectory"])
def test_an_edge_that_nothing_runs_is_one_thing(tree, run, tool):
    edge = f"id: shop_android_go\nshortcut: {{from: shop/a, to: shop/b}}\ntools: [{tool}: {{}}]\n"
    commit(tree({"shortcuts/go.shortcut.yaml": edge}))
    assert count_in_each_command(run, "--target=2026.10") == [1, 1, 1]


def test_a_form_that_the_target_lacks_is_counted_afterwards_too(tree, run):
    edge = "id: shop_android_go\ndescription: Go.\nshortcut: {from: shop/a, to: shop/b}\n"
    root = tree({"go.shortcut.yaml": edge + "tools: [maestro: {commands: [back]}]\n"})
    commit(root)
    assert count_in_each_command(run, "--target=2026.10", "--no-keyed-bodies") == [1, 1, 1]
    assert "mobile_maestro" in (root / "go.shortcut.yaml").read_text()


def test_an_upgraded_call_that_may_differ_is_not_counted_as_dead(tree, run):
    selectors = "{selector: {index: 6}, nodeSelector: {iosMaestro: {textRegex: A}}}"
    call = f"tapOnElementBySelector: {selectors}"
    text = "- config: {driver: IOS_HOST}\n" + trail(1).replace("tapOnPoint: {x: 1, y: 1}", call)
    commit(tree({"a/ios.trail.yaml": text}))
    assert verdict_of(run, "convert", "-n") == "Would be converted, with 1 thing that may not run."
    assert count_in_each_command(run) == [0, 0, 0]
