import * as Schema from "effect/Schema";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse as parseClaude } from "../adapters/runtimes/claude-code/parse.ts";
import { parse as parseCodex } from "../adapters/runtimes/codex/parse.ts";
import * as geminiJson from "../adapters/runtimes/gemini/old-json.ts";
import { parse as parseGemini } from "../adapters/runtimes/gemini/parse.ts";
import { parse as parseOpenCode } from "../adapters/runtimes/opencode/parse.ts";
import * as openCodeExport from "../adapters/runtimes/opencode/rows.ts";
import { Event } from "../core/events/event.ts";
import { remembering } from "../core/runtime/runtime.ts";
import { splitRecords } from "../core/runtime/split-records.ts";
import { ClaudeTranscript } from "./support/claude-transcript.ts";
import { CodexTranscript } from "./support/codex-transcript.ts";
import { GeminiTranscript } from "./support/gemini-transcript.ts";

const seed = 2;
const isEvent = Schema.is(Event);

const busy = (transcript) =>
  transcript
    .prompt('Fix "it" {now}\\')
    .thinking("Hm")
    .call("Edit", { file_path: "a", edits: [{ old_string: "1", new_string: "2" }] })
    .result("日本")
    .call("apply_patch", { input: "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch" })
    .midTurnPrompt("And this")
    .reply("Done")
    .bookkeeping()
    .shell("ls", "a")
    .notification("finished")
    .compaction("So far", ["a"])
    .interrupt()
    .apiError("Overloaded");

const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? [[], ...Object.keys(value).flatMap((key) => pathsIn(value[key]).map((path) => [key, ...path]))]
    : [[]];
const replace = (value, [key, ...rest], next) =>
  key === undefined ? next : Object.assign(structuredClone(value), { [key]: replace(value[key], rest, next) });

const odd = fc.oneof(fc.constantFrom(null, "", 0, 1e300, true, [], {}, [null]), fc.jsonValue({ maxDepth: 2 }));

const faultsIn = ({ events, id = "", opens, time = 0, edits = [] }) => [
  ...events.filter((event) => !isEvent(event)),
  ...edits.filter(({ path, added, removed }) => [path, added, removed].some((text) => typeof text !== "string")),
  ...(typeof id === "string" ? [] : [{ id }]),
  ...(opens === undefined || (typeof opens === "string" && events[0].kind === "prompt") ? [] : [{ opens }]),
  ...(Number.isNaN(new Date(time).getTime()) ? [{ time }] : []),
];

test.each([
  ["Claude Code", parseClaude, busy(new ClaudeTranscript())],
  ["Codex", parseCodex, busy(new CodexTranscript().turn("One").rewind())],
])("a %s record with anything in any field gives well-formed events", (_, parse, { records, fileName }) => {
  const places = records.flatMap((record) => pathsIn(record).map((path) => [record, path]));
  fc.assert(
    fc.property(fc.constantFrom(...places), odd, ([record, path], value) => {
      expect(faultsIn(parse(replace(record, path, value), fileName))).toEqual([]);
    }),
    { seed, numRuns: 5000 },
  );
});

const geminiRecords = new GeminiTranscript()
  .prompt("One")
  .thinking("Hm")
  .call("replace", { file_path: "a", old_string: "1", new_string: "2" })
  .result("日本")
  .reply("Done")
  .shell("ls", "a")
  .compaction("So far")
  .prompt("Two")
  .removePrompt()
  .apiError("Overloaded")
  .prompt("Three")
  .interrupt()
  .rewind(1)
  .drain()
  .trim()
  .split("\n")
  .map((text) => JSON.parse(text));
const geminiMessages = geminiRecords.filter(({ id }) => id);
const tokens = { input: 9, output: 8, cached: 7, thoughts: 6, reasoning: 6, cache: { read: 5, write: 4 } };
geminiMessages.push({ id: "counted", type: "gemini", content: "Done", timestamp: "2026-01-01", tokens });

const image = { type: "file", mime: "image/png", url: "data:image/png;base64,AAAA" };
const tool = (name, input) => ({
  type: "tool",
  tool: name,
  callID: name,
  state: { status: "completed", input, output: "ok", attachments: [image] },
});
const openCodeMessages = [
  [{ role: "user" }, { type: "text", text: "One" }, { type: "text", text: "a.js", synthetic: true }, image],
  [
    { role: "assistant", finish: "tool-calls", modelID: "m", path: { cwd: "/shop" }, tokens },
    { type: "reasoning", text: "Hm" },
    tool("edit", { filePath: "a", oldString: "1", newString: "2" }),
    tool("apply_patch", { patchText: "*** Begin Patch\n*** Add File: a\n+1\n*** End Patch" }),
  ],
  [{ role: "assistant", error: { name: "APIError", data: { message: "Overloaded" } } }],
  [{ role: "user" }, { type: "compaction", tail_start_id: "m0" }],
  [
    { role: "assistant", parentID: "m3", summary: true, finish: "stop" },
    { type: "text", text: "So far" },
  ],
].map(([info, ...parts], at) => ({ info: { id: `m${at}`, time: { created: at, completed: at }, ...info }, parts }));

// These clients' records depend on one another, so the whole session is read.
test.each([
  ["Gemini CLI's JSON Lines", parseGemini, [...geminiRecords, { $set: { messages: geminiMessages } }], {}],
  ["Gemini CLI's JSON", parseGemini, { ...geminiRecords[0], messages: geminiMessages }, geminiJson],
  ["OpenCode's export", parseOpenCode, { info: { id: "ses_a" }, messages: openCodeMessages }, openCodeExport],
])("%s with anything in any field gives well-formed events", (_, parse, session, { rowsOf, assemble }) => {
  fc.assert(
    fc.property(fc.constantFrom(...pathsIn(session).slice(1)), odd, fc.boolean(), (path, value, live) => {
      const damaged = replace(session, path, value);
      const rows = rowsOf?.(damaged, live) ?? damaged;
      const next = remembering(parse);
      expect(rows.flatMap((row) => faultsIn(next(row, "a.jsonl")))).toEqual([]);
      expect(assemble?.(rows).messages ?? []).toBeInstanceOf(Array);
    }),
    { seed, numRuns: 1000 },
  );
});

const { records } = busy(new ClaudeTranscript());
const line = fc.constantFrom(...records).map((record) => Buffer.from(JSON.stringify(record)));
const torn = fc.tuple(line, fc.nat(300)).map(([bytes, length]) => bytes.subarray(0, length));

test("the pieces of any bytes lie end to end", () => {
  const mark = fc.constantFrom("\n", "\r\n", "\0", "\uFEFF", "{", "}", '"', "\\").map((text) => Buffer.from(text));
  fc.assert(
    fc.property(fc.array(fc.oneof(line, torn, mark, fc.uint8Array())), (chunks) => {
      const bytes = Buffer.concat(chunks);
      const pieces = [...splitRecords(bytes)];
      expect([...pieces.map(({ start }) => start), bytes.length]).toEqual([0, ...pieces.map(({ end }) => end)]);
    }),
    { seed, numRuns: 1000 },
  );
});

test("whole records glued to a torn one are recovered", () => {
  fc.assert(
    fc.property(torn, fc.array(line, { minLength: 1, maxLength: 3 }), (before, whole) => {
      const values = Array.from(splitRecords(Buffer.concat([before, ...whole])), ({ value }) => value);
      expect(values.slice(-whole.length)).toEqual(whole.map((bytes) => JSON.parse(bytes.toString())));
    }),
    { seed, numRuns: 500 },
  );
});
