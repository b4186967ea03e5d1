"""Small trails and shortcuts around a few calls, for the tests of upgrades."""

import yaml

ACCESSIBILITY = "ANDROID_ONDEVICE_ACCESSIBILITY"
INSTRUMENTATION = "ANDROID_ONDEVICE_INSTRUMENTATION"


def legacy(*calls, driver=None):
    """The first call is on line 6."""
    head = f"- config: {{{f'driver: {driver}' if driver else ''}}}\n"
    step = "- prompts:\n  - step: Go\n    recording:\n      tools:\n"
    return head + step + "".join(f"      - {call}\n" for call in calls)


def unified(key, *calls, devices=None):
    """The first call is on line 6."""
    head = f"config: {{{f'devices: {{{devices}}}' if devices else 'id: go'}}}\n"
    step = f"trail:\n  - step: Go\n    recording:\n      {key}:\n"
    return head + step + "".join(f"        - {call}\n" for call in calls)


def shortcut(*calls, name="shop_go"):
    """The first call is on line 5."""
    head = f"id: {name}\ndescription: Go.\nshortcut: {{from: shop/a, to: shop/b}}\ntools:\n"
    return head + "".join(f"  - {call}\n" for call in calls)


def old_tap(selector):
    return f"tapOnElementBySelector: {{selector: {{{selector}}}}}"


def new_tap(selector):
    return f"tapOnElementBySelector: {{nodeSelector: {{{selector}}}}}"


def data(text):
    return yaml.load(text, yaml.BaseLoader)


def recording(text):
    return data(text)["trail"][0]["recording"]
