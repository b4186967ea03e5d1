"""A git repository in which main has migrated, while the branch `late` has legacy files."""

import subprocess
from pathlib import Path

import oracle

TRAIL, ANDROID, IOS = "pay/trail.yaml", "pay/android.trail.yaml", "pay/ios.trail.yaml"
NAMED = "login.trail.yaml"


def legacy(first, *texts, config=""):
    """Return a legacy trail whose steps tap at `first`, and at the numbers after it."""
    lines = ["- config:", f"    {config}"] if config else []
    lines.append("- prompts:")
    for x, text in enumerate(texts or ("Find the book", "Borrow it", "Print the slip"), first):
        lines += [f"    - step: {text}", "      recording:", "        tools:"]
        lines.append(f"          - tapOnPoint: {{x: {x}, y: 1}}")
    return "\n".join(lines) + "\n"


FILES = {
    ANDROID: legacy(10),
    IOS: legacy(20),
    NAMED: legacy(40, "Type the card", "Type the pin", "Sign in", config="platform: ios"),
    "README.md": "Tests\n",
}
PACK = "trails/config/packs/shop"
MAP = "trails/config/trailmaps/shop"
WAYPOINT = """\
id: shop/cart
required:
  - selector: {androidAccessibility: {textRegex: Cart}}
"""
SHORTCUT = """\
id: shop_openCart
description: Open the cart.
shortcut: {from: shop/cart, to: shop/cart}
tools:
  - tapOnPoint: {x: 60, y: 1}
  - tapOnPoint: {x: 61, y: 1}
"""
PACK_FILES = {
    "trails/config/trailblaze.yaml": "targets: [shop]\n",
    f"{PACK}/pack.yaml": "id: shop\ntarget:\n  display_name: Shop\n  platforms:\n    android: {}\n",
    f"{PACK}/tools/seed.ts": "export const seed = 1;\n",
    f"{PACK}/waypoints/cart.waypoint.yaml": WAYPOINT,
    f"{PACK}/shortcuts/shop_openCart.shortcut.yaml": SHORTCUT,
}


class Team:
    """Works in the current directory, and runs the command line with `run`."""

    def __init__(self, run):
        self._run = run
        self.root = Path.cwd()

    def start(self, on_branch, on_main=None, files=None, convert=(), config=()):
        """Leave `late` checked out. By default, main turns Android's first tap into 19."""
        self.git("init", "-q", "-b", "main")
        for setting in ("user.name=t", "user.email=t@example.com", "core.editor=true", *config):
            self.git("config", *setting.split("=", 1))
        self.write(FILES | (files or {}))
        self.commit()
        self.git("branch", "late")
        self.run("convert", *convert)
        self.commit()
        if on_main:
            on_main()
        else:
            self.edit(TRAIL, "x: 10,", "x: 19,")
        self.commit()
        self.git("switch", "-q", "late")
        on_branch()
        self.commit()

    def git(self, *arguments, fails=False):
        done = subprocess.run(
            ["git", *arguments], cwd=self.root, capture_output=True, text=True, check=False
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout

    def run(self, *arguments, exit=0):
        result = self._run(*arguments)
        assert result.exit_code == exit, result.output
        return result.output

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", "Work")

    def merge(self, *flags, ref="main"):
        """Merge and commit, and return the files."""
        self.run("merge", ref, *flags)
        self.git("commit", "-q", "--no-edit")
        assert self.git("status", "--porcelain") == ""
        assert self.git("rev-parse", "HEAD^2") == self.git("rev-parse", ref)
        return self.git("ls-files").split()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def text(self, name):
        return (self.root / name).read_bytes().decode()

    def edit(self, name, old, new):
        assert old in self.text(name)
        self.write({name: self.text(name).replace(old, new)})

    def unmerged(self):
        return self.git("diff", "--name-only", "--diff-filter=U").split()

    def taps(self, device, name=TRAIL):
        actions, _ = oracle.behaviour({"trail.yaml": self.text(name)}, device)
        return [int(oracle.load(arguments)["x"]) for _, arguments in actions]
