// Runs bundled tools as Trailblaze would, and prints what each job did. It reads JSON on stdin:
// {bundle, catalogue: {TOOL: {takes, needs}}, uncallable, jobs: [{tool, device, input, failing}]}
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { bundle, catalogue, uncallable, jobs } = JSON.parse(readFileSync(0, "utf8"));
const scripts = await import(pathToFileURL(bundle));

function check(name, args) {
  if (uncallable.includes(name) || !Object.hasOwn(catalogue, name)) {
    throw new Error(`cannot call ${name}`);
  }
  const { takes, needs } = catalogue[name];
  const unknown = Object.keys(args).find((key) => takes !== null && !takes.includes(key));
  const missing = needs.find((key) => !(key in args));
  if (unknown !== undefined || missing !== undefined) {
    throw new Error(`${name} rejects ${unknown} or lacks ${missing}`);
  }
}

async function runJob({ tool, device, input, failing }) {
  const calls = [];
  const dispatch = (name) => async (given) => {
    const args = JSON.parse(JSON.stringify(given));
    check(name, args);
    await new Promise(setImmediate); // a call that is not awaited is then missing
    calls.push({ [name]: args });
    if (name === failing) {
      throw new Error(`${name} failed`);
    }
    return "ok";
  };
  const tools = new Proxy({}, { get: (_, name) => dispatch(name) });
  const spec = scripts[tool].spec;
  try {
    const result = await scripts[tool](input, { device: device ?? undefined }, { tools });
    return { spec, calls: [...calls], error: typeof result === "string" ? null : "no text" };
  } catch (error) {
    return { spec, calls: [...calls], error: error.message };
  }
}

const results = [];
for (const job of jobs) {
  results.push(await runJob(job));
}
process.stdout.write(JSON.stringify(results));
