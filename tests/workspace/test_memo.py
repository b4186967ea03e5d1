"""A plan lists the work tree once, and no later plan sees that list."""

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
