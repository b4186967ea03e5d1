import re
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]


def test_before_and_after_are_a_golden_case():
    blocks = re.findall(r"```yaml\n(.*?)```", (PROJECT / "README.md").read_text("utf-8"), re.S)
    for block, side in zip(blocks, ("before", "after"), strict=True):
        files = sorted((PROJECT / "golden/readme" / side / "pay").iterdir())
        assert block == "\n".join(f"# pay/{f.name}\n{f.read_text('utf-8')}" for f in files)
