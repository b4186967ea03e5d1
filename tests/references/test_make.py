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
