"""Which steps `convert` joins, what it asks, and what the user's answers change."""

import oracle
import pytest
from pairing.labelled import legacy_text, read_bundles, score

from migrate import convert_texts

START, END = ("Open the shelf", "tap Shelf"), ("Leave", "back")
TILL, CHECKOUT = ("Head for the till", "point"), ("Start checking out", "point")


class Merge:
    def __init__(self, existing="", options=None, **devices):
        before = {
            "blaze.yaml" if name == "blaze" else f"{name}.trail.yaml": (
                steps
                if isinstance(steps, str)
                else legacy_text(name.replace("blaze", "ios"), steps)
            )
            for name, steps in devices.items()
        }
        before |= {"trail.yaml": existing} if existing else {}
        self.result = convert_texts(before, **options or {})
        self.text = self.result.files["trail.yaml"]
        self.trail = oracle.load(self.text)
        self.texts = [
            step.get("step") or f"verify: {step['verify']}" for step in self.trail["trail"]
        ]
        self.codes = {found.code for found in self.result.findings}
        for name in devices.keys() - {"blaze"}:
            assert oracle.behaviour(self.result.files, name) == oracle.behaviour(before, name)

    def found(self, code):
        return [found for found in self.result.findings if found.code == code]

    @property
    def asked(self):
        return [found.question.subjects for found in self.found("possible-match")]


def prose(*texts):
    return [(text, "") for text in texts]


@pytest.mark.parametrize(("file", "share"), [("bundles.txt", 0.85), ("unseen.txt", 0.8)])
def test_the_labelled_bundles(file, share):
    count = score(read_bundles(file))
    assert count["right"] >= share * count["wanted"]
    assert count["wrong"] <= 0.02 * (count["right"] + count["wrong"])
    assert not count["opposed"]


@pytest.mark.parametrize(
    ("android", "web"),
    [
        ("tap Wishlist", "tap Wishlist"),
        ("id saved_items", "id saved-items"),
        ("type 4471", "type 4471"),
    ],
)
def test_recordings_join_texts_that_share_no_word(android, web):
    merge = Merge(android=[START, ("Look at it later", android)], web=[START, ("Find mine", web)])
    assert len(merge.texts) == 2 and "Find mine" in merge.text


def test_position_counts_only_between_files_that_were_worded_apart():
    lone = ("Place the order", "tap Buy"), ("Check out with the card", "tap Pay")
    alike = Merge(android=[START, lone[0], END], ios=[START, lone[1], END])
    assert len(alike.texts) == 4 and len(alike.asked) == 1
    apart = Merge(
        android=[START, lone[0], ("Read the receipt", "tap Receipt")],
        ios=[("Go to Shelf", "tap Shelf"), lone[1], ("Tap Receipt", "tap Receipt")],
    )
    assert len(apart.texts) == 3 and not apart.asked


def test_a_repeated_step_pairs_where_its_neighbours_do():
    proceed = ("Tap Next", "tap Next")
    merge = Merge(
        android=[proceed, ("Name it Hall", "type Hall"), proceed],
        ios=[("Type the name", "type Hall"), proceed],
    )
    assert [bool(step["recording"]["ios"]) for step in merge.trail["trail"]] == [False, True, True]


@pytest.mark.parametrize(
    ("step_calls", "verify_calls", "expected"),
    [
        ("seeref", "seeref", ["verify: The shelf is full"]),
        ("seeref", "", ["verify: The shelf is full"]),
        ("", "seeref", ["Verify the shelf is full"]),
        ("", "", ["Verify the shelf is full", "verify: The shelf is full"]),
    ],
)
def test_a_verify_stays_one_unless_that_changes_a_prompt(step_calls, verify_calls, expected):
    merge = Merge(
        android=[START, ("Verify the shelf is full", step_calls)],
        ios=[START, ("verify: The shelf is full", verify_calls)],
    )
    assert merge.texts[1:] == expected and not merge.asked


def test_a_question_has_both_texts_and_both_recordings():
    (found,) = Merge(android=[START, TILL, END], ios=[START, CHECKOUT, END]).found("possible-match")
    assert found.question.subjects == (TILL[0], CHECKOUT[0])
    assert all(text in found.message for text in found.question.subjects)
    for device, shown in zip(("android", "ios"), found.question.details, strict=True):
        name, calls = shown.split("\n", 1)
        assert name == device and "tapOnPoint" in oracle.load(calls)[0]


def test_a_pair_is_asked_about_once_however_many_files_have_it():
    merge = Merge(android=[START, TILL], ios=[START, CHECKOUT], web=[START, CHECKOUT])
    assert merge.asked == [(TILL[0], CHECKOUT[0])]


def test_nothing_is_asked_that_no_answer_could_change():
    prompts = Merge(android=[START, *prose(TILL[0])], ios=[START, *prose(CHECKOUT[0])])
    both_in_one_file = Merge(
        android=[START, TILL], ios=[START, CHECKOUT], web=[START, TILL, CHECKOUT]
    )
    assert not prompts.asked and not both_in_one_file.asked


def test_of_a_wider_gap_only_the_plausible_pair_is_asked_about():
    merge = Merge(
        android=[START, ("Hide the keyboard", "hide"), ("Star the book", "point")],
        ios=[START, ("Flag the book", "point"), ("Allow tracking", "tap Allow")],
    )
    assert merge.asked == [("Star the book", "Flag the book")]


@pytest.fixture
def settled(tree, run):
    def convert(settings, **devices):
        files = {
            f"t/{name}.trail.yaml": legacy_text(name, steps) for name, steps in devices.items()
        }
        root = tree({**files, "trail-migrate.toml": settings})
        output = run("convert", "--format", "json").stdout
        return len(oracle.load((root / "t/trail.yaml").read_text("utf-8"))["trail"]), output

    return convert


@pytest.mark.parametrize(("one", "other"), [(TILL, CHECKOUT), (("Lock", "ref"), ("Unlock", "ref"))])
def test_same_overrules_the_guess_and_settles_the_question(settled, one, other):
    steps, output = settled(f'same = [["{one[0]}", "{other[0]}"]]', android=[one], ios=[other])
    assert steps == 1 and "possible-match" not in output and "reworded" not in output


def test_same_does_not_cost_a_third_file_its_place(settled):
    devices = {
        "android": [("Tap Add songs", "tap Add songs")],
        "ios": [("Tap Add music", "tap Add music")],
        "web": [("Click Add songs", "tap Add songs")],
    }
    assert settled('same = [["Tap Add songs", "Tap Add music"]]', **devices)[0] == 1


def test_same_changes_no_prompt(settled):
    android, ios = [START, *prose(TILL[0])], [START, *prose(CHECKOUT[0])]
    assert settled(f'same = [["{TILL[0]}", "{CHECKOUT[0]}"]]', android=android, ios=ios)[0] == 3


def test_apart_holds_though_a_third_wording_is_like_both(settled):
    texts = {"android": "Open the cart", "ios": "Go to the cart", "web": "Open the cart tab"}
    devices = {name: [(text, "tap Cart")] for name, text in texts.items()}
    steps, output = settled('apart = [["Open the cart", "Open the cart tab"]]', **devices)
    assert steps == 2 and "possible-match" not in output


def test_the_wording_that_most_files_have_wins():
    texts = {"android": "Open the shelf tab", "ios": "Go to the shelf", "web": "Go to the shelf"}
    merge = Merge(**{name: [(text, "tap Shelf")] for name, text in texts.items()})
    assert merge.texts == ["Go to the shelf"] and len(merge.found("reworded")) == 1


def test_every_padded_step_is_named():
    merge = Merge(android=[START], ios=[("Allow", "point"), START, ("Rate", "point")])
    assert [found.message.split('"')[1] for found in merge.found("padded-step")] == [
        "Allow",
        "Rate",
    ]


def test_a_finding_shows_where_two_long_texts_differ():
    text = (
        "Open the list of all the books that the reader has borrowed from the {} branch this year"
    )
    merge = Merge(android=[(text.format("north"), "ref")], ios=[(text.format("old north"), "ref")])
    (found,) = merge.found("reworded")
    assert "the old north branch" in found.message and "the north branch" in found.message


def test_a_reworded_blaze_step_is_the_steps_wording():
    text = "Open the loan, {}, and renew it"
    merge = Merge(blaze=prose(text.format("check the terms")), ios=[(text.format("scroll"), "ref")])
    assert merge.texts == [text.format("check the terms")] and "kept-as-comment" not in merge.codes


def test_an_unlike_blaze_step_in_the_same_place_is_a_question_and_no_advice_to_add_it():
    merge = Merge(blaze=prose(START[0], TILL[0]), ios=[START, CHECKOUT])
    assert merge.asked == [(TILL[0], CHECKOUT[0])]
    assert "Add it" not in merge.found("kept-as-comment")[0].message


def test_a_blaze_step_does_not_word_its_opposite():
    merge = Merge(blaze=prose(START[0], "Lock the card"), ios=[START, ("Unlock the card", "ref")])
    assert merge.texts == [START[0], "Unlock the card"] and not merge.asked


def test_the_recordings_of_an_existing_trail_are_evidence():
    existing = Merge(android=[START, ("Look at it later", "tap Wishlist")]).text
    merge = Merge(existing, ios=[START, ("Find mine", "tap Wishlist")])
    assert merge.texts == [START[0], "Look at it later"] and "padded-step" not in merge.codes


def test_a_question_about_an_existing_trail_stands_in_the_legacy_file():
    (found,) = Merge(Merge(android=[START, TILL]).text, ios=[START, CHECKOUT]).found(
        "possible-match"
    )
    assert found.path == "ios.trail.yaml" and "tapOnPoint" in found.question.details[1]


@pytest.mark.parametrize(
    "ios",
    [
        [("", "tool shop_reset; launch i")],
        [("", "tool shop_ios_launchApp; wait")],
        [("Start the shop", "launch i")],
    ],
)
def test_openings_that_both_launch_are_one_step(ios):
    merge = Merge(android=[("", "launch a"), START], ios=[*ios, START])
    assert len(merge.texts) == 2 and "padded-step" not in merge.codes


def test_a_launch_pairs_with_the_launch_among_several_opening_items():
    merge = Merge(
        android=[("", "launch a"), START], ios=[("", "tool wipe"), ("", "launch i"), START]
    )
    assert [bool(step["recording"]["android"]) for step in merge.trail["trail"]] == [
        False,
        True,
        True,
    ]


STORY = ["Open the basket", "Enter the voucher", "verify: The discount shows"]


def test_a_tools_item_becomes_the_authors_steps_call_by_call():
    tools = legacy_text("ios", [("", "tap Basket; type TEN; see Discount")]).splitlines()
    commented = ["# above", *tools[:2], "    # about typing", *tools[2:], "    # after", ""]
    merge = Merge(blaze=prose(*STORY), ios="\n".join(commented))
    assert merge.texts == STORY and "kept-as-comment" not in merge.codes
    order = ["# above", STORY[0], STORY[1], "# about typing", "TEN", "Discount", "# after"]
    assert sorted(order, key=merge.text.index) == order


def test_a_trailheads_later_calls_become_the_authors_steps_too():
    calls = legacy_text("ios", [("", "launch i; tap Basket; type TEN; see Discount")])
    ios = calls.replace("- tools:", "- trailhead:\n    step: Start fresh\n    tools:")
    assert Merge(blaze=prose("Start fresh", *STORY), ios=ios).texts == STORY


def test_a_launch_that_blaze_yaml_has_as_tools_too_stays_the_trailhead():
    merge = Merge(blaze=[("", "launch i"), *prose(STORY[0])], ios=[("", "launch i; tap Basket")])
    assert "launchApp" in merge.trail["trailhead"]["recording"]["ios"]
    assert merge.texts == STORY[:1] and "padded-step" not in merge.codes


def test_a_launch_takes_the_text_that_says_so_though_the_other_steps_differ():
    blaze = prose("Reinstall and launch the shop", "Order a book")
    merge = Merge(blaze=blaze, ios=[("", "tool shop_launchApp"), START, END])
    assert merge.trail["trailhead"]["step"] == blaze[0][0]


def test_one_swipe_may_be_called_up_or_down():
    android, ios = [("Scroll down to the map", "swipe up")], [("Swipe up for the map", "swipe up")]
    assert len(Merge(android=android, ios=ios).texts) == 1


def test_wording_that_the_user_gave_a_tool_outranks_blaze_yaml(tree, run):
    files = {"blaze": prose("Clean up", START[0]), "ios.trail": [("", "tool wipe"), START]}
    texts = {f"t/{name}.yaml": legacy_text("ios", steps) for name, steps in files.items()}
    root = tree({**texts, "trail-migrate.toml": '[wording]\nwipe = "Remove the test data"'})
    run("convert")
    trail = oracle.load((root / "t/trail.yaml").read_text("utf-8"))
    assert trail["trailhead"]["step"] == "Remove the test data"


def test_calls_that_only_number_as_many_are_not_dealt_out():
    merge = Merge(blaze=prose(*STORY), ios=[("", "see Discount; tap Basket; type TEN")])
    assert len(merge.texts) == 1
