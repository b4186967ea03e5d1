"""Tell when a node selector cannot find anything on the driver that replays it."""

from __future__ import annotations

from migrate.findings import Severity
from migrate.releases.tools import Vocabulary, old_selector
from migrate.upgrade.both_selectors import INSTRUMENTATION, first_block, lowered
from migrate.upgrade.devices import Device
from migrate.upgrade.sites import Site

_ACCESSIBILITY = "ANDROID_ONDEVICE_ACCESSIBILITY"
_WITHOUT_FALLBACK = ("tapOnElementBySelector", "assertVisibleBySelector")


def mismatch(site: Site, device: Device, known: Vocabulary) -> tuple[Severity, str] | None:
    """The severity and message if the call's `nodeSelector` finds nothing on the device's driver.

    It is only a warning while the command line may still choose a driver that fits.
    """
    selector = site.arguments.get("nodeSelector")
    if site.tool not in old_selector().tools or not isinstance(selector, dict):
        return None
    if device.driver == INSTRUMENTATION and not lowered(selector):
        return "error", (
            f"{INSTRUMENTATION} matches by text, id, index and relations, and this `nodeSelector` "
            f"has none. Add one, or pin {_ACCESSIBILITY}."
        )
    if site.tool not in _WITHOUT_FALLBACK or first_block(selector) != "androidMaestro":
        return None
    advice = "Record the step again, or write `androidAccessibility`."
    if device.driver == _ACCESSIBILITY:
        return "error", f"`androidMaestro` matches nothing on {_ACCESSIBILITY}. {advice}"
    if device.platform == "android" and not device.driver:
        cause = "`androidMaestro` matches nothing on Android's default driver, and none is pinned."
        has_choice = INSTRUMENTATION not in known.retired_drivers
        return "warning" if has_choice else "error", f"{cause} {advice}"
    return None
