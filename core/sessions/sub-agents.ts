// A sub-agent's own transcript is a side file, whose parts ride with whichever entries were booked next.
import * as Effect from "effect/Effect";
import type { StoreError } from "../errors.ts";
import type { EventStore } from "../log/event-store.ts";
import { remembering, Runtime } from "../runtime/runtime.ts";
import { splitRecords } from "../runtime/split-records.ts";
import { type Entry, type Part, runtimeOf, turnNumber } from "./entry.ts";
import { lineAt, turnEntries } from "./line.ts";
import type { PlacedRecord, Reading } from "./records.ts";
import { readParts, type StoredEntry } from "./stored-entry.ts";

export interface SubAgent {
  /** Which of the entry's parts it is. */
  readonly part: number;
  readonly name: string;
  /** All of them, or those in a stretch of its bytes. */
  records(from?: number, to?: number): Array<PlacedRecord>;
}

export const isSubAgent = (part: Part | undefined): boolean => part?.role === "side" && part.name.endsWith(".jsonl");

export const readSubAgents = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<Array<SubAgent>, StoreError, Reading> {
  const client = (yield* Runtime).clients.find(({ name }) => name === runtimeOf(stored.entry));
  if (!client || !stored.entry.parts.some(isSubAgent)) return [];
  const parse = yield* client.parser;
  return (yield* readParts(stored)).flatMap(({ part, bytes }, index) => {
    const file = part.name.slice(part.name.lastIndexOf("/") + 1);
    const records = (from: number = 0, to?: number): Array<PlacedRecord> => {
      const next = remembering(parse);
      return Array.from(splitRecords(bytes.subarray(from, to)), ({ value, start, end }) => ({
        record: next(value, file),
        start: from + start,
        end: from + end,
      }));
    };
    return isSubAgent(part) ? [{ part: index, name: part.name, records }] : [];
  });
});

/** The entry that opened a turn of this entry's line, or the entry itself when there is none. */
export const openerOf = (stored: StoredEntry, turn: number): Effect.Effect<Entry, StoreError, EventStore> =>
  lineAt(stored).pipe(
    Effect.flatMap((line) => turnEntries(line, turn)),
    Effect.map((entries) => (entries.find(({ entry }) => entry.kind === "turn") ?? stored).entry),
  );

/** The number of the turn that was under way at a time, no later than this entry's. */
export const turnAt = Effect.fnUntraced(function* (
  stored: StoredEntry,
  time: number,
): Effect.fn.Return<number, StoreError, EventStore> {
  let [first, last] = [1, turnNumber(stored.entry)];
  while (first < last) {
    const middle = Math.ceil((first + last) / 2);
    if ((yield* openerOf(stored, middle)).time <= time) first = middle;
    else last = middle - 1;
  }
  return first;
});
