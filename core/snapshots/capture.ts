import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import type { AgitError } from "../errors.ts";
import { mebibyte } from "../log/bytes.ts";
import { Cache } from "../log/cache.ts";
import { parseAs } from "../log/codec.ts";
import { Digest } from "../log/digest.ts";
import type { EventStore } from "../log/event-store.ts";
import { entriesOf, lineOf } from "../sessions/line.ts";
import type { Session } from "../sessions/session.ts";
import { tags } from "../sessions/stored-entry.ts";
import { type ContentKeeper, contentKeeper } from "./contents.ts";
import { twinsAmong } from "./paths.ts";
import { CodeReader, type FileSighting, type Status } from "./ports.ts";
import { appendSnapshot, codeStream, KeptFile, readSnapshots, type Tree } from "./snapshot.ts";

export const caps = { file: 10 * mebibyte, bytes: 100 * mebibyte, files: 2000 } as const;

export type Capturing = CodeReader | EventStore | Cache | Digest;

/** What the last capture read, by path, so that the next need not. */
const Known = Schema.Struct({ stamp: Schema.optional(Schema.String), file: KeptFile });
type Known = typeof Known.Type;
const isStamps = Schema.is(Schema.Array(Schema.Tuple([Schema.String, Known])));

/** A folder of dependencies that nobody ignored would otherwise be listed file by file, in every snapshot. */
const summarised = (paths: ReadonlyArray<string>): Iterable<string> =>
  paths.length <= caps.files ? paths : new Set(paths.map((path) => path.replace(/\/.*/s, "/")));

/** Keeps a file's content unless its stamp vouches for it. Undefined when it cannot be read. */
const keepFile = Effect.fnUntraced(function* (
  { stamp, changedAt, read }: FileSighting,
  known: Known | undefined,
  { keep }: ContentKeeper,
): Effect.fn.Return<KeptFile | undefined, AgitError, Capturing> {
  if (stamp !== undefined && stamp === known?.stamp) return known.file;
  const content = yield* Effect.orElseSucceed(read, () => undefined);
  if (!content) return undefined;
  const file = { hash: yield* keep(content.bytes), mode: content.mode, changedAt };
  // One that was only touched keeps the time of its last real change.
  return file.hash === known?.file.hash && file.mode === known.file.mode ? known.file : file;
});

/** Stores the content of what differs from HEAD, and returns the tree that refers to it. */
export const capture = Effect.fnUntraced(function* (
  root: string,
  { head, paths, skipped: unseen }: Status,
): Effect.fn.Return<Tree, AgitError, Capturing> {
  const [{ look }, cache] = [yield* CodeReader, yield* Cache];
  const cacheName = `stamps-${(yield* Digest).of(root).slice(0, 16)}.json`;
  const remembered = (yield* cache.read(cacheName)) ?? "[]";
  const before = new Map(parseAs(isStamps, remembered));
  const seen: Array<[string, Known]> = [];
  const inodes = new Map<string, number>();
  const files = new Map<string, KeptFile | null>();
  const skipped = [...unseen];
  const surplus: Array<string> = [];
  const keeper = contentKeeper();
  let bytes = 0;
  for (const [path, committed] of paths) {
    const found = seen.length < caps.files ? look(root, path) : undefined;
    if (found === undefined) surplus.push(path);
    else if (found.kind === "repository" || found.kind === "unreadable") skipped.push([path, found.kind]);
    else if (found.kind !== "file") files.set(path, null);
    else if (found.size > caps.file) skipped.push([path, "large"]);
    else if (bytes + found.size > caps.bytes) surplus.push(path);
    else {
      const file = yield* keepFile(found, before.get(path), keeper);
      if (file) {
        bytes += found.size;
        seen.push([path, { stamp: found.stamp, file }]);
        inodes.set(path, found.inode);
        files.set(path, { ...file, committed });
      } else skipped.push([path, "unreadable"]);
    }
  }
  for (const path of summarised(surplus)) skipped.push([path, "many"]);
  for (const path of twinsAmong(inodes)) {
    files.delete(path);
    skipped.push([path, "twin"]);
  }
  yield* keeper.flush;
  const remembering = JSON.stringify(seen);
  if (remembering !== remembered) yield* cache.write(cacheName, remembering);
  return { head, files: [...files], skipped };
});

/** A work tree as a turn left it. */
export interface Captured {
  readonly root: string;
  readonly time: number;
  readonly tree: Tree;
}

/**
 * Makes a capture the snapshot of the session's last turn. `late` says that another turn may have begun since, and
 * `grew` that the turn has more to it than when it may have got a snapshot before.
 */
export const attach = Effect.fnUntraced(function* (
  session: Session,
  { root, time, tree }: Captured,
  { late, grew }: { readonly late: boolean; readonly grew: boolean },
): Effect.fn.Return<void, AgitError, EventStore> {
  const own = (yield* lineOf(session)).slice(-1);
  const recent = yield* entriesOf(own, { tag: tags.kind("turn"), last: late ? 4 : 1 });
  const entry = recent.findLast((each) => !late || each.entry.time <= time)?.entry;
  if (!entry) return;
  const stream = codeStream(session.stream);
  const [previous] = yield* readSnapshots(stream, { tag: "turn", last: 1 });
  if (previous?.id === entry.id && (!grew || previous.time >= time)) return;
  // An interrupted turn has no snapshot, so this one holds its work too.
  const next = (previous?.turn ?? entry.turns) + 1;
  const [first] = next < entry.turns ? yield* entriesOf(own, { tag: tags.turn(next) }) : [];
  const since = (first?.entry ?? entry).time;
  yield* appendSnapshot(stream, { kind: "turn", id: entry.id, turn: entry.turns, root, since, time }, tree);
});
