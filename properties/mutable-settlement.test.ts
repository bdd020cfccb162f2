import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { layerToolkit } from "../adapters/machine.ts";
import { gemini } from "../adapters/runtimes/gemini/index.ts";
import { opencode } from "../adapters/runtimes/opencode/index.ts";
import { layerMemory } from "../adapters/stores/memory.ts";
import { nativeFiles } from "../core/export/native.ts";
import { findContinuable } from "../core/resume/native.ts";
import { lastEntry, lineOf } from "../core/sessions/line.ts";
import { readTurn } from "../core/sessions/records.ts";
import { settle } from "../core/settle/settle.ts";
import { viewEvents } from "../core/view/view.ts";
import { OpenCodeDatabase } from "./support/opencode-database.ts";

const root = mkdtempSync(join(tmpdir(), "mutable-"));
afterAll(() => rmSync(root, { recursive: true }));
let files = 0;

/** Each client's writes, with a `yield` wherever a settlement may come between two. */
const clients = {
  "OpenCode's database": () => {
    const path = join(root, `${files++}.db`);
    const database = new OpenCodeDatabase(path, root);
    const prompts = [];
    return {
      session: opencode.at(`${path}#${database.id}`),
      *turn(prompt, withTool) {
        prompts.push(database.message("user"));
        yield;
        yield database.part({ type: "text", text: prompt });
        if (withTool) {
          yield database.message("assistant");
          yield database.part({
            type: "tool",
            tool: "ls",
            callID: prompt,
            state: { status: "completed", output: "a" },
          });
          yield database.complete("tool-calls");
        }
        yield database.message("assistant");
        yield database.part({ type: "text", text: "Done." });
        yield database.complete("stop");
        yield database.update(prompts.at(-1), { summary: { diffs: [] } });
      },
      undo: (turns) => database.deleteFrom(prompts.splice(-turns)[0]),
    };
  },
  "Gemini's JSON": () => {
    const path = join(root, `${files++}.json`);
    const [messages, prompts] = [[], []];
    let count = 0;
    const save = () =>
      writeFileSync(path, JSON.stringify({ sessionId: "s", projectHash: "0", messages }, undefined, 2));
    const add = (type, content) => save(messages.push({ id: `m${count++}`, type, content }));
    return {
      session: gemini.at(path),
      *turn(prompt, withTool) {
        prompts.push(messages.length);
        yield add("user", prompt);
        if (withTool) {
          yield add("gemini", "");
          messages.at(-1).toolCalls = [{ id: prompt, name: "ls", args: {}, result: "a" }];
          yield save();
        }
        yield add("gemini", "Done.");
      },
      undo: (turns) => save((messages.length = prompts.splice(-turns)[0])),
    };
  },
};

const step = fc.record({ withTool: fc.boolean(), undoes: fc.constantFrom(0, 0, 0, 1, 2) });
const cut = fc.constantFrom(undefined, undefined, {}, { tidy: true }, { sessionEnded: true });

const textsOf = (events) => events.map(({ event }) => event.text ?? event.callId);

const play = Effect.fnUntraced(function* (client, steps, cuts) {
  const settleNow = (options) => Effect.flatMap(client.session, (native) => settle(native, options));
  const [turns, context] = [[], []];
  let writes = 0;
  for (const { withTool, undoes } of steps) {
    if (undoes > 0 && undoes <= context.length) {
      // A turn that is deleted before any settlement has seen it leaves no evidence.
      yield* settleNow({});
      client.undo(undoes);
      context.length -= undoes;
    }
    const prompt = `Prompt ${turns.length + 1}`;
    const texts = [prompt, ...(withTool ? [prompt, "a"] : []), "Done."];
    turns.push(texts);
    context.push(texts);
    for (const _ of client.turn(prompt, withTool)) {
      const options = cuts[writes++];
      if (options) yield* settleNow(options);
    }
  }
  const line = yield* lineOf((yield* settleNow({ sessionEnded: true })).session);
  const recorded = [];
  for (let turn = 1; turn <= (yield* lastEntry(line)).entry.turns; turn++)
    recorded.push(textsOf((yield* readTurn(line, turn)).events));
  const exported = [];
  for (const { content } of yield* nativeFiles(line)) {
    exported.push([
      ...new Set(
        Buffer.concat(yield* Stream.runCollect(content))
          .toString()
          .match(/Prompt \d+/g),
      ),
    ]);
  }
  return {
    actual: { turns: recorded, view: textsOf(yield* Stream.runCollect(viewEvents(line))), exported },
    expected: { turns, view: context.flat(), exported: [context.map(([prompt]) => prompt)] },
  };
});

test.each(Object.keys(clients))("%s gives the same turns, VIEW and export whenever it is settled", (name) =>
  fc.assert(
    fc.asyncProperty(
      fc.array(step, { minLength: 1, maxLength: 7 }),
      fc.array(cut, { maxLength: 50, size: "max" }),
      async (steps, cuts) => {
        const { actual, expected } = await play(clients[name](), steps, cuts).pipe(
          Effect.provide([layerMemory, layerToolkit]),
          Effect.runPromise,
        );
        expect(actual).toEqual(expected);
      },
    ),
    { seed: 2, numRuns: Number(process.env["RUNS"] ?? 30) },
  ),
);

test("OpenCode's session is resumed as it is after its own changes, but not after an edit of what was said", async () => {
  const path = join(root, "edited.db");
  vi.stubEnv("OPENCODE_DB", path);
  onTestFinished(() => vi.unstubAllEnvs());
  const database = new OpenCodeDatabase(path, root);
  database.update(database.turn("One"), { summary: { diffs: [] } }).message("assistant");
  database.part({ type: "tool", tool: "ls", state: { status: "completed", output: "a.txt" } }).complete("stop");
  await Effect.gen(function* () {
    const { session } = yield* settle(yield* opencode.find(database.id));
    database.replaceInParts("a.txt", "[cleared]");
    expect(yield* findContinuable(session, opencode, root)).toMatchObject({ nativeId: database.id });
    database.replaceInParts("Done.", "Failed.");
    expect(yield* findContinuable(session, opencode, root)).toBeUndefined();
  }).pipe(Effect.provide([layerMemory, layerToolkit]), Effect.runPromise);
});
