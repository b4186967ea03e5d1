import html
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from migrate.findings import CODES, finding
from migrate.report import choose_default_format, render_parts
from migrate.report.escape import (
    escape_controls,
    escape_line,
    escape_markdown,
    format_code,
    format_item_message,
)
from migrate.report.markdown import LIMIT
from migrate.report.outcome import Outcome, UnitRow
from migrate.settings.table import FORMATS

AWKWARD = "`a` | <b>x</b> *y* [l](u) {0} 100%0A\n::error::no\r\x1b[31m ##[group]g @team #12 ```"
PAY = UnitRow(
    "trails",
    "pay/trail.yaml",
    ("pay/android.trail.yaml", "pay/ios.trail.yaml"),
    True,
    {"ios": "2 recorded", "android": "1 recorded, 1 LLM"},
)
REFUSED = replace(PAY, ok=False)
CHANGES = [(PAY.path, "create"), *((source, "delete") for source in PAY.sources)]
to_html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render


def render(*arguments, **options):
    return "".join(render_parts(*arguments, **options))


def outcome(*findings, **fields):
    converted = Outcome("convert", Path.cwd(), 0, findings, [PAY], CHANGES, files=2)
    return replace(converted, **fields)


def monorepo(codes):
    patched = replace(PAY, patch=("+ü\n" * 200).encode)
    units = [replace(patched, path=f"trails/käse-{n}/trail.yaml") for n in range(900)]
    findings = [finding(code, u.path, 3, "Why, and the way out.") for u in units for code in codes]
    return outcome(
        *findings,
        units=units,
        changes=[(unit.path, "create") for unit in units],
    )


def shown(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup.replace("<br>", "\n")))


def test_text_of_a_dry_run():
    padded = finding("padded-step", "pay/ios.trail.yaml", 4, "ios skips 'Allow'.")
    report = render(
        outcome(padded, mode="dry-run", paths=["my trails"], flags=["--strict"]), "text"
    )
    assert report.splitlines() == [
        "Safe to merge, once it is written.",
        "Would convert 1 trail, from 2 files.",
        "Files: 1 to create, 2 to delete. Nothing was written.",
        "1 warning.",
        "",
        "  create  pay/trail.yaml",
        "  delete  pay/android.trail.yaml",
        "  delete  pay/ios.trail.yaml",
        "",
        "warning padded-step (1): A device that lacked a step now skips it",
        "  pay/ios.trail.yaml:4: ios skips 'Allow'.",
        "",
        "Next",
        "  See the patch:  trail-migrate convert 'my trails' --strict --diff",
        "  Write it:       trail-migrate convert 'my trails' --strict",
    ]


@pytest.mark.parametrize(
    ("fields", "summary"),
    [
        ({}, "Converted 1 trail, from 2 files."),
        ({"command": "split", "mode": "diff"}, "Would split 1 trail, from 2 files."),
        ({"units": [], "changes": []}, "Nothing to convert in 2 files."),
        ({"units": [REFUSED], "changes": []}, "Cannot convert 1 trail: left untouched."),
        ({"command": "check"}, "Checked 2 files: no findings."),
        ({"command": "verify"}, "Every device runs what it ran: verified 1 trail."),
        ({"command": "verify", "units": [PAY, REFUSED]}, "Not faithful: 1 trail."),
        ({"command": "verify", "units": []}, "Nothing to verify."),
    ],
)
def test_what_was_done_follows_the_verdict(fields, summary):
    assert render(outcome(**fields), "text").splitlines()[1] == summary
    assert f":** {summary}" in render(outcome(**fields), "markdown").splitlines()[2]


def test_the_summary_fits_a_screen_and_verbose_lists_all():
    codes = ["no-platform", "lineage-leak", "keyed-body", "stale-reference", "reworded"]
    large = monorepo(codes[::-1])
    report = render(large, "text")
    assert len(report.splitlines()) <= 36
    assert re.findall(r"(?m)^(?:error|warning) ([\w-]+).* \(900\)", report) == codes
    assert f"Showing {report.count('the way out')} of 4,500 findings; -v" in report
    assert render(large, "text", verbose=True).count("the way out") == 4500


def test_a_long_message_is_cut_unless_verbose():
    long = outcome(finding("verify-failed", "a", 1, "\n".join(f"step {n}" for n in range(99))))
    assert "step 4 ... (-v shows the rest)" in render(long, "text")
    assert "step 98" in render(long, "text", verbose=True)


def test_paths_are_relative_to_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "pay").mkdir()
    monkeypatch.chdir(tmp_path / "pay")
    found = outcome(finding("will-not-run", "run.sh", 2, "Stale."), root=tmp_path)
    assert "  create  trail.yaml\n" in render(found, "text")
    assert "  ../run.sh:2: Stale.\n" in render(found, "text")


def test_advice_is_quoted_and_keeps_a_preview_a_preview():
    refused = finding("unsupported-key", "a", 1, "No.")
    report = render(outcome(refused, mode="check", paths=["it's $HOME", "-x"]), "text")
    assert shlex.split(re.search("accept: +(.*)", report)[1])[2:] == [
        *("it's $HOME", "./-x", "--accept", "unsupported-key", "--dry-run")
    ]


def test_verify_is_suggested_only_inside_git():
    assert "verify --against HEAD" in render(outcome(), "text")
    assert "verify" not in render(outcome(in_git=False), "text")


def test_colour_only_when_asked():
    assert "\x1b[1mSafe to merge" in render(outcome(), "text", color=True)
    assert "\x1b" not in render(outcome(), "text")


@pytest.mark.parametrize("format", FORMATS)
def test_no_control_character_reaches_the_output(format):
    path = "a\x1b[2J\n\udcff.trail.yaml"
    found = outcome(
        finding("reworded", path, 1, AWKWARD + "\x9b\u202e"),
        paths=[path],
        changes=[(path, "modify")],
        units=[replace(PAY, path=path, devices={AWKWARD: AWKWARD}, patch=AWKWARD.encode)],
        mode="check",
    )
    report = render(found, format)
    assert report.endswith("\n")
    assert report.replace("\n", "").isprintable()


def test_json():
    report = json.loads(render(outcome(finding("reworded", "a", 7, AWKWARD)), "json"))
    assert list(report) == ["schema", "summary", "changes", "findings"]
    assert report["schema"] == 1
    assert report["summary"].items() >= {"created": 1, "deleted": 2, "warnings": 1}.items()
    assert report["changes"][0] == {"path": "pay/trail.yaml", "action": "create"}
    assert report["findings"] == [
        {"code": "reworded", "severity": "warning", "path": "a", "line": 7, "message": AWKWARD}
        | {"impact": None, "accepted": False, "result": None}
    ]


def test_github_is_the_default_inside_actions(monkeypatch):
    assert choose_default_format() == "text"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert choose_default_format() == "github"


def test_github_escapes_properties_and_lets_no_text_become_a_command():
    report = render(outcome(finding("no-platform", "::a,b%.yaml", 3, AWKWARD, 5)), "github")
    annotation, *summary = report.splitlines()
    assert annotation.startswith(
        "::error file=%3A%3Aa%2Cb%25.yaml,line=3,col=5,title=no-platform::"
    )
    assert "100%250A%0A::error::no" in annotation
    assert summary[1] == "Converted 1 trail, from 2 files."
    assert not [line for line in summary if line.lstrip().startswith("::") or "##[" in line]


def test_github_annotates_pending_work_on_a_file_that_exists():
    report = render(outcome(mode="check", exit_code=1), "github")
    assert report.startswith("::error file=pay/android.trail.yaml,line=1,")
    assert "::" not in render(outcome(mode="dry-run"), "github")


def test_sarif():
    accepted = replace(finding("lineage-leak", "a b/ü:#.yaml", 0, "{0} [x](1)"), severity="warning")
    log = json.loads(render(outcome(accepted, finding("io-error", "z", 2, "Full.")), "sarif"))
    (run,) = log["runs"]
    result = run["results"][1]
    location = result["locations"][0]["physicalLocation"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "lineage-leak"
    assert (result["level"], result["message"]) == ("warning", {"text": r"{{0}} \[x\](1)"})
    assert re.fullmatch(r"[\w%/.]+", location["artifactLocation"]["uri"], re.ASCII)
    assert unquote(location["artifactLocation"]["uri"]) == accepted.path
    assert location["region"]["startLine"] == 1


def test_markdown_has_the_table_the_findings_and_folded_diffs():
    patch = "+a\n```\n</details>\n+b\n"
    script = UnitRow("references", "<p>", ("<p>",), True, patch=patch.encode)
    found = outcome(finding("reworded", "a|b", 1, AWKWARD), units=[PAY, script])
    report = render(found, "markdown")
    assert "| Trail | `android` | `ios` |" in report
    assert "| ✅ `pay/trail.yaml` | 1 recorded, 1 LLM | 2 recorded |" in report
    page = to_html(report)
    scripts, _, findings = page.partition("<h3>Findings</h3>")
    assert "<li><code>&lt;p&gt;</code></li>" in scripts
    item = shown(re.search("(?s)<li>(.*)</li>", findings)[1].replace("<pre>", "\n")).strip()
    assert item == "a|b:1: " + escape_controls(AWKWARD).replace("`a`", "a")
    assert shown(re.search('(?s)"language-diff">(.*?)</code>', page)[1]) == patch
    assert page.count("<details") == page.count("</details>") == 4


def test_markdown_mentions_nobody_and_keeps_a_block_to_paste():
    message = "Ask @team about #12 and `electron`:\ntarget:\n  electron: {}"
    page = to_html(render(outcome(finding("unsupported-key", "a", 1, message)), "markdown"))
    assert "<code>@team</code> about <code>#12</code> and <code>electron</code>:" in page
    assert "<pre><code>target:\n  electron: {}\n</code></pre>" in page


def test_markdown_gathers_rare_devices_in_one_column():
    devices = {f"kiosk-{n}": "LLM" for n in range(10)}
    report = render(outcome(units=[replace(PAY, devices=devices)]), "markdown")
    assert "`kiosk-7` | Others |" in report
    assert "| kiosk-8: LLM<br>kiosk-9: LLM |" in report


def test_markdown_is_cut_to_fit_and_counts_what_it_left_out():
    report = render(monorepo(list(CODES)), "markdown")
    assert LIMIT * 0.9 < len(report.encode()) <= LIMIT

    def left_out(noun):
        return sum(map(int, re.findall(rf"\*(\d+) {noun}s left out", report)))

    assert report.count("| ✅") + left_out("trail") == 900
    assert report.count("```diff") + left_out("diff") == 900
    assert report.count("the way out") == len(CODES)
    assert len(CODES) + report.count(": Likewise.") + left_out("finding") == 900 * len(CODES)
    assert all(re.search(rf"<code>{code}</code>(, unknown)? \(900\)", report) for code in CODES)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("`|<>&*_~[]()\\!#@:-+=1. \nab\x1b", min_size=1).map(str.strip).filter(bool))
def test_any_text_stays_text_in_a_paragraph_and_in_a_table(text):
    for escape, expected in ((escape_markdown, escape_controls), (format_code, escape_line)):
        paragraph = to_html(escape(text))
        cell = re.search("<td>(.*)</td>", to_html(f"| h |\n| - |\n| {escape(text)} |"))[1]
        assert set(re.findall(r"<(\w+)", paragraph)) <= {"p", "code", "br"}
        assert shown(paragraph.removesuffix("\n")) == shown(cell) == expected(text)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("``|<>&*_~[]()\\!#@:-+=1. \nab", min_size=1).map(str.strip).filter(bool))
def test_any_message_stays_text_in_its_list_item(text):
    page = to_html(f"- place: {format_item_message(text)}\n- next")
    assert set(re.findall(r"<(\w+)", page)) <= {"ul", "li", "code", "pre"}
    assert re.sub(r"[`\s]", "", shown(page)) == re.sub(r"[`\s]", "", f"place:{text}next")


def test_the_text_report_imports_nothing_slow():
    script = "import sys, migrate.report.text; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rich", "libcst", "deepdiff", "migrate.report.sarif"} & set(modules)


def test_a_run_that_wrote_does_not_point_at_a_rerun():
    written = monorepo(["padded-step"])
    hints = re.findall(r"size limit; see (.*)\.\*", render(written, "markdown"))
    assert hints[-1] == "the changed files"
    assert all(hint.endswith("in a dry run on the old files") for hint in hints[:-1])
    assert "-v lists them all in a dry run on the old files." in render(written, "text")
    assert "see `--diff`" in render(replace(written, mode="dry-run"), "markdown")


def test_one_next_command_settles_every_kind_of_error():
    errors = (finding(code, "a", 1, "Why.") for code in ("no-platform", "unsupported-key"))
    report = render(outcome(*errors, changes=[]), "text")
    assert re.findall("trail-migrate .*", report) == [
        "trail-migrate review",
        "trail-migrate convert --platform PLATFORM --accept unsupported-key",
    ]
