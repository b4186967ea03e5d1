"""The tables of releases and tools agree with each other."""

import tomllib
from importlib.resources import files

import pytest

from migrate.releases import ALL_RELEASES
from migrate.releases.tools import load_old_selector, load_vocabulary


def test_each_section_of_the_catalogue_is_a_release():
    catalogue = tomllib.loads((files("migrate.releases") / "tools.toml").read_text())
    assert set(catalogue) <= {"old_selector", "scripts", *ALL_RELEASES}


@pytest.mark.parametrize("release", ALL_RELEASES)
def test_each_name_leads_to_a_tool_or_driver_of_the_release(release):
    known = load_vocabulary(release)
    assert {rename.to for rename in known.renamed.values()} <= known.tools.keys()
    assert known.reshaped.keys() <= known.tools.keys()
    assert {block.driver for block in load_old_selector().blocks.values()} <= known.drivers.keys()
