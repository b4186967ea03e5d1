"""Answers are added to a settings file of any layout, and nothing else in it changes."""

import tomllib

import pytest
import tomlkit

from migrate.settings.load import UsageError
from migrate.settings.saving import SettingItem, save_items

LAYOUTS = {
    "dotted": "[tool]\ntrail-migrate.jobs = 1 # ours\nlint.level = 2 # theirs\n",
    "dotted at the root": "tool.trail-migrate.jobs = 1\ntool.lint.level = 2\n[project]\nx = nan\n",
    "no last newline": "[tool]\ntrail-migrate.jobs = 1",
    "inline": "[tool]\ntrail-migrate = {jobs = 1}\nlint.level = 2\n",
    "all inline": "tool = {trail-migrate = {jobs = 1}, lint = {level = 2}}\n",
    "quoted": '["tool"."trail-migrate"]\njobs = 1\n# About lint\n[tool.lint]\nlevel = 2\n',
    "apart": "[tool.trail-migrate]\njobs = 1\n[project]\nx = 1\n[tool.trail-migrate.parent]\n",
    "only subtables": "[tool.trail-migrate.parent]\n[tool.lint]\n[tool.trail-migrate.platform]\n",
    "child first": "[tool.trail-migrate.wording]\na = 'A'\n[project]\n[tool.trail-migrate]\n",
    "tool last": "[tool.trail-migrate]\nsame = []\n[[x]]\n[tool]\nlint.level = 2\n",
    "scattered": "[tool]\ntrail-migrate.wording.a = 'A'\nb.c = 2\ntrail-migrate.wording.d = 'D'\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_answer_is_saved_and_the_rest_stays(tmp_path, text):
    file = tmp_path / "pyproject.toml"
    file.write_text(text)
    save_items(file, [SettingItem("wording", "Seed", key="shop.seed")])
    save_items(file, [SettingItem("same", ("A", "B")), SettingItem("devices", "ios")])
    save_items(file, [SettingItem("wording", "Pay", key="pay"), SettingItem("same", ("C", "D"))])

    expected = tomllib.loads(text, parse_float=str)
    ours = expected["tool"]["trail-migrate"]
    ours.setdefault("wording", {}).update({"shop.seed": "Seed", "pay": "Pay"})
    ours.update(same=[["A", "B"], ["C", "D"]], devices=["ios"])
    assert tomllib.loads(file.read_text(), parse_float=str) == expected
    assert file.read_text().count("#") == text.count("#")


def test_a_file_that_does_not_read_back_is_left_alone(tmp_path, monkeypatch):
    file = tmp_path / "pyproject.toml"
    file.write_text(LAYOUTS["dotted"])
    dumps = tomlkit.dumps
    monkeypatch.setattr(tomlkit, "dumps", lambda data: dumps(data).replace("lint.", "lost."))
    with pytest.raises(UsageError, match=r'not saved.*wording = \{seed = "Seed"\}'):
        save_items(file, [SettingItem("wording", "Seed", key="seed")])
    assert file.read_text() == LAYOUTS["dotted"]
