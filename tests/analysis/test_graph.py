import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from shop_files import SHOP, shortcut, trailhead, waypoint

AWKWARD = 'a/"] --> <b>&amp; \\N `x` _y_ #35; | %%\n'
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


@pytest.fixture
def graph(tree, run):
    def waypoints(files, *flags):
        tree({**SHOP, **files})
        report = json.loads(run("graph", "--format", "json", *flags).stdout)
        return {screen["id"]: screen for screen in report["waypoints"]}

    return waypoints


def unreachable(screens):
    return [id_ for id_, screen in screens.items() if not screen["reachable"]]


def drawn_texts(dot):
    svg = subprocess.run(["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True)
    return {text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")}


def test_exits_and_entries_come_from_the_edges(graph):
    assert {id_: (s["entries"], s["exits"]) for id_, s in graph({}).items()} == {
        "shop/cart": (["openCart"], ["pay"]),
        "shop/home": (["launch"], ["openCart"]),
        "shop/pay": (["pay"], []),
    }


def test_a_cycle_that_no_trailhead_reaches(graph):
    files = {
        "a.waypoint.yaml": waypoint("x/a", "ios"),
        "a.shortcut.yaml": shortcut("again", "x/a", "x/a", "ios"),
        "b.shortcut.yaml": shortcut("leave", "x/a", "shop/home", "ios"),
        "c.shortcut.yaml": shortcut("back", "shop/pay", "shop/home", "android"),
    }
    assert unreachable(graph(files)) == ["x/a"]


def test_a_device_sees_only_what_it_can_use(graph):
    screens = graph({"a.waypoint.yaml": waypoint("x/a", "ios")}, "--device", "ios-ipad")
    assert list(screens) == ["shop/cart", "shop/home", "x/a"]
    assert screens["shop/cart"]["exits"] == []


def test_reach_depends_on_the_device(graph):
    files = {"shop/waypoints/pay.waypoint.yaml": waypoint("shop/pay", "android", "ios")}
    assert unreachable(graph(files)) == []
    assert unreachable(graph(files, "--device", "ios")) == ["shop/pay"]


def test_a_trailhead_that_ends_by_platform(graph):
    files = {
        "a.waypoint.yaml": waypoint("x/a", "android", "ios"),
        "a.trailhead.yaml": "id: t\ntrailhead:\n  toByPlatform: {ios: x/a, android: shop/pay}\n",
    }
    assert unreachable(graph(files, "--device", "ios")) == []
    assert unreachable(graph(files, "--device", "android")) == ["x/a"]


def test_around_keeps_the_reach_of_the_whole_graph(graph):
    near = graph({}, "--around", "shop/pay")
    assert (list(near), unreachable(near)) == (["shop/cart", "shop/pay"], [])
    assert len(graph({}, "--around", "shop/pay", "--depth", "2")) == 3


def test_around_suggests_the_nearest_id(tree, run):
    tree(SHOP)
    result = run("graph", "--around", "shop/crat")
    assert result.exit_code == 3
    assert "Did you mean 'shop/cart'?" in result.stderr


def test_unknown_ends_dynamic_trailheads_and_unreadable_files(tree, run):
    tree(
        {
            "a.trailhead.yaml": trailhead("start", "x/gone", "ios"),
            "b.trailhead.yaml": "id: resume\ntrailhead: {dynamic: true}\n",
            "c.waypoint.yaml": "a: ]",
        }
    )
    result = run("graph")
    assert result.stdout == (
        "x/gone  (unknown)\n  entry  start from the start  [ios]\n\n"
        "Without a fixed end\n  resume\n\n"
        "0 waypoints, 0 shortcuts, 2 trailheads. No file defines 1 id that edges name.\n"
    )
    assert (result.exit_code, result.stderr[:31]) == (1, "c.waypoint.yaml:1: invalid-yaml")


def test_mermaid_labels_hold_no_syntax(tree, run):
    tree({"a.shortcut.yaml": shortcut(AWKWARD, AWKWARD, "x/b", "ios")})
    labels = re.findall(r'"(.*)"', run("graph", "--format", "mermaid").stdout)
    assert all(re.fullmatch(r"([a-zA-Z0-9/ ]|#\d+;)+", label) for label in labels)
    decoded = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert decoded == [shown := AWKWARD.replace("\n", r"\n"), "x/b", shown]


@needs_graphviz
def test_graphviz_draws_ids_as_they_are(tree, run):
    tree({"a.shortcut.yaml": shortcut("go\\", AWKWARD, "x/b", "ios")})
    texts = drawn_texts(run("graph", "--format", "dot").stdout)
    assert texts == {AWKWARD.replace("\n", r"\n"), "x/b", "go\\"}


@needs_graphviz
def test_a_crowded_picture_names_the_common_start_once(tree, run):
    tree({f"{n}.waypoint.yaml": waypoint(f"shop/ios/s{n}", "ios") for n in range(21)})
    texts = drawn_texts(run("graph", "--format", "dot").stdout)
    assert texts == {"Ids are shown without shop/ios/", *(f"s{n}" for n in range(21))}
