import * as Effect from "effect/Effect";
import type { AgitError } from "../errors.ts";
import { type FileFacts, filesProblem } from "../files/paths.ts";
import { flawIn, type Graph, readGraph, tipFlaw } from "./graph.ts";
import type { ObjectStore } from "./objects.ts";
import { type Refused, refusedNames } from "./intake.ts";
import { verifyCommits } from "./verify.ts";

/** A ref that a push would move. Either side is absent when the ref is made or deleted. */
export interface RefUpdate {
  readonly ref: string;
  readonly from: string | undefined;
  readonly to: string | undefined;
}

export interface Hub extends ObjectStore {
  files(commit: string): Effect.Effect<ReadonlyArray<FileFacts>, AgitError>;
}

const descends = (parents: ReadonlyMap<string, ReadonlyArray<string>>, tip: string, ancestor: string): boolean => {
  const reached = new Set([tip]);
  for (const commit of reached) {
    if (commit === ancestor) return true;
    for (const parent of parents.get(commit) ?? []) reached.add(parent);
  }
  return false;
};

const mainFlaw = Effect.fnUntraced(function* (
  hub: Hub,
  graph: Graph,
  tip: string,
): Effect.fn.Return<string | undefined, AgitError> {
  if (graph.shared.has(tip)) return filesProblem(yield* hub.files(tip));
  if (graph.nodes.size === 0) return tipFlaw(graph, tip);
  return flawIn(tip, "is or rests on a session's turn, and main holds only shared files");
});

/** Why a hub must refuse a push: all that a pull would refuse, and any loss of history. */
export const checkIncoming = Effect.fnUntraced(function* (
  hub: Hub,
  updates: ReadonlyArray<RefUpdate>,
): Effect.fn.Return<Array<Refused>, AgitError> {
  const held = yield* hub.branches;
  const refused: Array<Refused> = [];
  const tips = new Map<string, string>();
  const history = yield* hub.ancestry(updates.flatMap(({ from, to }) => (from && to ? [to] : [])));
  for (const { ref, from, to } of updates) {
    const branch = ref.replace(/^refs\/heads\//, "");
    // A snapshot is checked by whoever fetches it, and is never changed.
    if (from === undefined && /^refs\/code\/[0-9a-f]{24}$/.test(ref)) continue;
    if (branch === ref) refused.push({ branch, problem: "a hub holds only branches, and new code snapshots" });
    else if (to === undefined) refused.push({ branch, problem: "deleting a branch would lose history" });
    else if (from !== undefined && !descends(history, to, from)) {
      refused.push({ branch, problem: "it rewrites history that was published" });
    } else tips.set(branch, to);
  }
  const names = new Set([...held.keys(), ...tips.keys()].filter((name) => name !== "main"));
  refused.push(...(yield* refusedNames(names)).filter(({ branch }) => tips.has(branch)));

  const main = held.get("main");
  const graph = yield* readGraph(hub, [...tips.values()], main ? [main] : []);
  const incoming = yield* hub.ancestry(tips.values(), held.values());
  yield* verifyCommits(
    hub,
    graph,
    [...graph.nodes.values()].filter(({ commit }) => incoming.has(commit)),
  );
  for (const [branch, tip] of tips) {
    const problem = branch === "main" ? yield* mainFlaw(hub, graph, tip) : tipFlaw(graph, tip);
    if (problem) refused.push({ branch, problem });
  }
  return refused;
});
