import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import { type AgitError, GitError } from "../errors.ts";
import { concatBytes, mebibyte } from "../log/bytes.ts";
import { keptRepository, type RepositoryKeeper } from "../projection/keeper.ts";
import { commitsIn, type Ledger, readLedger } from "../projection/ledger.ts";
import type { Repository } from "../projection/repository.ts";
import type { Entry } from "../sessions/entry.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { readGraph } from "../share/graph.ts";
import { type ObjectInfo, type Objects, type ObjectStore, ownObjects } from "../share/objects.ts";
import { linksOf, type Verified, verifyCommits } from "../share/verify.ts";
import { orNothing } from "./check-log.ts";

/** An entry as git has it: verified, and masked. */
export interface Spare {
  readonly entry: Entry;
  readonly links: Readonly<Record<string, Location>> | undefined;
  /** Where the entry before it lies. */
  readonly after: Location | undefined;
  readonly contents: Effect.Effect<Array<Uint8Array>, GitError>;
}

export interface Spares {
  readonly ledger: Ledger | undefined;
  /** A stream's entries, oldest first, as far as git can vouch for them. */
  readonly entries: ReadonlyArray<Spare>;
}

const soundAmong = Effect.fnUntraced(function* (
  objects: ObjectStore,
  commits: ReadonlyArray<string>,
): Effect.fn.Return<Map<string, Verified>, GitError> {
  const graph = yield* readGraph(objects, commits, []);
  const nodes = commits.flatMap((commit) => graph.nodes.get(commit) ?? []);
  return yield* verifyCommits(objects, graph, nodes);
});

const readAhead = 8 * mebibyte;

/** Reads blobs that are asked for in about this order, with one process for many. */
const blobReader = (
  objects: ObjectStore,
  blobs: ReadonlyArray<ObjectInfo>,
): ((id: string) => Effect.Effect<Uint8Array | undefined, GitError>) => {
  const positions = new Map(blobs.map(({ id }, index) => [id, index] as const).toReversed());
  let held = new Map<string, Uint8Array | undefined>();
  const read = (ids: ReadonlyArray<string>): Effect.Effect<typeof held, GitError> =>
    Effect.map(Stream.runCollect(objects.contents(ids)), (all) => new Map(ids.map((id, index) => [id, all[index]])));
  return Effect.fnUntraced(function* (id) {
    if (!held.has(id)) {
      const ids: Array<string> = [];
      for (let at = positions.get(id) ?? 0, size = 0, blob; size < readAhead && (blob = blobs[at]); at++) {
        ids.push(blob.id);
        size += blob.size;
      }
      held = yield* Effect.orElseSucceed(read(ids), () => new Map(ids.map((each) => [each, undefined])));
    }
    // One damaged blob fails all that are read with it, and then each is read by itself.
    return held.get(id) ?? (yield* read([id])).get(id);
  });
};

/** What git holds of these streams. What is damaged there too is left out. */
export const sparesFor = Effect.fnUntraced(function* (
  streams: ReadonlyArray<string>,
): Effect.fn.Return<Map<string, Spares>, AgitError, Repository | RepositoryKeeper | Objects> {
  const objects = yield* ownObjects;
  const git = yield* keptRepository;
  const places = new Map<string, Location>();
  for (const stream of yield* git.projectedStreams) {
    for (const [index, commit] of commitsIn(yield* readLedger(stream)).entries())
      places.set(commit, { stream, version: index + 1 });
  }

  const ledgers = yield* Effect.forEach(streams, readLedger);
  // One unreadable commit fails all that are read with it, and then each stream is tried by itself.
  const together = yield* orNothing(soundAmong(objects, ledgers.flatMap(commitsIn)));
  const lines = yield* Effect.forEach(
    ledgers.map(commitsIn),
    Effect.fnUntraced(function* (commits) {
      const sound = together ?? (yield* orNothing(soundAmong(objects, commits)));
      return Arr.takeWhile(commits, (commit) => sound?.has(commit) === true).flatMap(
        (commit) => sound?.get(commit) ?? [],
      );
    }),
  );

  const readBlob = blobReader(
    objects,
    lines.flat().flatMap(({ parts }) => parts.flat()),
  );
  const intactBlob = ({ id }: ObjectInfo): Effect.Effect<Uint8Array, GitError> =>
    Effect.filterOrFail(
      readBlob(id),
      (bytes): bytes is Uint8Array => bytes !== undefined && git.blobId(bytes) === id,
      () => new GitError({ message: `The blob ${id} was altered.` }),
    );
  const spareOf = (node: Verified): Spare => ({
    entry: node.entry,
    links: linksOf(node, places),
    after: places.get(node.parents[0] ?? ""),
    contents: Effect.forEach(node.parts, (chunks) => Effect.map(Effect.forEach(chunks, intactBlob), concatBytes)),
  });
  return new Map(
    streams.map((stream, index) => [stream, { ledger: ledgers[index], entries: lines[index]?.map(spareOf) ?? [] }]),
  );
});
