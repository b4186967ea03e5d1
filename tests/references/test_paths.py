import re
import subprocess
import sys

import pytest

from migrate.references.paths import PathChecker

MOVES = {
    "trails/login/ios.trail.yaml": "trails/login/trail.yaml",
    "trails/login/android-phone.trail.yaml": "trails/login/trail.yaml",
    "trails/login/blaze.yaml": "trails/login/trail.yaml",
    "trails/gift card (new)/ios.trail.yaml": "trails/gift card (new)/trail.yaml",
    "trails/käse/ios.trail.yaml": "trails/käse/trail.yaml",
    "a/trails/cart/ios.trail.yaml": "a/trails/cart/trail.yaml",
    "b/trails/cart/ios.trail.yaml": "b/trails/cart/trail.yaml",
    "map/shortcuts/ios/open.shortcut.yaml": "map/shortcuts/open.shortcut.yaml",
    "map/shortcuts/ios/odd.shortcut.yaml": "map/shortcuts/it's.shortcut.yaml",
    "map/waypoints/ios/cart.waypoint.yaml": "map/waypoints/cart.waypoint.yaml",
    "map/waypoints/web/cart.waypoint.yaml": "map/waypoints/cart.waypoint.yaml",
}
STAYING = [
    "trails/named/smoke.trail.yaml",
    "trails/refused/ios.trail.yaml",
    "trails/config/trailblaze.yaml",
    "c/trails/login/blaze.yaml",
]


def review(text, path="ci/run.sh", rewrite=True):
    return PathChecker(MOVES, STAYING, rewrite=rewrite).of(path, text, writable=True)


def assert_rewritten(path, before, after):
    result = review(before, path)
    assert (result.writes, result.findings) == ({path: after}, ())
    reported = review(before, path, rewrite=False)
    assert not reported.writes
    assert all("--rewrite-references" in found.message for found in reported.findings)
    assert review(after, path) is None


@pytest.mark.parametrize(
    "line",
    [
        "trailblaze run trails/login/@",
        "run ./trails/login/@ --device ios",
        "run ../trails/login/@",
        "run --trail=login/@;",
        "See trails/login/@.",
        'run "$ROOT/trails/login/@"',
        'run "$ROOT"/trails/login/@',
        'run "$(dirname "$0")/../trails/login/@"',
        "run ${TRAIL:-trails/login/@}",
        "run: ${{ github.workspace }}/trails/login/@",
        'file("${project.file("x")}/trails/login/@")',
        "[trails/login/@](../trails/login/@#steps) **trails/login/@** <code>login/@</code>",
        "/trails/login/@ owners",
        'printf "run\\ntrails/login/@"',
        "run .\\trails\\login\\@",
        '"trails\\\\login\\\\@"',
        "run 'trails/gift card (new)/@'",
        "run trails/gift\\ card\\ \\(new\\)/@",
        "[x](../trails/gift%20card%20(new)/@)",
        "é trails/käse/@",
        "\ufeffone\r\n  trails/login/@\t\r\nlast",
    ],
)
def test_an_exact_path_is_rewritten(line):
    assert_rewritten(
        "ci/run.sh", line.replace("@", "ios.trail.yaml"), line.replace("@", "trail.yaml")
    )


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("trails/login/README.md", "[it](blaze.yaml)", "[it](trail.yaml)"),
        ("a/ci/run.sh", "trails/cart/ios.trail.yaml", "trails/cart/trail.yaml"),
        ("x.md", "shortcuts/ios/open.shortcut.yaml", "shortcuts/open.shortcut.yaml"),
        ("map/shortcuts/ios/x.md", "open.shortcut.yaml", "../open.shortcut.yaml"),
    ],
)
def test_a_path_is_resolved_from_its_file(path, before, after):
    assert_rewritten(path, before, after)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("run trails/login/ios*.yaml", "matches 1 file that moves"),
        ("run trails/login/$device.trail.yaml", "name the device itself"),
        ("run trails/$name/blaze.yaml", "matches 1 file"),
        ("run trails/<test>/<device>.trail.yaml", "matches"),
        ("printf 'trails/login/%s.trail.yaml'", "matches 2 files"),
        ("name=${f%.trail.yaml}", "matches"),
        ('it.name.endsWith("phone.trail.yaml")', "matches 1 file"),
        (r'Regex("(ios|android)\\.trail\\.ya?ml")', "matches"),
        ("ls shortcuts/ios/*.yaml", "matches 2 files"),
        ('run "$dir/ios.trail.yaml"', "is the name of 5 files that move"),
        ("Each test has a blaze.yaml.", "is the name of 1 file that moves"),
        ("run cart/ios.trail.yaml", "fits 2 files"),
        ("run login/blaze.yaml", "fits 2 files"),
        ("run ../../trails/login/ios.trail.yaml", "seems to be"),
        ("https://example.com/blob/v1/trails/login/ios.trail.yaml", "seems to be"),
        ("cat map/shortcuts/ios/odd.shortcut.yaml", "Write the new path here."),
    ],
)
def test_what_is_not_exact_is_only_reported(text, said):
    result = review(f"#!/bin/sh\n{text}\n")
    (found,) = result.findings
    assert (found.code, found.path, found.line) == ("stale-reference", "ci/run.sh", 2)
    assert said in found.message
    assert not result.writes


@pytest.mark.parametrize(
    "text",
    [
        "run trails/refused/ios.trail.yaml trails/named/smoke.trail.yaml",
        "run c/trails/login/blaze.yaml trails/config/trailblaze.yaml trailblaze.yaml",
        "run other/login/ios.trail.yaml trails/relogin/ios.trail.yaml trails/login/xios.trail.yaml",
        "cp trails/login/ios.trail.yaml.bak trails/login/ios.trail.yamlx",
        "ls trails/named/*.trail.yaml trails/*.trail.yaml",
        "ls trails/login/*.yaml",
        "ls '*trail.yaml'",
        "ls '*.shortcut.yaml' $name.yaml config/android*.yaml",
        "find . -name '*.trail.yaml' \\\n  -o -name trail.yaml",
        "import xyz.block.trailblaze.*",
    ],
)
def test_what_does_not_move_is_not_stale(text):
    assert review(text) is None


def test_a_search_by_name_is_not_a_path_even_beside_the_file():
    result = review("find .. -name ios.trail.yaml", "trails/login/run.sh")
    assert (len(result.findings), result.writes) == (1, {})


def test_one_file_can_be_rewritten_and_still_have_findings():
    result = review("run login/ios.trail.yaml\r\n\r\n  ls $d/$n.trail.yaml $d/$n.trail.yaml\r\n")
    assert result.writes["ci/run.sh"].startswith("run login/trail.yaml\r\n")
    assert [(found.line, found.column) for found in result.findings] == [(3, 6)]


def test_a_trail_is_never_rewritten():
    result = review("- exec: {argv: [run, login/ios.trail.yaml]}", "trails/refused/ios.trail.yaml")
    assert result.findings[0].message.endswith("Write the new path here.")
    assert not result.writes


def test_a_glob_is_quoted_as_it_was_written():
    source = 'glob.glob("trails/**/*.trail.yaml", recursive=True)'
    (found,) = review(source, "run.py", rewrite=False).findings
    assert found.message.startswith("trails/**/*.trail.yaml matches")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("  - @ios/#\r\n  - '@web/#'\r\nid: x", "  - @#\r\nid: x"),
        ("- @ios/#\n- @web/#  % desktop too\n", "- @#\n% desktop too\n"),
        ("  - @ios/#\n  - @#\n", "  - @#\n"),
        ('  [@ios/#, "@web/#"]\n', "  [@#]\n"),
    ],
)
def test_a_trailmap_lists_merged_files_once(before, after):
    spelled = str.maketrans({"@": "waypoints/", "#": "cart.waypoint.yaml", "%": "#"})
    before, after = (f"waypoints:\n{text.translate(spelled)}" for text in (before, after))
    assert_rewritten("map/trailmap.yaml", before, after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("run( 'trails/login/ios.trail.yaml' , )", "run( 'trails/login/trail.yaml' , )"),
        (
            'p = ("trails/login/"  # why\n  "ios.trail.yaml")',
            'p = ("trails/login/"  # why\n  "trail.yaml")',
        ),
        ('p = "trails/login/ios" ".trail.yaml"', 'p = "trails/login/" "trail.yaml"'),
        ('p = "trails/login/ios.tr" "ail.yaml"', 'p = "trails/login/" "trail.yaml"'),
        ('p = "trails/" + "login/blaze.yaml"', 'p = "trails/" + "login/trail.yaml"'),
        ('p = f"{root!s}/login/ios.trail.yaml"', 'p = f"{root!s}/login/trail.yaml"'),
        ('p = Path("trails") / "login"/"blaze.yaml"', 'p = Path("trails") / "login"/"trail.yaml"'),
        ('p = ROOT / "login" / "ios.trail.yaml"', 'p = ROOT / "login" / "trail.yaml"'),
        ('Path("trails/login", "blaze.yaml").open()', 'Path("trails/login", "trail.yaml").open()'),
        ('d.joinpath("login", "ios.trail.yaml")', 'd.joinpath("login", "trail.yaml")'),
        (
            "os.path.join(\n\td, 'login',\n\t'ios.trail.yaml')",
            "os.path.join(\n\td, 'login',\n\t'trail.yaml')",
        ),
        (
            'd / "shortcuts" / "ios" / "open.shortcut.yaml"',
            'd / "shortcuts" / "open.shortcut.yaml"',
        ),
        (
            'Path("shortcuts/ios") / "open.shortcut.yaml"',
            'Path("shortcuts/") / "open.shortcut.yaml"',
        ),
        ("f\"{load('login/ios.trail.yaml')}\"", "f\"{load('login/trail.yaml')}\""),
        (
            '\ufeff"""é\r\n\r\nlogin/ios.trail.yaml\r\n"""\r\n',
            '\ufeff"""é\r\n\r\nlogin/trail.yaml\r\n"""\r\n',
        ),
        (
            "if x:\n\n    é = rb'login/ios.trail.yaml'  # login/ios.trail.yaml",
            "if x:\n\n    é = rb'login/trail.yaml'  # login/trail.yaml",
        ),
    ],
)
def test_python_is_rewritten_with_its_formatting(before, after):
    assert_rewritten("ci/run.py", before, after)


@pytest.mark.parametrize(
    "source",
    [
        'p = f"trails/login/{device}.trail.yaml"',
        'p = f"trails/{name}/ios.trail.yaml"',
        'p = "trails/login/{}.trail.yaml".format(device)',
        'p = directory / "ios.trail.yaml"',
        'p = os.path.join("trails", "login", device + ".trail.yaml")',
        'p = root.rglob("*.trail.yaml")',
        'p = name.endswith(".trail.yaml")',
        'print "trails/login/ios.trail.yaml"',
    ],
)
def test_python_that_computes_or_does_not_parse_is_only_reported(source):
    result = review(f"import os\n{source}\n", "trails/login/run.py")
    assert ([found.line for found in result.findings], result.writes) == ([2], {})


@pytest.mark.parametrize(
    "source",
    [
        'p = Path("trails") / "refused" / "ios.trail.yaml"',
        'p = "other/" "login/ios.trail.yaml"',
        'p = Path("trails/named").glob("*.trail.yaml")',
        'p = name.endswith((".trail.yaml", "trail.yaml"))',
    ],
)
def test_python_paths_are_judged_whole(source):
    assert review(source, "ci/run.py") is None


def test_libcst_is_imported_only_for_a_relevant_file():
    script = (
        "import sys; from migrate.references.paths import PathChecker;"
        "review = PathChecker({'a/ios.trail.yaml': 'a/trail.yaml'}, [], rewrite=True);"
        "review.of('x.py', '\"smoke.trail.yaml\"', writable=True);"
        "review.of('x.sh', 'a/ios.trail.yaml', writable=True);"
        "print('libcst' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.sh", "git show v1:@"),
        ("a.sh", 'git -C "$ROOT" cat-file -p "$REF":./@'),
        ("a.sh", 'git show "$(git merge-base main HEAD):@"'),
        ("a.sh", "OLD=origin/main:@"),
        ("a.sh", "git checkout -q v1 -- README.md @"),
        ("a.sh", "git restore --source=v1 @"),
        ("a.py", 'run(["git", "show", f"{ref}:@"])'),
    ],
)
def test_a_path_in_a_git_revision_is_only_reported(path, line):
    result = review(line.replace("@", "trails/login/ios.trail.yaml"), path)
    assert not result.writes
    assert ["git revision" in found.message for found in result.findings] == [True]


@pytest.mark.parametrize(
    "line", ["git add @", "git checkout -- @", "git checkout v1 -- x && run @", "run ios:@"]
)
def test_a_path_in_the_work_tree_is_rewritten_beside_git_or_a_colon(line):
    old, new = (line.replace("@", f"trails/login/{stem}trail.yaml") for stem in ("ios.", ""))
    assert_rewritten("a.sh", old, new)


def with_paths(text, ios="ios.", android="android-phone."):
    for mark, stem in (("@I", ios), ("@A", android), ("@T", "")):
        text = text.replace(mark, f"trails/login/{stem}trail.yaml")
    return text


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", """T = {"@I": 1, '@A': 2}\nrun(T["@I"])"""),
        ("a.py", 'T = {ROOT / "@I": 1, **rest, ROOT / "@A": 2}'),
        ("a.py", 'T = {"@T": 1, "@A": 2}'),
        ("a.py", 'T["@I"] = 1\nT["@A"] = 2'),
        ("a.json", '[{"@I":1,\r\n\t"@A":2}]'),
        ("a.yml", "owners:\n  @I: ann\n  '@A': bob"),
        ("a.yml", "@I: &ann ann\n@A: *ann"),
        ("a.toml", '"@I" = 1\n"@A" = 2'),
        ("a.kts", 'mapOf("@I" to 1, "@A" to 2)'),
    ],
)
def test_keys_that_would_collide_are_only_reported(path, text):
    result = review(with_paths(text), path)
    assert not result.writes
    assert ["two keys" in found.message for found in result.findings] == [True] * len(
        re.findall("@[IA]", text)
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", 'run "@I" -d ios\nrun "@A" -d android\n[ "@I" = "$1" ] || [ "@A" = "$1" ]'),
        ("a.py", 'T = {"ios": "@I", "android": "@A"}'),
        ("a.py", 'T = {"@I": 1}, {"@A": 2}, {"ios @I": 1, "android @A": 2}'),
        ("a.yml", "ios: {@I: 1}\nandroid:\n  @A: 2"),
        ("a.json", '[{"@I": 1}, {"@A": 2}]'),
    ],
)
def test_other_paths_may_become_equal(path, text):
    assert_rewritten(path, with_paths(text), with_paths(text, "", ""))
