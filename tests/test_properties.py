"""The promise, on invented files: it holds, or an error says why not."""

import os
import random

import oracle
import pytest
import trees
from drift import Drift
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scribble import Scribbler
from splitting import run_split
from trees import owners, texts

from migrate import convert_texts
from migrate.findings import ACCEPTABLE

seeded = settings(
    max_examples=int(os.environ.get("EXAMPLES", "60")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
seeds = st.integers(0, 2**32)
scalars = st.lists(st.text(st.characters(codec="utf-8"), max_size=12), max_size=3)
options = st.fixed_dictionaries(
    {"target": st.sampled_from(["2026.07", "2026.10"]), "collapse": st.booleans()}
)
REFUSALS = {
    "lineage-leak",
    "device-undeclared",
    "config-conflict",
    "no-platform",
    "invalid-shape",
    "config-filled",
}


def assert_runs_the_same(before, after, devices, filled=False):
    assert trees.changed_run(before, after, devices, filled) is None


def convert_and_check(before, **options):
    """The files afterwards, or None if they were refused."""
    result = convert_texts(before, **options)
    if not result.ok:
        assert {found.code for found in result.findings if found.severity == "error"} <= REFUSALS
        assert result.files == before
        return None
    filled = any(found.code == "config-filled" for found in result.findings)
    assert list(result.files) == ["trail.yaml"]
    assert_runs_the_same(before, result.files, owners(before), filled)
    assert oracle.remarks("".join(before.values())) <= oracle.remarks(result.files["trail.yaml"])
    assert convert_texts(result.files, **options).files == result.files
    return result.files


@seeded
@given(seeds, scalars, options)
def test_each_device_runs_what_it_ran(seed, scalars, options):
    convert_and_check(texts(Drift(random.Random(seed), scalars).bundle()), **options)


def test_most_invented_bundles_convert():
    bundles = [texts(Drift(random.Random(seed)).bundle()) for seed in range(60)]
    assert sum(convert_texts(bundle).ok for bundle in bundles) > 30


@pytest.mark.slow
@seeded
@given(seeds, scalars, options)
def test_convert_split_convert_runs_the_same(seed, scalars, options):
    before = texts(Drift(random.Random(seed), scalars).bundle())
    if not (unified := convert_texts(before, **options)).ok:
        return
    text = unified.files["trail.yaml"]
    split = run_split({"trail.yaml": text})
    assert split.exit_code == 0, split.findings
    served = [device for device in owners(before) if oracle.file_of(split.writes, device)]
    assert_runs_the_same(unified.files, split.writes, served)
    assert oracle.remarks(text) <= oracle.remarks("".join(split.writes.values()))
    if again := convert_and_check(dict(split.writes), **options):
        assert_runs_the_same(unified.files, again, served)


@pytest.mark.slow
@seeded
@given(seeds, scalars, options)
def test_files_that_a_killed_run_left_are_just_deleted(seed, scalars, options):
    rng = random.Random(seed)
    before = texts(Drift(rng, scalars).bundle())
    after = convert_texts(before, **options).files
    in_order = sorted(before, key=lambda name: (name != "blaze.yaml", name.count("-"), name))
    left = {name: before[name] for name in in_order[rng.randrange(len(before)) :]}
    assert convert_texts(left | after, **options).files == after


@pytest.mark.slow
@seeded
@given(seeds, scalars)
def test_a_tree_with_any_text_keeps_the_promise(seed, scalars):
    assert trees.judge(trees.invent(seed, scalars)) is None


@pytest.mark.slow
def test_no_tree_ends_as_our_own_failure():
    """Existing files, `all`, late branches and every option: see scripts/generated_trees.py."""
    rare = (3203, 6585, 10934, 13542, 14866, 17432, 17738)  # what the first seeds never reach
    sample = (*range(3 * seeded.max_examples), *rare)
    faults = {seed: trees.judge(trees.invent(seed)) for seed in sample}
    assert {seed: fault for seed, fault in faults.items() if fault} == {}


@pytest.mark.slow
def test_most_invented_trees_are_merged_into_an_existing_trail():
    merged = []
    for files, options, _ in map(trees.invent, range(60)):
        if "trail.yaml" in files and len(files) > 1 and convert_texts(files, **options).ok:
            merged.append(files["trail.yaml"])
    assert len(merged) > 20
    assert any(" all:" in text for text in merged)


@pytest.mark.slow
@seeded
@given(seeds, scalars, options)
def test_accepting_settles_a_refusal_and_loses_no_comment(seed, scalars, options):
    rng = random.Random(seed)
    before = texts(Drift(rng, scalars).bundle())
    if rng.random() < 0.5:
        first = convert_texts(texts(Drift(rng, scalars).bundle()), accept=ACCEPTABLE)
        before |= {name: text for name, text in first.files.items() if name == "trail.yaml"}
    devices = rng.choice([[], [*owners(before), "ios-iphone", "ios-ipad", "android-phone"]])
    result = convert_texts(before, accept=ACCEPTABLE, devices=devices, platform="ios", **options)
    errors = [found for found in result.findings if found.severity == "error"]
    assert {found.code for found in errors} <= {"invalid-shape"}, errors
    assert oracle.remarks("".join(before.values())) <= oracle.remarks(
        "".join(result.files.values())
    )


@seeded
@given(seeds, scalars)
def test_a_waypoint_moves_under_its_platform(seed, scalars):
    rng = random.Random(seed)
    drift = Drift(rng, scalars)
    flat = drift.waypoint()
    header = {key: flat[key] for key in ("id", "description")}
    body = {key: flat[key] for key in ("required", "forbidden") if key in flat}
    before = texts({"cart.waypoint.yaml": Scribbler(rng).document(flat)})
    result = convert_texts(before)
    assert result.ok, result.findings
    (text,) = result.files.values()
    assert oracle.load(text) == oracle.plain(header | {"ios": body})
    assert oracle.remarks("".join(before.values())) <= oracle.remarks(text)
    assert convert_texts(result.files).files == result.files


@seeded
@given(seeds, scalars)
def test_a_shortcut_saved_per_platform_gets_a_body_each(seed, scalars):
    rng = random.Random(seed)
    flat = Drift(rng, scalars).shortcuts()
    files = {f"pay.{name}.shortcut.yaml": Scribbler(rng).document(flat[name]) for name in flat}
    before = texts(files)
    result = convert_texts(before)
    assert result.ok, result.findings
    keyed = [oracle.load(text) for text in result.files.values()]
    for name, old in flat.items():
        (edge,) = [edge for edge in keyed if name in edge]
        assert (edge["id"], edge["shortcut"]) == (old["id"], old["shortcut"])
        assert oracle.calls(edge[name]) == oracle.calls(oracle.plain(old["tools"]))
    assert oracle.remarks("".join(before.values())) <= oracle.remarks(
        "".join(result.files.values())
    )
    assert convert_texts(result.files).files == result.files


@pytest.mark.slow
@seeded
@given(seeds, scalars, options)
def test_an_early_unified_file_runs_like_its_modern_form(seed, scalars, options):
    rng = random.Random(seed)
    early = Drift(rng, scalars).early()
    before = texts({"trail.yaml": Scribbler(rng).document(early)})
    result = convert_texts(before, **options)
    assert result.ok, result.findings
    for name in early["config"]["devices"]:
        steps = early["trailhead"]["recording"], *early["trail"]
        calls = [call for keyed in steps for call in keyed[name]]
        assert oracle.behaviour(result.files, name)[0] == oracle.calls(oracle.plain(calls))
    assert oracle.remarks(before["trail.yaml"]) <= oracle.remarks(result.files["trail.yaml"])
    assert convert_texts(result.files, **options).files == result.files
