import re
from pathlib import Path

import migrate.verify


def test_the_proof_imports_neither_the_merge_nor_its_model():
    sources = Path(migrate.verify.__file__).parent.glob("*.py")
    text = "\n".join(file.read_text(encoding="utf-8") for file in sources)
    imported = set(re.findall(r"(?:from|import) migrate\.(\w+)", text))
    assert imported == {"conversion", "findings", "lineage", "source", "verify"}
