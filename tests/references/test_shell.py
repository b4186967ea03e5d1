"""Shell scripts: what is repaired, what is a break, and what is none of our business."""

import pytest
from reviewed import assert_breaks, assert_no_break, assert_repaired, review, versions

RUN = "trailblaze run"
LLM = "⟦ --no-use-recorded-steps --no-save-recording⟧"


@pytest.mark.parametrize(
    "text",
    [
        "./upload @RATE",
        "./upload --trail=@RATE; echo done",
        'tool "$ROOT/@RATE" "$ROOT"/@SCAN',
        'tool "$(dirname "$0")/../@RATE"',
        "tool ${TRAIL:-@RATE}",
        "tool 'trails/gift card (new)/«ios.»trail.yaml'",
        "tool trails/gift\\ card\\ \\(new\\)/«ios.»trail.yaml trails/käse/«ios.»trail.yaml",
        "export TRAIL=@RATE",
        "rm -f @RATE",
        "test -f @SCAN || exit 1",
        "docker run -v $PWD:/work image /work/@RATE",
        "ls trails/one/*/@ANY | wc -l",
        "find trails/one -name '@ANY' | sort",
        'find ./trails/one trails/lab/tips -type f \\\n  -name "@ANY"',
        "find . -path './trails/one/@ANY'",
        "find trails/one | grep '«\\.»trail\\.yaml$'",
        "find trails/one | grep -F «.»trail.yaml",
        "git ls-files 'trails/one/@ANY' | xargs tool",
        "cd trails/one\nfind . -name '@ANY'",
        'cd "$(dirname "$0")/../trails/one" && ls */@ANY',
        'ROOT=$(git rev-parse --show-toplevel)\nls "$ROOT"/trails/one/*/@ANY',
        "PATTERN='@ANY'\nfind trails/one -name \"$PATTERN\"",
        'for d in trails/one/*/; do tool "${d}«android.»trail.yaml"; done',
        'for t in rate scan; do tool "trails/one/$t/«android.»trail.yaml"; done',
        "tool trails/one/*/«[ai]*.»trail.yaml",
        "tool trails/one/*/*«.»trail.@(yaml|yml)",
        "tool trails/one/*/*«.»{trail,smoke}.yaml",
        "tool trails/one/*/«android*»⟦trail.yaml⟧",
        "cat > suite.txt <<EOF\n@RATE\nEOF",
    ],
)
def test_a_rename_is_repaired(text):
    assert_repaired("ci/run.sh", text)


@pytest.mark.parametrize(
    "text",
    [
        f"{RUN} @RATE",
        f"{RUN} @IOS -d ios/ABC\n{RUN} @DROID --device=emulator-5554",
        f"{RUN}⟦ --device ios⟧ @IOS && {RUN}⟦ --device android⟧ @DROID",
        f'{RUN} @IOS --device "$UDID"',
        f"TRAILBLAZE_DEVICE=ios {RUN} @IOS",
        f"export TRAILBLAZE_DEVICE=ios\n{RUN} @IOS",
        f"timeout 20m ./{RUN}⟦ --device ios⟧ \\\n  --tags smoke \\\n  @IOS 2>&1 | tee log",
        f'F=@IOS\n[ -f "$F" ] || exit 1\necho "Running $F"\n{RUN}⟦ --device ios⟧ "$F"',
        f"if [ -f @IOS ]; then {RUN} @IOS -d ios; fi",
        f'for d in android ios; do {RUN} "trails/two/pay/«$d.»trail.yaml" -d "$d"; done',
        f'for d in {{android,ios}}; do {RUN} trails/two/*/«"$d".»trail.yaml -d $d; done',
        f'for f in trails/two/*/«ios.»trail.yaml; do {RUN}⟦ --device ios⟧ "$f"; done',
        f"find trails/two -name «ios.»trail.yaml -print0 | xargs -0 -n1 {RUN}⟦ --device ios⟧",
        f"find trails/two -name «ios.»trail.yaml -exec {RUN}⟦ --device ios⟧ {{}} \\;",
        f"ls trails/two/*/«ios.»trail.yaml | xargs -I{{}} sh -c '{RUN}⟦ --device ios⟧ {{}}'",
        f"find trails/one -name '@ANY' -not -path '*/scan/*' | xargs {RUN}",
        f"find trails -path '*/lab' -prune -o -path '*/one/*' -name '@ANY' -print | xargs {RUN}",
        f'go() {{\n  local trail="$1"; shift\n  {RUN} "$trail" "$@"\n}}\ngo @IOS -d ios',
        f'retry() {{ "$@" || "$@"; }}\nretry {RUN}⟦ --device ios⟧ @IOS',
        f'TB="{RUN}⟦ --device ios⟧"\n$TB @IOS',
        '"$TRAILBLAZE_BIN" run⟦ --device ios⟧ @IOS',
        f'ALL="@RATE @SCAN"\n{RUN} $ALL',
        f'bash -c "{RUN}⟦ --device ios⟧ @IOS"',
        """
dir="${TRAILS:-trails/one}"
files=()
while IFS= read -r file; do
  files+=("$file")
done < <(find "$dir" -type f -name "@ANY" ! -path "*/config/*" | sort)
[[ ${#files[@]} -eq 0 ]] && exit 1
cmd=(trailblaze trail "${files[@]}")
if [[ -n "$device" ]]; then cmd+=(--device "$device"); fi
"${cmd[@]}"
""",
        f'mapfile -t all < <(ls trails/one/*/@ANY)\nfor f in "${{all[@]}}"; do\n'
        f'  name=$(basename "$(dirname "$f")")\n  {RUN} "$f" > "logs/$name.log"\ndone',
        f"for f in trails/one/*/*; do\n  case $f in\n    @ANY) {RUN} $f;;\n  esac\ndone",
        f"find trails/one -name '@ANY' > all.txt\nwhile read f; do {RUN} $f; done < all.txt",
        f"find trails/two -name '@ANY' | xargs -n1 dirname | sort -u | xargs {RUN} -d ios",
        f"ls trails/one/*/@ANY | sed 's|/[^/]*$||' | xargs {RUN}",
        f'for t in $(ls trails/two); do {RUN} "trails/two/$t/«ios.»trail.yaml" -d ios; done',
        f'all=(trails/one/*/@ANY)\n{RUN} "${{all[@]:0:5}}"',
        f"{RUN}{LLM} @BLAZE --device ios",
        f'for f in trails/one/**/@ANY; do {RUN} $f > "$(basename "$(dirname $f)").log"; done',
        f"{RUN} @BLAZE -d ios --no-use-recorded-steps",
        f"{RUN}⟦ --no-use-recorded-steps⟧ @BLAZE -d ios --save-recording",
        f"{RUN}{LLM} trails/lab/draft/«blaze»⟦trail⟧.yaml",
        f"{RUN} $(find trails/lab -name '@ANY' -o -name blaze.yaml) -d ios",
        f"{RUN} trails/sizes/list/«ios-ipad.»trail.yaml -d ios/A\n"
        f"{RUN} trails/sizes/list/«ios-iphone.»trail.yaml -d ios/B",
    ],
)
def test_a_run_keeps_its_device_and_its_mode(text):
    assert_repaired("ci/run.sh", text)


@pytest.mark.parametrize(
    "text",
    [
        "yamllint trails/two/*/@ANY",
        "for f in trails/two/*/@ANY; do yamllint $f; done",
        "git add 'trails/two/@ANY'",
        "tar czf trails.tgz trails/two/*/@ANY",
        "git diff --name-only | grep -qE '^trails/two/.*«\\.»(trail|waypoint)\\.yaml$' && make",
    ],
)
def test_a_filter_of_whole_tests_is_repaired(text):
    assert_repaired("ci/run.sh", text)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('F=@IOS\nrm "$F"', "the two become one"),
        ("rm @SCAN", "the two become one"),
        ("./upload @IOS", "the two become one"),
        ("test -f @IOS", "the two become one"),
        ("git add @IOS", "the two become one"),
        ("find trails/two -name ios.trail.yaml -delete", "the two become one"),
        ("ls trails/two/*/@ANY | wc -l", "several files"),
        ("record > @RATE", "writes the file"),
        ("cp @RATE out/", "A copy"),
        ("adb -s x push @RATE /sdcard/", "A copy"),
        ("rsync -a --include='ios.trail.yaml' trails/ out/", "the two become one"),
        ("tool --pattern '*.trail.yaml'", "several files"),
        (f"{RUN} trails/two/pay/$(ls trails/two/pay | head -1)", "file's name"),
        (
            f"for d in android ios; do {RUN} trails/one/rate/$d.trail.yaml -d $d; done",
            "other tests",
        ),
        (f"cp -r trails/one/rate out\n{RUN} out/android.trail.yaml", "A copy"),
        ("yq '.[0].config' @RATE", "format changes"),
        ("sed -i s/a/b/ @RATE", "format changes"),
        ("grep -l skip trails/one/*/@ANY", "format changes"),
        ("for f in trails/one/*/*.yaml; do yq . $f; done", "format changes"),
        ("git show origin/main:@RATE", "format changes"),
        ("ls trails/lab/*/@ANY", "would also select trails/lab/draft"),
        ("tool trails/*/*/ios.trail.yaml", "two become one"),
        (f"{RUN} trails/*/*/ios.trail.yaml -d ios", "would also select"),
        (f"{RUN} @DROID @IOS", "several files"),
        (f"for f in trails/two/pay/{{android,ios}}.trail.yaml; do {RUN} $f; done", "several"),
        (f"for f in trails/two/*/*.yaml; do {RUN} $f; done", "several files"),
        (f"go() {{ {RUN} $1; }}\ngo @DROID\ngo trails/two/cart/ios.trail.yaml", "no longer"),
        (f"{RUN} @IOS -d android", "another platform"),
        (f"ls trails/one/*/*.yaml | xargs dirname | sort -u | xargs {RUN} -d ios", "replayed"),
        (f"{RUN} @IOS -d ios/A,ios/B", "no longer chooses"),
        (f'{RUN} @IOS "$@"', "needs --device ios"),
        (f"{RUN} @IOS flows/smoke.trail.yaml", "command of its own"),
        (f'{RUN} "${{1:-@IOS}}"', "command of its own"),
        (f'{RUN} @IOS ${{D:+--device "$D"}}', "no longer chooses"),
        (f"{RUN} trails/two/pay/$P.trail.yaml -d $P", "write trails/two/pay/trail.yaml."),
        (f"{RUN} trails/two/*/$P.trail.yaml", "*/trail.yaml, and pass the device with --device."),
        (f'{RUN} "trails/two/pay/$FLOW.yaml" -d ios', "write trails/two/pay/trail.yaml."),
        (
            f"{RUN} trails/{{one,two}}/*/$P.trail.yaml -d $P",
            "selects trails/one/rate, trails/one/scan for",
        ),
        ("tool trails/two/pay/$P.trail.yaml", "pay/trail.yaml, and name the device itself."),
        (f"{RUN} trails/one/rate/${{P:-android}}.trail.yaml", ""),
        (f"{RUN} @BLAZE -d ios --use-recorded-steps", "would replay"),
        (f"{RUN} @BLAZE @RATE -d android", "would replay"),
        (f"{RUN} trails/two/${{1:-pay}}/blaze.yaml -d ios", "As trails/two/${1:-pay}/trail.yaml"),
        (f"{RUN} @BLAZE", "pass --device with"),
        (
            f"{RUN} trails/sizes/list/ios-ipad.trail.yaml\n"
            f"{RUN} trails/sizes/list/ios-iphone.trail.yaml",
            "would be the same",
        ),
        (f"cmd=({RUN} -d $(basename @RATE .trail.yaml))\n${{cmd[@]}}", "file's name"),
        (f'{RUN} "$1" -d "$(basename "$1" .trail.yaml)"', "file's name"),
    ],
)
def test_any_other_use_is_a_break(text, said):
    assert_breaks("ci/run.sh", text, said)


@pytest.mark.parametrize(
    "body",
    [
        f"{RUN} $f -d $(basename $f .trail.yaml)",
        f"name=${{f##*/}}\n{RUN} $f -d ${{name%%.*}}",
        f"{RUN} $f > ${{f%.trail.yaml}}.log",
        f"{RUN} $f -d $(echo $f | cut -d/ -f4 | awk -F. '{{print $1}}')",
        f"[[ $f =~ android ]] && {RUN} $f",
        f"case ${{f##*/}} in android*) {RUN} $f;; esac",
        f"echo $f | grep -q android && {RUN} $f",
    ],
)
def test_a_name_that_is_taken_apart_is_a_break(body):
    assert_breaks("ci/run.sh", f"for f in trails/one/*/*.trail.yaml; do\n{body}\ndone")


@pytest.mark.parametrize(
    "text",
    [
        f"{RUN} kept/pay/ios.trail.yaml flows/smoke.trail.yaml trails/two/pay",
        "tool other/pay/ios.trail.yaml trails/two/repay/ios.trail.yaml",
        "cp trails/two/pay/ios.trail.yaml.bak trails/two/pay/ios.trail.yamlx",
        "find flows build/recordings -name '*.trail.yaml'",
        "cd flows\nls *.trail.yaml",
        "for f in flows/*.trail.yaml; do tool $(basename $f .trail.yaml); done",
        'find "$LOG_DIR" -name "*.trail.yaml" -delete',
        'd=$(mktemp -d)\ncp x "$d/android.trail.yaml"',
        'cp out "$name.trail.yaml"',
        "find trails/two -name '*.trail.yaml' -o -name trail.yaml | xargs tool",
        "ls 'trails/*/*/*trail.yaml' config/android*.yaml",
        "find . -name '*.yaml' | xargs cat",
        "find trails -type f | xargs tool; cp -r trails/* out; rm -rf trails/two/*",
        'echo "No *.trail.yaml files, such as @IOS" >&2',
        'die "Record @IOS first"',
        'git commit -m "Record @IOS again"',
        "cat <<EOF\nUsage: $0 [trail], such as @IOS\nEOF",
        "git show v1.2:@IOS; git checkout 0a1b2c3d -- @IOS",
        "curl https://example.com/o/r/raw/0a1b2c3d/@IOS",
        'case "$1" in ios*) d=ios;; android*) d=android;; esac',
        "# rm @IOS",
        '[ -d "$1" ] && d=$1 || d=lib/versions\nfor v in "$d"/*; do tool "${v##*/}"; done',
        'ls "$SIMULATORS" | grep -v ios | xargs tool; find "$1" -type f | grep android | xargs rm',
    ],
)
def test_what_names_no_moving_file_stops_nothing(text):
    assert_no_break("ci/run.sh", text)


def test_a_path_is_followed_into_the_script_that_gets_it():
    script = "ci/go.sh @IOS ios"
    assert_repaired("a.sh", script, others={"ci/go.sh": f'{RUN} "$1" --device "$2"'})
    assert_breaks("a.sh", script, "--device ios", others={"ci/go.sh": f'{RUN} "$1"'})
    by_name = {"ci/go.sh": f"{RUN} $1 -d $(basename $1 | cut -d. -f1)"}
    assert_breaks("a.sh", "ci/go.sh @RATE", "file's name", others=by_name)


def test_a_program_of_the_repository_that_parses_the_file_is_a_break():
    others = {"lint.py": "print(yaml.safe_load(open(sys.argv[1]))[0])"}
    assert_breaks("a.sh", "python3 lint.py @RATE", "format changes", others=others)


def test_a_list_is_followed_into_the_script_that_reads_it():
    others = {"smoke.txt": versions("@RATE\n")[0]}
    assert_no_break("a.sh", f"xargs {RUN} < smoke.txt", others=others)
    by_name = "while read f; do tool $(basename $f); done < smoke.txt"
    assert_breaks("a.sh", by_name, "file's name", others=others)


def test_one_script_can_have_a_repair_and_a_break():
    before, after = versions("tool @RATE\nrm trails/two/pay/ios.trail.yaml")
    text, (note,) = review("a.sh", before)
    assert (text, note.offset) == (after, before.index("trails/two"))


@pytest.mark.parametrize(
    "text",
    [
        "grep -rn --include='*.trail.yaml' 'platform: android' trails/one",
        "grep -rn --include '*.trail.yaml' 'platform: android' trails/one",
        "grep -r -A 3 platform --include='*.trail.yaml'",
        "grep -r --regexp=platform --include='*.trail.yaml' trails flows",
        "grep -r --include='*.trail.yaml' platform flows $MORE",
        "rg -g '*.trail.yaml' platform trails/one",
        "rg --glob='*.trail.yaml' platform trails/one",
        "grep -rl 'platform: android' trails/one | xargs trailblaze run -d android",
        "! grep -r --include='*.trail.yaml' password app/trails",
        "! grep -r --include='*.trail.yaml' password ../clone/trails",
        "git clone . app; ! grep -r --include='*.trail.yaml' password app",
        "grep -rl smoke repo/trails | xargs tool",
        "cd trails && grep -rl smoke . | xargs tool",
        "cd trails && rg -l -m 1 smoke | xargs tool",
        "git grep -l smoke trails | xargs tool",
        "git grep --name-only -e smoke HEAD -- trails | xargs tool",
        "grep -r --files-with-matches smoke trails | xargs tool",
        "grep --recursive --files-without-match --regexp smoke trails | xargs tool",
        "grep -rl smoke trails > list",
        "git -C trails grep -l smoke | xargs tool",
        "trailblaze run -d ios $(grep -rl smoke . | xargs dirname)",
        "grep -rl smoke trails/* | xargs tool",
        "find trails -type f | xargs grep -l smoke | xargs tool",
        "grep -rL '<<<<<<<' trails | wc -l",
        "grep -rl 'platform: ios' trails | grep -q .",
        "grep -rq 'platform: ios' trails && make ios",
        "grep -rl smoke . | xargs trailblaze run -d ios",
        "git grep -l smoke > list; while read -r f; do trailblaze run -d ios $f; done < list",
        "trailblaze run -d ios $(grep -r smoke trails | cut -d: -f1 | sort -u)",
        "grep -rl smoke . | grep -F .trail.yaml | xargs tool",
        "for f in $(rg -l smoke); do tool $(basename $f .trail.yaml); done",
    ],
)
def test_a_recursive_grep_reads_the_trails(text):
    assert_breaks("ci.sh", text, "This reads the file")


@pytest.mark.parametrize(
    "text",
    [
        "grep -rn --include='smoke.trail.yaml' password flows",
        "grep -rl 'x: 3' flows | wc -l",
        "git grep -l TODO -- '*.kt' | xargs ktlint",
        "git grep -l TODO | grep -v ios | xargs rm",
        "git grep -l 'ios:' -- '*/trail.yaml' | xargs trailblaze run -d ios",
        "grep -l 'ios:' trails/*/*/trail.yaml | xargs trailblaze run -d ios",
        "grep -rl TODO src/trailblaze | wc -l",
        "grep -rn TODO trails | sort",
        "grep -rl 'https://example.com' trails > /dev/null",
        "if grep -rl '<<<<<<<' trails | grep -q .; then exit 1; fi",
        "git grep -lE '^(<{7}|={7}|>{7})( |$)' trails > conflicts.txt",
        "rg --files trails | wc -l",
        "grep -rl --include='*.kt' password trails | wc -l",
        "grep -rl --include=trail.yaml 'ios:' trails | xargs trailblaze run -d ios",
        "grep -rl TODO . | wc -l",
    ],
)
def test_a_recursive_grep_of_other_files_is_left_alone(text):
    assert_no_break("ci.sh", text)


@pytest.mark.parametrize(
    "text",
    [
        "rg --files -g '«android.»trail.yaml' trails/two | xargs trailblaze run -d android",
        "rg --files --glob=«android.»trail.yaml trails/two | xargs trailblaze run -d android",
        "cd trails/one; rg --files -g '@ANY' | xargs tool",
    ],
)
def test_a_search_that_does_not_depend_on_the_format_is_repaired(text):
    assert_repaired("ci.sh", text)


def test_a_search_for_conflict_markers_is_a_filter():
    moves = {"trails/pay/ios.trail.yaml": "trails/pay/trail.yaml"}
    assert_repaired("ci.sh", "! grep -r --include='@ANY' '^<<<<<<< ' trails", moves=moves)


def test_the_files_that_ripgrep_lists_are_judged_by_their_use():
    assert_breaks("ci.sh", "rg --files -g ios.trail.yaml trails/two | xargs rm", "two become one")


def test_a_path_below_what_a_search_found_is_followed():
    assert_breaks("ci.sh", "for d in $(find trails -name pay); do rm $d/ios.trail.yaml; done")


@pytest.mark.parametrize(
    "body",
    [
        "(cd trails && trailblaze run -d android ${f#trails/})",
        "g=${f#trails/}; (cd trails && trailblaze run -d android $g)",
    ],
)
def test_a_path_without_its_start_is_followed_into_that_directory(body):
    assert_repaired("ci.sh", f"for f in trails/two/*/«android.»trail.yaml; do {body}; done")
