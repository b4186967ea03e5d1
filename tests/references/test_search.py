import os

import pytest

from migrate.references import reading
from migrate.references.search import find_mentions, find_references

OLD, NEW = "trails/pay/ios.trail.yaml", "trails/pay/trail.yaml"


def find(root, planned=None, excluded=(), search=None):
    found = find_references(
        root,
        search or [root],
        {OLD: NEW},
        (planned or {}).get,
        rewrite=True,
        excluded=lambda path: path in excluded,
    )
    return {conversion.path: conversion for conversion, _ in found}


def test_a_rewritten_file_keeps_every_other_byte(tree):
    before = f"\ufeffé\r\n\trun {OLD} \r\n\x0cend"
    found = find(tree({OLD: "[]", "run.sh": before.encode()}))["run.sh"]
    assert (found.kind, found.sources, found.findings) == ("references", ("run.sh",), ())
    assert found.writes == {"run.sh": before.replace(OLD, NEW)}


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_file_that_is_not_utf8_is_only_reported(tree, encoding):
    found = find(tree({OLD: "[]", "run.ps1": f"é\nrun {OLD}".encode(encoding)}))["run.ps1"]
    assert ([f.line for f in found.findings], found.writes) == ([2], {})
    assert "--rewrite-references" not in found.findings[0].message


def test_ignored_binary_huge_excluded_and_deleted_files_are_passed_over(tree, monkeypatch):
    monkeypatch.setattr(reading, "LARGEST", 100)
    root = tree(
        {
            OLD: f"# {OLD}",
            ".gitignore": "build/",
            "build/run.sh": OLD,
            ".git/notes": OLD,
            "app.bin": b"\0" + OLD.encode(),
            "huge.log": f"{OLD}\n" * 9,
            "CHANGELOG.md": OLD,
            ".github/workflows/ci.yml": OLD,
        }
    )
    os.mkfifo(root / "pipe")
    assert list(find(root, excluded=["CHANGELOG.md"])) == [".github/workflows/ci.yml"]


def test_a_link_is_never_written_through(tree):
    root = tree({f"repo/{OLD}": "[]", "repo/run.sh": OLD, "outside.sh": OLD}) / "repo"
    (root / "alias.sh").symlink_to("run.sh")
    (root / "shared.sh").symlink_to("../outside.sh")
    (root / "dangling.sh").symlink_to("nothing")
    (root / "loop").symlink_to("loop")
    found = find(root)
    assert {path: bool(c.writes) for path, c in found.items()} == {
        "run.sh": True,
        "shared.sh": False,
    }


def test_a_planned_file_is_judged_by_its_new_text(tree):
    named = "trails/smoke.trail.yaml"
    planned = {
        NEW: f"# From ios.trail.yaml: title: Pay\n# trailblaze run {OLD}\ntrail: []\n",
        named: "# Nothing here any more\n",
    }
    found = find(tree({OLD: "[]", named: f"# {OLD}"}), planned)
    assert list(found) == [NEW]
    assert found[NEW].writes == {NEW: planned[NEW].replace(OLD, NEW)}


def test_labels_from_an_earlier_run_are_not_stale(tree):
    assert not find(tree({OLD: "[]", "trails/cart/trail.yaml": "# From ios.trail.yaml: x: 1\n"}))


def test_only_the_given_paths_are_searched(tree):
    root = tree({OLD: "[]", "trails/run.sh": OLD, "a.sh": OLD})
    assert list(find(root, search=[root / "trails"])) == ["trails/run.sh"]


def test_an_unreadable_file_is_a_warning(tree, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(reading, "open", refuse, raising=False)
    (found,) = find(tree({OLD: "[]", "run.sh": OLD}))["run.sh"].findings
    assert (found.severity, found.message[:40]) == (
        "warning",
        "Could not be searched: Permission denied",
    )


def test_renamed_ids_match_whole(tree):
    root = tree(
        {
            "notes.md": """
                `shop/ios/cart`, then shop/ios/cart/empty.
                shop/ios/carts my/shop/ios/cart shop/ios/cart/full shop_iosOpen.shortcut.yaml
                tools.shop_iosOpen()
            """,
            "a.waypoint.yaml": "id: shop/ios/cart",
            "gone.waypoint.yaml": "id: shop/ios/cart",
        }
    )
    renames = {
        "shop/ios/cart": "shop/cart",
        "shop/ios/cart/empty": "shop/cart/empty",
        "shop_iosOpen": "shop_open",
    }
    planned = {"a.waypoint.yaml": "id: shop/cart"}
    found = find_mentions(root, [root], renames, planned.get, excluded=lambda p: "gone" in p)
    assert [(f.path, f.line, f.message.split(". ")[0]) for f in found] == [
        ("notes.md", 1, "The id shop/ios/cart becomes shop/cart"),
        ("notes.md", 1, "The id shop/ios/cart/empty becomes shop/cart/empty"),
        ("notes.md", 3, "The id shop_iosOpen becomes shop_open"),
    ]
