"""A small unified repository without faults, and ways to write its kinds of file."""

import json


def waypoint(id_, *keys):
    blocks = (
        f"{key}:\n  required:\n    - selector: {{web: {{dataTestId: {key}}}}}\n" for key in keys
    )
    return f"id: {json.dumps(id_)}\n" + "".join(blocks)


def shortcut(id_, source, target, *keys, variant=None):
    ends = {"from": source, "to": target, **({"variant": variant} if variant else {})}
    lines = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in ends.items())
    return f"id: {json.dumps(id_)}\nshortcut:\n{lines}{_bodies(keys)}"


def trailhead(id_, target, *keys):
    return f"id: {id_}\ntrailhead:\n  to: {json.dumps(target)}\n{_bodies(keys)}"


def legacy(*texts, config=""):
    """A legacy trail in which a step that ends in `!` has a recording."""
    recording = "      recording:\n        tools:\n          - pressBack: {}\n"
    steps = (f"    - step: {text.rstrip('!')}\n{recording * text.endswith('!')}" for text in texts)
    return (config and f"- config: {{{config}}}\n") + "- prompts:\n" + "".join(steps)


def _bodies(keys):
    return "".join(f"{key}:\n  - shop_tap: {{on: {key}}}\n" for key in keys)


SHOP = {
    "shop/trailmap.yaml": "id: shop\n",
    "shop/waypoints/home.waypoint.yaml": waypoint("shop/home", "android", "ios"),
    "shop/waypoints/cart.waypoint.yaml": waypoint("shop/cart", "android", "ios"),
    "shop/waypoints/pay.waypoint.yaml": waypoint("shop/pay", "android"),
    "shop/trailheads/launch.trailhead.yaml": trailhead("launch", "shop/home", "android", "ios"),
    "shop/shortcuts/cart.shortcut.yaml": shortcut(
        "openCart", "shop/home", "shop/cart", "android", "ios"
    ),
    "shop/shortcuts/pay.shortcut.yaml": shortcut("pay", "shop/cart", "shop/pay", "android"),
    "trails/buy/trail.yaml": (
        "trail:\n"
        "  - verify: The cart shows\n"
        "    recording:\n"
        "      android:\n"
        "        - assertWaypoint: {waypoint: shop/cart}\n"
    ),
}

FIVE_STATES = """
    config:
      id: shop/pay
      devices:
        android: ANDROID_HOST
        ios: {driver: IOS_HOST}
        ios-ipad: {}
      skip:
        android: Not yet
        android-tablet: ""
    trailhead:
      step: Start
      recording:
        ios:
          signIn: {user: amy}
    trail:
      - step: Own
        maxRetries: 3
        recording:
          ios:
            - tap: {x: 1}
          ios-ipad:
            # wider
            - tap: {x: 2}
      - step: Nothing
        recording:
          ios: []
      - step: Never recorded
        recordable: false
        recording:
          ios: []
      - verify: Missing
        recording:
          android:
            - tap: {x: 3}
"""

EARLY = """
    config:
      devices: [android, ios]
    trailhead:
      step: Start
      recording:
        ios:
          - signIn: {}
          - pressBack: {}
    trail:
      - step: Pay
        ios:
          - tap: {x: 1}
"""
