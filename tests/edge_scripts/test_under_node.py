"""Generated scripts run under Node, against a strict stand-in for the SDK, and pass `tsc`.

What each should call is worked out here from the YAML, with PyYAML and none of the product.
"""

import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from scripted_shop import APP, EDGE, MANIFEST, SWIPE, TAP, edge

from migrate import convert_texts
from migrate.releases.tools import load_script_rules, load_vocabulary, parse_signature

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ("node", "esbuild", "tsc"))), reason="needs node, esbuild and tsc"
    ),
]

SDK = Path(__file__).parent / "sdk"
OWN_TOOLS = ("shop_seed", "shop-odd.name")
TOKEN = re.compile(r"\{\{\s*params\.(\w+)\s*\}\}")
DROPPED = object()


def list_catalogue():
    """Return what each tool of July takes and needs. The shop's own take anything."""
    catalogue = {name: {"takes": None, "needs": []} for name in OWN_TOOLS}
    for name, text in load_vocabulary("2026.07").tools.items():
        arguments = parse_signature(text)
        takes = list(arguments.types)
        if name in load_script_rules().taking_reasoning:
            takes.append("reasoning")
        catalogue[name] = {"takes": takes, "needs": arguments.required}
    return catalogue


CATALOGUE = list_catalogue()


def job(tool, device, given=None, failing=None):
    """A device with a hyphen reports its classifiers, and a bare platform does not."""
    if isinstance(device, str):
        segments = device.split("-")
        device = {"platform": segments[0]}
        if len(segments) > 1:
            device["classifiers"] = segments
    return {"tool": tool, "device": device, "input": given, "failing": failing}


@pytest.fixture
def execute(tmp_path_factory):
    """Compile and bundle all scripts among the files in one go, and return what each job did."""

    def run(files, jobs):
        place = tmp_path_factory.mktemp("scripts")
        shutil.copy(SDK / "index.ts", place / "sdk.ts")
        exports = []
        for path, text in files.items():
            if "/generated/" in path:
                name = Path(path).stem
                (place / f"{name}.ts").write_bytes(text.encode())
                # Trailblaze passes over a file in which this finds no tool, or several.
                found = re.findall(r"(?m)^\s*export\s+const\s+(\w+)\s*=\s*trailblaze\.tool", text)
                assert found == [name]
                exports.append(f'export {{ {name} }} from "./{name}";\n')
        (place / "all.ts").write_text("".join(exports))
        options = dict.fromkeys(["strict", "noEmit", "noUnusedLocals", "noImplicitReturns"], True)
        options |= {"target": "es2020", "module": "es2020", "lib": ["es2020"], "types": []}
        options["paths"] = {"@trailblaze/scripting": ["./sdk.ts"]}
        (place / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
        call(["tsc", "--project", "."], place)
        bundling = ["--bundle", "--format=esm", "--target=es2020", "--outfile=all.mjs"]
        call(["esbuild", "all.ts", *bundling], place)
        request = {"bundle": str(place / "all.mjs"), "catalogue": CATALOGUE, "jobs": jobs}
        request["uncallable"] = load_script_rules().uncallable
        return json.loads(call(["node", SDK / "run.mjs"], place, json.dumps(request)))

    return run


def call(command, place, stdin=""):
    program = [shutil.which(command[0]), *command[1:]]
    done = subprocess.run(program, cwd=place, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def converted(files, **options):
    done = convert_texts({MANIFEST: APP, **files}, **options)
    assert done.ok, [found for found in done.findings if found.severity == "error"]
    return done.files


# What a flat body does


def as_text(value):
    """Return JSON with each number and boolean as text, as Trailblaze decodes it."""
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_text(item) for item in value]
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return value


def expand(flat, given):
    """Return the calls of a flat edge for these arguments, or None if it refuses them."""
    values = {}
    for parameter in flat.get("parameters", []):
        value = given.get(parameter["name"])
        if value is None and parameter.get("required") != "false":
            return None
        values[parameter["name"]] = parameter.get("default", DROPPED) if value is None else value
    calls = []
    for item in fill(flat["tools"], values):
        name, arguments = next(iter(item.items()))
        arguments = arguments or {}
        takes = CATALOGUE[name]["takes"]
        if takes is not None:
            arguments = {key: arguments[key] for key in arguments if key in takes}
        if name == "pressBack":
            name, arguments = "mobile_maestro", {"commands": ["back"]}
        if name == "mobile_maestro":
            commands = arguments["commands"]
            arguments["commands"] = [{it: {}} if isinstance(it, str) else it for it in commands]
        calls.append({name: arguments})
    return as_text(calls)


def fill(value, values):
    if isinstance(value, dict):
        filled = {key: fill(item, values) for key, item in value.items()}
        return {key: item for key, item in filled.items() if item is not DROPPED}
    if isinstance(value, list):
        filled = [fill(item, values) for item in value]
        return [item for item in filled if item is not DROPPED]
    if whole := TOKEN.fullmatch(value):
        return values[whole[1]]
    return TOKEN.sub(lambda token: render(values[token[1]]), value)


def render(value):
    if value is DROPPED:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


# The corpus


def test_every_edge_of_the_corpus_makes_the_calls_of_its_flat_body(shared, execute):
    root = shared / "corpus/legacy"
    files = {}
    for pattern in ("trailmap.yaml", "*.shortcut.yaml", "*.trailhead.yaml"):
        for path in root.rglob(pattern):
            files[path.relative_to(root).as_posix()] = path.read_text("utf-8")
    edges = [yaml.load(files[path], yaml.BaseLoader) for path in files if "map.yaml" not in path]
    assert len(edges) > 80
    # July upgrades nothing in these, so the calls stay comparable.
    results = execute(converted(files), [job(flat["id"], "ios") for flat in edges])
    for flat, result in zip(edges, results, strict=True):
        assert (as_text(result["calls"]), result["error"]) == (expand(flat, {}), None), flat["id"]
        assert result["spec"]["description"] == flat["description"]


# Generated bodies

HOSTILE = [
    *["plain", " ends ", "", "007", "1.50", "1e3", "-0", "12345678901234567890", "true", "TRUE"],
    *['"', "'", "\\", "\\u0041", "`${user}`", "${x}", "{{memory.user}}", "{{name}}", "{", "}}"],
    *["*/", "/*", "// no", "</script>", "@hidden", "@ts-expect-error", "\n", "\r\n", "\t", "\x7f"],
    *[
        "\u2028",
        "\u2029",
        "\x85",
        "\u202e",
        "\ufeff",
        "\xa0",
        "é",
        "茶",
        "🍵",
        "\U000e0001",
        "null",
    ],
    '"); throw new Error("',
    "\nexport const other = trailblaze.tool({}, async () => '');\n",
]
NAMES = ["query", "text", "default", "class", "input", "tools", "ctx", "String", "item", "platform"]
VALUES_BY_TYPE = {
    "string": HOSTILE,
    "integer": [0, 3, -20],
    "number": [0.5, 2],
    "boolean": [True, False],
    "array": [[], ["a", "b"]],
    "object": [{}, {"key": "value"}],
}


class EdgeMaker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parameters = []
        for name in self.random.sample(NAMES, self.random.randrange(4)):
            kind = self.random.choice(list(VALUES_BY_TYPE))
            parameter = {"name": name, "type": kind, "description": self.make_text()}
            if self.random.random() < 0.7:
                parameter["required"] = False
            if self.random.random() < 0.5:
                parameter["default"] = self.random.choice(VALUES_BY_TYPE[kind])
            self.parameters.append(parameter)

    def make_text(self):
        return "".join(self.random.choices(HOSTILE, k=self.random.choice([1, 1, 2, 5])))

    def make_value(self, depth=0):
        choice = self.random.random()
        if choice < 0.15 and depth < 3:
            return [self.make_value(depth + 1) for _ in range(self.random.randrange(4))]
        if choice < 0.3 and depth < 3:
            keys = self.random.sample([*HOSTILE[:30], "__proto__", *NAMES], 2)
            return {key: self.make_value(depth + 1) for key in keys}
        if choice < 0.7 and self.parameters:
            parts = [self.make_token(), self.make_text(), self.make_token()]
            return "".join(parts[: self.random.randint(1, 3)])
        return self.random.choice([self.make_text(), self.make_text(), 7, 2.5, True])

    def make_token(self):
        space = self.random.choice(["", " "])
        return "{{" + f"{space}params.{self.random.choice(self.parameters)['name']}{space}" + "}}"

    def make_call(self):
        return self.random.choice([
            {self.random.choice(OWN_TOOLS): {"a": self.make_value(), "b-c": self.make_value()}},
            {"inputText": {"text": self.make_text(), "reasoning": self.make_text()}},
            {"hideKeyboard": {"reasoning": self.make_text(), "unknown": self.make_value()}},
            {"tapOnPoint": {"x": self.random.choice([5, "007", -3]), "y": 0, "longPress": True}},
            {"mobile_maestro": {"commands": ["back", {"inputText": self.make_text()}]}},
            {"pressBack": {}},
        ])  # fmt: skip

    def make_file(self, name):
        """Return the edge as YAML, with a line of JSON for each part and comments between."""
        lines = [f"id: {name}", f"description: {spell('Go.' + self.make_text())}"]
        lines += ["shortcut: {from: shop/a, to: shop/b}", f"parameters: {spell(self.parameters)}"]
        lines.append("tools:")
        for _ in range(self.random.randint(1, 4)):
            comment = re.sub("[\r\n\x7f\x85\u2028\u2029\ufeff]", " ", self.make_text())
            lines += [f"  # {comment}", f"  - {spell(self.make_call())}"]
        return "\n".join(lines) + "\n"

    def make_input(self):
        given = {}
        for parameter in self.parameters:
            if self.random.random() < 0.7:
                values = [None, *VALUES_BY_TYPE[parameter["type"]] * 3]
                given[parameter["name"]] = self.random.choice(values)
        return given


def spell(value):
    """Return JSON that is YAML too, which has its own escape for a character past U+FFFF."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[^ -~]", lambda found: f"\\U{ord(found[0]):08x}", text)


def test_generated_bodies_with_hostile_text_make_the_calls_of_their_flat_bodies(execute):
    files, jobs, wanted = {}, [], []
    for seed in range(150):
        maker, name = EdgeMaker(seed), f"shop_go{seed}"
        text = files[f"shop/shortcuts/{name}.ios.shortcut.yaml"] = maker.make_file(name)
        flat = yaml.load(text, yaml.BaseLoader)
        for _ in range(4):
            given = maker.make_input()
            jobs.append(job(name, "ios", given))
            wanted.append((flat["description"], expand(flat, given)))
    assert 50 < sum(calls is None for _, calls in wanted) < 300
    results = execute(converted(files), jobs)
    for each, result, (description, calls) in zip(jobs, results, wanted, strict=True):
        assert result["spec"]["description"] == description
        assert as_text(result["calls"]) == (calls or []), each
        assert (result["error"] is not None) == (calls is None), each


# Which body a device gets


def test_the_closest_key_wins_and_a_device_that_cannot_be_told_fails(execute):
    def taps(x):
        return [f"tapOnPoint: {{x: {x}, y: 0}}"]

    edges = {
        "family": edge("family", ios=taps(1), ios_ipad=taps(2), android=[], all=taps(3)),
        "phone": edge("phone", android_phone=taps(4)),
        "plain": edge("plain", ios=taps(5), desktop=taps(6), all=taps(7)),
        "folded": edge("folded", android=taps(8), tablet=taps(9), kiosk=taps(10)),
    }
    files = {f"shop/shortcuts/{name}.shortcut.yaml": text for name, text in edges.items()}
    folding = {"platform": "android", "classifiers": ["foldable", "x2"]}
    cases = [
        ("family", "ios-iphone", [1]),
        ("family", "ios-ipad", [2]),
        ("family", "ios-ipad-mini", [2]),
        ("family", "ios", None),
        ("family", "android", []),
        ("family", "android-phone", []),
        ("family", "web", [3]),
        ("family", "desktop-compose", [3]),
        ("phone", "android", [4]),
        ("phone", "android-phone-37", [4]),
        ("phone", "android-tablet", None),
        ("phone", None, None),
        ("plain", "ios-ipad", [5]),
        ("plain", "desktop", [6]),
        ("plain", "android", [7]),
        ("plain", None, [7]),
        ("folded", folding, [8]),
        ("folded", "android-tablet", [8]),
        ("folded", {"platform": "web", "classifiers": ["kiosk", "a"]}, [10]),
        ("folded", {"platform": "web", "classifiers": ["web", "tablet"]}, [9]),
    ]
    after = converted(files, target="2026.10", parent={"foldable": "android"})
    results = execute(after, [job(tool, device) for tool, device, _ in cases])
    for case, result in zip(cases, results, strict=True):
        made = [made["tapOnPoint"]["x"] for made in result["calls"]]
        assert (made, result["error"] is None) == (case[2] or [], case[2] is not None), case


def test_a_failing_call_ends_the_tool_and_the_stand_in_is_strict(execute):
    files = converted({EDGE: edge(ios=[SWIPE, TAP]), "shop/b.shortcut.yaml": edge("b", ios=[TAP])})
    path = "shop/tools/generated/b.ts"
    files[path] = files[path].replace("x: 1", "x: 1, unknown: 2")
    failed, rejected = execute(files, [job("shop_go", "ios", failing="swipe"), job("b", "ios")])
    assert (failed["calls"], failed["error"]) == ([{"swipe": {"direction": "UP"}}], "swipe failed")
    assert "rejects unknown" in rejected["error"]
