"""`verify` passes whatever `convert` wrote, and finds nothing lost in it."""

import pytest
import trees

from migrate import convert_texts
from migrate.compare import compare
from migrate.settings.load import load_settings

LOSSES = {"comment-lost", "value-lost", "reworded", "no-platform"}


@pytest.mark.slow
@pytest.mark.parametrize("drop_unused", [False, True])
def test_invented_trees(tmp_path, drop_unused):
    judged = 0
    for seed in range(60):
        files, options, _ = trees.invent(seed)
        options = {**options, "drop_unused": drop_unused}
        if not (result := convert_texts(files, **options)).ok:
            continue
        old, new = (tmp_path / str(seed) / name for name in ("old", "new"))
        for place, texts in ((old, files), (new, result.files)):
            place.mkdir(parents=True)
            for name, text in texts.items():
                (place / name).write_bytes(text.encode())
        with compare([new], str(old), load_settings(None, options)) as comparison:
            found = [f for f in comparison.findings if f.severity == "error" or f.code in LOSSES]
            assert found == [], seed
            judged += len(comparison.verdicts)
    assert judged > 30
