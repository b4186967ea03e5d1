"""The files of a small trailmap, for the tests of generated scripts."""

MANIFEST = "shop/trailmap.yaml"
APP = "id: shop\ntarget:\n  platforms:\n    android: {}\n    ios: {}\n"
EDGE = "shop/shortcuts/go.shortcut.yaml"
ON_IOS = "shop/shortcuts/go.ios.shortcut.yaml"
SCRIPT = "shop/tools/generated/shop_go.ts"
TAP = "tapOnPoint: {x: 1, y: 2}"
SWIPE = "swipe: {direction: UP}"
JULY, OCTOBER = ("--target", "2026.07"), ("--target", "2026.10")


def edge(name="shop_go", header="", **bodies):
    """A shortcut. `tools=[...]` makes it flat, and `ios_ipad=[...]` is the key `ios-ipad`."""
    text = f"id: {name}\ndescription: Go.\nshortcut:\n  from: shop/home\n  to: shop/cart\n{header}"
    for key, calls in bodies.items():
        items = "".join(f"\n  - {call}" for call in calls) or " []"
        text += f"{key.replace('_', '-')}:{items}\n"
    return text


def listing(*names):
    return APP + "  tools:\n" + "".join(f"    - {name}\n" for name in names)
