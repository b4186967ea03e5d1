"""Each way to pin Trailblaze is found at the line that holds the version, and nothing else is."""

import pytest

from migrate.pins.files import read_build_files
from migrate.pins.spellings import find_pins

V = "2026.08.11"
OLD = "2026.03.16"
URL = "https://raw.githubusercontent.com/block/trailblaze"
INSTALL = f"curl --fail -sSL {URL}/a022ca69/install.sh | bash\n"
DOWNLOAD = "https://github.com/block/trailblaze/releases/download"
LIBRARY = "xyz.block.trailblaze:trailblaze-android"
PLUGIN = "xyz.block.trailblaze.android-gradle"
WORKFLOW = ".github/workflows/ui.yml"
CATALOG = "gradle/libs.versions.toml"
RUNNER = "block/trailblaze/.github/workflows/trail-runner.yml"


@pytest.fixture
def pins(tree):
    def find(files):
        root = tree({path: text.encode() for path, text in files.items()})
        return find_pins(read_build_files(root, lambda path: False, tracked_only=False))

    return find


@pytest.mark.parametrize(
    "files",
    [
        {"ci/a.sh": f"set -e\nexport TRAILBLAZE_VERSION={V}\n{INSTALL}"},
        {"ci/a.sh": f"curl {URL}/v{OLD}/install.sh | TRAILBLAZE_VERSION='{V}' bash\n"},
        {"ci/a.sh": f'TRAILBLAZE_VERSION="${{TRAILBLAZE_VERSION:-{V}}}"\n{INSTALL}'},
        {"ci/a.sh": f': "${{TRAILBLAZE_VERSION:={V}}}"\n{INSTALL}'},
        {"ci/a.sh": f'TB={V} # was {OLD}\nTRAILBLAZE_VERSION="$TB"\n{INSTALL}'},
        {"ci/a.sh": f'VERSION={OLD}\nVERSION={V}\ncurl -O "{DOWNLOAD}/v${{VERSION}}/trailblaze"'},
        {"ci/a.sh": f'echo "Installing" && curl -O {DOWNLOAD}/v{V}/trailblaze.jar\n'},
        {"ci/a.sh": f"gh release download v{V} --repo block/trailblaze\n"},
        {"ci/a.sh": f"\ufeffTRAILBLAZE_VERSION={V}\n"},
        {"ci/a.sh": f"git clone --depth 1 -b v{V} https://github.com/block/trailblaze.git\n"},
        {WORKFLOW: f"with:\n  repository: block/trailblaze\n  ref: v{V}\n"},
        {"bin/setup": f"#!/bin/sh\nTRAILBLAZE_VERSION={V}\n"},
        {".trailblaze-version": f"{V}\n", "a.sh": "TRAILBLAZE_VERSION=$(cat x)\n" + INSTALL},
        {"ci/versions.env": f"TB={V}\n", "ci/a.sh": "TRAILBLAZE_VERSION=$TB\n" + INSTALL},
        {"a.ps1": f"<# {OLD} #>\n$env:TRAILBLAZE_VERSION = '{V}'\nirm {URL}/main/install.ps1|iex"},
        {"a.cmd": f"REM set TRAILBLAZE_VERSION={OLD}\nset TRAILBLAZE_VERSION={V}\n"},
        {"scripts/a.py": f'"""\nTRAILBLAZE_VERSION={OLD}\n"""\nTRAILBLAZE_VERSION = "{V}"\n'},
        {"package.json": f'{{"scripts": {{"setup": "TRAILBLAZE_VERSION={V} sh a.sh"}}}}'},
        {WORKFLOW: f"env:\n  TRAILBLAZE_VERSION: v{V}\n", "ci/a.sh": INSTALL},
        {WORKFLOW: f"env:\n  TRAILBLAZE_VERSION: &tb '{V}'\n"},
        {WORKFLOW: f'steps:\n  - run: echo "TRAILBLAZE_VERSION={V}" >> "$GITHUB_ENV"\n'},
        {WORKFLOW: f"- name: Install the tool\n  run: TRAILBLAZE_VERSION={V} sh a.sh\n"},
        {WORKFLOW: f"env:\n  TB: {V}\nrun: curl {DOWNLOAD}/v${{{{ env.TB }}}}/trailblaze.jar\n"},
        {
            WORKFLOW: f"inputs:\n  tb:\n    type: string\n    default: '{V}'\n"
            "env:\n  TRAILBLAZE_VERSION: ${{ inputs.tb }}\n"
        },
        {WORKFLOW: f"matrix:\n  tb: [{V}]\nenv:\n  TRAILBLAZE_VERSION: ${{{{ matrix.tb }}}}\n"},
        {WORKFLOW: f"env:\n  TRAILBLAZE_VERSION: ${{{{ vars.TB || '{V}' }}}}\n"},
        {WORKFLOW: f"a:\n  uses: {RUNNER}@v{V}\nb:\n  with:\n    version: {OLD}\n"},
        {WORKFLOW: f"a:\n  uses: {RUNNER}@0123abc\n  with:\n    version: {V}\n"},
        {"pipeline.yml": f"variables:\n  - name: TRAILBLAZE_VERSION\n    value: {V}\n"},
        {"Dockerfile": f"FROM debian\nARG TRAILBLAZE_VERSION={V}\nRUN {INSTALL}"},
        {"ci/Dockerfile.ui": f"ENV TRAILBLAZE_VERSION {V}\nRUN {INSTALL}"},
        {"Makefile": f"TRAILBLAZE_VERSION ?= {V}\nsetup:\n\t{INSTALL}"},
        {"Makefile": f"TB := {V}\nsetup:\n\tcurl -O {DOWNLOAD}/v$(TB)/trailblaze.jar\n"},
        {"Jenkinsfile": f"environment {{\n  TRAILBLAZE_VERSION = '{V}' // not {OLD}\n}}\n"},
        {"a.nix": f'{{\n  pname = "trailblaze";\n  version = "{V}";\n}}\n'},
        {"a.nix": f'{{ version = "{V}";\n  pname = "trailblaze"; }}\n'},
        {"build.gradle.kts": f'dependencies {{ testImplementation("{LIBRARY}:0.1.0-{V}") }}\n'},
        {"build.gradle.kts": f'/* {LIBRARY}:{OLD} */\nval tb = "{V}"\napi("{LIBRARY}:$tb")\n'},
        {"build.gradle.kts": f'val trailblazeVersion: String = "{V}"\n'},
        {"build.gradle.kts": f'plugins {{\n  id("{PLUGIN}") version "0.1.0-{V}"\n}}\n'},
        {"build.gradle": f"def tb = '{V}'\nplugins {{ id '{PLUGIN}' version tb }}\n"},
        {"build.gradle": f"api group: 'xyz.block.trailblaze', name: 'a', version: '{V}'\n"},
        {"gradle.properties": f"tb={V}\n", "app/build.gradle": f'api "{LIBRARY}:${{tb}}"\n'},
        {
            "gradle.properties": f"ui.tool={V}\n",
            "build.gradle.kts": f'api("{LIBRARY}:${{property("ui.tool")}}")\n',
        },
        {
            "buildSrc/src/main/kotlin/Versions.kt": f'object Versions {{ const val tb = "{V}" }}',
            "build.gradle.kts": f'api("{LIBRARY}:" + Versions.tb)\n',
        },
        {
            CATALOG: f'[versions]\nui-tool = "{V}"\n',
            "build.gradle.kts": f'api("{LIBRARY}:${{libs.versions.ui.tool.get()}}")\n',
        },
        {CATALOG: f'[libraries]\n# a = "{LIBRARY}:{OLD}"\na = "{LIBRARY}:0.1.0-{V}"\n'},
        {CATALOG: f'[plugins]\na = {{ version = "{V}", id = "{PLUGIN}" }}\n'},
        {CATALOG: f'[libraries.a]\nmodule = "{LIBRARY}"\nversion = "{V}"\n'},
        {
            CATALOG: f'[versions]\napp = "{OLD}"\ntb = {{ strictly = "{V}" }}\n[libraries]\n'
            'a = { group = "xyz.block.trailblaze", name = "b", version.ref = "tb" }\n'
        },
        {
            "pom.xml": f"<tb>{V}</tb>\n<groupId>xyz.block.trailblaze</groupId>\n"
            "<artifactId>a</artifactId>\n<version>${tb}</version>\n"
        },
        {"vendor/trailblaze-provenance.properties": f"TRAILBLAZE_TAG=v{V}\n"},
        {f"vendor/maven/xyz/block/trailblaze/a/{V}/a-{V}.pom": f"{PLUGIN}\n<version>{V}</version>"},
        {
            "gradle/verification-metadata.xml": "".join(
                f'<component group="xyz.block.trailblaze" name="a" version="{version}">\n'
                for version in (OLD, V)
            )
        },
        {".claude/skills/trailblaze/.trailblaze-skill-version": f"{V}\n"},
        {
            "ci/a.sh": f"TRAILBLAZE_VERSION={V}\n",
            ".agents/skills/trailblaze/.trailblaze-skill-version": "2026.07.15\n",
        },
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_pin_is_at_the_line_of_its_version(pins, files, newline):
    path, text = next(iter(files.items()))
    line = text[: text.index(V)].count("\n") + 1
    saved = {name: text.replace("\n", newline) for name, text in files.items()}
    assert pins(saved) == [(path, line, V)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.sh", INSTALL),
        ("a.sh", f"bash <(curl -fsSL {URL}/v{OLD}/install.sh)\n"),
        ("a.sh", f'TRAILBLAZE_VERSION="${{TRAILBLAZE_VERSION:-latest}}"; {INSTALL}'),
        ("a.sh", f"{INSTALL}# TRAILBLAZE_VERSION={OLD}\n"),
        ("a.sh", "command -v trailblaze || brew install block/tap/trailblaze\n"),
        ("Brewfile", 'brew "block/tap/trailblaze"\n'),
        ("a.sh", "wget https://github.com/block/trailblaze/releases/latest/download/trailblaze\n"),
    ],
)
def test_an_installer_with_no_version_is_the_newest(pins, path, text):
    assert pins({path: text}) == [(path, 1, None)]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("NOTES.md", f"TRAILBLAZE_VERSION={OLD}\n{INSTALL}"),
        ("README", f"TRAILBLAZE_VERSION={OLD}\n"),
        ("docs/example.yml", f"TRAILBLAZE_VERSION: {OLD}\n"),
        ("tests/fixtures/a.sh", f"TRAILBLAZE_VERSION={OLD}\n"),
        ("t/ios.trail.yaml", f"- config:\n    metadata:\n      trailblazeVersion: {OLD}\n"),
        ("a.sh", f"# it's TRAILBLAZE_VERSION={OLD}\ntrue # TRAILBLAZE_VERSION={OLD}\n#{INSTALL}"),
        ("a.sh", f'echo "to go back, set TRAILBLAZE_VERSION={OLD}" >&2\n'),
        ("a.sh", 'which trailblaze || { echo "run: brew install block/tap/trailblaze"; exit; }'),
        ("a.sh", f"cat <<EOF\nUsage: TRAILBLAZE_VERSION={OLD} $0\nEOF\n"),
        ("a.sh", f'HINT="Install it with: {INSTALL.strip()}"\n'),
        ("a.sh", f'MIN_TRAILBLAZE_VERSION={OLD}\n[ "$TRAILBLAZE_VERSION" = {OLD} ]\n'),
        ("a.sh", f"sed -i 's/TRAILBLAZE_VERSION={OLD}/x/' a\n"),
        ("a.sh", f"VERSION={OLD}\ntrailblaze run trails\n"),
        ("a.sh", f"name={OLD}\nTRAILBLAZE_VERSION=$(jq -r name release.json)\n"),
        ("a.py", 'sys.exit("trailblaze is missing: brew install block/tap/trailblaze")\n'),
        (WORKFLOW, f"- name: Move on from TRAILBLAZE_VERSION={OLD}\n"),
        (WORKFLOW, f"with:\n  body: |\n    a\n\n    TRAILBLAZE_VERSION={OLD}\n"),
        (WORKFLOW, f"env:\n  TRAILBLAZE_VERSION: ${{{{ vars.TB }}}}\nrun: {INSTALL}"),
        ("build.gradle.kts", f'// api("{LIBRARY}:{OLD}")\napi("{LIBRARY}:0.1.0-SNAPSHOT")\n'),
        ("build.gradle", f"exclude group: 'xyz.block.trailblaze'\nversion = '{OLD}'\n"),
        ("a.nix", f'a = {{ pname = "trailblaze"; }};\nb = {{ pname = "b"; version = "{OLD}"; }};'),
        (CATALOG, f'[versions]\napp = "{OLD}"\n[libraries]\na = {{ module = "{LIBRARY}" }}\n'),
        (CATALOG, f'[libraries\na = "{LIBRARY}"\n'),
    ],
)
def test_what_pins_nothing(pins, path, text):
    assert pins({path: text}) == []


@pytest.mark.parametrize("version", ["2026.07.01.1", "0.0.2"])
def test_the_rarer_forms_of_a_version(pins, version):
    assert pins({"build.gradle": f'api "{LIBRARY}:{version}"'}) == [("build.gradle", 1, version)]


def test_another_file_s_version_is_not_taken_for_a_common_name(pins):
    files = {"a.sh": f"curl {DOWNLOAD}/v$VERSION/trailblaze\n", "release.sh": f"VERSION={OLD}\n"}
    assert pins(files) == []


@pytest.mark.parametrize(
    ("name", "comment"),
    [("Jenkinsfile.nightly", "//"), ("nightly.jenkinsfile", "//"), ("SETUP.BAT", "REM")],
)
def test_comments_are_known_under_each_name_of_a_build_file(pins, name, comment):
    text = f"{comment} TRAILBLAZE_VERSION={OLD}\nTRAILBLAZE_VERSION='{V}'\n"
    assert [pin.version for pin in pins({name: text})] == [V]
