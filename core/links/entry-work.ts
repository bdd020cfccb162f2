import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Stream from "effect/Stream";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import type { NativeRecord } from "../runtime/record.ts";
import { type RecordParser, remembering, Runtime } from "../runtime/runtime.ts";
import { splitRecords } from "../runtime/split-records.ts";
import { turnNumber } from "../sessions/entry.ts";
import { entriesBackwards, lineAt } from "../sessions/line.ts";
import { type ReadError, type Reading, readRecords } from "../sessions/records.ts";
import { type PartContent, readEntries, readParts, type StoredEntry, tags } from "../sessions/stored-entry.ts";
import { type Work, workIn } from "./work.ts";

export interface EntryWork extends Work {
  /** Set when the entry begins a turn. */
  readonly opens?: { readonly turn: number; readonly time: number } | undefined;
}

/** The records of a sub-agent's file. */
export const recordsIn = ({ part, bytes }: PartContent, parse: RecordParser): Array<NativeRecord> => {
  const file = part.name.slice(part.name.lastIndexOf("/") + 1);
  return Array.from(splitRecords(bytes), ({ value }) => parse(value, file));
};

/** The turn that was under way at a time, looking back from an entry. */
const turnAt = Effect.fnUntraced(function* (
  stored: StoredEntry,
  time: number,
): Effect.fn.Return<number, StoreError, EventStore> {
  const begun = ({ entry }: StoredEntry): boolean => entry.kind === "turn" && entry.time <= time;
  if (begun(stored)) return stored.entry.turns;
  const found = yield* Stream.runHead(Stream.filter(entriesBackwards(yield* lineAt(stored)), begun));
  return Option.isSome(found) ? found.value.entry.turns : 1;
});

const turnThatBegan = (stored: StoredEntry, file: string): Effect.Effect<number, StoreError, EventStore> =>
  Effect.map(readEntries(stored.stream, { tag: tags.hasSideFiles, to: stored.version }), (entries) =>
    turnNumber((entries.find(({ entry }) => entry.parts.some(({ name }) => name === file)) ?? stored).entry),
  );

/** A sub-agent's file rides with whichever entry was booked next. Its work is that of the turn that gave the task. */
const subAgentWork = Effect.fnUntraced(function* (
  stored: StoredEntry,
  content: PartContent,
  parse: RecordParser,
): Effect.fn.Return<Work, StoreError, EventStore> {
  const records = recordsIn(content, remembering(parse));
  const turns: Array<number> = [];
  let turn: number | undefined;
  for (const { opens, time, events, edits } of records) {
    if (opens !== undefined && time !== undefined) turn = yield* turnAt(stored, time);
    if (events.length > 0 || edits) turn ??= yield* turnThatBegan(stored, content.part.name);
    turns.push(turn ?? 0);
  }
  return workIn(records, stored.entry.time, (index) => turns[index] ?? 0);
});

const isSubAgentFile = ({ role, name }: PartContent["part"]): boolean => role === "side" && name.endsWith(".jsonl");

const transcriptWork = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<Array<Work>, ReadError, Reading> {
  const { entry } = stored;
  const runtime = "native" in entry ? entry.native?.runtime : undefined;
  const parse = (yield* Runtime).clients.find(({ name }) => name === runtime)?.parse;
  if (!parse) return [];
  const records = (yield* readRecords(stored)).map((record) => record.echoes ?? record);
  const parts = entry.parts.some(isSubAgentFile) ? yield* readParts(stored) : [];
  const files = parts.filter(({ part }) => isSubAgentFile(part));
  return [
    workIn(records, entry.time, () => turnNumber(entry)),
    ...(yield* Effect.forEach(files, (content) => subAgentWork(stored, content, parse))),
  ];
});

/** What an entry's turn did to the code, by its transcript and by its snapshots. */
export const workOfEntry = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<EntryWork, ReadError, Reading> {
  const works = yield* transcriptWork(stored);
  const { shellWrites } = yield* Effect.promise(() => import("../snapshots/shell-work.ts"));
  const { kind, turns, time } = stored.entry;
  return {
    opens: kind === "turn" ? { turn: turns, time } : undefined,
    writes: [...works.flatMap(({ writes }) => writes), ...(yield* shellWrites(stored))],
    commitments: works.flatMap(({ commitments }) => commitments),
    failedCalls: works.flatMap(({ failedCalls }) => failedCalls),
  };
});
