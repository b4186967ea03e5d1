import os

import pytest
from branches.team import Team


@pytest.fixture
def team(tmp_path, monkeypatch, run):
    (tmp_path / "repo").mkdir()
    monkeypatch.chdir(tmp_path / "repo")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.delenv("GIT_EDITOR", raising=False)
    return Team(run)
