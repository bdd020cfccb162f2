import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { GeminiTranscript } from "../../properties/support/gemini-transcript.ts";
import { OpenCodeDatabase } from "../../properties/support/opencode-database.ts";
import { World } from "./harness.ts";
import { idle } from "./recording.ts";

const message = (id, type, content) => ({ id, type, content });

const viewOf = async (world, ref = "exp") => (await world.json(["view", ref])).map(({ text }) => text);

describe("Gemini CLI", () => {
  test("what /compress keeps is in the VIEW once, is no new turn, and goes with a revert", async () => {
    const world = new World();
    const transcript = new GeminiTranscript().prompt("One").reply("First.");
    transcript.prompt("Two").call("ls", {}).result("a.txt").reply("Second.").prompt("Three").reply("Third.");
    transcript.compaction("So far", 2).prompt("Four").reply("Fourth.");
    await world.ok(["import", world.write("any.jsonl", transcript.drain()), "--into", "exp"]);
    const summary = "<state_snapshot>So far</state_snapshot>";
    const rest = ["Three", "Third.", "Four", "Fourth."];
    expect(await viewOf(world)).toEqual([summary, "Two", "Let me see.", "ls {}", "a.txt", "Second.", ...rest]);
    expect(await world.json(["sessions"])).toMatchObject([{ turns: 4 }]);
    expect((await world.ok(["export", "exp"])).match(/Second\./g)).toHaveLength(1);
    expect((await world.json(["search", "Second"])).length).toBe(1);
    expect(await world.ok(["search", "a.txt"])).toMatch(/exp#2\.4[^]*a\.txt/);
    await world.ok(["revert", "exp#2"]);
    expect(await viewOf(world)).toEqual([summary, ...rest]);
  });

  test("a prompt that the client removed is a turn, but not in the VIEW", async () => {
    const world = new World();
    const transcript = new GeminiTranscript().prompt("One").reply("First.").prompt("Two").reply("Second.").rewind(1);
    transcript.prompt("Fail").removePrompt().apiError("Overloaded").prompt("Again").reply("Done.");
    await world.ok(["import", world.write("any.jsonl", transcript.drain()), "--into", "exp"]);
    expect(await viewOf(world)).toEqual(["One", "First.", "Overloaded", "Again", "Done."]);
    expect(await world.json(["sessions"])).toMatchObject([{ turns: 4 }]);
  });

  test("a list of messages that is set anew counts only for what it changes", async () => {
    const world = new World();

    const turn = [message("1", "user", "One"), message("2", "gemini", "First.")];
    const compressed = [message("3", "user", "<state_snapshot>So far</state_snapshot>"), ...turn];
    const records = [
      { sessionId: "s", projectHash: "0" },
      ...turn,
      { $set: { messages: turn } },
      { $set: { messages: compressed } },
      message("4", "user", "Unanswered"),
      { $set: { messages: compressed } },
      message("5", "user", "Two"),
      message("6", "gemini", "Second."),
    ];
    await world.ok([
      "import",
      world.write("s.jsonl", records.map((each) => JSON.stringify(each)).join("\n")),
      "--into",
      "exp",
    ]);
    expect(await viewOf(world)).toEqual([compressed[0].content, "One", "First.", "Two", "Second."]);
    expect(await world.json(["sessions"])).toMatchObject([{ turns: 3 }]);
  });

  test("an old JSON file comes back byte for byte, and its JSON Lines sequel repeats no turn", async () => {
    const world = new World();
    const header = { sessionId: "abcdefgh-1", projectHash: "0", startTime: "2026-01-01T00:00:00Z" };
    const messages = ["One", "First.", "Two", "Second."].map((content, at) => ({
      id: `m${at}`,
      type: at % 2 ? "gemini" : "user",
      content,
    }));
    const text = `\uFEFF${JSON.stringify({ ...header, messages: messages.slice(0, 2) }, undefined, 3).replaceAll("\n", "\r\n")}`;
    const path = world.write("session-2026-01-01T00-00-abcdefgh.json", text);
    await world.ok(["import", path, "--into", "exp"]);
    expect((await world.run(["export", "exp", "--format", "native"])).bytes).toEqual(Buffer.from(text));
    writeFileSync(`${path}l`, [header, ...messages].map((record) => `${JSON.stringify(record)}\n`).join(""));
    await world.ok(["import", world.project]);
    expect(await viewOf(world)).toEqual(["One", "First.", "Two", "Second."]);
    writeFileSync(path, text.slice(0, -20));
    expect((await world.run(["import", path])).stderr).toContain(`Cannot read ${path}`);
  });
});

describe("OpenCode", () => {
  test("its database is found and never written; /undo is a rewind, and its fork an agit fork", async () => {
    const world = new World();
    const path = join(world.home, ".local/share/opencode/opencode.db");
    const database = new OpenCodeDatabase(path, world.project);
    database.turn("One");
    const second = database.turn("Two");
    const bytes = () => [path, `${path}-wal`].map((file) => readFileSync(file).toString("hex"));
    const before = bytes();
    await world.ok(["import", "--into", "exp"]);
    expect(bytes()).toEqual(before);

    database.deleteFrom(second).turn("Three");
    const stdin = JSON.stringify({ moment: "turn-end", sessionID: database.id, cwd: world.project });
    await world.ok(["hook", "opencode"], { stdin });
    expect(await viewOf(world)).toEqual(["One", "Done.", "Three", "Done."]);
    expect(await world.json(["resume", "exp"])).toMatchObject({ nativeId: database.id, materialized: false });

    const fork = new OpenCodeDatabase(path, world.project, "ses_fork");
    fork.turn("One");
    fork.turn("Aside");
    expect(await world.ok(["import", fork.id, "--into", "aside"])).toContain("+1 turn");
    expect(await viewOf(world, "aside")).toEqual(["One", "Done.", "Aside", "Done."]);

    const exported = await world.ok(["export", "exp", "--format", "native"]);
    const other = new World();
    await other.ok(["import", other.write("session.json", exported), "--into", "exp"]);
    expect(await viewOf(other)).toEqual(await viewOf(world));
    expect(await other.ok(["export", "exp", "--format", "native"])).toBe(exported);
    const cutShort = other.write("cut.json", exported.slice(0, -50));
    expect((await other.run(["import", other.project])).stderr).toContain(`Cannot read ${cutShort}`);
    expect((await world.run(["doctor"])).code).toBe(0);
  });

  test("a message that was edited in place fails the proof, and its fork goes on", async () => {
    const world = new World();
    const database = new OpenCodeDatabase(join(world.home, ".local/share/opencode/opencode.db"), world.project);
    database.turn("One");
    database.turn("Two");
    await world.ok(["import", "--into", "exp"]);
    database.replaceInParts("Two", "Deux");
    expect((await world.run(["settle", "exp"])).code).toBe(7);
    await world.ok(["import", "--fork", "--into", "edited"]);
    database.turn("Three");
    await world.ok(["import"]);
    expect(await viewOf(world, "edited")).toEqual(["One", "Done.", "Deux", "Done.", "Three", "Done."]);
    expect(await viewOf(world)).toEqual(["One", "Done.", "Two", "Done."]);
  });

  test("an export made in the middle of a step goes on in a later one", async () => {
    const world = new World();
    const exported = (state, info?) => {
      const time = { created: 2, completed: state.status === "completed" ? 3 : undefined };
      const messages = [
        { info: { role: "user", time: { created: 1 } }, parts: [{ type: "text", text: "One" }] },
        { info: { role: "assistant", time, ...info }, parts: [{ type: "tool", tool: "ls", callID: "a", state }] },
      ];
      return idle(world.write("session.json", JSON.stringify({ info: { id: "ses_a" }, messages })));
    };
    await world.ok(["import", exported({ status: "pending", input: {} }), "--into", "exp"]);
    const done = { status: "completed", input: { path: "." }, output: "a.txt" };
    await world.ok(["import", exported(done)]);
    expect(await viewOf(world)).toEqual(["One", 'ls {"path":"."}', "a.txt"]);
    // It judges a step only after it has completed it.
    await world.ok(["import", exported(done, { error: { name: "StructuredOutputError" } })]);
  });

  test("setup adds and removes its plugin, and leaves another's of that name alone", async () => {
    const world = new World();
    const plugin = join(world.home, ".config/opencode/plugins/agit.js");
    mkdirSync(join(plugin, ".."), { recursive: true });
    await world.ok(["setup", "-y"]);
    expect(readFileSync(plugin, "utf8")).toContain('"hook","opencode"');
    await world.ok(["setup", "--remove", "-y"]);
    expect(existsSync(plugin)).toBe(false);
    writeFileSync(plugin, "// mine\n");
    expect(await world.run(["setup", "-y"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("is not agit's"),
    });
    await world.ok(["setup", "--remove", "-y"]);
    expect(readFileSync(plugin, "utf8")).toBe("// mine\n");
  });
});
