import { appendFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import * as Effect from "effect/Effect";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { ClaudeTranscript } from "../../properties/support/claude-transcript.ts";
import { CodexTranscript } from "../../properties/support/codex-transcript.ts";
import { uuidOf } from "../../properties/support/transcript.ts";
import { claudeCode } from "./claude-code/index.ts";
import * as claudeSessions from "./claude-code/sessions.ts";
import { codex as codexClient } from "./codex/index.ts";
import { parse as parseCodex } from "./codex/parse.ts";
import * as codexSessions from "./codex/sessions.ts";
import { locate } from "./locate.ts";

const touched = vi.hoisted(() => []);
vi.mock("node:fs", async (original) => {
  const fs = await original();
  const watch =
    (name) =>
    (path, ...rest) => (touched.push(path), fs[name](path, ...rest));
  return { ...fs, openSync: watch("openSync"), readdirSync: watch("readdirSync") };
});

let root, claudeHome, codexHome;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), "agit-locate-"));
  vi.stubEnv("CLAUDE_CONFIG_DIR", (claudeHome = join(root, "claude")));
  vi.stubEnv("CODEX_HOME", (codexHome = join(root, "codex")));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(root, { recursive: true });
});

// Loaded ahead, so that the tests need not wait.
const claude = { ...claudeCode, ...claudeSessions };
const codex = { ...codexClient, ...codexSessions };

const run = Effect.runSync;
const found = (...paths) => run(locate([claude, codex], paths));
const names = (files) => files.map(({ name }) => name);
const ids = ({ sessions }) => sessions.map(({ nativeId }) => nativeId);
const put = (name, content) => {
  const path = join(root, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
};
const touchedBy = (effect) => {
  touched.length = 0;
  run(effect);
  return [...new Set(touched)];
};
const day = 86_400_000;

describe("locate", () => {
  test("tells clients by content, past a BOM, blank, broken and very long first lines", () => {
    const noise = `\uFEFF\r\n{"torn\n${"x".repeat(200_000)}\n`;
    const sessions = [
      new ClaudeTranscript({ id: "a" }).turn("y".repeat(200_000)),
      new CodexTranscript({ id: "b" }).turn("Go"),
    ];
    const paths = sessions.map((it) => put(`${it.id}.txt`, noise + it.text));
    expect(found(...paths).sessions).toMatchObject([
      { runtime: "claude-code", nativeId: "a", cwd: "/work/shop", transcripts: [{ name: "a.jsonl" }] },
      { runtime: "codex", nativeId: "b", cwd: "/work/shop", transcripts: [{ name: sessions[1].fileName }] },
    ]);
  });

  test("says why a named file is skipped, and passes over a folder's other files", () => {
    const paths = [put("a.png", Buffer.from([137, 80, 0, 1])), put("b.json", '{"type":"user"}'), put("c.jsonl", "")];
    expect(found(...paths, join(root, "gone")).skipped.map(({ reason, message }) => [reason, message])).toEqual([
      ["not-a-transcript", expect.stringContaining("a.png is not a transcript of Claude Code or Codex")],
      ["not-a-transcript", expect.stringContaining("other JSON")],
      ["empty", expect.stringContaining("is empty")],
      ["unreadable", expect.stringContaining("does not exist")],
    ]);
    expect(found(root).skipped.map(({ path }) => path)).toEqual([paths[2]]);
  });

  test("finds a file once, whatever links lead to it", () => {
    const path = new ClaudeTranscript().turn("Go").write(root);
    symlinkSync(root, join(root, "loop"));
    symlinkSync(path, join(root, "link.jsonl"));
    expect(found(root, path, root)).toMatchObject({ sessions: [{ transcripts: [{ path }] }], skipped: [] });
  });

  test.each([ClaudeTranscript, CodexTranscript])("gives snapshots of one session shortest first", (Builder) => {
    const session = new Builder().turn("One");
    const paths = [session.write(root, "z.jsonl"), session.turn("Two").write(root, "a.jsonl")];
    expect(found(root).sessions.map(({ transcripts }) => transcripts)).toMatchObject(
      paths.map((path) => [{ path, name: session.fileName }]),
    );
  });

  test("a file reads from any offset, and its stamp follows its content", () => {
    const path = new ClaudeTranscript().turn("Go").write(root);
    const [file] = found(path).sessions[0].transcripts;
    const tail = new Uint8Array(8);
    const look = Effect.scoped(
      Effect.flatMap(file.open, (open) => Effect.map(open.read(tail, open.size - 2), (count) => ({ ...open, count }))),
    );
    const before = run(look);
    appendFileSync(path, "ab");
    expect(run(look)).toMatchObject({
      count: 2,
      size: before.size + 2,
      stamp: expect.not.stringContaining(before.stamp),
    });
    expect(Buffer.from(tail.subarray(0, 2)).toString()).toBe("ab");
  });

  test("a hook's file may be missing, but not unreadable", () => {
    expect(run(claude.at(join(root, "later.jsonl")))).toBeUndefined();
    expect(run(Effect.flip(codex.at(root))).message).toContain("not a regular file");
  });
});

describe("Claude Code sessions", () => {
  test("gather sub-agents and tool results from any of their files, and a hook touches nothing else", () => {
    const session = new ClaudeTranscript().turn("Go");
    const path = session.install(claudeHome);
    const agent = session.subagent("a1").turn("Survey").install(claudeHome);
    put(join("claude", dirname(session.place), session.id, "tool-results/big.txt"), "output");
    new ClaudeTranscript({ id: uuidOf("other") }).turn("Other").install(claudeHome);
    for (const each of [run(claude.at(path)), run(claude.at(agent)), run(claude.find(session.id))]) {
      expect(names(each.sideFiles)).toEqual([
        `${session.id}/subagents/agent-a1.jsonl`,
        `${session.id}/tool-results/big.txt`,
      ]);
    }
    expect(touchedBy(claude.at(path)).filter((it) => !it.includes(session.id))).toEqual([]);
    expect(found(claudeHome)).toMatchObject({ sessions: { length: 2 }, skipped: [] });
  });

  test("an old sub-agent lies beside its parent, or is a session of its own", () => {
    const session = new ClaudeTranscript({ version: "2.0.55" }).turn("Go");
    const path = session.write(root);
    session.subagent("a1").turn("Survey").write(root);
    new ClaudeTranscript({ id: "gone", agentId: "a2" }).turn("Alone").write(root);
    expect(names(run(claude.at(path)).sideFiles)).toEqual(["agent-a1.jsonl"]);
    expect(ids(found(root)).toSorted()).toEqual([session.id, "agent-a2"].toSorted());
  });

  test("a fork follows its original, and a renamed file is named by its last records", () => {
    const original = new ClaudeTranscript({ id: "old" }).turn("One");
    original.fork("fork").turn("Two").write(root, "1.jsonl");
    put("2.jsonl", original.text + new ClaudeTranscript({ id: "resumed" }).turn("Three").text);
    original.write(root, "3.jsonl");
    const { sessions } = found(root);
    expect(sessions[0].nativeId).toBe("old");
    expect(Object.fromEntries(sessions.map((it) => [it.nativeId, it.forkOf]))).toEqual({
      old: undefined,
      fork: { nativeId: "old" },
      resumed: undefined,
    });
  });

  test("an id never leads out of the session's folder", () => {
    const { sessions } = found(new ClaudeTranscript({ id: "../../up" }).turn("Go").write(root, "a.jsonl"));
    expect(names(sessions[0].transcripts)).toEqual(["------up.jsonl"]);
  });

  test("are discovered by their recorded cwd, with the bookkeeping files beside them", () => {
    expect(run(claude.discover())).toEqual({ sessions: [], skipped: [] });
    for (const [id, cwd] of [
      ["a", "/日本"],
      ["b", "/中国"],
      ["c", "/other"],
    ]) {
      new ClaudeTranscript({ id, cwd }).turn("Go").install(claudeHome);
    }
    for (const [id, cwd] of [
      ["near", "/日本"],
      ["far", "/other"],
    ]) {
      new ClaudeTranscript({ id, cwd }).raw({ type: "summary", summary: "Title", leafUuid: "x" }).install(claudeHome);
    }
    expect(ids(run(claude.discover((cwd) => cwd === "/日本")))).toEqual(["a", "near"]);
  });
});

describe("Codex sessions", () => {
  test("gather segments and descendants from any of their files", () => {
    const first = new CodexTranscript().turn("One").turn("Two");
    const child = first.subagent(uuidOf("child")).turn("Survey");
    const grandchild = child.subagent(uuidOf("grandchild")).turn("Count");
    const abandoned = first.rewind().turn("Three");
    const last = abandoned.rewind(2).turn("Four");
    for (const path of [first, child, grandchild, abandoned, last].map((it) => it.install(codexHome))) {
      const session = run(codex.at(path));
      expect(names(session.transcripts)).toEqual([first.fileName, abandoned.fileName, last.fileName]);
      expect(names(session.sideFiles)).toEqual([child.fileName, grandchild.fileName]);
    }
    expect(run(codex.discover())).toMatchObject({ sessions: [{ nativeId: first.id }], skipped: [] });
    expect(run(codex.find(first.id)).transcripts).toHaveLength(3);
    expect(run(codex.find("unknown"))).toBeUndefined();
  });

  test("a fork finds its source in the client's folder, or goes without", () => {
    const source = new CodexTranscript().turn("One");
    const path = source.fork(uuidOf("fork")).turn("Two").write(join(root, "elsewhere"));
    const forkOf = { nativeId: source.id, record: source.readWith(parseCodex).at(-1).id };
    expect(run(codex.at(path)).forkOf).toEqual(forkOf);
    source.write(join(codexHome, "archived_sessions"));
    expect(run(codex.at(path)).forkOf).toMatchObject({ ...forkOf, source: { nativeId: source.id } });
    expect(ids(found(path, codexHome))).toEqual([source.id, uuidOf("fork")]);
  });

  test("a hook keeps to the session's days, while an import finds a sub-agent of any day", () => {
    const session = new CodexTranscript().turn("Go");
    const path = session.install(codexHome);
    const after = (days, meta) =>
      new CodexTranscript({ id: uuidOf(`${days}`), start: session.start + days * day, meta });
    const child = after(10, { parent_thread_id: session.id });
    for (const other of [after(-0.1), after(-5), after(40), child]) other.turn("Other").install(codexHome);
    utimesSync(path, new Date(), new Date(session.start + 20 * day));
    expect(touchedBy(codex.at(path)).filter((it) => it.endsWith(".jsonl"))).toEqual([path]);
    expect(touched).not.toContain(join(codexHome, "sessions"));
    expect(names(found(path).sessions[0].sideFiles)).toEqual([child.fileName]);
  });

  test("a sub-agent without its parent is a session, and so is the earliest format", () => {
    new CodexTranscript({ id: "gone" }).subagent("orphan").turn("Survey").write(root);
    const environment = [{ type: "input_text", text: "<environment_context><cwd>/old</cwd></environment_context>" }];
    const lines = [
      { id: uuidOf("old"), timestamp: "2025-07-01T00:00:00Z", instructions: null },
      { type: "message", role: "user", content: environment },
    ];
    put("old.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
    expect(found(root).sessions).toMatchObject([{ nativeId: uuidOf("old"), cwd: "/old" }, { nativeId: "orphan" }]);
  });
});
