"""What a stage may rely on: the staged tree, on each kind of base."""

import os
from pathlib import Path

import pytest
from legacy_tree import commit, contents, link, trail

import migrate
from migrate.conversion import Conversion
from migrate.findings import finding
from migrate.pipeline.converter import convert_files
from migrate.settings.load import load_settings
from migrate.workspace.discover import discover, select_contents
from migrate.workspace.plan import Plan
from migrate.workspace.revision import check_out
from migrate.workspace.tree import Tree

PAY = {"pay/ios.trail.yaml": trail(1), "pay/web.trail.yaml": trail(2)}
FILES = PAY | {"tip/ios.trail.yaml": trail(3)}


def converted(selection):
    staged = Tree(selection)
    convert_files(staged, "convert", jobs=1)
    return staged


@pytest.fixture
def on_disk(tree):
    return converted(discover([tree(FILES)], load_settings(None, {})))


@pytest.fixture(params=["disk", "memory", "revision"])
def staged(request, tree):
    """The tree after the first stage."""
    settings = load_settings(None, {})
    if request.param == "memory":
        yield converted(select_contents({p: text.encode() for p, text in FILES.items()}, settings))
    elif request.param == "disk":
        yield request.getfixturevalue("on_disk")
    else:
        root = tree(FILES)
        commit(root)
        tree({"pay/ios.trail.yaml": trail(9)})
        with check_out(root, "HEAD", lambda path: True) as checkout:
            yield converted(discover([checkout.directory], settings))


def index_of_pay(staged):
    """Add a file that is made from the first stage's result."""
    writes = {"pay/index.txt": "pay\n"}
    return staged.add(Conversion("trails", "pay/trail.yaml", ("pay/trail.yaml",), writes))


def test_a_stage_sees_what_the_earlier_ones_left(staged):
    assert staged.list_files() == {"pay/trail.yaml", "tip/trail.yaml"}
    assert (
        staged.read("pay/trail.yaml").decode() == migrate.convert_texts(PAY).files["pay/trail.yaml"]
    )
    assert staged.read("pay/ios.trail.yaml") is None
    assert staged.read_original("pay/ios.trail.yaml") == trail(1).encode()
    assert set(staged.get_origins("pay/trail.yaml")) == PAY.keys()


def test_an_edit_of_a_result_joins_its_unit(staged):
    unit = index_of_pay(staged)
    assert len(staged.units) == 2
    assert {change.path for change in unit.changes} == {*PAY, "pay/trail.yaml", "pay/index.txt"}
    assert set(staged.get_origins("pay/index.txt")) == PAY.keys()


def test_a_joined_unit_keeps_its_count_of_later_findings(staged):
    sources = ("pay/trail.yaml",)
    staged.add(Conversion("trails", "pay/trail.yaml", sources, {"pay/a.txt": "a\n"}, later=2))
    assert index_of_pay(staged).later == 2


def test_a_stage_can_undo_its_edits(staged):
    before, patch = staged.units, Plan(staged).diff()
    index_of_pay(staged)
    staged.reset(before)
    assert Plan(staged).diff() == patch
    assert staged.read("pay/index.txt") is None


@pytest.mark.parametrize("path", ["tip/ios.trail.yaml", "tip/trail.yaml"])
def test_an_edit_may_not_overwrite_another_units_file_unread(staged, path):
    patch, writes = Plan(staged).diff(), {path: "taken\n"}
    unit = staged.add(Conversion("trails", "pay/trail.yaml", ("pay/trail.yaml",), writes))
    assert unit.refused
    assert Plan(staged).diff() == patch


def test_joined_units_are_written_together(on_disk):
    index_of_pay(on_disk)
    Path("pay/web.trail.yaml").write_text(trail(7))
    assert not Plan(on_disk).apply().ok
    assert sorted(os.listdir("pay")) == ["ios.trail.yaml", "web.trail.yaml"]
    assert os.listdir("tip") == ["trail.yaml"]


def test_a_stopped_tree_is_shown_and_not_written(on_disk):
    before, error = contents("."), finding("io-error", "ci.sh", 1, "It would break.")
    on_disk.stop(error)
    plan = Plan(on_disk)
    applied = plan.apply()
    assert (plan.ok, applied.ok, len(plan.changes)) == (False, False, 5)
    assert (applied.changes, plan.findings_after(applied)) == ((), (error,))
    assert contents(".") == before


def test_a_checkout_leaves_the_repository_as_it_was(tree):
    root = tree(FILES)
    commit(root)
    tree({".git/hooks/post-index-change": "#!/bin/sh\ntouch heard\n"})
    os.chmod(".git/hooks/post-index-change", 0o755)
    with open(".git/config", "a") as config:
        config.write("[core]\nsplitIndex = true\n")

    def everything():
        return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}

    before = everything()
    with check_out(root, "HEAD", PAY.__contains__) as checkout:
        assert os.listdir(checkout.directory) == ["pay"]
    assert everything() == before
    assert not checkout.directory.exists()


def test_a_checkout_follows_links_within_the_revision_and_out_of_it(tree):
    root = tree({"repo/data/flow.txt": "old", "outside.txt": "outside"}) / "repo"
    link("repo/alias", "data")
    link("repo/a/in.yaml", "../alias/flow.txt")
    link("repo/a/hop.txt", "../../outside.txt")
    link("repo/a/out.yaml", "hop.txt")
    commit(root)
    tree({"repo/data/flow.txt": "new"})
    os.unlink("repo/a/hop.txt")
    with check_out(root, "HEAD", lambda path: path.endswith(".yaml")) as checkout:
        texts = {path: Path(place).read_text() for path, place in checkout.locations.items()}
    assert texts == {"a/in.yaml": "old", "a/out.yaml": "outside"}
