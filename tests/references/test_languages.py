"""Python, Make, Gradle and other code, workflows, hooks and lists."""

import pytest
from reviewed import assert_breaks, assert_repaired, review, versions

WORKFLOW = ".github/workflows/ci.yml"
IOS = '⟦, "--device", "ios"⟧'


@pytest.mark.parametrize(
    "text",
    [
        "upload( '@RATE' , )",
        'p = ("trails/one/rate/"  # why\n  "«android.»trail.yaml")',
        'p = f"{root!s}/@RATE"',
        'p = ROOT / "trails" / "one"/"rate" / "«android.»trail.yaml"',
        "os.path.join(\n\td, 'one', 'rate',\n\t'«android.»trail.yaml')",
        'é = rb"@RATE"  # see @IOS',
        'print(*Path("trails/one").rglob("@ANY"))',
        'for p in glob.glob("trails/one/**/@ANY", recursive=True):\n    upload(p)',
        'ONE = Path(__file__).resolve().parents[1] / "trails" / "one"\nupload(ONE.glob("*/@ANY"))',
        'for d, _, names in os.walk("trails/one"):\n    for name in names:\n'
        '        if name.endswith("«.»trail.yaml"):\n            upload(os.path.join(d, name))',
        'for p in Path("trails/one").rglob("*"):\n    if not fnmatch(p.name, "@ANY"):\n'
        "        continue\n    upload(p, p.parent.name)",
        'for d in Path("trails/one").iterdir():\n    upload(d / "«android.»trail.yaml")',
        f'subprocess.run(["trailblaze", "run"{IOS}, "@IOS"], check=True)',
        'subprocess.run("trailblaze run⟦ --device ios⟧ @IOS", shell=True)',
        'for p in Path("trails/two").glob("*/«ios.»trail.yaml"):\n'
        '    os.system(f"trailblaze run⟦ --device ios⟧ {p} -v")',
        'def go(path, device):\n    cmd = ["trailblaze", "run", str(path)]\n'
        '    cmd += ["-d", device]\n    subprocess.check_call(cmd)\n\n'
        'for d in ("android", "ios"):\n    go(f"trails/two/pay/«{d}.»trail.yaml", d)',
        'ALL = {"ios": "@IOS", "android": "@DROID"}\nfor device, path in ALL.items():\n'
        '    subprocess.run(["trailblaze", "run", path, "--device", device])',
        'def find():\n    return sorted(Path("trails/one").rglob("@ANY"))\n\n'
        'def main():\n    subprocess.run(["trailblaze", "run", *map(str, find())])',
        'run(["trailblaze", "run", "@IOS"], env={"TRAILBLAZE_DEVICE": udid})',
        'TRAIL = re.compile(r"^trails/one/.+«\\.»trail\\.ya?ml$")\ngo(filter(TRAIL.match, names))',
        'TIMEOUTS = {"@RATE": 30}',
        'print "@RATE"',
    ],
)
def test_python_is_repaired(text):
    assert_repaired("ci/run.py", text)


@pytest.mark.parametrize(
    "text",
    [
        'open("@IOS", "w").write("")',
        'P = Path("@RATE")\nyaml.safe_load(P.read_text())',
        'shutil.copy("@RATE", out)',
        'SKIP = ["@IOS"]',
        'TRAIL = re.compile(r"^trails/one/.+/(\\w+)\\.trail\\.yaml$")',
        'TRAIL = re.compile(r"^trails/two/.+/ios\\.trail\\.yaml$")',
        'pool.map(lambda p: go(p, os.path.basename(p)), glob.glob("trails/one/*/@ANY"))',
        'def go(p):\n    tool(p.stem)\n\npool.map(go, Path("trails/one").rglob("@ANY"))',
        '@pytest.mark.parametrize("p", ["@RATE"])\ndef test_it(p):\n    assert open(p).read()',
        'T = {"@IOS": 1, "@DROID": 2}',
        'upload(f"trails/two/pay/{device}.trail.yaml")',
        'for p in Path("trails/one").rglob("@ANY"):\n    go(p, p.name.split(".")[0])',
        'for p in Path("trails/one").rglob("@ANY"):\n    results[p.name] = go(p)',
        'for p in Path("trails/one").rglob("@ANY"):\n    if "android" in p.name:\n        go(p)',
        '[go(p) for p in Path("trails/one").rglob("@ANY") if platform in p.name]',
        'for p in Path("trails/two").rglob("@ANY"):\n    subprocess.run(["trailblaze", "run", p])',
        'for p in Path("trails").rglob("*.yaml"):\n    subprocess.run(["trailblaze", "run", p])',
        'go(sys.argv[1].removesuffix(".trail.yaml"))',
    ],
)
def test_python_breaks(text):
    assert_breaks("ci/run.py", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            "Makefile",
            "DIR := trails/one\nALL = $(wildcard $(DIR)/*/@ANY)\ne2e:\n\t@trailblaze run $(ALL)",
        ),
        ("Makefile", "ios:\n\ttrailblaze run⟦ --device ios⟧ \\\n\t  @IOS"),
        ("Makefile", "TB = trailblaze run⟦ --device ios⟧\nT ?= x\nios: @IOS\n\t$(TB) $<"),
        (
            "Makefile",
            "ALL := $(shell find trails/two -name '«ios.»trail.yaml')\n"
            "ios:\n\tfor f in $(ALL); do trailblaze run $$f -d ios; done",
        ),
        (
            "Makefile",
            "all:\n\t$(foreach d,android ios,"
            "trailblaze run trails/two/pay/«$(d).»trail.yaml -d $(d);)",
        ),
        (
            "Makefile",
            "A := $(wildcard trails/one/*/@ANY)\nA := $(filter-out trails/one/scan/%,$(A))\n"
            "go:\n\ttrailblaze run $(A)",
        ),
        (
            "Makefile",
            "define go\n\t@trailblaze run trails/two/$(1)/«$(2).»trail.yaml -d $(2)\nendef\n"
            "all:\n\t$(call go,pay,android)\n\t$(call go,pay,ios)",
        ),
        (
            "Makefile",
            "D := $(sort $(dir $(wildcard trails/two/*/@ANY)))\ngo:\n\ttrailblaze run -d ios $(D)",
        ),
        ("a.kts", 'yaml {\n  targetExclude("**/two/**/@ANY", "**/two/**/blaze.yaml")\n}'),
        ("a.kts", 'fileTree("trails/one") { include("**/@ANY") }.map { it.parentFile.name }'),
        ("justfile", "ios:\n    trailblaze run⟦ --device ios⟧ @IOS"),
        ("build.gradle.kts", 'fileTree("trails/two") {\n  include("**/@ANY")\n}'),
        ("build.gradle", "fileTree(dir: 'trails', include: 'one/*/«android.»trail.yaml')"),
        ("build.gradle", "copy {\n  from 'trails/two'\n  include '**/@ANY'\n  into 'x'\n}"),
        ("a.gradle.kts", 'fileTree("trails") {\n  include("**/@ANY")\n  exclude("lab/**")\n}'),
        (
            "app/build.gradle.kts",
            'val dir = rootProject.file("trails/one")\n'
            'fileTree(dir)\n  .filter { it.name.endsWith("«.»trail.yaml") }',
        ),
        ("build.gradle.kts", f'exec {{\n  commandLine("trailblaze", "run"{IOS}, "@IOS")\n}}'),
        (
            "build.gradle",
            "def t = '@IOS'\nexec { commandLine 'trailblaze', 'run', t, '-d', 'ios' }",
        ),
        ("build.gradle", "executable 'trailblaze'\nargs 'run'⟦, '--device', 'ios'⟧, '@IOS'"),
        (".pre-commit-config.yaml", "exclude: ^trails/two/.*«\\.»trail\\.yaml$"),
        (".yamllint", "ignore: |\n  build\n  trails/two/**/@ANY\n"),
        (".github/labeler.yml", "e2e:\n  - 'trails/two/**/@ANY'"),
        (
            ".buildkite/pipeline.yml",
            "- command: trailblaze run trails/two/pay/«{{matrix}}.»trail.yaml -d {{matrix}}\n"
            "  matrix: [android, ios]",
        ),
        ("src/ATest.kt", 'fun go(p: String) = rule.runFromAsset(p)\nfun pay() = go("@DROID")'),
        ("Jenkinsfile", "sh 'trailblaze run⟦ --device ios⟧ @IOS'"),
        ("fastlane/Fastfile", 'sh("trailblaze run⟦ --device ios⟧ ../@IOS")'),
        ("Dockerfile", "RUN trailblaze run⟦ --device ios⟧ @IOS"),
        ("src/ATest.kt", 'fun pay() = rule.runFromAsset("two/pay/«android.»trail.yaml")'),
        ("src/ATest.kt", 'fun pay() =\n  rule.runFromAsset(\n    "@DROID"\n  )'),
        ("a.js", 'readdirSync("trails/one").filter((f) => /«\\.»trail\\.yaml$/.test(f))'),
        ("a.js", f'execFileSync("trailblaze", ["run"{IOS}, "@IOS"]);'),
        ("a.js", "execSync(`trailblaze run⟦ --device ios⟧ @IOS`);"),
        ("a.js", 'upload(path.join(root, "one", "rate", "«android.»trail.yaml"));'),
        ("a.bat", r"tool .\trails\one\rate\«android.»trail.yaml"),
        ("a.go", "//go:embed trails/two/*/@ANY\nvar trails embed.FS"),
        ("package.json", '{"scripts": {\n\t"e2e": "trailblaze run⟦ --device ios⟧ \\"@IOS\\""}}'),
        ("package.json", '{"lint-staged": {"trails/two/**/@ANY": "yamllint"}}'),
        ("suite.txt", "@RATE\n@SCAN\n"),
        ("owners.json", '{"@RATE": "ann"}'),
        (".prettierignore", "build\ntrails/two/**/@ANY"),
        (".github/CODEOWNERS", "/@DROID @shop\n/@IOS @shop\n/@RATE @ann"),
        (".pre-commit-config.yaml", "- id: a\n  files: ^trails/two/.*«\\.»trail\\.yaml$"),
        ("lefthook.yml", "lint:\n  glob: 'trails/two/**/@ANY'\n  run: yamllint {staged_files}"),
        (WORKFLOW, "on:\n  push:\n    paths:\n      - 'trails/two/**«.»trail.yaml'"),
        (WORKFLOW, "paths: ['trails/**/@ANY', '!trails/lab/**']"),
        (
            WORKFLOW,
            "paths:\n  - '**/two/**/«android.»trail.yaml'\n«  - '**/two/**/ios.trail.yaml'\n»",
        ),
        (
            WORKFLOW,
            "with:\n  filters: |\n    e2e:\n      - 'trails/two/**/@ANY'\n    app:\n      - app/**",
        ),
        (WORKFLOW, "key: ${{ hashFiles('trails/two/**/@ANY') }}"),
        (WORKFLOW, "steps:\n  - run: >\n      trailblaze run⟦ --device ios⟧\n      @IOS\n"),
        (WORKFLOW, "env:\n  TRAILBLAZE_DEVICE: ios\n  T: @IOS\nsteps:\n  - run: trailblaze run $T"),
        (WORKFLOW, "- working-directory: trails/one\n  run: tool */@ANY"),
        (
            WORKFLOW,
            "strategy:\n  matrix:\n    os: [android, ios]\n    test: [pay, cart]\n"
            "steps:\n  - run: |\n"
            "      trailblaze run "
            "trails/two/${{ matrix.test }}/«${{ matrix.os }}.»trail.yaml \\\n"
            "        --device ${{ matrix.os }}\n",
        ),
        (
            WORKFLOW,
            "strategy:\n  matrix:\n    include:\n      - {os: ios, trail: @IOS}\n"
            "      - {os: android, trail: @DROID}\n"
            "steps:\n  - run: trailblaze run ${{ matrix.trail }} -d ${{ matrix.os }}",
        ),
        (
            ".gitlab-ci.yml",
            ".base: &base\n  variables: {T: @IOS}\n  script:\n    - trailblaze run -d ios $T\n"
            "ios:\n  <<: *base",
        ),
    ],
)
def test_other_files_are_repaired(path, text):
    assert_repaired(path, text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("Makefile", "P ?= ios\ngo:\n\ttrailblaze run trails/two/pay/$(P).trail.yaml"),
        ("Makefile", "A = $(wildcard trails/one/*/@ANY)\ngo:\n\ttool $(notdir $(A))"),
        ("Makefile", "A = $(wildcard trails/one/*/@ANY)\ngo: $(A:.trail.yaml=.log)\n\ttrue"),
        ("Makefile", "clean:\n\trm @IOS"),
        ("a.kts", 'fileTree("trails/two") { include("**/android.trail.yaml") }'),
        ("a.kts", 'fileTree("trails/two") { exclude("**/pay/ios.trail.yaml") }'),
        ("a.kts", 'fileTree("trails/two") { include("**/@ANY") }.forEach { go(it) }'),
        (
            "a.kts",
            'val all = fileTree("trails/one") {\n  include("**/@ANY")\n}\nall.map { it.name }',
        ),
        ("a.kts", 'copy {\n  from("trails/one") { include("**/@ANY") }\n  rename { it }\n}'),
        ("a.kts", 'val t = file("@RATE")\nprintln(t.readText())'),
        ("src/ATest.kt", 'rule.runFromAsset("@IOS")'),
        ("src/ATest.kt", 'rule.runFromAsset("@BLAZE")'),
        ("a.js", 'yaml.load(fs.readFileSync("@RATE"))'),
        ("a.go", "//go:embed @IOS"),
        ("skip.txt", "@IOS\n"),
        ("a.json", '[{"@IOS": 1,\r\n\t"@DROID": 2}]'),
        ("a.toml", '"@IOS" = 1'),
        ("a.patch", "--- a/@RATE\n+++ b/@RATE\n"),
        ("CODEOWNERS", "/@DROID @droids\n/@IOS @apples\n"),
        (".prettierignore", "ios.trail.yaml"),
        (WORKFLOW, "paths-ignore:\n  - 'trails/two/*/ios.trail.yaml'"),
        (WORKFLOW, "paths: ['trails/**', '!trails/**/ios.trail.yaml']"),
        (WORKFLOW, "paths:\n  - '**/@ANY'"),
        (WORKFLOW, "- uses: ./e2e\n  with:\n    trail: @IOS"),
        (WORKFLOW, "matrix:\n  t: [@DROID, @IOS]\nrun: trailblaze run ${{ matrix.t }}"),
        (WORKFLOW, "run: trailblaze run trails/two/pay/${{ inputs.os }}.trail.yaml"),
        (
            "trails/x/trail.yaml",
            "trail:\n  - step: Go\n    recording:\n      ios:\n        - go: @RATE",
        ),
    ],
)
def test_other_files_break(path, text):
    assert_breaks(path, text)


@pytest.mark.parametrize(
    ("path", "text", "impact"),
    [
        ("README.md", "Each test has a blaze.yaml.", "prose"),
        ("a.sh", "run x  # not *.trail.yaml", "prose"),
        ("a.bat", "REM runs *.trail.yaml", "prose"),
        ("a.py", 'def f():\n    """Finds\n    each *.trail.yaml.\n    """', "prose"),
        ("src/A.kt", '/**\n * Each *.trail.yaml\n */\nval url = "http://x" // or @ANY', "prose"),
        ("pom.xml", "<!-- *.trail.yaml -->", "prose"),
        (WORKFLOW, "run: |\n  # *.trail.yaml\n  make", "prose"),
        ("action.yml", "a:\n  description: >\n    Such as *.trail.yaml\n  default: x", "prose"),
        ("notes.txt", "A test is a *.trail.yaml file.", "unknown"),
        (WORKFLOW, "- name: Run @IOS", "unknown"),
        ("ci/a.py", 'log.warning("found no trails/two/*/@ANY at all")', "unknown"),
        ("app/lib.py", 'def is_trail(name):\n    return name.endswith(".trail.yaml")', "unknown"),
        ("src/Find.kt", 'dir.walk().filter { it.name.endsWith(".trail.yaml") }', "unknown"),
        ("src/Find.kt", 'val DIR = "trails"\nval NAME = "blaze.yaml"', "unknown"),
        ("src/test/ATest.kt", 'make("rate/android.trail.yaml")', "unknown"),
        ("src/Find.kt", 'error("Could not read @IOS")', "unknown"),
        ("src/test/ATest.kt", 'File(dir, "android.trail.yaml").writeText(x)', "unknown"),
        ("src/test/ATest.kt", 'File(dir, "@IOS").writeText(x)', "unknown"),
        ("tests/test_a.py", 'def test(tmp_path):\n    load(tmp_path / "@IOS")', "unknown"),
        ("a.js", 'open("https://x.dev/main/@IOS")', "unknown"),
    ],
)
def test_a_sentence_or_an_untied_string_stops_nothing(path, text, impact):
    before, _ = versions(text)
    after, notes = review(path, before)
    assert (after, {note.impact for note in notes}) == (before, {impact})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.gradle", 'fileTree("trails") { include "*.trail.yaml" }'),
        ("a.kts", 'copy {\n  include("**/*.trail.yaml")\n  include("**/trail.yaml")\n}'),
        ("a.kts", 'fileTree("flows").filter { it.name.endsWith(".trail.yaml") }'),
        ("a.py", 'FLOWS = Path("flows")\nupload(FLOWS.rglob("*.trail.yaml"))'),
        ("a.py", 'for p in Path(".").rglob("*.yaml"):\n    yaml.safe_load(p.read_text())'),
        ("a.kt", "import xyz.block.trailblaze.*"),
        (WORKFLOW, "paths: ['*.trail.yaml', 'two/**.trail.yaml']"),
        (WORKFLOW, "paths: ['trails/**', '**/*.yaml']"),
        (WORKFLOW, "- uses: upload\n  with:\n    path: logs/**/*.trail.yaml"),
        ("trail-migrate.toml", 'accept = ["tools-block:@IOS"]'),
        ("pyproject.toml", '[tool.trail-migrate]\naccept = ["tools-block:trails/**/@ANY"]'),
        ("SHA256SUMS", f"{'ab' * 32}  @IOS"),
        ("run.log", "ran @IOS"),
    ],
)
def test_what_misses_no_test_is_left_alone(path, text):
    before, _ = versions(text)
    assert review(path, before) == (before, [])


def test_a_trailmap_lists_merged_files_once():
    moves = {f"map/w/{os}/a.waypoint.yaml": "map/w/a.waypoint.yaml" for os in ("ios", "web")}
    for text in (
        "waypoints:\n  - w/«ios/»a.waypoint.yaml\n«  - 'w/web/a.waypoint.yaml'\n»id: x",
        "waypoints:\n- w/«ios/»a.waypoint.yaml\n«- w/web/a.waypoint.yaml  »# desktop too\n",
        "waypoints:\n«  - w/ios/a.waypoint.yaml\n»  - w/a.waypoint.yaml\n",
        'waypoints: [w/«ios/»a.waypoint.yaml«, "w/web/a.waypoint.yaml"»]\n',
    ):
        assert_repaired("map/trailmap.yaml", text, moves=moves)


@pytest.mark.parametrize(
    "text",
    [
        "%.ok: trails/two/%/«android.»trail.yaml\n\ttrailblaze run⟦ --device android⟧ $<",
        "test-%:\n\ttrailblaze run trails/two/$*/«android.»trail.yaml -d android",
        "T := $(wildcard trails/one/*/«android.»trail.yaml)\n"
        "all: $(patsubst trails/one/%/«android.»trail.yaml,build/%.ok,$(T))\n"
        "build/%.ok: trails/one/%/«android.»trail.yaml\n\ttrailblaze run $< -d android",
        "T := $(wildcard trails/two/*/«ios.»trail.yaml)\n"
        "go:\n\ttrailblaze run $(T:%/«ios.»trail.yaml=%) -d ios",
    ],
)
def test_make_s_stem_stands_for_a_directory(text):
    assert_repaired("Makefile", text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("%.ok: trails/two/%/ios.trail.yaml\n\trm $<", "the two become one"),
        ("%.ok: trails/lab/%/ios.trail.yaml\n\ttrailblaze run $<", "also select trails/lab/draft"),
        (
            "DEVICE ?= android\nall:\n"
            "\ttrailblaze run --device $(DEVICE) trails/two/*/$(DEVICE).trail.yaml",
            "one now serves every device: write trails/two/*/trail.yaml.",
        ),
        ("run-%: trails/two/pay/%.trail.yaml\n\ttrailblaze run $<", "serves every device"),
        (
            "T := $(wildcard trails/two/*/ios.trail.yaml)\n"
            "go:\n\ttrailblaze run $(patsubst %/ios.trail.yaml,%/android.trail.yaml,$(T))",
            "uses the file's name",
        ),
        (
            "T := $(wildcard trails/two/*/*.trail.yaml)\n"
            "go:\n\ttool $(patsubst %/ios.trail.yaml,%,$(T))",
            "the two become one",
        ),
    ],
)
def test_make_s_stem_breaks_where_other_files_would_match(text, said):
    assert_breaks("Makefile", text, said)
