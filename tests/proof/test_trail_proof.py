"""A right result passes; each way of damaging it is named."""

import textwrap
from dataclasses import replace

import pytest

from migrate.conversion import Options
from migrate.findings import finding
from migrate.lineage import Lineage
from migrate.proof import Circumstances, judge
from migrate.schema import load_failures
from migrate.source import read_text

ANDROID = """\
- config:
    app: shop
    driver: ANDROID_ONDEVICE
    skip: " "
    memory: {user: ann}
- trailhead:
    tools:
      - shop_signIn: {}
      - shop_seed: {items: 2}
- prompts:
    - text: Open the cart
      recording:
        tools:
          - tapBySelector: {reason: It is the cart., selector: {text: Cart}}
          - maestro: {commands: [back]}
      postcondition: {waypoint: shop/cart}
    - verify: The total   shows
      maxRetries: 4
      recordable: false
      recording: {tools: []}
    - step: Wait
      recording: {autoSatisfied: true}
"""
IOS = """\
- config: {target: shop, skip: Flaky, memory: {user: ann}}
- tools:
    - shop_signIn:
- prompts:
    - step: Open the cart
      recording:
        tools:
          - open:
              url: {{BASE}}/cart
              reason: deep link
    - verify: The total shows
      maxRetries: 4
"""
RESULT = """\
config:
  target: shop
  memory: {user: ann}
  devices:
    android: ANDROID_ONDEVICE
  skip:
    ios: Flaky
trailhead:
  step: Sign in
  recording:
    android: {shop_signIn: {}}
    ios: {shop_signIn: {}}
trail:
  - step: Seed
    recording:
      android: [{shop_seed: {items: "2"}}]
      ios: []
  - step: Open the cart
    recording:
      android:
        - tapBySelector: {selector: {text: Cart}}
        - mobile_maestro: {commands: [back]}
      ios:
        - open:
            reason: deep link
            url: {{BASE}}/cart
  - verify: The cart shows
    recording: {android: [{assertWaypoint: {waypoint: shop/cart}}], ios: []}
  - verify: The total shows
    maxRetries: 4
"""
BUNDLE = {"android.trail.yaml": ANDROID, "ios.trail.yaml": IOS}
TAP = "- prompts: [{step: Pay, recording: {tools: [{tap: {x: 1}}]}}]"
LLM = "- prompts: [{step: Pay}]"
SHOP = "- config: {target: shop}\n"


def paying(*keys, config=""):
    bodies = ", ".join(f"{key}: [{{tap: {{x: 1}}}}]" for key in keys)
    return f"{config}\ntrail: [{{step: Pay, recording: {{{bodies}}}}}]"


def check(files, result, bundle=True, options=None, reported=(), neighbours=()):
    before = [read_text(f"t/{name}", textwrap.dedent(text)) for name, text in files.items()]
    after = read_text("t/trail.yaml", textwrap.dedent(result))
    options = options or Options()
    found = load_failures(before, after, options)
    circumstances = Circumstances(not bundle, not bundle, neighbours, reported=reported)
    if not found:
        findings = judge(before, [after], options, circumstances).findings
        found = [
            each for each in findings if each.severity == "error" or each.code == "no-platform"
        ]
    assert {each.code for each in found} <= {"verify-failed", "no-platform", "config-filled"}
    return [f"{each.path}:{each.line}: {each.message}" for each in found]


def excuse(code, file, *devices):
    """The keywords of `check` for a command that reported this finding, which the user accepts."""
    found = replace(finding(code, f"t/{file}", 1, "Why."), devices=devices)
    return {"options": Options(accept=frozenset([code])), "reported": [found]}


def test_a_right_result_passes():
    assert check(BUNDLE, RESULT) == []


@pytest.mark.parametrize(
    ("right", "wrong", "place", "said"),
    [
        ("text: Cart", "text: Bag", "android.trail.yaml:11", '`selector.text` was "Cart" and is'),
        ("reason: deep link", "reason: other", "ios.trail.yaml:5", "in `open`, `reason` was"),
        ("{{BASE}}/cart", '"{{BASE}}/cart"', "ios.trail.yaml:5", "was unquoted {{BASE}}/cart"),
        ("- mobile_maestro:", "- swipe:", "android.trail.yaml:11", "now runs `swipe`"),
        ('{items: "2"}', "{}", "android.trail.yaml:6", '`items` was "2" and is not set'),
        ("      ios: []\n", "", "ios.trail.yaml:5", 'now also runs the LLM on "Seed"'),
        ("ios: {shop_signIn: {}}", "ios: {}", "ios.trail.yaml:2", "no longer runs `shop_signIn`"),
        ("shop/cart}", "shop/home}", "android.trail.yaml:16", "`waypoint` was"),
        ("maxRetries: 4", "maxRetries: 5", "ios.trail.yaml:11", '`maxRetries` was "4" and is "5"'),
        ("verify: The total", "step: The total", "ios.trail.yaml:11", "was a `verify` and is a"),
        ("The total shows", "The sum shows", "ios.trail.yaml:11", "the LLM's prompt was"),
        ("android: ANDROID_ONDEVICE", "android: OTHER", "android.trail.yaml:3", "`driver` was"),
        ("ios: Flaky", "ios: ''", "ios.trail.yaml:1", '`skip` was "Flaky" and is not set'),
        ("ios: Flaky", "android: Flaky", "android.trail.yaml:4", "`skip` was not set"),
        ("target: shop", "target: beta", "android.trail.yaml:1", '`target` was "shop"'),
        ("user: ann", "user: bob", "ios.trail.yaml:1", '`memory.user` was "ann"'),
        ("  target:", "  context: Be brief\n  target:", "ios.trail.yaml:1", "`context` was not"),
        (
            "      ios: []\n",
            "      ios: []\n      ios-ipad: [{a: {}}]\n",
            "ios.trail",
            "On ios-ipad",
        ),
        ("trail:\n", "extra: 1\ntrail:\n", "trail.yaml:13", "would not load"),
        ("      ios: []\n", "      all: []\n", "trail.yaml:17", "`all` to no device"),
        (
            "android: ANDROID_ONDEVICE",
            "android: {driver: X}",
            "trail.yaml:5",
            "only a driver's name",
        ),
    ],
)
def test_damage_is_named(right, wrong, place, said):
    assert right in RESULT
    found = check(BUNDLE, RESULT.replace(right, wrong), options=Options(target="2026.07"))
    assert any(line.startswith(f"t/{place}") and said in line for line in found), found


def test_swapped_steps_fail():
    files = {"ios.trail.yaml": "- prompts: [{step: One}, {step: Two}]"}
    assert check(files, "trail: [{step: One}, {step: Two}]") == []
    assert check(files, "trail: [{step: Two}, {step: One}]")


def test_devices_that_read_the_same_keys_are_reported_once():
    assert len(check({"ios.trail.yaml": TAP}, paying("ios").replace("x: 1", "x: 2"))) == 1


def test_the_newer_target_may_write_all_and_mappings():
    result = paying("all", config="config: {devices: {ios: {driver: IOS_HOST}, web: {}}}")
    files = {"ios.trail.yaml": "- config: {driver: IOS_HOST}\n" + TAP, "web.trail.yaml": TAP}
    assert check(files, result, options=Options(target="2026.10")) == []


def test_a_leak_fails_unless_it_is_reported_and_accepted():
    files = {"ios.trail.yaml": TAP, "ios-ipad.trail.yaml": LLM}
    leak = excuse("lineage-leak", "ios-ipad.trail.yaml", "ios-ipad")
    assert 'ran the LLM on "Pay" and now runs `tap`' in check(files, paying("ios"))[0]
    assert check(files, paying("ios"), **leak) == []
    assert check(files, paying("ios"), options=leak["options"])
    assert check(files, paying("ios"), reported=leak["reported"])
    assert check(files, paying("ios", "ios-ipad"), **leak)


def test_an_excuse_for_one_device_does_not_cover_another():
    files = {"ios.trail.yaml": TAP, "ios-ipad.trail.yaml": LLM, "ios-iphone.trail.yaml": LLM}
    leak = excuse("lineage-leak", "ios-ipad.trail.yaml", "ios-ipad")
    (found,) = check(files, paying("ios"), **leak)
    assert "On ios-iphone" in found
    files = {"ios.trail.yaml": TAP, "web.trail.yaml": TAP, "android.trail.yaml": SHOP + TAP}
    result = paying("android", "ios", "web", config="config: {target: shop}")
    (found,) = check(files, result, **excuse("config-filled", "ios.trail.yaml"))
    assert "On web" in found


def test_an_excuse_of_one_code_does_not_cover_another():
    files = {"ios.trail.yaml": TAP, "ios-ipad.trail.yaml": LLM}
    accepted = Options(accept=frozenset(["lineage-leak", "config-conflict"]))
    reported = excuse("config-conflict", "ios-ipad.trail.yaml")["reported"]
    assert check(files, paying("ios"), options=accepted, reported=reported)


def test_a_device_list_may_replace_the_family():
    files = {"ios.trail.yaml": TAP, "ios-ipad.trail.yaml": LLM}
    listed = Options(devices=("ios-iphone", "ios-ipad"))
    assert check(files, paying("ios-iphone"), options=listed) == []
    assert check(files, paying("ios-iphone"))
    assert "On ios-iphone" in check(files, paying("ios-watch"), options=listed)[-1]


def test_an_unlisted_device_may_inherit_but_keeps_its_own_calls():
    listed = Options(devices=("ios",))
    files = {"ios.trail.yaml": TAP, "ios-ipad.trail.yaml": LLM}
    assert check(files, paying("ios"), options=listed) == []
    files["ios-ipad.trail.yaml"] = TAP.replace("x: 1", "x: 2")
    assert "On ios-ipad" in check(files, paying("ios"), options=listed)[0]


def test_a_platform_must_still_be_offered_the_trail():
    files = {"android.trail.yaml": TAP, "ios.trail.yaml": LLM}
    assert "no longer offered" in check(files, paying("android"))[0]
    undeclared = excuse("device-undeclared", "ios.trail.yaml", "ios")
    assert check(files, paying("android"), **undeclared) == []
    assert "On web" in check(files | {"web.trail.yaml": LLM}, paying("android"), **undeclared)[0]


def test_a_filled_setting_covers_the_devices_that_ran_that_file():
    files = {"ios.trail.yaml": TAP, "web.trail.yaml": SHOP + TAP}
    result = paying("ios", "ios-ipad", "web", config="config: {target: shop}")
    filled = excuse("config-filled", "ios.trail.yaml")
    assert check(files, result)
    assert check(files, result, **filled) == []
    assert check(files, result.replace("shop}", "shop, context: New}"), **filled)


def test_electron_may_go_only_when_accepted():
    files = {"web.trail.yaml": "- config: {electron: {command: shop}}\n" + LLM}
    assert "`electron`" in check(files, "trail: [{step: Pay}]")[0]
    accepted = excuse("unsupported-key", "web.trail.yaml")
    assert check(files, "trail: [{step: Pay}]", **accepted) == []


def test_an_override_is_followed():
    files = {"android.trail.yaml": TAP, "foldable.trail.yaml": TAP}
    assert check(files, paying("android"))
    options = Options(lineage=Lineage({"foldable": "android"}))
    assert check(files, paying("android"), options=options) == []


def test_a_remaining_file_still_serves_its_device():
    result = paying("ios").replace("ios:", "ios-ipad: [], ios:")
    assert check({"ios.trail.yaml": TAP}, result)
    assert check({"ios.trail.yaml": TAP}, result, neighbours=["ios-ipad.trail.yaml"]) == []


def test_an_existing_trail_keeps_its_devices_and_its_newer_keys():
    existing = paying("android", "ios", config="config: {future: 1}")
    files = {"trail.yaml": existing, "ios.trail.yaml": "- prompts: []"}
    result = existing.replace("ios: [{tap: {x: 1}}]", "ios: []")
    assert check(files, result) == []
    assert "t/trail.yaml:2: On android" in check(files, result.replace("x: 1", "x: 2"))[0]


def test_blaze_is_checked_only_when_alone():
    other = "- prompts: [{step: Other}]"
    assert check({"blaze.yaml": other, "ios.trail.yaml": TAP}, paying("ios")) == []
    assert check({"blaze.yaml": other, "trail.yaml": paying("ios")}, paying("ios")) == []
    assert "On every device" in check({"blaze.yaml": other}, "trail: [{step: Pay}]")[0]


def test_a_named_trail_is_checked_on_its_platforms():
    files = {"pay.trail.yaml": TAP}
    assert check(files, paying("ios"), bundle=False, options=Options(platforms=("ios",))) == []
    assert check({"pay.ios.web.trail.yaml": TAP}, paying("ios"), bundle=False)
    assert check(files, paying("ios"), bundle=False)
    assert check(files, paying("all"), bundle=False) == []
    assert check(files, "trail: [{step: Pay}]", bundle=False)


def test_an_early_file_must_be_modernised():
    early = "trailhead: {step: Go, recording: {ios: [{a: {}}, {b: {}}]}}\n"
    early += "trail: [{step: Pay, ios: [{tap: {x: 1}}]}]"
    result = """
        trailhead: {step: Go, recording: {ios: {a: {}}}}
        trail: [{step: Pay, recording: {ios: [{b: {}}, {tap: {x: 1}}]}}]
    """
    assert check({"trail.yaml": early}, result) == []
    assert "no longer runs `b`" in check({"trail.yaml": early}, result.replace("{b: {}}, ", ""))[0]
    assert "would not load" in check({"trail.yaml": early}, early)[0]


def test_other_spellings_of_a_trailhead_and_of_maestro():
    files = {"ios.trail.yaml": "- trailhead: go\n- maestro: [back]"}
    calls = "[{go: {}}, {mobile_maestro: {commands: [back]}}]"
    assert check(files, f"trail: [{{step: Go, recording: {{ios: {calls}}}}}]") == []
    files = {"ios.trail.yaml": "- trailhead: {maxRetries: 2}"}
    assert check(files, "trail: [{step: Reach the trailhead starting state, maxRetries: 2}]") == []


def test_a_device_that_is_named_only_to_be_skipped_may_gain_settings():
    files = {
        "trail.yaml": paying("ios", config="config: {skip: {web: No}}"),
        "ios.trail.yaml": SHOP + TAP,
    }
    result = paying("ios", config="config: {skip: {web: No}, target: shop}")
    assert check(files, result) == []
    assert check(files, result.replace("web: No", "web: ''"))
