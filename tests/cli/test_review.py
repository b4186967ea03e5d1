"""`review` asks the open questions, and writes only the settings file."""

import json
import tomllib

import pytest
from click.testing import CliRunner
from legacy_tree import BLAZE, contents, trail

from migrate.cli import main


def step(text, x):
    return trail(x).replace("Press button 1", text)


def pair(name, one="Head upstairs", other="Find the reading room"):
    return {f"{name}/android.trail.yaml": step(one, 1), f"{name}/ios.trail.yaml": step(other, 2)}


@pytest.fixture
def review(tree):
    """Gives what was shown, and the settings afterwards."""

    def answer(files, *answers, name="trail-migrate.toml"):
        root = tree(files)
        before = contents(root)
        result = CliRunner().invoke(main, ["review"], input="".join(f"{a}\n" for a in answers))
        assert result.exit_code == 0, result.output
        after = contents(root)
        text = after.pop(name, (b"",))[0].decode("utf-8-sig")
        assert after == {path: content for path, content in before.items() if path != name}
        return result.stdout, tomllib.loads(text)

    return answer


def codes(run):
    return set(json.loads(run("convert", "-n", "--format", "json").stdout)["summary"]["codes"])


def test_the_most_frequent_match_is_asked_first_and_once(review, run):
    files = pair("a", "Wander about", "Pick a quiet corner") | pair("b") | pair("c")
    shown, saved = review(files, "y", "n")
    assert saved == {
        "same": [["Head upstairs", "Find the reading room"]],
        "apart": [["Wander about", "Pick a quiet corner"]],
    }
    assert any("x: 1" in line and "x: 2" in line for line in shown.splitlines())
    assert "possible-match" not in codes(run)


@pytest.mark.parametrize("answers", [[], ["s"], [""], ["q", "y"], ["perhaps"]])
def test_without_an_answer_nothing_is_saved(review, answers):
    shown, saved = review(pair("a"), *answers)
    assert (saved, "Nothing was saved" in shown) == ({}, True)


def test_an_answer_is_saved_before_the_next_question(review):
    assert list(review(pair("a") | pair("b", "Sit", "Wait"), "y", "quit")[1]) == ["same"]


def test_a_file_keeps_its_comments_and_line_ends(review, tmp_path):
    old = b"\xef\xbb\xbf# Ours.\r\n[tool.trail-migrate]\r\njobs = 1 # slow disk\r\n\r\n[other]\r\n"
    _, saved = review({**pair("a"), "pyproject.toml": old}, "yes", name="pyproject.toml")
    new = (tmp_path / "pyproject.toml").read_bytes()
    assert list(saved["tool"]["trail-migrate"]) == ["jobs", "same"]
    assert new.startswith(old[: old.index(b"disk")]) and new.count(b"\n") == new.count(b"\r\n")


def test_a_tool_gets_its_wording(review, run, tmp_path):
    files = {"t/ios.trail.yaml": trail(1) + "- tools:\n    - app_wipe: {}\n"}
    _, saved = review(files, "y", 'Remove the "test" data')
    assert saved == {"wording": {"app_wipe": 'Remove the "test" data'}}
    run("convert")
    assert 'step: Remove the "test" data' in (tmp_path / "t/trail.yaml").read_text()


def test_errors_come_first_and_uncover_other_questions(review, run):
    files = {"t/android.trail.yaml": step("Sit", 1), "t/till.trail.yaml": step("Wait", 2)}
    files["trail-migrate.toml"] = 'classifier = "desk"\n'
    _, saved = review(files, "device", "n")
    assert saved == {"classifier": ["desk", "till"], "apart": [["Sit", "Wait"]]}


def test_a_platform_is_asked_once_for_a_directory(review, run):
    files = {f"old [1]/{name}.trail.yaml": trail(1) for name in ("pay", "rate")}
    _, saved = review(files | {"tip.trail.yaml": trail(1)}, "y", "andriod", "android", "web")
    assert saved == {"platform": {"/old ?1]": "android", "/tip.trail.yaml": "web"}}
    assert codes(run) == set()


def test_a_leak_can_be_accepted(review, run):
    _, saved = review({"t/ios.trail.yaml": trail(1), "t/ios-ipad.trail.yaml": BLAZE}, "a")
    assert saved == {"accept": ["lineage-leak:t/ios-ipad.trail.yaml"]}
    assert run("convert").exit_code == 0


def tagged(name):
    android = "- config: {tags: [smoke]}\n" + trail(1)
    return {f"{name}/android.trail.yaml": android, f"{name}/ios.trail.yaml": trail(2)}


def test_one_answer_can_be_the_same_for_all(review, run):
    shown, saved = review(tagged("a") | tagged("b") | tagged("c"), "skip", "accept all")
    assert "the same for all 3 such questions" in shown
    assert saved == {"accept": [f"config-filled:{name}/ios.trail.yaml" for name in "bc"]}
    assert "Saved 2 answers" in shown


def test_a_platform_can_be_the_same_for_all(review, run):
    review({"a/pay.trail.yaml": trail(1), "b/tip.trail.yaml": trail(1)}, "ios all")
    assert codes(run) == set()


def test_an_old_pin_is_asked_about(review, run):
    pin = {"setup.sh": "export TRAILBLAZE_VERSION=2026.05.04\n"}
    shown, _ = review(pin | {"t/ios.trail.yaml": trail(1)}, "accept")
    assert "move the pin" in shown
    assert run("convert").exit_code == 0


def test_the_devices_are_asked_for_where_only_blaze_yaml_served_a_platform(review, run):
    files = {"ios/ios.trail.yaml": trail(1)}
    for name in ("pay", "tip"):
        files |= {f"{name}/blaze.yaml": BLAZE, f"{name}/android.trail.yaml": trail(1, 2)}
    shown, saved = review(files, "android, ios")
    assert shown.count("Which devices do you run?") == 1
    assert "fallback-changed in 2 places" in shown
    assert saved == {"devices": ["android", "ios"]}
    assert codes(run) == {"padded-step"}


def test_a_clean_tree_has_no_question(review):
    assert review({"t/ios.trail.yaml": trail(1)}) == ("No open questions.\n", {})


def test_the_target_is_asked_for_where_pins_conflict(review, run):
    pins = {"a.sh": "TRAILBLAZE_VERSION=2026.08.11\n", "b.sh": "TRAILBLAZE_VERSION=2026.11.12\n"}
    shown, saved = review(pins | {"t/ios.trail.yaml": trail(1)}, "y", "2026.07")
    assert "expected 2026.07 or 2026.10" in shown
    assert saved == {"target": "2026.07"}
    assert run("convert").exit_code == 0


def test_the_questions_of_one_kind_come_together(review):
    files = {f"{name}.trail.yaml": trail(1) for name in ("a/x", "a/y", "a/z", "b/x")}
    files |= tagged("c") | {"c/web.trail.yaml": trail(3)}
    shown, _ = review(files, "skip", "skip", "skip")
    assert shown.rindex("Which platform") < shown.index("Accept that")
