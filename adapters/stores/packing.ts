import { promisify } from "node:util";
import * as zlib from "node:zlib";
import * as Effect from "effect/Effect";
import type { NewRecord } from "../../core/log/event-store.ts";
import { digest, type Frame, markTag, type Packed } from "./frame.ts";

/** Below this size a trip to the thread pool costs more than it saves. */
const LARGE_BODY = 256 * 1024;
const THREADS = 3;

export const NO_BYTES: Uint8Array = new Uint8Array();

const compression = (body: Uint8Array): zlib.BrotliOptions => ({
  // Each full chunk is another trip between the threads.
  chunkSize: zlib.constants.Z_MIN_CHUNK + Math.min(body.length >>> 1, 4 * 1024 * 1024),
  params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 },
});

const packed = (record: NewRecord, body: Uint8Array): Packed => ({
  header: record.header,
  tags: (record.tags ?? []).map(markTag).join(""),
  bodySize: record.body?.length ?? 0,
  bodyHash: body.length === 0 ? "" : digest(body),
  body,
});

const packHere = (record: NewRecord): Packed =>
  packed(record, record.body?.length ? zlib.brotliCompressSync(record.body, compression(record.body)) : NO_BYTES);

const isLarge = ({ body = NO_BYTES }: NewRecord): boolean => body.length >= LARGE_BODY;

const packOnPool = async (record: NewRecord): Promise<Packed> =>
  record.body && isLarge(record)
    ? packed(record, await promisify(zlib.brotliCompress)(record.body, compression(record.body)))
    : packHere(record);

export const pack = (records: ReadonlyArray<NewRecord>): Effect.Effect<ReadonlyArray<Packed>> =>
  records.some(isLarge)
    ? Effect.forEach(records, (record) => Effect.promise(() => packOnPool(record)), { concurrency: THREADS })
    : Effect.sync(() => records.map(packHere));

export const isBodyOf = (frame: Frame, body: Uint8Array): boolean => digest(body) === frame.bodyHash;

export const unpack = (frame: Frame, body: Uint8Array): Uint8Array => {
  // One chunk with room to spare, so that the result is never copied.
  const bytes = zlib.brotliDecompressSync(body, { chunkSize: frame.bodySize + zlib.constants.Z_MIN_CHUNK });
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
};
