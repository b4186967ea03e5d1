"""Makefiles that build a trail's path from parts. `make -n` is the judge of what they name."""

import shutil
import subprocess

import pytest
from reviewed import MOVES, assert_breaks, assert_no_break, assert_repaired, review, versions

FOUND = "T := $(wildcard trails/two/*/«android.»trail.yaml)\n"
DIRS = "DIRS := trails/two/pay trails/one/scan\n"
# Where a directory is computed, the repair holds only if every test has that device's file.
WITH_ANDROID = {
    old: new for old, new in MOVES.items() if old.startswith(("trails/one", "trails/two"))
}
RUN = "\n\ttrailblaze run -d android "
GO = f"go:{RUN}"

REPAIRED = [
    DIRS + GO + "$(addsuffix /«android.»trail.yaml,$(DIRS))",
    DIRS + "NAME := /«android.»trail.yaml\n" + GO + "$(addsuffix $(NAME),$(DIRS))",
    DIRS + GO + "$(DIRS:=/«android.»trail.yaml)",
    DIRS + GO + "$(DIRS:%=%/«android.»trail.yaml)",
    DIRS + GO + "$(patsubst trails/%,./trails/%/«android.»trail.yaml,$(DIRS))",
    DIRS + GO + "$(foreach d,$(DIRS),$(d)/«android.»trail.yaml)",
    DIRS + GO + "$(addsuffix /«android.»trail.yaml,$(filter-out %/scan,$(DIRS)))",
    DIRS + f"go: $(addsuffix /«android.»trail.yaml,$(DIRS)){RUN}$^",
    DIRS + f".PHONY: $(DIRS)\ngo: $(DIRS)\n$(DIRS):{RUN}$@/«android.»trail.yaml",
    GO + "$(addprefix trails/two/,pay/«android.»trail.yaml cart/«android.»trail.yaml)",
    GO + "$(addprefix trails/two/,$(addsuffix /«android.»trail.yaml,pay cart))",
    GO + "$(addsuffix /«android.»trail.yaml,$(wildcard trails/two/*))",
    GO + "$(wildcard $(addprefix trails/two/,*/«android.»trail.yaml))",
    GO + "$(join trails/two/pay,/«android.»trail.yaml)",
    FOUND + GO + "$(addprefix ./,$(T))",
    FOUND + GO + "$(addsuffix «android.»trail.yaml,$(dir $(T)))",
    FOUND + "D := $(patsubst %/«android.»trail.yaml,%,$(T))\n" + GO + "$(D:=/«android.»trail.yaml)",
    FOUND + "D := $(patsubst %/,%,$(dir $(T)))\n" + GO + "$(addsuffix /«android.»trail.yaml,$(D))",
    FOUND + f".PHONY: $(T)\ngo: $(T)\n$(T):{RUN}$@",
    FOUND + "L := $(T:%/«android.»trail.yaml=%.ok)\n"
    f"go: $(L)\n$(L): %.ok: %/«android.»trail.yaml{RUN}$<",
    f"go: trails/two/pay/README{RUN}$(dir $<)«android.»trail.yaml\n%/README: ;",
    "go: ; trailblaze run -d android $(addsuffix /«android.»trail.yaml,trails/two/pay)",
]
LOGS = "L := trails/two/pay/android.log\ngo: $(L)\n"
BROKEN = [
    FOUND
    + f"L := $(T:%/android.trail.yaml=%/android.log)\ngo: $(L)\n$(L):{RUN}$(@:.log=.trail.yaml)",
    "T := $(wildcard trails/lab/*/blaze.yaml)\nL := $(T:%/blaze.yaml=%/blaze.log)\n"
    "go: $(L)\n$(L):\n\ttool $(@:.log=.yaml)",
    LOGS + "$(L):\n\ttool $(@:.log=.trail.yaml)",
    LOGS + "$(L):\n\ttool $(basename $@).trail.yaml",
    LOGS + "$(L):\n\ttool $(subst .log,.trail.yaml,$@)",
    LOGS + "$(L): %.log: %.trail.yaml\n\ttool $<",
    LOGS + "%.log: %.trail.yaml\n\ttool $<",
    LOGS + "trails/%.log: trails/%.trail.yaml\n\ttool $<",
    LOGS + "%.log:\n\ttool $*.trail.yaml",
    GO + "$(addprefix trails/two/pay/,$(addsuffix .trail.yaml,android))",
    GO + "$(patsubst %,trails/two/pay/%.trail.yaml,android)",
    GO + "$(addsuffix .yaml,trails/lab/draft/blaze)",
    GO + "$(subst DEVICE,android,trails/two/pay/DEVICE.trail.yaml)",
    GO + "$(subst ios,android,trails/two/pay/ios.trail.yaml)",
    GO + "trails/two/pay$(if $(IOS),/ios.trail.yaml,/android.trail.yaml)",
    GO + "$(wildcard $(addsuffix /android.trail.yaml,trails/two/pay trails/lab/tips))",
    FOUND + "D := $(T:%/android.trail.yaml=%)\n" + GO + "$(addsuffix /android.trail.yaml,$(D))",
    DIRS + "go:\n\trm $(addsuffix /android.trail.yaml,$(DIRS))",
    DIRS + "$(eval T := $(addsuffix /android.trail.yaml,$(DIRS)))\n" + GO + "$(T)",
    "T := $(wildcard trails/one/*/android.trail.yaml)\n.PHONY: $(T)\ngo: $(T)\n$(T):\n\tcp $@ out",
    "go: trails/one/rate/android.trail.yaml\n\ttool $< --name $(<F)",
    "T := trails/one/rate/android.trail.yaml\ngo:\n\ttool $(T) $(notdir README $(T))",
]


def list_named_files(root, makefile, files):
    """Return the YAML files in the commands that Make would run among these files."""
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()
    (root / "Makefile").write_text(makefile + "\n")
    done = subprocess.run(["make", "-n", "go"], cwd=root, capture_output=True, text=True)
    return [word.removeprefix("./") for word in done.stdout.split() if word.endswith(".yaml")]


@pytest.mark.parametrize("text", REPAIRED)
def test_a_path_that_is_built_from_parts_is_repaired(text):
    assert_repaired("Makefile", text, moves=WITH_ANDROID, staying=[])


@pytest.mark.parametrize("text", BROKEN)
def test_a_name_that_is_built_from_parts_breaks(text):
    _, notes = review("Makefile", versions(text)[0], staying=[])
    assert any(note.impact == "breaks" for note in notes), notes


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("text", REPAIRED)
def test_make_names_the_new_files_after_the_repair(text, tmp_path):
    before, after = versions(text)
    old = list_named_files(tmp_path / "old", before, MOVES)
    assert old
    assert list_named_files(tmp_path / "new", after, MOVES.values()) == [
        MOVES[file] for file in old
    ]


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("text", BROKEN)
def test_make_names_a_moving_file_where_the_run_stops(text, tmp_path):
    assert MOVES.keys() & list_named_files(tmp_path, versions(text)[0], MOVES)


def test_a_variable_for_another_makefile_is_repaired_as_a_whole():
    text = "T := $(wildcard trails/one/*/«android.»trail.yaml)\nD := $(T:%/«android.»trail.yaml=%)"
    assert_repaired("trails.mk", text)
    assert_breaks("trails.mk", "NAME := /android.trail.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "F := $(wildcard flows/*.trail.yaml)\ngo: $(F:.trail.yaml=.log)\n\ttrue",
        "out/%.log: flows/%.trail.yaml\n\ttrailblaze run $<",
        GO + "$(addprefix flows/,$(addsuffix .trail.yaml,smoke))",
        DIRS + GO + "$(filter-out %/scan,$(DIRS))",
        DIRS + "go:\n\ttool $(notdir $(DIRS))",
        "%.json: %.yaml\n\tyq $< > $@",
        "%.o: %.c\n\t$(CC) -o $@ $(addprefix -I,$(INCLUDES)) $<",
        'help:\n\t@echo "Each test has a .trail.yaml file"',
    ],
)
def test_paths_of_other_files_are_left_alone(text):
    assert_no_break("Makefile", text)


IN_APP = "go:\n\tcd app && trailblaze run -d android "
IN_TRAILS = "go:\n\tcd trails && trailblaze run -d android "
SEARCHES = [
    FOUND,
    "T := $(shell find trails/two -name «android.»trail.yaml)\n",
    "T != ls trails/two/*/«android.»trail.yaml\n",
]
GLOB = "trails/two/*/android.trail.yaml"


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "recipe",
    [
        IN_APP + "$(abspath $(T))",
        IN_APP + "$(addprefix ../,$(T))",
        IN_APP + "$(addprefix $(CURDIR)/,$(T))",
        IN_APP + "$(foreach t,$(T),../$(t))",
        IN_APP + "$(T:%=../%)",
        IN_TRAILS + "$(T:trails/%=%)",
        IN_TRAILS + "$(patsubst trails/%,%,$(T))",
        IN_TRAILS + "$(subst trails/,,$(T))",
    ],
)
@pytest.mark.parametrize("name", ["Makefile", "trails.mk"])
def test_a_cd_in_the_recipe_does_not_move_a_search(name, search, recipe):
    assert_repaired(name, search + recipe)


@pytest.mark.parametrize(
    "path",
    [
        "$(CURDIR)/trails/two/*/«android.»trail.yaml",
        "$(PWD)/trails/two/*/«android.»trail.yaml",
        "$(abspath trails/two/*/«android.»trail.yaml)",
        "$(addsuffix /«android.»trail.yaml,$(realpath $(wildcard trails/two/*)))",
    ],
)
def test_an_absolute_path_starts_in_the_directory_of_make(path):
    assert_repaired("Makefile", IN_APP + path)


@pytest.mark.parametrize("paths", ["@DROID @SCAN", "trails/two/*/«android.»trail.yaml"])
@pytest.mark.parametrize("call", ["$(T:trails/%=%)", "$(subst trails/,,$(T))"])
def test_written_paths_are_followed_into_the_directory_that_they_lose(paths, call):
    assert_repaired("Makefile", f"T := {paths}\n{IN_TRAILS}{call}")


def test_a_glob_without_the_name_of_a_trail_is_repaired_behind_a_prefix():
    found = "$(wildcard trails/two/*/«a*»⟦trail.yaml⟧)"
    assert_repaired("Makefile", f"{IN_APP}$(addprefix ../,{found})")


def test_a_cd_does_not_move_the_backticks_of_a_justfile():
    found = "all := `ls $PWD/trails/two/*/«android.»trail.yaml`\n"
    assert_repaired("justfile", found + "go:\n  cd app && trailblaze run -d android {{all}}")


@pytest.mark.parametrize(
    "text",
    [
        f"T := {GLOB}\n{IN_APP}$(T:trails/%=../trails/%)",
        f"T := {GLOB}\n{IN_APP}$(T:trails/%=../trails/%)\nall:{RUN}$(T)",
        f"T := $(shell echo {GLOB})\n{IN_TRAILS}$(T:trails/%=%)",
        f"T := {GLOB}\n{IN_APP}$(addprefix ../,$(filter-out trails/two/cart/%,$(T)))",
        f"T := $(wildcard {GLOB})\n{IN_TRAILS}$(T:trails/two/%=one/%)",
        f"T := $(wildcard {GLOB})\ngo:\n\tcd app && rm $(abspath $(T))",
        "T := $(wildcard trails/one/rate/*.trail.yaml)\ngo:\n\ttool $(T:trails/one/rate/%=%)",
        IN_TRAILS + "$(patsubst trails/%,%,$(wildcard trails/two/*/a*))",
        IN_APP + "$(addprefix ../,$(shell grep -rl smoke trails))",
        GO + "$(addsuffix /,$(dir $(shell grep -rl smoke trails)))",
        f"T := $(wildcard trails/two/*/android*)\n{IN_TRAILS}$(notdir $(T))",
    ],
)
def test_a_path_that_is_lost_after_a_cd_breaks(text):
    assert_breaks("Makefile", text)


def test_a_path_that_is_written_for_the_directory_of_the_cd_is_judged_there():
    assert_repaired("Makefile", "T := two/*/«android.»trail.yaml\n" + IN_TRAILS + "$(T)")
    assert_no_break("Makefile", IN_APP + "*/*/ios.trail.yaml")
    assert_no_break("Makefile", f"T := $(shell cd app && ls */*/ios.trail.yaml)\n{GO}$(T)")


@pytest.mark.parametrize(
    "lines",
    [
        "HAVE := $(if $(T),yes,no)\nifeq ($(HAVE),yes)\nendif",
        "HAVE := $(if $(T),yes,no)\ninclude other.mk",
        "FIRST := $(word 1,$(T))",
        "SOME := $(wordlist 1,2,$(T))\n$(info $(SOME))",
        "NAMES := $(notdir $(T))",
        "ANY := $(or $(ONLY),$(T))\nexport DEVICE",
    ],
)
def test_a_variable_that_reaches_no_command_does_not_block_a_repair(lines):
    assert_repaired("Makefile", f"{FOUND}{lines}\n{GO}$(T)")


@pytest.mark.parametrize(
    "lines",
    [
        "export FIRST := $(word 1,$(T))",
        "FIRST := $(word 1,$(T))\nexport FIRST",
        "FIRST := $(word 1,$(T))\ninclude other.mk",
        "FIRST_ios := $(word 1,$(T))\nclean:\n\trm $(FIRST_$(DEVICE))",
        "NAME := $(notdir $(T))\nifeq ($(NAME),$(WANTED))\nendif",
        "GONE := $(shell rm $(T))",
    ],
)
def test_a_variable_that_no_recipe_reads_may_still_break(lines):
    assert_breaks("Makefile", f"{FOUND}{lines}\n{GO}$(T)")


def test_a_condition_that_asks_for_one_device_breaks():
    text = "IOS := $(if $(wildcard trails/two/pay/ios.trail.yaml),yes)\nifdef IOS\nendif"
    assert_breaks("Makefile", text, "two become one")
