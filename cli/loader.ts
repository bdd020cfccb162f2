// The `agit` binary. It runs a bundle through V8's code cache, which saves parsing and compiling it at every start.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Script } from "node:vm";
import { commandName } from "./shell/words.ts";

declare const BUILD_ID: string;

/** A cache holds only the functions that have run, so it is saved again on the first few runs, and rarely after. */
const learningRuns = 3;
const relearnChance = 1 / 100;
const staleAfterMs = 7 * 24 * 60 * 60 * 1000;

// There a folder can be neither synced nor renamed onto another, which every append and every lock needs.
if (process.platform === "win32") {
  process.stderr.write("error: agit does not run on Windows itself. Install it, and your coding agent, in WSL.\n");
  process.exit(1);
}

const args = process.argv.slice(2);
const isHook = args[0] === "hook" && !args.includes("--help") && !args.includes("-h");
const program = isHook ? "hook" : ["mcp", "ui"].includes(commandName(args) ?? "") ? "servers" : "main";
const programArgs = isHook ? args.slice(1) : args;

const cacheFile = (key: string): string =>
  join(
    process.env["XDG_CACHE_HOME"] || join(process.env["HOME"] || homedir(), ".cache"),
    "agit-vcs",
    `${BUILD_ID}-${process.version}-${process.arch}-${key}`,
  );

/** The cache only saves time, so no trouble with it may stop a command. */
const attempt = <A>(work: () => A): A | undefined => {
  try {
    return work();
  } catch {
    return undefined;
  }
};

/** V8's data, then one byte that counts how often it has been saved. */
const saveCache = (key: string, script: Script, saves: number): void => {
  const file = cacheFile(key);
  const folder = dirname(file);
  const draft = `${file}.${process.pid}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(draft, Buffer.concat([script.createCachedData(), Uint8Array.of(saves)]), { flush: true });
  renameSync(draft, file);
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    if (!name.startsWith(BUILD_ID) && Date.now() - statSync(path).mtimeMs > staleAfterMs) rmSync(path);
  }
};

const unsaved: Array<() => void> = [];

const load = (bundle: string, key: string): unknown => {
  const filename = join(__dirname, bundle);
  const cache = attempt(() => readFileSync(cacheFile(key)));
  // The bundle is ASCII, and a large Latin-1 string stays outside the heap, where it costs no garbage collection.
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData: cache?.subarray(0, -1) });
  const saves = script.cachedDataRejected ? 0 : (cache?.at(-1) ?? 0);

  if (saves < learningRuns || Math.random() < relearnChance) {
    unsaved.push(() => saveCache(key, script, Math.min(saves + 1, learningRuns)));
  }

  const loaded = { exports: {} };
  // Effect reads a stack trace as it loads, unless there are none, and for that V8 parses the whole bundle again.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  script.runInThisContext()(loaded.exports, loaded, requireCached, __filename, __dirname);
  Error.stackTraceLimit = stackTraceLimit;
  return loaded.exports;
};

const vendors: Record<string, unknown> = {};

const requireCached = Object.assign(
  (id: string): unknown => (id.startsWith("./vendor/") ? (vendors[id] ??= load(id, basename(id))) : require(id)),
  require,
);

process.once("exit", (code) => {
  // A usage error ran little of the command, and its name may be a typo.
  if (code !== 2) unsaved.forEach(attempt);
});

// One cache for each command, and for each runtime's hook, so that none loads the code of another.
const command = commandName(programArgs)?.match(/^[a-z-]+$/)?.[0] ?? "";
const { main } = load(`${program}.js`, `${program}-${command}`) as {
  main: (args: ReadonlyArray<string>) => Promise<void>;
};
void main(programArgs);
