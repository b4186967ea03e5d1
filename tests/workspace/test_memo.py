"""A plan lists the work tree once, and no later plan sees that list."""

import threading

import pytest
from legacy_tree import commit, trail

from migrate.workspace import git
from migrate.workspace.memo import ask_ahead, reusable, reuse_listings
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


def test_an_answer_that_is_asked_ahead_is_worked_out_once():
    calls = []
    has_begun, may_end = threading.Event(), threading.Event()

    @reusable
    def list_slowly():
        calls.append(threading.current_thread())
        has_begun.set()
        may_end.wait(10)
        return ["a"]

    with reuse_listings():
        ask_ahead(list_slowly)
        assert has_begun.wait(10)
        threading.Timer(0.01, may_end.set).start()
        assert list_slowly() == ["a"]
    assert len(calls) == 1
    assert calls[0] is not threading.current_thread()


def test_an_error_of_asking_ahead_reaches_whoever_needs_the_answer(capfd):
    @reusable
    def fail():
        raise git.GitError("broken")

    with reuse_listings():
        ask_ahead(fail)
        with pytest.raises(git.GitError):
            fail()
    assert capfd.readouterr().err == ""
