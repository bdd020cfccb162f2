import * as Effect from "effect/Effect";
import { Failure } from "../errors.ts";
import { mebibyte } from "../log/bytes.ts";
import { Digest, type RunningDigest } from "../log/digest.ts";
import { bookkeeping, type NativeRecord } from "../runtime/record.ts";
import { type NativeFile, type OpenFile, type RecordParser, remembering } from "../runtime/runtime.ts";
import { type Flaw, longestLine, newline, splitRecords } from "../runtime/split-records.ts";
import type { Cursor } from "../sessions/stored-entry.ts";

const blockSize = mebibyte;

/** A client's file, open at the size it had then. */
export interface Source extends OpenFile {
  readonly file: NativeFile;
}

export const openSource = (file: NativeFile): Effect.Effect<Source, Failure, Effect.Services<NativeFile["open"]>> =>
  Effect.map(file.open, (open) => ({
    file,
    size: open.size,
    modifiedAt: open.modifiedAt,
    stamp: open.stamp,
    read: (target, offset) => open.read(target, offset),
  }));

const lineEnd = Effect.fnUntraced(function* (source: Source, from: number): Effect.fn.Return<number, Failure> {
  const window = new Uint8Array(blockSize);
  for (let at = from; at < source.size && at - from <= longestLine; at += window.length) {
    const found = window.subarray(0, yield* source.read(window, at)).indexOf(newline);
    if (found >= 0) return Math.min(at + found + 1, source.size);
  }
  return source.size;
});

/** The whole lines from `offset` on that make about a mebibyte, or one longer line. The file's last may be incomplete. */
export const readBlock = Effect.fnUntraced(function* (
  source: Source,
  offset: number,
): Effect.fn.Return<Uint8Array, Failure> {
  const read = Effect.fnUntraced(function* (size: number) {
    const block = new Uint8Array(size);
    if ((yield* source.read(block, offset)) === size) return block;
    return yield* new Failure({ message: `${source.file.path} shrank while it was read.`, fix: "Try again." });
  });
  const block = yield* read(Math.min(blockSize, source.size - offset));
  if (offset + block.length === source.size) return block;
  const whole = block.lastIndexOf(newline) + 1;
  if (whole > 0) return block.subarray(0, whole);
  const size = (yield* lineEnd(source, offset)) - offset;
  if (size <= longestLine) return yield* read(size);
  return yield* new Failure({
    message: `${source.file.path} has a line at byte ${offset} that is longer than the limit of ${longestLine / mebibyte} MiB.`,
  });
});

export interface ReadRecord {
  readonly record: NativeRecord;
  readonly bytes: Uint8Array;
  readonly offset: number;
  readonly flaw: Flaw | undefined;
}

export function* recordsIn(
  block: Uint8Array,
  offset: number,
  name: string,
  parse: RecordParser,
): Generator<ReadRecord> {
  for (const { start, end, value, flaw } of splitRecords(block)) {
    const record = value === undefined ? bookkeeping : parse(value, name);
    yield { record, bytes: block.subarray(start, end), offset: offset + start, flaw };
  }
}

/** The first record from `from` on that passes the test. */
export const findRecord = Effect.fnUntraced(function* <E = never, R = never>(
  source: Source,
  from: Cursor | undefined,
  parse: RecordParser,
  test: (read: ReadRecord) => boolean | Effect.Effect<boolean, E, R>,
): Effect.fn.Return<ReadRecord | undefined, Failure | E, R> {
  const next = remembering(parse, from?.memory);
  for (let offset = from?.offset ?? 0; offset < source.size;) {
    const block = yield* readBlock(source, offset);
    for (const read of recordsIn(block, offset, source.file.name, next)) {
      const answer = test(read);
      if (typeof answer === "boolean" ? answer : yield* answer) return read;
    }
    offset += block.length;
  }
  return undefined;
});

export const digestOf = Effect.fnUntraced(function* (
  source: Source,
  length: number,
): Effect.fn.Return<RunningDigest, Failure, Digest> {
  const digest = (yield* Digest).start();
  // Small enough to stay in the processor's cache between the read and the hash.
  const window = new Uint8Array(Math.min(length, blockSize / 4));
  for (let offset = 0; offset < length; offset += window.length) {
    const wanted = window.subarray(0, length - offset);
    digest.update(wanted.subarray(0, yield* source.read(wanted, offset)));
  }
  return digest;
});

/** The proof of continuation: the digest to go on with, if the file still begins with what was settled. */
export const provePrefix = Effect.fnUntraced(function* (
  source: Source,
  cursor: Cursor | undefined,
): Effect.fn.Return<RunningDigest | undefined, Failure, Digest> {
  if (cursor && source.size < cursor.offset) return undefined;
  const digest = yield* digestOf(source, cursor?.offset ?? 0);
  return !cursor || digest.hex() === cursor.hash ? digest : undefined;
});

export const settledSize = (cursor: Cursor | undefined): number => (cursor?.offset ?? 0) + (cursor?.torn ?? 0);
