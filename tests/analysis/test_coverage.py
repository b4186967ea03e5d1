import json

import pytest
from shop_files import EARLY, FIVE_STATES, SHOP, legacy, shortcut


@pytest.fixture
def coverage(run):
    return lambda *flags: json.loads(run("coverage", "--format", "json", *flags).stdout)


def states(matrix):
    return [
        (row["text"], " ".join(cell["state"] for cell in row["cells"].values()))
        for row in matrix["rows"]
    ]


def test_five_states(tree, coverage):
    tree({"t/trail.yaml": FIVE_STATES})
    report = coverage()
    (matrix,) = report["matrices"]
    assert matrix["devices"] == ["ios", "ios-ipad"]
    assert matrix["not_run"] == {"android": "skipped (Not yet)"}
    assert states(matrix) == [
        ("Start", "own inherited"),
        ("Own", "own own"),
        ("Nothing", "empty empty"),
        ("Never recorded", "unrecordable unrecordable"),
        ("Missing", "missing missing"),
    ]
    assert set(report["summary"]["totals"]["steps"]["ios-ipad"].values()) == {1}


def test_a_legacy_bundle_is_aligned_by_wording(tree, coverage):
    tree(
        {
            "t/android.trail.yaml": legacy("Open!", "Back!", "Pay!", "Back"),
            "t/ios.trail.yaml": legacy("Allow!", "Open!", "Pay", "Back!"),
            "t/blaze.yaml": legacy("Open", "Pay"),
        }
    )
    assert states(coverage()["matrices"][0]) == [
        ("Allow", "empty own"),
        ("Open", "own own"),
        ("Back", "own empty"),
        ("Pay", "own missing"),
        ("Back", "missing own"),
    ]
    others = coverage("--device", "ios-ipad", "--device", "web")["matrices"][0]
    assert ("Open", "inherited missing") in states(others)


def test_recordable_false_overrides_a_legacy_recording(tree, coverage):
    tree({"t/ios.trail.yaml": legacy("Pay!") + "      recordable: false\n"})
    assert states(coverage()["matrices"][0]) == [("Pay", "unrecordable")]


def test_an_early_trail(tree, coverage):
    tree({"t/trail.yaml": EARLY})
    assert states(coverage()["matrices"][0]) == [("Start", "missing own"), ("Pay", "missing own")]


@pytest.mark.parametrize(
    ("keys", "devices"),
    [
        ("ios ios-ipad ios-iphone", "ios-ipad ios-iphone"),
        ("ios ios-ipad", "ios ios-ipad"),
        ("all web", "web"),
        ("all", "all"),
    ],
)
def test_the_columns_are_the_devices_that_a_trail_names(tree, coverage, keys, devices):
    recording = ", ".join(f"{key}: []" for key in keys.split())
    tree({"trail.yaml": f"trail:\n  - step: Pay\n    recording: {{{recording}}}\n"})
    assert coverage()["matrices"][0]["devices"] == devices.split()


def test_a_device_that_does_not_run_a_trail_misses_nothing(tree, run, coverage):
    tree({"a/ios.trail.yaml": legacy("Pay!"), "b/trail.yaml": SHOP["trails/buy/trail.yaml"]})
    reasons = [matrix["not_run"]["web"] for matrix in coverage("--devices", "web")["matrices"]]
    assert reasons == ["it has no file", "the trail is not for its platform"]
    assert run("coverage", "--devices", "web", "--strict").exit_code == 0


def test_edges_and_waypoints(tree, coverage):
    back = shortcut("back", "shop/pay", "shop/cart")
    tree(
        {
            **SHOP,
            "shop/shortcuts/a.shortcut.yaml": back + "android: []\n",
            "shop/shortcuts/b.shortcut.yaml": "id: llm\nrecordable: false\n",
            "shop/shortcuts/c.shortcut.yaml": "id: kotlin\nclass: shop.Tool\n",
        }
    )
    _, edges, waypoints = coverage("--devices", "android,ios-ipad")["matrices"]
    assert (edges["path"], dict(states(edges))) == (
        "shop",
        {
            "back": "empty missing",
            "kotlin": "own own",
            "launch": "own inherited",
            "llm": "unrecordable unrecordable",
            "openCart": "own inherited",
            "pay": "own missing",
        },
    )
    assert ("shop/pay", "own missing") in states(waypoints)


def test_only_strict_fails_on_missing(tree, run):
    tree(SHOP)
    runs = ([], ["--strict"], ["--strict", "--only", "trails"])
    assert [run("coverage", *flags).exit_code for flags in runs] == [0, 1, 0]


def test_missing_and_summary_shorten_the_list_but_not_the_roll_up(tree, coverage):
    tree(SHOP)
    gaps, summary = coverage("--missing"), coverage("--summary")
    assert [row["text"] for m in gaps["matrices"] for row in m["rows"]] == ["pay", "shop/pay"]
    assert summary["matrices"] == []
    assert gaps["summary"] == summary["summary"] == coverage()["summary"]


@pytest.mark.parametrize(
    ("bodies", "others", "expected"),
    [
        ({"ios-1": 1, "ios-2": 1}, [], [(("ios-1", "ios-2"), "ios")]),
        ({"ios-1": 1, "ios-2": 1, "ios-3": 2}, [], [(("ios-1", "ios-2"), "ios")]),
        ({"ios-1": 1, "ios-2": 1}, ["ios-3"], []),
        ({"ios-1": 1, "ios-2": 2}, [], []),
        ({"ios-1": 1, "web-1": 1}, [], []),
        ({"ios": 1, "ios-1-x": 1}, [], [(("ios-1-x",), "ios")]),
        ({"ios": 1, "ios-1": 2, "ios-1-x": 1}, [], []),
        ({"ios": 1, "ios-1-x": 2, "ios-1-y": 2}, [], [(("ios-1-x", "ios-1-y"), "ios-1")]),
        ({"all": 2, "ios-1": 1, "ios-2": 1}, [], [(("ios-1", "ios-2"), "ios")]),
        ({"ios": 2, "ios-1": 1, "ios-2": 1}, [], []),
        ({"all": 1, "ios": 1}, [], [(("ios",), "all")]),
        ({"ios-1-x": 1, "ios-1-y": 1, "ios-2": 1}, [], [(("ios-1-x", "ios-1-y", "ios-2"), "ios")]),
    ],
)
def test_what_could_collapse(tree, coverage, bodies, others, expected):
    recording = {key: [{"tap": {"x": x}}] for key, x in bodies.items()}
    tree({"trail.yaml": json.dumps({"trail": [{"step": "Pay", "recording": recording}]})})
    devices = [name for name in (*bodies, *others) if name != "all"]
    flags = [f"--classifier={name}" for name in devices]
    (matrix,) = coverage("--devices", ",".join(devices), *flags)["matrices"]
    (row,) = matrix["rows"]
    assert [(tuple(found["keys"]), found["into"]) for found in row["collapsible"]] == expected


def test_recorders_notes_do_not_keep_bodies_apart(tree, run):
    text = """
        trail:
          - step: Pay
            recording:
              ios-ipad: [{tap: {x: 1, reasoning: wide}}]
              ios-iphone: [{tap: {x: "1"}}]
    """
    tree({"trail.yaml": text})
    assert "ios-ipad, ios-iphone into ios\n" in run("coverage").stdout


def test_markdown_keeps_text_as_text(tree, run):
    tree({"t/trail.yaml": 'trail:\n  - step: "a | `b` <i> \\e[1m"\n', "u/trail.yaml": "a: ]"})
    lines = run("coverage", "--format", "markdown").stdout.splitlines()
    assert "| a &#124; &#96;b&#96; &#60;i&#62; &#92;x1b&#91;1m | **missing** |" in lines
    assert lines[-1].startswith("- `u/trail.yaml:1`: Not valid YAML")


def test_an_unreadable_file_does_not_end_the_run(tree, run):
    tree({"t/android.trail.yaml": b"\xff", "t/ios.trail.yaml": legacy("Pay!")})
    result = run("coverage")
    assert result.exit_code == 1
    assert "  Pay    own\n  Not run on android: its file cannot be read\n" in result.stdout
    assert result.stderr.startswith("t/android.trail.yaml:1: invalid-yaml: ")


def test_workers_give_the_same_answer(tree, run, monkeypatch):
    tree({f"t{n}/ios.trail.yaml": legacy(f"Pay {n}!", "Leave") for n in range(12)})
    monkeypatch.setattr("migrate.workspace.batches.BATCH_BYTES", 1)
    for command in ("coverage", "check"):
        assert run(command, "--jobs", "2").stdout == run(command, "--jobs", "1").stdout


def test_a_family_that_only_gives_a_driver_is_no_column(tree, coverage):
    steps = "trail:\n  - step: Go\n    recording: {ios-ipad: [{hideKeyboard: {}}]}\n"
    tree({"t/trail.yaml": "config:\n  devices: {ios: IOS_HOST, web: PLAYWRIGHT_NATIVE}\n" + steps})
    (matrix,) = coverage()["matrices"]
    assert (matrix["devices"], states(matrix)) == (["ios-ipad", "web"], [("Go", "own missing")])
    (matrix,) = coverage("--devices", "ios-ipad,ios-iphone")["matrices"]
    assert states(matrix) == [("Go", "own missing")]


PAIR_OF_DEVICES = """
    config:
      devices:
        desk:
          devices:
            clerk: {classifier: ios-ipad}
            reader: {classifier: android}
    trail:
      - step: Scan the card
        recording:
          desk:
            - switchDevice: {name: reader}
      - step: Read the receipt
"""


@pytest.mark.parametrize(
    ("flags", "devices"),
    [
        ((), ["desk"]),
        (("--devices", "ios-ipad,android-phone"), ["desk"]),
        (("--devices", "ios-ipad"), []),
    ],
)
def test_a_set_up_of_several_devices_is_one_column(tree, coverage, flags, devices):
    tree({"t/trail.yaml": PAIR_OF_DEVICES})
    (matrix,) = coverage(*flags)["matrices"]
    assert matrix["devices"] == devices
    assert states(matrix) == [("Scan the card", "own"), ("Read the receipt", "missing")] * len(
        devices
    )
