import * as Effect from "effect/Effect";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import { Runtime } from "../runtime/runtime.ts";
import { runtimeOf, turnNumber } from "../sessions/entry.ts";
import { type ReadError, type Reading, readRecords } from "../sessions/records.ts";
import { readEntries, type StoredEntry, tags } from "../sessions/stored-entry.ts";
import { readSubAgents, type SubAgent, turnAt } from "../sessions/sub-agents.ts";
import { type Work, workIn } from "./work.ts";

export interface EntryWork extends Work {
  /** Set when the entry begins a turn. */
  readonly opens?: { readonly turn: number; readonly time: number } | undefined;
}

const turnThatBegan = (stored: StoredEntry, file: string): Effect.Effect<number, StoreError, EventStore> =>
  Effect.map(readEntries(stored.stream, { tag: tags.hasSideFiles, to: stored.version }), (entries) =>
    turnNumber((entries.find(({ entry }) => entry.parts.some(({ name }) => name === file)) ?? stored).entry),
  );

/** A sub-agent's file rides with whichever entry was booked next. Its work is that of the turn that gave the task. */
const subAgentWork = Effect.fnUntraced(function* (
  stored: StoredEntry,
  subAgent: SubAgent,
): Effect.fn.Return<Work, StoreError, EventStore> {
  const records = subAgent.records().map(({ record }) => record);
  const turns: Array<number> = [];
  let turn: number | undefined;
  for (const { opens, time, events, edits } of records) {
    if (opens !== undefined && time !== undefined) turn = yield* turnAt(stored, time);
    if (events.length > 0 || edits) turn ??= yield* turnThatBegan(stored, subAgent.name);
    turns.push(turn ?? 0);
  }
  return workIn(records, stored.entry.time, (index) => turns[index] ?? 0);
});

const transcriptWork = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<Array<Work>, ReadError, Reading> {
  const { entry } = stored;
  if (!(yield* Runtime).clients.some(({ name }) => name === runtimeOf(entry))) return [];
  const records = (yield* readRecords(stored)).map((record) => record.echoes ?? record);
  return [
    workIn(records, entry.time, () => turnNumber(entry)),
    ...(yield* Effect.forEach(yield* readSubAgents(stored), (subAgent) => subAgentWork(stored, subAgent))),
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
