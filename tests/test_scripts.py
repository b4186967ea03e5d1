import subprocess
import sys
from pathlib import Path

from legacy_tree import UNPLACED, contents, trail

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"


def script(name, *arguments):
    command = [sys.executable, SCRIPTS / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_several_repositories_get_one_summary(tree):
    tree(
        {
            "shop/pay/ios.trail.yaml": trail(1),
            "kiosk/smoke.trail.yaml": UNPLACED,
            "kiosk/trail-migrate.toml": "platform = 'android'",
            "a|b/smoke.trail.yaml": UNPLACED,
        }
    )
    before = contents(".")
    preview = script("convert_repositories.py", "shop", "kiosk")
    assert (preview.returncode, preview.stdout.count("| ready |"), contents(".")) == (0, 2, before)

    names = "shop", "kiosk", "a|b", "gone"
    assert script("convert_repositories.py", *names, "--apply", "--summary", "s.md").returncode == 1
    assert Path("s.md").read_text().splitlines()[2:] == [
        "| shop | converted | 1 | 0 | 1 |  |",
        "| kiosk | converted | 0 | 1 | 0 |  |",
        r"| a\|b | needs attention | 0 | 0 | 0 | 1 no-platform |",
        "| gone | failed: 'gone' does not exist | 0 | 0 | 0 |  |",
    ]


def test_the_benchmark_converts_its_own_tree_and_reports_each_figure():
    done = script("benchmark.py", "--bundles", "12", "--sample", "5", "--start-up-runs", "1")
    assert done.returncode == 0, done.stderr
    figures = [line.split()[0] for line in done.stdout.splitlines()[1:]]
    assert figures == ["convert", "baseline", "floor", "memory", "start-up"]
