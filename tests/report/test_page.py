"""The HTML report, as its text and in a browser."""

import html
import json
import re
import runpy
from pathlib import Path

import pytest
from legacy_tree import REPOSITORY, trail

SCREENSHOT = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts/screenshot.py"))
in_a_browser = pytest.mark.skipif(not SCREENSHOT["CHROMIUM"], reason="needs Chromium")
MARKUP = "</pre></script><b id=own>bold</b> &amp; '\" {{ 7 * 7 }}"
ACTIONS = """
const all = (selector) => [...document.querySelectorAll(selector)];
const shown = (element) => !element.closest("[hidden]");
const texts = (selector) => all(selector).filter(shown).map((element) => element.textContent);
const choose = (name, value) => {
  const control = document.getElementById("filters").elements[name];
  control[control.type === "checkbox" ? "checked" : "value"] = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  return texts(".card .path");
};
"""


def answers(page, *expressions):
    """The value of each expression, one after the other."""
    values = f"JSON.stringify([{', '.join(expressions)}])"
    script = f"{{{ACTIONS} document.body.dataset.answers = {values};}}"
    shown = SCREENSHOT["browse"](page, script, "--dump-dom")
    return json.loads(html.unescape(re.search('data-answers="(.*?)"', shown)[1]))


def page_of(run, *arguments):
    return run(*arguments, "--format", "html").stdout


def test_it_stands_alone(library, run):
    page = page_of(run, "convert")
    assert page.startswith("<!DOCTYPE html>")
    assert not re.search(r"\b(src|href)=|url\(|@import|https?:", page)


def test_every_command_has_a_page(tree, run):
    root = tree({f"{copy}/{name}": text for name, text in REPOSITORY.items() for copy in "ab"})
    assert "legacy-format" in page_of(run, "check", "a")
    assert "+android:" in page_of(run, "convert", "a")
    verified = page_of(run, "verify", "a", "--against", root / "b")
    assert 'data-device="ios-ipad"' in verified
    assert 'data-old="a/shop/waypoints/cart.waypoint.yaml"' in verified
    assert "+- prompts:" in page_of(run, "split", "a", "-n")


def test_a_refused_trail_goes_by_its_own_name_and_shows_its_text(tree, run):
    tree({"a/ios.trail.yaml": "- prompts: ['Pay\n"})
    page = page_of(run, "convert")
    assert '"path">a/ios.trail.yaml<' in page
    assert "- prompts: [&#39;Pay" in page


@in_a_browser
def test_a_cell_opens_to_its_old_and_new_text(library, run):
    joined = "document.querySelector('td .joined').parentElement.click()"
    padded = "document.querySelector('td .padded').parentElement.click()"
    lines = "['.old', '.new'].map((side) => texts(`${side} .lines code`).map((t) => t.trim()))"
    _, (old, new), _, closed, _, (lacking, skipped) = answers(
        page_of(run, "convert"), joined, lines, joined, "all('.opened').length", padded, lines
    )
    assert old == [
        "# The tab bar is hidden on small screens.",
        *("- step: Open the loans.", "recording:", "tools:", "- tapOnPoint: {x: 3, y: 1}"),
    ]
    assert "- step: Open the loans" in new
    assert new[-4:] == ["recording:", "⋯", "ios:", "- tapOnPoint: {x: 3, y: 1}"]
    assert (closed, lacking, skipped[-1]) == (0, [], "android: []")


@in_a_browser
def test_filters_by_finding_device_and_path(library, run):
    renew, search = ["renew/trail.yaml"], ["search/trail.yaml"]
    steps = {
        "choose('path', '')": renew + search,
        "choose('path', 'WEB.trail')": search,
        "choose('path', 'nowhere').concat(texts('#nothing'))": ["Nothing matches these filters."],
        "choose('path', '') && choose('finding', 'padded-step')": renew,
        "choose('finding', '') && choose('device', 'web')": search,
        "choose('device', 'ios') && texts('th[data-device]')": ["ios"],
        "choose('device', '') && texts('th[data-device]').length": 4,
        "choose('look', true)": renew,
        "choose('look', false) && all('button.chip')[0].click() || texts('output')": ["1 of 2"],
    }
    assert answers(page_of(run, "convert", "-n"), *steps) == list(steps.values())


@in_a_browser
def test_text_stays_text(tree, run):
    step = json.dumps(MARKUP)
    folder = "<i id=path>"
    tree(
        {
            f"{folder}/ios.trail.yaml": trail(1) + f"    - step: {step}\n",
            f"{folder}/web.trail.yaml": trail(1),
            f"{folder}/ci.sh": "trailblaze run ios.trail.yaml\n",
        }
    )
    injected, rows, _, old = answers(
        page_of(run, "convert"),
        "all('#own, #path').length",
        "texts('tbody th')",
        "all('.grid button')[2].click()",
        "texts('.old .lines div')",
    )
    assert (injected, rows[1]) == (0, MARKUP)
    assert step in old[0]
