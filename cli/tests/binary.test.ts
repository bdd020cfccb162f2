import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { groups } from "../commands/index.ts";
import { World } from "./harness.ts";

const world = new World();
const version = `agit ${manifest.version}\n`;
const commands = groups.flatMap((group) => group.commands);

test("help lists every command, and explains one", async () => {
  const help = await world.ok(["--help"]);
  expect(commands.filter(([name]) => !help.includes(`\n  ${name} `))).toEqual([]);
  expect(await world.ok([])).toBe(help);
  expect(await world.ok(["help", "config", "set"])).toContain("agit config set KEY VALUE");
});

test("every command has an example", async () => {
  const built = await Promise.all(commands.map(async ([name, , load]) => (await load()).command(name)));
  expect(built.filter(({ examples }) => examples.length === 0).map(({ name }) => name)).toEqual([]);
});

test("bash completes a subcommand", async () => {
  const script = world.write("completions.sh", await world.ok(["completions", "bash"]));
  const ask = `. "${script}"; COMP_WORDS=(agit config uns); COMP_CWORD=2; COMP_LINE="agit config uns"; COMP_POINT=15; _agit agit uns config; echo $COMPREPLY`;
  expect(execFileSync("bash", ["-c", ask]).toString()).toBe("unset\n");
});

test("the code cache is reused, and replaced when V8 refuses it", async () => {
  const env = { XDG_CACHE_HOME: join(world.root, "cache") };
  const folder = join(env.XDG_CACHE_HOME, "agit-vcs");
  await world.ok(["--version"], { env });
  const file = join(folder, readdirSync(folder)[0]);
  await world.ok(["--version"], { env });
  expect(world.read(file).at(-1)).toBe("\x02");
  world.write(file, "damaged");
  expect(await world.ok(["--version"], { env })).toBe(version);
  expect(statSync(file).size).toBeGreaterThan(10_000);
});

test("a cache that cannot be written changes nothing", async () => {
  const env = { XDG_CACHE_HOME: world.write("a-file", "") };
  expect(await world.run(["--version"], { env })).toMatchObject({ code: 0, stdout: version, stderr: "" });
});

test("Windows is refused before anything is written", async () => {
  const pretend = world.write("windows.cjs", 'Object.defineProperty(process, "platform", { value: "win32" });');
  const folder = join(world.root, "untouched");
  const env = { NODE_OPTIONS: `--require ${pretend}`, AGIT_HOME: folder, XDG_CACHE_HOME: folder };
  expect(await world.run(["init"], { env })).toMatchObject({ code: 1, stderr: expect.stringContaining("WSL") });
  expect(existsSync(folder)).toBe(false);
});

test("a command loads no slow built-in module that it does not use", async () => {
  const spy = world.write(
    "spy.cjs",
    'process.on("exit", () => require("fs").writeSync(2, process.moduleLoadList.join("\\n")));',
  );
  const { stderr } = await world.run(["config"], { env: { NODE_OPTIONS: `--require ${spy}` } });
  expect(stderr).toContain("NativeModule fs");
  expect(stderr).not.toMatch(/^NativeModule (http|tls|child_process|zlib|crypto|readline)$/m);
});
