"""The text of a step that nobody worded."""

import pytest
import yaml

from migrate import convert_texts

CHECK = (
    "assertVisibleBySelector: {{reason: '{}', nodeSelector: {{iosMaestro: {{textRegex: Due}}}}}}"
)
TOOL = {
    "app/trailmap.yaml": "id: app\n",
    "app/tools/app_reset.tool.yaml": "id: app_reset\ndescription: Return every book, e.g. "
    "Emma. It is slow.\nclass: org.example.Reset\n",
}


def item(*calls):
    return "- prompts:\n    - step: Go\n- tools:\n" + "".join(f"    - {call}\n" for call in calls)


def text_of(*calls, **options):
    result = convert_texts({**TOOL, "t/ios.trail.yaml": item(*calls)}, **options)
    assert result.ok, result.findings
    step = yaml.safe_load(result.files["t/trail.yaml"])["trail"][-1]
    return next(iter(step.items()))


@pytest.mark.parametrize(
    ("calls", "kind", "text"),
    [
        ([CHECK.format("The loan is due. So it is red.")], "verify", "The loan is due"),
        ([CHECK.format("Node 12 shows it")], "verify", 'The screen shows "Due"'),
        ([CHECK.format("It shows {{DATE}}")], "verify", 'The screen shows "Due"'),
        ([CHECK.format("Long " * 50)], "verify", 'The screen shows "Due"'),
        (["app_cancel: {reason: Too dear}"], "step", "App cancel: Too dear"),
        (["app_clearDirectory: {path: /a}"], "step", "Clear directory"),
        (["app_ios_resetSMSInbox: {}", "sign_in: {}"], "step", "Reset SMS inbox, then sign in"),
        (["app_assertCartIsEmpty: {}"], "verify", 'The check "cart is empty" passes'),
        (["app_cancel: {reasoning: Cancel the order}"], "step", "Cancel the order"),
        (["tapOnPoint: {x: 1, y: 2, longPress: true}"], "step", "Long-press the screen at 1, 2"),
        (["app_reset: {}"], "step", "Return every book, e.g. Emma"),
        (["app_reset: {}", "pressBack: {}"], "step", "Return every book, e.g. Emma. Go back."),
        (
            ["mobile_clearAppData: {appId: a.b}", "launchApp: {appId: a.b}"],
            "step",
            "Clear the data of a.b, then launch the app a.b",
        ),
        (
            ["inputText: {text: s3cret, reasoning: Type s3cret}"],
            "step",
            "Fill in the focused field",
        ),
        ([f"tapOnPoint: {{x: {x}, y: 1}}" for x in range(6)], "step", "Tap the screen"),
    ],
)
def test_the_best_words_that_there_are(calls, kind, text):
    assert text_of(*calls) == (kind, text)


def test_the_user_s_wording_comes_first():
    call = "app_reset: {reasoning: Start afresh}"
    assert text_of(call, wording={"app_reset": "Empty the shelf"}) == ("step", "Empty the shelf")


def test_a_reason_that_only_one_device_gives_is_not_the_text_of_both():
    files = {
        f"t/{device}.trail.yaml": item(f"hideKeyboard: {{reasoning: On {device} it hides Send}}")
        for device in ("android", "ios")
    }
    assert "step: Hide the keyboard" in convert_texts(files).files["t/trail.yaml"]


def warnings_of(files, **options):
    findings = convert_texts({**TOOL, **files}, **options).findings
    return [found for found in findings if found.code == "tools-block"]


@pytest.mark.parametrize(
    "calls",
    [
        ["launchApp: {appId: a.b}"],
        ["launchApp: {appId: '{{APP}}'}", "hideKeyboard: {}"],
        ["tapOnElementWithText: {text: Pay}"],
        ["app_reset: {}"],
        ["app_seed: {reason: Two loans are due}"],
        ["app_seed: {reasoning: Lend two books}"],
        ["app_worded: {}"],
    ],
)
def test_a_text_that_tells_what_the_calls_did_is_no_warning(calls):
    assert not warnings_of({"t/ios.trail.yaml": item(*calls)}, wording={"app_worded": "Lend"})


@pytest.mark.parametrize(
    ("calls", "asked"),
    [
        (["inputText: {text: s3cret}"], None),
        (["launchApp: {appId: a.b}", "android_adbShell: {command: [ls]}"], None),
        (["tapOnElementWithText: {text: '{{NAME}}'}"], None),
        (["rememberText: {prompt: The total, variable: total}"], None),
        (["pressBack: {}", "hideKeyboard: {}"] * 3, None),
        (["app_seed: {}", "app_reset: {}", "app_lendBooks: {}"], ("app_seed", "app_lendBooks")),
    ],
)
def test_a_text_that_does_not_is_one_and_asks_for_unknown_tools(calls, asked):
    (found,) = warnings_of({"t/ios.trail.yaml": item(*calls)})
    assert (found.question and found.question.subjects) == asked


def test_a_text_is_judged_for_each_device():
    def files(call):
        return {f"t/{name}.trail.yaml": item(call % name) for name in ("android", "ios")}

    assert not warnings_of(files("launchApp: {appId: shop.%s}"))
    assert len(warnings_of(files("openUrl: {url: 'shop://%s'}"))) == 2


@pytest.mark.parametrize("name", ["Seed books", "Run app_seedBooks"])
def test_same_knows_an_item_by_its_text_or_by_that_of_the_earlier_version(name):
    other = "- prompts:\n    - step: Go\n    - step: Log in\n      recording: {tools: [a: ]}\n"
    files = {"t/ios.trail.yaml": item("app_seedBooks: {}"), "t/web.trail.yaml": other}
    for same, count in (([], 3), ([[name, "Log in"]], 2)):
        text = convert_texts(files, same=same).files["t/trail.yaml"]
        assert len(yaml.safe_load(text)["trail"]) == count


def test_an_item_that_takes_another_devices_text_is_reported_as_a_join():
    call = "launchApp: {appId: a.b}"
    step = f"    - step: Open the shop\n      recording: {{tools: [{{{call}}}]}}\n"
    files = {
        "t/android.trail.yaml": item(call),
        "t/ios.trail.yaml": "- prompts:\n    - step: Go\n" + step,
    }
    (found,) = convert_texts(files).findings
    assert (found.code, found.path, found.line) == ("reworded", "t/android.trail.yaml", 3)
    assert not convert_texts(files, same=[["Launch the app a.b", "Open the shop"]]).findings
