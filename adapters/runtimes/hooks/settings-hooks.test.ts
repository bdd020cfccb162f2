import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import fc from "fast-check";
import { parse } from "jsonc-parser";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { claudeCode as claude } from "../claude-code/index.ts";
import { codex } from "../codex/index.ts";

const run = Effect.runPromise;
const program = ["/usr/bin/node", "/opt/agit/agit.cjs"];
const theirs = { hooks: [{ type: "command", command: "say done" }] };

let home, file;
const read = () => fs.readFileSync(file, "utf8");
const commands = (event) => parse(read()).hooks[event].flatMap((group) => group.hooks.map((hook) => hook.command));

beforeEach(() => {
  home = fs.mkdtempSync(join(tmpdir(), "agit-hooks-"));
  file = join(home, "settings.json");
  vi.stubEnv("HOME", home).stubEnv("CLAUDE_CONFIG_DIR", home).stubEnv("CODEX_HOME", join(home, "codex"));
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(home, { recursive: true });
});

const installsAndRestores = async (original) => {
  fs.writeFileSync(file, original);
  expect(await run(claude.hooksInstalled)).toBe(false);
  expect(await run(claude.installHooks(program))).toEqual({ file, changed: true });
  const installed = read();
  expect(await run(claude.hooksInstalled)).toBe(true);
  expect((await run(claude.installHooks(program))).changed).toBe(false);
  expect((await run(claude.removeHooks)).changed).toBe(true);
  expect(read()).toBe(original);
  expect((await run(claude.removeHooks)).changed).toBe(false);
  return installed;
};

describe("settings", () => {
  test("gain only the hooks, in their own layout, and come back byte for byte", async () => {
    const lists = fc.constantFrom([], [theirs], [theirs, { matcher: "x", hooks: [] }]);
    const hooks = fc.record({ Stop: lists, PreToolUse: lists, SessionEnd: lists }, { requiredKeys: [] });
    const settings = fc.record({ model: fc.string(), hooks, env: fc.constant({ A: "1" }) }, { requiredKeys: [] });
    const layout = [
      fc.constantFrom("", "  ", "    ", "\t"),
      fc.constantFrom("\n", "\r\n"),
      fc.constantFrom("", "\uFEFF"),
    ];
    const property = fc.asyncProperty(settings, ...layout, async (before, indent, eol, bom) => {
      const installed = await installsAndRestores(
        bom + `${JSON.stringify(before, null, indent)}\n`.replaceAll("\n", eol),
      );
      const after = JSON.parse(installed.slice(bom.length));
      expect(after).toMatchObject({ ...before, hooks: { Stop: [...(before.hooks?.Stop ?? []), expect.anything()] } });
      const laidOut = bom + `${JSON.stringify(after, null, indent)}\n`.replaceAll("\n", eol);
      const showsLayout = indent !== "" && Object.keys(before).length > 0;
      expect(showsLayout && installed).toBe(showsLayout && laidOut);
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("keep their comments where they were", async () => {
    const installed = await installsAndRestores(
      '// mine\n{\n  "hooks": {\n    "Stop": [\n      // none yet\n    ] // later, maybe\n  }, /* a */\n  "x": [1,2]\n}',
    );
    expect(installed).toContain("], // later, maybe\n");
  });

  test("that did not exist are gone again", async () => {
    const setup = await run(codex.installHooks(program));
    expect(setup).toEqual({
      file: join(home, "codex/hooks.json"),
      changed: true,
      note: expect.stringMatching(/trust/),
    });
    await run(codex.removeHooks);
    expect(fs.readdirSync(join(home, "codex"))).toEqual([]);
  });

  test("keep what the user added after setup", async () => {
    await run(claude.installHooks(program));
    const edited = { ...JSON.parse(read()), model: "opus" };
    edited.hooks.Stop.push(theirs);
    edited.hooks.SessionEnd[0].hooks.push(...theirs.hooks);
    fs.writeFileSync(file, JSON.stringify(edited, null, 2));
    await run(claude.removeHooks);
    expect(read()).toBe(JSON.stringify({ hooks: { Stop: [theirs], SessionEnd: [theirs] }, model: "opus" }, null, 2));
  });

  test("follow a moved installation in place", async () => {
    await run(claude.installHooks(program));
    const before = read();
    await run(claude.installHooks(["/usr/bin/node", "/srv/agit/agit.cjs"]));
    expect(read()).toBe(before.replaceAll("/opt/", "/srv/"));
  });

  test("keep their link and mode, even when the link led nowhere at first", async () => {
    const target = join(home, "dotfiles/claude.json");
    fs.symlinkSync("dotfiles/claude.json", file);
    await run(claude.installHooks(program));
    fs.chmodSync(target, 0o664);
    await run(claude.removeHooks);
    expect(fs.lstatSync(file).isSymbolicLink()).toBe(true);
    expect(fs.statSync(target).mode & 0o777).toBe(0o664);
    expect(read()).toBe("{}\n");
  });

  test.each([
    ['{\n  "a": 1\n  "b": 2\n}', "line 3: comma expected"],
    ['{\n  "hooks": []\n}', 'line 2: "hooks" must be an object'],
    ['{"hooks": {"Stop": null}}', 'line 1: "Stop" must be an array'],
    ["[]", "must be an object"],
    [Buffer.from('{"name": "é"}', "latin1"), "utf-8"],
  ])("are refused when broken, and left alone: %#", async (content, cause) => {
    fs.writeFileSync(file, content);
    const { message } = await run(Effect.flip(claude.installHooks(program)));
    expect(message).toContain(file);
    expect(message).toContain(cause);
    expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
  });
});

test("the command takes its path as text, and is silent once agit is gone", async () => {
  const script = join(home, `it's "my" $HOME \\ \`pwd\` & more.cjs`);
  fs.writeFileSync(script, "console.log(...process.argv.slice(2), require('fs').readFileSync(0, 'utf8'))");
  await run(claude.installHooks([process.execPath, script]));
  const hook = () => spawnSync("sh", ["-c", commands("Stop")[0]], { input: "{}", encoding: "utf8" });
  expect(hook()).toMatchObject({ status: 0, stdout: "hook claude-code {}\n" });
  fs.rmSync(script);
  expect(hook()).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test("a client is present by its folder or its program", async () => {
  vi.stubEnv("PATH", home);
  expect([await run(claude.present), await run(codex.present)]).toEqual([true, false]);
  vi.stubEnv("CODEX_HOME", join(home, "absent"));
  fs.writeFileSync(join(home, "codex"), "");
  expect(await run(codex.present)).toBe(true);
});

describe("signal", () => {
  const payload = { session_id: "s", transcript_path: "/t.jsonl", cwd: "/shop", last_assistant_message: "Done." };

  test.each([
    ["UserPromptSubmit", claude, {}, "prompt", undefined],
    ["Stop", claude, {}, "turn-end", "Done."],
    ["Stop", codex, { last_assistant_message: null }, "turn-end", undefined],
    ["StopFailure", claude, {}, "turn-end", undefined],
    ["Interrupt", codex, {}, "turn-end", undefined],
    ["SessionEnd", codex, {}, "session-end", undefined],
    ["SubagentStop", claude, {}, "other", undefined],
    ["UserPromptSubmit", codex, { agent_id: "child" }, "other", undefined],
    ["Stop", codex, { agent_id: "child" }, "other", undefined],
  ])("%s %#", async (hook_event_name, client, extra, moment, reply) => {
    const signal = await run(client.signal({ ...payload, hook_event_name, ...extra }));
    expect(signal).toEqual({ moment, reply, nativeId: "s", path: "/t.jsonl", cwd: "/shop" });
  });

  test("names what a payload lacks", async () => {
    const { message } = await run(Effect.flip(codex.signal({ hook_event_name: "Stop", session_id: "s" })));
    expect(message).toContain("transcript_path");
  });
});
