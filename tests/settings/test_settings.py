import json
import re
from pathlib import Path

import click
import pytest
from legacy_tree import trail

from migrate import api
from migrate.cli import main
from migrate.settings.load import UsageError, load_settings
from migrate.settings.table import DECLARATIONS, list_keys
from migrate.workspace.discover import discover

PAGE = (Path(__file__).parents[2] / "docs/settings.md").read_text(encoding="utf-8")


def test_the_nearest_file_wins_and_a_foreign_pyproject_is_passed_over(tree):
    root = tree(
        {
            "trail-migrate.toml": "jobs = 1\nstrict = true",
            "a/pyproject.toml": b"\xef\xbb\xbf[tool.trail-migrate]\r\njobs = 2\r\n",
            "a/b/pyproject.toml": "[project]\ndependencies = ['trail-migrate']",
            "a/b/c/pyproject.toml": "not even toml",
        }
    )
    found = load_settings(root / "a/b/c", {})
    assert (found.jobs, found.strict) == (2, False)
    assert load_settings(root, {}).jobs == 1


def test_flags_win_and_repeatable_ones_add(tree):
    saved = """
        strict = true
        no-collapse = true
        target = "2026.10"
        skip = ["trails"]
        classifier = ["kiosk"]
        parent = {foldable = "android", tv = "android"}
        platform = {"apple/**" = "ios"}
    """
    root = tree({"trail-migrate.toml": saved})
    flags = {"strict": False, "collapse": None, "only": ("trails",), "platform": "web"}
    found = load_settings(root, flags | {"classifier": ("till",), "parent": ("tv=web",)})
    assert (found.strict, found.collapse, found.target) == (False, False, "2026.10")
    assert found.kinds == ("trails",)
    assert found.classifier == ("kiosk", "till")
    assert found.parent == {"foldable": "android", "tv": "web"}
    assert [name for _, name in found.platform] == ["web"]


def test_globs_start_at_the_settings_file(tree):
    saved = 'exclude = ["t/old"]\nplatform = {"t/*" = "android", "t/apple" = "ios"}'
    names = (".git/HEAD", "app/t/old/blaze.yaml", "app/t/apple/t/old/blaze.yaml")
    root = tree({"app/trail-migrate.toml": saved} | dict.fromkeys(names, ""))
    selection = discover(["app/t"], load_settings(root / "app/t", {}))
    assert selection.files["trails"] == ("app/t/apple/t/old/blaze.yaml",)
    assert selection.options_for("app/t/apple/blaze.yaml").platforms == ("ios",)
    assert selection.options_for("app/t/other/blaze.yaml").platforms == ("android",)


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("platfrom = 'ios'", "unknown setting 'platfrom'. Did you mean 'platform'?"),
        ("target = 2026.10", "target: expected text in quotes"),
        ("strict = 'yes'", "strict: expected true or false"),
        ("jobs = 0", "jobs: expected a whole number"),
        ("exclude = [1]", "exclude: expected text or a list"),
        ("only = 'trail'", "Did you mean 'trails'?"),
        ("accept = ['verify-failed']", "verify-failed cannot be accepted"),
        ("accept = ['reworded:']", "none of them blank"),
        ("parent = ['tv']", "expected CHILD=PARENT"),
        ("parent = {tv = 'tv'}", "its own parent"),
        ("platform = '../x'", "not a classifier"),
        ("platform = 'andriod'", "Did you mean 'android'?"),
        ("strict = true\njobs =", "line 2"),
    ],
)
def test_a_wrong_setting_is_explained(tree, saved, message):
    root = tree({"trail-migrate.toml": saved + "\n"})
    with pytest.raises(UsageError, match=re.escape(message)):
        load_settings(root, {})


def test_every_setting_is_documented():
    assert [key for key in list_keys() if f"`{key}`" not in PAGE] == []


def test_the_typed_keywords_of_the_api_are_the_settings_in_their_scope():
    def settings_for(*scopes):
        return {name for name, declared in DECLARATIONS.items() if declared.scope in scopes}

    assert api.TextOptions.__optional_keys__ == settings_for("texts")
    assert api.PlanOptions.__optional_keys__ == settings_for("texts", "disk")


def test_convert_has_a_flag_for_every_setting_that_has_help():
    flags = {option.name for option in main.get_command(click.Context(main), "convert").params}
    with_help = {name for name, declared in DECLARATIONS.items() if declared.help}
    assert flags & DECLARATIONS.keys() == with_help


def documented(language):
    return re.search(f"(?s)```{language}\n(.*?)```", PAGE)[1]


def test_the_documented_settings_file_loads(tree):
    root = tree({"trail-migrate.toml": documented("toml")})
    options_for = discover(["."], load_settings(root, {})).options_for
    assert options_for("trails/apple/pay/blaze.yaml").platforms == ("ios",)


def test_the_documented_json_is_what_a_run_prints(tree, run):
    tree({"pay/ios.trail.yaml": trail(1), "run.sh": "run pay/ios.trail.yaml"})
    printed = run("convert", "--dry-run", "--no-rewrite-references", "--format", "json").stdout
    assert json.loads(printed) == json.loads(documented("json"))
