import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";
import * as Effect from "effect/Effect";
import { Failure } from "../../core/errors.ts";
import { toText, mebibyte } from "../../core/log/bytes.ts";
import type { NativeFile, OpenFile } from "../../core/runtime/runtime.ts";
import { longestLine, newline, splitRecords } from "../../core/runtime/split-records.ts";

const blockBytes = 32 * 1024;

export const uuidPattern = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/** An id out of a transcript, made safe to be part of a file name. */
export const safeName = (id: string): string => id.slice(0, 128).replaceAll(/[^A-Za-z0-9-]/g, "-");

export const cannotRead = (path: string, cause: unknown): string =>
  `Cannot read ${path}: ${cause instanceof Error ? cause.message : String(cause)}`;

/** Runs file system calls that concern `path`. */
export const reading = <A>(path: string, work: () => A): Effect.Effect<A, Failure> =>
  Effect.try({ try: work, catch: (cause) => new Failure({ message: cannotRead(path, cause), cause }) });

const fill = (fd: number, target: Uint8Array, offset: number): number => {
  let filled = 0;
  for (let count = 1; count > 0 && filled < target.length; filled += count) {
    count = readSync(fd, target, filled, target.length - filled, offset + filled);
  }
  return filled;
};

const describe = (path: string, fd: number): OpenFile => {
  const { size, ino, mtimeMs, mtimeNs, ctimeNs } = fstatSync(fd, { bigint: true });
  return {
    size: Number(size),
    modifiedAt: Number(mtimeMs),
    // The change time gives away a rewrite that put the modification time back.
    stamp: `${ino}:${size}:${mtimeNs}:${ctimeNs}`,
    read: (target, offset) => reading(path, () => fill(fd, target, offset)),
  };
};

export const nativeFile = (name: string, path: string): NativeFile => ({
  name,
  path,
  open: Effect.acquireRelease(
    reading(path, () => openSync(path, "r")),
    (fd) => Effect.sync(() => closeSync(fd)),
  ).pipe(Effect.flatMap((fd) => reading(path, () => describe(path, fd)))),
});

const slice = (fd: number, offset: number, length: number): Uint8Array => {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, fill(fd, bytes, offset));
};

/** The whole lines in the block at `offset`, or the one long line that starts there. */
const linesAt = (fd: number, offset: number): Uint8Array => {
  for (let scanned = 0; scanned <= longestLine; scanned += blockBytes) {
    const block = slice(fd, offset + scanned, blockBytes);
    const end = block.length < blockBytes ? block.length : block.lastIndexOf(newline) + 1;
    if (end > 0 || block.length === 0) return scanned === 0 ? block.subarray(0, end) : slice(fd, offset, scanned + end);
  }
  throw new Error(`a line is longer than the limit of ${longestLine / mebibyte} MiB`);
};

const openRegular = (path: string): number => {
  // Opening a pipe would wait for a writer.
  if (!statSync(path).isFile()) throw new Error("it is not a regular file");
  return openSync(path, "r");
};

/** The file's JSON Lines from `from` on, read only as far as they are asked for. A broken one is undefined. */
export function* valuesOf(path: string, from: number = 0): Generator<unknown> {
  const fd = openRegular(path);
  try {
    for (let offset = from, lines; (lines = linesAt(fd, offset)).length > 0; offset += lines.length) {
      for (const { value, flaw } of splitRecords(lines)) if (value !== undefined || flaw === "broken") yield value;
    }
  } finally {
    closeSync(fd);
  }
}

/** The values at the head of a file that `isOwn` accepts. Gives up once so many are foreign that the file must be. */
export function* ownRecords(path: string, isOwn: (value: unknown) => boolean): Generator<unknown> {
  let patience = 64;
  for (const value of valuesOf(path)) {
    if (isOwn(value)) yield value;
    else if (--patience === 0) return;
  }
}

/** What `read` makes of a file, or nothing if it cannot be read: `locate` says why, and goes on to the others. */
export const ifReadable = <A>(read: () => A): A | undefined => {
  try {
    return read();
  } catch {
    return undefined;
  }
};

/** The text that a file begins with, which tells its format without reading it all. */
export const beginningOf = (path: string): string => {
  const fd = ifReadable(() => openRegular(path));
  if (fd === undefined) return "";
  try {
    return toText(slice(fd, 0, 4096));
  } finally {
    closeSync(fd);
  }
};
