import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import * as Stream from "effect/Stream";
import type { GitError } from "../errors.ts";
import { mebibyte, toText } from "../log/bytes.ts";
import { rootCommit } from "../projection/repository.ts";
import type { Entry } from "../sessions/entry.ts";
import { entryIn, namesAnEntry } from "./decode.ts";
import type { ObjectStore } from "./objects.ts";

/** A commit that holds an entry. */
export interface Node {
  readonly commit: string;
  readonly entry: Entry;
  /** The commits of its parent entries. A line's first entry has none. */
  readonly parents: ReadonlyArray<string>;
}

export interface Graph {
  /** Parents first. */
  readonly nodes: ReadonlyMap<string, Node>;
  /** The commits that are fit for `main`: they descend from the root commit alone, and none is an entry's. */
  readonly shared: ReadonlySet<string>;
  /** Why a commit cannot be taken: a sentence about it, or about the ancestor at fault. */
  readonly flaws: Map<string, string>;
}

export const flawIn = (commit: string, problem: string): string => `commit ${commit.slice(0, 10)} ${problem}`;

const largestCommit = 32 * mebibyte;

/** Hands each commit's text to `visit`, or undefined for one that is too large to read. */
const readCommits = Effect.fnUntraced(function* (
  objects: ObjectStore,
  commits: ReadonlyArray<string>,
  visit: (commit: string, text: string | undefined) => void,
): Effect.fn.Return<void, GitError> {
  const sizes = yield* objects.describe(commits);
  const isReadable = (_: string, index: number): boolean => (sizes[index]?.size ?? Infinity) <= largestCommit;
  for (const [index, commit] of commits.entries()) if (!isReadable(commit, index)) visit(commit, undefined);
  const readable = commits.filter(isReadable);
  let next = 0;
  yield* Stream.runForEachArray(objects.contents(readable), (batch) =>
    Effect.sync(() => batch.forEach((bytes) => visit(readable[next++] ?? "", toText(bytes)))),
  );
});

const misplacement = (
  entry: Entry,
  gitParents: ReadonlyArray<string>,
  { nodes, shared }: Graph,
): string | undefined => {
  if (entry.parents.length > 0) {
    const named = gitParents.map((parent) => nodes.get(parent)?.entry.id).join() === entry.parents.join();
    return named ? undefined : "has other parents than its entry names";
  }
  const start = entry.inherits ?? rootCommit;
  return gitParents.join() === start && shared.has(start) ? undefined : "does not begin at a commit of shared files";
};

/** Reads the headers of all that `tips` rest on, and checks that each stands where it says. `mains` are known to be sound. */
export const readGraph = Effect.fnUntraced(function* (
  objects: ObjectStore,
  tips: ReadonlyArray<string>,
  mains: ReadonlyArray<string>,
): Effect.fn.Return<Graph, GitError> {
  const [nodes, flaws] = [new Map<string, Node>(), new Map<string, string>()];
  const shared = new Set([rootCommit, ...(yield* objects.ancestry(tips.length > 0 ? mains : [])).keys()]);
  const graph = { nodes, shared, flaws };
  const ancestry = yield* objects.ancestry(tips, [rootCommit, ...mains]);
  const place = (commit: string, text: string | undefined, gitParents: ReadonlyArray<string>): string | undefined => {
    if (text === undefined) return "is too large to check";
    if (gitParents.length === 0) return "begins a history that is no agent's";
    if (!namesAnEntry(text) && gitParents.every((parent) => shared.has(parent))) {
      shared.add(commit);
      return undefined;
    }
    const read = entryIn(text);
    if (Result.isFailure(read)) return read.failure;
    const entry = read.success;
    const problem = misplacement(entry, gitParents, graph);
    if (!problem) nodes.set(commit, { commit, entry, parents: entry.parents.length === 0 ? [] : gitParents });
    return problem;
  };
  yield* readCommits(objects, [...ancestry.keys()], (commit, text) => {
    const gitParents = ancestry.get(commit) ?? [];
    const inherited = gitParents.map((parent) => flaws.get(parent)).find(Boolean);
    const problem = inherited ? undefined : place(commit, text, gitParents);
    const flaw = inherited ?? (problem && flawIn(commit, problem));
    if (flaw) flaws.set(commit, flaw);
  });
  return graph;
});

/** Why a commit cannot be a session's tip, if it cannot. */
export const tipFlaw = ({ nodes, flaws }: Graph, tip: string): string | undefined =>
  flaws.get(tip) ?? (nodes.has(tip) ? undefined : flawIn(tip, "was not written by agit"));

/** The commit of each wanted entry among a node's ancestors: the nearest, and on a tie the one that was brought in. */
export const findAncestors = (graph: Graph, from: Node, ids: Iterable<string>): Map<string, string> => {
  const wanted = new Set(ids);
  const found = new Map<string, string>();
  const queue = new Set(from.parents.toReversed());
  for (const commit of queue) {
    if (wanted.size === 0) break;
    const node = graph.nodes.get(commit);
    if (node && wanted.delete(node.entry.id)) found.set(node.entry.id, commit);
    for (const parent of node?.parents.toReversed() ?? []) queue.add(parent);
  }
  return found;
};

/** The nodes that some commits rest on, themselves included, parents first. */
export const restingOn = (graph: Graph, tips: Iterable<string>): Array<Node> => {
  const reached = new Set(tips);
  for (const commit of reached) for (const parent of graph.nodes.get(commit)?.parents ?? []) reached.add(parent);
  return [...graph.nodes.values()].filter(({ commit }) => reached.has(commit));
};
