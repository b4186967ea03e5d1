"""A plan lists the work tree once, and no later plan sees that list."""

from legacy_tree import commit, trail

from migrate.workspace import git
from migrate.workspace.memo import reuse_listings
from migrate.workspace.scan import walk


def test_a_listing_is_reused_only_inside_the_block(tmp_path):
    (tmp_path / "first").touch()
    with reuse_listings():
        assert walk(tmp_path, [tmp_path]) == ["first"]
        (tmp_path / "second").touch()
        assert walk(tmp_path, [tmp_path]) == ["first"]
    assert walk(tmp_path, [tmp_path]) == ["first", "second"]
    with reuse_listings():
        assert walk(tmp_path, [tmp_path]) == ["first", "second"]


def test_a_plan_lists_the_files_in_git_in_no_way_twice(tree, run, monkeypatch):
    tree({"t/pay/ios-iphone.trail.yaml": trail(1), "t/pay/android.trail.yaml": trail(2)})
    commit(".")
    asked = []
    query = git.query

    def record(top, arguments, paths=()):
        asked.append(tuple(arguments))
        return query(top, arguments, paths)

    monkeypatch.setattr(git, "query", record)
    assert run("convert", "--dry-run").exit_code == 0
    listings = [arguments for arguments in asked if arguments[0] == "ls-files"]
    assert listings
    assert len(listings) == len(set(listings))
