"""Take the platform out of ids and file names: `shop_ios_openCart` becomes `shop_openCart`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from migrate.conversion import SUFFIXES, Kind
from migrate.lineage import Lineage
from migrate.model.keyed import KeyedFile
from migrate.model.platform import PLATFORM_SPELLINGS


def find_shared_id(file: KeyedFile, lineage: Lineage) -> str:
    """Return the id that a keyed file would share with its twins: its own, less the platform."""
    words = list_platform_words(file.bodies, lineage)
    if file.is_waypoint:
        return remove_part(file.id, words)
    return remove_word(file.id, words)


def list_platform_words(classifiers: Iterable[str], lineage: Lineage) -> list[str]:
    """Return the words that may stand for these classifiers in a name.

    Only a file's own platforms count: in `shop_android_openWeb`, `web` is just a word.
    """
    words: set[str] = set()
    for classifier in classifiers:
        words.update(lineage.chain(classifier))
    for spelling, platform in PLATFORM_SPELLINGS.items():
        if platform in words:
            words.add(spelling)
    # Longest first, so that `ios-ipad` goes whole. `compose` is also a verb, so it comes late.
    return sorted(words, key=lambda word: (-len(word), word == "compose", word))


def remove_part(waypoint_id: str, words: Collection[str]) -> str:
    """Return the id without its first part that is in `words`: `shop/ios/cart` is `shop/cart`."""
    parts = waypoint_id.split("/")
    for index, part in enumerate(parts):
        if part.lower() in words:
            del parts[index]
            break
    return "/".join(parts)


def remove_word(name: str, words: Sequence[str]) -> str:
    """Return a tool's or a file's name without one of `words`."""
    spellings = [re.escape(word).replace(r"\-", "[-_]") for word in words]
    word = f"(?i:{'|'.join(spellings)})"

    # Between separators: shop_ios_openCart, ios_openCart.
    if match := re.search(rf"[-_.]{word}(?![^-_.])|^{word}[-_.]", name):
        return name[: match.start()] + name[match.end() :]
    # Opening a camel-case part: shop_iosOpenCart. The next word takes over its case.
    if match := re.search(rf"(?<![^-_.]){word}(?P<initial>[A-Z])", name):
        initial = match["initial"]
        if not match[0][0].isupper():
            initial = initial.lower()
        return name[: match.start()] + initial + name[match.end() :]
    # Later in a camel-case part: shop_openCartIOS, shop_openiOSCart.
    if match := re.search(rf"(?<=[a-z\d])(?=[A-Z]|iOS){word}(?![a-z])", name):
        return name[: match.start()] + name[match.end() :]
    return name


def choose_merged_path(
    kind: Kind, paths: Sequence[str], words: Sequence[str], can_create: Callable[[str], bool]
) -> str:
    """Return the merged file's path: the first twin's name, without its platform.

    It goes in the twins' nearest common directory, or else in the first twin's directory. If
    neither place is free, the first twin keeps its path.
    """
    own_directory, name = posixpath.split(paths[0])
    name = remove_word(name.removesuffix(SUFFIXES[kind]), words) + SUFFIXES[kind]
    common = posixpath.commonpath([posixpath.dirname(path) for path in paths])
    # Trailblaze looks only below waypoints/, shortcuts/ and trailheads/.
    would_be_hidden = kind in own_directory.split("/") and kind not in common.split("/")
    directories = [common, own_directory]
    if would_be_hidden:
        directories = [own_directory]
    for directory in directories:
        path = posixpath.join(directory, name)
        if path in paths or can_create(path):
            return path
    return paths[0]
