"""Take out of a step's text what only its own file says: its number, and its device's name.

"3. Sign in to the Android app" in android.trail.yaml and "4. Sign in to the iOS app" in
ios.trail.yaml have one plain text, and so are one step.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from migrate.lineage import ALL, Lineage
from migrate.model.trail import Step
from migrate.pairing.track import Track

_STAND_IN = "app"  # for a device's name; to the comparison of words it says nothing
_OTHER_NAMES = {
    "android": ("pixel",),
    "ios": ("iphone", "ipad", "ipados"),
    "web": ("browser",),
}
# They belong to the name before them, as in "iOS simulator". Alone, they may be what a step is
# about: "Enter the phone number".
_KINDS_OF_DEVICE = ("phone", "tablet", "device", "emulator", "simulator")

_STEP_WORD = "(?:step|paso|passo|etapa|étape|schritt|stap|шаг|手順|ステップ|步骤|步驟|단계)"
_LEADING_ORDINAL = re.compile(
    rf"{_STEP_WORD} ?\d+(?:[./]\d+)*[a-z]?\b[\s.):\uff1a\u2013-]*"  # "Step 3:", "Step 2/5 -"
    r"|[(\[#]?\d{1,3}(?:\.\d+)*[a-z]?"  # "3.", "(3)", "2.1)", "3 -", but not "3.5 kg" or "7:30"
    r"(?:[.)\]:\u3001\uff0e\uff09]| [\u2013-] )(?!\d)\s*",
    re.IGNORECASE,
)
_TRAILING_ORDINAL = re.compile(rf"\({_STEP_WORD} \d+\)$", re.IGNORECASE)  # "(step 3)"


def find_plain_texts(tracks: Sequence[Track], lineage: Lineage) -> dict[Step, str]:
    """Return the plain text of each step for which it is not the step's text."""
    unnumbered = {}
    unnamed = {}
    # If the iOS file says "Choose Android" too, the name is what that step is about.
    shared_as_written = set()
    for track in tracks:
        names = _compile_names(_list_own_names(track, lineage))
        is_numbered = _is_numbered(track.steps)
        for step in track.steps:
            text = step.text
            if is_numbered:
                text = _strip_ordinal(text) or text
            unnumbered[step] = text
            unnamed[step] = names.sub(_STAND_IN, text)
            if track.role == "device" and unnamed[step] == text:
                shared_as_written.add(text)

    plain_texts = {}
    for step, text in unnumbered.items():
        if text not in shared_as_written:
            text = unnamed[step]
        if text != step.text:
            plain_texts[step] = text
    return plain_texts


def _is_numbered(steps: Sequence[Step]) -> bool:
    """Return whether the file numbers its steps. A stray "1. Mai wählen" is a date."""
    texts = [step.text for step in steps if step.text]
    numbered = [text for text in texts if _strip_ordinal(text) != text]
    return len(numbered) >= 2 and 2 * len(numbered) >= len(texts)


def _strip_ordinal(text: str) -> str:
    """Return a step's text without its number."""
    if leading := _LEADING_ORDINAL.match(text):
        text = text[leading.end() :]
    if text.endswith(")"):
        text = _TRAILING_ORDINAL.sub("", text).rstrip()
    return text


def _list_own_names(track: Track, lineage: Lineage) -> frozenset[str]:
    """Return the words by which a file may call the devices that it is for."""
    names: set[str] = set()
    for key in track.keys:
        for classifier in lineage.chain(key):
            names.update((classifier, *_OTHER_NAMES.get(classifier, ())))
    return frozenset(names - {ALL})


@lru_cache(maxsize=256)
def _compile_names(names: frozenset[str]) -> re.Pattern[str]:
    """Return a pattern for a run of the names, such as "iOS iPad" or "Android phone"."""
    if not names:
        return re.compile("(?!)")
    longest_first = sorted(names, key=len, reverse=True)
    name = "|".join(map(re.escape, longest_first))
    follower = "|".join((name, *_KINDS_OF_DEVICE))
    # `\b` would miss a name in a language without spaces. An id or a template is left as it is.
    return re.compile(
        rf"(?<![a-z0-9_./{{])(?:{name})(?:[ -](?:{follower}))*(?![a-z0-9_]|\.[a-z])", re.IGNORECASE
    )
