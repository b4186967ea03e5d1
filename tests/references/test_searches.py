"""Which searches by `grep` and its like read the trails, and which of those would change."""

import pytest
from reviewed import assert_breaks, assert_no_break, review

RUN = "trailblaze run -d android"
LISTS = {"smoke.txt": "trails/two/pay\n", "suites/nightly": "trails/two/cart\n"}


@pytest.mark.parametrize(
    "loop",
    [
        "for d in trails/two/*/; do",
        "for d in trails/two/*; do",
        "for d in trails/two/pay trails/two/cart; do",
        "for d in $(ls -d trails/two/*/); do",
        "for d in $(ls -d trails/two/*); do",
        "for d in $(find trails/two -mindepth 1 -maxdepth 1); do",
        "for t in $(ls trails/two); do d=trails/two/$t;",
        "find trails -type d | while read -r d; do",
        "for d in $(find trails -name '*.yaml' | xargs dirname | sort -u); do",
    ],
)
@pytest.mark.parametrize(
    "search",
    [
        "grep -rq -- '- prompts:' \"$d\"",
        "grep -rq -- '- prompts' \"$d\"",
        "grep -rq -e '- prompts:' -- \"$d\"",
        "git grep -q -- '- prompts:' \"$d\"",
        "rg -q 'platform: ios' \"$d\"",
    ],
)
def test_a_search_gets_its_trails_from_the_variable_of_a_loop(loop, search):
    assert_breaks("ci.sh", f'{loop} {search} || continue; {RUN} "$d"; done', "This reads the file")


@pytest.mark.parametrize(
    "search",
    [
        "rg -v '^#' smoke.txt",
        "rg -v '^#' suites/nightly",
        "rg -v '^#' failed.log",
        "grep -r pay smoke.txt",
        "git grep -h '^trails/' -- smoke.txt",
        "git grep -h '^trails/' HEAD -- smoke.txt",
        "git grep -h -e '^trails/' HEAD -- suites",
        "grep -rhv '^#' suites/",
        "grep -r --no-filename -v '^#' suites/",
        "rg -I -v '^#' suites/",
        "grep -rh '^FAIL' logs/ | cut -d' ' -f2",
    ],
)
def test_a_search_of_lists_or_logs_reads_no_trail(search):
    assert_no_break("ci.sh", f"{RUN} $({search})", others=LISTS)


@pytest.mark.parametrize("program", ["rg", "git grep -h", "grep -rh"])
def test_the_paths_of_a_list_are_followed_through_any_search(program):
    others = {"smoke.txt": "trails/two/pay/android.trail.yaml\ntrails/two/pay/ios.trail.yaml\n"}
    script = "trailblaze run $({} -v '^#' smoke.txt)"
    _, expected = review("ci.sh", script.format("grep"), others=others)
    _, notes = review("ci.sh", script.format(program), others=others)
    assert [note.message for note in notes] == [note.message for note in expected]
    assert "smoke.txt" in notes[0].message


@pytest.mark.parametrize(
    "search",
    [
        "grep -rhl smoke .",
        "grep -rI smoke . | cut -d: -f1",
        "grep -rl smoke smoke.txt app",
        "git grep -l smoke HEAD --",
        "grep -rho 'pay.*' trails",
    ],
)
def test_a_search_that_may_print_from_trails_to_a_run_breaks(search):
    assert_breaks("ci.sh", f"{RUN} $({search})", "This reads the file", others=LISTS)


@pytest.mark.parametrize(
    "arguments",
    [
        "'platform: ios'",
        "platform",
        "-i 'PLATFORM:'",
        "'[Pp]latform:'",
        "'^ *skip:'",
        r"'^\s*driver:\s'",
        "-E '(TODO|skip):'",
        r"'TODO:\|driver:'",
        "'ios-ipad:'",
        "'selector:'",
        "'playwright_click:'",
        "'idRegex: pay'",
        "'^    owner:'",
        "-E '^ {4}owner:'",
        "'^- '",
        '"$KEY:"',
    ],
)
def test_a_search_for_a_key_that_changes_breaks(arguments):
    assert_breaks("ci.sh", f"grep -rq {arguments} trails && make", "This reads the file")


@pytest.mark.parametrize(
    "arguments",
    [
        "'TODO:'",
        "-i 'todo:'",
        "'# TODO: skip this step'",
        "-E 'TODO:|FIXME:'",
        "-E '(TODO|FIXME):'",
        "-E 'password: |AKIA'",
        "'^ *password:'",
        "'^[[:space:]]*password:'",
        "'[[:blank:]]$'",
        "'https://example.com'",
        "'localhost:8080'",
    ],
)
def test_a_search_for_another_word_with_a_colon_is_left_alone(arguments):
    assert_no_break("ci.sh", f"! grep -rn {arguments} trails")


def test_the_directories_that_ls_prints_need_no_edit():
    assert_no_break("ci.sh", f'for d in $(ls -d trails/two/*/); do {RUN} "$d"; done')
