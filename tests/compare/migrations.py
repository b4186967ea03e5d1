"""Small files before and after a migration, and what `verify` said of them."""

import json
import subprocess


def _tap(x):
    return f"{{tapOnPoint: {{x: {x}, y: 0}}}}"


def legacy(x, config=""):
    head = f"- config: {{{config}}}\n" if config else ""
    return head + f"- prompts:\n  - step: Pay\n    recording: {{tools: [{_tap(x)}]}}\n"


def unified(config="", **taps):
    head = f"config: {{{config}}}\n" if config else ""
    bodies = (f"      {k.replace('_', '-')}: [{_tap(x)}]\n" for k, x in taps.items())
    return head + "trail:\n  - step: Pay\n    recording:\n" + "".join(bodies)


LLM = "- prompts: [{step: Pay}]\n"
BUNDLE = {"pay/android.trail.yaml": legacy(1), "pay/ios.trail.yaml": legacy(2)}
MERGED = unified(android=1, ios=2)
EDGE = "id: open\nshortcut: {from: shop/home, to: shop/cart}\n"
EDGES = {
    "s/a/open.android.shortcut.yaml": EDGE + "tools: [{tap: {x: 1}}]\n",
    "s/i/open.ios.shortcut.yaml": EDGE + "tools: [{tap: {x: 2}}] # the tab\n",
}
MERGED_EDGE = EDGE + "android: [{tap: {x: 1}}]\nios: [{tap: {x: 2}}] # the tab\n"
FLAT_WAYPOINT = "id: shop/cart\nrequired: [{iosMaestro: {text: Cart}}]\n"
WAYPOINT = "id: shop/cart\nios:\n  required: [{iosMaestro: {text: Cart}}]\n"


def outcome(result):
    findings = json.loads(result.stdout)["findings"]
    told = {f"{f['severity']} {f['code']} {f['path'].removeprefix('new/')}" for f in findings}
    return result.exit_code, *sorted(told)


def git(*arguments):
    identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def commit():
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "Before")
