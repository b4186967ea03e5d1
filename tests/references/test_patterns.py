"""A pattern is repaired when it then selects the same tests, and is reported otherwise."""

import pytest

from migrate.references.paths import PathChecker

FILES = {
    "trails/shop/pay": ["android.trail.yaml", "ios.trail.yaml", "blaze.yaml"],
    "trails/shop/rate": ["android.trail.yaml"],
    "trails/shop/more/deep": ["android.trail.yaml"],
    "trails/lab/draft": ["blaze.yaml"],
    "trails/lab/scan": ["ios.trail.yaml"],
}
MOVES = {f"{test}/{name}": f"{test}/trail.yaml" for test in FILES for name in FILES[test]}
WORKFLOW = ".github/workflows/ci.yml"


def review(path, text, *, rewrite=True, moves=MOVES, staying=("flows/smoke.trail.yaml",)):
    found = PathChecker(moves, staying, rewrite=rewrite, recorded=lambda path: "draft" not in path)
    return found.of(path, text, writable=True)


def without(test):
    return {old: new for old, new in MOVES.items() if test not in old}


def spelled(text):
    """Text between « and » is there only before the repair."""
    parts = text.replace("»", "«").split("«")
    return "".join(parts), "".join(parts[::2])


def assert_repaired(path, text, **keywords):
    for newline in ("\n", "\r\n"):
        before, after = spelled(text.replace("\n", newline))
        result = review(path, before, **keywords)
        assert (result.writes, result.findings) == ({path: after}, ())
        reported = review(path, before, rewrite=False, **keywords).findings
        assert {(found.impact, found.fixable) for found in reported} == {("breaks", True)}
        assert review(path, after, **keywords) is None


def assert_held(path, text, said, **keywords):
    result = review(path, text, **keywords)
    assert not result.writes
    assert {(found.impact, found.fixable) for found in result.findings} == {("breaks", False)}
    assert said in result.findings[0].message


@pytest.mark.parametrize(
    "text",
    [
        "find trails/shop -name '*«.»trail.yaml'",
        'find ./trails/shop trails/lab/scan -type f \\\n  -name "*«.»trail.yaml" | sort',
        "find trails -name '*«.»trail.yaml' -not -path '*/draft/*'",
        "find trails -path '*/lab' -prune -o -name '*«.»trail.yaml' -print",
        "find trails/shop -name «android.»trail.yaml",
        "find . -path './trails/shop/*«.»trail.yaml'",
        "find trails \\( -name '*«.»trail.yaml' -o -name blaze.yaml \\)",
        "find trails/shop | grep '«\\.»trail\\.yaml$'",
        "git ls-files 'trails/shop/*«.»trail.yaml'",
        'DIR=trails/shop\nfind "$DIR" -name "*«.»trail.yaml"',
        'ROOT=$(git rev-parse --show-toplevel)\nls "$ROOT"/trails/shop/*/*«.»trail.yaml',
        "cd trails/shop\nfind . -name '*«.»trail.yaml'",
        'cd "$(dirname "$0")/../trails/shop" && ls */*«.»trail.yaml',
        "for f in trails/shop/*/*«.»trail.yaml; do\n  run $f\ndone",
        "for f in trails/shop/*/«android*.»trail.yaml; do run $f; done",
        "docker run --rm image --log debug --skip-setup trails/shop/*/*«.»trail.yaml && rm -r logs",
        "find trails/shop | grep -F «.»trail.yaml",
        "ALL=$(ls trails/shop/*/*«.»trail.yaml)\nadb devices | grep android\nrun $ALL",
        "MAJOR=${VERSION%%.*}\nls trails/shop/*/*«.»trail.yaml\necho ${0%.sh}",
        "run trails/shop/pay/«{ios,android}.»trail.yaml",
        'for T in pay rate; do run "trails/shop/$T/«android.»trail.yaml"; done',
        'for T in shop/pay lab/scan; do\n  run trails/"$T"/«ios.»trail.yaml\ndone',
        'ALL=(shop/pay\n  lab/scan)\nfor T in "${ALL[@]}"; do run trails/$T/«ios.»trail.yaml; done',
        'run "trails/shop/$1/«android.»trail.yaml"',
        'for d in trails/shop/*/; do run "$d/«android.»trail.yaml"; done',
        "find trails/shop | while read f; do\n  case $f in\n    *«.»trail.yaml) run $f;;\n  esac",
        'echo "Found $(ls trails/shop/*/*«.»trail.yaml | wc -l) of the trails"',
    ],
)
def test_a_shell_pattern_is_repaired(text):
    assert_repaired("ci/run.sh", text)


@pytest.mark.parametrize(
    "text",
    [
        'Path("trails/shop").rglob("*«.»trail.yaml")',
        'glob.glob("trails/shop/**/*«.»trail.yaml", recursive=True)',
        'SHOP = Path(__file__).resolve().parents[1] / "trails" / "shop"\n'
        'SHOP.glob("*/*«.»trail.yaml")',
        'top = os.path.join(ROOT, "trails", "shop")\nfor _, _, names in os.walk(top):\n'
        '    for name in names:\n        if name.endswith("«.»trail.yaml"):\n            run(name)',
        '[p for p in Path("trails/shop").rglob("*") if fnmatch(p.name, "*«.»trail.yaml")]',
        'for d in Path("trails/shop").iterdir():\n    run(d / "«android.»trail.yaml")',
        'TESTS = [\n    "shop/pay",\n    "lab/scan",\n]\n'
        'for t in TESTS:\n    run(f"trails/{t}/«ios.»trail.yaml")',
        'run(["find", "trails/shop", "-name", "*«.»trail.yaml"])',
    ],
)
def test_a_python_pattern_is_repaired(text):
    assert_repaired("select.py", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("build.gradle.kts", 'fileTree("trails/shop") {\n  include("**/*«.»trail.yaml")\n}'),
        ("build.gradle", "fileTree(dir: 'trails', include: 'shop/*/«android.»trail.yaml')"),
        ("build.gradle", "copy {\n  from 'trails/shop'\n  include '**/*«.»trail.yaml'\n}"),
        (
            "build.gradle.kts",
            'fileTree("trails") {\n  include("**/*«.»trail.yaml")\n  exclude("lab/**")\n}',
        ),
        (
            "app/build.gradle.kts",
            'val dir = rootProject.file("trails/shop")\n'
            'fileTree(dir)\n  .filter { it.name.endsWith("«.»trail.yaml") }',
        ),
        ("a.kts", 'listOf("shop/pay").forEach { t -> run("trails/$t/«ios.»trail.yaml") }'),
        ("src/All.kt", 'File("trails/shop").walk().filter { it.name.endsWith("«.»trail.yaml") }'),
        ("a.js", 'readdirSync("trails/shop").filter((f) => /«\\.»trail\\.yaml$/.test(f))'),
        (".pre-commit-config.yaml", "files: trails/shop/.*«\\.»trail\\.yaml$"),
        ("Makefile", "DIR := trails/shop\nALL = $(wildcard $(DIR)/*/*«.»trail.yaml)"),
        ("package.json", '{"scripts": {"e2e": "run trails/shop/*/*«.»trail.yaml"}}'),
        (WORKFLOW, "on:\n  push:\n    paths:\n      - 'trails/shop/**«.»trail.yaml'"),
        (WORKFLOW, "paths: ['trails/**/*«.»trail.yaml', '!trails/lab/**']"),
        (
            WORKFLOW,
            "paths:\n  - '**/shop/**/«android.»trail.yaml'\n«  - '**/shop/*/ios.trail.yaml'\n»",
        ),
        (WORKFLOW, "key: ${{ hashFiles('trails/shop/**/*«.»trail.yaml') }}"),
        (
            WORKFLOW,
            "matrix:\n  test:\n    - shop/pay\n    - lab/scan\n"
            "run: go trails/${{ matrix.test }}/«ios.»trail.yaml",
        ),
    ],
)
def test_a_pattern_in_a_build_file_or_workflow_is_repaired(path, text):
    assert_repaired(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", 'find "$1" -name "*«.»trail.yaml"'),
        ("a.sh", 'find "${TRAILS:-trails/shop}" -name "*«.»trail.yaml"'),
        ("a.sh", 'DIR=trails/shop\nDIR=$1\nfind "$DIR" -name "*«.»trail.yaml"'),
        ("a.sh", "(cd trails/shop && make)\nfind . -name '*«.»trail.yaml'"),
        ("a.sh", "if x; then\n  cd trails/shop\nfi\nfind . -name '*«.»trail.yaml'"),
        ("a.sh", '[[ $f == *«.»trail.yaml ]] && run "$f"'),
        ("a.py", 'END = "«.»trail.yaml"\n[p.parent.stem for p in paths if p.name.endswith(END)]'),
        ("a.py", 'print(*Path(".").rglob("*«.»trail.yaml"))'),
        ("ci/a.py", 'Path(os.environ.get("DIR", "trails/shop")).rglob("*«.»trail.yaml")'),
        (WORKFLOW, "paths:\n  - '**/*«.»trail.yaml'"),
    ],
)
def test_a_pattern_that_may_start_anywhere_must_be_right_everywhere(path, text):
    assert_held(path, spelled(text)[0], "would also select trails/lab/draft.")
    assert_repaired(path, text, moves=without("draft"))


@pytest.mark.parametrize(
    ("text", "gained"),
    [
        ("ls trails/lab/*/*.trail.yaml", "trails/lab/draft"),
        ("ls trails/shop/*/ios.trail.yaml", "trails/shop/rate"),
        ("for T in pay rate; do run trails/shop/$T/ios.trail.yaml; done", "trails/shop/rate"),
        ("find trails/shop -name '*.trail.yaml'", "trails/shop/audit-trail.yaml, trails/shop/new"),
    ],
)
def test_a_pattern_that_would_gain_is_reported_with_the_name(text, gained):
    staying = ["trails/shop/audit-trail.yaml", "trails/shop/new/trail.yaml"] * ("find" in text)
    assert_held("a.sh", text, f"would also select {gained}.", staying=staying)


@pytest.mark.parametrize(
    ("path", "shallow", "deep"),
    [
        (
            "a.sh",
            "for f in trails/shop/**/@; do",
            "shopt -s globstar\nfor f in trails/shop/**/@; do",
        ),
        ("a.sh", "find trails/shop -maxdepth 2 -name '@'", "find trails/shop -name '@'"),
        ("a.sh", "ls trails/shop/*/@", "git ls-files 'trails/shop/*/@'"),
        ("a.py", 'glob.glob("trails/shop/**/@")', 'Path("trails/shop").glob("**/@")'),
        (
            "a.gradle",
            'fileTree("trails/shop").include("*/@")',
            'from("trails/shop").include("**/@")',
        ),
    ],
)
def test_each_tool_reaches_as_deep_as_it_does(path, shallow, deep):
    staying = ["trails/shop/more/new/trail.yaml"]
    assert_repaired(path, shallow.replace("@", "*«.»trail.yaml"), staying=staying)
    assert_held(path, deep.replace("@", "*.trail.yaml"), "trails/shop/more/new", staying=staying)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "find flows -name '*.trail.yaml'"),
        ("a.sh", "find build/recordings -name '*.trail.yaml'"),
        ("a.sh", "cd flows\nls *.trail.yaml"),
        ("flows/a.sh", "for f in *.trail.yaml; do run $f; done"),
        ("a.gradle", 'fileTree("trails") { include "*.trail.yaml" }'),
        ("a.py", 'FLOWS = Path("flows")\nFLOWS.rglob("*.trail.yaml")'),
        (WORKFLOW, "paths: ['*.trail.yaml', 'shop/**.trail.yaml']"),
        ("a.py", 'all = list(top.rglob("*.trail.yaml"))\nall += top.rglob("trail.yaml")'),
        ("trail-migrate.toml", 'accept = ["tools-block:trails/shop/pay/ios.trail.yaml"]'),
        ("pyproject.toml", '[tool.trail-migrate]\naccept = ["tools-block:trails/**/*.trail.yaml"]'),
        ("a.kts", 'copy {\n  include("**/*.trail.yaml")\n  include("**/trail.yaml")\n}'),
    ],
)
def test_a_pattern_that_misses_no_test_is_left_alone(path, text):
    assert review(path, text) is None


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "for f in @; do run -d $(basename $f .trail.yaml) $f; done"),
        ("a.sh", "for f in @; do\n  echo ${f%.trail.yaml}\ndone"),
        ("a.sh", "for f in @; do\n  name=${f##*/}\n  run -d ${name%%.*}\ndone"),
        ("a.sh", "ls @ | grep android"),
        ("a.sh", "F=trails/shop/pay/ios.trail.yaml\nrun -d $(basename $F .trail.yaml) $F"),
        ("a.py", 'END = ".trail.yaml"\n[p.name.removesuffix(END) for p in Path().glob("@")]'),
        ("a.sh", "ls @ | sed 's/\\.trail\\.yaml//'"),
        ("a.sh", "for f in @; do\n  case $f in\n    */ios.trail.yaml) run -d ios;;\n  esac\ndone"),
        ("a.py", 'for p in Path().glob("@"):\n    run(p.name.removesuffix(".trail.yaml"))'),
        ("a.py", 'for p in Path().glob("@"):\n    run(p.name.split(".")[0])'),
        ("a.py", 'for p in Path().glob("@"):\n    if "ios" in p.name:\n        run(p)'),
        ("a.sh", "for f in @; do\n  d=$(basename $f .yaml)\ndone"),
        ("a.sh", "for f in @; do\n  run -d ${f/.trail*/}\ndone"),
        ("a.sh", "ls @ | awk -F. '{print $1}'"),
        ("a.sh", "ls @ | awk '/ios/'"),
        ("a.sh", 'ls @ | grep "$PLATFORM"'),
        ("a.sh", "device() { echo $1 | cut -d. -f1; }\nfor f in @; do run $(device $f); done"),
        ("a.sh", "for f in @; do\n  [[ $f =~ android ]] && run $f\ndone"),
        ("a.sh", "for f in @; do\n  case ${f##*/} in\n    ios*) run $f;;\n  esac\ndone"),
        ("a.sh", 'ALL=$(ls @)\necho "$ALL" | grep ios'),
        ("a.sh", "ls @ > all.txt\ngrep ios all.txt"),
        ("a.py", 'ALL = Path().glob("@")\nrun(p for p in ALL if platform in p.name)'),
        ("a.py", 'for p in Path().glob("@"):\n    if re.match("ios", p.name):\n        run(p)'),
        ("a.kts", 'include("@").forEach { run(it.name.removeSuffix(".trail.yaml")) }'),
    ],
)
def test_code_that_takes_the_name_apart_is_only_reported(path, text):
    assert_held(path, text.replace("@", "trails/shop/*/*.trail.yaml"), "reads the file's name")


def with_paths(text):
    pay = "trails/shop/pay"
    return text.replace("@A", f"{pay}/«android.»trail.yaml").replace(
        "@I", f"{pay}/«ios.»trail.yaml"
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "run @A @I"),
        ("a.sh", "run @A -v\necho done\nrun @I -v"),
        ("a.sh", "run @A && run @I"),
        ("a.sh", "ALL=(\n  @A  # phone\n  trails/shop/pay/trail.yaml\n)"),
        ("a.sh", "for f in trails/*/*/android.trail.yaml trails/*/*/ios.trail.yaml; do run; done"),
        ("a.sh", "find trails -name android.trail.yaml\nfind trails -name ios.trail.yaml"),
        ("a.py", 'ALL = [ROOT / "@A", ROOT / "@I"]'),
        ("a.kts", 'listOf(\n  file("@A"),\n  file("@I")\n)'),
        ("suite.txt", "@A\n@I\n"),
        (WORKFLOW, "matrix:\n  trail:\n    - @A\n    - @I"),
    ],
)
def test_a_list_never_comes_to_name_a_test_twice(path, text):
    assert_held(path, spelled(with_paths(text))[0], "would name trails/shop/pay twice")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "run --device android @A\nrun --device ios @I"),
        ("a.sh", "run @A\nrun @A"),
        ("a.sh", "if on_mac; then\n  run @I\nelse\n  run @A\nfi"),
        ("a.sh", "run @A trails/shop/rate/«android.»trail.yaml"),
        (WORKFLOW, "android:\n  run: go @A\nios:\n  run: go @I"),
        (WORKFLOW, "paths:\n  - @A\n  - @I"),
        ("CODEOWNERS", "/@A @shop\n/@I @shop\n"),
        ("a.sh", "rm trails/shop/rate/«android.»trail.yaml"),
    ],
)
def test_runs_that_stay_distinct_are_rewritten(path, text):
    assert_repaired(path, with_paths(text))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "rm @I"),
        ("a.sh", "cp out/recording.yaml @I"),
        ("a.sh", "record > @I"),
        ("a.sh", "for f in trails/shop/*/*.trail.yaml; do\n  rm $f\ndone"),
        ("a.sh", "find trails/shop -name '*.trail.yaml' -delete"),
        ("a.sh", "find trails/shop/pay ! -name ios.trail.yaml"),
        ("a.kts", 'fileTree("trails") { exclude("**/pay/ios.trail.yaml") }'),
        ("a.py", 'SKIP = [\n    "@I",\n]'),
        ("CODEOWNERS", "/@A @droids\n/@I @apples\n"),
        (WORKFLOW, "paths-ignore:\n  - 'trails/shop/pay/*.trail.yaml'"),
    ],
)
def test_what_drops_one_file_never_comes_to_drop_the_whole_test(path, text):
    assert_held(path, spelled(with_paths(text))[0], "but all become one")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "trailblaze run trails/shop/pay/blaze.yaml"),
        ("a.sh", "for f in trails/*/*/blaze.yaml; do trailblaze run $f; done"),
        ("a.sh", "trailblaze run a --no-use-recorded-steps\ntrailblaze run shop/pay/blaze.yaml"),
        ("a.py", 'run(["trailblaze", "run", "trails/shop/pay/blaze.yaml"])'),
    ],
)
def test_an_llm_run_is_not_turned_into_a_replay(path, text):
    assert_held(path, text, "recordings of trails/shop/pay. Write trail.yaml, and pass --no-use-")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", "trailblaze run trails/shop/pay/@ \\\n  --no-use-recorded-steps"),
        ("a.sh", "T=trails/shop/pay/@\ntrailblaze run --no-use-recorded-steps $T"),
        ("a.sh", "trailblaze run trails/lab/draft/@"),
        ("a.sh", "for f in trails/lab/draft*/@; do trailblaze run $f; done"),
        (WORKFLOW, "paths: [trails/shop/pay/@]"),
    ],
)
def test_blaze_yaml_is_rewritten_where_the_run_stays_the_same(path, text):
    result = review(path, text.replace("@", "blaze.yaml"))
    assert (result.writes, result.findings) == ({path: text.replace("@", "trail.yaml")}, ())


def test_a_search_that_also_ran_blaze_yaml_is_repaired_and_reported():
    before, after = spelled(
        "trailblaze run $(find trails -name '*«.»trail.yaml' -o -name blaze.yaml)"
    )
    result = review("a.sh", before)
    assert result.writes == {"a.sh": after}
    for findings in (result.findings, review("a.sh", after).findings):
        assert ["--no-use-recorded-steps" in found.message for found in findings] == [True]


@pytest.mark.parametrize(
    ("path", "text", "impact"),
    [
        ("README.md", "```sh\nfind trails -name '@'\n```", "prose"),
        ("a.sh", "run x  # not @", "prose"),
        ("a.sh", "echo '# one' && ls trails/shop/*/@", "breaks"),
        ("notes.txt", "A test is a @ file.", "prose"),
        ("lib.py", 'def is_trail(name):\n    return name.endswith(".trail.yaml")', "unknown"),
        ("a.bat", "REM runs @", "prose"),
        ("a.py", 'def f():\n    """Finds\n    each @.\n    """', "prose"),
        ("ci/a.py", 'sh(\n    """find trails -name @"""\n)', "breaks"),
        ("src/A.kt", '/**\n * Each @\n */\nval url = "http://x" // or @', "prose"),
        ("a.kts", 'x("a/*"); include("trails/**/@"); x("*/")', "breaks"),
        ("pom.xml", "<!-- @ -->", "prose"),
        (WORKFLOW, "run: |\n  # @\n  make", "prose"),
        (
            "action.yml",
            "inputs:\n  a:\n    description: >\n      Such as @\n    default: x",
            "prose",
        ),
        (WORKFLOW, "- name: Run @ files", "unknown"),
        ("a.sh", 'echo "No @ files in trails" >&2', "unknown"),
        ("a.sh", 'find "$LOG_DIR" -name "@"', "unknown"),
        ("a.sh", 'cp out "$name.trail.yaml"', "unknown"),
        ("a.sh", "for f in flows/@; do basename $f .trail.yaml; done", "unknown"),
        ("a.sh", "NAME=android.trail.yaml", "breaks"),
        ("a.sh", "EXT=.trail.yaml", "breaks"),
        ("a.sh", 'for d in trails/shop/*/; do run "${d}android.trail.yaml"; done', "breaks"),
        ("a.sh", "ls trails/shop/*/android.*.yaml", "breaks"),
        ("a.py", 'NAME = "android.trail.yaml"', "unknown"),
        ("ci/a.py", 'log.warning("found no trails/shop/*/@ at all")', "unknown"),
        ("src/Find.kt", 'dir.walk().filter { it.name.endsWith(".trail.yaml") }', "unknown"),
        ("src/Find.kt", 'val DIR = "trails"\nval NAME = "blaze.yaml"', "unknown"),
        ("src/test/ATest.kt", 'File(dir, "android.trail.yaml").writeText(x)', "unknown"),
        ("tests/test_a.py", 'load(tmp_path / "trails/shop/pay/ios.trail.yaml")', "unknown"),
        ("src/test/ATest.kt", 'runFromAsset("shop/pay/ios.trail.yaml")', "breaks"),
        ("tests/test_a.py", 'make({f"{n}/ios.trail.yaml": 1})\nrun("trails")', "unknown"),
        ("ATest.kt", 'File(dir, "trails/shop/$n/ios.trail.yaml").writeText(x)', "unknown"),
        ("tests/test_a.py", 'ALL = Path("trails").rglob("@")', "breaks"),
        ("scripts/make.py", 'files = {"blaze.yaml": text}', "unknown"),
        ("a.js", 'open("https://x.dev/v1/trails/shop/pay/ios.trail.yaml")', "unknown"),
    ],
)
def test_the_impact(path, text, impact):
    text = text.replace("@", "*.trail.yaml")
    assert {found.impact for found in review(path, text, rewrite=False).findings} == {impact}
    if impact != "breaks":
        assert not review(path, text).writes


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rst", ".. literalinclude:: @I\n   :language: yaml\n   :lines: 3-9\n"),
        ("a.adoc", "include::@I[lines=3..9]\n"),
    ],
)
def test_an_include_of_some_lines_is_only_reported(path, text):
    result = review(path, spelled(with_paths(text))[0])
    assert not result.writes
    assert "line numbers will not hold" in result.findings[0].message


def test_a_break_below_a_removed_line_has_its_new_line():
    paths = "paths:\n  - '**/shop/**/android.trail.yaml'\n  - '**/shop/*/ios.trail.yaml'\n"
    (found,) = review(WORKFLOW, paths + "run: go trails/shop/pay/$DEVICE.trail.yaml\n").findings
    assert (found.line, found.result) == (4, (WORKFLOW, 3))
