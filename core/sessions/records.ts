import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { Failure, type StoreError } from "../errors.ts";
import { Event } from "../events/event.ts";
import type { EventStore } from "../log/event-store.ts";
import { bookkeeping, type NativeRecord } from "../runtime/record.ts";
import { type Client, type RecordParser, remembering, Runtime } from "../runtime/runtime.ts";
import { splitRecords } from "../runtime/split-records.ts";
import { eventKey, isRecorded, turnNumber } from "./entry.ts";
import { type Line, lineAt, turnEntries } from "./line.ts";
import { readParts, type StoredEntry, wholeLines } from "./stored-entry.ts";

/** The runtime of turns that a program records through the library. Each line of its transcript is one event. */
export const libraryRuntime = "library";

const isEvent = Schema.is(Event);

const parseLibraryRecord: RecordParser = (value) =>
  isEvent(value) ? { events: [value], byUser: value.kind === "prompt" } : bookkeeping;

export type Reading = EventStore | Runtime;
export type ReadError = StoreError | Failure;

export const clientNamed = Effect.fnUntraced(function* (runtime: string): Effect.fn.Return<Client, Failure, Runtime> {
  const { clients } = yield* Runtime;
  const client = clients.find(({ name }) => name === runtime);
  if (client) return client;
  return yield* new Failure({
    message: `This agit knows no runtime called ${runtime}, only ${clients.map(({ name }) => name).join(", ")}.`,
  });
});

export interface PlacedRecord {
  readonly record: NativeRecord;
  /** Where its bytes are in the entry's transcript. */
  readonly start: number;
  readonly end: number;
}

/** The records of a turn or tail, one for each piece of its transcript, or of a stretch of it. Other entries have none. */
export const readPlacedRecords = Effect.fnUntraced(function* (
  stored: StoredEntry,
  from: number = 0,
  to?: number,
): Effect.fn.Return<Array<PlacedRecord>, ReadError, Reading> {
  const { entry } = stored;
  if (!isRecorded(entry) || entry.parts[0]?.role !== "transcript") return [];
  const { runtime } = entry.native;
  const parse = runtime === libraryRuntime ? parseLibraryRecord : yield* (yield* clientNamed(runtime)).parser;
  const [transcript] = yield* readParts(stored);
  if (!transcript) return [];
  const readFrom = (offset: number): Array<PlacedRecord> => {
    const next = remembering(parse, entry.memory);
    return Array.from(splitRecords(wholeLines(transcript).subarray(offset, to)), ({ value, start, end }) => ({
      record: value === undefined ? bookkeeping : next(value, transcript.part.name),
      start: offset + start,
      end: offset + end,
    }));
  };
  const records = readFrom(from);
  // A parser with a memory must have seen what came before.
  const needsEarlier = from > 0 && records.some(({ record }) => record.memory !== undefined);
  return needsEarlier ? readFrom(0).filter(({ start }) => start >= from) : records;
});

export const readRecords = (stored: StoredEntry): Effect.Effect<Array<NativeRecord>, ReadError, Reading> =>
  Effect.map(readPlacedRecords(stored), (placed) => placed.map(({ record }) => record));

export interface NumberedEvent {
  readonly event: Event;
  /** Its place in its turn, from 1: the 3 of `exp#12.3`. */
  readonly number: number;
  /** What a revert calls it. */
  readonly key: string;
  readonly record: number;
  readonly time: number;
}

const numberEvents = (
  { entry }: StoredEntry,
  records: ReadonlyArray<NativeRecord>,
  before: number,
): Array<NumberedEvent> => {
  let number = before;
  return records.flatMap(({ events, time }, record) =>
    events.map((event, index) => ({
      event,
      number: ++number,
      key: eventKey(entry.id, record, index),
      record,
      time: time ?? entry.time,
    })),
  );
};

export interface Turn {
  readonly number: number;
  /** The turn's own entry and its tails, oldest first. */
  readonly entries: ReadonlyArray<StoredEntry>;
  readonly records: ReadonlyArray<NativeRecord>;
  readonly events: ReadonlyArray<NumberedEvent>;
}

/** A turn as it was recorded, whatever the VIEW has dropped since. */
export const readTurn = Effect.fnUntraced(function* (
  line: Line,
  number: number,
): Effect.fn.Return<Turn, ReadError, Reading> {
  const entries = yield* turnEntries(line, number);
  let records: Array<NativeRecord> = [];
  let events: Array<NumberedEvent> = [];
  for (const stored of entries) {
    const own = yield* readRecords(stored);
    records = records.concat(own);
    events = events.concat(numberEvents(stored, own, events.length));
  }
  return { number, entries, records, events };
});

/** How many events of its turn lie in earlier entries. */
export const eventsBefore = Effect.fnUntraced(function* ({
  entry,
  stream,
  version,
}: StoredEntry): Effect.fn.Return<number, ReadError, Reading> {
  if (entry.parents.length === 0 || (entry.kind === "turn" && entry.turns > 1)) return 0;
  return (yield* readTurn(yield* lineAt({ stream, version: version - 1 }), turnNumber(entry))).events.length;
});

/** The events of one turn or tail, numbered as in its whole turn. */
export const readEvents = Effect.fnUntraced(function* (
  stored: StoredEntry,
): Effect.fn.Return<Array<NumberedEvent>, ReadError, Reading> {
  const records = yield* readRecords(stored);
  return records.some(({ events }) => events.length > 0)
    ? numberEvents(stored, records, yield* eventsBefore(stored))
    : [];
});
