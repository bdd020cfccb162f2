import { createHash } from "node:crypto";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { layerToolkit } from "../adapters/machine.ts";
import { layerMemory } from "../adapters/stores/memory.ts";
import { recordedFiles } from "../core/export/native.ts";
import { lastEntry, lineOf } from "../core/sessions/line.ts";
import { readTurn } from "../core/sessions/records.ts";
import { settle } from "../core/settle/settle.ts";
import { viewEvents } from "../core/view/view.ts";
import { ClaudeTranscript } from "./support/claude-transcript.ts";
import { CodexTranscript } from "./support/codex-transcript.ts";
import { pagedView } from "./support/paged-view.ts";
import { GeminiTranscript } from "./support/gemini-transcript.ts";

const step = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom("turn", "tools", "interrupted", "failed", "midTurn") },
  { weight: 3, arbitrary: fc.constantFrom("shell", "compact", "rewind", "rewindTwo", "junk", "replay") },
);

/** Builds a session's files, and beside them the prompts that it holds and those that its client would resume with. */
const build = (runtime, steps) => {
  let current =
    runtime === "claude-code"
      ? new ClaudeTranscript()
      : runtime === "gemini"
        ? new GeminiTranscript()
        : new CodexTranscript({ legacy: runtime === "legacy" });
  const files = [{ name: current.fileName, text: "" }];
  const write = (text = current.drain()) => (files.at(-1).text += text);
  const prompts = [];
  let context = [];
  let undoable = 0;
  let lastTurn = "";
  const prompt = (method = "prompt") => {
    const text = `Prompt ${prompts.length + 1}, naïve 日本語`;
    prompts.push(text);
    context.push(text);
    undoable++;
    return current[method](text);
  };
  const rewind = (turns) => {
    if (undoable < turns) return;
    const next = current.rewind(turns);
    if (next !== current) {
      write();
      files.push({ name: (current = next).fileName, text: "" });
    }
    context = context.slice(0, -turns);
    undoable -= turns;
    actions.turn();
  };
  const actions = {
    turn: () => prompt().reply("Done.").bookkeeping(),
    tools: () => prompt().thinking("Hm.").call("Bash", { command: "ls" }).result("a\nb").reply("Listed.").bookkeeping(),
    interrupted: () => prompt().call("Bash", { command: "sleep 9" }).result("Stopped").interrupt(),
    failed: () => prompt().apiError("Overloaded"),
    midTurn: () => {
      prompt().call("Bash", { command: "sleep 1" }).result("");
      prompt("midTurnPrompt").reply("Both done.").bookkeeping();
      // Clients differ in whether this is one turn to take back or two.
      undoable = 0;
    },
    shell: () => current.shell("echo hi", "hi"),
    compact: () => {
      current.compaction("What happened so far.");
      [context, undoable] = [[], 0];
    },
    rewind: () => rewind(1),
    rewindTwo: () => rewind(2),
    junk: () => write(`${current.drain()}{"cut short\n\r\n\0\0\0\n`),
    replay: () => runtime === "claude-code" && write(lastTurn),
  };
  for (const name of ["turn", ...steps]) {
    const before = files.at(-1).text.length;
    actions[name]();
    write();
    lastTurn = name === "turn" || name === "tools" ? files.at(-1).text.slice(before) : "";
  }
  return {
    id: current.id,
    prompts,
    context,
    files: files.map(({ name, text }) => ({ name, bytes: Buffer.from(text) })),
  };
};

/** The session as it stood when `size` of all its bytes were written. */
const asOf = (runtime, { id, files }, size) => {
  let left = size;
  const transcripts = files.flatMap(({ name, bytes }) => {
    const content = bytes.subarray(0, Math.max(0, left));
    left -= bytes.length;
    const read = (target, offset) => Effect.sync(() => content.copy(target, 0, offset));
    const open = Effect.succeed({ size: content.length, modifiedAt: Date.now(), stamp: `${content.length}`, read });
    return content.length > 0 ? [{ name, path: name, open }] : [];
  });
  return { runtime: runtime === "legacy" ? "codex" : runtime, nativeId: id, transcripts, sideFiles: [] };
};

const outcome = (runtime, built, cuts) =>
  Effect.gen(function* () {
    const whole = built.files.reduce((size, { bytes }) => size + bytes.length, 0);
    for (const { at, options } of cuts.toSorted((a, b) => a.at - b.at)) {
      yield* settle(asOf(runtime, built, 1 + Math.floor(at * (whole - 1))), options);
    }
    const { session } = yield* settle(asOf(runtime, built, whole), { sessionEnded: true });
    const line = yield* lineOf(session);
    const turns = [];
    for (let number = 1; number <= (yield* lastEntry(line)).entry.turns; number++) {
      turns.push((yield* readTurn(line, number)).events.map(({ event }) => event));
    }
    const files = [];
    for (const { name, content } of yield* recordedFiles(line)) {
      files.push({ name, digest: digestOf(Buffer.concat(yield* Stream.runCollect(content))) });
    }
    const view = (yield* Stream.runCollect(viewEvents(line))).map(({ turn, number, event }) => ({
      turn,
      number,
      event,
    }));
    expect((yield* pagedView(line)).map(({ event }) => event)).toEqual(view.map(({ event }) => event));
    return { turns, view, files };
  }).pipe(Effect.provide([layerMemory, layerToolkit]), Effect.runPromise);

const digestOf = (bytes) => createHash("sha256").update(bytes).digest("hex");

const cut = fc.record({
  at: fc.nat(10_000).map((at) => at / 10_000),
  options: fc.constantFrom({}, { tidy: true }, { reply: "Done." }, { sessionEnded: true }),
});

const promptsIn = (events) =>
  events.filter(({ kind, carried }) => kind === "prompt" && !carried).map(({ text }) => text);

describe.each(["claude-code", "codex", "legacy", "gemini"])("%s", (runtime) => {
  test("any way of cutting a transcript into settlements gives the same turns, VIEW and bytes", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(step, { maxLength: 12 }),
        fc.array(cut, { maxLength: 25, size: "max" }),
        async (steps, cuts) => {
          const built = build(runtime, steps);
          const atOnce = await outcome(runtime, built, []);
          expect(atOnce.turns.map(promptsIn)).toEqual(built.prompts.map((text) => [text]));
          expect(promptsIn(atOnce.view.map(({ event }) => event))).toEqual(built.context);
          expect(atOnce.files).toEqual(built.files.map(({ name, bytes }) => ({ name, digest: digestOf(bytes) })));
          expect(await outcome(runtime, built, cuts)).toEqual(atOnce);
        },
      ),
      { seed: 2, numRuns: Number(process.env["RUNS"] ?? 60) },
    ));
});
