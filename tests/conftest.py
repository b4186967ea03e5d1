import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def outside_github_actions(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)


@pytest.fixture(autouse=True, scope="session")
def spare_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRAIL_MIGRATE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs ../shared")
    return SHARED


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Write {path: text or bytes} under a fresh working directory, and return that."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return tmp_path

    return write


@pytest.fixture
def run():
    """Run the command line in this process; the result has exit_code, stdout and stderr."""
    from migrate.cli import main

    return lambda *args: CliRunner().invoke(main, [str(a) for a in args], catch_exceptions=False)
