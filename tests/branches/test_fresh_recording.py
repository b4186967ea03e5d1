"""Outside a merge, a legacy file beside trail.yaml is a new recording, and wins for its device."""

import pytest
from branches.team import ANDROID, TRAIL, legacy

from migrate import convert_texts

EXISTING = """\
trail:
  - step: Allow alerts
    recording:
      android: OLD
      ios: [tapOnPoint: {x: 1, y: 1}]
  - step: Pay
    recording:
      android: [tapOnPoint: {x: 2, y: 1}]
      ios: [tapOnPoint: {x: 3, y: 1}]
"""


@pytest.mark.parametrize(("old", "is_news"), [("[]", False), ("[hideKeyboard: {}]", True)])
def test_a_step_that_it_lacks_is_reported_only_if_it_ran(old, is_news):
    result = convert_texts({TRAIL: EXISTING.replace("OLD", old), ANDROID: legacy(7, "Pay")})
    assert "x: 7," in result.files[TRAIL] and ANDROID not in result.files
    assert ("padded-step" in {found.code for found in result.findings}) == is_news
