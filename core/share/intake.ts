import * as Effect from "effect/Effect";
import * as Result from "effect/Result";
import { isForgottenEntry, tombstoneStream } from "../erase/tombstones.ts";
import type { AgitError } from "../errors.ts";
import { readMain } from "../files/main-log.ts";
import { EventStore } from "../log/event-store.ts";
import type { Projecting } from "../projection/write.ts";
import { checkBranchName, collide, foldersOf } from "../sessions/names.ts";
import { type Chain, planChains } from "./chains.ts";
import { type Graph, readGraph, restingOn, tipFlaw } from "./graph.ts";
import { type Holdings, liesOn } from "./holdings.ts";
import { type Objects, ownObjects, type Tips } from "./objects.ts";
import { verifyCommits } from "./verify.ts";

type Step<A> = Effect.fn.Return<A, AgitError, Projecting | Objects>;

export interface Refused {
  readonly branch: string;
  readonly problem: string;
}

/** What some branches would add to the log. All of it has been verified. */
export interface Intake {
  readonly tips: Tips;
  readonly graph: Graph;
  readonly holdings: Holdings;
  readonly chains: ReadonlyArray<Chain>;
  /** Nothing of these is taken, unless a sound branch rests on it too. */
  readonly refused: ReadonlyArray<Refused>;
  /** The branches that hold or rest on a session that was forgotten here. They are left out too. */
  readonly forgotten: ReadonlyArray<string>;
}

/** Why each name that no session can have is refused. Of two that differ only by case, the first stands. */
export const refusedNames = Effect.fnUntraced(function* (names: Iterable<string>): Effect.fn.Return<Array<Refused>> {
  const refused: Array<Refused> = [];
  /** By each path that git would use, in lower case: the first branch that uses it. */
  const users = new Map<string, string>();
  for (const branch of names) {
    const checked = yield* Effect.result(checkBranchName(branch));
    const paths = [branch, ...foldersOf(branch)].map((path) => path.toLowerCase());
    if (Result.isFailure(checked)) refused.push({ branch, problem: checked.failure.message.replace(/\.$/, "") });
    else if (paths.flatMap((path) => users.get(path) ?? []).some((other) => collide(branch, other))) {
      refused.push({ branch, problem: "its name differs only by case from another branch's" });
    } else for (const path of paths) users.set(path, users.get(path) ?? branch);
  }
  return refused;
});

/**
 * Verifies the commits of these branches that the log lacks, and decides where they go. It changes nothing. The caller
 * has brought git up to the log, since an entry that no ledger lists is not recognised.
 */
export const planIntake = Effect.fnUntraced(function* (holdings: Holdings, branches: Tips): Step<Intake> {
  const objects = yield* ownObjects;
  const names = [...branches.keys()].filter((name) => name !== "main");
  // A session that is here already keeps its name against a newcomer.
  const refused = yield* refusedNames(new Set([...names.filter((name) => holdings.byName.has(name)), ...names]));
  const tips = new Map(branches);
  for (const name of ["main", ...refused.map(({ branch }) => branch)]) tips.delete(name);
  const moved = [...tips].filter(([name, tip]) => {
    const [own, place] = [holdings.byName.get(name), holdings.places.get(tip)];
    return !(own && place && liesOn(holdings, own, place));
  });
  const graph = yield* readGraph(objects, [...new Set(moved.map(([, tip]) => tip))], [(yield* readMain).head]);
  const unknown = [...graph.nodes.values()].filter(({ commit }) => !holdings.places.has(commit));
  const verified = yield* verifyCommits(objects, graph, unknown);
  const buried = new Set<string>();
  for (const { commit, parents, entry } of (yield* (yield* EventStore).version(tombstoneStream)) > 0 ? unknown : []) {
    if (parents.some((parent) => buried.has(parent)) || (yield* isForgottenEntry(entry.id))) buried.add(commit);
  }
  const forgotten: Array<string> = [];
  for (const [branch, tip] of moved) {
    const problem = tipFlaw(graph, tip);
    if (buried.has(tip)) forgotten.push(branch);
    else if (problem) refused.push({ branch, problem });
    if (problem || buried.has(tip)) tips.delete(branch);
  }
  const wanted = new Set(restingOn(graph, tips.values()).map(({ commit }) => commit));
  const fresh = new Map([...verified].filter(([commit]) => wanted.has(commit)));
  return { tips, graph, holdings, chains: planChains(tips, fresh, holdings), refused, forgotten };
});
