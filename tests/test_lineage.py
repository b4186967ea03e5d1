import pytest

from migrate import Lineage


@pytest.mark.parametrize(
    ("classifier", "parent"),
    [("ios-ipad-13", "ios-ipad"), ("ios-ipad", "ios"), ("ios", None), ("-x", None), ("x-", None)],
)
def test_a_parent_lacks_the_last_segment(classifier, parent):
    assert Lineage().parent(classifier) == parent


def test_an_override_replaces_the_parent():
    assert Lineage({"till": "android"}).chain("till-v2") == ("till-v2", "till", "android")


def test_a_cycle_ends_at_the_first_repeat():
    assert Lineage({"a": "b", "b": "a"}).chain("a") == ("a", "b")


@pytest.mark.parametrize("parents", [{"a": "a"}, {" ": "a"}, {"a": ""}])
def test_a_senseless_override_is_an_error(parents):
    with pytest.raises(ValueError, match="override"):
        Lineage(parents)


def test_a_device_tries_its_joined_name_and_then_each_segment():
    assert Lineage().device_chain(["ios", " ", "ipad"]) == ("ios-ipad", "ios", "ipad")
    assert Lineage().device_chain("ios-ipad") == ("ios-ipad", "ios", "ipad")


@pytest.mark.parametrize(
    ("keys", "winner"),
    [
        ({"all", "ipad", "ios", "ios-ipad"}, "ios-ipad"),
        ({"all", "ipad", "ios"}, "ios"),
        ({"all", "ipad"}, "ipad"),
        ({"all", "ios-iphone"}, "all"),
        ({"ios-iphone", "ios-ipad-13"}, None),
    ],
)
def test_the_closest_key_wins(keys, winner):
    assert Lineage().winner(keys, "ios-ipad") == winner


def test_an_empty_value_wins_like_any_other():
    assert Lineage().resolve({"ios": ["tap"], "ios-ipad": []}, "ios-ipad") == []


def test_file_names_ignore_overrides():
    assert Lineage({"till": "android"}).file_names(["till", "v2"]) == (
        "till-v2.trail.yaml",
        "till.trail.yaml",
        "trail.yaml",
        "blaze.yaml",
        "trailblaze.yaml",
    )


def test_a_cloud_device_tries_the_same_files_however_it_is_given():
    names = Lineage.file_names("ios-revyl-cloud")
    assert names == Lineage.file_names(["ios", "revyl-cloud"])
    assert names[:2] == ("ios-revyl-cloud.trail.yaml", "ios.trail.yaml")


def test_ancestors_sort_before_descendants():
    names = ["web", "till", "android-phone", "all", "android"]
    ordered = ["all", "android", "android-phone", "till", "web"]
    assert Lineage({"till": "android"}).broad_first(names) == ordered


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ("", ""),
        ("kiosk-a phone all", ""),
        ("all ios", "ios"),
        ("ios-iphone web kiosk", "ios web"),
        ("Android-Phone webkit my-ios", "android"),
    ],
)
def test_the_platforms_that_a_trail_names(keys, named):
    assert Lineage({"kiosk-a": "android"}).platforms_named(keys.split()) == set(named.split())


@pytest.mark.parametrize(
    ("keys", "device", "offered"),
    [
        ("kiosk-a", "ios", True),
        ("kiosk-a ios", "kiosk-a", False),
        ("kiosk-a ios android-phone", "kiosk-a", True),
        ("all ios", "android", False),
        ("till ios", "till", True),
        ("ios", "till", False),
    ],
)
def test_who_is_offered_a_trail(keys, device, offered):
    assert Lineage({"kiosk-a": "android"}).is_offered(keys.split(), device) is offered
