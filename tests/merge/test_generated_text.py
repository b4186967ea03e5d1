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
        (["app_cancel: {reason: Too dear}"], "step", "Run app_cancel"),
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
