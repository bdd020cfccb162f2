import * as Arr from "effect/Array";
import * as Effect from "effect/Effect";
import * as Stream from "effect/Stream";
import type { AgitError } from "../errors.ts";
import { type ChangedCommit, CodeHistory } from "../links/code-history.ts";
import { RewriteEvidence } from "../sessions/entry.ts";
import { readAncestry } from "./ancestry.ts";
import { amendWindow, type Anchors, type Evidence, type Origins } from "./anchors.ts";
import { type Claim, claimsOn, isNamesake } from "./likeness.ts";
import { Reflog } from "./reflog.ts";
import { keyChanges, overlapOf, unpackSketch } from "./sketch.ts";
import { Workspace } from "./workspace.ts";

export type Tracing = CodeHistory | Workspace;
type Step<A> = Effect.fn.Return<A, AgitError, Tracing>;

const strengths: ReadonlyArray<Evidence> = ["bound", ...RewriteEvidence.literals];

const isWeaker = (one: Evidence, other: Evidence): boolean => strengths.indexOf(one) > strengths.indexOf(other);

/** A chain of evidence is as strong as its weakest link, and the best chain counts. */
const inherit = (origins: Origins, from: Iterable<readonly [string, Evidence]>, link: Evidence): void => {
  for (const [origin, before] of from) {
    const evidence = isWeaker(link, before) ? link : before;
    if (!origins.has(origin) || isWeaker(origins.get(origin) ?? evidence, evidence)) origins.set(origin, evidence);
  }
};

export const readReflog: Effect.Effect<Reflog, AgitError, Workspace> = Workspace.use((workspace) =>
  Effect.map(workspace.reflog, (entries) => new Reflog(entries)),
);

const mostFolded = 1000;

/** For each commit, all that the reflog says went into it. */
const predecessorsOf = Effect.fnUntraced(function* (
  commits: ReadonlyArray<ChangedCommit>,
  reflog: Reflog,
): Step<Map<string, Array<string>>> {
  // One commit with the files of an earlier tip, on top of that tip's ancestor, is the squash of all between the two.
  const squashes = commits.flatMap((commit) => {
    const { id, parents, files } = commit;
    const twins = parents.length === 1 && files.length > 0 ? reflog.twinsOf(commit) : [];
    return twins.filter((tip) => tip !== reflog.replacedBy(id)).map((tip) => ({ id, base: parents[0] ?? "", tip }));
  });
  const ancestry = yield* readAncestry(squashes.flatMap(({ id, base, tip }) => [id, base, tip]));
  const sound = squashes.filter(({ id, base, tip }) => ancestry.reaches(tip, base) && !ancestry.reaches(tip, id));
  const byCommit = Arr.groupBy(sound, ({ id }) => id);
  return new Map(
    commits.map(({ id }) => {
      const folded = (byCommit[id] ?? []).flatMap(({ base, tip }) => ancestry.between(base, tip));
      const found = new Set([id, ...folded.slice(0, mostFolded)]);
      for (const each of found) found.add(reflog.replacedBy(each) ?? id);
      return [id, [...found].slice(1)];
    }),
  );
});

/** A commit is no rewrite of its own ancestor or descendant, nor of what an ancestor has already taken over. */
const unrelated = Effect.fnUntraced(function* (anchors: Anchors, claims: ReadonlyArray<Claim>): Step<Array<Claim>> {
  if (claims.length === 0) return [];
  const heirs = new Map(claims.map(({ old }) => [old.commit, new Map<string, Evidence>()]));
  for (const { commit, origins } of anchors.carrying(new Set(heirs.keys()))) {
    for (const [origin, evidence] of origins) if (evidence !== "split") heirs.get(origin)?.set(commit, evidence);
  }
  for (const { old, commit, evidence } of claims) {
    if (evidence === "patch-id") heirs.get(old.commit)?.set(commit.id, evidence);
  }
  // Commits on one parent, as an amend leaves them, are known to be unrelated without asking git.
  const inQuestion = claims.flatMap(({ old, commit: { id, parents } }) => {
    const isSibling = (other: string): boolean => parents.length === 1 && anchors.get(other)?.parent === parents[0];
    const others = [old.commit, ...(heirs.get(old.commit)?.keys() ?? [])];
    const distant = others.filter((other) => other !== id && !isSibling(other));
    return distant.length > 0 ? [id, ...distant] : [];
  });
  const ancestry = yield* readAncestry(inQuestion);
  return claims.filter(({ old, commit, evidence }) => {
    // This is how a commit that was reverted is picked again.
    if (evidence === "patch-id" && old.authoredAt === commit.authoredAt && isNamesake(old, commit)) return true;
    if (ancestry.reaches(commit.id, old.commit) || ancestry.reaches(old.commit, commit.id)) return false;
    return ![...(heirs.get(old.commit) ?? [])].some(
      ([heir, how]) =>
        heir !== commit.id && (evidence !== "split" || how === "patch-id") && ancestry.reaches(commit.id, heir),
    );
  });
});

const pair = ({ old, commit }: Claim): string => old.commit + commit.id;

/** Keeps the claims whose proviso holds. */
const unrivalled = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>): Step<Array<Claim>> {
  const certain = claims.filter(({ provided }) => provided === undefined);
  const settled = new Set(certain.map(pair));
  const doubtful = claims.filter((claim) => !settled.has(pair(claim)));
  if (doubtful.length === 0) return certain;
  const since = doubtful.reduce((time, { old }) => Math.min(time, old.authoredAt, old.committedAt), Infinity);
  const from = ["HEAD", ...(yield* (yield* Workspace).branches).values()];
  const living = yield* Stream.runCollect((yield* CodeHistory).commits({ from, since: since - amendWindow }));
  const ids = new Set(living.map(({ id }) => id));
  const holds = ({ old, commit, provided }: Claim): boolean =>
    !ids.has(old.commit) &&
    (provided === "gone" ||
      !living.some((rival) => rival.id !== commit.id && rival.authoredAt === old.authoredAt && isNamesake(old, rival)));
  return certain.concat(doubtful.filter(holds));
});

/** A piece of what was itself a squash gets only the reasoning of the commits that it has lines of. */
const passedOn = (anchors: Anchors, { old, commit, evidence }: Claim): Array<[string, Evidence]> => {
  if (old.origins.size === 1 || (evidence !== "split" && evidence !== "lines")) return [...old.origins];
  const changes = keyChanges(commit);
  const sharedWith = (sketch: string): number => {
    const { added, removed } = overlapOf(unpackSketch(sketch), changes);
    return added.old > 0 ? added.shared / added.old : removed.shared / Math.max(1, removed.old);
  };
  if (sharedWith(old.sketch) === 1) return [...old.origins];
  return [...old.origins].filter(([origin]) => sharedWith(anchors.get(origin)?.sketch ?? "") > 0);
};

/**
 * Whose reasoning each of these commits has: its own, and that of the commits that it is a rewrite of. It starts at
 * most eight git processes however many commits there are, and one when none of them resembles an anchor.
 */
export const traceOrigins = Effect.fnUntraced(function* (
  anchors: Anchors,
  commits: ReadonlyArray<ChangedCommit>,
  known?: Reflog,
): Step<Map<string, Origins>> {
  if (anchors.size === 0) return new Map();
  // What the reflog says of an anchor was written down with it.
  const unnamed = commits.filter(({ id }) => !anchors.has(id));
  const reflog = known ?? (unnamed.length > 0 ? yield* readReflog : new Reflog([]));
  const predecessors = yield* predecessorsOf(unnamed, reflog);
  const asked = new Set(commits.map(({ id }) => id));
  const only = [...predecessors.values()].flat().filter((id) => !asked.has(id) && !anchors.has(id));
  const earlier = yield* Stream.runCollect((yield* CodeHistory).changes({ only }));
  const claims = yield* unrivalled(yield* unrelated(anchors, claimsOn(anchors, [...commits, ...earlier], reflog)));
  const byCommit = Arr.groupBy(claims, ({ commit }) => commit.id);
  const direct = (id: string): Origins => {
    const origins: Origins = new Map(anchors.get(id)?.origins);
    for (const claim of byCommit[id] ?? []) inherit(origins, passedOn(anchors, claim), claim.evidence);
    return origins;
  };
  return new Map(
    commits.map(({ id }) => {
      const origins = direct(id);
      for (const predecessor of predecessors.get(id) ?? []) inherit(origins, direct(predecessor), "reflog");
      return [id, origins];
    }),
  );
});

/** What an entry on this commit records of its origins. */
export const rewritesIn = (origins: Origins | undefined): Map<string, RewriteEvidence> =>
  new Map([...(origins ?? [])].flatMap(([origin, evidence]) => (evidence === "bound" ? [] : [[origin, evidence]])));
