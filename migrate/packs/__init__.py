"""The stage that turns packs into trailmaps, and reports what else is outdated in a layout."""
