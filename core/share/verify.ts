import * as Effect from "effect/Effect";
import { checkLine, type FindEntry } from "../doctor/invariants.ts";
import type { GitError } from "../errors.ts";
import { mebibyte } from "../log/bytes.ts";
import { chunkPath, commitOf, largestBlob, pathOf } from "../projection/commit.ts";
import { rootCommit } from "../projection/repository.ts";
import type { Location } from "../sessions/stored-entry.ts";
import { linkedIds } from "./decode.ts";
import { findAncestors, flawIn, type Graph, type Node } from "./graph.ts";
import type { ObjectInfo, ObjectStore } from "./objects.ts";

/** An entry is held in memory whole. The largest that agit writes has one longest line in each of two parts. */
const largestEntry = 384 * mebibyte;
const mostChunks = largestEntry / largestBlob;

interface Chunk extends ObjectInfo {
  readonly path: string;
}

export interface Verified extends Node {
  /** The blobs of each of the entry's parts. */
  readonly parts: ReadonlyArray<ReadonlyArray<Chunk>>;
  /** The commit of each entry that it links to. */
  readonly references: ReadonlyMap<string, string>;
}

/** Where the log keeps each entry of another line that this one names, given the place of each commit. */
export const linksOf = (
  { entry, parents, references }: Verified,
  places: ReadonlyMap<string, Location>,
): Record<string, Location> | undefined => {
  const links = linkedIds(entry).flatMap((id) => {
    const place = places.get(parents[entry.parents.lastIndexOf(id)] ?? references.get(id) ?? "");
    return place ? [[id, place] as const] : [];
  });
  return links.length > 0 ? Object.fromEntries(links) : undefined;
};

const findBlobs = Effect.fnUntraced(function* (
  objects: ObjectStore,
  nodes: ReadonlyArray<Node>,
): Effect.fn.Return<Array<Verified["parts"]>, GitError> {
  const parts = nodes.map(({ commit, entry }) =>
    entry.parts.map((part, index) => ({ commit, path: pathOf(entry, part, index), chunks: new Array<Chunk>() })),
  );
  const lookUp = Effect.fnUntraced(function* (
    wanted: ReadonlyArray<readonly [(typeof parts)[number][number], number]>,
  ) {
    const found = yield* objects.describe(wanted.map(([{ commit, path }, at]) => `${commit}:${chunkPath(path, at)}`));
    for (const [index, [{ path, chunks }, at]] of wanted.entries()) {
      const info = found[index];
      const follows = chunks.length === at && (at === 0 || chunks.at(-1)?.size === largestBlob);
      const fits = info?.type === "blob" && info.size <= largestBlob && (at === 0 || info.size > 0);
      if (fits && follows) chunks.push({ ...info, path: chunkPath(path, at) });
    }
  });
  yield* lookUp(parts.flat().map((part) => [part, 0]));
  const full = parts.flat().filter(({ chunks }) => chunks[0]?.size === largestBlob);
  yield* lookUp(full.flatMap((part) => Array.from({ length: mostChunks }, (_, at) => [part, at + 1] as const)));
  return parts.map((own) => own.map(({ chunks }) => chunks));
});

/** Holds each line that ends among the candidates to the invariants of the VIEW. Each entry is judged once. */
const findViolations = ({ nodes }: Graph, candidates: ReadonlyArray<Verified>): Map<string, string> => {
  const references = new Map(candidates.map((candidate) => [candidate.entry, candidate.references]));
  const find: FindEntry = (id, by) => nodes.get(references.get(by)?.get(id) ?? "")?.entry;
  const unchecked = new Set(candidates.map(({ commit }) => commit));
  const violations = new Map<string, string>();
  for (const end of candidates.toReversed()) {
    if (!unchecked.has(end.commit)) continue;
    const line: Array<Node> = [];
    for (let node: Node | undefined = end; node; node = nodes.get(node.parents[0] ?? "")) line.push(node);
    line.reverse();
    const trusted = line.findIndex(({ commit }) => unchecked.has(commit));
    const own = line.slice(trusted);
    for (const { commit } of own) unchecked.delete(commit);
    const [first] = checkLine(
      line.map(({ entry }) => entry),
      find,
      trusted,
    );
    if (first) violations.set((own.findLast(({ entry }) => entry.id === first.entry) ?? end).commit, first.problem);
  }
  return violations;
};

const contentFlaw = ({ parts }: Verified): string | undefined => {
  if (parts.some((chunks) => chunks.length === 0)) return "lacks a file that its entry names";
  const size = parts.flat().reduce((sum, chunk) => sum + chunk.size, 0);
  return size > largestEntry ? `holds more than the limit of ${largestEntry / mebibyte} MiB` : undefined;
};

/**
 * Checks that each commit is exactly what the projection makes of its entry, and that it keeps the invariants.
 * It opens no blob. Returns the sound ones, and adds the others to the graph's flaws.
 */
export const verifyCommits = Effect.fnUntraced(function* (
  objects: ObjectStore,
  graph: Graph,
  nodes: ReadonlyArray<Node>,
): Effect.fn.Return<Map<string, Verified>, GitError> {
  const blobs = yield* findBlobs(objects, nodes);
  const candidates = nodes.map((node, index): Verified => ({
    ...node,
    parts: blobs[index] ?? [],
    references: findAncestors(graph, node, linkedIds(node.entry)),
  }));
  const ids = yield* objects.idsOf(
    candidates.map(({ entry, parents, parts }) => ({
      ...commitOf(entry, [], undefined),
      parents: parents.length > 0 ? parents : [entry.inherits ?? rootCommit],
      files: parts.flatMap((chunks, index) =>
        chunks.map(({ path, id }) => ({ path, blob: id, executable: entry.parts[index]?.executable })),
      ),
    })),
  );
  const violations = findViolations(graph, candidates);
  const verified = new Map<string, Verified>();
  for (const [index, candidate] of candidates.entries()) {
    const { commit, parents } = candidate;
    const problem =
      violations.get(commit) ??
      contentFlaw(candidate) ??
      (ids[index] === commit ? undefined : "is not what agit writes for its entry");
    const flaw = parents.map((parent) => graph.flaws.get(parent)).find(Boolean) ?? (problem && flawIn(commit, problem));
    if (flaw) graph.flaws.set(commit, flaw);
    else verified.set(commit, candidate);
  }
  return verified;
});
