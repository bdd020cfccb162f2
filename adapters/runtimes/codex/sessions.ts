import * as Effect from "effect/Effect";
import type { NativeFile, NativeSession } from "../../../core/runtime/runtime.ts";
import { descendantsOf, groupBy } from "../groups.ts";
import { discoverIn, sessionAt } from "../locate.ts";
import { nativeFile } from "../native-file.ts";
import type { Sessions } from "../on-demand.ts";
import { type Dated, originalsFirst } from "../order.ts";
import type { Head } from "./head.ts";
import { extensions, label, name } from "./home.ts";
import { rolloutFolders, type Search, Shelf } from "./shelf.ts";

const fileOf = (head: Head): NativeFile => nativeFile(head.name, head.path);

const isLater = (head: Head): number => Number(head.segment !== head.threadId);

/** The files of each segment, oldest segment first. A segment has several where it was copied; the shortest leads. */
const bySegment = (files: ReadonlyArray<Head>): Array<Array<Head>> => {
  const inOrder = files.toSorted((a, b) => isLater(a) - isLater(b) || a.time - b.time || a.size - b.size);
  return [...groupBy(inOrder, ({ segment }) => segment).values()];
};

/** The thread that started this one, and so on up, as far as their files are there. */
const topOf = (shelf: Shelf, head: Head): Head => {
  const line = new Set([head]);
  for (const each of line) {
    const parent = each.parentId === undefined ? undefined : shelf.seek(each.parentId, each);
    if (parent !== undefined) line.add(parent);
  }
  return [...line].at(-1) ?? head;
};

const subAgentsOf = (shelf: Shelf, id: string): Array<NativeFile> => {
  const files = descendantsOf(
    id,
    (parent) => shelf.childrenOf(parent),
    ({ threadId }) => threadId,
  );
  return bySegment(files).flatMap((copies) => copies.slice(-1).map(fileOf));
};

/** The whole sessions that these rollouts belong to. */
const sessionsOf = (shelf: Shelf, heads: ReadonlyArray<Head>, search: Search): Array<NativeSession> => {
  const threads = new Map<string, Array<Dated>>();

  const forkOf = (first: Head): NativeSession["forkOf"] => {
    const wanted = first.base?.segment ?? first.forkedFrom;
    const source = wanted === undefined ? undefined : shelf.seek(wanted, first);
    const nativeId = first.forkedFrom ?? source?.threadId;
    if (nativeId === undefined || nativeId === first.threadId) return undefined;
    return { nativeId, record: first.base?.record, source: source && snapshotsOf(source).at(-1)?.session };
  };

  const snapshotsOf = (head: Head): Array<Dated> => {
    const { threadId: nativeId } = head;
    const known = threads.get(nativeId);
    if (known !== undefined) return known;
    // Ends a loop of forks.
    threads.set(nativeId, []);
    const segments = bySegment(shelf.filesOf(head));
    const first = segments[0]?.[0] ?? head;
    shelf.openNeighbours(first, segments.flat(), search);
    const shared = {
      runtime: name,
      nativeId,
      cwd: first.cwd,
      sideFiles: subAgentsOf(shelf, nativeId),
      forkOf: forkOf(first),
    };
    const snapshots = Array.from({ length: Math.max(...segments.map((copies) => copies.length)) }, (_, index) => {
      const files = segments.flatMap((copies) => copies[index] ?? copies.slice(-1));
      return {
        session: { ...shared, transcripts: files.map(fileOf) },
        time: first.time,
        bornAt: first.modifiedAt,
        size: files.reduce((sum, { size }) => sum + size, 0),
        copyOf: shared.forkOf?.nativeId,
      };
    });
    threads.set(nativeId, snapshots);
    return snapshots;
  };

  return originalsFirst([...new Set(heads.flatMap((head) => snapshotsOf(topOf(shelf, head))))]);
};

const sessionsAt = (paths: ReadonlyArray<string>, search: Search): Array<NativeSession> => {
  const shelf = new Shelf();
  const heads = paths.flatMap((path) => shelf.open(path) ?? []);
  return sessionsOf(shelf, heads, search);
};

export const gather: Sessions["gather"] = (paths) => Effect.sync(() => sessionsAt(paths, "thorough"));

export const discover: Sessions["discover"] = (within) =>
  discoverIn({ label, extensions, gather }, rolloutFolders(), within);

export const at: Sessions["at"] = (path) => sessionAt(path, (file) => sessionsAt([file], "quick").at(-1));

export const find: Sessions["find"] = (nativeId) =>
  Effect.sync(() => {
    const shelf = new Shelf();
    const head = shelf.seek(nativeId);
    return head && sessionsOf(shelf, [head], "thorough").at(-1);
  });
