"""The HTML report, as its text and in a browser."""

import json
import re
import runpy
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from legacy_tree import REPOSITORY, commit, trail

BROWSERS = runpy.run_path(str(Path(__file__).resolve().parents[2] / "scripts/browsers.py"))
wait_for = BROWSERS["wait_for"]
MARKUP = "</pre></script><b id=own>bold</b> &amp; '\" {{ 7 * 7 }}"
RENEW, SEARCH = "renew/trail.yaml", "search/trail.yaml"
ALL = "[...document.querySelectorAll({})].filter((element) => !element.closest('[hidden]'))"
WAYPOINT = "id: shop/{0}/cart\ndescription: Cart.\nrequired:\n  - selector: {{textRegex: a}}\n"
SHORTCUT = "id: shop_{0}_{1}\nshortcut: {{from: shop/a, to: shop/{1}}}\ntools: [pressBack: {{}}]\n"


class Page:
    """A report in a browser, with what a reviewer sees and does there."""

    def __init__(self, browser, folder, run):
        self.browser, self.folder, self.run = browser, folder, run

    def open(self, *arguments, address=""):
        file = self.folder / "report.html"
        file.write_text(page_of(self.run, *arguments), "utf-8")
        self.address = file.as_uri()
        self.leave()
        self.browser.visit(self.address + address)

    def leave(self):
        other = self.folder / "other.html"
        other.write_text("<title>Another page</title>")
        self.browser.visit(other.as_uri())

    def ask(self, selector, value):
        """Return a JavaScript expression's value for each `element` that is shown."""
        elements = ALL.format(json.dumps(selector))
        return self.browser.evaluate(f"{elements}.map((element) => {value})")

    def texts(self, selector):
        return self.ask(selector, "element.textContent.trim()")

    def click(self, selector, index=0):
        self.browser.evaluate(f"{ALL.format(json.dumps(selector))}[{index}].click()")

    def choose(self, **filters):
        """Set filters, and return the cards that are left."""
        for name, value in filters.items():
            field = "checked" if name == "look" else "value"
            control = f"#filters [name={name}]"
            self.ask(control, f"element.{field} = {json.dumps(value)}")
            self.ask(control, "element.dispatchEvent(new Event('input', { bubbles: true }))")
            assert self.ask(control, f"element.{field}") == [value]
        return self.cards()

    def cards(self):
        return sorted(self.texts(".card .path"))

    def columns(self):
        return self.texts("th[data-device]")


def start(name, tmp_path_factory):
    if not BROWSERS[name].find():
        pytest.skip(f"needs {name}")
    return closing(BROWSERS[name](tmp_path_factory.mktemp(name)))


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with start("Chromium", tmp_path_factory) as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with start("Firefox", tmp_path_factory) as browser:
        yield browser


@pytest.fixture
def page(chromium, tmp_path_factory, run):
    chromium.resize(1200, 800)
    return Page(chromium, tmp_path_factory.mktemp("page"), run)


@pytest.fixture(params=["chromium", "firefox"])
def page_in_each_browser(request, tmp_path_factory, run):
    return Page(request.getfixturevalue(request.param), tmp_path_factory.mktemp("page"), run)


def page_of(run, *arguments):
    return run(*arguments, "--format", "html").stdout


def taps(*texts):
    """A legacy trail of one step, which taps each text."""
    calls = "".join(f"          - tapOnElementWithText:\n              text: {t}\n" for t in texts)
    return f"- prompts:\n    - step: Page through\n      recording:\n        tools:\n{calls}"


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


@pytest.mark.parametrize("command", [["convert", "-n"], ["verify", "--against", "HEAD"]])
def test_the_page_parses_no_trail_again(library, run, monkeypatch, command):
    if "verify" in command:
        run("convert")
    monkeypatch.setattr("migrate.report.subjects.read_all", None)
    assert page_of(run, *command).count('<div class="grid">') == 2


def test_a_trail_that_a_later_stage_edits_is_shown_as_it_is_written(tree, run):
    step = "    - step: Do as b/ios.trail.yaml does\n      # See ../b/ios.trail.yaml\n"
    root = tree({"a/ios.trail.yaml": trail(1) + step, "b/ios.trail.yaml": trail(1)})
    page = page_of(run, "convert")
    assert "# See ../b/trail.yaml" in (root / "a/trail.yaml").read_text()
    assert "# See ../b/trail.yaml" in page
    assert page.count('<div class="grid">') == 2


@pytest.mark.parametrize(("flags", "mark"), [([], "commented"), (["--drop-unused"], "dropped")])
def test_a_title_is_dropped_only_if_no_comment_has_it(tree, run, flags, mark):
    for name in ("android", "ios"):
        tree({f"a/{name}.trail.yaml": f"- config: {{title: Pay on {name}}}\n" + trail(1)})
    assert re.findall('data-marks="(.*?)"', page_of(run, "convert", *flags)) == [mark]


def test_a_key_that_a_familys_file_hid_is_not_marked_as_changed(tree, run):
    for x, name in enumerate(("android", "ios-iphone", "ios-ipad")):
        tree({f"a/{name}.trail.yaml": trail(x)})
    run("convert")
    tree({"a/ios.trail.yaml": trail(8)})
    page = page_of(run, "convert", "-n")
    assert 'data-device="ios-ipad" data-source="ios.trail.yaml"' in page
    assert re.findall("<button data-old.*?>(.*?)</button>", page) == ["1 call"] * 4


def test_the_summary_has_a_line_for_each_sentence(library, run):
    lines = run("convert", "-n").stdout.partition("\n\n")[0].splitlines()
    header = page_of(run, "convert", "-n").partition("</header>")[0]
    assert re.findall("<li>(.*)</li>", header) == lines[1:]


@pytest.mark.slow
def test_workers_draw_the_same_page(tree, run):
    commit(tree({f"t{number}/ios.trail.yaml": trail(number) for number in range(150)}))
    assert page_of(run, "convert", "--jobs", "2").count('<div class="grid">') == 150
    verify = ("verify", "--against", "HEAD", "--jobs")
    assert page_of(run, *verify, "2") == page_of(run, *verify, "1")


@pytest.mark.slow
def test_workers_draw_a_page_of_several_repositories(tree, run):
    root = tree({f"{name}/t{n}/ios.trail.yaml": trail(n) for name in "ab" for n in range(75)})
    for name in "ab":
        commit(root / name)
    assert page_of(run, "convert", "a", "b", "--jobs", "2").count('<div class="grid">') == 150


@pytest.mark.slow
class TestCells:
    def test_a_cell_opens_to_its_old_and_new_text(self, library, page):
        page.open("convert")
        page.click("td .joined")
        assert page.texts(".old .lines code") == [
            "# The tab bar is hidden on small screens.",
            *("- step: Open the loans.", "recording:", "tools:", "- tapOnPoint: {x: 3, y: 1}"),
        ]
        new = page.texts(".new .lines code")
        assert "- step: Open the loans" in new
        assert new[-4:] == ["recording:", "⋯", "ios:", "- tapOnPoint: {x: 3, y: 1}"]
        page.click("td .joined")
        assert page.texts(".opened") == []
        page.click("td .padded")
        assert page.texts(".old .lines code") == []
        assert "android: []" in page.texts(".new .lines code")

    def test_an_existing_trail_shows_only_the_devices_own_recording(self, tree, run, page):
        tree({"a/android.trail.yaml": taps("Next"), "a/ios.trail.yaml": taps("Go")})
        run("convert")
        tree({"a/web.trail.yaml": taps("On")})
        page.open("convert")
        assert page.columns() == ["android", "ios", "web"]
        page.click(".grid button")
        old = page.texts(".old .lines code")
        assert "android:" in old and "ios:" not in old
        assert page.texts(".differs") == []

    @pytest.mark.parametrize(
        ("before", "after", "highlighted"),
        [
            (["Next", "Next", "Next"], ["Done", "Next", "Next"], [6]),
            (["Next", "Next", "Done"], ["Next", "Done", "Done"], [8]),
            (["Next", "Done"], ["Done", "Next"], [6]),
        ],
    )
    def test_a_swapped_or_repeated_call_is_highlighted(
        self, tree, run, page, before, after, highlighted
    ):
        commit(tree({"a/ios.trail.yaml": taps(*before)}))
        tree({"a/ios.trail.yaml": taps(*after)})
        run("convert")
        page.open("verify", "--against", "HEAD")
        page.click("td .changed")
        assert page.texts(".old .differs span")[:1] == list(map(str, highlighted))
        assert "text: Next" in page.texts(".old .differs code")
        assert page.texts(".new .differs code")
        assert 'was "Next" and is "Done"' in " ".join(page.texts(".card .message"))

    def test_whole_files_have_numbers_and_show_the_lines_of_findings(self, library, run, page):
        run("convert")
        result = library / RENEW
        result.write_text(result.read_text().replace("x: 5", "x: 6"))
        page.open("verify", "--against", "HEAD")
        page.click(".files summary")
        wait_for(lambda: page.texts(".files .lines"))
        assert "- tapOnPoint: {x: 6, y: 1}" in page.texts(".noted code")

    def test_a_device_that_had_no_file_has_only_new_text(self, tree, run, page):
        root = tree({"a/android.trail.yaml": trail(1)})
        commit(root)
        run("convert")
        tree({"a/trail.yaml": (root / "a/trail.yaml").read_text() + "      web: []\n"})
        page.open("verify", "--against", "HEAD")
        page.click(".grid button", 1)
        assert page.texts(".old p") == ["No such step."]
        assert "web: []" in page.texts(".new .lines code")

    def test_text_stays_text(self, tree, page):
        step = json.dumps(MARKUP)
        folder = "<i id=path>"
        tree(
            {
                f"{folder}/ios.trail.yaml": trail(1) + f"    - step: {step}\n",
                f"{folder}/web.trail.yaml": trail(1),
                f"{folder}/ci.sh": "trailblaze run ios.trail.yaml\n",
            }
        )
        page.open("convert")
        page.click(".grid button", 2)
        assert page.texts("#own, #path") == []
        assert page.texts("tbody th")[1] == MARKUP
        assert step in page.texts(".old .lines div")[0]


@pytest.mark.slow
class TestFilters:
    def test_by_path_finding_and_need_of_a_look(self, library, page):
        page.open("convert", "-n")
        assert page.cards() == [RENEW, SEARCH]
        assert page.choose(path="WEB.trail") == [SEARCH]
        assert page.choose(path="nowhere") == []
        assert page.texts("#nothing") == ["Nothing matches these filters."]
        assert page.choose(path="", finding="padded-step") == [RENEW]
        assert page.choose(finding="", look=True) == [RENEW]
        page.choose(path="nowhere")
        page.click("button.chip")
        assert page.texts("output") == ["1 of 2"]

    def test_one_button_clears_them(self, library, page):
        page.open("convert", "-n")
        page.choose(path="renew", finding="padded-step", mark="padded", device="android", look=True)
        page.click("[name=clear]")
        assert page.cards() == [RENEW, SEARCH]
        assert (len(page.columns()), len(page.texts("tbody th"))) == (4, 6)
        assert page.browser.evaluate("location.hash") == ""

    def test_a_device_sees_all_that_it_runs(self, tree, page):
        files = {
            "tablet/ios-ipad.trail.yaml": trail(1),
            "family/ios.trail.yaml": trail(1),
            "other/android.trail.yaml": trail(1),
            "prompts/blaze.yaml": "- prompts: [{step: Pay}]\n",
            "failed/ios.trail.yaml": "- prompts: ['Pay\n",
            "failed-other/android.trail.yaml": "- prompts: ['Pay\n",
        }
        for name in ("ios", "android"):
            files[f"waypoints/{name}/cart.waypoint.yaml"] = WAYPOINT.format(name)
            files[f"shortcuts/shop_{name}_go.shortcut.yaml"] = SHORTCUT.format(name, "go")
        tree(files)
        page.open("convert", "-n", "--keyed-bodies")
        assert page.choose(device="ios-ipad") == [
            "failed/ios.trail.yaml",
            "family/trail.yaml",
            "prompts/trail.yaml",
            "shortcuts/shop_ios_go.shortcut.yaml",
            "tablet/trail.yaml",
            "waypoints/ios/cart.waypoint.yaml",
        ]

    def test_a_device_sees_only_the_column_that_it_ran(self, tree, page):
        files = {f"a/{name}.trail.yaml": trail(1) for name in ("ios", "ios-ipad", "android")}
        files["a/blaze.yaml"] = "- prompts: [{step: Press button 1}]\n"
        tree(files | {f"b/{name}.trail.yaml": trail(1) for name in ("ios-iphone", "web")})
        page.open("convert", "-n")
        page.choose(path="a/")
        for device, columns in {
            "ios-ipad": ["ios-ipad"],
            "ios-iphone": ["ios"],
            "ios": ["ios", "ios-ipad"],
            "web": ["other devices"],
        }.items():
            page.choose(device=device)
            assert page.columns() == columns

    def test_the_name_of_a_trail_is_no_device(self, tree, page):
        tree({"a/sign-in.trail.yaml": trail(1), "b/ios.trail.yaml": trail(1)})
        page.open("convert", "-n", "--target", "2026.10")
        assert page.texts("[name=device] option") == ["Any device", "ios"]
        assert page.choose(device="ios") == ["a/sign-in.trail.yaml", "b/trail.yaml"]
        assert page.columns() == ["every device", "ios"]

    @pytest.mark.parametrize(
        ("mark", "step"),
        [
            ("joined", "Open the loans"),
            ("padded", "Allow Face ID"),
            ("generated", "Launch the app"),
            ("upgraded", "Renew the book"),
            ("commented", "A receipt is mailed"),
            ("changed", "Renew the book"),
        ],
    )
    def test_each_mark_lists_its_steps_on_the_verify_page(self, library, run, page, mark, step):
        run("convert")
        result = library / RENEW
        result.write_text(result.read_text().replace("x: 5", "x: 6"))
        page.open("verify", "--against", "HEAD")
        page.click(f"#legend [data-mark={mark}]")
        assert page.cards() == [RENEW]
        (shown,) = page.texts(".card[open] tbody th")
        assert step in shown

    def test_steps_that_the_user_joined_or_accepted_are_listed(self, tree, page):
        files = {"trail-migrate.toml": 'same = [["Press button 1", "Go on"]]\n'}
        texts = {"a": "Go on", "b": "Press the button 1", "c": "Press button 1"}
        for folder, text in texts.items():
            files[f"{folder}/android.trail.yaml"] = trail(1)
            files[f"{folder}/ios.trail.yaml"] = trail(1).replace("Press button 1", text)
        tree(files)
        page.open("convert", "-n", "--accept", "reworded")
        assert page.choose(mark="joined") == ["a/trail.yaml", "b/trail.yaml"]

    @pytest.mark.parametrize("command", [["convert", "-n"], ["verify", "--against", "HEAD"]])
    def test_the_cards_share_out_the_things_that_will_not_run(self, tree, run, page, command):
        calls = ", ".join(["androidworldbenchmarks_clearDirectory: {}"] * 2)
        dead = f"- prompts: [{{step: Clear, recording: {{tools: [{calls}]}}}}]\n"
        files = {"a/android.trail.yaml": dead, "b/android.trail.yaml": trail(1)}
        commit(tree(files | {"go.shortcut.yaml": SHORTCUT.format("ios", "go")}))
        if "verify" in command:
            run("convert")
        page.open(*command)
        assert page.texts("h1")[0].endswith("with 3 things that will not run.")
        page.click("#legend [data-mark=will-not-run]")
        assert page.cards() == ["a/trail.yaml", "go.shortcut.yaml"]
        counts = sorted(page.texts(".tags .will-not-run"))
        assert counts == ["1 thing will not run", "2 things will not run"]
        assert page.texts(".card.fine") == []

    def test_a_mark_and_a_device_must_meet(self, library, page):
        page.open("convert", "-n")
        assert page.choose(mark="padded", device="android") == [RENEW]
        assert page.choose(device="ios") == []

    def test_a_device_that_borrowed_a_file_sees_what_it_ran_and_runs(self, tree, page):
        files = {"a/android.trail.yaml": taps("Back"), "a/ios-iphone.trail.yaml": taps("Next")}
        tree(files | {"b/ios-ipad.trail.yaml": trail(1)})
        page.open("convert", "-n", address="#open=a/trail.yaml")
        page.choose(path="a/", device="ios-ipad")
        assert page.ask("th[data-device]", "element.dataset.device") == ["ios-ipad"]
        assert page.texts("th[data-device] small") == ["ran the file of ios-iphone"]
        page.click(".grid button")
        assert page.texts(".opened h3") == ["Old ios-iphone.trail.yaml", "New trail.yaml"]
        assert "text: Next" in page.texts(".old .lines code")
        assert "text: Next" in page.texts(".new .lines code")
        assert page.texts(".differs") == []

    def test_a_borrower_that_a_migration_forgot_is_marked(self, tree, run, page):
        files = {"a/ios-iphone.trail.yaml": trail(1), "b/ios-ipad.trail.yaml": trail(1)}
        commit(tree(files))
        run("convert", "a", "--devices", "ios-iphone")
        page.open("verify", "--against", "HEAD")
        assert page.choose(mark="changed", device="ios-ipad") == ["a/trail.yaml"]
        assert page.texts(".grid button") == ["changed"]

    def test_a_known_device_that_ran_the_fallback_sees_that_column(self, tree, page):
        files = {"a/ios.trail.yaml": trail(1), "b/android-phone.trail.yaml": trail(1)}
        tree(files | {"a/blaze.yaml": "- prompts: [{step: Press button 1}]\n"})
        page.open("convert", "-n", "--devices", "ios,android-phone", "--target", "2026.10")
        page.choose(path="a/", device="android-phone")
        assert page.columns() == ["other devices"]

    @pytest.mark.parametrize("against", [None, "HEAD", "a copy"])
    def test_rewritten_scripts_are_listed(self, tree, run, page, tmp_path_factory, against):
        script = "trailblaze run a/ios.trail.yaml --device ios\n"
        root = tree({"a/ios.trail.yaml": trail(1), "ci.sh": script, "notes.md": "Our trails\n"})
        if against == "a copy":
            against = shutil.copytree(root, tmp_path_factory.mktemp("old") / "copy")
        commit(root)
        if against:
            run("convert")
            tree({"notes.md": "Our trails\nSomething else\n"})
            page.open("verify", "a", "--against", against)
        else:
            page.open("convert", "-n")
        assert page.choose(mark="rewritten") == ["ci.sh"]
        wait_for(lambda: page.texts(".patch .added"))
        assert page.texts(".patch .added") == ["+trailblaze run a/trail.yaml --device ios"]

    def test_a_finding_marks_each_file_that_it_stands_for(self, tree, page):
        paths = {name: f"shortcuts/{name}.shortcut.yaml" for name in "bcd"}
        tree({path: SHORTCUT.format("ios", name) for name, path in paths.items()})
        page.open("convert", "-n", "--keyed-bodies")
        assert page.texts(".card.fine") == []
        assert page.choose(finding="keyed-body") == list(paths.values())


@pytest.mark.slow
class TestAddress:
    @pytest.mark.parametrize("way", ["back", "reload", "link"])
    def test_the_filters_and_the_open_trail_return(self, library, page_in_each_browser, way):
        page = page_in_each_browser
        page.open("convert", "-n")
        assert page.choose(path="sea", device="web") == [SEARCH]
        page.click(".card > summary")
        address = page.browser.evaluate("location.href")
        assert address.endswith(f"#path=sea&device=web&open={SEARCH}")

        if way == "reload":
            page.browser.reload()
        else:
            page.leave()
        if way == "back":
            page.browser.go_back()
        elif way == "link":
            page.browser.visit(address)
        assert page.texts(".card .path") == page.texts(".card[open] .path") == [SEARCH]
        controls = "#filters :is([name=path], [name=device])"
        assert page.ask(controls, "element.value") == ["sea", "web"]

    def test_a_trails_link_opens_it_in_view(self, tree, page):
        tree({f"t{number} é&#+/ios.trail.yaml": trail(1) for number in range(10, 70)})
        page.open("convert", "-n")
        link = page.ask(".card .link", "element.href")[40]
        page.leave()
        page.browser.visit(link)
        assert page.texts(".card[open] .path") == ["t50 é&#+/trail.yaml"]
        (top,) = page.ask(".card[open]", "element.getBoundingClientRect().top")
        (bar,) = page.ask("#filters", "element.getBoundingClientRect().bottom")
        assert bar <= top < bar + 50

    def test_an_outdated_address_hides_nothing(self, library, page):
        page.open("convert", "-n", address="#device=gone&mark=x&finding=y&open=gone/trail.yaml")
        assert page.cards() == [RENEW, SEARCH]
        page.open("convert", "-n", address=f"#path=renew&open={SEARCH}")
        assert SEARCH in page.texts(".card[open] .path")


@pytest.mark.slow
class TestLayout:
    def test_both_panes_fit_a_narrow_window(self, tree, page):
        names = ("android-phone", "android-tablet", "ios-iphone", "ios-ipad", "web")
        tree({f"a/{name}.trail.yaml": trail(1) for name in names})
        page.browser.resize(640, 800)
        page.open("convert", "-n", address="#open=a/trail.yaml")
        page.click(".grid button", 4)
        for scroll in (0, 1000):
            page.ask(".grid", f"element.scrollLeft = {scroll}")
            panes = page.ask(".opened .lines", "element.getBoundingClientRect().toJSON()")
            assert [pane["left"] >= 0 and pane["right"] <= 640 for pane in panes] == [True, True]
        assert page.browser.evaluate("document.documentElement.scrollWidth") <= 640

    @pytest.mark.parametrize("width", [640, 1200])
    def test_the_focus_never_goes_under_the_filter_bar(self, tree, page, width):
        tree({f"t{number}/ios.trail.yaml": trail(1) for number in range(10, 40)})
        page.browser.resize(width, 400)
        page.open("convert", "-n")
        page.ask(".card:last-of-type .link", "element.focus()")
        for _ in range(50):
            page.browser.press_shift_tab()
            (top,) = page.ask("main :focus", "element.getBoundingClientRect().top")
            (bar,) = page.ask("#filters", "element.getBoundingClientRect().bottom")
            assert top >= bar

    def test_the_legend_is_above_the_first_card(self, library, page):
        page.open("convert", "-n")
        legend, card, *_ = page.ask("#legend, .card", "element.id")
        assert (legend, card) == ("legend", "")
