"""Ids and file names without their platform."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from migrate.conversion import SUFFIXES, Kind
from migrate.lineage import Lineage
from migrate.model.platform import PLATFORM_SPELLINGS


def platform_words(classifiers: Iterable[str], lineage: Lineage) -> list[str]:
    """What may stand for these in a name, longest first. On Android, `web` is just a word."""
    names = {name for key in classifiers for name in lineage.chain(key)}
    names |= {word for word, platform in PLATFORM_SPELLINGS.items() if platform in names}
    return sorted(names, key=lambda name: (-len(name), name == "compose", name))


def without_part(waypoint_id: str, words: Collection[str]) -> str:
    """The id without its first part that is one of `words`: `shop/ios/cart` gives `shop/cart`."""
    parts = waypoint_id.split("/")
    at = next((at for at, part in enumerate(parts) if part.lower() in words), len(parts))
    return "/".join(parts[:at] + parts[at + 1 :])


def without_word(name: str, words: Sequence[str]) -> str:
    """The name without one of `words`.

    `shop_ios_openCart`, `shop_iosOpenCart` and `shop_openCartIOS` give `shop_openCart`.
    """
    word = "(?i:{})".format("|".join(re.escape(w).replace(r"\-", "[-_]") for w in words))
    places = (
        rf"[-_.]{word}(?![^-_.])|^{word}[-_.]",
        rf"(?<![^-_.]){word}(?P<next>[A-Z])",
        rf"(?<=[a-z\d])(?=[A-Z]|iOS){word}(?![a-z])",
    )
    match = next(filter(None, (re.search(place, name) for place in places)), None)
    if not match:
        return name
    initial = match.groupdict().get("next", "")
    initial = initial if match[0][0].isupper() else initial.lower()
    return name[: match.start()] + initial + name[match.end() :]


def merged_path(
    kind: Kind, paths: Sequence[str], words: Sequence[str], can_create: Callable[[str], bool]
) -> str:
    """The first file's name without its platform, in the twins' nearest common directory."""
    own, name = posixpath.split(paths[0])
    name = without_word(name.removesuffix(SUFFIXES[kind]), words) + SUFFIXES[kind]
    common = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    # Trailblaze looks only below waypoints/, shortcuts/ and trailheads/.
    is_found = kind in common.split("/") or kind not in own.split("/")
    places = (posixpath.join(place, name) for place in ([common, own] if is_found else [own]))
    return next((path for path in places if path in paths or can_create(path)), paths[0])
