import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { GeminiTranscript } from "../../properties/support/gemini-transcript.ts";
import { OpenCodeDatabase } from "../../properties/support/opencode-database.ts";
import { gemini } from "./gemini/index.ts";
import { locate } from "./locate.ts";
import { opencode } from "./opencode/index.ts";

const listed = vi.hoisted(() => []);
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, readdirSync: (path, ...rest) => (listed.push(path), fs.readdirSync(path, ...rest)) };
});

let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "agit-documents-"));
  vi.stubEnv("GEMINI_CLI_HOME", home).stubEnv("XDG_DATA_HOME", home).stubEnv("OPENCODE_DB", undefined);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const run = Effect.runPromise;
const write = (name, content) => {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content, undefined, 2));
  return path;
};
const found = async (path) => (await run(locate([gemini, opencode], [path]))).sessions;
const long = "word ".repeat(2000);

test.each([
  ["gemini", { messages: [{ content: long, id: "1", type: "user" }], projectHash: "0", sessionId: "ses_a" }],
  ["gemini", '// mine\n{"sessionId":"ses_a","projectHash":"0"}\n'],
  ["opencode", { messages: [{ parts: [{ type: "text", text: long }] }], info: { id: "ses_a" } }],
  [undefined, { messages: [{ role: "user", content: "ses_a" }] }],
  [undefined, { info: { id: "petstore" } }],
])("a file that another program saved again is %s's: %#", async (runtime, content) => {
  expect(await found(write("a.json", content))).toMatchObject(runtime ? [{ runtime, nativeId: "ses_a" }] : []);
});

test("a broken document is not quoted", async () => {
  const [session] = await found(write("a.json", '{"info": {"id": "ses_a"}, "messages": hunter2}'));
  const { message } = await run(Effect.flip(Effect.scoped(session.transcripts[0].open)));
  expect(message).toContain("not valid JSON");
  expect(message).not.toContain("hunter2");
});

describe("Gemini CLI", () => {
  const save = (folder, id) => {
    const transcript = new GeminiTranscript({ id });
    return write(join(folder, "tmp/shop/chats", transcript.fileName), transcript.drain());
  };

  test("sessions of its macOS sandbox are found", async () => {
    save(".cache/.gemini", "boxed");
    expect((await run(gemini.discover())).sessions).toMatchObject([{ nativeId: "boxed" }]);
    expect(await run(gemini.find("boxed"))).toMatchObject({ nativeId: "boxed" });
  });

  test("a folder is not listed again for each session", async () => {
    const [chats] = Array.from({ length: 10 }, (_, at) => dirname(save(".gemini", `0000000${at}-a`)));
    expect((await run(gemini.discover())).sessions).toHaveLength(10);
    expect(listed.filter((folder) => folder === chats)).toHaveLength(2);
  });
});

describe("OpenCode", () => {
  const family = [["ses_a"], ["ses_b", "ses_a"], ["ses_c", "ses_b"]];
  const subAgents = ({ sideFiles }) => sideFiles.flatMap(({ name }) => /^subagents\/(\w+)/.exec(name)?.[1] ?? []);

  test("a sub-agent's sub-agent goes with the session, in exports and in the database", async () => {
    for (const [id, parentID] of family) {
      write(`exports/${id}.json`, { info: { id, parentID }, messages: [] });
      new OpenCodeDatabase(join(home, "opencode/opencode.db"), home, id, parentID).turn("One");
    }
    expect((await found(join(home, "exports"))).map(subAgents)).toEqual([["ses_b", "ses_c"]]);
    expect(subAgents(await run(opencode.find("ses_a")))).toEqual(["ses_b", "ses_c"]);
  });

  test("the database of a build that is no release is found, also by the hook", async () => {
    const { id } = new OpenCodeDatabase(join(home, "opencode/opencode-local.db"), home);
    expect((await run(opencode.discover())).sessions).toMatchObject([{ nativeId: id }]);
    const { path } = await run(opencode.signal({ moment: "turn-end", sessionID: id }));
    expect(await run(opencode.at(path))).toMatchObject({ nativeId: id });
  });
});
