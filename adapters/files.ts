import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { Failure } from "../core/errors.ts";
import { mebibyte } from "../core/log/bytes.ts";

/** Runs file system calls in agit's own folders. Node's message names the path and the cause. */
export const onDisk = <A>(work: () => A): Effect.Effect<A, Failure> =>
  Effect.try({
    try: work,
    catch: (cause) => new Failure({ message: cause instanceof Error ? cause.message : String(cause), cause }),
  });

export const unlessMissing = <A>(read: () => A): A | undefined => {
  try {
    return read();
  } catch (error) {
    if (error instanceof Error && "code" in error && ["ENOENT", "ENOTDIR"].includes(String(error.code)))
      return undefined;
    throw error;
  }
};

// Given an encoding, Node 20 reads 8 KB at a time, which is slow on a large cache.
export const readIfThere = (path: string): string | undefined => unlessMissing(() => fs.readFileSync(path).toString());

export const listIfThere = (folder: string): Array<string> => unlessMissing(() => fs.readdirSync(folder)) ?? [];

/** All that a descriptor gives, which may be a pipe or have no end. */
export const readAtMost = (descriptor: number, mostMiB: number): Buffer => {
  const chunks: Array<Buffer> = [];
  const chunk = Buffer.allocUnsafe(64 * 1024);
  for (let size = 0, count; (count = fs.readSync(descriptor, chunk)) > 0;) {
    if ((size += count) > mostMiB * mebibyte) throw new Error(`it is larger than the limit of ${mostMiB} MiB`);
    chunks.push(Buffer.copyBytesFrom(chunk, 0, count));
  }
  return Buffer.concat(chunks);
};

/** Where a path leads, spelled as the file system has it. Neither it nor a link's target need exist. */
export const realPath = (path: string): string => {
  const found = unlessMissing(() => fs.realpathSync.native(path));
  if (found !== undefined) return found;
  const folder = realPath(dirname(path));
  const link = unlessMissing(() => fs.readlinkSync(path));
  return link === undefined ? join(folder, basename(path)) : realPath(resolve(folder, link));
};

/** A file's content, or what writes it piece by piece. */
export type FileContent = string | Uint8Array | ((descriptor: number) => void);

const fill = (descriptor: number, content: FileContent): void =>
  typeof content === "function" ? content(descriptor) : fs.writeFileSync(descriptor, content);

export interface Replacing {
  /** Less the umask. By default the file is private, and so are the folders that are made for it. */
  readonly mode?: number | undefined;
  /** The old content stays until the new is on disk. */
  readonly durable?: boolean | undefined;
}

/** What `replaceFile` leaves behind when it is killed. */
export const draftName: RegExp = /^\.agit-.*\.tmp$/;

/** Puts a file at `path` so that a reader sees all of it or none. A symbolic link there is replaced, not followed. */
export const replaceFile = (path: string, content: FileContent, { mode, durable }: Replacing = {}): void => {
  const draft = join(dirname(path), `.agit-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  fs.mkdirSync(dirname(path), { recursive: true, mode: mode === undefined ? 0o700 : 0o777 });
  const descriptor = fs.openSync(draft, "wx", mode ?? 0o600);
  try {
    fill(descriptor, content);
    if (durable) fs.fsyncSync(descriptor);
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
};

/** The same for a file of the user's: it is reached through any link, and keeps its mode and owner. */
export const rewriteFile = (path: string, content: FileContent): void => {
  const target = realPath(path);
  const old = fs.statSync(target, { throwIfNoEntry: false });
  if (!old) return replaceFile(target, content);
  if (!old.isFile()) throw new Error(`${target} is not a regular file`);
  const likeTheOld = (descriptor: number): void => {
    fill(descriptor, content);
    if (process.getuid?.() === 0) fs.fchownSync(descriptor, old.uid, old.gid);
    fs.fchmodSync(descriptor, old.mode);
  };
  return replaceFile(target, likeTheOld, { durable: true });
};

/** Keeps one of agit's own notes, or removes it when there is no content. */
export const keepNote = (path: string, content: string | undefined, durable?: boolean): void =>
  content === undefined ? fs.rmSync(path, { force: true }) : replaceFile(path, content, { durable });
