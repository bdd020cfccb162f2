import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmdirSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { mcpRegistration } from "./registration.ts";

const client = (name, content, settings = {}) => {
  const file = join(mkdtempSync(join(tmpdir(), "mcp-")), name);
  if (content !== undefined) writeFileSync(file, content);
  const mcp = mcpRegistration({
    file: () => file,
    table: "servers",
    ...settings,
    entry: ([command, ...args], env) => ({ command, args, env }),
  });
  const text = () => (existsSync(file) ? readFileSync(file, "utf8") : undefined);
  return {
    file,
    text,
    entry: () => (name.endsWith(".toml") ? parseToml : parseJson)(text().replace("\uFEFF", "")).servers.agit,
    register: (...program) => Effect.runPromise(mcp.register(program)),
    unregister: () => Effect.runPromise(mcp.unregister),
  };
};

test.each([
  ["a.json", undefined],
  ["a.json", '{"servers": {}}'],
  ["a.json", '\uFEFF{\r\n\t// mine\r\n\t"theme": "dark"\r\n}\r\n'],
  ["a.json", '{\n  "servers": {\n    "other": { "command": "x" }\n  }\n}\n'],
  ["a.json", '{ "servers": { "other": {}, }, }', { trailingCommas: true }],
  ["a.json", '{\n  "theme": "dark", // mine\n}\n', { trailingCommas: true }],
  ["a.toml", "a = 1\r\nb = 2\n"],
  ["a.toml", undefined],
  ["a.toml", ""],
  ["a.toml", 'model = "x" # mine'],
  ["a.toml", '\uFEFF# mine\r\n[servers.agitator]\r\ncommand = "x"\r\n\r\n'],
])("registers in %s holding %j, follows a move, and leaves it as it was", async (name, content, settings) => {
  const { register, unregister, entry, text } = client(name, content, settings);
  await register("node", "/old/agit.cjs");
  expect(await register("node", "/old/agit.cjs")).toMatchObject({ changed: false });
  const odd = `/it's "my" $& \\ [é]/agit.cjs`;
  await register("/bin/node", odd);
  expect(entry()).toMatchObject({ command: "/bin/node", args: [odd, "mcp"] });
  await unregister();
  expect(text()).toBe(content);
});

test("removes the tables that the client added to the entry, and keeps what follows", async () => {
  const { register, unregister, file, text } = client("a.toml", "a = 1\n");
  await register("agit");
  writeFileSync(file, `${text()}\n[servers.agit.tools.record]\napproval_mode = "approve"\n\n# mine\n[tui]\nb = 2\n`);
  await unregister();
  expect(text()).toBe("a = 1\n\n# mine\n[tui]\nb = 2\n");
});

test.each([
  ["a.json", '{"servers": {"agit": {"command": "theirs"}}}'],
  ["a.toml", '[servers.agit]\ncommand = "theirs"\n'],
])("leaves the user's own server in %s", async (name, content) => {
  const { register, unregister, text } = client(name, content);
  expect((await register("agit")).note).toContain("did not add");
  await unregister();
  expect(text()).toBe(content);
});

test.each([
  ["a.json", '{\n"servers": []}', /line 2/],
  ["a.json", '{"a": 1,\n}', /line 2/],
  ["a.toml", "a = 1\nb = \nc = 2\n", /line 2/],
  ["a.toml", 'servers = { other = { command = "x" } }\n', /not written as/],
])("refuses %s holding %j", async (name, content, message) => {
  const { register, text } = client(name, content);
  await expect(register("agit")).rejects.toThrow(message);
  expect(text()).toBe(content);
});

test("waits for the client's lock, and keeps what the client wrote under it", async () => {
  const { register, file, text } = client("a.json", "{}", { locked: true });
  mkdirSync(`${file}.lock`);
  const registered = register("agit");
  await new Promise((resolve) => setTimeout(resolve, 100));
  writeFileSync(file, '{"theirs": 1}');
  rmdirSync(`${file}.lock`);
  await registered;
  expect(JSON.parse(text())).toMatchObject({ theirs: 1, servers: { agit: { command: "agit" } } });
  expect(existsSync(`${file}.lock`)).toBe(false);
});

test("takes over a lock that the client abandoned", async () => {
  const { register, file } = client("a.json", "{}", { locked: true });
  mkdirSync(`${file}.lock`);
  utimesSync(`${file}.lock`, 0, 0);
  expect(await register("agit")).toMatchObject({ changed: true });
});
