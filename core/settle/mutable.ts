import * as Effect from "effect/Effect";
import { type Event, textOf } from "../events/event.ts";
import type { NativeRecord } from "../runtime/record.ts";
import type { RecordParser } from "../runtime/runtime.ts";
import { lineOf } from "../sessions/line.ts";
import type { ReadError, Reading } from "../sessions/records.ts";
import type { Binding, Session } from "../sessions/session.ts";
import { type Cursor, isFromGit, readEntries, readParts, tags } from "../sessions/stored-entry.ts";
import { findRecord, readBlock, recordsIn, type Source } from "./blocks.ts";
import { History } from "./history.ts";

export interface Comparison {
  /** A settled record now says something else, so the file fails the proof of continuation. */
  readonly edited: boolean;
  /** None is edited, and the last one that was settled is still there. */
  readonly intact: boolean;
  /** The records that the log lacks, as if they had been appended at the cursor. Nothing before it can be read. */
  readonly added: Source;
}

type Step<A> = Effect.fn.Return<A, ReadError, Reading>;
type ById<A> = Map<string | undefined, A>;

/** What a person or the model said in a record. */
type Words = ReadonlyArray<string>;

interface Row {
  readonly start: number;
  readonly end: number;
  readonly words: Words;
}

/** Not the rest: the clients themselves shorten old results, add context to old prompts and errors to finished steps. */
const spoken: ReadonlySet<Event["kind"]> = new Set(["prompt", "reply", "thinking", "call"]);

const wordsOf = ({ events }: NativeRecord): Words => events.filter(({ kind }) => spoken.has(kind)).map(textOf);

const beginsWith = (words: Words, start: Words): boolean => start.every((text, at) => text === words[at]);

/** Each record is read by itself, without the parser's memory, so that it gives all its events. */
const presentRows = Effect.fnUntraced(function* (source: Source, parse: RecordParser): Step<ById<Row>> {
  const rows: ById<Row> = new Map();
  const alone: RecordParser = (value, file) => parse(value, file);
  yield* findRecord(source, undefined, alone, ({ record, offset: start, bytes }) => {
    if (record.id !== undefined) rows.set(record.id, { start, end: start + bytes.length, words: wordsOf(record) });
    return false;
  });
  return rows;
});

/** Of a record that was settled again when it had grown, the latest counts. What came through git is masked. */
const settledWords = Effect.fnUntraced(function* (
  { stream }: Session,
  { since }: Binding,
  name: string,
  parse: RecordParser,
): Step<ById<Words>> {
  const words: ById<Words> = new Map();
  for (const stored of yield* readEntries(stream, { tag: tags.transcript(name), from: since + 1 })) {
    const [transcript] = isFromGit(stored) ? [] : yield* readParts(stored);
    if (!transcript) continue;
    for (const { record } of recordsIn(transcript.bytes, 0, name, parse)) words.set(record.id, wordsOf(record));
  }
  return words;
});

/** Only the record `growing` may have gained words, and only the last of an earlier copy may lack some. */
const isEdited = (settled: ById<Words>, present: ById<Row>, growing: string | undefined): boolean =>
  [...present].some(([id, { words }], at) => {
    const before = settled.get(id) ?? words;
    if (words.length > before.length) return id !== growing || !beginsWith(words, before);
    return (words.length < before.length && at < present.size - 1) || !beginsWith(before, words);
  });

/**
 * Continuation for a file whose records are changed and deleted in place. It goes on after the latest recorded record
 * that it still has. If later ones are gone, the next one's `parent` shows that as a rewind.
 */
export const compareMutable = Effect.fnUntraced(function* (
  session: Session,
  binding: Binding,
  source: Source,
  { offset, tip, memory }: Cursor,
  parse: RecordParser,
): Step<Comparison> {
  const { name } = source.file;
  const present = yield* presentRows(source, parse);
  // A parser that remembers what a record has said can read on when that has gained more.
  const growing = memory === undefined ? undefined : tip;
  const edited = isEdited(yield* settledWords(session, binding, name, parse), present, growing);
  const hasTip = tip === undefined || present.has(tip);
  const history = new History(binding.materialized);
  const lastShared = hasTip
    ? tip
    : (yield* history.search(yield* lineOf(session), [], ({ mark }) => present.has(mark.id)))?.mark.id;
  const shared = present.get(lastShared);
  let from = shared?.end ?? present.values().next().value?.start ?? source.size;
  if (shared && lastShared === growing) {
    const block = yield* readBlock(source, shared.start);
    const [again] = recordsIn(block, shared.start, name, (value, file) => parse(value, file, memory));
    if (again?.record.events.length) from = shared.start;
  }
  const read: Source["read"] = (target, at) => source.read(target, at - offset + from);
  return { edited, intact: hasTip && !edited, added: { ...source, size: offset + source.size - from, read } };
});
