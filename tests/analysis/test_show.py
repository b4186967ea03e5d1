import json

import pytest
from shop_files import EARLY, FIVE_STATES, SHOP, legacy


@pytest.fixture
def show(run):
    return lambda path, device, *flags: json.loads(
        run("show", path, "--device", device, "--format", "json", *flags).stdout
    )


def keys(view):
    return {name: field["key"] for name, field in view["fields"].items() if field["key"]}


def test_a_unified_trail_as_text(tree, run):
    tree({"t/trail.yaml": FIVE_STATES})
    assert run("show", "t", "--device", "ios-ipad").stdout == (
        "t/trail.yaml (unified trail) on ios-ipad\n"
        "Chain: ios-ipad, ios, ipad\n\n"
        "id: shop/pay\n\n"  # `ios-ipad: {}` opts out of the driver of ios
        "1. trailhead: Start\n   <- ios (inherited)\n   - signIn: {user: amy}\n\n"
        "2. step: Own (maxRetries: 3)\n   <- ios-ipad (its own)\n   # wider\n   - tap: {x: 2}\n\n"
        "3. step: Nothing\n   <- ios (deliberately nothing)\n\n"
        "4. step: Never recorded\n   recordable: false, so the LLM runs it\n\n"
        "5. verify: Missing\n   no recording: the LLM runs it\n"
    )


def test_a_unified_trail_as_json(tree, show):
    tree({"t/trail.yaml": FIVE_STATES})
    steps = show("t", "ios-ipad")["steps"]
    assert [(step["state"], step["key"], step["tools"]) for step in steps] == [
        ("inherited", "ios", [{"signIn": {"user": "amy"}}]),
        ("own", "ios-ipad", [{"tap": {"x": "2"}}]),
        ("empty", "ios", []),
        ("unrecordable", None, None),
        ("missing", None, None),
    ]


def test_a_blank_skip_is_passed_over(tree, show):
    tree({"t/trail.yaml": FIVE_STATES})
    assert show("t", "android-tablet")["fields"]["skip"] == {"value": "Not yet", "key": "android"}


def test_an_override_and_a_platform_that_is_not_named(tree, show):
    tree({"t/trail.yaml": FIVE_STATES})
    assert keys(show("t", "kiosk", "--parent", "kiosk=ios")) == {"driver": "ios"}
    assert show("t", "web")["offered"] is False


def test_an_early_trail(tree, show):
    tree({"t/trail.yaml": EARLY})
    view = show("t", "ios-iphone")
    assert (view["format"], view["fields"]) == ("early", {})
    assert [(step["line"], len(step["tools"])) for step in view["steps"]] == [(3, 2), (10, 1)]


@pytest.mark.parametrize("path", ["t", "t/trail.yaml"])
@pytest.mark.parametrize(
    ("device", "name"),
    [("ios-ipad", "ios.trail.yaml"), ("kiosk-a", "kiosk.trail.yaml"), ("web", "trail.yaml")],
)
def test_the_device_picks_the_file(tree, show, path, device, name):
    own = {f"t/{stem}.trail.yaml": legacy("Pay!") for stem in ("ios", "kiosk", "smoke")}
    tree({"t/trail.yaml": FIVE_STATES, "t/blaze.yaml": legacy("Pay"), **own})
    assert show(path, device)["path"] == f"t/{name}"


def test_a_named_trail_is_run_by_its_path(tree, show):
    tree(
        {"ios.trail.yaml": legacy("Pay"), "smoke.trail.yaml": legacy("Go!", config="platform: web")}
    )
    view = show("smoke.trail.yaml", "ios")
    assert (view["path"], view["offered"]) == ("smoke.trail.yaml", False)


def test_a_device_without_a_file(tree, run):
    tree({"t/ios.trail.yaml": legacy("Pay!")})
    result = run("show", "t", "--device", "web")
    assert result.exit_code == 0
    assert result.stdout.startswith("web runs no file of this trail. It tries web.trail.yaml, ")


def test_an_unreadable_file_matters_only_to_its_devices(tree, run):
    tree({"t/ios.trail.yaml": "- prompts: ]\n", "t/blaze.yaml": legacy("Pay")})
    broken = run("show", "t", "--device", "ios")
    assert (broken.exit_code, broken.stdout) == (1, "")
    assert broken.stderr.startswith("t/ios.trail.yaml:1: invalid-yaml: ")
    assert run("show", "t", "--device", "web").exit_code == 0


def test_a_waypoint_resolves_field_by_field(tree, show):
    text = """
        id: shop/cart
        route: /cart
        ios:
          required: [{selector: a}]
          forbidden: [{selector: b}]
          example: {file: ios.json}
        ios-ipad:
          required: [{selector: c}]
          forbidden: []
    """
    tree({"a.waypoint.yaml": text})
    view = show("a.waypoint.yaml", "ios-ipad")
    assert keys(view) == {
        "required": "ios-ipad",
        "forbidden": "ios",
        "route": "root",
        "example": "ios",
    }
    assert view["fields"]["required"]["value"] == [{"selector": "c"}]
    assert keys(show("a.waypoint.yaml", "web")) == {"route": "root"}


@pytest.mark.parametrize(("device", "offered"), [("ios-ipad", True), ("web", False)])
def test_a_flat_body_serves_whoever_reads_it(tree, show, device, offered):
    tree(
        {
            "a.waypoint.yaml": "id: shop/ios/cart\nrequired: [{selector: a}]\n",
            "a.shortcut.yaml": "id: ios_back\ntools: [{pressBack: {}}]\n",
        }
    )
    place, edge = show("a.waypoint.yaml", device), show("a.shortcut.yaml", device)
    assert (keys(place), place["offered"]) == ({"required": "flat"}, offered)
    assert (edge["key"], edge["tools"], edge["offered"]) == ("flat", [{"pressBack": {}}], offered)


def test_a_keyed_shortcut(tree, show):
    tree(SHOP)
    path = "shop/shortcuts/pay.shortcut.yaml"
    assert show(path, "android-phone")["tools"] == [{"shop_tap": {"on": "android"}}]
    assert show(path, "ios")["state"] == "missing"


def test_a_trailhead_that_ends_by_platform(tree, show):
    tree({"a.trailhead.yaml": "id: a\ntrailhead:\n  to: a/b\n  toByPlatform: {IOS: a/c}\n"})
    ends = [show("a.trailhead.yaml", device)["fields"]["to"] for device in ("ios-ipad", "web")]
    assert [end["value"] for end in ends] == ["a/c", "a/b"]


def test_terminal_escapes_are_spelled_out(tree, run):
    tree({"trail.yaml": 'config: {id: "\\e[2J"}\ntrail:\n  - step: "\\e]0;x\\a"\n'})
    text = run("show", ".", "--device", "ios").stdout
    assert "id: \\x1b[2J" in text
    assert "step: \\x1b]0;x\\x07" in text


@pytest.mark.parametrize(
    "arguments",
    ["shop/waypoints --device ios", "shop --device ios", "trails/buy", "trails/buy --device a,b"],
)
def test_misuse(tree, run, arguments):
    tree(SHOP)
    assert run("show", *arguments.split()).exit_code == 3
