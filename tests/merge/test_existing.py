"""Merging legacy files into a trail.yaml that is already there."""

from textwrap import dedent

import oracle
import pytest

from migrate import convert_texts

BACK, HIDE = "pressBack: {}", "hideKeyboard: {}"
FILLED = {"accept": ["config-filled"]}


def legacy(call=BACK, driver=None, more=""):
    config = f"- config:\n    driver: {driver}\n" if driver else ""
    step = f"    - step: Go\n      recording:\n        tools:\n          - {call}\n"
    return f"{config}- prompts:\n{step}{more}"


def unified(key, devices=""):
    config = f"config:\n  devices:\n    {devices}\n" if devices else ""
    return f"{config}trail:\n  - step: Go\n    recording:\n      {key}:\n        - {BACK}\n"


def merge(existing, *, options=None, **files):
    """The new trail.yaml and the findings' codes. Each keyword is the classifier of a file."""
    named = {f"{name.replace('_', '-')}.trail.yaml": text for name, text in files.items()}
    result = convert_texts({"trail.yaml": existing, **named}, **options or {})
    assert list(result.files) == ["trail.yaml"], result.findings
    return result.files["trail.yaml"], {found.code for found in result.findings}


def recording(text):
    return oracle.load(text)["trail"][0]["recording"]


def devices(text):
    return oracle.load(text)["config"]["devices"]


def test_a_blaze_file_may_add_only_a_comment():
    files = {
        "trail.yaml": "trail:\n  - step: Go\n",
        "blaze.yaml": "# Why.\n- prompts:\n  - step: Go\n",
    }
    assert convert_texts(files).files == {"trail.yaml": "# Why.\ntrail:\n  - step: Go\n"}


def test_a_child_keeps_what_its_changed_family_had():
    text, _ = merge(unified("ios"), ios=legacy(HIDE), ios_ipad=legacy(BACK))
    assert recording(text) == {"ios": [{"hideKeyboard": {}}], "ios-ipad": [{"pressBack": {}}]}


def test_beside_all_two_files_do_not_speak_for_their_family():
    file = legacy(HIDE, "IOS_HOST")
    text, _ = merge(unified("all"), ios_ipad=file, ios_iphone=file)
    assert recording(text).keys() == {"all", "ios-ipad", "ios-iphone"}
    assert oracle.behaviour({"trail.yaml": text}, "ios-watch") == oracle.behaviour(
        {"trail.yaml": unified("all")}, "ios-watch"
    )


@pytest.mark.parametrize("end", ["", "\n", "\n\n\n", "\n# The end.\n", "\n  - step: Stop\n"])
@pytest.mark.parametrize("more", ["", "    - step: Wait\n"])
@pytest.mark.parametrize("value", ["kept\n", "kept\n\n"])
def test_an_added_scalar_keeps_exactly_its_blank_lines(end, more, value):
    call = f"inputText:\n              text: |+\n                {value[:-1]}"
    text, _ = merge(f"trail:\n  - step: Go{end}", ios=legacy(call, more=more))
    assert recording(text)["ios"] == [{"inputText": {"text": value}}]


def test_a_deep_comment_does_not_join_an_added_block_scalar():
    existing = unified("web", "     # Only Chrome.\n    web: PLAYWRIGHT_NATIVE")
    text, _ = merge(existing, ios=legacy(driver=">-\n      IOS_HOST"))
    assert devices(text)["ios"] == "IOS_HOST"
    assert "\n    # Only Chrome.\n    web:" in text


def test_a_multi_device_set_up_and_an_empty_entry_stay():
    entries = "web:\n    pair:\n      devices:\n        buyer: {classifier: ios-iphone}"
    existing = unified("web", entries)
    text, _ = merge(existing, ios=legacy(driver="IOS_HOST"))
    assert devices(text).keys() == {"ios", "web", "pair"}
    assert entries in text


@pytest.mark.parametrize("driver", ["IOS_HOST", None])
def test_a_locale_stays_and_is_reported(driver):
    existing = unified("ios", "ios: {locale: fr}")
    assert not convert_texts({"trail.yaml": existing, "ios.trail.yaml": legacy(HIDE, driver)}).ok
    text, codes = merge(existing, ios=legacy(HIDE, driver), options=FILLED)
    assert devices(text)["ios"] == {"locale": "fr"} | ({"driver": driver} if driver else {})
    assert "config-filled" in codes
    assert text.count("locale") == 1


def test_a_locale_of_a_family_s_member_is_a_gain_too():
    files = {"trail.yaml": unified("ios", "ios-ipad: {locale: fr}"), "ios.trail.yaml": legacy(HIDE)}
    assert [found.code for found in convert_texts(files).findings] == ["config-filled"]


def test_a_device_without_a_locale_does_not_gain_its_family_s():
    existing = unified("ios", "ios: {locale: fr}\n    ios-ipad: {}")
    text, _ = merge(existing, ios=legacy(HIDE, "IOS_HOST"), options=FILLED)
    assert devices(text)["ios-ipad"] == {"driver": "IOS_HOST"}


def test_additions_have_the_file_s_indentation_and_spacing():
    existing = """\
        trail:
        -   step: Go
            recording:
                web:
                -   web_wait: {}
        -   step: Stop
            recording:
                web: []
        """
    call = "shop_type:\n              lines:\n                - |\n                  Hello"
    file = legacy(call, "IOS_HOST", "    # Slow.\n    - step: Wait\n    - step: Stop\n")
    assert merge(dedent(existing), ios=file)[0] == dedent("""\
        config:
            devices:
                ios: IOS_HOST

        trail:
        -   step: Go
            recording:
                ios:
                -   shop_type:
                        lines:
                        -   |
                            Hello
                web:
                -   web_wait: {}
        # [ios] Slow.
        -   step: Wait
            recording:
                web: []
        -   step: Stop
            recording:
                web: []
        """)


def test_a_comment_that_a_file_has_twice_is_not_matched_twice():
    existing = "# Flaky.\n" + unified("ios", "ios: IOS_HOST").replace(BACK, f"{BACK} # Slow.")
    file = "# Flaky.\n" + legacy(f"{BACK} # Slow.", "IOS_HOST # Flaky.")
    text, _ = merge(existing, ios=file.replace("- step: Go", "- step: Go # Slow."))
    assert (text.count("Flaky."), text.count("Slow.")) == (2, 2)


def test_a_comment_above_a_step_goes_above_it():
    text, _ = merge(unified("ios"), ios=legacy().replace("    - step", "    # Why.\n    - step"))
    assert text == unified("ios").replace("  - step", "  # [ios] Why.\n  - step")


@pytest.mark.parametrize(("key", "value"), [("driver", "IOS_AXE"), ("skip", "flaky")])
def test_an_accepted_leak_never_drops_what_a_file_says_itself(key, value):
    plural = "devices" if key == "driver" else key
    existing = f"config:\n  {plural}:\n    ios-ipad: {value}\n" + unified("ios")
    file = f"- config:\n    {key}: {value}\n" + legacy()
    text, _ = merge(existing, options={"accept": ["lineage-leak"]}, ios_iphone=file)
    said = oracle.load(text)["config"][plural]
    assert said.get("ios-iphone", said.get("ios")) == value


@pytest.mark.parametrize("above", ["", "# Ours.\n"])
@pytest.mark.parametrize("beside", ["", " # Old."])
@pytest.mark.parametrize("entry", ["devices:\n    ios: IOS_AXE", "skip:\n    ios: flaky"])
def test_a_config_that_loses_its_last_key_goes(above, beside, entry):
    text, _ = merge(f"{above}config:{beside}\n  {entry}\n" + unified("ios"), ios=legacy(HIDE))
    assert list(oracle.load(text)) == ["trail"]
    assert text.startswith(above or beside.strip() or "trail:")


def test_an_old_selector_under_all_is_not_upgraded_for_a_driver_that_goes():
    tap = "tapOnElementBySelector: {selector: {textRegex: A}}"
    existing = unified("all", "ios: IOS_AXE").replace(BACK, tap)
    text, codes = merge(existing, ios=legacy(HIDE))
    assert recording(text)["all"] == [{"tapOnElementBySelector": {"selector": {"textRegex": "A"}}}]
    assert "will-not-run" in codes
