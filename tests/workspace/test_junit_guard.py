"""A Gradle build makes the same JUnit tests afterwards, and they find their files."""

import json
import os

import pytest
from legacy_tree import files, trail

from migrate.workspace.gradle import PLUGIN_ID, find_trails_folders

ASSETS = "app/src/androidTest/assets/trails"
APPLIED = f'plugins {{ id("{PLUGIN_ID}") version "0.1.0-2026.08.11" }}\n'
BUILD = "app/build.gradle.kts"
CATALOG = "gradle/libs.versions.toml"


def folders(texts):
    return find_trails_folders(texts, texts.get)


@pytest.mark.parametrize(
    "texts",
    [
        {BUILD: APPLIED},
        {"app/build.gradle": f"plugins {{\n  id '{PLUGIN_ID}'\n}}"},
        {"app/build.gradle": f"apply plugin: '{PLUGIN_ID}'"},
        {BUILD: f'apply(plugin = "{PLUGIN_ID}")'},
        {BUILD: 'trailblazeAndroid { packageName = "a.b" }'},
        {
            BUILD: "plugins { alias(libs.plugins.ui.tests) }",
            CATALOG: f'[plugins]\nui-tests = {{ id = "{PLUGIN_ID}", version.ref = "tb" }}',
            "build.gradle.kts": "plugins { alias(libs.plugins.ui.tests) apply false }",
        },
        {
            "app/build.gradle": "plugins { alias libs.plugins.tb }",
            CATALOG: f'[plugins]\ntb = "{PLUGIN_ID}:1"',
        },
        {BUILD: 'plugins { id("shop.ui") }', "build-logic/src/shop.ui.gradle.kts": APPLIED},
        {
            "app/build.gradle": 'apply from: "$rootDir/gradle/ui.gradle"',
            "gradle/ui.gradle": APPLIED,
        },
    ],
)
def test_the_ways_to_apply_it(texts):
    assert [folder.path for folder in folders(texts)] == [ASSETS]


@pytest.mark.parametrize(
    "code",
    [
        f"// {APPLIED}",
        f"/*\n{APPLIED}*/",
        f'plugins {{ id("{PLUGIN_ID}") version "1" apply false }}',
        'dependencies { implementation("xyz.block.trailblaze:trailblaze-android:1") }',
    ],
)
def test_a_mention_does_not_apply_it(code):
    assert folders({BUILD: code}) == []


@pytest.mark.parametrize(
    ("code", "path"),
    [
        ('trailsAssetsDir = file("ui")', "android/app/ui"),
        ("trailsAssetsDir file('../ui') // or http://x", "android/ui"),
        ('trailsAssetsDir.set(\n  layout.projectDirectory.dir("ui/")\n)', "android/app/ui"),
        ('trailsAssetsDir =\n  rootProject.file("../trails")', "trails"),
        ('trailsAssetsDir = file("${rootProject.projectDir}/ui")', "android/ui"),
        ('trailsAssetsDir = file("$projectDir/ui")', "android/app/ui"),
        ('val ui = rootDir.resolve("ui")\ntrailsAssetsDir.set(ui)', "android/ui"),
    ],
)
def test_a_folder_of_ones_own(code, path):
    texts = {f"android/{BUILD}": f"trailblazeAndroid {{\n{code}\n}}", "android/settings.gradle": ""}
    assert [(each.path, each.has_known_layout) for each in folders(texts)] == [(path, True)]


@pytest.mark.parametrize(
    ("copy", "is_known"),
    [
        ("into(staged)", True),
        ('into(staged.map { it.dir("CartTest") })', False),
        ('into(staged)\nrename("a", "b")', False),
    ],
)
def test_trails_that_a_task_copies(copy, is_known):
    code = (
        'val staged = layout.buildDirectory.dir("staged/trails")\n'
        f'tasks.register<Copy>("stage") {{\nfrom("../ui")\n{copy}\n}}\n'
        "trailblazeAndroid { trailsAssetsDir = staged }"
    )
    assert ("ui", is_known) in [(f.path, f.has_known_layout) for f in folders({BUILD: code})]


@pytest.fixture
def errors(run):
    def report(*arguments):
        findings = json.loads(run(*arguments, "--format", "json").stdout)["findings"]
        return [f"{f['code']}: {f['message']}" for f in findings if f["severity"] == "error"]

    return report


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        (["shop/cart/empty/android.trail.yaml"], "only as CLASS/METHOD/trail.yaml"),
        (["CartTest/android.trail.yaml"], f"Pass --named {ASSETS}/CartTest/android.trail.yaml"),
        (["CartTest/pay/android.trail.yaml"], "a new test, CartTest.pay"),
        (["CartTest/pay-now/android.trail.yaml"], "no name in Kotlin"),
    ],
)
def test_a_result_that_the_build_would_notice_is_held(tree, errors, paths, cause):
    before = files(tree({BUILD: APPLIED} | {f"{ASSETS}/{path}": trail(1) for path in paths}))
    (error,) = errors("convert")
    assert error.startswith("gradle-test") and cause in error
    assert files(".") == before
    assert errors("convert", "--accept", "gradle-test") == []
    assert files(".") != before


@pytest.mark.parametrize(
    ("only", "is_held"),
    [
        ('onlyClassNames = setOf("LoginTest")', False),
        ("onlyMethodNames = ['empty', 'full']", False),
        ('onlyClassNames.addAll("LoginTest", "CartTest")', True),
        ('onlyClassNames = setOf("LoginTest") + more', True),
    ],
)
def test_a_test_that_is_filtered_out_is_not_added(tree, errors, only, is_held):
    build = {BUILD: f"{APPLIED}trailblazeAndroid {{ {only} }}"}
    tree(build | {f"{ASSETS}/CartTest/pay/android.trail.yaml": trail(1)})
    assert bool(errors("convert")) == is_held


def test_other_trails_are_converted(tree, errors):
    paths = [f"{ASSETS}/config/a/android.trail.yaml", "web/pay/web.trail.yaml"]
    tree({BUILD: APPLIED} | dict.fromkeys(paths, trail(1)))
    assert errors("convert") == []
    assert not any(map(os.path.exists, paths))


def test_split_takes_no_test_away(tree, errors):
    unified = "trail: [{step: Pay, recording: {android: []}}]"
    tree({BUILD: APPLIED, f"{ASSETS}/CartTest/pay/trail.yaml": unified})
    assert "no longer make the test CartTest.pay" in errors("split")[0]


@pytest.mark.parametrize("directory", ["LinkTest", "com.shop.LinkTest", "com/shop/LinkTest"])
@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("LinkTest.kt", "@Test fun android() = rule.runFromAsset()"),
        ("LinkTest.java", "@Test\npublic void android() { rule.runFromAsset(); }"),
    ],
)
def test_a_method_that_is_named_like_a_platform(tree, errors, directory, file, code):
    path = f"{ASSETS}/{directory}/android.trail.yaml"
    test = "- config:\n    platform: android\n" + trail(1)
    tree({path: test, f"app/src/androidTest/java/{file}": code})
    assert "The JUnit test LinkTest.android" in errors("convert")[0]
    assert errors("convert", "--named", path) == []
    assert os.path.exists(path)
